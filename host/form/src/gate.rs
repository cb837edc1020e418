//! Whether a form is ready to be submitted.

use pillion_model::brief;
use serde::Serialize;

use crate::controls::ways_on;
use crate::normal::words;
use crate::vocabulary::OPTIONAL;
use crate::{Field, FieldKind, Requirement, Scan};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockerKind {
    NoForm,
    DetectorUnhealthy,
    RequiredEmpty,
    UploadMissing,
    MaybeRequired,
    IdentityMismatch,
    ValueMismatch,
    InvalidValue,
    VisibleError,
    BotCheck,
    SubmitDisabled,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Blocker {
    pub code: BlockerKind,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub field: Option<String>,
    pub detail: String,
}

/// How a field stands to the profile.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Unmatched,
    Holds,
    Differs,
    /// It differs, and may not even be empty.
    Lacks,
}

fn of_field(field: &Field, standing: Standing, is_unmarked: bool) -> Option<(BlockerKind, String)> {
    let (label, is_empty) = (brief(&field.label), field.is_empty());
    let is_identity = field.hint.is_some_and(|hint| hint.is_identity());
    // A kit may keep a hidden file input that it has no use for.
    let is_spare = field.kind == FieldKind::File && field.label.is_empty();
    let may_be_needed = is_unmarked && OPTIONAL.lead(&words(&field.placeholder)).is_none();
    Some(match standing {
        _ if field.disabled => return None,
        _ if is_empty && field.required.is_some() && field.kind == FieldKind::File => {
            (BlockerKind::UploadMissing, format!("{label} needs a file."))
        }
        _ if is_empty && field.required == Some(Requirement::Terms) => {
            (BlockerKind::RequiredEmpty, format!("{label} seems to be an agreement, and so required."))
        }
        _ if is_empty && field.required == Some(Requirement::Asterisk) && standing == Standing::Holds => (
            BlockerKind::RequiredEmpty,
            format!(
                "{label} is required, going by its asterisk. If that means something else, click the button yourself."
            ),
        ),
        Standing::Holds if is_empty && field.required == Some(Requirement::NotOptional) => return None,
        _ if is_empty && field.required.is_some() => (BlockerKind::RequiredEmpty, format!("{label} is required.")),
        Standing::Differs | Standing::Lacks if is_identity => {
            (BlockerKind::IdentityMismatch, format!("{label} is not as in the profile."))
        }
        Standing::Lacks if is_empty => {
            (BlockerKind::ValueMismatch, format!("{label} lacks its value. Fill it, or give \"\" to leave it."))
        }
        Standing::Differs | Standing::Lacks if !is_empty => (
            BlockerKind::ValueMismatch,
            format!("{label} is not as in the profile. If it is right, give it so in values."),
        ),
        _ if !field.invalid.is_empty() && field.error.is_empty() => {
            (BlockerKind::InvalidValue, format!("{label}: {}", field.invalid))
        }
        Standing::Unmatched | Standing::Differs
            if is_empty && may_be_needed && field.kind != FieldKind::Checkbox && !field.read_only && !is_spare =>
        {
            (
                BlockerKind::MaybeRequired,
                format!("The form marks nothing as required, and {label} is empty. Give a value, or \"\" to leave it."),
            )
        }
        Standing::Unmatched if is_empty && field.kind == FieldKind::Password && !field.optional => {
            (BlockerKind::MaybeRequired, format!("{label} is an empty password. Give a value, or \"\" to leave it."))
        }
        _ => return None,
    })
}

/// A value that no field has taken is owed all the same, if the form shows a label of its key.
pub fn unreached(scan: &Scan, form: Option<usize>, unused_keys: &[String]) -> Vec<Blocker> {
    let labels: Vec<_> = form.iter().flat_map(|form| &scan.forms[form - 1].labels).map(|label| words(label)).collect();
    let is_shown = |key: &&String| !words(key).is_empty() && labels.contains(&words(key));
    let blocker = |key: &String| Blocker {
        code: BlockerKind::ValueMismatch,
        field: None,
        detail: format!(
            "The form shows {}, but no field was found for it. Set it with the browser tools, and leave it out of values.",
            brief(key)
        ),
    };
    unused_keys.iter().filter(is_shown).map(blocker).collect()
}

/// What keeps a form from being ready. With none, it is.
pub fn blockers(scan: &Scan, form: Option<usize>, standing: impl Fn(&Field) -> Standing) -> Vec<Blocker> {
    let general = |code, detail: &str| Blocker { code, field: None, detail: detail.into() };
    let mut found: Vec<_> = scan.faults.iter().map(|fault| general(BlockerKind::DetectorUnhealthy, fault)).collect();
    let Some(form) = form else {
        let advice = if scan.modal { " A dialog covers the page: answer it first." } else { "" };
        found.insert(0, general(BlockerKind::NoForm, &format!("No form was found.{advice}")));
        return found;
    };
    let group = &scan.forms[form - 1];
    let is_unmarked = group.scripted
        && scan
            .fields_of(form)
            .all(|field| field.required.is_none_or(|need| need == Requirement::Terms) && !field.optional);
    for field in scan.fields_of(form) {
        let own = of_field(field, standing(field), is_unmarked);
        found.extend(own.map(|(code, detail)| Blocker { code, field: Some(field.id.clone()), detail }));
    }
    for (field, error) in scan.errors_of(Some(form)) {
        found.push(Blocker { field: field.map(|field| field.id.clone()), ..general(BlockerKind::VisibleError, error) });
    }
    let ways_on = ways_on(scan.controls_of(form));
    // The later pages of a form may be in it already, hidden.
    if found.is_empty() && !ways_on.iter().any(|control| control.advances()) {
        found.extend(group.unseen.iter().map(|why| general(BlockerKind::InvalidValue, why)));
        let hidden = scan.closed.iter().filter(|section| section.form == form).flat_map(|section| section.lacking());
        found.extend(hidden.map(|why| general(BlockerKind::RequiredEmpty, &why)));
    }
    if scan.bot_check {
        let detail = "A bot check is unsolved. Ask the user to solve it, with browser_handoff.";
        found.push(general(BlockerKind::BotCheck, detail));
    }
    if found.is_empty() && !ways_on.is_empty() && ways_on.iter().all(|control| control.disabled) {
        let detail = format!("The page keeps {} disabled.", ways_on[0].node.label());
        found.push(general(BlockerKind::SubmitDisabled, &detail));
    }
    found
}
