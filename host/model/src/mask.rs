//! Keeps known secrets out of text, also where a page has spaced them out, put them in a URL or written them in
//! base64.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD_NO_PAD;
use parking_lot::Mutex;

pub const MASK: &str = "••••";
/// Each spelling makes every reply slower, so past this many no stored secret is filled.
const MAX_SECRETS: usize = 4_000;
/// A secret of this length, or a number, is also known where a page shows it in groups.
const MIN_GROUPED_CHARS: usize = 8;
/// Less of a secret in base64 could be anything.
const MIN_ENCODED_CHARS: usize = 8;
/// What a page may put between the groups of a secret.
const SEPARATORS: [char; 5] = [' ', '-', '\u{A0}', '\n', '\t'];

/// Its clones share one list, so a secret that is added during a call is masked in that call.
#[derive(Debug, Default, Clone)]
pub struct Mask {
    /// Longest first, so that a secret that contains another is masked whole.
    secrets: Arc<Mutex<Vec<String>>>,
}

impl Mask {
    /// Takes a secret also when the list is full, since the page has that secret already.
    pub fn add(&self, secret: &str) {
        let numeric = secret.chars().all(|c| c.is_ascii_digit() || SEPARATORS.contains(&c));
        let secret = if numeric { secret.replace(SEPARATORS, "") } else { secret.trim().into() };
        // A page shows a run of spaces as one.
        let squashed = secret.split_whitespace().collect::<Vec<_>>().join(" ");
        // In base64, as in an Authorization header, the spelling depends on how many bytes come before.
        let encoded = (0..3).filter_map(|skip| {
            let bytes = secret.as_bytes().get(skip..)?;
            Some(BASE64_STANDARD_NO_PAD.encode(&bytes[..bytes.len() / 3 * 3]))
                .filter(|text| text.len() >= MIN_ENCODED_CHARS)
        });
        let mut secrets = self.secrets.lock();
        for spelling in encoded.chain([squashed, secret.clone()]) {
            if !spelling.is_empty() && !secrets.contains(&spelling) {
                let place = secrets.partition_point(|other| other.len() > spelling.len());
                secrets.insert(place, spelling);
            }
        }
    }

    /// Whether one more secret, which has up to five spellings, should be kept from the page.
    pub fn is_full(&self) -> bool {
        self.secrets.lock().len() + 5 > MAX_SECRETS
    }

    pub fn is_empty(&self) -> bool {
        self.secrets.lock().is_empty()
    }

    pub fn secrets(&self) -> Vec<String> {
        self.secrets.lock().clone()
    }

    pub fn apply(&self, text: &str) -> String {
        self.secrets.lock().iter().fold(text.into(), |text, secret| mask_one(&text, secret))
    }
}

fn mask_one(text: &str, secret: &str) -> String {
    let numeric = secret.bytes().all(|byte| byte.is_ascii_digit());
    let grouped = numeric || secret.len() >= MIN_GROUPED_CHARS;
    let mut masked = String::with_capacity(text.len());
    let mut rest = text;
    while let Some(c) = rest.chars().next() {
        // A short number inside a longer word or number is something else, such as a ref.
        let stands_alone = |after: &&str| {
            let word = |c: char| c.is_ascii_alphanumeric();
            !numeric || secret.len() >= 6 || !(masked.ends_with(word) || after.starts_with(word))
        };
        if let Some(after) = strip_secret(rest, secret, grouped).filter(stands_alone) {
            masked.push_str(MASK);
            rest = after;
        } else {
            masked.push(c);
            rest = &rest[c.len_utf8()..];
        }
    }
    masked
}

fn strip_secret<'a>(text: &'a str, secret: &str, grouped: bool) -> Option<&'a str> {
    secret.chars().enumerate().try_fold(text, |rest, (place, c)| {
        let spaced = || SEPARATORS.into_iter().find_map(|gap| strip_char(strip_char(rest, gap)?, c));
        strip_char(rest, c).or_else(|| if grouped && place > 0 { spaced() } else { None })
    })
}

/// Strips `c` as a URL, a quoted string, Markdown or the page itself would spell it, in either letter case.
fn strip_char(text: &str, c: char) -> Option<&str> {
    let encoded = || {
        c.encode_utf8(&mut [0; 4]).bytes().try_fold(text, |rest, byte| {
            let hex = rest.strip_prefix('%')?.get(..2)?;
            (u8::from_str_radix(hex, 16) == Ok(byte)).then(|| &rest[3..])
        })
    };
    // JSON inside a quoted string is escaped twice.
    let escaped = || {
        let after = |count: usize| text.strip_prefix(&r"\\\"[..count])?.strip_prefix(c);
        if c.is_ascii_punctuation() { after(3).or_else(|| after(1)) } else { None }
    };
    let plain = || {
        text.strip_prefix(|found: char| {
            found.to_lowercase().eq(c.to_lowercase()) || c == ' ' && (found == '+' || found.is_whitespace())
        })
    };
    encoded().or_else(escaped).or_else(plain)
}
