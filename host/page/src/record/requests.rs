//! How each request fares, as an engine reports it.

use std::time::Duration;

use pillion_model::{Class, Delivery, Sender, SiteRequest, SiteResponse, is_sign_in_address};
use pillion_wire::could_write;
use tokio::time::Instant;

use super::held::PARTING;
use super::{Record, Recorded, remember};

const MAX_ON_WIRE: usize = 200;
/// How long after a page's answer its service worker may still report the same request.
const COPY_PATIENCE: Duration = Duration::from_millis(300);
/// The network's errors that come before any byte is sent.
const EARLY_ERRORS: [&str; 10] = [
    "CONNECTION_REFUSED",
    "CONNECTION_TIMED_OUT",
    "NAME_NOT_RESOLVED",
    "NAME_RESOLUTION_FAILED",
    "ADDRESS_UNREACHABLE",
    "INTERNET_DISCONNECTED",
    "PROXY_CONNECTION_FAILED",
    "UNSAFE_PORT",
    "ERR_CERT_",
    "SSL_PROTOCOL_ERROR",
];

/// What has made a request.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Initiator {
    Page,
    Worker,
    /// A shared or a service worker in the person's own browser, where their tabs use it too.
    SharedWithPerson,
}

/// Where an answer came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Server,
    /// The site's service worker fetched it, and passed it on.
    ServerByWorker,
    Worker,
}

fn goes_to(request: &SiteRequest, (method, url): &(String, String)) -> bool {
    request.method == *method && request.url == *url
}

impl Record {
    fn open_entry(&mut self, id: &str) -> Option<&mut Recorded> {
        self.entries.iter_mut().rfind(|entry| entry.id == id && entry.is_open())
    }

    /// A request is leaving. One with the id of an earlier one is where that was redirected to.
    pub fn sent(&mut self, id: &str, request: SiteRequest, maker: Initiator, now: Instant) {
        let is_of_worker = maker != Initiator::Page;
        let is_copy = |(target, until): &mut (_, _)| is_of_worker && now < *until && goes_to(&request, target);
        if self.awaited_copy.take_if(is_copy).is_some() || self.dropped.iter().any(|dropped| dropped == id) {
            return;
        }
        let Some(entry) = self.open_entry(id) else {
            if request.url.starts_with("http")
                && (self.last_input.is_some() || could_write(&request.method))
                && let Some(entry) =
                    self.add(id.into(), self.describe(request, now), maker == Initiator::SharedWithPerson, now)
            {
                entry.is_of_worker = is_of_worker;
            }
            return;
        };
        // An ad blocker may answer in the server's place, by a redirect to data of its own.
        if !request.url.starts_with("http") {
            return entry.deliver(Delivery::BlockedByOther);
        }
        let answer = entry.partial.take().unwrap_or_default();
        // These two send the same request on, so the first answer that counts is yet to come.
        let is_same_request = matches!(answer.status, 307 | 308) && answer.redirect.is_none();
        let (first, last_stop) = answer.redirect.map_or((answer.status, None), |(first, stop)| (first, Some(stop)));
        let is_own_business = is_same_request && !is_sign_in_address(&request.url);
        entry.partial = Some(SiteResponse {
            redirect: (!is_own_business).then_some((first, request.url)),
            first_stop: answer.first_stop.or(last_stop),
            ..SiteResponse::default()
        });
    }

    pub fn put_on_wire(&mut self, id: String) {
        remember(&mut self.on_wire, id, MAX_ON_WIRE);
    }

    /// A mock has taken the request. This comes before its answer or its failure is reported.
    pub fn mocked(&mut self, id: &str) {
        if let Some(entry) = self.open_entry(id) {
            // After a redirect the site has had the request, and what it would have said in the end is not known.
            let lost = entry.partial.take().map(|_| Delivery::Lost("your mock took it after a redirect".into()));
            entry.deliver(lost.unwrap_or(Delivery::Mocked));
        }
    }

    /// For an engine that learns a body only after its request has left.
    pub fn learn_body(&mut self, id: &str, body: &str) {
        let values = self.values.clone();
        if let Some(entry) = self.open_entry(id).filter(|it| it.exchange.request.body.is_none() && !body.is_empty()) {
            entry.exchange.request.body = Some(body.into());
            entry.exchange.request.holds_values = entry.exchange.request.holds(&values);
            entry.is_write = entry.exchange.class() == Class::Write;
        }
    }

