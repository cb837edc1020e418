//! What the servers on the loopback share: the proxy, the console and MCP over HTTP.

use std::net::Ipv4Addr;

use anyhow::bail;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use pillion_model::{Code, Error};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};
use tokio::net::TcpListener;

pub const TOKEN_CHARS: usize = 64;

/// An error as JSON, with its code.
#[derive(Debug, Serialize, Deserialize)]
pub struct Failure {
    status: u16,
    code: String,
    message: String,
}

impl Failure {
    pub fn with(status: StatusCode, error: Error) -> Self {
        Self { status: status.as_u16(), code: error.code.name().into(), message: error.for_agent() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.code {
            Code::InvalidArgument => StatusCode::BAD_REQUEST,
            Code::NoSuchTab => StatusCode::NOT_FOUND,
            Code::OriginBlocked | Code::Stopped | Code::Disabled => StatusCode::FORBIDDEN,
            Code::Paused | Code::Unsupported | Code::StaleObservation | Code::DialogOpen => StatusCode::CONFLICT,
            Code::TooLarge => StatusCode::TOO_MANY_REQUESTS,
            Code::NavigationFailed => StatusCode::BAD_GATEWAY,
            Code::Timeout => StatusCode::GATEWAY_TIMEOUT,
            _ => StatusCode::SERVICE_UNAVAILABLE,
        };
        Self::with(status, error)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let status = StatusCode::from_u16(self.status).unwrap_or(StatusCode::INTERNAL_SERVER_ERROR);
        (status, axum::Json(json!({ "code": self.code, "message": self.message }))).into_response()
    }
}

pub async fn bind(port: u16) -> anyhow::Result<TcpListener> {
    match TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await {
        Err(why) if why.kind() == std::io::ErrorKind::AddrInUse => {
            bail!("Port {port} is taken by another program, which was left alone. End that, or give another port.")
        }
        Err(why) => bail!("Port {port} cannot be opened: {why}. Give another port."),
        Ok(listener) => Ok(listener),
    }
}

pub async fn serve(listener: TcpListener, routes: axum::Router) -> std::io::Result<()> {
    axum::serve(listener.tap_io(|stream| _ = stream.set_nodelay(true)), routes).await
}

pub fn new_token() -> anyhow::Result<String> {
    let mut bytes = [0; TOKEN_CHARS / 2];
    getrandom::fill(&mut bytes).map_err(|why| anyhow::anyhow!("The system gave no random bytes: {why}"))?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

pub fn is_sound_token(token: &str) -> bool {
    token.len() == TOKEN_CHARS && token.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The token of a request, or nothing.
pub fn bearer(headers: &HeaderMap) -> &str {
    let given = header_text(headers, header::AUTHORIZATION).split_once(' ');
    given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, token)| token.trim())
}

/// Digests are compared, so that the time tells nothing of the token.
pub fn is_token(given: &str, token: &str) -> bool {
    Sha256::digest(given) == Sha256::digest(token)
}

pub fn header_text(headers: &HeaderMap, name: header::HeaderName) -> &str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

/// Any other name in `Host` is one that a web page has rebound to this machine.
pub fn names_this_machine(headers: &HeaderMap) -> bool {
    let host = header_text(headers, header::HOST).to_lowercase();
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host.as_str(), |(name, _)| name);
    ["127.0.0.1", "localhost", "[::1]"].contains(&name)
}
