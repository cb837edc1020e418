//! Finding one row's task, and its sign-in, among all that was done.

use std::collections::HashSet;
use std::ops::Range;

use pillion_model::{is_sign_in_address, site_of};
use serde::{Deserialize, Serialize};

use crate::columns::shown_row;
use crate::detours::drop_corrections;
use crate::entries::entries_of;
use crate::sheet::Fit;
use crate::{Sheet, ShownStep, Wrote};

/// Both lists begin with a step that opens an address.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Demonstration {
    pub sign_in: Vec<ShownStep>,
    pub steps: Vec<ShownStep>,
    /// How many other steps have changed something on a site.
    pub other_writes: usize,
}

/// What was sent after a dialog's answer counts for the press that opened the dialog.
fn with_dialogs_folded(steps: &[ShownStep]) -> Vec<ShownStep> {
    let mut steps = steps.to_vec();
    for at in (1..steps.len()).rev() {
        if let [press, dialog] = &mut steps[at - 1..=at]
            && dialog.step.is("dialog")
            && !press.opens()
        {
            press.wrote = press.wrote.max(std::mem::take(&mut dialog.wrote));
            press.step.commit |= std::mem::take(&mut dialog.step.commit);
        }
    }
    steps
}

/// The steps from each opened address to the next. Opening an address loses what the last page held.
fn visits(steps: &[ShownStep]) -> Vec<&[ShownStep]> {
    steps.chunk_by(|_, next| !next.opens()).collect()
}

/// The same steps, after one that opens their page. `fallback` is an address that leads there too.
fn with_opening(steps: &[ShownStep], fallback: Option<&str>) -> Vec<ShownStep> {
    let page = steps.iter().map(|step| step.element.page.as_str()).find(|page| page.starts_with("http"));
    let opening = page.or(fallback).filter(|_| steps.first().is_some_and(|first| !first.opens()));
    opening.map(ShownStep::open).into_iter().chain(steps.iter().cloned()).collect()
}

/// The press that sends the secret which the step at `at` fills.
fn press_after(steps: &[ShownStep], at: usize) -> Option<usize> {
    let on_page = || (at..steps.len()).take_while(|&place| !steps[place].opens());
    let before_more = |&place: &usize| place == at || steps[place].page() == steps[at].page();
    // A press may also only show the password, or tick "Remember me".
    let sends =
        |&place: &usize| steps[place].presses() && (steps[place].wrote != Wrote::Nothing || steps[place].step.commit);
    on_page().take_while(before_more).find(sends).or_else(|| on_page().find(|&place| steps[place].presses()))
}

/// Where the steps begin that lead to the secret at `secret`.
fn start_of_sign_in(steps: &[ShownStep], secret: usize) -> usize {
    for at in (0..secret).rev() {
        let step = &steps[at];
        // Many a sign-in sends the name first.
        let is_part = step.element.signs_in || is_sign_in_address(step.page()) || step.writes() && at + 1 == secret;
        if step.opens() {
            return at;
        } else if step.wrote != Wrote::Nothing && !is_part {
            return at + 1;
        }
    }
    0
}

/// Each run of steps that signs in, and whether its request has shown that it does.
fn sign_ins(steps: &[ShownStep]) -> Vec<(Range<usize>, bool)> {
    let mut found: Vec<(Range<usize>, bool)> = Vec::new();
    for secret in (0..steps.len()).filter(|&at| steps[at].fills_secret()) {
        let Some(press) = press_after(steps, secret) else { continue };
        let is_proven = steps[press].wrote == Wrote::Session;
        let has_form = steps[secret].element.signs_in || steps[press].element.signs_in;
        let is_on_sign_in_page = is_sign_in_address(steps[secret].page());
        // A code may follow the password, and a second try the first.
        let follows = |last: &Range<usize>| {
            let between = &steps[last.end.min(secret)..secret];
            between.iter().all(|step| step.enters() && step.page() == steps[secret].page() || step.step.is("wait"))
                && (is_proven || has_form || between.iter().all(|step| !step.enters()))
        };
        match found.last_mut() {
            Some((last, was_proven)) if follows(last) => {
                (last.end, *was_proven) = (press + 1, *was_proven || is_proven)
            }
            _ if is_proven || has_form || is_on_sign_in_page => {
                let start = start_of_sign_in(steps, secret).max(found.last().map_or(0, |(last, _)| last.end));
                found.push((start..press + 1, is_proven));
            }
            _ => {}
        }
    }
    // A form that adds a user may look like a sign-in. But it is followed by no other work, or follows a real one on its site.
    let mut sites = HashSet::new();
    found.retain(|(range, is_proven)| {
        let is_first = sites.insert(site_of(steps[range.end - 1].page()));
        *is_proven || is_first && does_work(&steps[range.end..])
    });
    found
}

fn sends(step: &ShownStep) -> bool {
    step.writes() || step.step.commit && step.wrote != Wrote::Session
}

fn does_work(steps: &[ShownStep]) -> bool {
    steps.iter().any(|step| sends(step) || step.enters() || step.step.is("extract"))
}

