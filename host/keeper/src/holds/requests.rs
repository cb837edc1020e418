//! Requests that the debugger has paused.
//!
//! A paused request goes on to its server when the debugger detaches. So one that waits for the person is parked: it is sent
//! to a port that the browser refuses to use, and paused again at that error. A detach then hands the page the error. A yes
//! answers it with a redirect to its own address, which sends it anew with its method and its body.

use pillion_wire::TabId;
use pillion_wire::origins::{Origin, could_write};
use pillion_wire::writes::{HeldWrite, RELEASED, Sender, Verdict, is_forgery_token};
use serde_json::json;

use super::{MAX_BODY_BYTES, Place};
use crate::bounds::Held;
use crate::{Keeper, Millis};

/// The types of request that could write. No pattern can name a method.
pub const PATTERNS: [&str; 3] = ["XHR", "Fetch", "Ping"];
const PARKING: &str = "http://127.0.0.1:1/";
const MAX_RELEASED: usize = 1_000;
const METHOD_HEADERS: [&str; 3] = ["x-http-method-override", "x-http-method", "x-method-override"];

enum Stage {
    /// It has not left, and would on a detach.
    Fresh,
    /// It is on its way to be parked. With the verdict that has come meanwhile.
    Parking(Verdict),
    Parked,
}

pub(super) struct Paused {
    held: Held,
    stage: Stage,
}

