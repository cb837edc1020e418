//! One browser of a batch: it takes rows until there are none, and decides what becomes of each.

mod evidence;
mod outage;
mod sign_in;

use std::sync::Arc;
use std::time::Duration;

use pillion_model::{Code, Error, Reader, Result, hide_in_prose};
use pillion_session::{AgentTab, Session};
use serde_json::Map;
use tokio::time::{Instant, sleep, timeout};

use self::sign_in::Login;
use super::Batch;
use super::journal::{JournalEntry, RowResult, RowState, Status};
use super::queue::QueuedRow;
use super::row::{Fault, Halt, RowRun};

/// A tab is replaced after this many rows, so that what its pages leak does not pile up.
const ROWS_PER_TAB: u32 = 250;
const MAX_CRASHES: u32 = 5;
const FIRST_BACK_OFF: Duration = Duration::from_secs(1);
const MAX_BACK_OFF: Duration = Duration::from_secs(60);
const EVIDENCE_PATIENCE: Duration = Duration::from_secs(10);

pub struct Worker<'a> {
    batch: &'a Batch,
    session: &'a Arc<Session>,
    tab: Option<Arc<AgentTab>>,
    rows_in_tab: u32,
    has_worked: bool,
    login: Login,
}

/// How an attempt at a row has stopped.
struct Stop {
    /// `None` for a bot check.
    error: Option<Error>,
    fault: Fault,
    began: Instant,
    /// Whether the row had never been tried.
    is_new: bool,
}

fn back_off(failures: u32) -> Duration {
    FIRST_BACK_OFF.saturating_mul(1 << failures.min(16)).min(MAX_BACK_OFF)
}

/// Whether another try could go otherwise.
fn is_transient(code: Code) -> bool {
    use Code::{
        ApprovalUnavailable, Disabled, InvalidArgument, OriginBlocked, PathBlocked, SecretUnavailable, TooLarge,
    };
    !matches!(
        code,
        ApprovalUnavailable | Disabled | InvalidArgument | OriginBlocked | PathBlocked | SecretUnavailable | TooLarge
    )
}

/// An error, for a row's result.
fn wording(step: Option<usize>, error: &Error) -> String {
    let step = step.map(|step| format!("Step {step}: ")).unwrap_or_default();
    let without_ref = |line: &String| line.split(" [e").next().unwrap_or_default().to_owned();
    let listing = error.listing.iter().map(without_ref).collect::<Vec<_>>().join("; ");
    let listing = if listing.is_empty() { listing } else { format!(" The page has: {listing}.") };
    format!("{}: {step}{}{listing}", error.code.name(), error.message.words_for(Reader::Results))
}

impl<'a> Worker<'a> {
    pub fn new(batch: &'a Batch, session: &'a Arc<Session>) -> Self {
        Self { batch, session, tab: None, rows_in_tab: 0, has_worked: false, login: Login::default() }
    }

    /// The error says why this worker has no browser. The others go on.
    pub async fn work(mut self) -> Result<()> {
        let (batch, queue) = (self.batch, &self.batch.queue);
        // The browser comes first. A full Grid may keep a worker waiting, and the others can do its rows meanwhile.
        while queue.closed.run_until_cancelled(self.ready()).await.transpose()?.is_some()
            && let Some(job) = queue.next().await
        {
            let Some(_turn) = queue.closed.run_until_cancelled(batch.await_site()).await else { break };
            match queue.closed.run_until_cancelled(self.signed_in_tab(job.row)).await {
                Some(Ok(Some(tab))) => self.attempt(job, tab).await,
                Some(ended) => {
                    queue.put_back(job, Duration::ZERO);
                    return ended.map(drop);
                }
                None => break,
            }
        }
        Ok(())
    }

    /// A tab in a browser that lives. A worker that has never had one gives up soon, since the settings are then wrong.
    async fn ready(&mut self) -> Result<Arc<AgentTab>> {
        let mut failures = 0;
        loop {
            match self.open().await {
                Ok(tab) => return Ok(tab),
                Err(error) if error.code == Code::Paused => {
                    self.batch.progress.note_once("A browser is paused, and runs no row until you hand it back.");
                }
                Err(error) if error.code == Code::NoFreeSlot || error.code == Code::Stopped => return Err(error),
                Err(error) if self.session.was_turned_out() || failures >= if self.has_worked { 10 } else { 2 } => {
                    return Err(error);
                }
                Err(error) => failures += u32::from(error.code != Code::Timeout),
            }
            self.session.forget_lost_browsers();
            sleep(back_off(failures) / 8).await;
        }
    }

