//! Settings: the defaults, then `config.toml`, then `PILLION_<KEY>`. A wrong one is an error, never a fall-back.

mod command;
mod file;
mod keys;
pub mod tool_list;

use std::collections::HashMap;
use std::path::PathBuf;
use std::time::Duration;

use pillion_model::{Code, Error, Mode, parse_pattern};
use pillion_page::Limits;
use pillion_wire::{Origin, Pattern, Rules};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer};
use toml_edit::Value;

pub use self::command::{ConfigCommand, command};
use self::file::ConfigFile;
use self::keys::KEYS;
use crate::{Browser, FirefoxKind, Home, Surface, expand_tilde, lock_for_change};

#[derive(Debug, thiserror::Error)]
pub enum InvalidSettings {
    /// With the name of the environment's variable.
    #[error("{0}: {1}")]
    Variable(String, String),
    #[error("{0}")]
    Other(String),
}

impl From<InvalidSettings> for Error {
    fn from(invalid: InvalidSettings) -> Self {
        Code::InvalidArgument
            .because(format!("pillion's settings are invalid, and the user must correct them. {invalid}"))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Via {
    #[default]
    Auto,
    Extension,
    Attach,
    Managed,
    Remote,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Display {
    #[default]
    Auto,
    Headed,
    Headless,
    Virtual,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum SlotProfile {
    #[default]
    Auto,
    Copy,
    Persistent,
    Fresh,
}

/// What the command line of a batch adds to the settings.
#[derive(Debug, Clone)]
pub struct BatchSettings {
    pub from_slot: Option<u32>,
    /// Whose grants it may use, if an agent has started it.
    pub grantee: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum BrowserChoice {
    Any,
    Named(Browser),
    Firefox(FirefoxKind),
    Path(PathBuf),
}

impl BrowserChoice {
    pub const NAMES: &str = "chrome, chromium, brave, edge, vivaldi, firefox or camoufox";

    pub fn named(name: &str) -> Option<Self> {
        Browser::named(name).map(Self::Named).or_else(|| FirefoxKind::named(name).map(Self::Firefox))
    }

    pub fn chromium(&self) -> Option<Browser> {
        if let Self::Named(browser) = self { Some(*browser) } else { None }
    }

    pub fn firefox(&self) -> Option<FirefoxKind> {
        match self {
            Self::Firefox(firefox) => Some(*firefox),
            Self::Path(path) => FirefoxKind::at(path),
            Self::Any | Self::Named(_) => None,
        }
    }
}

#[derive(Debug, Clone)]
pub struct Settings {
    pub via: Via,
    pub browser: BrowserChoice,
    pub browser_args: Vec<String>,
    /// The id of the pinned build.
    pub browser_build: Option<String>,
    pub firefox_prefs: Vec<(String, serde_json::Value)>,
    pub camoufox_config: Option<PathBuf>,
    pub display: Display,
    pub slots: u32,
    /// Whether a browser of ours may send several requests over one connection, and so may send a write twice.
    pub reuse_connections: bool,
    pub slot_profile: SlotProfile,
    pub source_profile: Option<PathBuf>,
    /// May hold credentials.
    pub remote_url: String,
    pub limits: Limits,
    /// Whether the user has set `max_reply_chars`.
    pub has_own_reply_length: bool,
    pub upload_dirs: Vec<PathBuf>,
    pub profile_dirs: Vec<PathBuf>,
    pub download_dir: PathBuf,
    pub allow_evaluate: bool,
    pub mode: Mode,
    pub unattended: bool,
    pub approval_timeout: Duration,
    /// How long a session of `pillion do` lasts with no command.
    pub shell_idle: Duration,
    /// The most that an agent may be allowed.
    pub rules: Rules,
    pub identity: Vec<String>,
    pub bw_session_command: String,
    pub tools: Surface,
    /// With this, the settings hold for the whole run and are not read again.
    pub batch: Option<BatchSettings>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Layer {
    Default,
    File,
    Environment,
}

/// The checked value of every key.
struct Values(HashMap<&'static str, (Value, Layer)>);

impl Values {
    fn load(home: &Home) -> Result<Self, InvalidSettings> {
        let mut values: HashMap<_, _> = KEYS.iter().map(|key| (key.name, (key.default(), Layer::Default))).collect();
        for (key, value) in ConfigFile::open(home)?.values()? {
            values.insert(key.name, (value, Layer::File));
        }
        for key in KEYS {
            if let Some(text) = std::env::var_os(key.variable()).filter(|text| !text.is_empty()) {
                let checked = key.check(&text.to_string_lossy().as_ref().into());
                let value = checked.map_err(|why| InvalidSettings::Variable(key.variable(), why))?;
                values.insert(key.name, (value, Layer::Environment));
            }
        }
        Ok(Self(values))
    }

    fn text(&self, name: &str) -> &str {
        self.0[name].0.as_str().unwrap_or_default()
    }

    fn choice<T: DeserializeOwned + Default>(&self, name: &str) -> T {
        T::deserialize(self.text(name).into_deserializer()).unwrap_or_else(|_: serde::de::value::Error| T::default())
    }

    fn number(&self, name: &str) -> u32 {
        self.0[name].0.as_integer().and_then(|number| number.try_into().ok()).unwrap_or_default()
    }

    fn flag(&self, name: &str) -> bool {
        self.0[name].0.as_bool().unwrap_or_default()
    }

    fn list(&self, name: &str) -> Vec<String> {
        self.0[name].0.as_array().into_iter().flatten().filter_map(|item| item.as_str().map(Into::into)).collect()
    }

    fn folders(&self, name: &str) -> Vec<PathBuf> {
        self.list(name).iter().map(|folder| expand_tilde(folder.as_ref())).collect()
    }

    fn origins(&self, name: &str) -> Vec<Pattern> {
        self.list(name).iter().flat_map(|text| parse_pattern(text)).collect()
    }

    fn path(&self, name: &str) -> Option<PathBuf> {
        self.filled(name).map(|path| expand_tilde(path.as_ref()))
    }

    fn filled(&self, name: &str) -> Option<&str> {
        Some(self.text(name)).filter(|text| !text.is_empty())
    }
}

impl Via {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }
}

impl Settings {
    /// The one that an agent gets if it names none. `wished` is the browser that it asks for.
    pub fn usual_route(&self, installed: bool, wished: Option<&BrowserChoice>) -> Via {
        let is_firefox = matches!(wished.unwrap_or(&self.browser), BrowserChoice::Firefox(_));
        match self.via {
            Via::Auto if installed && !is_firefox && self.browser_build.is_none() => Via::Extension,
            Via::Auto => Via::Managed,
            via => via,
        }
    }

    /// Shortens replies to what the MCP client of this name passes on whole, unless the user has chosen their length.
    pub fn fit_to_client(&mut self, name: &str) {
        let budget = REPLY_BUDGETS.iter().find(|(client, _)| name.to_lowercase().starts_with(client));
        if let Some(&(_, bytes)) = budget.filter(|_| !self.has_own_reply_length) {
            self.limits.reply_bytes = bytes;
        }
    }

    pub fn load(home: &Home) -> Result<Self, InvalidSettings> {
        let values = Values::load(home)?;
        let duration = |name| Duration::from_millis(values.number(name).into());
        Ok(Self {
            via: values.choice("via"),
            browser: match values.text("browser") {
                "" => BrowserChoice::Any,
                text => BrowserChoice::named(text).unwrap_or_else(|| BrowserChoice::Path(expand_tilde(text.as_ref()))),
            },
            browser_args: values.list("browser_args"),
            browser_build: values.filled("browser_build").map(Into::into),
            firefox_prefs: values.list("firefox_prefs").iter().flat_map(|text| keys::preference(text)).collect(),
            camoufox_config: values.path("camoufox_config"),
            display: values.choice("display"),
            slots: values.number("slots"),
            reuse_connections: values.flag("reuse_connections"),
            slot_profile: values.choice("slot_profile"),
            source_profile: values.path("source_profile"),
            remote_url: values.text("remote_url").into(),
            limits: Limits {
                action: duration("action_timeout_ms"),
                navigation: duration("navigation_timeout_ms"),
                reply_bytes: values.number("max_reply_chars") as usize,
            },
            has_own_reply_length: values.0["max_reply_chars"].1 != Layer::Default,
            upload_dirs: values.folders("upload_dirs"),
            profile_dirs: values.folders("profile_dirs"),
            download_dir: values.path("download_dir").unwrap_or(home.downloads()),
            allow_evaluate: values.flag("allow_evaluate"),
            mode: values.choice("mode"),
            unattended: values.flag("unattended"),
            approval_timeout: Duration::from_secs(values.number("approval_timeout_s").into()),
            shell_idle: Duration::from_secs(values.number("shell_idle_s").into()),
            rules: Rules {
                allowed: Some(values.origins(ALLOWED)).filter(|allowed| !allowed.is_empty()),
                blocked: values.origins("blocked_origins"),
                dev_origins: Some(values.origins("dev_origins")),
                ..Rules::default()
            },
            identity: values.list("identity"),
            bw_session_command: values.text("bw_session_command").into(),
            tools: values.text("tools").parse().unwrap_or_default(),
            batch: None,
        })
    }
}

/// The clients that take less than the default, by the start of their names. Codex cuts the middle out of more if it
/// does not know its model, and VS Code moves more to a file.
const REPLY_BUDGETS: [(&str, usize); 2] = [("codex", 10_000), ("visual studio code", 8_000)];

const ALLOWED: &str = "allowed_origins";

/// Whether `allowed_origins` comes from the file. If it comes from the environment, the file's list is not this server's.
pub fn allows_by_file(home: &Home) -> bool {
    Values::load(home).is_ok_and(|values| values.0[ALLOWED].1 == Layer::File && !values.list(ALLOWED).is_empty())
}

/// Adds an origin to the file's `allowed_origins`, if that is where this server has its list from.
pub fn always_allow(home: &Home, origin: &Origin) -> anyhow::Result<()> {
    let _lock = lock_for_change(&home.config())?;
    let values = Values::load(home)?;
    if !allows_by_file(home) || values.origins(ALLOWED).iter().any(|pattern| pattern.allows(origin)) {
        return Ok(());
    }
    let list = values.list(ALLOWED).into_iter().chain([origin.to_string()]).collect();
    ConfigFile::open(home)?.change(ALLOWED, Some(list))
}

/// Records whose logins slots may copy.
pub fn set_source_profile(home: &Home, user_data: &std::path::Path) -> anyhow::Result<()> {
    let _lock = lock_for_change(&home.config())?;
    ConfigFile::open(home)?.change("source_profile", Some(user_data.to_string_lossy().as_ref().into()))
}
