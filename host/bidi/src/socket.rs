//! Commands, their results and events, on a BiDi WebSocket.

use std::collections::HashMap;

use parking_lot::Mutex;
use pillion_cdp::{Incoming, Transport, UNSUPPORTED};
use pillion_wire::json;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

#[derive(Debug, Clone)]
pub struct Fault {
    /// BiDi's, such as `no such frame`. Our own faults have none.
    pub code: String,
    pub message: String,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { code: String::new(), message: message.into() }
    }

    /// `what` is a sentence for the agent.
    pub fn unsupported(what: &str) -> Self {
        Self::new(format!("{UNSUPPORTED}{what}"))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BidiMessage {
    id: Option<u64>,
    method: String,
    #[serde(alias = "result")]
    params: Option<Box<RawValue>>,
    error: String,
    message: String,
}

type ResultSender = oneshot::Sender<Result<Box<RawValue>, Fault>>;

#[derive(Default)]
struct Calls {
    last: u64,
    open: HashMap<u64, ResultSender>,
    has_ended: bool,
}

pub struct BidiSocket {
    outgoing: mpsc::UnboundedSender<String>,
    calls: Mutex<Calls>,
}

impl BidiSocket {
    pub fn open(Transport { incoming, outgoing }: Transport) -> (Self, Incoming) {
        (Self { outgoing, calls: Mutex::default() }, incoming)
    }

    fn send(&self, method: &str, params: &Value, caller: Option<ResultSender>) {
        let mut calls = self.calls.lock();
        calls.last += 1;
        let id = calls.last;
        tracing::trace!(id, method, "bidi command");
        if let (Some(caller), false) = (caller, calls.has_ended) {
            calls.open.insert(id, caller);
        }
        _ = self.outgoing.send(json::text(&json!({ "id": id, "method": method, "params": params })));
    }

    /// Nobody hears the result.
    pub fn tell(&self, method: &str, params: Value) {
        self.send(method, &params, None);
    }

    pub async fn call<T: DeserializeOwned>(&self, method: &str, params: Value) -> Result<T, Fault> {
        let (caller, result) = oneshot::channel();
        self.send(method, &params, Some(caller));
        let result = result.await.map_err(|_| Fault::new("the browser has exited"))??;
        json::parse(result.get()).map_err(|why| Fault::new(format!("{method}: {why}")))
    }

    pub async fn order(&self, method: &str, params: Value) -> Result<(), Fault> {
        self.call::<IgnoredAny>(method, params).await.map(drop)
    }

    /// Hands results to their callers meanwhile. `None` once the browser has gone.
    pub async fn next_event(&self, incoming: &mut Incoming) -> Option<(String, Box<RawValue>)> {
        while let Some(text) = futures_util::StreamExt::next(incoming).await {
            match json::parse(&text) {
                Ok(BidiMessage { id: Some(id), params, error: code, message, .. }) => {
                    tracing::trace!(id, code, "bidi result");
                    let caller = self.calls.lock().open.remove(&id);
                    _ = caller.map(|caller| caller.send(params.ok_or(Fault { code, message })));
                }
                Ok(BidiMessage { method, params: Some(params), .. }) => return Some((method, params)),
                Ok(_) => {}
                Err(why) => tracing::warn!("skipped a message from the browser: {why}"),
            }
        }
        *self.calls.lock() = Calls { has_ended: true, ..Calls::default() };
        None
    }
}
