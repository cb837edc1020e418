//! From lines of cells to rows: finding the header below any title, and picking the wanted columns.

use std::collections::HashSet;

use crate::room::Room;
use crate::text::{Cell, ColumnKey, Text};
use crate::{MAX_ROWS, Result, Row};

/// How many lines may stand above the header.
const MAX_TITLE_LINES: usize = 50;
const MAX_LISTED: usize = 30;

/// A line of a file or a row of a sheet.
pub struct SourceLine {
    pub line: usize,
    /// Of its cells, the empty ones too.
    pub count: usize,
    /// Those that are not empty, each with its column, from the left.
    pub cells: Vec<(usize, Cell)>,
}

pub struct Header {
    record: SourceLine,
    keys: HashSet<ColumnKey>,
}

impl SourceLine {
    pub fn cell(&self, column: usize) -> Option<&Text> {
        let at = self.cells.binary_search_by_key(&column, |(column, _)| *column).ok()?;
        Some(&self.cells[at].1)
    }

    /// Up to its last cell that is not empty.
    fn width(&self) -> usize {
        self.cells.last().map_or(0, |(column, _)| column + 1)
    }

    pub fn is_blank(&self) -> bool {
        self.cells.is_empty()
    }

    /// Whether it holds only marks, words in brackets, and words above the numbers of the `next` record.
    fn is_units(&self, next: Option<&Self>) -> bool {
        self.cells.iter().all(|(column, text)| {
            let below = next.and_then(|next| next.cell(*column));
            let is_above_number = below.is_some_and(|below| below.has_digit && !below.has_letter);
            let is_bracketed = text.shown.starts_with(['(', '[']) && text.shown.ends_with([')', ']']);
            text.fault.is_none() && !text.has_digit && (!text.has_letter || is_bracketed || is_above_number)
        })
    }

    fn keys(&self) -> impl Iterator<Item = (usize, ColumnKey)> {
        self.cells.iter().map(|(column, text)| (*column, text.key))
    }
}

/// The first few, and how many more there are.
pub fn listed<'a>(mut names: impl Iterator<Item = &'a str>) -> String {
    let quote = |name: &str| format!("{:?}", name.chars().take(40).collect::<String>());
    let first = names.by_ref().take(MAX_LISTED).map(quote).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    }
}

impl Header {
    /// Takes records up to the first that has all of `wanted`. The error says how many the nearest had, too.
    pub fn find(
        records: &mut impl Iterator<Item = Result<SourceLine>>,
        wanted: &[String],
    ) -> std::result::Result<Self, (usize, String)> {
        let mut nearest = (0, 0, "It has no rows.".to_owned());
        for record in
            records.filter(|record| !record.as_ref().is_ok_and(SourceLine::is_blank)).take(MAX_TITLE_LINES + 1)
        {
            let record = record.map_err(|why| (usize::MAX, why))?;
            let keys: HashSet<_> = record.keys().map(|(_, key)| key).collect();
            let missing: Vec<_> = wanted.iter().filter(|name| !keys.contains(&ColumnKey::of(name))).collect();
            if missing.is_empty() {
                return Ok(Self { record, keys });
            }
            let found = wanted.len() - missing.len();
            if (found, record.width()) > (nearest.0, nearest.1) {
                let why = format!(
                    "The flow uses {}, and there is no such column. Line {} has: {}. Correct the header or the flow.",
                    listed(missing.iter().map(|name| name.as_str())),
                    record.line,
                    listed(record.cells.iter().map(|(_, text)| &*text.shown))
                );
                nearest = (found, record.width(), why);
            }
        }
        Err((nearest.0 * 10_000 + nearest.1, nearest.2))
    }

    pub fn width(&self) -> usize {
        self.record.width()
    }

    fn place_of(&self, name: &str) -> Result<usize> {
        let key = ColumnKey::of(name);
        match self.record.keys().filter(|(_, other)| *other == key).collect::<Vec<_>>()[..] {
            [(at, _)] => Ok(at),
            _ => Err(format!("Two columns are called {name:?}. Rename one.")),
        }
    }

    fn is_reordered_in(&self, record: &SourceLine) -> bool {
        if record.width() != self.width() || record.cells.len() < self.keys.len() {
            return false;
        }
        let shared: HashSet<_> = record.keys().map(|(_, key)| key).filter(|key| self.keys.contains(key)).collect();
        shared.len() == self.keys.len()
    }

