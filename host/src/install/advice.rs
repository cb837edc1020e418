//! What `install` tells the person to do next.

use std::path::Path;

use pillion_config::installation::add;
use pillion_config::{BrowserFolder, ClientEntry, Home, McpClient, ServerEntry};

/// A path as one word of a shell command.
pub fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    match text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        true => text.into(),
        false if cfg!(windows) => format!("\"{text}\""),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

fn entries(entry: &ServerEntry) -> anyhow::Result<String> {
    let own_home =
        entry.home.as_ref().map(|home| format!(" --env PILLION_HOME={}", shell_word(home))).unwrap_or_default();
    let mut text = format!(
        "2. Add pillion to your MCP client. `pillion install --client NAME` does that for claude-code, codex, cursor or vscode.\n   \
         Or by hand:\n\n   Claude Code\n     claude mcp add --scope user pillion{own_home} -- {}\n",
        shell_word(&entry.command)
    );
    for client in McpClient::all().filter(|client| *client != McpClient::ClaudeCode) {
        let written = client.format().set("", entry)?;
        let brief = serde_json::from_str::<serde_json::Value>(&written).map_or(written, |json| json.to_string());
        let lines: String =
            brief.lines().filter(|line| !line.is_empty()).flat_map(|line| ["     ", line, "\n"]).collect();
        text += &format!("   {client}, in {}\n{lines}", client.file()?.display());
    }
    Ok(text)
}

pub fn print_next_steps(
    home: &Home,
    targets: &[BrowserFolder],
    entry: &ServerEntry,
    written: &[ClientEntry],
) -> anyhow::Result<()> {
    let name = |target: &BrowserFolder| {
        target.browser.map_or_else(|| target.user_data.display().to_string(), |browser| browser.to_string())
    };
    let mut pages = Vec::new();
    for target in targets.iter() {
        add(&mut pages, target.likely_browser().extensions_page());
    }
    let restart = |it: &ClientEntry| format!("{}, which now has pillion in {}", it.client, it.file.display());
    let clients = match written {
        [] => entries(entry)?,
        _ => format!("2. Restart {}.\n", written.iter().map(restart).collect::<Vec<_>>().join(", and ")),
    };
    println!(
        "Registered pillion with {}. Two steps are left.\n\n\
         1. Open {}, switch on Developer mode, press \"Load unpacked\" and choose\n   {}\n\n{clients}\n\
         Then ask your agent to open a page. If that fails, run `pillion doctor`.",
        targets.iter().map(name).collect::<Vec<_>>().join(", "),
        pages.join(" or "),
        home.extension().display(),
    );
    Ok(())
}
