//! The verdict on each write that a tab's browser holds. It comes at once, unless the person has to be asked.

use std::sync::Arc;
use std::time::Duration;

use pillion_model::{
    Attempt, By, Class, Code, Decider, Decision, Error, Risk, Ruling, Sender, Timing, WriteGate, WriteKind, classify,
    kind_of,
};
use pillion_page::{Activity, Hold, PlannedAction};
use pillion_wire::{Answer, HeldWrite, Subject, Verdict};
use tokio::time::{Instant, sleep, timeout};

use super::{AgentTab, Asked, PendingApproval, Session};
use crate::audit::Judgement;
use crate::rules::elicitation::Elicitor;
use crate::rules::held_write::{self, Waiting, gravest};
use crate::rules::refusals::{Denial, End, why_not};

/// An action learns only as it settles that it has handed work to a worker.
const ATTRIBUTION: Duration = Duration::from_millis(2_500);
/// Writes that come this close together share a question.
const BURST: Duration = Duration::from_millis(100);

/// What a tab's policy knows of its writes.
#[derive(Default)]
pub struct HeldWrites {
    pub gate: WriteGate,
    /// The last input, and how the client that gave it can be asked.
    pub(crate) cause: Option<PlannedAction>,
    pub(crate) elicitor: Option<Elicitor>,
    pub(crate) reason: Option<String>,
    /// Those that no question has shown yet.
    queue: Vec<Waiting>,
    is_asking: bool,
    /// The open question and its time, if the client asks it between two tries of a call.
    pub for_client: Option<(Asked, Instant)>,
    /// What the agent and the audit trail have yet to hear.
    pub(crate) refusal: Option<Error>,
    pub(crate) decision: Option<(Risk, Judgement)>,
    /// Who has allowed the latest write.
    pub(crate) allowed_by: Option<By>,
}

impl HeldWrites {
    fn note_decision(&mut self, kind: WriteKind, decision: Decision, by: Decider) {
        if self.decision.as_ref().is_none_or(|(risk, _)| *risk <= kind.risk() || decision != Decision::Allowed) {
            self.decision = Some((kind.risk(), Judgement { risk: kind.name(), decision, by }));
        }
    }
}

