//! The files that a batch leaves: the results, and beside them the journal, the evidence and the report.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use pillion_config::{Usage, append_privately};

use super::Batch;
use super::formats::{Format, ResultLine};
use super::journal::RowResult;

pub struct Files {
    pub results: PathBuf,
    pub format: Format,
}

fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut path = path.as_os_str().to_owned();
    path.push(suffix);
    path.into()
}

/// Replaces a file in one step.
pub fn rewrite(path: &Path, write: impl FnOnce(&mut (dyn Write + Send)) -> anyhow::Result<()>) -> anyhow::Result<()> {
    let work = || {
        let mut file = BufWriter::new(tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?);
        write(&mut file)?;
        let file = file.into_inner()?;
        file.as_file().sync_data()?;
        anyhow::Ok(file.persist(path).map(drop)?)
    };
    work().with_context(|| {
        format!(
            "{} cannot be written. Close any program that has it open, and run the same command again",
            path.display()
        )
    })
}

impl Files {
    /// Every way to name one file gives the same journal.
    pub fn new(out: &Path) -> anyhow::Result<Self> {
        let (whole, wrong) = (std::path::absolute(out)?, |why: &str| Usage(format!("--out {}: {why}", out.display())));
        let format = Format::of(out)
            .ok_or_else(|| wrong("Results are CSV, xlsx or JSON Lines. End it in .csv, .xlsx or .jsonl."))?;
        ensure!(
            whole.metadata().map_or(true, |about| about.is_file()),
            wrong("It is no plain file. Name one, such as results.csv.")
        );
        let (folder, name) = whole.parent().zip(whole.file_name()).ok_or_else(|| wrong("Name a file."))?;
        let folder = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
        let folder = folder.map_err(|why| wrong(&format!("Its folder cannot be made: {why}.")))?;
        let files = Self { results: whole.canonicalize().unwrap_or(folder.join(name)), format };
        ensure!(files.journal().exists() || !files.has_results(), Usage(files.not_ours()));
        Ok(files)
    }

    fn beside(&self, suffix: &str) -> PathBuf {
        with_suffix(&self.results, suffix)
    }

    /// Where the journal of an earlier run would be. Unlike [`Files::new`], this makes no folder.
    pub fn journal_of(out: &Path) -> PathBuf {
        with_suffix(&out.canonicalize().unwrap_or_else(|_| out.into()), ".journal")
    }

    pub fn journal(&self) -> PathBuf {
        Self::journal_of(&self.results)
    }

    pub fn report(&self) -> PathBuf {
        self.beside(".html")
    }

    pub fn remove_report(&self) -> anyhow::Result<()> {
        if self.report().is_file() { pillion_config::home::remove(&self.report()) } else { Ok(()) }
    }

    pub fn evidence(&self, row: usize, extension: &str) -> PathBuf {
        self.beside(".evidence").join(format!("row-{row}.{extension}"))
    }

    pub fn forget_evidence(&self, row: usize) {
        for extension in ["png", "jpeg", "txt"] {
            _ = fs::remove_file(self.evidence(row, extension));
        }
    }

    pub fn remove_evidence(&self) {
        let files = fs::read_dir(self.beside(".evidence")).into_iter().flatten().flatten();
        for file in files.filter(|file| file.file_name().to_string_lossy().starts_with("row-")) {
            _ = fs::remove_file(file.path());
        }
    }

    pub fn has_results(&self) -> bool {
        self.results.metadata().is_ok_and(|about| about.len() > 0)
    }

    /// The rows that the results call done or uncertain. A line that cannot be read says nothing.
    pub fn submitted_rows(&self) -> Vec<usize> {
        File::open(&self.results).map(|file| self.format.submitted_rows(file)).unwrap_or_default()
    }

    pub fn not_ours(&self) -> String {
        format!(
            "{} is there already, with no journal beside it to resume from. Nothing was run. Give another --out, or delete \
             that file to run every row anew.",
            self.results.display()
        )
    }
}

impl Batch {
    fn result_line(&self, row: usize, outcome: RowResult) -> ResultLine {
        let source = self.input.row(row);
        ResultLine { row, outcome, line: source.line, cells: self.own_columns.texts_of(source) }
    }

    /// Writes one line for each of these rows that has ended, in order.
    pub fn write_results(&self, rows: impl Iterator<Item = usize>) -> anyhow::Result<()> {
        let line_of = |row| Ok(self.journal.outcome(row)?.map(|outcome| self.result_line(row, outcome)));
        let lines = rows.filter_map(|row| anyhow::Result::transpose(line_of(row)));
        let folder = self.files.results.parent().unwrap_or(&self.files.results);
        rewrite(&self.files.results, |file| self.files.format.write_all(file, &self.own_columns, lines, folder))
    }

    /// For those who watch the file. It is written anew from the journal at the end, so a failure here loses nothing.
    pub fn add_result(&self, row: usize, outcome: &RowResult) {
        let line = self.result_line(row, outcome.clone());
        if let Ok(Some(bytes)) = self.files.format.line_to_append(&self.own_columns, &line) {
            _ = append_privately(&self.files.results).and_then(|mut file: File| file.write_all(&bytes));
        }
    }
}
