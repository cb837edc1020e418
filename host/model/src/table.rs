//! A table, put together from the views that scrolling through it gives, and written as JSON or CSV.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use serde::Deserialize;

/// How many known rows each view should repeat, so that it can be joined on.
const OVERLAP: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    Head,
    Body,
    Foot,
}

/// A row, or the part of one that is in the document.
#[derive(Debug, Clone, Deserialize)]
pub struct TableRow {
    pub part: Part,
    /// Its place among all rows, where the page gives one.
    pub index: Option<u64>,
    /// In pixels of what scrolls.
    pub top: f64,
    pub bottom: f64,
    /// The column and the text of each.
    pub cells: Vec<(usize, String)>,
}

type CellsByColumn = BTreeMap<usize, String>;

#[derive(Debug, Default)]
pub struct Gathering {
    head: BTreeMap<u64, CellsByColumn>,
    numbered: BTreeMap<u64, CellsByColumn>,
    unnumbered: Vec<TableRow>,
    foot: Vec<TableRow>,
    columns: BTreeSet<usize>,
    /// Whether some view could not be joined on to the rows before it.
    torn: bool,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl TableRow {
    fn is_blank(&self) -> bool {
        self.cells.iter().all(|(_, text)| text.is_empty())
    }
}

/// Returns whether any cell got its first text.
fn fill(known: &mut CellsByColumn, cells: Vec<(usize, String)>) -> bool {
    let filled = cells.into_iter().filter(|(_, text)| !text.is_empty());
    filled.map(|(column, text)| known.insert(column, text)).filter(Option::is_none).count() > 0
}

impl Gathering {
    /// Takes the next view. Returns whether it had any row or cell that is new.
    pub fn add(&mut self, view: Vec<TableRow>) -> bool {
        let (mut grew, mut unnumbered, mut foot) = (false, Vec::new(), Vec::new());
        for (at, row) in (0..).zip(view) {
            self.columns.extend(row.cells.iter().map(|&(column, _)| column));
            match (row.part, row.index) {
                (Part::Head, index) => _ = fill(self.head.entry(index.unwrap_or(at)).or_default(), row.cells),
                (_, Some(index)) => grew |= fill(self.numbered.entry(index).or_default(), row.cells),
                _ if row.is_blank() => {}
                (Part::Body, None) => unnumbered.push(row),
                (Part::Foot, None) => foot.push(row),
            }
        }
        if !foot.is_empty() {
            self.foot = foot;
        }
        self.join(unnumbered) || grew
    }

    /// Rows may be alike, and may shift as a list measures them. So the view goes where its texts agree with the
    /// known rows, and of several such places, where it stands nearest.
    fn join(&mut self, view: Vec<TableRow>) -> bool {
        let known = &mut self.unnumbered;
        let (count, Some(first)) = (known.len(), view.first()) else { return false };
        let agrees = |at: &usize| known[*at..].iter().zip(&view).all(|(old, new)| old.cells == new.cells);
        let distance = |at: &usize| (known[*at].top - first.top).abs();
        let start = (0..count).filter(agrees).min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let end = known.last().map(|last| (last.bottom, last.bottom - last.top));
        match (start, end) {
            (Some(start), _) => known.extend(view.into_iter().skip(count - start)),
            // Texts that tick, or no row in common. Only the places can tell.
            (None, Some((bottom, height))) => {
                self.torn |= first.top > bottom + height;
                known.extend(view.into_iter().filter(|row| row.top.midpoint(row.bottom) > bottom));
            }
            (None, None) => known.extend(view),
        }
        known.len() > count
    }

    /// The place above which the next view need not be read.
    pub fn known_above(&self) -> Option<f64> {
        Some(self.unnumbered.get(self.unnumbered.len().checked_sub(OVERLAP)?)?.top)
    }

    pub fn body_rows(&self) -> usize {
        self.numbered.values().filter(|cells| !cells.is_empty()).count() + self.unnumbered.len() + self.foot.len()
    }

