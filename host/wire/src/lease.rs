//! Who holds a tab: the agent or the person.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lease {
    #[default]
    Agent,
    Paused,
    /// `paused` remembers that the person also took this tab, so that allowing the agent again elsewhere does not
    /// take it from them.
    Stopped {
        paused: bool,
    },
}

/// Something that the person does. A client can only give a tab up, which is a Pause.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    Pause,
    HandBack,
    Stop,
    Allow,
}

impl Control {
    pub fn label(self) -> &'static str {
        match self {
            Self::Pause => "Pause",
            Self::HandBack => "Hand back",
            Self::Stop => "Stop",
            Self::Allow => "Allow again",
        }
    }
}

impl Lease {
    #[must_use]
    pub fn after(self, control: Control) -> Self {
        match (self, control) {
            (Self::Agent, Control::Pause) | (Self::Stopped { paused: true }, Control::Allow) => Self::Paused,
            (Self::Paused, Control::HandBack) | (Self::Stopped { paused: false }, Control::Allow) => Self::Agent,
            (Self::Agent, Control::Stop) => Self::Stopped { paused: false },
            (Self::Paused, Control::Stop) | (Self::Stopped { .. }, Control::Pause) => Self::Stopped { paused: true },
            _ => self,
        }
    }

    pub fn is_agent(self) -> bool {
        self == Self::Agent
    }

    /// Whether it would be paused if it were not stopped.
    pub fn is_paused(self) -> bool {
        matches!(self, Self::Paused | Self::Stopped { paused: true })
    }

    pub fn is_stopped(self) -> bool {
        matches!(self, Self::Stopped { .. })
    }

    /// The controls to offer the person in this state.
    pub fn controls(self) -> &'static [Control] {
        match self {
            Self::Agent => &[Control::Pause, Control::Stop],
            Self::Paused => &[Control::HandBack, Control::Stop],
            Self::Stopped { .. } => &[Control::Allow],
        }
    }
}
