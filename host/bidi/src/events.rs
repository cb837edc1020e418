//! BiDi's events about frames, dialogs and downloads, under the names that the broker knows.

use std::sync::Arc;

use pillion_protocol::{Event, FrameInfo};
use pillion_wire::json;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::announced::Announcement;
use crate::history::HistoryStep;
use crate::scripts::RemoteValue;
use crate::{Firefox, FirefoxState};

pub const WANTED: [&str; 5] = ["browsingContext", "input", "log", "network", "script"];

/// The parameters that are read here, of any event.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct EventParams {
    context: String,
    navigation: Option<String>,
    url: String,
    r#type: String,
    message: String,
    default_value: String,
    accepted: bool,
    user_text: String,
    suggested_filename: String,
    filepath: Option<String>,
    element: RemoteValue,
    multiple: bool,
    realm: String,
    origin: String,
    sandbox: Option<String>,
    channel: String,
    data: RemoteValue,
    source: ScriptSource,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ScriptSource {
    pub realm: String,
    pub context: String,
}

/// What our own scripts in a page say, since BiDi does not.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum HelperReport {
    /// The page is about to navigate this frame.
    Leaving {
        step: HistoryStep,
        stays: bool,
        by_person: bool,
    },
    OpeningTab,
    /// The title is reported as it changes, since a page that hangs cannot be asked.
    Title(String),
    DragBegun,
    SentOnSocket,
    RequestBegun(Announcement),
    RequestEnded(u64),
}

/// The broker and the engine know such a page by [`FrameInfo::unreachable_url`], as they do in Chromium.
fn is_error_page(url: &str) -> bool {
    const PAGES: [&str; 4] = ["about:neterror", "about:certerror", "about:blocked", "about:httpsonlyerror"];
    PAGES.iter().any(|page| url.starts_with(page))
}

/// Such as `tel:`. The page stays and is not told, so the navigation would be taken for the person's.
fn is_for_another_program(url: &str) -> bool {
    const OWN: [&str; 10] =
        ["http", "https", "about", "blob", "data", "file", "view-source", "chrome", "resource", "moz-extension"];
    url.split_once(':').is_some_and(|(scheme, _)| !OWN.contains(&scheme))
}

/// Firefox has several names for a tab that shows nothing.
pub fn or_blank(url: &str) -> &str {
    let is_blank = ["about:newtab", "about:home", "chrome://browser/content/blanktab.html"].contains(&url);
    if is_blank { "about:blank" } else { url }
}

impl Firefox {
    pub(crate) fn on_event(self: &Arc<Self>, method: &str, raw: &RawValue) {
        tracing::trace!(method, "bidi event");
        match method {
            "browsingContext.contextCreated" => {
                if let Ok(context) = json::parse(raw.get()) {
                    self.on_created(context);
                }
                return;
            }
            "network.beforeRequestSent" => return self.on_request(raw),
            "log.entryAdded" => return self.on_entry(raw),
            _ if method.starts_with("network.") => return self.on_response(method, raw),
            _ => {}
        }
        let Ok(params) = json::parse::<EventParams>(raw.get()) else { return };
        if method == "browsingContext.contextDestroyed" {
            return self.on_destroyed(&params.context);
        }
        let state = &mut *self.state();
        match method {
            "script.realmCreated" => {
                _ = self.note_realm(state, &params.realm, &params.context, params.sandbox, params.origin)
            }
            "script.realmDestroyed" => self.forget_realm(state, &params.realm),
            "script.message" => self.on_message(state, params),
            "browsingContext.downloadEnd" => self.on_download_end(state, params),
            _ => self.on_frame_event(state, method.rsplit('.').next().unwrap_or_default(), params),
        }
    }

    /// An event of the tab that this frame is in.
    pub(crate) fn emit_for(&self, state: &FirefoxState, frame: &str, event: Event, params: Value) {
        if let Some(frame) = state.frames.get(frame) {
            self.emit(Some(&frame.tab), event, params);
        }
    }

    /// A navigation's request may be reported before its start.
    pub(crate) fn note_navigation(&self, state: &mut FirefoxState, id: &str, navigation: &str, url: &str) {
        let Some(frame) = state.frames.get_mut(id) else { return };
        if frame.announced != navigation {
            frame.announced = navigation.into();
            let traverses = state.tabs.get(id).is_some_and(|tab| tab.history.traverses_to(url));
            let kind = if traverses { "historyDifferentDocument" } else { "differentDocument" };
            let event = json!({ "frameId": id, "loaderId": navigation, "navigationType": kind });
            self.emit(Some(&frame.tab), Event::PageFrameStartedNavigating, event);
        }
        frame.navigation = Some((navigation.into(), url.into()));
    }

    /// The frame keeps its document.
    pub(crate) fn end_navigation(&self, state: &mut FirefoxState, id: &str, navigation: Option<&str>) {
        let Some(frame) = state.frames.get_mut(id) else { return };
        if frame.navigation.take_if(|(under_way, _)| Some(&**under_way) == navigation).is_some() {
            self.emit(Some(&frame.tab), Event::PageFrameStoppedLoading, json!({ "frameId": id }));
            state.tabs.entry(id.into()).and_modify(|tab| tab.history.next = HistoryStep::Unknown);
        }
    }

