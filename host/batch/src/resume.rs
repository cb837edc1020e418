//! Taking up a journal: noticing what has changed, and settling the rows that a crash has cut off.

use std::collections::{HashMap, HashSet};

use anyhow::{bail, ensure};
use pillion_config::Usage;
use serde_json::Map;

use super::BatchOptions;
use super::input::{BatchInput, digest};
use super::journal::{Journal, JournalEntry, RowResult, RowState, RunHead, Status};
use super::results::Files;
use super::row_list::ranges;
use super::settle::{self, Settlement};

/// What the journal says of the runs so far.
struct History {
    latest: RunHead,
    /// The digest of all rows, as each run had them.
    row_digests: HashSet<String>,
    /// The rows whose latest entry is of other cells than the file now has, each with the digest that it had.
    changed: HashMap<usize, String>,
}

fn refuse(why: String) -> anyhow::Result<()> {
    bail!(Usage(format!("{why} Nothing was run.")))
}

impl History {
    /// `None` for a journal that is empty.
    fn read(journal: &Journal, input: &BatchInput) -> anyhow::Result<Option<Self>> {
        let (mut row_digests, mut changed) = (HashSet::new(), HashMap::new());
        let latest = journal.replay(|entry| match entry {
            JournalEntry::Run(head) => _ = row_digests.insert(head.rows.clone()),
            JournalEntry::Before { row, cells, .. }
            | JournalEntry::End { row, cells, .. }
            | JournalEntry::Settled { row, cells, .. } => {
                if *row <= input.count() && input.digest_of_row(*row) == *cells {
                    changed.remove(row);
                } else {
                    changed.insert(*row, cells.clone());
                }
            }
            JournalEntry::After { .. } => {}
        })?;
        Ok(latest.map(|latest| Self { latest, row_digests, changed }))
    }

    /// Whether the file is that of an earlier run, but for corrections to rows that have been tried.
    fn has_only_corrections(&self, input: &BatchInput, options: &BatchOptions) -> bool {
        let fits = |digest_of: &dyn Fn(usize) -> String| {
            let as_it_was = |row| self.changed.get(&row).cloned().unwrap_or_else(|| digest_of(row));
            self.row_digests.contains(&input.digest_of_rows_by(as_it_was))
        };
        let before_including = |row| if options.includes(row) { String::new() } else { input.part_in_digest(row) };
        // pillion 0.2.0 took some totals for rows.
        let with_totals = |row| input.digest_of_row(row);
        fits(&|row| input.part_in_digest(row)) || fits(&before_including) || fits(&with_totals)
    }

    fn check_same_run(&self, options: &BatchOptions) -> anyhow::Result<()> {
        let (out, shard) = (options.out.display(), self.latest.shard);
        if options.dry_run {
            return refuse(format!("{out} holds the results of a real run. Give the dry run another --out."));
        }
        if shard != options.shard {
            return refuse(format!("{out} is of --shard {shard}. Give that again, or give this shard its own --out."));
        }
        Ok(())
    }

    fn check_none_moved(&self, journal: &Journal, due: &[Settlement], options: &BatchOptions) -> anyhow::Result<()> {
        let is_released = |row| due.contains(&Settlement { row, status: Status::Failed });
        let moved = self.changed.keys().filter(|&&row| journal.state(row).may_be_submitted() && !is_released(row));
        let Some(row) = moved.min() else { return Ok(()) };
        refuse(format!(
            "{} has changed since {} was begun, or the flow uses other columns: row {row} may have been submitted, and is \
             no longer the same. Put it back, and add new rows only at the end. Or take the submitted rows out, and use \
             another --out.",
            options.rows.display(),
            options.out.display()
        ))
    }

    fn check_changes(&self, now: &RunHead, input: &BatchInput, options: &BatchOptions) -> anyhow::Result<()> {
        let mut changed = Vec::new();
        if self.latest.flow != now.flow {
            changed.push(options.flow.display().to_string());
        }
        if self.latest.rows != now.rows && !self.has_only_corrections(input, options) {
            changed.push(options.rows.display().to_string());
        }
        if changed.is_empty() || options.accept_changes {
            return Ok(());
        }
        refuse(format!(
            "{} changed since {} was begun. Add --accept-changes to go on with the rows that were not submitted.",
            changed.join(" and "),
            options.out.display()
        ))
    }
}

