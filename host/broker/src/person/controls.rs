//! The person's controls, and what a change of lease does to a tab.

use pillion_protocol::Command;
use pillion_wire::{Answer, Control, Lease, Notice, TabId, TabSource, TabState};
use serde_json::json;

use crate::person::input_marks::AGENT_TWIST;
use crate::state::{BrowserResult, Debugger, refusal_for};
use crate::{Broker, ClientId, CommandError, Effect, Millis, PillPress, Pressed, Scope, Tab, Then};

/// A button changes under the pointer once pressed. The second half of a double click must not undo the first.
const DOUBLE_CLICK: Millis = 250;

impl Broker {
    /// Whether input in this tab is taken for a person who wants it.
    pub(crate) fn heeds_input(&self, id: TabId) -> bool {
        self.config.personal || self.config.watched && self.client_of(id).is_none_or(|client| !client.terms.unattended)
    }

    /// The person clicked, typed or navigated in this tab.
    pub(crate) fn take_over(&mut self, id: TabId) {
        let heeded = self.heeds_input(id);
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        tab.live.holds.persons_input = Some(self.now);
        if !heeded {
            return;
        }
        if !std::mem::replace(&mut tab.driven, true) {
            self.effects.push(Effect::Changed);
        }
        self.apply(id, Control::Pause);
    }

    pub(crate) fn on_press(&mut self, id: TabId, PillPress { button, twist }: PillPress) {
        if twist.map_or_else(|| self.agent_may_have_pressed(id), |twist| twist == AGENT_TWIST) {
            return;
        }
        let Some(live) = self.tabs.get_mut(&id).map(|tab| &mut tab.live) else { return };
        let control = match button {
            Pressed::Control(control) => control,
            Pressed::Reply(reply) => return self.on_reply(id, reply, None),
            Pressed::Point(_) => return self.toggle_pointing(id),
        };
        let resumes = matches!(control, Control::HandBack | Control::Allow);
        if resumes && live.last_press.is_some_and(|at| self.now < at + DOUBLE_CLICK) {
            return;
        }
        live.last_press = (!resumes).then_some(self.now);
        self.control(Scope::Tab(id), control);
    }

    pub(crate) fn control(&mut self, scope: Scope, control: Control) {
        match (scope, control) {
            (Scope::Tab(tab), Control::Pause) => self.apply(tab, control),
            (Scope::Tab(tab), Control::HandBack) => self.hand_back(tab),
            _ => {
                for owner in self.owners(scope) {
                    self.apply_to_standing(owner, control);
                    for tab in self.tabs_of(owner) {
                        self.apply(tab, control);
                    }
                }
            }
        }
        // Whoever presses Allow again in a tab means that tab too.
        if let (Scope::Tab(tab), Control::Allow) = (scope, control) {
            self.hand_back(tab);
        }
    }

    /// Hand back in the pill also ends a pause of the client as a whole. Its other paused tabs stay the person's.
    fn hand_back(&mut self, id: TabId) {
        if let Some(owner) = self.tabs.get(&id).map(|tab| tab.owner) {
            self.apply_to_standing(owner, Control::HandBack);
        }
        self.apply(id, Control::HandBack);
    }

    fn apply_to_standing(&mut self, owner: ClientId, control: Control) {
        let Some(client) = self.clients.get_mut(&owner) else { return };
        let lease = client.standing.after(control);
        if std::mem::replace(&mut client.standing, lease) != lease {
            self.notify(owner, Notice::Standing { lease });
            self.effects.push(Effect::Changed);
        }
    }

    pub(crate) fn apply(&mut self, id: TabId, control: Control) {
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let (before, after) = (tab.lease, tab.lease.after(control));
        if before == after {
            return;
        }
        tab.lease = after;
        tab.cancelled &= after.is_stopped();
        tab.live.activity.clear();
        tab.live.opener = None;
        tab.live.operated &= !after.is_agent();
        if after != Lease::Paused && tab.request.take().is_some() {
            self.effects.push(Effect::ClearNotification(id));
        }
        tab.typed.means_secret &= !after.is_agent();
        let debugger = tab.live.debugger;
        if after == Lease::Paused && tab.live.pointing.is_some() {
            self.end_all_delays(id);
        } else if !after.is_agent() {
            self.end_overrides(id);
        }
        if after != Lease::Paused {
            self.stop_pointing(id);
        }
        if before.is_agent() != after.is_agent() {
            self.tell_holder_to_all(id);
        }
        self.announce_lease(id);
        if !after.is_agent() && !self.config.watched {
            self.ready_for_operator(id);
        }
        if let Err(refusal) = refusal_for(after) {
            // A socket's message that has only just been reported is mostly no write, and no page sends one again.
            self.drop_writes_but(id, |waiting| after == Lease::Paused && waiting.is_unjudged_message());
            if after == Lease::Paused && self.is_cdp_client(id) {
                self.defer_replies(id);
            } else {
                self.refuse_open_calls(id, &refusal);
            }
            self.answer(id, Answer::Void);
        }
        if debugger == Debugger::On && before.is_agent() != after.is_agent() {
            self.set_agent_mode(id, after.is_agent());
        }
        if debugger == Debugger::Off {
            self.attach(id);
        }
        if after.is_agent() {
            self.send_deferred_replies(id);
        }
        self.redraw(id);
        self.effects.push(Effect::Changed);
    }

