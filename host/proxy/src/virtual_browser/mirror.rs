//! What a program has been told of a tab. After a takeover it is told the difference, and nothing of what lay between.

use std::collections::BTreeMap;

use pillion_protocol::{Command, Event};
use pillion_wire::{Cdp, Lease, TabId, TabState, json};
use serde_json::{Value, json};

use super::{OnReply, VirtualBrowser, VirtualTarget};

/// The frames and contexts that one real session serves.
#[derive(Default)]
pub struct RealSession {
    pub parent: Option<String>,
    /// Of a cross-process frame, as a target.
    pub info: Value,
    /// By id, each as `Page.frameNavigated` has it.
    pub frames: BTreeMap<String, Value>,
    pub contexts: Vec<Value>,
    /// While the frames are being asked for, the contexts that must not be told before them.
    pub untold: Option<Vec<Value>>,
}

#[derive(Default)]
pub struct VirtualPage {
    /// Empty until the broker has attached.
    pub target: String,
    pub is_announced: bool,
    pub opener: Option<String>,
    pub url: String,
    pub title: String,
    pub lease: Lease,
    /// By real session. The page's own has none.
    pub processes: BTreeMap<Option<String>, RealSession>,
    /// The announcements of sessions that wait for the frames around them, and the contexts that wait for those sessions.
    untold_sessions: Vec<Cdp>,
    early_contexts: Vec<(Option<String>, Value)>,
    pub has_dialog: bool,
    /// Whether the program has asked for `Page.lifecycleEvent`, as far as can be told from getting one.
    pub has_lifecycle: bool,
}

impl VirtualPage {
    pub fn new(opener: Option<String>) -> Self {
        let processes = [(None, RealSession::default())].into();
        Self { opener, url: "about:blank".into(), processes, ..Self::default() }
    }
}

fn flatten(tree: &Value, frames: &mut Vec<Value>) {
    frames.push(tree["frame"].clone());
    for child in tree["childFrames"].as_array().into_iter().flatten() {
        flatten(child, frames);
    }
}

fn address(frame: &Value) -> String {
    [&frame["url"], &frame["urlFragment"]].map(|part| part.as_str().unwrap_or_default()).concat()
}

impl VirtualBrowser {
    pub(super) fn process(&mut self, tab: TabId, real: &Option<String>) -> Option<&mut RealSession> {
        self.pages.get_mut(&tab)?.processes.get_mut(real)
    }

    /// Handles an event that the browser would have sent.
    fn synthesize(&mut self, tab: TabId, real: &Option<String>, method: impl AsRef<str>, params: &Value) {
        self.on_event(tab, &Cdp::new(real.as_deref(), method, params));
    }

    pub(super) fn on_sync(&mut self, tab: TabId, state: TabState) {
        let Some(page) = self.pages.get_mut(&tab) else { return };
        let (is_new, had_dialog) = (!std::mem::replace(&mut page.is_announced, true), page.has_dialog);
        page.target = state.top_frame;
        let is_live = |real: &Option<String>| {
            real.as_ref().is_none_or(|real| state.frames.iter().any(|(_, session)| session == real))
        };
        let gone = page.processes.iter().filter(|(real, _)| !is_live(real));
        let gone: Vec<_> = gone.map(|(real, it)| (real.clone(), it.parent.clone())).collect();
        if is_new {
            self.announce(&VirtualTarget::Tab(tab), false);
            self.announce(&VirtualTarget::Page(tab, None), false);
        }
        for (real, parent) in gone {
            self.synthesize(tab, &parent, Event::TargetDetachedFromTarget, &json!({ "sessionId": real }));
        }
        if had_dialog && state.dialog.is_none() {
            let params = json!({ "result": false, "userInput": "" });
            self.synthesize(tab, &None, Event::PageJavascriptDialogClosed, &params);
        }
        if !had_dialog && let Some(params) = &state.dialog {
            self.on_event(tab, &Cdp::new(None, Event::PageJavascriptDialogOpening, params));
        }
        self.catch_up(tab, &state.announcements);
        self.refresh(tab, None);
    }

    /// Brings the contexts up to date, and asks for the frames. New sessions and contexts are told after those.
    fn catch_up(&mut self, tab: TabId, announcements: &[Cdp]) {
        let parsed: Vec<(_, Value)> =
            announcements.iter().map(|event| (event, json::parse(event.params.get()).unwrap_or_default())).collect();
        let Some(page) = self.pages.get_mut(&tab) else { return };
        page.untold_sessions =
            announcements.iter().filter(|event| event.method.starts_with("Target.")).cloned().collect();
        page.early_contexts = parsed
            .iter()
            .filter_map(|(event, params)| Some((event.session.clone(), params.get("context")?.clone())))
            .collect();
        for real in page.processes.keys().cloned().collect::<Vec<_>>() {
            let now = self.take_early_contexts(tab, &real);
            let Some(process) = self.process(tab, &real) else { continue };
            let gone: Vec<_> = process.contexts.iter().filter(|context| !now.contains(context)).cloned().collect();
            process.untold = Some(now.into_iter().filter(|context| !process.contexts.contains(context)).collect());
            for context in gone {
                let params =
                    json!({ "executionContextId": context["id"], "executionContextUniqueId": context["uniqueId"] });
                self.tell_context_gone(tab, &real, &params);
            }
            self.send(tab, real.clone(), Command::PageGetFrameTree, &json!({}), OnReply::Tree(tab, real));
        }
    }

