//! The audit trail: what an entry for an action or an event holds.

pub mod recent;
mod words;

use pillion_cdp::Happening;
use pillion_config::home::Home;
use pillion_config::logs;
use pillion_model::outcome::{Outcome, Summary};
use pillion_model::{Code, Error};
use pillion_wire::lease::Lease;
use serde::Serialize;

use self::recent::Ledger;
pub use self::words::{Typed, plain};

/// What is done to what, and where.
#[derive(Debug, Clone, Serialize)]
pub struct Intent {
    /// Such as `Click button "Pay"`.
    pub target: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
}

/// What a step of an action was judged to be, and who let it through or not.
#[derive(Debug, Clone, Serialize)]
pub struct Decision {
    pub risk: String,
    pub decision: &'static str,
    /// `policy`, `grant`, `user`, `console`, or `client` for an answer that came through the MCP client.
    pub by: &'static str,
}

#[derive(Debug, Serialize)]
pub struct Action<'a> {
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
    pub decision: Option<Decision>,
    #[serde(flatten)]
    pub ending: Ending,
}

/// What came of an action.
#[derive(Debug, Serialize)]
pub struct Ending {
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

impl Ending {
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
pub struct Answer {
    #[serde(flatten)]
    pub intent: Intent,
    pub decision: &'static str,
    pub by: &'static str,
    /// Why it does not count.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cause: Option<&'static str>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event {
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
        rule: pillion_wire::origins::Bar,
    },
    Granted {
        origin: String,
        by: &'static str,
    },
    Grant {
        origin: String,
        terms: String,
        by: &'static str,
    },
    Write(Summary),
    Answer(Answer),
    /// Of a `page`, or of the `connection` to a browser that is no slot's.
    Crash {
        kind: &'static str,
    },
}

impl Event {
    /// `plain` makes a URL fit for the log.
    pub fn of(happening: Happening, plain: impl Fn(&str) -> String) -> Self {
        match happening {
            Happening::Navigation(url) => Self::Navigation { url: plain(&url) },
            Happening::Dialog(dialog) => Self::Dialog { url: plain(&dialog.url), kind: dialog.kind },
            Happening::Blocked(block) => Self::Blocked { url: plain(&block.url), rule: block.bar },
            Happening::Lease(Lease::Agent) => Self::Lease { holder: "agent", handoff: None },
            Happening::Lease(Lease::Paused) => Self::Lease { holder: "user", handoff: None },
            Happening::Lease(Lease::Stopped { .. }) => Self::Lease { holder: "stopped", handoff: None },
            Happening::Crash => Self::Crash { kind: "page" },
        }
    }
}

pub trait Entry: Serialize {
    const LOG: &str;

    fn note_in(&self, ledger: &Ledger);
}

impl Entry for Action<'_> {
    const LOG: &'static str = logs::ACTIONS;

    fn note_in(&self, ledger: &Ledger) {
        ledger.note_action(self);
    }
}

impl Entry for Event {
    const LOG: &'static str = logs::EVENTS;

    fn note_in(&self, ledger: &Ledger) {
        ledger.note_event(self);
    }
}

/// The entry must be free of secrets already. A log that cannot be written is complained of, and stops no work.
pub fn write<T: Entry>(home: &Home, client: &str, ledger: Option<&Ledger>, tab: Option<&str>, entry: T) {
    logs::write(home, T::LOG, client, ledger.map(|ledger| &ledger.mark), tab, &entry);
    // Only now, since a console that hears of it reads the logs.
    ledger.iter().for_each(|ledger| entry.note_in(ledger));
}
