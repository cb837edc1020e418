//! What the browser says, as inputs for the broker.

use std::time::Duration;

use pillion_broker::network::{BROWSER_SESSION, PausedRequest};
use pillion_broker::{CommandError, Download, Input};
use pillion_protocol::{Event, PageEvent, TargetInfo, TargetParams, domain_of};
use pillion_wire::{Cdp, DownloadState, TabId, could_write, json};
use serde_json::value::RawValue;
use tokio::time::Instant;

use super::{Awaited, Driver, params};
use crate::pipe::CdpMessage;

/// A tab from a middle click names no opener. It belongs to the tab that asked for one this shortly before.
const OPENER_MEMORY: Duration = Duration::from_secs(1);

impl Driver {
    /// A request has come to the browser's own interception, which is nearer to the network than any tab's.
    fn on_browser_request(&mut self, held: &PausedRequest) {
        let tab = self.tab_of(&held.frame_id);
        let is_persons = |page: &String| self.tab_of(page).is_none() && self.spare.as_ref() != Some(page);
        let is_unclear = || self.pages.iter().any(is_persons) && !self.broker.may_be_workers(held);
        let may_be_persons = tab.is_none() && (self.pages.contains(&held.frame_id) || is_unclear());
        let barred = !may_be_persons && self.broker.blocks_browser_request(tab, held);
        let is_stopped = barred || could_write(held.method()) && !self.link.may_write(held.method(), held.url());
        let (method, mut params) = held.ending(is_stopped, tab.is_some());
        if !is_stopped
            && self.closes_connections()
            && let Some(headers) = held.headers_to_close()
        {
            params["headers"] = headers;
        }
        if !is_stopped && held.is_document() && tab.is_some_and(|tab| self.broker.is_new_popup(tab)) {
            // It may turn out to be a PDF.
            params["interceptResponse"] = true.into();
        }
        self.pipe.send(None, method, params);
        if let (Some(tab), true) = (tab, barred && held.is_document()) {
            self.inputs.push_back(Input::Blocked { tab, url: held.url().into() });
        }
    }

    /// The first answer for a new tab has come to the browser's own interception.
    fn on_browser_answer(&mut self, held: &PausedRequest, method: String, params: Box<RawValue>) {
        match self.tab_of(&held.frame_id) {
            Some(tab) if held.is_pdf() && self.broker.wants_pdfs(tab) => {
                let message = Cdp { session: Some(BROWSER_SESSION.into()), method, params };
                self.inputs.push_back(Input::Event { tab, message });
            }
            _ => {
                let (method, params) = held.ending(false, false);
                self.pipe.send(None, method, params);
            }
        }
    }

    pub(super) fn on_message(&mut self, message: CdpMessage) {
        if let Some(id) = message.id {
            if let Some(awaited) = self.awaited.remove(&id) {
                let result = message.params.ok_or_else(|| message.error.map(|error| error.message).unwrap_or_default());
                self.on_result(awaited, result);
            }
            return;
        }
        let CdpMessage { session_id, method, params: Some(raw), .. } = message else { return };
        let tab = session_id.as_ref().and_then(|session| self.sessions.get(session).copied());
        match Event::parse(&method) {
            Some(event @ (Event::BrowserDownloadWillBegin | Event::BrowserDownloadProgress)) => {
                return self.inputs.extend(self.download_input(event, &raw));
            }
            Some(Event::FetchRequestPaused) if session_id.is_none() => {
                match json::parse::<PausedRequest>(raw.get()) {
                    Ok(held) if held.is_answered() => self.on_browser_answer(&held, method, raw),
                    Ok(held) => self.on_browser_request(&held),
                    Err(_) => {}
                }
                return;
            }
            Some(Event::PageFrameRequestedNavigation) => {
                let PageEvent { disposition, .. } = json::parse(raw.get()).unwrap_or_default();
                if let (Some(tab), "newTab" | "newWindow") = (tab, disposition.as_str()) {
                    self.asked_for_tab = Some((tab, Instant::now()));
                }
            }
            Some(event) if domain_of(&method) == "Target" => self.track(tab, event, params(Some(&raw))),
            _ => {}
        }
        if let Some(tab) = tab
            && self.broker.wants(&method)
        {
            let session = session_id.filter(|session| self.own_sessions.get(&tab) != Some(session));
            self.inputs.push_back(Input::Event { tab, message: Cdp { session, method, params: raw } });
        }
    }

