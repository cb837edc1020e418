//! Matching text against lists of phrases. In every list, `|` or a line break separates the phrases.
//!
//! - [`is_listed`] compares exactly, as for a role or a member's name.
//! - [`Words`] finds phrases among the words of a control, a notice or an address.
//! - [`Phrases`] also ignores the spaces between words, and can tell whether all of a form's label is understood.

use std::collections::HashSet;

const MAX_PHRASE_WORDS: usize = 6;
/// [`Words`] leaves these out, so they may stand inside any phrase.
/// It is an array for speed, since each word of a text is looked up in it.
const FILLERS: [&str; 25] = [
    "a", "the", "my", "your", "this", "el", "la", "le", "l", "mi", "su", "este", "esta", "ma", "mon", "votre", "cette",
    "die", "das", "mein", "meine", "diese", "o", "meu", "minha",
];

pub fn phrases_in(list: &str) -> impl Iterator<Item = &str> {
    list.split(['|', '\n']).map(str::trim).filter(|phrase| !phrase.is_empty())
}

pub fn is_listed(list: &str, text: &str) -> bool {
    phrases_in(list).any(|phrase| phrase == text)
}

/// The runs of letters and digits.
pub fn split_words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// Puts a space into `deleteRow`, and with `at_digits` also into `address2`.
pub fn space_out_code(code: &str, at_digits: bool) -> String {
    let mut spaced = String::new();
    for c in code.chars() {
        let starts_number = at_digits && c.is_ascii_digit() && spaced.ends_with(char::is_alphabetic);
        if starts_number || c.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(c);
    }
    spaced
}

/// Whether it is of a script that has no spaces between its words.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{2E80}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}')
}

/// A text in lower case, with one space around each word. Phrases match whole words, except in scripts with no spaces.
#[derive(PartialEq, Eq)]
pub struct Words(String);

impl Words {
    pub fn of(text: &str) -> Self {
        let lower = text.to_lowercase().replace('🗑', " delete ");
        let mut all = " ".to_owned();
        for word in split_words(&lower).filter(|word| !FILLERS.contains(word)) {
            // Some kits space out the characters of a short label.
            if word.starts_with(is_unspaced) && all.trim_end().ends_with(is_unspaced) {
                all.pop();
            }
            all = all + word + " ";
        }
        Self(all)
    }

    /// For names in code, such as `deleteRow` and `/orders/pay`.
    pub fn of_code(text: &str) -> Self {
        Self::of(&space_out_code(text, false))
    }

    pub fn as_str(&self) -> &str {
        self.0.trim()
    }

    fn needles(list: &str) -> impl Iterator<Item = String> {
        phrases_in(list)
            .map(|phrase| if phrase.starts_with(is_unspaced) { phrase.into() } else { format!(" {phrase} ") })
    }

    pub fn has(&self, phrases: &str) -> bool {
        Self::needles(phrases).any(|needle| self.0.contains(&needle))
    }

    pub fn starts_with(&self, phrases: &str) -> bool {
        Self::needles(phrases).any(|needle| self.0.starts_with(&needle) || self.0[1..].starts_with(&needle))
    }

    pub fn ends_with(&self, phrases: &str) -> bool {
        Self::needles(phrases).any(|needle| self.0.ends_with(&needle))
    }

    pub fn is(&self, phrases: &str) -> bool {
        is_listed(phrases, self.as_str())
    }

    #[must_use]
    pub fn without(&self, phrases: &str) -> Self {
        Self(Self::needles(phrases).fold(self.0.clone(), |text, needle| text.replace(&needle, " ")))
    }

    /// In words, of which two unspaced characters make one.
    pub fn length(&self) -> usize {
        self.0.split_whitespace().map(|word| (word.chars().filter(|&c| is_unspaced(c)).count() / 2).max(1)).sum()
    }
}

/// A list in which spaces do not count, so `first name` is also `firstname`.
pub struct Phrases(HashSet<String>);

impl Phrases {
    /// `words` must be the function that also splits the texts which are looked up.
    pub fn of(list: &str, words: fn(&str) -> Vec<String>) -> Self {
        Self(phrases_in(list).map(|phrase| words(phrase).concat()).collect())
    }

    pub fn contains(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    /// How many words the longest phrase has with which `words` start.
    pub fn lead(&self, words: &[String]) -> Option<usize> {
        (1..=words.len().min(MAX_PHRASE_WORDS)).rev().find(|&count| self.contains(&words[..count].concat()))
    }

    pub fn is(&self, words: &[String]) -> bool {
        self.lead(words) == Some(words.len())
    }

    pub fn occur_in(&self, words: &[String]) -> bool {
        (0..words.len()).any(|at| self.lead(&words[at..]).is_some())
    }

    /// How many of the words belong to these phrases, if all the others belong to `fillers`.
    pub fn cover(&self, mut words: &[String], fillers: &[&Self]) -> Option<usize> {
        let mut covered = 0;
        while !words.is_empty() {
            let own = self.lead(words);
            covered += own.unwrap_or(0);
            words = &words[own.or_else(|| fillers.iter().filter_map(|fillers| fillers.lead(words)).max())?..];
        }
        Some(covered).filter(|&covered| covered > 0)
    }
}
