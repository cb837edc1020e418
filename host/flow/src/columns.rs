//! Matching the values of a demonstration to the columns of a sheet.
//!
//! The surest sign is a cell of the row that was shown. If the sheet lacks that row, a field's label must fit a column's name.

use std::cell::RefCell;
use std::collections::BTreeSet;

use percent_encoding::percent_decode_str;
use pillion_model::{QueryKind, Target, brief};

use crate::dates::is_date;
use crate::entries::{Entry, EntryKind, entries_of};
use crate::sheet::Fit;
use crate::template::{escape, has_column, unescape};
use crate::{DateFormats, Sheet, ShownStep};

/// A shorter cell would be found in a text by chance.
const MIN_PART_CHARS: usize = 3;
/// So many cells of a column show how it writes its dates.
const DATE_SAMPLE: usize = 2_000;

pub(crate) struct Matcher<'a> {
    pub sheet: &'a Sheet,
    /// The row that was shown, and whether the steps have entered just its cells.
    pub row: Option<usize>,
    pub is_row_as_entered: bool,
    /// A doubt for each value that fits two columns alike.
    ties: RefCell<Vec<String>>,
    pub used: BTreeSet<usize>,
    /// The values that stay as they were entered.
    pub unmatched: Vec<Entry>,
    /// What the user should look at before any row runs, a sentence each.
    pub doubts: Vec<String>,
}

/// The texts by which a target knows its element.
fn texts_in(way: &str) -> Vec<String> {
    let Ok(Target::Query(query)) = Target::parse(way) else { return Vec::new() };
    let after =
        |mark: &str| query.value.split(mark).skip(1).filter_map(|rest| Some(rest.split_once('"')?.0.into())).collect();
    match query.kind {
        QueryKind::Role => query.name.clone().into_iter().collect(),
        QueryKind::Xpath => after("=\""),
        QueryKind::Css => after("[value=\""),
        _ => vec![query.value.clone()],
    }
}

pub(crate) fn parts_of_address(url: &str) -> impl Iterator<Item = &str> {
    url.split_inclusive(['/', '?', '&', '=', '#'])
}

fn decoded(part: &str) -> String {
    percent_decode_str(&part.trim_end_matches(['/', '?', '&', '#']).replace('+', " ")).decode_utf8_lossy().into()
}

/// The row of the sheet that these steps have entered, if it has that row.
pub(crate) fn shown_row(steps: &[ShownStep], sheet: &Sheet) -> Option<usize> {
    let entries: Vec<_> = entries_of(steps).into_iter().filter(|entry| entry.kind != EntryKind::Flag).collect();
    let mut mentions: BTreeSet<String> = BTreeSet::new();
    for shown in steps {
        let own = shown.step.text("target");
        let ways = shown.element.ways.iter().chain(&shown.element.row_ways).map(String::as_str).chain(own);
        mentions.extend(ways.flat_map(texts_in));
        for url in shown.step.opened_url().into_iter().chain(shown.element.link.as_deref()) {
            mentions.extend(parts_of_address(url).map(decoded).chain([url.into()]));
        }
    }
    let is_entered = |cell: &str| {
        let is_part = |entry: &Entry| cell.len() > MIN_PART_CHARS && place_of_words(entry.text(), cell).is_some();
        entries.iter().any(|entry| entry.is(cell) || is_part(entry))
    };
    let is_hit = &|cell: &str| !cell.is_empty() && (is_entered(cell) || mentions.contains(cell));
    let hits = |row: usize| sheet.places().filter(move |&column| is_hit(sheet.cell(row, column)));
    let weight = |row| hits(row).map(|column| sheet.cell(row, column).len().min(20)).sum::<usize>();
    let row = (0..sheet.rows.len()).rev().max_by_key(|&row| weight(row))?;
    let contradicts = |entry: &&Entry| {
        let its = sheet.places().find(|&column| sheet.fit(&entry.names, column) == Fit::Same);
        its.is_some_and(|column| {
            !entry.may_be(sheet.cell(row, column)) && !entry.text().contains(sheet.cell(row, column))
        })
    };
    let has_twin = sheet.rows.iter().filter(|other| **other == sheet.rows[row]).count() > 1;
    let tells_rows_apart = |column| sheet.is_unique(row, column) && (entries.is_empty() || !sheet.counts_rows(column));
    let is_told_apart = hits(row).any(tells_rows_apart) || hits(row).count() > 1 && has_twin;
    let is_whole = hits(row).count() == sheet.places().count();
    ((is_told_apart || is_whole) && hits(row).count() > entries.iter().filter(contradicts).count()).then_some(row)
}

