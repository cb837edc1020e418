//! `pillion batch`: a flow, once for each row, with a true account of every row and none submitted twice.
//!
//! [`run`] reads the `BatchInput`, and starts a `Worker` for each slot. A worker takes rows from the `Queue` and makes a `RowRun` of
//! each. The `Journal` is the one record of what happened, and the results and the report are made from it. `Health` is what the
//! workers know together of outages, sign-ins and broken steps. `account` tells the
//! person and other processes how the batch stands.

mod account;
mod formats;
mod health;
mod input;
mod journal;
mod options;
mod own_columns;
mod progress;
mod queue;
mod report;
mod results;
mod resume;
mod row;
mod row_list;
mod saved_flow;
mod settle;
mod worker;

use std::cell::{Cell, RefCell};
use std::collections::HashSet;

use anyhow::ensure;
use futures_util::future::join_all;
use pillion_config::{Home, Settings, Usage, termination};
use pillion_model::Code;
use pillion_session::{Session, grants};

use self::account::Account;
use self::formats::{Format, MAX_SHEET_COLUMNS};
use self::health::Health;
use self::input::BatchInput;
use self::journal::{Journal, RowResult, RowState, Status};
pub use self::options::BatchOptions;
use self::own_columns::OwnColumns;
use self::progress::ProgressLine;
use self::queue::Queue;
use self::report::Stage;
use self::results::Files;
use self::worker::Worker;

/// The batch stops once the mode has refused this many rows, and none has got through.
const MAX_REFUSED: usize = 3;
/// Or once this many in a row are uncertain or rejected. A person must look at each.
const MAX_BAD_STREAK: usize = 50;

/// What the workers share. They all run on one thread.
struct Batch {
    options: BatchOptions,
    settings: Settings,
    input: BatchInput,
    own_columns: OwnColumns,
    files: Files,
    journal: Journal,
    queue: Queue,
    progress: ProgressLine,
    account: Account,
    health: Health,
    refused: Cell<usize>,
    bad_streak: Cell<usize>,
    /// The steps whose typing has been seen to make the page write.
    writing_steps: RefCell<HashSet<usize>>,
    /// Why it has stopped early.
    stop: RefCell<Option<String>>,
}

impl Batch {
    /// A row that an earlier run may have submitted stays in the account, even if it is hidden now.
    fn is_left_out(&self, row: usize) -> bool {
        self.input.row(row).left_out.is_some() && !self.journal.state(row).may_be_submitted()
    }

    /// Those of this shard, whether or not `--rows` chooses them.
    fn rows(&self) -> impl Iterator<Item = usize> {
        (1..=self.input.count()).filter(|&row| self.options.shard.has(row) && !self.is_left_out(row))
    }

    fn rows_left_out(&self) -> impl Iterator<Item = usize> {
        (1..=self.input.count()).filter(|&row| self.options.shard.has(row) && self.is_left_out(row))
    }

    /// The rows that are running still finish.
    fn abort(&self, why: String) {
        self.stop.borrow_mut().get_or_insert(why);
        self.queue.closed.cancel();
    }

    fn conclude(&self, row: usize, outcome: &RowResult) {
        self.add_result(row, outcome);
        self.progress.add(row, outcome);
        self.queue.finish(row);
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
        // The person may revoke the grant of a batch that an agent has started.
        let may_pass = self.options.grantee.is_none() && has_passed();
        if self.refused.get() == MAX_REFUSED.min(self.refused.get() + self.queue.unfinished()) && !may_pass {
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
            () = self.keep_account() => Vec::new(),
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

    /// Writes the report even if the results cannot be written, as when a spreadsheet has them open.
    fn write_last_files(&self) -> anyhow::Result<()> {
        resume::settle_cut_off(&self.journal, &self.files, &self.input)?;
        self.write_results(self.rows()).and(self.write_report(Stage::Ended))
    }
}

/// The rows to run, those that have never been tried first.
fn pending(journal: &Journal, input: &BatchInput, options: &BatchOptions, changed: &HashSet<usize>) -> Vec<usize> {
    let is_due = |&row: &usize| match journal.state(row) {
        RowState::Ended(Status::Uncertain, _) => options.retry_uncertain,
        RowState::Ended(Status::Rejected, _) => options.retry_rejected || changed.contains(&row),
        state => !state.may_be_submitted(),
    };
    let is_meant = |&row: &usize| options.shard.has(row) && options.chooses(row);
    let mut rows: Vec<_> = input.table.data().map(|(row, _)| row).filter(is_meant).filter(is_due).collect();
    rows.sort_by_key(|&row| journal.state(row) != RowState::Untouched);
    rows
}

pub async fn run(home: Home, options: BatchOptions) -> anyhow::Result<()> {
    let grantee = options.grantee.clone();
    let outcome = run_rows(&home, options).await;
    if let Some(grantee) = grantee {
        grants::revoke_all_of(&home, &grantee);
    }
    outcome
}

async fn run_rows(home: &Home, mut options: BatchOptions) -> anyhow::Result<()> {
    let (settings, real_mode) = options.settings(home)?;
    let saved = saved_flow::find(home, &options)?;
    if let Some(saved) = &saved {
        options.flow.clone_from(&saved.path);
    }
    let mut input = BatchInput::read(home, saved.as_ref(), &options, &settings)?;
    let own_columns = OwnColumns::new(&input.table.columns);
    ensure!(
        Format::of(&options.out) != Some(Format::Xlsx) || own_columns.header().len() <= MAX_SHEET_COLUMNS,
        Usage(format!("The results need more than the {MAX_SHEET_COLUMNS} columns of a workbook. End --out in .csv."))
    );
    let files = Files::new(&options.out)?;
    let journal = Journal::open(&files.journal())?;
    let resumed = resume::take_up(&journal, &files, &mut input, &options).await?;
    if let Some(saved) = saved.filter(|_| !options.dry_run) {
        let remarks = saved_flow::count_entered_rows(&saved, &journal, &input, &options).await?;
        input.remarks.extend(remarks);
    }
    let rows = pending(&journal, &input, &options, resumed.as_ref().unwrap_or(&HashSet::new()));
    for remark in &input.remarks {
        eprintln!("Note: {remark}");
    }
    if resumed.is_some() {
        eprintln!("Resuming from {}, with {} rows to run.", journal.path.display(), rows.len());
    }
    let due: HashSet<_> = rows.iter().copied().collect();
    let (progress, queue) = (ProgressLine::new(rows.len()), Queue::new(rows));
    let (account, health, refused, bad_streak, writing_steps, stop) = Default::default();
    let batch = Batch {
        options,
        settings,
        input,
        own_columns,
        files,
        journal,
        queue,
        progress,
        account,
        health,
        refused,
        bad_streak,
        writing_steps,
        stop,
    };
    batch.write_report(Stage::Running)?;
    batch.write_results(batch.rows().filter(move |row| !due.contains(row)))?;
    batch.health.last_good.set(batch.rows_with(Some(Status::Done)).pop());
    batch.begin_record(home);
    batch.work(home).await;
    let written = batch.write_last_files();
    batch.close_account(written.as_ref().err());
    written?;
    batch.sum_up(real_mode)
}
