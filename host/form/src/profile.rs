//! Reading a profile. The file may be any file, so no error quotes what is in it.

use jsonc_parser::ast::{self, ObjectProp};
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseErrorKind;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use pillion_model::{essence, is_listed};

use crate::hints::known_key;
use crate::normal::normal;
use crate::vocabulary::{NO, YES};
use crate::{Date, Owner};

const FORMAT: &str = "1";
pub const MAX_BYTES: usize = 1024 * 1024;
const MAX_ENTRIES: usize = 2_000;
const MAX_VARIANTS: usize = 100;
const KEYS: [&str; 6] = ["person", "company", "files", "values", "neversubmit", "version"];

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Value {
    /// Items in order of preference, each with its own spellings. A field that takes several gets each item.
    Texts(Vec<Vec<String>>),
    Flag(bool),
    /// By its name.
    Secret(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ProfileEntry {
    /// `None` is `values`.
    pub owner: Option<Owner>,
    pub key: String,
    /// The name under which hints know the key.
    pub known: Option<&'static str>,
    pub value: Value,
    /// In the file. An inline entry has none.
    pub line: Option<usize>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Profile {
    /// Of two for the same field, the earlier holds.
    pub entries: Vec<ProfileEntry>,
    pub never_submit: bool,
    /// The lines of the keys that are not used.
    pub ignored: Vec<usize>,
}

impl Value {
    pub fn of(text: impl Into<String>) -> Self {
        Self::Texts(vec![vec![text.into()]])
    }

    pub fn texts(&self) -> Vec<String> {
        match self {
            Self::Texts(items) => items.concat(),
            Self::Flag(flag) => vec![flag.to_string()],
            Self::Secret(_) => Vec::new(),
        }
    }

    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Texts(items) if items.iter().flatten().all(|text| text.trim().is_empty()))
    }

    pub fn flag(&self) -> Option<bool> {
        let among = |words: &[&str]| {
            self.texts().first().is_some_and(|text| words.iter().any(|word| normal(word) == normal(text)))
        };
        if among(&YES) { Some(true) } else { (among(&NO) || self.is_blank()).then_some(false) }
    }
}

struct ProfileReader<'a> {
    text: &'a str,
    inline: bool,
    profile: Profile,
}

fn scalar(value: &ast::Value<'_>) -> Option<String> {
    match value {
        ast::Value::StringLit(text) => Some(text.value.replace("\r\n", "\n")),
        ast::Value::NumberLit(number) => Some(number.value.into()),
        ast::Value::BooleanLit(flag) => Some(flag.value.to_string()),
        _ => None,
    }
}

fn value_of(value: &ast::Value<'_>) -> Option<Value> {
    let spellings = |item: &ast::Value<'_>| match item {
        ast::Value::Array(inner) => inner.elements.iter().map(scalar).collect(),
        item => scalar(item).map(|text| vec![text]),
    };
    match value {
        ast::Value::BooleanLit(flag) => Some(Value::Flag(flag.value)),
        ast::Value::Array(items) => items.elements.iter().map(spellings).collect::<Option<_>>().map(Value::Texts),
        ast::Value::Object(object) => match &object.properties[..] {
            [only] if essence(only.name.as_str()) == "secret" => scalar(&only.value).map(Value::Secret),
            _ => None,
        },
        other => scalar(other).map(Value::of),
    }
}

/// Whose details an object under this key holds, if it may hold any: the parts of a name or an address, or a company.
fn owner_of_parts(owner: Owner, key: &str) -> Option<Owner> {
    match known_key(owner, key) {
        Some(hint) => matches!(hint.key, "street" | "name").then_some(hint.owner),
        None if owner == Owner::Files => None,
        None => is_listed("contact|homeaddress|mailingaddress|shippingaddress", &essence(key)).then_some(owner),
    }
}

