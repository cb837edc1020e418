//! A batch of a flow that is saved in the home: finding it by name, matching a recording to the rows, and counting the rows that
//! were entered when it was shown or tried.

use std::time::{Duration, UNIX_EPOCH};

use pillion_config::{Home, Usage};
use pillion_flow::{SavedFlow, Sheet};
use pillion_model::legible;
use pillion_rows::ReadOptions;
use pillion_tools::saving::step_in_words;
use serde_json::Map;

use super::BatchOptions;
use super::input::BatchInput;
use super::journal::{Journal, JournalEntry, RowResult, Status};

/// The saved flow that the command names, by its name or its path. A file of that name comes first.
pub fn find(home: &Home, options: &BatchOptions) -> Result<Option<SavedFlow>, Usage> {
    let path = &options.flow;
    if path.exists() && !path.is_dir() {
        let saved = SavedFlow::named(home, &path.file_stem().unwrap_or_default().to_string_lossy()).ok();
        return Ok(
            saved.filter(|it| it.path.canonicalize().is_ok_and(|own| path.canonicalize().is_ok_and(|it| it == own)))
        );
    }
    match SavedFlow::named(home, &path.to_string_lossy()) {
        Ok(saved) if saved.exists() => Ok(Some(saved)),
        Ok(_) => {
            Err(Usage(format!("{}: It is no file, and no saved flow. `pillion flows` lists those.", path.display())))
        }
        Err(_) => Ok(None),
    }
}

/// A flow that was recorded with no rows takes its columns from the first that it meets.
pub fn match_to_rows(saved: &SavedFlow, rows: &[u8], options: &BatchOptions) -> Result<(), String> {
    let Some(demonstration) = saved.unmatched() else { return Ok(()) };
    let (sheet, encoding) = (options.sheet.as_deref(), options.encoding.as_deref());
    let sheet = Sheet::read(rows, &ReadOptions { sheet, encoding, ..ReadOptions::default() }, &demonstration.steps)?;
    let composed = saved.match_to(demonstration, &sheet)?;
    eprintln!("The flow is now matched to these rows. For each, it does this:");
    for (step, number) in composed.flow.steps.iter().zip(1..) {
        eprintln!("  {}", step_in_words(number, step));
    }
    for note in &composed.notes {
        eprintln!("Note: {}", legible(note));
    }
    Ok(())
}

/// Stops the first real run of a flow that is in doubt. The person has seen the doubts of a batch that an agent starts.
pub fn check_doubts(saved: &SavedFlow, options: &BatchOptions) -> Result<(), Usage> {
    let doubts = legible(&if options.approved.is_some() { Vec::new() } else { saved.take_doubts() }.join(" "));
    if options.dry_run && !doubts.is_empty() {
        eprintln!("Check: {doubts}");
    } else if !doubts.is_empty() {
        let path = saved.path.display();
        return Err(Usage(format!(
            "{doubts} Nothing was run. If that is right, run the same command again. Otherwise show the task again, or edit {path}."
        )));
    }
    Ok(())
}

/// Gives each row that was entered outside a batch its result, so that it is not submitted again. Returns a remark on each.
pub async fn count_entered_rows(
    saved: &SavedFlow,
    journal: &Journal,
    input: &BatchInput,
    options: &BatchOptions,
) -> anyhow::Result<Vec<String>> {
    let (mut counted, mut remarks) = (Vec::new(), Vec::new());
    for entered in saved.entered() {
        let alike = input.table.data().filter(|(_, row)| entered.is(&input.columns, &row.cells));
        let Some((row, _)) = alike.min_by_key(|&(row, _)| journal.state(row).may_be_submitted()) else { continue };
        if !options.shard.has(row) {
            continue;
        }
        if !journal.state(row).may_be_submitted() {
            let time = humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_secs(entered.time));
            let (status, error) = match entered.is_sure {
                true => (Status::Done, None),
                false => (
                    Status::Uncertain,
                    Some(format!("It may have been submitted when the flow was shown or tried, at {time}.")),
                ),
            };
            let outcome = RowResult { status, error, outputs: Map::new() };
            journal.sync(&JournalEntry::End { row, cells: input.digest_of_row(row), outcome }).await?;
            remarks.push(format!(
                "Row {row} was entered when the flow was shown or tried, at {time}. It counts as {}.",
                status.name()
            ));
        }
        counted.push(entered);
    }
    if !counted.is_empty() {
        saved.forget_entered(&counted)?;
    }
    Ok(remarks)
}
