//! The flow and the rows of a batch, read and checked.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use pillion_config::{Home, Settings, Usage};
use pillion_flow::{FlowFile, SavedFlow};
use pillion_rows::{LeftOut, ReadOptions, Row, Table, Values};
use pillion_tools::calls::flows::digest_of_files;
use pillion_tools::flow::{Flow, Task};
use pillion_tools::following::SignOutSigns;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::results::Files;
use super::{BatchOptions, journal, saved_flow};

const INCLUDE_ADVICE: &str = "If a row that looks like a total or a note is data, name its number with --include.";

pub struct BatchInput {
    pub flow: Flow,
    /// Those that the flow uses.
    pub columns: Vec<String>,
    pub table: Table,
    /// What the person should know of the rows before any runs.
    pub remarks: Vec<String>,
    /// Whether the flow saves anything of its pages, and so may be meant to submit nothing.
    pub collects: bool,
    /// Whether a step is marked `commit`.
    pub has_marks: bool,
    pub sign_out_signs: SignOutSigns,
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

fn read_rows(bytes: &[u8], options: &BatchOptions, columns: &[String]) -> Result<Table, Usage> {
    // pillion 0.2.0 sent all numbers as shown, and a batch that it began goes on so.
    let values_so_far = journal::is_of_first_format(&Files::journal_of(&options.out)).then_some(Values::Shown);
    let request = ReadOptions {
        columns,
        sheet: options.sheet.as_deref(),
        encoding: options.encoding.as_deref(),
        hidden: options.hidden,
        values: options.values.or(values_so_far),
        include: &options.include.as_ref().map(|list| list.ranges().to_vec()).unwrap_or_default(),
    };
    let table = pillion_rows::read(bytes, &request).map_err(|why| wrong(&options.rows, why))?;
    for (option, list) in [("--rows", &options.chosen), ("--include", &options.include)] {
        if let Some(last) = list.as_ref().map(|list| list.last()).filter(|&last| last > table.rows.len()) {
            let count = table.rows.len();
            let why =
                format!("{option} names row {last}, and the last row is {count}. Rows count from 1, below the header.");
            return Err(wrong(&options.rows, why));
        }
    }
    if !table.data().any(|(row, _)| options.chooses(row)) {
        let why = format!("No row is left to run. {}", remarks_on(&table).join(" "));
        return Err(wrong(&options.rows, why));
    }
    Ok(table)
}

fn remarks_on(table: &Table) -> Vec<String> {
    let mut remarks = table.remarks();
    if table.rows.iter().any(|row| row.left_out.is_some_and(|kind| kind != LeftOut::Hidden)) {
        remarks.push(INCLUDE_ADVICE.into());
    }
    remarks
}

impl BatchInput {
    pub fn read(
        home: &Home,
        saved: Option<&SavedFlow>,
        options: &BatchOptions,
        settings: &Settings,
    ) -> Result<Self, Usage> {
        let rows = load(&options.rows, pillion_rows::MAX_BYTES)?;
        if let Some(saved) = saved {
            saved_flow::match_to_rows(saved, &rows, options).map_err(|why| wrong(&options.rows, why))?;
            saved_flow::check_doubts(saved, options)?;
        }
        let text = load(&options.flow, pillion_flow::MAX_BYTES)?;
        if options.approved.as_ref().is_some_and(|approved| *approved != digest_of_files(&text, &rows)) {
            return Err(Usage("The flow or the rows have changed since the user was asked. Nothing was run.".into()));
        }
        let flow = Flow(FlowFile::parse(&text).map_err(|why| wrong(&options.flow, why))?);
        let in_flow = |error: pillion_model::Error| wrong(&options.flow, error.message.for_terminal());
        let (columns, tasks) = flow.check(home, settings).map_err(in_flow)?;
        let is_out = |path: &&PathBuf| {
            path.canonicalize().is_ok_and(|path| options.out.canonicalize().is_ok_and(|out| out == path))
        };
        if let Some(path) = [&options.flow, &options.rows].into_iter().find(is_out) {
            return Err(wrong(path, "It is an input, and cannot be --out too. Name a new file for the results."));
        }
        let table = read_rows(&rows, options, &columns)?;
        if columns.is_empty() && table.data().count() > 1 && tasks.iter().any(Task::might_commit) {
            let why = "It uses no column, so every row would do the same. Write {{column}}, in double braces, where a cell goes.";
            return Err(wrong(&options.flow, why));
        }
        let collects = tasks.iter().any(Task::collects);
        Ok(Self {
            sign_out_signs: flow.sign_out_signs(settings).map_err(in_flow)?,
            flow,
            columns,
            remarks: remarks_on(&table),
            table,
            collects,
            has_marks: tasks.iter().any(|task| task.commit),
        })
    }

    /// The number of the last row. Rows that are left out have numbers too.
    pub fn count(&self) -> usize {
        self.table.rows.len()
    }

    /// From 1.
    pub fn row(&self, number: usize) -> &Row {
        &self.table.rows[number - 1]
    }

    /// Of the cells that the flow uses, whatever order it uses them in.
    pub fn digest_of_row(&self, number: usize) -> String {
        let mut cells: Vec<_> =
            self.columns.iter().map(|name| pillion_rows::column_key(name)).zip(&self.row(number).cells).collect();
        cells.sort();
        digest(&cells)
    }

    /// The number and the digest of each row that is taken for a total.
    pub fn totals(&self) -> Vec<(usize, String)> {
        let totals = (1..=self.count()).filter(|&row| self.row(row).left_out == Some(LeftOut::Total));
        totals.map(|row| (row, self.digest_of_row(row))).collect()
    }

    /// Leaves out the totals of an earlier run that are still there. One that was typed no longer adds up once a row has
    /// been corrected, and would then pass for data.
    pub fn keep_totals(&mut self, totals: &[(usize, String)], options: &BatchOptions) {
        for (row, cells) in totals {
            let is_there = (1..=self.count()).contains(row) && self.digest_of_row(*row) == *cells;
            if is_there && !options.includes(*row) {
                self.table.rows[row - 1].left_out = Some(LeftOut::Total);
            }
        }
        self.remarks = remarks_on(&self.table);
    }

    /// Of all rows, where `digest_of` gives each row's.
    pub fn digest_of_rows_by(&self, digest_of: impl Fn(usize) -> String) -> String {
        (1..=self.count()).fold(String::new(), |so_far, number| digest(&(so_far, digest_of(number))))
    }

    /// A row's part in the digest of all rows. A total changes with any row that is corrected, so its cells have none.
    pub fn part_in_digest(&self, number: usize) -> String {
        match self.row(number).left_out {
            None | Some(LeftOut::Hidden) => self.digest_of_row(number),
            Some(_) => String::new(),
        }
    }
}
