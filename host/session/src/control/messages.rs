//! What the console and a server say to each other: one question and one answer on each connection. What the answers
//! hold goes on into the console's API, so keys may be added and none changed.

use serde::{Deserialize, Serialize};

use crate::audit::recent::LastAction;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Ask {
    /// For a list of [`AgentStatus`]. `watched` says that someone has the console's page open.
    Status {
        watched: bool,
    },
    AgentConnection {
        id: String,
        control: ControlKind,
        args: Args,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ControlKind {
    Navigate,
    Screenshot,
    Focus,
    Takeover,
    Resume,
    /// Resumes, but only from a handoff.
    Done,
    Approve,
    Deny,
    Input,
    /// The latest snapshot, and the list of screenshots.
    Detail,
    Picture(u32),
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Args {
    pub tab: Option<String>,
    pub url: Option<String>,
    /// If `url` is the tab's address as the console shows it, the whole address is meant.
    pub keep_query: bool,
    pub question: Option<String>,
    /// With an approval: which of the question's offers it takes, from 0.
    pub offer: Option<usize>,
    /// With a denial: the person's words for the agent.
    pub note: String,
    pub events: Vec<OperatorInput>,
    /// That of the frame on which the events were made.
    pub document: Option<u32>,
}

/// What the person does on the frame. Points are in the page's CSS pixels.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields)]
pub enum OperatorInput {
    Click { x: f64, y: f64, count: Option<u8> },
    Drag { x: f64, y: f64, to_x: f64, to_y: f64 },
    Scroll { x: f64, y: f64, by_x: f64, by_y: f64 },
    Key { key: String },
    Text { text: String },
    Back,
    Reload,
    Dialog { accept: bool, text: Option<String> },
}

/// Ordered by how much the person needs to know of it.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Approval,
    Handoff,
    Crashed,
    Paused,
    Working,
    #[default]
    Free,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct AgentStatus {
    pub slot: Option<u32>,
    /// None if no server speaks for it.
    pub id: Option<String>,
    pub state: State,
    pub holder: Option<AgentProcess>,
    pub mode: Option<String>,
    pub via: Option<String>,
    /// The browser, in a few words.
    pub place: Option<String>,
    pub has_window: bool,
    /// Whether it is in the person's own browser.
    pub personal: bool,
    pub stopped: bool,
    /// Whether its server has stopped answering. The rest is then as it last was.
    pub silent: bool,
    /// The one that needs the person, or else the agent's current one. `title` and `url` are its own.
    pub tab: Option<String>,
    pub title: Option<String>,
    pub url: Option<String>,
    pub tabs: Vec<TabView>,
    pub question: Option<QuestionView>,
    /// What the agent has handed over for.
    pub request: Option<String>,
    pub last_action: Option<LastAction>,
    pub batch: Option<BatchProgress>,
    /// Grows with each entry in the logs, and each screenshot.
    pub revision: u64,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AgentProcess {
    pub client: String,
    pub pid: u32,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TabView {
    pub id: String,
    pub title: String,
    pub url: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct QuestionView {
    /// No other question of any server has it, so an answer cannot go astray.
    pub id: String,
    pub title: String,
    pub lines: Vec<String>,
    pub yes: String,
    pub no: String,
    pub offers: Vec<String>,
}

/// Of one run of a batch, over all its slots.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct BatchProgress {
    pub total: usize,
    pub done: usize,
    pub failed: usize,
    pub skipped: usize,
    pub uncertain: usize,
    /// Left out while there is none.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub rejected: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
