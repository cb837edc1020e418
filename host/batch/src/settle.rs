//! `--settle`: the person has looked an uncertain row up on the site, and says what became of it.

use std::str::FromStr;

use anyhow::bail;
use pillion_config::Usage;

use super::input::BatchInput;
use super::journal::{Journal, JournalEntry, RowResult, RowState, Status};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Settlement {
    pub row: usize,
    /// `Done` or `Failed`.
    pub status: Status,
}

impl FromStr for Settlement {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const ADVICE: &str = "write it like 7=done or 7=failed";
        let (row, status) = text.split_once('=').ok_or(ADVICE)?;
        let status = [Status::Done, Status::Failed].into_iter().find(|it| it.name() == status.trim().to_lowercase());
        match (row.trim().parse(), status) {
            (Ok(row @ 1..), Some(status)) => Ok(Self { row, status }),
            _ => Err(ADVICE),
        }
    }
}

/// The settlements that would change something. One that an earlier run has made is passed over, so that the same
/// command can resume.
pub fn due(asked: &[Settlement], journal: &Journal) -> anyhow::Result<Vec<Settlement>> {
    let mut due = Vec::new();
    for &settlement @ Settlement { row, status } in asked {
        if asked.iter().any(|other| other.row == row && other.status != status) {
            bail!(Usage(format!("--settle calls row {row} both done and failed. Keep one. Nothing was run.")));
        }
        let state = journal.state(row);
        let is_uncertain = matches!(state, RowState::Exposed(_) | RowState::Ended(Status::Uncertain, _));
        if journal.settled_as(row) == Some(status) {
            if is_uncertain {
                eprintln!(
                    "Note: Row {row} has run again since you settled it, and is uncertain anew. Look it up once more. \
                     Then give --settle {row}=done, or run it with --rows {row} --retry-uncertain."
                );
            }
        } else if is_uncertain || journal.stands_as_settled(row) {
            due.push(settlement);
        } else {
            let what = match state {
                RowState::Ended(status, _) => format!("is {}", status.name()),
                _ => "has no result".into(),
            };
            bail!(Usage(format!(
                "--settle decides uncertain rows, and row {row} {what}. Check its number in the results. Nothing was run."
            )));
        }
    }
    Ok(due)
}

pub async fn record(settlements: &[Settlement], journal: &Journal, input: &BatchInput) -> anyhow::Result<()> {
    for &Settlement { row, status } in settlements {
        let outputs = journal.outcome(row)?.map(|outcome| outcome.outputs).unwrap_or_default();
        let error = match status {
            Status::Done => None,
            _ => Some("It was uncertain, and you settled it as failed.".into()),
        };
        let outcome = RowResult { status, error, outputs };
        journal.sync(&JournalEntry::Settled { row, cells: input.digest_of_row(row), outcome }).await?;
        eprintln!("Row {row} is settled as {}.", status.name());
    }
    Ok(())
}
