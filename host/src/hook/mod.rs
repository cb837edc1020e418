//! Hooks for Claude Code.

mod raising;
mod shell;

use std::io::Read;

use clap::Subcommand;
use serde_json::{Value, json};

use self::raising::Raising;

const MAX_INPUT_BYTES: u64 = 4 << 20;

#[derive(Subcommand)]
pub enum Hook {
    /// A PreToolUse hook that turns commands which would raise a browser toward `pillion show`
    FocusGuard,
}

fn reason(Raising { url }: Raising) -> String {
    let url = url.map_or("URL".into(), |url| format!("'{}'", url.replace('\'', r"'\''")));
    format!(
        "This command would pull a browser in front of whatever the user is doing. If they should see the page, run `pillion \
         show {url}`, which waits for its turn; it takes http and https, so for a file tell them the path. To work in a page \
         yourself, use pillion's browser tools."
    )
}

/// Says nothing of any other call, so that the user's own permission rules decide it.
pub fn run(Hook::FocusGuard: Hook) {
    let mut input = Vec::new();
    _ = std::io::stdin().take(MAX_INPUT_BYTES).read_to_end(&mut input);
    let call =
        pillion_config::text_file::decode(&input).and_then(|text| pillion_wire::json::parse::<Value>(&text).ok());
    if let Some(raising) = call.and_then(|call| raising::find(call["tool_input"]["command"].as_str()?)) {
        let decision = json!({ "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason(raising) });
        println!("{}", json!({ "hookSpecificOutput": decision }));
    }
}
