//! The account that a batch gives of itself while it runs and as it ends: its record, its notifications, and its last words.

use std::cell::RefCell;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{bail, ensure};
use indicatif::HumanDuration;
use pillion_config::Home;
use pillion_model::{Mode, hide_in_prose, legible};
use pillion_session::batches::{BatchCounts, BatchFiles, BatchState, RecordWriter};
use pillion_session::desktop;

use super::formats::Format;
use super::journal::Status;
use super::report::Stage;
use super::{Batch, progress};

const RECORD_GAP: Duration = Duration::from_millis(250);
const REPORT_GAP: Duration = Duration::from_secs(10);
/// A large batch writes its files more rarely, so that this takes no more than one part in so many of its time.
const WRITING_SHARE: u32 = 100;

pub struct Account {
    record: RefCell<Option<RecordWriter>>,
    state: RefCell<BatchState>,
}

impl Default for Account {
    fn default() -> Self {
        Self { record: RefCell::default(), state: BatchState::Running.into() }
    }
}

pub fn file_name(path: &Path) -> String {
    legible(&path.file_name().unwrap_or_default().to_string_lossy())
}

/// As in "1 row" and "3 rows".
pub fn rows_in_words(count: usize) -> String {
    format!("{count} row{}", if count == 1 { "" } else { "s" })
}

/// Whether a dry run has tried some rows, and found fault with none.
pub fn has_passed(counts: &BatchCounts) -> bool {
    counts.passed > 0 && counts.passed + counts.not_run == counts.total
}

impl Batch {
    pub fn has_passed(&self, row: usize) -> bool {
        let is_done = self.journal.state(row).status() == Some(Status::Done);
        self.options.dry_run && (is_done || self.progress.is_rehearsed(row))
    }

    pub fn counts(&self) -> BatchCounts {
        let mut counts = BatchCounts::default();
        for row in self.rows() {
            counts.total += 1;
            *match self.journal.state(row).status() {
                _ if self.has_passed(row) => &mut counts.passed,
                Some(Status::Done) => &mut counts.done,
                Some(Status::Failed) => &mut counts.failed,
                Some(Status::Skipped) => &mut counts.skipped,
                Some(Status::Uncertain) => &mut counts.uncertain,
                Some(Status::Rejected) => &mut counts.rejected,
                None => &mut counts.not_run,
            } += 1;
        }
        counts.left_out = self.rows_left_out().count();
        counts
    }

    /// As in "Batch of people.csv".
    pub fn title(&self) -> String {
        format!("{} of {}", if self.options.dry_run { "Dry run" } else { "Batch" }, file_name(&self.options.rows))
    }

    pub fn begin_record(&self, home: &Home) {
        let files = BatchFiles {
            flow: file_name(&self.options.flow),
            rows_file: std::path::absolute(&self.options.rows).unwrap_or_else(|_| self.options.rows.clone()),
            results: self.files.results.clone(),
            report: self.files.report(),
        };
        match RecordWriter::begin(home, files, self.options.dry_run, self.counts()) {
            Ok(writer) => _ = self.account.record.replace(Some(writer)),
            Err(why) => eprintln!("Note: The console will not show this batch: {}: {why}.", home.batches().display()),
        }
    }

    fn update_record(&self) {
        let state = self.account.state.borrow().clone();
        let running = if matches!(state, BatchState::Ended { .. }) { Vec::new() } else { self.queue.running() };
        if let Some(record) = &mut *self.account.record.borrow_mut() {
            record.update(state, self.counts(), running);
        }
    }

    /// Says why no row runs for now, or with `None` that the batch goes on. Saying the same again does nothing. The
    /// desktop tells of a wait that needs a person as it begins.
    pub fn set_waiting(&self, reason: Option<&str>, needs_person: bool) {
        let reason = reason.map(|reason| legible(&hide_in_prose(reason)));
        let state = reason.clone().map_or(BatchState::Running, |reason| BatchState::Waiting { reason, needs_person });
        let earlier = self.account.state.replace(state.clone());
        if earlier == state {
            return;
        }
        let is_known = matches!(earlier, BatchState::Waiting { needs_person: true, .. });
        if let Some(reason) = reason.as_ref().filter(|_| needs_person && !is_known) {
            desktop::notify(&format!("{} needs you", self.title()), reason);
        }
        self.progress.set_waiting(reason);
        self.update_record();
    }

