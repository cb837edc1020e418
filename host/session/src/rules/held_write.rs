//! A held write in words: for the person who is asked, and for the agent whose write was dropped.

use pillion_model::{Attempt, Error, Mask, NamedValue, WriteKind, entries_of, for_the_record, is_weighty, shorten};
use pillion_page::{PlannedAction, name_of_request, showing};
use pillion_wire::HeldWrite;

const MAX_FIELDS: usize = 30;
const MAX_OTHERS: usize = 20;
const MAX_SUMMARY_CHARS: usize = 100;

const MAY_BE_QUEUED: &str = "This site may keep the change on this computer even if you deny, and send it when you next open \
                             the site. Undo it in the page then.";
const FOLLOWS_REFUSAL: &str = "A write like this one was not allowed before, and this one may hold that change too.";
const SECOND_TRY: &str = "One like this has just been sent. This may be the page's second try of it.";

pub struct Waiting {
    pub write: HeldWrite,
    pub attempt: Attempt,
    pub kind: WriteKind,
    pub follows_refusal: bool,
    pub may_be_second_try: bool,
}

/// The first of the gravest kind.
pub fn gravest(writes: &[Waiting]) -> &Waiting {
    writes.iter().rev().max_by_key(|waiting| waiting.kind).expect("a question is about some write")
}

fn fields_of(attempt: &Attempt) -> Vec<NamedValue> {
    let hide = |entry: NamedValue| NamedValue { text: attempt.passwords.apply(&entry.text), ..entry };
    entries_of(&attempt.request, &attempt.values).into_iter().map(hide).collect()
}

/// The question about some writes, which the planned action `cause` has led to.
pub fn planned(mask: &Mask, cause: Option<&PlannedAction>, writes: &[Waiting]) -> PlannedAction {
    let main = gravest(writes);
    let name = |waiting: &Waiting| name_of_request(&waiting.attempt.request, mask);
    let line = |entry: &NamedValue| showing(&entry.label, &entry.text);
    let mut fields = fields_of(&main.attempt);
    let more = fields.drain(MAX_FIELDS.min(fields.len())..).count();
    let (weighty, rest): (Vec<_>, Vec<_>) = fields.iter().partition(|entry| is_weighty(&entry.label));
    let others: Vec<_> = writes.iter().filter(|other| other.write.id != main.write.id).collect();
    let other = |waiting: &&Waiting| {
        let summary: Vec<_> = fields_of(&waiting.attempt).iter().take(3).map(line).collect();
        format!("And: {} {}", name(waiting), shorten(&summary.join(", "), MAX_SUMMARY_CHARS))
    };

    let mut lines: Vec<_> =
        cause.and_then(|planned| planned.object.as_ref()).map(|object| showing("In", object)).into_iter().collect();
    lines.extend((!others.is_empty()).then(|| format!("{} requests in all", writes.len())));
    lines.extend(weighty.into_iter().map(line));
    lines.push(format!("Request: {}", name(main)));
    lines.extend(writes.iter().any(|it| it.follows_refusal).then(|| FOLLOWS_REFUSAL.into()));
    lines.extend(writes.iter().any(|it| it.may_be_second_try).then(|| SECOND_TRY.into()));
    lines.extend(writes.iter().any(|it| it.attempt.may_be_queued).then(|| MAY_BE_QUEUED.into()));
    lines
        .extend((fields.is_empty() && main.attempt.request.is_opaque()).then(|| "Its content cannot be shown.".into()));
    lines.extend(rest.into_iter().map(line));
    lines.extend((more > 0).then(|| format!("and {more} more fields")));
    lines.extend(others.iter().take(MAX_OTHERS).map(other));
    lines.extend((others.len() > MAX_OTHERS).then(|| format!("and {} more requests", others.len() - MAX_OTHERS)));

    let act = cause.map_or("The page writes by itself".into(), |planned| planned.act.clone());
    let url = cause.map_or_else(|| for_the_record(&main.attempt.request.url), |planned| planned.url.clone());
    PlannedAction::new(main.kind.risk(), act, &url, lines, ())
}

/// `why` has a message that follows a colon.
pub fn refusal(mask: &Mask, attempt: &Attempt, why: Error) -> Error {
    let name = name_of_request(&attempt.request, mask);
    why.after(format!("The page's write ({name}) was not sent: ")).and("The page may show what the site does not have.")
}
