//! The person picks an element for the agent, and adds a note.
//!
//! The agent is paused meanwhile, so no input of its own can pass for their pick or their words. This is the one pause that
//! keeps the tab's overrides, since the person may mean something that shows only under them.

use pillion_wire::{Control, Lease, MAX_NOTE_CHARS, Notice, TabId};
use serde_json::json;

use crate::person::questions::one_line;
use crate::state::Context;
use crate::{Broker, Scope};

pub(crate) struct Pointing {
    /// Whether the agent held the tab before.
    has_paused: bool,
}

impl Broker {
    pub(crate) fn may_point(&self, id: TabId) -> bool {
        let is_free =
            self.tabs.get(&id).is_some_and(|tab| !tab.lease.is_stopped() && tab.request.is_none() && !tab.live.outside);
        is_free && !self.is_cdp_client(id)
    }

    fn is_pointing(&self, id: TabId) -> bool {
        self.live(id).is_some_and(|live| live.pointing.is_some())
    }

    pub(crate) fn toggle_pointing(&mut self, id: TabId) {
        if self.is_pointing(id) {
            return self.cancel_pointing(id);
        }
        let may_point = self.may_point(id);
        let Some(tab) = self.tabs.get_mut(&id).filter(|_| may_point) else { return };
        tab.live.pointing = Some(Pointing { has_paused: tab.lease == Lease::Agent });
        self.apply(id, Control::Pause);
        self.tell_pickers(id, true);
    }

    pub(crate) fn on_picked(&mut self, id: TabId, guard: &Context) {
        let Some(live) = self.live(id).filter(|live| live.pointing.is_some()) else { return };
        for other in live.guards.keys().filter(|other| *other != guard).cloned().collect::<Vec<_>>() {
            self.call_guard(id, &other, "forgetPick", json!([]), None);
        }
        self.tell_guard(id, "askForNote", json!([]), None);
    }

    pub(crate) fn on_note(&mut self, id: TabId, note: &str) {
        let Some(owner) = self.tabs.get(&id).filter(|tab| tab.live.pointing.is_some()).map(|tab| tab.owner) else {
            return;
        };
        self.notify(owner, Notice::Pointed { tab: id, note: one_line(note, MAX_NOTE_CHARS) });
        self.control(Scope::Tab(id), Control::HandBack);
    }

    /// Gives the tab back to whoever held it before.
    pub(crate) fn cancel_pointing(&mut self, id: TabId) {
        if self.live(id).and_then(|live| live.pointing.as_ref()).is_some_and(|pointing| pointing.has_paused) {
            self.apply(id, Control::HandBack);
        }
        self.stop_pointing(id);
    }

    /// The page has gone, so the pause is now an ordinary one.
    pub(crate) fn give_up_pointing(&mut self, id: TabId) {
        if self.is_pointing(id) {
            self.end_overrides(id);
            self.stop_pointing(id);
        }
    }

    pub(crate) fn stop_pointing(&mut self, id: TabId) {
        if self.tabs.get_mut(&id).is_some_and(|tab| tab.live.pointing.take().is_some()) {
            self.tell_pickers(id, false);
        }
    }

    fn tell_pickers(&mut self, id: TabId, is_on: bool) {
        for guard in self.live(id).into_iter().flat_map(|live| live.guards.keys()).cloned().collect::<Vec<_>>() {
            self.call_guard(id, &guard, "setPicking", json!([is_on]), None);
        }
        self.redraw(id);
    }
}
