//! How the latest batches stand, for an agent.

use pillion_model::{brief, legible};
use pillion_session::Session;
use pillion_session::batches::{self, BatchRecord, BatchState};

use crate::calls::Reply;
use crate::calls::reply::between_marks;

const MAX_LISTED: usize = 3;

fn lines_of(record: &BatchRecord) -> Vec<String> {
    let (state, reason) = match &record.state {
        BatchState::Running => ("is running", None),
        BatchState::Waiting { reason, needs_person: true } => ("waits for the user", Some(reason)),
        BatchState::Waiting { reason, .. } => ("waits", Some(reason)),
        BatchState::Ended { reason: None } => ("has ended", None),
        BatchState::Ended { reason } => ("has stopped early", reason.as_ref()),
    };
    let (flow, rows) = (brief(record.flow.trim_end_matches(".json")), record.rows_file.file_name().unwrap_or_default());
    let (kind, counts) = (if record.dry_run { "dry run" } else { "batch" }, &record.counts);
    let mut lines = vec![format!(
        "The {kind} of {flow} on {} {state}. {} rows: {}.",
        brief(&rows.to_string_lossy()),
        counts.total,
        counts.words()
    )];
    // A reason may quote the site.
    lines.extend(between_marks(reason.map(|reason| legible(reason)).into_iter().collect()));
    lines.push(format!("Results: {}. Report: {}.", record.results.display(), record.report.display()));
    if !record.is_alive && counts.failed + counts.not_run > 0 && !record.dry_run {
        lines.push("start, with the same name and rows, goes on with the rows that were not submitted.".into());
    }
    lines
}

/// With a name, only that flow's.
pub fn of_batches(session: &Session, name: Option<&str>) -> Reply {
    let is_meant =
        |it: &BatchRecord| name.is_none_or(|name| it.flow.trim_end_matches(".json") == name.trim().to_lowercase());
    let records: Vec<_> = batches::list(session.home()).into_iter().filter(is_meant).take(MAX_LISTED).collect();
    if records.is_empty() {
        return Reply::say("No such batch has run here. Begin one with start.");
    }
    let lines = records.iter().flat_map(lines_of).map(|line| session.mask().apply(&line));
    Reply { lines: lines.collect(), ..Reply::default() }
}
