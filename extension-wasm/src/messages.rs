//! What the worker and the extension's own pages say to each other.

use pillion_broker::person::questions::PersonsReply;
use pillion_broker::{PillPress, Scope};
use pillion_wire::{AgentView, Control, GrantView, TabId};
use serde::{Deserialize, Serialize};

/// The name of the popup's port. A pill's port is named by its nonce. A pill sends a
/// [`FromPill`], and gets an `Option<PillView>`, in which `None` says that the tab is no agent's now.
pub const POPUP_PORT: &str = "popup";

#[derive(Debug, Serialize, Deserialize)]
pub enum FromPill {
    Press(PillPress),
    /// A report of the guard in the page around the pill, as JSON.
    Relayed(String),
}

/// From the popup.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum PopupRequest {
    Control { scope: Scope, control: Control },
    Reply { tab: TabId, reply: PersonsReply, note: String },
    Revoke { grant: String },
    Give { tab: TabId, agent: u32 },
    Show { tab: TabId },
    Record { tab: TabId, url: String, name: String },
    SaveRecording,
    DiscardRecording,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum RecordingView {
    Running(TabId),
    /// With what came of it: a title, and more lines.
    Ended(Vec<String>),
}

/// To the popup, and to the welcome page, which reads `trouble`.
#[derive(Debug, Serialize, Deserialize)]
pub struct Overview {
    /// Why no agent can reach this browser, and what to do about it.
    pub trouble: Option<String>,
    pub agents: Vec<AgentView>,
    /// The error is a sentence.
    pub grants: Result<Vec<GrantView>, String>,
    pub recording: Option<RecordingView>,
}
