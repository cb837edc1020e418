//! Submitting a form that is right, and telling what came of it.

use std::collections::HashSet;

use pillion_form::controls::ways_on;
use pillion_form::{BlockerKind, Field, FormControl, Standing};
use pillion_model::{Delivery, Exchange, Outcome, Reason, Result, Risk, brief, essence};
use pillion_page::{Sending, Turn};
use pillion_session::CallPolicy;
use serde::Serialize;

use super::answer::FieldOutcome;
use super::{FormAnswer, FormMemory, FormView, Survey};

const MAX_ERRORS: usize = 30;
const MAX_REQUESTS: usize = 5;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum SubmitOutcome {
    #[default]
    NotPressed,
    /// A request left, it was answered, and no error shows.
    Sent,
    /// The form's next page shows.
    Advanced,
    Rejected,
    /// A dialog is open, or the server has not answered yet.
    Pending,
    /// The form has gone, though no request was seen.
    PageChanged,
    /// A request was answered, but the page does not look as if it had taken the form.
    Unconfirmed,
    NoEffect,
}

#[derive(Serialize)]
struct Complaint {
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
    message: String,
}

#[derive(Default, Serialize)]
pub struct Submission {
    result: SubmitOutcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<&'static str>,
    #[serde(skip_serializing_if = "String::is_empty")]
    detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pressed: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    requests: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_requests: Option<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    errors: Vec<Complaint>,
    #[serde(skip_serializing_if = "Option::is_none")]
    more_errors: Option<usize>,
}

/// Cuts a list to `max` items. Returns how many it had beyond those, if any.
fn keep_first<T>(items: &mut Vec<T>, max: usize) -> Option<usize> {
    let more = items.len().saturating_sub(max);
    items.truncate(max);
    (more > 0).then_some(more)
}

impl Submission {
    /// `None` if nobody can tell.
    pub fn submitted(&self) -> Option<bool> {
        match self.result {
            SubmitOutcome::Pending | SubmitOutcome::PageChanged | SubmitOutcome::Unconfirmed => None,
            result => Some(result == SubmitOutcome::Sent),
        }
    }

    /// Whether the agent needs to see the page.
    pub fn wants_view(&self) -> bool {
        !matches!(self.result, SubmitOutcome::NotPressed | SubmitOutcome::Advanced)
    }

    /// Why later steps cannot go on.
    pub fn fault(&self) -> Option<String> {
        let errors = self.errors.iter().take(5).map(|error| brief(&error.message));
        let why: Vec<_> = [self.detail.clone()].into_iter().chain(errors).collect();
        matches!(self.result, SubmitOutcome::NotPressed | SubmitOutcome::Rejected | SubmitOutcome::NoEffect)
            .then(|| why.join(" "))
    }
}

/// A key that names no field, though it is much like one that has got no value.
fn near_miss(look: &FormView) -> Option<&String> {
    let open = || look.fields().filter(|field| look.survey.standing(field) == Standing::Unmatched);
    look.survey.unused.iter().find(|key| {
        let key = essence(key);
        let is_like = |name: String| {
            key.len() > 2
                && name.len() > 2
                && (name.contains(&key) || key.contains(&name) || strsim::jaro(&name, &key) > 0.85)
        };
        open().any(|field| is_like(essence(&field.label)) || is_like(essence(&field.id)))
    })
}

fn button<'a>(
    look: &'a FormView,
    outcomes: &[FieldOutcome],
    never_submit: bool,
) -> Result<&'a FormControl, (&'static str, String)> {
    if never_submit {
        return Err(("never_submit", "The profile says never_submit. Leave the submitting to the user.".into()));
    }
    if let Some(blocker) = look.blockers().first() {
        let may_be_old = blocker.code == BlockerKind::VisibleError;
        let hint = if may_be_old { " (If that is left from an earlier try, click the button yourself.)" } else { "" };
        return Err(("gate_not_ready", format!("The form is not ready: {}{hint}", blocker.detail)));
    }
    if let Some(outcome) = outcomes.iter().find(|outcome| outcome.escalate && outcome.form.is_none()) {
        let why = format!("{} is not settled. Give it a value, or \"\" to leave it empty.", brief(&outcome.id));
        return Err(("escalated", why));
    }
    if let Some(key) = near_miss(look) {
        let why = format!("{} names no field, and one like it has no value. Correct it, or leave it out.", brief(key));
        return Err(("unused_value", why));
    }
    // A "Continue" below a form with its own "Add" would go on without that form's values.
    let leaves_behind = |control: &FormControl| {
        let is_apart = |field: &&Field| field.group != control.group && look.scan.self_sending.contains(&field.group);
        look.fields().filter(is_apart).any(|field| outcomes.iter().any(|it| it.id == field.id && it.committed))
    };
    match ways_on(look.scan.controls.iter().filter(|control| Some(control.form) == look.form))[..] {
        [control] if leaves_behind(control) => {
            let why = "is outside the form, which has a button of its own. Click the right one yourself.";
            Err(("several_controls", format!("{} {why}", control.node.label())))
        }
        [control] if !control.advances() && outcomes.is_empty() && !look.survey.unused.is_empty() => Err((
            "unused_value",
            "No key of values names a field, so nothing was filled. Call form_scan for the fields.".into(),
        )),
        [control] => Ok(control),
        [] => Err(("no_control", "The form has no button that is known to submit. Click it yourself.".into())),
        _ => {
            Err(("several_controls", "Several buttons could submit the form. Click the right one of controls.".into()))
        }
    }
}

