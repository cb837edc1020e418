//! `browser_request_permission`: asking the person for a grant before a task.

use std::time::Duration;

use pillion_model::grants::in_words;
use pillion_model::{Grant, Result, Risk, WriteKind, in_range, parse_kinds};
use pillion_page::{PlannedAction, Policy, Turn};
use pillion_session::grants::from_now;
use pillion_session::{CallPolicy, MAX_USES};
use pillion_wire::Origin;
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{at_most, invalid};
use super::{SessionCommand, Tool, Work};

const MAX_REASON_CHARS: usize = 500;
const USUAL_MINUTES: u32 = 30;
const MAX_MINUTES: u32 = 24 * 60;

/// Ask the user once to allow a task's writes on the tab's site. Never covers a payment.
#[derive(Deserialize, JsonSchema)]
pub struct RequestPermission {
    /// The task, in a sentence
    reason: String,
    /// Of change, submit, send, upload, delete
    kinds: Vec<String>,
    /// How many writes at most
    max: Option<u32>,
    /// Default 30
    minutes: Option<u32>,
}

pub struct Permission {
    reason: String,
    kinds: Vec<WriteKind>,
    max: Option<u32>,
    minutes: u32,
}

impl Tool for RequestPermission {
    fn into_work(self) -> Result<Work> {
        if self.reason.trim().is_empty() {
            return Err(invalid("reason is empty.").hint("Say what the task is."));
        }
        Ok(Work::Session(SessionCommand::RequestPermission(Permission {
            reason: at_most("reason", self.reason, MAX_REASON_CHARS)?,
            kinds: parse_kinds(self.kinds.iter().flat_map(|kinds| kinds.split(','))).map_err(invalid)?,
            max: self.max.map(|max| in_range("max", max, 1..=MAX_USES)).transpose()?,
            minutes: in_range("minutes", self.minutes.unwrap_or(USUAL_MINUTES), 1..=MAX_MINUTES)?,
        })))
    }
}

impl Permission {
    pub async fn request(&self, turn: &mut Turn<'_>, policy: &CallPolicy) -> Result<()> {
        let url = policy.tab().engine.location().await?.url;
        let no_site = || invalid("The tab shows no site.").hint("Open the page on which you will work first.");
        let origin = Origin::of(&url).ok_or_else(no_site)?.to_string();
        if !self.kinds.iter().any(|kind| policy.asks(kind.risk())) {
            let mode = policy.session.settings().mode.name();
            turn.say(format!("Mode {mode} asks about none of that, so you need no permission."));
            return Ok(());
        }
        let count = self.max.map_or("any number of writes".into(), |max| format!("up to {max}"));
        let time = if self.minutes == 1 { "minute".into() } else { format!("{} minutes", self.minutes) };
        let terms = format!("{}: {count} on {origin} in the next {time}", in_words(&self.kinds));
        policy.note_reason(Some(&self.reason));
        let details = vec!["Payments are still asked about. You can revoke this at any time.".into()];
        turn.clear(PlannedAction::new(Risk::Permission, format!("Allow it to {terms}"), &url, details, ())).await?;
        let expires = Some(from_now(Duration::from_secs(u64::from(self.minutes) * 60)));
        let grant = Grant { origin, kinds: self.kinds.clone(), max: self.max, expires, ..Grant::default() };
        policy.session.grant_to_agent(grant, policy.approver())?;
        turn.say(format!("The user allows you to {terms}. Anything else is asked about as before."));
        Ok(())
    }
}
