//! `pillion batch`: a flow, once for each row, with a true account of every row and none submitted twice.
//!
//! [`run`] reads the `BatchInput`, and starts a `Worker` for each slot. A worker takes rows from the `Queue` and makes a `RowRun` of
//! each. The `Journal` is the one record of what happened, and the results and the report are made from it.

mod input;
mod journal;
mod options;
mod progress;
mod queue;
mod report;
mod results;
mod resume;
mod row;
mod worker;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use anyhow::{bail, ensure};
use futures_util::future::join_all;
use indicatif::HumanDuration;
use pillion_config::{Home, Settings, termination};
use pillion_model::{Code, Mode};
use pillion_session::Session;

use self::input::BatchInput;
use self::journal::{Journal, RowResult, RowState, Status};
pub use self::options::BatchOptions;
use self::progress::ProgressLine;
use self::queue::Queue;
use self::results::Files;
use self::worker::Worker;

/// The batch stops once the mode has refused this many rows, and none has got through.
const MAX_REFUSED: usize = 3;
/// Or once this many in a row are uncertain or rejected, as when a login has expired. A person must look at each.
const MAX_BAD_STREAK: usize = 50;

/// What the workers share. They all run on one thread.
struct Batch {
    options: BatchOptions,
    settings: Settings,
    input: BatchInput,
    files: Files,
    journal: Journal,
    queue: Queue,
    progress: ProgressLine,
    refused: Cell<usize>,
    bad_streak: Cell<usize>,
    /// The steps whose typing has been seen to make the page write.
    writing_steps: RefCell<HashSet<usize>>,
    /// Why it has stopped early.
    stop: RefCell<Option<String>>,
}

impl Batch {
    /// Those of this shard.
    fn rows(&self) -> impl Iterator<Item = usize> {
        (1..=self.input.count()).filter(|&row| self.options.shard.has(row))
    }

    /// The rows that are running still finish.
    fn abort(&self, why: String) {
        self.stop.borrow_mut().get_or_insert(why);
        self.queue.closed.cancel();
    }

    fn conclude(&self, row: usize, outcome: &RowResult) {
        self.add_result(row, outcome);
        self.progress.add(row, outcome);
        self.queue.finish();
        let is_bad = matches!(outcome.status, Status::Uncertain | Status::Rejected);
        self.bad_streak.update(|streak| if is_bad { streak + 1 } else { 0 });
        if self.bad_streak.get() >= MAX_BAD_STREAK && self.queue.unfinished() > 0 {
            self.abort(format!(
                "Stopped early, after {MAX_BAD_STREAK} uncertain or rejected rows in a row. See the report for why."
            ));
        }
    }

    fn note_refusal(&self, error: String) {
        self.refused.update(|count| count + 1);
        let has_passed = || self.progress.rehearsed().0 > 0 || !self.rows_with(Some(Status::Done)).is_empty();
        if self.refused.get() == MAX_REFUSED.min(self.refused.get() + self.queue.unfinished()) && !has_passed() {
            self.abort(format!("Stopped, since the mode refuses a step of every row. {error}"));
        }
    }

    async fn work(&self, home: &Home) {
        let count = self.queue.unfinished().min(self.options.slots as usize);
        let sessions: Vec<_> = (0..count).map(|_| Session::new(home.clone(), self.settings.clone())).collect();
        let serve = async |session: &std::sync::Arc<Session>| {
            session.introduce(|| "pillion batch".into());
            let failure = Worker::new(self, session).work().await.err();
            session.close().await;
            let failure = failure?;
            if failure.code == Code::Stopped {
                self.abort("Stopped from a browser's pill.".into());
            }
            Some(failure)
        };
        let interrupts = async {
            termination().await;
            self.progress.say("Finishing the rows that are running. Press Ctrl-C again to stop at once.");
            self.abort("Stopped, as you asked.".into());
            termination().await;
        };
        let failures: Vec<_> = tokio::select! {
            failures = join_all(sessions.iter().map(serve)) => failures.into_iter().flatten().collect(),
            () = interrupts => Vec::new(),
            () = self.progress.show() => Vec::new(),
        };
        join_all(sessions.iter().map(|session| session.close())).await;
        self.progress.finish();
        let most_telling = failures.iter().min_by_key(|failure| failure.code == Code::NoFreeSlot);
        match most_telling.map(|failure| failure.message.for_terminal()) {
            Some(why) if self.queue.unfinished() > 0 => self.abort(format!("Stopped, for want of a browser. {why}")),
            Some(why) => eprintln!("Note: {} of the {count} browsers did not work to the end. {why}", failures.len()),
            None => {}
        }
    }

