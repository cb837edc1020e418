//! What every command shares when it talks to the person at a terminal.

use std::io::{IsTerminal, Write, stderr, stdin, stdout};

/// A mistake in the command or in a file that it names. The exit status is then 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// An agent's error, for the person at a terminal.
pub fn plainly(error: pillion_model::Error) -> anyhow::Error {
    anyhow::anyhow!(error.message.for_terminal())
}

/// A reader such as `head` may stop listening, which is no failure.
pub fn print_all(text: impl AsRef<[u8]>) {
    _ = stdout().write_all(text.as_ref());
}

/// Whether a person can be asked.
pub fn has_terminal() -> bool {
    stdin().is_terminal() && stderr().is_terminal()
}

/// `None` if there is no terminal, or its input has ended.
fn answer_to(question: &str, choices: &str) -> Option<String> {
    if !has_terminal() {
        return None;
    }
    eprint!("{question} {choices} ");
    let mut answer = String::new();
    stdin().read_line(&mut answer).is_ok_and(|length| length > 0).then(|| answer.trim().to_lowercase())
}

/// Without a terminal the answer is no.
pub fn ask_yes_or_no(question: &str) -> bool {
    matches!(answer_to(question, "[y/N]").as_deref(), Some("y" | "yes"))
}

/// As [`ask_yes_or_no`], but Enter alone says yes.
pub fn offer(question: &str) -> bool {
    matches!(answer_to(question, "[Y/n]").as_deref(), Some("" | "y" | "yes"))
}
