//! The worker's side of the pills, the popup and the badge.

use pillion_broker::{Input, Millis};
use pillion_wire::{AgentView, Lease, TabId, json};
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use super::{after, feed, native, recording, tabs, with};
use crate::chrome::{self, ChromeTab, Port, fire, from_js};
use crate::messages::{FromPill, Overview, POPUP_PORT, PopupRequest, RecordingView};

const GRANTS_GAP: Millis = 1_000;

#[derive(Default, Deserialize)]
#[serde(default)]
struct PortSender {
    url: String,
    tab: Option<ChromeTab>,
}

pub fn on_connect(port: &Port) {
    let sender: PortSender = from_js(&port.sender()).unwrap_or_default();
    let is = |page| sender.url.starts_with(&chrome::url_of(page));
    match sender.tab.as_ref().map(|tab| tab.id) {
        _ if port.name() == POPUP_PORT && (is("popup.html") || is("welcome.html")) => open_popup(port),
        Some(tab) if is("pill.html") && with(|worker| worker.broker.admit_pill(tab, &port.name())) => {
            open_pill(port, tab)
        }
        Some(tab) if port.name() == recording::PORT => recording::on_connect(port, tab),
        _ => port.disconnect(),
    }
}

fn open_pill(port: &Port, tab: TabId) {
    let on_message = move |text: String| match json::parse(&text) {
        Ok(FromPill::Press(press)) => feed(Input::Press { tab, press }),
        Ok(FromPill::Relayed(report)) => feed(Input::Relayed { tab, report }),
        Err(_) => {}
    };
    let closed = port.clone();
    port.listen(on_message, move |_| with(|worker| worker.pills.retain(|_, port| *port != closed)));
    with(|worker| worker.pills.insert(tab, port.clone()));
    draw_pill(tab);
}

fn open_popup(port: &Port) {
    let on_request = |text: String| match json::parse(&text) {
        Ok(PopupRequest::Control { scope, control }) => feed(Input::Control { scope, control }),
        Ok(PopupRequest::Reply { tab, reply, note }) => feed(Input::Reply { tab, reply, note }),
        Ok(PopupRequest::Revoke { grant }) => native::ask_for_grants(Some(grant)),
        Ok(PopupRequest::Give { tab, agent }) => feed(Input::Give { tab, agent }),
        Ok(PopupRequest::Record { tab, url, name }) => recording::start(tab, &url, name),
        Ok(PopupRequest::SaveRecording) => recording::save(),
        Ok(PopupRequest::DiscardRecording) => recording::discard(),
        Ok(PopupRequest::Show { tab }) => spawn_local(tabs::show(tab)),
        Err(_) => {}
    };
    let closed = port.clone();
    port.listen(on_request, move |_| with(|worker| worker.popups.retain(|port| *port != closed)));
    with(|worker| worker.popups.push(port.clone()));
    // The person may have run `pillion install` a moment ago.
    native::connect();
    follow_grants(port.clone());
    draw_overview();
}

/// Any server may use a grant up, and a terminal add one, so the list is asked for as long as the popup is open.
fn follow_grants(popup: Port) {
    if with(|worker| worker.popups.contains(&popup)) {
        native::ask_for_grants(None);
        after(GRANTS_GAP, || follow_grants(popup));
    }
}

pub fn draw_pill(tab: TabId) {
    with(|worker| worker.pills.get(&tab).map(|port| port.post(&worker.broker.pill(tab))));
}

/// The badge's text and colour, and its meaning in words.
fn badge(Overview { trouble, agents, recording, .. }: &Overview) -> (&'static str, &'static str, &'static str) {
    let any = |test: fn(&AgentView) -> bool| agents.iter().any(test);
    if any(|agent| agent.tabs.iter().any(|(_, pill)| pill.panel.is_some())) {
        ("?", "#ffc857", "pillion: an agent needs you")
    } else if matches!(recording, Some(RecordingView::Running(_))) {
        ("REC", "#d93025", "pillion: recording a flow")
    } else if any(|agent| agent.lease == Lease::Paused) {
        ("II", "#ffc857", "pillion: you are driving")
    } else if any(|agent| agent.lease.is_agent() && !agent.tabs.is_empty()) {
        ("ON", "#6d4aff", "pillion: an agent is working")
    } else if any(|agent| agent.lease.is_stopped()) {
        ("OFF", "#d93025", "pillion: an agent is stopped")
    } else if trouble.is_some() {
        ("!", "#6b6b76", "pillion: not connected")
    } else {
        ("", "#6b6b76", "pillion")
    }
}

pub fn draw_overview() {
    let overview = with(|worker| Overview {
        trouble: worker.native.trouble.clone(),
        agents: worker.broker.agents(),
        grants: worker.native.grants.clone().unwrap_or(Ok(Vec::new())),
        recording: worker.recording.as_ref().map(recording::Recording::view),
    });
    let (text, colour, title) = badge(&overview);
    fire("action.setBadgeText", [json!({ "text": text })]);
    fire("action.setBadgeBackgroundColor", [json!({ "color": colour })]);
    fire("action.setTitle", [json!({ "title": title })]);
    with(|worker| worker.popups.retain(|port| port.post(&overview)));
}
