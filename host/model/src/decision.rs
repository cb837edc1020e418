//! What was decided about an action or a write, and by whom. The audit trail has these names in lower case.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Decision {
    /// With no question.
    Allowed,
    /// With no question.
    Blocked,
    Approved,
    Denied,
    Pending,
    /// Nobody could be asked.
    Unavailable,
    /// The page changed, or the person took over, while the question was open.
    Void,
    Timeout,
    /// The agent went on to something else.
    Withdrawn,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Decider {
    Policy,
    Grant,
    /// The person, in the pill or the popup.
    User,
    Console,
    /// The person, through the MCP client. A void answer from there means that the client has not asked them.
    Client,
}