    /// Keeps the record, the report and a workbook of results fresh, for as long as it is polled.
    pub async fn keep_account(&self) {
        let (mut next_report, mut reported) = (Instant::now() + REPORT_GAP, self.progress.ended());
        loop {
            let began = Instant::now();
            self.update_record();
            let pause = RECORD_GAP.max(began.elapsed().min(RECORD_GAP / 10) * WRITING_SHARE);
            if began >= next_report && reported != self.progress.ended() {
                reported = self.progress.ended();
                // Both are written once more at the end, which reports any failure.
                _ = self.write_report(Stage::Running);
                if self.files.format == Format::Xlsx {
                    _ = self.write_results(self.rows());
                }
                next_report = Instant::now() + REPORT_GAP.max(began.elapsed() * WRITING_SHARE);
            }
            tokio::time::sleep(pause).await;
        }
    }

    /// `failure` is what kept the batch from writing its files.
    pub fn close_account(&self, failure: Option<&anyhow::Error>) {
        let reason = failure.map(|error| format!("{error:#}.")).or(self.stop.borrow().clone());
        let reason = reason.map(|reason| legible(&hide_in_prose(&reason)));
        let counts = self.counts();
        let ending = match &reason {
            Some(_) => "has stopped",
            None if has_passed(&counts) => "passed",
            None => "has ended",
        };
        let text =
            format!("{}: {}. {}", rows_in_words(counts.total), counts.words(), reason.as_deref().unwrap_or_default());
        desktop::notify(&format!("{} {ending}", self.title()), text.trim_end());
        self.account.state.replace(BatchState::Ended { reason });
        self.update_record();
    }

    fn sum_up_dry_run(&self, counts: &BatchCounts, real_mode: Mode) {
        let passed = rows_in_words(counts.passed);
        if has_passed(counts) && self.stop.borrow().is_none() {
            println!("The dry run passed: {passed} went as far as a dry run may, and nothing was submitted.");
        } else {
            let words = BatchCounts { left_out: 0, ..*counts }.words();
            println!("The dry run did not pass, and nothing was submitted. {}: {words}.", rows_in_words(counts.total));
        }
        let (_, gravest) = self.progress.rehearsed();
        if real_mode.asks(gravest) {
            let (real, needed) = (real_mode.name(), Mode::unattended_for(gravest).name());
            println!("Mode {real} would refuse to {}. Give the real run --mode {needed}.", gravest.verb());
        }
    }

    /// Fails unless each row that was to run has succeeded.
    pub fn sum_up(&self, real_mode: Mode) -> anyhow::Result<()> {
        let counts @ BatchCounts { total, done, failed, skipped, uncertain, rejected, not_run, .. } = self.counts();
        if self.options.dry_run {
            self.sum_up_dry_run(&counts, real_mode);
        } else {
            let mut listed = format!("{done} done, {failed} failed, {skipped} skipped, {uncertain} uncertain");
            if rejected + not_run > 0 {
                listed += &format!(", {}", BatchCounts { rejected, not_run, ..BatchCounts::default() }.words());
            }
            println!("{total} rows: {listed}.");
        }
        if counts.left_out > 0 {
            println!("Left out, and shown in the report: {}.", rows_in_words(counts.left_out));
        }
        let (ran, time) = (self.progress.ended(), self.progress.elapsed());
        if ran > 0 {
            let rate = progress::rate(ran as f64 / time.as_secs_f64());
            println!("This run took {} in {}, {rate}.", rows_in_words(ran), HumanDuration(time));
        }
        println!("Results: {}\nReport:  {}", self.files.results.display(), self.files.report().display());
        if let Some(why) = self.stop.take() {
            bail!("{why} With the same --out, the next run goes on from here.");
        }
        let mut advice = String::new();
        if uncertain > 0 {
            advice += " Look the uncertain ones up on the site. Then add --settle ROW=done or ROW=failed for each, or \
                       --retry-uncertain if none arrived.";
        }
        if rejected > 0 {
            advice += " The rejected ones run again once they are corrected, or with --retry-rejected.";
        }
        let has_succeeded = |row| self.has_passed(row) || self.journal.state(row).status() == Some(Status::Done);
        let left = self.rows().filter(|&row| self.options.chooses(row) && !has_succeeded(row)).count();
        ensure!(left == 0, "{left} of the rows did not succeed. The report says why.{advice}");
        Ok(())
    }
}
