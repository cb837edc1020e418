//! The ways to a browser. Each gives a [`Link`] and keeps it served, so that nothing above needs to know the way.

pub mod attach;
pub mod extension;
mod file_transfer;
pub mod managed;
pub mod remote;
mod webdriver;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use pillion_cdp::Link;
use pillion_wire::BrowserProfile;
use tokio::task::JoinHandle;

use crate::{Logins, Screen, SlotHold};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place {
    /// The person's own browser, through the extension.
    Profile(BrowserProfile),
    /// The person's own browser, through its debugging port.
    Attached {
        name: String,
        user_data: PathBuf,
    },
    Slot {
        number: u32,
        screen: Screen,
        logins: Logins,
    },
    /// By its address, which has no credentials.
    Remote(String),
}

pub struct Route {
    pub place: Place,
    pub link: Arc<Link>,
    /// Ends once the link has ended, and the browser is left or closed.
    pub task: JoinHandle<()>,
    pub slot_hold: Option<SlotHold>,
    /// The process id of a browser on the person's screen.
    pub on_screen: Option<u32>,
}

impl Place {
    /// Whether a person can see its pill.
    pub fn has_window(&self) -> bool {
        matches!(self, Self::Profile(_) | Self::Attached { .. } | Self::Slot { screen: Screen::Headed, .. })
    }

    /// Whether it is the person's own browser.
    pub fn is_personal(&self) -> bool {
        matches!(self, Self::Profile(_) | Self::Attached { .. })
    }

    pub fn slot(&self) -> Option<u32> {
        if let Self::Slot { number, .. } = self { Some(*number) } else { None }
    }

    /// For the person, who sees a slot's number beside it.
    pub fn short_name(&self) -> String {
        match self {
            Self::Profile(profile) => format!("Your {}", profile.browser),
            Self::Attached { name, .. } => format!("Your {name}"),
            Self::Slot { screen, .. } => screen.to_string(),
            Self::Remote(_) => "Remote browser".into(),
        }
    }

    /// Whether the browser has files of its own, and none of ours.
    pub fn is_remote(&self) -> bool {
        matches!(self, Self::Remote(_))
    }

    /// As the setting `via` names it.
    pub fn via(&self) -> &'static str {
        match self {
            Self::Profile(_) => "extension",
            Self::Attached { .. } => "attach",
            Self::Slot { .. } => "managed",
            Self::Remote(_) => "remote",
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Profile(profile) => write!(f, "the user's {}", extension::describe(profile)),
            Self::Attached { name, .. } => write!(f, "the user's {name} (attached)"),
            Self::Slot { number, screen, logins } => write!(f, "slot {number} ({screen}, with {logins})"),
            Self::Remote(address) => write!(f, "the remote browser at {address}"),
        }
    }
}
