//! The rules that run outside the model: which origins, which actions need the person, and what was read where.

mod bounds;
pub mod elicitation;
mod inquiry;
mod warden;

use std::collections::{HashMap, HashSet};

use pillion_model::copies::Memory;
use pillion_wire::origins::{Origin, Pattern};
use pillion_wire::question::Answer;
use tokio::sync::oneshot;

pub use self::inquiry::Inquiry;
pub use self::warden::Warden;

/// What a session's policy remembers. It outlives every connection, so that disconnecting is no way around it.
#[derive(Default)]
pub struct Policy {
    /// The origins to which the agent has confined itself.
    narrowed: Option<Vec<Pattern>>,
    /// Those that the person has allowed since this server started.
    granted: Vec<Origin>,
    memory: Memory,
    /// The sites that have been given a secret, and those on which a script of the agent's may be at work.
    entrusted: HashSet<String>,
    scripted: HashSet<String>,
    questions: HashMap<u32, oneshot::Sender<Answer>>,
    last_question: u32,
}

impl Policy {
    pub fn exempt(&mut self, identity: &[String]) {
        identity.iter().for_each(|entry| self.memory.exempt(entry));
    }

    /// A number for a new question, and where its answer will come.
    fn open_question(&mut self) -> (u32, oneshot::Receiver<Answer>) {
        let (sender, receiver) = oneshot::channel();
        self.last_question += 1;
        self.questions.retain(|_, sender| !sender.is_closed());
        self.questions.insert(self.last_question, sender);
        (self.last_question, receiver)
    }

    pub fn answer(&mut self, question: u32, answer: Answer) {
        _ = self.questions.remove(&question).map(|sender| sender.send(answer));
    }
}
