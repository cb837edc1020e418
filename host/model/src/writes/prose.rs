//! What a request holds, as a person would say it.

use pillion_wire::{is_card_number, is_forgery_token};
use serde_json::Value;

use super::payload::text_of;
use super::request::{OPERATION_KEYS, SiteRequest};
use crate::phrases::Words;
use crate::vocabulary::AMOUNT;
use crate::{MASK, hide_in_log, is_credential_name, is_listed};

/// The most values of one list that are shown.
const MAX_LISTED: usize = 8;
const WEIGHTY: &str = "total|price|sum|currency|iban|payee|recipient|recipients|beneficiary|cc|bcc";
/// With the names of credentials, the fields whose values are never shown.
const SECRET: &str =
    "pass|pw|pin|otp|totp|cvc|cvv|cvc2|cvv2|csc|security code|card number|cardnumber|cc number|ccnum|pan";

/// One named value.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NamedValue {
    pub label: String,
    pub text: String,
}

/// Whether a field with this name says how much, or to whom.
pub fn is_weighty(name: &str) -> bool {
    let name = Words::of_code(name);
    name.has(AMOUNT) || name.has(WEIGHTY) || name.is("to")
}

fn label_of(key: &str) -> String {
    let words = Words::of_code(key);
    let mut letters = words.as_str().chars();
    letters.next().map(|first| first.to_uppercase().chain(letters).collect()).unwrap_or_else(|| key.into())
}

fn is_secret_name(name: &str) -> bool {
    is_credential_name(name) || Words::of_code(name).ends_with(SECRET)
}

/// A value may itself be JSON or XML, with secrets in it.
fn without_secrets(text: &str) -> String {
    let digits: Option<Vec<_>> = text.chars().filter(|c| !" -".contains(*c)).map(|c| c.to_digit(10)).collect();
    if digits.is_some_and(|digits| (15..=16).contains(&digits.len()) && is_card_number(&digits)) {
        return format!("{MASK} {}", &text[text.len() - 4..]);
    }
    let hide_content = |element: &str| match element.split_once('>') {
        Some((tag, content)) if !content.trim().is_empty() && tag.split(' ').take(1).any(is_secret_name) => {
            format!("{tag}>{MASK}")
        }
        _ => element.into(),
    };
    hide_in_log(&text.split('<').map(hide_content).collect::<Vec<_>>().join("<"))
}

/// Its fields with their secrets masked. Amounts and recipients come first, and then what holds one of the `entered` texts.
pub fn entries_of(request: &SiteRequest, entered: &[String]) -> Vec<NamedValue> {
    let parsed = request.parse();
    // The question names these beside the address.
    let operations = request.operation().unwrap_or_default();
    let is_plumbing = |key: &str, text: &str| {
        let is_named = is_listed(OPERATION_KEYS, key) && operations.split(',').any(|name| name == text);
        is_forgery_token(key) || is_named || key == "query" && !parsed.graphql().is_empty()
    };
    let mut fields = Vec::<(&str, Vec<String>)>::new();
    for (key, value) in parsed.body.members(4).into_iter().chain(parsed.query.members(1)) {
        let text = value.as_bool().map(|is| if is { "yes" } else { "no" }.into()).or_else(|| text_of(value));
        let Some(text) = text.filter(|text| !text.trim().is_empty() && !is_plumbing(key, text)) else { continue };
        let text = if is_secret_name(key) { MASK.into() } else { without_secrets(&text) };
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
        NamedValue { label, text: texts[..texts.len().min(MAX_LISTED)].join(", ") + more }
    };
    let mut entries: Vec<_> = fields.into_iter().map(entry).collect();
    if let Value::String(text) = &parsed.body.value
        && !text.is_empty()
        && !request.is_opaque()
    {
        entries.insert(0, NamedValue { label: "Text".into(), text: without_secrets(text) });
    }
    // Variables are among the fields already.
    let calls = parsed.mutations().filter(|call| !call.contains('$')).filter_map(|call| call.split_once('('));
    entries.extend(calls.map(|(name, arguments)| NamedValue {
        label: label_of(name),
        text: without_secrets(&format!("{{{}}}", arguments.trim_end_matches(')'))),
    }));
    entries
}

impl SiteRequest {
    /// Whether its body cannot be read, or is no text.
    pub fn is_opaque(&self) -> bool {
        let is_noise = |c: char| c == '\u{fffd}' || c.is_control() && !c.is_whitespace();
        self.body.as_deref().is_none_or(|body| body.contains(is_noise))
    }
}
