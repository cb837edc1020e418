//! What reading a file gives, and what a person should be told of it before any row runs.

use std::collections::{HashMap, HashSet};
use std::fmt;

use crate::column_key;

/// A remark names this many rows.
const MAX_NAMED: usize = 10;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Table {
    /// Of a workbook.
    pub sheet: Option<String>,
    /// All of the file's, from the left. No two have one name: a second "Note" is "Note 2", and a sixth column with no
    /// name is "column 6".
    pub columns: Vec<String>,
    /// Each line below the header that is not blank. Row 1 is the first. Those that are [left out](Row::left_out) are
    /// here too, so that a row keeps its number when a filter changes. [`Table::data`] gives the others.
    pub rows: Vec<Row>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Row {
    /// Where it starts in the file or the sheet, from 1.
    pub line: usize,
    /// Those of the wanted columns, in that order, without white space at their ends.
    pub cells: Box<[Box<str>]>,
    /// All of its cells that are not empty, from the left.
    pub own: Box<[OwnCell]>,
    /// Why it is not to be run.
    pub left_out: Option<LeftOut>,
    /// Whether it counts as data, although it has some of the looks of a total or a note.
    pub is_doubtful: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OwnCell {
    /// Its place in [`Table::columns`].
    pub column: usize,
    pub text: Box<str>,
    /// The day that a workbook's date cell holds, however its format shows it.
    pub date: Option<Date>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Date {
    pub year: u16,
    pub month: u8,
    pub day: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LeftOut {
    Total,
    Note,
    Units,
    Hidden,
}

impl Date {
    /// Of a text that starts like `2024-03-01`.
    pub(crate) fn of_iso(text: &str) -> Option<Self> {
        let mut parts = text.get(..10)?.split('-');
        Some(Self {
            year: parts.next()?.parse().ok()?,
            month: parts.next()?.parse().ok()?,
            day: parts.next()?.parse().ok()?,
        })
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

impl LeftOut {
    pub const ALL: [Self; 4] = [Self::Total, Self::Note, Self::Units, Self::Hidden];

    /// What such a row is, to follow "It is".
    pub fn words(self) -> &'static str {
        match self {
            Self::Total => "a total",
            Self::Note => "a note",
            Self::Units => "the columns' units",
            Self::Hidden => "hidden",
        }
    }
}

impl Row {
    /// Its text in each of the table's `count` columns.
    pub fn texts(&self, count: usize) -> Vec<&str> {
        let mut texts = vec![""; count];
        for cell in &self.own {
            texts[cell.column] = &cell.text;
        }
        texts
    }
}

/// The first few, and how many more there are.
fn first_few(mut items: impl Iterator<Item = String>) -> Option<String> {
    let first = items.by_ref().take(MAX_NAMED).collect::<Vec<_>>().join(", ");
    match items.count() {
        _ if first.is_empty() => None,
        0 => Some(first),
        more => Some(format!("{first} and {more} more")),
    }
}

impl Table {
    /// `names` has the name of each column that is used, by the place that the rows' cells give it so far.
    pub(crate) fn new(names: Vec<(usize, String)>, mut rows: Vec<Row>) -> Self {
        let places: HashMap<_, _> = names.iter().enumerate().map(|(place, (column, _))| (*column, place)).collect();
        if names.last().is_some_and(|(column, _)| column + 1 != names.len()) {
            for cell in rows.iter_mut().flat_map(|row| &mut row.own) {
                cell.column = places[&cell.column];
            }
        }
        let (mut taken, mut counts, mut columns) = (HashSet::new(), HashMap::new(), Vec::new());
        for (_, name) in names {
            let (mut unique, count) = (name.clone(), counts.entry(column_key(&name)).or_insert(1));
            while !taken.insert(column_key(&unique)) {
                *count += 1;
                unique = format!("{name} {count}");
            }
            columns.push(unique);
        }
        Self { sheet: None, columns, rows }
    }

    /// The rows that are to be run, each with its number.
    pub fn data(&self) -> impl Iterator<Item = (usize, &Row)> {
        (1..).zip(&self.rows).filter(|(_, row)| row.left_out.is_none())
    }

    fn rows_that(&self, is_meant: impl Fn(&Row) -> bool) -> Option<String> {
        let rows = (1..).zip(&self.rows).filter(|(_, row)| is_meant(row));
        first_few(rows.map(|(number, row): (usize, _)| format!("row {number} (line {})", row.line)))
    }

    fn repeats(&self) -> Option<String> {
        let mut first_with = HashMap::new();
        first_few(self.data().filter(|(_, row)| !row.cells.is_empty()).filter_map(|(number, row)| {
            let first = *first_with.entry(&row.cells).or_insert(number);
            if first == number { None } else { Some(format!("row {number} repeats row {first}")) }
        }))
    }

    /// Sentences on what is left out, on what runs although it looks odd, and on identical rows. They quote no cell.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = Vec::new();
        for kind in LeftOut::ALL {
            if let Some(rows) = self.rows_that(|row| row.left_out == Some(kind)) {
                remarks.push(format!("Left out as {}: {rows}.", kind.words()));
            }
        }
        if let Some(rows) = self.rows_that(|row| row.is_doubtful && row.left_out.is_none()) {
            remarks.push(format!("Taken as data, but much like a total or a note: {rows}."));
        }
        if let Some(repeats) = self.repeats() {
            remarks
                .push(format!("Some rows are identical in the columns that the flow uses, and each runs: {repeats}."));
        }
        remarks
    }
}
