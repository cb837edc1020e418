//! A keeper's fences, as `declarativeNetRequest` rules.
//!
//! A pop-up's first request leaves before anything can know whose tab it is. So the rules hold for every tab that is
//! not known yet, and are kept narrow by the site that asks for the request.

use std::collections::BTreeSet;

use pillion_keeper::bounds::Fence;
use pillion_wire::TabId;
use pillion_wire::origins::{Pattern, Rules};
use serde_json::{Value, json};

const FRAMES: [&str; 2] = ["main_frame", "sub_frame"];
const DOCUMENTS: [&str; 3] = ["main_frame", "sub_frame", "object"];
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

/// `known` has the tabs that are no new pop-ups. With `coarse`, a new tab may load nothing until the keeper sees it.
pub fn rules(fences: &[Fence], known: &BTreeSet<TabId>, coarse: bool) -> Vec<Value> {
    let mut rules = Vec::new();
    let mut add = |priority: u8, action: &str, scope: &Value, key: &str, kinds: &[&str], regex: Option<&String>| {
        let mut condition = scope.clone();
        condition[key] = json!(kinds);
        if let Some(regex) = regex {
            (condition["regexFilter"], condition["isUrlFilterCaseSensitive"]) = (json!(regex), json!(true));
        }
        let id = rules.len() + 1;
        rules.push(json!({ "id": id, "priority": priority, "action": { "type": action }, "condition": condition }));
    };
    for fence in fences.iter().filter(|fence| !fence.hosts.is_empty()) {
        let seen = |tab: &&TabId| !fence.tabs.contains(&(**tab, false));
        let others: Vec<_> = known.iter().filter(seen).collect();
        let strays = json!({ "initiatorDomains": fence.hosts, "excludedTabIds": others });
        // No rule can name a sandboxed frame as the one that asks. While there is one, every new tab is suspect.
        let no_tab = std::iter::once(json!(-1));
        let any_new_tab =
            json!({ "excludedTabIds": no_tab.chain(others.iter().map(|tab| json!(tab))).collect::<Vec<_>>() });
        let wide = fence.sandboxed && !fence.rules.are_open();
        let popups = if wide { &any_new_tab } else { &strays };
        let own = json!({ "tabIds": fence.tabs.iter().map(|(tab, _)| tab).collect::<Vec<_>>() });
        if fence.rules.allowed.is_some() || coarse {
            add(1, "block", popups, "resourceTypes", &DOCUMENTS, None);
        }
        if coarse {
            continue;
        }
        for regex in fence.rules.allowed.iter().flatten().map(allowing) {
            add(2, "allow", popups, "resourceTypes", &DOCUMENTS, Some(&regex));
        }
        for regex in fence.rules.blocked.iter().map(blocking).chain(out_of_bounds(&fence.rules)) {
            // With no kinds named, a rule would leave the top frame out.
            add(3, "block", &strays, "excludedResourceTypes", &["csp_report"], Some(&regex));
            if wide {
                add(3, "block", popups, "resourceTypes", &DOCUMENTS, Some(&regex));
            }
            add(3, "block", &own, "excludedResourceTypes", &FRAMES, Some(&regex));
        }
        if fence.rules.read_only {
            let mut writes = own.clone();
            writes["excludedRequestMethods"] = json!(["get", "head", "options"]);
            add(3, "block", &writes, "resourceTypes", &["ping", "xmlhttprequest"], None);
        }
    }
    rules
}
