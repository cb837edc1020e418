//! The one rule that recognises a credential by its name, its place in an address or its shape. Every output that
//! shows an address or a log goes through this file. Secrets whose value is known are left to [`crate::mask`].

use std::ops::Range;

use percent_encoding::percent_decode_str;
use pillion_wire::Origin;
use url::Url;

use crate::escapes::Unescaped;
use crate::phrases::phrases_in;
use crate::{MASK, is_listed, shorten, space_out_code, split_words};

/// A name with one of these in it, anywhere, is a credential's.
const SURE_PARTS: &str = "csrf|xsrf|viewstate";
/// So is a name that ends in one of these.
const SURE_ENDINGS: &str = "token|secret|password|passwd|pwd|passphrase|passcode|signature|credential|credentials|jwt
    nonce|authorization|assertion|samlresponse|codeverifier|sessionid|sessid|apikey|accesskey|secretkey|privatekey
    authkey|appkey|sessionkey|licensekey|subscriptionkey|authcode|authorizationcode|accesscode|devicecode|oobcode
    passwordconfirm|passwordconfirmation|passwordrepeat|passwordagain";
/// These name a place in a list, which an agent needs in order to read on.
const PAGING_ENDINGS: &str = "pagetoken|nexttoken|continuationtoken";
/// As the last word of a parameter's name, these mean a credential. In prose they mean other things.
const PARAMETER_WORDS: &str = "key|sig|sid|auth|oauth|session|pass|pw|otp|hmac|bearer";
/// Before `key`, these make the name an ordinary one.
const ORDINARY_KEYS: &str = "sort|sorting|order|group|filter|search|cache|partition|primary|foreign|row|column|field
    project|issue|product|category|item|page|tab|lang|language|locale|translation|message|hot|shortcut|idempotency|orderby|sortby|groupby";
/// With one of these in its name, a parameter is a credential if its value looks random.
const DOUBTFUL_PARTS: &str = "token|secret|password|key|auth|session|ticket|code";
/// What follows `Bearer` in a sentence.
const WORDS_AFTER_BEARER: &str = "token|tokens|authentication|authorization|scheme|header|prefix|realm|error
    undefined";
/// What a member of an object holds when it holds no credential.
pub(crate) const NO_VALUES: &str = "true|false|null|undefined|Object|[object Object]";

const MAX_NAME_BYTES: usize = 100;
/// A value is judged by this much of its start.
const JUDGED_BYTES: usize = 64;
/// A shorter `code` is a country's or an error's, and not OAuth's.
const MIN_CODE_BYTES: usize = 6;
const MIN_RANDOM_BYTES: usize = 20;
const MIN_BEARER_BYTES: usize = 5;
const MIN_JWT_HEADER_BYTES: usize = 8;
const MAX_JWT_HEADER_BYTES: usize = 4_000;
/// The browser cuts the middle out of a long text in an object, and puts this there.
const CUT: &[u8] = "…".as_bytes();
const MAX_RECORDED_PATH_CHARS: usize = 200;

#[derive(Clone, Copy, PartialEq, Eq)]
enum TextSource {
    Address,
    Log,
}

/// The words of `X-Amz-Signature`, `user[apiKey]` or `token2`, in lower case.
pub(crate) fn words_of(name: &str) -> Vec<String> {
    let letters = space_out_code(name, false).replace(|c: char| !c.is_ascii_alphabetic(), " ");
    split_words(&letters).map(str::to_ascii_lowercase).collect()
}

fn ends_in(name: &str, endings: &str) -> bool {
    phrases_in(endings).any(|ending| name.ends_with(ending))
}

/// Whether a field, a member or a parameter of this name holds a credential, whatever its value is.
pub fn is_credential_name(name: &str) -> bool {
    let joined = words_of(name).concat();
    let without_id = joined.strip_suffix("id").unwrap_or(&joined);
    let has_ending = |endings| ends_in(&joined, endings) || ends_in(without_id, endings);
    phrases_in(SURE_PARTS).any(|part| joined.contains(part)) || has_ending(SURE_ENDINGS) && !has_ending(PAGING_ENDINGS)
}

