//! What an action wrote, and what came of it.
//!
//! Two pure functions decide, each by a list of named rules:
//!
//! - [`classify`] takes one [`SiteRequest`] as it leaves, and tells a write from a read, from telemetry and from what the page
//!   sends by itself. A request that cannot be told from a write is a write.
//! - [`assess`] takes the [`Evidence`] of one action, and gives an [`Assessment`]. An outcome with no evidence is unknown.

mod addresses;
mod answer;
mod assess;
mod classify;
mod evidence;
mod graphql;
mod judge;
mod kind;
mod page_after;
mod payload;
mod prose;
mod reason;
mod request;

pub use addresses::is_sign_in_address;
pub use assess::{Assessment, assess};
pub use classify::{Class, Classification, classify};
pub use evidence::{
    Delivery, Evidence, Exchange, Expectation, FeedbackKind, FormState, PageAfter, PageNotice, SignIn, SiteResponse,
};
pub use kind::{WriteKind, kind_of, kind_of_visit};
pub use payload::Payload;
pub use pillion_wire::Sender;
pub use prose::{NamedValue, entries_of, is_weighty};
pub use reason::Reason;
pub use request::{Precedent, SiteRequest, Timing};
