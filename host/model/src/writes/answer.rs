//! What the body of an answer says of its request. It goes by structure: the members that APIs use for success and errors.

use serde_json::{Map, Value};

use super::addresses::is_sign_in_address;
use super::payload::{Payload, text_of};
use crate::phrases::{Words, phrases_in};
use crate::{essence, is_listed};

const FLAGS: &str = "ok|success|succeeded|successful|issuccess|issuccessful|saved|accepted|valid";
const ERRORS: &str = "error|errors|errormessage|errormessages|errormsg|err|usererrors|fielderrors
    formerrors|validationerrors|exception|haserror|haserrors";
const ERROR_NUMBERS: &str = "errcode|errorcode|errno";
/// Members whose value may be the outcome, as a word or as an HTTP status.
const STATES: &str = "status|result|outcome|type|code|statuscode|stat|failed";
const BAD_STATES: &str = "error|err|fail|failed|failure|invalid|denied|nok|ko|unauthorized|forbidden|validation|spam";
const GOOD_STATES: &str = "ok|success|created|saved";
/// Members that hold the real answer, one level down.
const ENVELOPES: &str = "data|result|response|responses|d|payload|content|meta";
/// Members that hold an error's words, from the likeliest.
const MESSAGES: &str = "message|errormessage|errordescription|detail|msg|errmsg|reason|evalue|title";
const MAX_DEPTH: usize = 3;

/// From the least to the gravest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Says {
    Nothing,
    Success,
    /// It has a sign of an error that some APIs use for other things.
    Doubt,
    Error,
    SignIn,
}

fn is_one_of(key: &str, names: &str) -> bool {
    key.len() <= 24 && is_listed(names, &essence(key))
}

fn has_content(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(flag) => *flag,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => {
            !["", "0", "false", "none", "ok", "null", "$undefined"].contains(&text.to_lowercase().as_str())
        }
        Value::Array(items) => items.iter().any(has_content),
        Value::Object(members) => members.values().any(has_content),
    }
}

fn has_message(object: &Map<String, Value>) -> bool {
    object.keys().any(|key| is_one_of(key, "message|msg"))
}

fn of_state(key: &str, value: &Value, object: &Map<String, Value>) -> Says {
    match (value, text_of(value).and_then(|text| text.parse::<i64>().ok())) {
        (Value::Bool(false), _) if is_one_of(key, "status|result") && has_message(object) => Says::Error,
        (Value::Bool(true), _) if key == "failed" => Says::Error,
        (Value::String(text), None) if text.len() < 30 && Words::of_code(text).ends_with(BAD_STATES) => Says::Error,
        (Value::String(text), None) if is_one_of(text, GOOD_STATES) => Says::Success,
        _ if !is_one_of(key, "status|code|statuscode") => Says::Nothing,
        (_, Some(400..600)) => Says::Error,
        (_, Some(code)) if key == "code" && !matches!(code, 0 | 200..300) && has_message(object) => Says::Doubt,
        _ => Says::Nothing,
    }
}

fn of_member(key: &str, value: &Value, object: &Map<String, Value>) -> Says {
    if is_one_of(key, FLAGS) {
        return match value {
            Value::Bool(true) => Says::Success,
            Value::Bool(false) => Says::Error,
            _ if text_of(value).is_some_and(|text| text == "0" || text == "false") => Says::Error,
            _ => Says::Nothing,
        };
    }
    if is_one_of(key, ERRORS) || is_one_of(key, ERROR_NUMBERS) {
        return if has_content(value) { Says::Error } else { Says::Nothing };
    }
    if is_one_of(key, "redirect|redirectto|redirecturl|location") {
        return if value.as_str().is_some_and(is_sign_in_address) { Says::SignIn } else { Says::Nothing };
    }
    if key == "__typename" {
        return if value.as_str().is_some_and(|name| name.ends_with("Error")) { Says::Error } else { Says::Nothing };
    }
    if is_one_of(key, STATES) { of_state(key, value, object) } else { Says::Nothing }
}

/// The gravest of several answers, unless one of them is a success: then only a part has failed.
fn of_parts(parts: impl Iterator<Item = Says>) -> Says {
    let parts: Vec<_> = parts.collect();
    let gravest = parts.iter().copied().max().unwrap_or(Says::Nothing);
    if gravest > Says::Doubt && parts.contains(&Says::Success) { Says::Doubt } else { gravest }
}

fn of_value(value: &Value, sent: &Payload, depth: usize) -> Says {
    match value {
        // A list inside an answer may be one of things with states of their own, so there only a number is an answer's status.
        Value::Array(items) if depth <= MAX_DEPTH => {
            let is_answer = |item: &&Value| depth == 0 || !item["status"].is_string();
            of_parts(items.iter().filter(is_answer).map(|it| of_value(it, sent, depth)))
        }
        Value::Object(object) if depth <= MAX_DEPTH => of_object(object, sent, depth),
        _ => Says::Nothing,
    }
}