impl ProfileReader<'_> {
    fn line(&self, member: &ObjectProp<'_>) -> usize {
        self.text[..member.start()].matches('\n').count() + 1
    }

    fn fault(&self, member: &ObjectProp<'_>, what: &str) -> String {
        if self.inline {
            return format!("{}: {what}", pillion_model::brief(member.name.as_str()));
        }
        let column = self.text[..member.start()].rsplit('\n').next().unwrap_or_default().chars().count() + 1;
        format!("line {}, column {column}: {what}", self.line(member))
    }

    fn entry(&mut self, owner: Option<Owner>, member: &ObjectProp<'_>) -> Result<(), String> {
        let key = member.name.as_str();
        if essence(key) == "neversubmit" {
            return Err(self.fault(member, "never_submit would not hold here. Move it up, beside person and values."));
        }
        let inner = owner.and_then(|owner| owner_of_parts(owner, key));
        let value = match (&member.value, value_of(&member.value)) {
            (ast::Value::NullKeyword(_), _) => return Ok(()),
            (ast::Value::Object(parts), None) if inner.is_some() => {
                return parts.properties.iter().try_for_each(|part| self.entry(inner, part));
            }
            (_, Some(Value::Flag(_) | Value::Secret(_))) if owner == Some(Owner::Files) => None,
            (_, value) => value,
        };
        let kinds = "this value must be a text, a number, true, false, or a list of those; under files, a path.";
        let value = value.ok_or_else(|| self.fault(member, kinds))?;
        if value.texts().len() > MAX_VARIANTS || self.profile.entries.len() >= MAX_ENTRIES {
            let limits = format!("a list may have {MAX_VARIANTS} values, and a profile {MAX_ENTRIES} keys.");
            return Err(self.fault(member, &limits));
        }
        // `company` under `person` is the company's name.
        let hint = owner.and_then(|owner| known_key(owner, key));
        let (owner, known) = (hint.map(|hint| hint.owner).or(owner), hint.map(|hint| hint.key));
        if known == Some("birth_date")
            && !self.inline
            && !value.is_blank()
            && value.texts().first().is_some_and(|text| Date::parse(text).is_none())
        {
            return Err(self.fault(member, "write this date as YYYY-MM-DD. Each field then gets it in its own format."));
        }
        let is_twin = |other: &&ProfileEntry| {
            other.owner == owner && other.key.trim().to_lowercase() == key.trim().to_lowercase()
        };
        if self.profile.entries.iter().find(is_twin).is_some_and(|twin| twin.value != value) {
            return Err(self.fault(member, "this key is there twice, with different values. Keep one."));
        }
        if owner.is_none() || !value.is_blank() {
            let line = if self.inline { None } else { Some(self.line(member)) };
            self.profile.entries.push(ProfileEntry { owner, key: key.into(), known, value, line });
        }
        Ok(())
    }

    /// Reads a member of the outermost object, and returns whether it gives the profile any content.
    fn member(&mut self, member: &ObjectProp<'_>) -> Result<bool, String> {
        let key = essence(member.name.as_str());
        let owner = key.parse::<Owner>().ok();
        let is_section = owner.is_some() || key == "values";
        match (key.as_str(), &member.value) {
            (_, ast::Value::Object(section)) if is_section => {
                section.properties.iter().try_for_each(|member| self.entry(owner, member))?;
            }
            ("neversubmit", value) => {
                let flag = value_of(value).filter(|value| !value.is_blank()).and_then(|value| value.flag());
                self.profile.never_submit |=
                    flag.ok_or_else(|| self.fault(member, "never_submit must be true or false."))?;
            }
            _ if self.inline => self.entry(None, member)?,
            (_, ast::Value::NullKeyword(_)) if is_section => {}
            ("company", ast::Value::StringLit(_)) => self.entry(owner, member)?,
            _ if is_section => return Err(self.fault(member, &format!("{key} must be an object of keys and values."))),
            ("version", version) if scalar(version).is_none_or(|version| version.trim_end_matches(".0") != FORMAT) => {
                return Err(self.fault(member, &format!("this pillion reads only version {FORMAT} of a profile.")));
            }
            ("version", _) => return Ok(false),
            _ if KEYS.iter().any(|known| strsim::damerau_levenshtein(known, &key) <= known.len() / 5) => {
                let why = "this key is nearly one of person, company, files, values and never_submit. Correct it.";
                return Err(self.fault(member, why));
            }
            _ => {
                self.profile.ignored.push(self.line(member));
                return Ok(false);
            }
        }
        Ok(true)
    }
}

fn read(text: &str, inline: bool) -> Result<Profile, String> {
    let options =
        ParseOptions { allow_missing_commas: false, allow_extended_string_escapes: false, ..ParseOptions::default() };
    let parsed = parse_to_ast(text, &CollectOptions::default(), &options).map_err(|error| {
        let why = match error.kind() {
            ParseErrorKind::String(_) => {
                "a text is not closed, or has a lone backslash: write \\\\ or / in a path".into()
            }
            _ if text.contains(['“', '”']) => "it is not JSON. Use straight quotes".into(),
            ParseErrorKind::ExpectedComma => "a comma is missing. A number with a leading zero needs quotes".into(),
            kind => format!("it is not JSON ({})", kind.to_string().to_lowercase()),
        };
        format!("line {}, column {}: {why}.", error.line_display(), error.column_display())
    })?;
    let Some(ast::Value::Object(top)) = parsed.value else {
        return Err("it must be one JSON object, such as {\"person\": {\"email\": \"…\"}}.".into());
    };
    let mut reader = ProfileReader { text, inline, profile: Profile::default() };
    let used = top.properties.iter().map(|member| reader.member(member)).collect::<Result<Vec<_>, _>>()?;
    if !inline && !used.contains(&true) {
        return Err("it has none of the keys person, company, files, values and never_submit.".into());
    }
    Ok(reader.profile)
}

impl Profile {
    /// The error starts with its place.
    pub fn parse(text: &str) -> Result<Self, String> {
        read(text, false)
    }

    /// For the argument `values`, in which any key but a profile's own names a field.
    pub fn parse_inline(text: &str) -> Result<Self, String> {
        read(text, true)
    }

    /// Whether the call's own `values` name a field, and so mean one form.
    pub fn names_fields_inline(&self) -> bool {
        self.entries.iter().any(|entry| entry.line.is_none() && entry.owner.is_none())
    }

    /// With `other` behind it.
    #[must_use]
    pub fn over(mut self, other: Self) -> Self {
        self.entries.extend(other.entries);
        Self { never_submit: self.never_submit || other.never_submit, ignored: other.ignored, ..self }
    }
}
