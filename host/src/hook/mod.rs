//! Hooks for Claude Code.

mod raising;
mod shell;

use std::io::Read;

use clap::Subcommand;
use pillion_browser::routes::extension::running_hosts;
use pillion_config::{Home, Settings, Via};
use serde_json::{Value, json};

use self::raising::Raising;

const MAX_INPUT_BYTES: u64 = 4 << 20;

#[derive(Subcommand)]
pub enum Hook {
    /// A PreToolUse hook that turns commands which would raise a browser toward `pillion show`
    FocusGuard,
}

/// `pillion show` needs the extension, in one profile of a running browser.
async fn can_show() -> bool {
    let Ok(home) = Home::find() else { return false };
    let is_allowed = Settings::load(&home).is_ok_and(|settings| matches!(settings.via, Via::Auto | Via::Extension));
    is_allowed && matches!(&running_hosts(&home).await[..], [only] if only.mismatch().is_none())
}

async fn reason(Raising { url }: Raising) -> String {
    let url = url.map_or("URL".into(), |url| format!("'{}'", url.replace('\'', r"'\''")));
    let way = match can_show().await {
        true => format!(
            "run `pillion show {url}`, which waits for its turn; it takes http and https, so for a file tell them the path"
        ),
        false => "tell them its address".into(),
    };
    format!(
        "This command would pull a browser in front of whatever the user is doing. If they should see the page, {way}. To \
         work in a page yourself, use pillion's browser tools."
    )
}

/// Says nothing of any other call, so that the user's own permission rules decide it.
pub async fn run(Hook::FocusGuard: Hook) {
    let mut input = Vec::new();
    _ = std::io::stdin().take(MAX_INPUT_BYTES).read_to_end(&mut input);
    let call =
        pillion_config::text_file::decode(&input).and_then(|text| pillion_wire::json::parse::<Value>(&text).ok());
    if let Some(raising) = call.and_then(|call| raising::find(call["tool_input"]["command"].as_str()?)) {
        let decision = json!({ "hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": reason(raising).await });
        println!("{}", json!({ "hookSpecificOutput": decision }));
    }
}
