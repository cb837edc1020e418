//! A session, as the console sees it.

use std::sync::Arc;
use std::time::Duration;

use pillion_model::Decider;
use pillion_page::read::observer::photograph;
use pillion_wire::{Answer, AnswerNote};

use super::{AgentTab, Connection, Session};
use crate::control::consoles;
use crate::{AgentConnection, AgentSource, TabSnapshot};

const EVIDENCE_PATIENCE: Duration = Duration::from_secs(3);

impl Session {
    fn agent(&self, connection: &Arc<Connection>) -> AgentConnection {
        let agent_tab = |tab: &Arc<AgentTab>| {
            Some(TabSnapshot {
                id: tab.id.clone(),
                hold: tab.hold(),
                is_current: self.is_current(tab),
                has_crashed: tab.engine.monitor().read(|now| now.crashed),
                operator: tab.engine.operator()?,
                engine: Some(tab.engine.clone()),
                notes: tab.notes.clone(),
            })
        };
        let tabs: Vec<_> = self.tabs_in(connection).iter().filter_map(agent_tab).collect();
        let questions =
            self.policy().open_questions().filter(|open| tabs.iter().any(|tab| tab.id == open.tab)).cloned().collect();
        AgentConnection {
            recent: connection.recent.clone(),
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
    pub fn reaches_person(&self, tab: &AgentTab) -> bool {
        tab.connection.place.has_window() || consoles::any(&self.home)
    }

    /// Takes a screenshot for the console, if one runs and the tab has no window.
    pub fn keep_evidence(&self, tab: &AgentTab, reason: &'static str) -> impl Future<Output = ()> + use<> {
        let is_wanted = !tab.connection.place.has_window() && consoles::any(&self.home);
        let (engine, recent, mask) = (tab.engine.clone(), tab.connection.recent.clone(), self.mask.clone());
        let moment = recent.moment();
        async move {
            if is_wanted
                && engine.monitor().read(|now| now.dialog.is_none())
                && let Ok(Ok(picture)) = tokio::time::timeout(EVIDENCE_PATIENCE, photograph(&*engine, &mask)).await
            {
                recent.keep(reason, picture, moment);
            }
        }
    }
}

impl AgentSource for Session {
    fn agents(&self) -> Vec<AgentConnection> {
        self.connections()
            .iter()
            .filter(|connection| connection.lasts())
            .map(|connection| self.agent(connection))
            .collect()
    }

    fn bar_consoles(&self, ports: &[u16]) {
        self.policy().consoles = ports.into();
        self.send_terms();
    }

    fn answer(&self, question: u32, yes: bool, remark: AnswerNote) {
        self.policy().answer(question, if yes { Answer::Yes } else { Answer::No }, Decider::Console, remark);
    }
}
