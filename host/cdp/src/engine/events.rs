//! DevTools events, turned into the tab's [`Activity`].

use std::sync::Arc;

use pillion_page::{Activity, Engine, FrameId, Load, Navigation, OpenDialog, Traffic};
use pillion_protocol::{Event, PageEvent, TargetParams, domain_of};
use pillion_wire::{Cdp, TabState, json};
use serde_json::Value;
use tokio::time::Instant;

use crate::TabEvent;
use crate::engine::input::NativeDrag;
use crate::engine::tab::{CdpTab, Frames};

pub(crate) fn dialog_of(PageEvent { r#type, message, default_prompt, url, .. }: &PageEvent) -> OpenDialog {
    OpenDialog {
        kind: r#type.clone(),
        message: message.clone(),
        default_text: default_prompt.clone(),
        url: url.clone(),
    }
}

impl CdpTab {
    pub(crate) fn on_sync(&self, state: TabState) {
        let mut frames = self.frames();
        let parents = std::mem::take(&mut frames.parents);
        *frames =
            Frames { top: state.top_frame, sessions: state.frames.into_iter().collect(), parents, ..Frames::default() };
        self.monitor().update(|activity| {
            activity.dialog = state.dialog.and_then(|params| Some(dialog_of(&json::parse(params.get()).ok()?)));
            activity.outside = false;
            activity.logs.catch_up(&state.url);
            activity.navigations.clear();
            activity.traffic = Traffic::default();
            activity.record.lose_sight();
            (activity.load, activity.unreachable, activity.crashed) = (Load::Complete, None, false);
        });
    }

    pub(crate) fn on_event(self: &Arc<Self>, event: &Cdp) -> Option<TabEvent> {
        tracing::trace!(event.method);
        let (name, text) = (Event::parse(&event.method)?, event.params.get());
        match name {
            Event::RuntimeConsoleApiCalled | Event::RuntimeExceptionThrown | Event::LogEntryAdded => {
                self.on_console(name, event)
            }
            _ if domain_of(&event.method) == "WebMCP" => self.on_page_tools(name, event),
            _ if domain_of(&event.method) == "Network" => self.on_network(name, event),
            _ if domain_of(&event.method) == "Page" => return self.on_page(name, json::parse(text).ok()?, event),
            Event::InspectorTargetCrashed if event.session.is_none() => {
                self.monitor().update(|activity| {
                    activity.crashed = true;
                    activity.record.lose_sight();
                    activity.navigations.clear();
                });
                return Some(TabEvent::Crash);
            }
            Event::InputDragIntercepted => {
                let drag = NativeDrag::new(json::parse::<Value>(text).ok()?["data"].take());
                self.update_frames(|frames| frames.drag = Some(drag));
            }
            Event::TargetAttachedToTarget => {
                let TargetParams { target_info, session_id, .. } = json::parse(text).ok()?;
                self.update_frames(|frames| {
                    frames.documents.remove(&FrameId::Child(target_info.target_id.clone()));
                    frames.sessions.insert(target_info.target_id, session_id);
                });
            }
            Event::TargetDetachedFromTarget => {
                let TargetParams { session_id, .. } = json::parse(text).ok()?;
                self.update_frames(|frames| frames.sessions.retain(|_, session| *session != session_id));
            }
            _ => {}
        }
        None
    }

    /// Also wakes whatever waits for a change in the tab.
    fn update_frames(&self, change: impl FnOnce(&mut Frames)) {
        let mut frames = self.frames();
        self.monitor().update(|_| change(&mut frames));
    }

    fn on_page(&self, name: Event, params: PageEvent, event: &Cdp) -> Option<TabEvent> {
        let mut frames = self.frames();
        let tab_event = match name {
            Event::PageFrameNavigated if params.frame.id == frames.top => {
                self.pdfs.lock().enter_page(&params.frame.loader_id);
                Some(TabEvent::Navigation(params.frame.address().into()))
            }
            Event::PageJavascriptDialogOpening => Some(TabEvent::Dialog(dialog_of(&params))),
            _ => None,
        };
        self.monitor()
            .update(|activity| note_page_event(activity, &mut frames, name, params, event.session.as_deref()));
        tab_event
    }
}

fn note_page_event(
    activity: &mut Activity,
    frames: &mut Frames,
    name: Event,
    params: PageEvent,
    session: Option<&str>,
) {
    let top_session = session.is_none();
    let frame = frames.id(if params.frame_id.is_empty() { &params.frame.id } else { &params.frame_id });
    match name {
        Event::PageFrameNavigated if frame == FrameId::Top => {
            activity.visit(format!("{}{}", params.frame.url, params.frame.url_fragment))
        }
        Event::PageNavigatedWithinDocument if frame == FrameId::Top => activity.visit(params.url.clone()),
        _ => {}
    }
    let under_way = activity.navigations.get(&frame).copied();
    match name {
        Event::PageFrameRequestedNavigation if matches!(params.disposition.as_str(), "newTab" | "newWindow") => {
            activity.popups_asked += 1
        }
        Event::PageFrameRequestedNavigation
            if !matches!(under_way, Some(Navigation::Started { .. })) && params.disposition == "currentTab" =>
        {
            activity.navigations.insert(frame, Navigation::Requested(Instant::now()));
        }
        Event::PageFrameStartedNavigating => {
            if frame == FrameId::Top {
                (frames.loader, activity.status, activity.failure) = (params.loader_id, None, None);
            }
            let same_document = params.navigation_type.to_lowercase().ends_with("samedocument");
            activity.navigations.insert(frame, Navigation::Started { same_document });
        }
        Event::PageFrameNavigated => {
            // A page that redirects at once may have started its next navigation before this report of the last.
            let restored = params.r#type == "BackForwardCacheRestore";
            if frame != FrameId::Top || restored || params.frame.loader_id == frames.loader || under_way.is_none() {
                activity.navigations.remove(&frame);
            }
            frames.documents.remove(&frame);
            if frame == FrameId::Top {
                frames.documents.clear();
                frames.mocked.clear();
                activity.navigations.retain(|frame, _| *frame == FrameId::Top);
                activity.documents += 1;
                activity.crashed = false;
                activity.unreachable = params.frame.unreachable_url;
                activity.load = if restored { Load::Complete } else { Load::Committed };
                activity.record.new_document(&params.frame.url, &params.frame.loader_id);
                activity.logs.new_document(&params.frame.url, &params.frame.loader_id);
                activity.page_tools.clear();
                activity.traffic.new_document(&params.frame.loader_id);
            }
        }
        Event::PageNavigatedWithinDocument if under_way != Some(Navigation::Started { same_document: false }) => {
            activity.navigations.remove(&frame);
        }
        Event::PageFrameStoppedLoading if !matches!(under_way, Some(Navigation::Requested(_))) => {
            if frame == FrameId::Top {
                activity.load = Load::Complete;
            }
            activity.navigations.remove(&frame);
        }
        Event::PageFrameDetached => {
            activity.navigations.remove(&frame);
            frames.documents.remove(&frame);
            if params.reason != "swap" {
                frames.parents.remove(&params.frame_id);
            }
        }
        Event::PageDomContentEventFired if top_session => activity.load = activity.load.max(Load::ContentLoaded),
        Event::PageLoadEventFired if top_session => activity.load = Load::Complete,
        Event::PageFileChooserOpened => {
            frames.chooser = params.backend_node_id.map(|node| (session.map(Into::into), node));
            activity.chooser_takes_many = params.mode == "selectMultiple";
            activity.choosers += 1;
        }
        Event::PageDownloadWillBegin => activity.downloads_begun += 1,
        Event::PageWindowOpen => activity.popups_asked += 1,
        Event::PageJavascriptDialogOpening => {
            frames.asks_to_leave = params.r#type == "beforeunload";
            activity.dialog = Some(dialog_of(&params));
        }
        Event::PageJavascriptDialogClosed => {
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
