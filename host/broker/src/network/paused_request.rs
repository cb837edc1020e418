//! A request that the debugger has paused, and the commands that end the pause.

use pillion_protocol::{Command, RequestInfo};
use pillion_wire::{BlockReason, Cdp, Rules, could_write};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A request that the browser holds back until it is told what to do.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PausedRequest {
    pub request_id: String,
    pub frame_id: String,
    pub(crate) resource_type: String,
    pub(crate) network_id: Option<String>,
    pub(crate) redirected_request_id: Option<String>,
    pub(super) request: RequestInfo,
    pub(super) response_status_code: Option<u16>,
    pub(super) response_headers: Vec<Header>,
    response_error_reason: Option<String>,
    /// The event that reported the request.
    #[serde(skip)]
    pub(super) event: Option<Cdp>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Header {
    pub name: String,
    pub value: String,
}

impl PausedRequest {
    pub fn is_document(&self) -> bool {
        self.resource_type == "Document"
    }

    pub fn method(&self) -> &str {
        &self.request.method
    }

    pub fn url(&self) -> &str {
        &self.request.url
    }

    pub fn is_answered(&self) -> bool {
        self.response_status_code.is_some() || self.response_error_reason.is_some()
    }

    /// If this only asks a server whether another request may follow, the method of that one.
    pub(crate) fn preflight_method(&self) -> Option<&str> {
        self.header("access-control-request-method").filter(|_| self.method() == "OPTIONS")
    }

    pub(crate) fn header(&self, name: &str) -> Option<&str> {
        self.request.headers.iter().find(|(other, _)| other.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub(super) fn response_header(&self, name: &str) -> Option<&str> {
        let header = self.response_headers.iter().find(|header| header.name.eq_ignore_ascii_case(name))?;
        Some(header.value.trim())
    }

    /// `None` if the request has a body that the browser does not show.
    pub(crate) fn body(&self) -> Option<&str> {
        self.request.post_data.as_deref().or((!self.request.has_post_data).then_some(""))
    }

    pub(crate) fn session(&self) -> Option<&str> {
        self.event.as_ref()?.session.as_deref()
    }

    /// Its headers with these set, as `Fetch.continueRequest` takes them. The browser adds its own `Referer` again. One
    /// that is given here would follow a redirect to any site, whole.
    pub(crate) fn headers_with(&self, new: &[(&str, impl AsRef<str>)]) -> Value {
        let is_kept = |other: &str| {
            !new.iter().map(|(name, _)| *name).chain(["referer"]).any(|name| other.eq_ignore_ascii_case(name))
        };
        let others = self.request.headers.iter().filter(|(other, _)| is_kept(other));
        let headers = others.map(|(name, value)| (name.as_str(), value.as_str()));
        let headers = headers.chain(new.iter().map(|(name, value)| (*name, value.as_ref())));
        headers.map(|(name, value)| json!({ "name": name, "value": value })).collect()
    }

    pub(super) fn bar(&self, rules: &Rules) -> Option<BlockReason> {
        let url = &self.request.url;
        let bar = if self.is_document() { rules.bar_on_frame(url) } else { rules.block_reason_for_request(url) };
        // Once a write has its answer, it is too late to stop it.
        bar.or((rules.read_only && could_write(&self.request.method) && !self.is_answered())
            .then_some(BlockReason::Writes))
    }

    /// The command that continues or fails it. An aborted navigation leaves the page as it is, with what was typed.
    pub fn ending(&self, barred: bool, top: bool) -> (Command, Value) {
        if !barred {
            return (Command::FetchContinueRequest, json!({ "requestId": self.request_id }));
        }
        let reason = if top && self.is_document() { "Aborted" } else { "BlockedByClient" };
        (Command::FetchFailRequest, json!({ "requestId": self.request_id, "errorReason": reason }))
    }
}
