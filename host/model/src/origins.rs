//! Origins as people write them, and sites.

use pillion_wire::{Origin, Pattern};
use url::Url;

use crate::{Address, brief};

/// Parses `https://example.com`, `localhost:3000` or `*.example.com`. The error is a sentence.
pub fn parse_pattern(text: &str) -> Result<Pattern, String> {
    let text = text.trim();
    let wrong = |why: &str| {
        Err(format!(
            "{} is not an origin: {why}. Write it like https://example.com or https://*.example.com.",
            brief(text)
        ))
    };
    let start = text.find("://").map_or(0, |at| at + 3);
    let subdomains = text[start..].starts_with("*.");
    let plain = if subdomains { text.replacen("*.", "", 1) } else { text.into() };
    if plain.contains('*') {
        return wrong("a * can only stand for subdomains");
    }
    if plain.contains([',', ' ', ';']) {
        return wrong("it looks like several in one");
    }
    let Some(url) = Address::parse(&plain).ok().and_then(|address| Url::parse(address.as_str()).ok()) else {
        return wrong("it is no http or https address");
    };
    match Origin::of(url.as_str()) {
        _ if url.path() != "/" || url.query().is_some() || url.fragment().is_some() => wrong("it has a path"),
        _ if !url.username().is_empty() || url.password().is_some() => wrong("it has a user name"),
        Some(origin) if subdomains && origin.address().is_some() => wrong("an IP address has no subdomains"),
        Some(origin) => Ok(Pattern { origin, subdomains }),
        None => wrong("it is no http or https address"),
    }
}

/// Who is behind a URL: its registrable domain. Servers on one address or on this machine differ by their port.
pub fn site_of(url: &str) -> Option<String> {
    let origin = Origin::of(url)?;
    let is_named = origin.address().is_none() && origin.host != "localhost";
    let domain = if is_named { psl::domain_str(&origin.host) } else { None };
    Some(domain.map_or_else(|| format!("{}:{}", origin.host, origin.port), Into::into))
}

/// Whether a pattern covers the sites of many owners, as `*.com` and `*.github.io` do.
pub fn spans_owners(pattern: &Pattern) -> bool {
    pattern.subdomains && psl::domain_str(&pattern.origin.host).is_none()
}
