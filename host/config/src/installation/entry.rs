//! pillion's entry in the text of a client's file. All else in that text stays as it is, comments and line ends too.

use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Context, anyhow, ensure};
use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstObject, CstRootNode};
use regex::Regex;
use toml_edit::{Array, DocumentMut, Item, Table, TableLike, value};

use super::programs::{is_in_node_package, lasting_copy};
use crate::{Home, expand_tilde};

const NAME: &str = "pillion";
const HOME: &str = "PILLION_HOME";
const TOML_SERVERS: &str = "mcp_servers";
const MISSHAPEN: &str = "its list of servers is not as the client writes it";

/// Codex passes none of these on unless it is told to. Headed slots, keyrings and Bitwarden need them.
const PASSED_ON: [&str; 7] = [
    "BW_SESSION",
    "DBUS_SESSION_BUS_ADDRESS",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_CURRENT_DESKTOP",
    "XDG_RUNTIME_DIR",
];

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ServerEntry {
    /// Empty for a server at a URL.
    pub command: PathBuf,
    pub home: Option<PathBuf>,
}

#[derive(Debug, Clone, Copy)]
pub enum ServerList {
    /// With comments, and the servers under this key.
    Json(&'static str),
    Toml,
}

/// JavaScript writes half of a cut emoji as an escape such as `\ud83d`, which the parser refuses. So while the parser has
/// the text, such an escape starts with [`DISGUISE`] instead.
static HALF_CHARACTER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\\u([dD][89a-fA-F][0-9a-fA-F]{2})").expect("it is a constant"));
const DISGUISE: &str = "\\u0020\u{10FFFF}";

/// No error quotes the file, which may hold keys.
fn json(text: &str) -> anyhow::Result<CstRootNode> {
    let strict =
        ParseOptions { allow_missing_commas: false, allow_loose_object_property_names: false, ..Default::default() };
    let text = HALF_CHARACTER.replace_all(text, format!("{DISGUISE}$1"));
    CstRootNode::parse(&text, &strict).map_err(|why| anyhow!("line {} is not valid JSON", why.line_display()))
}

fn json_text(root: &CstRootNode) -> String {
    root.to_string().replace(DISGUISE, "\\u")
}

fn toml(text: &str) -> anyhow::Result<DocumentMut> {
    text.parse().map_err(|why: toml_edit::TomlError| {
        let before = why.span().and_then(|span| text.get(..span.start)).unwrap_or_default();
        anyhow!("line {} is not valid TOML", before.matches('\n').count() + 1)
    })
}

/// The parser gives back line feeds alone.
fn with_line_ends_of(original: &str, document: &DocumentMut) -> String {
    let text = document.to_string();
    if original.contains("\r\n") { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text }
}

fn put(object: &CstObject, key: &str, value: CstInputValue) {
    match object.get(key) {
        Some(present) => present.set_value(value),
        None => _ = object.append(key, value),
    }
}

fn table<'a>(parent: &'a mut dyn TableLike, key: &str) -> anyhow::Result<&'a mut dyn TableLike> {
    if !parent.contains_key(key) {
        let mut new = Table::new();
        new.set_implicit(true);
        parent.insert(key, Item::Table(new));
    }
    parent.get_mut(key).and_then(Item::as_table_like_mut).context(MISSHAPEN)
}

fn has_comment_above(table: &Table) -> bool {
    table.decor().prefix().and_then(|above| above.as_str()).is_some_and(|above| above.contains('#'))
}

impl ServerEntry {
    /// The one that starts this binary on this home. A client with a window may not have the shell's `PATH`.
    pub fn ours(home: &Home) -> anyhow::Result<Self> {
        let exe = std::env::current_exe()?;
        let link = which::which("pillion").ok().filter(|found| found.canonicalize().ok() == exe.canonicalize().ok());
        let command = if is_in_node_package(&exe) { lasting_copy(home) } else { link.unwrap_or(exe) };
        Ok(Self { command, home: if home.is_usual() { None } else { Some(home.path().into()) } })
    }

    pub fn serves(&self, home: &Home) -> bool {
        self.home.as_ref().map_or(home.is_usual(), |named| expand_tilde(named) == home.path())
    }

