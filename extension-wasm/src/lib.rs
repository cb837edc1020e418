//! The extension: its worker, the pill's frame and the toolbar popup. It knows nothing of MCP or policy.
//!
//! The worker is a driver for [`pillion_broker`], which holds the rules. What is left here is `chrome.*`.

mod chrome;
mod messages;
mod ui;
mod worker;
