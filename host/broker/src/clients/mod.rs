//! Clients: their arrival, their requests and their leaving.

mod commands;
mod operator;
pub mod stage;

use pillion_wire::{
    Answer, AnswerNote, CallId, ClientSettings, ConnId, HeldLink, Lease, Notice, Op, Refusal, Request, TabId, WriteView,
};
use serde_json::value::RawValue;

use crate::clients::stage::StageRequest;
use crate::person::questions::one_line;
use crate::state::refusal_for;
use crate::{Broker, Client, ClientId, Effect, MAX_TABS, Millis, Scope, Then};

/// How long a client has to come back after the link to it is up again.
const RECONNECT_GRACE: Millis = 15_000;
const MAX_NAME_CHARS: usize = 40;
const MAX_ACTIVITY_CHARS: usize = 120;
const MAX_WRITES: usize = 10;

impl Broker {
    pub(crate) fn on_request(&mut self, conn: ConnId, request: Request) {
        match (self.client_on(conn), request) {
            (None, Request::Hello { key, name, stopped, paused }) => {
                let standing = match (stopped, paused) {
                    (true, _) => Lease::Stopped { paused },
                    (false, true) => Lease::Paused,
                    (false, false) => Lease::Agent,
                };
                self.welcome(conn, key, &name, standing);
            }
            (Some(owner), Request::Call { id, op }) => {
                if let Err(refusal) = self.on_call(owner, id, op) {
                    self.reply(owner, id, Err(refusal));
                }
            }
            (Some(owner), Request::Activity { tab: id, text }) => {
                let text = one_line(&text, MAX_ACTIVITY_CHARS);
                if self.may_drive(owner, id).is_ok()
                    && let Some(tab) = self.tabs.get_mut(&id).filter(|tab| tab.live.activity != text)
                {
                    tab.live.activity = text;
                    self.redraw(id);
                }
            }
            (Some(owner), Request::Terms(terms)) => self.set_terms(owner, terms),
            (Some(owner), Request::Ask { tab, question }) => match self.may_drive(owner, tab) {
                Ok(()) => self.ask(tab, question),
                Err(_) => {
                    let (question, remark) = (question.id, AnswerNote::default());
                    self.notify(owner, Notice::Answer { tab, question, answer: Answer::Void, remark });
                }
            },
            (Some(owner), Request::Withdraw { tab, question }) => {
                if self.may_drive(owner, tab).is_ok() {
                    self.withdraw(tab, question);
                }
            }
            (Some(owner), Request::LeaveQueue { tab }) => self.leave_queue(owner, tab),
            (Some(owner), Request::Verdict { tab, write, verdict }) => {
                if self.tabs.get(&tab).is_some_and(|tab| tab.owner == owner) {
                    self.decide(tab, write, verdict);
                }
            }
            (Some(owner), Request::Wrote(write)) => self.note_write(owner, &write),
            _ => self.effects.push(Effect::Drop(conn)),
        }
    }

    fn note_write(&mut self, owner: ClientId, WriteView { action, request, outcome }: &WriteView) {
        // Only the extension has a popup to list them in.
        let (Some(client), Some(_)) = (self.clients.get_mut(&owner), &self.config.pill_url) else { return };
        let [action, request, outcome] = [action, request, outcome].map(|text| one_line(text, MAX_ACTIVITY_CHARS));
        client.writes.truncate(MAX_WRITES - 1);
        client.writes.insert(0, WriteView { action, request, outcome });
        self.effects.push(Effect::Changed);
    }

    fn on_call(&mut self, owner: ClientId, id: CallId, op: Op) -> Result<(), Refusal> {
        match op {
            Op::OpenTab => self.open_tab(owner, id, None)?,
            Op::Follow { tab, link } => {
                self.may_drive(owner, tab)?;
                if !link.springboard.starts_with("blob:http") {
                    return Err(Refusal::Forbidden("a link may be followed only from a web page".into()));
                }
                self.open_tab(owner, id, Some((tab, link)))?;
            }
            Op::CloseTab { tab } => {
                self.may_drive(owner, tab)?;
                self.close_for_client(tab, id);
            }
            Op::StepAside { tab, x, y } => {
                self.may_drive(owner, tab)?;
                self.tell_guard(tab, "stepAside", serde_json::json!([x, y]), Some(Then::Moved(id)));
            }
            Op::Handoff { tab, reason } => {
                self.may_drive(owner, tab)?;
                self.hand_off(tab, &reason);
                self.reply(owner, id, Ok(pillion_wire::json::raw(&())));
            }
            Op::Stage { tab, hold_ms, keep } => {
                self.may_drive(owner, tab)?;
                self.queue_for_stage(StageRequest { owner, call: id, tab, hold: hold_ms, keep })?;
            }
            Op::Cdp { tab, message } => {
                match self.may_drive(owner, tab) {
                    Err(Refusal::Paused) if self.is_cdp_client(tab) => {}
                    allowed => allowed?,
                }
                self.accept(tab, id, message)?;
            }
            Op::Override { tab, overrides } => {
                self.may_drive(owner, tab)?;
                self.set_overrides(tab, id, overrides)?;
            }
            Op::Operate { tab, order } => self.operate(owner, id, tab, order)?,
        }
        Ok(())
    }

