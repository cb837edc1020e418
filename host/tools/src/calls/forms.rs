//! The tools that scan, fill and check a whole form.

use std::path::PathBuf;

use pillion_model::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::action::Action;
use super::arguments::invalid;
use super::{Nature, Tool, Work};
use crate::forms::{FormAction, Source, Task};

fn work(task: Task, source: Source, form: Option<usize>) -> Work {
    Work::Act(Action::Form(Box::new(FormAction::new(task, source, form))))
}

/// List every field of the page's forms, in JSON: id, label, kind, value, options, and its hint in a profile. form_fill needs no
/// scan first.
#[derive(Deserialize, JsonSchema)]
pub struct Scan {
    /// From an answer that was cut
    cursor: Option<String>,
}

impl Tool for Scan {
    const NAME: &str = "form_scan";
    const TITLE: &str = "Scan a form";
    const EXAMPLE: &str = "{}";
    const NATURE: Nature = Nature::Looks;

    fn into_work(self) -> Result<Work> {
        let from = self
            .cursor
            .map_or(Ok(0), |cursor| cursor.parse())
            .map_err(|_| invalid("cursor must be as form_scan gave it."))?;
        Ok(work(Task::Scan(from), Source::default(), None))
    }
}

/// Fill a whole form in one call and verify it: texts, selects, dates, checkboxes, uploads, and fields that appear meanwhile. Never
/// guesses: a field that it cannot settle is escalated with its options, for a second call with values.
#[derive(Deserialize, JsonSchema)]
pub struct Fill {
    /// The path of the user's JSON profile
    profile: Option<PathBuf>,
    /// Values by field label or id, such as {"Email": "a@b.c", "Terms": true}. A list gives variants, or several choices. May also
    /// hold a profile's person, company and files
    values: Option<Map<String, Value>>,
    /// Press the form's submit or next button, if all is right
    allow_submit: Option<bool>,
    /// Its number, if the page has several
    form: Option<usize>,
}

impl Tool for Fill {
    const NAME: &str = "form_fill";
    const TITLE: &str = "Fill a form";
    const EXAMPLE: &str = r#"{"values":{"Email":"casey@example.test"},"allow_submit":true}"#;
    const NATURE: Nature = Nature::Acts;

    fn into_work(self) -> Result<Work> {
        let allow_submit = self.allow_submit.unwrap_or(false);
        if self.profile.is_none() && self.values.is_none() && !allow_submit {
            return Err(invalid("Give profile, values or both."));
        }
        Ok(work(Task::Fill { allow_submit }, Source::new(self.profile, self.values)?, self.form))
    }
}

/// Say whether a form is ready to submit, or what blocks it. Checks it against what form_fill was given, or against these.
#[derive(Deserialize, JsonSchema)]
pub struct GateCheck {
    profile: Option<PathBuf>,
    values: Option<Map<String, Value>>,
    form: Option<usize>,
}

impl Tool for GateCheck {
    const NAME: &str = "form_gate_check";
    const TITLE: &str = "Check a form";
    const EXAMPLE: &str = "{}";
    const NATURE: Nature = Nature::Looks;

    fn into_work(self) -> Result<Work> {
        Ok(work(Task::Check, Source::new(self.profile, self.values)?, self.form))
    }
}
