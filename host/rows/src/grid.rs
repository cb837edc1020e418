//! From lines of cells to rows: finding the header below any title, and picking the wanted columns.

use std::collections::{BTreeMap, HashSet};

use crate::room::Room;
use crate::strays::{Strays, Verdict};
use crate::text::{Cell, ColumnKey, Text};
use crate::{HeaderBy, Hidden, LeftOut, MAX_ROWS, OwnCell, ReadOptions, Result, Row, Table};

/// How many lines may stand above the header.
const MAX_TITLE_LINES: usize = 50;
const MAX_LISTED: usize = 30;

/// A line of a file or a row of a sheet.
#[derive(Clone)]
pub struct SourceLine {
    pub line: usize,
    /// How many more lines of a text file it takes, by the line breaks in its cells.
    pub more_lines: usize,
    /// Of its cells, the empty ones too.
    pub count: usize,
    /// Those that are not empty, each with its column, from the left.
    pub cells: Vec<(usize, Cell)>,
    pub is_hidden: bool,
}

pub struct Header {
    record: SourceLine,
    keys: HashSet<ColumnKey>,
    /// The lines below it that were read in order to find it.
    ahead: Vec<Result<SourceLine>>,
}

impl SourceLine {
    pub fn cell(&self, column: usize) -> Option<&Text> {
        let at = self.cells.binary_search_by_key(&column, |(column, _)| *column).ok()?;
        Some(&self.cells[at].1)
    }

