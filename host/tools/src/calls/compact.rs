//! The compact surface: a catalogue, and one tool that calls the others.

pub use pillion_config::settings::tool_list::{COMPACT_CALL as CALL, COMPACT_LIST as LIST};
use pillion_model::{Code, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::arguments::{decode, invalid, trimmed};
use super::{Declaration, Nature, Offer, Reply, loosely_named};

/// The two, as `tools/list` gives them. Clients cache their prompts by this text, so it must never change.
pub const LISTING: &str = include_str!("compact.json");
pub const INSTRUCTIONS: &str = "Drives a browser for the user. Call browser_use_list once, then browser_use_call.";

const MAX_REASON_CHARS: usize = 500;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ListArgs {
    tool: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Wrapped {
    tool: String,
    #[serde(default)]
    args: Value,
    reason: Option<String>,
}

/// A call of a tool by its own name.
pub struct NamedCall {
    pub name: String,
    pub args: Map<String, Value>,
    /// Why the agent says that it makes the call.
    pub reason: Option<String>,
}

/// The call that a `browser_use_call` holds.
pub fn unwrap(offer: &Offer, args: Map<String, Value>) -> Result<NamedCall> {
    let Wrapped { tool, args, reason } = decode(args)?;
    // Some clients send an object as its text.
    let args = match args {
        Value::Null => Some(Map::new()),
        Value::String(text) if text.trim().is_empty() => Some(Map::new()),
        Value::String(text) => serde_json::from_str::<Option<_>>(&text).ok().map(Option::unwrap_or_default),
        Value::Object(args) => Some(args),
        _ => None,
    };
    let misshapen = || invalid("args must be an object, as browser_use_list shows.").hint("Correct it and call again.");
    let args = args.ok_or_else(misshapen)?;
    let reason = trimmed("reason", reason, MAX_REASON_CHARS)?;
    Ok(NamedCall { name: loosely_named(tool.trim()).map_err(|_| offer.unknown(&tool))?.name.into(), args, reason })
}

fn kind(tool: &Declaration) -> &'static str {
    match tool.nature {
        Nature::Looks | Nature::Reports => "read",
        Nature::Moves => "move",
        Nature::Acts => "act",
        Nature::Connects => "connect",
    }
}

fn entry(tool: &Declaration) -> Value {
    let described = tool.described();
    json!({
        "name": tool.name,
        "kind": kind(tool),
        "description": described.description,
        "parameters": *described.schema,
        "example": serde_json::from_str::<Value>(tool.example).unwrap_or_default(),
    })
}

/// The answer of `browser_use_list`.
pub fn catalogue(offer: &Offer, guide: &str, args: Map<String, Value>) -> Result<Reply> {
    if let Some(name) = decode::<ListArgs>(args)?.tool.filter(|name| !name.is_empty()) {
        let name = loosely_named(name.trim()).map_err(|_| offer.unknown(&name))?.name;
        let tool = offer.tools().find(|tool| tool.name == name).ok_or_else(|| offer.refusal(name))?;
        return Ok(Reply::say(json!({ "tools": [entry(tool)] }).to_string()));
    }
    let whole = json!({ "guide": guide, "tools": offer.tools().map(entry).collect::<Vec<_>>() }).to_string();
    if whole.len() <= offer.settings.limits.reply_bytes {
        return Ok(Reply::say(whole));
    }
    let names: Vec<_> = offer.tools().map(|tool| json!({ "name": tool.name })).collect();
    Ok(Reply::say(json!({ "cut": "Give one of these as tool, for its parameters.", "tools": names }).to_string()))
}

pub fn refuse_direct_call(name: &str) -> pillion_model::Error {
    match loosely_named(name) {
        Ok(tool) => Code::Disabled.because(format!("Nothing was done. Give {} to {CALL}, as tool.", tool.name)),
        Err(_) => invalid(format!("There are only {LIST} and {CALL}.")).hint("Call the first for the catalogue."),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_example_is_a_valid_call() {
        for tool in crate::calls::TOOLS.iter() {
            let outcome = crate::calls::parse(tool.name, serde_json::from_str(tool.example).unwrap());
            assert_eq!(outcome.err(), None, "{}", tool.name);
        }
    }
}
