//! Which requests an action caused, and how long each may hold its reply.
//!
//! No protocol says why a request was made. So a request counts as the action's if it starts while the action's own
//! effects are running, unless the page has been seen to make the same request by itself.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::time::Duration;

use tokio::time::Instant;

const RELEASE: &str = "release";
const MAX_TRACKED: usize = 2_000;
/// How long images, fonts and media, and a body that trickles after its headers, may hold a reply.
const PATIENCE: Duration = Duration::from_secs(2);
const MESSAGE_PATIENCE: Duration = Duration::from_millis(500);
/// A request that the page has made this often by itself is polling.
const POLLING: u8 = 2;
/// Polling has ended once it has paused for this many of its longest gaps, and the slack.
const MISSED_BEATS: u32 = 3;
const SLACK: Duration = Duration::from_millis(300);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Documents, scripts, styles and data: what the page shows depends on them.
    Content,
    Decoration,
    /// A write on a socket, which the server may or may not answer.
    Message,
    /// Beacons, prefetches and streams.
    None,
}

#[derive(Debug)]
struct OpenRequest {
    key: TrafficKey,
    need: Need,
    ours: bool,
    /// When it stops holding a reply.
    patience_ends: Option<Instant>,
}

/// A request that the page makes by itself.
#[derive(Debug)]
struct BackgroundRequest {
    count: u8,
    /// When one last started or ended.
    last: Instant,
    started: Instant,
    longest_gap: Duration,
}

impl BackgroundRequest {
    /// A burst, as of a page that loads its items, is no polling once it is over.
    fn is_over(&self, now: Instant) -> bool {
        self.count >= POLLING && now > self.last + self.longest_gap * MISSED_BEATS + SLACK
    }
}

#[derive(Debug, Default)]
pub struct Traffic {
    open: HashMap<String, OpenRequest>,
    strays: HashMap<TrafficKey, BackgroundRequest>,
    /// How often each request has finished within this action.
    repeats: HashMap<TrafficKey, u8>,
    attending: bool,
    /// Counts the action's requests that have ended, so that a waiter notices.
    ended: u32,
    last_change: Option<Instant>,
}

pub type TrafficKey = u64;

/// Requests that differ only in numbers, such as a timestamp, are the same request.
pub fn key(method: &str, url: &str, body: &str) -> TrafficKey {
    let (path, query) = url.split_once('?').unwrap_or((url, ""));
    hash_of((method, path, query.chars().chain(body.chars()).filter(|c| !c.is_ascii_digit()).collect::<String>()))
}

pub(crate) fn hash_of(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl Traffic {
    /// A new action begins. What is still open is not its doing.
    pub fn begin(&mut self) {
        self.repeats.clear();
        self.attending = true;
        self.open.retain(|_, request| request.need != Need::Message);
        for request in self.open.values_mut() {
            request.ours = false;
        }
    }

    /// Whether the action's own effects are running, so that requests which start now are its doing.
    pub fn attend(&mut self, attending: bool) {
        self.attending = attending;
    }

    pub fn new_document(&mut self, its_request: &str) {
        self.open.retain(|id, _| id == its_request);
        self.strays.clear();
        self.repeats.clear();
    }

    pub fn started(&mut self, id: String, key: TrafficKey, need: Need, now: Instant) {
        if need == Need::None || self.open.contains_key(&id) {
            return;
        }
        self.ended(RELEASE, now);
        if self.strays.len() >= MAX_TRACKED {
            self.strays.clear();
        }
        if self.open.len() >= MAX_TRACKED {
            // One that is still under way keeps the network from being idle, so others go first.
            self.open.retain(|_, request| request.ours || request.patience_ends.is_none());
        }
        if self.open.len() >= MAX_TRACKED {
            self.open.retain(|_, request| request.ours);
        }
        let repeated = self.repeats.get(&key).is_some_and(|&count| count >= POLLING);
        if self.strays.get(&key).is_some_and(|stray| stray.is_over(now)) {
            self.strays.remove(&key);
        }
        let polls = self.strays.get(&key).is_some_and(|stray| stray.count >= POLLING);
        let ours = self.attending && !repeated && !polls;
        if !ours {
            let first = BackgroundRequest { count: 0, last: now, started: now, longest_gap: Duration::ZERO };
            let stray = self.strays.entry(key).or_insert(first);
            stray.longest_gap = stray.longest_gap.max(now - stray.started);
            (stray.count, stray.last, stray.started) = (stray.count.saturating_add(1), now, now);
        }
        self.last_change = Some(now);
        let patience_ends = match need {
            Need::Decoration => Some(now + PATIENCE),
            Need::Message => Some(now + MESSAGE_PATIENCE),
            Need::Content | Need::None => None,
        };
        self.open.insert(id, OpenRequest { key, need, ours, patience_ends });
    }

    /// A script of ours has been told to send a write that it held. Until the browser reports that, this stands in for it.
    pub fn expect_release(&mut self, now: Instant) {
        let request =
            OpenRequest { key: 0, need: Need::Message, ours: true, patience_ends: Some(now + MESSAGE_PATIENCE) };
        self.open.insert(RELEASE.into(), request);
    }

    pub fn answered(&mut self, id: &str, is_stream: bool, now: Instant) {
        if let Some(request) = self.open.get_mut(id) {
            self.attending |= request.ours;
            request.patience_ends.get_or_insert(now + PATIENCE);
            if is_stream {
                self.ended(id, now);
            }
        }
    }

    pub fn ended(&mut self, id: &str, now: Instant) {
        let Some(request) = self.open.remove(id) else { return };
        self.last_change = Some(now);
        if request.ours {
            self.attending = true;
            self.ended += 1;
            let count = self.repeats.entry(request.key).or_default();
            *count = count.saturating_add(1);
        } else if let Some(stray) = self.strays.get_mut(&request.key) {
            stray.last = now;
        }
    }

    /// How many of the action's requests still hold its reply.
    pub fn holding(&self, now: Instant) -> usize {
        self.open.values().filter(|request| request.ours && request.patience_ends.is_none_or(|at| now < at)).count()
    }

    /// How many of the action's requests are still open, whether or not they hold its reply.
    pub fn unfinished(&self) -> usize {
        self.open.values().filter(|request| request.ours && request.need != Need::Message).count()
    }

    pub fn progress(&self) -> u32 {
        self.ended
    }

    /// Whether no request has been under way for `calm`. One whose body the page never reads is never reported to
    /// end, so it counts only until its patience does.
    pub fn is_idle(&self, calm: Duration, now: Instant) -> bool {
        self.open.values().all(|request| request.patience_ends.is_some_and(|at| now >= at))
            && self.last_change.is_none_or(|at| now >= at + calm)
    }
}
