//! DevTools' `Network` events, as entries of the tab's log.

use std::collections::BTreeMap;
use std::time::Duration;

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use pillion_model::brief;
use pillion_page::{Body, PageLogs, RequestKey, RequestStart, ResponseHead};
use pillion_protocol::{Event, NetworkEvent, RequestInfo, ResponseInfo};
use pillion_wire::{RELEASED, Rules};
use tokio::time::Instant;

pub(super) const BINARY_OPCODE: u8 = 2;

/// What the engine knows of an event, beside its parameters.
pub(super) struct Circumstances<'a> {
    pub session: Option<&'a str>,
    pub is_for_top: bool,
    pub rules: &'a Rules,
    pub now: Instant,
}

fn head_of(response: &ResponseInfo) -> ResponseHead<'_> {
    let ResponseInfo { status, protocol, headers, timing, .. } = response;
    let connecting =
        Duration::try_from_secs_f64((timing.connect_end - timing.connect_start) / 1000.0).unwrap_or_default();
    ResponseHead { status: *status, protocol, headers, connecting }
}

fn body_of_message(event: &NetworkEvent) -> Body {
    match &event.response {
        _ if event.is_too_large => Body::Huge,
        ResponseInfo { opcode: BINARY_OPCODE, payload_data, .. } => {
            Body::of(BASE64_STANDARD.decode(payload_data).unwrap_or_default())
        }
        ResponseInfo { payload_data, .. } => Body::of(payload_data.clone().into()),
    }
}

fn failure_of(NetworkEvent { cors_error_status: cors, blocked_reason, error_text, .. }: &NetworkEvent) -> String {
    match (cors.cors_error.as_str(), blocked_reason) {
        ("", Some(reason)) if error_text.is_empty() => format!("blocked: {reason}"),
        ("", _) => error_text.clone(),
        (fault, _) if cors.failed_parameter.is_empty() => format!("CORS: {fault}"),
        (fault, _) => format!("CORS: {fault} {}", brief(&cors.failed_parameter)),
    }
}

fn start_of<'a>(event: &'a NetworkEvent, key: RequestKey, is_for_top: bool) -> RequestStart<'a> {
    let RequestInfo { method, url, headers, has_post_data, post_data, .. } = &event.request;
    let body = match post_data {
        // The browser has put this character in the place of bytes that are no text.
        Some(text) if text.contains(char::REPLACEMENT_CHARACTER) => Body::Binary(text.chars().count()),
        Some(text) if !text.is_empty() => Body::of(text.clone().into()),
        _ if *has_post_data => Body::Gone,
        _ => Body::Empty,
    };
    // The scripts with no address are ours, which wrap `fetch`.
    let caller = event.initiator.stack.call_frames.iter().map(|frame| frame.url.as_str()).find(|url| !url.is_empty());
    RequestStart { key, method, url, kind: &event.r#type, headers, body, is_for_top, caller }
}

/// Returns whether the log wants the answer's body.
pub(super) fn note(logs: &mut PageLogs, name: Event, event: &NetworkEvent, circumstances: Circumstances<'_>) -> bool {
    let (id, Circumstances { session, is_for_top, rules, now }) = (&event.request_id, circumstances);
    let key = || RequestKey { id: id.clone(), session: session.map(Into::into) };
    match name {
        Event::NetworkRequestWillBeSent
            if event.redirect_response.as_ref().is_some_and(|it| it.status_text == RELEASED) => {}
        Event::NetworkRequestWillBeSent => {
            if let Some(redirect) = &event.redirect_response {
                logs.redirected(id, &head_of(redirect), now);
            }
            if event.request.url.starts_with("http") && !event.is_shared {
                logs.requested(start_of(event, key(), is_for_top), rules, now);
            }
        }
        Event::NetworkWebSocketCreated if !event.is_shared => {
            let (url, headers) = (&event.url, &BTreeMap::new());
            logs.requested(
                RequestStart { method: "GET", url, kind: "WebSocket", headers, ..start_of(event, key(), false) },
                rules,
                now,
            );
        }
        Event::NetworkRequestWillBeSentExtraInfo => logs.add_headers(id, &event.headers, false),
        Event::NetworkResponseReceivedExtraInfo => logs.add_headers(id, &event.headers, true),
        Event::NetworkResponseReceived | Event::NetworkWebSocketHandshakeResponseReceived => {
            logs.learn_body(id, event.request.post_data.as_deref().unwrap_or_default());
            logs.add_headers(id, &event.response.request_headers, false);
            return logs.answered(id, &head_of(&event.response), now);
        }
        Event::NetworkLoadingFinished | Event::NetworkWebSocketClosed => {
            logs.finished(id, event.encoded_data_length as usize, now)
        }
        Event::NetworkLoadingFailed => logs.failed(id, &failure_of(event), now),
        Event::NetworkWebSocketFrameSent | Event::NetworkWebSocketFrameReceived => {
            logs.socket_message(id, name == Event::NetworkWebSocketFrameSent, body_of_message(event), now)
        }
        _ => {}
    }
    false
}
