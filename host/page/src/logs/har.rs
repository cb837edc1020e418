//! The network's log in the HTTP Archive format, version 1.2. Socket messages are as Chrome's own export has them.

use std::time::{Duration, UNIX_EPOCH};

use pillion_model::Result;
use serde_json::{Value, json};
use url::Url;

use super::requests::{Body, HeadersAndBody, LoggedRequest};
use super::{Log, LogFilter};
use crate::Turn;

fn pairs<N: AsRef<str>, V: AsRef<str>>(pairs: impl Iterator<Item = (N, V)>) -> Value {
    pairs.map(|(name, value)| json!({ "name": name.as_ref(), "value": value.as_ref() })).collect()
}

fn millis(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

/// Adds a body's text to `part`, or else a comment that says why there is none.
fn with_body(mut part: Value, body: &Body, key: &str) -> Value {
    match body.text() {
        Ok(text) => part[key] = text.into(),
        Err(why) => (part[key], part["comment"]) = ("".into(), format!("The body is {why}.").into()),
    }
    part
}

impl HeadersAndBody {
    fn har(&self, protocol: &str) -> Value {
        let headers = pairs(self.headers.iter().map(|(name, value)| (name, value)));
        json!({ "httpVersion": protocol, "cookies": [], "headers": headers, "headersSize": -1, "bodySize": -1 })
    }
}

impl LoggedRequest {
    fn har(&self) -> Value {
        let mut request = self.request.har(&self.protocol);
        (request["method"], request["url"]) = (self.method.as_str().into(), self.url.as_str().into());
        request["queryString"] = Url::parse(&self.url).map_or(json!([]), |url| pairs(url.query_pairs()));
        if self.request.body != Body::Empty {
            let data = json!({ "mimeType": self.request.header("content-type") });
            request["postData"] = with_body(data, &self.request.body, "text");
        }

        let (status, waited) = self.answer.unwrap_or_default();
        let mut response = self.response.har(&self.protocol);
        (response["status"], response["statusText"]) = (status.into(), "".into());
        response["redirectURL"] = self.response.header("location").into();
        let size = self.response.body.text().map_or(0, str::len);
        let content = json!({ "size": size, "mimeType": self.response.header("content-type") });
        response["content"] = with_body(content, &self.response.body, "text");

        let (connecting, took) = (self.connecting.min(waited), self.took.unwrap_or(waited).max(waited));
        let timings = json!({ "connect": millis(connecting), "send": 0, "wait": millis(waited - connecting), "receive": millis(took - waited) });
        let mut entry = json!({
            "startedDateTime": humantime::format_rfc3339_millis(self.started).to_string(), "time": millis(took),
            "request": request, "response": response, "cache": {}, "timings": timings,
            "comment": format!("r{}: {}", self.number, self.outcome()), "_resourceType": self.kind,
        });
        if !self.messages.is_empty() {
            let start = self.started.duration_since(UNIX_EPOCH).unwrap_or_default();
            let messages = self.messages.iter().map(|message| {
                let (way, time) =
                    (if message.is_sent { "send" } else { "receive" }, (start + message.after).as_secs_f64());
                with_body(json!({ "type": way, "time": time, "opcode": 1 }), &message.body, "data")
            });
            entry["_webSocketMessages"] = messages.collect();
        }
        entry
    }
}

impl Turn<'_> {
    fn hide_in_texts(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.call.mask.apply(&self.monitor().read(|now| now.logs.mask.apply(text))),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in_texts(item)),
            Value::Object(members) => members.values_mut().for_each(|member| self.hide_in_texts(member)),
            _ => {}
        }
    }

    /// The file's text, for the requests that pass a filter.
    pub async fn har(&mut self, filter: &LogFilter) -> Result<String> {
        let numbers: Vec<_> =
            self.find_entries(Log::Network, filter).await.into_iter().map(|(number, _)| number).collect();
        let limit = self.action_limit();
        // The newest are the likeliest to be wanted, and to be still there.
        for &number in numbers.iter().rev() {
            if tokio::time::Instant::now() > limit || !self.read_body(number).await? {
                break;
            }
        }
        self.monitor().update(|now| now.logs.mask_new_bodies());
        let mut entries: Value =
            self.monitor().read(|now| numbers.iter().filter_map(|&it| Some(now.logs.network.get(it)?.har())).collect());
        self.hide_in_texts(&mut entries);
        self.say(format!("The HAR has {} requests, with their credentials masked.", numbers.len()));
        let creator = json!({ "name": "pillion", "version": env!("CARGO_PKG_VERSION") });
        Ok(format!("{:#}\n", json!({ "log": { "version": "1.2", "creator": creator, "entries": entries } })))
    }
}
