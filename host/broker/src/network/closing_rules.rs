//! A tab outlasts its client until it has closed, and its page can send requests even then, when no debugger sees it any
//! more. So its rules outlast both for a moment.

use std::collections::BTreeSet;

use pillion_wire::TabId;
use pillion_wire::origins::Rules;

use crate::network::Fence;
use crate::{Broker, Effect, Millis};

const LINGER: Millis = 5_000;

pub(crate) struct Parting {
    pub tab: TabId,
    pub rules: Rules,
    pub hosts: BTreeSet<String>,
    until: Millis,
}

impl Broker {
    pub(crate) fn linger(&mut self, id: TabId) {
        let Some((tab, rules)) = self.tabs.get(&id).filter(|tab| tab.lease.is_agent()).zip(self.rules(id)) else {
            return;
        };
        let (rules, hosts) = (rules.clone(), tab.hosts.clone());
        let until = self.wake_in(LINGER);
        self.partings.retain(|parting| parting.tab != id);
        self.partings.push(Parting { tab: id, rules, hosts, until });
    }

    /// A closed tab loads no document, and the person's next one is not to be held to the list.
    pub(crate) fn linger_closed(&mut self, id: TabId) {
        self.linger(id);
        if let Some(parting) = self.partings.iter_mut().find(|parting| parting.tab == id) {
            parting.rules.allowed = None;
        }
    }

    pub(crate) fn expire_partings(&mut self) {
        if self.partings.extract_if(.., |parting| parting.until <= self.now).count() > 0 {
            self.effects.push(Effect::Changed);
        }
    }

    /// Tabs with the same rules share one, since a browser limits their number.
    pub(crate) fn parting_fences(&self) -> Vec<Fence> {
        let mut fences = Vec::<Fence>::new();
        for Parting { tab, rules, hosts, .. } in &self.partings {
            let at = fences.iter().position(|fence| fence.rules == *rules).unwrap_or_else(|| {
                fences.push(Fence { rules: rules.clone(), hosts: BTreeSet::new(), sandboxed: false, tabs: Vec::new() });
                fences.len() - 1
            });
            fences[at].hosts.extend(hosts.iter().cloned());
            fences[at].tabs.push((*tab, true));
        }
        fences
    }
}
