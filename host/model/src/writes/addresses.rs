//! What an address says about signing in.

use url::Url;

use super::request::{Parsed, Request};
use crate::vocabulary::Words;

const SIGN_IN: &str = "login|log in|logon|signin|sign in|sso|oauth|oauth2|authorize|authenticate|auth|saml|session new
    sessions new|sign on";
const SIGN_OUT: &str = "logout|log out|logoff|signout|sign out";
/// After these, a site may rightly show its sign-in.
const ACCOUNT_CHORES: &str = "register|registration|signup|sign up|password|passwd|lostpassword|forgot|recover|invite
    invitation|verify|activate|account delete|delete account|install|setup";

pub fn is_sign_in_address(address: &str) -> bool {
    let Ok(url) = Url::parse("http://site/").and_then(|base| base.join(address)) else { return false };
    let subdomain = url.host_str().and_then(|host| host.split('.').next()).unwrap_or_default();
    Words::of_code(url.path()).has(SIGN_IN) || Words::of(subdomain).is(SIGN_IN)
}

/// Whether an address names a page to go to afterwards, as `/login?next=/orders` does.
pub(super) fn names_way_back(address: &str) -> bool {
    let is_address = |value: &str| value.starts_with('/') || value.starts_with("http");
    Url::parse(address).is_ok_and(|url| url.query_pairs().any(|(_, value)| is_address(&value)))
}

impl Parsed<'_> {
    fn words(&self) -> Words {
        let path = self.url.as_ref().map(Url::path).unwrap_or_default();
        Words::of_code(&format!("{path} {}", self.operation().unwrap_or_default()))
    }

    fn has_password(&self) -> bool {
        self.body.members(2).iter().any(|(key, _)| Words::of_code(key).has("password|passwd|pass|pwd"))
    }

    /// Whether a sign-in page is what may follow if it succeeds.
    pub(super) fn may_lead_to_sign_in(&self) -> bool {
        [SIGN_IN, SIGN_OUT, ACCOUNT_CHORES].iter().any(|phrases| self.words().has(phrases))
    }
}

impl Request {
    /// Whether it signs in or out, and so can be made again with no harm.
    pub fn is_of_session(&self) -> bool {
        let (parsed, words) = (self.parse(), self.parse().words());
        let signs_in = words.has(SIGN_IN) || words.ends_with("session|sessions");
        words.has(SIGN_OUT) || signs_in && parsed.has_password() && !words.has(ACCOUNT_CHORES)
    }
}
