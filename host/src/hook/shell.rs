//! Splitting a shell's command line into its simple commands. Nothing is expanded.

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

/// The words of each command, without their quotes. Comments and here-documents are left out.
pub fn commands(line: &str) -> Vec<Vec<String>> {
    let (mut splitter, mut chars) = (Splitter::default(), line.chars().peekable());
    while let Some(c) = chars.next() {
        match c {
            '\'' | '"' => {
                let word = splitter.word.get_or_insert_default();
                while let Some(inner) = chars.next().filter(|&inner| inner != c) {
                    word.push(chars.next_if(|&next| inner == '\\' && c == '"' && next == '"').unwrap_or(inner));
                }
            }
            '\\' => splitter.word.get_or_insert_default().extend(chars.next().filter(|&next| next != '\n')),
            '#' if splitter.word.is_none() => while chars.next_if(|&next| next != '\n').is_some() {},
            '<' if chars.next_if_eq(&'<').is_some() => {
                splitter.end_word();
                splitter.expects_end = chars.next_if_eq(&'<').is_none();
            }
            ';' | '&' | '|' | '(' | ')' | '`' => splitter.end_command(),
            '\n' => {
                splitter.end_command();
                for end in std::mem::take(&mut splitter.ends) {
                    while chars.peek().is_some()
                        && chars.by_ref().take_while(|&next| next != '\n').collect::<String>().trim() != end
                    {
                    }
                }
            }
            c if c.is_whitespace() => splitter.end_word(),
            c => splitter.word.get_or_insert_default().push(c),
        }
    }
    splitter.end_command();
    splitter.commands
}
