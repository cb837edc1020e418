//! Drives a browser by the Chrome DevTools Protocol. It knows nothing of policy or MCP.
//!
//! - [`Link`] is a client's connection to a broker. It opens tabs, each a [`pillion_page::Engine`], and tells a
//!   [`Listener`] what happens in them. It cannot tell whether that broker runs in the extension or in this process.
//! - [`direct::run`] runs a broker in this process, over a [`Pipe`] to the browser.

pub mod direct;
mod engine;
mod pipe;

pub use direct::BrowserKind;
pub use engine::link::{FileTransfer, Identity, Link, Listener, TabEvent};
pub use pillion_broker::person::input_marks::AGENT_TWIST;
pub use pillion_page::scripts::{COLLECTOR, PLAIN_COLLECTOR};
pub use pipe::{Command, Incoming, MAX_MESSAGE, Pipe, Transport, UNSUPPORTED};
