//! The ways to a browser. Each gives a [`Link`] and keeps it served, so that nothing above needs to know the way.

pub mod extension;
pub mod managed;

use std::fmt;
use std::sync::Arc;

use pillion_cdp::Link;
use pillion_wire::native::Profile;
use tokio::task::JoinHandle;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Place {
    /// The person's own browser.
    Profile(Profile),
    Slot {
        number: u32,
        headed: bool,
    },
}

pub struct Route {
    pub place: Place,
    pub link: Arc<Link>,
    /// Ends once the link has ended and all that the route held is released.
    pub task: JoinHandle<()>,
}

impl Place {
    /// Whether a person can see its pill.
    pub fn has_window(&self) -> bool {
        !matches!(self, Self::Slot { headed: false, .. })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Profile(profile) => write!(f, "the user's {}", extension::describe(profile)),
            Self::Slot { number, headed } => {
                write!(
                    f,
                    "slot {number} ({}, with none of the user's logins)",
                    if *headed { "headed" } else { "headless" }
                )
            }
        }
    }
}
