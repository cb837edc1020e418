//! A tab's life: adoption, the debugger, and closing it or leaving it to the person.

use pillion_protocol::{Command, TargetParams};
use pillion_wire::{CallId, Closing, Control, HeldLink, Notice, Refusal, TabId, TabSource, json};
use serde_json::{Value, json};

use crate::state::{BrowserResult, Debugger, UnsavedInputCheck};
use crate::{Broker, Effect, MAX_TABS, Millis, Scope, Tab, Then, Ticket};

/// A page that takes longer to say whether it holds unsent input is left open.
const INPUT_CHECK_TIMEOUT: Millis = 2_000;
const CLOSING_TIMEOUT: Millis = 500;

impl Broker {
    pub(crate) fn on_created(&mut self, ticket: Ticket, result: Result<TabId, String>) {
        let Some((_, Then::Adopt { owner, id, link })) = self.pending.remove(&ticket) else { return };
        match (result, self.clients.get(&owner).map(|client| client.standing)) {
            (Ok(tab), Some(lease)) => {
                let mut new = Tab::new(owner, lease, false);
                new.live.opening = Some(id);
                (new.live.opener, new.live.link) = link.unzip();
                let source = new.live.opener.map_or(TabSource::Client, |opener| TabSource::Page { opener });
                self.adopt(tab, new, source);
            }
            (Ok(tab), None) => self.effects.push(Effect::Close(tab)),
            (Err(why), _) => self.reply(owner, id, Err(Refusal::Browser(why))),
        }
    }

    /// Answers the call that opened the tab. Any sooner, a navigation could overtake the set-up, and its page would
    /// start without the pill.
    pub(crate) fn finish_set_up(&mut self, id: TabId) {
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        if tab.live.debugger == Debugger::On && !std::mem::replace(&mut tab.live.is_set_up, true) {
            self.effects.push(Effect::Changed);
        }
        if let (owner, Some(call)) = (tab.owner, tab.live.opening.take()) {
            if let Some(url) = tab.live.link.as_ref().map(HeldLink::address) {
                tab.live.claim = Some(self.now);
                self.send(id, None, Command::PageNavigate, json!({ "url": url }));
            }
            self.reply(owner, call, Ok(json::raw(&id)));
        }
    }

    pub(crate) fn on_popup(&mut self, opener: TabId, id: TabId, url: String) {
        // What the person opens is theirs. But from the console, they can reach it only as a tab of the client's.
        let is_ours =
            |tab: &&Tab| (tab.is_remote_controlled() || !self.config.watched) && self.clients.contains_key(&tab.owner);
        let (Some(&Tab { owner, lease, .. }), None) = (self.tabs.get(&opener).filter(is_ours), self.tabs.get(&id))
        else {
            return;
        };
        self.effects.push(Effect::KeepBehind(id));
        if self.tabs_of(owner).len() >= MAX_TABS {
            return self.effects.push(Effect::Close(id));
        }
        let mut tab = Tab::new(owner, lease, false);
        if !lease.is_agent() {
            self.adopt(id, tab, TabSource::Page { opener });
            return self.ready_for_operator(id);
        }
        (tab.live.claim, tab.live.opener, tab.live.is_popup) = (Some(self.now), Some(opener), true);
        self.adopt(id, tab, TabSource::Page { opener });
        self.claim_for_popup(owner, id, url);
    }

    pub(crate) fn adopt(&mut self, id: TabId, tab: Tab, source: TabSource) {
        let owner = tab.owner;
        self.tabs.insert(id, tab);
        self.notify(owner, Notice::TabOpened { tab: id, source });
        self.announce_lease(id);
        self.attach(id);
        let name = self.client_of(id).map(|client| client.name.clone()).unwrap_or_default();
        self.effects.extend([Effect::Group { tab: id, agent: owner, name }, Effect::Changed]);
    }

    pub(crate) fn on_restored(&mut self) {
        self.timing.is_stale = true;
        for id in self.tab_ids().collect::<Vec<_>>() {
            if self.client_of(id).is_some() { self.attach(id) } else { self.leave_to_person(id) }
        }
    }

    pub(crate) fn attach(&mut self, id: TabId) {
        if let Some(tab) = self.tabs.get_mut(&id).filter(|tab| tab.live.debugger == Debugger::Off && !tab.cancelled) {
            tab.live.debugger = Debugger::Attaching;
            (tab.live.has_screencast, tab.live.is_set_up, tab.live.is_handing_back) = (false, false, false);
            tab.live.sessions.clear();
            tab.live.workers.forget_own();
            tab.live.page_worlds.clear();
            tab.live.cdp_client.start_anew();
            tab.live.guards.clear();
            tab.live.holds.has_script = false;
            self.effects.push(Effect::Attach { tab: id, evict: tab.lease.is_agent() });
        }
    }

