//! Making a flow of a demonstration.

use std::collections::BTreeMap;

use pillion_model::brief;
use pillion_wire::Origin;

use crate::columns::{Matcher, name_after_fields};
use crate::detours::{corrected, drop_afterwards, drop_detours, drop_places};
use crate::entries::{EntryKind, entries_of};
use crate::expectation::expectation;
use crate::{Demonstration, EnteredRow, FORMAT, FlowFile, FlowStep, Sheet, ShownStep, Wrote};

pub struct Composed {
    pub flow: FlowFile,
    /// What was matched and what was not, a sentence each. They quote pages.
    pub notes: Vec<String>,
    /// What may be wrong for every row.
    pub doubts: Vec<String>,
    /// The sheet's row that the demonstration has submitted.
    pub entered: Option<EnteredRow>,
}

/// The place of the step that submits the row: the last that both looked like it and wrote, or else did one of the two.
fn last_commit(steps: &[ShownStep]) -> Option<usize> {
    let last = |test: fn(&ShownStep) -> bool| steps.iter().rposition(|it| it.wrote != Wrote::Session && test(it));
    last(|it| it.step.commit && it.writes())
        .or_else(|| last(|it| it.writes() && it.presses()))
        .or_else(|| last(|it| it.step.commit))
        .or_else(|| last(ShownStep::writes))
}

fn to_flow_step(ShownStep { mut step, element, fields, .. }: ShownStep) -> FlowStep {
    let mut ways = element.ways;
    // The words of an option or a row are data. With other words, the same id or place is another record.
    if step.is("click") && !step.commit && (element.role == "option" || !element.row_ways.is_empty()) {
        ways.truncate(1);
    }
    if ways.is_empty() {
        ways.extend(element.row_ways.into_iter().take(1));
    }
    if !ways.is_empty() && step.args.contains_key("target") {
        step.args.insert("target".into(), ways.remove(0).into());
        step.also = ways;
    }
    FlowStep { fields, ..step }
}

/// The origins on which steps were done, but for those that a step opens.
fn other_sites(steps: &[&ShownStep]) -> Vec<String> {
    let opened: Vec<_> = steps.iter().filter_map(|it| Origin::of(it.step.opened_url()?)).collect();
    let origins = steps.iter().flat_map(|it| [&it.element.page, &it.element.origin]).filter_map(|url| Origin::of(url));
    let mut sites: Vec<_> = origins.filter(|it| !opened.contains(it)).map(|it| it.to_string()).collect();
    sites.sort();
    sites.dedup();
    sites
}

fn list(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    names.into_iter().map(|name| brief(name.as_ref())).collect::<Vec<_>>().join(", ")
}

fn notes_on(matcher: &Matcher, sheet: &Sheet) -> Vec<String> {
    let mut notes = Vec::new();
    if !matcher.used.is_empty() {
        notes.push(format!("It uses the columns {}.", list(matcher.used.iter().map(|&column| &sheet.columns[column]))));
    }
    for entry in &matcher.unmatched {
        let value = match (entry.kind, entry.text()) {
            (EntryKind::Flag, "true") => "a tick".into(),
            (EntryKind::Flag, _) => "no tick".into(),
            (_, text) => brief(text),
        };
        if !matcher.doubts.iter().any(|doubt| doubt.contains(&value)) {
            notes.push(format!("No column matches {}, so every row gets {value} there.", brief(entry.label())));
        }
    }
    if matcher.unused().next().is_some() {
        notes.push(format!("No step uses {}.", list(matcher.unused().map(|column| &sheet.columns[column]))));
    }
    notes
}

impl Demonstration {
    /// With no sheet, each value becomes a column that is named after its field.
    pub fn compose(mut self, sheet: Option<&Sheet>) -> Composed {
        if let Some(sheet) = sheet {
            self.take_passwords_from(sheet);
        }
        let Self { sign_in, mut steps, other_writes } = self;
        let count = steps.len();
        if let Some(commit) = last_commit(&steps) {
            drop_afterwards(&mut steps, commit);
        }
        let mut values: Vec<_> = entries_of(&steps).into_iter().flat_map(|entry| entry.spellings).collect();
        let (mut notes, mut doubts, mut cells, mut templates) = (Vec::new(), Vec::new(), BTreeMap::new(), Vec::new());
        let mut is_as_entered = false;
        if let Some(sheet) = sheet {
            // A value that was corrected must not be taken for one that no column has.
            let mut matched = steps.clone();
            Matcher::run(&mut matched, sheet);
            drop_places(&mut steps, &corrected(&matched));
            let entries = entries_of(&steps);
            let matcher = Matcher::run(&mut steps, sheet);
            for entry in entries.iter().filter(|entry| entry.kind == EntryKind::Text && entry.text().len() > 3) {
                let is_its =
                    |&&column: &&usize| steps[entry.step].step.text("text") == Some(&sheet.placeholder(column));
                let column =
                    matcher.used.iter().find(is_its).filter(|&&it| sheet.cells(it).all(|cell| !cell.is_empty()));
                templates.extend(column.map(|&column| (entry.text().to_owned(), sheet.placeholder(column))));
            }
            if let Some(row) = matcher.row {
                values.extend(sheet.texts(row));
                cells
                    .extend(matcher.used.iter().map(|&it| (sheet.columns[it].clone(), sheet.cell(row, it).to_owned())));
            }
            is_as_entered = matcher.is_row_as_entered;
            (notes, doubts) = (notes_on(&matcher, sheet), matcher.doubts);
        }
        drop_detours(&mut steps);
        if sheet.is_none() {
            let columns = name_after_fields(&mut steps);
            notes.extend(
                (!columns.is_empty()).then(|| format!("Its columns are named after the fields: {}.", list(columns))),
            );
        }
        let commit = last_commit(&steps);
        let entered = commit.filter(|_| !cells.is_empty()).map(|commit| {
            EnteredRow::now(steps[commit].id.clone(), cells, steps[commit].wrote == Wrote::Accepted && is_as_entered)
        });
        if let Some(commit) = commit {
            let expect = expectation(&steps[commit..], &values, &templates);
            notes.extend(
                expect.is_none().then(|| {
                    "Nothing steady appeared after the submission, so the site's answer alone decides.".into()
                }),
            );
            let later: Vec<_> = steps.drain(commit + 1..).filter(|it| !it.step.is("wait")).collect();
            let last = later.iter().rposition(|it| it.step.is("dialog")).map_or(commit, |at| commit + 1 + at);
            steps.extend(later);
            steps[last].step.expect = expect;
        }
        for (at, shown) in steps.iter_mut().enumerate() {
            shown.step.commit = Some(at) == commit || shown.step.commit && shown.writes();
        }
        if steps.len() < count {
            notes.push(format!("Steps that were left out as detours: {}.", count - steps.len()));
        }
        if other_writes > 0 {
            notes.push(format!("Other submissions that were left out, as no part of this row: {other_writes}."));
        }
        let all: Vec<_> = sign_in.iter().chain(&steps).collect();
        let (sites, deletes) = (other_sites(&all), all.iter().any(|it| it.deletes));
        let sign_in = sign_in.into_iter().map(|it| FlowStep { commit: false, ..to_flow_step(it) }).collect();
        let steps: Vec<_> = steps.into_iter().map(to_flow_step).collect();
        for (step, number) in steps.iter().zip(1..) {
            doubts.extend(step.note.iter().map(|note| format!("Step {number}: {note}")));
        }
        let flow = FlowFile { version: FORMAT, note: None, sites, deletes, sign_in, steps };
        Composed { flow, notes, doubts, entered }
    }
}
