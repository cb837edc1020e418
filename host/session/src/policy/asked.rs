//! A question that has been put to the person, and the record of how it ended.

use std::sync::{Arc, Weak};

use pillion_model::credentials::hide_in_prose;
use pillion_model::decision::{Decider, Decision};
use pillion_model::mask::Mask;
use pillion_model::origins::for_the_record;
use pillion_page::policy::PlannedAction;
use pillion_wire::question::{Answer, AnswerNote, Question};

use super::Verdict;
use crate::audit::recent::RecentActivity;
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
    pub fn decision(self) -> (Decision, Decider) {
        match self {
            Self::Answered((Answer::Yes, by)) => (Decision::Approved, by),
            Self::Answered((Answer::No, by)) => (Decision::Denied, by),
            Self::Answered((Answer::Void, Decider::Client)) => (Decision::Unavailable, Decider::Client),
            Self::Answered((Answer::Void, _)) => (Decision::Void, Decider::Policy),
            Self::TimedOut => (Decision::Timeout, Decider::Policy),
            Self::Withdrawn => (Decision::Withdrawn, Decider::Policy),
        }
    }
}

pub fn intent_of(planned: &PlannedAction, mask: &Mask) -> Intent {
    Intent { target: hide_in_prose(&mask.apply(&planned.act)), url: Some(for_the_record(&mask.apply(&planned.url))) }
}

/// It keeps neither its session nor its tab alive, since they hold it.
#[derive(Clone)]
pub struct Asked {
    pub question: Question,
    intent: Intent,
    session: Weak<Session>,
    recent: Arc<RecentActivity>,
    tab: String,
}

impl Asked {
    pub(super) fn new(session: &Arc<Session>, tab: &Tab, question: Question, intent: Intent) -> Self {
        let (session, recent) = (Arc::downgrade(session), tab.connection.recent.clone());
        Self { question, intent, session, recent, tab: tab.id.clone() }
    }

    /// The agent may come for the answer much later or never, so this does not wait for the action's own line.
    pub(super) fn record(&self, end: End, cause: Option<&'static str>) {
        let Some(session) = self.session.upgrade() else { return };
        let (decision, by) = end.decision();
        let answer = audit::Answer { intent: self.intent.clone(), decision, by, cause };
        session.record_in(&self.recent, Some(&self.tab), Event::Answer(answer));
    }

    /// From a client that asks between two tries of a call. It goes on showing a question whose time has run out.
    pub fn hear_client(&self, (answer, remark): (Answer, AnswerNote)) {
        let Some(session) = self.session.upgrade() else { return };
        let was_open = session.policy().answer(self.question.id, answer, Decider::Client, remark);
        if !was_open && answer != Answer::Void {
            self.record(
                End::Answered((answer, Decider::Client)),
                Some("the question was no longer open, so this did not count"),
            );
        }
    }
}
