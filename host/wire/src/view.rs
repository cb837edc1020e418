//! What the pill, the popup and the badge show.

use serde::{Deserialize, Serialize};

use crate::TabId;
use crate::lease::{Control, Lease};

/// Ordered by how much the person needs to know of it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    Working,
    Stopped,
    Paused,
}

impl Tone {
    pub fn name(self) -> &'static str {
        match self {
            Self::Working => "working",
            Self::Stopped => "stopped",
            Self::Paused => "paused",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Button {
    pub control: Control,
    pub label: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PillView {
    pub tone: Tone,
    pub title: String,
    pub detail: String,
    pub buttons: Vec<Button>,
}

impl PillView {
    pub fn new(agent: &str, lease: Lease, activity: &str) -> Self {
        let (tone, title, detail) = match lease {
            Lease::Agent if activity.is_empty() => {
                (Tone::Working, format!("{agent} is working"), "Click or type to take over".into())
            }
            Lease::Agent => (Tone::Working, format!("{agent} is working"), activity.into()),
            Lease::Paused => (Tone::Paused, "You are driving".into(), format!("{agent} cannot see this tab")),
            Lease::Stopped { .. } => (Tone::Stopped, format!("{agent} is stopped"), "It cannot see or act".into()),
        };
        let buttons = lease.controls().iter().map(|&control| Button { control, label: control.label().into() });
        Self { tone, title, detail, buttons: buttons.collect() }
    }
}

/// One agent, as the popup lists it. `handle` names it in the popup's messages and is not its secret key.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AgentView {
    pub handle: u32,
    pub name: String,
    /// Stopped, or else paused if the agent as a whole or any tab of it is.
    pub lease: Lease,
    pub tabs: Vec<(TabId, PillView)>,
}
