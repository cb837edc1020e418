//! The reasons for an outcome. Each is the name of one rule of [`assess`](super::assess).

use crate::Outcome;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Reason {
    #[default]
    NothingSent,
    Validation,
    /// The page showed an error, and sent nothing.
    HeldBack,
    Blocked,
    Dropped,
    Mocked,
    BlockedByOther,
    Unreachable,

    Answered,

    ErrorStatus,
    ErrorInAnswer,
    SignedOut,
    FormHasErrors,
    ErrorShown,

    NoAnswerYet,
    AnswerLost,
    Gateway,
    Moved,
    NextPageFailed,
    WorkerAnswered,
    UnclearAnswer,
    Partly,
    TooMany,

    NoAnswerOnSocket,
    OnlyOtherSites,
    OnlyRoutine,
    OnlyChecked,
    LacksValues,
    NewTab,
    DialogOpen,
    PageUnread,
    AsksToConfirm,
    AsksForPassword,
    FormCameBack,
    SignOfTrouble,
}

impl Reason {
    pub fn outcome(self) -> Outcome {
        match self {
            Self::NothingSent
            | Self::Validation
            | Self::HeldBack
            | Self::Blocked
            | Self::Dropped
            | Self::Mocked
            | Self::BlockedByOther
            | Self::Unreachable => Outcome::NotSent,
            Self::Answered => Outcome::Accepted,
            Self::ErrorStatus | Self::ErrorInAnswer | Self::SignedOut | Self::FormHasErrors | Self::ErrorShown => {
                Outcome::Rejected
            }
            _ => Outcome::Unknown,
        }
    }

    /// Whether the doubt is about what the server got or did. A page that shows thanks at once cannot remove it.
    pub fn is_doubt_of_delivery(self) -> bool {
        matches!(
            self,
            Self::NoAnswerYet
                | Self::AnswerLost
                | Self::Gateway
                | Self::Moved
                | Self::NextPageFailed
                | Self::WorkerAnswered
                | Self::Partly
        )
    }

    /// Whether the outcome may yet become known.
    pub fn is_open(self) -> bool {
        matches!(self, Self::NoAnswerYet | Self::NoAnswerOnSocket | Self::DialogOpen)
    }

    /// In words that fit behind a request. Empty where the status says it all.
    pub fn words(self) -> &'static str {
        match self {
            Self::NothingSent => "no request was seen",
            Self::Validation => "the browser's validation held the form back",
            Self::HeldBack => "the page shows an error, and no request was seen",
            Self::Blocked => "blocked by the origin rules",
            Self::Dropped => "it was not allowed, and was dropped in the browser",
            Self::Mocked => "your mock took it, and the site never got it",
            Self::BlockedByOther => "blocked by the browser or an extension, such as an ad blocker",
            Self::Unreachable => "it failed before it reached the server",
            Self::Answered | Self::ErrorStatus => "",
            Self::ErrorInAnswer => "the answer holds an error",
            Self::SignedOut => "the site asks for a sign-in",
            Self::FormHasErrors => "the form came back with errors",
            Self::ErrorShown => "the page shows an error",
            Self::NoAnswerYet => "no answer yet",
            Self::AnswerLost => "it failed with no answer, and may have arrived",
            Self::Gateway => "a gateway got no answer from the server behind it",
            Self::Moved => "the address has moved, and the browser dropped the data on the way",
            Self::NextPageFailed => "it was redirected to a page that failed",
            Self::WorkerAnswered => "the site's service worker answered in the server's place",
            Self::UnclearAnswer => "the answer may hold an error",
            Self::Partly => "it did not get through, though another write did",
            Self::TooMany => "the page made too many requests to follow them all",
            Self::NoAnswerOnSocket => "no message on the socket is known to answer it",
            Self::OnlyOtherSites => "it went to another site, and may be a tracker's",
            Self::OnlyRoutine => "it is like those that the page makes by itself",
            Self::OnlyChecked => "it may only have checked the form",
            Self::LacksValues => "the form is still there, and the request did not hold its values",
            Self::NewTab => "it went to a new tab",
            Self::DialogOpen => "a dialog is open",
            Self::PageUnread => "the page that came could not be read",
            Self::AsksToConfirm => "the page asks for a further step",
            Self::AsksForPassword => "the page asks for a password",
            Self::FormCameBack => "the form came back with no sign that it was taken",
            Self::SignOfTrouble => "the page shows a sign of trouble",
        }
    }
}
