//! DevTools' `Network` events, turned into the tab's record and its traffic.

use std::sync::Arc;
use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use pillion_model::{Sender, SiteRequest};
use pillion_page::{Activity, Body, Engine, FrameId, Initiator, Need, SOURCE_MARK, Source, traffic};
use pillion_protocol::{Command, Event, NetworkEvent, RequestInfo, ResponseInfo};
use pillion_wire::{Cdp, RELEASED, json};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use tokio::time::{Instant, timeout};

use crate::engine::request_log::{self, BINARY_OPCODE, Circumstances};
use crate::engine::tab::CdpTab;

/// The browser may never report the end of an answer that the page does not read. It is then asked what it has so far.
const UNREAD_AFTER: Duration = Duration::from_millis(150);
const BODY_PATIENCE: Duration = Duration::from_secs(2);
/// A socket's message is cut to this size.
const MAX_MESSAGE_BYTES: usize = 64 * 1024;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResponseBody {
    body: String,
    base64_encoded: bool,
    buffered_data: String,
}

fn decoded(base64: &str) -> String {
    String::from_utf8_lossy(&BASE64_STANDARD.decode(base64).unwrap_or_default()).into_owned()
}

/// `None` for what could not be a submission, such as a picture.
fn facts_of(event: &NetworkEvent) -> Option<SiteRequest> {
    let RequestInfo { url, method, post_data, has_post_data, headers, .. } = &event.request;
    let body = post_data.as_deref().unwrap_or_default();
    let sender = match event.r#type.as_str() {
        "Document" => Sender::Navigation,
        "XHR" | "Fetch" => Sender::Script,
        _ if pillion_wire::could_write(method) => Sender::Beacon,
        _ => return None,
    };
    Some(SiteRequest {
        sender,
        method: method.clone(),
        url: url.clone(),
        body: (!has_post_data || !body.is_empty()).then(|| body.into()),
        is_authorized: headers.keys().any(|name| name.eq_ignore_ascii_case("authorization")),
        ..SiteRequest::default()
    })
}

fn initiator_of(event: &NetworkEvent) -> Initiator {
    match (event.is_shared, event.loader_id.is_empty()) {
        (true, _) => Initiator::SharedWithPerson,
        (false, true) => Initiator::Worker,
        (false, false) => Initiator::Page,
    }
}

fn need_of(event: &NetworkEvent) -> Need {
    match event.r#type.as_str() {
        _ if !event.request.url.starts_with("http") => Need::None,
        "XHR" | "Fetch" => Need::Content,
        // A worker's script is requested here, and its end may never be reported.
        _ if event.loader_id.is_empty() => Need::None,
        "Document" | "Script" | "Stylesheet" => Need::Content,
        "Image" | "Font" | "Media" => Need::Decoration,
        _ => Need::None,
    }
}

/// Whether the browser's own rules kept the request in. A failed check of the answer comes too late for that.
fn was_stopped(event: &NetworkEvent) -> bool {
    let is_early = |reason: &str| matches!(reason, "csp" | "mixed-content");
    event.blocked_reason.as_deref().is_some_and(is_early) || event.cors_error_status.cors_error.contains("Preflight")
}

fn source_of(response: &ResponseInfo) -> Source {
    match response.service_worker_response_source.as_str() {
        _ if !response.from_service_worker => Source::Server,
        "network" => Source::ServerByWorker,
        _ => Source::Worker,
    }
}

fn message_of(response: ResponseInfo) -> String {
    let mut text =
        if response.opcode == BINARY_OPCODE { decoded(&response.payload_data) } else { response.payload_data };
    text.truncate((0..=MAX_MESSAGE_BYTES).rfind(|&at| text.is_char_boundary(at)).unwrap_or_default());
    text
}

