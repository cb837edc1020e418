//! A tab's events, for each session that has asked for them.

use pillion_cdp::TabEvent;
use pillion_protocol::{Command, Event, domain_of};
use pillion_wire::{Cdp, TabId, json};
use serde_json::{Value, json};

use super::mirror::RealSession;
use super::{OnReply, Output, ReplyTo, SessionKey, VirtualBrowser, VirtualTarget};

impl VirtualBrowser {
    pub(super) fn pass_on(&mut self, tab: TabId, real: &Option<String>, method: impl AsRef<str>, params: &str) {
        let method = method.as_ref();
        let switch = match Event::parse(method) {
            Some(Event::RuntimeBindingCalled) => Command::RuntimeAddBinding.name(),
            Some(Event::InputDragIntercepted) => Command::InputSetInterceptDrags.name(),
            _ => domain_of(method),
        };
        let target = VirtualTarget::Page(tab, real.clone());
        for key in self.sessions_where(|session| {
            session.target == target && (switch == "Inspector" || session.domains.contains(switch))
        }) {
            self.tell(&key, method, params);
        }
    }

    /// The real session has had its runtime on all along, so the browser does not announce the contexts again.
    pub(super) fn enable_runtime(&mut self, key: &SessionKey) {
        let Some(session) = self.sessions.get_mut(key) else { return };
        let (true, VirtualTarget::Page(tab, real)) = (session.domains.insert("Runtime".into()), session.target.clone())
        else {
            return;
        };
        for context in self.process(tab, &real).map(|process| process.contexts.clone()).unwrap_or_default() {
            self.tell(key, Event::RuntimeExecutionContextCreated, json!({ "context": context }));
        }
    }

    pub(super) fn refresh(&mut self, tab: TabId, caller: Option<ReplyTo>) {
        self.send(tab, None, Command::TargetGetTargetInfo, &json!({}), OnReply::Info(tab, caller));
    }

    pub(super) fn on_info(&mut self, tab: TabId, info: &Value) {
        let Some(page) = self.pages.get_mut(&tab) else { return };
        let [url, title] = ["url", "title"].map(|key| info[key].as_str().unwrap_or_default());
        if url.is_empty() || (url, title) == (&page.url, &page.title) {
            return;
        }
        if url != page.url {
            self.output.push(Output::Happened(TabEvent::Navigation(self.mask.apply(url))));
        }
        (page.url, page.title) = (url.into(), title.into());
        for target in [VirtualTarget::Tab(tab), VirtualTarget::Page(tab, None)] {
            self.tell_discoverers(&target, Event::TargetInfoChanged);
        }
    }

    pub(super) fn on_closed(&mut self, tab: TabId) {
        let Some(page) = self.pages.get(&tab) else { return };
        let targets = page
            .processes
            .keys()
            .rev()
            .map(|real| VirtualTarget::Page(tab, real.clone()))
            .chain([VirtualTarget::Tab(tab)]);
        if page.is_announced {
            for target in targets.collect::<Vec<_>>() {
                self.withdraw(&target);
            }
        }
        self.pages.remove(&tab);
        self.ask_again();
    }

    pub(super) fn tell_context_gone(&mut self, tab: TabId, real: &Option<String>, params: &Value) {
        let Some(process) = self.process(tab, real) else { return };
        if process.contexts.extract_if(.., |context| context["id"] == params["executionContextId"]).count() > 0 {
            self.pass_on(tab, real, Event::RuntimeExecutionContextDestroyed, &params.to_string());
        }
    }

    fn on_frame_session(&mut self, tab: TabId, parent: &Option<String>, params: &Value) {
        let real = params["sessionId"].as_str().map(String::from);
        let untold = Some(self.take_early_contexts(tab, &real)).filter(|early| !early.is_empty());
        let (is_late, waiting) = (untold.is_some(), params["waitingForDebugger"] == true);
        let info = params["targetInfo"].clone();
        let process = RealSession { parent: parent.clone(), info, untold, ..RealSession::default() };
        self.pages.entry(tab).and_modify(|page| _ = page.processes.insert(real.clone(), process));
        if !self.announce(&VirtualTarget::Page(tab, real.clone()), waiting) {
            self.send(tab, real.clone(), Command::RuntimeRunIfWaitingForDebugger, &json!({}), OnReply::Nothing);
        }
        if is_late {
            self.send(tab, real.clone(), Command::PageGetFrameTree, &json!({}), OnReply::Tree(tab, real));
        }
    }

    /// Returns whether the event is to be passed on as it is.
    fn note(&mut self, tab: TabId, real: &Option<String>, method: &str, params: &Value) -> Option<bool> {
        let page = self.pages.get_mut(&tab)?;
        let process = page.processes.get_mut(real)?;
        let Some(event) = Event::parse(method) else { return Some(!method.starts_with("Target.")) };
        match event {
            Event::TargetAttachedToTarget => self.on_frame_session(tab, real, params),
            Event::TargetDetachedFromTarget => {
                let inner = Some(params["sessionId"].as_str()?.into());
                self.withdraw(&VirtualTarget::Page(tab, inner.clone()));
                self.pages.get_mut(&tab)?.processes.remove(&inner);
            }
            Event::RuntimeExecutionContextCreated => {
                process.untold.as_mut().unwrap_or(&mut process.contexts).push(params["context"].clone());
                return Some(process.untold.is_none());
            }
            Event::RuntimeExecutionContextDestroyed => {
                if let Some(untold) = &mut process.untold {
                    untold.retain(|context| context["id"] != params["executionContextId"]);
                }
                self.tell_context_gone(tab, real, params);
                return Some(false);
            }
            Event::RuntimeExecutionContextsCleared => {
                process.untold.iter_mut().chain([&mut process.contexts]).for_each(Vec::clear)
            }
            Event::PageFrameNavigated => self.note_frame(tab, real, &params["frame"]),
            Event::PageFrameDetached => _ = process.frames.remove(params["frameId"].as_str()?),
            Event::PageNavigatedWithinDocument => {
                if let Some(frame) = process.frames.get_mut(params["frameId"].as_str().unwrap_or_default()) {
                    (frame["url"], frame["urlFragment"]) = (params["url"].clone(), Value::Null);
                }
                self.refresh(tab, None);
            }
            // A pop-up may have loaded before its events were on. The browser itself still reports the end of that.
            Event::PageLoadEventFired | Event::PageFrameStoppedLoading if real.is_none() => self.refresh(tab, None),
            Event::PageJavascriptDialogOpening | Event::PageJavascriptDialogClosed => {
                page.has_dialog = event == Event::PageJavascriptDialogOpening
            }
            Event::PageLifecycleEvent => page.has_lifecycle = true,
            Event::PageDownloadWillBegin => self.downloads.expect(params),
            _ => {}
        }
        Some(!method.starts_with("Target."))
    }

    pub(super) fn on_event(&mut self, tab: TabId, Cdp { session, method, params }: &Cdp) {
        let has_crashed = *method == Event::InspectorTargetCrashed && session.is_none();
        self.output.extend(has_crashed.then_some(Output::Happened(TabEvent::Crash)));
        let is_noted = ["Target.", "Page.", "Runtime.executionContext"].iter().any(|start| method.starts_with(start));
        if !is_noted || self.note(tab, session, method, &json::parse(params.get()).unwrap_or_default()) == Some(true) {
            self.pass_on(tab, session, method, &self.masked(params));
        }
    }
}
