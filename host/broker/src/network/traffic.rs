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

/// Returns whether an agent's client may hear this `Network` event, and takes out of it what it may not.
pub(crate) fn filter_event(event: &mut Cdp) -> bool {
    let text = event.params.get();
    match Event::parse(&event.method) {
        // It comes once a request is on a connection, and holds its cookies. Every request that could write has an `Origin`.
        Some(Event::NetworkRequestWillBeSentExtraInfo) => {
            if !text.contains("\"Origin\":") && !text.contains("\"origin\":") {
                return false;
            }
            let Ok(NetworkEvent { request_id, .. }) = json::parse(text) else { return false };
            event.params = json::raw(&json!({ "requestId": request_id }));
            true
        }
        Some(Event::NetworkWebSocketFrameReceived) => text.len() <= MAX_MESSAGE_BYTES,
        _ => !is_of_extension(event),
    }
}
