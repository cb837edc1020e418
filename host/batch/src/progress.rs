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

pub struct ProgressLine {
    bar: ProgressBar,
    notes: RefCell<HashSet<String>>,
    /// Of this run alone, by status.
    counts: RefCell<[usize; Status::ALL.len()]>,
    /// How many rows of a dry run have gone as far as they may, and the gravest step that one stopped at.
    rehearsed: Cell<(usize, Risk)>,
}

impl ProgressLine {
    pub fn new(rows: usize) -> Self {
        let bar = ProgressBar::new(rows as u64);
        bar.set_style(ProgressStyle::with_template("{bar:16} {wide_msg}").unwrap_or(ProgressStyle::default_bar()));
        Self { bar, notes: RefCell::default(), counts: RefCell::default(), rehearsed: (0, Risk::None).into() }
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

    pub fn note_rehearsal(&self, risk: Risk) {
        self.rehearsed.update(|(count, gravest)| (count + 1, gravest.max(risk)));
    }

    pub fn rehearsed(&self) -> (usize, Risk) {
        self.rehearsed.get()
    }

    pub fn add(&self, row: usize, outcome: &RowResult) {
        self.counts.borrow_mut()[outcome.status as usize] += 1;
        self.bar.inc(1);
        self.publish();
        let Some(error) = &outcome.error else { return };
        if self.ended() - self.count(Status::Done) > MAX_SHOWN_ERRORS {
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
            for status in Status::ALL.into_iter().filter(|&status| status != Status::Done && self.count(status) > 0) {
                line += &format!(", {} {}", self.count(status), status.name());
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
