//! A question that has been put to the person, and the record of how it ended.

use std::sync::{Arc, Weak};

use pillion_model::credentials::hide_in_prose;
use pillion_model::mask::Mask;
use pillion_model::origins::for_the_record;
use pillion_page::gate::Deed;
use pillion_wire::question::{Answer, Question, Remark};

use super::{BY_CLIENT, Verdict};
use crate::audit::recent::Ledger;
use crate::audit::{self, Event, Intent};
use crate::session::{Session, Tab};

/// How a question has ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Answered(Verdict),
    TimedOut,
    /// The agent no longer waits for it.
    Withdrawn,
}

impl End {
    /// The audit trail's `decision` and `by`.
    pub fn decision(self) -> (&'static str, &'static str) {
        match self {
            Self::Answered((Answer::Yes, by)) => ("approved", by),
            Self::Answered((Answer::No, by)) => ("denied", by),
            Self::Answered((Answer::Void, BY_CLIENT)) => ("unavailable", BY_CLIENT),
            Self::Answered((Answer::Void, _)) => ("void", "policy"),
            Self::TimedOut => ("timeout", "policy"),
            Self::Withdrawn => ("withdrawn", "policy"),
        }
    }
}

pub fn intent_of(deed: &Deed, mask: &Mask) -> Intent {
    Intent { target: hide_in_prose(&mask.apply(&deed.act)), url: Some(for_the_record(&mask.apply(&deed.url))) }
}

/// It keeps neither its session nor its tab alive, since they hold it.
#[derive(Clone)]
pub struct Asked {
    pub question: Question,
    intent: Intent,
    session: Weak<Session>,
    ledger: Arc<Ledger>,
    tab: String,
}

impl Asked {
    pub(super) fn new(session: &Arc<Session>, tab: &Tab, question: Question, intent: Intent) -> Self {
        let (session, ledger) = (Arc::downgrade(session), tab.connection.ledger.clone());
        Self { question, intent, session, ledger, tab: tab.id.clone() }
    }

    /// The agent may come for the answer much later or never, so this does not wait for the action's own line.
    pub(super) fn record(&self, end: End, cause: Option<&'static str>) {
        let Some(session) = self.session.upgrade() else { return };
        let (decision, by) = end.decision();
        let answer = audit::Answer { intent: self.intent.clone(), decision, by, cause };
        session.record_in(&self.ledger, Some(&self.tab), Event::Answer(answer));
    }

    /// From a client that asks between two tries of a call. It goes on showing a question whose time has run out.
    pub fn hear_client(&self, (answer, remark): (Answer, Remark)) {
        let Some(session) = self.session.upgrade() else { return };
        let was_open = session.policy().answer(self.question.id, answer, BY_CLIENT, remark);
        if !was_open && answer != Answer::Void {
            self.record(
                End::Answered((answer, BY_CLIENT)),
                Some("the question was no longer open, so this did not count"),
            );
        }
    }
}
