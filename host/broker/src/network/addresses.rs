//! The origin rules judge names, and a name can lead to an address that is out of bounds. That shows only in the answer.

use std::collections::VecDeque;

use pillion_protocol::NetworkEvent;
use pillion_wire::{BlockReason, Cdp, Origin, TabId, json};
use serde::Deserialize;

use super::PausedRequest;
use crate::Broker;

const MAX_LOCAL_ANSWERS: usize = 32;
/// The browser's words for the private and link-local ranges, in its newer and older versions.
const LOCAL_SPACES: [&str; 2] = [r#""resourceIPAddressSpace":"Local""#, r#""resourceIPAddressSpace":"Private""#];

/// The parameters of `Network.responseReceived`. With so few fields, no odd value can keep it from being read.
#[derive(Deserialize)]
struct ResponseReceived {
    r#type: String,
    response: ResponseAddress,
}

#[derive(Deserialize)]
struct ResponseAddress {
    url: String,
    #[serde(rename = "remoteIPAddress")]
    address: String,
    #[serde(rename = "remotePort")]
    port: u16,
}

/// The ids of a tab's latest navigations that were answered from the local network.
#[derive(Default)]
pub(crate) struct LocalAnswers(VecDeque<String>);

/// The rules have judged any other host by its address.
fn is_name(origin: &Origin) -> bool {
    origin.address().is_none() && !origin.is_this_machine()
}

impl Broker {
    /// Takes a `Network.responseReceived`.
    pub(crate) fn check_address(&mut self, id: TabId, event: &Cdp) {
        let Ok(ResponseReceived { r#type, response }) = json::parse(event.params.get()) else { return };
        let address = format!("http://{}:{}/", response.address, response.port);
        let bar = self.rules(id).and_then(|rules| rules.block_reason_for_request(&address));
        let is_barred = r#type == "Document" && bar == Some(BlockReason::OutOfBounds);
        if is_barred && let (Some(origin), Some(tab)) = (Origin::of(&response.url), self.tabs.get_mut(&id)) {
            tab.hosts.insert(origin.host.clone());
            tab.hosts_out_of_bounds.insert(origin.host);
            self.check_origin_rules(id);
        }
    }

    /// Takes a `Network.responseReceivedExtraInfo`. It comes before the answer is paused, and names only a range of addresses.
    pub(crate) fn note_address_space(&mut self, id: TabId, event: &Cdp) {
        let text = event.params.get();
        if !LOCAL_SPACES.iter().any(|space| text.contains(space)) {
            return;
        }
        let (Ok(NetworkEvent { request_id, .. }), Some(tab)) = (json::parse(text), self.tabs.get_mut(&id)) else {
            return;
        };
        // The id of any request but a navigation starts with its process and a dot.
        if !request_id.contains('.') {
            tab.live.local_answers.0.truncate(MAX_LOCAL_ANSWERS - 1);
            tab.live.local_answers.0.push_front(request_id);
        }
    }

    fn has_led_out_of_bounds(&self, origin: &Origin) -> bool {
        self.tabs.values().any(|tab| tab.hosts_out_of_bounds.contains(&origin.host))
    }

    /// Whether a tab other than `except` shows a document of this host, whose address has thus been checked.
    fn is_checked(&self, origin: &Origin, except: Option<TabId>) -> bool {
        let mut others = self.tabs.iter().filter(|(id, _)| Some(**id) != except);
        others.any(|(_, tab)| tab.live.shown_hosts.contains(&origin.host)) && !self.has_led_out_of_bounds(origin)
    }

    /// An answer that is given back to the browser loses its server's address, so it must not be taken while that is in doubt.
    pub(super) fn must_keep_address(&self, id: TabId, answer: &PausedRequest) -> bool {
        let Some(origin) = Origin::of(answer.url()) else { return true };
        let request = answer.network_id.as_ref();
        let is_local = self.live(id).zip(request).is_some_and(|(live, request)| live.local_answers.0.contains(request));
        is_name(&origin) && (!origin.secure || is_local && !self.is_checked(&origin, None))
    }

    /// Whether a download may have come from an address that is out of bounds. `popup` is the tab whose first request it
    /// was, for which the browser tells no address.
    pub(crate) fn is_doubtful_source(&self, url: &str, popup: Option<TabId>) -> bool {
        let Some(origin) = Origin::of(url).filter(is_name) else { return false };
        self.has_led_out_of_bounds(&origin) || popup.is_some() && !origin.secure && !self.is_checked(&origin, popup)
    }
}
