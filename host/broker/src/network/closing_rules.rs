//! A closing page can still send requests, after its client has gone and when no debugger sees it any more. So its origin
//! rules are kept for a few seconds.

use std::collections::BTreeSet;

use pillion_wire::{Rules, TabId};

use crate::network::NetworkRules;
use crate::{Broker, Effect, Millis};

const LINGER: Millis = 5_000;

pub(crate) struct ClosingRules {
    pub tab: TabId,
    pub rules: Rules,
    pub hosts: BTreeSet<String>,
    until: Millis,
}

impl Broker {
    pub(crate) fn keep_rules_while_closing(&mut self, id: TabId) {
        let Some((tab, rules)) = self.tabs.get(&id).filter(|tab| tab.lease.is_agent()).zip(self.rules(id)) else {
            return;
        };
        let (rules, hosts) = (rules.clone(), tab.hosts.clone());
        let until = self.wake_in(LINGER);
        self.closing_rules.retain(|closing| closing.tab != id);
        self.closing_rules.push(ClosingRules { tab: id, rules, hosts, until });
    }

    /// A closed tab loads no document, and the person's next one must not be bound by the allowed origins.
    pub(crate) fn keep_rules_after_closing(&mut self, id: TabId) {
        self.keep_rules_while_closing(id);
        if let Some(closing) = self.closing_rules.iter_mut().find(|closing| closing.tab == id) {
            closing.rules.allowed = None;
        }
    }

    pub(crate) fn expire_closing_rules(&mut self) {
        if self.closing_rules.extract_if(.., |closing| closing.until <= self.now).count() > 0 {
            self.effects.push(Effect::Changed);
        }
    }

    /// Tabs with the same rules share one entry, since a browser limits their number.
    pub(crate) fn closing_network_rules(&self) -> Vec<NetworkRules> {
        let mut network_rules = Vec::<NetworkRules>::new();
        for ClosingRules { tab, rules, hosts, .. } in &self.closing_rules {
            let at = network_rules.iter().position(|network| network.rules == *rules).unwrap_or_else(|| {
                network_rules.push(NetworkRules { rules: rules.clone(), ..NetworkRules::default() });
                network_rules.len() - 1
            });
            network_rules[at].hosts.extend(hosts.iter().cloned());
            network_rules[at].tabs.push((*tab, true));
        }
        network_rules
    }
}