    async fn open(&mut self) -> Result<Arc<AgentTab>> {
        self.session.check_not_stopped()?;
        if self.session.was_turned_out() {
            return Err(Code::BrowserUnavailable.because("Its slot was released."));
        }
        // A pause that has lost its tab gets another here, in which the person can hand back.
        self.session.revive().await?;
        self.session.take_notes();
        self.session.check_not_paused()?;
        match self.tab.clone().filter(|tab| tab.is_open() && self.rows_in_tab < ROWS_PER_TAB) {
            Some(tab) => Ok(tab),
            None => self.renew().await,
        }
    }

    /// Closing a page is the one sure way to end what it might still send.
    async fn renew(&mut self) -> Result<Arc<AgentTab>> {
        self.tab = None;
        let (old, tab) = (self.session.tabs(), self.session.open_tab().await?);
        for old in old {
            _ = self.session.close_tab(&old).await;
        }
        // Which slot this is matters to an agent only. What is wrong with a slot matters to the user too.
        for note in self.session.take_notes().iter().filter(|_| !self.has_worked) {
            self.batch.progress.note_once(&note.for_terminal());
        }
        self.session.take_arrivals();
        self.session.take_closed();
        (self.tab, self.rows_in_tab, self.has_worked) = (Some(tab.clone()), 0, true);
        Ok(tab)
    }

    async fn attempt(&mut self, job: QueuedRow, tab: Arc<AgentTab>) {
        let (batch, row) = (self.batch, job.row);
        let tasks = batch.input.flow.tasks(&batch.input.columns, &batch.input.row(row).cells, &batch.settings);
        let mut attempt = RowRun::new(batch, self.session, tab, row);
        let (began, is_new) = (Instant::now(), batch.journal.state(row) == RowState::Untouched);
        let mut tasks = match tasks {
            Ok(tasks) => tasks,
            Err(error) => return self.end(row, Status::Failed, Some(wording(None, &error)), &mut attempt).await,
        };
        self.rows_in_tab += 1;
        batch.files.forget_evidence(row);
        let (error, fault) = match attempt.run(&mut tasks).await {
            Ok(()) => {
                self.note_success(row);
                self.end(row, Status::Done, None, &mut attempt).await;
                self.tab.take_if(|_| self.session.tabs().len() > 1);
                return;
            }
            Err(Halt::Closed) => return,
            Err(Halt::Journal(error)) => return batch.abort(format!("{error:#}.")),
            Err(Halt::Rehearsed(why, risk)) => {
                batch.progress.note_rehearsal(row, risk);
                self.note_success(row);
                self.tab = None;
                let error = format!("Dry run: stopped at step {}, since {why}.", attempt.step);
                return self.end(row, Status::Skipped, Some(error), &mut attempt).await;
            }
            Err(Halt::BotCheck) => (None, Fault::Other),
            Err(Halt::SignedOut) => (
                Some(Code::NotCommitted.because("The browser is signed out: the site asks for a sign-in.")),
                Fault::SignedOut,
            ),
            Err(Halt::Error(_)) if attempt.check_for_bot().await.is_err() => (None, Fault::Other),
            Err(Halt::Error(error)) => {
                let fault = timeout(EVIDENCE_PATIENCE, attempt.fault(&tasks, &error)).await.unwrap_or(Fault::Other);
                (Some(error), fault)
            }
        };
        self.fail(job, Stop { error, fault, began, is_new }, attempt).await;
    }

    fn note_success(&mut self, row: usize) {
        self.batch.health.note_done(row);
        self.login.fruitless = 0;
    }

    /// Looks whether the site is at fault, and waits until it no longer is. Returns whether it was.
    async fn is_excused(&mut self, job: &mut QueuedRow, stop: &Stop) -> bool {
        match stop.fault {
            Fault::SignedOut => self.meet_sign_out(job).await,
            Fault::Down | Fault::NoForm => self.outlast_outage(job.row, stop.fault, stop.began).await,
            Fault::Step | Fault::Other => false,
        }
    }

