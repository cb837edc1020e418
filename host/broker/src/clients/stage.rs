//! The stage: the one way for a client to bring a tab to the front.

use std::collections::VecDeque;

use pillion_wire::client::{CallId, Refusal};
use pillion_wire::lease::Lease;
use pillion_wire::{TabId, json};

use crate::state::Handle;
use crate::{Broker, Effect, Millis};

pub const MAX_HOLD: Millis = 60_000;

/// The browser reports a switch of tabs a little later.
const GRACE: Millis = 1_000;

pub(crate) struct Turn {
    pub owner: Handle,
    pub call: CallId,
    pub tab: TabId,
    pub hold: Millis,
    pub keep: bool,
}

#[derive(Default)]
pub(crate) struct Stage {
    /// A client has one place in it at most, so none can keep the others out.
    queue: VecDeque<Turn>,
    /// The tab that holds the stage, and until when.
    holder: Option<(TabId, Millis)>,
    /// Whether that tab stays on show once its client has gone.
    is_kept: bool,
}

impl Broker {
    pub(crate) fn queue_for_stage(&mut self, turn: Turn) -> Result<(), Refusal> {
        if !self.config.watched {
            return Err(Refusal::Forbidden("this browser has no window to show".into()));
        }
        if self.stage.queue.iter().any(|other| other.owner == turn.owner) {
            return Err(Refusal::TooLarge(
                "This client waits for the stage already. Ask again once it has had its turn.".into(),
            ));
        }
        self.stage.queue.push_back(turn);
        Ok(())
    }

    pub(crate) fn leave_queue(&mut self, owner: Handle, tab: TabId) {
        for turn in self.take_turns(|turn| turn.owner == owner && turn.tab == tab) {
            self.reply(owner, turn.call, Err(Refusal::Interrupted));
        }
    }

    pub(crate) fn has_stage(&self, id: TabId) -> bool {
        self.stage.holder.is_some_and(|(tab, until)| tab == id && self.now < until + GRACE)
    }

    fn take_turns(&mut self, is_over: impl Fn(&Turn) -> bool) -> Vec<Turn> {
        let (over, waiting): (Vec<_>, Vec<_>) = self.stage.queue.drain(..).partition(is_over);
        self.stage.queue = waiting.into();
        over
    }

    /// Gives the stage to the next in line, if it is free and the person drives no agent's tab.
    pub(crate) fn run_stage(&mut self) {
        if self.stage.queue.is_empty() {
            return;
        }
        let refusal = |turn: &Turn| match self.tabs.get(&turn.tab) {
            Some(tab) if self.clients.contains_key(&turn.owner) => {
                tab.lease.is_stopped().then_some((turn.tab, Refusal::Stopped))
            }
            _ => Some((turn.tab, Refusal::NoSuchTab)),
        };
        for (tab, refusal) in self.stage.queue.iter().filter_map(refusal).collect::<Vec<_>>() {
            for turn in self.take_turns(|turn| turn.tab == tab) {
                self.reply(turn.owner, turn.call, Err(refusal.clone()));
            }
        }
        let is_taken = self
            .stage
            .holder
            .is_some_and(|(tab, until)| self.now < until && (self.tabs.contains_key(&tab) || self.stage.is_kept));
        if is_taken || self.tabs.values().any(|tab| tab.lease == Lease::Paused) {
            return;
        }
        let Some(Turn { owner, call, tab, hold, keep }) = self.stage.queue.pop_front() else { return };
        (self.stage.holder, self.stage.is_kept) = (Some((tab, self.wake_in(hold.min(MAX_HOLD)))), keep);
        self.tabs.entry(tab).and_modify(|tab| tab.given |= keep);
        self.effects.extend([Effect::Show { tab }, Effect::Changed]);
        self.reply(owner, call, Ok(json::raw(&())));
    }
}
