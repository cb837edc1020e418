//! What a client asks of the person, in the pill and the popup.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    /// An action on this page. The question goes when the page does.
    #[default]
    Action,
    /// Accepting the dialog that is open. The person may answer that dialog instead.
    Dialog,
    /// Allowing a site that was blocked. The agent works on meanwhile.
    Site,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Question {
    /// An answer counts only for the question with this number.
    pub id: u32,
    pub subject: Subject,
    pub title: String,
    /// What will happen, where, and with which values.
    pub lines: Vec<String>,
    pub yes: String,
    pub no: String,
    /// The labels of further buttons that approve and also grant more, such as for the whole task.
    pub offers: Vec<String>,
    /// The point of the viewport that the pill should keep clear of.
    pub near: Option<(f64, f64)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Yes,
    No,
    /// The page has gone, or the person has taken the tab.
    Void,
}

pub const MAX_NOTE_CHARS: usize = 500;

/// What the person has added to their answer.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct AnswerNote {
    /// With a yes: which of the question's [offers](Question::offers) they have taken.
    pub offer: Option<usize>,
    /// With a no: their words for the agent.
    pub note: String,
}
