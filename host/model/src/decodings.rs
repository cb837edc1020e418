//! What a text says once the common encodings are undone.

use base64::Engine;
use base64::alphabet::STANDARD;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

const LENIENT: GeneralPurposeConfig = GeneralPurposeConfig::new()
    .with_decode_allow_trailing_bits(true)
    .with_decode_padding_mode(DecodePaddingMode::Indifferent);
const BASE64: GeneralPurpose = GeneralPurpose::new(&STANDARD, LENIENT);

/// Bytes that are text. Decoding what was not encoded gives noise.
fn text_of(bytes: &[u8]) -> Option<String> {
    let text = String::from_utf8_lossy(bytes);
    let noise =
        text.chars().filter(|&c| c == char::REPLACEMENT_CHARACTER || c.is_control() && !c.is_whitespace()).count();
    if bytes.len() >= 4 && noise * 8 < bytes.len() { Some(text.into()) } else { None }
}

fn from_base64(text: &str) -> Option<String> {
    let mut plain = text.replace(|c: char| c.is_whitespace() || c == '=', "").replace('-', "+").replace('_', "/");
    if plain.len() % 4 == 1 {
        plain.pop();
    }
    text_of(&BASE64.decode(plain).ok()?)
}

/// Hexadecimal and base 32 alike: each digit gives `width` bits.
fn from_digits(text: &str, width: u32, digit: impl Fn(char) -> Option<u32>) -> Option<String> {
    let (mut bytes, mut held, mut bits) = (Vec::new(), 0, 0);
    for c in text.replace("0x", "").replace("\\x", "").chars().filter(|c| c.is_alphanumeric()) {
        (held, bits) = ((held << width | digit(c)?) & 0xFFFF, bits + width);
        if bits >= 8 {
            bits -= 8;
            bytes.push((held >> bits) as u8);
        }
    }
    text_of(&bytes)
}

fn base32_digit(c: char) -> Option<u32> {
    let digit = c.to_digit(36)?;
    if (2..8).contains(&digit) { Some(digit + 24) } else { digit.checked_sub(10) }
}

/// `72 105`, `&#72;&#105;` and `\u0048\u0069`.
fn from_character_codes(text: &str) -> Option<String> {
    let radix = if text.contains("\\u") || text.contains("&#x") { 16 } else { 10 };
    let codes = text.split(|c: char| !c.is_digit(radix)).filter(|code| !code.is_empty());
    let decoded =
        codes.map(|code| char::from_u32(u32::from_str_radix(code, radix).ok()?)).collect::<Option<String>>()?;
    text_of(decoded.as_bytes())
}

fn rot13(c: char) -> char {
    let first = if c.is_ascii_lowercase() { b'a' } else { b'A' };
    if c.is_ascii_alphabetic() { char::from((c as u8 - first + 13) % 26 + first) } else { c }
}

fn decoded_once(text: &str) -> Vec<String> {
    let words = text.split([' ', '\n', '?', '&', '=', '#', ':', ',', '.', '"']).filter(|word| word.len() >= 6);
    let decode =
        |part: &str| [from_base64(part), from_digits(part, 4, |c| c.to_digit(16)), from_digits(part, 5, base32_digit)];
    let parts = std::iter::once(text).chain(words.filter(|word| word.len() < text.len()));
    let unescaped = text.contains('%').then(|| percent_decode_str(text).decode_utf8_lossy().into());
    parts.flat_map(decode).chain([unescaped, from_character_codes(text)]).flatten().collect()
}

/// The text itself, and whatever it may stand for under up to two encodings, reversed or in ROT13.
pub fn readings(text: &str) -> Vec<String> {
    let once = decoded_once(text);
    let twice: Vec<_> = once.iter().flat_map(|text| decoded_once(text)).collect();
    let all = std::iter::once(text.to_owned()).chain(once).chain(twice);
    all.flat_map(|text| [text.chars().rev().collect(), text.chars().map(rot13).collect(), text]).collect()
}
