//! The proxy's clients, as the console sees them.

use std::sync::Arc;

use pillion_page::Hold;
use pillion_session::{AgentConnection, AgentSource, Notes, TabSnapshot};

use super::Hub;
use super::client::{ClientRoute, ProxyClient};
use super::hub::NAME;

fn agent(client: &Arc<ProxyClient>) -> Option<AgentConnection> {
    let ClientRoute { link, place, recent, .. } = client.way.get()?.clone();
    let tabs = client.tabs().into_iter().map(|(tab, lease, location)| TabSnapshot {
        id: tab.to_string(),
        hold: Hold::from(lease),
        is_current: false,
        has_crashed: false,
        operator: link.operator(tab),
        engine: None,
        notes: Notes::new(Default::default(), location),
    });
    Some(AgentConnection {
        tabs: tabs.collect(),
        client: if place.slot().is_some() { NAME.into() } else { client.name.clone() },
        recent,
        place,
        mode: client.mode,
        standing: link.standing(),
        has_crashed: false,
        mask: Default::default(),
        questions: Vec::new(),
    })
}

impl AgentSource for Hub {
    /// The clients of a slot share one.
    fn agents(&self) -> Vec<AgentConnection> {
        let mut agents: Vec<_> = self.clients().iter().filter_map(agent).collect();
        agents.dedup_by(|next, first| {
            let is_same = Arc::ptr_eq(&next.recent, &first.recent);
            first.tabs.extend(next.tabs.extract_if(.., |_| is_same));
            is_same
        });
        agents
    }

    fn bar_consoles(&self, ports: &[u16]) {
        for way in self.clients().iter().filter_map(|client| client.way.get()) {
            way.link.bar_consoles(ports);
        }
    }
}
