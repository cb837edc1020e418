//! The files that a batch leaves: the results, and beside them the journal, the evidence and the report.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use pillion_config::{Usage, append_privately};
use pillion_model::table::defuse;
use serde::{Deserialize, Serialize};

use super::Batch;
use super::journal::{RowResult, Status};

const FORMAT: u32 = 1;
const CSV_HEADER: &str = "row,status,error,outputs,line\r\n";

pub struct Files {
    pub results: PathBuf,
    is_csv: bool,
}

#[derive(Serialize)]
struct ResultLine<'a> {
    row: usize,
    #[serde(flatten)]
    outcome: &'a RowResult,
    /// In the file of rows.
    line: usize,
    version: u32,
}

/// Replaces a file in one step.
pub fn rewrite(path: &Path, write: impl FnOnce(&mut dyn Write) -> anyhow::Result<()>) -> anyhow::Result<()> {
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
        let extension = out.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        ensure!(
            !["xlsx", "xls", "tsv", "html"].contains(&&*extension),
            wrong("Results are CSV or JSON Lines. End it in .csv or .jsonl.")
        );
        ensure!(
            whole.metadata().map_or(true, |about| about.is_file()),
            wrong("It is no plain file. Name one, such as results.csv.")
        );
        let (folder, name) = whole.parent().zip(whole.file_name()).ok_or_else(|| wrong("Name a file."))?;
        let folder = fs::create_dir_all(folder).and_then(|()| folder.canonicalize());
        let folder = folder.map_err(|why| wrong(&format!("Its folder cannot be made: {why}.")))?;
        let files = Self { results: whole.canonicalize().unwrap_or(folder.join(name)), is_csv: extension == "csv" };
        ensure!(files.journal().exists() || !files.has_results(), Usage(files.not_ours()));
        Ok(files)
    }

    fn beside(&self, suffix: &str) -> PathBuf {
        let mut path = self.results.clone().into_os_string();
        path.push(suffix);
        path.into()
    }

    pub fn journal(&self) -> PathBuf {
        self.beside(".journal")
    }

    pub fn report(&self) -> PathBuf {
        self.beside(".html")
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
        #[derive(Deserialize)]
        struct Listed {
            row: usize,
            status: Status,
        }
        let Ok(file) = File::open(&self.results) else { return Vec::new() };
        let listed: Vec<Listed> = if self.is_csv {
            let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(file);
            reader.deserialize().flatten().collect()
        } else {
            let lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
            lines.filter_map(|line| serde_json::from_slice(&line).ok()).collect()
        };
        listed.iter().filter(|it| matches!(it.status, Status::Done | Status::Uncertain)).map(|it| it.row).collect()
    }

    pub fn not_ours(&self) -> String {
        format!(
            "{} is there already, with no journal beside it to resume from. Nothing was run. Give another --out, or delete \
             that file to run every row anew.",
            self.results.display()
        )
    }

    fn line(&self, row: usize, line: usize, outcome: &RowResult) -> anyhow::Result<Vec<u8>> {
        if !self.is_csv {
            return Ok((pillion_wire::json::text(&ResultLine { row, outcome, line, version: FORMAT }) + "\n").into());
        }
        let texts = [outcome.error.clone().unwrap_or_default(), pillion_wire::json::text(&outcome.outputs)];
        let [error, outputs] = texts.map(|text| defuse(&text));
        let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
        writer.write_record([row.to_string(), outcome.status.name(), error, outputs, line.to_string()])?;
        Ok(writer.into_inner()?)
    }
}

impl Batch {
    /// Writes one line for each of these rows that has ended, in order.
    pub fn write_results(&self, rows: impl Iterator<Item = usize>) -> anyhow::Result<()> {
        rewrite(&self.files.results, |file| {
            file.write_all(if self.files.is_csv { CSV_HEADER.as_bytes() } else { b"" })?;
            for row in rows {
                if let Some(outcome) = self.journal.outcome(row)? {
                    file.write_all(&self.files.line(row, self.input.row(row).line, &outcome)?)?;
                }
            }
            Ok(())
        })
    }

    /// For those who watch the file. It is written anew from the journal at the end, so a failure here loses nothing.
    pub fn add_result(&self, row: usize, outcome: &RowResult) {
        let line = self.files.line(row, self.input.row(row).line, outcome).unwrap_or_default();
        _ = append_privately(&self.files.results).and_then(|mut file: File| file.write_all(&line));
    }
}
