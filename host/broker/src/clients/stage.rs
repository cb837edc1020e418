//! The stage: a queue of the tabs that clients want brought to the front. A client has no other way to raise a tab.

use std::collections::VecDeque;

use pillion_wire::client::{CallId, Refusal};
use pillion_wire::lease::Lease;
use pillion_wire::{TabId, json};

use crate::state::ClientId;
use crate::{Broker, Effect, Millis};

pub const MAX_HOLD: Millis = 60_000;

/// The browser reports a switch of tabs a little later.
const GRACE: Millis = 1_000;

pub(crate) struct StageRequest {
    pub owner: ClientId,
    pub call: CallId,
    pub tab: TabId,
    pub hold: Millis,
    pub keep: bool,
}

#[derive(Default)]
pub(crate) struct Stage {
    /// A client has one place in it at most, so none can keep the others out.
    queue: VecDeque<StageRequest>,
    /// The tab that holds the stage, and until when.
    holder: Option<(TabId, Millis)>,
    /// Whether that tab stays on show once its client has gone.
    is_kept: bool,
}

impl Broker {
    pub(crate) fn queue_for_stage(&mut self, request: StageRequest) -> Result<(), Refusal> {
        if !self.config.watched {
            return Err(Refusal::Forbidden("this browser has no window to show".into()));
        }
        if self.stage.queue.iter().any(|other| other.owner == request.owner) {
            return Err(Refusal::TooLarge(
                "This client waits for the stage already. Ask again once it has had its turn.".into(),
            ));
        }
        self.stage.queue.push_back(request);
        Ok(())
    }

    pub(crate) fn leave_queue(&mut self, owner: ClientId, tab: TabId) {
        for request in self.take_stage_requests(|request| request.owner == owner && request.tab == tab) {
            self.reply(owner, request.call, Err(Refusal::Interrupted));
        }
    }

    pub(crate) fn has_stage(&self, id: TabId) -> bool {
        self.stage.holder.is_some_and(|(tab, until)| tab == id && self.now < until + GRACE)
    }

    fn take_stage_requests(&mut self, is_over: impl Fn(&StageRequest) -> bool) -> Vec<StageRequest> {
        let (over, waiting): (Vec<_>, Vec<_>) = self.stage.queue.drain(..).partition(is_over);
        self.stage.queue = waiting.into();
        over
    }

    /// Gives the stage to the next in line, if it is free and the person drives no agent's tab.
    pub(crate) fn run_stage(&mut self) {
        if self.stage.queue.is_empty() {
            return;
        }
        let refusal = |request: &StageRequest| match self.tabs.get(&request.tab) {
            Some(tab) if self.clients.contains_key(&request.owner) => {
                tab.lease.is_stopped().then_some((request.tab, Refusal::Stopped))
            }
            _ => Some((request.tab, Refusal::NoSuchTab)),
        };
        for (tab, refusal) in self.stage.queue.iter().filter_map(refusal).collect::<Vec<_>>() {
            for request in self.take_stage_requests(|request| request.tab == tab) {
                self.reply(request.owner, request.call, Err(refusal.clone()));
            }
        }
        let is_taken = self
            .stage
            .holder
            .is_some_and(|(tab, until)| self.now < until && (self.tabs.contains_key(&tab) || self.stage.is_kept));
        if is_taken || self.tabs.values().any(|tab| tab.lease == Lease::Paused) {
            return;
        }
        let Some(StageRequest { owner, call, tab, hold, keep }) = self.stage.queue.pop_front() else { return };
        (self.stage.holder, self.stage.is_kept) = (Some((tab, self.wake_in(hold.min(MAX_HOLD)))), keep);
        self.tabs.entry(tab).and_modify(|tab| tab.given |= keep);
        self.effects.extend([Effect::Show { tab }, Effect::Changed]);
        self.reply(owner, call, Ok(json::raw(&())));
    }
}
