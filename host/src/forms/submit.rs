//! Submitting a form that is right, and telling what came of it.

use percent_encoding::percent_decode_str;
use pillion_form::controls::{Control, ways_on};
use pillion_form::field::{Field, Kind};
use pillion_form::gate::Standing;
use pillion_form::scan::Scan;
use pillion_model::Result;
use pillion_model::origins::site_of;
use pillion_model::risk::Risk;
use pillion_model::text::{brief, essence};
use pillion_page::Turn;
use pillion_page::form::{Sending, Tone};
use pillion_page::writes::{Fate, Sender, Write, doubtful, lost};
use serde::Serialize;

use super::Look;
use super::answer::{Answer, Outcome};
use super::memory::Survey;
use crate::policy::Warden;

const MAX_ERRORS: usize = 30;
const MAX_REQUESTS: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Sequel {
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

#[derive(Serialize)]
pub struct Submission {
    result: Sequel,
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
    /// `None` is that nobody can tell.
    pub fn submitted(&self) -> Option<bool> {
        (!matches!(self.result, Sequel::Pending | Sequel::PageChanged | Sequel::Unconfirmed))
            .then_some(self.result == Sequel::Sent)
    }

    /// Whether the agent needs to see the page.
    pub fn wants_view(&self) -> bool {
        !matches!(self.result, Sequel::NotPressed | Sequel::Advanced)
    }

    /// Why a batch's row is not known to be done, unless its step expects something.
    pub fn doubt(&self) -> Option<String> {
        (self.result == Sequel::Unconfirmed).then(|| format!("{} An expect on this step would decide it.", self.detail))
    }

    /// Why later steps cannot go on.
    pub fn fault(&self) -> Option<String> {
        let errors = self.errors.iter().take(5).map(|error| brief(&error.message));
        let why: Vec<_> = [self.detail.clone()].into_iter().chain(errors).collect();
        matches!(self.result, Sequel::NotPressed | Sequel::Rejected | Sequel::NoEffect).then(|| why.join(" "))
    }
}

/// A key that names no field, though it is much like one that has got no value.
fn near_miss(look: &Look) -> Option<&String> {
    let open = || look.fields().filter(|field| look.survey.standing(field) == Standing::Ungrounded);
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

fn button<'a>(look: &'a Look, outcomes: &[Outcome], never_submit: bool) -> Result<&'a Control, (&'static str, String)> {
    if never_submit {
        return Err(("never_submit", "The profile says never_submit. Leave the submitting to the user.".into()));
    }
    if let Some(blocker) = look.blockers().first() {
        return Err(("gate_not_ready", format!("The form is not ready: {}", blocker.detail)));
    }
    if let Some(outcome) = outcomes.iter().find(|outcome| outcome.escalate) {
        return Err((
            "escalated",
            format!("{} is not settled. Give it a value, or \"\" to leave it empty.", brief(&outcome.id)),
        ));
    }
    if let Some(key) = near_miss(look) {
        return Err((
            "unused_value",
            format!("{} names no field, and one like it has no value. Correct it, or leave it out.", brief(key)),
        ));
    }
    match ways_on(look.scan.controls.iter().filter(|control| Some(control.form) == look.form))[..] {
        [control] => Ok(control),
        [] => Err(("no_control", "The form has no button that is known to submit. Click it yourself.".into())),
        _ => {
            Err(("several_controls", "Several buttons could submit the form. Click the right one of controls.".into()))
        }
    }
}

/// How much of a form's values a request holds. One that cannot be looked into may hold all.
fn carried(values: &[String], write: &Write) -> usize {
    /// A shorter value, such as a count, is in many a tracker's address by chance.
    const TELLING: usize = 4;
    let Some(body) = write.body.as_ref().filter(|_| !values.is_empty()) else { return usize::MAX };
    let query = write.url.split_once('?').map_or("", |(_, query)| query);
    let plain = |text: &str| essence(&percent_decode_str(text).decode_utf8_lossy());
    let sent = format!("{} {}", plain(query), plain(body));
    let found: Vec<_> = values.iter().filter(|value| sent.contains(*value)).map(String::len).collect();
    if found.len() == values.len() || found.iter().any(|&length| length >= TELLING) { found.iter().sum() } else { 0 }
}

