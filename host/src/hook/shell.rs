//! Splitting a shell's command line into its simple commands. Nothing is expanded.

use std::iter::Peekable;
use std::str::Chars;

#[derive(Default)]
struct Splitter {
    commands: Vec<Vec<String>>,
    words: Vec<String>,
    word: Option<String>,
    /// The lines that will end here-documents.
    ends: Vec<String>,
    expects_end: bool,
}

impl Splitter {
    fn end_word(&mut self) {
        let Some(word) = self.word.take() else { return };
        if std::mem::take(&mut self.expects_end) {
            self.ends.push(word.trim_start_matches('-').into())
        } else {
            self.words.push(word)
        }
    }

    fn end_command(&mut self) {
        self.end_word();
        self.commands.extend(Some(std::mem::take(&mut self.words)).filter(|words| !words.is_empty()));
    }
}

fn take_line(chars: &mut Peekable<Chars>) -> String {
    chars.by_ref().take_while(|&next| next != '\n').collect()
}

fn skip_to_line(chars: &mut Peekable<Chars>, end: &str) {
    while chars.peek().is_some() && take_line(chars).trim() != end {}
}

/// Passes over `(cat <<'END' … END`, whose text may hold any quotes.
fn skip_quoted_document(chars: &mut Peekable<Chars>) {
    let start = take_line(chars);
    skip_to_line(chars, start.trim_start_matches("(cat <<").trim_matches(['-', ' ', '\'', '"']));
}

/// The words of each command, without their quotes. Comments and here-documents are left out.
pub fn commands(line: &str) -> Vec<Vec<String>> {
    let (mut splitter, mut chars) = (Splitter::default(), line.chars().peekable());
    while let Some(c) = chars.next() {
        match c {
            '\'' | '"' => {
                let word = splitter.word.get_or_insert_default();
                while let Some(inner) = chars.next().filter(|&inner| inner != c) {
                    if inner == '$' && c == '"' && chars.clone().take(7).eq("(cat <<".chars()) {
                        skip_quoted_document(&mut chars);
                    }
                    word.push(chars.next_if(|&next| inner == '\\' && c == '"' && next == '"').unwrap_or(inner));
                }
            }
            '\\' => splitter.word.get_or_insert_default().extend(chars.next().filter(|&next| next != '\n')),
            '#' if splitter.word.is_none() => while chars.next_if(|&next| next != '\n').is_some() {},
            '<' if chars.next_if_eq(&'<').is_some() => {
                splitter.end_word();
                splitter.expects_end = chars.next_if_eq(&'<').is_none();
            }
            // A substitution that a word goes on after, as in `$(pwd)/a.html`, is part of that word.
            '$' if chars.peek() == Some(&'(') && chars.clone().skip_while(|&next| next != ')').nth(1) == Some('/') => {
                chars.find(|&next| next == ')');
                splitter.word.get_or_insert_default();
            }
            ';' | '&' | '|' | '(' | ')' | '`' => splitter.end_command(),
            '\n' => {
                splitter.end_command();
                for end in std::mem::take(&mut splitter.ends) {
                    skip_to_line(&mut chars, &end);
                }
            }
            c if c.is_whitespace() => splitter.end_word(),
            c => splitter.word.get_or_insert_default().push(c),
        }
    }
    splitter.end_command();
    splitter.commands
}
