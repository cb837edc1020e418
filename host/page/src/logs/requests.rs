//! Requests and sockets, as an engine reports them.

use std::collections::{BTreeMap, VecDeque};
use std::time::{Duration, SystemTime};

use pillion_model::{TrafficMask, hide_in_address, hide_in_log, quote, shorten};
use pillion_wire::Rules;
use tokio::time::Instant;

use super::PageLogs;
use super::problems::Problem;

const MAX_URL_CHARS: usize = 2_000;
const MAX_LISTED_URL_CHARS: usize = 500;
const MAX_SEARCHED_CHARS: usize = 20_000;
/// Of the headers of one request, or of one answer.
const MAX_HEADER_CHARS: usize = 8_000;
/// The browser keeps no larger answer.
const MAX_BODY_BYTES: usize = 256 * 1024;
/// Past this, the bodies of a tab's oldest requests are dropped.
const MAX_KEPT_BYTES: usize = 8 * 1024 * 1024;
const MAX_MESSAGES: usize = 200;
const MAX_EARLY: usize = 20;
const ABORTED: &str = "net::ERR_ABORTED";

/// How an engine knows a request.
#[derive(Debug, Clone, Default)]
pub struct RequestKey {
    pub id: String,
    pub session: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Body {
    #[default]
    Empty,
    /// As it came. It becomes `Masked` before anything is shown.
    Text(String),
    Masked(String),
    Binary(usize),
    Huge,
    /// The browser may have it.
    Unread,
    Gone,
    /// The browser has given nothing, and the headers do not say that there was nothing.
    MaybeEmpty,
    /// Its request is not of a development origin.
    Withheld,
}

pub struct RequestStart<'a> {
    pub key: RequestKey,
    pub method: &'a str,
    pub url: &'a str,
    /// Such as `Fetch`, `Script` or `WebSocket`.
    pub kind: &'a str,
    pub headers: &'a BTreeMap<String, String>,
    pub body: Body,
    /// Whether it is for the tab's next top document.
    pub is_for_top: bool,
    /// The address of the script that has made it.
    pub caller: Option<&'a str>,
}

pub struct ResponseHead<'a> {
    pub status: u16,
    pub protocol: &'a str,
    pub headers: &'a BTreeMap<String, String>,
    pub connecting: Duration,
}

/// The browser may report a request's cookies, and even those of its answer, before the request.
#[derive(Debug)]
pub(super) struct EarlyHeaders {
    id: String,
    headers: BTreeMap<String, String>,
    is_of_answer: bool,
}

#[derive(Debug, Default)]
pub(super) struct HeadersAndBody {
    pub headers: Vec<(String, String)>,
    pub body: Body,
}

#[derive(Debug)]
pub(super) struct SocketMessage {
    pub is_sent: bool,
    pub after: Duration,
    pub body: Body,
}

#[derive(Debug)]
pub(super) struct LoggedRequest {
    pub number: usize,
    pub key: RequestKey,
    pub page: u32,
    pub method: String,
    pub url: String,
    pub kind: String,
    pub started: SystemTime,
    sent: Instant,
    /// Whether both it and its page are on development origins.
    is_development: bool,
    /// Whether a reply should tell if it fails.
    matters: bool,
    pub request: HeadersAndBody,
    pub response: HeadersAndBody,
    pub protocol: String,
    pub connecting: Duration,
    /// The answer's status, and how long its head took.
    pub answer: Option<(u16, Duration)>,
    /// How long all of it took.
    pub took: Option<Duration>,
    pub is_over: bool,
    pub failure: Option<String>,
    pub is_mocked: bool,
    pub messages: VecDeque<SocketMessage>,
    pub dropped_messages: usize,
}

impl Body {
    pub fn of(bytes: Vec<u8>) -> Self {
        match (bytes.len(), String::from_utf8(bytes)) {
            (0, _) => Self::Empty,
            (size, _) if size > MAX_BODY_BYTES => Self::Huge,
            (_, Ok(text)) if !text.trim_end_matches('\0').contains('\0') => Self::Text(text),
            (size, _) => Self::Binary(size),
        }
    }