    async fn fail(&mut self, mut job: QueuedRow, stop: Stop, mut attempt: RowRun<'_>) {
        let (batch, error) = (self.batch, &stop.error);
        let code = error.as_ref().map(|error| error.code);
        let crashed =
            attempt.tab.connection.link.why_ended().is_some() || attempt.tab.engine.monitor().read(|now| now.crashed);
        if crashed {
            attempt.note_crash();
        }
        // The last row's page may ask whether to leave it.
        let blameless = crashed
            || code == Some(Code::Paused)
            || code == Some(Code::DialogOpen) && attempt.step == 1 && self.rows_in_tab > 1;
        let mut complaints = String::new();
        if crashed {
            self.tab = None;
        } else {
            complaints =
                timeout(EVIDENCE_PATIENCE, self.keep_evidence(job.row, &attempt.tab)).await.unwrap_or_default();
            _ = timeout(EVIDENCE_PATIENCE, self.renew()).await;
        }
        let said = match error {
            Some(error) if error.code == Code::NotCommitted && attempt.has_words_of_site() => {
                wording(Some(attempt.step), error)
            }
            Some(error) => wording(Some(attempt.step), error) + &complaints,
            None => format!("CAPTCHA: Step {}: The page shows a bot check, and pillion solves none.", attempt.step),
        };
        attempt.remove_tripwire().await;
        let status = if batch.options.dry_run { Status::Failed } else { attempt.status_of_failure() };
        self.note_fault(&stop, &attempt);
        let is_unsent = status == Status::Failed || status == Status::Rejected && stop.fault == Fault::SignedOut;
        if is_unsent {
            // This stands as the row's result if the batch is stopped before its next try.
            let status = if error.is_some() { Status::Failed } else { Status::Skipped };
            self.record(job.row, RowResult { status, error: Some(said.clone()), outputs: Map::new() }).await;
            if !crashed && self.is_excused(&mut job, &stop).await {
                return batch.queue.put_back(job, Duration::ZERO);
            }
        }
        *(if blameless { &mut job.crashes } else { &mut job.failures }) += 1;
        let may_pass = job.crashes <= MAX_CRASHES && code.is_some_and(is_transient);
        match status {
            Status::Uncertain => {
                self.end(job.row, status, Some(format!("{said} The row may have been submitted.")), &mut attempt).await
            }
            Status::Rejected => self.end(job.row, status, Some(said.clone()), &mut attempt).await,
            _ if may_pass && job.failures <= batch.options.retries => {
                batch.queue.put_back(job, if blameless { Duration::ZERO } else { back_off(job.failures - 1) })
            }
            _ if may_pass && job.failures == batch.options.retries + 1 && batch.options.retries > 0 => {
                batch.queue.put_last(job)
            }
            _ => {
                let status = if error.is_some() { Status::Failed } else { Status::Skipped };
                self.end(job.row, status, Some(said.clone()), &mut attempt).await
            }
        }
        if !is_unsent && stop.fault == Fault::Down {
            self.outlast_outage(job.row, stop.fault, stop.began).await;
        }
        match (error, stop.fault) {
            (Some(error), _) if error.code == Code::ApprovalUnavailable => {
                batch.note_refusal(wording(Some(attempt.step), error))
            }
            (Some(error), Fault::Step | Fault::NoForm) if stop.is_new && !crashed => {
                let said = hide_in_prose(&self.session.mask().apply(&said));
                batch.note_failed_step(job.row, attempt.step, error.code, &said);
            }
            _ => {}
        }
    }

    fn note_fault(&mut self, stop: &Stop, attempt: &RowRun<'_>) {
        let health = &self.batch.health;
        match stop.fault {
            Fault::SignedOut => {}
            Fault::Down if attempt.met_busy_server() => health.note_busy(),
            Fault::Down => health.unreached.update(|count| count + usize::from(stop.is_new)),
            Fault::NoForm | Fault::Step | Fault::Other => {
                health.note_answer();
                self.login.fruitless = 0;
            }
        }
    }

    async fn record(&self, row: usize, mut outcome: RowResult) -> Option<RowResult> {
        outcome.error = outcome.error.map(|error| hide_in_prose(&self.session.mask().apply(&error)));
        let entry = JournalEntry::End { row, cells: self.batch.input.digest_of_row(row), outcome: outcome.clone() };
        if let Err(error) = self.batch.journal.sync(&entry).await {
            self.batch.abort(format!("{error:#}."));
            return None;
        }
        Some(outcome)
    }

    async fn end(&self, row: usize, status: Status, error: Option<String>, attempt: &mut RowRun<'_>) {
        attempt.tripwire.remove();
        let is_still_open =
            status != Status::Done && attempt.status_of_failure() == Status::Uncertain && !self.batch.options.dry_run;
        let status = if is_still_open { Status::Uncertain } else { status };
        let outputs = std::mem::take(&mut attempt.outputs);
        if let Some(outcome) = self.record(row, RowResult { status, error, outputs }).await {
            self.batch.conclude(row, &outcome);
        }
    }
}
