//! `pillion grants`.

use std::time::{Duration, UNIX_EPOCH};

use anyhow::ensure;
use clap::Subcommand;
use pillion_config::Home;
use pillion_model::{Grant, WriteKind, parse_kinds, parse_pattern};
use pillion_wire::Origin;
use serde_json::{Value, json};

use super::{MAX_USES, add, from_now, list, revoke, terms_of};

const LONGEST: Duration = Duration::from_secs(366 * 86_400);

#[derive(Subcommand)]
pub enum GrantsCommand {
    /// Let every agent write on one origin without asking
    Add {
        /// Such as https://example.com
        #[arg(value_parser = origin)]
        origin: Origin,
        /// Some of change, submit, send, upload and delete. No grant covers a payment
        #[arg(long, required = true, value_name = "a,b", value_parser = |text: &str| parse_kinds(text.split([',', ';', ' '])))]
        kinds: std::vec::Vec<WriteKind>,
        /// How many writes it covers
        #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_USES)))]
        max: Option<u32>,
        /// How long it lasts, such as 30m, 2h or 7d
        #[arg(long = "for", value_name = "TIME", value_parser = time)]
        time: Option<Duration>,
    },
    /// End a grant, or all
    Revoke {
        #[arg(required_unless_present = "all")]
        id: Option<String>,
        #[arg(long, conflicts_with = "id")]
        all: bool,
    },
}

fn origin(text: &str) -> Result<Origin, String> {
    let pattern = Some(parse_pattern(text)?).filter(|pattern| !pattern.subdomains);
    pattern.map(|pattern| pattern.origin).ok_or("a grant names one origin, so it can have no *".into())
}

fn time(text: &str) -> Result<Duration, &'static str> {
    let time = humantime::parse_duration(text).ok().filter(|time| (Duration::from_secs(1)..=LONGEST).contains(time));
    time.ok_or("write it like 30m, 2h or 7d, from a second to a year")
}

fn as_json(grant: &Grant) -> Value {
    let Grant { id, origin, kinds, max, used, expires, only, agent } = grant;
    let expires = expires
        .map(|end| humantime::format_rfc3339(UNIX_EPOCH + Duration::from_secs(end.min(from_now(LONGEST)))).to_string());
    let agent = agent.as_ref().map(|agent| &agent.name);
    json!({ "id": id, "origin": origin, "kinds": kinds, "max": max, "used": used, "expires": expires, "only": only, "agent": agent })
}

fn print(grant: &Grant) {
    println!("{}\t{}\t{}", grant.id, grant.origin, terms_of(grant));
}

pub fn command(home: &Home, is_json: bool, change: Option<GrantsCommand>) -> anyhow::Result<()> {
    match change {
        None if is_json => println!("{:#}", list(home)?.iter().map(as_json).collect::<Value>()),
        None => {
            let grants = list(home)?;
            grants.iter().for_each(print);
            if grants.is_empty() {
                eprintln!("There are none. Add one with `pillion grants add ORIGIN --kinds change,submit`.");
            }
        }
        Some(GrantsCommand::Add { origin, kinds, max, time }) => {
            let (origin, expires) = (origin.to_string(), time.map(from_now));
            print(&add(home, Grant { origin, kinds, max, expires, ..Grant::default() })?);
        }
        Some(GrantsCommand::Revoke { id, .. }) => {
            let count = revoke(home, |grant| id.as_ref().is_none_or(|id| id.trim().eq_ignore_ascii_case(&grant.id)))?;
            ensure!(count > 0 || id.is_none(), "There is no such grant, or it has ended. `pillion grants` lists them.");
            println!("Revoked {count}.");
        }
    }
    Ok(())
}
