//! Leases on exclusive tabs, the stage and the status, over HTTP.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use axum::body::Bytes;
use axum::extract::ws::WebSocketUpgrade;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use parking_lot::Mutex;
use pillion_model::{Code, Error, Result};
use pillion_protocol::Command;
use pillion_wire::Lease;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep, timeout};

use super::client::ProxyClient;
use super::debugging::visit;
use super::hub::ShowTimes;
use super::{HttpResult, ProxyServer, ServerState};

const USUAL_TTL: Duration = Duration::from_secs(300);
const TTL_S: RangeInclusive<f64> = 0.1..=86_400.0;
const HOLD_S: RangeInclusive<f64> = 0.0..=60.0;
const WAIT_S: RangeInclusive<f64> = 0.1..=600.0;
const MAX_BODY: usize = 64 << 10;
/// A lease may be renewed for less than it had left, so its end is looked for this often.
const POLL: Duration = Duration::from_millis(200);
const CLOSE_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone)]
struct TabLease {
    client: Arc<ProxyClient>,
    target: String,
    ttl: Duration,
    ends: Instant,
}

#[derive(Default)]
pub struct Leases(Mutex<HashMap<String, TabLease>>);

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct RequestBody {
    url: Option<String>,
    ttl_s: Option<f64>,
    lease: Option<String>,
    target: Option<String>,
    hold_s: Option<f64>,
    wait_s: Option<f64>,
}

impl RequestBody {
    /// Whatever its content type, since `curl -d` names another.
    fn read(body: &[u8]) -> Result<Self> {
        let misread = |why| {
            Code::InvalidArgument.because(format!("The body must be a JSON object, with times as numbers: {why}."))
        };
        if body.trim_ascii().is_empty() { Ok(Self::default()) } else { serde_json::from_slice(body).map_err(misread) }
    }
}

fn seconds(name: &str, given: Option<f64>, range: RangeInclusive<f64>, usual: Duration) -> Result<Duration> {
    given.map_or(Ok(usual), |seconds| pillion_model::in_range(name, seconds, range).map(Duration::from_secs_f64))
}

fn unknown() -> Error {
    Code::NoSuchTab
        .because("There is no such lease. It has expired or ended, or its tab is closed.")
        .hint("Take a new one.")
}

impl Leases {
    fn get(&self, id: &str) -> Result<TabLease> {
        self.0.lock().get(id).filter(|lease| lease.lasts()).cloned().ok_or_else(unknown)
    }

    /// Closes the lease's tab, unless the person is driving it.
    async fn end(&self, id: &str) -> Result<()> {
        let TabLease { client, target, .. } = self.0.lock().remove(id).ok_or_else(unknown)?;
        if client.lease().is_agent() {
            _ = timeout(CLOSE_PATIENCE, client.run_on(Command::TargetCloseTarget, &target)).await;
        }
        tokio::spawn(client.end());
        Ok(())
    }
}

impl TabLease {
    fn lasts(&self) -> bool {
        Instant::now() < self.ends && self.client.is_live() && self.client.has_page(&self.target)
    }

    fn expires_at(&self) -> String {
        humantime::format_rfc3339_millis(SystemTime::now() + self.ends.saturating_duration_since(Instant::now()))
            .to_string()
    }

    fn describe(&self, id: &str, server: &ProxyServer) -> Json<Value> {
        let socket = |kind| format!("ws://{}/leases/{id}/{kind}", server.base);
        Json(
            json!({ "id": id, "ws_url": socket("page"), "browser_ws_url": socket("browser"), "target_id": self.target, "expires_at": self.expires_at() }),
        )
    }
}

pub fn routes() -> Router<Arc<ProxyServer>> {
    Router::new()
        .route("/leases", post(take))
        .route("/leases/{id}", delete(give_up))
        .route("/leases/{id}/renew", post(renew))
        .route("/leases/{id}/page", get(page_socket))
        .route("/leases/{id}/browser", get(browser_socket))
        .route("/stage", post(stage))
        .route("/status", get(status))
        .layer(DefaultBodyLimit::max(MAX_BODY))
}

