//! The rules that run outside the model: which origins, which actions need the person, and what was read where.

mod approval;
mod asked;
mod call;
pub mod elicitation;
mod holds;
mod offers;
mod origin_rules;
mod refusals;

use std::collections::{HashMap, HashSet};

use pillion_model::copies::Memory;
use pillion_model::decision::Decider;
use pillion_model::gate::{ActionId, Refusals};
use pillion_wire::origins::{Origin, Pattern};
use pillion_wire::question::{Answer, AnswerNote, Question};
use tokio::sync::oneshot;

pub use self::approval::PendingApproval;
pub use self::asked::Asked;
pub use self::call::CallPolicy;
pub use self::holds::Holds;
use crate::audit::Typed;
use crate::control::Open;

/// An answer, and whose it is for the audit trail.
type Verdict = (Answer, Decider);

struct SessionId(String);

impl Default for SessionId {
    fn default() -> Self {
        Self(uuid::Uuid::new_v4().to_string())
    }
}

/// What a session's policy remembers. It outlives every connection, so that disconnecting is no way around it.
#[derive(Default)]
pub struct SessionPolicy {
    /// By which its own grants know the session.
    id: SessionId,
    refusals: Refusals,
    last_action: ActionId,
    /// The origins to which the agent has confined itself.
    narrowed: Option<Vec<Pattern>>,
    /// Those that the person has allowed since this server started.
    granted: Vec<Origin>,
    /// The ports of the consoles that are running.
    pub consoles: Vec<u16>,
    memory: Memory,
    pub typed: Typed,
    /// The sites that have been given a secret, and those on which a script of the agent's may be at work.
    entrusted: HashSet<String>,
    scripted: HashSet<String>,
    /// The files outside `profile_dirs` that the person has allowed as a form's profile.
    pub approved_profiles: HashSet<std::path::PathBuf>,
    questions: HashMap<u32, (Open, oneshot::Sender<(Verdict, AnswerNote)>)>,
    last_question: u32,
}

impl SessionPolicy {
    pub fn exempt(&mut self, identity: &[String]) {
        for entry in identity.iter() {
            self.memory.exempt(entry);
        }
    }

    fn next_action(&mut self) -> ActionId {
        self.last_action += 1;
        self.last_action
    }

    /// Gives the question its number. Its answer will come through the receiver.
    fn open_question(&mut self, tab: &str, question: &mut Question) -> oneshot::Receiver<(Verdict, AnswerNote)> {
        let (sender, receiver) = oneshot::channel();
        self.last_question += 1;
        question.id = self.last_question;
        self.questions.retain(|_, (_, sender)| !sender.is_closed());
        self.questions.insert(question.id, (Open { tab: tab.into(), question: question.clone() }, sender));
        receiver
    }

    pub fn open_questions(&self) -> impl Iterator<Item = &Open> {
        self.questions.values().filter(|(_, sender)| !sender.is_closed()).map(|(open, _)| open)
    }

    /// Returns whether the question was still open.
    pub fn answer(&mut self, question: u32, answer: Answer, by: Decider, remark: AnswerNote) -> bool {
        self.questions.remove(&question).is_some_and(|(_, sender)| sender.send(((answer, by), remark)).is_ok())
    }
}