/// A result is written only after its entry is on the disk. So a result with no entry shows that entries were lost.
fn check_journal_is_whole(journal: &Journal, files: &Files) -> anyhow::Result<()> {
    let is_lost = |&row: &usize| !journal.state(row).may_be_submitted() && journal.settled_as(row).is_none();
    if let Some(row) = files.submitted_rows().into_iter().find(is_lost) {
        bail!(
            "{} has lost entries: {} says that row {row} may have been submitted, and the journal does not. Nothing was \
             run. Restore the journal, or take the submitted rows out and use another --out.",
            journal.path.display(),
            files.results.display()
        );
    }
    Ok(())
}

/// A row that is left out now may have run before, under another filter, with `--include`, or with pillion 0.2.0.
fn remark_on_submitted_strays(journal: &Journal, input: &BatchInput) -> Option<String> {
    let is_meant = |&row: &usize| input.row(row).left_out.is_some() && journal.state(row).may_be_submitted();
    let rows: Vec<_> = (1..=input.count()).filter(is_meant).collect();
    if rows.is_empty() {
        return None;
    }
    Some(format!("Left out now, but taken by an earlier run, and so still in the results: rows {}.", ranges(&rows)))
}

/// If an earlier run is being resumed, returns the rows whose cells have changed since it tried them.
pub async fn take_up(
    journal: &Journal,
    files: &Files,
    input: &mut BatchInput,
    options: &BatchOptions,
) -> anyhow::Result<Option<HashSet<usize>>> {
    let history = History::read(journal, input)?;
    let is_ours = history.is_some();
    let resumed = history.filter(|history| !history.latest.dry_run);
    if let Some(history) = &resumed {
        input.keep_totals(&history.latest.totals, options);
        input.remarks.extend(remark_on_submitted_strays(journal, input));
    }
    let rows = input.digest_of_rows_by(|row| input.part_in_digest(row));
    let now = RunHead::new(digest(&input.flow), rows, options.shard, options.dry_run).with_totals(input.totals());
    let mut settlements = Vec::new();
    if let Some(history) = &resumed {
        history.check_same_run(options)?;
        settlements = settle::due(&options.settle, journal)?;
        history.check_none_moved(journal, &settlements, options)?;
        history.check_changes(&now, input, options)?;
        check_journal_is_whole(journal, files)?;
        if let Some(Settlement { row, .. }) = settlements.iter().find(|it| it.row > input.count()) {
            refuse(format!("--settle names row {row}, which {} no longer has. Put it back.", options.rows.display()))?;
        }
    } else {
        ensure!(is_ours || !files.has_results(), Usage(files.not_ours()));
        if !options.settle.is_empty() {
            let out = options.out.display();
            refuse(format!("{out} is of no earlier run, so it has no row to settle. Give that run's --out."))?;
        }
    }
    // From here on the journal changes, and the report would be older without saying so.
    files.remove_report()?;
    if resumed.is_none() {
        journal.clear()?;
        files.remove_evidence();
    }
    if resumed.as_ref().is_none_or(|history| history.latest != now) {
        journal.sync(&JournalEntry::Run(now)).await?;
    }
    settle::record(&settlements, journal, input).await?;
    settle_cut_off(journal, files, input)?;
    Ok(resumed.map(|history| history.changed.into_keys().collect()))
}

/// Gives a result to each row that was left while it may have been submitted.
pub fn settle_cut_off(journal: &Journal, files: &Files, input: &BatchInput) -> anyhow::Result<()> {
    for row in 1..=input.count() {
        if let RowState::Exposed(step) = journal.state(row) {
            let error =
                Some(format!("The run was cut off in or after step {step}, so the row may have been submitted."));
            let outcome = RowResult { status: Status::Uncertain, error, outputs: Map::new() };
            files.forget_evidence(row);
            journal.note(&JournalEntry::End { row, cells: input.digest_of_row(row), outcome })?;
        }
    }
    Ok(())
}
