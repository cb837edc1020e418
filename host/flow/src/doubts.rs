//! What may be wrong for every row once a demonstration is matched, and so must be told before any row runs.

use std::collections::HashSet;

use pillion_model::brief;

use crate::ShownStep;
use crate::columns::{Matcher, parts_of_address};
use crate::entries::{Entry, EntryKind};
use crate::sheet::Fit;
use crate::template::{flag_of, has_column};

impl Matcher<'_> {
    fn distinct_cells(&self, column: usize) -> usize {
        self.sheet.cells(column).collect::<HashSet<_>>().len()
    }

    /// The columns that no step uses, though they tell rows apart.
    fn left_over(&self) -> impl Iterator<Item = usize> {
        self.unused().filter(|&column| self.distinct_cells(column) > 1 && !self.sheet.counts_rows(column))
    }

    /// A text that stays the same in every row is fine, unless it may be meant for a column that is left over. `count` is the
    /// number of all values.
    pub fn doubt_unmatched(&mut self, count: usize, has_guessed: bool) {
        let texts: Vec<_> = self.unmatched.iter().filter(|entry| entry.kind != EntryKind::Flag).collect();
        let is_row_sure = self.row.is_some() && count > 2 * texts.len();
        if !is_row_sure && (has_guessed || self.unused().next().is_some()) {
            let doubt = |entry: &&Entry| {
                format!(
                    "No column was found for {}, so every row gets {} there.",
                    brief(entry.label()),
                    brief(entry.text())
                )
            };
            self.doubts.extend(texts.iter().map(doubt));
        }
    }

    /// An option may be named otherwise than the cell that means it, as "Sweden" is for SE.
    pub fn doubt_choices(&mut self, steps: &[ShownStep]) {
        for (before, shown) in steps.iter().zip(&steps[1..]).filter(|(_, shown)| shown.chooses() && !shown.uses_cell())
        {
            let names = &shown.element.names;
            let may_be_its = |column| {
                self.sheet.fit(names, column) > Fit::None || self.distinct_cells(column) < self.sheet.rows.len()
            };
            let follows_search = shown.element.role == "option" && before.step.is("type") && before.uses_cell();
            if follows_search || self.left_over().any(may_be_its) {
                let name = brief(names.first().unwrap_or(&shown.element.role));
                self.doubts.push(format!("No cell is written like the choice {name}, so every row makes that choice."));
            }
        }
    }

    /// A column that is left over may name the record that a row is about. Every row would then change the one that was shown.
    pub fn doubt_record(&mut self, steps: &[ShownStep]) {
        let is_by_cell = |it: &ShownStep| {
            !it.chooses()
                && it.step.opened_url().into_iter().chain(it.element.ways.first().map(String::as_str)).any(has_column)
        };
        let Some(first) = steps.iter().find(|shown| shown.enters() || shown.step.commit) else { return };
        let has_number =
            parts_of_address(first.page()).skip(3).any(|part| part.starts_with(|it: char| it.is_ascii_digit()));
        // A sheet names its records in its first columns.
        let is_key = |&column: &usize| {
            self.used.iter().all(|&used| used > column) && self.distinct_cells(column) == self.sheet.rows.len()
        };
        let column = if has_number { self.unused().next() } else { self.left_over().find(is_key) };
        if let Some(column) = column.filter(|_| !steps.iter().any(is_by_cell)) {
            let (page, column) = (brief(first.page()), brief(&self.sheet.columns[column]));
            self.doubts.push(format!(
                "No step uses the column {column}. If it names the record that a row is about, every row would change the one that \
                 was shown, on {page}."
            ));
        }
    }

    /// The row that was shown gave no reason to touch the field of such a column.
    pub fn doubt_empty_cells(&mut self) {
        let was_empty = |&column: &usize| {
            self.cell(column)
                .is_some_and(|cell| cell.is_empty() || flag_of(cell) == Some(false) && self.sheet.has_flags(column))
        };
        let names: Vec<_> =
            self.left_over().filter(was_empty).map(|column| brief(&self.sheet.columns[column])).collect();
        if !names.is_empty() {
            let names = names.join(", ");
            self.doubts.push(format!(
                "The row that was shown has nothing in {names}, so no row gets that entered. Show a row that has."
            ));
        }
    }
}