    /// Its text, or else why it has none, to follow "The body is".
    pub(super) fn text(&self) -> Result<&str, String> {
        Err(match self {
            Self::Masked(text) => return Ok(text),
            Self::Empty => "empty".into(),
            Self::Binary(size) => format!("binary ({size} bytes)"),
            Self::MaybeEmpty => "empty, or not kept by the browser, as when the page reads it as a blob".into(),
            Self::Huge => "too large to keep".into(),
            Self::Unread | Self::Text(_) => "not complete yet".into(),
            Self::Gone => "gone: the browser did not keep it, or keeps it no longer".into(),
            Self::Withheld => "not shown, since it is not of a development origin (see the setting dev_origins)".into(),
        })
    }

    fn size(&self) -> usize {
        if let Self::Text(text) | Self::Masked(text) = self { text.len() } else { 0 }
    }
}

impl HeadersAndBody {
    fn add_headers(&mut self, headers: &BTreeMap<String, String>, mask: &mut TrafficMask, is_development: bool) {
        self.headers.retain(|(known, _)| !headers.keys().any(|name| name.eq_ignore_ascii_case(known)));
        let used: usize = self.headers.iter().map(|(name, value)| name.len() + value.len()).sum();
        let mut room = MAX_HEADER_CHARS.saturating_sub(used);
        for (name, lines) in headers.iter().filter(|(name, _)| !name.starts_with(':')) {
            for value in lines.lines() {
                let value = mask.hide_in_header(name, &shorten(value, MAX_SEARCHED_CHARS), is_development);
                let (name, value) = (shorten(name, 100), shorten(&value, room.min(MAX_URL_CHARS)));
                if room > 0 {
                    room = room.saturating_sub(name.len() + value.len());
                    self.headers.push((name, value));
                }
            }
        }
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map_or("", |(_, value)| value)
    }
}

impl LoggedRequest {
    pub fn outcome(&self) -> String {
        let answer = self.answer.map(|(status, took)| format!("{status} in {} ms", took.as_millis()));
        let outcome = match (answer, self.failure.as_deref()) {
            // This is also how the browser reports a body that the page did not read, and a download.
            (Some(answer), None | Some(ABORTED)) => answer,
            (Some(answer), Some(why)) => format!("{answer}, then failed ({why})"),
            (None, Some(why)) => format!("failed ({why})"),
            (None, None) => "no answer yet".into(),
        };
        if self.is_mocked { format!("{outcome}, by your mock") } else { outcome }
    }

    pub fn line(&self) -> String {
        let url = quote(&shorten(&self.url, MAX_LISTED_URL_CHARS));
        format!("{} {} {url} {} [r{}]", self.kind, self.method, self.outcome(), self.number)
    }

    fn bodies(&mut self) -> impl Iterator<Item = &mut Body> {
        [&mut self.request.body, &mut self.response.body]
            .into_iter()
            .chain(self.messages.iter_mut().map(|it| &mut it.body))
    }

    fn mask_bodies(&mut self, mask: &mut TrafficMask) {
        for body in self.bodies() {
            if let Body::Text(text) = body {
                *body = Body::Masked(mask.hide_in_body(text));
            }
        }
    }

    /// `body`, if this request may have one shown.
    fn permitted(&self, body: Body) -> Body {
        if self.is_development || body == Body::Empty { body } else { Body::Withheld }
    }
}

