//! Taking up a journal: noticing what has changed, and settling the rows that a crash has cut off.

use std::collections::HashSet;

use anyhow::{bail, ensure};
use pillion_config::Usage;
use serde_json::Map;

use super::BatchOptions;
use super::input::{BatchInput, digest};
use super::journal::{Journal, JournalEntry, RowResult, RowState, RunHead, Status};
use super::results::Files;

fn check_changes(earlier: &RunHead, now: &RunHead, options: &BatchOptions, moved: Option<usize>) -> anyhow::Result<()> {
    let refuse = |why: String| bail!(Usage(format!("{why} Nothing was run.")));
    let out = options.out.display();
    if now.dry_run {
        return refuse(format!("{out} holds the results of a real run. Give the dry run another --out."));
    }
    let shard = earlier.shard;
    if shard != now.shard {
        return refuse(format!("{out} is of --shard {shard}. Give that again, or give this shard its own --out."));
    }
    if let Some(row) = moved {
        return refuse(format!(
            "{} has changed since {out} was begun, or the flow uses other columns: row {row} may have been submitted, and is \
             no longer the same. Put it back, and add new rows only at the end. Or take the submitted rows out, and use \
             another --out.",
            options.rows.display()
        ));
    }
    let changed = [(&options.flow, earlier.flow != now.flow), (&options.rows, earlier.rows != now.rows)];
    let changed: Vec<_> =
        changed.iter().filter(|(_, differs)| *differs).map(|(path, _)| path.display().to_string()).collect();
    if changed.is_empty() || options.accept_changes {
        return Ok(());
    }
    refuse(format!(
        "{} changed since {out} was begun. Add --accept-changes to go on with the rows that were not submitted.",
        changed.join(" and ")
    ))
}

/// A result is written only after its entry is on the disk. So a result with no entry shows that entries were lost.
fn check_journal_is_whole(journal: &Journal, files: &Files) -> anyhow::Result<()> {
    if let Some(row) = files.submitted_rows().into_iter().find(|&row| !journal.state(row).may_be_submitted()) {
        bail!(
            "{} has lost entries: {} says that row {row} may have been submitted, and the journal does not. Nothing was \
             run. Restore the journal, or take the submitted rows out and use another --out.",
            journal.path.display(),
            files.results.display()
        );
    }
    Ok(())
}

/// If an earlier run is being resumed, returns the rows whose cells have changed since it tried them.
pub async fn take_up(
    journal: &Journal,
    files: &Files,
    input: &BatchInput,
    options: &BatchOptions,
) -> anyhow::Result<Option<HashSet<usize>>> {
    let now = RunHead::new(digest(&input.flow), input.digest_of_rows(), options.shard, options.dry_run);
    // The rows whose latest entry is of other cells than the file now has.
    let mut others = HashSet::new();
    let earlier = journal.replay(|entry| {
        if let JournalEntry::Before { row, cells, .. } | JournalEntry::End { row, cells, .. } = entry {
            match *row <= input.count() && input.digest_of_row(*row) == *cells {
                true => others.remove(row),
                false => others.insert(*row),
            };
        }
    })?;
    let resumed = earlier.as_ref().filter(|earlier| !earlier.dry_run);
    match resumed {
        Some(earlier) => {
            let moved = others.iter().copied().filter(|&row| journal.state(row).may_be_submitted()).min();
            check_changes(earlier, &now, options, moved)?;
            check_journal_is_whole(journal, files)?;
        }
        None => {
            ensure!(earlier.is_some() || !files.has_results(), Usage(files.not_ours()));
            journal.clear()?;
            files.remove_evidence();
        }
    }
    if resumed != Some(&now) {
        journal.sync(&JournalEntry::Run(now)).await?;
    }
    settle_cut_off(journal, files, input)?;
    Ok(resumed.map(|_| others))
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
