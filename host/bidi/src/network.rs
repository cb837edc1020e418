//! Requests: reporting them, and holding back those that the broker wants to judge.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use pillion_protocol::{Event, Interception, RequestPattern};
use pillion_wire::{RELEASED, could_write, json, url_matches};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::commands::{CommandResult, done};
use crate::scripts::RemoteValue;
use crate::{Firefox, FirefoxState};

/// Requests of tabs that are never announced, such as the preloaded new-tab page, are stopped beyond this many.
const MAX_EARLY: usize = 50;
pub const MAX_BODY_BYTES: u64 = 4096;
/// Firefox keeps every answer up to this size, until it has 200 MB of them.
pub const MAX_ANSWER_BYTES: u64 = 32 * 1024;
const BODY_WAIT: Duration = Duration::from_secs(2);
const RESPONSE_STARTED: &str = "network.responseStarted";
const ABORTED: &str = "net::ERR_ABORTED";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RequestParams {
    request_id: String,
    /// The address at which the broker wants the request parked.
    url: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct GivenAnswer {
    request_id: String,
    response_code: u16,
    response_phrase: String,
    response_headers: Vec<CdpHeader>,
    /// In base64.
    body: String,
}

#[derive(Deserialize)]
struct CdpHeader {
    name: String,
    value: String,
}

#[derive(Deserialize)]
pub struct ExtraHeaders {
    headers: BTreeMap<String, String>,
}

#[derive(Deserialize)]
pub struct Conditions {
    offline: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RequestEvent {
    context: Option<String>,
    navigation: Option<String>,
    is_blocked: bool,
    request: RequestData,
    response: ResponseData,
    error_text: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RequestData {
    request: String,
    url: String,
    method: String,
    body_size: Option<u64>,
    destination: String,
    initiator_type: Option<String>,
    headers: Vec<BidiHeader>,
}

#[derive(Deserialize)]
struct BidiHeader {
    name: String,
    value: RemoteValue,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResponseData {
    url: String,
    status: u16,
    mime_type: Option<String>,
    headers: Vec<BidiHeader>,
}

#[derive(Deserialize)]
struct NetworkData {
    bytes: RemoteValue,
}

fn pauses(interception: &Interception, url: &str, kind: &str) -> bool {
    interception.patterns.iter().any(|RequestPattern { url_pattern, resource_type, .. }| {
        url_pattern.as_ref().is_none_or(|pattern| url_matches(pattern, url))
            && resource_type.as_ref().is_none_or(|wanted| wanted == kind)
    })
}

fn by_name(headers: &[BidiHeader]) -> BTreeMap<&String, String> {
    headers.iter().filter_map(|it| Some((&it.name, it.value.text()?))).collect()
}

fn has(headers: &[BidiHeader], name: &str) -> bool {
    headers.iter().any(|header| header.name.eq_ignore_ascii_case(name))
}

impl RequestEvent {
    /// A navigation's request goes by the navigation's id.
    fn id(&self) -> &str {
        self.navigation.as_ref().unwrap_or(&self.request.request)
    }

    fn kind(&self) -> &'static str {
        let RequestData { destination, initiator_type, headers, method, .. } = &self.request;
        match (destination.as_str(), initiator_type.as_deref()) {
            _ if self.navigation.is_some() => "Document",
            ("document" | "iframe" | "frame" | "object" | "embed", _) => "Document",
            _ if has(headers, "sec-websocket-version") => "WebSocket",
            (_, Some("fetch")) => "Fetch",
            (_, Some("xmlhttprequest")) => "XHR",
            (_, Some("beacon" | "ping")) => "Ping",
            ("script", _) => "Script",
            ("style", _) => "Stylesheet",
            ("image", Some(_)) => "Image",
            ("font", _) => "Font",
            ("audio" | "video", _) => "Media",
            // Such as a beacon, for which Firefox names no initiator.
            _ if could_write(method) => "Ping",
            _ => "Other",
        }
    }

    fn is_redirect(&self) -> bool {
        matches!(self.response.status, 301..=303 | 307 | 308) && has(&self.response.headers, "location")
    }
}

/// The advice on a network error goes by Chromium's name for it.
pub fn chromiums_name(error: &str) -> String {
    const NAMES: [(&str, &str); 12] = [
        ("NS_ERROR_ABORT", "ABORTED"),
        ("NS_BINDING_", "ABORTED"),
        ("NS_ERROR_WONT_HANDLE_CONTENT", "ABORTED"),
        ("CONNECTION_REFUSED", "CONNECTION_REFUSED"),
        ("UNKNOWN_HOST", "NAME_NOT_RESOLVED"),
        ("PORT_ACCESS_NOT_ALLOWED", "UNSAFE_PORT"),
        ("deniedPortAccess", "UNSAFE_PORT"),
        ("NET_RESET", "CONNECTION_RESET"),
        ("REDIRECT_LOOP", "TOO_MANY_REDIRECTS"),
        ("NET_TIMEOUT", "TIMED_OUT"),
        ("SECURITY", "SSL_PROTOCOL_ERROR"),
        ("CERT", "CERT_INVALID"),
    ];
    let known = NAMES.iter().find(|(theirs, _)| error.contains(theirs));
    known.map_or_else(|| error.trim_start_matches("Error: ").into(), |(_, name)| format!("net::ERR_{name}"))
}

fn header(name: &str, bytes: &[u8]) -> Value {
    json!({ "name": name, "value": { "type": "base64", "value": BASE64_STANDARD.encode(bytes.trim_ascii()) } })
}

/// Firefox gives all cookies as the lines of one header, and takes them back only one by one.
fn each_line(BidiHeader { name, value }: &BidiHeader) -> Vec<Value> {
    let decoded = || BASE64_STANDARD.decode(value.value.as_str()?).ok();
    let bytes = value.text().map(String::into_bytes).or_else(decoded).unwrap_or_default();
    bytes.split(|&byte| byte == b'\n').map(|line| header(name, line)).collect()
}

impl Firefox {
    pub(crate) fn intercept(&self, tab: Option<&str>, interception: Option<Interception>) -> CommandResult {
        let mut state = self.state();
        if let (Some(tab), None) = (tab, &interception) {
            self.continue_all_requests(&mut state, tab);
        }
        *match tab {
            Some(tab) => &mut state.tab(tab)?.interception,
            None => &mut state.interception,
        } = interception;
        done()
    }

    /// The headers hold for the whole browser, and so also for a pop-up's first request.
    pub(crate) async fn add_headers(&self, tab: &str, ExtraHeaders { headers }: ExtraHeaders) -> CommandResult {
        let setting_up = self.state().tab(tab)?.setting_up.clone();
        let _setting_up = setting_up.lock().await;
        let header = |(name, value)| json!({ "name": name, "value": { "type": "string", "value": value } });
        let params = json!({ "headers": headers.into_iter().map(header).collect::<Vec<_>>() });
        self.socket.order("network.setExtraHeaders", params).await.and(done())
    }

    /// Sockets are held like any request here, so this only says that some are barred.
    pub(crate) fn note_blocking(&self, tab: &str, Conditions { offline }: Conditions) -> CommandResult {
        self.state().tab(tab)?.has_blocked_requests = offline;
        done()
    }

    pub(crate) async fn answer_body(&self, RequestParams { request_id, .. }: RequestParams) -> CommandResult {
        let wanted = json!({ "dataType": "response", "request": request_id });
        let NetworkData { bytes } = self.socket.call("network.getData", wanted).await?;
        Ok(json!({ "body": bytes.value, "base64Encoded": bytes.r#type == "base64" }))
    }

    /// The broker will decide on none of the tab's paused requests any more.
    pub(crate) fn continue_all_requests(&self, state: &mut FirefoxState, tab: &str) {
        for (request, _) in state.held.extract_if(|_, its_tab| its_tab == tab) {
            self.socket.tell("network.continueRequest", json!({ "request": request }));
        }
    }

    /// The broker's `Referer` is not needed here, since Firefox sends a springboard's by itself. A request that is to be parked
    /// just stays where it is, since no debugger can be detached here.
    pub(crate) fn continue_request(
        &self,
        tab: Option<&str>,
        RequestParams { request_id, url }: RequestParams,
    ) -> CommandResult {
        if let Some(url) = url {
            let parked = json!({ "requestId": request_id, "request": { "url": url }, "responseErrorReason": "Failed" });
            self.emit(tab, Event::FetchRequestPaused, parked);
            return done();
        }
        self.socket.tell("network.continueRequest", json!({ "request": request_id }));
        self.state().held.remove(&request_id);
        done()
    }

    /// The broker releases a parked request by a redirect to itself, which is not needed here. Any other answer is a mock's.
    pub(crate) fn fulfil_request(&self, tab: Option<&str>, answer: GivenAnswer) -> CommandResult {
        let GivenAnswer { request_id, response_code, response_phrase, response_headers, body } = answer;
        if response_phrase == RELEASED {
            return self.continue_request(tab, RequestParams { request_id, url: None });
        }
        let headers: Vec<_> = response_headers.iter().map(|it| header(&it.name, it.value.as_bytes())).collect();
        let params = json!({
            "request": request_id, "statusCode": response_code, "reasonPhrase": response_phrase, "headers": headers,
            "body": { "type": "base64", "value": body },
        });
        self.socket.tell("network.provideResponse", params);
        self.state().held.remove(&request_id);
        done()
    }

    pub(crate) fn fail_request(&self, RequestParams { request_id, .. }: RequestParams) -> CommandResult {
        self.socket.tell("network.failRequest", json!({ "request": request_id }));
        let mut state = self.state();
        state.held.remove(&request_id);
        state.stopped.insert(request_id);
        done()
    }

    pub(crate) fn on_request(&self, raw: &RawValue) {
        let Ok(params) = json::parse::<RequestEvent>(raw.get()) else { return };
        let (RequestData { request: id, url, method, .. }, kind) = (&params.request, params.kind());
        let (state, frame) = (&mut *self.state(), params.context.clone().unwrap_or_default());
        if params.is_blocked && params.context.is_some() && !state.frames.contains_key(&frame) {
            state.early.push((frame, raw.to_owned()));
            if state.early.len() > MAX_EARLY
                && let Ok(oldest) = json::parse::<RequestEvent>(state.early.remove(0).1.get())
            {
                self.socket.tell("network.failRequest", json!({ "request": oldest.request.request }));
            }
            return;
        }
        if let Some(navigation) = &params.navigation {
            self.note_navigation(state, &frame, navigation, url);
        }
        let headers = by_name(&params.request.headers);
        if kind == "WebSocket" {
            self.emit_for(state, &frame, Event::NetworkWebSocketCreated, json!({ "requestId": id, "url": url }));
        } else {
            let request = json!({ "url": url, "method": method, "headers": headers, "hasPostData": params.request.body_size > Some(0) });
            let sent = json!({ "requestId": params.id(), "loaderId": frame, "frameId": frame, "type": kind, "request": request });
            self.emit_for(state, &frame, Event::NetworkRequestWillBeSent, sent);
            self.note_request_reported(state, &frame, method, url);
        }
        if !params.is_blocked {
            return;
        }
        let tab = state.frames.get(&frame).and_then(|frame| state.tabs.get_key_value(&frame.tab));
        let own = tab.and_then(|(id, tab)| Some((Some(id.as_str()), tab.interception.as_ref()?)));
        // Where the broker has let a tab of its own go free, the person drives it.
        let is_persons = tab.is_some_and(|(_, tab)| tab.takeovers > 0);
        let interceptor = if is_persons { own } else { own.or(state.interception.as_ref().map(|all| (None, all))) };
        let Some((session, _)) = interceptor.filter(|(_, interception)| pauses(interception, url, kind)) else {
            return self.socket.tell("network.continueRequest", json!({ "request": id }));
        };
        state.held.extend(session.map(|tab| (id.clone(), tab.into())));
        // A socket can write whatever its handshake's method.
        let method = if kind == "WebSocket" { "CONNECT" } else { method };
        let request = json!({ "url": url, "method": method, "headers": headers, "hasPostData": params.request.body_size > Some(0) });
        let event = json!({ "requestId": id, "networkId": params.id(), "frameId": frame, "resourceType": kind, "request": request });
        self.emit(session, Event::FetchRequestPaused, event);
    }

    /// A request's body must be asked for. It is reported along with the response, which is held until then.
    pub(crate) fn on_response(self: &Arc<Self>, method: &str, raw: &RawValue) {
        let Ok(params) = json::parse::<RequestEvent>(raw.get()) else { return };
        let has_body = params.request.body_size.is_some_and(|size| (1..=MAX_BODY_BYTES).contains(&size));
        if !(method == RESPONSE_STARTED && params.is_blocked && has_body) {
            return self.report_response(method, &params, None);
        }
        let browser = self.clone();
        tokio::spawn(async move {
            let wanted = json!({ "dataType": "request", "request": params.request.request });
            let body = timeout(BODY_WAIT, browser.socket.call::<NetworkData>("network.getData", wanted)).await;
            browser.report_response(RESPONSE_STARTED, &params, body.ok().and_then(|body| body.ok()?.bytes.text()));
        });
    }

    fn report_response(self: &Arc<Self>, method: &str, params: &RequestEvent, body: Option<String>) {
        let (state, frame) = (&mut *self.state(), params.context.as_deref().unwrap_or_default());
        let (id, ResponseData { url, status, mime_type, .. }) = (params.id(), &params.response);
        match method {
            "network.authRequired" if params.is_blocked => {
                // The browser's prompt would hold the agent up, and is for a person alone.
                let tab = state.frames.get(frame).and_then(|frame| state.tabs.get(&frame.tab));
                let action = if tab.is_some_and(|tab| tab.is_agents) { "cancel" } else { "default" };
                self.socket
                    .tell("network.continueWithAuth", json!({ "request": params.request.request, "action": action }));
            }
            RESPONSE_STARTED => {
                let is_blank = state.frames.get(frame).is_none_or(|frame| frame.url.starts_with("about:"));
                if params.is_blocked && is_blank && params.kind() == "Document" && !params.is_redirect() {
                    self.continue_without_objects(params.request.request.clone(), &params.response.headers);
                } else if params.is_blocked {
                    self.socket.tell("network.continueResponse", json!({ "request": params.request.request }));
                }
                let mime_type = mime_type.as_deref().and_then(|full| full.split(';').next()).unwrap_or_default();
                let request = json!({ "postData": body.unwrap_or_default() });
                let headers = by_name(&params.response.headers);
                let response = json!({ "url": url, "status": status, "mimeType": mime_type, "headers": headers });
                let event = json!({ "requestId": id, "type": params.kind(), "response": response, "request": request });
                self.emit_for(state, frame, Event::NetworkResponseReceived, event);
            }
            "network.responseCompleted" if !params.is_redirect() => {
                self.emit_for(state, frame, Event::NetworkLoadingFinished, json!({ "requestId": id }));
            }
            "network.fetchError" => {
                let (was_stopped, why) =
                    (state.stopped.remove(&params.request.request), chromiums_name(&params.error_text));
                let canceled = why == ABORTED;
                let why = if was_stopped { "net::ERR_BLOCKED_BY_CLIENT" } else { &why };
                let event = json!({ "requestId": id, "errorText": why, "canceled": canceled });
                self.emit_for(state, frame, Event::NetworkLoadingFailed, event);
                if canceled {
                    self.end_navigation(state, frame, params.navigation.as_deref());
                }
            }
            _ => {}
        }
    }

    /// Keeps `object` and `embed` out of a frame's first page. That page may take over the window of the blank one.
    /// `page/main-world.js` does not run again then, so the policy that it would have set comes as a header. If Firefox
    /// refuses the headers, the page fails to load.
    fn continue_without_objects(self: &Arc<Self>, request: String, own: &[BidiHeader]) {
        let policy = header("Content-Security-Policy", b"object-src 'none'");
        let headers: Vec<_> = own.iter().flat_map(each_line).chain([policy]).collect();
        let browser = self.clone();
        tokio::spawn(async move {
            let onward = json!({ "request": request, "headers": headers });
            if browser.socket.order("network.continueResponse", onward).await.is_err() {
                browser.socket.tell("network.failRequest", json!({ "request": request }));
            }
        });
    }
}
