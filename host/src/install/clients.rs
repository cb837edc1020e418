//! Choosing the MCP clients that get pillion's entry.

use anyhow::anyhow;
use pillion_config::terminal::offer;
use pillion_config::{McpClient, ServerEntry};

const WAYS_ON: &str = "Correct it, or leave that client out and add its entry by hand.";

/// A client that has this entry already is not asked about. One that cannot take it does not keep the others from it.
fn is_wanted(client: McpClient, entry: &ServerEntry) -> bool {
    match client.lacks(entry) {
        Ok(false) => true,
        Ok(true) if client == McpClient::Codex => {
            offer("Add pillion to Codex? Codex will not ask before it calls pillion, which asks you by its own mode.")
        }
        Ok(true) => offer(&format!("Add pillion to {client}?")),
        Err(why) => {
            eprintln!("Note: {why:#}.");
            false
        }
    }
}

/// The clients that the options name, or else those that are found and that the person wants.
pub fn choose(named: Vec<McpClient>, entry: &ServerEntry, may_ask: bool) -> anyhow::Result<Vec<McpClient>> {
    if named.is_empty() && may_ask {
        return Ok(McpClient::all().filter(|&client| client.is_present() && is_wanted(client, entry)).collect());
    }
    for client in &named {
        client.lacks(entry).map_err(|why| anyhow!("{why:#}. Nothing was installed. {WAYS_ON}"))?;
    }
    Ok(named)
}
