//! Who may speak to the proxy: no web page, and only with the token.

use std::sync::Arc;

use anyhow::Context;
use axum::extract::{Request, State};
use axum::http::{HeaderMap, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use pillion_config::{Home, lock_for_change, read_json, replace_file};
use pillion_model::Code;
use pillion_session::http::{is_sound_token, is_token, names_this_machine, new_token};
use pillion_session::{Failure, TOKEN_CHARS};
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct StoredToken {
    version: u32,
    token: String,
}

pub struct Access {
    token: Option<String>,
}

impl Access {
    /// The token is made once, and kept in the home.
    pub fn load(home: &Home, no_token: bool) -> anyhow::Result<Self> {
        if no_token {
            return Ok(Self { token: None });
        }
        let path = home.proxy_token();
        let _lock = lock_for_change(&path)?;
        if !path.exists() {
            replace_file(&path, &serde_json::to_vec_pretty(&StoredToken { version: FORMAT, token: new_token()? })?)?;
        }
        let stored = read_json::<StoredToken>(&path).filter(|it| it.version <= FORMAT && is_sound_token(&it.token));
        let stored = stored.with_context(|| {
            format!("{} is damaged, or from a newer pillion. Delete it for a new token", path.display())
        })?;
        Ok(Self { token: Some(stored.token) })
    }

    pub fn prefix(&self) -> String {
        self.token.as_ref().map(|token| format!("/t/{token}")).unwrap_or_default()
    }

    /// What follows the token in a path.
    fn strip<'a>(&self, path: &'a str) -> Option<&'a str> {
        let Some(token) = &self.token else { return Some(path) };
        let (given, rest) = path.strip_prefix("/t/")?.split_at_checked(TOKEN_CHARS)?;
        (is_token(given, token) && (rest.is_empty() || rest.starts_with('/'))).then_some(rest)
    }
}

/// A browser names where a request comes from. Node's `fetch` sends `Sec-Fetch-Mode: cors`, and nothing else of the kind.
fn is_from_the_web(headers: &HeaderMap) -> bool {
    !names_this_machine(headers)
        || ["origin", "sec-fetch-site", "sec-fetch-dest"].iter().any(|name| headers.contains_key(*name))
        || headers.get("sec-fetch-mode").is_some_and(|mode| mode != "cors")
}

pub async fn admit(State(access): State<Arc<Access>>, mut request: Request, next: Next) -> Result<Response, Failure> {
    if is_from_the_web(request.headers()) {
        return Err(Code::Disabled
            .because("Requests from web pages are refused.")
            .hint("Send no Origin, and use 127.0.0.1 as the host.")
            .into());
    }
    let Some(path) = access.strip(request.uri().path()).map(|path| path.trim_matches('/')) else {
        let error = Code::Disabled.because("The token is missing or wrong.");
        return Err(Failure::with(StatusCode::UNAUTHORIZED, error.hint("Use the URL that `pillion proxy` prints.")));
    };
    let query = request.uri().query().map(|query| format!("?{query}")).unwrap_or_default();
    *request.uri_mut() = format!("/{path}{query}").parse().unwrap_or_default();
    Ok(next.run(request).await)
}

pub async fn not_found() -> Failure {
    let error = Code::InvalidArgument.because("There is no such path.").hint("Try /json/version or /status.");
    Failure::with(StatusCode::NOT_FOUND, error)
}

pub async fn wrong_method() -> Failure {
    let error = Code::InvalidArgument.because("This path takes another method. Leases and the stage take POST.");
    Failure::with(StatusCode::METHOD_NOT_ALLOWED, error)
}
