//! What the workers know together of the site: whether it answers, whether it lets them in, and whether a step has broken.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::time::Duration;

use pillion_model::{Address, Code};
use pillion_tools::saving::step_in_words;
use tokio::sync::{Mutex, MutexGuard};
use tokio::time::{Instant, sleep};

use super::Batch;
use super::journal::Status;

/// How long a batch waits for its site, or for a person.
pub const PATIENCE: Duration = Duration::from_secs(60 * 60);
/// So many rows in a row show that the fault is not their own.
pub const ALIKE_ROWS: usize = 3;
/// So many show that a step is broken. It takes more where the cells choose the page or the element.
const BROKEN_ROWS: usize = 5;
const BROKEN_ROWS_ON_OWN_PAGES: usize = 12;
const FIRST_REST: Duration = Duration::from_secs(5);
const LONGEST_REST: Duration = Duration::from_secs(5 * 60);

#[derive(Default)]
pub struct Health {
    /// A worker holds this while it probes the site, and no row begins meanwhile.
    pub probing: Mutex<()>,
    pub outage_ended: Cell<Option<Instant>>,
    /// The latest row that was done, in this run or an earlier one.
    pub last_good: Cell<Option<usize>>,
    /// How many rows in a row have found the site down.
    pub unreached: Cell<usize>,
    /// How many in a row had their write fail at a gateway or a busy server, and since when.
    busy: Cell<Option<(usize, Instant)>>,
    resting: Mutex<()>,
    /// The step and the error with which the latest new rows have failed, and how many.
    alike: Cell<Option<(usize, Code, usize)>>,
    /// One browser signs in at a time, so that a wrong password is tried once.
    pub signing_in: Mutex<()>,
    /// Why the flow's sign-in has failed. It is not tried again.
    pub sign_in_failure: RefCell<Option<String>>,
    /// Whether the person has signed in a browser that still works.
    pub is_helped: Cell<bool>,
    /// By step: how the site has changed, and how many rows met that.
    changes: RefCell<BTreeMap<String, (String, usize)>>,
}

impl Health {
    pub fn note_done(&self, row: usize) {
        self.last_good.set(Some(row));
        self.note_answer();
        self.alike.set(None);
    }

    pub fn note_answer(&self) {
        self.unreached.set(0);
        self.busy.set(None);
    }

    pub fn note_busy(&self) {
        self.busy.update(|busy| Some(busy.map_or((1, Instant::now()), |(count, since)| (count + 1, since))));
    }

    pub fn note_outage_ended(&self) {
        self.outage_ended.set(Some(Instant::now()));
        self.note_answer();
    }

    /// A sentence for each step that the site has changed.
    pub fn changes(&self) -> Vec<String> {
        let sentence = |(step, (change, rows)): (&String, &(String, usize))| {
            format!("The site has changed. {step}, {rows} times in this run: {change}")
        };
        self.changes.borrow().iter().map(sentence).collect()
    }
}

impl Batch {
    /// The address that a row opens first, if opening it does nothing by itself.
    pub fn first_address(&self, row: usize) -> Option<Address> {
        let tasks = self.input.flow.tasks(&self.input.columns, &self.input.row(row).cells, &self.settings).ok()?;
        tasks.first().filter(|first| !first.might_commit())?.address().cloned()
    }

    pub fn note_change(&self, step: String, change: String) {
        let change = pillion_model::legible(&change);
        if !self.health.changes.borrow().contains_key(&step) {
            self.progress.note_once(&format!("The site has changed. {step}: {change}"));
        }
        self.health.changes.borrow_mut().entry(step).or_insert((change, 0)).1 += 1;
    }

    /// Waits until a row may begin. While only writes fail, nothing but a row can probe the site, and that row may be lost. So
    /// the rows then go one at a time and far apart, and the result must be kept until the row has ended.
    pub async fn await_site(&self) -> Option<MutexGuard<'_, ()>> {
        drop(self.health.probing.lock().await);
        let busy = || self.health.busy.get().filter(|&(count, _)| count >= ALIKE_ROWS);
        busy()?;
        let resting = self.health.resting.lock().await;
        let (count, since) = busy()?;
        if since.elapsed() > PATIENCE {
            self.abort("Stopped, since the site has taken no row for an hour.".into());
        }
        self.set_waiting(Some("The site's server is failing. One row at a time tries it."), false);
        sleep(FIRST_REST.saturating_mul(1 << (2 * (count - ALIKE_ROWS).min(8))).min(LONGEST_REST)).await;
        self.set_waiting(None, false);
        Some(resting)
    }

    /// Stops the batch once a step fails alike for every new row. `said` is the row's error.
    pub fn note_failed_step(&self, row: usize, step: usize, code: Code, said: &str) {
        let count = match self.health.alike.get() {
            Some((last_step, last_code, count)) if (last_step, last_code) == (step, code) => count + 1,
            _ => 1,
        };
        self.health.alike.set(Some((step, code, count)));
        let steps = &self.input.flow.0.steps[..step];
        let needed =
            if steps.iter().any(|step| step.is_chosen_by_cell()) { BROKEN_ROWS_ON_OWN_PAGES } else { BROKEN_ROWS };
        if count < needed || self.queue.upcoming().is_empty() {
            return;
        }
        let may_be_submitted = self.journal.state(row).status() == Some(Status::Uncertain);
        self.abort(format!(
            "Stopped early, since step {step} is broken: it failed alike in {count} rows in a row{}. {said} The step is: {}. The page \
             as it then was is in {}. Mend the step in {} and add --accept-changes, or have an agent do one row and save the flow \
             again.",
            if may_be_submitted { ", which may have been submitted" } else { "" },
            step_in_words(step, &steps[step - 1]),
            self.files.evidence(row, "txt").display(),
            self.options.flow.display(),
        ));
    }
}
