//! The closed sections of a form, and which of them are worth opening.

use pillion_model::{Node, brief};
use serde::Deserialize;

use crate::hints::{Hint, of_key};
use crate::matching::ground;
use crate::normal::words;
use crate::vocabulary::{ADVANCE, SAVE, SUBMIT};
use crate::{Field, Profile, Scan, Section};

/// A closed `details` element, or a closed panel of an accordion.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct ClosedSection {
    /// What opens it. The markup says that this submits nothing.
    pub node: Node,
    pub group: u64,
    /// As far as they can be read while nobody sees them. Some accordions make their fields only when opened.
    pub fields: Vec<Field>,
    #[serde(skip)]
    pub reference: u32,
    /// Its form's number, or 0 if no field of that form shows.
    #[serde(skip)]
    pub form: usize,
}

impl ClosedSection {
    pub fn element(&self) -> u64 {
        self.node.handle.map_or(0, |handle| handle.id)
    }

    /// Whether its opener is called "Continue", "Pay" or the like, and so may do more than open it.
    fn may_submit(&self) -> bool {
        let name = words(&self.node.name);
        ADVANCE.occur_in(&name) || SUBMIT.lead(&name).is_some() || SAVE.lead(&name).is_some()
    }

    /// A sentence for each of its required fields that is empty. Of radio buttons, any one of a name will do.
    pub(crate) fn lacking(&self) -> impl Iterator<Item = String> {
        let is_given = |field: &Field| {
            let shares_name = |other: &&Field| !field.name.is_empty() && other.name == field.name;
            !field.is_empty() || self.fields.iter().filter(shares_name).any(|other| !other.is_empty())
        };
        let lacking =
            self.fields.iter().filter(move |field| field.required.is_some() && !field.disabled && !is_given(field));
        lacking.map(|field| {
            format!("{} is required, in the closed section {}.", brief(&field.label), brief(&self.node.name))
        })
    }

    /// Whether it has a field that is required, or one for a value of the profile that no field on show takes.
    pub fn is_wanted(&self, scan: &Scan, form: Option<usize>, profile: &Profile) -> bool {
        if self.form != form.unwrap_or(0) || self.may_submit() {
            return false;
        }
        let placed = form.map(|form| ground(scan, form, profile)).unwrap_or_default();
        if self.fields.is_empty() {
            let is_new = |hint: Hint| scan.fields.iter().all(|field| field.hint != Some(hint));
            return !placed.unused.is_empty() || of_key(&self.node.name).is_some_and(is_new);
        }
        let mut inside = Scan { fields: self.fields.clone(), ..Scan::default() };
        for field in &mut inside.fields {
            field.sections = vec![Section { title: self.node.name.clone(), inside: true }];
        }
        inside.arrange(Vec::new());
        let is_needed = form.is_some() && self.fields.iter().any(|field| field.required.is_some() && field.is_empty());
        is_needed || ground(&inside, 1, profile).of.values().any(|new| placed.of.values().all(|old| old.key != new.key))
    }
}
