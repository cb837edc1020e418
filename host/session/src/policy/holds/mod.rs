//! The verdict on each write that a tab's browser holds. It comes at once, unless the person has to be asked.

mod asking;
mod wording;

use std::sync::Arc;
use std::time::Duration;

use pillion_model::decision::{Decider, Decision};
use pillion_model::gate::{Attempt, By, Ruling, WriteGate};
use pillion_model::risk::Risk;
use pillion_model::writes::{Class, Kind, Sender, Timing, classify, kind_of};
use pillion_model::{Code, Error};
use pillion_page::activity::Hold;
use pillion_page::policy::PlannedAction;
use pillion_wire::writes::{HeldWrite, Verdict};
use tokio::time::{Instant, timeout};

use super::Asked;
use super::elicitation::Elicitor;
use crate::audit::{Intent, Judgement};
use crate::session::{Session, Tab};

/// An action learns only as it settles that it has handed work to a worker.
const ATTRIBUTION: Duration = Duration::from_millis(2_500);

struct Waiting {
    write: HeldWrite,
    attempt: Attempt,
    kind: Kind,
    follows_refusal: bool,
    may_be_second_try: bool,
}

/// What a tab's policy knows of its writes.
#[derive(Default)]
pub struct Holds {
    pub gate: WriteGate,
    /// The last input, and how the client that gave it can be asked.
    pub(super) cause: Option<PlannedAction>,
    pub(super) elicitor: Option<Elicitor>,
    pub(super) reason: Option<String>,
    /// Those that no question has shown yet.
    queue: Vec<Waiting>,
    is_asking: bool,
    /// The open question and its time, if the client asks it between two tries of a call.
    pub for_client: Option<(Asked, Instant)>,
    /// What the agent and the audit trail have yet to hear.
    pub(super) refusal: Option<Error>,
    pub(super) decision: Option<(Risk, Judgement)>,
    /// Who has allowed the latest write.
    pub(super) allowed_by: Option<By>,
}

impl Holds {
    fn note_decision(&mut self, kind: Kind, decision: Decision, by: Decider) {
        if self.decision.as_ref().is_none_or(|(risk, _)| *risk <= kind.risk() || decision != Decision::Allowed) {
            self.decision = Some((kind.risk(), Judgement { risk: kind.name(), decision, by }));
        }
    }

    pub(super) fn intent(&self, session: &Session) -> Option<Intent> {
        self.cause.as_ref().map(|planned| super::asked::intent_of(planned, session.mask()))
    }
}

impl Session {
    pub fn on_held(self: &Arc<Self>, tab: &Arc<Tab>, write: HeldWrite) {
        let (monitor, mut attempt) = (tab.engine.monitor(), Attempt::default());
        monitor.update(|now| attempt = now.record.foresee(&write, Instant::now()));
        if monitor.read(|now| now.record.is_agents(&write, &attempt)) {
            return self.rule(tab, write, attempt);
        }
        if classify(&attempt.request).class != Class::Write {
            return tab.engine.decide(write.id, Verdict::Go);
        }
        let (session, tab) = (self.clone(), tab.clone());
        tokio::spawn(async move {
            let is_agents = tab.engine.monitor().until(|now| now.record.is_agents(&write, &attempt).then_some(()));
            match timeout(ATTRIBUTION, is_agents).await {
                Ok(()) => session.rule(&tab, write, attempt),
                Err(_) => tab.engine.decide(write.id, Verdict::Go),
            }
        });
    }

    fn rule(self: &Arc<Self>, tab: &Arc<Tab>, write: HeldWrite, attempt: Attempt) {
        let (mode, is_agents_tab) = (self.settings().mode, tab.hold() == Hold::Agent);
        // The server's messages are not heard while the person has the tab, so an answer to one cannot be known as such.
        if !is_agents_tab && write.sender == Sender::Socket && !attempt.request.says_that_it_writes() {
            return tab.engine.decide(write.id, Verdict::Go);
        }
        let mut refusals = std::mem::take(&mut self.policy().refusals);
        let spend = |claim: &_| is_agents_tab.then(|| self.spend_grant(claim)).flatten();
        let ruling = tab.holds().gate.rule(mode, &attempt, &mut refusals, spend);
        self.policy().refusals = refusals;
        let kind = || kind_of(&attempt.request);
        match ruling {
            Ruling::Pass => tab.engine.decide(write.id, Verdict::Go),
            Ruling::Allow(by) => {
                if matches!(by, By::Grant(_)) {
                    tab.holds().note_decision(kind(), Decision::Allowed, by.decider());
                }
                release(tab, &write, by);
            }
            Ruling::Repeat => drop_write(tab, &write, attempt, false),
            Ruling::Refuse => {
                let is_prompted = attempt.request.timing == Timing::AfterInput;
                if is_prompted {
                    let why = "the mode is read-only. Only the user can change that.";
                    let error = wording::refusal(self, &attempt, Code::ReadOnly.because(why));
                    let mut holds = tab.holds();
                    holds.note_decision(kind(), Decision::Blocked, Decider::Policy);
                    holds.refusal.get_or_insert(error);
                }
                drop_write(tab, &write, attempt, is_prompted);
            }
            Ruling::Ask { kind, follows_refusal } => {
                tab.engine.monitor().update(|now| now.record.note_held(&write, &attempt.request));
                tab.engine.decide(write.id, Verdict::Wait);
                let mut holds = tab.holds();
                holds.queue.push(Waiting { write, attempt, kind, follows_refusal, may_be_second_try: false });
                if !std::mem::replace(&mut holds.is_asking, true) {
                    tokio::spawn(self.clone().ask_about_writes(tab.clone()));
                }
            }
        }
    }
}

fn release(tab: &Tab, write: &HeldWrite, by: By) {
    tab.holds().allowed_by = Some(by);
    tab.engine.monitor().update(|now| {
        let is_made_anew = now.record.note_released(write.id) && write.sender == Sender::Navigation;
        if write.is_in_script || is_made_anew {
            now.traffic.expect_release(Instant::now());
        }
    });
    tab.engine.decide(write.id, Verdict::Go);
}

fn drop_write(tab: &Tab, write: &HeldWrite, attempt: Attempt, is_news: bool) {
    tab.engine.monitor().update(|now| now.record.note_dropped(write, attempt.request, is_news, Instant::now()));
    tab.engine.decide(write.id, Verdict::Drop);
}
