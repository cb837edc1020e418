//! Every setting, declared once: its name, what it takes, and its default.

use pillion_model::parse_pattern;
use toml_edit::{Array, Value};

use super::BrowserChoice;

pub enum Takes {
    /// The first is the default.
    Choice(&'static [&'static str]),
    Number {
        default: i64,
        min: i64,
        max: i64,
    },
    Flag,
    Text,
    /// A browser's name, or the path of an executable.
    Browser,
    List,
    Origins,
    /// An absolute path. A relative one would depend on where the client starts the server.
    Folder,
    Folders,
    File,
    /// Each is `name=value`.
    Preferences,
    /// `full`, `compact` or names, with commas between.
    Tools,
}

pub struct Setting {
    pub name: &'static str,
    pub kind: Takes,
}

const fn key(name: &'static str, kind: Takes) -> Setting {
    Setting { name, kind }
}

const MAX_ITEMS: usize = 1_000;
pub const REMOTE_URL: &str = "remote_url";

pub const KEYS: &[Setting] = &[
    key("via", Takes::Choice(&["auto", "extension", "attach", "managed", "remote"])),
    key("browser", Takes::Browser),
    key("browser_args", Takes::List),
    key("browser_build", Takes::Text),
    key("firefox_prefs", Takes::Preferences),
    key("camoufox_config", Takes::File),
    key("display", Takes::Choice(&["auto", "headed", "headless", "virtual"])),
    key("slots", Takes::Number { default: 20, min: 1, max: 1_000 }),
    key("reuse_connections", Takes::Flag),
    key("slot_profile", Takes::Choice(&["auto", "copy", "persistent", "fresh"])),
    key("source_profile", Takes::Text),
    key(REMOTE_URL, Takes::Text),
    key("action_timeout_ms", Takes::Number { default: 5_000, min: 100, max: 40_000 }),
    key("navigation_timeout_ms", Takes::Number { default: 30_000, min: 100, max: 600_000 }),
    key("max_reply_chars", Takes::Number { default: 30_000, min: 1_000, max: 5_000_000 }),
    key("upload_dirs", Takes::Folders),
    key("profile_dirs", Takes::Folders),
    key("download_dir", Takes::Folder),
    key("allow_evaluate", Takes::Flag),
    key("mode", Takes::Choice(&["supervised", "manual", "auto", "full-auto", "read-only"])),
    key("unattended", Takes::Flag),
    key("approval_timeout_s", Takes::Number { default: 300, min: 1, max: 86_400 }),
    key("allowed_origins", Takes::Origins),
    key("blocked_origins", Takes::Origins),
    key("dev_origins", Takes::Origins),
    key("shell_idle_s", Takes::Number { default: 1_800, min: 1, max: 86_400 }),
    key("identity", Takes::List),
    key("bw_session_command", Takes::Text),
    key("tools", Takes::Tools),
];

