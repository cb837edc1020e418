//! What came of an action's writes.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Nothing that could write has reached a server.
    NotSent,
    Accepted,
    Rejected,
    /// Something may have been written, and nothing proves it or rules it out.
    Unknown,
}

impl Outcome {
    pub fn words(self) -> &'static str {
        match self {
            Self::NotSent => "not sent",
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Unknown => "unknown",
        }
    }
}

/// An outcome as the audit trail keeps it. It holds no text that was typed, and none of the site's, which may echo that.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Summary {
    pub result: Outcome,
    /// The request that decided it, such as `POST https://example.com/orders`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request: Option<String>,
    /// Why, such as `HTTP 500` or `the form came back with errors`.
    pub cause: String,
}
