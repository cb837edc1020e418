//! The requests and socket messages of a tab that the agent has yet to get a receipt for, and how each has fared.
//!
//! An engine reports each as it leaves, and its answer. The record adds what only the tab's history knows: which action came
//! before it, whether it holds what the agent entered, and whether the page sends the like by itself.

mod background;
mod held;
mod requests;
mod sockets;

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use pillion_model::{Class, Delivery, Exchange, Mask, Sender, SiteRequest, SiteResponse, Timing, site_of};
use pillion_wire::{HeldWrite, could_write};
use tokio::time::Instant;

use self::background::BackgroundRequests;
pub use self::requests::{Initiator, Source};
use self::sockets::Socket;

const MAX_ENTRIES: usize = 200;
const MAX_VALUES: usize = 50;
/// How long after an input a request may still be its doing, as after a toast that offers to undo it.
const AFTERMATH: Duration = Duration::from_secs(30);

#[derive(Debug, Default)]
struct Recorded {
    id: String,
    action: u32,
    exchange: Exchange,
    is_write: bool,
    is_of_worker: bool,
    /// It is of a worker that the person's own tabs use too, and nothing ties it to the agent yet.
    may_be_persons: bool,
    /// The part of its answer that has come, while its body or the end of its redirects is awaited.
    partial: Option<SiteResponse>,
    has_ended: bool,
    /// The id by which a socket's message would be answered.
    message_id: Option<String>,
    /// Whether it has changed since it was last assessed.
    is_news: bool,
}

#[derive(Debug, Default)]
pub struct Record {
    entries: VecDeque<Recorded>,
    /// The number of the latest action.
    action: u32,
    /// When the top document last had input. `None` if it has had none.
    last_input: Option<Instant>,
    follows_submission: bool,
    /// What the agent has entered, the newest last.
    values: Vec<String>,
    /// What it has typed into fields for secrets.
    passwords: Mask,
    page_url: String,
    /// The site of the frame that got the input.
    frame_site: Option<String>,
    is_cut: bool,
    background: BackgroundRequests,
    /// The latest requests that are known to have been put on a connection.
    on_wire: VecDeque<String>,
    /// The method and address of a request that a service worker has passed on and not yet reported, and until when it may.
    awaited_copy: Option<((String, String), Instant)>,
    sockets: HashMap<String, Socket>,
    /// Whether the present action has handed work to a shared or a service worker.
    has_used_worker: bool,
    /// The writes that wait for the person, and the ids of the latest that were dropped.
    held: Vec<HeldWrite>,
    dropped: VecDeque<String>,
    /// The browser holds a request before or after it reports it. So each of the two streams keeps its own background requests.
    held_background: BackgroundRequests,
    /// Until when the last document, which has had input, may still send.
    parting_until: Option<Instant>,
    /// Until when the last input may still cause a write. A takeover does not end that.
    aftermath_until: Option<Instant>,
}

fn remember(latest: &mut VecDeque<String>, id: String, max: usize) {
    latest.truncate(max - 1);
    latest.push_front(id);
}

impl Recorded {
    fn deliver(&mut self, delivery: Delivery) {
        (self.exchange.delivery, self.partial, self.is_news) = (delivery, None, true);
        self.is_write = self.exchange.class() == Class::Write;
    }

    fn is_open(&self) -> bool {
        self.exchange.delivery == Delivery::Open
    }
}

impl Record {
    /// Adds to a request what the tab's history says of it.
    fn describe(&self, request: SiteRequest, now: Instant) -> SiteRequest {
        let site = site_of(&request.url);
        let timing = match self.last_input {
            None => Timing::BeforeInput,
            Some(at) if now > at + AFTERMATH => Timing::LongAfterInput,
            Some(_) => Timing::AfterInput,
        };
        SiteRequest {
            is_to_other_site: site != site_of(&self.page_url) && site != self.frame_site,
            holds_values: request.holds(&self.values),
            follows_submission: self.follows_submission && timing == Timing::AfterInput,
            timing,
            ..request
        }
    }

    fn add(&mut self, id: String, mut request: SiteRequest, is_shared: bool, now: Instant) -> Option<&mut Recorded> {
        if request.sender == Sender::Socket || could_write(&request.method) {
            request.precedent = self.background.note(&request, self.action, now);
        }
        let may_be_persons = is_shared && !request.holds_values && !self.has_used_worker;
        let exchange = Exchange { request, delivery: Delivery::Open };
        let is_write = exchange.class() == Class::Write;
        if !is_write && exchange.request.timing != Timing::AfterInput {
            return None;
        }
        if self.entries.len() >= MAX_ENTRIES {
            let least = self.entries.iter().rposition(|entry| !entry.is_write);
            if least.is_none() && !is_write {
                return None;
            }
            self.is_cut |= least.is_none();
            self.entries.remove(least.unwrap_or(0));
        }
        let (action, is_news) = (self.action, true);
        self.entries.push_back(Recorded {
            id,
            action,
            exchange,
            is_write,
            may_be_persons,
            is_news,
            ..Recorded::default()
        });
        self.entries.back_mut()
    }

