//! The MCP clients that pillion knows: where each keeps its servers, and pillion's entry there.

use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail, ensure};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::entry::{ServerEntry, ServerList};
use crate::browsers::env_path;
use crate::home::remove;
use crate::{Home, Machine, Os, replace_file, user_home};

/// Claude Code keeps its history in the same file.
const MAX_BYTES: u64 = 64 * 1024 * 1024;
const MARK: char = '\u{FEFF}';

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum McpClient {
    #[value(alias = "claude")]
    #[strum(to_string = "Claude Code")]
    ClaudeCode,
    Codex,
    Cursor,
    #[value(alias = "gemini-cli")]
    #[strum(to_string = "Gemini CLI")]
    Gemini,
    #[value(alias = "code", alias = "vs-code")]
    #[strum(to_string = "VS Code")]
    Vscode,
}

/// An entry that `install` has written, for `uninstall` to take out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientEntry {
    pub client: McpClient,
    pub file: PathBuf,
    /// Whether there was no such file before.
    pub created: bool,
    /// Whether the user had written an entry before, which may hold settings of theirs.
    #[serde(default)]
    pub adopted: bool,
}

/// The file's text, apart from its byte-order mark, and that mark. Only UTF-8 can be written back as it was.
fn read(file: &Path) -> anyhow::Result<(String, &'static str)> {
    match file.metadata() {
        Err(why) if why.kind() == std::io::ErrorKind::NotFound => Ok((String::new(), "")),
        Ok(about) if !about.is_file() || about.len() > MAX_BYTES => bail!("it is no file, or is over 64 MB"),
        _ => {
            let text = String::from_utf8(std::fs::read(file)?).ok().filter(|text| !text.contains('\0'));
            let text = text.context("it is not saved as UTF-8")?;
            Ok(text.strip_prefix(MARK).map_or((text.clone(), ""), |rest| (rest.into(), "\u{FEFF}")))
        }
    }
}

fn save(file: &Path, mark: &str, text: &str) -> anyhow::Result<()> {
    let permissions = file.metadata().map(|about| about.permissions());
    replace_file(file, format!("{mark}{text}").as_bytes())?;
    Ok(permissions.map_or(Ok(()), |permissions| std::fs::set_permissions(file, permissions))?)
}

impl McpClient {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::value_variants().iter().copied()
    }

    /// The value of `--client`.
    pub fn flag(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    pub fn format(self) -> ServerList {
        match self {
            Self::ClaudeCode | Self::Cursor | Self::Gemini => ServerList::Json("mcpServers"),
            Self::Codex => ServerList::Toml,
            Self::Vscode => ServerList::Json("servers"),
        }
    }

    /// Of the servers that it has in every project.
    pub fn file(self) -> anyhow::Result<PathBuf> {
        let home = user_home()?;
        Ok(match self {
            Self::ClaudeCode => env_path("CLAUDE_CONFIG_DIR").unwrap_or(home).join(".claude.json"),
            Self::Codex => env_path("CODEX_HOME").unwrap_or(home.join(".codex")).join("config.toml"),
            Self::Cursor => home.join(".cursor/mcp.json"),
            Self::Gemini => env_path("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini/settings.json"),
            Self::Vscode => match env_path("APPDATA") {
                Some(roaming) if Os::HERE == Os::Windows => roaming.join("Code/User/mcp.json"),
                _ => Machine::here()?.data.join("Code/User/mcp.json"),
            },
        })
    }

    /// Whether this user seems to have it: its command is on the `PATH`, or its settings are there.
    pub fn is_present(self) -> bool {
        let command = match self {
            Self::ClaudeCode => "claude",
            Self::Codex => "codex",
            Self::Cursor => "cursor",
            Self::Gemini => "gemini",
            Self::Vscode => "code",
        };
        // Claude Code's file is in the user's own folder, and each other's in a folder of the client's.
        let has_settings =
            |file: PathBuf| file.exists() || self != Self::ClaudeCode && file.parent().is_some_and(Path::exists);
        which::which(command).is_ok() || self.file().is_ok_and(has_settings)
    }

    /// The folder of the user's own Agent Skills.
    pub fn skills(self) -> anyhow::Result<PathBuf> {
        let home = user_home()?;
        let own = match self {
            Self::ClaudeCode => env_path("CLAUDE_CONFIG_DIR").unwrap_or(home.join(".claude")),
            Self::Codex => home.join(".agents"),
            Self::Cursor => home.join(".cursor"),
            Self::Gemini => env_path("GEMINI_CLI_HOME").unwrap_or(home).join(".gemini"),
            Self::Vscode => home.join(".copilot"),
        };
        Ok(own.join("skills"))
    }

    pub fn entry(self) -> anyhow::Result<Option<ServerEntry>> {
        self.format().find(&read(&self.file()?)?.0)
    }

    /// Its file's text as it is and with the entry, and the byte-order mark.
    fn texts(self, entry: &ServerEntry) -> anyhow::Result<(String, String, &'static str)> {
        let file = self.file()?;
        let work_out = || {
            let (before, mark) = read(&file)?;
            let after = self.format().set(&before, entry)?;
            ensure!(after == before || !is_read_only(&file), "it is read-only");
            ensure!(file.exists() || !file.is_symlink(), "it is a link to a file that is not there");
            Ok((before, after, mark))
        };
        work_out().map_err(|why| anyhow!("{} was left as it is, since {why:#}", file.display()))
    }

    /// Whether [`Self::write_entry`] would change its file. It fails if that would.
    pub fn lacks(self, entry: &ServerEntry) -> anyhow::Result<bool> {
        self.texts(entry).map(|(before, after, _)| after != before)
    }

    /// Reads the file just before it writes, since a running client changes it too.
    pub fn write_entry(self, entry: &ServerEntry) -> anyhow::Result<ClientEntry> {
        let (file, (before, after, mark)) = (self.file()?, self.texts(entry)?);
        let (created, adopted) = (!file.exists(), self.format().find(&before)?.is_some());
        if after != before {
            save(&file, mark, &after)?;
        }
        Ok(ClientEntry { client: self, file, created, adopted })
    }
}

fn is_read_only(file: &Path) -> bool {
    file.metadata().is_ok_and(|about| about.permissions().readonly())
}

impl ClientEntry {
    /// Whether the file starts pillion on this home. One that cannot be read may, if it names pillion.
    pub fn may_serve(&self, home: &Home) -> bool {
        match read(&self.file).and_then(|(text, _)| self.client.format().find(&text)) {
            Ok(entry) => entry.is_some_and(|entry| entry.starts_the_binary() && entry.serves(home)),
            Err(_) => read(&self.file).is_ok_and(|(text, _)| text.contains("pillion")),
        }
    }

    /// An entry that has been pointed at another home since then stays.
    pub fn undo(&self, home: &Home) -> anyhow::Result<()> {
        let ((text, mark), format) = (read(&self.file)?, self.client.format());
        if !format.find(&text)?.is_some_and(|entry| entry.serves(home)) {
            return Ok(());
        }
        if self.adopted {
            bail!("its entry was there before `pillion install`");
        }
        ensure!(!is_read_only(&self.file), "it is read-only");
        let text = format.unset(&text)?;
        if self.created && text.chars().all(|c| c.is_whitespace() || "{}".contains(c)) {
            return remove(&self.file);
        }
        save(&self.file, mark, &text)
    }
}
