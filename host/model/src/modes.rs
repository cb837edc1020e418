//! The kinds of risk, and which of them each mode asks about.

use serde::Deserialize;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Mode {
    Manual,
    #[default]
    Supervised,
    Auto,
    FullAuto,
}

/// From the least to the gravest, so that of two signs the greater holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Risk {
    /// Going to a page, or dismissing a dialog.
    None,
    /// A click, a key or a text that commits nothing.
    Routine,
    Submit,
    Upload,
    Send,
    /// Sending a form again, which may have been of any kind.
    Resend,
    /// A script that may change the page, and so do whatever a click could.
    Script,
    /// Going to origins that the agent had given up.
    Widen,
    /// Reading a form's profile from a file outside the folders that the person has named.
    Profile,
    /// Taking text from one site to another.
    Copy,
    Delete,
    Pay,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Manual => "manual",
            Self::Supervised => "supervised",
            Self::Auto => "auto",
            Self::FullAuto => "full-auto",
        }
    }

    /// The mode to suggest where nobody can be asked about `risk`.
    pub fn unattended_for(risk: Risk) -> Self {
        if Self::Auto.asks(risk) { Self::FullAuto } else { Self::Auto }
    }

    pub fn asks(self, risk: Risk) -> bool {
        match self {
            Self::Manual => risk >= Risk::Routine,
            Self::Supervised => risk >= Risk::Submit,
            Self::Auto => risk >= Risk::Resend,
            Self::FullAuto => false,
        }
    }
}

impl Risk {
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// Completes "The agent wants to".
    pub fn verb(self) -> &'static str {
        match self {
            Self::None | Self::Routine => "take a step",
            Self::Submit => "submit",
            Self::Upload => "upload your files",
            Self::Send => "send",
            Self::Resend => "send a form again",
            Self::Script => "run a script",
            Self::Widen => "reach more sites",
            Self::Profile => "fill a page from a file of yours",
            Self::Copy => "take text to another site",
            Self::Delete => "delete",
            Self::Pay => "pay",
        }
    }
}
