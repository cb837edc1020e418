//! What a batch shows while it runs: a bar on a terminal, and a line now and then in a log.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::time::Duration;

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use pillion_model::{Risk, legible, shorten};

use super::journal::{RowResult, Status};

const LINE_GAP: Duration = Duration::from_secs(10);
/// The report has the others.
const MAX_SHOWN_ERRORS: usize = 20;
/// The rows of a dry run mostly stop alike.
const MAX_SHOWN_PASSES: usize = 3;

pub struct ProgressLine {
    bar: ProgressBar,
    notes: RefCell<HashSet<String>>,
    /// Of this run alone, by status.
    counts: RefCell<[usize; Status::ALL.len()]>,
    /// The rows of a dry run that have gone as far as they may.
    rehearsed: RefCell<HashSet<usize>>,
    /// The gravest step that one of them stopped at.
    gravest: Cell<Risk>,
    /// Why no row runs for now.
    waiting: RefCell<Option<String>>,
}

impl ProgressLine {
    pub fn new(rows: usize) -> Self {
        let bar = ProgressBar::new(rows as u64);
        bar.set_style(ProgressStyle::with_template("{bar:16} {wide_msg}").unwrap_or(ProgressStyle::default_bar()));
        let (notes, counts, rehearsed, waiting) = Default::default();
        Self { bar, notes, counts, rehearsed, gravest: Risk::None.into(), waiting }
    }

    pub fn say(&self, text: &str) {
        self.bar.suspend(|| eprintln!("{text}"));
    }

    /// Each worker may have the same thing to say.
    pub fn note_once(&self, note: &str) {
        if self.notes.borrow_mut().insert(note.into()) {
            self.say(&format!("Note: {note}"));
        }
    }

    pub fn count(&self, status: Status) -> usize {
        self.counts.borrow()[status as usize]
    }

    pub fn ended(&self) -> usize {
        self.counts.borrow().iter().sum()
    }

    pub fn elapsed(&self) -> Duration {
        self.bar.elapsed()
    }

    pub fn note_rehearsal(&self, row: usize, risk: Risk) {
        self.rehearsed.borrow_mut().insert(row);
        self.gravest.update(|gravest| gravest.max(risk));
    }

    /// How many rows of a dry run have gone as far as they may, and the gravest step that one stopped at.
    pub fn rehearsed(&self) -> (usize, Risk) {
        (self.rehearsed.borrow().len(), self.gravest.get())
    }

    pub fn is_rehearsed(&self, row: usize) -> bool {
        self.rehearsed.borrow().contains(&row)
    }

    pub fn set_waiting(&self, reason: Option<String>) {
        self.bar.reset_eta();
        self.say(&reason.as_ref().map_or("Going on.".into(), |reason| format!("Waiting: {reason}")));
        self.waiting.replace(reason);
    }

    pub fn add(&self, row: usize, outcome: &RowResult) {
        self.counts.borrow_mut()[outcome.status as usize] += 1;
        self.bar.inc(1);
        self.publish();
        let Some(error) = &outcome.error else { return };
        let (passed, _) = self.rehearsed();
        if self.is_rehearsed(row) {
            if passed <= MAX_SHOWN_PASSES {
                self.say(&format!("Row {row} passed. {}", shorten(&legible(error), 300)));
            }
        } else if self.ended().saturating_sub(self.count(Status::Done) + passed) > MAX_SHOWN_ERRORS {
            self.note_once(&format!(
                "only the first {MAX_SHOWN_ERRORS} errors are shown here. The results have them all."
            ));
        } else {
            let error = shorten(&legible(error).replace('\n', " "), 300);
            self.say(&format!("Row {row} {}: {error}", outcome.status.name()));
        }
    }

    fn publish(&self) {
        pillion_session::control::note_progress(pillion_session::control::messages::BatchProgress {
            total: self.bar.length().unwrap_or_default() as usize,
            done: self.count(Status::Done),
            failed: self.count(Status::Failed),
            skipped: self.count(Status::Skipped),
            uncertain: self.count(Status::Uncertain),
            rejected: self.count(Status::Rejected),
        });
    }

    /// Keeps the bar up to date, for as long as it is polled.
    pub async fn show(&self) {
        self.publish();
        let mut next_line = LINE_GAP;
        loop {
            let (done, all) = (self.bar.position(), self.bar.length().unwrap_or_default());
            let mut line = format!("{done}/{all} rows");
            if done > 0 {
                line += &format!(", {}, {} left", rate(self.bar.per_sec()), HumanDuration(self.bar.eta()));
            }
            for status in Status::ALL.into_iter().filter(|&status| status != Status::Done) {
                let passed = if status == Status::Skipped { self.rehearsed().0 } else { 0 };
                if self.count(status) > passed {
                    line += &format!(", {} {}", self.count(status) - passed, status.name());
                }
            }
            if let Some(reason) = &*self.waiting.borrow() {
                line = format!("{done}/{all} rows, waiting: {reason}");
            }
            if self.bar.is_hidden() && self.elapsed() >= next_line {
                next_line = self.elapsed() + LINE_GAP;
                eprintln!("{line}");
            }
            self.bar.set_message(line);
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
    }

    pub fn finish(&self) {
        self.bar.finish_and_clear();
    }
}

pub fn rate(per_second: f64) -> String {
    if per_second >= 1.0 { format!("{per_second:.1} a second") } else { format!("{:.1} a minute", per_second * 60.0) }
}
