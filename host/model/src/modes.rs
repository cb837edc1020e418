//! The kinds of risk, and which of them each mode asks about.

use serde::Deserialize;

use crate::WriteKind;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Mode {
    ReadOnly,
    Manual,
    #[default]
    Supervised,
    Auto,
    FullAuto,
}

/// From the least to the gravest, so that of two signs the greater holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    /// Going to a page, or dismissing a dialog.
    #[default]
    None,
    /// A click, a key or a text that commits nothing.
    Routine,
    /// A write that no form has sent, as when a switch acts at once.
    Change,
    Submit,
    Upload,
    Send,
    /// Sending a form again, which may have been of any kind.
    Resend,
    /// Calling a page's own tool that the page marks as having grave consequences.
    Consequential,
    /// A script that may change the page, and so do whatever a click could.
    Script,
    /// Going to origins that the agent had given up.
    Widen,
    /// Getting a grant.
    Permission,
    /// Reading a form's profile from a file outside the folders that the person has named.
    Profile,
    /// Taking text from one site to another.
    Copy,
    Delete,
    Pay,
}

impl Mode {
    pub fn name(self) -> &'static str {
        self.into()
    }

    /// The mode to suggest where nobody can be asked about `risk`.
    pub fn unattended_for(risk: Risk) -> Self {
        if Self::Auto.asks(risk) { Self::FullAuto } else { Self::Auto }
    }

    pub fn asks(self, risk: Risk) -> bool {
        match self {
            Self::Manual => risk >= Risk::Routine,
            Self::Supervised | Self::ReadOnly => risk >= Risk::Change,
            Self::Auto => risk >= Risk::Resend,
            Self::FullAuto => false,
        }
    }

    /// Whether it says no in the place of a question.
    pub fn refuses(self, risk: Risk) -> bool {
        self == Self::ReadOnly
            && (risk.kind().is_some()
                || matches!(risk, Risk::Resend | Risk::Consequential | Risk::Script | Risk::Permission))
    }

    pub fn holds_writes(self) -> bool {
        self != Self::FullAuto
    }
}

impl WriteKind {
    pub fn risk(self) -> Risk {
        match self {
            Self::Change => Risk::Change,
            Self::Submit => Risk::Submit,
            Self::Upload => Risk::Upload,
            Self::Send => Risk::Send,
            Self::Delete => Risk::Delete,
            Self::Pay => Risk::Pay,
        }
    }
}

impl Risk {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The kind of write that a planned action with this risk is, if it is one.
    pub fn kind(self) -> Option<WriteKind> {
        WriteKind::ALL.into_iter().find(|kind| kind.risk() == self)
    }

    /// Completes "The agent wants to".
    pub fn verb(self) -> &'static str {
        match self {
            Self::None | Self::Routine => "take a step",
            Self::Change => "change something",
            Self::Submit => "submit",
            Self::Upload => "upload your files",
            Self::Send => "send",
            Self::Resend => "send a form again",
            Self::Consequential => "do something that the page calls weighty",
            Self::Script => "run a script",
            Self::Widen => "reach more sites",
            Self::Permission => "work without asking",
            Self::Profile => "fill a page from a file of yours",
            Self::Copy => "take text to another site",
            Self::Delete => "delete",
            Self::Pay => "pay",
        }
    }
}
