//! pillion's values, and the rules that need no browser.
//!
//! - A [`target::Target`] names an element, a [`node::Node`] is a line of a snapshot, and [`diff`] compares two snapshots.
//! - [`risk`] judges an action by the words of its control, before it is done.
//! - [`writes::classify`] tells a write from other requests, and [`writes::assess`] says what came of one.
//! - [`gate::WriteGate`] decides whether a held write goes, by the mode, the person's answers and [`grants`].
//! - [`phrases`] matches text against lists of words, for these rules and for forms.
//! - [`mask::Mask`] and [`credentials`] keep secrets out of text.
//! - An [`Error`] has a [`Code`] and a [`Message`].
//!
//! Nothing here does I/O, so its tests are tables.

pub mod address;
pub mod copies;
pub mod credentials;
pub mod decision;
mod decodings;
pub mod diff;
pub mod error;
mod escapes;
pub mod gate;
pub mod grants;
pub mod keys;
pub mod mask;
pub mod message;
mod modes;
pub mod node;
pub mod origins;
pub mod outcome;
pub mod phrases;
pub mod range;
pub mod refs;
pub mod risk;
pub mod table;
pub mod target;
pub mod text;
mod vocabulary;
pub mod writes;

pub use error::{Code, Error, Result};
pub use message::Message;