    pub(crate) fn on_attached(&mut self, id: TabId, result: Result<(), String>) {
        match (self.tabs.get_mut(&id), result) {
            (Some(_), Ok(())) => {
                let then = Then::Read(Self::finish_attaching);
                self.send_then(id, None, Command::TargetGetTargetInfo, json!({}), Some(then));
            }
            (Some(tab), Err(why)) => {
                tab.live.debugger = Debugger::Off;
                self.refuse_open_calls(id, &Refusal::Unreachable(why));
            }
            (None, Ok(())) => self.effects.push(Effect::Release(id)),
            (None, Err(_)) => {}
        }
    }

    fn finish_attaching(&mut self, id: TabId, result: BrowserResult) {
        let Ok(Ok(TargetParams { target_info, .. })) = result.map(|result| json::parse(result.get())) else {
            return self.on_attached(id, Err("the debugger was detached as soon as it had attached".into()));
        };
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        tab.live.top_frame = target_info.target_id;
        tab.live.debugger = Debugger::On;
        let hosts = std::mem::take(&mut tab.hosts);
        self.arrive(id, target_info.url);
        self.tabs.entry(id).and_modify(|tab| tab.hosts.extend(hosts));
        self.set_up_session(id, None);
        self.join_shared_workers(id, None);
        self.sync(id);
        self.flush(id);
    }

    /// Has the browser attach to the cross-process frames and the workers of a session.
    pub(crate) fn attach_to_children(&mut self, id: TabId, session: Option<&str>) {
        // A worker waits for the debugger even if the filter leaves it out, so it is taken in to be let go.
        let kinds = ["iframe", "worker", "worklet"]
            .into_iter()
            .chain((self.watches_workers(id) && !self.seeks_service_workers()).then_some("service_worker"));
        let filter: Vec<_> = kinds.map(|kind| json!({ "type": kind })).collect();
        let params = json!({ "autoAttach": true, "flatten": true, "waitForDebuggerOnStart": true, "filter": filter });
        self.send(id, session, Command::TargetSetAutoAttach, params);
    }

    /// Sets up the tab's own session, or that of one of its cross-process frames.
    pub(crate) fn set_up_session(&mut self, id: TabId, session: Option<&str>) {
        self.send(id, session, Command::PageEnable, json!({}));
        self.attach_to_children(id, session);
        // Enabling the runtime replays the console, and the person may have been driving when it was written.
        self.send(id, session, Command::RuntimeDiscardConsoleEntries, json!({}));
        self.send(id, session, Command::RuntimeEnable, json!({}));
        let Some(tab) = self.tabs.get(&id) else { return };
        let (is_agents, is_awaited) = (tab.lease.is_agent(), tab.live.operated || tab.live.opening.is_some());
        if self.has_guard(id) {
            self.install_guard(id, session);
        }
        self.wrap_browser_api(id, session);
        if self.holds_writes(id) {
            self.install_holds(id, session);
        }
        if is_agents {
            self.set_session_mode(id, session, true);
        } else if is_awaited && session.is_none() {
            self.probe(id);
        }
    }

    pub(crate) fn on_detached(&mut self, id: TabId, by_person: bool) {
        self.abandon_writes(id);
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        if tab.live.debugger == Debugger::On {
            tab.live.debugger = Debugger::Off;
        }
        tab.live.guards.clear();
        (tab.live.dialog, tab.live.is_set_up) = (None, false);
        self.effects.push(Effect::Changed);
        if by_person {
            // The bar is one for all tabs. None of them may bring it back by attaching again.
            let owner = tab.owner;
            for tab in self.tabs.values_mut() {
                tab.cancelled |= tab.owner == owner;
            }
            self.control(Scope::Tab(id), Control::Stop);
        }
    }

    pub(crate) fn close_for_client(&mut self, id: TabId, call: CallId) {
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        tab.live.closing = Some(call);
        match (tab.given, tab.driven) {
            (true, _) => self.release(id),
            (_, true) => self.close_unless_unsent(id),
            _ => self.close(id),
        }
    }

    fn close(&mut self, id: TabId) {
        self.end_all_delays(id);
        self.drop_writes(id);
        if !self.tabs.get(&id).is_some_and(|tab| tab.live.holds.has_script && tab.live.last_input.is_some()) {
            return self.effects.push(Effect::Close(id));
        }
        // A page may flush a write as it closes. It is first told to send nothing then, unless it is slow to hear that.
        self.tell_documents(id, "closing");
        let until = self.wake_in(CLOSING_TIMEOUT);
        self.tabs.entry(id).and_modify(|tab| (tab.live.closes_by, tab.live.input_check) = (Some(until), None));
        let then = Then::Continue(Self::finish_closing);
        self.send_then(id, None, Command::RuntimeEvaluate, json!({ "expression": "0" }), Some(then));
    }

    fn finish_closing(&mut self, id: TabId) {
        if self.tabs.get_mut(&id).is_some_and(|tab| tab.live.closes_by.take().is_some()) {
            self.effects.push(Effect::Close(id));
        }
    }

