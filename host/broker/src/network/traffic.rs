//! How much of a tab's traffic the browser keeps, and how much of it an agent's client hears.

use pillion_protocol::{Command, Event, NetworkEvent};
use pillion_wire::{Cdp, TabId, json};
use serde_json::json;

use crate::Broker;

/// A larger request has no body in its event.
pub(crate) const MAX_REQUEST_BYTES: usize = 64 * 1024;
/// The browser keeps the latest answers, so that the client can read why a write was refused.
const MAX_ANSWER_BYTES: usize = 256 * 1024;
const MAX_KEPT_BYTES: usize = 2 * 1024 * 1024;
/// A larger message from a server is data, and no answer to a write.
const MAX_MESSAGE_BYTES: usize = 16 * 1024;

impl Broker {
    /// Whether the tab's page is on a development origin.
    pub(crate) fn is_development(&self, id: TabId) -> bool {
        self.rules(id).zip(self.live(id)).is_some_and(|(rules, live)| rules.is_development(&live.url))
    }

    /// `Network` is off while the person drives, so the browser has kept no bodies from that time.
    pub(crate) fn enable_network(&mut self, tab: TabId, session: Option<&str>) {
        let limits = json!({
            "maxTotalBufferSize": MAX_KEPT_BYTES,
            "maxResourceBufferSize": MAX_ANSWER_BYTES,
            "maxPostDataSize": MAX_REQUEST_BYTES,
        });
        self.send(tab, session, Command::NetworkEnable, if self.is_cdp_client(tab) { json!({}) } else { limits });
    }
}

pub(crate) fn is_of_extension(event: &Cdp) -> bool {
    event.params.get().contains("\"url\":\"chrome-extension:")
}

/// Returns whether an agent's client may hear this `Network` event, and takes out of it what it may not. Cookies pass only
/// from a page on a development origin. The client needs their values to mask them where a server repeats them.
pub(crate) fn filter_event(event: &mut Cdp, is_development: bool) -> bool {
    let (name, text) = (Event::parse(&event.method), event.params.get());
    let has_header =
        |name: &str| text.contains(&format!("\"{name}\":")) || text.contains(&format!("\"{}\":", name.to_lowercase()));
    let kept =
        |more: fn(NetworkEvent) -> serde_json::Value| json::parse(text).ok().map(|event| json::raw(&more(event)));
    let with_headers = |it: NetworkEvent| json!({ "requestId": it.request_id, "headers": it.headers });
    let params = match name {
        Some(Event::NetworkRequestWillBeSentExtraInfo) if is_development && has_header("Cookie") => kept(with_headers),
        Some(Event::NetworkResponseReceivedExtraInfo) if is_development && has_header("Set-Cookie") => {
            kept(with_headers)
        }
        // It comes once a request is on a connection. Every request that could write has an `Origin`.
        Some(Event::NetworkRequestWillBeSentExtraInfo) if has_header("Origin") => {
            kept(|it| json!({ "requestId": it.request_id }))
        }
        Some(Event::NetworkRequestWillBeSentExtraInfo | Event::NetworkResponseReceivedExtraInfo) => None,
        Some(Event::NetworkWebSocketHandshakeResponseReceived) if !is_development => {
            kept(|it| json!({ "requestId": it.request_id, "response": { "status": it.response.status } }))
        }
        Some(Event::NetworkWebSocketFrameReceived) if text.len() > MAX_MESSAGE_BYTES => {
            kept(|it| json!({ "requestId": it.request_id, "isTooLarge": true }))
        }
        Some(Event::NetworkWebSocketFrameReceived) => return true,
        _ => return !is_of_extension(event),
    };
    params.map(|params| event.params = params).is_some()
}
