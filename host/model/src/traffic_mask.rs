//! Hiding credentials in the headers and bodies of requests.
//!
//! A credential is known by its name or its shape, as in [`crate::credentials`]. Its value is then remembered, so that it is also
//! hidden where nothing marks it, as in a server's "invalid token abc123".

use std::collections::VecDeque;
use std::sync::LazyLock;

use base64::prelude::{BASE64_STANDARD, Engine};
use percent_encoding::percent_decode_str;
use pillion_wire::is_card_number;
use regex::{Captures, Regex};
use serde_json::Value;

use crate::credentials::{NO_VALUES, is_credential_parameter, looks_random, replace_in_log, words_of};
use crate::{MASK, essence, is_credential_name, is_listed, replace_in_address};

const MAX_KNOWN: usize = 500;
/// A shorter value, or a short word, would also be found where it is no credential.
const MIN_KNOWN_BYTES: usize = 8;
const MIN_KNOWN_WORD_BYTES: usize = 14;
const MAX_KNOWN_BYTES: usize = 8_000;
/// These headers hold no credential, on any site. All names that start with `sec-ch-` or `sec-fetch-` count too.
const PLAIN_HEADERS: &str = "accept|accept-encoding|accept-language|accept-ranges|access-control-allow-credentials
    access-control-allow-headers|access-control-allow-methods|access-control-allow-origin|access-control-expose-headers
    access-control-max-age|access-control-request-headers|access-control-request-method|age|allow|cache-control|connection
    content-encoding|content-language|content-length|content-range|content-type|date|etag|expires|host|keep-alive|last-modified
    origin|pragma|range|referrer-policy|retry-after|server|transfer-encoding|upgrade|upgrade-insecure-requests|user-agent|vary
    x-content-type-options|x-frame-options|x-requested-with";
/// In a body these name a credential too, unless it is a number that counts them.
const MEMBER_NAMES: &str = "cookie|cookies|setcookie|tokens|secrets|passwords|apikeys";
/// So does a name that ends in one of these words.
const CODE_WORDS: &str = "pin|cvv|cvc";
/// A member with such a name is mostly an error's code or a map's key, so only a value that looks random counts.
const COMMON_NAMES: &str = "code|key";
/// Below a member with such a name, a sentence or a word is a complaint about a field and not its value. So is a whole sentence in a list.
const COMPLAINTS: &str = "error|errors|fielderrors|detail|details|messages|violations";

/// Each finds a `name` and its `value`.
static NAMED_VALUES: LazyLock<[Regex; 8]> = LazyLock::new(|| {
    [
        // A part of a multipart form.
        r#"; name="(?<name>[^"\r\n]*)"(?:[^\r\n]*\r?\n)+?\r?\n(?<value>(?s:.*?))(?:\r?\n--|\z)"#,
        // An HTML tag, either way round, and an XML element.
        r#"<[^<>]* name=["'](?<name>[^"'<>]*)["'][^<>]* (?:value|content)=["'](?<value>[^"']+)"#,
        r#"<[^<>]* (?:value|content)=["'](?<value>[^"']+)["'][^<>]* name=["'](?<name>[^"'<>]*)"#,
        r"<(?<name>[A-Za-z:_-]+)(?: [^<>]*)?>(?<value>[^<>]+)</",
        // A quoted member or argument, as in GraphQL or in JSON that is cut short.
        r#"(?<name>[A-Za-z_][A-Za-z0-9_-]*)"? ?: ?"(?<value>(?:[^"\\]|\\.)+)""#,
        // A member of an object in the console.
        r#"(?:\{|, )(?<name>[A-Za-z0-9_$-]+): (?<value>[^,{}\[\]\n"]+)"#,
        // A line such as a header's.
        r#"(?m)^(?<name>[A-Za-z_-]+): ?(?<value>[^\r\n{\["][^\r\n]*)"#,
        // A word with a digit, after a label.
        r"(?<name>[A-Za-z_-]+): (?<value>[A-Za-z_.-]*[0-9][A-Za-z0-9_.+/=-]*)",
    ]
    .map(|pattern| Regex::new(pattern).expect("the patterns are valid"))
});

/// What is known of a place in a JSON value, from the names that lead to it.
#[derive(Clone, Copy, Default)]
struct Place<'a> {
    name: &'a str,
    is_in_credential: bool,
    is_in_complaint: bool,
    is_in_list: bool,
}

