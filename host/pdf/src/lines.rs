//! Giving a paragraph back its line breaks.
//!
//! The library joins evenly spaced lines into one paragraph. That suits prose, but it also runs the rows of a statement
//! together, and a query would then give them all.

use std::collections::HashSet;

const MAX_WORDS_IN_LINE: usize = 60;

/// The lines that a page prints, without their white space.
pub struct PrintedLines(HashSet<String>);

impl PrintedLines {
    pub fn new(lines: impl IntoIterator<Item = String>) -> Self {
        Self(lines.into_iter().map(|line| line.split_whitespace().collect()).collect())
    }

    /// How many of `words` make up the longest printed line that they start with.
    fn starting(&self, words: &[&str]) -> Option<usize> {
        let (mut start, mut longest) = (String::new(), None);
        for (at, word) in words.iter().take(MAX_WORDS_IN_LINE).enumerate() {
            start += word;
            if self.0.contains(&start) {
                longest = Some(at + 1);
            }
        }
        longest
    }

    /// Words that match no printed line, as around a word that was hyphenated, stay together.
    pub fn break_up(&self, paragraph: &str) -> String {
        let words: Vec<_> = paragraph.split_whitespace().collect();
        let mut lines = Vec::new();
        let (mut done, mut at) = (0, 0);
        while at < words.len() {
            let Some(length) = self.starting(&words[at..]) else {
                at += 1;
                continue;
            };
            // A single word before a line is its bullet or its number.
            if at - done > 1 {
                lines.push(words[done..at].join(" "));
                done = at;
            }
            at += length;
            lines.push(words[done..at].join(" "));
            done = at;
        }
        if done < at {
            lines.push(words[done..].join(" "));
        }
        lines.join("\n")
    }
}

#[test]
fn a_paragraph_breaks_where_the_page_does() {
    let printed = ["Tea  3.00", "Tea", "Cake 4.50", "a long hyphen-", "ated word"].map(String::from);
    for (paragraph, wanted) in [
        ("Tea 3.00 Cake 4.50 Tea", "Tea 3.00\nCake 4.50\nTea"),
        ("Tea a long hyphenated word Cake 4.50", "Tea\na long hyphenated word\nCake 4.50"),
        ("• Cake 4.50", "• Cake 4.50"),
        ("Nothing known", "Nothing known"),
    ] {
        assert_eq!(PrintedLines::new(printed.clone()).break_up(paragraph), wanted);
    }
}
