//! The origin rules as DevTools patterns: which requests to pause, and which sockets to take offline.

use pillion_protocol::params::{Interception, RequestPattern};
use pillion_wire::origins::{Pattern, Rules};
use serde_json::{Value, json};

/// The parameters of `Fetch.enable` that hold back whatever these rules may bar, and with `documents` every document.
pub fn interception(rules: &Rules, documents: bool) -> Interception {
    let mut patterns: Vec<_> = rules.suspects().into_iter().map(RequestPattern::for_urls).collect();
    if documents {
        patterns.push(RequestPattern::for_type("Document"));
    }
    Interception { patterns, handle_auth_requests: false }
}

pub(super) fn socket_conditions(Pattern { origin, subdomains }: &Pattern) -> [Value; 2] {
    let host = format!("{}{}{{.}}?", if *subdomains { "{*.}?" } else { "" }, origin.host.replace(':', r"\:"));
    let port = if origin.has_usual_port() { ":*".into() } else { format!(":{}", origin.port) };
    // The browser knows a socket by either scheme.
    ["ws{s}?", "http{s}?"].map(|scheme| offline(&format!("{scheme}://{host}{port}/*")))
}

pub(super) fn offline(pattern: &str) -> Value {
    json!({ "urlPattern": pattern, "latency": 0, "downloadThroughput": -1, "uploadThroughput": -1 })
}
