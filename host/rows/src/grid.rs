//! From lines of cells to rows: finding the header below any title, and picking the wanted columns.

use crate::{MAX_ROWS, Result, Row, column_key};

/// How many lines may stand above the header.
const MAX_TITLE_LINES: usize = 50;

/// A line of a file or a row of a sheet. A cell that cannot be read matters only if it is wanted.
pub struct Record {
    pub line: usize,
    pub cells: Vec<Result<String>>,
}

pub struct Header {
    keys: Vec<String>,
}

impl Record {
    fn texts(&self) -> impl DoubleEndedIterator<Item = &str> + ExactSizeIterator {
        self.cells.iter().map(|cell| cell.as_deref().unwrap_or("#").trim())
    }

    /// Up to its last cell that is not empty.
    fn width(&self) -> usize {
        self.texts().rposition(|text| !text.is_empty()).map_or(0, |at| at + 1)
    }

    pub fn is_blank(&self) -> bool {
        self.width() == 0
    }

    /// Whether it holds only marks, words in brackets, and words above the numbers of the `next` record.
    fn is_units(&self, next: Option<&Self>) -> bool {
        let below = next.into_iter().flat_map(Self::texts).chain(std::iter::repeat(""));
        let is_number = |text: &str| text.contains(|c: char| c.is_ascii_digit()) && !text.contains(char::is_alphabetic);
        self.cells.iter().all(Result::is_ok)
            && self.texts().zip(below).all(|(text, below)| {
                let is_bracketed = text.starts_with(['(', '[']) && text.ends_with([')', ']']);
                !text.contains(char::is_alphanumeric)
                    || !text.contains(char::is_numeric) && (is_bracketed || is_number(below))
            })
    }

    fn keys(&self) -> Vec<String> {
        self.texts().take(self.width()).map(column_key).collect()
    }
}

pub fn listed<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let names: Vec<_> = names.take(30).map(|name| format!("{:?}", name.chars().take(40).collect::<String>())).collect();
    names.join(", ")
}

impl Header {
    /// Takes records up to the first that has all of `wanted`. The error says how many the nearest had, too.
    pub fn find(
        records: &mut impl Iterator<Item = Result<Record>>,
        wanted: &[String],
    ) -> std::result::Result<Self, (usize, String)> {
        let mut nearest = (0, 0, "It has no rows.".to_owned());
        for record in records.filter(|record| !record.as_ref().is_ok_and(Record::is_blank)).take(MAX_TITLE_LINES + 1) {
            let record = record.map_err(|why| (usize::MAX, why))?;
            let keys = record.keys();
            let missing: Vec<_> = wanted.iter().filter(|name| !keys.contains(&column_key(name))).collect();
            if missing.is_empty() {
                return Ok(Self { keys });
            }
            let found = wanted.len() - missing.len();
            if (found, keys.len()) > (nearest.0, nearest.1) {
                let why = format!(
                    "The flow uses {}, and there is no such column. Line {} has: {}. Correct the header or the flow.",
                    listed(missing.iter().map(|name| name.as_str())),
                    record.line,
                    listed(record.texts().take(keys.len()))
                );
                nearest = (found, keys.len(), why);
            }
        }
        Err((nearest.0 * 10_000 + nearest.1, nearest.2))
    }

    pub fn width(&self) -> usize {
        self.keys.len()
    }

    fn place_of(&self, name: &str) -> Result<usize> {
        let key = column_key(name);
        match self.keys.iter().enumerate().filter(|(_, other)| **other == key).collect::<Vec<_>>()[..] {
            [(at, _)] => Ok(at),
            _ => Err(format!("Two columns are called {name:?}. Rename one.")),
        }
    }

    /// What a record is, if it is no row.
    fn stray(&self, record: &Record, above: &[Row], is_last: bool) -> Option<&'static str> {
        let texts: Vec<_> = record.texts().filter(|text| !text.is_empty()).collect();
        let only_sums = is_last && texts.len() > 1 && texts[1..].iter().all(|text| !text.contains(char::is_alphabetic));
        let stands_apart = matches!(above, [.., a, b] if a.line + 1 == b.line && b.line + 1 < record.line);
        let keys = record.keys();
        match () {
            () if is_total(texts[0]) && (texts.len() < self.width() || only_sums) => Some("a total"),
            () if self.width() == 1 => None,
            () if is_last && stands_apart && texts.len() == 1 && texts[0].split(' ').count() > 2 => Some("a footer"),
            () if keys.len() == self.width() && self.keys.iter().all(|key| keys.contains(key)) => {
                Some("a header in another order")
            }
            () => None,
        }
    }

    /// `delimited` says that a cell's column is known only by counting, so that a wrong count may have shifted them.
    pub fn rows(
        &self,
        records: impl Iterator<Item = Result<Record>>,
        wanted: &[String],
        delimited: bool,
    ) -> Result<Vec<Row>> {
        let places = wanted.iter().map(|name| self.place_of(name)).collect::<Result<Vec<_>>>()?;
        let (mut rows, mut records) = (Vec::new(), records.peekable());
        while let Some(record) = records.next().transpose()? {
            // Files that were joined end to end repeat their header.
            if record.is_blank() || self.width() > 1 && record.keys() == self.keys {
                continue;
            }
            let (line, count) = (record.line, record.cells.len());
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
            let is_last = records.peek().is_none_or(|next| next.as_ref().is_ok_and(Record::is_blank));
            if let Some(what) = self.stray(&record, &rows, is_last) {
                return Err(format!("Line {line} looks like {what}, and would be run as a row. Remove it."));
            }
            let cell = |(&at, name): (&usize, &String)| match record.cells.get(at) {
                Some(Ok(text)) if delimited && is_garbled(text.trim()) => Err(format!(
                    "In line {line}, column {name:?} has {}, which a spreadsheet wrote in the place of its value. Correct it.",
                    text.trim()
                )),
                Some(Ok(text)) => Ok(text.trim().into()),
                Some(Err(why)) => Err(format!("In line {line}, column {name:?} {why}.")),
                None => Ok("".into()),
            };
            rows.push(Row { line, cells: places.iter().zip(wanted).map(cell).collect::<Result<_>>()? });
            if rows.len() > MAX_ROWS {
                break;
            }
        }
        Ok(rows)
    }
}

fn is_total(text: &str) -> bool {
    ["total", "totals", "grand total", "subtotal", "summe", "gesamt"]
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
