//! `config.toml`, read as people really save it and changed without losing their comments.

use std::fs::File;
use std::io::{ErrorKind, Read};
use std::path::PathBuf;

use toml_edit::{DocumentMut, Item, Value};

use super::InvalidSettings;
use super::keys::Setting;
use crate::text_file::decode;
use crate::{Home, replace_file};

const FORMAT: i64 = 1;
const VERSION_KEY: &str = "version";
const MAX_BYTES: u64 = 1024 * 1024;

pub struct ConfigFile {
    path: PathBuf,
    document: DocumentMut,
}

impl ConfigFile {
    pub fn open(home: &Home) -> Result<Self, InvalidSettings> {
        let mut file = Self { path: home.config(), document: DocumentMut::new() };
        let mut bytes = Vec::new();
        match File::open(&file.path).and_then(|opened| opened.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
            Ok(size) if size as u64 > MAX_BYTES => {
                return Err(file.invalid("The file is larger than 1 MB. Shorten it."));
            }
            Err(why) if why.kind() != ErrorKind::NotFound => {
                return Err(file.invalid(format!("It cannot be read: {why}.")));
            }
            _ => {}
        }
        let text = decode(&bytes).ok_or_else(|| file.invalid("It is not UTF-8 or UTF-16 text. Save it as UTF-8."))?;
        file.document = text.parse().map_err(|why: toml_edit::TomlError| {
            // The parser quotes the line, and that of remote_url may hold a password.
            let why = why.to_string();
            let quoted: String =
                why.split_inclusive('\n').filter(|line| !pillion_model::credentials::may_be_in_setting(line)).collect();
            file.invalid(format!("{quoted}Correct that line; text goes in straight quotes."))
        })?;
        let version = file.document.iter().find(|(name, _)| name.eq_ignore_ascii_case(VERSION_KEY));
        match version.map(|(_, version)| version.as_integer()) {
            None | Some(Some(FORMAT)) => Ok(file),
            Some(_) => Err(file.invalid(format!(
                "This pillion reads only `version = {FORMAT}`. Update pillion, or correct that line."
            ))),
        }
    }

    fn invalid(&self, why: impl AsRef<str>) -> InvalidSettings {
        InvalidSettings::Other(format!("{}: {}", self.path.display(), why.as_ref()))
    }

    pub fn values(&self) -> Result<Vec<(&'static Setting, Value)>, InvalidSettings> {
        let mut values: Vec<(&Setting, Value)> = Vec::new();
        for (name, item) in self.document.iter().filter(|(name, _)| !name.eq_ignore_ascii_case(VERSION_KEY)) {
            let value = item
                .as_value()
                .ok_or_else(|| self.invalid(format!("Settings stand in no section. Remove the line [{name}].")))?;
            let key = Setting::named(name).map_err(|why| self.invalid(why))?;
            if values.iter().any(|(other, _)| other.name == key.name) {
                return Err(self.invalid(format!("{} is set twice. Remove one.", key.name)));
            }
            values.push((key, key.check(value).map_err(|why| self.invalid(why))?));
        }
        Ok(values)
    }

    /// The name under which the file has this setting, however it is spelled there.
    pub fn spelling(&self, name: &str) -> Option<String> {
        let same = |other: &str| other.replace('-', "_").eq_ignore_ascii_case(&name.replace('-', "_"));
        self.document.iter().map(|(other, _)| other).find(|other| same(other)).map(Into::into)
    }

    /// Sets or removes a setting, and saves the file.
    pub fn change(mut self, name: &str, value: Option<Value>) -> anyhow::Result<()> {
        if self.spelling(VERSION_KEY).is_none() {
            // In a file of nothing but comments, they would otherwise end up below the settings.
            let comments = if self.document.is_empty() { self.document.to_string() } else { String::new() };
            self.document[VERSION_KEY] = toml_edit::value(FORMAT);
            if !comments.is_empty()
                && let Some(mut key) = self.document.key_mut(VERSION_KEY)
            {
                key.leaf_decor_mut().set_prefix(format!("{}\n", comments.trim_end()));
                self.document.set_trailing("");
            }
        }
        let name = self.spelling(name).unwrap_or(name.into());
        match value {
            Some(mut value) => {
                if let Some(old) = self.document.get(&name).and_then(Item::as_value) {
                    *value.decor_mut() = old.decor().clone();
                }
                self.document[&name] = Item::Value(value);
            }
            None => self.remove(&name),
        }
        replace_file(&self.path, self.document.to_string().as_bytes())
    }

    /// The comments above a line belong to it in the document, but they are the user's and stay.
    fn remove(&mut self, name: &str) {
        let above = |document: &DocumentMut, name: &str| {
            document.key(name).and_then(|key| key.leaf_decor().prefix()?.as_str()).unwrap_or_default().to_owned()
        };
        let comments = above(&self.document, name);
        let next =
            self.document.iter().map(|(other, _)| other).skip_while(|other| *other != name).nth(1).map(str::to_owned);
        self.document.remove(name);
        match next {
            Some(next) => {
                let joined = comments + &above(&self.document, &next);
                if let Some(mut key) = self.document.key_mut(&next) {
                    key.leaf_decor_mut().set_prefix(joined.as_str());
                }
            }
            None => {
                let joined = comments + self.document.trailing().as_str().unwrap_or_default();
                self.document.set_trailing(joined);
            }
        }
    }
}
