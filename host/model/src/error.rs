//! An error: a stable code, a [`Message`] with what happened and what to do next, and a fixed cause for the operator.

use crate::{Message, Reader};

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::EnumString, strum::IntoStaticStr)]
#[strum(serialize_all = "SCREAMING_SNAKE_CASE")]
pub enum Code {
    InvalidArgument,
    BrowserUnavailable,
    NoFreeSlot,
    NoSuchTab,
    NavigationFailed,
    TargetNotFound,
    TargetNotUnique,
    StaleRef,
    StaleObservation,
    NotActionable,
    NotCommitted,
    DialogOpen,
    Timeout,
    PageUnresponsive,
    Paused,
    Stopped,
    ApprovalPending,
    ApprovalDenied,
    ApprovalUnavailable,
    ReadOnly,
    Unattended,
    OriginBlocked,
    PathBlocked,
    SecretUnavailable,
    TooLarge,
    Unsupported,
    Disabled,
}

impl Code {
    pub fn name(self) -> &'static str {
        self.into()
    }

    pub fn named(name: &str) -> Option<Self> {
        name.parse().ok()
    }

    pub fn because(self, message: impl Into<Message>) -> Error {
        Error { code: self, message: message.into(), heading: "", listing: Vec::new(), own_cause: None }
    }

    /// The [cause](Error::cause) of an error that has none of its own. It must be true of every error with this code.
    fn cause(self) -> &'static str {
        match self {
            Self::InvalidArgument => "the request was not valid",
            Self::BrowserUnavailable => "the browser has gone, or could not be reached",
            Self::NoFreeSlot => "every slot was taken",
            Self::NoSuchTab => "the tab has been closed, or was never open",
            Self::NavigationFailed => "the page could not be loaded",
            Self::TargetNotFound => "nothing on the page matched",
            Self::TargetNotUnique => "several elements matched",
            Self::StaleRef => "the element had changed or gone since the agent saw it",
            Self::StaleObservation => "the page had changed since the agent saw it",
            Self::NotActionable => "the element could not be used in that way",
            Self::NotCommitted => "the page did not keep the input",
            Self::DialogOpen => "a dialog was open",
            Self::Timeout => "the time ran out",
            Self::PageUnresponsive => "the page did not answer",
            Self::Paused => "the agent was paused",
            Self::Stopped => "a person had stopped the agent",
            Self::ApprovalPending => "nobody had answered yet",
            Self::ApprovalDenied => "no approval held for it",
            Self::ApprovalUnavailable => "it needed an approval, and nobody could be asked",
            Self::ReadOnly => "it would write, and the mode is read-only",
            Self::Unattended => "it needed a person, and none could be reached",
            Self::OriginBlocked => "the rules do not allow that address",
            Self::PathBlocked => "the file is missing, or outside the allowed folders",
            Self::SecretUnavailable => "the secret is missing, or may not go there",
            Self::TooLarge => "it was too large",
            Self::Unsupported => "pillion could not do that here",
            Self::Disabled => "the settings or pillion's own rules forbid it",
        }
    }

    /// Whether a look at the page could explain it.
    pub fn is_of_the_page(self) -> bool {
        use Code::*;
        matches!(
            self,
            NavigationFailed | TargetNotFound | TargetNotUnique | StaleRef | NotActionable | NotCommitted | Timeout
        )
    }

    /// Whether it is about one element or value, so that work on others can go on.
    pub fn is_of_the_element(self) -> bool {
        use Code::*;
        matches!(self, InvalidArgument | TargetNotFound | TargetNotUnique | StaleRef | NotActionable | NotCommitted)
            || matches!(self, PathBlocked | SecretUnavailable | Unsupported | Disabled)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, derive_more::Display)]
#[display("{}: {}", code.name(), self.for_agent())]
pub struct Error {
    pub code: Code,
    pub message: Message,
    /// Leads to the listing, so it comes after all else that an agent reads.
    pub heading: &'static str,
    /// Lines of page content that go with the message, such as the candidates for a target.
    pub listing: Vec<String>,
    /// A closer [cause](Self::cause) than its code gives.
    pub own_cause: Option<&'static str>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Gives an error the methods that add to its message.
macro_rules! forward {
    ($($name:ident: $bound:path),*) => {$(
        #[doc = concat!("See [`Message::", stringify!($name), "`].")]
        #[must_use]
        pub fn $name(self, text: impl $bound) -> Self {
            Self { message: self.message.$name(text), ..self }
        }
    )*};
}

impl Error {
    pub fn paused() -> Self {
        Code::Paused
            .because("The user has taken over, and you cannot see or act meanwhile.")
            .hint("Call browser_wait_for_user, which returns when they press Hand back.")
    }

    pub fn stopped() -> Self {
        Code::Stopped.because("The user has stopped your work in the browser.").hint(
            "Do not retry: tell them, and go on only once they have pressed Allow again in the pill or the extension's \
             popup, or have restarted pillion.",
        )
    }

    pub fn outside() -> Self {
        Code::OriginBlocked
            .because("The tab shows a page outside the allowed origins, so you can neither see it nor act on it.")
            .hint("Navigate by url to an allowed one, or ask the user to go back.")
    }

    forward!(and: Into<Message>, after: AsRef<str>, hint: Into<String>, retry_hint: Into<String>);
    forward!(user_should: Into<String>, user_can: Into<String>);

    #[must_use]
    pub fn nothing_done(self) -> Self {
        Self { message: self.message.nothing_done(), ..self }
    }

    /// What went wrong, for the logs and the operator. The message will not do: it advises the agent, and may quote what
    /// was typed. A cause is a fixed text, so it can quote nothing.
    pub fn cause(&self) -> &'static str {
        self.own_cause.unwrap_or(self.code.cause())
    }

    #[must_use]
    pub fn caused_by(self, cause: &'static str) -> Self {
        Self { own_cause: Some(cause), ..self }
    }

    #[must_use]
    pub fn listing(self, listing: Vec<String>) -> Self {
        Self { listing, ..self }
    }

    #[must_use]
    pub fn listing_under(self, heading: &'static str, listing: Vec<String>) -> Self {
        Self { heading, listing, ..self }
    }

    /// All but its code and its listing.
    pub fn words_for(&self, reader: Reader) -> String {
        let words = self.message.words_for(reader);
        if self.heading.is_empty() { words } else { format!("{words} {}", self.heading) }
    }

    pub fn for_agent(&self) -> String {
        self.words_for(Reader::Agent)
    }
}

impl std::error::Error for Error {}
