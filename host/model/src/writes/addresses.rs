//! What an address says about signing in. Its end counts, since a part such as `/auth/` may also lead to a list of users.

use url::Url;

use super::request::{Parsed, SiteRequest};
use crate::phrases::Words;

const SIGN_IN: &str = "login|log in|logon|signin|sign in|sign on|sso";
/// These mean a sign-in only at the very end of a path.
const SIGN_IN_ENDINGS: &str = "authorize|authenticate|auth|saml|session new|sessions new";
const SIGN_OUT: &str = "logout|log out|logoff|signout|sign out";
/// After one of these, a site may show its sign-in though all went well.
const ACCOUNT_CHORES: &str =
    "register|registration|signup|sign up|password|passwd|lostpassword|forgot|recover|invitation
    verify|activate|account delete|delete account|install|setup";

pub(super) fn subdomain_of(url: &Url) -> Words {
    Words::of(url.host_str().and_then(|host| host.split('.').next()).unwrap_or_default())
}

pub fn is_sign_in_address(address: &str) -> bool {
    let Ok(url) = Url::parse("http://site/").and_then(|base| base.join(address)) else { return false };
    let path = Words::of_code(url.path()).without("php|aspx|html|jsp");
    let is_part = url.path_segments().into_iter().flatten().any(|part| Words::of_code(part).is(SIGN_IN));
    is_part || path.ends_with(SIGN_IN) || path.ends_with(SIGN_IN_ENDINGS) || subdomain_of(&url).is(SIGN_IN)
}

/// Whether an address names a page to go to afterwards, as `/login?next=/orders` does.
pub(super) fn names_way_back(address: &str) -> bool {
    let is_address = |value: &str| value.starts_with('/') || value.starts_with("http");
    Url::parse(address).is_ok_and(|url| url.query_pairs().any(|(_, value)| is_address(&value)))
}

impl Parsed<'_> {
    fn ending(&self) -> Words {
        Words::of_code(&format!("{} {}", self.last_segment(), self.operation().unwrap_or_default()))
    }

    fn has_password(&self) -> bool {
        self.body.members(2).iter().any(|(key, _)| Words::of_code(key).has("password|passwd|pass|pwd"))
    }

    /// Whether it is itself part of signing in or out, so that a sign-in page may rightly follow.
    pub(super) fn is_to_sign_in_or_out(&self) -> bool {
        is_sign_in_address(&self.facts.url) || self.ending().has(SIGN_IN) || self.ending().has(SIGN_OUT)
    }

    pub(super) fn is_account_chore(&self) -> bool {
        let path = self.url.as_ref().map(Url::path).unwrap_or_default();
        Words::of_code(path).has(ACCOUNT_CHORES) || self.ending().has(ACCOUNT_CHORES)
    }
}

impl SiteRequest {
    /// Whether it signs in or out, and so can be made again with no harm.
    pub fn is_of_session(&self) -> bool {
        let parsed = self.parse();
        let signs_in = parsed.is_to_sign_in_or_out() || parsed.ending().is("session|sessions");
        parsed.ending().has(SIGN_OUT) || signs_in && parsed.has_password() && !parsed.is_account_chore()
    }
}
