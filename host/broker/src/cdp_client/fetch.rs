//! A CDP client's own interception of requests. The origin rules judge each request first, and again if it is redirected.

use pillion_protocol::{Command, Event, Interception, RequestPattern};
use pillion_wire::{Cdp, Notice, Refusal, TabId};
use serde::Deserialize;
use serde_json::json;

use crate::Broker;
use crate::network::PausedRequest;

/// What `Fetch.continueRequest` can change beside the address, and that could make a write of a read.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Changes {
    method: Option<String>,
    post_data: Option<String>,
}

fn fits(pattern: &RequestPattern, held: &PausedRequest) -> bool {
    let fits_url = |url: &String| wildmatch::WildMatch::new(&url.replace('\\', "")).matches(held.url());
    // The browser reports a call of `fetch` under either type.
    let is_call = |kind: &str| matches!(kind, "XHR" | "Fetch");
    let fits_type = |kind: &String| *kind == held.resource_type || is_call(kind) && is_call(&held.resource_type);
    (pattern.request_stage.as_deref() == Some("Response")) == held.is_answered()
        && pattern.resource_type.as_ref().is_none_or(fits_type)
        && pattern.url_pattern.as_ref().is_none_or(fits_url)
}

impl Broker {
    pub(super) fn set_interception(&mut self, id: TabId, session: Option<String>, interception: Option<Interception>) {
        let Some(client) = self.tabs.get_mut(&id).map(|tab| &mut tab.live.cdp_client) else { return };
        let released = match interception {
            Some(interception) => client.interceptions.insert(session.clone(), interception).and(None),
            None => client.interceptions.remove(&session).map(|_| std::mem::take(&mut client.held)),
        };
        for request in released.into_iter().flat_map(|held| held.into_keys()) {
            self.send(id, session.as_deref(), Command::FetchContinueRequest, json!({ "requestId": request }));
        }
        self.intercept(id, session.as_deref(), true);
    }

    /// Gives the client a request that the rules let pass, if it has asked for such. Returns whether it has.
    pub(crate) fn hand_to_cdp_client(&mut self, id: TabId, held: &PausedRequest, event: &Cdp) -> bool {
        let Some(tab) = self.tabs.get_mut(&id).filter(|tab| tab.lease.is_agent() && !tab.live.outside) else {
            return false;
        };
        let is_asked_for = |asked: &Interception| {
            event.method == Event::FetchAuthRequired || asked.patterns.iter().any(|it| fits(it, held))
        };
        if !tab.live.cdp_client.interceptions.get(&event.session).is_some_and(is_asked_for) {
            return false;
        }
        tab.live.cdp_client.held.insert(held.request_id.clone(), held.is_document());
        let message = Cdp { params: super::without_cookies(event.params.clone()), ..event.clone() };
        self.disclose(id, Notice::Cdp { tab: id, message });
        true
    }

    pub(super) fn admit_resolution(
        &mut self,
        id: TabId,
        message: &Cdp,
        request: &str,
        url: Option<&str>,
    ) -> Result<(), Refusal> {
        let is_document = self.tabs.get_mut(&id).and_then(|tab| tab.live.cdp_client.held.remove(request));
        let is_document = is_document.ok_or_else(|| Refusal::Browser("Invalid InterceptionId.".into()))?;
        let is_barred = |url: &str| {
            let by_rules = self.rules(id).and_then(|rules| {
                if is_document { rules.block_reason_for_document(url) } else { rules.block_reason_for_request(url) }
            });
            by_rules.is_some() || !url.starts_with("http")
        };
        let Changes { method, post_data } = pillion_wire::json::parse(message.params.get()).unwrap_or_default();
        let why = match url {
            Some(url) if is_barred(url) => "may not send a request where the user's origin rules bar it",
            _ if self.holds_writes(id) && (url.is_some() || method.is_some() || post_data.is_some()) => {
                "may not change a request in mode read-only"
            }
            _ => return Ok(()),
        };
        let order = json!({ "requestId": request, "errorReason": "BlockedByClient" });
        self.send(id, message.session.as_deref(), Command::FetchFailRequest, order);
        Err(Refusal::Forbidden(format!("{} {why}", message.method)))
    }
}