    fn on_frame_event(&self, state: &mut FirefoxState, name: &str, params: EventParams) {
        let EventParams { context: id, navigation, url, .. } = &params;
        let Some((tab, frame_url)) = state.frames.get(id).map(|frame| (frame.tab.clone(), frame.url.clone())) else {
            return;
        };
        let emit = |event, params| self.emit(Some(&tab), event, params);
        match name {
            "navigationStarted" if is_for_another_program(url) => {}
            "navigationStarted" => self.note_navigation(state, id, navigation.as_deref().unwrap_or_default(), url),
            "navigationFailed" | "navigationAborted" => self.end_navigation(state, id, navigation.as_deref()),
            "navigationCommitted" => self.on_committed(state, id, navigation.as_deref(), url),
            "fragmentNavigated" | "historyUpdated" => {
                arrive(state, id, url);
                emit(Event::PageNavigatedWithinDocument, json!({ "frameId": id, "url": url }));
            }
            // An error page has no load event.
            "domContentLoaded" if *id == tab && !is_error_page(url) => emit(Event::PageDomContentEventFired, json!({})),
            "load" | "domContentLoaded" if *id == tab => emit(Event::PageLoadEventFired, json!({})),
            "userPromptOpened" => emit(
                Event::PageJavascriptDialogOpening,
                json!({ "type": params.r#type, "message": params.message, "defaultPrompt": params.default_value, "url": frame_url }),
            ),
            "userPromptClosed" => {
                let event = json!({ "result": params.accepted, "userInput": params.user_text });
                emit(Event::PageJavascriptDialogClosed, event);
            }
            "fileDialogOpened" => {
                let node = params.element.shared_id.clone().map(|element| state.node_number(id, element));
                let mode = if params.multiple { "selectMultiple" } else { "selectSingle" };
                emit(Event::PageFileChooserOpened, json!({ "frameId": id, "mode": mode, "backendNodeId": node }));
            }
            "downloadWillBegin" => {
                let number = state.next_number();
                state.downloads.push((id.clone(), url.clone(), number));
                let download = json!({
                    "guid": number.to_string(), "frameId": id, "url": url, "suggestedFilename": params.suggested_filename,
                });
                emit(Event::PageDownloadWillBegin, download.clone());
                self.emit(None, Event::BrowserDownloadWillBegin, download);
                self.end_navigation(state, id, navigation.as_deref());
            }
            _ => {}
        }
    }

    fn on_committed(&self, state: &mut FirefoxState, id: &str, navigation: Option<&str>, url: &str) {
        let Some(frame) = state.frames.get_mut(id) else { return };
        let wanted = frame.navigation.take_if(|(under_way, _)| Some(&**under_way) == navigation).map(|(_, url)| url);
        let unreachable = is_error_page(url).then(|| wanted.unwrap_or_default());
        let url = unreachable.as_deref().unwrap_or(or_blank(url));
        arrive(state, id, url);
        state.forget_nodes(id);
        let (loader_id, url) = (navigation.unwrap_or_default().into(), url.into());
        let frame = FrameInfo { id: id.into(), loader_id, url, unreachable_url: unreachable, ..FrameInfo::default() };
        self.emit_for(state, id, Event::PageFrameNavigated, json!({ "frame": frame }));
    }

    fn on_download_end(&self, state: &mut FirefoxState, EventParams { context, url, filepath, .. }: EventParams) {
        let at = state.downloads.iter().position(|(frame, its_url, _)| *its_url == url && *frame == context);
        // The tab that was opened for it may be gone.
        let Some(at) = at.or_else(|| state.downloads.iter().position(|(_, its_url, _)| *its_url == url)) else {
            return;
        };
        let (guid, end) =
            (state.downloads.remove(at).2.to_string(), if filepath.is_some() { "completed" } else { "canceled" });
        self.emit(None, Event::BrowserDownloadProgress, json!({ "guid": guid, "state": end, "filePath": filepath }));
    }

    fn on_message(&self, state: &mut FirefoxState, EventParams { channel, data, source, .. }: EventParams) {
        let (frame, text) = (&source.context, data.text().unwrap_or_default());
        if let Some((world, binding)) = channel.split_once(' ') {
            let realm = self.note_realm(state, &source.realm, frame, Some(world.into()), String::new());
            let call = json!({ "name": binding, "payload": text, "executionContextId": realm });
            return self.emit_for(state, frame, Event::RuntimeBindingCalled, call);
        }
        let Some(id) = state.frames.get(frame).map(|frame| frame.tab.clone()) else { return };
        let (Ok(report), Ok(tab)) = (json::parse(&text), state.tab(&id)) else { return };
        let emit = |event, params| self.emit(Some(&id), event, params);
        match report {
            HelperReport::Leaving { step, stays, by_person } => {
                if *frame == id && !matches!((tab.history.next, step), (HistoryStep::To(_), HistoryStep::Traverse)) {
                    tab.history.next = step;
                }
                if !stays && !by_person {
                    emit(Event::PageFrameRequestedNavigation, json!({ "frameId": frame, "disposition": "currentTab" }));
                }
            }
            HelperReport::Title(title) => tab.title = title,
            HelperReport::OpeningTab => {
                tab.popups_due = 1;
                emit(Event::PageWindowOpen, json!({}));
            }
            HelperReport::DragBegun => {
                tab.drag = Some(frame.clone());
                emit(Event::InputDragIntercepted, json!({ "data": {} }));
            }
            HelperReport::SentOnSocket => emit(Event::NetworkWebSocketFrameSent, json!({})),
            HelperReport::RequestBegun(announcement) => state.note_announcement(&source.realm, announcement),
            HelperReport::RequestEnded(number) => self.note_request_ended(state, &source.realm, number),
        }
    }
}

fn arrive(state: &mut FirefoxState, id: &str, url: &str) {
    state.frames.entry(id.into()).and_modify(|frame| frame.url = url.into());
    state.tabs.entry(id.into()).and_modify(|tab| tab.history.arrive(url));
}