pub(crate) fn looks_random(value: &[u8]) -> bool {
    value.len() >= MIN_RANDOM_BYTES
        && value.iter().any(u8::is_ascii_digit)
        && value.iter().any(u8::is_ascii_alphabetic)
        && !value.contains(&b' ')
}

pub(crate) fn is_credential_parameter(name: &str, value: &[u8]) -> bool {
    if is_credential_name(name) {
        return true;
    }
    let mut words = words_of(name);
    if words.len() > 1 && words.last().is_some_and(|last| last == "id") {
        words.pop();
    }
    let (joined, Some(last)) = (words.concat(), words.last()) else { return false };
    let is_ordinary_key = joined.strip_suffix("key").is_some_and(|start| ends_in(start, ORDINARY_KEYS));
    if is_ordinary_key || joined.contains("keyword") || joined.contains("author") || ends_in(&joined, PAGING_ENDINGS) {
        return false;
    }
    if is_listed(PARAMETER_WORDS, last) || is_listed(PARAMETER_WORDS, &joined) || joined.ends_with("session") {
        return true;
    }
    if joined == "code" {
        return value.len() >= MIN_CODE_BYTES;
    }
    looks_random(value) && phrases_in(DOUBTFUL_PARTS).any(|part| joined.contains(part))
}

fn is_base64url(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

/// Looks for credentials in one text. Places count the bytes of that text with its escapes undone.
struct Finder<'a> {
    bytes: &'a [u8],
    /// How often each byte was percent-encoded. An address inside another's parameter is one level deeper.
    levels: &'a [u8],
    source: TextSource,
}