/// What has had its yes, and is about to come by again.
pub(super) enum Released {
    /// By its redirect. With its first id, and the headers that it loses on the way.
    Request(String, Vec<(&'static str, String)>),
    /// By our script. As the person has seen it.
    Navigation(HeldWrite),
    /// By the `fetch` that our script has held. It may never come, so it is awaited only until this time.
    Fetch(HeldWrite, Millis),
}

impl Released {
    pub(super) fn is_fetch_of(&self, method: &str, url: &str, now: Millis) -> bool {
        matches!(self, Self::Fetch(it, until) if now < *until && it.method == method && it.url.split('#').next() == Some(url))
    }
}

/// Two bodies of one form differ in the boundary between their parts.
fn without_boundary(body: &str) -> String {
    let boundary = body.lines().next().filter(|line| line.starts_with("--"));
    boundary.map_or(body.into(), |boundary| body.replace(boundary, ""))
}

impl Held {
    fn could_write(&self) -> bool {
        let query = self.url().split_once('?').map_or("", |(_, query)| query);
        let has_token = || query.split('&').any(|pair| is_forgery_token(pair.split('=').next().unwrap_or_default()));
        self.url().starts_with("http") && (could_write(self.method()) || self.method() == "GET" && has_token())
    }

    fn as_write(&self) -> HeldWrite {
        let sender = match self.resource_type.as_str() {
            "Document" => Sender::Navigation,
            "Ping" => Sender::Beacon,
            _ => Sender::Script,
        };
        // A POST may stand for another method.
        let named = METHOD_HEADERS.into_iter().find_map(|name| self.header(name)).map(str::to_uppercase);
        let is_large = self.body().is_some_and(|body| body.len() > MAX_BODY_BYTES);
        HeldWrite {
            request_id: self.network_id.clone(),
            sender,
            method: named.filter(|method| could_write(method)).unwrap_or_else(|| self.method().into()),
            url: self.url().into(),
            body: self.body().filter(|_| !is_large).map(Into::into),
            is_large,
            is_authorized: self.header("authorization").is_some(),
            ..HeldWrite::default()
        }
    }
}

impl Keeper {
    /// Takes a request that the origin rules let pass. Gives it back if it may go on at once.
    pub(crate) fn screen_write(&mut self, id: TabId, held: Held) -> Option<Held> {
        let (is_watched, now) = (self.watches_writes(id), self.now);
        let holds = &mut self.tabs.get_mut(&id)?.live.holds;
        if held.url() == PARKING && held.is_answered() {
            self.on_parked(id, &held);
            return None;
        }
        let is_this = |released: &Released| match released {
            Released::Request(first, _) => held.redirected_request_id.as_ref() == Some(first),
            Released::Navigation(shown) => held.is_document() && held.url() == shown.url,
            Released::Fetch(..) => released.is_fetch_of(held.method(), held.url(), now),
        };
        let released = holds.released.iter().position(is_this).map(|at| holds.released.remove(at));
        if released.is_none()
            && held.redirected_request_id.is_some()
            && holds.redirected_by_us.extract_if(.., |url| url == held.url()).count() > 0
        {
            self.tell_documents_about(id, "redirected", held.url());
        }
        let fields = |write: HeldWrite| write.body.as_deref().map(without_boundary);
        match released {
            Some(Released::Navigation(shown)) if fields(shown.clone()) != fields(held.as_write()) => {
                self.fail(id, &held)
            }
            Some(Released::Request(_, lost)) => {
                let order = json!({ "requestId": held.request_id, "headers": held.headers_with(&lost) });
                self.send(id, held.session(), "Fetch.continueRequest", order, None);
            }
            None if is_watched && held.could_write() && !held.is_answered() => {
                self.hold(id, held.as_write(), Place::Paused(Paused { held, stage: Stage::Fresh }));
            }
            _ => return Some(held),
        }
        None
    }

    fn on_parked(&mut self, id: TabId, parked: &Held) {
        let mut waiting = self.tabs.get_mut(&id).into_iter().flat_map(|tab| &mut tab.live.holds.waiting);
        let found = waiting.find_map(|(&number, waiting)| match &mut waiting.place {
            Place::Paused(Paused { held, stage }) if held.request_id == parked.request_id => {
                Some((number, std::mem::replace(stage, Stage::Parked)))
            }
            _ => None,
        });
        match found {
            Some((number, Stage::Parking(verdict))) => self.decide(id, number, verdict),
            _ => self.fail(id, parked),
        }
    }

    fn fail(&mut self, id: TabId, held: &Held) {
        let (method, params) = held.order(true, self.is_of_top_frame(id, held));
        self.send(id, held.session(), method, params, None);
    }

    fn is_of_top_frame(&self, id: TabId, held: &Held) -> bool {
        self.tabs.get(&id).is_some_and(|tab| tab.live.top_frame == held.frame_id)
    }

    /// Returns where the write is now, unless its hold has ended.
    pub(super) fn decide_request(
        &mut self,
        id: TabId,
        Paused { held, stage }: Paused,
        verdict: Verdict,
    ) -> Option<Place> {
        let stage = match (stage, verdict) {
            (Stage::Fresh, Verdict::Go) => {
                self.let_request_go(id, &held);
                return None;
            }
            (Stage::Parked, Verdict::Go) => {
                self.release_request(id, &held);
                return None;
            }
            (Stage::Fresh | Stage::Parked, Verdict::Drop) => {
                self.fail(id, &held);
                return None;
            }
            // Its second pause finds nothing that waits, and fails it.
            (Stage::Parking(_), Verdict::Drop) => return None,
            (Stage::Fresh, Verdict::Wait) => {
                let is_top_page = held.is_document() && self.is_of_top_frame(id, &held);
                let is_this = |(_, url): &mut (_, String)| is_top_page && url.split('#').next() == Some(held.url());
                if let Some((navigation, _)) = self.tabs.get_mut(&id)?.live.holds.navigation.take_if(is_this) {
                    self.fail(id, &held);
                    return Some(Place::InScript(navigation));
                }
                let order = json!({ "requestId": held.request_id, "url": PARKING, "interceptResponse": true });
                self.send(id, held.session(), "Fetch.continueRequest", order, None);
                Stage::Parking(verdict)
            }
            (Stage::Parking(_), Verdict::Go) => Stage::Parking(verdict),
            (stage, Verdict::Wait) => stage,
        };
        Some(Place::Paused(Paused { held, stage }))
    }

    fn release_request(&mut self, id: TabId, held: &Held) {
        let origin = held.header("origin");
        // A `Referer` that we set follows a redirect whole, and a form's answer often leads to another site.
        let fit = |url: &str| Origin::of(url).filter(|_| held.is_document()).map_or(url.into(), |it| format!("{it}/"));
        let lost = [("Origin", origin.map(Into::into)), ("Referer", held.header("referer").map(fit))];
        let lost = lost.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        self.note_released(id, Released::Request(held.request_id.clone(), lost));
        if let Some(tab) = self.tabs.get_mut(&id).filter(|_| !held.is_document()) {
            tab.live.holds.redirected_by_us.truncate(MAX_RELEASED - 1);
            tab.live.holds.redirected_by_us.insert(0, held.url().into());
            self.tell_documents_about(id, "released", held.url());
        }
        let headers = [
            ("Location", held.url()),
            ("Access-Control-Allow-Origin", origin.unwrap_or("*")),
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
        self.send(id, held.session(), "Fetch.fulfillRequest", redirect, None);
    }

    pub(super) fn note_released(&mut self, id: TabId, released: Released) {
        if let Some(all) = self.tabs.get_mut(&id).map(|tab| &mut tab.live.holds.released) {
            all.truncate(MAX_RELEASED - 1);
            all.insert(0, released);
        }
    }
}
