//! Mechanical comparison of texts. Nothing here guesses.

use pillion_model::{space_out_code, split_words};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

fn is_dash(c: char) -> bool {
    matches!(c, '-' | '\u{2010}'..='\u{2015}' | '−')
}

fn is_punctuation(c: char) -> bool {
    c.is_whitespace()
        || c.is_control()
        || is_dash(c)
        || "!\"'()*,./:;?[\\]_`{|}¡¿«»·、。「」・".contains(c)
        || matches!(c, '\u{AD}' | '\u{200B}'..='\u{2027}' | '\u{FEFF}')
}

/// A text without its letter case, spacing, punctuation and Unicode form. What changes a meaning stays: accents, symbols
/// as in `C++`, a sign as in `-5` or `A-`, and the mark between two digits.
pub fn normal(text: &str) -> String {
    let folded: Vec<_> = text.trim().nfkc().flat_map(char::to_uppercase).flat_map(char::to_lowercase).nfkc().collect();
    let mut kept = String::new();
    let mut gap = String::new();
    for &c in &folded {
        if is_punctuation(c) {
            gap.push(c);
            continue;
        }
        if c.is_numeric() && kept.ends_with(char::is_numeric) {
            let mark = gap.trim().chars().next().or(gap.chars().next());
            kept.extend(mark.map(|mark| if is_dash(mark) { '-' } else { mark }));
        } else if c.is_numeric() && kept.is_empty() && gap.ends_with(is_dash) {
            kept.push('-');
        } else if c.is_numeric() && kept.is_empty() && gap.ends_with('.') {
            kept.push('.');
        }
        gap.clear();
        kept.push(c);
    }
    if !kept.is_empty() && gap.chars().count() == 1 && gap.starts_with(is_dash) {
        kept.push('-');
    }
    kept
}

/// The words of a text in lower case and without accents, for a look-up in a vocabulary.
pub(crate) fn words(text: &str) -> Vec<String> {
    let mut plain = String::new();
    for c in text.nfkd().filter(|&c| !is_combining_mark(c)).flat_map(char::to_lowercase) {
        match c {
            'ß' => plain.push_str("ss"),
            'æ' => plain.push_str("ae"),
            'ø' => plain.push('o'),
            'ł' => plain.push('l'),
            'đ' => plain.push('d'),
            'ı' => plain.push('i'),
            'ς' => plain.push('σ'),
            c => plain.push(c),
        }
    }
    split_words(&plain).map(Into::into).collect()
}

/// The words of a name in code, such as `user[firstName]` or `address2`.
pub(crate) fn words_of_code(code: &str) -> Vec<String> {
    words(&space_out_code(code, true))
}

/// The place of the one option that `wanted` names, by its label or else its value.
#[derive(Debug, PartialEq, Eq)]
pub enum Match {
    None,
    One(usize),
    Several,
}

/// `options` are labels with their values. Of options that repeat both, the first counts.
pub fn find<'a>(options: impl Iterator<Item = (&'a str, Option<&'a str>)>, wanted: &str) -> Match {
    let (options, key): (Vec<_>, _) = (options.collect(), normal(wanted));
    let exact = |text: &str| text == wanted.trim();
    let alike = |text: &str| !key.is_empty() && normal(text) == key;
    // 2 is not the value 2 of "1 year", if there is "2 years".
    let shows = |label: &str| key.parse::<u32>().is_ok() && words(label).contains(&key);
    let is_shown = options.iter().any(|(label, _)| shows(label));
    let value = |at: usize| if !is_shown || shows(options[at].0) { options[at].1 } else { None };
    let tests: [&dyn Fn(usize) -> bool; 4] =
        [&|at| exact(options[at].0), &|at| alike(options[at].0), &|at| value(at).is_some_and(exact), &|at| {
            value(at).is_some_and(alike)
        }];
    for test in tests {
        let mut found = (0..options.len()).filter(|&at| test(at));
        if let Some(first) = found.next() {
            let repeats = |at: usize| options[first].1.is_some() && options[at].1 == options[first].1;
            return if found.all(repeats) { Match::One(first) } else { Match::Several };
        }
    }
    Match::None
}

/// A number's sign, its digits before the decimal mark, and those after it. Three digits after a lone mark are left in
/// doubt, as they may be thousands.
fn number(text: &str) -> Option<(bool, String, String)> {
    let bare = text.trim_matches(|c: char| !c.is_alphanumeric() && !is_dash(c) && c != '.' && c != ',');
    let digits = bare.trim_start_matches(is_dash);
    if digits.is_empty() || !digits.chars().all(|c| c.is_ascii_digit() || c.is_whitespace() || ".,'".contains(c)) {
        return None;
    }
    let only = |part: &str| part.chars().filter(char::is_ascii_digit).collect::<String>();
    let is_decimal = |&at: &usize| {
        let mixed = digits.contains('.') && digits.contains(',');
        digits.matches(&digits[at..=at]).count() == 1
            && (mixed || only(&digits[at..]).len() != 3 || only(&digits[..at]) == "0")
    };
    let (whole, decimals) = digits.split_at(digits.rfind(['.', ',']).filter(is_decimal).unwrap_or(digits.len()));
    Some((bare.len() > digits.len(), only(whole), only(decimals).trim_end_matches('0').into()))
}

/// Whether a text box that shows `shown` holds `wanted`. The page may have formatted it, but no more.
pub fn holds_text(wanted: &str, shown: &str) -> bool {
    let spaced = |text: &str| text.nfc().collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ");
    let (wanted, shown) = (spaced(wanted), spaced(shown));
    if wanted == shown || wanted.to_lowercase() == shown.to_lowercase() {
        return true;
    }
    // In an address, every mark counts.
    if wanted.contains('@') || wanted.contains("://") || wanted.starts_with('+') && !shown.contains('+') {
        return false;
    }
    if let Some((wanted_number, shown_number)) = number(&wanted).zip(number(&shown)) {
        let loses_point = wanted.matches('.').count() == 1 && !shown.contains(['.', ',']);
        return wanted_number == shown_number
            && !(loses_point && wanted.rsplit('.').next().is_some_and(|end| end.len() == 3));
    }
    let parts = |text: &str| split_words(text).map(str::to_lowercase).collect::<Vec<_>>();
    let (wanted_parts, shown_parts) = (parts(&wanted), parts(&shown));
    if crate::dates::looks_like_date(&wanted) {
        return wanted_parts == shown_parts;
    }
    // A mask adds marks, and may swap those in a number. It takes none out of a name.
    let loses_marks = wanted.chars().any(|c| !c.is_alphanumeric() && c != ' ' && !shown.contains(c));
    let is_code = wanted.chars().filter(char::is_ascii_digit).count() >= 4;
    let changes_sign = wanted.starts_with(is_dash) != shown.starts_with(is_dash);
    !wanted_parts.is_empty()
        && wanted_parts.concat() == shown_parts.concat()
        && (is_code || !loses_marks)
        && !changes_sign
}