    pub(super) fn take_early_contexts(&mut self, tab: TabId, real: &Option<String>) -> Vec<Value> {
        let early =
            self.pages.get_mut(&tab).map(|page| page.early_contexts.extract_if(.., |(session, _)| session == real));
        early.into_iter().flatten().map(|(_, context)| context).collect()
    }

    /// Returns whether a frame has a new document.
    fn tell_frames(&mut self, tab: TabId, real: &Option<String>, tree: &Value) -> bool {
        let mut frames = Vec::new();
        flatten(tree, &mut frames);
        let Some(page) = self.pages.get(&tab) else { return false };
        let known = page.processes.get(real).map(|process| process.frames.clone()).unwrap_or_default();
        let is_elsewhere = |id: &str| page.processes.values().any(|process| process.info["targetId"] == id);
        let gone: Vec<_> =
            known.keys().filter(|id| frames.iter().all(|frame| frame["id"] != **id) && !is_elsewhere(id)).collect();
        for id in gone {
            self.synthesize(tab, real, Event::PageFrameDetached, &json!({ "frameId": id, "reason": "remove" }));
        }
        let mut has_navigated = false;
        for (at, frame) in frames.iter().enumerate() {
            let id = frame["id"].as_str().unwrap_or_default();
            // A navigation takes the frames below it away, so this looks again each time.
            match self.process(tab, real).and_then(|process| process.frames.get(id)).cloned() {
                // The program asks for the first frames of a session by itself.
                _ if known.is_empty() => {
                    _ = self.process(tab, real).map(|process| process.frames.insert(id.into(), frame.clone()))
                }
                Some(old) if old["loaderId"] == frame["loaderId"] && address(&old) == address(frame) => {}
                Some(old) if old["loaderId"] == frame["loaderId"] => {
                    let params = json!({ "frameId": id, "url": address(frame) });
                    self.synthesize(tab, real, Event::PageNavigatedWithinDocument, &params);
                }
                old => {
                    if old.is_none() && at > 0 {
                        let params = json!({ "frameId": id, "parentFrameId": frame["parentId"] });
                        self.synthesize(tab, real, Event::PageFrameAttached, &params);
                    }
                    let begun = json!({ "frameId": id, "loaderId": frame["loaderId"], "name": "init", "timestamp": 0 });
                    self.pass_on(tab, real, Event::PageLifecycleEvent, &begun.to_string());
                    let params = json!({ "frame": frame, "type": "Navigation" });
                    self.synthesize(tab, real, Event::PageFrameNavigated, &params);
                    has_navigated = true;
                }
            }
        }
        has_navigated
    }

    pub(super) fn on_tree(&mut self, tab: TabId, real: &Option<String>, result: Option<Value>) {
        let has_navigated = result.is_some_and(|result| self.tell_frames(tab, real, &result["frameTree"]));
        for context in self.process(tab, real).and_then(|process| process.untold.take()).unwrap_or_default() {
            self.synthesize(tab, real, Event::RuntimeExecutionContextCreated, &json!({ "context": context }));
        }
        let Some(page) = self.pages.get_mut(&tab) else { return };
        let below: Vec<_> = page.untold_sessions.extract_if(.., |event| event.session == *real).collect();
        // Switching these on tells how far each frame has loaded.
        if has_navigated && page.has_lifecycle {
            let params = json!({ "enabled": true });
            self.send(tab, real.clone(), Command::PageSetLifecycleEventsEnabled, &params, OnReply::Nothing);
        }
        for event in below {
            let mut params: Value = json::parse(event.params.get()).unwrap_or_default();
            let inner = params["sessionId"].as_str().map(String::from);
            if self.process(tab, &inner).is_none() {
                let frame = json!({ "frameId": params["targetInfo"]["targetId"], "parentFrameId": params["targetInfo"]["parentFrameId"] });
                self.pass_on(tab, real, Event::PageFrameAttached, &frame.to_string());
                params["waitingForDebugger"] = false.into();
                self.synthesize(tab, real, &event.method, &params);
            }
        }
    }

    pub(super) fn note_frame(&mut self, tab: TabId, real: &Option<String>, frame: &Value) {
        let Some(page) = self.pages.get_mut(&tab) else { return };
        let (id, is_top) = (frame["id"].as_str().unwrap_or_default(), frame["id"] == page.target);
        if let Some(process) = page.processes.get_mut(real) {
            process.frames.retain(|_, other| other["parentId"] != id && !is_top);
            process.frames.insert(id.into(), frame.clone());
        }
        if is_top {
            self.on_info(tab, &json!({ "url": address(frame), "title": "" }));
        }
    }
}