/// The places of the visits that make up the last task.
fn last_task(visits: &[Vec<ShownStep>], sheet: Option<&Sheet>) -> Vec<usize> {
    let last_with = |test: fn(&ShownStep) -> bool| visits.iter().rposition(|visit| visit.iter().any(test));
    let last = last_with(ShownStep::writes).or(last_with(sends));
    let Some(last) = last.or(last_with(|step| step.step.is("extract"))).or(visits.len().checked_sub(1)) else {
        return Vec::new();
    };
    let mut mentioned = pillion_wire::json::text(&visits[last].iter().map(|it| &it.step.args).collect::<Vec<_>>());
    if let Some((sheet, row)) = sheet.and_then(|sheet| Some((sheet, shown_row(&visits[last], sheet)?))) {
        mentioned.extend(sheet.texts(row).map(|text| text + "\n"));
    }
    let mut task = vec![last];
    for at in (0..last).rev().filter(|&at| visits[at].iter().any(ShownStep::writes)) {
        let entries = entries_of(&visits[at]);
        let shares_value = entries.iter().any(|entry| entry.text().len() > 3 && mentioned.contains(entry.text()));
        // Another row, or an earlier try, begins at the same field.
        let first_input = |at: usize| visits[at].iter().find(|step| step.enters());
        let is_again = |&kept: &usize| {
            first_input(kept).zip(first_input(at)).is_some_and(|(a, b)| a.repeats(b) && a.page() == b.page())
        };
        if !shares_value || task.iter().any(is_again) {
            break;
        }
        task.insert(0, at);
    }
    task
}

fn sites_of(steps: &[ShownStep]) -> impl Iterator<Item = String> {
    let addresses =
        steps.iter().flat_map(|it| [it.step.opened_url().unwrap_or_default(), it.page(), &it.appeared.address]);
    addresses.filter_map(site_of)
}

impl Demonstration {
    /// The last task in `shown`. The error is a sentence.
    pub fn find(shown: &[ShownStep], sheet: Option<&Sheet>) -> Result<Self, String> {
        let shown = &with_dialogs_folded(shown);
        let sign_ins = sign_ins(shown);
        let (mut work, mut sign_in_before) = (Vec::new(), Vec::new());
        let mut from = 0;
        for index in 0..=sign_ins.len() {
            let to = sign_ins.get(index).map_or(shown.len(), |(range, _)| range.start);
            let earlier_address = shown[..from].iter().rev().find_map(|step| step.step.opened_url());
            for visit in visits(&shown[from..to]) {
                work.push(with_opening(visit, earlier_address));
                sign_in_before.push(index);
            }
            from = sign_ins.get(index).map_or(to, |(range, _)| range.end);
        }
        let task = last_task(&work, sheet);
        let steps: Vec<_> = task.iter().flat_map(|&at| work[at].clone()).collect();
        if !steps.first().is_some_and(ShownStep::opens) {
            return Err("No task was done that starts on a web page, apart from any sign-in.".into());
        }
        let sites: Vec<_> = sites_of(&steps).collect();
        let candidates = sign_ins[..sign_in_before[task[0]]].iter().rev();
        let mut candidates = candidates.map(|(range, _)| with_opening(&shown[range.clone()], None));
        let mut sign_in = candidates.find(|it| sites_of(it).any(|site| sites.contains(&site))).unwrap_or_default();
        drop_corrections(&mut sign_in);
        let writes = |steps: &[ShownStep]| steps.iter().filter(|step| step.writes() && step.presses()).count();
        let other_writes = work.iter().map(|visit| writes(visit)).sum::<usize>() - writes(&steps);
        let mut found = Self { sign_in, steps, other_writes };
        if let Some(sheet) = sheet {
            found.take_passwords_from(sheet);
        }
        Ok(found)
    }

    /// Uses the sheet's column for each typed password that has one. If the sheet lists accounts, every row signs in.
    pub(crate) fn take_passwords_from(&mut self, sheet: &Sheet) {
        let column_of = |shown: &ShownStep| {
            let fitting = sheet.places().filter(|&column| sheet.fit(&shown.element.names, column) > Fit::None);
            fitting.max_by_key(|&column| sheet.fit(&shown.element.names, column)).filter(|_| shown.was_typed_in)
        };
        let names_account = entries_of(&self.sign_in).iter().any(|entry| {
            let is_its = |column| sheet.fit(&entry.names, column) > Fit::None;
            sheet.places().any(|column| is_its(column) && sheet.cells(column).any(|cell| entry.is(cell)))
        });
        if names_account && self.sign_in.iter().any(|shown| column_of(shown).is_some()) {
            self.steps.splice(..0, std::mem::take(&mut self.sign_in));
        }
        for shown in self.steps.iter_mut().filter(|shown| shown.step.is("type")) {
            if let Some(column) = column_of(shown) {
                shown.step.args.remove("secret");
                shown.step.args.insert("text".into(), sheet.placeholder(column).into());
                (shown.needs_secret, shown.password, shown.step.note) = (false, None, None);
            }
        }
    }

    pub fn all_steps(&mut self) -> impl Iterator<Item = &mut ShownStep> {
        self.sign_in.iter_mut().chain(&mut self.steps)
    }
}
