//! The server's own words in a refusal.

use serde_json::Value;

use super::answer::{ERRORS, is_one_of};
use super::payload::Payload;

const MESSAGES: [&str; 9] =
    ["message", "errormessage", "errordescription", "detail", "msg", "errmsg", "reason", "evalue", "title"];

/// The texts that an error is made of: its own message, or those of its parts.
fn gather_messages(value: &Value, is_in_error: bool, found: &mut Vec<String>) {
    match value {
        Value::String(text) if is_in_error => found.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| gather_messages(item, is_in_error, found)),
        Value::Object(object) => {
            let named = |name: &&str| object.iter().find(|(key, _)| is_one_of(key, &[name]))?.1.as_str();
            let own = MESSAGES.iter().find_map(named).filter(|text| !text.is_empty());
            found.extend(own.map(Into::into));
            for (key, value) in object.iter().filter(|(_, value)| own.is_none() || !value.is_string()) {
                let is_error = is_one_of(key, &ERRORS) || own.is_none() && (is_in_error || value.is_array());
                if is_error || value.is_object() && own.is_none() {
                    gather_messages(value, is_error, found);
                } else if key == "data" && own.is_none() {
                    gather_messages(value, true, found);
                }
            }
        }
        _ => {}
    }
}

/// It is not shortened, since a cut could leave half of a secret for the mask to miss.
pub(super) fn message_in(answer: &Payload) -> Option<String> {
    let mut found = Vec::new();
    match &answer.value {
        Value::String(text) if text.trim_start().starts_with('<') => {
            let between = |open: &str, close: &str| Some(text.split_once(open)?.1.split_once(close)?.0.to_owned());
            found.extend(between("<![CDATA[", "]]>").or_else(|| between("<title>", "</title>")));
        }
        Value::String(text) => found.extend(text.lines().next().map(Into::into)),
        value => gather_messages(value, false, &mut found),
    }
    found.dedup();
    found.truncate(3);
    let text = found.join(" ");
    text.contains(char::is_alphabetic).then(|| text.trim().into())
}
