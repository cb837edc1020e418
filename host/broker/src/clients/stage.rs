//! The stage: a queue of the tabs that clients want brought to the front. A client has no other way to raise a tab, so
//! one that comes to the front upon its input alone is sent back.

use std::collections::VecDeque;

use pillion_wire::{CallId, Lease, Refusal, TabId, json};

use crate::{Broker, ClientId, Effect, Millis, Tab};

pub const MAX_HOLD: Millis = 60_000;

/// The browser reports a switch of tabs a little later.
const GRACE: Millis = 1_000;
/// A page raises a pop-up within this time of the click that lets it.
const RAISING: Millis = 300;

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
        let Stage { holder, is_kept, .. } = self.stage;
        let is_taken = holder.is_some_and(|(tab, until)| self.now < until && (self.tabs.contains_key(&tab) || is_kept));
        if is_taken || self.tabs.values().any(|tab| tab.lease == Lease::Paused) {
            return;
        }
        let Some(StageRequest { owner, call, tab, hold, keep }) = self.stage.queue.pop_front() else { return };
        (self.stage.holder, self.stage.is_kept) = (Some((tab, self.wake_in(hold.min(MAX_HOLD)))), keep);
        self.tabs.entry(tab).and_modify(|tab| tab.given |= keep);
        self.effects.extend([Effect::Show(tab), Effect::Changed]);
        self.reply(owner, call, Ok(json::raw(&())));
    }

    pub(crate) fn on_front(&mut self, id: TabId, front: bool) {
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let was_behind = std::mem::replace(&mut tab.live.behind, !front);
        tab.live.uncovered = tab.live.uncovered.map(|_| self.now);
        self.draw_if_seen(id);
        if front {
            self.place_cursor(id);
            self.effects.extend((was_behind && self.is_raised_by_agent(id)).then_some(Effect::KeepBehind(id)));
        }
    }

    /// The browser does not say who switched tabs. A pop-up that comes up right upon the agent's input elsewhere was raised
    /// by its opener.
    fn is_raised_by_agent(&self, id: TabId) -> bool {
        let is_unasked = |tab: &&Tab| tab.live.is_popup && tab.lease.is_agent() && tab.asked.is_none();
        let Some(popup) = self.tabs.get(&id).filter(is_unasked) else { return false };
        let just_acted =
            |tab: &Tab| tab.owner == popup.owner && tab.live.last_input.is_some_and(|at| self.now < at + RAISING);
        let has_stage = self.stage.holder.is_some_and(|(tab, until)| tab == id && self.now < until + GRACE);
        !has_stage && self.tabs.iter().any(|(&other, tab)| other != id && just_acted(tab))
    }
}
