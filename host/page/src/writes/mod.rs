//! What an action has sent and what came of it, and waiting while the person is asked about a write that the browser holds.

pub(crate) mod evidence;
pub(crate) mod receipt;

use std::time::Duration;

use pillion_model::{Code, Result};

use crate::Turn;

impl Turn<'_> {
    pub fn is_holding(&self) -> bool {
        self.monitor().read(|now| now.record.is_holding())
    }

    /// Returns whether the person has answered while the call could wait.
    pub(crate) async fn await_answer(&self) -> Result<bool> {
        match self.in_browser(self.call.policy.await_held_writes()).await {
            Err(error) if error.code == Code::ApprovalPending => Ok(false),
            answer => answer.map(|()| true),
        }
    }

    /// Fails if a write still waits for the person, or has been dropped.
    pub(crate) async fn check_writes(&self) -> Result<()> {
        if self.is_holding() {
            self.in_browser(self.call.policy.await_held_writes()).await?;
        }
        self.call.policy.take_refusal().map_or(Ok(()), Err)
    }

    /// Comes before an action and after it. A write that has waited gets its effects waited for too.
    pub async fn settle_writes(&mut self) -> Result<()> {
        let was_holding = self.is_holding() || std::mem::take(&mut self.page.has_left_write_waiting);
        let checked = self.check_writes().await;
        self.page.has_left_write_waiting = self.is_holding();
        checked?;
        if was_holding {
            self.await_sent_writes(Duration::from_millis(200), self.call.limits.action).await;
            self.await_arrival().await?;
        }
        Ok(())
    }

    /// What became of its held writes outranks an action's own outcome, which may only be the page's answer to that.
    pub async fn outcome_with_writes(&mut self, outcome: Result<()>) -> Result<()> {
        if outcome.as_ref().is_err_and(|error| !error.code.is_of_the_page()) {
            return outcome;
        }
        self.settle_writes().await.and(outcome)
    }

    /// For a reply that an open question or a dropped write has not failed.
    pub fn mention_held_writes(&mut self) {
        if let Some(refusal) = self.call.policy.take_refusal() {
            self.page.receipts.push(refusal.for_agent());
        }
        if self.is_holding() {
            self.page.has_left_write_waiting = true;
            self.say_once(
                "A write of the page waits for the user's approval. browser_wait_for_user waits for that.".into(),
            );
        }
    }
}
