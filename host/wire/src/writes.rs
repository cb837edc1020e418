//! What could write, while the broker holds it inside the browser.

use serde::{Deserialize, Serialize};

pub type WriteId = u32;

/// The status text of the redirect by which a parked request is sent on its way. No server has given that answer.
pub const RELEASED: &str = "Released by pillion";

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Sender {
    /// A form or a link. Its answer becomes the page.
    Navigation,
    #[default]
    Script,
    /// Nothing in the page waits for its answer.
    Beacon,
    Socket,
}

/// A request or a socket's message that goes nowhere until its client has given a [`Verdict`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct HeldWrite {
    pub id: WriteId,
    /// The id that `Network` events have for it. A page that has been left reports none.
    pub request_id: Option<String>,
    pub sender: Sender,
    pub method: String,
    pub url: String,
    /// `None` if it is large, or the browser does not show it.
    pub body: Option<String>,
    pub is_large: bool,
    pub is_authorized: bool,
    /// Whether a script of ours holds it, so that the browser knows nothing of it yet.
    pub is_in_script: bool,
    /// Whether that script runs in a worker.
    pub is_of_worker: bool,
    /// Whether it is of a worker that the person's own tabs use too.
    pub is_shared: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Go,
    /// The person is being asked. From now on it is dropped if anything but a `Go` ends the hold.
    Wait,
    Drop,
}

/// Whether a name in a query is that of a token against forgery. A link that has one may write, though it is a GET.
pub fn is_forgery_token(name: &str) -> bool {
    let name = name.to_lowercase();
    ["nonce", "csrf", "xsrf", "sesskey"].iter().any(|word| name.contains(word))
}

/// Whether these digits have the length and the checksum of a payment card's number.
pub fn is_card_number(digits: &[u32]) -> bool {
    let weigh = |(place, &digit): (usize, &u32)| if place % 2 == 1 { digit * 2 / 10 + digit * 2 % 10 } else { digit };
    (13..=19).contains(&digits.len()) && digits.iter().rev().enumerate().map(weigh).sum::<u32>() % 10 == 0
}
