//! The marks by which a page's guard knows the agent's input, and the guard's part in a change of lease.
//!
//! The guard stops the agent's input from the person's first event on (`page/takeover.js`). The broker tells it when the
//! last such input has arrived, and when the agent has the tab back.

use pillion_wire::{TabId, json};
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::state::{ClientCall, Context};
use crate::{Broker, Millis, Then, Ticket};

/// The pen rotation that every pointer event of an agent carries. A mouse or a finger reports 0.
pub const AGENT_TWIST: u16 = 357;
/// A key has no spare field to mark, so the agent's are dated from this Unix time on, which is in 2096.
const AGENT_EPOCH_S: f64 = 4e9;
/// A pill's report of a press may arrive this long after the browser has acknowledged the key that made it.
const REPORT_LAG: Millis = 300;

fn with_field(params: &RawValue, name: &str, value: Value) -> Box<RawValue> {
    let mut params: Map<String, Value> = json::parse(params.get()).unwrap_or_default();
    params.insert(name.into(), value);
    json::raw(&params)
}

/// Marks pointer input as the agent's, whatever the client put there.
pub(crate) fn mark_pointer(params: &RawValue) -> Box<RawValue> {
    with_field(params, "twist", AGENT_TWIST.into())
}

/// Marks a key as the agent's. The time between two keys stays true.
pub(crate) fn mark_key(params: &RawValue, now: Millis) -> Box<RawValue> {
    with_field(params, "timestamp", (AGENT_EPOCH_S + now as f64 / 1000.0).into())
}

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum GuardState {
    Agent,
    /// The person has the tab, and input of the agent's is still on its way.
    Changing,
    Person,
}

/// Input of an agent's that the browser has not acknowledged yet.
pub(crate) struct InputInFlight {
    pub tab: TabId,
    pub is_typing: bool,
}

impl Broker {
    /// Input can overtake a script, so after Hand back it waits until the guard knows of that. And a process works off its
    /// keys before it hears of a takeover in another, so a tab with several gets its keys one at a time.
    pub(crate) fn must_wait(&self, id: TabId, input: &ClientCall) -> bool {
        let Some(live) = self.live(id) else { return false };
        let is_paced = self.config.watched && !live.sessions.is_empty() && input.is_typing();
        live.is_handing_back || is_paced && self.inputs_in_flight.values().any(|it| it.tab == id && it.is_typing)
    }

    fn has_input_in_flight(&self, id: TabId) -> bool {
        self.inputs_in_flight.values().any(|input| input.tab == id)
    }

    /// Whether input of the agent's could have pressed a button just now.
    pub(crate) fn agent_may_have_pressed(&self, id: TabId) -> bool {
        let last = self.tabs.get(&id).and_then(|tab| tab.live.last_input);
        self.has_input_in_flight(id) || last.is_some_and(|at| self.now < at + REPORT_LAG)
    }

    /// The browser has answered this command, which may have been input.
    pub(crate) fn on_input_arrived(&mut self, ticket: Ticket) {
        let Some(InputInFlight { tab: id, .. }) = self.inputs_in_flight.remove(&ticket) else { return };
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        tab.live.last_input = Some(self.now);
        if tab.lease.is_agent() {
            self.flush(id);
        } else if !self.has_input_in_flight(id) {
            self.tell_holder_to_all(id);
        }
    }

    pub(crate) fn tell_holder(&mut self, id: TabId, guard: &Context, then: Option<Then>) {
        let holder = match self.lease(id) {
            None => return,
            Some(lease) if lease.is_agent() => GuardState::Agent,
            Some(_) if self.has_input_in_flight(id) => GuardState::Changing,
            Some(_) => GuardState::Person,
        };
        self.call_guard(id, guard, "setHolder", json!([holder]), then);
    }

    pub(crate) fn tell_holder_to_all(&mut self, id: TabId) {
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let awaited = if tab.lease.is_agent() { tab.live.top_guard() } else { None };
        tab.live.is_handing_back = awaited.is_some();
        for guard in tab.live.guards.keys().cloned().collect::<Vec<_>>() {
            let is_awaited = awaited.as_ref() == Some(&guard);
            self.tell_holder(id, &guard, is_awaited.then_some(Then::Continue(Self::finish_handing_back)));
        }
    }

    fn finish_handing_back(&mut self, id: TabId) {
        self.tabs.entry(id).and_modify(|tab| tab.live.is_handing_back = false);
        self.flush(id);
    }
}
