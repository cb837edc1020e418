//! The audit trail: what an entry for an action or an event holds.

pub mod recent;
mod words;

use pillion_cdp::TabEvent;
use pillion_config::{Home, logs};
use pillion_model::{Code, Decider, Decision, Error, Mask, Outcome, Summary, for_the_record, hide_in_prose};
use pillion_page::PlannedAction;
use pillion_wire::Lease;
use serde::Serialize;

use self::recent::RecentActivity;
pub use self::words::{Typed, plain};

/// What is done to what, and where.
#[derive(Debug, Clone, Serialize)]
pub struct Intent {
    /// Such as `Click button "Pay"`.
    pub target: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

impl Intent {
    pub fn of(planned: &PlannedAction, mask: &Mask) -> Self {
        Self { target: hide_in_prose(&mask.apply(&planned.act)), url: Some(for_the_record(&mask.apply(&planned.url))) }
    }
}

/// What a step of an action was judged to be, and who let it through or not.
#[derive(Debug, Clone, Serialize)]
pub struct Judgement {
    pub risk: String,
    pub decision: Decision,
    pub by: Decider,
}

#[derive(Debug, Serialize)]
pub struct LoggedAction<'a> {
    pub tool: &'a str,
    pub mode: &'static str,
    /// The agent's own, from the compact call.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// That of its gravest step, or if none was judged, what the agent asked for.
    #[serde(flatten)]
    pub intent: Option<Intent>,
    /// The gravest of the action's steps. An action that found no element has none.
    #[serde(flatten)]
    pub decision: Option<Judgement>,
    #[serde(flatten)]
    pub ending: ActionResult,
}

/// What came of an action.
#[derive(Debug, Serialize)]
pub struct ActionResult {
    /// `ok`, or an error's code.
    pub outcome: &'static str,
    /// What came of its writes. An action that neither wrote nor tried to has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub result: Option<Outcome>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    /// That of the error, then that of the result.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<String>,
}

impl ActionResult {
    pub fn of(error: Option<&Error>, write: Option<Summary>) -> Self {
        let mut causes: Vec<_> =
            error.map(Error::cause).into_iter().chain(write.as_ref().map(|it| &*it.cause)).collect();
        causes.dedup();
        Self {
            outcome: error.map_or("ok", |error| error.code.name()),
            cause: Some(causes.join("; ")).filter(|cause| !cause.is_empty()),
            result: write.as_ref().map(|write| write.result),
            request: write.and_then(|write| write.request),
        }
    }
}

/// Whether an action went wrong. One that still waits for a person has not.
pub fn has_failed(tool: &str, outcome: &str, result: Option<Outcome>) -> bool {
    let waits = match Code::named(outcome) {
        Some(Code::ApprovalPending) => true,
        Some(Code::Paused) => matches!(tool, "browser_handoff" | "browser_wait_for_user"),
        _ => false,
    };
    outcome != "ok" && !waits || result.is_some_and(|result| result != Outcome::Accepted)
}

/// How a question to the person has ended.
#[derive(Debug, Serialize)]
pub struct QuestionEnd {
    #[serde(flatten)]
    pub intent: Intent,
    pub decision: Decision,
    pub by: Decider,
    /// Why it does not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<&'static str>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum LoggedEvent {
    Navigation {
        url: String,
    },
    Dialog {
        kind: String,
        url: String,
    },
    Download {
        name: Option<String>,
        state: &'static str,
    },
    Lease {
        holder: &'static str,
        /// What the agent has asked for, if it gave the tab up by itself.
        #[serde(skip_serializing_if = "Option::is_none")]
        handoff: Option<String>,
    },
    Blocked {
        url: String,
        rule: pillion_wire::BlockReason,
    },
    Granted {
        origin: String,
        by: Decider,
    },
    Grant {
        origin: String,
        terms: String,
        by: Decider,
    },
    Write(Summary),
    Answer(QuestionEnd),
    /// Of a `page`, or of the `connection` to a browser that is no slot's.
    Crash {
        kind: &'static str,
    },
}

impl LoggedEvent {
    /// `plain` makes a URL fit for the log.
    pub fn of(tab_event: TabEvent, plain: impl Fn(&str) -> String) -> Self {
        match tab_event {
            TabEvent::Navigation(url) => Self::Navigation { url: plain(&url) },
            TabEvent::Dialog(dialog) => Self::Dialog { url: plain(&dialog.url), kind: dialog.kind },
            TabEvent::Blocked(block) => Self::Blocked { url: plain(&block.url), rule: block.bar },
            TabEvent::Lease(Lease::Agent) => Self::Lease { holder: "agent", handoff: None },
            TabEvent::Lease(Lease::Paused) => Self::Lease { holder: "user", handoff: None },
            TabEvent::Lease(Lease::Stopped { .. }) => Self::Lease { holder: "stopped", handoff: None },
            TabEvent::Crash => Self::Crash { kind: "page" },
        }
    }
}

pub trait LogEntry: Serialize {
    const LOG: &str;

    /// Called once the entry has gone into the logs.
    fn note_in(&self, recent: &RecentActivity);
}

/// The entry must be free of secrets already. A log that cannot be written is complained of, and stops no work.
pub fn write<T: LogEntry>(home: &Home, client: &str, recent: Option<&RecentActivity>, tab: Option<&str>, entry: T) {
    logs::write(home, T::LOG, client, recent.map(|recent| &recent.mark), tab, &entry);
    // Only now, since a console that hears of it reads the logs.
    if let Some(recent) = &recent {
        entry.note_in(recent);
    }
}
