//! The forms of a whole tab, put together from what each frame holds.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use crate::hints::Hint;
use crate::normal::words;
use crate::vocabulary::TERMS;
use crate::{ClosedSection, Field, FieldKind, FormControl, Requirement};

/// A form with fewer contact details may be a newsletter's, in words that are not known.
const MIN_DETAILS: usize = 3;

/// A form element, or the fields of a document or a landmark that are in none.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct Group {
    pub id: u64,
    /// The group around it, in its own frame or the one above.
    pub parent: Option<u64>,
    /// A form element's id, name, classes and the path of its action.
    pub code: String,
    /// Whether a script checks it, and not the browser or a server.
    pub scripted: bool,
    /// What the browser would say of its controls that are no visible field.
    pub unseen: Vec<String>,
    /// The errors on show that belong to none of its fields.
    pub errors: Vec<String>,
    /// The labels on show that belong to none of its fields.
    pub labels: Vec<String>,
}

#[derive(Debug, Default)]
pub struct Scan {
    pub fields: Vec<Field>,
    pub controls: Vec<FormControl>,
    /// The groups that have a button which submits them, be that a way on or not.
    pub self_sending: HashSet<u64>,
    pub closed: Vec<ClosedSection>,
    /// By their numbers, from 1.
    pub forms: Vec<Group>,
    /// The errors on show that belong to no form.
    pub errors: Vec<String>,
    /// Why fields may be missing, a sentence each.
    pub faults: Vec<String>,
    pub traps: usize,
    pub bot_check: bool,
    pub modal: bool,
}

/// Whether a DOM id is made anew on each visit.
fn is_generated(id: &str) -> bool {
    id.contains(|c: char| c.is_ascii_digit() || ":«".contains(c)) || id.contains("_r_")
}

fn name_fields(fields: &mut [Field]) {
    let mut taken = HashSet::new();
    for field in fields {
        let name = Some(field.name.trim_end_matches("[]"))
            .filter(|name| ["_r_", ":r", "_sq_"].iter().all(|mark| !name.contains(mark)));
        let slug = words(&field.label).into_iter().take(6).collect::<Vec<_>>().join("_");
        let dom_id = Some(field.dom_id.as_str()).filter(|id| !is_generated(id) && *id != "input");
        let stem = [name, dom_id, Some(&slug)].into_iter().flatten().find(|id| !id.is_empty() && id.len() <= 100);
        let stem = stem.unwrap_or(field.kind.name());
        let mut ids = std::iter::once(stem.to_owned()).chain((2..).map(|number| format!("{stem}~{number}")));
        field.id = ids.find(|id| taken.insert(id.clone())).unwrap_or_default();
    }
}

/// Adds what only the whole form tells of its fields.
fn mark_needs(fields: &mut [&mut Field], form: &Group) {
    let marks_optional =
        fields.iter().any(|field| field.optional) && fields.iter().all(|field| field.required.is_none());
    for field in fields.iter_mut().filter(|field| field.required.is_none() && !field.optional) {
        field.required = match field.kind {
            FieldKind::Checkbox => {
                (form.scripted && TERMS.occur_in(&words(&field.label))).then_some(Requirement::Terms)
            }
            _ => marks_optional.then_some(Requirement::NotOptional),
        };
    }
}

impl Scan {
    /// Sorts the fields and controls into forms. A group with no way on is part of the one around it.
    pub fn arrange(&mut self, groups: Vec<Group>) {
        self.controls.retain(|control| control.purpose().is_some());
        crate::dates::gather(&mut self.fields);
        self.fields.iter_mut().for_each(crate::labels::tidy);
        name_fields(&mut self.fields);
        let parents: HashMap<_, _> = groups.iter().filter_map(|group| Some((group.id, group.parent?))).collect();
        let mut closed: HashSet<_> = self.controls.iter().map(|control| control.group).collect();
        closed.extend(self.fields.iter().filter(|field| field.aside).map(|field| field.group));
        let root = |id: u64| {
            let outer = |id: &u64| if closed.contains(id) { None } else { parents.get(id).copied() };
            std::iter::successors(Some(id), outer).take(parents.len() + 1).last().unwrap_or(id)
        };
        for field in &mut self.fields {
            let id = root(field.group);
            if self.forms.iter().all(|form| form.id != id) {
                self.forms.push(Group { id, ..Group::default() });
            }
            field.form = self.forms.iter().position(|form| form.id == id).map_or(0, |at| at + 1);
        }
        for group in groups {
            let has_fields = self.fields.iter().any(|field| field.group == group.id);
            match self.forms.iter_mut().find(|form| form.id == root(group.id)) {
                Some(form) => {
                    if has_fields {
                        form.code = format!("{} {}", form.code, group.code);
                    }
                    form.scripted |= group.scripted && has_fields;
                    form.unseen.extend(group.unseen);
                    form.errors.extend(group.errors);
                    form.labels.extend(group.labels);
                }
                None => self.errors.extend(group.errors),
            }
        }
        for (form, number) in self.forms.iter().zip(1..) {
            for control in self.controls.iter_mut().filter(|control| control.group == form.id) {
                control.form = number;
            }
            for section in self.closed.iter_mut().filter(|section| root(section.group) == form.id) {
                section.form = number;
            }
        }
        for number in 1..=self.forms.len() {
            let is_of_order = self.stands_in_order(number);
            let mut fields: Vec<_> = self.fields.iter_mut().filter(|field| field.form == number).collect();
            for field in &mut fields {
                field.is_of_order = is_of_order;
            }
            mark_needs(&mut fields, &self.forms[number - 1]);
            crate::assign::assign(&mut fields);
        }
    }

    pub fn fields_of(&self, form: usize) -> impl Iterator<Item = &Field> + Clone {
        self.fields.iter().filter(move |field| field.form == form)
    }

    pub fn controls_of(&self, form: usize) -> impl Iterator<Item = &FormControl> {
        self.controls.iter().filter(move |control| control.form == form)
    }

    /// The form with the most fields that are `named`, or else the largest in the page's content. A search is none.
    /// In a form that is no sign-in or newsletter, a contact detail counts for more than a box for a quantity or a coupon.
    pub fn main_form(&self, named: impl Fn(&Field) -> bool) -> Option<usize> {
        let score = |form: usize| {
            let count = |test: &dyn Fn(&Field) -> bool| self.fields_of(form).filter(|field| test(field)).count();
            let details = count(&|field| !field.aside && field.hint.is_some_and(Hint::is_contact_detail));
            let counts_details = details >= MIN_DETAILS && (self.asks_for_address(form) || !self.is_side_form(form));
            let size = count(&|field| !field.aside) + if counts_details { details } else { 0 };
            (count(&named), size, count(&|field| !field.search))
        };
        (1..=self.forms.len()).rev().max_by_key(|&form| score(form)).filter(|&form| score(form) != (0, 0, 0))
    }

    /// Every error on show for a form, with its field.
    pub fn errors_of(&self, form: Option<usize>) -> Vec<(Option<&Field>, &str)> {
        let fields = self.fields.iter().filter(|field| Some(field.form) == form && !field.error.is_empty());
        let own = form.iter().flat_map(|form| &self.forms[form - 1].errors);
        let loose = own.chain(&self.errors).map(|error| (None, error.as_str()));
        fields.map(|field| (Some(field), field.error.as_str())).chain(loose).collect()
    }
}
