//! `grants.json`: what the person has allowed in advance. Every server reads it anew for each use, and counts there.

mod command;

use std::time::{Duration, SystemTime};

use anyhow::{Context, bail, ensure};
use pillion_config::{Home, lock_for_change, read_text, replace_file};
use pillion_model::grants::in_words;
use pillion_model::{Claim, Grant, Time};
use pillion_wire::GrantView;
use serde::{Deserialize, Serialize};

pub use self::command::{GrantsCommand, command};

const FORMAT: u32 = 1;
const MAX_GRANTS: usize = 500;
const MAX_BYTES: u64 = 2 * 1024 * 1024;
pub const MAX_USES: u32 = 1_000_000;

#[derive(Serialize, Deserialize)]
struct GrantsFile<T> {
    version: u32,
    grants: T,
}

fn now() -> Time {
    SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs()
}

pub fn from_now(time: Duration) -> Time {
    now() + time.as_secs()
}

/// Those that still hold.
pub fn list(home: &Home) -> anyhow::Result<Vec<Grant>> {
    let path = home.grants();
    if !path.exists() {
        return Ok(Vec::new());
    }
    let damaged =
        || format!("{} is damaged, so no grant holds. Repair it, or delete it and give them again", path.display());
    let text = read_text(&path, MAX_BYTES).ok().with_context(damaged)?;
    if serde_json::from_str::<GrantsFile<serde::de::IgnoredAny>>(&text).is_ok_and(|stored| stored.version > FORMAT) {
        bail!("{} is from a newer pillion, so no grant holds. Update this one.", path.display());
    }
    let GrantsFile::<Vec<Grant>> { mut grants, .. } = serde_json::from_str(&text).with_context(damaged)?;
    grants.retain(|grant| grant.holds(now()));
    Ok(grants)
}

fn change<T>(home: &Home, how: impl FnOnce(&mut Vec<Grant>) -> anyhow::Result<T>) -> anyhow::Result<T> {
    let _lock = lock_for_change(&home.grants())?;
    let mut grants = list(home)?;
    let result = how(&mut grants)?;
    replace_file(&home.grants(), &serde_json::to_vec_pretty(&GrantsFile { version: FORMAT, grants })?)?;
    Ok(result)
}

/// Gives the grant its id.
pub fn add(home: &Home, grant: Grant) -> anyhow::Result<Grant> {
    let grant = Grant { id: format!("g{}", &uuid::Uuid::new_v4().simple().to_string()[..7]), ..grant };
    change(home, |grants| {
        ensure!(
            grants.len() < MAX_GRANTS,
            "There may be {MAX_GRANTS} grants. Revoke some with `pillion grants revoke`."
        );
        grants.push(grant.clone());
        Ok(grant)
    })
}

/// Returns how many there were.
pub fn revoke(home: &Home, is_meant: impl Fn(&Grant) -> bool) -> anyhow::Result<usize> {
    if !list(home)?.iter().any(&is_meant) {
        return Ok(0);
    }
    change(home, |grants| Ok(grants.extract_if(.., |grant| is_meant(grant)).count()))
}

pub fn revoke_all_of(home: &Home, grantee: &str) {
    _ = revoke(home, |grant| grant.agent.as_ref().is_some_and(|agent| agent.id == grantee));
}

/// Counts one use of a grant that covers the claim, and returns its id. A use that cannot be counted is not allowed.
pub fn spend(home: &Home, claim: &Claim, agent: &str) -> Option<String> {
    let spend = |grants: &mut Vec<Grant>| pillion_model::grants::spend(grants, claim, agent, now());
    let counted = list(home).and_then(|mut grants| match spend(&mut grants) {
        Some(_) => change(home, |grants| Ok(spend(grants))),
        None => Ok(None),
    });
    counted.inspect_err(|why| tracing::warn!("{why:#}")).ok().flatten()
}

/// Such as `delete, 9 of 12 left, for 25 more minutes, Claude Code only`.
pub fn terms_of(grant: &Grant) -> String {
    let time = grant.expires.map(|end| match end.saturating_sub(now()).div_ceil(60) {
        1 => "for 1 more minute".into(),
        minutes @ ..120 => format!("for {minutes} more minutes"),
        minutes @ ..2_880 => format!("for {} more hours", minutes.div_ceil(60)),
        minutes => format!("for {} more days", minutes.div_ceil(1_440)),
    });
    let parts = [
        Some(in_words(&grant.kinds)),
        grant.only.as_ref().map(|only| format!("only by {only}")),
        grant.left().zip(grant.max).map(|(left, max)| format!("{left} of {max} left")),
        time.or(Some("until it is revoked".into())),
        grant.agent.as_ref().map(|agent| format!("{} only", agent.name)),
    ];
    pillion_model::legible(&parts.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

/// The list as the popup and the console show it, after a grant has been revoked.
pub fn views(home: &Home, revoked: Option<&str>) -> Result<Vec<GrantView>, String> {
    let grants = revoke(home, |grant| Some(grant.id.as_str()) == revoked).and_then(|_| list(home));
    let view = |grant: Grant| GrantView { terms: terms_of(&grant), id: grant.id, origin: grant.origin };
    Ok(grants.map_err(|why| format!("{why:#}"))?.into_iter().map(view).collect())
}
