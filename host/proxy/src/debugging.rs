//! The paths of a browser's own debugging port.

use std::sync::Arc;

use axum::extract::ws::WebSocketUpgrade;
use axum::extract::{Path, RawQuery, State};
use axum::http::{HeaderMap, header};
use axum::routing::{any, get};
use axum::{Json, Router};
use percent_encoding::percent_decode_str;
use pillion_protocol::Command;
use serde_json::{Value, json};

use super::client::ProxyClient;
use super::{HttpResult, ProxyServer, ServerState, socket};

pub fn routes() -> Router<Arc<ProxyServer>> {
    Router::new()
        .route("/json/version", get(version))
        .route("/json", get(list))
        .route("/json/list", get(list))
        .route("/json/new", any(new))
        .route("/json/close/{target}", any(close))
        .route("/json/activate/{target}", any(activate))
        .route("/", get(browser_socket))
        .route("/devtools/browser", get(browser_socket))
        .route("/devtools/browser/{any}", get(browser_socket))
        .route("/devtools/page/{target}", get(page_socket))
}

async fn version(State(server): ServerState) -> HttpResult<Json<Value>> {
    let version = server.hub.join("CDP client", false).await?.run(Command::BrowserGetVersion, json!({})).await?;
    Ok(Json(json!({
        "Browser": version["product"],
        "Protocol-Version": version["protocolVersion"],
        "User-Agent": version["userAgent"],
        "webSocketDebuggerUrl": format!("ws://{}/devtools/browser", server.base),
    })))
}

async fn describe(server: &ProxyServer, client: &Arc<ProxyClient>, target: &str) -> HttpResult<Value> {
    let info = &client.run_on(Command::TargetGetTargetInfo, target).await?["targetInfo"];
    let socket = format!("ws://{}/devtools/page/{target}", server.base);
    Ok(json!({
        "id": target, "type": "page", "title": info["title"], "url": info["url"], "description": "",
        "webSocketDebuggerUrl": socket,
    }))
}

/// Many tools take the first page of the list, so it is never empty.
async fn list(State(server): ServerState) -> HttpResult<Json<Vec<Value>>> {
    let (client, mut pages) = (server.hub.shared().await?, Vec::new());
    if client.tab_count() == 0 {
        client.open_page("").await?;
    }
    let listed = client.run(Command::TargetGetTargets, json!({ "filter": [{ "type": "page" }] })).await?;
    for page in listed["targetInfos"].as_array().into_iter().flatten().rev() {
        pages.extend(describe(&server, &client, page["targetId"].as_str().unwrap_or_default()).await.ok());
    }
    Ok(Json(pages))
}

async fn new(State(server): ServerState, RawQuery(query): RawQuery) -> HttpResult<Json<Value>> {
    let (client, query) = (server.hub.shared().await?, query.unwrap_or_default());
    // It may be given as it is, or encoded as a whole.
    let url = if query.contains("://") { query } else { percent_decode_str(&query).decode_utf8_lossy().into() };
    let mut page = describe(&server, &client, &client.open_page(&url).await?).await?;
    // As a browser does, name the address that is on its way.
    if page["url"] == "about:blank" && !url.is_empty() {
        page["url"] = url.into();
    }
    Ok(Json(page))
}

async fn close(State(server): ServerState, Path(target): Path<String>) -> HttpResult<&'static str> {
    server.hub.shared().await?.run_on(Command::TargetCloseTarget, &target).await?;
    Ok("Target is closing")
}

async fn activate(State(server): ServerState, Path(target): Path<String>) -> HttpResult<&'static str> {
    server.hub.shared().await?.run_on(Command::TargetActivateTarget, &target).await?;
    Ok("Target activated")
}

/// What the pill calls a client: the first word of its `User-Agent`, if it sends one.
fn name_in(headers: &HeaderMap) -> String {
    let agent = headers.get(header::USER_AGENT).and_then(|agent| agent.to_str().ok()).unwrap_or_default();
    let word = agent.split(['/', ' ']).next().filter(|word| (2..=30).contains(&word.len()) && *word != "Mozilla");
    word.unwrap_or("CDP client").into()
}

async fn browser_socket(State(server): ServerState, headers: HeaderMap, upgrade: WebSocketUpgrade) -> HttpResult {
    let client = server.hub.join(&name_in(&headers), true).await?;
    let opened = client.open(None)?;
    Ok(socket::limited(upgrade).on_upgrade(async |web| {
        socket::serve(web, opened).await;
        client.end().await;
    }))
}

/// A socket that leaves its client as it is when it closes.
pub fn visit(client: &Arc<ProxyClient>, page: Option<&str>, upgrade: WebSocketUpgrade) -> HttpResult {
    let opened = client.open(page)?;
    Ok(socket::limited(upgrade).on_upgrade(|web| socket::serve(web, opened)))
}

async fn page_socket(State(server): ServerState, Path(target): Path<String>, upgrade: WebSocketUpgrade) -> HttpResult {
    visit(&server.hub.shared().await?, Some(&target), upgrade)
}
