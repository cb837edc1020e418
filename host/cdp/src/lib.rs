//! The Chrome DevTools Protocol engine. It knows nothing of policy or MCP.
//!
//! The engine speaks to a broker, through a [`Link`], and cannot tell where that broker runs: in the extension, or in
//! this process over a browser's [`pipe`] (see [`direct`]).

mod console;
pub mod direct;
mod discovery;
mod events;
mod input;
mod link;
mod network;
mod operator;
pub mod pipe;
mod scripts;
pub mod share;
mod tab;
mod upload;

pub use link::{Happening, Identity, Link, Listener};
pub use pillion_broker::gesture::AGENT_TWIST;
