//! The origin rules as DevTools patterns: which requests to pause, and which sockets to take offline.

use pillion_protocol::{Interception, RequestPattern};
use pillion_wire::{Pattern, Rules};
use serde_json::{Value, json};

/// Patterns, with `*` for any text, that between them match every URL that [`Rules::block_reason_for_request`] bars.
fn suspects(rules: &Rules) -> Vec<String> {
    if rules.read_only {
        return vec!["*".into()];
    }
    let always = ["*169.254.*", "*://[*", "*@[*"].map(String::from).into_iter();
    let ports = rules.own_ports().map(|port| format!("*:{port}/*"));
    always.chain(ports).chain(rules.blocked.iter().map(|pattern| format!("*{}*", pattern.origin.host))).collect()
}

/// The parameters of `Fetch.enable` that hold back whatever these rules may bar, and with `documents` every document.
pub fn interception(rules: &Rules, documents: bool) -> Interception {
    let mut patterns: Vec<_> = suspects(rules).into_iter().map(RequestPattern::for_urls).collect();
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
