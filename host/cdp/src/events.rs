//! DevTools events, turned into the tab's [`Activity`].

use std::sync::Arc;

use pillion_page::Engine;
use pillion_page::activity::{Activity, Dialog, Load, Navigation};
use pillion_page::engine::FrameId;
use pillion_page::traffic::Traffic;
use pillion_wire::client::{Cdp, TabState};
use pillion_wire::json;
use serde::Deserialize;
use tokio::time::Instant;

use crate::Happening;
use crate::input::Drag;
use crate::tab::{Frames, Tab};

/// The parameters that the engine reads, of any event.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Params {
    frame_id: String,
    loader_id: String,
    session_id: String,
    r#type: String,
    url: String,
    mode: String,
    backend_node_id: Option<i64>,
    reason: String,
    disposition: String,
    navigation_type: String,
    message: String,
    default_prompt: String,
    result: bool,
    data: serde_json::Value,
    frame: Frame,
    target_info: TargetInfo,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Frame {
    id: String,
    loader_id: String,
    url: String,
    url_fragment: String,
    unreachable_url: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TargetInfo {
    target_id: String,
}

impl Params {
    pub fn dialog(&self) -> Dialog {
        let Self { r#type, message, default_prompt, url, .. } = self;
        Dialog {
            kind: r#type.clone(),
            message: message.clone(),
            default_text: default_prompt.clone(),
            url: url.clone(),
        }
    }
}

impl Tab {
    pub(crate) fn on_sync(&self, state: TabState) {
        let mut frames = self.frames();
        let parents = std::mem::take(&mut frames.parents);
        *frames =
            Frames { top: state.top_frame, sessions: state.frames.into_iter().collect(), parents, ..Frames::default() };
        self.monitor().update(|activity| {
            activity.dialog = state.dialog.and_then(|params| Some(json::parse::<Params>(params.get()).ok()?.dialog()));
            activity.outside = false;
            activity.navigations.clear();
            activity.traffic = Traffic::default();
            activity.record.lose_sight();
            (activity.load, activity.unreachable, activity.crashed) = (Load::Complete, None, false);
        });
    }

    pub(crate) fn on_event(self: &Arc<Self>, event: &Cdp) -> Option<Happening> {
        tracing::trace!(event.method);
        if let Some(message) = crate::console::message(event) {
            self.monitor().update(|activity| activity.logs.write(message));
            return None;
        }
        if let Some(name) = event.method.strip_prefix("Network.") {
            self.on_network(name, event);
            return None;
        }
        let params = json::parse::<Params>(event.params.get()).ok()?;
        let mut frames = self.frames();
        let happening = match event.method.as_str() {
            "Page.frameNavigated" if params.frame.id == frames.top => {
                Some(Happening::Navigation(params.frame.unreachable_url.as_ref().unwrap_or(&params.frame.url).clone()))
            }
            "Page.javascriptDialogOpening" => Some(Happening::Dialog(params.dialog())),
            "Inspector.targetCrashed" if event.session.is_none() => Some(Happening::Crash),
            _ => None,
        };
        self.monitor().update(|activity| match event.method.split_once('.') {
            Some(("Page", name)) => on_page(activity, &mut frames, name, params, event.session.as_deref()),
            Some(("Inspector", "targetCrashed")) if event.session.is_none() => {
                activity.crashed = true;
                activity.record.lose_sight();
                activity.navigations.clear();
            }
            Some(("Input", "dragIntercepted")) => frames.drag = Some(Drag::new(params.data)),
            Some(("Target", "attachedToTarget")) => {
                frames.documents.remove(&FrameId::Child(params.target_info.target_id.clone()));
                frames.sessions.insert(params.target_info.target_id, params.session_id);
            }
            Some(("Target", "detachedFromTarget")) => {
                frames.sessions.retain(|_, session| *session != params.session_id)
            }
            _ => {}
        });
        happening
    }
}

fn on_page(activity: &mut Activity, frames: &mut Frames, name: &str, params: Params, session: Option<&str>) {
    let top_session = session.is_none();
    let frame = frames.id(if params.frame_id.is_empty() { &params.frame.id } else { &params.frame_id });
    match name {
        "frameNavigated" if frame == FrameId::Top => {
            activity.visit(format!("{}{}", params.frame.url, params.frame.url_fragment))
        }
        "navigatedWithinDocument" if frame == FrameId::Top => activity.visit(params.url.clone()),
        _ => {}
    }
    let under_way = activity.navigations.get(&frame).copied();
    match name {
        "frameRequestedNavigation" if matches!(params.disposition.as_str(), "newTab" | "newWindow") => {
            activity.popups_asked += 1
        }
        "frameRequestedNavigation"
            if !matches!(under_way, Some(Navigation::Started { .. })) && params.disposition == "currentTab" =>
        {
            activity.navigations.insert(frame, Navigation::Requested(Instant::now()));
        }
        "frameStartedNavigating" => {
            if frame == FrameId::Top {
                (frames.loader, activity.status, activity.failure) = (params.loader_id, None, None);
            }
            let same_document = params.navigation_type.to_lowercase().ends_with("samedocument");
            activity.navigations.insert(frame, Navigation::Started { same_document });
        }
        "frameNavigated" => {
            // A page that redirects at once may have started its next navigation before this report of the last.
            let restored = params.r#type == "BackForwardCacheRestore";
            if frame != FrameId::Top || restored || params.frame.loader_id == frames.loader || under_way.is_none() {
                activity.navigations.remove(&frame);
            }
            frames.documents.remove(&frame);
            if frame == FrameId::Top {
                frames.documents.clear();
                activity.navigations.retain(|frame, _| *frame == FrameId::Top);
                activity.documents += 1;
                activity.crashed = false;
                activity.unreachable = params.frame.unreachable_url;
                activity.load = if restored { Load::Complete } else { Load::Committed };
                activity.record.new_document(&params.frame.url, &params.frame.loader_id);
                activity.traffic.new_document(&params.frame.loader_id);
            }
        }
        "navigatedWithinDocument" if under_way != Some(Navigation::Started { same_document: false }) => {
            activity.navigations.remove(&frame);
        }
        "frameStoppedLoading" if !matches!(under_way, Some(Navigation::Requested(_))) => {
            if frame == FrameId::Top {
                activity.load = Load::Complete;
            }
            activity.navigations.remove(&frame);
        }
        "frameDetached" => {
            activity.navigations.remove(&frame);
            frames.documents.remove(&frame);
            if params.reason != "swap" {
                frames.parents.remove(&params.frame_id);
            }
        }
        "domContentEventFired" if top_session => activity.load = activity.load.max(Load::ContentLoaded),
        "loadEventFired" if top_session => activity.load = Load::Complete,
        "fileChooserOpened" => {
            frames.chooser = params.backend_node_id.map(|node| (session.map(Into::into), node));
            activity.chooser_takes_many = params.mode == "selectMultiple";
            activity.choosers += 1;
        }
        "downloadWillBegin" => activity.downloads_begun += 1,
        "windowOpen" => activity.popups_asked += 1,
        "javascriptDialogOpening" => {
            frames.asks_to_leave = params.r#type == "beforeunload";
            activity.dialog = Some(params.dialog());
        }
        "javascriptDialogClosed" => {
            activity.dialog = None;
            activity.dialogs_closed += 1;
            if frames.asks_to_leave && params.result {
                activity.navigations.entry(FrameId::Top).or_insert(Navigation::Requested(Instant::now()));
            } else if frames.asks_to_leave {
                activity.navigations.clear();
            }
        }
        _ => {}
    }
}
