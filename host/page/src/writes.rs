//! The requests of a tab that could change something on a server, and how each has fared.

use std::collections::VecDeque;

const MAX_KEPT: usize = 500;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sender {
    Form,
    Script,
    /// Nothing in the page waits for its answer.
    Beacon,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fate {
    Open,
    Answered(u16),
    /// The page gave it up or was left. It may well have arrived.
    Abandoned,
    /// It never left the browser.
    Blocked,
    Failed(String),
}

#[derive(Debug, Clone)]
pub struct Write {
    pub id: String,
    /// See [`crate::traffic::key`].
    pub key: String,
    pub method: String,
    pub url: String,
    pub sender: Sender,
    pub fate: Fate,
}

#[derive(Debug, Default)]
pub struct Writes {
    pub latest: VecDeque<Write>,
    /// How many other requests for pages or data, and messages on sockets, there have been.
    pub others: u32,
}

impl Writes {
    pub fn started(&mut self, write: Write) {
        self.latest.drain(..self.latest.len().saturating_sub(MAX_KEPT - 1));
        self.latest.push_back(write);
    }

    pub fn ended(&mut self, id: &str, fate: Fate) {
        self.latest
            .iter_mut()
            .filter(|write| write.id == id && write.fate == Fate::Open)
            .for_each(|write| write.fate = fate.clone());
    }

    /// The browser reports nothing more of the last document's requests.
    pub fn new_document(&mut self) {
        self.latest.iter_mut().filter(|write| write.fate == Fate::Open).for_each(|write| write.fate = Fate::Abandoned);
    }
}