    pub(crate) fn on_removed(&mut self, id: TabId) {
        // Closing a paused tab is no Hand back. A pop-up, though, closes by itself when its sign-in is done.
        if let Some(tab) = self.tabs.get(&id).filter(|tab| tab.lease.is_paused() && !tab.live.is_popup) {
            self.control(Scope::Agent(tab.owner), Control::Pause);
        }
        self.keep_rules_after_closing(id);
        self.forget_dropped(id);
        self.forget(id, Closing::Closed);
    }

    fn forget(&mut self, id: TabId, how: Closing) {
        self.leave_shared_workers(id);
        let Some(tab) = self.tabs.get(&id) else { return };
        let (owner, lease, typed) = (tab.owner, tab.lease, tab.typed.values());
        // A sign-in pop-up closes before any hand back, and another tab may show what was typed in it.
        if !typed.is_empty() {
            self.notify(owner, Notice::Lease { tab: id, lease, typed });
        }
        self.notify(owner, Notice::TabClosed { tab: id });
        self.inputs_in_flight.retain(|_, input| input.tab != id);
        self.refuse_open_calls(id, &Refusal::NoSuchTab);
        for (_, (_, then)) in self.pending.extract_if(|_, (tab, _)| *tab == Some(id)).collect::<Vec<_>>() {
            if let Then::Operated { owner, call } = then {
                self.reply(owner, call, Err(Refusal::NoSuchTab));
            }
        }
        if let Some(call) = self.tabs.remove(&id).and_then(|tab| tab.live.closing) {
            self.reply(owner, call, Ok(json::raw(&how)));
        }
        self.effects.extend([Effect::Redraw(id), Effect::ClearNotification(id), Effect::Changed]);
    }

    /// The tab's client is gone. The tab goes too, unless the person gave it, drove it or holds it.
    pub(crate) fn close_orphan(&mut self, id: TabId) {
        self.refuse_open_calls(id, &Refusal::NoSuchTab);
        let Some(tab) = self.tabs.get(&id) else { return };
        if tab.given || tab.driven || !tab.lease.is_agent() { self.release(id) } else { self.close_unless_unsent(id) }
    }

    fn close_unless_unsent(&mut self, id: TabId) {
        let until = self.wake_in(INPUT_CHECK_TIMEOUT);
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let guards = if self.config.watched { tab.live.guards.keys().cloned().collect() } else { Vec::new() };
        tab.live.input_check = Some(UnsavedInputCheck { until, unanswered: guards.len() });
        if guards.is_empty() {
            self.close(id);
        }
        for context in guards {
            self.call_guard(id, &context, "holdsUnsentInput", json!([]), Some(Then::Read(Self::on_unsent)));
        }
    }

    fn on_unsent(&mut self, id: TabId, result: BrowserResult) {
        let answer = result.ok().and_then(|result| json::parse::<Value>(result.get()).ok());
        let unsent = answer.is_some_and(|answer| answer["result"]["value"] == true);
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let Some(check) = tab.live.input_check.as_mut().filter(|check| check.unanswered > 0) else { return };
        check.unanswered -= 1;
        if unsent || !tab.lease.is_agent() {
            self.release(id);
        } else if check.unanswered == 0 {
            self.close(id);
        }
    }

    pub(crate) fn expire_closings(&mut self) {
        for id in self.tabs_where(|tab| tab.live.closes_by.is_some_and(|at| at <= self.now)) {
            self.finish_closing(id);
        }
        for id in self.tabs_where(|tab| tab.live.input_check.as_ref().is_some_and(|check| check.until <= self.now)) {
            self.leave_to_person(id);
        }
    }

    /// Takes the overlay off the page, then leaves the tab to the person.
    fn release(&mut self, id: TabId) {
        self.end_overrides(id);
        self.abandon_writes(id);
        self.tell_documents(id, "off");
        self.tell_workers(id, "off", "");
        self.closing_rules.retain(|closing| closing.tab != id);
        let until = self.wake_in(INPUT_CHECK_TIMEOUT);
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        tab.live.input_check = Some(UnsavedInputCheck { until, unanswered: 0 });
        // After this, no new document gets a guard. By its result, the guard of a document that is arriving is known.
        self.send_then(id, None, Command::PageDisable, json!({}), Some(Then::Continue(Self::retire_guards)));
    }

    fn retire_guards(&mut self, id: TabId) {
        let Some(tab) = self.tabs.get(&id) else { return };
        let top = tab.live.top_guard();
        let frames: Vec<_> = tab.live.guards.keys().filter(|context| Some(*context) != top.as_ref()).cloned().collect();
        for context in frames {
            self.call_guard(id, &context, "retire", json!([]), None);
        }
        self.tell_guard(id, "retire", json!([]), Some(Then::Continue(Self::leave_to_person)));
    }

    fn leave_to_person(&mut self, id: TabId) {
        self.closing_rules.retain(|closing| closing.tab != id);
        self.effects.push(Effect::Release(id));
        self.forget(id, Closing::Returned);
    }
}
