//! The journal: what has happened to each row, written so that no crash can lead to a second submission. The results
//! and the report are made from it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, bail, ensure};
use pillion_config::append_privately;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::options::Shard;

/// Version 2 has the status `rejected`, the entry `settled`, and no entry for typing that sent nothing. Version 1 reads as it is.
const FORMAT: u32 = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Done,
    Failed,
    Skipped,
    Uncertain,
    Rejected,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RowResult {
    pub status: Status,
    pub error: Option<String>,
    pub outputs: Map<String, Value>,
}

/// What identifies a run: the digests of its flow and its rows, its shard, and whether it is dry.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunHead {
    version: u32,
    pub flow: String,
    pub rows: String,
    pub shard: Shard,
    pub dry_run: bool,
    /// The number and the digest of each row that was taken for a total.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub totals: Vec<(usize, String)>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
pub enum JournalEntry {
    Run(RunHead),
    /// A step that might commit is about to begin, or a write is about to leave. `cells` is the row's digest.
    Before {
        row: usize,
        step: usize,
        cells: String,
    },
    /// `sent` says whether the row may have been submitted by now.
    After {
        row: usize,
        step: usize,
        sent: bool,
    },
    End {
        row: usize,
        cells: String,
        #[serde(flatten)]
        outcome: RowResult,
    },
    /// The person has decided an uncertain row.
    Settled {
        row: usize,
        cells: String,
        #[serde(flatten)]
        outcome: RowResult,
    },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum RowState {
    /// Nothing of it has been sent.
    #[default]
    Untouched,
    /// In or after this step, it may have been submitted.
    Exposed(usize),
    /// With the place of its entry in the file.
    Ended(Status, u64),
}

pub struct Journal {
    pub path: PathBuf,
    file: Arc<File>,
    /// By row, from 1. The outputs stay on disk.
    states: RefCell<Vec<RowState>>,
    /// The state that the person last gave to each row that they have settled.
    settled: RefCell<HashMap<usize, RowState>>,
}

impl Status {
    pub const ALL: [Self; 5] = [Self::Done, Self::Failed, Self::Skipped, Self::Uncertain, Self::Rejected];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl RunHead {
    pub fn with_totals(self, totals: Vec<(usize, String)>) -> Self {
        Self { totals, ..self }
    }

    pub fn new(flow: String, rows: String, shard: Shard, dry_run: bool) -> Self {
        Self { version: FORMAT, flow, rows, shard, dry_run, totals: Vec::new() }
    }
}

/// Whether the journal at `path` is that of a real run which pillion 0.2.0 began.
pub fn is_of_first_format(path: &Path) -> bool {
    // A head of that format is short.
    const MAX_HEAD_BYTES: u64 = 1_000;
    let Ok(file) = File::open(path) else { return false };
    let line = BufReader::new(file.take(MAX_HEAD_BYTES)).lines().next().and_then(Result::ok).unwrap_or_default();
    matches!(serde_json::from_str(&line), Ok(JournalEntry::Run(RunHead { version: 1, dry_run: false, .. })))
}

impl RowState {
    /// `None` for a row that has no result.
    pub fn status(self) -> Option<Status> {
        if let Self::Ended(status, _) = self { Some(status) } else { None }
    }

    pub fn may_be_submitted(self) -> bool {
        matches!(self, Self::Exposed(_) | Self::Ended(Status::Done | Status::Uncertain, _))
    }
}

impl Journal {
    /// Holds the file's lock while it lives.
    pub fn open(path: &Path) -> anyhow::Result<Self> {
        let file = append_privately(path).with_context(|| format!("{} cannot be written", path.display()))?;
        match file.try_lock() {
            Err(TryLockError::WouldBlock) => {
                bail!("Another run is writing to this output. Wait for it, or give this one its own --out.")
            }
            locked => {
                locked.with_context(|| format!("{} cannot be locked. Put --out on a local disk", path.display()))?
            }
        }
        // A new file outlives a power cut only once its folder is synced.
        _ = path.parent().map(|folder| File::open(folder).and_then(|folder| folder.sync_all()));
        Ok(Self { path: path.into(), file: Arc::new(file), states: RefCell::default(), settled: RefCell::default() })
    }

    /// Reads what earlier runs have written, shows `visit` each entry, and returns the latest head.
    pub fn replay(&self, mut visit: impl FnMut(&JournalEntry)) -> anyhow::Result<Option<RunHead>> {
        let (mut reader, mut line, mut at, mut head) = (BufReader::new(&*self.file), Vec::new(), 0, None);
        reader.rewind()?;
        for number in 1.. {
            line.clear();
            reader.read_until(b'\n', &mut line)?;
            // A line with no end was cut off by a crash, before the step that it announces.
            if !line.ends_with(b"\n") {
                break;
            }
            let entry = serde_json::from_slice(&line).ok().filter(|entry| match entry {
                JournalEntry::Run(_) => true,
                JournalEntry::Before { row, .. }
                | JournalEntry::After { row, .. }
                | JournalEntry::End { row, .. }
                | JournalEntry::Settled { row, .. } => head.is_some() && (1..=pillion_rows::MAX_ROWS).contains(row),
            });
            let entry = entry.with_context(|| {
                format!(
                    "Line {number} of {} is damaged, so it is unknown which rows were submitted. Nothing was run. Mend that \
                     line, or take the submitted rows out and use another --out",
                    self.path.display()
                )
            })?;
            if let JournalEntry::Run(run) = &entry {
                ensure!(run.version <= FORMAT, "{} was written by a newer pillion. Use that one.", self.path.display());
                head = Some(run.clone());
            }
            visit(&entry);
            self.apply(&entry, at);
            at += line.len() as u64;
        }
        self.truncate(at)?;
        Ok(head)
    }

