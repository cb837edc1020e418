//! One step of a task, as an agent or a person did it.

use std::collections::BTreeMap;

use pillion_model::{ElementTraits, FeedbackKind, PageAfter};
use serde::{Deserialize, Serialize};

use crate::template::has_column;
use crate::{FieldNames, FlowStep};

/// The name that a typed password has, until it is stored as a secret.
pub const PASSWORD: &str = "password";

/// What a step was seen to send.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Wrote {
    #[default]
    Nothing,
    /// It signed in or out.
    Session,
    Unknown,
    Accepted,
}

/// What the page showed after a step.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Appeared {
    /// Those that tell of no trouble, the surest first.
    pub notices: Vec<String>,
    pub headline: String,
    pub address: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ShownStep {
    /// With the values that were entered. Its `commit` says that it looked like a submission.
    pub step: FlowStep,
    /// Empty for a step with no element, but for the page.
    pub element: ElementTraits,
    /// For `form_fill`, by the key of each value.
    pub fields: BTreeMap<String, FieldNames>,
    /// Tells it from any other step that was ever shown.
    pub id: String,
    pub wrote: Wrote,
    pub deletes: bool,
    pub appeared: Appeared,
    /// Whether a password or a code was typed, and no stored secret was used.
    pub was_typed_in: bool,
    /// Whether it still names the secret [`PASSWORD`] in the place of that.
    pub needs_secret: bool,
    /// What was typed then, if it may be stored as a secret.
    #[serde(skip)]
    pub password: Option<String>,
}

impl From<&PageAfter> for Appeared {
    fn from(page: &PageAfter) -> Self {
        let of_kind = |kind| page.notices.iter().filter(move |notice| notice.tone == kind && !notice.is_at_field);
        let calm = [FeedbackKind::Plain, FeedbackKind::Status].into_iter().filter(|_| page.sounds_calm);
        let notices = [FeedbackKind::Success].into_iter().chain(calm).flat_map(of_kind);
        let notices = notices.map(|notice| notice.text.clone()).collect();
        Self { notices, headline: page.headline.clone(), address: page.address.clone() }
    }
}

impl ShownStep {
    /// A step that opens an address.
    pub fn open(url: &str) -> Self {
        Self { step: FlowStep::open(url), ..Self::default() }
    }

    pub(crate) fn opens(&self) -> bool {
        self.step.opened_url().is_some()
    }

    /// Whether it puts a value into the page.
    pub(crate) fn enters(&self) -> bool {
        ["type", "select", "check", "upload", "form_fill"].iter().any(|tool| self.step.is(tool))
    }

    /// Whether it is input of a kind that can send a form.
    pub(crate) fn presses(&self) -> bool {
        let submits = self.step.args.get("submit").is_some_and(|submit| submit == true);
        submits || ["click", "press_key", "dialog", "drag", "evaluate"].iter().any(|tool| self.step.is(tool))
    }

    /// Whether it picks one of several things by a click.
    pub(crate) fn chooses(&self) -> bool {
        (self.step.is("click") || self.step.is("check"))
            && (self.element.role == "option" || self.element.role.ends_with("radio"))
    }

    pub(crate) fn uses_cell(&self) -> bool {
        has_column(&pillion_wire::json::text(&self.step.args)) || self.element.ways.iter().any(|way| has_column(way))
    }

    pub(crate) fn fills_secret(&self) -> bool {
        let is_secret = |value: &serde_json::Value| value.get("secret").is_some();
        let values = self.step.args.get("values").and_then(|values| values.as_object());
        self.step.args.contains_key("secret") || values.is_some_and(|values| values.values().any(is_secret))
    }

    pub(crate) fn writes(&self) -> bool {
        self.wrote > Wrote::Session
    }

    /// The address of its page, without the place in it. A fragment that is a route stays.
    pub(crate) fn page(&self) -> &str {
        match self.element.page.split_once('#') {
            Some((page, fragment)) if !fragment.contains('/') => page,
            _ => &self.element.page,
        }
    }

    /// Whether both are the same kind of step on the same element.
    pub(crate) fn repeats(&self, other: &Self) -> bool {
        let shares_way = self.element.ways.iter().any(|way| other.element.ways.contains(way));
        let is_same_target = self.step.args.get("target") == other.step.args.get("target");
        let has_target = self.step.args.contains_key("target");
        self.step.tool == other.step.tool && (shares_way || has_target && is_same_target)
    }

    /// Gives the secret that stands for a typed password its real name.
    pub fn name_secret(&mut self, name: &str) {
        let values = self.step.args.get_mut("values").and_then(|values| values.as_object_mut());
        for value in values.into_iter().flat_map(|values| values.values_mut()) {
            if value["secret"] == PASSWORD {
                value["secret"] = name.into();
            }
        }
        if let Some(secret) = self.step.args.get_mut("secret") {
            *secret = name.into();
        }
        (self.needs_secret, self.password, self.step.note) = (false, None, None);
    }
}