    /// How many columns were met, blank ones too.
    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// Whether rows are known to be missing between the first and the last.
    pub fn has_gaps(&self) -> bool {
        let numbers = self.numbered.keys();
        self.torn || numbers.clone().zip(numbers.skip(1)).any(|(a, b)| b - a > 1)
    }

    /// How many of `total` rows, which by ARIA's rule include the headers, were not met.
    pub fn missing_of(&self, total: usize, is_table: bool) -> usize {
        let headers = if is_table { self.head.len() } else { 0 };
        total.saturating_sub(headers + self.numbered.len() + self.unnumbered.len() + self.foot.len())
    }

    /// Leaves out rows and columns with no text at all.
    pub fn into_table(self) -> Table {
        // Many tables repeat their header at their foot.
        let is_echo = |row: &TableRow| {
            let texts = || row.cells.iter().filter(|(_, text)| !text.is_empty()).map(|(column, text)| (column, text));
            self.head.values().any(|head| head.iter().eq(texts()))
        };
        let foot = self.foot.into_iter().filter(|row| !is_echo(row));
        let loose = self.unnumbered.into_iter().chain(foot).map(|row| row.cells.into_iter().collect());
        let rows: Vec<CellsByColumn> =
            self.numbered.into_values().filter(|cells| !cells.is_empty()).chain(loose).collect();
        let cells = self.head.values().chain(&rows).flatten();
        let used: BTreeSet<usize> = cells.filter(|(_, text)| !text.is_empty()).map(|(&column, _)| column).collect();
        let mut taken = HashSet::new();
        let name = |(number, column): (usize, &usize)| {
            let mut words: Vec<_> = self.head.values().filter_map(|cells| cells.get(column).cloned()).collect();
            words.dedup();
            let name = if words.is_empty() { format!("column {number}") } else { words.join(" ").replace('\n', " ") };
            let names = std::iter::once(name.clone()).chain((2..).map(|count| format!("{name} {count}")));
            names.into_iter().find(|name| taken.insert(name.clone())).unwrap_or_default()
        };
        let spread =
            |mut cells: CellsByColumn| used.iter().map(|column| cells.remove(column).unwrap_or_default()).collect();
        Table { columns: (1..).zip(&used).map(name).collect(), rows: rows.into_iter().map(spread).collect() }
    }
}

/// Keeps a spreadsheet from reading a cell as a formula. Where it splits at semicolons, a cell starts after each.
pub fn defuse(cell: &str) -> String {
    let is_formula = |text: &str| {
        let after_sign = text.strip_prefix(['+', '-', '＋', '－']);
        let plain = |c: char| c.is_ascii_digit() || ".,%$€£¥ \u{A0}".contains(c);
        text.starts_with(['=', '@', '＝', '＠']) || after_sign.is_some_and(|rest| !rest.chars().all(plain))
    };
    let guard = |(at, part): (usize, &str)| {
        let start = if at == 0 { part.trim_start() } else { part };
        if is_formula(start.trim_start_matches('"')) { format!("'{part}") } else { part.into() }
    };
    cell.split(';').enumerate().map(guard).collect::<Vec<_>>().join(";")
}

impl Table {
    pub fn map_texts(&mut self, change: impl Fn(&str) -> String) {
        for text in self.columns.iter_mut().chain(self.rows.iter_mut().flatten()) {
            *text = change(text);
        }
    }

    /// `{"columns": […], "rows": [[…], …]}`, with a line for each row.
    pub fn json(&self) -> String {
        let list = |texts: &Vec<String>| serde_json::to_string(texts).unwrap_or_default();
        let rows: Vec<_> = self.rows.iter().map(list).collect();
        format!("{{\"columns\":{},\"rows\":[\n{}\n]}}\n", list(&self.columns), rows.join(",\n"))
    }

    pub fn csv(&self) -> String {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in std::iter::once(&self.columns).chain(&self.rows) {
            // Rows of one length, written to memory, cannot fail.
            _ = writer.write_record(row.iter().map(|cell| defuse(cell)));
        }
        writer.into_inner().ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default()
    }
}
