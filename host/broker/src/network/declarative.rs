//! The origin rules as the extension's `declarativeNetRequest` rules.
//!
//! A pop-up's first request leaves before anything can know whose tab it is. So the rules hold for every tab that is
//! not known yet, and are kept narrow by the site that asks for the request.

use std::collections::BTreeSet;

use pillion_wire::{Pattern, Rules, TabId};
use serde_json::{Value, json};

use super::NetworkRules;

const FRAMES: [&str; 2] = ["main_frame", "sub_frame"];
const DOCUMENTS: [&str; 3] = ["main_frame", "sub_frame", "object"];
const SCRIPTED: [&str; 2] = ["ping", "xmlhttprequest"];
const SAFE_METHODS: [&str; 3] = ["get", "head", "options"];
const MAX_ADDRESS_CHARS: usize = 500;
/// Any scheme, and a name and password if the URL has them.
const START: &str = "^[a-z]+://([^/]*@)?";

fn host_regex(Pattern { origin, subdomains }: &Pattern) -> String {
    let escaped = origin.host.chars().map(|c| if c.is_ascii_punctuation() { format!(r"\{c}") } else { c.into() });
    format!(r"{}{}\.?", if *subdomains { r"([^/@]*\.)?" } else { "" }, escaped.collect::<String>())
}

fn allowing(pattern: &Pattern) -> String {
    let origin = &pattern.origin;
    let port = if origin.has_usual_port() { String::new() } else { format!(":{}", origin.port) };
    format!("^http{}://{}{port}/", if origin.secure { "s" } else { "" }, host_regex(pattern))
}

fn blocking(pattern: &Pattern) -> String {
    let origin = &pattern.origin;
    let port = if origin.has_usual_port() { "(:[0-9]+)?".into() } else { format!(":{}", origin.port) };
    format!("{START}{}{port}/", host_regex(pattern))
}

fn out_of_bounds(rules: &Rules) -> impl Iterator<Item = String> {
    let machine = [r"(127|0)\.[0-9.]+", r"([^/]*\.)?localhost\.?", r"\[::[^/]*"];
    let ports = rules.own_ports().map(|port| port.to_string()).collect::<Vec<_>>().join("|");
    let link_local = [r"169\.254\.[0-9.]+[:/]", r"\[(fe[89ab].:|::ffff:a9fe:)"].map(String::from);
    link_local.into_iter().chain(machine.map(|host| format!("{host}:({ports})/"))).map(|rest| format!("{START}{rest}"))
}

fn matching(regex: String) -> Value {
    json!({ "regexFilter": regex, "isUrlFilterCaseSensitive": true })
}

/// Conditions for what is blocked.
fn exactly(rules: &Rules) -> Vec<Value> {
    rules.blocked.iter().map(blocking).chain(out_of_bounds(rules)).map(matching).collect()
}

/// The same with no regular expression. They take in the names below each host too, but for those that the agent has open.
fn coarsely(NetworkRules { rules, hosts, .. }: &NetworkRules) -> Vec<Value> {
    let (whole, by_port): (Vec<_>, Vec<_>) =
        rules.blocked.iter().map(|it| &it.origin).partition(|it| it.has_usual_port());
    let domains: Vec<_> = whole.iter().map(|origin| &origin.host).collect();
    let domains = (!domains.is_empty()).then(|| json!({ "requestDomains": domains, "excludedRequestDomains": hosts }));
    let ours = rules.own_ports().flat_map(|port| ["localhost", "127.0.0.1"].map(|host| format!("{host}:{port}/")));
    let starts = by_port.iter().map(|it| format!("{}:{}/", it.host, it.port)).chain(ours).chain(["169.254.".into()]);
    starts.map(|start| json!({ "urlFilter": format!("||{start}") })).chain(domains).collect()
}