impl PageLogs {
    /// A redirect is a new request with the same id.
    pub fn requested(&mut self, start: RequestStart<'_>, rules: &Rules, now: Instant) {
        let RequestStart { key, method, url, kind, headers, body, is_for_top, caller } = start;
        let is_development = (is_for_top || self.is_development(rules)) && rules.is_development(url);
        // A call of the application's own code matters wherever it goes, since its API may be on another site.
        let is_own_call = matches!(kind, "Fetch" | "XHR") && caller.is_some_and(|it| rules.is_development(it));
        let is_icon = kind == "Other" && url.ends_with("/favicon.ico");
        let url = shorten(url, MAX_SEARCHED_CHARS);
        let url = if is_development { self.mask.hide_in_address(&url) } else { hide_in_address(&url) };
        let mut logged = LoggedRequest {
            number: self.network.next_number(),
            key,
            page: self.page,
            method: shorten(method, 20),
            url: shorten(&url, MAX_URL_CHARS),
            kind: kind.to_lowercase(),
            started: SystemTime::now(),
            sent: now,
            is_development,
            matters: !is_for_top && !is_icon && self.is_development(rules) && (is_development || is_own_call),
            request: HeadersAndBody::default(),
            response: HeadersAndBody::default(),
            protocol: String::new(),
            connecting: Duration::ZERO,
            answer: None,
            took: None,
            is_over: false,
            failure: None,
            is_mocked: false,
            messages: VecDeque::new(),
            dropped_messages: 0,
        };
        logged.request.add_headers(headers, &mut self.mask, is_development);
        let is_of_other_page = body != Body::Empty && !self.is_development(rules);
        logged.request.body = if is_of_other_page { Body::Withheld } else { logged.permitted(body) };
        let (id, size) = (logged.key.id.clone(), logged.request.body.size());
        if let Some(mut dropped) = self.network.push(logged) {
            dropped.mask_bodies(&mut self.mask);
        }
        self.count_bytes(size);
        for early in self.early_headers.extract_if(.., |early| early.id == id).collect::<Vec<_>>() {
            self.add_headers(&id, &early.headers, early.is_of_answer);
        }
    }

    fn request_with(&mut self, id: &str) -> Option<(&mut LoggedRequest, &mut TrafficMask)> {
        Some((self.network.entries.iter_mut().rfind(|request| request.key.id == id)?, &mut self.mask))
    }

    /// Adds headers that the browser reports apart, such as the cookies.
    pub fn add_headers(&mut self, id: &str, headers: &BTreeMap<String, String>, is_of_answer: bool) {
        if let Some((request, mask)) = self.request_with(id) {
            let side = if is_of_answer { &mut request.response } else { &mut request.request };
            side.add_headers(headers, mask, request.is_development);
        } else if !headers.is_empty() {
            self.early_headers.truncate(MAX_EARLY - 1);
            self.early_headers.insert(0, EarlyHeaders { id: id.into(), headers: headers.clone(), is_of_answer });
        }
    }

    /// For an engine that learns a body only after its request has left.
    pub fn learn_body(&mut self, id: &str, body: &str) {
        if let Some((request, _)) =
            self.request_with(id).filter(|(it, _)| it.request.body == Body::Gone && !body.is_empty())
        {
            request.request.body = Body::of(body.into());
            self.count_bytes(body.len());
        }
    }

    pub fn note_mocked(&mut self, id: &str) {
        if let Some((request, _)) = self.request_with(id) {
            request.is_mocked = true;
        }
    }

    /// The head of an answer has come. If this returns true, the engine must go on to call [`Self::read`]. The browser soon forgets
    /// a body, so those of a page's data are read at once, and the others only if the agent asks.
    pub fn answered(&mut self, id: &str, head: &ResponseHead<'_>, now: Instant) -> bool {
        let Some((request, mask)) = self.request_with(id) else { return false };
        request.response.add_headers(head.headers, mask, request.is_development);
        (request.protocol, request.connecting) = (head.protocol.into(), head.connecting);
        request.answer = Some((head.status, now - request.sent));
        let has_body = !matches!(head.status, 101 | 204 | 301..=303 | 307 | 308) && request.method != "HEAD";
        request.response.body = request.permitted(if has_body { Body::Unread } else { Body::Empty });
        let is_data = matches!(&*request.kind, "fetch" | "xhr") || head.status >= 400;
        let wants_body = request.response.body == Body::Unread && is_data;
        self.reading += usize::from(wants_body);
        if head.status >= 400 {
            self.note_failure(id);
        }
        wants_body
    }