/// The documented result, from the assessment of what was sent and from whether the form has moved on.
fn result_of(
    before: &FormView,
    after: Option<&FormView>,
    control: &FormControl,
    sending: &Sending,
    has_errors: bool,
) -> (SubmitOutcome, String) {
    let Some(after) = after else {
        return (SubmitOutcome::Pending, "The page has not answered yet. Do not submit again: read the notes.".into());
    };
    let ids = |look: &FormView| look.fields().map(|field| field.id.clone()).collect::<HashSet<_>>();
    let is_same = ids(after).intersection(&ids(before)).count() * 2 > ids(before).len();
    let (reason, cause) = (sending.assessment.reason, sending.assessment.cause());
    let unconfirmed = |why: &str| (SubmitOutcome::Unconfirmed, format!("{why}. Read page before you submit again."));
    let is_elsewhere = sending.assessment.write.as_ref().is_some_and(|write| write.request.is_to_other_site);
    let is_silent = matches!(reason, Reason::NothingSent | Reason::OnlyRoutine);
    match reason.outcome() {
        _ if is_silent && has_errors && is_same => (SubmitOutcome::Rejected, "The page shows errors.".into()),
        Outcome::Rejected => (SubmitOutcome::Rejected, format!("It was turned down: {cause}.")),
        Outcome::NotSent if !is_silent => (SubmitOutcome::Rejected, format!("It was not sent: {cause}.")),
        Outcome::Unknown if reason == Reason::Partly || reason == Reason::AnswerLost && is_elsewhere => {
            unconfirmed(&format!("A request is in doubt: {cause}"))
        }
        Outcome::Unknown if reason.is_doubt_of_delivery() => {
            (SubmitOutcome::Pending, format!("Its outcome is unknown: {cause}."))
        }
        _ if control.advances() && !is_silent && after.form.is_none() => {
            unconfirmed("No more fields show, so this may have been the last step")
        }
        _ if control.advances() && !is_same => (SubmitOutcome::Advanced, String::new()),
        Outcome::Accepted => (SubmitOutcome::Sent, String::new()),
        _ if is_silent && (!is_same || sending.navigated) => {
            (SubmitOutcome::PageChanged, "The page has changed, but no request was seen. Read page.".into())
        }
        Outcome::Unknown => unconfirmed(&format!("A request is in doubt: {cause}")),
        Outcome::NotSent => (SubmitOutcome::NoEffect, "No request was seen, and the form is still there.".into()),
    }
}

/// A sentence on one request.
fn sentence_on(turn: &Turn, Exchange { request, delivery }: &Exchange) -> String {
    let (request, fact) = (turn.name_of(request), delivery.fact());
    match delivery {
        Delivery::Answered(_) if fact.is_empty() => format!("{request} was answered."),
        Delivery::Answered(_) => format!("{request} was answered with {fact}."),
        Delivery::Unsent(_) | Delivery::Lost(_) if !fact.is_empty() => format!("{request} failed ({fact})."),
        Delivery::Blocked => format!("{request} was {}.", Reason::Blocked.words()),
        Delivery::BlockedByOther => format!("{request} was {}.", Reason::BlockedByOther.words()),
        _ => format!("{request} got no answer."),
    }
}

fn complaints(look: &FormView, refused: bool) -> Vec<Complaint> {
    let invalid = look.fields().filter(|field| refused && field.error.is_empty() && !field.invalid.is_empty());
    let invalid = invalid.map(|field| (Some(field), field.invalid.as_str()));
    let all = look.scan.errors_of(look.form).into_iter().chain(invalid);
    all.map(|(field, message)| Complaint { field: field.map(|field| field.id.clone()), message: message.into() })
        .collect()
}

pub async fn submit(
    look: &FormView,
    outcomes: &[FieldOutcome],
    answer: &mut FormAnswer,
    turn: &mut Turn<'_>,
    policy: &CallPolicy,
) -> Result<()> {
    let never_submit = FormMemory::of(policy.tab()).never_submit;
    let control = match button(look, outcomes, never_submit) {
        Ok(control) => control,
        Err((reason, detail)) => {
            answer.add_submission(Submission { reason: Some(reason), detail, ..Submission::default() });
            return Ok(());
        }
    };
    let sending =
        turn.press_to_send(control.reference, if control.advances() { Risk::None } else { Risk::Submit }).await?;
    let after = if sending.is_waiting {
        None
    } else {
        let (scan, url) = turn.scan_forms().await?;
        let same =
            look.form.and_then(|form| scan.forms.iter().position(|other| other.id == look.scan.forms[form - 1].id));
        let is_known = |field: &Field| look.fields().any(|old| old.id == field.id);
        let form = same.map(|at| at + 1).or_else(|| scan.main_form(is_known));
        turn.end_step();
        Some(FormView { scan, url, form, companions: Vec::new(), survey: Survey::default() })
    };
    let assessment = &sending.assessment;
    let is_refused = assessment.reason == Reason::Validation;
    let mut errors = after.as_ref().map(|after| complaints(after, is_refused)).unwrap_or_default();
    if let (Some(message), []) = (&assessment.message, &errors[..]) {
        errors.push(Complaint { field: None, message: turn.fit_to_show(message) });
    }
    let more_errors = keep_first(&mut errors, MAX_ERRORS);
    for error in errors.iter() {
        pillion_page::Policy::saw(policy, &look.url, &error.message);
    }
    let (result, detail) = result_of(look, after.as_ref(), control, &sending, !errors.is_empty());
    let mut requests =
        assessment.write.iter().chain(&assessment.others).map(|write| sentence_on(turn, write)).collect();
    let more_requests = keep_first(&mut requests, MAX_REQUESTS);
    let (pressed, reason) = (Some(control.node.label()), None);
    answer.add_submission(Submission { result, reason, detail, pressed, requests, more_requests, errors, more_errors });
    if let (SubmitOutcome::Advanced, Some(after)) = (result, after) {
        answer.add_next_page(&after, policy);
    }
    Ok(())
}