/// Where `words` stand in `text`, and not inside another word.
fn place_of_words(text: &str, words: &str) -> Option<usize> {
    let is_apart = |beside: Option<char>| beside.is_none_or(|letter| !letter.is_alphanumeric());
    let mut places = text.match_indices(words).map(|(at, _)| at);
    places.find(|&at| is_apart(text[..at].chars().next_back()) && is_apart(text[at + words.len()..].chars().next()))
}

/// The one item, if there is just one.
fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

impl<'a> Matcher<'a> {
    /// Puts columns into the steps' values, targets and addresses.
    pub fn run(steps: &mut [ShownStep], sheet: &'a Sheet) -> Self {
        let row = shown_row(steps, sheet);
        let (used, doubts, ties) = Default::default();
        let mut matcher =
            Self { sheet, row, is_row_as_entered: false, ties, used, unmatched: entries_of(steps), doubts };
        let count = matcher.unmatched.len();
        let has_placeholder =
            |&column: &usize| steps.iter().any(|it| it.step.text("text") == Some(&sheet.placeholder(column)));
        matcher.used.extend(sheet.places().filter(has_placeholder));
        matcher.match_by(steps, |matcher, entry| matcher.column_with_value(entry, Fit::Partly));
        matcher.match_by(steps, |matcher, entry| matcher.column_with_value(entry, Fit::None));
        matcher.match_by(steps, |matcher, entry| matcher.column_by_label(entry, Fit::Same));
        matcher.match_parts(steps);
        let surely = matcher.unmatched.len();
        matcher.match_by(steps, |matcher, entry| matcher.column_by_label(entry, Fit::Partly));
        matcher.match_by(steps, Self::column_with_choice);
        let has_guessed = matcher.unmatched.len() < surely;
        for at in 0..steps.len() {
            if let Some(column) = matcher.match_target(&mut steps[at]) {
                matcher.match_search(steps, at, column);
            }
        }
        for shown in steps.iter_mut() {
            matcher.match_addresses(shown);
        }
        matcher.doubt_unmatched(count, has_guessed);
        matcher.is_row_as_entered = matcher.doubts.is_empty();
        matcher.doubts.append(&mut matcher.ties.take());
        matcher.doubt_choices(steps);
        matcher.doubt_record(steps);
        matcher.doubt_empty_cells();
        matcher
    }

    pub fn unused(&self) -> impl Iterator<Item = usize> {
        self.sheet.places().filter(|column| !self.used.contains(column))
    }

