//! The buttons that submit a form, or go on to its next page.

use pillion_model::Node;
use serde::Deserialize;

use crate::normal::words;
use crate::vocabulary::{ADVANCE, FILLERS, OKAY, REVIEW, SAVE, SIDEWAYS, SUBMIT, SUBMITTED};

const MAX_WORDS: usize = 5;

/// From the least to the most likely way on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// It submits, under a name that says nothing known.
    Unnamed,
    Save,
    Advance,
    Submit,
}

#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default)]
pub struct FormControl {
    pub node: Node,
    pub group: u64,
    /// Whether the markup says that it submits its form.
    pub submits: bool,
    /// What it adds to the submission.
    pub sends: String,
    pub disabled: bool,
    /// Whether it comes after the fields of a modal dialog, in no notice. Elsewhere an "OK" may be a banner's.
    #[serde(rename = "endsModal")]
    pub ends_modal: bool,
    #[serde(skip)]
    pub reference: u32,
    #[serde(skip)]
    pub form: usize,
}

impl FormControl {
    pub fn purpose(&self) -> Option<Purpose> {
        let name = words(&self.node.name);
        let says = |holds: bool| holds && (self.submits || name.len() <= MAX_WORDS);
        if SIDEWAYS.occur_in(&name) {
            None
        } else if says(SUBMIT.lead(&name).is_some() && !ADVANCE.occur_in(&name)) {
            Some(Purpose::Submit)
        } else if says(ADVANCE.occur_in(&name)) {
            Some(Purpose::Advance)
        } else if says(SAVE.lead(&name).is_some()) || self.ends_modal && !self.submits && OKAY.is(&name) {
            Some(Purpose::Save)
        } else {
            self.submits.then_some(Purpose::Unnamed)
        }
    }

    pub fn advances(&self) -> bool {
        self.purpose() == Some(Purpose::Advance)
    }
}

/// The likeliest ways on. Several mean that only the agent can tell.
pub fn ways_on<'a>(controls: impl Iterator<Item = &'a FormControl>) -> Vec<&'a FormControl> {
    let mut controls: Vec<_> = controls.collect();
    let rank = |control: &FormControl| (control.purpose(), control.submits);
    let best = controls.iter().map(|control| rank(control)).max();
    let is_plain = |control: &FormControl| {
        control.advances() || SUBMIT.cover(&words(&control.node.name), &[&FILLERS, &SUBMITTED]).is_some()
    };
    // Only words that are fully understood win over the form's own first button.
    let is_clear = controls.iter().any(|control| Some(rank(control)) == best && is_plain(control));
    let default = controls.iter().find(|control| control.submits && !is_clear).map(|control| control.reference);
    // "Continue" wins over "Save", but "Review your changes" may only show them.
    let may_only_show = |control: &&FormControl| control.advances() && REVIEW.occur_in(&words(&control.node.name));
    let keeps_save = controls.iter().filter(|control| Some(rank(control)) == best).all(may_only_show);
    controls.retain(|control| {
        Some(rank(control)) == best
            || Some(control.reference) == default
            || keeps_save && control.purpose() == Some(Purpose::Save)
    });
    // A long form may have the same button at both ends.
    controls.dedup_by(|a, b| a.submits && (&a.node.name, &a.sends) == (&b.node.name, &b.sends));
    controls
}
