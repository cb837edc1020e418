//! The paths of a browser's own debugging port.

use std::sync::Arc;

use axum::extract::ws::WebSocketUpgrade;
use axum::extract::{Path, RawQuery, State};
use axum::http::{HeaderMap, header};
use axum::response::Response;
use axum::routing::{any, get};
use axum::{Json, Router};
use percent_encoding::percent_decode_str;
use pillion_session::http::Failure;
use serde_json::{Value, json};

use super::client::Client;
use super::{Server, socket};
use crate::virtual_browser::session_command;

type Shared = State<Arc<Server>>;

pub fn routes() -> Router<Arc<Server>> {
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

async fn version(State(server): Shared) -> Result<Json<Value>, Failure> {
    let version = server.hub.join("CDP client", false).await?.run(session_command::version()).await?;
    Ok(Json(json!({
        "Browser": version.product,
        "Protocol-Version": version.protocol_version,
        "User-Agent": version.user_agent,
        "webSocketDebuggerUrl": format!("ws://{}/devtools/browser", server.base),
    })))
}

async fn describe(server: &Server, client: &Arc<Client>, target: &str) -> Result<Value, Failure> {
    let info = client.run(session_command::page(target)).await?.page;
    let socket = format!("ws://{}/devtools/page/{target}", server.base);
    Ok(
        json!({ "id": target, "type": "page", "title": info.title, "url": info.url, "description": "", "webSocketDebuggerUrl": socket }),
    )
}

/// Many tools take the first page of the list, so it is never empty.
async fn list(State(server): Shared) -> Result<Json<Vec<Value>>, Failure> {
    let (client, mut pages) = (server.hub.shared().await?, Vec::new());
    if client.tab_count() == 0 {
        client.open_page("").await?;
    }
    for page in client.run(session_command::pages()).await?.pages.iter().rev() {
        pages.extend(describe(&server, &client, &page.target).await.ok());
    }
    Ok(Json(pages))
}

async fn new(State(server): Shared, RawQuery(query): RawQuery) -> Result<Json<Value>, Failure> {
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

async fn close(State(server): Shared, Path(target): Path<String>) -> Result<&'static str, Failure> {
    server.hub.shared().await?.run(session_command::close(&target)).await?;
    Ok("Target is closing")
}

async fn activate(State(server): Shared, Path(target): Path<String>) -> Result<&'static str, Failure> {
    server.hub.shared().await?.run(session_command::activate(&target)).await?;
    Ok("Target activated")
}

/// What the pill calls a client: the first word of its `User-Agent`, if it sends one.
fn name_in(headers: &HeaderMap) -> String {
    let agent = headers.get(header::USER_AGENT).and_then(|agent| agent.to_str().ok()).unwrap_or_default();
    let word = agent.split(['/', ' ']).next().filter(|word| (2..=30).contains(&word.len()) && *word != "Mozilla");
    word.unwrap_or("CDP client").into()
}

async fn browser_socket(
    State(server): Shared,
    headers: HeaderMap,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Failure> {
    let client = server.hub.join(&name_in(&headers), true).await?;
    let opened = client.open(None)?;
    Ok(socket::limited(upgrade).on_upgrade(async |web| {
        socket::serve(web, opened).await;
        client.end().await;
    }))
}

/// A socket that leaves its client as it is when it closes.
pub fn visit(client: &Arc<Client>, page: Option<&str>, upgrade: WebSocketUpgrade) -> Result<Response, Failure> {
    let opened = client.open(page)?;
    Ok(socket::limited(upgrade).on_upgrade(|web| socket::serve(web, opened)))
}

async fn page_socket(
    State(server): Shared,
    Path(target): Path<String>,
    upgrade: WebSocketUpgrade,
) -> Result<Response, Failure> {
    visit(&server.hub.shared().await?, Some(&target), upgrade)
}
