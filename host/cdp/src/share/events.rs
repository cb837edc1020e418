//! A tab's events, for each session that has asked for them.

use pillion_wire::client::Cdp;
use pillion_wire::{TabId, json};
use serde_json::{Value, json};

use super::commands::Then;
use super::mirror::Process;
use super::sessions::{Key, Target};
use super::{Asker, Output, Share};
use crate::Happening;

impl Share {
    pub(super) fn pass_on(&mut self, tab: TabId, real: &Option<String>, method: &str, params: &str) {
        let switch = match method {
            "Runtime.bindingCalled" => "Runtime.addBinding",
            "Input.dragIntercepted" => "Input.setInterceptDrags",
            method => method.split('.').next().unwrap_or_default(),
        };
        let target = Target::Page(tab, real.clone());
        for key in self.sessions_where(|session| {
            session.target == target && (switch == "Inspector" || session.domains.contains(switch))
        }) {
            self.tell(&key, method, params);
        }
    }

    /// The real session has had its runtime on all along, so the browser does not announce the contexts again.
    pub(super) fn enable_runtime(&mut self, key: &Key) {
        let Some(session) = self.sessions.get_mut(key) else { return };
        let (true, Target::Page(tab, real)) = (session.domains.insert("Runtime".into()), session.target.clone()) else {
            return;
        };
        for context in self.process(tab, &real).map(|process| process.contexts.clone()).unwrap_or_default() {
            self.tell(key, "Runtime.executionContextCreated", json!({ "context": context }));
        }
    }

    pub(super) fn refresh(&mut self, tab: TabId, asker: Option<Asker>) {
        self.send(tab, None, "Target.getTargetInfo", &json!({}), Then::Info(tab, asker));
    }

    pub(super) fn on_info(&mut self, tab: TabId, info: &Value) {
        let Some(page) = self.pages.get_mut(&tab) else { return };
        let [url, title] = ["url", "title"].map(|key| info[key].as_str().unwrap_or_default());
        if url.is_empty() || (url, title) == (&page.url, &page.title) {
            return;
        }
        self.output.extend((url != page.url).then(|| Output::Happened(Happening::Navigation(self.mask.apply(url)))));
        (page.url, page.title) = (url.into(), title.into());
        for target in [Target::Tab(tab), Target::Page(tab, None)] {
            self.tell_discoverers(&target, "Target.targetInfoChanged");
        }
    }

    pub(super) fn on_closed(&mut self, tab: TabId) {
        let Some(page) = self.pages.get(&tab) else { return };
        let targets = page.processes.keys().rev().map(|real| Target::Page(tab, real.clone())).chain([Target::Tab(tab)]);
        for target in targets.filter(|_| page.is_announced).collect::<Vec<_>>() {
            self.withdraw(&target);
        }
        self.pages.remove(&tab);
        self.ask_again();
    }

    pub(super) fn tell_context_gone(&mut self, tab: TabId, real: &Option<String>, params: &Value) {
        let Some(process) = self.process(tab, real) else { return };
        if process.contexts.extract_if(.., |context| context["id"] == params["executionContextId"]).count() > 0 {
            self.pass_on(tab, real, "Runtime.executionContextDestroyed", &params.to_string());
        }
    }

    fn on_frame_session(&mut self, tab: TabId, parent: &Option<String>, params: &Value) {
        let real = params["sessionId"].as_str().map(String::from);
        let untold = Some(self.take_early_contexts(tab, &real)).filter(|early| !early.is_empty());
        let (is_late, waiting) = (untold.is_some(), params["waitingForDebugger"] == true);
        let process =
            Process { parent: parent.clone(), info: params["targetInfo"].clone(), untold, ..Process::default() };
        self.pages.entry(tab).and_modify(|page| _ = page.processes.insert(real.clone(), process));
        if !self.announce(&Target::Page(tab, real.clone()), waiting) {
            self.send(tab, real.clone(), "Runtime.runIfWaitingForDebugger", &json!({}), Then::Nothing);
        }
        if is_late {
            self.send(tab, real.clone(), "Page.getFrameTree", &json!({}), Then::Tree(tab, real));
        }
    }

    /// Returns whether the event is to be passed on as it is.
    fn note(&mut self, tab: TabId, real: &Option<String>, method: &str, params: &Value) -> Option<bool> {
        let page = self.pages.get_mut(&tab)?;
        let process = page.processes.get_mut(real)?;
        match method {
            "Target.attachedToTarget" => self.on_frame_session(tab, real, params),
            "Target.detachedFromTarget" => {
                let inner = Some(params["sessionId"].as_str()?.into());
                self.withdraw(&Target::Page(tab, inner.clone()));
                self.pages.get_mut(&tab)?.processes.remove(&inner);
            }
            "Runtime.executionContextCreated" => {
                process.untold.as_mut().unwrap_or(&mut process.contexts).push(params["context"].clone());
                return Some(process.untold.is_none());
            }
            "Runtime.executionContextDestroyed" => {
                process
                    .untold
                    .iter_mut()
                    .for_each(|untold| untold.retain(|context| context["id"] != params["executionContextId"]));
                self.tell_context_gone(tab, real, params);
                return Some(false);
            }
            "Runtime.executionContextsCleared" => {
                process.untold.iter_mut().chain([&mut process.contexts]).for_each(Vec::clear)
            }
            "Page.frameNavigated" => self.note_frame(tab, real, &params["frame"]),
            "Page.frameDetached" => _ = process.frames.remove(params["frameId"].as_str()?),
            "Page.navigatedWithinDocument" => {
                let frame = process.frames.get_mut(params["frameId"].as_str().unwrap_or_default());
                frame
                    .into_iter()
                    .for_each(|frame| (frame["url"], frame["urlFragment"]) = (params["url"].clone(), Value::Null));
                self.refresh(tab, None);
            }
            "Page.loadEventFired" if real.is_none() => self.refresh(tab, None),
            "Page.javascriptDialogOpening" | "Page.javascriptDialogClosed" => {
                page.has_dialog = method.ends_with("Opening")
            }
            "Page.lifecycleEvent" => page.has_lifecycle = true,
            "Page.downloadWillBegin" => self.downloads.expect(params),
            _ => {}
        }
        Some(!method.starts_with("Target."))
    }

    pub(super) fn on_event(&mut self, tab: TabId, Cdp { session, method, params }: &Cdp) {
        let has_crashed = method == "Inspector.targetCrashed" && session.is_none();
        self.output.extend(has_crashed.then_some(Output::Happened(Happening::Crash)));
        let is_noted = ["Target.", "Page.", "Runtime.executionContext"].iter().any(|start| method.starts_with(start));
        if !is_noted || self.note(tab, session, method, &json::parse(params.get()).unwrap_or_default()) == Some(true) {
            self.pass_on(tab, session, method, &self.masked(params));
        }
    }
}
