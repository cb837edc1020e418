//! The proxy's clients, as the console sees them.

use std::sync::Arc;

use pillion_page::activity::Hold;
use pillion_session::control::{Member, Notes, Seat, SeatTab};

use super::Hub;
use super::client::{Client, Way};
use super::hub::NAME;

fn seat(client: &Arc<Client>) -> Option<Seat> {
    let Way { link, place, ledger, .. } = client.way.get()?.clone();
    let tabs = client.tabs().into_iter().map(|(tab, lease, location)| SeatTab {
        id: tab.to_string(),
        hold: Hold::from(lease),
        is_current: false,
        has_crashed: false,
        operator: link.operator(tab),
        engine: None,
        notes: Notes::new(Default::default(), location),
    });
    Some(Seat {
        tabs: tabs.collect(),
        client: if place.slot().is_some() { NAME.into() } else { client.name.clone() },
        ledger,
        place,
        mode: client.mode,
        standing: link.standing(),
        has_crashed: false,
        mask: Default::default(),
        questions: Vec::new(),
    })
}

impl Member for Hub {
    /// The clients of a slot share one.
    fn seats(&self) -> Vec<Seat> {
        let mut seats: Vec<_> = self.clients().iter().filter_map(seat).collect();
        seats.dedup_by(|next, first| {
            let is_same = Arc::ptr_eq(&next.ledger, &first.ledger);
            first.tabs.extend(next.tabs.extract_if(.., |_| is_same));
            is_same
        });
        seats
    }

    fn bar_consoles(&self, ports: &[u16]) {
        self.clients().iter().filter_map(|client| client.way.get()).for_each(|way| way.link.bar_consoles(ports));
    }
}
