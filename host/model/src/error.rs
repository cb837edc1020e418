//! Errors as the agent reads them: a stable code, what happened, and what to do next.

use std::fmt;

macro_rules! codes {
    ($($variant:ident = $name:literal,)*) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum Code { $($variant,)* }

        impl Code {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn named(name: &str) -> Option<Self> {
                match name { $($name => Some(Self::$variant),)* _ => None }
            }
        }
    };
}

codes! {
    InvalidArgument = "INVALID_ARGUMENT",
    BrowserUnavailable = "BROWSER_UNAVAILABLE",
    NoFreeSlot = "NO_FREE_SLOT",
    NoSuchTab = "NO_SUCH_TAB",
    NavigationFailed = "NAVIGATION_FAILED",
    TargetNotFound = "TARGET_NOT_FOUND",
    TargetNotUnique = "TARGET_NOT_UNIQUE",
    StaleRef = "STALE_REF",
    StaleObservation = "STALE_OBSERVATION",
    NotActionable = "NOT_ACTIONABLE",
    NotCommitted = "NOT_COMMITTED",
    DialogOpen = "DIALOG_OPEN",
    Timeout = "TIMEOUT",
    PageUnresponsive = "PAGE_UNRESPONSIVE",
    Paused = "PAUSED",
    Stopped = "STOPPED",
    ApprovalPending = "APPROVAL_PENDING",
    ApprovalDenied = "APPROVAL_DENIED",
    ApprovalUnavailable = "APPROVAL_UNAVAILABLE",
    Unattended = "UNATTENDED",
    OriginBlocked = "ORIGIN_BLOCKED",
    PathBlocked = "PATH_BLOCKED",
    SecretUnavailable = "SECRET_UNAVAILABLE",
    TooLarge = "TOO_LARGE",
    Unsupported = "UNSUPPORTED",
    Disabled = "DISABLED",
}

impl Code {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error { code: self, message: message.into(), listing: Vec::new() }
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

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Error {
    pub code: Code,
    pub message: String,
    /// Lines of page content that go with the message, such as the candidates for a target.
    pub listing: Vec<String>,
}

pub type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    pub fn paused() -> Self {
        Code::Paused.because(
            "The user has taken over, and you cannot see or act meanwhile. Call browser_wait_for_user, which returns \
             when they press Hand back.",
        )
    }

    pub fn stopped() -> Self {
        Code::Stopped.because(
            "The user has stopped your work in the browser. Do not retry: tell them, and go on only once they have \
             pressed Allow again in the pill or the extension's popup, or have restarted this MCP server.",
        )
    }

    pub fn outside() -> Self {
        Code::OriginBlocked.because(
            "The tab shows a page outside the allowed origins, so you can neither see it nor act on it. Navigate by url \
             to an allowed one, or ask the user to go back.",
        )
    }

    /// Adds a sentence to the message. One that leads to the listing stays last.
    #[must_use]
    pub fn and(mut self, more: impl fmt::Display) -> Self {
        let last =
            self.message.rfind(". ").filter(|_| self.message.ends_with(':')).map_or(self.message.len(), |at| at + 1);
        self.message.insert_str(last, &format!(" {more}"));
        self
    }

    #[must_use]
    pub fn listing(self, listing: Vec<String>) -> Self {
        Self { listing, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.code.name(), self.message)
    }
}

impl std::error::Error for Error {}