    /// The head of an answer has come. If this returns true, the engine must go on to call [`Self::read`].
    pub fn answered(&mut self, id: &str, status: u16, source: Source, is_top_page: bool) -> bool {
        let Some(entry) = self.open_entry(id) else { return false };
        let so_far = entry.partial.take().unwrap_or_default();
        let answer = SiteResponse { status, body: None, is_from_worker: source == Source::Worker, ..so_far };
        let request = entry.exchange.request.clone();
        let is_redirect = matches!(status, 301..=303 | 307 | 308);
        // A form that goes to a hidden frame is answered much as a script is.
        let is_data = request.sender == Sender::Script || request.sender == Sender::Navigation && !is_top_page;
        let wants_body = !is_redirect && status != 204 && is_data && (entry.is_write || request.holds_values);
        if is_redirect || wants_body {
            entry.partial = Some(answer);
        } else {
            entry.deliver(Delivery::Answered(answer));
        }
        if status >= 400 {
            self.background.note_failure(&request);
        }
        if source == Source::ServerByWorker {
            self.forget_copy(id, (request.method, request.url));
        }
        wants_body
    }

    /// A request that a service worker has passed on is reported twice, in either order. The page's own report counts.
    fn forget_copy(&mut self, id: &str, target: (String, String)) {
        let is_copy =
            |entry: &Recorded| entry.id != id && entry.is_of_worker && goes_to(&entry.exchange.request, &target);
        match self.entries.iter().rposition(is_copy) {
            Some(copy) => _ = self.entries.remove(copy),
            None => self.awaited_copy = Some((target, Instant::now() + COPY_PATIENCE)),
        }
    }

    /// Whether the body of an answer has stopped coming, or is not awaited.
    pub fn has_ended(&self, id: &str) -> bool {
        self.entries.iter().rfind(|entry| entry.id == id).is_none_or(|entry| entry.has_ended || !entry.is_open())
    }

    /// `body` is `None` if it could not be had.
    pub fn read(&mut self, id: &str, body: Option<String>) {
        if let Some(entry) = self.open_entry(id) {
            let answer = entry.partial.take().unwrap_or_default();
            entry.deliver(Delivery::Answered(SiteResponse { body, ..answer }));
        }
    }

    pub fn finished(&mut self, id: &str) {
        let Some(entry) = self.open_entry(id) else { return };
        entry.has_ended = true;
        // The page has asked not to follow redirects.
        if let Some(answer) = entry.partial.take_if(|answer| matches!(answer.status, 0 | 300..400)) {
            entry.deliver(Delivery::Answered(answer));
        }
    }

    /// `was_stopped` says that the browser's own rules kept it in, as a failed preflight or the page's CSP does.
    pub fn failed(&mut self, id: &str, error: &str, was_stopped: bool) {
        let was_on_wire = self.on_wire.iter().any(|other| other == id);
        let is_held = self.held.iter().any(|write| write.request_id.as_deref() == Some(id));
        let Some(entry) = self.open_entry(id) else { return };
        let error = if is_held { "the page gave up while the user was asked" } else { error };
        let is_early = was_stopped || is_held || EARLY_ERRORS.iter().any(|early| error.contains(early));
        if entry.partial.as_ref().is_some_and(|answer| answer.status != 0 || answer.redirect.is_some()) {
            return self.finished(id);
        }
        entry.deliver(if error.contains("BLOCKED_BY_CLIENT") {
            Delivery::BlockedByOther
        } else if is_early && !was_on_wire {
            Delivery::Unsent(error.into())
        } else {
            Delivery::Lost(error.into())
        });
        let request = entry.exchange.request.clone();
        self.background.note_failure(&request);
    }

    /// The tab has a new top document. The browser reports nothing more of the last one's requests.
    pub fn new_document(&mut self, url: &str, its_request: &str) {
        self.parting_until = self.aftermath_until.take().map(|until| until.min(Instant::now() + PARTING));
        (self.page_url, self.last_input) = (url.into(), None);
        self.sockets.clear();
        let is_cut_off = |entry: &&mut Recorded| entry.is_open() && entry.id != its_request;
        for entry in self.entries.iter_mut().filter(is_cut_off) {
            entry.has_ended = true;
            if entry.partial.is_none() {
                entry.deliver(Delivery::Lost("the page was left".into()));
            }
        }
    }

    /// Nothing more will be reported of what is open, as when the person has taken over.
    pub fn lose_sight(&mut self) {
        self.last_input = None;
        for entry in self.entries.iter_mut().filter(|entry| entry.is_open()) {
            let answer = entry.partial.take().filter(|answer| answer.status != 0 || answer.redirect.is_some());
            entry.deliver(answer.map_or(Delivery::Lost(String::new()), Delivery::Answered));
        }
    }
}
