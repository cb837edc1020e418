//! An open approval. It may outlive the call that asked for it, and is withdrawn when it is dropped.

use std::sync::Arc;

use pillion_model::origins::for_the_record;
use pillion_model::text::{quote, shorten};
use pillion_page::gate::Deed;
use pillion_wire::question::Question;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::asked::{Asked, End, intent_of};
use super::elicitation::{self, Elicitor};
use crate::session::{Session, Tab};

const MAX_CLAIM_CHARS: usize = 160;

pub struct Inquiry {
    pub deed: Deed,
    pub asked: Asked,
    pub reason: Option<String>,
    /// How it is asked, if not in the pill or the console alone.
    pub elicitor: Option<Elicitor>,
    pub asked_at: Instant,
    /// After this not even a yes counts.
    expires: Instant,
    end: watch::Receiver<Option<End>>,
    _withdrawal: DropGuard,
}

impl Inquiry {
    pub fn open(
        session: &Arc<Session>,
        tab: &Arc<Tab>,
        deed: &Deed,
        elicitor: Option<Elicitor>,
        reason: Option<String>,
    ) -> Self {
        let place = deed.url.starts_with("http").then(|| format!("On {}", for_the_record(&deed.url)));
        // The model may have been fooled, so its words come last, quoted and as its own.
        let claim =
            reason.as_ref().map(|reason| format!("The agent's reason: {}", quote(&shorten(reason, MAX_CLAIM_CHARS))));
        let lines = std::iter::once(&deed.act).chain(&place).chain(&deed.details).chain(&claim);
        let mut question = Question {
            id: 0,
            subject: deed.subject,
            title: format!("wants to {}", deed.risk.verb()),
            lines: lines.map(|line| session.mask().apply(line)).collect(),
            yes: "Approve".into(),
            no: "Deny".into(),
            near: deed.near.map(|point| (point.x, point.y)),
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
                    let answer = asking.await;
                    // A question that is taken off the client's screen gives a void answer, which is not the client's.
                    if !ended.is_cancelled() {
                        session.policy().answer(id, answer, super::BY_CLIENT);
                    }
                });
            }
        }
        let asked = Asked::new(session, tab, question, intent_of(deed, session.mask()));
        let (sender, end) = watch::channel(None);
        let (engine, ended, recorder) = (tab.engine.clone(), withdrawn.clone(), asked.clone());
        tokio::spawn(async move {
            let end = tokio::select! {
                biased;
                answer = &mut answered => answer.map_or(End::Withdrawn, End::Answered),
                () = ended.cancelled() => End::Withdrawn,
                () = sleep_until(expires) => End::TimedOut,
            };
            drop(answered);
            recorder.record(end, None);
            sender.send_replace(Some(end));
            ended.cancel();
            engine.withdraw(id);
        });
        Self {
            deed: deed.clone(),
            asked,
            reason,
            elicitor,
            asked_at,
            expires,
            end,
            _withdrawal: withdrawn.drop_guard(),
        }
    }

    /// None while it is open.
    pub(super) fn end(&self) -> Option<End> {
        *self.end.borrow()
    }

    pub(super) async fn ended(&mut self) -> End {
        self.end.wait_for(Option::is_some).await.ok().and_then(|end| *end).unwrap_or(End::Withdrawn)
    }

    pub(super) fn has_expired(&self) -> bool {
        Instant::now() > self.expires
    }
}
