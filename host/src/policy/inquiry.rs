//! An open approval. It may outlive the call that asked for it, and is withdrawn when it is dropped.

use std::sync::Arc;

use pillion_model::origins::for_the_record;
use pillion_model::text::{quote, shorten};
use pillion_page::gate::Deed;
use pillion_wire::question::Question;
use tokio::sync::watch;
use tokio::time::{Instant, timeout_at};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::Verdict;
use super::elicitation::{self, Elicitor};
use crate::session::{Session, Tab};

const MAX_CLAIM_CHARS: usize = 160;

pub struct Inquiry {
    pub deed: Deed,
    pub question: Question,
    pub reason: Option<String>,
    /// How it is asked, if not in the pill or the console alone.
    pub elicitor: Option<Elicitor>,
    pub asked_at: Instant,
    /// After this not even a yes counts.
    expires: Instant,
    answer: watch::Receiver<Option<Verdict>>,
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
        let answered = session.policy().open_question(&tab.id, &mut question);
        let id = question.id;
        tokio::spawn(session.keep_evidence(tab, "approval"));
        let asked_at = Instant::now();
        let (expires, withdrawn) = (asked_at + session.settings().approval_timeout, CancellationToken::new());
        match elicitor.clone() {
            None => tab.engine.ask(question.clone()),
            Some(Elicitor::Repetition) => {}
            Some(Elicitor::Request(peer)) => {
                let (session, asking) = (session.clone(), elicitation::ask(peer, question.clone(), withdrawn.clone()));
                tokio::spawn(async move {
                    let answer = asking.await;
                    session.policy().answer(id, answer, super::BY_CLIENT);
                });
            }
        }
        let (sender, answer) = watch::channel(None);
        let (engine, ended) = (tab.engine.clone(), withdrawn.clone());
        tokio::spawn(async move {
            if let Some(Ok(Ok(answer))) = ended.run_until_cancelled(timeout_at(expires, answered)).await {
                sender.send_replace(Some(answer));
            }
            ended.cancel();
            engine.withdraw(id);
        });
        Self {
            deed: deed.clone(),
            question,
            reason,
            elicitor,
            asked_at,
            expires,
            answer,
            _withdrawal: withdrawn.drop_guard(),
        }
    }

    pub fn is_answered(&self) -> bool {
        self.answer.borrow().is_some()
    }

    /// `None` means that the time for an answer has run out.
    pub async fn answer(&mut self) -> Option<Verdict> {
        let answer = *self.answer.wait_for(Option::is_some).await.ok()?;
        answer.filter(|_| Instant::now() <= self.expires)
    }
}
