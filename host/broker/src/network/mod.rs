//! Which requests may leave the browser, and what a client hears of them.

mod addresses;
pub(crate) mod closing_rules;
mod connections;
mod declarative;
mod origin_rules;
mod patterns;
mod paused_request;
mod pdfs;
pub(crate) mod timing;
pub(crate) mod traffic;

use std::collections::BTreeSet;

use pillion_wire::{Rules, TabId};

pub(crate) use self::addresses::LocalAnswers;
pub use self::patterns::interception;
pub use self::paused_request::PausedRequest;
pub use self::pdfs::BROWSER_SESSION;
pub(crate) use self::pdfs::{PdfInTransit, Pdfs};

/// What a driver must stop by its own means, since no tab's debugger sees it: a pop-up's first request, sockets, and
/// the requests of shared workers and of a page that closes.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct NetworkRules {
    pub rules: Rules,
    /// The hosts of the documents in the tabs that the agent holds.
    pub hosts: BTreeSet<String>,
    /// Whether one of those documents has no origin of its own.
    pub sandboxed: bool,
    /// The tabs that the agent holds, and whether the broker sees the requests of each.
    pub tabs: Vec<(TabId, bool)>,
}
