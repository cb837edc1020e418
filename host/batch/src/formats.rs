//! The three formats of the results. In each, a cell of the rows stays text.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;

use pillion_model::shorten;
use pillion_model::table::defuse;
use pillion_rows::{Hidden, ReadOptions};
use rust_xlsxwriter::{Format as CellFormat, Workbook};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::journal::{RowResult, Status};
use super::own_columns::{OwnColumns, RESULT_COLUMNS};

/// Of a line of JSON. Members may be added within one version.
const VERSION: u32 = 1;
/// What a workbook can hold.
pub const MAX_SHEET_COLUMNS: usize = 16_384;
const MAX_SHEET_CELL_CHARS: usize = 32_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    JsonLines,
    Csv,
    Xlsx,
}

pub struct ResultLine {
    pub row: usize,
    pub outcome: RowResult,
    /// In the file of rows.
    pub line: usize,
    /// One for each of the [`OwnColumns`].
    pub cells: Vec<String>,
}

impl ResultLine {
    /// In the order of [`OwnColumns::header`].
    fn texts(&self) -> Vec<String> {
        let RowResult { status, error, outputs } = &self.outcome;
        let (error, outputs) = (error.clone().unwrap_or_default(), pillion_wire::json::text(outputs));
        let first = [self.row.to_string(), status.name(), error, outputs, self.line.to_string()];
        first.into_iter().chain(self.cells.iter().cloned()).collect()
    }

    fn json(&self, columns: &OwnColumns) -> Vec<u8> {
        #[derive(Serialize)]
        struct Json<'a> {
            row: usize,
            #[serde(flatten)]
            outcome: &'a RowResult,
            line: usize,
            cells: Map<String, Value>,
            version: u32,
        }
        let cells = columns.names.iter().cloned().zip(self.cells.iter().map(|text| text.as_str().into())).collect();
        let json = Json { row: self.row, outcome: &self.outcome, line: self.line, cells, version: VERSION };
        (pillion_wire::json::text(&json) + "\n").into()
    }
}

fn csv_line(texts: &[String]) -> anyhow::Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    writer.write_record(texts.iter().map(|text| defuse(text)))?;
    Ok(writer.into_inner()?)
}

/// `folder` takes a file with no name while this works, so that the rows need not all be in memory.
fn write_workbook(
    file: &mut (dyn Write + Send),
    columns: &OwnColumns,
    lines: impl Iterator<Item = anyhow::Result<ResultLine>>,
    folder: &Path,
) -> anyhow::Result<()> {
    let mut workbook = Workbook::new();
    workbook.set_tempdir(folder)?;
    let sheet = workbook.add_worksheet_with_constant_memory()?.set_name("Results")?.set_freeze_panes(1, 0)?;
    // With the format Text, a cell does not become a number or a formula even when it is edited.
    let as_text = CellFormat::new().set_num_format("@");
    let (header, bold) = (columns.header(), as_text.clone().set_bold());
    for (column, name) in (0..).zip(&header) {
        let width = match name.as_str() {
            "row" | "line" => 8,
            "error" => 50,
            _ => 18,
        };
        sheet.set_column_width(column, width)?;
        sheet.write_string_with_format(0, column, shorten(name, MAX_SHEET_CELL_CHARS), &bold)?;
    }
    let mut last = 0;
    for line in lines {
        let line = line?;
        last += 1;
        for (column, text) in (0..).zip(line.texts()).filter(|(_, text)| !text.is_empty()) {
            match RESULT_COLUMNS.get(usize::from(column)) {
                Some(&"row") => sheet.write_number(last, column, line.row as f64)?,
                Some(&"line") => sheet.write_number(last, column, line.line as f64)?,
                _ => sheet.write_string_with_format(last, column, shorten(&text, MAX_SHEET_CELL_CHARS), &as_text)?,
            };
        }
    }
    sheet.autofilter(0, 0, last, u16::try_from(header.len() - 1)?)?;
    Ok(workbook.save_to_writer(file)?)
}

fn submitted_in_workbook(file: File) -> Option<Vec<usize>> {
    let mut bytes = Vec::new();
    file.take(pillion_rows::MAX_BYTES + 1).read_to_end(&mut bytes).ok()?;
    let columns = ["row".into(), "status".into()];
    let request = ReadOptions { columns: &columns, hidden: Some(Hidden::Run), ..ReadOptions::default() };
    let rows = pillion_rows::read(&bytes, &request).ok()?.rows;
    let submitted = rows.iter().filter(|row| matches!(&*row.cells[1], "done" | "uncertain"));
    Some(submitted.filter_map(|row| row.cells[0].parse().ok()).collect())
}

impl Format {
    /// `None` for a name that promises another format.
    pub fn of(path: &Path) -> Option<Self> {
        match path.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
            "csv" => Some(Self::Csv),
            "xlsx" => Some(Self::Xlsx),
            "xls" | "tsv" | "html" => None,
            _ => Some(Self::JsonLines),
        }
    }

    /// `None` for a workbook, which can only be written whole.
    pub fn line_to_append(self, columns: &OwnColumns, line: &ResultLine) -> anyhow::Result<Option<Vec<u8>>> {
        Ok(match self {
            Self::JsonLines => Some(line.json(columns)),
            Self::Csv => Some(csv_line(&line.texts())?),
            Self::Xlsx => None,
        })
    }

    pub fn write_all(
        self,
        file: &mut (dyn Write + Send),
        columns: &OwnColumns,
        lines: impl Iterator<Item = anyhow::Result<ResultLine>>,
        folder: &Path,
    ) -> anyhow::Result<()> {
        match self {
            Self::Xlsx => return write_workbook(file, columns, lines, folder),
            Self::Csv => file.write_all(&csv_line(&columns.header())?)?,
            Self::JsonLines => {}
        }
        for line in lines {
            file.write_all(&self.line_to_append(columns, &line?)?.unwrap_or_default())?;
        }
        Ok(())
    }

    /// The rows that a file of results calls done or uncertain.
    pub fn submitted_rows(self, file: File) -> Vec<usize> {
        #[derive(Deserialize)]
        struct Listed {
            row: usize,
            status: Status,
        }
        let listed: Vec<Listed> = match self {
            Self::Xlsx => return submitted_in_workbook(file).unwrap_or_default(),
            Self::Csv => csv::ReaderBuilder::new().flexible(true).from_reader(file).deserialize().flatten().collect(),
            Self::JsonLines => {
                let lines = BufReader::new(file).split(b'\n').map_while(Result::ok);
                lines.filter_map(|line| serde_json::from_slice(&line).ok()).collect()
            }
        };
        listed.iter().filter(|it| matches!(it.status, Status::Done | Status::Uncertain)).map(|it| it.row).collect()
    }
}