    /// Windows lets no handle that appends do this.
    fn truncate(&self, length: u64) -> std::io::Result<()> {
        if self.file.metadata()?.len() == length {
            Ok(())
        } else {
            File::options().write(true).open(&self.path)?.set_len(length)
        }
    }

    pub fn clear(&self) -> anyhow::Result<()> {
        self.states.borrow_mut().clear();
        Ok(self.truncate(0)?)
    }

    fn apply(&self, entry: &JournalEntry, at: u64) {
        let (row, state) = match *entry {
            JournalEntry::Run(_) => return,
            JournalEntry::After { row, sent: false, .. } => (row, RowState::Untouched),
            JournalEntry::Before { row, step, .. } | JournalEntry::After { row, step, .. } => {
                (row, RowState::Exposed(step))
            }
            JournalEntry::End { row, ref outcome, .. } => (row, RowState::Ended(outcome.status, at)),
            JournalEntry::Settled { row, ref outcome, .. } => {
                let state = RowState::Ended(outcome.status, at);
                self.settled.borrow_mut().insert(row, state);
                (row, state)
            }
        };
        let mut states = self.states.borrow_mut();
        let length = states.len().max(row + 1);
        states.resize(length, RowState::Untouched);
        states[row] = state;
    }

    pub fn state(&self, row: usize) -> RowState {
        self.states.borrow().get(row).copied().unwrap_or_default()
    }

    /// What the person last settled the row as. It may have run again since.
    pub fn settled_as(&self, row: usize) -> Option<Status> {
        self.settled.borrow().get(&row).and_then(|state| state.status())
    }

    /// Whether the row's present status is the person's word.
    pub fn stands_as_settled(&self, row: usize) -> bool {
        self.settled.borrow().get(&row) == Some(&self.state(row))
    }

    /// The entry outlives this process, but not yet a power cut.
    pub fn note(&self, entry: &JournalEntry) -> anyhow::Result<()> {
        let at = self.file.metadata()?.len();
        let written = (&*self.file).write_all((pillion_wire::json::text(entry) + "\n").as_bytes());
        // Half a line must not come to stand before a whole one.
        written.inspect_err(|_| _ = self.truncate(at)).with_context(|| self.unwritable())?;
        self.apply(entry, at);
        Ok(())
    }

    /// Returns once the entry, and all before it, are on the disk.
    pub async fn sync(&self, entry: &JournalEntry) -> anyhow::Result<()> {
        self.note(entry)?;
        let file = self.file.clone();
        tokio::task::spawn_blocking(move || file.sync_data()).await?.with_context(|| self.unwritable())
    }

    /// Gives a function that puts an entry on the disk at once, for a caller that cannot wait.
    pub fn writer_of(&self, entry: &JournalEntry) -> impl Fn() -> std::io::Result<()> + Send + Sync + use<> {
        let (file, line) = (self.file.clone(), pillion_wire::json::text(entry) + "\n");
        move || {
            let length = file.metadata()?.len();
            (&*file).write_all(line.as_bytes()).inspect_err(|_| _ = file.set_len(length))?;
            file.sync_data()
        }
    }

    fn unwritable(&self) -> String {
        format!(
            "{} cannot be written. See that the disk is not full, and run the same command again",
            self.path.display()
        )
    }

    pub fn outcome(&self, row: usize) -> anyhow::Result<Option<RowResult>> {
        let RowState::Ended(_, at) = self.state(row) else { return Ok(None) };
        let (mut reader, mut line) = (BufReader::with_capacity(512, &*self.file), String::new());
        reader.seek(SeekFrom::Start(at))?;
        reader.read_line(&mut line)?;
        match serde_json::from_str(&line)? {
            JournalEntry::End { outcome, .. } | JournalEntry::Settled { outcome, .. } => Ok(Some(outcome)),
            _ => Ok(None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whatever byte a crash cuts the journal at, a row whose submit was announced whole is never taken for unsent.
    #[test]
    fn a_journal_that_is_cut_anywhere_resumes_safely() {
        let folder = tempfile::tempdir().unwrap();
        let (path, outcome) =
            (folder.path().join("journal"), RowResult { status: Status::Done, error: None, outputs: Map::new() });
        let entries = [
            (JournalEntry::Run(RunHead::new("f".into(), "r".into(), "1/1".parse().unwrap(), false)), false),
            (JournalEntry::Before { row: 2, step: 2, cells: "é".into() }, true),
            (JournalEntry::After { row: 2, step: 2, sent: false }, false),
            (JournalEntry::Before { row: 2, step: 3, cells: "é".into() }, true),
            (JournalEntry::After { row: 2, step: 3, sent: true }, true),
            (JournalEntry::End { row: 2, cells: "é".into(), outcome: outcome.clone() }, true),
        ];
        let whole: String = entries.iter().map(|(entry, _)| pillion_wire::json::text(entry) + "\n").collect();
        for cut in 0..=whole.len() {
            let kept = &whole.as_bytes()[..cut];
            std::fs::write(&path, kept).unwrap();
            let (journal, lines) = (Journal::open(&path).unwrap(), kept.iter().filter(|&&byte| byte == b'\n').count());
            assert_eq!(journal.replay(|_| {}).unwrap().is_some(), lines > 0);
            assert_eq!(journal.state(2).may_be_submitted(), lines > 0 && entries[lines - 1].1, "cut at {cut}");
            journal.note(&entries[0].0).unwrap();
            journal.note(&entries[5].0).unwrap();
            assert_eq!(journal.replay(|_| {}).unwrap().map(|head| head.flow).as_deref(), Some("f"));
            assert_eq!(journal.outcome(2).unwrap().as_ref(), Some(&outcome));
        }
    }
}