impl Finder<'_> {
    /// The first place from `start` on, and before `limit`, at which `ends` holds. Else the limit.
    fn until(&self, start: usize, limit: usize, ends: impl Fn(usize) -> bool) -> usize {
        let limit = limit.min(self.bytes.len());
        (start..limit).find(|&at| ends(at)).unwrap_or(limit.max(start))
    }

    fn is_one_of(&self, at: usize, set: &[u8]) -> bool {
        self.bytes.get(at).is_some_and(|byte| set.contains(byte))
    }

    /// Whether an address ends here, or a part of one that one of `separators` ends at this `level`.
    fn ends_part(&self, at: usize, level: u8, separators: &[u8]) -> bool {
        let ends_address = self.levels[at] == 0 && self.source == TextSource::Log && self.is_one_of(at, b" \t\r\n\"<>");
        ends_address || self.levels[at] <= level && separators.contains(&self.bytes[at])
    }

    /// The name that ends at `end`, and where it starts.
    fn name_before(&self, end: usize) -> (String, usize) {
        let is_of_name = |byte: &&u8| is_base64url(**byte) || b".[]$".contains(byte);
        let length = self.bytes[..end].iter().rev().take(MAX_NAME_BYTES).take_while(is_of_name).count();
        (String::from_utf8_lossy(&self.bytes[end - length..end]).into(), end - length)
    }

    /// In a log, an address may be followed by punctuation, and in a stack trace by its line and column.
    fn without_tail(&self, value: Range<usize>) -> Range<usize> {
        if self.source == TextSource::Address {
            return value;
        }
        let mut kept = &self.bytes[value.clone()];
        while let [rest @ .., b'\'' | b'`' | b')' | b']' | b'}' | b',' | b'.' | b';' | b':' | b'\\'] = kept {
            kept = rest;
        }
        if let Some(before_column) = without_number(kept) {
            if before_column == MASK.as_bytes() {
                kept = before_column;
            } else if let Some(before_line) = without_number(before_column) {
                kept = before_line;
            }
        }
        value.start..value.start + kept.len()
    }

    /// The text between the quote at `open` and its partner.
    fn quoted(&self, open: usize) -> Range<usize> {
        let is_escaped = |at: usize| at > 0 && self.bytes[at - 1] == b'\\';
        let closes = |at: usize| self.bytes[at] == self.bytes[open] && (is_escaped(open) || !is_escaped(at));
        let end = self.until(open + 1, usize::MAX, |at| closes(at) || self.bytes[at] == b'\n');
        open + 1..end - usize::from(end > open + 1 && is_escaped(end))
    }

    /// The value of `name=value`, with the `=` at `at`.
    fn parameter(&self, at: usize) -> Option<Range<usize>> {
        let (name, start) = self.name_before(at);
        let before = start.checked_sub(1).map(|before| self.bytes[before]);
        let in_path = before == Some(b';');
        let ends = |end: usize| self.ends_part(end, self.levels[at], if in_path { b"&#?" } else { b"&#" });
        let is_credential = if matches!(before, Some(b'?' | b'&' | b'#' | b';')) {
            let judged = self.without_tail(at + 1..self.until(at + 1, at + 1 + JUDGED_BYTES, ends));
            is_credential_parameter(&name, &self.bytes[judged])
        } else {
            is_credential_name(&name)
        };
        if !is_credential {
            return None;
        }
        if self.source == TextSource::Log && self.is_one_of(at + 1, b"\"") && self.levels[at + 1] == 0 {
            // After an address with an empty value, the quote is the end of that address.
            return self.bytes.get(at + 2).is_some_and(|&byte| is_base64url(byte)).then(|| self.quoted(at + 1));
        }
        Some(self.without_tail(at + 1..self.until(at + 1, usize::MAX, ends)))
    }

    /// The value of `"name": "value"` or `{name: value}`, with the `:` at `at`.
    fn member(&self, at: usize) -> Option<Range<usize>> {
        let quotes = self.bytes[..at].iter().rev().take(4).take_while(|byte| b"\"'\\".contains(byte)).count();
        let (name, start) = self.name_before(at - quotes);
        let before = &self.bytes[..start];
        let is_member = quotes > 0 || before.ends_with(b"{") || before.ends_with(b"{ ") || before.ends_with(b", ");
        if !is_member || !is_credential_name(&name) {
            return None;
        }
        let start = self.until(at + 1, at + 6, |at| !self.is_one_of(at, b" \\"));
        if self.is_one_of(start, b"\"'") {
            return Some(self.quoted(start));
        }
        if self.is_one_of(start, b"{[") {
            return None;
        }
        let end = self.until(start, usize::MAX, |at| self.is_one_of(at, b",}\n"));
        (!is_listed(NO_VALUES, String::from_utf8_lossy(&self.bytes[start..end]).trim())).then_some(start..end)
    }

    /// The `user:password` of an address whose `//` is at `at`. Either may be the token.
    fn user(&self, at: usize) -> Option<Range<usize>> {
        if !self.is_one_of(at + 1, b"/") || !self.starts_word(at) {
            return None;
        }
        let level = self.levels[at];
        let ends_host =
            |end: usize| self.ends_part(end, level, b"/?#") || self.levels[end] < level && self.bytes[end] == b'&';
        let end = self.until(at + 2, usize::MAX, ends_host);
        let sign = (at + 2..end).rfind(|&sign| self.bytes[sign] == b'@' && self.levels[sign] <= level)?;
        Some(at + 2..sign)
    }

    fn starts_word(&self, at: usize) -> bool {
        at == 0 || !self.bytes[at - 1].is_ascii_alphanumeric()
    }

    /// A JSON Web Token that starts at `at`.
    fn web_token(&self, at: usize) -> Option<Range<usize>> {
        if !self.bytes[at..].starts_with(b"eyJ") || !self.starts_word(at) {
            return None;
        }
        let part_end = |start: usize, limit: usize| self.until(start, limit, |at| !is_base64url(self.bytes[at]));
        let mut end = part_end(at, at + MAX_JWT_HEADER_BYTES);
        if end - at < MIN_JWT_HEADER_BYTES {
            return None;
        }
        let header_end = end;
        loop {
            let gap = if self.bytes[end..].starts_with(CUT) {
                CUT.len()
            } else {
                self.until(end, end + 2, |at| self.bytes[at] != b'.') - end
            };
            let next = part_end(end + gap, usize::MAX);
            // A short last part is a file's extension.
            if gap == 0 || next - (end + gap) < 3 || next - (end + gap) < 5 && !self.is_one_of(next, b".") {
                break;
            }
            end = next;
        }
        (end > header_end).then_some(at..end)
    }

    /// What follows a `Bearer` that starts at `at`.
    fn bearer(&self, at: usize) -> Option<Range<usize>> {
        let is_bearer = self.bytes.get(at..at + 6)?.eq_ignore_ascii_case(b"bearer");
        if !is_bearer || !self.starts_word(at) || !self.is_one_of(at + 6, b" +") {
            return None;
        }
        let ends_token = |at: usize| !is_base64url(self.bytes[at]) && !self.is_one_of(at, b".~+/=:|");
        let mut end = self.until(at + 7, usize::MAX, ends_token);
        if self.bytes[end..].starts_with(CUT) {
            end = self.until(end + CUT.len(), usize::MAX, ends_token);
        }
        let token = self.without_tail(at + 7..end);
        let word = String::from_utf8_lossy(&self.bytes[token.clone()]).to_lowercase();
        // In an address it may be a search for words.
        let is_words = self.source == TextSource::Address && word.chars().all(|c| c.is_ascii_alphabetic() || c == '+');
        (token.len() >= MIN_BEARER_BYTES && !is_words && !is_listed(WORDS_AFTER_BEARER, word.trim_end_matches('=')))
            .then_some(token)
    }

    /// What follows a cut in an address. The name that would tell what it is has been cut out.
    fn after_cut(&self, at: usize) -> Option<Range<usize>> {
        if self.source != TextSource::Log || !self.bytes[at..].starts_with(CUT) {
            return None;
        }
        let mut word = self.bytes[..at].iter().rev().take(MAX_NAME_BYTES).take_while(|byte| **byte != b' ');
        if !word.any(|byte| b"/?".contains(byte)) {
            return None;
        }
        let start = at + CUT.len();
        Some(self.without_tail(start..self.until(start, usize::MAX, |end| self.ends_part(end, 0, b"&#"))))
    }

    fn all(&self) -> Vec<Range<usize>> {
        let (mut found, mut at) = (Vec::new(), 0);
        while at < self.bytes.len() {
            let credential = match self.bytes[at] {
                b'=' => self.parameter(at),
                b':' => self.member(at),
                b'/' => self.user(at),
                b'e' => self.web_token(at),
                b'b' | b'B' => self.bearer(at),
                _ => self.after_cut(at),
            };
            let Some(mut credential) = credential.filter(|credential| !credential.is_empty()) else {
                at += 1;
                continue;
            };
            if self.bytes[at] == b'/'
                && let Some(colon) = credential.clone().find(|&colon| self.bytes[colon] == b':')
            {
                found.push(credential.start..colon);
                credential.start = colon + 1;
            }
            at = credential.end;
            found.push(credential);
        }
        found.retain(|credential| !credential.is_empty());
        found
    }
}

