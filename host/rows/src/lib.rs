//! The rows of a batch, read from CSV, TSV, JSON Lines, xlsx and ods as a person sees them. What could be read in two
//! ways is refused, with a sentence that names the place and the cure. This crate does no I/O.
//!
//! [`read`] takes a file's bytes and the [`ReadOptions`] that name some columns, and gives a [`Table`] with each [`Row`].
//! A line that is no data, such as a total, keeps its number and is marked as [`LeftOut`]. [`read_all`] is for a caller
//! that does not know the columns yet.

mod amount;
mod cell;
mod delimited;
mod formula;
mod grid;
mod json;
mod ods;
mod package;
mod room;
mod sheet;
mod sheets;
mod strays;
mod strings;
mod sums;
mod table;
mod text;
mod xlsx;
mod xml;

use std::ops::RangeInclusive;

use encoding_rs::{Encoding, UTF_8};

pub use self::table::{Date, LeftOut, OwnCell, Row, Table};

pub const MAX_BYTES: u64 = 200 * 1024 * 1024;
pub const MAX_ROWS: usize = 1_000_000;
/// As many as a spreadsheet has.
const MAX_COLUMNS: usize = 16_384;

/// The error is one or more sentences.
type Result<T> = std::result::Result<T, String>;

/// What to do with the rows that a workbook hides, as a filter does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Hidden {
    Skip,
    Run,
}

/// How to read a workbook's numbers: as their formats show them, or with all their digits and no format.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Values {
    Shown,
    Stored,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct ReadOptions<'a> {
    /// The columns that must be there.
    pub columns: &'a [String],
    pub sheet: Option<&'a str>,
    /// Of a text that has no byte-order mark. UTF-8 by default.
    pub encoding: Option<&'a str>,
    /// With none, a hidden row is refused.
    pub hidden: Option<Hidden>,
    /// With none, numbers are read as shown, and a wanted one whose format loses digits is refused.
    pub values: Option<Values>,
    /// The numbers of rows that are data, even if they look like totals or notes.
    pub include: &'a [RangeInclusive<usize>],
}

impl ReadOptions<'_> {
    fn includes(&self, row: usize) -> bool {
        self.include.iter().any(|range| range.contains(&row))
    }
}

/// How the header is told from the title lines above it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum HeaderBy {
    WantedColumns,
    Shape,
}

/// What a column is known by. Letter case does not count, and an underscore is a space.
pub fn column_key(name: &str) -> String {
    let words = name.split(|c: char| c.is_whitespace() || matches!(c, '_' | '\u{FEFF}' | '\u{200B}'));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ").to_lowercase()
}

fn decode(bytes: &[u8], label: Option<&str>) -> Result<String> {
    let named = |label: &str| {
        Encoding::for_label(label.as_bytes())
            .ok_or(format!("There is no encoding {label:?}. Name one such as windows-1252."))
    };
    let (text, encoding, damaged) = label.map_or(Ok(UTF_8), named)?.decode(bytes);
    let line_of = |mark| text.find(mark).map(|at| text[..at].matches('\n').count() + 1);
    if damaged && let Some(line) = line_of('\u{FFFD}') {
        return Err(format!(
            "Line {line} is not {} text. Save the file as \"CSV UTF-8\" or xlsx, or name its encoding, as with --encoding \
             windows-1252.",
            encoding.name()
        ));
    }
    match line_of('\0') {
        Some(line) => Err(format!(
            "Line {line} has a NUL character. Remove it, or if the file is UTF-16, add --encoding utf-16le."
        )),
        None => Ok(text.trim_end_matches('\u{1A}').replace("\r\n", "\n").replace('\r', "\n")),
    }
}

/// JSON under a comment or a fence is still JSON, and its parser names that line.
fn is_json(text: &str) -> bool {
    let start = text.trim_start();
    let is_remark =
        |line: &&str| line.trim().is_empty() || ["#", "//", "```"].iter().any(|mark| line.starts_with(mark));
    let under_remark = start.lines().find(|line| !is_remark(line)).is_some_and(|line| line.starts_with("{\""));
    under_remark || start.strip_prefix('[').map_or(start, str::trim_start).starts_with('{')
}

/// The kind of file is told from its content. Gives each sheet that fits, and at least one.
fn tables(bytes: &[u8], request: &ReadOptions, by: HeaderBy) -> Result<Vec<Table>> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err("It is larger than 200 MB. Split it.".into());
    }
    if bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err("It is an old xls file, or is locked with a password. Save it as plain xlsx or CSV.".into());
    }
    let tables = if bytes.starts_with(b"PK\x03\x04") {
        package::read(bytes, request, by)?
    } else if request.sheet.is_some() {
        return Err("It is no xlsx or ods file, so it has no sheets. Leave --sheet out.".into());
    } else {
        let text = decode(bytes, request.encoding)?;
        vec![if is_json(&text) { json::read(&text, request.columns)? } else { delimited::read(&text, request, by)? }]
    };
    if tables.iter().all(|table| table.rows.is_empty()) {
        return Err("It has no rows.".into());
    }
    if tables.iter().any(|table| table.rows.len() > MAX_ROWS) {
        return Err(format!("It has more than {MAX_ROWS} rows. Split it."));
    }
    Ok(tables)
}

/// Reads the one table that has the wanted columns.
pub fn read(bytes: &[u8], request: &ReadOptions) -> Result<Table> {
    Ok(tables(bytes, request, HeaderBy::WantedColumns)?.remove(0))
}

/// Reads a file whose columns are not known: one table for a text file, and one for each visible sheet that has rows,
/// the largest first. No column is wanted, so each row has only its [`own`](Row::own) cells, and no cell is refused.
/// Hidden rows count as data, unless `request` says otherwise.
pub fn read_all(bytes: &[u8], request: &ReadOptions) -> Result<Vec<Table>> {
    let hidden = request.hidden.or(Some(Hidden::Run));
    tables(bytes, &ReadOptions { columns: &[], hidden, ..*request }, HeaderBy::Shape)
}
