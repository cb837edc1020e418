//! Making free text fit for the logs, which hold no secret, no query and nothing that was typed.

use std::collections::VecDeque;

use pillion_model::{MASK, Mask, hide_in_prose, legible, shorten};

const MAX_CHARS: usize = 300;
const MAX_TYPED_WORDS: usize = 1_000;
/// A shorter word tells nothing, and a longer one is no word.
const WORD_CHARS: std::ops::RangeInclusive<usize> = 3..=MAX_CHARS;

/// With no secret or credential, and with no address's query.
pub fn plain(text: &str, mask: &Mask) -> String {
    let without_query = |word: &str| match word.split_once('?') {
        Some((path, query)) if query.starts_with(char::is_alphanumeric) || query.contains('=') => {
            let closing = query.trim_end_matches(|c: char| c.is_whitespace() || "\"')]".contains(c)).len();
            format!("{path}{}", &query[closing..])
        }
        _ => word.into(),
    };
    let text = hide_in_prose(&mask.apply(&legible(text)));
    shorten(&text.split_inclusive(char::is_whitespace).map(without_query).collect::<String>(), MAX_CHARS)
}

/// The latest words that the agent has typed. It often names an element or a text by them afterwards.
#[derive(Default)]
pub struct Typed(VecDeque<String>);

impl Typed {
    pub fn note(&mut self, text: &str) {
        let words = text.rsplit(|c: char| !c.is_alphanumeric()).filter(|it| WORD_CHARS.contains(&it.chars().count()));
        for word in words.take(MAX_TYPED_WORDS) {
            self.0.push_front(word.to_lowercase());
        }
        self.0.truncate(MAX_TYPED_WORDS);
    }

    pub fn hide_in(&self, text: &str) -> String {
        let is_gap = |c: char| !c.is_alphanumeric();
        let hide = |piece: &str| {
            let word = piece.trim_end_matches(is_gap);
            if self.0.contains(&word.to_lowercase()) { piece.replacen(word, MASK, 1) } else { piece.into() }
        };
        text.split_inclusive(is_gap).map(hide).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::{Mask, Typed, plain};

    #[test]
    fn queries_and_secrets_go_and_questions_stay() {
        let mask = Mask::default();
        mask.add("hunter2");
        for (text, fit) in [
            ("POST https://a.test/orders?name=Ada&x=1", "POST https://a.test/orders"),
            (r#"a[href="/find?q=lamp"] > b"#, r#"a[href="/find"] > b"#),
            ("see /list?lamps now", "see /list now"),
            (r#"button "Delete it?""#, r#"button "Delete it?""#),
            ("Is it hunter2? Yes", "Is it ••••? Yes"),
        ] {
            assert_eq!(plain(text, &mask), fit);
        }
    }

    #[test]
    fn typed_words_are_hidden_in_any_case_and_old_ones_are_forgotten() {
        let mut typed = Typed::default();
        typed.note("Zoë Quill, 12 Elm Road");
        assert_eq!(typed.hide_in("Saved ZOË quill (12), Elmwood"), "Saved •••• •••• (12), Elmwood");
        typed.note(&"other ".repeat(super::MAX_TYPED_WORDS));
        assert_eq!(typed.hide_in("Quill"), "Quill");
    }
}
