//! A small record of each batch in the home, for the console and for agents. The journal alone decides what runs.
//!
//! A batch holds a [`RecordWriter`], and with it a lock, for as long as its process lives. Others use [`list`] and
//! [`find`]. A record belongs to a results file, so a run that resumes takes over the record of the run before it.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use pillion_config::home::entries;
use pillion_config::{Home, append_privately, read_json, replace_file};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::control::consoles::is_held;

const FORMAT: u32 = 1;
/// Of the batches that have ended.
const MAX_KEPT: usize = 20;
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 3_600);
const CUT_OFF: &str = "Its process ended before it was through. The same command goes on from here.";

/// Over all rows of the batch, those of earlier runs too.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct BatchCounts {
    /// The sum of the others, but for `left_out`.
    pub total: usize,
    pub done: usize,
    /// The rows of a dry run that got as far as they may. They are not counted as `done` or `skipped`.
    pub passed: usize,
    pub failed: usize,
    pub skipped: usize,
    pub uncertain: usize,
    pub rejected: usize,
    /// The rows that have no result yet, among them those that are running.
    pub not_run: usize,
    /// Totals, notes and hidden rows.
    pub left_out: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum BatchState {
    Running,
    Waiting {
        reason: String,
        needs_person: bool,
    },
    /// `reason` says why it stopped early. There is none if it went through its rows.
    Ended {
        reason: Option<String>,
    },
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct BatchRecord {
    version: u32,
    pub id: String,
    /// The flow's name, or its file's.
    pub flow: String,
    /// These three are whole paths.
    pub rows_file: PathBuf,
    pub results: PathBuf,
    pub report: PathBuf,
    pub dry_run: bool,
    /// Tells which slots are this batch's. It says nothing of whether the batch lives.
    pub pid: u32,
    /// Of the latest run, in RFC 3339.
    pub started: String,
    pub updated: String,
    pub counts: BatchCounts,
    /// The numbers of the rows that are running now.
    pub running: Vec<usize>,
    #[serde(flatten)]
    pub state: BatchState,
    /// Whether its process lives. It is told from the lock as the record is read. A batch that was killed reads as ended.
    #[serde(default)]
    pub is_alive: bool,
}

/// What a new record starts from.
pub struct BatchFiles {
    pub flow: String,
    pub rows_file: PathBuf,
    pub results: PathBuf,
    pub report: PathBuf,
}

pub struct RecordWriter {
    path: PathBuf,
    record: BatchRecord,
    _lock: File,
}

impl BatchCounts {
    /// As in "57 done, 3 rejected". A count of 0 is left out.
    pub fn words(&self) -> String {
        let counts = [
            (self.done, "done"),
            (self.passed, "passed"),
            (self.failed, "failed"),
            (self.skipped, "skipped"),
            (self.uncertain, "uncertain"),
            (self.rejected, "rejected"),
            (self.not_run, "not run"),
            (self.left_out, "left out"),
        ];
        let named = counts.iter().filter(|(count, _)| *count > 0).map(|(count, name)| format!("{count} {name}"));
        named.collect::<Vec<_>>().join(", ")
    }
}

fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}