    /// Switches on what only the agent needs, or switches it off so that the person has an ordinary tab.
    pub(crate) fn set_agent_mode(&mut self, id: TabId, on: bool) {
        let Some(tab) = self.tabs.get(&id) else { return };
        for session in tab.live.all_sessions() {
            self.set_session_mode(id, session.as_deref(), on);
        }
        self.set_workers_mode(id, on);
        if on {
            self.tell_documents(id, "on");
        }
    }

    pub(crate) fn set_session_mode(&mut self, tab: TabId, session: Option<&str>, on: bool) {
        if session.is_none() {
            self.probe(tab);
            // A native drag would take the person's own pointer.
            self.send(tab, None, Command::InputSetInterceptDrags, json!({ "enabled": on }));
            self.follow_page_tools(tab);
        }
        // A file chooser would open on the person's screen.
        self.send(tab, session, Command::PageSetInterceptFileChooserDialog, json!({ "enabled": on }));
        if on {
            self.enable_network(tab, session);
            self.close_connections(tab, session);
            self.emulate_in_new_session(tab, session);
        } else if session.is_some() {
            // A CDP client may be holding the frame back.
            self.send(tab, session, Command::RuntimeRunIfWaitingForDebugger, json!({}));
        }
        self.intercept(tab, session, on);
        let methods =
            if on { [Command::LogClear, Command::LogEnable] } else { [Command::NetworkDisable, Command::LogDisable] };
        for method in methods {
            self.send(tab, session, method, json!({}));
        }
    }

    /// Has the browser report the page's WebMCP tools while the agent holds the tab. One that knows none refuses this.
    pub(crate) fn follow_page_tools(&mut self, id: TabId) {
        if let Some(lease) = self.lease(id).filter(|_| !self.is_cdp_client(id)) {
            self.send(
                id,
                None,
                if lease.is_agent() { Command::WebMcpEnable } else { Command::WebMcpDisable },
                json!({}),
            );
        }
    }

    /// The command that emulates focus crashes the page if it is still unanswered when a navigation changes process. So
    /// it goes only to a page that has just answered this probe.
    pub(crate) fn probe(&mut self, tab: TabId) {
        let then = Then::Continue(Self::emulate_focus);
        self.send_then(tab, None, Command::RuntimeEvaluate, json!({ "expression": "0" }), Some(then));
    }

    /// Without emulated focus, a background tab loses clicks.
    fn emulate_focus(&mut self, tab: TabId) {
        let params = json!({ "enabled": self.tabs.get(&tab).is_some_and(Tab::is_remote_controlled) });
        let then = Then::Continue(Self::finish_set_up);
        self.send_then(tab, None, Command::EmulationSetFocusEmulationEnabled, params, Some(then));
        self.update_screencast(tab);
    }

    /// Without a screencast, a background tab gives no screenshot and draws one frame a second. The browser
    /// refuses to start while the tab navigates, so each command of the client's tries again.
    pub(crate) fn update_screencast(&mut self, id: TabId) {
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let is_needed = tab.is_remote_controlled();
        match (std::mem::replace(&mut tab.live.has_screencast, is_needed), is_needed) {
            (false, true) => {
                let params = json!({ "maxWidth": 1, "maxHeight": 1, "everyNthFrame": 1_000_000 });
                self.send_then(id, None, Command::PageStartScreencast, params, Some(Then::Read(Self::on_screencast)));
            }
            (true, false) => self.send(id, None, Command::PageStopScreencast, json!({})),
            _ => {}
        }
    }

    fn on_screencast(&mut self, id: TabId, result: BrowserResult) {
        if result.is_err_and(|why| !matches!(why, CommandError::Browser(why) if why.contains("already active"))) {
            self.tabs.entry(id).and_modify(|tab| tab.live.has_screencast = false);
        }
    }

    pub(crate) fn announce_lease(&mut self, id: TabId) {
        let Some(tab) = self.tabs.get(&id) else { return };
        let typed = if tab.lease.is_agent() { tab.typed.values() } else { Vec::new() };
        self.notify(tab.owner, Notice::Lease { tab: id, lease: tab.lease, typed });
        self.sync(id);
    }

    pub(crate) fn sync(&mut self, id: TabId) {
        let Some(live) = self.live(id).filter(|live| live.debugger == Debugger::On) else {
            return;
        };
        if live.outside {
            return self.disclose(id, Notice::Outside { tab: id });
        }
        let state = TabState {
            top_frame: live.top_frame.clone(),
            url: live.url.clone(),
            frames: live.sessions.iter().map(|(session, frame)| (frame.clone(), session.clone())).collect(),
            dialog: live.dialog.clone(),
            announcements: live.cdp_client.announcements(),
        };
        self.disclose(id, Notice::Sync { tab: id, state });
    }

    pub(crate) fn on_give(&mut self, id: TabId, agent: ClientId) {
        let standing = self.clients.get(&agent).map(|client| client.standing);
        if standing == Some(Lease::Agent) && !self.tabs.contains_key(&id) {
            self.adopt(id, Tab::new(agent, Lease::Agent, true), TabSource::Person);
        }
    }
}