/// Why a request that was answered may not have been the form's, or may not have been taken.
fn misgiving(before: &Look, after: &Look, sending: &Sending, [was, now]: [Tone; 2]) -> Option<&'static str> {
    let texts =
        || before.fields().filter(|field| matches!(field.kind, Kind::Text | Kind::Textarea) && !field.is_empty());
    let values: Vec<_> = texts().map(|field| essence(field.text())).filter(|value| !value.is_empty()).collect();
    let carried = |write: &Write| carried(&values, write);
    let later = |old: &Field| after.scan.fields.iter().find(|field| field.id == old.id);
    let is_there = !sending.navigated && texts().all(|old| later(old).is_some());
    let stays = is_there && texts().all(|old| later(old).is_some_and(|field| field.values == old.values));
    let asks_password = |look: &Look| look.scan.fields.iter().any(|field| field.kind == Kind::Password && !field.aside);
    let was = if sending.navigated { Tone::default() } else { was };
    let is_whole = sending.writes.iter().any(|write| carried(write) > 0);
    let failed_polls = sending.polls.iter().filter(|poll| !poll.has_arrived() && poll.body.is_some());
    let arrived = sending.writes.iter().filter(|write| write.has_arrived()).map(carried).max().unwrap_or(0);
    // No site is named, since what got to the page's own may have been a ping too.
    let is_lost = lost(&sending.writes, None)
        .chain(failed_polls)
        .any(|write| carried(write) > arrived && (write.body.is_some() || arrived == 0));
    let (is_calmer, is_troubled) = (now.calm > was.calm, now.troubled > was.troubled);
    match () {
        () if is_lost => Some("A request with the form's values did not get through, though another did."),
        () if sending.lacks_writes => Some("The page made too many requests to follow them all."),
        () if is_troubled && (!is_calmer || stays) => Some("The page speaks of trouble."),
        () if after.scan.modal && !before.scan.modal && (!is_calmer || is_troubled || !is_whole) => {
            Some("A dialog has come up.")
        }
        () if is_calmer => None,
        () if asks_password(after) && !asks_password(before) => Some("The page asks for a sign-in."),
        () if is_there && sending.lacks_bodies => {
            Some("The form is still there, and there were too many requests to tell whether one held its values.")
        }
        () if is_there && !is_whole => Some("The form is still there, and the request did not hold its values."),
        () => None,
    }
}

fn judge(
    before: &Look,
    after: Option<&Look>,
    control: &Control,
    sending: &Sending,
    has_errors: bool,
    tones: [Tone; 2],
) -> (Sequel, String) {
    let ids = |look: &Look| look.fields().map(|field| field.id.clone()).collect::<Vec<_>>();
    let site = site_of(&before.url);
    let failed = doubtful(&sending.writes, site.as_deref(), true);
    let Some(after) = after else {
        return (Sequel::Pending, "The page has not answered yet. Do not submit again: read the notes.".into());
    };
    let is_same = ids(after).iter().filter(|id| ids(before).contains(id)).count() * 2 > ids(before).len();
    let is_own = |write: &Write| write.sender == Sender::Form || site_of(&write.url) == site || !is_same;
    let has_arrived = sending.writes.iter().any(|write| matches!(write.fate, Fate::Answered(..400)) && is_own(write));
    let unconfirmed = |why: &str| (Sequel::Unconfirmed, format!("{why} Read page before you submit again."));
    match (failed, sending.status) {
        _ if sending.refused => (Sequel::Rejected, "The browser's validation held the form back.".into()),
        (Some(write), _) if matches!(write.fate, Fate::Answered(_) | Fate::Blocked) => {
            (Sequel::Rejected, write.sentence())
        }
        (Some(write), _) => (Sequel::Pending, format!("{} It may have arrived.", write.sentence())),
        (_, Some(status @ 400..)) if has_arrived => {
            (Sequel::Pending, format!("The form was taken, but the next page is HTTP {status}."))
        }
        (_, Some(status @ 400..)) => (Sequel::Rejected, format!("The server answered with HTTP {status}.")),
        _ if has_errors && (is_same || !control.advances()) => (Sequel::Rejected, "The page shows errors.".into()),
        _ if control.advances() && has_arrived && after.form.is_none() => {
            unconfirmed("No more fields show, so this may have been the last step.")
        }
        _ if control.advances() && !is_same => (Sequel::Advanced, String::new()),
        _ if has_arrived || sending.queried => {
            misgiving(before, after, sending, tones).map_or((Sequel::Sent, String::new()), unconfirmed)
        }
        _ if !is_same || sending.navigated => {
            (Sequel::PageChanged, "The page has changed, but no request was seen. Read page.".into())
        }
        _ if !sending.writes.is_empty() => {
            (Sequel::Pending, "Only other sites got a request, and the form is still there. Read page.".into())
        }
        _ if !sending.polls.is_empty() => {
            unconfirmed("The only requests were like those that the page makes by itself.")
        }
        _ => (Sequel::NoEffect, "No request was seen, and the form is still there.".into()),
    }
}

