//! What the pill, the popup and the badge show.

use serde::{Deserialize, Serialize};

use crate::{Control, Emulation, Lease, Overrides, Question, TabId};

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

/// What stands above the pill while the agent wants something of the person.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Panel {
    pub title: String,
    pub lines: Vec<String>,
    pub choice: Option<AnswerLabels>,
}

/// The labels for the answers to a question.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnswerLabels {
    pub question: u32,
    pub yes: String,
    pub no: String,
    pub offers: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct PillView {
    pub tone: Tone,
    pub title: String,
    pub detail: String,
    pub buttons: Vec<Button>,
    pub panel: Option<Panel>,
    /// Whether the button for pointing at an element is pressed. With `None` there is no such button.
    pub is_pointing: Option<bool>,
    /// Whether the viewport may be larger than the window, so that only its top left corner is sure to show.
    pub is_cornered: bool,
}

impl PillView {
    pub fn new(agent: &str, mode: &str, lease: Lease, activity: &str) -> Self {
        let (tone, title, detail) = match lease {
            Lease::Agent => {
                let activity = if activity.is_empty() { "Click or type to take over" } else { activity };
                let parts = [mode, activity].into_iter().filter(|part| !part.is_empty());
                (Tone::Working, format!("{agent} is working"), parts.collect::<Vec<_>>().join(" · "))
            }
            Lease::Paused => (Tone::Paused, "You are driving".into(), format!("{agent} cannot see this tab")),
            Lease::Stopped { .. } => (Tone::Stopped, format!("{agent} is stopped"), "It cannot see or act".into()),
        };
        let buttons = lease.controls().iter().map(|&control| Button { control, label: control.label().into() });
        Self { tone, title, detail, buttons: buttons.collect(), panel: None, is_pointing: None, is_cornered: false }
    }

    /// Says first of all that the page is not what it would be without the agent.
    pub fn show_overrides(&mut self, Overrides { mocks, emulation }: &Overrides) {
        if *emulation != Emulation::default() {
            self.detail.insert_str(0, if emulation.is_offline { "Offline · " } else { "Emulating · " });
        }
        if !mocks.is_empty() {
            self.detail.insert_str(0, "Mock active · ");
        }
        self.is_cornered = emulation.size.is_some();
    }

    pub fn show_pointing(&mut self) {
        (self.title, self.detail) = ("Click what you mean".into(), "Esc cancels".into());
        self.is_pointing = Some(true);
    }

    pub fn ask(&mut self, agent: &str, question: &Question) {
        let Question { id, title, lines, yes, no, offers, .. } = question.clone();
        let choice = Some(AnswerLabels { question: id, yes, no, offers });
        self.panel = Some(Panel { title: format!("{agent} {title}"), lines, choice });
    }

    /// Shows what the agent has handed the tab over for.
    pub fn request(&mut self, agent: &str, reason: &str) {
        self.panel =
            Some(Panel { title: format!("{agent} asks for your help"), lines: vec![reason.into()], choice: None });
        for button in self.buttons.iter_mut().filter(|button| button.control == Control::HandBack) {
            button.label = "Done".into();
        }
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
    /// The newest first.
    pub writes: Vec<WriteView>,
}

/// One of an agent's writes, in words.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct WriteView {
    /// The action that caused it.
    pub action: String,
    pub request: String,
    /// What came of it, and who allowed it.
    pub outcome: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct GrantView {
    pub id: String,
    pub origin: String,
    /// What it covers, for whom, and what is left of it.
    pub terms: String,
}
