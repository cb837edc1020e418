//! Answering, failing and delaying requests. A mock gets only a request that the origin rules and the hold on writes have let go.

use base64::prelude::{BASE64_STANDARD, Engine};
use pillion_protocol::Command;
use pillion_wire::{Mock, MockAnswer, Notice, TabId, json};
use serde::de::IgnoredAny;
use serde_json::json;

use crate::network::PausedRequest;
use crate::{Broker, Millis};

/// A page that sends more gets its answers at once.
const MAX_DELAYED: usize = 1_000;

/// Sends a paused request to its server.
type Onward = fn(&mut Broker, TabId, &PausedRequest);

pub(crate) struct DelayedRequest {
    until: Millis,
    request: PausedRequest,
    answer: MockAnswer,
    onward: Onward,
}

impl Broker {
    fn mock_for(&self, id: TabId, request: &PausedRequest) -> Option<&Mock> {
        let tab = self.tabs.get(&id).filter(|tab| tab.lease.is_agent() && !request.is_answered())?;
        let method = request.preflight_method().unwrap_or(request.method());
        let mock = tab.overrides.mocks.iter().find(|mock| mock.matches(method, request.url()))?;
        let is_of_page = self.is_development(id) || request.is_document() && request.frame_id == tab.live.top_frame;
        (is_of_page && self.rules(id)?.is_development(request.url())).then_some(mock)
    }

    /// Gives the request to its mock, or else to `onward`.
    pub(crate) fn mock_or(&mut self, id: TabId, request: &PausedRequest, onward: Onward) {
        let Some(Mock { delay_ms, answer, .. }) = self.mock_for(id, request).cloned() else {
            return onward(self, id, request);
        };
        let is_preflight = request.preflight_method().is_some();
        let answer = match answer {
            MockAnswer::Given { .. } | MockAnswer::NetworkError if is_preflight => {
                MockAnswer::Given { status: 204, body: String::new() }
            }
            answer => answer,
        };
        let mut delayed = DelayedRequest { until: self.now, request: request.clone(), answer, onward };
        if delay_ms == 0 || is_preflight || self.live(id).is_none_or(|live| live.delayed.len() >= MAX_DELAYED) {
            return self.carry_out(id, delayed);
        }
        delayed.until = self.wake_in(delay_ms.into());
        self.tabs.entry(id).and_modify(|tab| tab.live.delayed.push(delayed));
    }

    fn carry_out(&mut self, id: TabId, DelayedRequest { request, answer, onward, .. }: DelayedRequest) {
        let (command, params) = match answer {
            MockAnswer::FromServer => return onward(self, id, &request),
            MockAnswer::NetworkError => {
                (Command::FetchFailRequest, json!({ "requestId": request.request_id, "errorReason": "Failed" }))
            }
            MockAnswer::Given { status, body } => {
                // Neither type can be run as a script or shown as a page.
                let kind = if json::parse::<IgnoredAny>(&body).is_ok() { "application/json" } else { "text/plain" };
                let asked = |name| request.header(name).unwrap_or("*");
                let headers = [
                    ("Content-Type", &*format!("{kind}; charset=utf-8")),
                    ("X-Content-Type-Options", "nosniff"),
                    ("Cache-Control", "no-store"),
                    ("Access-Control-Allow-Origin", asked("origin")),
                    ("Access-Control-Allow-Credentials", "true"),
                    ("Access-Control-Allow-Methods", asked("access-control-request-method")),
                    ("Access-Control-Allow-Headers", asked("access-control-request-headers")),
                    ("Access-Control-Max-Age", "0"),
                ]
                .map(|(name, value)| json!({ "name": name, "value": value }));
                let params = json!({
                    "requestId": request.request_id, "responseCode": status, "responsePhrase": "Mocked",
                    "responseHeaders": headers, "body": BASE64_STANDARD.encode(body),
                });
                (Command::FetchFulfillRequest, params)
            }
        };
        if let Some((owner, network_id)) = self.tabs.get(&id).map(|tab| tab.owner).zip(request.network_id.clone()) {
            self.notify(owner, Notice::Mocked { tab: id, request: network_id });
        }
        self.send(id, request.session(), command, params);
    }

    fn end_delays(&mut self, id: TabId, by: Millis) {
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        for delayed in tab.live.delayed.extract_if(.., |delayed| delayed.until <= by).collect::<Vec<_>>() {
            self.carry_out(id, delayed);
        }
    }

    pub(crate) fn expire_delays(&mut self) {
        for id in self.tabs_where(|tab| !tab.live.delayed.is_empty()) {
            self.end_delays(id, self.now);
        }
    }

    /// Comes before interception ends, which would send each paused request to its real server.
    pub(crate) fn end_all_delays(&mut self, id: TabId) {
        self.end_delays(id, Millis::MAX);
    }
}
