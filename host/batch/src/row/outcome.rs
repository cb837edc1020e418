//! What a row's steps are meant to send, and waiting for what comes of that.

use std::time::Duration;

use pillion_model::{Code, Expectation, Reason, Risk};
use pillion_page::{FrameId, Limits, Press, Trace, Turn};
use pillion_tools::flow::{StepWork, Task};

use super::{Halt, RowRun, in_turn};
use crate::input::BatchInput;

impl RowRun<'_> {
    /// The places in `later` of the expectations that follow an input in its tab, and that hold already.
    pub(super) async fn expectations_that_hold(&self, later: &[Task]) -> Vec<usize> {
        let follows =
            |task: &&Task| task.is_dialog() || !task.might_commit() && !matches!(task.work, StepWork::Switch { .. });
        let mut places = Vec::new();
        for (place, task) in later.iter().take_while(follows).enumerate() {
            if let Some(condition) = task.expectation()
                && in_turn(self.session, &self.tab, async |turn, _| turn.holds(condition).await).await
            {
                places.push(place);
            }
        }
        places
    }

    /// Waits for what is still on its way, which leaving would cut off. A page may also send a while after its click.
    pub(super) async fn leave_page(&mut self, goes_to_other_tab: bool) -> Result<(), Halt> {
        if !std::mem::take(&mut self.has_given_input) && !self.standing.is_exposed() {
            return Ok(());
        }
        let Limits { action, navigation, .. } = self.batch.settings.limits;
        let to_send = if self.standing.awaits_write() && !self.batch.options.dry_run { action } else { Duration::ZERO };
        self.await_receipts(to_send, navigation).await?;
        self.stop_at_refusal()?;
        // A pop-up may close itself once its work is done, but the browser must live.
        self.tab.connection.link.why_ended().map_or(Ok(()), Err)?;
        if self.batch.options.dry_run {
            return Ok(());
        }
        let is_late = self.tab.engine.monitor().read(|now| now.is_navigating(&FrameId::Top));
        match self.standing.objection(goes_to_other_tab) {
            Some(why) => Err(Code::NotCommitted.because(why).into()),
            None if is_late => Err(Code::NotCommitted.because("The next page did not come.").into()),
            None => Ok(()),
        }
    }

    pub(super) fn note_blocked_write(&mut self, trace: &Trace) {
        let blocked = trace.receipts.iter().filter(|receipt| receipt.reason == Reason::Blocked);
        self.blocked_write = self.blocked_write.take().or_else(|| blocked.filter_map(|it| it.request.clone()).next());
    }

    pub(super) fn stop_at_refusal(&self) -> Result<(), Halt> {
        match (&self.blocked_write, self.standing.refusal()) {
            (Some(request), _) if self.batch.options.dry_run => {
                Err(Halt::Rehearsed(format!("{request} was blocked"), Risk::None))
            }
            (_, Some(refusal)) => Err(Code::NotCommitted.because(refusal).into()),
            _ => Ok(()),
        }
    }

    /// What a step that has been done was meant to send.
    pub(super) fn expectation_of(&self, is_marked: bool, is_last: bool, turn: &mut Turn) -> Expectation {
        let BatchInput { collects, has_marks, .. } = self.batch.input;
        let (press, Trace { risk, permitted, submitted, .. }) = (turn.last_press(), turn.trace_mut());
        let is_risky = *risk > Some(Risk::Routine);
        let looks_it = match collects && !has_marks {
            // Its forms may only look something up.
            true => *submitted || is_risky && (press == Press::Posts || *risk > Some(Risk::Submit)),
            false => is_risky || is_last && !collects && !self.has_downloaded(),
        };
        // Once the site has taken a write, a later step may only close a message or go back to a list.
        let is_more = *submitted || press >= if has_marks { Press::WithValues } else { Press::Button };
        if *permitted && is_marked {
            Expectation::Commit
        } else if *permitted && looks_it && (is_more || !self.standing.has_accepted) {
            Expectation::Submission
        } else {
            Expectation::None
        }
    }

    /// Takes the receipts of what has happened since the last step.
    pub(super) async fn await_receipts(&mut self, to_send: Duration, to_answer: Duration) -> anyhow::Result<()> {
        let wait = in_turn(self.session, &self.tab, async |turn, _| {
            turn.await_outcome(to_send, to_answer).await;
            turn.take_trace()
        });
        let trace = self.watching(wait).await?;
        self.note_blocked_write(&trace);
        self.standing.note_receipts(&trace.receipts, false);
        Ok(())
    }

    pub(super) fn has_downloaded(&self) -> bool {
        self.tab.engine.monitor().read(|now| now.downloads_begun != self.downloads)
    }
}