impl CdpTab {
    pub(crate) fn on_network(self: &Arc<Self>, name: Event, event: &Cdp) {
        let Ok(params) = json::parse::<NetworkEvent>(event.params.get()) else { return };
        let (id, for_top, now) = (params.request_id.clone(), params.request_id == self.frames().loader, Instant::now());
        let RequestInfo { method, url, url_fragment, .. } = &params.request;
        if method == "GET" && (url_fragment == SOURCE_MARK || url.ends_with(SOURCE_MARK)) {
            return;
        }
        let (mut wants_body, mut logs_body, rules) = (false, false, self.rules());
        let is_ending = matches!(name, Event::NetworkResponseReceived | Event::NetworkLoadingFailed);
        let is_mocked = is_ending && self.frames().mocked.remove(&id);
        self.monitor().update(|activity| {
            if is_mocked {
                activity.logs.note_mocked(&id);
                activity.record.mocked(&id);
            }
            let circumstances =
                Circumstances { session: event.session.as_deref(), is_for_top: for_top, rules: &rules, now };
            logs_body = request_log::note(&mut activity.logs, name, &params, circumstances);
        });
        self.monitor().update(|activity| match name {
            Event::NetworkRequestWillBeSent => on_request(activity, params, for_top, now),
            Event::NetworkRequestWillBeSentExtraInfo => activity.record.put_on_wire(params.request_id),
            Event::NetworkResponseReceived => wants_body = on_response(activity, &params, for_top, now),
            Event::NetworkLoadingFinished | Event::NetworkLoadingFailed => {
                on_end(activity, params, name == Event::NetworkLoadingFailed, for_top, now)
            }
            Event::NetworkWebSocketCreated => activity.record.socket_opened(&id, params.url),
            Event::NetworkWebSocketFrameSent => {
                let is_write = activity.record.message_sent(&id, message_of(params.response), params.is_shared, now);
                if is_write {
                    activity.traffic.started(id.clone(), traffic::key("", &id, ""), Need::Message, now);
                }
            }
            Event::NetworkWebSocketFrameReceived if !params.is_too_large => {
                activity.record.message_received(&id, message_of(params.response));
                if !activity.record.awaits_message(&id) {
                    activity.traffic.ended(&id, now);
                }
            }
            _ => {}
        });
        if wants_body || logs_body {
            let (tab, session) = (self.clone(), event.session.clone());
            tokio::spawn(async move {
                let body = timeout(BODY_PATIENCE, tab.body_of(session.as_deref(), &id)).await.ok().flatten();
                tab.monitor().update(|activity| {
                    if wants_body {
                        activity.record.read(&id, body.as_deref().map(|bytes| String::from_utf8_lossy(bytes).into()));
                    }
                    if logs_body {
                        let is_whole = activity.logs.has_ended(&id) || body.as_deref().is_some_and(is_json);
                        activity.logs.read(&id, body.filter(|_| is_whole).map_or(Body::Unread, Body::of));
                    }
                });
            });
        }
    }

    /// The body of an answer that has ended, or with `Network.streamResourceContent` as much as has come.
    pub(crate) async fn ask_for_body(&self, command: Command, session: Option<&str>, id: &str) -> Option<Vec<u8>> {
        let ResponseBody { body, base64_encoded, buffered_data } =
            self.command(session, command, json!({ "requestId": id })).await.ok()?;
        match command {
            Command::NetworkStreamResourceContent => BASE64_STANDARD.decode(buffered_data).ok(),
            _ if base64_encoded => BASE64_STANDARD.decode(body).ok(),
            _ => Some(body.into()),
        }
    }

    async fn body_of(&self, session: Option<&str>, id: &str) -> Option<Vec<u8>> {
        let end = || self.monitor().until(|now| (now.record.has_ended(id) && now.logs.has_ended(id)).then_some(()));
        if timeout(UNREAD_AFTER, end()).await.is_err() {
            let so_far = self.ask_for_body(Command::NetworkStreamResourceContent, session, id).await;
            if so_far.as_deref().is_some_and(is_json) {
                return so_far;
            }
            if timeout(BODY_PATIENCE / 2, end()).await.is_err() {
                return so_far.filter(|bytes| !bytes.is_empty());
            }
        }
        self.ask_for_body(Command::NetworkGetResponseBody, session, id).await
    }
}

fn is_json(bytes: &[u8]) -> bool {
    serde_json::from_slice::<IgnoredAny>(bytes).is_ok()
}

fn on_request(activity: &mut Activity, params: NetworkEvent, for_top: bool, now: Instant) {
    let (id, RequestInfo { method, url, post_data, .. }) = (&params.request_id, &params.request);
    if let Some(redirect) = &params.redirect_response {
        if redirect.status_text == RELEASED {
            return;
        }
        activity.record.answered(id, redirect.status, Source::Server, for_top);
    }
    if for_top {
        activity.posted = method == "POST";
    }
    if let Some(facts) = facts_of(&params) {
        activity.record.sent(id, facts, initiator_of(&params), now);
    }
    let key = traffic::key(method, url, post_data.as_deref().unwrap_or_default());
    activity.traffic.started(id.clone(), key, need_of(&params), now);
}

/// Returns whether the record wants the answer's body.
fn on_response(activity: &mut Activity, params: &NetworkEvent, for_top: bool, now: Instant) -> bool {
    let NetworkEvent { request_id: id, request, response, .. } = params;
    let is_stream = matches!(response.mime_type.as_str(), "text/event-stream" | "multipart/x-mixed-replace");
    activity.traffic.answered(id, is_stream, now);
    if for_top {
        activity.status = Some(response.status);
    }
    activity.record.learn_body(id, request.post_data.as_deref().unwrap_or_default());
    activity.record.answered(id, response.status, source_of(response), for_top)
}

fn on_end(activity: &mut Activity, params: NetworkEvent, has_failed: bool, for_top: bool, now: Instant) {
    let id = &params.request_id;
    activity.traffic.ended(id, now);
    if has_failed {
        activity.record.failed(id, &params.error_text, was_stopped(&params));
    } else {
        activity.record.finished(id);
    }
    // Any other failure commits an error page, and that ends the navigation.
    if for_top && params.canceled {
        activity.navigations.remove(&FrameId::Top);
        // An answer with content that does not become the page is a file.
        activity.downloads_asked += u32::from(activity.status.is_some_and(|status| !matches!(status, 204 | 205)));
    } else if for_top && !params.error_text.is_empty() {
        activity.failure = Some(params.error_text);
    }
}
