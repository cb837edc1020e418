//! The rules that run outside the model: which origins, which actions need the person, and what was read where.

pub mod elicitation;
pub(crate) mod held_write;
pub(crate) mod refusals;

use std::collections::{HashMap, HashSet};

use pillion_config::Settings;
use pillion_model::{ActionId, Code, Decider, Memory, Refusals, Result};
use pillion_wire::{Answer, AnswerNote, ClientSettings, Origin, Pattern, Question, Rules};
use tokio::sync::oneshot;

use self::refusals::End;
use crate::audit::Typed;
use crate::control::TabQuestion;

/// What a session's policy remembers. It outlives every connection, so that disconnecting is no way around it.
#[derive(Default)]
pub struct SessionPolicy {
    pub(crate) refusals: Refusals,
    last_action: ActionId,
    /// The origins to which the agent has confined itself.
    pub(crate) narrowed: Option<Vec<Pattern>>,
    /// Those that the person has allowed since this server started.
    pub(crate) granted: Vec<Origin>,
    /// The ports of the consoles that are running.
    pub consoles: Vec<u16>,
    pub typed: Typed,
    /// The files outside `profile_dirs` that the person has allowed as a form's profile.
    pub approved_profiles: HashSet<std::path::PathBuf>,
    questions: HashMap<u32, (TabQuestion, oneshot::Sender<(End, AnswerNote)>)>,
    last_question: u32,
}

/// What an agent has read, and where its secrets and its scripts have been. The sessions of one agent share it.
#[derive(Default)]
pub(crate) struct AgentHistory {
    pub memory: Memory,
    /// The sites that have been given a secret, and those on which a script of the agent's may be at work.
    pub entrusted: HashSet<String>,
    pub scripted: HashSet<String>,
}

impl SessionPolicy {
    pub(crate) fn next_action(&mut self) -> ActionId {
        self.last_action += 1;
        self.last_action
    }

    /// Gives the question its number. Its answer will come through the receiver.
    pub(crate) fn open_question(&mut self, tab: &str, question: &mut Question) -> oneshot::Receiver<(End, AnswerNote)> {
        let (sender, receiver) = oneshot::channel();
        self.last_question += 1;
        question.id = self.last_question;
        self.questions.retain(|_, (_, sender)| !sender.is_closed());
        self.questions.insert(question.id, (TabQuestion { tab: tab.into(), question: question.clone() }, sender));
        receiver
    }

    pub fn open_questions(&self) -> impl Iterator<Item = &TabQuestion> {
        self.questions.values().filter(|(_, sender)| !sender.is_closed()).map(|(open, _)| open)
    }

    /// Returns whether the question was still open.
    pub fn answer(&mut self, question: u32, answer: Answer, by: Decider, remark: AnswerNote) -> bool {
        self.questions
            .remove(&question)
            .is_some_and(|(_, sender)| sender.send((End::Answered(answer, by), remark)).is_ok())
    }

    /// The origin rules of the settings, with the origins that the person has added.
    pub(crate) fn ceiling(&self, settings: &Settings) -> Rules {
        let mut rules = Rules { consoles: self.consoles.clone(), ..settings.rules.clone() };
        // No model reads a batch's pages, so nothing is kept for debugging them.
        rules.dev_origins.take_if(|_| settings.batch.is_some());
        if let Some(allowed) = &mut rules.allowed {
            allowed.extend(self.granted.iter().cloned().map(Pattern::from));
        }
        rules
    }

    /// The ceiling, as the agent has narrowed it.
    pub fn rules(&self, settings: &Settings) -> Rules {
        let ceiling = self.ceiling(settings);
        let allowed = ceiling.allowed.clone();
        // The settings may have become stricter since the agent narrowed them.
        let within =
            |narrowed: &Vec<Pattern>| narrowed.iter().filter(|one| includes(allowed.as_ref(), one)).cloned().collect();
        Rules { allowed: self.narrowed.as_ref().map(within).or(allowed), ..ceiling }
    }

    pub fn terms(&self, settings: &Settings) -> ClientSettings {
        ClientSettings {
            rules: self.rules(settings),
            mode: settings.mode.name().into(),
            unattended: settings.unattended,
            raw: false,
            closes_connections: !settings.reuse_connections,
            // A dry run bars them all.
            holds_writes: settings.mode.holds_writes() && !settings.rules.read_only,
        }
    }

    /// Refuses origins that the settings do not allow. Returns those that the agent has given up earlier.
    pub fn regained(&self, settings: &Settings, wanted: &[Pattern]) -> Result<Vec<Pattern>> {
        let ceiling = self.ceiling(settings);
        let is_barred = |one: &&Pattern| {
            !includes(ceiling.allowed.as_ref(), one)
                || !one.subdomains && ceiling.block_reason_for_request(&one.to_string()).is_some()
        };
        match wanted.iter().find(is_barred) {
            Some(barred) => Err(Code::OriginBlocked
                .because(format!("{barred} is outside what the user's settings allow, so nothing was changed."))
                .hint("Leave it out, or ask the user to change allowed_origins or blocked_origins.")),
            None => Ok(wanted.iter().filter(|one| !includes(self.narrowed.as_ref(), one)).cloned().collect()),
        }
    }
}

fn includes(allowed: Option<&Vec<Pattern>>, wanted: &Pattern) -> bool {
    allowed.is_none_or(|allowed| allowed.iter().any(|pattern| pattern.includes(wanted)))
}
