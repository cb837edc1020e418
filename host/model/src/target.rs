//! How an agent names an element.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Code, Error, Result, brief, quote};

pub const MAX_TARGET_CHARS: usize = 2_000;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Target {
    Ref(u32),
    Query(Query),
}

/// Each but `Role` is written as a prefix, as in `test_id=save`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum QueryKind {
    Role,
    Label,
    Placeholder,
    Text,
    TestId,
    Css,
    Xpath,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Query {
    pub kind: QueryKind,
    /// The role, text or selector.
    pub value: String,
    /// The name that goes with a role.
    pub name: Option<String>,
    /// Whether a text that only contains the wanted words may match, when none equals them.
    pub loose: bool,
    pub index: Option<usize>,
}

/// The object form of a target.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Parts {
    kind: String,
    value: String,
    name: Option<String>,
    exact: Option<bool>,
    index: Option<usize>,
}

fn invalid(text: &str) -> Error {
    Code::InvalidArgument.because(format!("{} is not a target.", brief(text))).hint(
        "Use a ref from the page (e12), a role and name (button \"Sign in\"), or label=, \
                         placeholder=, text=, test_id=, css= or xpath=.",
    )
}

fn parse_ref(text: &str) -> Option<u32> {
    let text = text.trim_start_matches(['[', '@']).trim_end_matches(']');
    text.strip_prefix("ref=").unwrap_or(text).strip_prefix('e').filter(|n| !n.starts_with('+'))?.parse().ok()
}

fn unquote(text: &str) -> Option<String> {
    let inner = ['"', '\''].into_iter().find_map(|mark| text.strip_prefix(mark)?.strip_suffix(mark))?;
    let mut chars = inner.chars();
    let mut plain = String::new();
    while let Some(c) = chars.next() {
        plain.push(match c {
            '\\' => chars.next().map_or('\\', |c| if c == 'n' { '\n' } else { c }),
            c => c,
        });
    }
    Some(plain)
}

/// A row is named by all its cells, so a part of that must do. A control's name must match whole: "Delete" must
/// never find "Delete all".
fn is_named_by_content(role: &str) -> bool {
    matches!(role, "row" | "listitem" | "item" | "text" | "alert" | "status" | "dialog" | "alertdialog")
}

impl Target {
    pub fn parse(whole: &str) -> Result<Self> {
        if whole.len() > MAX_TARGET_CHARS {
            return Err(Code::TooLarge
                .because(format!("A target may have {MAX_TARGET_CHARS} characters."))
                .hint("Use a ref."));
        }
        let nth = whole.rsplit_once(">>").and_then(|(text, tail)| Some((text, tail.trim().strip_prefix("nth=")?)));
        let (text, index) = match nth {
            Some((text, n)) => {
                (text.trim(), Some(n.trim().parse().map_err(|_| invalid(whole).and("nth counts from 0."))?))
            }
            None => (whole.trim(), None),
        };
        if let Some(number) = parse_ref(text) {
            return Ok(Self::Ref(number));
        }
        let query = if let Some((prefix, value)) = text.split_once('=')
            && let Some(kind) = prefix.parse().ok().filter(|kind| *kind != QueryKind::Role)
        {
            let value = value.trim();
            let quoted = if matches!(kind, QueryKind::Css | QueryKind::Xpath) { None } else { unquote(value) };
            Query { kind, loose: quoted.is_none(), value: quoted.unwrap_or(value.into()), name: None, index }
        } else {
            // A whole line of a snapshot, pasted as it stood, is its ref.
            if text.ends_with(']')
                && let Some(number) = text.rsplit_once(" [").and_then(|(_, end)| parse_ref(end))
            {
                return Ok(Self::Ref(number));
            }
            let (role, name) = text.split_once(' ').map_or((text, None), |(role, name)| (role, Some(name.trim())));
            let name = name.map(|name| unquote(name).ok_or_else(|| invalid(whole))).transpose()?;
            if !role.bytes().all(|byte| byte.is_ascii_lowercase()) {
                return Err(invalid(whole));
            }
            match (role, name) {
                ("text", Some(value)) => Query { kind: QueryKind::Text, value, name: None, loose: true, index },
                (_, name) => {
                    Query { kind: QueryKind::Role, value: role.into(), name, loose: is_named_by_content(role), index }
                }
            }
        };
        if query.value.is_empty() { Err(invalid(whole)) } else { Ok(Self::Query(query)) }
    }

    pub fn from_parts(Parts { kind, value, name, exact, index }: Parts) -> Result<Self> {
        let text = match (kind.as_str(), name) {
            ("ref", _) => return parse_ref(&value).map(Self::Ref).ok_or_else(|| invalid(&value)),
            ("role", Some(name)) => format!("{value} {}", quote(&name)),
            ("role", None) => value,
            (_, _) => format!("{kind}={value}"),
        };
        Ok(match Self::parse(&text)? {
            Self::Query(query) => Self::Query(Query {
                loose: exact.map_or(query.loose, |exact| !exact),
                index: index.or(query.index),
                ..query
            }),
            by_ref => by_ref,
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let query = match self {
            Self::Ref(number) => return write!(f, "e{number}"),
            Self::Query(query) => query,
        };
        match (query.kind, &query.name) {
            (QueryKind::Role, Some(name)) => write!(f, "{} {}", query.value, quote(name))?,
            (QueryKind::Role, None) => write!(f, "{}", query.value)?,
            (kind, _) if query.loose => write!(f, "{kind}={}", query.value)?,
            (kind, _) => write!(f, "{kind}={}", quote(&query.value))?,
        }
        query.index.map_or(Ok(()), |index| write!(f, " >> nth={index}"))
    }
}
