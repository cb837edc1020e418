//! The tools that scan, fill and check a whole form.

use std::path::PathBuf;

use pillion_model::Result;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::arguments::invalid;
use super::{Action, Tool, Work};
use crate::forms::{FormAction, FormTask, ProfileSource};

fn work(task: FormTask, source: ProfileSource, form: Option<usize>) -> Work {
    Work::Act(Action::Form(Box::new(FormAction::new(task, source, form))))
}

/// List every field of the page's forms, in JSON: id, label, kind, value, options, and its hint in a profile. form_fill needs no
/// scan first.
#[derive(Deserialize, JsonSchema)]
pub struct FormScan {
    /// From an answer that was cut
    cursor: Option<String>,
}

impl Tool for FormScan {
    fn into_work(self) -> Result<Work> {
        let from = self.cursor.map_or(Ok(0), |cursor| cursor.parse());
        let from = from.map_err(|_| invalid("cursor must be as form_scan gave it."))?;
        Ok(work(FormTask::Scan(from), ProfileSource::default(), None))
    }
}

/// Fill a whole form and verify it, with selects, dates, uploads, and fields that appear meanwhile. Never
/// guesses: a field that it cannot settle is escalated with its options, for a second call with values.
#[derive(Deserialize, JsonSchema)]
pub struct FormFill {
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

impl Tool for FormFill {
    fn into_work(self) -> Result<Work> {
        let allow_submit = self.allow_submit.unwrap_or(false);
        if self.profile.is_none() && self.values.is_none() && !allow_submit {
            return Err(invalid("Give profile, values or both."));
        }
        Ok(work(FormTask::Fill { allow_submit }, ProfileSource::new(self.profile, self.values)?, self.form))
    }
}

/// Say whether a form is ready to submit, or what blocks it. Checks it against what form_fill was given, or against these.
#[derive(Deserialize, JsonSchema)]
pub struct FormGateCheck {
    profile: Option<PathBuf>,
    values: Option<Map<String, Value>>,
    form: Option<usize>,
}

impl Tool for FormGateCheck {
    fn into_work(self) -> Result<Work> {
        Ok(work(FormTask::Check, ProfileSource::new(self.profile, self.values)?, self.form))
    }
}