fn complaints(scan: &Scan, form: Option<usize>, refused: bool) -> Vec<Complaint> {
    let invalid = scan
        .fields
        .iter()
        .filter(|field| refused && Some(field.form) == form && field.error.is_empty() && !field.invalid.is_empty());
    let all = scan.errors_of(form).into_iter().chain(invalid.map(|field| (Some(field), field.invalid.as_str())));
    all.map(|(field, message)| Complaint { field: field.map(|field| field.id.clone()), message: message.into() })
        .collect()
}

pub async fn submit(
    look: &Look,
    outcomes: &[Outcome],
    answer: &mut Answer,
    turn: &mut Turn<'_>,
    warden: &Warden,
) -> Result<()> {
    let never_submit = warden.tab().forms().never_submit;
    let control = match button(look, outcomes, never_submit) {
        Ok(control) => control,
        Err((reason, detail)) => {
            let (result, reason) = (Sequel::NotPressed, Some(reason));
            answer.add_submission(Submission {
                result,
                reason,
                detail,
                pressed: None,
                requests: Vec::new(),
                more_requests: None,
                errors: Vec::new(),
                more_errors: None,
            });
            return Ok(());
        }
    };
    let mut tones = [turn.tone(control.reference).await?; 2];
    let sending =
        turn.press_to_send(control.reference, if control.advances() { Risk::None } else { Risk::Submit }).await?;
    let after = if sending.opened_dialog || sending.is_navigating {
        None
    } else {
        let (scan, url) = turn.scan_forms().await?;
        let same =
            look.form.and_then(|form| scan.forms.iter().position(|other| other.id == look.scan.forms[form - 1].id));
        let is_known =
            |field: &Field| look.scan.fields.iter().any(|old| Some(old.form) == look.form && old.id == field.id);
        let form = same.map(|at| at + 1).or_else(|| scan.main_form(is_known));
        tones[1] = turn.tone(control.reference).await?;
        turn.end_step();
        Some(Look { scan, url, form, survey: Survey::default() })
    };
    let mut errors =
        after.as_ref().map(|after| complaints(&after.scan, after.form, sending.refused)).unwrap_or_default();
    let more_errors = keep_first(&mut errors, MAX_ERRORS);
    errors.iter().for_each(|error| pillion_page::gate::Gate::saw(warden, &look.url, &error.message));
    let (result, detail) = judge(look, after.as_ref(), control, &sending, !errors.is_empty(), tones);
    let mut requests = sending.writes.iter().map(|write| write.sentence()).collect();
    let more_requests = keep_first(&mut requests, MAX_REQUESTS);
    answer.add_submission(Submission {
        result,
        reason: None,
        detail,
        pressed: Some(control.node.label()),
        requests,
        more_requests,
        errors,
        more_errors,
    });
    if let Some(after) = after.filter(|_| result == Sequel::Advanced) {
        answer.add_next_page(&after, warden);
    }
    Ok(())
}
