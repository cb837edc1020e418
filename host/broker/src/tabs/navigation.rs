//! Who started a navigation. The browser does not say, so it is the person's unless the agent or the page claims it.

use pillion_wire::TabId;

use crate::state::UnclaimedNavigation;
use crate::{Broker, Millis};

/// How long a page has to claim a navigation that has started. Its claim travels apart from the browser's event.
const CLAIM_TIMEOUT: Millis = 250;
/// How long a claim waits for its navigation.
const CLAIM_LIFE: Millis = 1_000;

impl Broker {
    /// The browser has started to navigate the top frame. It does not say who asked.
    pub(super) fn on_navigation(&mut self, id: TabId, kind: &str) {
        let (asked, heeded) = (self.agent_navigates(id), self.heeds_input(id));
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let recent = |at: Option<Millis>| at.is_some_and(|at| self.now < at + CLAIM_LIFE);
        // The browser reloads its error pages by itself, and its controls act only on the tab in front.
        let retry = tab.live.shows_error && kind == "reload";
        if recent(tab.live.claim.take()) || asked || retry || !heeded || tab.live.behind || !tab.lease.is_agent() {
            return;
        }
        if tab.live.unclaimed.is_none() {
            let follows_agent_input = kind == "historyDifferentDocument" && tab.live.agent_just_acted(self.now);
            let until = self.now + CLAIM_TIMEOUT;
            tab.live.unclaimed = Some(UnclaimedNavigation { until, follows_agent_input, ..Default::default() });
            self.wake_in(CLAIM_TIMEOUT);
        }
    }

    pub(crate) fn on_page_navigates(&mut self, id: TabId, by_script: bool) {
        match self.tabs.get(&id).and_then(|tab| tab.live.unclaimed.as_ref()) {
            Some(_) if by_script => self.claim(id),
            Some(_) => self.take_over(id),
            None => {}
        }
    }

    /// The page says that a navigation is its own: the unclaimed one, or else the next.
    pub(super) fn claim(&mut self, id: TabId) {
        let Some(live) = self.tabs.get_mut(&id).map(|tab| &mut tab.live) else { return };
        let Some(unclaimed) = live.unclaimed.take() else {
            live.claim = Some(self.now);
            return;
        };
        for notice in unclaimed.held {
            self.disclose(id, notice);
        }
        for request in unclaimed.requests {
            self.check_request(id, request);
        }
        self.flush(id);
    }

    pub(crate) fn expire_unclaimed_navigations(&mut self) {
        let unclaimed = self.tabs.iter().filter_map(|(&id, tab)| Some((id, tab.live.unclaimed.as_ref()?)));
        let due = unclaimed.filter(|(_, it)| it.until <= self.now).map(|(id, it)| (id, it.follows_agent_input));
        for (id, the_pages) in due.collect::<Vec<_>>() {
            if the_pages { self.claim(id) } else { self.take_over(id) }
        }
    }

    pub(crate) fn on_committed(&mut self, id: TabId, by_person: bool) {
        self.timing.is_stale |= self.timing.known_tabs.insert(id);
        self.drop_popup_claim(id);
        self.forget_dropped(id);
        if by_person {
            self.take_over(id);
        }
        // The last document may have kept the debugger out. The pill and the sensor need it in this one.
        self.attach(id);
    }
}
