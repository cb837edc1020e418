//! The extension, compiled to WASM. It knows nothing of MCP or policy.
//!
//! - `worker/` is the service worker. It holds a [`pillion_broker::Broker`], which makes the decisions. `feed`
//!   gives the broker each browser event and client request, and carries out its effects with `chrome.*`.
//! - `ui/` draws the pill's frame and the toolbar popup. They talk to the worker by the types in `messages.rs`.
//! - `chrome.rs` calls `chrome.*` with typed arguments and results.

mod chrome;
mod messages;
mod ui;
mod worker;
