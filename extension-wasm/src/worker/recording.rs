//! Recording a flow: while the person does one row in a tab, a script there reports their steps, and the host makes the flow.
//!
//! The script and the listener for requests exist only from Record until Save or Discard, and only for that tab.

use pillion_broker::Millis;
use pillion_wire::{SavedRecording, TabId, ToHost, could_write, json};
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

use super::{after, native, now, pages, with};
use crate::chrome::{Listener, Port, fire};
use crate::messages::RecordingView;

pub const PORT: &str = "recorder";
const MAX_EVENTS: usize = 5_000;
const MAX_BYTES: usize = 20 * 1024 * 1024;
const MAX_TIME: Millis = 30 * 60 * 1_000;
/// The time that the documents get to report what is still under way.
const LAST_EVENTS: Millis = 400;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Stage {
    Recording,
    Saving,
    Ended,
}

pub struct Recording {
    tab: TabId,
    name: String,
    began: Millis,
    stage: Stage,
    events: Vec<Box<RawValue>>,
    bytes: usize,
    ports: Vec<Port>,
    requests: Option<Listener>,
    /// How it has ended: a title, and more lines.
    last_words: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum FromRecorder {
    Event(Box<RawValue>),
    Save,
    Discard,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    method: String,
    url: String,
    status_code: u16,
}

impl Recording {
    pub fn view(&self) -> RecordingView {
        match self.stage {
            Stage::Ended => RecordingView::Ended(self.last_words.clone()),
            _ => RecordingView::Running(self.tab),
        }
    }

    fn draw(&mut self) {
        let (title, detail) = match self.stage {
            Stage::Recording => ("Recording a flow", "Do one row, then press Save"),
            Stage::Saving => ("Saving the flow…", ""),
            Stage::Ended => ("Not recording", ""),
        };
        let view = json!({ "stage": self.stage, "title": title, "detail": detail, "lines": self.last_words });
        self.ports.retain(|port| port.post(&view));
    }
}

fn change<T>(how: impl FnOnce(&mut Recording) -> T) -> Option<T> {
    with(|worker| worker.recording.as_mut().filter(|it| it.stage != Stage::Ended).map(how))
}

pub fn is_running() -> bool {
    change(|_| ()).is_some()
}

fn is_of(tab: TabId) -> bool {
    change(|it| it.tab == tab && it.stage == Stage::Recording) == Some(true)
}

fn inject(target: &serde_json::Value) {
    for (file, world) in [("recorder.js", "ISOLATED"), ("record-dialogs.js", "MAIN")] {
        let script = json!({ "target": target, "files": [file], "world": world, "injectImmediately": true });
        fire("scripting.executeScript", [script]);
    }
}

fn add(event: Box<RawValue>) {
    let is_full = change(|it| {
        it.bytes += event.get().len();
        it.events.push(event);
        it.events.len() > MAX_EVENTS || it.bytes > MAX_BYTES
    });
    if is_full == Some(true) {
        give_up("It had too many steps. Record one row only.");
    }
}

pub fn start(tab: TabId, url: &str, name: String) {
    if is_running() || with(|worker| worker.broker.lease(tab).is_some()) {
        return;
    }
    let filter = json!({ "tabId": tab, "urls": ["<all_urls>"] });
    let requests = Listener::add("webRequest.onHeadersReceived", &filter, |Answer { method, url, status_code }| {
        if could_write(&method) {
            add(json::raw(&json!({ "kind": "request", "method": method, "url": url, "status": status_code })));
        }
    });
    let (began, events) = (now(), vec![json::raw(&json!({ "kind": "open", "url": url }))]);
    let (stage, ports, last_words) = (Stage::Recording, Vec::new(), Vec::new());
    let recording = Recording { tab, name, began, stage, events, bytes: 0, ports, requests, last_words };
    with(|worker| worker.recording = Some(recording));
    inject(&json!({ "tabId": tab, "allFrames": true }));
    after(MAX_TIME, move || {
        if change(|it| it.began) == Some(began) {
            give_up("It was not saved within 30 minutes.");
        }
    });
    pages::draw_overview();
}

/// `event` is the step that led there, if the person has used the browser's own controls.
pub fn on_document(tab: TabId, frame: i64, event: Option<serde_json::Value>) {
    if is_of(tab) {
        event.iter().for_each(|event| add(json::raw(event)));
        inject(&json!({ "tabId": tab, "frameIds": [frame] }));
    }
}

pub fn on_new_tab(opener: TabId) {
    if is_of(opener) {
        add(json::raw(&json!({ "kind": "new_tab" })));
    }
}

pub fn on_removed(tab: TabId) {
    if is_of(tab) {
        give_up("Its tab was closed.");
    }
}

pub fn on_connect(port: &Port, tab: TabId) {
    if !is_of(tab) {
        return port.disconnect();
    }
    let on_message = |text: String| match json::parse(&text) {
        Ok(FromRecorder::Event(event)) => add(event),
        Ok(FromRecorder::Save) => save(),
        Ok(FromRecorder::Discard) => discard(),
        Err(_) => {}
    };
    port.listen(on_message, |_| {});
    change(|it| {
        it.ports.push(port.clone());
        it.draw();
    });
}

pub fn save() {
    if change(|it| std::mem::replace(&mut it.stage, Stage::Saving)) != Some(Stage::Recording) {
        return;
    }
    change(Recording::draw);
    after(LAST_EVENTS, || {
        let message = change(|it| {
            it.requests = None;
            ToHost::Recording { name: it.name.clone(), events: std::mem::take(&mut it.events) }
        });
        if message.is_some_and(|message| !native::tell_host(&message)) {
            give_up("The pillion program is not connected.");
        }
    });
}

pub fn on_saved(SavedRecording { lines }: SavedRecording) {
    end(lines);
}

/// The host has gone, and with it any recording that it was saving.
pub fn on_link_down() {
    if change(|it| it.stage == Stage::Saving && it.requests.is_none()) == Some(true) {
        give_up("The pillion program stopped.");
    }
}

pub fn discard() {
    for port in with(|worker| worker.recording.take()).map(|it| it.ports).unwrap_or_default() {
        port.disconnect();
    }
    pages::draw_overview();
}

fn give_up(why: &str) {
    end(vec!["The recording was discarded".into(), why.into()]);
}

fn end(last_words: Vec<String>) {
    change(|it| {
        (it.stage, it.last_words, it.requests, it.events) = (Stage::Ended, last_words, None, Vec::new());
        it.draw();
        it.ports.drain(..).for_each(|port| port.disconnect());
    });
    pages::draw_overview();
}
