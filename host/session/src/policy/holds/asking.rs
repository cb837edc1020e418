//! Putting held writes to the person, whether or not a call is running.

use std::sync::Arc;
use std::time::Duration;

use pillion_model::decision::{Decider, Decision};
use pillion_model::gate::By;
use pillion_page::activity::{Activity, Hold};
use pillion_wire::question::{Answer, Subject};
use tokio::time::{Instant, sleep};

use super::{Waiting, drop_write, release, wording};
use crate::policy::PendingApproval;
use crate::policy::asked::End;
use crate::policy::elicitation::Elicitor;
use crate::policy::refusals::{Refusal, why_not};
use crate::session::{Session, Tab};

/// Writes that come this close together share a question.
const BURST: Duration = Duration::from_millis(100);

impl Session {
    pub(super) async fn ask_about_writes(self: Arc<Self>, tab: Arc<Tab>) {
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

    /// Returns where the person has said yes.
    async fn ask(self: &Arc<Self>, tab: &Arc<Tab>, writes: &[Waiting]) -> Result<Decider, Refusal> {
        let (planned, claim, elicitor, reason) = {
            let holds = tab.holds();
            let claim = holds.gate.claim(&gravest(writes).attempt.request);
            (wording::planned(self, holds.cause.as_ref(), writes), claim, holds.elicitor.clone(), holds.reason.clone())
        };
        let lapse = End::Answered((Answer::Void, Decider::Policy));
        if tab.hold() != Hold::Agent {
            return Err(why_not(self, tab, planned.risk, lapse, ""));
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
            End::Answered((Answer::Yes, by)) => Ok(by),
            end => Err(why_not(self, tab, planned.risk, end, &approval.note())),
        }
    }

    fn release_all(self: &Arc<Self>, tab: &Arc<Tab>, writes: Vec<Waiting>, by: Decider) {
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
            sent.extend((!tab.holds().gate.is_draft(&attempt)).then(|| attempt.request.shape()));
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

    fn drop_all(&self, tab: &Tab, mut writes: Vec<Waiting>, Refusal { error, decision, by }: Refusal) {
        writes.append(&mut tab.holds().queue);
        let Waiting { attempt, kind, .. } = gravest(&writes);
        let error = wording::refusal(self, attempt, error);
        tab.holds().note_decision(*kind, decision, by);
        tab.holds().refusal = Some(error);
        for Waiting { write, attempt, .. } in writes {
            tab.holds().gate.note_refused(&attempt, decision == Decision::Denied, &mut self.policy().refusals);
            drop_write(tab, &write, attempt, true);
        }
    }
}

/// The first of the gravest kind.
pub(super) fn gravest(writes: &[Waiting]) -> &Waiting {
    writes.iter().rev().max_by_key(|waiting| waiting.kind).expect("a question is about some write")
}
