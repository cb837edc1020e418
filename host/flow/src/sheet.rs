//! The rows to which a demonstration is matched, and what their columns are like.

use pillion_model::{essence, split_words};
use pillion_rows::{OwnCell, ReadOptions, Table, column_key};

use crate::ShownStep;
use crate::columns::shown_row;
use crate::entries::entries_of;
use crate::template::flag_of;

/// No value is matched to a column further right.
const MAX_MATCHED_COLUMNS: usize = 500;

#[derive(Default)]
pub struct Sheet {
    pub columns: Vec<String>,
    /// The cells of each row that are not empty, from the left.
    pub(crate) rows: Vec<Box<[OwnCell]>>,
}

/// How well a field's label fits a column's name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    None,
    /// The words of one are all among those of the other.
    Partly,
    Same,
}

fn text_in(row: &[OwnCell], column: usize) -> &str {
    row.binary_search_by_key(&column, |cell| cell.column).map_or("", |at| &row[at].text)
}

fn fit(label: &str, column: &str) -> Fit {
    let words = |text: &str| split_words(&pillion_model::space_out_code(text, true)).map(essence).collect();
    let (of_label, of_column): (Vec<_>, Vec<_>) = (words(label), words(column));
    let is_among = |few: &[String], many: &[String]| !few.is_empty() && few.iter().all(|word| many.contains(word));
    if !of_label.is_empty() && essence(label) == essence(column) {
        Fit::Same
    } else if is_among(&of_label, &of_column) || is_among(&of_column, &of_label) {
        Fit::Partly
    } else {
        Fit::None
    }
}

impl From<Table> for Sheet {
    fn from(Table { columns, rows, .. }: Table) -> Self {
        Self { columns, rows: rows.into_iter().filter(|row| row.left_out.is_none()).map(|row| row.own).collect() }
    }
}

impl Sheet {
    /// Of a workbook's sheets, the one that fits the steps best. The error is one or more sentences.
    pub fn read(bytes: &[u8], options: &ReadOptions, steps: &[ShownStep]) -> Result<Self, String> {
        let entries = entries_of(steps);
        let likeness = |sheet: &Self| {
            let has_column = |names: &[String]| sheet.places().any(|column| sheet.fit(names, column) > Fit::None);
            (shown_row(steps, sheet).is_some(), entries.iter().filter(|entry| has_column(&entry.names)).count())
        };
        let mut sheets: Vec<_> = pillion_rows::read_all(bytes, options)?.into_iter().map(Self::from).collect();
        if sheets.len() > 1 {
            sheets.sort_by_cached_key(|sheet| std::cmp::Reverse(likeness(sheet)));
        }
        Ok(sheets.swap_remove(0))
    }

    /// Adds a row above the others, and any column that only it has.
    pub fn put_first(&mut self, cells: Vec<(String, String)>) {
        let mut row = Vec::new();
        for (name, text) in cells {
            let known = self.columns.iter().position(|column| column_key(column) == column_key(&name));
            row.push(OwnCell { column: known.unwrap_or(self.columns.len()), text: text.into(), date: None });
            self.columns.extend(known.is_none().then_some(name));
        }
        row.sort_by_key(|cell| cell.column);
        let is_same = |other: &[OwnCell]| row.iter().all(|cell| text_in(other, cell.column) == &*cell.text);
        if !self.rows.iter().any(|other| is_same(other)) {
            self.rows.insert(0, row.into());
        }
    }

    /// The places of the columns that a flow can name.
    pub(crate) fn places(&self) -> impl Iterator<Item = usize> {
        let can_be_named = |name: &str| !name.trim().is_empty() && !name.contains(['{', '}']);
        (0..self.columns.len().min(MAX_MATCHED_COLUMNS)).filter(move |&column| can_be_named(&self.columns[column]))
    }

    pub(crate) fn cell(&self, row: usize, column: usize) -> &str {
        text_in(&self.rows[row], column)
    }

    pub(crate) fn texts(&self, row: usize) -> impl Iterator<Item = String> {
        self.rows[row].iter().map(|cell| cell.text.to_string())
    }

    pub(crate) fn cells(&self, column: usize) -> impl Iterator<Item = &str> {
        self.rows.iter().map(move |row| text_in(row, column))
    }

    /// What stands for the column in a flow.
    pub(crate) fn placeholder(&self, column: usize) -> String {
        format!("{{{{{}}}}}", self.columns[column])
    }

    /// The best fit of any of a field's `names`.
    pub(crate) fn fit(&self, names: &[String], column: usize) -> Fit {
        names.iter().map(|name| fit(name, &self.columns[column])).max().unwrap_or(Fit::None)
    }

    /// Whether no other row has this cell.
    pub(crate) fn is_unique(&self, row: usize, column: usize) -> bool {
        self.cells(column).filter(|cell| *cell == self.cell(row, column)).nth(1).is_none()
    }

    pub(crate) fn has_flags(&self, column: usize) -> bool {
        self.cells(column).all(|cell| flag_of(cell).is_some()) && self.cells(column).any(|cell| !cell.is_empty())
    }

    /// Whether it only counts the rows, from 1.
    pub(crate) fn counts_rows(&self, column: usize) -> bool {
        self.rows.len() > 1 && self.cells(column).zip(1..).all(|(cell, number)| cell.parse() == Ok(number))
    }
}
