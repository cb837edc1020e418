//! Messages between the native host and the extension, and the host's greeting to a client.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{ConnId, GrantView, Version};

/// The browser closes the port on any larger message from a host.
pub const MAX_TO_EXTENSION: usize = 1024 * 1024;

/// The limit for one whole message, in any direction. The browser sends a host nothing larger.
pub const MAX_MESSAGE: usize = 64 * 1024 * 1024;

/// A chunk is JSON text inside a JSON string. Escaping at most doubles it, since that text has no control
/// characters but white space.
const CHUNK_BYTES: usize = MAX_TO_EXTENSION / 2 - 64;

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToExtension {
    Hello(Version),
    From {
        conn: ConnId,
        request: Box<RawValue>,
    },
    Gone {
        conn: ConnId,
    },
    /// Answers [`ToHost::Grants`]. The error is a sentence.
    Grants(Result<Vec<GrantView>, String>),
    /// Answers [`ToHost::Recording`].
    Recorded(SavedRecording),
    /// A piece of the JSON text of a message that is too large for one frame.
    Chunk {
        text: String,
        last: bool,
    },
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ToHost {
    /// `profile` is a random id that the extension keeps for its browser profile. `brand` is the browser's name.
    Hello {
        version: Version,
        profile: String,
        brand: String,
    },
    To {
        conn: ConnId,
        notice: Box<RawValue>,
    },
    /// Asks the host to hang up on a client that broke the protocol.
    Drop {
        conn: ConnId,
    },
    /// Asks for the list of grants, after one has been revoked.
    Grants {
        revoke: Option<String>,
    },
    /// What the person has done while they recorded, to be saved as a flow. The name may be empty.
    Recording {
        name: String,
        events: Vec<Box<RawValue>>,
    },
}

/// What came of a recording, for the person: a title, and more lines.
#[derive(Debug, Serialize, Deserialize)]
pub struct SavedRecording {
    pub lines: Vec<String>,
}

/// The host's first frame to a client.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Greeting {
    pub host: Version,
    pub extension: Version,
    pub profile: BrowserProfile,
    /// Lets a client tell a browser that has quit from a host that will be back.
    pub browser_pid: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct BrowserProfile {
    pub id: String,
    pub browser: String,
    /// The profile's folder, such as `Default`, and its name in the browser, where the host could find them.
    pub names: Vec<String>,
}

/// Cuts the JSON text of a message into frames that the browser accepts.
pub fn frames(message: String) -> Vec<String> {
    if message.len() <= MAX_TO_EXTENSION {
        return vec![message];
    }
    let mut frames = Vec::new();
    let mut rest = message.as_str();
    while !rest.is_empty() {
        let cut = (0..=CHUNK_BYTES.min(rest.len())).rev().find(|&at| rest.is_char_boundary(at)).unwrap_or(rest.len());
        let (text, tail) = rest.split_at(cut);
        frames.push(crate::json::text(&ToExtension::Chunk { text: text.into(), last: tail.is_empty() }));
        rest = tail;
    }
    frames
}

#[derive(Debug, thiserror::Error)]
pub enum BrokenMessage {
    #[error("the message is not one that this version knows: {0}")]
    Unknown(#[from] serde_json::Error),
    #[error("the message is larger than {MAX_MESSAGE} bytes")]
    TooLarge,
}

/// Puts the output of [`frames`] together again.
#[derive(Debug, Default)]
pub struct Assembler {
    partial: String,
}

impl Assembler {
    /// Takes one frame, and returns a message once it is whole.
    pub fn push(&mut self, frame: &str) -> Result<Option<ToExtension>, BrokenMessage> {
        match serde_json::from_str(frame)? {
            ToExtension::Chunk { text, .. } if self.partial.len() + text.len() > MAX_MESSAGE + MAX_TO_EXTENSION => {
                self.partial = String::new();
                Err(BrokenMessage::TooLarge)
            }
            ToExtension::Chunk { text, last } => {
                self.partial.push_str(&text);
                if last { Ok(Some(serde_json::from_str(&std::mem::take(&mut self.partial))?)) } else { Ok(None) }
            }
            whole => Ok(Some(whole)),
        }
    }
}
