//! Telling totals and notes from data. A formula or the arithmetic shows a total in any language, and a word only helps.
//!
//! A *label* is a cell with a text, as against a number. A *usual* column is one that most data rows above have filled.

use std::collections::HashMap;

use crate::LeftOut;
use crate::formula::Summary;
use crate::grid::SourceLine;
use crate::sums::{ColumnSums, SumMatch};
use crate::text::Text;

const TOTAL_WORDS: &str = "total|totals|grand total|subtotal|sub total|sum|summe|gesamt|gesamtsumme|gesamtergebnis|\
    ergebnis|zwischensumme|insgesamt|totaal|eindtotaal|subtotaal|totale|totale complessivo|subtotale|totaux|\
    total général|sous total|somme|total general|total geral|suma|soma|summa|totalt|i alt|yhteensä|razem|celkem|\
    összesen|toplam|genel toplam|итого|всего|разом|σύνολο|合計|合计|総計|总计|小計|小计|集計|합계|총계|소계|\
    المجموع|الإجمالي|कुल|jumlah|tổng cộng";
const MAX_LABEL_BYTES: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Data,
    /// Data, but the person should hear of it.
    Doubtful,
    Stray(LeftOut),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wording {
    Other,
    /// As "North Total", but also as "Total Care Ltd".
    HasTotalWord,
    IsTotalWord,
}

#[derive(Default)]
struct Column {
    filled: usize,
    labels: usize,
    sums: ColumnSums,
}

/// What is known of the lines so far.
pub struct Strays {
    /// Only the columns that have a name. Cells beside the table say nothing of a row.
    columns: HashMap<usize, Column>,
    data_rows: usize,
    group: usize,
    first_data: Option<SourceLine>,
    last_data: Option<SourceLine>,
    previous_line: usize,
    previous_was_stray: bool,
    /// How many data rows came after a blank line.
    spaced_rows: usize,
}

/// How a line's numbers compare with those above.
#[derive(Default)]
struct Arithmetic {
    /// The most rows that one of its numbers is the sum of.
    rows: usize,
    /// Of all the numbers that are sums.
    digits: usize,
    /// How many numbers are no sum, count or mean.
    unexplained: usize,
}

impl Arithmetic {
    fn add(&mut self, found: SumMatch) {
        self.rows = self.rows.max(found.rows);
        self.digits += found.digits;
    }

    /// Whether data would hardly add up so by chance, as 10, 20 and 30 do.
    fn is_beyond_chance(&self) -> bool {
        self.rows >= 2 && self.digits >= 5 || self.rows >= 3 && self.digits >= 3 || self.rows >= 6 && self.digits >= 2
    }
}

fn is_label(text: &Text) -> bool {
    text.amount.is_none() && text.summary == Summary::None && (text.has_letter || text.has_digit)
}

fn wording_of(label: &Text) -> Wording {
    if label.shown.len() > MAX_LABEL_BYTES {
        return Wording::Other;
    }
    let lower = label.shown.to_lowercase();
    let words: Vec<_> = lower.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();
    let is_listed = |phrase: &str| TOTAL_WORDS.split('|').any(|word| word == phrase);
    if is_listed(&words.join(" ")) {
        Wording::IsTotalWord
    } else if words.first().into_iter().chain(words.last()).any(|word| is_listed(word)) {
        Wording::HasTotalWord
    } else {
        Wording::Other
    }
}

impl Strays {
    pub fn new(header: &SourceLine) -> Self {
        Self {
            columns: header.cells.iter().map(|(column, _)| (*column, Column::default())).collect(),
            data_rows: 0,
            group: 0,
            first_data: None,
            last_data: None,
            previous_line: header.last_line(),
            previous_was_stray: false,
            spaced_rows: 0,
        }
    }

