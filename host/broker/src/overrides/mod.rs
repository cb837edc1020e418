//! The mocks and the emulation that an agent has set for a tab. The broker keeps them, so that it can set them again for a
//! new frame or a new debugger, and end them when the person takes over.

mod emulation;
mod mocks;

use pillion_protocol::Command;
use pillion_wire::{CallId, Emulation, Notice, Overrides, Refusal, TabId, json};

pub(crate) use self::mocks::DelayedRequest;
use crate::state::{BrowserResult, Debugger};
use crate::{Broker, Effect, Then};

/// A client's call that sets overrides, until the browser has answered each of its commands.
pub(crate) struct OverrideCall {
    id: CallId,
    unanswered: usize,
    refusal: Option<Refusal>,
}

impl Broker {
    pub(crate) fn set_overrides(&mut self, id: TabId, call: CallId, overrides: Overrides) -> Result<(), Refusal> {
        let live = self.live(id).ok_or(Refusal::NoSuchTab)?;
        if live.outside {
            return Err(Refusal::Outside);
        }
        if live.debugger != Debugger::On || live.override_call.is_some() {
            return Err(Refusal::Interrupted);
        }
        if overrides.mocks.is_empty() {
            self.end_all_delays(id);
        }
        let commands = self.replace_overrides(id, overrides, true);
        // The page answers this once it has heard of all that went before.
        let probe = serde_json::json!({ "expression": "0" });
        self.send_then(id, None, Command::RuntimeEvaluate, probe, Some(Then::Read(Self::on_overridden)));
        let call = OverrideCall { id: call, unanswered: commands + 1, refusal: None };
        self.tabs.entry(id).and_modify(|tab| tab.live.override_call = Some(call));
        Ok(())
    }

    fn on_overridden(&mut self, id: TabId, result: BrowserResult) {
        let Some(slot) = self.tabs.get_mut(&id).map(|tab| &mut tab.live.override_call) else { return };
        let Some(call) = slot else { return };
        call.unanswered -= 1;
        call.refusal = call.refusal.take().or(result.err().map(Into::into));
        if let Some(OverrideCall { id: call, refusal, .. }) = slot.take_if(|call| call.unanswered == 0) {
            self.disclose(id, Notice::Reply { id: call, result: refusal.map_or(Ok(json::raw(&())), Err) });
        }
    }

    /// With `is_awaited`, returns how many results will come to [`Self::on_overridden`].
    fn replace_overrides(&mut self, id: TabId, overrides: Overrides, is_awaited: bool) -> usize {
        let Some(tab) = self.tabs.get_mut(&id) else { return 0 };
        let (before, sessions) = (std::mem::replace(&mut tab.overrides, overrides).emulation, tab.live.all_sessions());
        let (is_agents, mut awaited) = (tab.lease.is_agent(), 0);
        for session in sessions {
            for (command, params) in self.emulation_commands(id, &before, session.is_none()) {
                // A frame in the page's own process refuses a second locale.
                let then = (is_awaited && session.is_none()).then_some(Then::Read(Self::on_overridden));
                awaited += usize::from(then.is_some());
                self.send_then(id, session.as_deref(), command, params, then);
            }
            if before.is_offline {
                self.send_network_conditions(id, session.as_deref(), is_agents);
            }
            if is_agents {
                self.intercept(id, session.as_deref(), true);
            }
        }
        self.redraw(id);
        self.effects.push(Effect::Changed);
        awaited
    }

    pub(crate) fn emulate_in_new_session(&mut self, id: TabId, session: Option<&str>) {
        for (command, params) in self.emulation_commands(id, &Emulation::default(), session.is_none()) {
            self.send(id, session, command, params);
        }
    }

    pub(crate) fn end_overrides(&mut self, id: TabId) {
        self.end_all_delays(id);
        if let Some(owner) = self.tabs.get(&id).filter(|tab| !tab.overrides.is_empty()).map(|tab| tab.owner) {
            self.replace_overrides(id, Overrides::default(), false);
            self.notify(owner, Notice::OverridesEnded { tab: id });
        }
    }
}