    fn open_tab(&mut self, owner: ClientId, id: CallId, link: Option<(TabId, HeldLink)>) -> Result<(), Refusal> {
        // With no popup, a pause that has lost its tabs needs a pill to end it. The new tab is paused too.
        let lease = self.overall_lease(owner);
        if !(lease == Lease::Paused && self.config.pill_url.is_none() && self.tabs_of(owner).is_empty()) {
            refusal_for(lease)?;
        }
        if self.tabs_of(owner).len() >= MAX_TABS {
            return Err(Refusal::TooLarge(format!("A client may hold {MAX_TABS} tabs. Close one first.")));
        }
        let ticket = self.expect(None, Then::Adopt { owner, id, link });
        self.effects.push(Effect::Create(ticket));
        Ok(())
    }

    fn may_drive(&self, owner: ClientId, tab: TabId) -> Result<(), Refusal> {
        refusal_for(self.tabs.get(&tab).filter(|tab| tab.owner == owner).ok_or(Refusal::NoSuchTab)?.lease)
    }

    fn client_on(&self, conn: ConnId) -> Option<ClientId> {
        self.clients.iter().find(|(_, client)| client.conn == Some(conn)).map(|(&handle, _)| handle)
    }

    /// `standing` is the lease that a new client starts with. A known client keeps its own.
    fn welcome(&mut self, conn: ConnId, key: String, name: &str, standing: Lease) {
        let known = self.clients.iter().find(|(_, client)| client.key == key).map(|(&handle, _)| handle);
        let owner = known.unwrap_or_else(|| {
            let (handle, name) = (self.next_id(), self.unique_name(name));
            let (terms, writes) = (ClientSettings::default(), Vec::new());
            self.clients.insert(handle, Client { key, name, standing, terms, writes, conn: None, expires: None });
            handle
        });
        let tabs = self.tabs_of(owner);
        let Some(client) = self.clients.get_mut(&owner) else { return };
        client.expires = None;
        self.effects.extend(client.conn.replace(conn).map(Effect::Drop));
        let (standing, user_agent) = (client.standing, self.config.user_agent.clone());
        self.notify(owner, Notice::Welcome { tabs: tabs.clone(), standing, user_agent });
        for tab in tabs {
            self.announce_lease(tab);
        }
        self.effects.push(Effect::Changed);
    }

    /// Two sessions of one program get two names, so that the person can tell their tabs apart.
    fn unique_name(&self, name: &str) -> String {
        let base = Some(one_line(name, MAX_NAME_CHARS)).filter(|name| !name.is_empty()).unwrap_or("Agent".into());
        let mut names = std::iter::once(base.clone()).chain((2..).map(|n| format!("{base} {n}")));
        names.find(|name| self.clients.values().all(|client| client.name != *name)).unwrap_or_default()
    }

    pub(crate) fn on_gone(&mut self, conn: ConnId) {
        if let Some(owner) = self.client_on(conn) {
            self.remove_client(owner);
        }
    }

    pub(crate) fn on_link_down(&mut self) {
        for client in self.clients.values_mut() {
            (client.conn, client.expires) = (None, None);
        }
        for tab in self.tab_ids().collect::<Vec<_>>() {
            self.drop_writes(tab);
        }
    }

    pub(crate) fn on_link_up(&mut self) {
        let until = self.wake_in(RECONNECT_GRACE);
        for client in self.clients.values_mut().filter(|client| client.conn.is_none()) {
            client.expires = Some(until);
        }
    }

    pub(crate) fn expire_clients(&mut self) {
        let late = self.clients.iter().filter(|(_, client)| client.expires.is_some_and(|at| at <= self.now));
        for owner in late.map(|(&handle, _)| handle).collect::<Vec<_>>() {
            self.remove_client(owner);
        }
    }

    fn remove_client(&mut self, owner: ClientId) {
        for tab in self.tabs_of(owner) {
            self.end_overrides(tab);
            self.abandon_writes(tab);
            self.keep_rules_while_closing(tab);
        }
        self.clients.remove(&owner);
        for tab in self.tabs_of(owner) {
            self.close_orphan(tab);
        }
        self.effects.push(Effect::Changed);
    }

    pub(crate) fn owners(&self, scope: Scope) -> Vec<ClientId> {
        match scope {
            Scope::Tab(tab) => self.tabs.get(&tab).map(|tab| tab.owner).into_iter().collect(),
            Scope::Agent(handle) => vec![handle],
            Scope::Everyone => self.clients.keys().copied().collect(),
        }
    }

    pub(crate) fn notify(&mut self, owner: ClientId, notice: Notice) {
        if let Some(conn) = self.clients.get(&owner).and_then(|client| client.conn) {
            self.effects.push(Effect::Notify { conn, notice });
        }
    }

    pub(crate) fn reply(&mut self, owner: ClientId, id: CallId, result: Result<Box<RawValue>, Refusal>) {
        self.notify(owner, Notice::Reply { id, result });
    }

    /// The one way in which anything of a page reaches a client. It passes only while the agent holds the tab.
    /// On a page outside the rules no event passes, and the only command that is sent is one to leave.
    pub(crate) fn disclose(&mut self, id: TabId, notice: Notice) {
        let is_cdp_client = self.is_cdp_client(id);
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let owner = tab.owner;
        match (refusal_for(tab.lease), &mut tab.live.unclaimed, notice) {
            (_, _, Notice::Cdp { .. } | Notice::Blocked { .. }) if tab.live.outside => {}
            (Ok(()), Some(unclaimed), notice) => unclaimed.held.push(notice),
            (Ok(()), None, notice) => self.notify(owner, notice),
            (Err(Refusal::Paused), _, reply @ Notice::Reply { .. }) if is_cdp_client => {
                tab.live.cdp_client.deferred.push(reply)
            }
            (Err(refusal), _, Notice::Reply { id, .. }) => self.reply(owner, id, Err(refusal)),
            (Err(_), _, _) => {}
        }
    }
}