    /// What a record that is not blank is, if it is no row.
    fn stray(&self, record: &SourceLine, above: &[Row], is_last: bool) -> Option<&'static str> {
        let ((_, first), others) = record.cells.split_first()?;
        let only_sums = is_last && !others.is_empty() && others.iter().all(|(_, text)| !text.has_letter);
        let stands_apart = matches!(above, [.., a, b] if a.line + 1 == b.line && b.line + 1 < record.line);
        if is_total(&first.shown) && (record.cells.len() < self.width() || only_sums) {
            Some("a total")
        } else if self.width() == 1 {
            None
        } else if is_last && stands_apart && others.is_empty() && first.is_sentence {
            Some("a footer")
        } else if self.is_reordered_in(record) {
            Some("a header in another order")
        } else {
            None
        }
    }

    /// `delimited` says that a cell's column is known only by counting, so that a wrong count may have shifted them.
    pub fn rows(
        &self,
        records: impl Iterator<Item = Result<SourceLine>>,
        wanted: &[String],
        delimited: bool,
        room: &mut Room,
    ) -> Result<Vec<Row>> {
        let places = wanted.iter().map(|name| self.place_of(name)).collect::<Result<Vec<_>>>()?;
        let (mut rows, mut records) = (Vec::new(), records.peekable());
        while let Some(record) = records.next().transpose()? {
            // Files that were joined end to end repeat their header.
            if record.is_blank() || self.width() > 1 && record.keys().eq(self.record.keys()) {
                continue;
            }
            let (line, count) = (record.line, record.count);
            let is_short = count < self.width() && (count == 1 || places.iter().any(|&at| at >= count));
            if delimited && (is_short || record.width() > self.width()) {
                let cure = if is_short {
                    "Complete or remove it"
                } else {
                    "Put quotes around a cell that holds the separator"
                };
                return Err(format!("Line {line} has {count} cell(s), and the header has {}. {cure}.", self.width()));
            }
            if rows.is_empty()
                && self.width() > 1
                && record.is_units(records.peek().and_then(|next| next.as_ref().ok()))
            {
                return Err(format!(
                    "Line {line} looks like the columns' units, and would be run as a row. Remove it, or move it down."
                ));
            }
            let is_last = records.peek().is_none_or(|next| next.as_ref().is_ok_and(SourceLine::is_blank));
            if let Some(what) = self.stray(&record, &rows, is_last) {
                return Err(format!("Line {line} looks like {what}, and would be run as a row. Remove it."));
            }
            let mut cells = Vec::with_capacity(places.len());
            for (&column, name) in places.iter().zip(wanted) {
                let cell = record.cell(column);
                if let Some(why) = cell.and_then(|cell| cell.fault.as_ref()) {
                    return Err(format!("In line {line}, column {name:?} {why}."));
                }
                let text = cell.map_or("", |cell| &cell.shown);
                if delimited && is_garbled(text) {
                    return Err(format!(
                        "In line {line}, column {name:?} has {text}, which a spreadsheet wrote in the place of its value. Correct it."
                    ));
                }
                cells.push(room.keep(text)?);
            }
            rows.push(Row { line, cells: cells.into() });
            if rows.len() > MAX_ROWS {
                break;
            }
        }
        Ok(rows)
    }
}

fn is_total(text: &str) -> bool {
    text.len() < 40
        && ["total", "totals", "grand total", "subtotal", "summe", "gesamt"]
            .contains(&text.trim_end_matches(':').to_lowercase().as_str())
}

/// An error value, a column that was too narrow, or a long number that has been rounded.
fn is_garbled(text: &str) -> bool {
    let is_rounded = text.split_once("E+").is_some_and(|(digits, power)| {
        matches!(digits.as_bytes(), [b'1'..=b'9', b'.' | b',', rest @ ..] if rest.len() <= 5 && rest.iter().all(u8::is_ascii_digit))
            && power.parse().is_ok_and(|power: u8| (11..=20).contains(&power))
    });
    let is_narrow = text.len() > 3 && text.bytes().all(|byte| byte == b'#');
    is_rounded || is_narrow || ["#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"].contains(&text)
}
