//! pillion's values, and the rules that need no browser.
//!
//! - A [`Target`] names an element, a [`Node`] is a line of a snapshot, and [`diff`] compares two snapshots.
//! - [`risk`] judges an action by the words of its control, before it is done.
//! - [`classify`] tells a write from other requests, and [`assess`] says what came of one.
//! - [`WriteGate`] decides whether a held write goes, by the mode, the person's answers and [`grants`].
//! - [`phrases`] matches text against lists of words, for these rules and for forms.
//! - [`Mask`], [`credentials`] and [`TrafficMask`] keep secrets out of text.
//! - An [`Error`] has a [`Code`] and a [`Message`].
//!
//! Nothing here does I/O, so its tests are tables.

pub mod address;
mod copies;
pub mod credentials;
mod decision;
mod decodings;
pub mod diff;
mod element;
mod error;
mod escapes;
mod gate;
pub mod grants;
mod keys;
mod mask;
mod message;
mod modes;
pub mod node;
pub mod origins;
mod outcome;
mod phrases;
pub mod range;
mod refs;
pub mod risk;
pub mod table;
mod target;
pub mod text;
mod traffic_mask;
mod vocabulary;
pub mod writes;

pub use address::{Address, for_a_url};
pub use copies::{Memory, Outgoing};
pub use credentials::{
    for_the_record, hide_in_address, hide_in_log, hide_in_prose, hide_in_title, is_address_as_title,
    is_credential_name, replace_in_address, server_only,
};
pub use decision::{Decider, Decision};
pub use diff::Change;
pub use element::ElementTraits;
pub use error::{Code, Error, Result};
pub use gate::{ActionId, Attempt, By, Refusals, Ruling, WriteGate};
pub use grants::{Claim, Grant, Grantee, Time, parse_kinds};
pub use keys::{Chord, Key, Modifier};
pub use mask::{MASK, Mask};
pub use message::{Message, Reader};
pub use node::{Handle, Node};
pub use origins::{parse_pattern, site_of, spans_owners};
pub use outcome::{Outcome, Summary};
pub use phrases::{Phrases, is_listed, space_out_code, split_words};
pub use range::in_range;
pub use refs::{Counter, GRACE, MAX_REFS, Refs};
pub use risk::{ContextField, ControlContext, Mode, Risk};
pub use table::{Gathering, Part, Table, TableRow};
pub use target::{Query, QueryKind, Target};
pub use text::{brief, essence, legible, nearest, on_one_line, quote, shorten};
pub use traffic_mask::TrafficMask;
pub use writes::{
    Assessment, Class, Delivery, Evidence, Exchange, Expectation, FeedbackKind, FormState, NamedValue, PageAfter,
    PageNotice, Payload, Precedent, Reason, Sender, SignIn, SiteRequest, SiteResponse, Timing, WriteKind, assess,
    classify, entries_of, is_sign_in_address, is_weighty, kind_of,
};
