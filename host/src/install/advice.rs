//! What `install` tells the person to do next.

use std::path::Path;

use pillion_config::installation::add;
use pillion_config::installation::programs::{is_in_node_package, lasting_copy};
use pillion_config::{BrowserFolder, ClientEntry, Home, McpClient, Os, ServerEntry};

pub fn shell_word(path: &Path) -> String {
    Os::HERE.shell_word(path)
}

fn entries(entry: &ServerEntry) -> anyhow::Result<String> {
    let own_home =
        entry.home.as_ref().map(|home| format!(" --env PILLION_HOME={}", shell_word(home))).unwrap_or_default();
    let found: Vec<_> = McpClient::all().filter(|client| client.is_present()).map(McpClient::flag).collect();
    let way = match found.is_empty() {
        true => format!("NAME` does that for {}", McpClient::all().map(McpClient::flag).collect::<Vec<_>>().join(", ")),
        false => format!("{}` does that for those that were found", found.join(",")),
    };
    let mut text = format!(
        "2. Add pillion to your MCP client. `pillion install --client {way}.\n   \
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

/// The second step: restarting the clients that got the entry, or else adding it to one.
pub fn client_step(entry: &ServerEntry, written: &[ClientEntry]) -> anyhow::Result<String> {
    let restart = |it: &ClientEntry| format!("{}, which now has pillion in {}", it.client, it.file.display());
    match written {
        [] => entries(entry),
        _ => Ok(format!("2. Restart {}.\n", written.iter().map(restart).collect::<Vec<_>>().join(", and "))),
    }
}

/// After `npx`, no command `pillion` is left on the `PATH`.
pub fn path_note(home: &Home) -> Option<String> {
    let is_on_path = which::which_all("pillion").into_iter().flatten().any(|found| !is_in_node_package(&found));
    let copy = lasting_copy(home);
    let folder = copy.parent().filter(|_| copy.exists() && !is_on_path)?;
    Some(format!(
        "For `pillion doctor`, for an agent's `pillion do` and for hooks, add {} to your PATH.",
        folder.display()
    ))
}

pub fn next_steps(
    home: &Home,
    targets: &[BrowserFolder],
    entry: &ServerEntry,
    written: &[ClientEntry],
) -> anyhow::Result<String> {
    let name = |target: &BrowserFolder| {
        target.browser.map_or_else(|| target.user_data.display().to_string(), |browser| browser.to_string())
    };
    let mut pages = Vec::new();
    for target in targets.iter() {
        add(&mut pages, target.likely_browser().extensions_page());
    }
    Ok(format!(
        "Registered pillion with {}. Two steps are left.\n\n\
         1. Open {}, switch on Developer mode, press \"Load unpacked\" and choose\n   {}\n   {}\n   \
         If your browser has the extension already, skip this step.\n\n{}\n\
         Then ask your agent to open a page. If that fails, run `pillion doctor`.",
        targets.iter().map(name).collect::<Vec<_>>().join(", "),
        pages.join(" or "),
        home.extension().display(),
        Os::HERE.file_picker_hint(),
        client_step(entry, written)?,
    ))
}
