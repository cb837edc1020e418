//! Looking up a text's words among phrases.

use std::collections::HashSet;

use crate::normal::words;

const MAX_PHRASE_WORDS: usize = 6;

/// Phrases between `|` or line breaks. Spaces in them do not count, so `first name` is also `firstname`.
pub struct Phrases(HashSet<String>);

impl Phrases {
    pub fn of(list: &str) -> Self {
        Self(list.split(['|', '\n']).map(|phrase| words(phrase).concat()).filter(|phrase| !phrase.is_empty()).collect())
    }

    /// How many words the longest phrase has with which `words` start.
    pub fn lead(&self, words: &[String]) -> Option<usize> {
        (1..=words.len().min(MAX_PHRASE_WORDS)).rev().find(|&count| self.0.contains(&words[..count].concat()))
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

/// The words of a name in code, such as `user[firstName]` or `address2`.
pub fn words_of_code(code: &str) -> Vec<String> {
    let mut spaced = String::new();
    for c in code.chars() {
        let breaks = c.is_uppercase() && spaced.ends_with(char::is_lowercase)
            || c.is_ascii_digit() && spaced.ends_with(char::is_alphabetic);
        spaced.extend(breaks.then_some(' ').into_iter().chain([c]));
    }
    words(&spaced)
}
