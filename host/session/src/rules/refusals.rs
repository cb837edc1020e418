//! Why something that needed an approval was not done, for the agent and for the audit trail.

use pillion_browser::Place;
use pillion_config::Settings;
use pillion_model::{Code, Decider, Decision, Error, Mode, Risk, quote};
use pillion_wire::Answer;

pub const SAID_NO: &str = "a person said no";

/// How a question has ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum End {
    Answered(Answer, Decider),
    TimedOut,
    /// The agent no longer waits for it.
    Withdrawn,
}

impl End {
    /// The audit trail's `decision` and `by`.
    pub fn decision(self) -> (Decision, Decider) {
        match self {
            Self::Answered(Answer::Yes, by) => (Decision::Approved, by),
            Self::Answered(Answer::No, by) => (Decision::Denied, by),
            Self::Answered(Answer::Void, Decider::Client) => (Decision::Unavailable, Decider::Client),
            Self::Answered(Answer::Void, _) => (Decision::Void, Decider::Policy),
            Self::TimedOut => (Decision::Timeout, Decider::Policy),
            Self::Withdrawn => (Decision::Withdrawn, Decider::Policy),
        }
    }
}

pub struct Denial {
    /// Its message follows a colon.
    pub error: Error,
    pub decision: Decision,
    pub by: Decider,
}

/// Why an action was not done, for the audit trail.
pub fn cause_of(end: End) -> &'static str {
    match end {
        End::Answered(Answer::Yes, _) => "the approval ran out before the agent came back for it",
        End::Answered(Answer::No, _) => SAID_NO,
        End::Answered(Answer::Void, Decider::Client) => {
            "the agent's client closed the question without asking a person"
        }
        End::Answered(Answer::Void, _) => "the page changed, or a person took over, before an answer came",
        End::TimedOut => "nobody answered in time",
        End::Withdrawn => "the agent went on to something else before an answer came",
    }
}

/// For a question that has ended with no yes that still holds. `note` is what the person has written.
pub fn why_not(settings: &Settings, place: &Place, risk: Risk, end: End, note: &str) -> Denial {
    let ((decision, by), seconds) = (end.decision(), settings.approval_timeout.as_secs());
    let why = match end {
        End::Answered(Answer::Yes, _) => format!(
            "the user approved, but an approval lasts only for {seconds} s from the question. Try again, and they are asked anew."
        ),
        End::Answered(Answer::No, _) if note.is_empty() => {
            "the user said no. Do not try another way: ask them what they want.".into()
        }
        End::Answered(Answer::No, _) => {
            format!("the user said no, and wrote {}. Those are the user's own words.", quote(note))
        }
        End::Answered(Answer::Void, Decider::Client) => {
            let why = "this client could not ask them: it closed the question with no answer from them";
            let error = unavailable(settings, place, risk, why).error.caused_by(cause_of(end));
            return Denial { error, decision, by };
        }
        End::Answered(Answer::Void, _) | End::Withdrawn => {
            "the request lapsed, as when the page changes. Read the page.".into()
        }
        End::TimedOut => {
            format!("the user did not approve within {seconds} s. Tell them, and try again when they are there.")
        }
    };
    Denial { error: Code::ApprovalDenied.because(why).caused_by(cause_of(end)), decision, by }
}

/// For what nobody can be asked about, with the ways to go on.
pub fn unavailable(settings: &Settings, place: &Place, risk: Risk, why: &str) -> Denial {
    let (verb, present, mode) = (risk.verb(), settings.mode.name(), Mode::unattended_for(risk).name());
    let console = if settings.unattended {
        ""
    } else {
        "`pillion dashboard`, keep its page open and answer there. Or they can run "
    };
    let other_way = match place.is_remote() {
        _ if settings.unattended => "unattended false",
        true => "via auto",
        false => "display headed",
    };
    let message = match &settings.batch {
        Some(batch) if batch.grantee.is_some() => format!(
            "to {verb}, the batch needs an approval, which the user's yes to it does not cover or no longer covers. They can run it \
             with `pillion batch` and --mode {mode}."
        ),
        Some(_) => format!(
            "to {verb}, mode {present} needs an approval, and a batch has nobody to ask. Run it with --mode {mode}."
        ),
        None => format!(
            "to {verb}, you need the user's approval in mode {present}, and {why}. They can run {console}`pillion config set \
             {other_way}`, or `pillion config set mode {mode}` to allow it unasked, and you then connect again."
        ),
    };
    Denial { error: Code::ApprovalUnavailable.because(message), decision: Decision::Unavailable, by: Decider::Policy }
}
