//! The guide for an agent with a shell, as an Agent Skill. It is made from the tools' declarations, so it always matches the binary.

use std::path::PathBuf;

use pillion_config::home::remove;
use pillion_config::{McpClient, replace_file};
use pillion_tools::calls::Declaration;
use serde_json::Value;

use super::arguments::{arguments_of, short_name};
use crate::mcp::INSTRUCTIONS;

/// A file without this is the user's own, and is never changed.
const MARK: &str = "<!-- `pillion skill` wrote this file, and pillion keeps it up to date. Delete this line to keep your own edits. -->";

const OPENING: &str = "\
# pillion from a shell

If you have pillion's MCP tools, use those. Otherwise `pillion do TOOL [VALUE] [--ARG VALUE]` calls one, and your tabs last \
between commands:

```sh
pillion do navigate http://localhost:3000
pillion do type 'label=Email' --text casey@example.test
pillion do click 'button \"Save\"'
pillion do logs --request r12
```

A list is a repeated option, and an object is JSON. `--session NAME` has tabs of its own. The exit status is 1 if the call \
failed, and 2 if it was written wrongly. A screenshot is saved to a file. On localhost, a reply names the exceptions and failed \
requests that the action caused. `pillion do TOOL --help` explains each argument.";

fn line_for(tool: &Declaration) -> String {
    let mut usage = short_name(tool).to_owned();
    let own = arguments_of(tool).filter(|(name, _)| !matches!(name.as_str(), "tab" | "observation"));
    for (at, (name, schema)) in own.enumerate() {
        let choices =
            schema["enum"].as_array().map(|all| all.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("|"));
        usage += &match (at, choices) {
            (0, choices) => format!(" {}", choices.unwrap_or(name.to_uppercase())),
            (_, Some(choices)) => format!(" --{name} {choices}"),
            (_, None) => format!(" --{name}"),
        };
    }
    let description = &tool.described().description;
    format!("- `{usage}`: {}.\n", description.split(". ").next().unwrap_or(description).trim_end_matches('.'))
}

pub fn text() -> String {
    let description = "Drive the user's own browser from the shell with `pillion do`. Use it to open, read, click and fill web \
        pages, and to debug a web application by its console, its requests, mocks and device emulation.";
    let tools: String = Declaration::all().iter().map(line_for).collect();
    format!(
        "---\nname: pillion\ndescription: {description}\n---\n\n{MARK}\n\n{OPENING}\n\n## Rules\n\n{INSTRUCTIONS}\n\n## Tools\n\n{tools}"
    )
}

/// The client's file, and whether pillion has written it. `None` in the place of that means that there is no such file.
fn file_of(client: McpClient) -> anyhow::Result<(PathBuf, Option<bool>)> {
    let file = client.skills()?.join("pillion").join("SKILL.md");
    let is_ours = file.exists().then(|| std::fs::read_to_string(&file).is_ok_and(|text| text.contains(MARK)));
    Ok((file, is_ours))
}

/// Returns the file, unless the user has one of their own there.
pub fn install(client: McpClient) -> anyhow::Result<Option<PathBuf>> {
    match file_of(client)? {
        (_, Some(false)) => Ok(None),
        (file, _) => replace_file(&file, text().as_bytes()).map(|()| Some(file)),
    }
}

/// Rewrites the client's file if it has ours.
pub fn refresh(client: McpClient) -> anyhow::Result<()> {
    if let (file, Some(true)) = file_of(client)? { replace_file(&file, text().as_bytes()) } else { Ok(()) }
}

pub fn uninstall(client: McpClient) -> anyhow::Result<()> {
    if let (file, Some(true)) = file_of(client)? {
        remove(&file)?;
        // These are the skill's folder, that of all skills and the client's own. Only an empty one goes.
        _ = file.ancestors().skip(1).take(3).try_for_each(std::fs::remove_dir);
    }
    Ok(())
}