    /// A new action begins. Of the earlier ones, only the writes that have had no final receipt are kept.
    pub(crate) fn begin_action(&mut self, follows_submission: bool) {
        self.entries.retain(|entry| {
            entry.is_write
                && !entry.may_be_persons
                && (entry.is_news || entry.is_open() && entry.exchange.request.sender != Sender::Socket)
        });
        (self.action, self.follows_submission, self.is_cut) = (self.action + 1, follows_submission, false);
        self.has_used_worker = false;
    }

    /// Input is about to go to the frame at `url`, in the page at `page_url`.
    pub(crate) fn note_input(&mut self, page_url: &str, url: &str, entered: Vec<String>, now: Instant) {
        if self.page_url.is_empty() {
            self.page_url = page_url.into();
        }
        (self.last_input, self.frame_site) = (Some(now), site_of(url));
        self.aftermath_until = Some(now + AFTERMATH);
        self.values.extend(entered);
        self.values.drain(..self.values.len().saturating_sub(MAX_VALUES));
    }

    pub(crate) fn note_password(&mut self, text: &str) {
        if !self.passwords.is_full() {
            self.passwords.add(text);
        }
    }

    /// The action has sent a message to a shared or a service worker, so what such a worker sends is taken for its doing.
    pub(crate) fn note_use_of_worker(&mut self) {
        self.has_used_worker = true;
        for entry in &mut self.entries {
            entry.may_be_persons = false;
        }
    }

    fn known(&self) -> impl Iterator<Item = &Recorded> {
        let is_held = |entry: &Recorded| self.held.iter().any(|write| held::is_report_of(entry, write));
        self.entries.iter().filter(move |entry| !entry.may_be_persons && !is_held(entry))
    }

    pub(crate) fn values(&self) -> &[String] {
        &self.values
    }

    /// Keeps only these of the texts that were entered.
    pub(crate) fn keep_values(&mut self, values: Vec<String>) {
        self.values = values;
    }

    pub(crate) fn has_had_input(&self) -> bool {
        self.last_input.is_some()
    }

    fn of_action(&self, is_present: bool) -> impl Iterator<Item = &Recorded> {
        self.known().filter(move |entry| (entry.action == self.action) == is_present)
    }

    /// Whether a write of the present action, or else of an earlier one, has left or been answered since it was assessed.
    pub(crate) fn has_news(&self, is_present: bool) -> bool {
        self.of_action(is_present).any(|entry| entry.is_write && entry.is_news)
    }

    pub(crate) fn has_requests(&self) -> bool {
        self.of_action(true)
            .any(|entry| entry.exchange.request.timing == Timing::AfterInput && entry.exchange.class() == Class::Read)
    }

    /// Whether the body of an answer is being read.
    pub(crate) fn is_reading(&self) -> bool {
        self.entries.iter().any(|entry| entry.partial.as_ref().is_some_and(|it| !matches!(it.status, 0 | 300..400)))
    }

    /// Whether a request that waits for its answer may be the submission.
    pub(crate) fn awaits_answer(&self) -> bool {
        let matters = |entry: &&Recorded| entry.is_write || entry.exchange.request.holds_values;
        let is_request = |entry: &&Recorded| entry.exchange.request.sender != Sender::Socket;
        self.known().filter(matters).filter(is_request).any(Recorded::is_open)
    }

    /// The writes that have had no final receipt.
    pub fn writes(&self) -> impl Iterator<Item = &Exchange> {
        self.known().filter(|entry| entry.is_write).map(|entry| &entry.exchange)
    }

    /// The exchanges of the present action, or else of the earlier ones, and whether some are missing.
    pub(crate) fn exchanges(&self, is_present: bool) -> (Vec<Exchange>, bool) {
        (self.of_action(is_present).map(|entry| entry.exchange.clone()).collect(), is_present && self.is_cut)
    }

    /// Those exchanges are being assessed as they now stand.
    pub(crate) fn note_assessed(&mut self, is_present: bool) {
        for entry in self.entries.iter_mut().filter(|entry| (entry.action == self.action) == is_present) {
            entry.is_news &= self.held.iter().any(|write| held::is_report_of(entry, write));
        }
    }

    /// Drops the exchanges that have ended, and have not changed since they were assessed.
    pub(crate) fn forget_assessed(&mut self, is_present: bool) {
        self.entries.retain(|entry| (entry.action == self.action) != is_present || entry.is_news || entry.is_open());
    }
}
