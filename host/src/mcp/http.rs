//! Streamable HTTP on the loopback. A client is a bearer token: its tabs, its grants and a Stop outlive any MCP session.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use futures_util::future::join_all;
use parking_lot::Mutex;
use pillion_config::{Home, Settings, Surface};
use pillion_model::{Code, Error};
use pillion_session::http::{bearer, is_token, names_this_machine};
use pillion_session::{Failure, Session};
use rmcp::transport::streamable_http_server::session::local::LocalSessionManager;
use rmcp::transport::streamable_http_server::{StreamableHttpServerConfig, StreamableHttpService};
use tokio_util::sync::CancellationToken;

use super::{Server, tokens};

const PATH: &str = "/mcp";
const FIRST_CLIENT: &str = "default";
/// Room for the longest text that can be typed, with each character escaped.
const MAX_BODY_BYTES: usize = 16 * 1024 * 1024;
/// Some clients do not start a new session when theirs is gone.
const SESSION_LIFE: Duration = Duration::from_secs(24 * 60 * 60);
const REVOCATION_POLL: Duration = Duration::from_secs(1);

/// Each has sessions of its own, so that no other token can take one up by its id.
struct HttpClient {
    session: Arc<Session>,
    service: StreamableHttpService<Server, LocalSessionManager>,
    ended: CancellationToken,
}

struct Clients {
    home: Home,
    surface: Option<Surface>,
    by_token: Mutex<HashMap<String, Arc<HttpClient>>>,
}

impl HttpClient {
    fn new(session: Arc<Session>, surface: Option<Surface>) -> Self {
        let (mut sessions, ended) = (LocalSessionManager::default(), CancellationToken::new());
        sessions.session_config.keep_alive = Some(SESSION_LIFE);
        let config = StreamableHttpServerConfig::default()
            .with_cancellation_token(ended.clone())
            .with_max_request_body_bytes(MAX_BODY_BYTES);
        let server = Server { session: session.clone(), surface, transport: "http" };
        let service = StreamableHttpService::new(move || Ok(server.clone()), Arc::new(sessions), config);
        Self { session, service, ended }
    }

    async fn end(self: Arc<Self>) {
        self.ended.cancel();
        self.session.close().await;
    }
}

impl Clients {
    fn admit(&self, request: &Request) -> Result<Arc<HttpClient>, Failure> {
        let headers = request.headers();
        if !names_this_machine(headers) || headers.contains_key(header::ORIGIN) {
            let why = "Requests from web pages are refused. Send no Origin, and use 127.0.0.1 as the host.";
            return Err(Code::Disabled.because(why).into());
        }
        let tokens = tokens::load(&self.home).map_err(|why| Code::BrowserUnavailable.because(format!("{why}.")))?;
        let token = tokens.into_values().find(|token| is_token(bearer(headers), token)).ok_or_else(|| {
            let why = "The token is missing or wrong. Send one from `pillion token NAME`, as a bearer token.";
            Failure::with(StatusCode::UNAUTHORIZED, Code::Disabled.because(why))
        })?;
        if request.uri().path().trim_end_matches('/') != PATH {
            let error = Code::InvalidArgument.because(format!("MCP is served at {PATH}."));
            return Err(Failure::with(StatusCode::NOT_FOUND, error));
        }
        let mut known = self.by_token.lock();
        if !known.contains_key(&token) {
            let session = Session::new(self.home.clone(), Settings::load(&self.home).map_err(Error::from)?);
            known.insert(token.clone(), Arc::new(HttpClient::new(session, self.surface.clone())));
        }
        Ok(known[&token].clone())
    }

    async fn end_the_revoked(&self) -> ! {
        loop {
            tokio::time::sleep(REVOCATION_POLL).await;
            let Ok(tokens) = tokens::load(&self.home) else { continue };
            let is_revoked = |token: &String| tokens.values().all(|other| other != token);
            let revoked: Vec<_> = self.by_token.lock().extract_if(|token, _| is_revoked(token)).collect();
            join_all(revoked.into_iter().map(|(_, client)| client.end())).await;
        }
    }
}

async fn answer(State(clients): State<Arc<Clients>>, request: Request) -> Result<Response, Failure> {
    let client = clients.admit(&request)?;
    let ends_session = request.method() == Method::DELETE;
    let response = client.service.handle(request).await.into_response();
    // The Python SDK takes the library's 202 for a failure.
    Ok(if ends_session && response.status().is_success() { StatusCode::NO_CONTENT.into_response() } else { response })
}

pub async fn serve(home: Home, surface: Option<Surface>, port: u16) -> anyhow::Result<()> {
    let listener = pillion_session::http::bind(port).await?;
    // A token that the user has revoked does not come back.
    let token = if home.tokens().exists() {
        tokens::load(&home)?.remove(FIRST_CLIENT)
    } else {
        Some(tokens::issue(&home, FIRST_CLIENT)?)
    };
    println!("http://{}{PATH}", listener.local_addr()?);
    if let Some(token) = &token {
        println!("Authorization: Bearer {token}");
    }
    eprintln!(
        "Each token is one client, with its own tabs. `pillion token NAME` makes another. Ctrl-C ends the server."
    );

    let clients = Arc::new(Clients { home, surface, by_token: Mutex::default() });
    let ended = tokio::select! {
        served = pillion_session::http::serve(listener, Router::new().fallback(answer).with_state(clients.clone())) => Ok(served?),
        never = clients.end_the_revoked() => never,
        () = pillion_config::termination() => Ok(()),
    };
    let all = std::mem::take(&mut *clients.by_token.lock());
    join_all(all.into_values().map(HttpClient::end)).await;
    ended
}
