//! The two logs under `logs` in the home. Any number of servers may write to them at once.

mod intent;
mod words;

use std::fs;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use pillion_cdp::Happening;
use pillion_model::outcome::{Outcome, Summary};
use pillion_model::{Code, Error};
use pillion_wire::lease::Lease;
use serde::Serialize;

pub use self::intent::Intent;
pub use self::words::{Typed, plain};
use crate::fleet::{Ledger, Mark};
use crate::home::{Home, append_privately, lock_for_change, set_aside};

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 10 * 1024 * 1024;
/// How many full files of each log are kept.
const KEPT: u32 = 5;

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
    /// Of a `page`, of a slot's `browser`, or of the `connection` to any other browser.
    Crash {
        kind: &'static str,
    },
    /// Of a slot: by the `user`, or by its `holder`.
    Release {
        by: &'static str,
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

#[derive(Serialize)]
struct Record<'a, T> {
    version: u32,
    time: String,
    pid: u32,
    client: &'a str,
    tab: Option<&'a str>,
    #[serde(flatten)]
    seat: Option<&'a Mark>,
    #[serde(flatten)]
    entry: T,
}

pub trait Entry: Serialize {
    const LOG: &str;

    fn note_in(&self, ledger: &Ledger);
}

impl Entry for Action<'_> {
    const LOG: &'static str = "actions";

    fn note_in(&self, ledger: &Ledger) {
        ledger.note_action(self);
    }
}

impl Entry for Event {
    const LOG: &'static str = "browser-events";

    fn note_in(&self, ledger: &Ledger) {
        ledger.note_event(self);
    }
}

fn file(folder: &Path, log: &str, age: u32) -> PathBuf {
    folder.join(if age == 0 { format!("{log}.jsonl") } else { format!("{log}.{age}.jsonl") })
}

/// The files of a log, the newest first.
pub fn files<T: Entry>(home: &Home) -> impl Iterator<Item = PathBuf> {
    (0..=KEPT).map(|age| file(&home.logs(), T::LOG, age))
}

pub fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}

fn append(folder: &Path, log: &str, line: &str, max_bytes: u64) -> io::Result<()> {
    let current = file(folder, log, 0);
    if folder.is_file() {
        set_aside(folder)?;
    }
    let _lock = lock_for_change(&current)?;
    if current.is_dir() {
        set_aside(&current)?;
    }
    if current.metadata().is_ok_and(|about| about.len() >= max_bytes) {
        if file(folder, log, KEPT).is_dir() {
            set_aside(&file(folder, log, KEPT))?;
        }
        for age in (0..KEPT).rev().filter(|&age| file(folder, log, age).exists()) {
            fs::rename(file(folder, log, age), file(folder, log, age + 1))?;
        }
    }
    let mut file = append_privately(&current)?;
    let start = if ends_in_mid_line(&mut file) { "\n" } else { "" };
    file.write_all(format!("{start}{line}\n").as_bytes())
}

/// An entry that is joined to the rest of a cut one could not be read.
fn ends_in_mid_line(file: &mut fs::File) -> bool {
    let mut last = [0];
    file.seek(SeekFrom::End(-1)).is_ok() && file.read_exact(&mut last).is_ok() && last != *b"\n"
}

/// The entry must be free of secrets already. A log that cannot be written is complained of, and stops no work.
pub fn write<T: Entry>(home: &Home, client: &str, ledger: Option<&Ledger>, tab: Option<&str>, entry: T) {
    write_marked(home, client, ledger.map(|ledger| &ledger.mark), tab, &entry);
    // Only now, since a console that hears of it reads the logs.
    ledger.iter().for_each(|ledger| entry.note_in(ledger));
}

/// For what befalls a slot itself, with or without an agent in it.
pub fn write_of_slot(home: &Home, client: &str, slot: u32, event: Event) {
    write_marked(home, client, Some(&Mark::Slot(slot)), None, &event);
}

fn write_marked<T: Entry>(home: &Home, client: &str, seat: Option<&Mark>, tab: Option<&str>, entry: &T) {
    let line = pillion_wire::json::text(&Record {
        version: FORMAT,
        time: now(),
        pid: std::process::id(),
        client,
        tab,
        seat,
        entry,
    });
    if let Err(why) = append(&home.logs(), T::LOG, &line, MAX_BYTES) {
        tracing::warn!("{} cannot be written: {why}", file(&home.logs(), T::LOG, 0).display());
    }
}

#[cfg(test)]
mod tests {
    use super::{KEPT, append, file};

    #[test]
    fn twenty_writers_lose_and_tear_no_line_across_rotations() {
        let folder = tempfile::tempdir().unwrap();
        let line = |writer: u32, number: u32| format!("{writer:02} {number:02} {}", "x".repeat(993));
        std::thread::scope(|scope| {
            for writer in 0..20 {
                let (folder, line) = (folder.path(), &line);
                scope.spawn(move || {
                    (0..30).for_each(|number| append(folder, "log", &line(writer, number), 100_000).unwrap())
                });
            }
        });
        let read = || (0..=KEPT + 1).filter_map(|age| std::fs::read_to_string(file(folder.path(), "log", age)).ok());
        let mut lines: Vec<_> = read().flat_map(|text| text.lines().map(String::from).collect::<Vec<_>>()).collect();
        lines.sort();
        assert_eq!(lines, (0..600).map(|at| line(at / 30, at % 30)).collect::<Vec<_>>());

        append(folder.path(), "log", "one more", 100_000).unwrap();
        assert_eq!(read().map(|text| text.lines().count()).collect::<Vec<_>>(), [1, 100, 100, 100, 100, 100]);
    }
}