    /// The next request with this id is where the answer leads.
    pub fn redirected(&mut self, id: &str, head: &ResponseHead<'_>, now: Instant) {
        if self.answered(id, head, now) {
            self.read(id, Body::Empty);
        }
        self.finished(id, 0, now);
    }

    /// `body` is `Unread` if it could not be had so far.
    pub fn read(&mut self, id: &str, body: Body) {
        self.reading -= 1;
        self.keep_answer(id, body);
    }

    pub(super) fn keep_answer(&mut self, id: &str, body: Body) {
        if let Some((request, _)) = self.request_with(id).filter(|(it, _)| it.response.body == Body::Unread) {
            let (size, is_in_doubt) =
                (body.size(), body == Body::Empty && request.response.header("content-length") != "0");
            request.response.body = if is_in_doubt { Body::MaybeEmpty } else { body };
            self.count_bytes(size);
        }
    }

    /// Whether the body of an answer has stopped coming.
    pub fn has_ended(&self, id: &str) -> bool {
        self.network.entries.iter().rfind(|request| request.key.id == id).is_none_or(|request| request.is_over)
    }

    /// `size` is that of the answer on the wire.
    pub fn finished(&mut self, id: &str, size: usize, now: Instant) {
        let Some((request, _)) = self.request_with(id) else { return };
        (request.took, request.is_over) = (Some(now - request.sent), true);
        if size > MAX_BODY_BYTES {
            self.keep_answer(id, Body::Huge);
        }
    }

    pub fn failed(&mut self, id: &str, why: &str, now: Instant) {
        self.finished(id, 0, now);
        let Some((request, _)) = self.request_with(id) else { return };
        request.failure = Some(if why.is_empty() { "blocked".into() } else { hide_in_log(why) });
        // What pillion itself has stopped is told of elsewhere.
        if why != ABORTED && !why.contains("BLOCKED_BY_CLIENT") {
            self.note_failure(id);
        }
    }

    fn note_failure(&mut self, id: &str) {
        if let Some((request, _)) = self.request_with(id).filter(|(request, _)| request.matters) {
            let (number, line) = (request.number, format!("{} {}", request.method, request.url));
            self.problems.add(Problem::Request(number), &line, "");
        }
    }

    pub fn socket_message(&mut self, id: &str, is_sent: bool, body: Body, now: Instant) {
        let Some((request, _)) = self.request_with(id) else { return };
        if request.messages.len() == MAX_MESSAGES {
            request.messages.pop_front();
            request.dropped_messages += 1;
        }
        let body = request.permitted(body);
        let size = body.size();
        request.messages.push_back(SocketMessage { is_sent, after: now - request.sent, body });
        self.count_bytes(size);
    }

    /// The person has taken over. An answer that is still to be read could hold what they have done since.
    pub fn lose_sight(&mut self) {
        for request in self.network.entries.iter_mut().filter(|request| request.response.body == Body::Unread) {
            request.response.body = Body::Gone;
        }
    }

    /// The count also has what was dropped with its entry, until it gets too high and is made anew.
    fn count_bytes(&mut self, size: usize) {
        self.body_bytes += size;
        if self.body_bytes <= MAX_KEPT_BYTES {
            return;
        }
        // What a dropped body has held may still be repeated in another.
        self.mask_new_bodies();
        self.body_bytes = 0;
        for request in self.network.entries.iter_mut().rev() {
            for body in request.bodies().collect::<Vec<_>>().into_iter().rev().filter(|body| body.size() > 0) {
                if self.body_bytes + body.size() > MAX_KEPT_BYTES * 3 / 4 {
                    *body = Body::Gone;
                }
                self.body_bytes += body.size();
            }
        }
    }

    /// Most bodies are never looked at, so none is masked before some text of the traffic is to be shown.
    pub(super) fn mask_new_bodies(&mut self) {
        for request in &mut self.network.entries {
            request.mask_bodies(&mut self.mask);
        }
    }
}
