//! A tab's latest console messages and requests, and what an agent is told of them.
//!
//! An engine writes into [`PageLogs`], by `console.rs` and `requests.rs`. The other files read it: as a list, as one request, as a
//! HAR, and as the problems that a reply names. Bodies and problems are kept only on development origins.

mod console;
mod detail;
mod har;
mod listing;
mod problems;
mod requests;
mod sources;

use std::collections::VecDeque;

use pillion_model::TrafficMask;
use pillion_wire::Rules;

use self::console::LoggedMessage;
pub use self::console::{LogMessage, MessageKind, StackFrame};
pub use self::listing::{Log, LogFilter};
use self::problems::Problems;
pub use self::requests::{Body, RequestKey, RequestStart, ResponseHead};
use self::requests::{EarlyHeaders, LoggedRequest};
pub use self::sources::SOURCE_MARK;
pub(crate) use self::sources::{FetchedMap, SourceMaps};
use crate::Turn;

const MAX_ENTRIES: usize = 1_000;

/// Keeps the latest entries. Each has a number, from 1, that no other of this tab gets.
#[derive(Debug)]
struct Ring<T> {
    entries: VecDeque<T>,
    dropped: usize,
}

impl<T> Default for Ring<T> {
    fn default() -> Self {
        Self { entries: VecDeque::new(), dropped: 0 }
    }
}

impl<T> Ring<T> {
    fn next_number(&self) -> usize {
        self.dropped + self.entries.len() + 1
    }

    /// Returns the entry that has to make room.
    fn push(&mut self, entry: T) -> Option<T> {
        let oldest = if self.entries.len() == MAX_ENTRIES { self.entries.pop_front() } else { None };
        self.dropped += usize::from(oldest.is_some());
        self.entries.push_back(entry);
        oldest
    }

    fn get(&self, number: usize) -> Option<&T> {
        self.entries.get(number.checked_sub(self.dropped + 1)?)
    }

    fn get_mut(&mut self, number: usize) -> Option<&mut T> {
        self.entries.get_mut(number.checked_sub(self.dropped + 1)?)
    }
}

#[derive(Debug, Default)]
pub struct PageLogs {
    console: Ring<LoggedMessage>,
    network: Ring<LoggedRequest>,
    /// The newest first.
    early_headers: Vec<EarlyHeaders>,
    problems: Problems,
    mask: TrafficMask,
    /// The number and the address of the present top document.
    page: u32,
    page_url: String,
    /// How many bodies and logged objects the engine is still reading.
    reading: usize,
    /// The size of all bodies and socket messages that are kept.
    body_bytes: usize,
}

impl PageLogs {
    /// Whether the present page is on a development origin.
    pub fn is_development(&self, rules: &Rules) -> bool {
        rules.is_development(&self.page_url)
    }

    pub(crate) fn is_page_mocked(&self) -> bool {
        let mut of_page = self.network.entries.iter().filter(|it| it.page == self.page && it.kind == "document");
        of_page.any(|request| request.is_mocked && request.url == self.page_url)
    }

    /// The tab has a new top document. The browser reports nothing more of the last one's requests.
    pub fn new_document(&mut self, url: &str, its_request: &str) {
        (self.page, self.page_url) = (self.page + 1, url.into());
        self.problems.forget_background();
        for request in &mut self.network.entries {
            if request.key.id == its_request {
                request.page = self.page;
            } else {
                request.is_over = true;
            }
        }
    }

    /// The tab is at this address, and may have been elsewhere unseen.
    pub fn catch_up(&mut self, url: &str) {
        if self.page_url.split('#').next() != url.split('#').next() {
            self.new_document(url, "");
        }
    }
}

impl Turn<'_> {
    /// Hides the secrets, and the credentials that the tab's traffic has held.
    pub(crate) fn hide_credentials(&self, text: &str) -> String {
        let mut hidden = String::new();
        self.monitor().update(|now| {
            now.logs.mask_new_bodies();
            hidden = now.logs.mask.apply(text);
        });
        self.call.mask.apply(&hidden)
    }

    /// Waits briefly for the bodies and objects that the engine is reading.
    async fn await_details(&self) {
        let are_read = self.monitor().until(|now| (now.logs.reading == 0).then_some(()));
        _ = tokio::time::timeout(std::time::Duration::from_millis(500), are_read).await;
    }
}