async fn take(State(server): ServerState, body: Bytes) -> HttpResult<Json<Value>> {
    let wish = RequestBody::read(&body)?;
    let ttl = seconds("ttl_s", wish.ttl_s, TTL_S, USUAL_TTL)?;
    let client = server.hub.join("CDP lease", false).await?;
    let target = client.open_page(&wish.url.unwrap_or_default()).await?;
    let (id, lease) =
        (uuid::Uuid::new_v4().simple().to_string(), TabLease { client, target, ttl, ends: Instant::now() + ttl });
    let answer = lease.describe(&id, &server);
    server.leases.0.lock().insert(id.clone(), lease);
    tokio::spawn(async move {
        while server.leases.get(&id).is_ok() {
            sleep(POLL).await;
        }
        _ = server.leases.end(&id).await;
    });
    Ok(answer)
}

async fn renew(State(server): ServerState, Path(id): Path<String>, body: Bytes) -> HttpResult<Json<Value>> {
    let lease = server.leases.get(&id)?;
    let ttl = seconds("ttl_s", RequestBody::read(&body)?.ttl_s, TTL_S, lease.ttl)?;
    let lease = TabLease { ttl, ends: Instant::now() + ttl, ..lease };
    server.leases.0.lock().insert(id.clone(), lease.clone());
    Ok(lease.describe(&id, &server))
}

async fn give_up(State(server): ServerState, Path(id): Path<String>) -> HttpResult<Json<Value>> {
    server.leases.end(&id).await?;
    Ok(Json(json!({ "id": id, "ended": true })))
}

async fn page_socket(State(server): ServerState, Path(id): Path<String>, upgrade: WebSocketUpgrade) -> HttpResult {
    let lease = server.leases.get(&id)?;
    visit(&lease.client, Some(&lease.target), upgrade)
}

async fn browser_socket(State(server): ServerState, Path(id): Path<String>, upgrade: WebSocketUpgrade) -> HttpResult {
    visit(&server.leases.get(&id)?.client, None, upgrade)
}

async fn stage(State(server): ServerState, body: Bytes) -> HttpResult<Json<Value>> {
    let (wish, usual) = (RequestBody::read(&body)?, ShowTimes::default());
    let (hold, patience) =
        (seconds("hold_s", wish.hold_s, HOLD_S, usual.hold)?, seconds("wait_s", wish.wait_s, WAIT_S, usual.patience)?);
    let showing = ShowTimes { hold, patience };
    match (wish.url, wish.lease, wish.target) {
        (Some(url), None, None) => server.hub.show_url(&url, showing).await?,
        (None, Some(id), None) => {
            let TabLease { client, target, .. } = server.leases.get(&id)?;
            client.show(&target, showing, false).await?;
        }
        (None, None, Some(target)) => server.hub.shared().await?.show(&target, showing, false).await?,
        _ => {
            return Err(Code::InvalidArgument
                .because("Give one of url, lease, and the target id of a page from /json.")
                .into());
        }
    }
    Ok(Json(json!({ "shown": true, "hold_s": hold.as_secs_f64() })))
}

/// It names no id and no address, since each client's are its own.
async fn status(State(server): ServerState) -> Json<Value> {
    let state = |client: &ProxyClient| match client.lease() {
        Lease::Agent => "working",
        Lease::Paused => "paused",
        Lease::Stopped { .. } => "stopped",
    };
    let of_client = |it: &Arc<ProxyClient>| json!({ "name": it.name, "tabs": it.tab_count(), "state": state(it) });
    let of_lease = |it: &TabLease| json!({ "expires_at": it.expires_at(), "state": state(&it.client) });
    let clients: Vec<_> = server.hub.clients().iter().map(of_client).collect();
    let leases: Vec<_> = server.leases.0.lock().values().map(of_lease).collect();
    let version = env!("CARGO_PKG_VERSION");
    Json(json!({ "version": version, "pid": std::process::id(), "clients": clients, "leases": leases }))
}