/// What stands before a last `:12`.
fn without_number(text: &[u8]) -> Option<&[u8]> {
    let digits = text.iter().rev().take_while(|byte| byte.is_ascii_digit()).count();
    if (1..=7).contains(&digits) { text[..text.len() - digits].strip_suffix(b":") } else { None }
}

fn replace(text: &str, source: TextSource, mut stand_in: impl FnMut(&str) -> String) -> String {
    let unescaped = Unescaped::of(text);
    let (mut replaced, mut done) = (String::with_capacity(text.len()), 0);
    for credential in (Finder { bytes: &unescaped.bytes, levels: &unescaped.levels, source }).all() {
        let credential = unescaped.source_of(credential);
        replaced += &text[done..credential.start];
        replaced += &stand_in(&text[credential.clone()]);
        done = credential.end;
    }
    replaced + &text[done..]
}

/// One address, with what `stand_in` gives in the place of each credential.
pub fn replace_in_address(url: &str, stand_in: impl FnMut(&str) -> String) -> String {
    replace(url, TextSource::Address, stand_in)
}

/// One address, whole or relative, with its credentials hidden.
pub fn hide_in_address(url: &str) -> String {
    replace_in_address(url, |_| MASK.into())
}

/// An address to match `pattern` against. Only a credential that the pattern names whole stays in it, so that no
/// series of patterns can spell one out.
pub fn hide_from_pattern(url: &str, pattern: &str) -> String {
    replace_in_address(url, |value| if pattern.contains(value) { value.into() } else { MASK.into() })
}

