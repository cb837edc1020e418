//! A CDP client gets only the cookies of the sites that its tabs are on.

use pillion_wire::{Origin, TabId, json};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::Broker;

fn is_cookie_header(name: &str) -> bool {
    name.eq_ignore_ascii_case("cookie") || name.eq_ignore_ascii_case("set-cookie")
}

fn strip(value: &mut Value) {
    match value {
        Value::Object(members) => {
            members.retain(|name, _| !is_cookie_header(name) && !name.ends_with("eadersText"));
            for (name, member) in members {
                if name.ends_with("Cookies") { *member = json!([]) } else { strip(member) }
            }
        }
        Value::Array(items) => {
            items.retain(|item| !item["name"].as_str().is_some_and(is_cookie_header));
            for item in items {
                strip(item);
            }
        }
        _ => {}
    }
}

/// The parameters of an event about a request. A page can send one to any site, with that site's cookies.
pub(crate) fn without_cookies(params: Box<RawValue>) -> Box<RawValue> {
    if !params.get().contains("ookie") && !params.get().contains("OOKIE") {
        return params;
    }
    let mut value = json::parse(params.get()).unwrap_or_default();
    strip(&mut value);
    json::raw(&value)
}

impl Broker {
    /// Whether the owner of this tab has a document to which the cookies of a URL or a domain go.
    pub(super) fn is_on(&self, id: TabId, place: &str) -> bool {
        let domain = Origin::of(place).map_or_else(|| place.to_lowercase(), |origin| origin.host);
        let owner = self.tabs.get(&id).map(|tab| tab.owner);
        let tabs =
            self.tabs.values().filter(|tab| Some(tab.owner) == owner && tab.lease.is_agent() && !tab.live.outside);
        let fits = |host: &String| match domain.strip_prefix('.') {
            Some(parent) => host == parent || host.ends_with(&domain),
            None => *host == domain,
        };
        tabs.flat_map(|tab| &tab.live.shown_hosts).any(fits)
    }

    pub(super) fn own_cookies(&self, id: TabId, result: &RawValue) -> Box<RawValue> {
        let all: Value = json::parse(result.get()).unwrap_or_default();
        let is_own = |cookie: &&Value| cookie["domain"].as_str().is_some_and(|domain| self.is_on(id, domain));
        let own: Vec<_> = all["cookies"].as_array().into_iter().flatten().filter(is_own).collect();
        json::raw(&json!({ "cookies": own }))
    }
}