fn of_object(object: &Map<String, Value>, sent: &Payload, depth: usize) -> Says {
    // A stored thing may have a `status` or an `error` of its own. It has an id, and often gives back what was sent.
    let is_stored_thing = object.contains_key("id") && !object.contains_key("jsonrpc") && object.len() > 4;
    let is_echo = |key: &str, value: &Value| {
        let is_same = |its: &Value| its == value || its.as_str() == Some(&value.to_string());
        key != "type" && sent.members(MAX_DEPTH).iter().any(|(sent, its)| *sent == key && is_same(its))
    };
    let own = object.iter().map(|(key, value)| match of_member(key, value, object) {
        Says::Error if is_echo(key, value) => Says::Nothing,
        Says::Error if key == "code" && object.contains_key("id") && !has_message(object) => Says::Nothing,
        Says::Error if is_stored_thing => Says::Doubt,
        says => says,
    });
    let own = of_parts(own);
    // GraphQL puts each mutation's answer under its name in `data`.
    let is_graphql = depth == 0 && sent.text("query").is_some();
    let results = if is_graphql { object.get("data").and_then(Value::as_object) } else { None };
    let inner = match results {
        Some(results) => of_parts(results.values().map(|it| of_value(it, sent, depth + 1))),
        None => {
            let envelopes = object.iter().filter(|(key, _)| !is_stored_thing && is_one_of(key, ENVELOPES));
            of_parts(envelopes.map(|(_, inner)| of_value(inner, sent, depth + 1)))
        }
    };
    let has_result = || results.is_some_and(|results| results.values().any(has_content));
    match (own, inner) {
        (Says::Error, Says::Nothing | Says::Success) if has_result() => Says::Doubt,
        (Says::Nothing, _) if results.is_some_and(|results| results.values().all(Value::is_null)) => Says::Doubt,
        _ => own.max(inner),
    }
}

/// Whether a page is a sign-in, and does not only have one tucked away or ask for a password among other things.
fn is_sign_in_page(html: &str) -> bool {
    let attributes = |rest: &str| rest.split('>').next().unwrap_or_default().replace(['"', '\''], "");
    let inputs: Vec<_> = html.split("<input").skip(1).map(attributes).collect();
    let count = |kind: &str| inputs.iter().filter(|input| input.contains(&format!("type={kind}"))).count();
    count("password") == 1
        && inputs.len() - count("hidden") <= 5
        && !html.contains("<dialog")
        && !html.contains("modal")
}

fn of_text(text: &str, sent: &Payload) -> Says {
    let start = text.trim().get(..2_000).unwrap_or(text.trim()).to_lowercase();
    let is_html = start.contains("<html") || start.contains("<!doctype html");
    if is_html && is_sign_in_page(text) {
        Says::SignIn
    } else if start.starts_with("<?xml") && ["error ", "error>", "fault>"].iter().any(|tag| start.contains(tag)) {
        Says::Error
    } else if ["-1", "false"].contains(&start.as_str()) || start.starts_with("error") || start.contains("fatal error") {
        Says::Doubt
    } else if is_html && sent.is_json {
        // No API answers with a whole page, but a firewall before it does.
        Says::Doubt
    } else {
        Says::Nothing
    }
}

/// `sent` is the request's body.
pub(super) fn read(answer: &Payload, sent: &Payload) -> Says {
    answer.value.as_str().map_or_else(|| of_value(&answer.value, sent, 0), |text| of_text(text, sent))
}

/// The texts that an error is made of: its own message, or those of its parts.
fn gather_messages(value: &Value, is_in_error: bool, found: &mut Vec<String>) {
    match value {
        Value::String(text) if is_in_error => found.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| gather_messages(item, is_in_error, found)),
        Value::Object(object) => {
            let named = |name: &str| object.iter().find(|(key, _)| is_one_of(key, name))?.1.as_str();
            let own = phrases_in(MESSAGES).find_map(named).filter(|text| !text.is_empty());
            found.extend(own.map(Into::into));
            for (key, value) in object.iter().filter(|(_, value)| own.is_none() || !value.is_string()) {
                let is_error = is_one_of(key, ERRORS) || own.is_none() && (is_in_error || value.is_array());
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

/// The server's own words in a refusal. They are not shortened, since a cut could leave half of a secret for the mask to miss.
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
    if text.contains(char::is_alphabetic) { Some(text.trim().into()) } else { None }
}

impl Payload {
    /// Whether it says in so many words that something succeeded or failed.
    pub fn is_verdict(&self) -> bool {
        matches!(read(self, &Self::default()), Says::Success | Says::Error)
    }
}