/// The credentials that one tab's traffic has held, the newest last.
#[derive(Debug, Default)]
pub struct TrafficMask {
    known: VecDeque<String>,
}

fn is_credential_member(name: &str, value: &str) -> bool {
    let plain = essence(name);
    if is_listed(COMMON_NAMES, &plain) {
        let is_constant = value.contains('_') && value == value.to_uppercase();
        return looks_random(value.as_bytes()) && !is_constant;
    }
    is_listed(MEMBER_NAMES, &plain) && value.parse::<u32>().is_err()
        || words_of(name).last().is_some_and(|last| is_listed(CODE_WORDS, last))
        || is_credential_parameter(name, value.as_bytes())
        || is_card(name, value)
}

fn is_card(name: &str, value: &str) -> bool {
    let digits: Option<Vec<_>> = value.chars().filter(|c| !matches!(c, ' ' | '-')).map(|c| c.to_digit(10)).collect();
    digits.is_some_and(|digits| is_card_number(&digits))
        && ["card", "number", "pan"].iter().any(|word| essence(name).contains(word))
}

fn is_word(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn from_form(text: &str) -> String {
    percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into()
}

/// The ways in which a server may repeat a value: decoded, in parts, and inside JSON.
fn spellings(value: &str) -> Vec<String> {
    let mut all = vec![value.to_owned(), percent_decode_str(value).decode_utf8_lossy().into(), from_form(value)];
    all.extend(value.split([' ', ';', ',']).filter_map(|part| Some(part.split_once('=')?.1.to_owned())));
    let basic = BASE64_STANDARD.decode(value).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    all.extend(basic.and_then(|pair| Some(pair.split_once(':')?.1.to_owned())));
    for plain in all.clone() {
        let quoted = Value::from(plain).to_string();
        let escaped = &quoted[1..quoted.len() - 1];
        all.extend([escaped.to_owned(), escaped.replace('/', "\\/")]);
    }
    all.sort();
    all.dedup();
    all
}

impl TrafficMask {
    /// Remembers a credential, and gives what stands in its place. A word that says that there is none stays.
    fn take(&mut self, value: &str) -> String {
        if value.is_empty() || NO_VALUES.split('|').any(|none| none == from_form(value)) {
            return value.into();
        }
        for spelling in spellings(value) {
            let least = if is_word(&spelling) { MIN_KNOWN_WORD_BYTES } else { MIN_KNOWN_BYTES };
            if (least..=MAX_KNOWN_BYTES).contains(&spelling.len()) && !spelling.contains(MASK) {
                self.known.retain(|known| *known != spelling);
                self.known.drain(..self.known.len().saturating_sub(MAX_KNOWN - 1));
                self.known.push_back(spelling);
            }
        }
        MASK.into()
    }

    /// Hides the credentials that are known by now.
    pub fn apply(&self, text: &str) -> String {
        let mut found: Vec<_> = self.known.iter().filter(|known| text.contains(known.as_str())).collect();
        found.sort_by_key(|known| std::cmp::Reverse(known.len()));
        found.into_iter().fold(text.into(), |text, known| text.replace(known, MASK))
    }

    pub fn hide_in_address(&mut self, url: &str) -> String {
        replace_in_address(url, |value| self.take(value))
    }

    /// Cookies keep their names, and an authorization its scheme. Of a site that is not `trusted` to use the usual names,
    /// only the standard headers show.
    pub fn hide_in_header(&mut self, name: &str, value: &str, trusted: bool) -> String {
        let lower = name.to_lowercase();
        match lower.as_str() {
            name if name.starts_with("sec-ch-") || name.starts_with("sec-fetch-") || is_listed(PLAIN_HEADERS, name) => {
                value.into()
            }
            "referer" | "location" | ":path" => self.hide_in_address(value),
            _ if !trusted => MASK.into(),
            "cookie" => value.split(';').map(|cookie| self.hide_cookie(cookie)).collect::<Vec<_>>().join(";"),
            "set-cookie" => {
                let (cookie, attributes) = value.split_at(value.find(';').unwrap_or(value.len()));
                self.hide_cookie(cookie) + attributes
            }
            "authorization" | "proxy-authorization" => match value.split_once(' ') {
                Some((scheme, token)) => format!("{scheme} {}", self.take(token)),
                None => self.take(value),
            },
            "sec-websocket-protocol" => value.split(',').map(|it| self.take(it.trim())).collect(),
            _ if is_credential_member(name, value) => self.take(value),
            _ => replace_in_log(value, |value| self.take(value)),
        }
    }

    fn hide_cookie(&mut self, cookie: &str) -> String {
        let (name, value) = cookie.split_at(cookie.find('=').map_or(0, |at| at + 1));
        format!("{name}{}", self.take(value.trim_matches('"')))
    }

    /// For the body of a request or an answer, or a socket's message.
    pub fn hide_in_body(&mut self, text: &str) -> String {
        // Socket.IO puts a number before its JSON.
        let (prefix, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(0));
        if let Ok(whole @ (Value::Object(_) | Value::Array(_))) = serde_json::from_str(rest) {
            let mut hidden = whole.clone();
            self.hide_in_json(&mut hidden);
            return if hidden == whole { text.into() } else { format!("{prefix}{hidden}") };
        }
        if text.contains('=') && !text.trim().contains([' ', '\n', '<', '{']) {
            return text.split('&').map(|field| self.hide_field(field)).collect::<Vec<_>>().join("&");
        }
        self.hide_in_text(text)
    }

    /// For one `name=value` of a form.
    fn hide_field(&mut self, field: &str) -> String {
        match field.split_once('=') {
            Some((name, value)) if is_credential_member(&from_form(name), &from_form(value)) => {
                format!("{name}={}", self.take(value))
            }
            _ => self.hide_in_address(&format!("?{field}"))[1..].into(),
        }
    }

    /// For text of no known form, such as a console message.
    pub fn hide_in_text(&mut self, text: &str) -> String {
        let text = NAMED_VALUES.iter().fold(text.to_owned(), |text, pattern| self.hide_matches(pattern, &text));
        replace_in_log(&text, |value| self.take(value))
    }

    fn hide_matches(&mut self, pattern: &Regex, text: &str) -> String {
        let hide = |found: &Captures<'_>| {
            let (mut whole, start) = (found[0].to_owned(), found.get(0).map_or(0, |whole| whole.start()));
            if let Some(value) =
                found.name("value").filter(|value| is_credential_member(&found["name"], value.as_str()))
            {
                whole.replace_range(value.start() - start..value.end() - start, &self.take(value.as_str()));
            }
            whole
        };
        pattern.replace_all(text, hide).into()
    }

    pub fn hide_in_json(&mut self, value: &mut Value) {
        self.hide_at(value, Place::default());
    }

    fn hide_at(&mut self, value: &mut Value, place: Place<'_>) {
        let text = match value {
            Value::Object(members) => {
                // A list of headers or of fields has each name as a value.
                let named = members.get("name").or(members.get("key")).and_then(Value::as_str).map(str::to_owned);
                for (name, member) in members {
                    let name = named.as_deref().filter(|_| name == "value").unwrap_or(name);
                    let mut inner = Place { name, is_in_list: false, ..place };
                    if member.is_object() || member.is_array() {
                        let plain = essence(name);
                        inner.is_in_credential |= is_credential_name(name) || is_listed(MEMBER_NAMES, &plain);
                        inner.is_in_complaint |= is_listed(COMPLAINTS, &plain);
                    }
                    self.hide_at(member, inner);
                }
                return;
            }
            Value::Array(items) => {
                // A header or a field may be a pair of its name and its value.
                if let [Value::String(name), Value::String(text)] = &mut items[..]
                    && !is_word(text)
                    && is_credential_member(name, text)
                {
                    *text = self.take(text);
                }
                return items.iter_mut().for_each(|item| self.hide_at(item, Place { is_in_list: true, ..place }));
            }
            Value::String(text) if !text.is_empty() => text.clone(),
            Value::Number(number) => number.to_string(),
            _ => return,
        };
        let is_complaint = place.is_in_complaint && (text.contains(' ') || is_word(&text))
            || place.is_in_list && text.contains(' ') && text.ends_with('.');
        let is_credential = || place.is_in_credential || is_credential_member(place.name, &text);
        if !is_complaint && is_credential() {
            *value = self.take(&text).into();
        } else if value.is_string() {
            *value = self.hide_in_body(&text).into();
        }
    }
}
