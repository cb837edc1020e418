//! Who may speak to the console: its own page, and programs with the token.

use std::ops::RangeInclusive;
use std::sync::Arc;

use anyhow::ensure;
use axum::extract::{Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use pillion_config::Usage;
use pillion_model::Code;
use pillion_session::Failure;
use pillion_session::http::{bearer, header_text, is_token, names_this_machine, new_token};

const VARIABLE: &str = "PILLION_DASHBOARD_TOKEN";
const TOKEN_CHARS: RangeInclusive<usize> = 16..=512;

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
    ),
    ("x-frame-options", "DENY"),
    ("x-content-type-options", "nosniff"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("cache-control", "no-store"),
];

pub fn token() -> anyhow::Result<String> {
    let Some(given) = std::env::var_os(VARIABLE).filter(|given| !given.is_empty()) else { return new_token() };
    let token = given.to_string_lossy().trim().to_owned();
    ensure!(
        TOKEN_CHARS.contains(&token.len()) && token.bytes().all(|byte| byte.is_ascii_graphic()),
        Usage(format!(
            "{VARIABLE} must have {} to {} ASCII characters and no space, since a short token could be guessed. Unset it, and one is generated.",
            TOKEN_CHARS.start(),
            TOKEN_CHARS.end()
        ))
    );
    Ok(token)
}

fn check(token: &str, request: &Request) -> Result<(), Failure> {
    let headers = request.headers();
    let own_origin = format!("http://{}", header_text(headers, header::HOST));
    if !names_this_machine(headers) || headers.get_all(header::ORIGIN).iter().any(|origin| *origin != own_origin) {
        return Err(Code::Disabled
            .because("Requests from other sites are refused.")
            .hint("Use the address that `pillion dashboard` prints.")
            .into());
    }
    if request.uri().path().split('/').nth(1) == Some("api") && !is_token(bearer(headers), token) {
        let why = Code::Disabled
            .because("The token is missing or wrong.")
            .hint("Send the one that `pillion dashboard` prints, as a bearer token.");
        return Err(Failure::with(StatusCode::UNAUTHORIZED, why));
    }
    Ok(())
}

pub async fn admit(State(token): State<Arc<str>>, request: Request, next: Next) -> Response {
    let mut response = match check(&token, &request) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