    fn sum_up(&self, real_mode: Mode) -> anyhow::Result<()> {
        let count = |status| self.rows_with(status).len();
        let mut listed = Vec::new();
        for status in Status::ALL.map(Some).into_iter().chain([None]) {
            if count(status) > 0 || !matches!(status, None | Some(Status::Rejected)) {
                listed.push(format!("{} {}", count(status), report::name(status)));
            }
        }
        let (all, ran, time) = (self.rows().count(), self.progress.ended(), self.progress.elapsed());
        println!("{all} rows: {}.", listed.join(", "));
        if ran > 0 {
            let rate = progress::rate(ran as f64 / time.as_secs_f64());
            println!("This run took {ran} of them in {}, {rate}.", HumanDuration(time));
        }
        let (rehearsed, gravest) = self.progress.rehearsed();
        if self.options.dry_run {
            println!(
                "It was a dry run. {rehearsed} rows got as far as their first consequential step, and count as skipped."
            );
            if real_mode.asks(gravest) {
                let (real, needed) = (real_mode.name(), Mode::unattended_for(gravest).name());
                println!("Mode {real} would refuse to {}. Give the real run --mode {needed}.", gravest.verb());
            }
        }
        println!("Results: {}\nReport:  {}", self.files.results.display(), self.files.report().display());
        if let Some(why) = self.stop.take() {
            bail!("{why} With the same --out, the next run goes on from here.");
        }
        let mut advice = String::new();
        if count(Some(Status::Uncertain)) > 0 {
            advice += " Look the uncertain ones up on the site: they run again only with --retry-uncertain.";
        }
        if count(Some(Status::Rejected)) > 0 {
            advice += " The rejected ones run again once they are corrected, or with --retry-rejected.";
        }
        let left = all - count(Some(Status::Done)) - rehearsed;
        ensure!(left == 0, "{left} of the rows did not succeed. The report says why.{advice}");
        Ok(())
    }
}

/// The rows to run, those that have never been tried first.
fn pending(journal: &Journal, input: &BatchInput, options: &BatchOptions, changed: &HashSet<usize>) -> Vec<usize> {
    let is_due = |&row: &usize| match journal.state(row) {
        RowState::Ended(Status::Uncertain, _) => options.retry_uncertain,
        RowState::Ended(Status::Rejected, _) => options.retry_rejected || changed.contains(&row),
        state => !state.may_be_submitted(),
    };
    let mut rows: Vec<_> = (1..=input.count()).filter(|&row| options.shard.has(row)).filter(is_due).collect();
    rows.sort_by_key(|&row| journal.state(row) != RowState::Untouched);
    rows
}

pub async fn run(home: Home, options: BatchOptions) -> anyhow::Result<()> {
    let (settings, real_mode) = options.settings(&home)?;
    let input = BatchInput::read(&home, &options, &settings)?;
    let files = Files::new(&options.out)?;
    let journal = Journal::open(&files.journal())?;
    let resumed = resume::take_up(&journal, &files, &input, &options).await?;
    let rows = pending(&journal, &input, &options, resumed.as_ref().unwrap_or(&HashSet::new()));
    if resumed.is_some() {
        eprintln!("Resuming from {}, with {} rows to run.", journal.path.display(), rows.len());
    }
    let due: HashSet<_> = rows.iter().copied().collect();
    let (progress, queue) = (ProgressLine::new(rows.len()), Queue::new(rows));
    let (refused, bad_streak, writing_steps, stop) = Default::default();
    let batch =
        Batch { options, settings, input, files, journal, queue, progress, refused, bad_streak, writing_steps, stop };
    batch.write_results(batch.rows().filter(move |row| !due.contains(row)))?;
    batch.work(&home).await;
    resume::settle_cut_off(&batch.journal, &batch.files, &batch.input)?;
    batch.write_results(batch.rows())?;
    batch.write_report()?;
    batch.sum_up(real_mode)
}
