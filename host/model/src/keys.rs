//! Keys and chords, on a US layout.

use serde::Deserialize;

use crate::{Code, Result, brief};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum Modifier {
    Alt,
    Control,
    Meta,
    Shift,
}

impl Modifier {
    pub fn parse(name: &str) -> Result<Self> {
        match name.to_lowercase().as_str() {
            "alt" | "option" => Ok(Self::Alt),
            "control" | "ctrl" => Ok(Self::Control),
            "meta" | "cmd" | "command" => Ok(Self::Meta),
            "shift" => Ok(Self::Shift),
            "controlormeta" => Ok(Self::PRIMARY),
            _ => Err(Code::InvalidArgument
                .because(format!("{} is not a modifier.", brief(name)))
                .hint("Use Control, Shift, Alt or Meta.")),
        }
    }

    /// The modifier of this machine's editing shortcuts.
    pub const PRIMARY: Self = if cfg!(target_os = "macos") { Self::Meta } else { Self::Control };

    pub fn key(self) -> Key {
        match self {
            Self::Alt => Key::new("Alt", "AltLeft", 18),
            Self::Control => Key::new("Control", "ControlLeft", 17),
            Self::Meta => Key::new("Meta", "MetaLeft", 91),
            Self::Shift => Key::new("Shift", "ShiftLeft", 16),
        }
    }
}

/// A key, by the names that a page sees in its events.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Key {
    pub key: String,
    pub code: String,
    pub key_code: u8,
}

const NAMED: [(&str, u8); 16] = [
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Escape", 27),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("ArrowLeft", 37),
    ("ArrowUp", 38),
    ("ArrowRight", 39),
    ("ArrowDown", 40),
    ("Insert", 45),
    ("Delete", 46),
    ("ContextMenu", 93),
    ("CapsLock", 20),
];

/// Each key's own character, the one with Shift, its code and its key code.
const PUNCTUATION: [(char, char, &str, u8); 11] = [
    (';', ':', "Semicolon", 186),
    ('=', '+', "Equal", 187),
    (',', '<', "Comma", 188),
    ('-', '_', "Minus", 189),
    ('.', '>', "Period", 190),
    ('/', '?', "Slash", 191),
    ('`', '~', "Backquote", 192),
    ('[', '{', "BracketLeft", 219),
    ('\\', '|', "Backslash", 220),
    (']', '}', "BracketRight", 221),
    ('\'', '"', "Quote", 222),
];
const SHIFTED_DIGITS: &str = ")!@#$%^&*(";

impl Key {
    fn new(key: impl Into<String>, code: impl Into<String>, key_code: u8) -> Self {
        Self { key: key.into(), code: code.into(), key_code }
    }

    /// The key that types `c`, and whether it needs Shift. Characters off the layout have none.
    pub fn typing(c: char) -> Option<(Self, bool)> {
        let digit = |n: u8| Self::new(c, format!("Digit{n}"), b'0' + n);
        let upper = c.to_ascii_uppercase();
        match c {
            ' ' => Some((Self::new(c, "Space", 32), false)),
            'a'..='z' | 'A'..='Z' => Some((Self::new(c, format!("Key{upper}"), upper as u8), c == upper)),
            '0'..='9' => Some((digit(c as u8 - b'0'), false)),
            _ => SHIFTED_DIGITS.find(c).map(|n| (digit(n as u8), true)).or_else(|| {
                let &(_, shifted, code, key_code) = PUNCTUATION.iter().find(|key| key.0 == c || key.1 == c)?;
                Some((Self::new(c, code, key_code), c == shifted))
            }),
        }
    }

    fn named(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        let name = match name.as_str() {
            "space" | "spacebar" => return Self::typing(' ').map(|(key, _)| key),
            "esc" => "escape".into(),
            "return" => "enter".into(),
            "del" => "delete".into(),
            "up" | "down" | "left" | "right" => format!("arrow{name}"),
            _ => name,
        };
        if let Some(n @ 1..=12) = name.strip_prefix('f').and_then(|n| n.parse::<u8>().ok()) {
            return Some(Self::new(format!("F{n}"), format!("F{n}"), 111 + n));
        }
        let known = NAMED.iter().find(|(key, _)| key.eq_ignore_ascii_case(&name));
        known.map(|&(key, code)| Self::new(key, key, code)).or_else(|| Modifier::parse(&name).ok().map(Modifier::key))
    }

    /// What this key types, if anything.
    pub fn text(&self) -> Option<&str> {
        match self.key.as_str() {
            "Enter" => Some("\r"),
            key => Some(key).filter(|key| key.chars().count() == 1),
        }
    }
}

/// A key with the modifiers that are held for it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Chord {
    pub modifiers: Vec<Modifier>,
    pub key: Key,
}

impl Chord {
    /// Parses `Enter`, `a`, `Control+A` or `Control++`.
    pub fn parse(text: &str) -> Result<Self> {
        let last = text.char_indices().next_back().map_or(0, |(at, _)| at);
        let (held, name) = text[..last].rfind('+').map_or(("", text), |at| (&text[..at], &text[at + 1..]));
        let held = held.split('+').filter(|name| !name.is_empty());
        let modifiers = held.map(|name| Modifier::parse(name.trim())).collect::<Result<Vec<_>>>()?;
        let name = Some(name.trim()).filter(|name| !name.is_empty()).unwrap_or(name);
        let key = match *name.chars().collect::<Vec<_>>() {
            [c] if !c.is_control() => {
                // In `Control+A` the capital names the key. It does not ask for Shift.
                let c = match (modifiers.contains(&Modifier::Shift), modifiers.is_empty()) {
                    (true, _) => c.to_ascii_uppercase(),
                    (false, false) => c.to_ascii_lowercase(),
                    (false, true) => c,
                };
                Some(Key::typing(c).map_or_else(|| Key::new(c, "", 0), |(key, _)| key))
            }
            _ => Key::named(name),
        };
        let key = key.ok_or_else(|| {
            Code::InvalidArgument.because(format!(
                "{} is not a key. Give one character or a name such as Enter, Tab, Escape, ArrowDown or ControlOrMeta+A. \
                 To enter text, use browser_type.",
                brief(text)
            ))
        })?;
        Ok(Self { modifiers, key })
    }
}
