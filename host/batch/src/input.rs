//! The flow and the rows of a batch, read and checked.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use pillion_config::{Home, Settings, Usage};
use pillion_rows::{ReadOptions, Row};
use pillion_tools::flow::{self, Flow, Task};
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::BatchOptions;

pub struct BatchInput {
    pub flow: Flow,
    pub columns: Vec<String>,
    rows: Vec<Row>,
    /// Whether the flow saves anything of its pages, and so may be meant to submit nothing.
    pub collects: bool,
    /// Whether a step is marked `commit`.
    pub has_marks: bool,
}

/// Of the content, so that saving a file again in another way is no change.
pub fn digest(content: &impl Serialize) -> String {
    Sha256::digest(pillion_wire::json::text(content))[..8].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn wrong(path: &Path, why: impl std::fmt::Display) -> Usage {
    Usage(format!("{}: {why}", path.display()))
}

fn load(path: &Path, max_bytes: u64) -> Result<Vec<u8>, Usage> {
    let unreadable = |why| wrong(path, format!("It cannot be read: {why}."));
    let (file, mut bytes) = (File::open(path).map_err(unreadable)?, Vec::new());
    // A pipe has no size to go by.
    if file.metadata().is_ok_and(|about| about.len() > max_bytes)
        || file.take(max_bytes + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 > max_bytes
    {
        return Err(wrong(path, format!("It is larger than {} MB. Split it.", max_bytes >> 20)));
    }
    Ok(bytes)
}

impl BatchInput {
    pub fn read(home: &Home, options: &BatchOptions, settings: &Settings) -> Result<Self, Usage> {
        let flow = Flow::parse(&load(&options.flow, flow::MAX_BYTES)?).map_err(|why| wrong(&options.flow, why))?;
        let (columns, tasks) =
            flow.check(home, settings).map_err(|error| wrong(&options.flow, error.message.for_terminal()))?;
        let is_out = |path: &&PathBuf| {
            path.canonicalize().is_ok_and(|path| options.out.canonicalize().is_ok_and(|out| out == path))
        };
        if let Some(path) = [&options.flow, &options.rows].into_iter().find(is_out) {
            return Err(wrong(path, "It is an input, and cannot be --out too. Name a new file for the results."));
        }
        let request =
            ReadOptions { columns: &columns, sheet: options.sheet.as_deref(), encoding: options.encoding.as_deref() };
        let rows = pillion_rows::read(&load(&options.rows, pillion_rows::MAX_BYTES)?, &request);
        let rows = rows.map_err(|why| wrong(&options.rows, why))?;
        if columns.is_empty() && rows.len() > 1 && tasks.iter().any(Task::might_commit) {
            let why = "It uses no column, so every row would do the same. Write {{column}}, in double braces, where a cell goes.";
            return Err(wrong(&options.flow, why));
        }
        let collects = tasks.iter().any(Task::collects);
        Ok(Self { flow, columns, rows, collects, has_marks: tasks.iter().any(|task| task.commit) })
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    /// From 1.
    pub fn row(&self, number: usize) -> &Row {
        &self.rows[number - 1]
    }

    /// Of the cells that the flow uses, whatever order it uses them in.
    pub fn digest_of_row(&self, number: usize) -> String {
        let mut cells: Vec<_> =
            self.columns.iter().map(|name| pillion_rows::column_key(name)).zip(&self.row(number).cells).collect();
        cells.sort();
        digest(&cells)
    }

    pub fn digest_of_rows(&self) -> String {
        (1..=self.count()).fold(String::new(), |so_far, number| digest(&(so_far, self.digest_of_row(number))))
    }
}
