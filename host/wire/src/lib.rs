//! What pillion's processes say to each other. This crate does no I/O and builds for WASM.
//!
//! - A client sends a broker [`Request`]s, and gets [`Notice`]s back.
//! - [`native`] wraps those for the way between the native host and the extension.
//! - [`Lease`] says whether the agent or the person holds a tab, and [`Rules`] where that tab may go.
//! - A [`Question`] is what the person is asked, a [`PillView`] what they see, and a [`HeldWrite`] what waits for them.
//! - [`Overrides`] are the mocks and the emulation that an agent has set for a tab.
//!
//! The host and the extension are updated separately, so any change to the JSON of these types raises [`PROTOCOL`].

mod client;
pub mod json;
mod lease;
pub mod native;
pub mod origins;
mod overrides;
mod question;
mod view;
mod writes;

pub use client::{
    Block, BlockedIn, CallId, Cdp, ClientSettings, Closing, DownloadState, HeldLink, MAX_PDF_BYTES, Notice, Op, Order,
    PdfCopy, Refusal, Request, TabSource, TabState,
};
pub use lease::{Control, Lease};
pub use native::{
    Assembler, BrowserProfile, Greeting, MAX_MESSAGE, MAX_TO_EXTENSION, SavedRecording, ToExtension, ToHost,
};
pub use origins::{BlockReason, Origin, Pattern, Rules, could_write, url_matches};
pub use overrides::{Device, DeviceKind, Emulation, Mock, MockAnswer, Overrides};
pub use question::{Answer, AnswerNote, MAX_NOTE_CHARS, Question, Subject};
pub use view::{AgentView, GrantView, Panel, PillView, Tone, WriteView};
pub use writes::{HeldWrite, RELEASED, Sender, Verdict, WriteId, is_card_number, is_forgery_token};

use serde::{Deserialize, Serialize};

/// The version of the message formats in this crate.
pub const PROTOCOL: u32 = 9;

/// The name under which the browser finds the native host.
pub const HOST_NAME: &str = "app.pillion.host";

/// A tab, as its browser numbers it.
pub type TabId = u32;

/// One connection of a client. A client that reconnects gets a new one.
pub type ConnId = u32;

/// What one side says of itself in a handshake. This shape never changes, so that any two versions can explain
/// their mismatch.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Version {
    pub protocol: u32,
    pub release: String,
}

impl Version {
    pub fn current() -> Self {
        Self { protocol: PROTOCOL, release: env!("CARGO_PKG_VERSION").into() }
    }

    /// Says why `self`, the version of `part`, cannot work with `other`, the version of `other_part`.
    pub fn mismatch(&self, part: &str, other: &Self, other_part: &str) -> Option<String> {
        if self.protocol == other.protocol {
            return None;
        }
        Some(format!(
            "The {part} is version {} (protocol {}), but the {other_part} is version {} (protocol {}). Run \
             `pillion install`, reload the extension on the browser's extensions page, and restart the MCP server.",
            self.release, self.protocol, other.release, other.protocol
        ))
    }
}
