//! The content of a request, an answer or a socket's message, whatever its format.

use serde_json::{Map, Value};

use crate::{MASK, essence, is_credential_name, is_listed};

/// How many places in a text are tried as the start of JSON.
const MAX_JSON_STARTS: usize = 20;
/// A shorter text, such as a count, is in many a request by chance.
const TELLING_CHARS: usize = 4;
/// The members by which a socket's message and its answer name each other.
const ID_KEYS: &str = "id|msgid|ref|requestid|reqid|correlationid|cid|replyto|nonce";

/// JSON as it is, a form's fields as an object, and anything else as one text.
#[derive(Debug, Clone, Default)]
pub struct Payload {
    pub(super) value: Value,
    pub(super) is_json: bool,
    /// The number that Socket.IO puts before a message whose sender wants an answer.
    packet_id: Option<String>,
}

/// The values of a name that comes several times make a list.
fn form_fields(fields: impl Iterator<Item = (String, Value)>) -> Value {
    let mut all = Map::new();
    for (name, value) in fields {
        match all.get_mut(&name) {
            Some(Value::Array(list)) => list.push(value),
            Some(first) => *first = vec![first.take(), value].into(),
            None => _ = all.insert(name, value),
        }
    }
    all.into()
}

/// A file's value is its name.
fn multipart_fields(text: &str) -> Value {
    let boundary = text.lines().next().unwrap_or_default();
    let field = |part: &str| {
        let (head, content) = part.split_once("\r\n\r\n")?;
        let parameter = |start: &str| head.split_once(start)?.1.split('"').next();
        Some((parameter("name=\"")?.to_owned(), parameter("filename=\"").unwrap_or(content.trim_end()).into()))
    };
    form_fields(text.split(boundary).filter_map(field))
}

/// The JSON that stands among other bytes, as in lines of JSON or a binary frame.
fn embedded_json(text: &str) -> Vec<Value> {
    let (mut found, mut rest) = (Vec::new(), text);
    for _ in 0..MAX_JSON_STARTS {
        let Some(start) = rest.find("{\"") else { break };
        let is_nested = rest[..start].ends_with([',', '[']) || rest[..start].ends_with("\":");
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        let value = values.next().and_then(Result::ok);
        rest = &rest[start + if value.is_some() { values.byte_offset() } else { 1 }..];
        found.extend(if is_nested { None } else { value });
    }
    found
}

/// A text or a number as a text.
pub(super) fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

/// Calls `visit` with each value down to `depth` objects, and with the name that it has in its object.
fn walk<'a>(key: &'a str, value: &'a Value, depth: usize, visit: &mut impl FnMut(&'a str, &'a Value)) {
    visit(key, value);
    match value {
        Value::Array(items) => items.iter().for_each(|item| walk(key, item, depth, visit)),
        Value::Object(members) if depth > 0 => members.iter().for_each(|(key, it)| walk(key, it, depth - 1, visit)),
        _ => {}
    }
}

impl Payload {
    pub fn parse(text: &str) -> Self {
        let text = text.trim_start_matches(['\u{feff}', ' ', '\n', '\r']);
        let after_digits = text.trim_start_matches(|c: char| c.is_ascii_digit());
        if let Ok(value @ (Value::Array(_) | Value::Object(_))) = serde_json::from_str(after_digits) {
            let packet_id = text[..text.len() - after_digits.len()].get(2..).filter(|id| !id.is_empty());
            return Self { value, is_json: true, packet_id: packet_id.map(Into::into) };
        }
        let value = if text.starts_with("--") {
            multipart_fields(text)
        } else if text.contains('=') && !text.contains([' ', '\n', '<', '"']) {
            let pairs = url::form_urlencoded::parse(text.as_bytes());
            form_fields(pairs.map(|(key, value)| (key.into_owned(), value.into())))
        } else {
            let embedded = if text.starts_with('<') { Vec::new() } else { embedded_json(text) };
            if embedded.is_empty() { text.into() } else { embedded.into() }
        };
        Self { value, is_json: false, packet_id: None }
    }

    /// Its named values, down to `depth` objects. Lists add no depth.
    pub(super) fn members(&self, depth: usize) -> Vec<(&str, &Value)> {
        let mut members = Vec::new();
        walk("", &self.value, depth, &mut |key, value| members.extend((!key.is_empty()).then_some((key, value))));
        members
    }

    /// The text of the first member with this name, of the outermost object.
    pub(super) fn text(&self, name: &str) -> Option<&str> {
        self.members(1).into_iter().filter(|(key, _)| *key == name).find_map(|(_, value)| value.as_str())
    }

    /// The letters and digits of each text and number in it.
    fn essences(&self) -> Vec<String> {
        let mut texts = Vec::new();
        walk("", &self.value, usize::MAX, &mut |_, value| texts.extend(text_of(value).map(|text| essence(&text))));
        texts
    }

    /// Whether it holds one of these texts. Short ones count only if it holds them all, each as a whole value.
    pub fn holds(&self, texts: &[String]) -> bool {
        if texts.is_empty() {
            return false;
        }
        let own = self.essences();
        let wanted: Vec<_> = texts.iter().map(|text| essence(text)).filter(|text| !text.is_empty()).collect();
        let is_telling = |text: &&String| text.len() >= TELLING_CHARS;
        wanted.iter().filter(is_telling).any(|text| own.iter().any(|own| own.contains(text)))
            || !wanted.is_empty() && wanted.iter().all(|text| own.contains(text))
    }

    /// Whether it has an id, and a text that was sent under the same name. A server gives back a stored thing so.
    pub(super) fn gives_back(&self, sent: &Self) -> bool {
        let (own, sent) = (self.members(3), sent.members(3));
        let is_telling = |value: &Value| value.as_str().is_some_and(|text| text.len() >= TELLING_CHARS);
        own.iter().any(|(key, value)| matches!(*key, "id" | "_id") && !value.is_null())
            && sent.iter().any(|member| is_telling(member.1) && own.contains(member))
    }

    /// A server may quote the password that it turns down.
    pub(super) fn hide_credentials_in(&self, text: String) -> String {
        let secrets = self.members(usize::MAX).into_iter().filter(|(key, _)| is_credential_name(key));
        let secrets = secrets.filter_map(|(_, value)| value.as_str()).filter(|secret| secret.len() >= 3);
        secrets.fold(text, |text, secret| text.replace(secret, MASK))
    }

    /// The ids that it names. The first is its own.
    pub fn ids(&self) -> Vec<String> {
        // Phoenix sends the list [channel's id, message's id, topic, event, content].
        let by_place = self.value.as_array().filter(|items| items.len() == 5).and_then(|items| items[1].as_str());
        let is_id = |key: &str| key.len() < 20 && is_listed(ID_KEYS, &essence(key));
        let named =
            |depth| self.members(depth).into_iter().filter(|(key, _)| is_id(key)).filter_map(|it| text_of(it.1));
        self.packet_id.iter().cloned().chain(by_place.map(Into::into)).chain(named(1)).chain(named(2)).collect()
    }
}
