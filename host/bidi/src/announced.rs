//! Requests that a page has begun, and that Firefox has yet to report.
//!
//! Firefox reports a request from its main process, once that has the whole body. A script's answer can come sooner, and
//! settling would then find that nothing was sent. So the page announces its requests (`page/announce-requests.js`), and
//! the answer waits for their reports.

use std::time::Duration;

use pillion_wire::could_write;
use serde::Deserialize;
use tokio::time::{Instant, timeout_at};

use crate::{Firefox, FirefoxState};

/// How long a write holds answers back, if it is neither reported nor ends.
const PATIENCE: Duration = Duration::from_secs(3);
/// The same for a read. It has no body to wait for, and gets no report if the page has preloaded it.
const READ_PATIENCE: Duration = Duration::from_millis(300);
/// In one document.
const MAX_ANNOUNCED: usize = 200;
const MAX_NAME_CHARS: usize = 2_000;

#[derive(Deserialize)]
pub struct Announcement {
    /// Counted within its document.
    number: u64,
    method: String,
    url: String,
}

pub struct AnnouncedRequest {
    number: u64,
    name: String,
    since: Instant,
    until: Instant,
}

/// What an announcement and its report have in common. Firefox may add credentials, or encode the query in another way.
fn name_of(method: &str, url: &str) -> String {
    let path = url.splitn(4, '/').nth(3).and_then(|rest| rest.split(['?', '#']).next()).unwrap_or_default();
    format!("{} {path}", method.to_ascii_uppercase()).chars().take(MAX_NAME_CHARS).collect()
}

impl FirefoxState {
    fn announced_in(&mut self, realm: &str) -> Option<&mut Vec<AnnouncedRequest>> {
        self.realms.values_mut().find(|it| it.id == realm).map(|realm| &mut realm.announced)
    }

    pub(crate) fn note_announcement(&mut self, realm: &str, Announcement { number, method, url }: Announcement) {
        let Some(announced) = self.announced_in(realm) else { return };
        let since = Instant::now();
        let until = since + if could_write(&method.to_ascii_uppercase()) { PATIENCE } else { READ_PATIENCE };
        announced.retain(|request| request.until > since);
        if announced.len() < MAX_ANNOUNCED {
            announced.push(AnnouncedRequest { number, name: name_of(&method, &url), since, until });
        }
    }

    /// Until when to wait for the tab's unreported requests, of those that were announced up to `cutoff`.
    fn awaited_until(&self, tab: &str, cutoff: Instant) -> Option<Instant> {
        let realms = self.realms.values().filter(|realm| self.frames.get(&realm.frame).is_some_and(|it| it.tab == tab));
        realms.flat_map(|realm| &realm.announced).filter(|request| request.since <= cutoff).map(|it| it.until).max()
    }
}

impl Firefox {
    /// Some requests end with no report, such as one that the page's own policy blocks.
    pub(crate) fn note_request_ended(&self, state: &mut FirefoxState, realm: &str, number: u64) {
        if let Some(announced) = state.announced_in(realm) {
            announced.retain(|request| request.number != number);
            self.fewer_announced.notify_waiters();
        }
    }

    /// A form's request is reported in the frame that it names, so any of the tab's frames may have announced it.
    pub(crate) fn note_request_reported(&self, state: &mut FirefoxState, frame: &str, method: &str, url: &str) {
        let (name, now, frames) = (name_of(method, url), Instant::now(), &state.frames);
        let tab_of = |frame: &str| frames.get(frame).map(|frame| &frame.tab);
        for realm in state.realms.values_mut().filter(|realm| tab_of(&realm.frame) == tab_of(frame)) {
            if let Some(at) = realm.announced.iter().position(|request| request.name == name && request.until > now) {
                realm.announced.remove(at);
                return self.fewer_announced.notify_waiters();
            }
        }
    }

    /// Waits for the requests that the tab has announced so far. Later ones do not count, or a busy page would never let it end.
    pub(crate) async fn await_announced(&self, tab: &str) {
        let cutoff = Instant::now();
        loop {
            let fewer = self.fewer_announced.notified();
            let Some(until) = self.state().awaited_until(tab, cutoff) else { return };
            if timeout_at(until, fewer).await.is_err() {
                return;
            }
        }
    }
}