/// Text that a program wrote, with what `stand_in` gives in the place of each credential.
pub(crate) fn replace_in_log(text: &str, stand_in: impl FnMut(&str) -> String) -> String {
    replace(text, TextSource::Log, stand_in)
}

/// Text that a program wrote, such as a console message or a stack trace, with every credential in it hidden.
pub fn hide_in_log(text: &str) -> String {
    replace_in_log(text, |_| MASK.into())
}

/// Text for people, such as an error message. Only the addresses in it change.
pub fn hide_in_prose(text: &str) -> String {
    let hide = |word: &str| if word.contains(['/', '?', '#', '&']) { hide_in_log(word) } else { word.into() };
    text.split_inclusive(char::is_whitespace).map(hide).collect()
}

/// Whether the browser has made this title of the address, as it does for a page that has none.
pub fn is_address_as_title(title: &str, url: &str) -> bool {
    let decoded = percent_decode_str(url).decode_utf8_lossy();
    title.contains(['/', '?', ':']) && (url.contains(title) || decoded.contains(title))
}

/// The title of the page at `url`.
pub fn hide_in_title(title: &str, url: &str) -> String {
    if !is_address_as_title(title, url) {
        return hide_in_prose(title);
    }
    // The browser decodes such a title, so that only the address tells where a value ends.
    let mut hidden = title.to_owned();
    replace_in_address(url, |value| {
        let decoded = percent_decode_str(value).decode_utf8_lossy();
        hidden = hidden.replace(&format!("={decoded}"), &format!("={MASK}"));
        String::new()
    });
    hide_in_address(&hidden)
}

/// An address for a file that is kept: with no user name, query or fragment at all.
pub fn for_the_record(url: &str) -> String {
    match (Origin::of(url), Url::parse(url)) {
        (Some(origin), Ok(url)) if url.scheme() != "blob" => {
            format!("{origin}{}", shorten(&hide_in_address(url.path()), MAX_RECORDED_PATH_CHARS))
        }
        _ if url == "about:blank" => url.into(),
        _ => format!("{}:", url.split(':').next().map(|scheme| shorten(scheme, 20)).unwrap_or_default()),
    }
}

/// The address of a remote browser. It is a credential as a whole, so only its server and a standard path show.
pub fn server_only(url: &Url) -> String {
    let user = if url.username().is_empty() && url.password().is_none() { String::new() } else { format!("{MASK}@") };
    let is_plain = matches!(url.path(), "/" | "/wd/hub") && url.query().is_none();
    let rest = if is_plain { url.path().trim_end_matches('/').into() } else { format!("/{MASK}") };
    format!("{}://{user}{}{rest}", url.scheme(), &url[url::Position::BeforeHost..url::Position::AfterPort])
}

/// Whether a line of settings that cannot be parsed may hold a credential, and so must not be quoted.
pub fn may_be_in_setting(line: &str) -> bool {
    line.contains("://") && (line.contains(['@', '?']) || line.contains("remote_url"))
}
