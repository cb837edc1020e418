//! Grants: what the person has allowed in advance, on one origin.

use serde::{Deserialize, Serialize};

use crate::{WriteKind, site_of};

/// In seconds since 1970.
pub type Time = u64;

/// The one agent that a grant is for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grantee {
    /// Random for each session.
    pub id: String,
    pub name: String,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grant {
    pub id: String,
    pub origin: String,
    pub kinds: Vec<WriteKind>,
    pub max: Option<u32>,
    pub used: u32,
    pub expires: Option<Time>,
    /// The one shape of request, or the one planned action, that it covers.
    pub only: Option<String>,
    pub agent: Option<Grantee>,
}

/// A write, or a planned action that would cause one, that a grant may cover.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Claim {
    /// Of the frame that got the agent's input.
    pub origin: String,
    pub kind: WriteKind,
    /// The request's shape, or the planned action.
    pub subject: String,
    /// The request's address. A planned action has none.
    pub destination: Option<String>,
}

impl Claim {
    /// Whether it stays on the site of its origin.
    pub fn is_at_home(&self) -> bool {
        self.destination.as_ref().is_none_or(|url| site_of(url) == site_of(&self.origin))
    }
}

impl Grant {
    pub fn left(&self) -> Option<u32> {
        self.max.map(|max| max.saturating_sub(self.used))
    }

    pub fn holds(&self, now: Time) -> bool {
        self.left() != Some(0) && self.expires.is_none_or(|end| now < end)
    }

    fn covers(&self, claim: &Claim, agent: &str, now: Time) -> bool {
        self.holds(now)
            && claim.kind != WriteKind::Pay
            && self.kinds.contains(&claim.kind)
            && self.origin == claim.origin
            && self.only.as_ref().map_or_else(|| claim.is_at_home(), |only| *only == claim.subject)
            && self.agent.as_ref().is_none_or(|grantee| grantee.id == agent)
    }
}

/// Counts one use of a grant that covers the claim, and returns its id. One with no limit is taken first.
pub fn spend(grants: &mut [Grant], claim: &Claim, agent: &str, now: Time) -> Option<String> {
    let grant =
        grants.iter_mut().filter(|grant| grant.covers(claim, agent, now)).min_by_key(|grant| grant.max.is_some())?;
    grant.used = grant.used.saturating_add(1);
    Some(grant.id.clone())
}

/// Reads the names of kinds that a grant can have. The error is a sentence.
pub fn parse_kinds<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<Vec<WriteKind>, String> {
    const CHOICE: &str = "Give some of change, submit, send, upload and delete.";
    let parse = |name: &str| match WriteKind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name)) {
        Some(WriteKind::Pay) => Err(format!("No grant covers a payment: each one is asked about. {CHOICE}")),
        kind => kind.ok_or_else(|| format!("{} is no kind of write. {CHOICE}", crate::text::brief(name))),
    };
    let names = names.into_iter().map(str::trim).filter(|name| !name.is_empty());
    let mut kinds = names.map(parse).collect::<Result<Vec<_>, _>>()?;
    kinds.sort();
    kinds.dedup();
    if kinds.is_empty() { Err(format!("No kind is named. {CHOICE}")) } else { Ok(kinds) }
}

/// Such as `change and delete`.
pub fn in_words(kinds: &[WriteKind]) -> String {
    let mut names: Vec<_> = kinds.iter().map(|kind| kind.name()).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}
