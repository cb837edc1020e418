//! One browser of a batch: it takes rows until there are none, and decides what becomes of each.

use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pillion_config::append_privately;
use pillion_model::{Code, Error, Reader, Result, brief, hide_in_address, hide_in_prose, hide_in_title};
use pillion_page::{Filter, Framing, Read, Report};
use pillion_session::{AgentTab, Session};
use serde_json::Map;
use tokio::time::{sleep, timeout};

use super::Batch;
use super::journal::{JournalEntry, RowResult, Status};
use super::queue::QueuedRow;
use super::row::{Halt, RowRun, in_turn};

/// A tab is replaced after this many rows, so that what its pages leak does not pile up.
const ROWS_PER_TAB: u32 = 250;
const MAX_QUOTED_ERRORS: usize = 3;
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

/// A page as a row's evidence has it.
fn snapshot_text(Report { location, said, content, more, .. }: Report) -> String {
    let mut lines = vec![hide_in_title(&location.title, &location.url), hide_in_address(&location.url)];
    lines.extend(content);
    lines.extend(said);
    if more.is_some_and(|more| more.starts_with("Cut: ")) {
        lines.push("The rest of the page is left out, since it is longer than max_reply_chars.".into());
    }
    lines.join("\n")
}

impl<'a> Worker<'a> {
    pub fn new(batch: &'a Batch, session: &'a Arc<Session>) -> Self {
        Self { batch, session, tab: None, rows_in_tab: 0, has_worked: false }
    }

    /// The error says why this worker has no browser. The others go on.
    pub async fn work(mut self) -> Result<()> {
        let queue = &self.batch.queue;
        // The browser comes first. A full Grid may keep a worker waiting, and the others can do its rows meanwhile.
        while queue.closed.run_until_cancelled(self.ready()).await.transpose()?.is_some()
            && let Some(job) = queue.next().await
        {
            match queue.closed.run_until_cancelled(self.ready()).await {
                Some(Ok(tab)) => self.attempt(job, tab).await,
                Some(Err(error)) => {
                    queue.put_back(job, Duration::ZERO);
                    return Err(error);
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
        let tasks = match tasks {
            Ok(tasks) => tasks,
            Err(error) => return self.end(row, Status::Failed, Some(wording(None, &error)), &mut attempt).await,
        };
        self.rows_in_tab += 1;
        batch.files.forget_evidence(row);
        let error = match attempt.run(tasks).await {
            Ok(()) => {
                self.end(row, Status::Done, None, &mut attempt).await;
                self.tab.take_if(|_| self.session.tabs().len() > 1);
                return;
            }
            Err(Halt::Closed) => return,
            Err(Halt::Journal(error)) => return batch.abort(format!("{error:#}.")),
            Err(Halt::Rehearsed(why, risk)) => {
                batch.progress.note_rehearsal(row, risk);
                self.tab = None;
                let error = format!("Dry run: stopped at step {}, since {why}.", attempt.step);
                return self.end(row, Status::Skipped, Some(error), &mut attempt).await;
            }
            Err(Halt::BotCheck) => None,
            Err(Halt::Error(error)) => attempt.check_for_bot().await.ok().map(|()| error),
        };
        self.fail(job, error, attempt).await;
    }

    /// `error` is `None` for a bot check.
    async fn fail(&mut self, mut job: QueuedRow, error: Option<Error>, mut attempt: RowRun<'_>) {
        let (batch, code) = (self.batch, error.as_ref().map(|error| error.code));
        let crashed =
            attempt.tab.connection.link.why_ended().is_some() || attempt.tab.engine.monitor().read(|now| now.crashed);
        if crashed {
            attempt.note_crash();
        }
        // The last row's page may ask whether to leave it.
        let blameless = crashed
            || code == Some(Code::Paused)
            || code == Some(Code::DialogOpen) && attempt.step == 1 && self.rows_in_tab > 1;
        *(if blameless { &mut job.crashes } else { &mut job.failures }) += 1;
        let has_tries =
            job.failures <= batch.options.retries && job.crashes <= MAX_CRASHES && code.is_some_and(is_transient);
        let mut complaints = String::new();
        if crashed {
            self.tab = None;
        } else {
            complaints =
                timeout(EVIDENCE_PATIENCE, self.keep_evidence(job.row, &attempt.tab)).await.unwrap_or_default();
            _ = timeout(EVIDENCE_PATIENCE, self.renew()).await;
        }
        let said = match &error {
            Some(error) if error.code == Code::NotCommitted && attempt.has_words_of_site() => {
                wording(Some(attempt.step), error)
            }
            Some(error) => wording(Some(attempt.step), error) + &complaints,
            None => format!("CAPTCHA: Step {}: The page shows a bot check, and pillion solves none.", attempt.step),
        };
        attempt.remove_tripwire().await;
        let status = if batch.options.dry_run { Status::Failed } else { attempt.status_of_failure() };
        if status == Status::Uncertain {
            self.end(job.row, status, Some(said + " The row may have been submitted."), &mut attempt).await;
        } else if status == Status::Rejected {
            self.end(job.row, status, Some(said), &mut attempt).await;
        } else if has_tries {
            // This stands as the row's result if the batch is stopped before its next try.
            self.record(job.row, RowResult { status: Status::Failed, error: Some(said), outputs: Map::new() }).await;
            batch.queue.put_back(job, if blameless { Duration::ZERO } else { back_off(job.failures - 1) });
        } else {
            self.end(job.row, if error.is_some() { Status::Failed } else { Status::Skipped }, Some(said), &mut attempt)
                .await;
        }
        if let Some(error) = error.filter(|error| error.code == Code::ApprovalUnavailable) {
            batch.note_refusal(wording(Some(attempt.step), &error));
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

    /// Returns a sentence with the errors that the page shows, if there are any.
    async fn keep_evidence(&self, row: usize, tab: &Arc<AgentTab>) -> String {
        let keep = |extension, content: &[u8]| {
            _ = append_privately(&self.batch.files.evidence(row, extension))
                .and_then(|mut file| file.write_all(content));
        };
        in_turn(self.session, tab, async |turn, _| {
            let read = Read { filter: Some(Filter::All), ..Read::default() };
            let text = match turn.read(read).await {
                Ok(report) => snapshot_text(report),
                Err(error) => hide_in_prose(&format!("The page could not be read. {error}")),
            };
            keep("txt", self.session.mask().apply(&text).as_bytes());
            if let Ok((_, picture)) = turn.screenshot(&Framing::Viewport, false).await {
                let bytes = BASE64_STANDARD.decode(&picture.base64).unwrap_or_default();
                keep(picture.mime.trim_start_matches("image/"), &bytes);
                if pillion_session::control::consoles::any(self.session.home()) {
                    tab.connection.recent.keep("failure", picture, tab.connection.recent.moment());
                }
            }
            let scan = turn.scan_forms().await.map(|(scan, _)| scan).unwrap_or_default();
            let errors = scan.errors_of(scan.main_form(|_| false));
            let more = errors.len().saturating_sub(MAX_QUOTED_ERRORS);
            let mut errors: Vec<_> =
                errors.into_iter().take(MAX_QUOTED_ERRORS).map(|(_, error)| brief(error)).collect();
            if more > 0 {
                errors.push(format!("and {more} more"));
            }
            if errors.is_empty() { String::new() } else { format!(" The page says {}.", errors.join(", ")) }
        })
        .await
    }
}
