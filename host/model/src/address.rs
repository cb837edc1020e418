//! Which addresses an agent may open.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use url::Url;

use crate::{Code, MASK, Result, brief, hide_in_address, replace_in_address};

pub const MAX_URL_CHARS: usize = 32_000;

/// An http or https URL, or `about:blank`. Nothing else can be made into one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address(Url);

impl Address {
    /// Parses a URL. Without a scheme it is https, or http for this machine.
    pub fn parse(text: &str) -> Result<Self> {
        let text = text.trim();
        if text.len() > MAX_URL_CHARS {
            return Err(Code::TooLarge
                .because(format!("A URL may have {MAX_URL_CHARS} characters."))
                .hint("Shorten it."));
        }
        if has_hidden_value(text) {
            return Err(Code::InvalidArgument.because(format!(
                "The {MASK} in that URL stands for a hidden value, and the site would not accept it. Reload, go back or \
                 click a link instead, or leave that part out."
            )));
        }
        let url = Url::parse(&with_scheme(text)).map_err(|why| {
            let text = brief(&hide_in_address(text));
            Code::InvalidArgument
                .because(format!("{text} is not a URL ({why})."))
                .hint("Give one like https://example.com/.")
        })?;
        if matches!(url.scheme(), "http" | "https") || url.as_str() == "about:blank" {
            return Ok(Self(url));
        }
        Err(Code::OriginBlocked
            .because(format!("{}: URLs cannot be opened.", url.scheme()))
            .hint("Use http, https or about:blank."))
    }

    pub fn as_str(&self) -> &str {
        self.0.as_str()
    }

    /// The password before its `@`, as the URL spells it and as it was meant.
    pub fn passwords(&self) -> Vec<String> {
        let meant = |spelt: &str| percent_encoding::percent_decode_str(spelt).decode_utf8_lossy().into_owned();
        self.0.password().into_iter().flat_map(|spelt| [spelt.into(), meant(spelt)]).collect()
    }

    pub fn host(&self) -> &str {
        self.0.host_str().unwrap_or("a blank page")
    }
}

fn has_hidden_value(url: &str) -> bool {
    let mut found = false;
    replace_in_address(url, |value| {
        found |= value == MASK;
        String::new()
    });
    found
}

fn with_scheme(text: &str) -> String {
    let authority = text.split(['/', '?', '#']).next().unwrap_or_default();
    let host = match authority.rsplit_once(':') {
        Some((host, port)) if port.parse::<u16>().is_ok() => host,
        _ => authority,
    };
    if matches!(host, "localhost" | "[::1]") || host.starts_with("127.") {
        format!("http://{text}")
    } else if host.contains('.') && !host.starts_with('.') && !host.contains(':') {
        format!("https://{text}")
    } else {
        text.into()
    }
}

/// Text that stays one piece in any part of a URL.
pub fn for_a_url(text: &str) -> String {
    const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');
    utf8_percent_encode(text, RESERVED).to_string()
}