    pub fn cell(&self, column: usize) -> Option<&'a str> {
        self.row.map(|row| self.sheet.cell(row, column))
    }

    fn is_long(&self, column: usize) -> bool {
        self.cell(column).is_some_and(|cell| cell.chars().count() >= MIN_PART_CHARS)
    }

    fn match_by(&mut self, steps: &mut [ShownStep], find: impl Fn(&Self, &Entry) -> Option<usize>) {
        let mut at = 0;
        // A field that repeats another, as "Confirm email" does, takes the same column.
        let mut matched: Vec<(Entry, usize)> = Vec::new();
        while let Some(entry) = self.unmatched.get(at).cloned() {
            let is_repeat = |(other, _): &&(Entry, usize)| {
                entry.kind == EntryKind::Text && entry.text().len() > MIN_PART_CHARS && other.text() == entry.text()
            };
            match find(self, &entry).or(matched.iter().find(is_repeat).map(|(_, column)| *column)) {
                Some(column) => {
                    self.unmatched.remove(at);
                    self.take(steps, &entry, column);
                    matched.push((entry, column));
                }
                None => at += 1,
            }
        }
    }

    fn take(&mut self, steps: &mut [ShownStep], entry: &Entry, column: usize) {
        let (name, cell, label) = (&self.sheet.columns[column], self.cell(column), brief(entry.label()));
        self.used.insert(column);
        entry.replace(steps, self.sheet.placeholder(column));
        if cell.is_some_and(|cell| entry.is(cell)) {
            return;
        }
        let cells: Vec<_> = self.sheet.cells(column).filter(|cell| !cell.is_empty()).take(DATE_SAMPLE).collect();
        let formats = DateFormats::learn(entry.text(), cell.filter(|cell| entry.may_be(cell)), &cells);
        match formats {
            Some(formats) if formats.from == formats.to => {}
            Some(formats) => _ = steps[entry.step].step.dates.insert(name.clone(), formats),
            None if is_date(entry.text()) => self.doubts.push(format!(
                "The dates of the column {} go into {label} as they are written, since nothing tells their days from their \
                 months. A row with a day above 12 would, in the demonstration and in the file.",
                brief(name)
            )),
            None => {}
        }
        if let Some(cell) = cell.filter(|cell| !entry.may_be(cell)) {
            let (entered, cell) = (brief(entry.text()), brief(cell));
            self.doubts.push(format!(
                "{label} takes the column {}, though it got {entered} and the cell is {cell}.",
                brief(name)
            ));
        }
    }

    /// Of the columns that have a value, the one whose name fits its field best, and of those one that is still free.
    fn best_of(&self, columns: &[usize], names: &[String]) -> Option<usize> {
        let rank = |&column: &usize| (self.sheet.fit(names, column), !self.used.contains(&column));
        let best = columns.iter().copied().rev().max_by_key(rank)?;
        let differs =
            |other: &&usize| rank(other) == rank(&best) && self.sheet.cells(**other).ne(self.sheet.cells(best));
        if let Some(&other) = columns.iter().find(differs) {
            let [taken, other] = [best, other].map(|column| brief(&self.sheet.columns[column]));
            let field = brief(names.first().map_or("A field", String::as_str));
            self.ties.borrow_mut().push(format!(
                "{field} takes the column {taken}, but {other} has the same cell in the row that was shown. Show a row in which they differ."
            ));
        }
        Some(best)
    }

    fn column_with_value(&self, entry: &Entry, least: Fit) -> Option<usize> {
        let fit = |column| self.sheet.fit(&entry.names, column);
        // A tick, or a 1, is in many a column by chance.
        let is_chance = |column| match entry.kind {
            EntryKind::Flag => true,
            _ => self.sheet.counts_rows(column) || entry.text().len() < MIN_PART_CHARS && self.used.contains(&column),
        };
        let has_own = self.sheet.places().any(|column| fit(column) == Fit::Same);
        let holds = |&column: &usize| {
            let may_be_its = fit(column) > Fit::None || least == Fit::None && !is_chance(column) && !has_own;
            may_be_its && self.cell(column).is_some_and(|cell| entry.may_be(cell))
        };
        let columns: Vec<_> = self.sheet.places().filter(holds).collect();
        self.best_of(&columns, &entry.names)
    }

    fn column_by_label(&self, entry: &Entry, wanted: Fit) -> Option<usize> {
        let suits = |&column: &usize| {
            self.sheet.fit(&entry.names, column) == wanted
                && (entry.kind != EntryKind::Flag || self.sheet.has_flags(column))
        };
        let column = only(self.unused().filter(suits))?;
        let rivals = self.unmatched.iter().filter(|other| other.text() != entry.text());
        let has_rival = rivals.clone().any(|other| self.sheet.fit(&other.names, column) >= wanted);
        // A text that is made of several cells is matched in its parts.
        let is_part =
            self.cell(column).is_some_and(|cell| !cell.is_empty() && place_of_words(entry.text(), cell).is_some());
        (!has_rival && !is_part && (wanted == Fit::Same || self.row.is_none())).then_some(column)
    }

    /// The one column that is left which has this choice in any row, or the one column of yes and no for the one tick.
    fn column_with_choice(&self, entry: &Entry) -> Option<usize> {
        let is_only_flag = self.unmatched.iter().filter(|other| other.kind == EntryKind::Flag).count() == 1;
        only(self.unused().filter(|&column| match entry.kind {
            EntryKind::Choice => self.row.is_none() && self.sheet.cells(column).any(|cell| entry.is(cell)),
            EntryKind::Flag => {
                is_only_flag && self.sheet.has_flags(column) && self.cell(column).is_some_and(|cell| entry.is(cell))
            }
            EntryKind::Text | EntryKind::File => false,
        }))
    }

    /// A text with a column in the place of each cell that it contains.
    fn with_columns(&mut self, text: &str, counts: &impl Fn(&Self, usize) -> bool) -> String {
        let place = |column| {
            let cell = self.cell(column).filter(|cell| !cell.is_empty())?;
            Some((cell.len(), place_of_words(text, cell)?, column))
        };
        let found = self.sheet.places().filter_map(place).filter(|&(.., column)| counts(self, column));
        let Some((length, at, column)) = found.max() else { return escape(text) };
        self.used.insert(column);
        self.with_columns(&text[..at], counts)
            + &self.sheet.placeholder(column)
            + &self.with_columns(&text[at + length..], counts)
    }

    fn match_parts(&mut self, steps: &mut [ShownStep]) {
        // A short cell counts only if nothing else could want it.
        let is_left = |&column: &usize| !self.sheet.counts_rows(column) && !self.sheet.has_flags(column);
        let left: Vec<_> = self.unused().filter(is_left).collect();
        let counts = |matcher: &Self, column| matcher.is_long(column) || left.contains(&column);
        for entry in std::mem::take(&mut self.unmatched) {
            let may_have_parts = matches!(entry.kind, EntryKind::Text | EntryKind::File);
            match may_have_parts.then(|| self.with_columns(entry.text(), &counts)).filter(|it| has_column(it)) {
                Some(template) => entry.replace(steps, template),
                None => self.unmatched.push(entry),
            }
        }
    }

    /// A target with columns in it, and one of those.
    fn way_with_columns(&mut self, way: &str, names: &[String], is_choice: bool) -> Option<(String, Option<usize>)> {
        let is_key = |matcher: &Self, column| matcher.row.is_some_and(|row| matcher.sheet.is_unique(row, column));
        for text in texts_in(&unescape(way)) {
            let holds = |&column: &usize| match self.cell(column) {
                Some(cell) => {
                    cell.eq_ignore_ascii_case(&text) && !text.is_empty() && (is_choice || is_key(self, column))
                }
                None => is_choice && !self.used.contains(&column) && self.sheet.cells(column).any(|cell| cell == text),
            };
            let column = self.best_of(&self.sheet.places().filter(holds).collect::<Vec<_>>(), names);
            let template = match column {
                Some(column) => self.sheet.placeholder(column),
                None => self.with_columns(&text, &|matcher, column| matcher.is_long(column) && is_key(matcher, column)),
            };
            let Ok(Target::Query(mut query)) = Target::parse(way) else { return None };
            match query.kind {
                _ if !has_column(&template) => continue,
                QueryKind::Role => query.name = Some(template),
                QueryKind::Css | QueryKind::Xpath => {
                    query.value = query.value.replace(&format!("=\"{}\"", escape(&text)), &format!("=\"{template}\""));
                }
                _ => (query.value, query.loose) = (template, false),
            }
            self.used.extend(column);
            return Some((Target::Query(query).to_string(), column));
        }
        None
    }

    /// Once a cell says which element is meant, its other ways go: they would find the element of the row that was shown.
    fn match_target(&mut self, shown: &mut ShownStep) -> Option<usize> {
        let own = shown.step.text("target")?.to_owned();
        let is_choice = !shown.enters() || shown.element.role.ends_with("radio");
        let used = self.used.clone();
        let candidates = shown.element.ways.iter().map(|way| (way, is_choice));
        let candidates =
            candidates.chain(shown.element.row_ways.iter().map(|way| (way, false))).chain([(&own, is_choice)]);
        let (way, column) = candidates
            .into_iter()
            .find_map(|(way, is_choice)| self.way_with_columns(way, &shown.element.names, is_choice))?;
        (shown.element.ways, shown.element.row_ways, shown.element.link) = (vec![way], Vec::new(), None);
        column.or(self.used.difference(&used).next().copied())
    }

    /// The start of a cell was typed to find an option, which the step at `at` then chose.
    fn match_search(&mut self, steps: &mut [ShownStep], at: usize, column: usize) {
        let starts = |entry: &mut Entry| {
            let is_start = |cell: &str| cell.to_lowercase().starts_with(&entry.text().to_lowercase());
            entry.kind == EntryKind::Text && entry.step + 1 == at && self.sheet.cells(column).any(is_start)
        };
        for entry in self.unmatched.extract_if(.., starts) {
            entry.replace(steps, self.sheet.placeholder(column));
        }
    }

    fn address_with_columns(&mut self, url: &str) -> String {
        if let Some(column) = self.sheet.places().find(|&column| self.cell(column) == Some(url)) {
            self.used.insert(column);
            return self.sheet.placeholder(column);
        }
        let mut made = String::new();
        // The first three parts are the scheme and the host.
        for (at, part) in parts_of_address(url).enumerate() {
            let text = decoded(part);
            let holds = |&column: &usize| {
                let is_key = self.row.is_some_and(|row| self.sheet.is_unique(row, column));
                let is_chance = text.len() <= MIN_PART_CHARS && (self.used.contains(&column) || !is_key);
                at > 2 && !text.is_empty() && self.cell(column) == Some(&text) && !is_chance
            };
            match self.sheet.places().find(holds) {
                Some(column) => {
                    self.used.insert(column);
                    made += &self.sheet.placeholder(column);
                    made += &part[part.trim_end_matches(['/', '?', '&', '#']).len()..];
                }
                None => made += part,
            }
        }
        made
    }

    fn match_addresses(&mut self, shown: &mut ShownStep) {
        if let Some(url) = shown.step.opened_url() {
            let url = self.address_with_columns(url);
            shown.step.args.insert("url".into(), url.into());
        } else if let Some(url) = shown.element.link.as_deref().map(|link| self.address_with_columns(link))
            && has_column(&url)
        {
            *shown = ShownStep { wrote: shown.wrote, ..ShownStep::open(&url) };
        }
    }
}

/// With no sheet, each value becomes a column that is named after its field. Returns those names.
pub(crate) fn name_after_fields(steps: &mut [ShownStep]) -> Vec<String> {
    let mut columns: Vec<(String, String)> = Vec::new();
    for entry in entries_of(steps) {
        let label = entry.label().replace(['{', '}'], "").trim_matches([' ', ':', '*']).to_owned();
        let is_repeat = |(_, text): &&(String, String)| {
            entry.kind == EntryKind::Text && text.len() > MIN_PART_CHARS && text == entry.text()
        };
        let is_free =
            |name: &String| !name.is_empty() && columns.iter().all(|(other, _)| !other.eq_ignore_ascii_case(name));
        let numbered = (2..).map(|number| format!("{label} {number}").trim().to_owned());
        let name = match columns.iter().find(is_repeat) {
            Some((name, _)) => name.clone(),
            None => {
                let name = [label.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default();
                columns.push((name.clone(), entry.text().into()));
                name
            }
        };
        entry.replace(steps, format!("{{{{{name}}}}}"));
    }
    columns.into_iter().map(|(name, _)| name).collect()
}