/// `known` has the tabs that are no new pop-ups. `coarse` is for lists that are past the browser's limits: a new tab may then
/// load nothing until the broker sees it.
pub fn rules(
    network_rules: &[NetworkRules],
    blocked_writes: &[(TabId, String)],
    known: &BTreeSet<TabId>,
    coarse: bool,
) -> Vec<Value> {
    let mut rules = Vec::new();
    let mut add = |priority: u8, action: &str, scope: &Value, key: &str, kinds: &[&str], urls: Option<&Value>| {
        let mut condition = scope.clone();
        condition[key] = json!(kinds);
        for (key, value) in urls.and_then(Value::as_object).into_iter().flatten() {
            condition[key] = value.clone();
        }
        let id = rules.len() + 1;
        rules.push(json!({ "id": id, "priority": priority, "action": { "type": action }, "condition": condition }));
    };
    for (tab, address) in blocked_writes {
        let start: String = address.chars().take(MAX_ADDRESS_CHARS).collect();
        let writes = json!({ "tabIds": [tab], "excludedRequestMethods": SAFE_METHODS });
        add(3, "block", &writes, "resourceTypes", &SCRIPTED, Some(&json!({ "urlFilter": format!("|{start}") })));
    }
    for network in network_rules.iter().filter(|network| !network.hosts.is_empty()) {
        let seen = |tab: &&TabId| !network.tabs.contains(&(**tab, false));
        let others: Vec<_> = known.iter().filter(seen).collect();
        let from_its_sites = json!({ "initiatorDomains": network.hosts, "excludedTabIds": others });
        // No rule can name a sandboxed frame as the one that asks. While there is one, every new tab is suspect.
        let no_tab = std::iter::once(json!(-1));
        let any_new_tab =
            json!({ "excludedTabIds": no_tab.chain(others.iter().map(|tab| json!(tab))).collect::<Vec<_>>() });
        let wide = network.sandboxed && !network.rules.are_open();
        let popups = if wide { &any_new_tab } else { &from_its_sites };
        let own = json!({ "tabIds": network.tabs.iter().map(|(tab, _)| tab).collect::<Vec<_>>() });
        if network.rules.allowed.is_some() || coarse {
            add(1, "block", popups, "resourceTypes", &DOCUMENTS, None);
        }
        if !coarse {
            for urls in network.rules.allowed.iter().flatten().map(allowing).map(matching) {
                add(2, "allow", popups, "resourceTypes", &DOCUMENTS, Some(&urls));
            }
        }
        for urls in if coarse { coarsely(network) } else { exactly(&network.rules) } {
            // With no kinds named, a rule would leave the top frame out.
            add(3, "block", &from_its_sites, "excludedResourceTypes", &["csp_report"], Some(&urls));
            if wide {
                add(3, "block", popups, "resourceTypes", &DOCUMENTS, Some(&urls));
            }
            add(3, "block", &own, "excludedResourceTypes", &FRAMES, Some(&urls));
        }
        if network.rules.read_only {
            let mut writes = own.clone();
            writes["excludedRequestMethods"] = json!(SAFE_METHODS);
            add(3, "block", &writes, "resourceTypes", &SCRIPTED, None);
        }
    }
    rules
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dry_run_bars_the_writes_of_a_closing_page_in_coarse_rules_too() {
        let dry = Rules { read_only: true, ..Rules::default() };
        let network =
            NetworkRules { rules: dry, hosts: ["shop.test".into()].into(), sandboxed: false, tabs: vec![(7, true)] };
        for coarse in [false, true] {
            let all = rules(std::slice::from_ref(&network), &[], &[7].into(), coarse);
            let writes = all.iter().find(|rule| rule["condition"]["excludedRequestMethods"].is_array()).unwrap();
            assert_eq!((&writes["action"]["type"], &writes["condition"]["tabIds"]), (&json!("block"), &json!([7])));
            assert_eq!(all.iter().any(|rule| rule["condition"]["regexFilter"].is_string()), !coarse);
        }
    }
}
