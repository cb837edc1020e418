//! The rows of a batch, read from CSV, TSV, JSON Lines and xlsx as a person sees them. What could be read in two ways
//! is refused, with a sentence that names the place and the cure. This crate does no I/O.
//!
//! [`read`] takes a file's bytes and the [`ReadOptions`] that name some columns, and gives each [`Row`].

mod cell;
mod delimited;
mod grid;
mod json;
mod room;
mod sheet;
mod strings;
mod text;
mod xlsx;
mod xml;

use encoding_rs::{Encoding, UTF_8};

pub const MAX_BYTES: u64 = 200 * 1024 * 1024;
pub const MAX_ROWS: usize = 1_000_000;
/// As many as a spreadsheet has.
const MAX_COLUMNS: usize = 16_384;

/// The error is one or more sentences.
type Result<T> = std::result::Result<T, String>;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// Where it starts in the file or the sheet, from 1.
    pub line: usize,
    /// Those of the wanted columns, in that order, without white space at their ends.
    pub cells: Box<[Box<str>]>,
}

#[derive(Debug, Default)]
pub struct ReadOptions<'a> {
    /// The columns that must be there.
    pub columns: &'a [String],
    pub sheet: Option<&'a str>,
    /// Of a text that has no byte-order mark. UTF-8 by default.
    pub encoding: Option<&'a str>,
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

/// The kind of file is told from its content. Blank rows are left out.
pub fn read(bytes: &[u8], request: &ReadOptions) -> Result<Vec<Row>> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err("It is larger than 200 MB. Split it.".into());
    }
    if bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err("It is an old xls file, or is locked with a password. Save it as plain xlsx or CSV.".into());
    }
    let rows = if bytes.starts_with(b"PK\x03\x04") {
        xlsx::read(bytes, request)?
    } else if request.sheet.is_some() {
        return Err("It is no xlsx file, so it has no sheets. Leave --sheet out.".into());
    } else {
        let text = decode(bytes, request.encoding)?;
        if is_json(&text) { json::read(&text, request.columns)? } else { delimited::read(&text, request.columns)? }
    };
    match rows.len() {
        0 => Err("It has no rows.".into()),
        1..=MAX_ROWS => Ok(rows),
        _ => Err(format!("It has more than {MAX_ROWS} rows. Split it.")),
    }
}