impl Setting {
    /// Finds a key in any letter case, with dashes or underscores.
    pub fn named(name: &str) -> Result<&'static Self, String> {
        let plain = name.trim().to_lowercase().replace('-', "_");
        KEYS.iter().find(|key| key.name == plain).ok_or_else(|| {
            let near = KEYS.iter().map(|key| key.name).min_by_key(|key| strsim::levenshtein(key, &plain));
            let hint =
                near.filter(|near| strsim::levenshtein(near, &plain) <= 3).map(|near| format!(" Did you mean {near}?"));
            format!("There is no setting {name:?}.{} `pillion config` lists them.", hint.unwrap_or_default())
        })
    }

    pub fn variable(&self) -> String {
        format!("PILLION_{}", self.name.to_uppercase())
    }

    pub fn default(&self) -> Value {
        match self.kind {
            Takes::Choice(choices) => choices[0].into(),
            Takes::Number { default, .. } => default.into(),
            Takes::Flag => false.into(),
            Takes::Tools => "full".into(),
            Takes::Text | Takes::Browser | Takes::Folder | Takes::File => "".into(),
            Takes::List | Takes::Origins | Takes::Folders | Takes::Preferences => Array::new().into(),
        }
    }

    /// A value as it may be printed.
    pub fn shown(&self, value: &Value) -> Value {
        match value.as_str() {
            Some(url) if self.name == REMOTE_URL && !url.is_empty() => crate::endpoint::without_secrets(url).into(),
            None if self.name == REMOTE_URL => "••••".into(),
            _ => value.clone(),
        }
    }

    fn expected(&self) -> String {
        match self.kind {
            Takes::Choice(choices) => format!("one of {}", choices.join(", ")),
            Takes::Number { min, max, .. } => format!("a whole number from {min} to {max}"),
            Takes::Flag => "true or false".into(),
            Takes::Text => "a string".into(),
            Takes::Tools => "full, compact, or names of tools with commas between".into(),
            Takes::Browser => format!("{}, or the full path of an executable", BrowserChoice::NAMES),
            Takes::Folder => "the full path of a folder".into(),
            Takes::File => "the full path of a file".into(),
            Takes::Preferences => "a list such as intl.accept_languages=de, as a JSON array or separated by ;".into(),
            Takes::Folders => "a list of full paths, as a JSON array or separated by ;".into(),
            Takes::List | Takes::Origins => {
                format!("a list of up to {MAX_ITEMS} strings, as a JSON array or separated by ;")
            }
        }
    }

    /// Checks a value, and gives it its one proper form. Any value may be given as text.
    pub fn check(&self, value: &Value) -> Result<Value, String> {
        let text = value.as_str().map(str::trim);
        let list_of = |is_item: fn(&str) -> bool| {
            let items = list(value).filter(|items| items.len() <= MAX_ITEMS && items.iter().all(|item| is_item(item)));
            items.map(Value::from_iter)
        };
        let checked = match self.kind {
            Takes::Choice(choices) => {
                let choice = text.and_then(|text| choices.iter().find(|choice| choice.eq_ignore_ascii_case(text)));
                choice.map(|&choice| choice.into())
            }
            Takes::Number { min, max, .. } => {
                let number = value.as_integer().or_else(|| text?.parse().ok());
                number.filter(|number| (min..=max).contains(number)).map(Value::from)
            }
            Takes::Flag => value.as_bool().or_else(|| flag(text?)).map(Value::from),
            Takes::Text => text.map(Value::from),
            Takes::Tools if text == Some("") => Some(self.default()),
            Takes::Tools => list(value).map(|names| names.join(",").into()),
            Takes::Browser if text.and_then(BrowserChoice::named).is_some() => text.map(|it| it.to_lowercase().into()),
            Takes::Browser | Takes::Folder | Takes::File => {
                text.filter(|text| text.is_empty() || is_full_path(text)).map(Value::from)
            }
            Takes::Preferences => list_of(|item| preference(item).is_some()),
            Takes::Folders => list_of(is_full_path),
            Takes::List | Takes::Origins => list_of(|_| true),
        };
        if let (Takes::Origins, Some(Value::Array(items))) = (&self.kind, &checked) {
            let mut origins = items.iter().filter_map(Value::as_str).map(parse_pattern);
            origins.try_for_each(|origin| origin.map(drop)).map_err(|why| format!("In {}, {why}", self.name))?;
        }
        if let (Takes::Tools, Some(names)) = (&self.kind, checked.as_ref().and_then(Value::as_str)) {
            names.parse::<crate::settings::tool_list::Surface>().map_err(|why| format!("In {}, {why}", self.name))?;
        }
        let shown = || pillion_model::shorten(self.shown(value).decorated("", "").to_string().trim(), 80);
        checked.ok_or_else(|| format!("{} must be {}, not {}.", self.name, self.expected(), shown()))
    }
}

/// One of Firefox's. Its value is true, false, a whole number or text, which needs quotes only to look like one of those.
pub fn preference(text: &str) -> Option<(String, serde_json::Value)> {
    let (name, value) = text.split_once('=').map(|(name, value)| (name.trim(), value.trim()))?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_graphic() && !matches!(c, ',' | '"'));
    let plain = value.to_lowercase().parse::<bool>().ok().map(Into::into);
    let plain = plain.or_else(|| value.parse::<i32>().ok().map(Into::into));
    let quoted = || serde_json::from_str::<String>(value).unwrap_or_else(|_| value.into()).into();
    is_name.then_some((name.into(), plain.unwrap_or_else(quoted)))
}

fn is_full_path(text: &str) -> bool {
    crate::home::expand_tilde(text.as_ref()).is_absolute()
}

fn flag(text: &str) -> Option<bool> {
    match text.to_lowercase().as_str() {
        "true" | "1" | "yes" | "on" => Some(true),
        "false" | "0" | "no" | "off" => Some(false),
        _ => None,
    }
}

fn list(value: &Value) -> Option<Vec<String>> {
    match value.as_str().map(str::trim) {
        Some(text) if text.starts_with('[') => serde_json::from_str(text).ok(),
        Some(text) => Some(text.split(';').map(str::trim).filter(|item| !item.is_empty()).map(Into::into).collect()),
        None => value.as_array()?.iter().map(|item| item.as_str().map(Into::into)).collect(),
    }
}
