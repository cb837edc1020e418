//! pillion's values and the pure logic on them. This crate knows nothing of I/O, browsers or MCP.

pub mod address;
pub mod copies;
pub mod credentials;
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
