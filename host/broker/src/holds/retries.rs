//! A page may send a dropped write again when no client judges its writes any more: while the person drives, or once the
//! debugger has gone.

use std::hash::{DefaultHasher, Hash, Hasher};

use pillion_wire::{HeldWrite, Sender, TabId, Verdict};

use crate::{Broker, Effect, Millis};

const MAX_DROPPED: usize = 100;
/// The same write is the person's own if it comes this soon after their press.
const AFTER_PRESS: Millis = 1_000;
/// A page that has tried this often goes on by itself, whatever the person presses.
const PERSISTENT: u32 = 3;
/// How long a driver blocks a write's address in a tab whose debugger has gone.
const BLOCK: Millis = 30_000;

pub(crate) struct Dropped {
    pub(super) tab: TabId,
    /// The URL without its query. `None` for a socket's message.
    address: Option<String>,
    fingerprint: u64,
    at: Millis,
    times: u32,
    blocked_until: Option<Millis>,
}

fn fingerprint(write: &HeldWrite) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&write.method, &write.url, &write.body).hash(&mut hasher);
    hasher.finish()
}

pub(super) fn address_of(write: &HeldWrite) -> &str {
    write.url.split(['?', '#']).next().unwrap_or_default()
}

impl Broker {
    /// A broker that is killed can say nothing more. So our script learns beforehand which addresses have had no yes.
    pub(super) fn tell_of_verdict(&mut self, id: TabId, write: &HeldWrite, verdict: Verdict) {
        let address = address_of(write);
        if verdict != Verdict::Go {
            self.tell_scripts_about(id, "withheld", address);
        } else if !self.dropped.iter().any(|it| it.tab == id && it.address.as_deref() == Some(address)) {
            self.tell_scripts_about(id, "approved", address);
        }
    }

    pub(super) fn note_dropped(&mut self, tab: TabId, write: &HeldWrite) {
        let fingerprint = fingerprint(write);
        let earlier = self.dropped.extract_if(.., |it| (it.tab, it.fingerprint) == (tab, fingerprint)).last();
        let address = if write.sender == Sender::Socket { None } else { Some(address_of(write).into()) };
        let times = earlier.map_or(1, |earlier| earlier.times + 1);
        self.dropped.truncate(MAX_DROPPED - 1);
        self.dropped.insert(0, Dropped { tab, address, fingerprint, at: self.now, times, blocked_until: None });
    }

    pub(super) fn is_retry(&self, id: TabId, write: &HeldWrite) -> bool {
        let pressed = self.tabs.get(&id).and_then(|tab| tab.live.holds.persons_input);
        let is_persons =
            |it: &Dropped| it.times < PERSISTENT && pressed.is_some_and(|at| at > it.at && self.now < at + AFTER_PRESS);
        self.dropped.iter().any(|it| it.tab == id && it.fingerprint == fingerprint(write) && !is_persons(it))
    }

    /// The tab's debugger is going or gone. What it holds is dropped, and a driver blocks the retries if it can.
    pub(crate) fn abandon_writes(&mut self, id: TabId) {
        if self.tabs.get(&id).is_none_or(|tab| tab.live.holds.waiting.is_empty()) {
            return;
        }
        self.drop_writes(id);
        let until = self.wake_in(BLOCK);
        for dropped in self.dropped.iter_mut().filter(|it| it.tab == id && it.at == self.now) {
            dropped.blocked_until = Some(until);
        }
        self.effects.push(Effect::Changed);
    }

    /// The tab has a new document, or has gone.
    pub(crate) fn forget_dropped(&mut self, id: TabId) {
        self.forget_dropped_if(|it| it.tab == id);
    }

    pub(crate) fn expire_blocks(&mut self) {
        let now = self.now;
        self.forget_dropped_if(|it| it.blocked_until.is_some_and(|until| until <= now));
    }

    fn forget_dropped_if(&mut self, is_over: impl Fn(&Dropped) -> bool) {
        if self.dropped.extract_if(.., |it| is_over(it)).filter(|it| it.blocked_until.is_some()).count() > 0 {
            self.effects.push(Effect::Changed);
        }
    }

    /// The addresses to which a driver should let no write go, each with its tab.
    pub fn blocked_writes(&self) -> Vec<(TabId, String)> {
        let blocked = self.dropped.iter().filter(|it| it.blocked_until.is_some());
        blocked.filter_map(|it| Some((it.tab, it.address.clone()?))).collect()
    }
}