    fn cells_of<'a>(&'a self, record: &'a SourceLine) -> impl Iterator<Item = (&'a Column, &'a Text)> {
        record.cells.iter().filter_map(|(column, text)| Some((self.columns.get(column)?, &**text)))
    }

    fn is_usual(&self, count: usize) -> bool {
        self.data_rows == 0 || count * 2 > self.data_rows
    }

    /// How many usual columns are empty in it, or have only a mark such as a dash.
    fn gaps_in(&self, record: &SourceLine) -> usize {
        let has_content = |text: &Text| text.has_letter || text.has_digit || text.fault.is_some();
        let usual = self.columns.iter().filter(|(_, column)| self.is_usual(column.filled));
        usual.filter(|(at, _)| !record.cell(**at).is_some_and(has_content)).count()
    }

    fn arithmetic_of(&self, record: &SourceLine) -> Arithmetic {
        let mut arithmetic = Arithmetic::default();
        for (column, text) in self.cells_of(record) {
            let Some(amount) = text.amount else { continue };
            match column.sums.sum_match(amount) {
                Some(found) => arithmetic.add(found),
                None if amount[0] == self.data_rows as f64 || column.sums.explains(amount) => {}
                None => arithmetic.unexplained += 1,
            }
        }
        arithmetic
    }

    /// Whether a label adds to a cell of the row above, as "North Total" does to "North".
    fn names_group(&self, label: &Text) -> bool {
        let mut above = self.last_data.iter().flat_map(|record| &record.cells).map(|(_, text)| text);
        label.shown.len() <= MAX_LABEL_BYTES
            && above.any(|text| {
                let name = &*text.shown;
                text.has_letter
                    && name.len() < label.shown.len()
                    && (label.shown.starts_with(name) || label.shown.ends_with(name))
            })
    }

    fn judge_total(&self, record: &SourceLine, ends_block: bool) -> Verdict {
        let labels: Vec<_> = self.cells_of(record).map(|(_, text)| text).filter(|text| is_label(text)).collect();
        let summary = self.cells_of(record).map(|(_, text)| text.summary).max().unwrap_or_default();
        if labels.len() > 2 && summary == Summary::None {
            return Verdict::Data;
        }
        let (gaps, sums) = (self.gaps_in(record), self.arithmetic_of(record));
        let wording = labels.iter().map(|label| wording_of(label)).max().unwrap_or(Wording::Other);
        let has_number = self.cells_of(record).any(|(_, text)| text.amount.is_some());
        let is_bare = labels.len() <= 1;
        let is_thin = is_bare && gaps > 0;
        let names_group = || labels.iter().any(|label| self.names_group(label));

        let by_formula = match summary {
            Summary::OfOwnColumn => is_bare || gaps > 0 || wording == Wording::IsTotalWord,
            Summary::OfOtherColumns => is_thin && self.data_rows > 0 || wording == Wording::IsTotalWord,
            Summary::None => false,
        };
        let by_word = match wording {
            Wording::IsTotalWord => sums.rows > 0 || is_thin || is_bare && has_number && ends_block,
            Wording::HasTotalWord if is_thin => {
                sums.rows > 0 || has_number && (gaps > 1 && ends_block || names_group())
            }
            Wording::HasTotalWord => (is_bare || gaps > 0) && (sums.rows > 1 || sums.rows > 0 && names_group()),
            Wording::Other => false,
        };
        let by_arithmetic = match sums.rows {
            0 => false,
            _ if sums.unexplained > 0 => is_thin && sums.is_beyond_chance(),
            1 => is_thin && (labels.is_empty() || names_group()),
            _ if is_thin => labels.is_empty() || gaps > 1 || sums.digits > 2 || sums.is_beyond_chance(),
            _ => (gaps > 0 || is_bare && ends_block) && sums.is_beyond_chance(),
        };
        // A sum that was typed, or saved as CSV, no longer adds up once a row has been corrected.
        let lacks_all_labels = labels.is_empty() && has_number && self.data_rows > 0 && {
            let usual = self.columns.values().filter(|column| self.is_usual(column.filled)).count();
            self.columns.values().any(|column| self.is_usual(column.labels)) && gaps * 2 >= usual
        };
        let starts_empty = || self.columns.keys().min().is_some_and(|&first| record.cell(first).is_none());
        if by_formula || by_word || by_arithmetic || lacks_all_labels && ends_block && starts_empty() {
            Verdict::Stray(LeftOut::Total)
        } else if summary == Summary::OfOwnColumn
            || is_thin && (wording == Wording::HasTotalWord || gaps > 1 && has_number && ends_block)
            || is_bare && (wording == Wording::IsTotalWord || sums.rows > 1 && (is_thin || ends_block))
        {
            Verdict::Doubtful
        } else {
            Verdict::Data
        }
    }

    /// Whether a blank line sets it apart, in a file whose rows are not all spaced so.
    fn stands_apart(&self, record: &SourceLine) -> bool {
        record.line > self.previous_line + 1 && self.spaced_rows * 2 < self.data_rows
    }

    fn judge_note(&self, record: &SourceLine) -> Verdict {
        if self.cells_of(record).next().is_none() {
            return Verdict::Stray(LeftOut::Note);
        }
        let (text, is_alone) = match &record.cells[..] {
            [(_, text)] => (text, true),
            // As "Prepared by:" and a name.
            [(_, text), _] if text.shown.ends_with(':') => (text, false),
            _ => return Verdict::Data,
        };
        let gaps = self.gaps_in(record);
        if gaps == 0 || !text.has_letter || text.date.is_some() || text.amount.is_some() || self.data_rows == 0 {
            return Verdict::Data;
        }
        let is_apart = self.stands_apart(record) && (self.data_rows > 1 || gaps > 1) || self.previous_was_stray;
        let is_prose = !is_alone || text.words > 2 || gaps > 1 && (text.words > 1 || !text.shown.is_ascii());
        let is_marked = text.shown.starts_with(['*', '※', '†']);
        if is_marked || is_apart && is_prose || gaps > 1 && text.words > 5 {
            Verdict::Stray(LeftOut::Note)
        } else if gaps > 1 {
            Verdict::Doubtful
        } else {
            Verdict::Data
        }
    }

    /// `next` is the line below it that is not blank.
    pub fn judge(&self, record: &SourceLine, next: Option<&SourceLine>) -> Verdict {
        let is_spaced = self.spaced_rows * 2 >= self.data_rows;
        let ends_block = next.is_none_or(|next| {
            let may_be_note = matches!(&next.cells[..], [(_, text)] if is_label(text)) && self.columns.len() > 1;
            next.line > record.last_line() + 1 && !is_spaced || may_be_note
        });
        match (self.judge_total(record, ends_block), self.judge_note(record)) {
            (total @ Verdict::Stray(_), _) | (total, Verdict::Data) => total,
            (_, note) => note,
        }
    }

    /// The header has come again, as in files that were joined.
    pub fn note_header(&mut self, record: &SourceLine) {
        self.group += 1;
        (self.previous_line, self.previous_was_stray) = (record.last_line(), false);
    }

    pub fn note_stray(&mut self, record: &SourceLine) {
        self.group += 1;
        (self.previous_line, self.previous_was_stray) = (record.last_line(), true);
    }

    pub fn note_data(&mut self, record: SourceLine) {
        if record.line > self.previous_line + 1 && self.data_rows > 0 {
            self.group += usize::from(self.stands_apart(&record));
            self.spaced_rows += 1;
        }
        for (at, text) in &record.cells {
            let Some(column) = self.columns.get_mut(at) else { continue };
            column.filled += usize::from(text.has_letter || text.has_digit);
            column.labels += usize::from(is_label(text));
            if let Some(amount) = text.amount {
                column.sums.add(amount, self.group);
            }
        }
        self.data_rows += 1;
        (self.previous_line, self.previous_was_stray) = (record.last_line(), false);
        self.first_data.get_or_insert_with(|| record.clone());
        self.last_data = Some(record);
    }

    /// Once all rows are known: the line of the first row, if it is the total of those below it.
    pub fn total_on_top(&self) -> Option<usize> {
        let first = self.first_data.as_ref()?;
        let mut sums = Arithmetic::default();
        for (column, text) in self.cells_of(first) {
            if let Some(found) = text.amount.and_then(|amount| column.sums.match_of_others(amount)) {
                sums.add(found);
            }
        }
        let labels: Vec<_> = self.cells_of(first).map(|(_, text)| text).filter(|text| is_label(text)).collect();
        let is_thin = self.gaps_in(first) > 0;
        let is_total = match labels[..] {
            [] => is_thin && sums.rows > 1,
            [label] => is_thin && sums.is_beyond_chance() || sums.rows > 1 && wording_of(label) == Wording::IsTotalWord,
            _ => false,
        };
        is_total.then_some(first.line)
    }
}
