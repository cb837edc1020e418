//! Whose input was that, and does it take the tab over?

use std::collections::VecDeque;

use pillion_wire::client::CallId;
use serde::Deserialize;

use crate::Millis;

/// The pen rotation that every pointer event of an agent carries. A mouse or a finger reports 0.
pub const AGENT_TWIST: u16 = 357;

/// A page's report of a key may arrive this long after the browser has acknowledged the key.
const REPORT_LAG: Millis = 300;

#[derive(Debug, Clone, Default, Deserialize)]
pub struct Key {
    pub key: String,
    pub code: String,
    pub control: bool,
    pub alt: bool,
    pub meta: bool,
    pub shift: bool,
}

impl Key {
    /// Lone modifiers, volume keys and the keys that switch tabs or windows leave the agent working.
    pub fn takes_over(&self) -> bool {
        let key = self.key.as_str();
        let code = self.code.as_str();
        let lone = matches!(
            key,
            "Shift"
                | "Control"
                | "Alt"
                | "AltGraph"
                | "Meta"
                | "Super"
                | "OS"
                | "Fn"
                | "CapsLock"
                | "NumLock"
                | "PrintScreen"
        ) || key.starts_with("Audio")
            || key.starts_with("Brightness");
        // Control with Alt is how Windows reports AltGr, which types characters.
        let chord = self.meta || self.control != self.alt;
        let switches = (chord
            && (code == "Tab" || code.starts_with("Digit") && code != "Digit0" || code == "Backquote"))
            || (self.control && matches!(key, "PageUp" | "PageDown"))
            || (self.meta && self.alt && matches!(key, "ArrowLeft" | "ArrowRight"))
            || (self.meta && self.shift && matches!(code, "BracketLeft" | "BracketRight"))
            || ((self.control || self.meta) && (matches!(code, "KeyT" | "KeyN") || self.shift && code == "KeyA"));
        !lone && !switches
    }
}

/// Key events have no spare field to mark, so the agent's are known by matching them against what was sent.
#[derive(Debug, Default)]
pub struct SentKeys {
    keys: VecDeque<Sent>,
}

#[derive(Debug)]
struct Sent {
    call: CallId,
    key: String,
    code: String,
    seen: bool,
    expires: Option<Millis>,
}

impl SentKeys {
    pub fn sent(&mut self, call: CallId, key: &str, code: &str) {
        self.keys.push_back(Sent { call, key: key.into(), code: code.into(), seen: false, expires: None });
    }

    /// The browser is done with this call.
    pub fn delivered(&mut self, call: CallId, now: Millis) {
        self.expire(now);
        if let Some(sent) = self.keys.iter_mut().find(|sent| sent.call == call) {
            sent.expires = Some(now + REPORT_LAG);
        }
    }

    /// Whether the agent sent this key. Each sent key accounts for one report.
    pub fn account_for(&mut self, key: &Key, now: Millis) -> bool {
        self.expire(now);
        let sent = self.keys.iter_mut().find(|sent| !sent.seen && sent.key == key.key && sent.code == key.code);
        sent.map(|sent| sent.seen = true).is_some()
    }

    /// Whether a key of the agent's could have pressed a button just now.
    pub fn any_recent(&mut self, now: Millis) -> bool {
        self.expire(now);
        !self.keys.is_empty()
    }

    fn expire(&mut self, now: Millis) {
        self.keys.retain(|sent| sent.expires.is_none_or(|at| now < at));
    }
}
