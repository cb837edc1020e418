//! Holding whatever could write until its client gives a verdict. Nothing but a `Go` lets it leave.
//!
//! The debugger holds requests (`requests.rs`), and a script of ours what the debugger cannot (`script.rs`).

mod release;
mod requests;
mod retries;
mod script;

use std::collections::BTreeMap;

use pillion_wire::{HeldWrite, Notice, Sender, TabId, Verdict, WriteId};

use self::release::Released;
use self::requests::InDebugger;
pub(crate) use self::retries::Dropped;
pub(crate) use self::script::BINDING;
use self::script::InScript;
use crate::{Broker, Millis};

/// How long after an input a write may still be caused by it, as after a toast that offers to undo it.
const LATE_WRITE_WINDOW: Millis = 30_000;
/// A page that sends more while a question is open loses the rest.
const MAX_HELD: usize = 1_000;
/// The most of a body that the client gets, to tell what kind of write it is.
const MAX_BODY_BYTES: usize = 1024 * 1024;

enum HeldIn {
    Debugger(Box<InDebugger>),
    Script(InScript),
}

pub(crate) struct WaitingWrite {
    write: HeldWrite,
    place: HeldIn,
    /// Whether a verdict has told it to wait.
    has_waited: bool,
}

impl WaitingWrite {
    pub(crate) fn is_unjudged_message(&self) -> bool {
        self.write.sender == Sender::Socket && !self.has_waited
    }
}

#[derive(Default)]
pub(crate) struct Holds {
    /// The last request that was dropped between its first pause and its second.
    dropped_while_parking: Option<String>,
    waiting: BTreeMap<WriteId, WaitingWrite>,
    released: Vec<Released>,
    /// The addresses whose latest answer had no redirect but ours.
    redirected_by_us: Vec<String>,
    /// The top document's latest navigation and its address, if our script could make it anew.
    navigation: Option<(InScript, String)>,
    /// When our script is next told which writes still wait.
    next_keep_alive: Option<Millis>,
    /// When the person last pressed something in the page, or navigated.
    pub persons_input: Option<Millis>,
    /// Whether our script is set up for the tab's documents.
    pub has_script: bool,
}

impl Broker {
    pub(crate) fn holds_writes(&self, id: TabId) -> bool {
        self.client_of(id).is_some_and(|client| client.terms.holds_writes)
    }

    /// Whether what the tab sends now may be the agent's doing. A pause or a handoff does not make a late write the person's.
    fn may_be_agents_write(&self, id: TabId) -> bool {
        let Some(tab) = self.tabs.get(&id).filter(|tab| self.holds_writes(id) && !tab.live.outside) else {
            return false;
        };
        let is_last = |at: Millis| tab.live.holds.persons_input.is_none_or(|theirs| theirs < at);
        tab.lease.is_agent()
            || !tab.live.operated
                && tab.live.last_input.is_some_and(|at| self.now < at + LATE_WRITE_WINDOW && is_last(at))
    }

    /// Whether the tab's writes must be looked at, whoever holds it.
    pub(crate) fn watches_writes(&self, id: TabId) -> bool {
        self.may_be_agents_write(id) || self.dropped.iter().any(|dropped| dropped.tab == id)
    }

    fn hold(&mut self, id: TabId, write: HeldWrite, place: HeldIn) {
        let write = HeldWrite { id: self.next_id(), ..write };
        let (is_agents, is_retry) = (self.may_be_agents_write(id), self.is_retry(id, &write));
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let is_heard = self.clients.get(&tab.owner).is_some_and(|client| client.conn.is_some());
        let (owner, number, is_full) = (tab.owner, write.id, tab.live.holds.waiting.len() >= MAX_HELD);
        let notice = Notice::Held { tab: id, write: write.clone() };
        tab.live.holds.waiting.insert(number, WaitingWrite { write, place, has_waited: false });
        match is_agents {
            true if is_heard && !is_full => self.notify(owner, notice),
            false if !is_retry => self.decide(id, number, Verdict::Go),
            _ => self.decide(id, number, Verdict::Drop),
        }
    }

    /// A verdict on a write that is no longer held does nothing.
    pub(crate) fn decide(&mut self, id: TabId, number: WriteId, verdict: Verdict) {
        let Some(WaitingWrite { write, place, has_waited }) =
            self.tabs.get_mut(&id).and_then(|tab| tab.live.holds.waiting.remove(&number))
        else {
            return;
        };
        if verdict == Verdict::Drop {
            self.note_dropped(id, &write);
        }
        if verdict != Verdict::Go || has_waited {
            self.tell_of_verdict(id, &write, verdict);
        }
        let rest = match place {
            HeldIn::Debugger(paused) => self.decide_request(id, *paused, verdict),
            HeldIn::Script(held) => self.decide_in_script(id, held, &write, verdict),
        };
        if let Some((place, tab)) = rest.zip(self.tabs.get_mut(&id)) {
            tab.live.holds.waiting.insert(number, WaitingWrite { write, place, has_waited: true });
            self.plan_keep_alive(id);
        }
    }

    /// The agent has lost the tab, or the tab its client or its debugger.
    pub(crate) fn drop_writes(&mut self, id: TabId) {
        self.drop_writes_but(id, |_| false);
    }

    /// The spared writes still wait for their client's verdict.
    pub(crate) fn drop_writes_but(&mut self, id: TabId, is_spared: impl Fn(&WaitingWrite) -> bool) {
        let held = self.tabs.get(&id).into_iter().flat_map(|tab| &tab.live.holds.waiting);
        for number in held.filter(|(_, waiting)| !is_spared(waiting)).map(|(&number, _)| number).collect::<Vec<_>>() {
            self.decide(id, number, Verdict::Drop);
        }
    }
}
