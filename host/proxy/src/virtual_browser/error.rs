//! Why a command has failed.

use pillion_model::{Code, Error};
use pillion_wire::Refusal;

/// Programs match on the text of these two errors, so it is the browser's own.
pub const NO_TARGET: &str = "No target with given id found";
pub const CLOSED: &str = "Target closed";

pub enum CallError {
    /// In the words of a real browser, which a program gets as they are.
    Browser(String),
    /// A program gets it with its code in front.
    Ours(Error),
}

impl From<&str> for CallError {
    fn from(words: &str) -> Self {
        Self::Browser(words.into())
    }
}

impl From<Error> for CallError {
    fn from(error: Error) -> Self {
        Self::Ours(error)
    }
}

impl From<CallError> for Error {
    fn from(error: CallError) -> Self {
        match error {
            CallError::Browser(words) if words == NO_TARGET || words == CLOSED => Code::NoSuchTab.because(words),
            CallError::Browser(words) => Code::BrowserUnavailable.because(words),
            CallError::Ours(error) => error,
        }
    }
}

impl From<Refusal> for CallError {
    fn from(refusal: Refusal) -> Self {
        Self::Ours(match refusal {
            Refusal::Browser(why) => return Self::Browser(why),
            Refusal::NoSuchTab => return CLOSED.into(),
            Refusal::Paused => Code::Paused.because("The user is driving this tab."),
            Refusal::Stopped => {
                Code::Stopped.because("The user has stopped this client. Only Allow again in the pill lifts that.")
            }
            Refusal::Outside => Code::OriginBlocked
                .because("The tab is on a site that the user's rules bar. Only Page.navigate can leave it."),
            Refusal::Forbidden(why) => Code::Disabled.because(format!("pillion refuses this: {why}.")),
            Refusal::TooLarge(why) => Code::TooLarge.because(why),
            Refusal::Unreachable(why) => {
                Code::Unsupported.because(format!("The browser keeps pillion out of this tab ({why})."))
            }
            Refusal::Interrupted => {
                Code::BrowserUnavailable.because("The link to the tab broke off. The command may have taken effect.")
            }
        })
    }
}