    /// If not, it reaches pillion by a URL, a container or the like.
    pub fn starts_the_binary(&self) -> bool {
        self.command.file_stem().is_some_and(|name| name == NAME)
    }
}

impl ServerList {
    pub fn find(self, text: &str) -> anyhow::Result<Option<ServerEntry>> {
        let entry = |command: Option<&str>, home: Option<&str>| ServerEntry {
            command: command.unwrap_or_default().into(),
            home: home.map(Into::into),
        };
        Ok(match self {
            Self::Json(servers) => {
                let all = json(text)?.to_serde_value().unwrap_or_default();
                all[servers].get(NAME).map(|it| entry(it["command"].as_str(), it["env"][HOME].as_str()))
            }
            Self::Toml => toml(text)?.get(TOML_SERVERS).and_then(|servers| servers.get(NAME)).map(|it| {
                let home = it.get("env").and_then(|env| env.get(HOME));
                entry(it.get("command").and_then(Item::as_str), home.and_then(Item::as_str))
            }),
        })
    }

    /// An entry that is there keeps its arguments and its other variables.
    pub fn set(self, text: &str, ServerEntry { command, home }: &ServerEntry) -> anyhow::Result<String> {
        let present = self.find(text)?;
        ensure!(present.as_ref().is_none_or(ServerEntry::starts_the_binary), "its entry {NAME} runs something else");
        let (command, home) = (command.to_string_lossy(), home.as_ref().map(|home| home.to_string_lossy()));
        match self {
            Self::Json(servers) => {
                let root = json(text)?;
                let servers = root.object_value_or_create().and_then(|top| top.object_value_or_create(servers));
                let entry = servers.and_then(|servers| servers.object_value_or_create(NAME)).context(MISSHAPEN)?;
                put(&entry, "type", "stdio".into());
                put(&entry, "command", command.as_ref().into());
                if let Some(home) = home {
                    put(&entry.object_value_or_set("env"), HOME, home.as_ref().into());
                } else if let Some(variable) = entry.object_value("env").and_then(|env| env.get(HOME)) {
                    variable.remove();
                }
                Ok(json_text(&root))
            }
            Self::Toml => {
                let mut document = toml(text)?;
                let entry = table(table(document.as_table_mut(), TOML_SERVERS)?, NAME)?;
                entry.insert("command", value(command.as_ref()));
                entry.entry("env_vars").or_insert(value(Array::from_iter(PASSED_ON)));
                // pillion asks the person itself. Without this, `codex exec` cancels each call that acts.
                entry.entry("default_tools_approval_mode").or_insert(value("approve"));
                match home {
                    Some(home) => _ = table(entry, "env")?.insert(HOME, value(home.as_ref())),
                    None => _ = entry.get_mut("env").and_then(Item::as_table_like_mut).map(|env| env.remove(HOME)),
                }
                Ok(with_line_ends_of(text, &document))
            }
        }
    }

    pub fn unset(self, text: &str) -> anyhow::Result<String> {
        match self {
            Self::Json(key) => {
                let root = json(text)?;
                let list = root.object_value().and_then(|top| top.get(key)).context(MISSHAPEN)?;
                let servers = list.object_value().context(MISSHAPEN)?;
                if let Some(entry) = servers.get(NAME) {
                    entry.remove();
                }
                if servers.to_string().split_whitespace().collect::<String>() == "{}" {
                    list.remove();
                }
                Ok(json_text(&root))
            }
            Self::Toml => {
                let mut document = toml(text)?;
                let servers = table(document.as_table_mut(), TOML_SERVERS)?;
                match servers.get_mut(NAME).and_then(Item::as_table_mut).filter(|entry| has_comment_above(entry)) {
                    // The user's comments would go with the table. So it is emptied, and its heading marked to be cut.
                    Some(entry) => {
                        entry.clear();
                        entry.decor_mut().set_suffix("\0");
                    }
                    None => _ = servers.remove(NAME),
                }
                let text = with_line_ends_of(text, &document);
                Ok(text.split_inclusive('\n').filter(|line| !line.contains('\0')).collect())
            }
        }
    }
}