impl Session {
    pub fn on_held(self: &Arc<Self>, tab: &Arc<AgentTab>, write: HeldWrite) {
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

    fn rule(self: &Arc<Self>, tab: &Arc<AgentTab>, write: HeldWrite, attempt: Attempt) {
        let (mode, is_agents_tab) = (self.settings().mode, tab.hold() == Hold::Agent);
        // The server's messages are not heard while the person has the tab, so an answer to one cannot be known as such.
        if !is_agents_tab && write.sender == Sender::Socket && !attempt.request.says_that_it_writes() {
            return tab.engine.decide(write.id, Verdict::Go);
        }
        let mut refusals = std::mem::take(&mut self.policy().refusals);
        let spend = |claim: &_| if is_agents_tab { self.spend_grant(claim) } else { None };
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
                    let error = held_write::refusal(&self.mask, &attempt, Code::ReadOnly.because(why));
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

    async fn ask_about_writes(self: Arc<Self>, tab: Arc<AgentTab>) {
        let _asking = tab.asking();
        while !tab.holds().queue.is_empty() {
            sleep(BURST).await;
            // A tab has room for one question.
            let is_taken = || {
                self.policy().open_questions().any(|open| open.tab == tab.id && open.question.subject != Subject::Site)
            };
            tab.engine.monitor().until(|now| (now.hold != Hold::Agent || !is_taken()).then_some(())).await;
            let writes = std::mem::take(&mut tab.holds().queue);
            match self.ask(&tab, &writes).await {
                Ok(by) => self.release_all(&tab, writes, by),
                Err(refusal) => self.drop_all(&tab, writes, refusal),
            }
        }
        tab.holds().is_asking = false;
    }

    /// Returns where the yes was given: in the pill, the console or the client.
    async fn ask(self: &Arc<Self>, tab: &Arc<AgentTab>, writes: &[Waiting]) -> Result<Decider, Denial> {
        let (planned, claim, elicitor, reason) = {
            let holds = tab.holds();
            let claim = holds.gate.claim(&gravest(writes).attempt.request);
            let planned = held_write::planned(&self.mask, holds.cause.as_ref(), writes);
            (planned, claim, holds.elicitor.clone(), holds.reason.clone())
        };
        let lapse = End::Answered(Answer::Void, Decider::Policy);
        if tab.hold() != Hold::Agent {
            return Err(why_not(&self.settings(), &tab.connection.place, planned.risk, lapse, ""));
        }
        let mut approval = PendingApproval::open(self, tab, &planned, elicitor, reason, self.offers_for(&claim))?;
        if matches!(approval.elicitor, Some(Elicitor::Repetition)) {
            tab.holds().for_client = Some((approval.asked.clone(), Instant::now()));
        }
        let stand = |now: &Activity| (now.documents, now.drives);
        let at_first = tab.engine.monitor().read(stand);
        let end = tokio::select! {
            biased;
            () = tab.engine.monitor().until(|now| (stand(now) != at_first).then_some(())) => lapse,
            end = approval.ended() => end,
        };
        tab.holds().for_client = None;
        match end {
            End::Answered(Answer::Yes, by) => Ok(by),
            end => Err(why_not(&self.settings(), &tab.connection.place, planned.risk, end, &approval.note())),
        }
    }

    fn release_all(self: &Arc<Self>, tab: &Arc<AgentTab>, writes: Vec<Waiting>, by: Decider) {
        tab.holds().note_decision(gravest(&writes).kind, Decision::Approved, by);
        let mut sent = Vec::new();
        for Waiting { mut write, attempt, kind, .. } in writes {
            tab.holds().gate.note_approved(&attempt, by, &mut self.policy().refusals);
            // If the page has given this one up and has tried again, that try goes in its place.
            while tab.engine.monitor().read(|now| now.record.has_given_up(&write)) {
                let is_retry = |later: &mut Waiting| {
                    let is_alike = later.kind == kind && later.attempt.request.shape() == attempt.request.shape();
                    later.attempt.is_copy_of(&attempt) || is_alike && !kind.is_grave()
                };
                let Some(retry) = tab.holds().queue.extract_if(.., is_retry).next() else { break };
                drop_write(tab, &std::mem::replace(&mut write, retry.write), retry.attempt, false);
            }
            release(tab, &write, By::Person(by));
            if !tab.holds().gate.is_draft(&attempt) {
                sent.push(attempt.request.shape());
            }
        }
        // What came while the question stood was not in it. It gets a question of its own if it cannot be undone, or if it may
        // be the page's second try.
        let is_covered = |later: &mut Waiting| {
            later.may_be_second_try = sent.contains(&later.attempt.request.shape());
            !later.kind.is_grave() && !later.may_be_second_try
        };
        let covered: Vec<_> = tab.holds().queue.extract_if(.., is_covered).collect();
        for waiting in covered {
            self.rule(tab, waiting.write, waiting.attempt);
        }
    }

    fn drop_all(&self, tab: &AgentTab, mut writes: Vec<Waiting>, Denial { error, decision, by }: Denial) {
        writes.append(&mut tab.holds().queue);
        let Waiting { attempt, kind, .. } = gravest(&writes);
        let error = held_write::refusal(&self.mask, attempt, error);
        tab.holds().note_decision(*kind, decision, by);
        tab.holds().refusal = Some(error);
        for Waiting { write, attempt, .. } in writes {
            tab.holds().gate.note_refused(&attempt, decision == Decision::Denied, &mut self.policy().refusals);
            drop_write(tab, &write, attempt, true);
        }
    }
}

fn release(tab: &AgentTab, write: &HeldWrite, by: By) {
    tab.holds().allowed_by = Some(by);
    tab.engine.monitor().update(|now| {
        let is_made_anew = now.record.note_released(write.id) && write.sender == Sender::Navigation;
        if write.is_in_script || is_made_anew {
            now.traffic.expect_release(Instant::now());
        }
    });
    tab.engine.decide(write.id, Verdict::Go);
}

fn drop_write(tab: &AgentTab, write: &HeldWrite, attempt: Attempt, is_news: bool) {
    tab.engine.monitor().update(|now| now.record.note_dropped(write, attempt.request, is_news, Instant::now()));
    tab.engine.decide(write.id, Verdict::Drop);
}
