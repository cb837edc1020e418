//! What a request holds, as a person would say it.

use serde_json::Value;

use super::payload::text_of;
use super::request::{OPERATION_KEYS, Request};
use crate::credentials::{hide_in_prose, is_credential_name};
use crate::mask::MASK;
use crate::vocabulary::{AMOUNT, Words};

/// The most values of one list that are shown.
const MAX_LISTED: usize = 8;
const WEIGHTY: &str = "total|price|sum|currency|iban|payee|recipient|recipients|beneficiary|cc|bcc";

/// One named value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Entry {
    pub label: String,
    pub text: String,
}

/// Whether a field with this name says how much, or to whom.
pub fn is_weighty(name: &str) -> bool {
    let name = Words::of_code(name);
    name.has(AMOUNT) || name.has(WEIGHTY) || name.is("to")
}

fn label_of(key: &str) -> String {
    let words = Words::of_code(key).to_string();
    let mut letters = words.chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_default()
}

/// Its fields with their secrets masked. Amounts and recipients come first, and then what holds one of the `entered` texts.
pub fn entries_of(request: &Request, entered: &[String]) -> Vec<Entry> {
    let parsed = request.parse();
    let is_plumbing = |key: &str| {
        pillion_wire::writes::is_forgery_token(key)
            || OPERATION_KEYS.contains(&key)
            || key == "query" && !parsed.graphql().is_empty()
    };
    let mut fields = Vec::<(&str, Vec<String>)>::new();
    for (key, value) in parsed.body.members(4).into_iter().chain(parsed.query.members(1)) {
        let text = value.as_bool().map(|is| if is { "yes" } else { "no" }.into()).or_else(|| text_of(value));
        let Some(text) = text.filter(|text| !text.trim().is_empty() && !is_plumbing(key)) else { continue };
        let text = if is_credential_name(key) { MASK.into() } else { hide_in_prose(&text) };
        match fields.iter_mut().find(|(other, _)| *other == key) {
            Some((_, texts)) => texts.push(text),
            None => fields.push((key, vec![text])),
        }
    }
    let is_entered =
        |texts: &[String]| texts.iter().any(|text| entered.iter().any(|it| !it.is_empty() && text.contains(it)));
    fields.sort_by_key(|(key, texts)| (!is_weighty(key), !is_entered(texts)));
    let entry = |(key, texts): (&str, Vec<String>)| {
        let label = if texts.len() > 1 { format!("{} ({})", label_of(key), texts.len()) } else { label_of(key) };
        let more = if texts.len() > MAX_LISTED { ", …" } else { "" };
        Entry { label, text: texts[..texts.len().min(MAX_LISTED)].join(", ") + more }
    };
    let mut entries: Vec<_> = fields.into_iter().map(entry).collect();
    if let Value::String(text) = &parsed.body.value
        && !text.is_empty()
        && !request.is_opaque()
    {
        entries.insert(0, Entry { label: "Text".into(), text: hide_in_prose(text) });
    }
    entries
}

impl Request {
    /// Whether its body cannot be read, or is no text.
    pub fn is_opaque(&self) -> bool {
        self.body
            .as_deref()
            .is_none_or(|body| body.contains(|c: char| c == '\u{fffd}' || c.is_control() && !c.is_whitespace()))
    }
}