    fn download_input(&self, event: Event, params: &RawValue) -> Option<Input> {
        let PageEvent { guid: id, frame_id, url, suggested_filename, state, file_path, .. } =
            json::parse(params.get()).ok()?;
        let end = match (event, state.as_str(), file_path) {
            (Event::BrowserDownloadWillBegin, ..) => {
                let name = Some(suggested_filename);
                return Some(Input::Download(Download { id, urls: vec![url], name, tab: self.tab_of(&frame_id) }));
            }
            (_, "completed", Some(path)) => DownloadState::Saved { path },
            (_, "completed", None) => {
                DownloadState::Failed { why: "this browser does not say where it saved the file".into() }
            }
            (_, "canceled", _) => DownloadState::Failed { why: "it broke off or was cancelled".into() },
            _ => return None,
        };
        Some(Input::DownloadEnded { id, end })
    }

    fn on_result(&mut self, awaited: Awaited, result: Result<Box<RawValue>, String>) {
        let input = match awaited {
            Awaited::Command { ticket, .. } => Input::Result { ticket, result: result.map_err(CommandError::Browser) },
            Awaited::Create(ticket) => {
                let result = result.map(|raw| {
                    let target = params(Some(&raw)).target_id;
                    self.spare.take_if(|spare| *spare == target);
                    self.number(target)
                });
                Input::Created { ticket, result }
            }
            Awaited::Workers(tab, origin) => return self.attach_to_workers(tab, &origin, result.ok().as_deref()),
            Awaited::Worker(tab, target) => return self.on_worker_attached(tab, target, result.ok().as_deref()),
            Awaited::Attach(tab) => {
                let result = result.map(|raw| {
                    let session = params(Some(&raw)).session_id;
                    self.sessions.insert(session.clone(), tab);
                    self.own_sessions.insert(tab, session);
                });
                Input::Attached { tab, result }
            }
        };
        self.inputs.push_back(input);
    }

    /// Follows targets and sessions. `source` is the tab that an event came from, if it is not the browser's own.
    fn track(&mut self, source: Option<TabId>, event: Event, params: TargetParams) {
        match (event, source) {
            (Event::TargetAttachedToTarget, Some(tab)) => _ = self.sessions.insert(params.session_id, tab),
            (Event::TargetDetachedFromTarget, _) => self.on_detached(&params.session_id),
            (Event::TargetCreated, None) => {
                let TargetInfo { target_id, opener_id, url, .. } = params.target_info;
                self.pages.insert(target_id.clone());
                let asked = self.asked_for_tab.take().filter(|(_, at)| at.elapsed() < OPENER_MEMORY);
                let asker = if url.starts_with("chrome:") { None } else { asked.map(|(tab, _)| tab) };
                if let Some(opener) = opener_id.map_or(asker, |opener| self.tab_of(&opener)) {
                    let tab = self.number(target_id);
                    self.inputs.push_back(Input::Popup { opener, tab, url });
                } else if url == "about:blank"
                    && self.venue.is_ours()
                    && self.spare.is_none()
                    && self.tab_of(&target_id).is_none()
                {
                    self.spare = Some(target_id);
                }
            }
            // The person has closed the spare tab, or put it to use.
            (Event::TargetDestroyed | Event::TargetInfoChanged, None) => {
                let TargetInfo { target_id: changed, url, .. } = params.target_info;
                self.spare.take_if(|spare| *spare == params.target_id || *spare == changed && url.starts_with("http"));
                self.pages.remove(&params.target_id);
                if let Some(tab) = self.tab_of(&params.target_id) {
                    self.targets.remove(&tab);
                    self.sessions.retain(|_, known| *known != tab);
                    self.inputs.push_back(Input::Removed(tab));
                }
            }
            _ => {}
        }
    }

    /// The browser never answers the commands of a session that has ended.
    fn on_detached(&mut self, ended: &str) {
        let tab = self.sessions.remove(ended);
        self.shared_workers.retain(|_, session| session.as_deref() != Some(ended));
        if let Some(tab) = tab.filter(|tab| self.own_sessions.get(tab).is_some_and(|own| own == ended)) {
            self.own_sessions.remove(&tab);
            // A tab's own session ends only with the tab. The broker answers for its open commands when told so.
            self.inputs.push_back(Input::Removed(tab));
        }
        self.awaited.retain(|_, awaited| match awaited {
            Awaited::Command { ticket, session } if session == ended => {
                self.inputs.push_back(Input::Result { ticket: *ticket, result: Err(CommandError::Interrupted) });
                false
            }
            _ => true,
        });
    }
}
