//! The Chrome DevTools Protocol engine. It knows nothing of policy or MCP.
//!
//! The engine speaks to a broker, through a [`Link`], and cannot tell where that broker runs: in the extension, or in
//! this process over a browser's [`pipe`] (see [`direct`]).

pub mod direct;
mod engine;
pub mod pipe;
pub mod share;

pub use engine::link::{Happening, Identity, Link, Listener};
pub use pillion_broker::person::input_marks::AGENT_TWIST;
