//! Keeps a page from loading before the declarative rules for its site stand.
//!
//! The browser takes such rules some time after it is given them. Until the driver reports that it has, the commands
//! that let a paused request go are queued.

use std::collections::BTreeSet;

use pillion_protocol::Command;
use pillion_wire::TabId;
use serde_json::Value;

use super::declarative;
use crate::{Broker, Effect};

#[derive(Default)]
pub(crate) struct RuleTiming {
    /// The browser's tabs that have had a page, and so are no new pop-ups. The person's own are among them.
    pub known_tabs: BTreeSet<TabId>,
    /// Whether the rules must be worked out anew though no [`Effect::Changed`] says so.
    pub is_stale: bool,
    /// The rules that the driver was last given. Before that, an earlier broker's may still stand.
    given: Option<Vec<Value>>,
    /// How many [`Effect::SetRules`] the driver has yet to answer.
    unanswered: usize,
    queue: Vec<Effect>,
}

impl Broker {
    fn set_rules(&mut self, coarse: bool) {
        let known = self.timing.known_tabs.iter().copied().chain(self.tab_ids()).collect();
        let rules = declarative::rules(&self.network_rules(), &self.blocked_writes(), &known, coarse);
        if self.timing.given.as_ref() != Some(&rules) {
            self.timing.given = Some(rules.clone());
            self.timing.unanswered += 1;
            self.effects.insert(0, Effect::SetRules { rules, coarse });
        }
    }

    pub(crate) fn on_rules_answered(&mut self, retry_coarsely: bool) {
        if retry_coarsely {
            self.set_rules(true);
        }
        self.timing.unanswered = self.timing.unanswered.saturating_sub(1);
    }

    /// A new tab of the person's may have been taken for an agent's pop-up and blocked. It gets its page after all.
    pub(crate) fn reload_if_new(&mut self, tab: TabId) {
        let timing = &mut self.timing;
        if timing.known_tabs.insert(tab) && timing.given.as_ref().is_none_or(|rules| !rules.is_empty()) {
            timing.is_stale = true;
            timing.queue.push(Effect::Reload(tab));
        }
    }

    /// Brings the rules up to date, and returns the effects that need not wait for them.
    pub(crate) fn take_due_effects(&mut self) -> Vec<Effect> {
        if std::mem::take(&mut self.timing.is_stale) || self.effects.iter().any(|it| matches!(it, Effect::Changed)) {
            self.set_rules(false);
        }
        let RuleTiming { unanswered, queue, .. } = &mut self.timing;
        let mut due = if *unanswered == 0 { std::mem::take(queue) } else { Vec::new() };
        for effect in self.effects.drain(..) {
            let (tab, command) = match &effect {
                Effect::Command { tab, message, .. } => (Some(*tab), Command::parse(&message.method)),
                // A detach ends the interception too.
                Effect::Release(tab) => (Some(*tab), Some(Command::FetchDisable)),
                _ => (None, None),
            };
            match command {
                Some(Command::FetchContinueRequest | Command::FetchFulfillRequest) if *unanswered > 0 => {
                    queue.push(effect);
                    continue;
                }
                // The tab's paused requests would then leave as they are, without the changes in the queue.
                Some(Command::FetchDisable) => {
                    let is_its =
                        |queued: &mut Effect| matches!(queued, Effect::Command { tab: its, .. } if Some(*its) == tab);
                    due.extend(queue.extract_if(.., is_its));
                }
                _ => {}
            }
            due.push(effect);
        }
        due
    }
}
