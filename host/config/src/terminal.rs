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

/// Without a terminal the answer is no.
pub fn ask_yes_or_no(question: &str) -> bool {
    if !(stdin().is_terminal() && stderr().is_terminal()) {
        return false;
    }
    eprint!("{question} [y/N] ");
    let mut answer = String::new();
    stdin().read_line(&mut answer).is_ok() && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}
