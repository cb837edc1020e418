//! The address of a remote browser. Its user name, password, path and query may each be a credential.

use std::fmt;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::percent_decode_str;
use pillion_model::{Code, MASK, Result, server_only};
use url::Url;

/// It prints as its scheme, host and port alone.
#[derive(Clone)]
pub struct Endpoint(Url);

/// For printing the setting, whatever it holds.
pub fn without_secrets(text: &str) -> String {
    Endpoint::parse(text).map_or(MASK.into(), |Endpoint(url)| server_only(&url))
}

impl Endpoint {
    pub fn parse(text: &str) -> Result<Self> {
        // An @ further on shows that a password's own / ? or # has cut the host short.
        let is_whole = |url: &Url| !url.path().contains('@') && url.fragment().is_none();
        let url = Url::parse(text)
            .ok()
            .filter(|url| matches!(url.scheme(), "http" | "https" | "ws" | "wss") && is_whole(url));
        url.map(Self).ok_or_else(|| {
            let state = if text.is_empty() { "is not set" } else { "is no http, https, ws or wss URL" };
            Code::BrowserUnavailable.because(format!("The setting remote_url {state}.")).user_should(
                "run `pillion config set remote_url URL`, with the address of a debugging port or a \
                                 WebDriver server, and any password in it percent-encoded.",
            )
        })
    }

    pub fn is_socket(&self) -> bool {
        self.0.scheme().starts_with("ws")
    }

    /// The address to send a request to. It has no user name or password, which go into a header.
    pub fn request_url(&self) -> String {
        format!("{self}{}", &self.0[url::Position::BeforePath..url::Position::AfterQuery])
    }

    /// As a resolver takes it.
    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or_default().trim_matches(['[', ']'])
    }

    pub fn port(&self) -> u16 {
        self.0.port_or_known_default().unwrap_or_default()
    }

    pub fn authority(&self) -> &str {
        &self.0[url::Position::BeforeHost..url::Position::AfterPort]
    }

    pub fn is_this_machine(&self) -> bool {
        pillion_wire::Origin::of(self.0.as_str()).is_some_and(|origin| origin.is_this_machine())
    }

    fn user(&self) -> [String; 2] {
        [self.0.username(), self.0.password().unwrap_or_default()]
            .map(|it| percent_decode_str(it).decode_utf8_lossy().into())
    }

    pub fn authorization(&self) -> Option<String> {
        let user = self.user().join(":");
        if user == ":" { None } else { Some(format!("Basic {}", BASE64_STANDARD.encode(user))) }
    }

    /// Takes the credentials out of what a server has said.
    pub fn hide_in(&self, text: &str) -> String {
        let raw = [self.0.username(), self.0.password().unwrap_or_default(), self.0.query().unwrap_or_default()];
        let basic = self.authorization().map(|header| header.replace("Basic ", ""));
        let values = self.0.query_pairs().map(|(_, value)| value.into_owned());
        let parts = self.0.path_segments().into_iter().flatten().filter(|part| !["wd", "hub"].contains(part));
        let mut secrets: Vec<_> =
            raw.into_iter().chain(parts).map(String::from).chain(self.user()).chain(basic).chain(values).collect();
        secrets.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        secrets.iter().filter(|secret| secret.len() > 2).fold(text.into(), |text, secret| text.replace(secret, MASK))
    }

    /// A path below this one, with the same query.
    pub fn below(&self, path: &str) -> Self {
        let mut url = self.0.clone();
        url.set_path(&format!("{}/{path}", self.0.path().trim_end_matches('/')));
        Self(url)
    }

    /// The socket that this server has named. A server behind a proxy or in a container knows only its inner address,
    /// so only the path and query count. The credentials then go to no other host, either.
    pub fn socket_named(&self, named: &str) -> Option<Self> {
        let (named, mut url) = (Url::parse(named).ok()?, self.0.clone());
        url.set_scheme(if matches!(self.0.scheme(), "https" | "wss") { "wss" } else { "ws" }).ok()?;
        let prefix = self.0.path().trim_end_matches('/').trim_end_matches("/wd/hub");
        let prefix = if named.path().starts_with(prefix) { "" } else { prefix };
        url.set_path(&format!("{prefix}{}", named.path()));
        url.set_query(named.query().or(self.0.query()));
        Some(Self(url))
    }

    /// Another port of the same host, which takes no credentials.
    pub fn at_port(&self, port: u16) -> Option<Self> {
        Url::parse(&format!("http://{}:{port}", self.0.host_str()?)).ok().map(Self)
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}://{}", self.0.scheme(), self.authority())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn no_credential_is_printed(noise in "[ -~]{0,4}", scheme in "(http|wss|ftp)://|") {
            let urls = [
                format!("{scheme}me:S3CRET{noise}S3CRET@grid.example/wd/hub"),
                format!("{scheme}S3CRET@grid.example"),
                format!("{scheme}grid.example/?token={noise}S3CRET"),
                format!("{scheme}grid.example/t/S3CRET{noise}"),
            ];
            for url in urls {
                prop_assert!(!without_secrets(&url).to_uppercase().contains("S3CRET"), "{}", without_secrets(&url));
            }
        }
    }

    #[test]
    fn a_named_socket_is_sought_where_its_server_was_found() {
        let socket = |ours, named| Endpoint::parse(ours).unwrap().socket_named(named).unwrap().0.to_string();
        assert_eq!(
            socket("https://me:pw@grid.example/wd/hub", "ws://172.18.0.2:4444/session/1/se/cdp"),
            "wss://me:pw@grid.example/session/1/se/cdp"
        );
        assert_eq!(socket("http://a.example/grid/", "ws://b.example/session/1"), "ws://a.example/grid/session/1");
        assert_eq!(
            socket("http://a.example/t/1?key=2", "ws://a.example/t/1/browser"),
            "ws://a.example/t/1/browser?key=2"
        );
    }
}
