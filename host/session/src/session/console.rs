//! A session, as the console sees it.

use std::sync::Arc;
use std::time::Duration;

use pillion_page::onlooker::photograph;
use pillion_wire::question::{Answer, Remark};

use super::connection::Connection;
use super::{Session, Tab};
use crate::control::{Member, Seat, SeatTab, consoles};

const EVIDENCE_PATIENCE: Duration = Duration::from_secs(3);

impl Session {
    fn seat(&self, connection: &Arc<Connection>) -> Seat {
        let seat_tab = |tab: &Arc<Tab>| {
            Some(SeatTab {
                id: tab.id.clone(),
                hold: tab.hold(),
                is_current: self.is_current(tab),
                has_crashed: tab.engine.monitor().read(|now| now.crashed),
                operator: tab.engine.operator()?,
                engine: Some(tab.engine.clone()),
                notes: tab.notes.clone(),
            })
        };
        let tabs: Vec<_> =
            self.tabs().iter().filter(|tab| Arc::ptr_eq(&tab.connection, connection)).filter_map(seat_tab).collect();
        let questions =
            self.policy().open_questions().filter(|open| tabs.iter().any(|tab| tab.id == open.tab)).cloned().collect();
        Seat {
            ledger: connection.ledger.clone(),
            place: connection.place.clone(),
            client: self.name().into(),
            mode: self.settings().mode.name(),
            standing: connection.link.standing(),
            has_crashed: connection.has_crashed(),
            mask: self.mask.clone(),
            tabs,
            questions,
        }
    }

    /// Whether a question or a handoff in this tab can get to a person: by its pill, or by a console.
    pub fn reaches_person(&self, tab: &Tab) -> bool {
        tab.connection.place.has_window() || consoles::any(&self.home)
    }

    /// Takes a screenshot for the console, if one runs and the tab has no window.
    pub fn keep_evidence(&self, tab: &Tab, reason: &'static str) -> impl Future<Output = ()> + use<> {
        let is_wanted = !tab.connection.place.has_window() && consoles::any(&self.home);
        let (engine, ledger, mask) = (tab.engine.clone(), tab.connection.ledger.clone(), self.mask.clone());
        let moment = ledger.moment();
        async move {
            if is_wanted
                && engine.monitor().read(|now| now.dialog.is_none())
                && let Ok(Ok(picture)) = tokio::time::timeout(EVIDENCE_PATIENCE, photograph(&*engine, &mask)).await
            {
                ledger.keep(reason, picture, moment);
            }
        }
    }
}

impl Member for Session {
    fn seats(&self) -> Vec<Seat> {
        let lasts = |connection: &&Arc<Connection>| connection.link.why_ended().is_none() || connection.has_crashed();
        self.connections().iter().filter(lasts).map(|connection| self.seat(connection)).collect()
    }

    fn bar_consoles(&self, ports: &[u16]) {
        self.policy().consoles = ports.into();
        self.send_terms();
    }

    fn answer(&self, question: u32, yes: bool, remark: Remark) {
        self.policy().answer(question, if yes { Answer::Yes } else { Answer::No }, "console", remark);
    }
}
