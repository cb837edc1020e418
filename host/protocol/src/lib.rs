//! The part of the Chrome DevTools Protocol (CDP) that pillion uses. This crate does no I/O and builds for WASM.
//!
//! - [`Command`] and [`Event`] name each method once. The broker's filter matches on both with no catch-all arm, and
//!   so does BiDi's dispatch on `Command`. A new method therefore does not compile until they have decided on it.
//! - `params.rs` has the parameters and results that more than one crate reads or builds.
//!
//! Between processes a method travels as its name, since the proxy's clients may send any method at all.
//!
//! ```
//! use pillion_protocol::Command;
//!
//! assert_eq!(Command::PageNavigate.name(), "Page.navigate");
//! assert_eq!(Command::parse("Page.navigate"), Some(Command::PageNavigate));
//! assert_eq!(Command::parse("Page.crash"), None);
//! ```

pub mod editing;
mod methods;
mod params;

pub use methods::{Command, Event};
pub use params::{
    Base64File, BindingCall, CallFrame, FrameInfo, FrameTree, FrameTreeResult, Interception, NetworkEvent, PageEvent,
    ProtocolError, RequestInfo, RequestPattern, ResponseInfo, StackTrace, TargetInfo, TargetParams,
};

/// The part of a method's name before the dot, such as `Page`.
pub fn domain_of(method: &str) -> &str {
    method.split('.').next().unwrap_or_default()
}
