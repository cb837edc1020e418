//! The person at the console, who has no pill and no window to work in.

use pillion_protocol::Command;
use pillion_wire::{CallId, Control, Order, Refusal, TabId, json};

use crate::state::Debugger;
use crate::{Broker, ClientId, Effect, Scope, Then};

const READ_ONLY_COMMANDS: [Command; 3] =
    [Command::PageCaptureScreenshot, Command::PageGetLayoutMetrics, Command::TargetGetTargetInfo];

impl Broker {
    pub(crate) fn operate(&mut self, owner: ClientId, call: CallId, id: TabId, order: Order) -> Result<(), Refusal> {
        let tab = self.tabs.get(&id).filter(|tab| tab.owner == owner).ok_or(Refusal::NoSuchTab)?;
        let (is_agents, dialog, documents) = (tab.lease.is_agent(), tab.live.dialog.clone(), tab.live.documents);
        let forbid = |why: &str| Err(Refusal::Forbidden(why.into()));
        let mut result = None;
        match order {
            Order::Show if !self.config.watched => return forbid("this browser has no window to show"),
            Order::Show => self.effects.push(Effect::Show(id)),
            Order::Pause => self.control(Scope::Agent(owner), Control::Pause),
            _ if self.config.personal => return forbid("in your own browser, that is done in the tab and its pill"),
            Order::HandBack => {
                self.control(Scope::Agent(owner), Control::Allow);
                self.control(Scope::Agent(owner), Control::HandBack);
            }
            Order::Dialog => result = dialog,
            Order::Document => result = Some(json::raw(&documents)),
            Order::Cdp(message) if is_agents && !READ_ONLY_COMMANDS.iter().any(|look| message.method == *look) => {
                return forbid("the agent holds this tab, so take it over first");
            }
            Order::Cdp(message) => {
                if !is_agents {
                    self.ready_for_operator(id);
                }
                self.update_screencast(id);
                let ticket = Some(self.expect(Some(id), Then::Operated { owner, call }));
                self.effects.push(Effect::Command { tab: id, message, ticket });
                return Ok(());
            }
        }
        self.reply(owner, call, Ok(json::raw(&result)));
        Ok(())
    }

    /// Keeps the tab drawing and taking input though it may be out of sight. A tab that nobody watches has had no guard
    /// so far, and needs one now to learn the secrets that are typed.
    pub(crate) fn ready_for_operator(&mut self, id: TabId) {
        let Some(live) = self.tabs.get_mut(&id).map(|tab| &mut tab.live) else { return };
        let was_ready = std::mem::replace(&mut live.operated, true);
        let has_guard = std::mem::replace(&mut live.ever_operated, true) || self.config.watched;
        if was_ready || live.debugger != Debugger::On {
            return;
        }
        if !has_guard {
            for session in live.all_sessions() {
                self.install_guard(id, session.as_deref());
            }
        }
        self.probe(id);
    }
}
