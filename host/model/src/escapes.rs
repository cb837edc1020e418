//! A text with the escapes of addresses, JSON and HTML undone, and the way back to the places in that text.

use std::ops::Range;

pub struct Unescaped<'a> {
    text: &'a str,
    pub bytes: Vec<u8>,
    /// How often each byte was percent-encoded.
    pub levels: Vec<u8>,
    /// Where each byte starts in the text.
    starts: Vec<usize>,
}

fn hex_byte(digits: &[u8]) -> Option<u8> {
    let digit = |at: usize| char::from(*digits.get(at)?).to_digit(16);
    u8::try_from(digit(0)? * 16 + digit(1)?).ok()
}

/// The byte that `rest` starts with, its level, and the length of its spelling.
fn first_byte(rest: &[u8]) -> (u8, u8, usize) {
    let (mut byte, mut length) = match rest {
        [b'\\', b'/', ..] => (b'/', 2),
        [b'\\', b'u', b'0', b'0', digits @ ..] => hex_byte(digits).map_or((b'\\', 1), |byte| (byte, 6)),
        [b'&', b'a', b'm', b'p', b';', ..] => (b'&', 5),
        _ => (rest[0], 1),
    };
    let mut level = 0u8;
    while byte == b'%'
        && let Some(decoded) = hex_byte(&rest[length..])
    {
        (byte, level, length) = (decoded, level.saturating_add(1), length + 2);
    }
    (byte, level, length)
}

impl<'a> Unescaped<'a> {
    pub fn of(text: &'a str) -> Self {
        let mut unescaped = Self { text, bytes: Vec::new(), levels: Vec::new(), starts: Vec::new() };
        let mut at = 0;
        while at < text.len() {
            let (byte, level, length) = first_byte(&text.as_bytes()[at..]);
            unescaped.bytes.push(byte);
            unescaped.levels.push(level);
            unescaped.starts.push(at);
            at += length;
        }
        unescaped
    }

    /// The part of the text that spells these bytes.
    pub fn source_of(&self, bytes: Range<usize>) -> Range<usize> {
        let place = |at: usize| {
            let mut place = self.starts.get(at).copied().unwrap_or(self.text.len());
            while !self.text.is_char_boundary(place) {
                place += 1;
            }
            place
        };
        place(bytes.start)..place(bytes.end)
    }
}
