//! An open approval. It may outlive the call that asked for it, and is withdrawn when it is dropped.

use std::sync::{Arc, Weak};

use pillion_model::{Decider, Risk, for_the_record, quote, shorten};
use pillion_page::PlannedAction;
use pillion_wire::{Answer, AnswerNote, Question};
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::offers::GrantOffer;
use super::{AgentTab, Session};
use crate::rules::elicitation::{self, Elicitor};
use crate::rules::refusals::{Denial, End, unavailable};
use crate::{Intent, LoggedEvent, RecentActivity, audit};

const MAX_CLAIM_CHARS: usize = 160;

pub struct PendingApproval {
    pub planned: PlannedAction,
    pub asked: Asked,
    pub reason: Option<String>,
    /// How it is asked, if not in the pill or the console alone.
    pub elicitor: Option<Elicitor>,
    pub asked_at: Instant,
    /// After this not even a yes counts.
    expires: Instant,
    /// With the person's note.
    end: watch::Receiver<Option<(End, String)>>,
    _withdrawal: DropGuard,
}

impl Session {
    /// The client, if it is to ask the person. Fails if nobody can.
    fn way_to_person(
        &self,
        tab: &AgentTab,
        risk: Risk,
        elicitor: Option<Elicitor>,
    ) -> Result<Option<Elicitor>, Denial> {
        // The client is nearer to the person than a console that nobody has open.
        let is_seen = tab.connection.place.has_window() || crate::control::is_watched() && self.reaches_person(tab);
        let elicitor = if is_seen { None } else { elicitor };
        let why = if self.settings().unattended {
            "the setting unattended says that nobody is there"
        } else if elicitor.is_none() && !self.reaches_person(tab) {
            "this browser has no window, and this client cannot ask them"
        } else {
            return Ok(elicitor);
        };
        Err(unavailable(&self.settings(), &tab.connection.place, risk, why))
    }
}

impl PendingApproval {
    pub(crate) fn open(
        session: &Arc<Session>,
        tab: &Arc<AgentTab>,
        planned: &PlannedAction,
        elicitor: Option<Elicitor>,
        reason: Option<String>,
        offers: Vec<GrantOffer>,
    ) -> Result<Self, Denial> {
        let elicitor = session.way_to_person(tab, planned.risk, elicitor)?;
        let place = planned.url.starts_with("http").then(|| format!("On {}", for_the_record(&planned.url)));
        // The model may have been fooled, so its words come last, quoted and as its own.
        let claim =
            reason.as_ref().map(|reason| format!("The agent's reason: {}", quote(&shorten(reason, MAX_CLAIM_CHARS))));
        let lines = std::iter::once(&planned.act).chain(&place).chain(&planned.details).chain(&claim);
        let mut question = Question {
            id: 0,
            subject: planned.subject,
            title: format!("wants to {}", planned.risk.verb()),
            lines: lines.map(|line| session.mask().apply(line)).collect(),
            yes: "Approve".into(),
            no: "Deny".into(),
            offers: offers.iter().map(|offer| offer.label.into()).collect(),
            near: planned.near.map(|point| (point.x, point.y)),
        };
        let mut answered = session.policy().open_question(&tab.id, &mut question);
        let id = question.id;
        tokio::spawn(session.keep_evidence(tab, "approval"));
        let asked_at = Instant::now();
        let (expires, withdrawn) = (asked_at + session.settings().approval_timeout, CancellationToken::new());
        match elicitor.clone() {
            None => tab.engine.ask(question.clone()),
            Some(Elicitor::Repetition) => {}
            Some(Elicitor::Request(peer)) => {
                let (session, asking) = (session.clone(), elicitation::ask(peer, question.clone(), withdrawn.clone()));
                let ended = withdrawn.clone();
                tokio::spawn(async move {
                    let (answer, remark) = asking.await;
                    // A question that is taken off the client's screen gives a void answer, which is not the client's.
                    if !ended.is_cancelled() {
                        session.policy().answer(id, answer, Decider::Client, remark);
                    }
                });
            }
        }
        let asked = Asked::new(session, tab, question, Intent::of(planned, session.mask()));
        let (sender, end) = watch::channel(None);
        let (engine, ended, recorder) = (tab.engine.clone(), withdrawn.clone(), asked.clone());
        let session = Arc::downgrade(session);
        tokio::spawn(async move {
            let (end, AnswerNote { offer, note }) = tokio::select! {
                biased;
                Ok(answer) = &mut answered => answer,
                () = ended.cancelled() => (End::Withdrawn, AnswerNote::default()),
                () = sleep_until(expires) => (End::TimedOut, AnswerNote::default()),
            };
            drop(answered);
            recorder.record(end, None);
            let offer = offer.and_then(|at| offers.into_iter().nth(at));
            if let (End::Answered(Answer::Yes, by), Some(offer), Some(session)) = (end, offer, session.upgrade()) {
                session.take_offer(offer, by);
            }
            sender.send_replace(Some((end, note)));
            ended.cancel();
            engine.withdraw(id);
        });
        let _withdrawal = withdrawn.drop_guard();
        Ok(Self { planned: planned.clone(), asked, reason, elicitor, asked_at, expires, end, _withdrawal })
    }

    /// None while it is open.
    pub(crate) fn end(&self) -> Option<End> {
        self.end.borrow().as_ref().map(|(end, _)| *end)
    }

    pub(crate) fn note(&self) -> String {
        self.end.borrow().as_ref().map(|(_, note)| note.clone()).unwrap_or_default()
    }

    pub(crate) async fn ended(&mut self) -> End {
        _ = self.end.wait_for(Option::is_some).await;
        self.end().unwrap_or(End::Withdrawn)
    }

    pub(crate) fn has_expired(&self) -> bool {
        Instant::now() > self.expires
    }
}

/// A question that has been put to the person. It keeps neither its session nor its tab alive, since they hold it.
#[derive(Clone)]
pub struct Asked {
    pub question: Question,
    intent: Intent,
    session: Weak<Session>,
    recent: Arc<RecentActivity>,
    tab: String,
}

impl Asked {
    pub(crate) fn new(session: &Arc<Session>, tab: &AgentTab, question: Question, intent: Intent) -> Self {
        let (session, recent) = (Arc::downgrade(session), tab.connection.recent.clone());
        Self { question, intent, session, recent, tab: tab.id.clone() }
    }

    /// The agent may come for the answer much later or never, so this does not wait for the action's own line.
    pub(crate) fn record(&self, end: End, cause: Option<&'static str>) {
        let Some(session) = self.session.upgrade() else { return };
        let (decision, by) = end.decision();
        let answer = audit::QuestionEnd { intent: self.intent.clone(), decision, by, cause };
        session.record_in(&self.recent, Some(&self.tab), LoggedEvent::Answer(answer));
    }

    /// From a client that asks between two tries of a call. It goes on showing a question whose time has run out.
    pub fn hear_client(&self, (answer, remark): (Answer, AnswerNote)) {
        let Some(session) = self.session.upgrade() else { return };
        let was_open = session.policy().answer(self.question.id, answer, Decider::Client, remark);
        if !was_open && answer != Answer::Void {
            let cause = "the question was no longer open, so this did not count";
            self.record(End::Answered(answer, Decider::Client), Some(cause));
        }
    }
}
