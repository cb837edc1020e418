//! Keeping the browser's request rules in step with the broker's fences.

use std::collections::BTreeSet;

use pillion_broker::{Input, Ticket};
use pillion_protocol::Command;
use pillion_wire::TabId;
use pillion_wire::client::Cdp;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Value, json};
use wasm_bindgen_futures::spawn_local;

use super::{debugger, feed, with};
use crate::chrome::{attempt, call};

#[derive(Default)]
pub struct Fencing {
    /// The tabs that have had a page, and so are no new pop-ups.
    pub known: BTreeSet<TabId>,
    /// The rules that the browser was last given.
    given: Vec<Value>,
    /// The highest id that a rule may have had.
    last_id: usize,
    /// How many changes the browser has yet to take, and the commands that wait for them.
    under_way: usize,
    waiting: Vec<(TabId, Cdp, Option<Ticket>)>,
}

#[derive(Deserialize)]
struct Rule {
    id: usize,
}

/// Takes down what an earlier run of the worker has left, at the next change.
pub async fn survey() {
    let rules: Vec<Rule> = call("declarativeNetRequest.getSessionRules", json!([])).await.unwrap_or_default();
    with(|worker| worker.fencing.last_id = rules.iter().map(|rule| rule.id).max().unwrap_or(0));
    with(|worker| worker.fencing.given = vec![Value::Null]);
}

/// The call is made at once, so that calls keep their order.
fn give(coarse: bool) -> Option<impl Future<Output = Result<IgnoredAny, String>>> {
    let change = with(|worker| {
        let fencing = &mut worker.fencing;
        let known = fencing.known.iter().copied().chain(worker.broker.tab_ids()).collect();
        let rules = pillion_broker::network::declarative::rules(
            &worker.broker.network_rules(),
            &worker.broker.blocked_writes(),
            &known,
            coarse,
        );
        if rules == fencing.given {
            return None;
        }
        fencing.last_id = fencing.last_id.max(rules.len());
        fencing.given = rules;
        Some(json!({ "removeRuleIds": (1..=fencing.last_id).collect::<Vec<_>>(), "addRules": fencing.given }))
    });
    Some(call("declarativeNetRequest.updateSessionRules", [change?]))
}

pub fn update() -> impl Future<Output = ()> {
    let given = give(false);
    with(|worker| worker.fencing.under_way += usize::from(given.is_some()));
    async {
        let Some(given) = given else { return };
        // The browser limits the number and the size of rules. Too many must not mean none.
        if let Err(why) = given.await {
            gloo::console::warn!(why);
            if let Some(given) = give(true) {
                _ = given.await;
            }
        }
        with(|worker| worker.fencing.under_way -= 1);
        if with(|worker| worker.fencing.under_way == 0) {
            let_go(None);
        }
    }
}

/// Sends a command. One that lets a held request have its answer waits until the browser has the rules as they stand now,
/// so that no page loads before the rules for its site hold.
pub fn send(tab: TabId, message: Cdp, ticket: Option<Ticket>) {
    match Command::parse(&message.method) {
        Some(Command::FetchContinueRequest | Command::FetchFulfillRequest)
            if with(|worker| worker.fencing.under_way > 0) =>
        {
            return with(|worker| worker.fencing.waiting.push((tab, message, ticket)));
        }
        Some(Command::FetchDisable) => let_go(Some(tab)),
        _ => {}
    }
    debugger::send(tab, message, ticket);
}

/// Sends what waits, for one tab or for all. When interception ends, a held request would leave as it is.
pub fn let_go(only: Option<TabId>) {
    let due: Vec<_> =
        with(|worker| worker.fencing.waiting.extract_if(.., |(tab, ..)| only.is_none_or(|it| it == *tab)).collect());
    due.into_iter().for_each(|(tab, message, ticket)| debugger::send(tab, message, ticket));
}

pub fn on_page(tab: TabId) {
    if with(|worker| worker.fencing.known.insert(tab)) {
        spawn_local(update());
    }
}

/// Some blocker has stopped a tab's top frame. If that is a new tab of someone else's, it gets its page after all.
pub async fn on_blocked(tab: TabId, url: String) {
    feed(Input::Blocked { tab, url });
    if with(|worker| worker.fencing.known.insert(tab) && !worker.fencing.given.is_empty()) {
        update().await;
        attempt("tabs.reload", [tab]).await;
    }
}
