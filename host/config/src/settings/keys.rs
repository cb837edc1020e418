//! Every setting, declared once: its name, what it takes, and its default.

use pillion_model::origins::parse_pattern;
use toml_edit::{Array, Value};

use super::BrowserChoice;

pub enum Kind {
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

pub struct Key {
    pub name: &'static str,
    pub kind: Kind,
}

const fn key(name: &'static str, kind: Kind) -> Key {
    Key { name, kind }
}

const MAX_ITEMS: usize = 1_000;
pub const REMOTE_URL: &str = "remote_url";

pub const KEYS: &[Key] = &[
    key("via", Kind::Choice(&["auto", "extension", "attach", "managed", "remote"])),
    key("browser", Kind::Browser),
    key("browser_args", Kind::List),
    key("browser_build", Kind::Text),
    key("firefox_prefs", Kind::Preferences),
    key("camoufox_config", Kind::File),
    key("display", Kind::Choice(&["auto", "headed", "headless", "virtual"])),
    key("slots", Kind::Number { default: 20, min: 1, max: 1_000 }),
    key("reuse_connections", Kind::Flag),
    key("slot_profile", Kind::Choice(&["auto", "copy", "persistent", "fresh"])),
    key("source_profile", Kind::Text),
    key(REMOTE_URL, Kind::Text),
    key("action_timeout_ms", Kind::Number { default: 5_000, min: 100, max: 40_000 }),
    key("navigation_timeout_ms", Kind::Number { default: 30_000, min: 100, max: 600_000 }),
    key("max_reply_chars", Kind::Number { default: 30_000, min: 1_000, max: 5_000_000 }),
    key("upload_dirs", Kind::Folders),
    key("profile_dirs", Kind::Folders),
    key("download_dir", Kind::Folder),
    key("allow_evaluate", Kind::Flag),
    key("mode", Kind::Choice(&["supervised", "manual", "auto", "full-auto", "read-only"])),
    key("unattended", Kind::Flag),
    key("approval_timeout_s", Kind::Number { default: 300, min: 1, max: 86_400 }),
    key("allowed_origins", Kind::Origins),
    key("blocked_origins", Kind::Origins),
    key("identity", Kind::List),
    key("bw_session_command", Kind::Text),
    key("tools", Kind::Tools),
];

impl Key {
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
            Kind::Choice(choices) => choices[0].into(),
            Kind::Number { default, .. } => default.into(),
            Kind::Flag => false.into(),
            Kind::Tools => "full".into(),
            Kind::Text | Kind::Browser | Kind::Folder | Kind::File => "".into(),
            Kind::List | Kind::Origins | Kind::Folders | Kind::Preferences => Array::new().into(),
        }
    }

    /// A value as it may be printed.
    pub fn shown(&self, value: &Value) -> Value {
        let url = value.as_str().filter(|url| self.name == REMOTE_URL && !url.is_empty());
        let other = || if self.name == REMOTE_URL && !value.is_str() { "••••".into() } else { value.clone() };
        url.map_or_else(other, |url| crate::endpoint::without_secrets(url).into())
    }

    fn expected(&self) -> String {
        match self.kind {
            Kind::Choice(choices) => format!("one of {}", choices.join(", ")),
            Kind::Number { min, max, .. } => format!("a whole number from {min} to {max}"),
            Kind::Flag => "true or false".into(),
            Kind::Text => "a string".into(),
            Kind::Tools => "full, compact, or names of tools with commas between".into(),
            Kind::Browser => format!("{}, or the full path of an executable", BrowserChoice::NAMES),
            Kind::Folder => "the full path of a folder".into(),
            Kind::File => "the full path of a file".into(),
            Kind::Preferences => "a list such as intl.accept_languages=de, as a JSON array or separated by ;".into(),
            Kind::Folders => "a list of full paths, as a JSON array or separated by ;".into(),
            Kind::List | Kind::Origins => {
                format!("a list of up to {MAX_ITEMS} strings, as a JSON array or separated by ;")
            }
        }
    }

    /// Checks a value, and gives it its one proper form. Any value may be given as text.
    pub fn check(&self, value: &Value) -> Result<Value, String> {
        let text = value.as_str().map(str::trim);
        let checked = match self.kind {
            Kind::Choice(choices) => choices
                .iter()
                .find(|choice| text.is_some_and(|text| choice.eq_ignore_ascii_case(text)))
                .map(|&choice| choice.into()),
            Kind::Number { min, max, .. } => value
                .as_integer()
                .or_else(|| text?.parse().ok())
                .filter(|number| (min..=max).contains(number))
                .map(Value::from),
            Kind::Flag => value.as_bool().or_else(|| flag(text?)).map(Value::from),
            Kind::Text => text.map(Value::from),
            Kind::Tools if text == Some("") => Some(self.default()),
            Kind::Tools => list(value).map(|names| names.join(",").into()),
            Kind::Browser => text.and_then(|text| match BrowserChoice::named(text) {
                Some(_) => Some(text.to_lowercase().into()),
                None => (text.is_empty() || is_full_path(text)).then(|| text.into()),
            }),
            Kind::Preferences => list(value)
                .filter(|items| items.len() <= MAX_ITEMS && items.iter().all(|item| preference(item).is_some()))
                .map(Value::from_iter),
            Kind::Folder | Kind::File => text.filter(|text| text.is_empty() || is_full_path(text)).map(Value::from),
            Kind::Folders => list(value)
                .filter(|items| items.len() <= MAX_ITEMS && items.iter().all(|item| is_full_path(item)))
                .map(Value::from_iter),
            Kind::List | Kind::Origins => list(value).filter(|items| items.len() <= MAX_ITEMS).map(Value::from_iter),
        };
        if let (Kind::Origins, Some(Value::Array(items))) = (&self.kind, &checked) {
            let mut origins = items.iter().filter_map(Value::as_str).map(parse_pattern);
            origins.try_for_each(|origin| origin.map(drop)).map_err(|why| format!("In {}, {why}", self.name))?;
        }
        if let (Kind::Tools, Some(names)) = (&self.kind, checked.as_ref().and_then(Value::as_str)) {
            names.parse::<crate::settings::tool_list::Surface>().map_err(|why| format!("In {}, {why}", self.name))?;
        }
        let shown = || pillion_model::text::shorten(self.shown(value).decorated("", "").to_string().trim(), 80);
        checked.ok_or_else(|| format!("{} must be {}, not {}.", self.name, self.expected(), shown()))
    }
}

/// One of Firefox's. Its value is true, false, a whole number or text, which needs quotes only to look like one of those.
pub fn preference(text: &str) -> Option<(String, serde_json::Value)> {
    let (name, value) = text.split_once('=').map(|(name, value)| (name.trim(), value.trim()))?;
    let is_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_graphic() && !matches!(c, ',' | '"'));
    let plain = flag(value).filter(|_| value.ends_with(['e', 'E'])).map(Into::into);
    let plain = plain.or_else(|| value.parse::<i32>().ok().map(Into::into));
    let quoted = || serde_json::from_str::<String>(value).unwrap_or_else(|_| value.into()).into();
    is_name.then(|| (name.into(), plain.unwrap_or_else(quoted)))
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
