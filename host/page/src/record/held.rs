//! Writes that the browser holds. They get no receipt until they have gone or have been dropped.

use std::time::Duration;

use pillion_model::{Attempt, Class, Delivery, Precedent, Sender, SiteRequest, Timing, kind_of};
use pillion_wire::{HeldWrite, WriteId};
use tokio::time::Instant;

use super::{Record, Recorded, remember};

const MAX_DROPPED: usize = 200;
/// How long a page that is being left may still send.
pub(super) const PARTING: Duration = Duration::from_secs(1);

/// Whether the entry is the browser's own report of this write. A service worker's request is known by its page's.
pub(super) fn is_report_of(entry: &Recorded, write: &HeldWrite) -> bool {
    let SiteRequest { method, url, .. } = &entry.exchange.request;
    match &write.request_id {
        Some(id) => entry.id == *id,
        None => write.sender != Sender::Socket && entry.is_open() && (method, url) == (&write.method, &write.url),
    }
}

impl Record {
    /// A held write, with what the tab's history says of it.
    pub fn foresee(&mut self, write: &HeldWrite, now: Instant) -> Attempt {
        let (sender, mut request) = (write.sender, self.describe(write.into(), now));
        let lasts = |until: Option<Instant>| until.is_some_and(|until| now < until);
        let is_parting = write.request_id.is_none() && !write.is_in_script && lasts(self.parting_until);
        if sender == Sender::Socket && self.answers_server(&request) {
            request.timing = Timing::AfterServer;
        } else if (is_parting || lasts(self.aftermath_until)) && request.timing == Timing::BeforeInput {
            request.timing = Timing::AfterInput;
        }
        // A write that cannot be undone never counts as a background request, however late or often it comes.
        let is_prompted = matches!(request.timing, Timing::AfterInput | Timing::LongAfterInput);
        if is_prompted && kind_of(&request).is_grave() && request.class_if_prompted() == Class::Write {
            request.precedent = self.held_background.recall(&request);
            request.timing = if request.precedent == Precedent::None { Timing::AfterInput } else { request.timing };
        } else {
            request.precedent = self.held_background.note(&request, self.action, now);
        }
        let is_held = |text: &&String| request.holds_values && request.holds(std::slice::from_ref(text));
        let values = self.values.iter().filter(is_held).cloned().collect();
        let is_of_worker =
            write.is_of_worker || self.entries.iter().any(|it| it.is_of_worker && is_report_of(it, write));
        let may_be_queued = is_of_worker
            || sender == Sender::Socket
            || request.is_opaque() && !request.is_large && sender == Sender::Script;
        Attempt { may_be_queued, request, values, passwords: self.passwords.clone() }
    }

    /// Whether something ties the write of a worker that the person's tabs use too to the agent.
    pub fn is_agents(&self, write: &HeldWrite, attempt: &Attempt) -> bool {
        !write.is_shared
            || attempt.request.holds_values
            || self.has_used_worker
            || self.known().any(|it| is_report_of(it, write))
    }

    /// The write waits for the person.
    pub fn note_held(&mut self, write: &HeldWrite, request: &SiteRequest) {
        self.held_background.note_failure(request);
        self.held.push(write.clone());
    }

    /// Whether the page has aborted a request that waits.
    pub fn has_given_up(&self, write: &HeldWrite) -> bool {
        let has_ended = |entry: &Recorded| is_report_of(entry, write) && !entry.is_open();
        write.sender == Sender::Script && self.entries.iter().any(has_ended)
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    /// Returns whether it has waited for the person.
    pub fn note_released(&mut self, id: WriteId) -> bool {
        let Some(write) = self.held.extract_if(.., |write| write.id == id).last() else { return false };
        // A navigation that was cancelled for the question is made anew.
        self.entries
            .retain(|entry| write.sender != Sender::Navigation || entry.is_open() || !is_report_of(entry, &write));
        true
    }

    /// `is_news` is false for a page's own retry, of which the agent need not hear.
    pub fn note_dropped(&mut self, write: &HeldWrite, request: SiteRequest, is_news: bool, now: Instant) {
        self.held.retain(|other| other.id != write.id);
        self.held_background.note_failure(&request);
        self.entries.retain(|entry| !is_report_of(entry, write));
        let id = write.request_id.clone().unwrap_or_default();
        remember(&mut self.dropped, id.clone(), MAX_DROPPED);
        if is_news && let Some(entry) = self.add(id, request, false, now) {
            entry.deliver(Delivery::Dropped);
        }
    }
}
