//! Where an agent's tabs may go.
//!
//! Every URL here is in the canonical form that a browser, or the `url` crate, writes. Its host is then in lower case
//! ASCII, and an IP address has one spelling, so no look-alike can pass for another host.

use std::fmt;
use std::net::IpAddr;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Origin {
    pub secure: bool,
    pub host: String,
    pub port: u16,
}

const fn usual_port(secure: bool) -> u16 {
    if secure { 443 } else { 80 }
}

impl Origin {
    /// The origin of an http, https or WebSocket URL, or of a blob that such a page has made.
    pub fn of(url: &str) -> Option<Self> {
        let (scheme, rest) = url.strip_prefix("blob:").unwrap_or(url).split_once("://")?;
        let secure = match scheme {
            "http" | "ws" => false,
            "https" | "wss" => true,
            _ => return None,
        };
        let authority = rest.split(['/', '?', '#']).next()?.rsplit('@').next()?;
        let (host, port) = match authority.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')) {
            Some((host, port)) => (host, port.parse().ok()?),
            None => (authority, usual_port(secure)),
        };
        // A name with a final dot reaches the same server.
        let host = host.trim_end_matches('.');
        (!host.is_empty()).then(|| Self { secure, host: host.into(), port })
    }

    pub fn has_usual_port(&self) -> bool {
        self.port == usual_port(self.secure)
    }

    pub fn address(&self) -> Option<IpAddr> {
        self.host.trim_matches(['[', ']']).parse().ok().map(|address: IpAddr| address.to_canonical())
    }

    pub fn is_this_machine(&self) -> bool {
        let by_name = self.host == "localhost" || self.host.ends_with(".localhost");
        by_name || self.address().is_some_and(|address| address.is_loopback() || address.is_unspecified())
    }

    /// Cloud machines hand out their credentials at such addresses.
    fn is_link_local(&self) -> bool {
        match self.address() {
            Some(IpAddr::V4(address)) => address.is_link_local(),
            Some(IpAddr::V6(address)) => address.is_unicast_link_local(),
            None => false,
        }
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "http{}://{}", if self.secure { "s" } else { "" }, self.host)?;
        if self.has_usual_port() { Ok(()) } else { write!(f, ":{}", self.port) }
    }
}

/// An origin, and with `subdomains` also those of the names below its host.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pattern {
    pub origin: Origin,
    pub subdomains: bool,
}

impl From<Origin> for Pattern {
    fn from(origin: Origin) -> Self {
        Self { origin, subdomains: false }
    }
}

impl Pattern {
    fn has_host(&self, host: &str) -> bool {
        let below = host.strip_suffix(&self.origin.host);
        below.is_some_and(|below| below.is_empty() || self.subdomains && below.ends_with('.'))
    }

    pub fn allows(&self, origin: &Origin) -> bool {
        self.has_host(&origin.host) && (self.origin.secure, self.origin.port) == (origin.secure, origin.port)
    }

    /// A block holds for http and https alike, and with no port named for every port, or those would be ways around it.
    pub fn blocks(&self, origin: &Origin) -> bool {
        self.has_host(&origin.host) && (self.origin.port == origin.port || self.origin.has_usual_port())
    }

    /// Whether this allows all that `other` does.
    pub fn includes(&self, other: &Self) -> bool {
        self.allows(&other.origin) && (self.subdomains || !other.subdomains)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.origin.to_string().replacen("://", if self.subdomains { "://*." } else { "://" }, 1))
    }
}

/// The ports of this machine on which pillion's dashboard and proxy listen. The second is also a browser's own
/// debugging port.
pub const OWN_PORTS: [u16; 2] = [8790, 9222];

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    /// Governs documents, and so form posts too. `None` allows every origin.
    pub allowed: Option<Vec<Pattern>>,
    /// Governs every request.
    pub blocked: Vec<Pattern>,
    /// Bars every request that could write, for a dry run.
    pub read_only: bool,
    /// Ports of this machine that are out of bounds, beside [`OWN_PORTS`].
    pub consoles: Vec<u16>,
    /// The user's additions to the [development origins](Self::is_development). `None` means that there are none at all, as in
    /// a batch.
    pub dev_origins: Option<Vec<Pattern>>,
}

/// Why a URL may not be loaded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockReason {
    /// It is no web page, such as a file or a page of the browser's or of pillion's own.
    Scheme,
    /// It is a link-local address, or one of pillion's ports.
    OutOfBounds,
    Blocked,
    NotAllowed,
    /// It is a request that could write.
    Writes,
}

/// Whether `url` contains `pattern`, or, if that has a `*`, fits it from end to end.
pub fn url_matches(pattern: &str, url: &str) -> bool {
    let mut parts = pattern.split('*');
    let (first, Some(last)) = (parts.next().unwrap_or_default(), parts.next_back()) else {
        return url.contains(pattern);
    };
    let middle = url.strip_prefix(first).and_then(|rest| rest.strip_suffix(last));
    middle.and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1))).is_some()
}

/// Whether a request with this method could change anything, by the rules of HTTP.
pub fn could_write(method: &str) -> bool {
    !matches!(method, "GET" | "HEAD" | "OPTIONS")
}

impl Rules {
    /// Whether these rules bar nothing but what is always barred.
    pub fn are_open(&self) -> bool {
        self.allowed.is_none() && self.blocked.is_empty() && !self.read_only
    }

    /// Whether an address is of the user's own application, which an agent may debug.
    pub fn is_development(&self, url: &str) -> bool {
        self.dev_origins.as_ref().zip(Origin::of(url)).is_some_and(|(listed, origin)| {
            origin.is_this_machine() || origin.host.ends_with(".test") || listed.iter().any(|it| it.allows(&origin))
        })
    }

    pub fn own_ports(&self) -> impl Iterator<Item = u16> {
        OWN_PORTS.into_iter().chain(self.consoles.iter().copied())
    }

    fn bar_on(&self, origin: &Origin) -> Option<BlockReason> {
        if origin.is_link_local() || origin.is_this_machine() && self.own_ports().any(|port| port == origin.port) {
            return Some(BlockReason::OutOfBounds);
        }
        self.blocked.iter().any(|pattern| pattern.blocks(origin)).then_some(BlockReason::Blocked)
    }

    /// For a script, an image, a call or the like.
    pub fn block_reason_for_request(&self, url: &str) -> Option<BlockReason> {
        self.bar_on(&Origin::of(url)?)
    }

    /// For a page, a frame or a pop-up.
    pub fn block_reason_for_document(&self, url: &str) -> Option<BlockReason> {
        let Some(origin) = Origin::of(url) else {
            let blank = matches!(url.split(['#', '?']).next(), Some("" | "about:blank" | "about:srcdoc"));
            return (!blank).then_some(BlockReason::Scheme);
        };
        let allowed = self.allowed.as_ref().is_none_or(|all| all.iter().any(|pattern| pattern.allows(&origin)));
        self.bar_on(&origin).or((!allowed).then_some(BlockReason::NotAllowed))
    }

    /// For a frame, which may also hold what the page around it has made up, as a `data:` URL.
    pub fn bar_on_frame(&self, url: &str) -> Option<BlockReason> {
        self.block_reason_for_document(url).filter(|&bar| bar != BlockReason::Scheme)
    }
}
