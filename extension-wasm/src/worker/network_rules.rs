//! Gives the browser the broker's `declarativeNetRequest` rules.

use pillion_broker::Input;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use super::{feed, with};
use crate::chrome::call;

#[derive(Deserialize)]
struct SessionRule {
    id: usize,
}

/// Learns which rules an earlier run of the worker has left, so that the next change removes them.
pub async fn survey() {
    let rules: Vec<SessionRule> = call("declarativeNetRequest.getSessionRules", json!([])).await.unwrap_or_default();
    with(|worker| worker.last_rule_id = rules.iter().map(|rule| rule.id).max().unwrap_or(0));
}

pub fn set(rules: &[Value], coarse: bool) {
    with(|worker| worker.last_rule_id = worker.last_rule_id.max(rules.len()));
    let old: Vec<_> = (1..=with(|worker| worker.last_rule_id)).collect();
    let change = json!({ "removeRuleIds": old, "addRules": rules });
    let outcome = call::<IgnoredAny, _>("declarativeNetRequest.updateSessionRules", [change]);
    spawn_local(async move {
        let is_refused = outcome.await.inspect_err(|why| gloo::console::warn!(why)).is_err();
        feed(Input::RulesAnswered { retry_coarsely: is_refused && !coarse });
    });
}