    pub fn last_line(&self) -> usize {
        self.line + self.more_lines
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
        by: HeaderBy,
    ) -> std::result::Result<Self, (usize, String)> {
        if by == HeaderBy::Shape {
            return Self::by_shape(records).map_err(|why| (0, why));
        }
        let mut nearest = (0, 0, "It has no rows.".to_owned());
        for record in
            records.filter(|record| !record.as_ref().is_ok_and(SourceLine::is_blank)).take(MAX_TITLE_LINES + 1)
        {
            let record = record.map_err(|why| (usize::MAX, why))?;
            let keys: HashSet<_> = record.keys().map(|(_, key)| key).collect();
            let missing: Vec<_> = wanted.iter().filter(|name| !keys.contains(&ColumnKey::of(name))).collect();
            if missing.is_empty() {
                return Ok(Self { record, keys, ahead: Vec::new() });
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

    /// The first line that is about as full as the lines after it, and holds no number or date. A title has fewer cells.
    fn by_shape(records: &mut impl Iterator<Item = Result<SourceLine>>) -> Result<Self> {
        let mut lines = Vec::new();
        for record in records.filter(|record| !record.as_ref().is_ok_and(SourceLine::is_blank)) {
            lines.push(record);
            if lines.len() > MAX_TITLE_LINES || lines.last().is_some_and(Result::is_err) {
                break;
            }
        }
        let fullest = lines.iter().flatten().map(|record| record.cells.len()).max().unwrap_or_default();
        let is_full = |record: &SourceLine| record.cells.len() * 3 > fullest * 2;
        let is_half_full = |record: &SourceLine| record.cells.len() * 2 > fullest;
        let is_words =
            |record: &SourceLine| record.cells.iter().all(|(_, text)| text.has_letter && text.date.is_none());
        let first_full = lines.iter().flatten().position(is_full).unwrap_or_default();
        // A header may leave some columns without a name.
        let at = match lines.get(first_full) {
            Some(Ok(record)) if !is_words(record) => {
                let mut above = lines.iter().flatten().take(first_full);
                above.position(|record| is_half_full(record) && is_words(record)).unwrap_or(first_full)
            }
            _ => first_full,
        };
        let mut rest = lines.into_iter().skip(at);
        let record = rest.next().ok_or("It has no rows.")??;
        Ok(Self { keys: record.keys().map(|(_, key)| key).collect(), record, ahead: rest.collect() })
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

    /// Refuses a line of a text file whose count of cells is wrong, since they may have shifted.
    fn check_count(&self, record: &SourceLine, places: &[usize]) -> Result<()> {
        let SourceLine { line, count, .. } = *record;
        let cure = if count < self.width() && (count == 1 || places.iter().any(|&at| at >= count)) {
            "Complete or remove it"
        } else if record.width() > self.width() {
            "Put quotes around a cell that holds the separator"
        } else {
            return Ok(());
        };
        Err(format!("Line {line} has {count} cell(s), and the header has {}. {cure}.", self.width()))
    }

    /// Refuses a line that is to be run, and could be misread.
    fn check_data(&self, record: &SourceLine, wanted: &[String], places: &[usize], delimited: bool) -> Result<()> {
        let line = record.line;
        if delimited {
            self.check_count(record, places)?;
        }
        if self.width() > 1 && self.is_reordered_in(record) {
            return Err(format!(
                "Line {line} looks like a header in another order, and would be run as a row. Remove it."
            ));
        }
        for (&column, name) in places.iter().zip(wanted) {
            let Some(cell) = record.cell(column) else { continue };
            if let Some(why) = &cell.fault {
                return Err(format!("In line {line}, column {name:?} {why}."));
            }
            if delimited && is_garbled(&cell.shown) {
                return Err(format!(
                    "In line {line}, column {name:?} has {}, which a spreadsheet wrote in the place of its value. Correct it.",
                    cell.shown
                ));
            }
        }
        Ok(())
    }

    /// `delimited` says that a cell's column is known only by counting.
    pub fn rows(
        mut self,
        records: impl Iterator<Item = Result<SourceLine>>,
        request: &ReadOptions,
        delimited: bool,
        room: &mut Room,
    ) -> Result<Table> {
        let places = request.columns.iter().map(|name| self.place_of(name)).collect::<Result<Vec<_>>>()?;
        let mut names = BTreeMap::new();
        for (column, name) in &self.record.cells {
            names.insert(*column, String::from(room.keep(&name.shown)?));
        }
        let records = std::mem::take(&mut self.ahead).into_iter().chain(records);
        let mut records = records.filter(|record| !record.as_ref().is_ok_and(SourceLine::is_blank)).peekable();
        let (mut rows, mut strays) = (Vec::new(), Strays::new(&self.record));
        while let Some(record) = records.next().transpose()? {
            // Files that were joined end to end repeat their header.
            if self.width() > 1 && record.keys().eq(self.record.keys()) {
                strays.note_header(&record);
                continue;
            }
            let next = records.peek().and_then(|next| next.as_ref().ok());
            let verdict = if request.includes(rows.len() + 1) {
                Verdict::Data
            } else if rows.is_empty() && self.width() > 1 && next.is_some() && record.is_units(next) {
                Verdict::Stray(LeftOut::Units)
            } else {
                strays.judge(&record, next)
            };
            let left_out = match verdict {
                Verdict::Stray(kind) => Some(kind),
                Verdict::Data | Verdict::Doubtful => left_out_as_hidden(&record, request.hidden)?,
            };
            if left_out.is_none() {
                self.check_data(&record, request.columns, &places, delimited)?;
            } else if delimited && record.width() > self.width() {
                self.check_count(&record, &places)?;
            }
            let mut own = Vec::with_capacity(record.cells.len());
            for (column, text) in &record.cells {
                names.entry(*column).or_insert_with(|| format!("column {}", column + 1));
                own.push(OwnCell { column: *column, text: room.keep(&text.shown)?, date: text.date });
            }
            let cells = places.iter().map(|&at| record.cell(at).map_or("", |text| &text.shown).into()).collect();
            let is_doubtful = verdict == Verdict::Doubtful;
            rows.push(Row { line: record.line, cells, own: own.into(), left_out, is_doubtful });
            room.check_size(rows.len(), names.len())?;
            if rows.len() > MAX_ROWS {
                break;
            }
            match verdict {
                Verdict::Stray(_) => strays.note_stray(&record),
                Verdict::Data | Verdict::Doubtful => strays.note_data(record),
            }
        }
        let on_top = strays.total_on_top().and_then(|line| rows.iter().position(|row| row.line == line));
        if let Some(at) = on_top.filter(|at| !request.includes(at + 1)) {
            rows[at].left_out = Some(LeftOut::Total);
        }
        room.add_table(rows.len(), names.len());
        Ok(Table::new(names.into_iter().collect(), rows))
    }
}

fn left_out_as_hidden(record: &SourceLine, choice: Option<Hidden>) -> Result<Option<LeftOut>> {
    match (record.is_hidden, choice) {
        (false, _) | (true, Some(Hidden::Run)) => Ok(None),
        (true, Some(Hidden::Skip)) => Ok(Some(LeftOut::Hidden)),
        (true, None) => Err(format!(
            "Line {} is hidden, as by a filter. Add --hidden skip to leave the hidden rows out, or --hidden run to run \
             them too.",
            record.line
        )),
    }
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