fn id_of(results: &Path) -> String {
    let results = results.canonicalize().unwrap_or_else(|_| results.into());
    Sha256::digest(results.as_os_str().as_encoded_bytes())[..6].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn path_of(home: &Home, id: &str) -> PathBuf {
    home.batches().join(format!("{id}.json"))
}

/// `None` for a record that is missing, damaged, or of a newer pillion.
fn read(path: &Path) -> Option<BatchRecord> {
    let lock = path.with_extension("lock");
    // A batch may begin or end while its record is read.
    let was_alive = is_held(&lock);
    let mut record = read_json::<BatchRecord>(path).filter(|record| record.version <= FORMAT)?;
    record.is_alive = was_alive || is_held(&lock);
    if !record.is_alive && !matches!(record.state, BatchState::Ended { .. }) {
        record.state = BatchState::Ended { reason: Some(CUT_OFF.into()) };
        record.running.clear();
    }
    Some(record)
}

fn record_files(home: &Home) -> impl Iterator<Item = PathBuf> {
    entries(&home.batches()).filter(|path| path.extension().is_some_and(|extension| extension == "json"))
}

/// The latest to start comes first.
pub fn list(home: &Home) -> Vec<BatchRecord> {
    let mut records: Vec<_> = record_files(home).filter_map(|path| read(&path)).collect();
    records.sort_by(|a, b| b.started.cmp(&a.started));
    records
}

/// The batch that writes this results file.
pub fn find(home: &Home, results: &Path) -> Option<BatchRecord> {
    read(&path_of(home, &id_of(results)))
}

fn prune(home: &Home) {
    let ended = record_files(home).filter(|path| !is_held(&path.with_extension("lock")));
    let mut ended: Vec<_> =
        ended.filter_map(|path| Some((path.metadata().ok()?.modified().ok()?.elapsed().ok()?, path))).collect();
    ended.sort();
    for (place, (age, path)) in ended.iter().enumerate() {
        if place >= MAX_KEPT || *age > MAX_AGE {
            _ = fs::remove_file(path);
            _ = fs::remove_file(path.with_extension("lock"));
        }
    }
}

impl RecordWriter {
    /// The caller holds the journal's lock, so no other process writes this record. The results file must exist.
    pub fn begin(home: &Home, files: BatchFiles, dry_run: bool, counts: BatchCounts) -> io::Result<Self> {
        let BatchFiles { flow, rows_file, results, report } = files;
        let id = id_of(&results);
        let path = path_of(home, &id);
        let lock = append_privately(&path.with_extension("lock"))?;
        lock.lock()?;
        prune(home);
        // JSON cannot hold a path that is no UTF-8.
        let [rows_file, results, report] = [rows_file, results, report].map(|path| (&*path.to_string_lossy()).into());
        let record = BatchRecord {
            version: FORMAT,
            id,
            flow,
            rows_file,
            results,
            report,
            dry_run,
            pid: std::process::id(),
            started: now(),
            updated: now(),
            counts,
            running: Vec::new(),
            state: BatchState::Running,
            is_alive: false,
        };
        let writer = Self { path, record, _lock: lock };
        writer.write();
        Ok(writer)
    }

    /// Writes the record if anything has changed.
    pub fn update(&mut self, state: BatchState, counts: BatchCounts, running: Vec<usize>) {
        let record = &mut self.record;
        if (&record.state, record.counts, &record.running) != (&state, counts, &running) {
            (record.state, record.counts, record.running, record.updated) = (state, counts, running, now());
            self.write();
        }
    }

    /// A batch goes on without its record.
    fn write(&self) {
        if let Err(why) = replace_file(&self.path, pillion_wire::json::text(&self.record).as_bytes()) {
            tracing::warn!("{why:#}");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn begin(home: &Home, name: &str) -> RecordWriter {
        let results = home.path().join(name);
        let files = BatchFiles { flow: "f".into(), rows_file: "r".into(), results, report: "h".into() };
        RecordWriter::begin(home, files, false, BatchCounts::default()).unwrap()
    }

    #[test]
    fn a_batch_that_is_gone_reads_as_ended_and_only_such_records_are_pruned() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let record_of = |name| find(&home, &home.path().join(name)).unwrap();
        let (_lasting, mut killed) = (begin(&home, "lasting"), begin(&home, "killed"));
        let waiting = BatchState::Waiting { reason: "Signed out".into(), needs_person: true };
        killed.update(waiting.clone(), BatchCounts::default(), vec![3]);
        let record = record_of("killed");
        assert_eq!((record.is_alive, record.state, record.running), (true, waiting, vec![3]));
        drop(killed);
        let record = record_of("killed");
        let cut_off = BatchState::Ended { reason: Some(CUT_OFF.into()) };
        assert_eq!((record.is_alive, record.state, record.running), (false, cut_off, vec![]));

        for number in 0..MAX_KEPT + 5 {
            begin(&home, &number.to_string());
        }
        assert_eq!(list(&home).len(), MAX_KEPT + 2);
        assert!(record_of("lasting").is_alive);
    }
}
