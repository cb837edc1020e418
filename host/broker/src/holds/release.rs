//! Writes that have been approved and that the debugger pauses once more, since they were parked or held in the page.

use pillion_protocol::Command;
use pillion_wire::{HeldWrite, Origin, RELEASED, Sender, TabId, could_write};
use serde_json::json;

use crate::network::PausedRequest;
use crate::{Broker, Millis};

const MAX_RELEASED: usize = 1_000;

pub(super) enum Released {
    /// A parked request, sent again by our redirect or then by its server's.
    Request(RedirectHop),
    /// A navigation that our script starts anew. It must match the one that the person was shown.
    Navigation(HeldWrite),
    /// A `fetch` or a form that our script has held. Its request may never come, so it is awaited only until this time.
    Fetch(HeldWrite, Millis),
}

/// A parked request has lost its `Origin` and its `Referer`, and gets them back at each redirect.
pub(super) struct RedirectHop {
    /// The id of its last pause.
    after: String,
    is_ours: bool,
    /// The origin that the page sent the request to, until a redirect has led away from there.
    home: Option<Origin>,
    origin: Option<String>,
    referer: Option<String>,
}

impl RedirectHop {
    /// Another origin learns no more than the browser would tell it.
    fn headers_for(&self, held: &PausedRequest) -> Vec<(&'static str, String)> {
        let is_at_home = Origin::of(held.url()) == self.home;
        let origin = match &self.origin {
            Some(_) if !is_at_home => Some("null".into()),
            Some(origin) if could_write(held.method()) => Some(origin.clone()),
            _ => None,
        };
        let cut = |url: String| if is_at_home { Some(url) } else { Origin::of(&url).map(|it| format!("{it}/")) };
        let headers = [("Origin", origin), ("Referer", self.referer.clone().and_then(cut))];
        headers.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }
}

impl Released {
    pub(super) fn is_fetch_of(&self, method: &str, url: &str, now: Millis) -> bool {
        let Self::Fetch(write, until) = self else { return false };
        now < *until && write.method == method && write.url.split('#').next() == Some(url)
    }

    fn is(&self, held: &PausedRequest, now: Millis) -> bool {
        match self {
            Self::Request(hop) => held.redirected_request_id.as_ref() == Some(&hop.after),
            Self::Navigation(shown) => held.is_document() && held.url() == shown.url,
            Self::Fetch(..) => !held.is_document() && self.is_fetch_of(held.method(), held.url(), now),
        }
    }
}

/// Two bodies of one form differ in the boundary between their parts.
fn fields_of(write: &HeldWrite) -> Option<String> {
    let body = write.body.as_deref()?;
    let boundary = body.lines().next().filter(|line| line.starts_with("--"));
    Some(boundary.map_or(body.into(), |boundary| body.replace(boundary, "")))
}

impl Broker {
    /// Returns whether the request was approved earlier, and has now been dealt with.
    pub(super) fn pass_released(&mut self, id: TabId, held: &PausedRequest) -> bool {
        let now = self.now;
        let Some(holds) = self.tabs.get_mut(&id).map(|tab| &mut tab.live.holds) else { return false };
        let released = holds.released.extract_if(.., |released| released.is(held, now)).next();
        let is_redirected_by_server = held.redirected_request_id.is_some()
            && !matches!(released, Some(Released::Request(RedirectHop { is_ours: true, .. })));
        if is_redirected_by_server && holds.redirected_by_us.extract_if(.., |url| url == held.url()).count() > 0 {
            self.tell_scripts_about(id, "redirected", held.url());
        }
        match released.or_else(|| self.take_release_for_new_tab(id, held)) {
            None => return false,
            Some(Released::Request(hop)) => {
                let headers = held.headers_with(&hop.headers_for(held));
                // After a server's redirect, the browser takes a new `Referer` only together with an address.
                let order = json!({ "requestId": held.request_id, "url": held.url(), "headers": headers });
                self.send(id, held.session(), Command::FetchContinueRequest, order);
                let (after, home) =
                    (held.request_id.clone(), hop.home.filter(|home| Origin::of(held.url()).as_ref() == Some(home)));
                self.note_released(id, Released::Request(RedirectHop { after, is_ours: false, home, ..hop }));
            }
            Some(Released::Navigation(shown)) if fields_of(&shown) != fields_of(&held.as_write()) => {
                self.fail(id, held)
            }
            Some(_) => self.let_request_go(id, held),
        }
        true
    }

    /// A new tab that keeps its opener does show its first request, which was approved in that opener.
    fn take_release_for_new_tab(&mut self, id: TabId, held: &PausedRequest) -> Option<Released> {
        let (owner, now) = (self.tabs.get(&id)?.owner, self.now);
        let is_this = |released: &mut Released| {
            held.is_document()
                && matches!(released, Released::Fetch(HeldWrite { sender: Sender::Navigation, .. }, _))
                && released.is_fetch_of(held.method(), held.url(), now)
        };
        let mut others = self.tabs.iter_mut().filter(|(other, tab)| **other != id && tab.owner == owner);
        others.find_map(|(_, tab)| tab.live.holds.released.extract_if(.., is_this).next())
    }

    /// Answers a parked request with a redirect to its own address, which sends it anew with its method and its body.
    pub(super) fn release_request(&mut self, id: TabId, held: &PausedRequest) {
        let [origin, referer] = ["origin", "referer"].map(|name| held.header(name).map(String::from));
        let headers = [
            ("Location", held.url()),
            ("Access-Control-Allow-Origin", origin.as_deref().unwrap_or("*")),
            ("Access-Control-Allow-Credentials", "true"),
        ];
        let redirect = json!({
            "requestId": held.request_id,
            "responseCode": 307,
            "responsePhrase": RELEASED,
            "responseHeaders": headers.map(|(name, value)| json!({ "name": name, "value": value })),
            // With none, the browser keeps the error.
            "body": "",
        });
        let hop = RedirectHop {
            after: held.request_id.clone(),
            is_ours: true,
            home: Origin::of(held.url()),
            origin,
            referer,
        };
        self.note_released(id, Released::Request(hop));
        if !held.is_document()
            && let Some(tab) = self.tabs.get_mut(&id)
        {
            tab.live.holds.redirected_by_us.truncate(MAX_RELEASED - 1);
            tab.live.holds.redirected_by_us.insert(0, held.url().into());
            self.tell_scripts_about(id, "released", held.url());
        }
        self.send(id, held.session(), Command::FetchFulfillRequest, redirect);
    }

    pub(super) fn note_released(&mut self, id: TabId, released: Released) {
        if let Some(all) = self.tabs.get_mut(&id).map(|tab| &mut tab.live.holds.released) {
            all.truncate(MAX_RELEASED - 1);
            all.insert(0, released);
        }
    }
}
