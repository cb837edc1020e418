//! Attaching to shared and service workers. An extension has one debugger session for each, which all the tabs of its origin share.

use std::collections::{BTreeSet, HashMap};

use pillion_broker::Input;
use pillion_wire::{Cdp, Origin, TabId};
use serde::de::IgnoredAny;
use serde_json::json;
use serde_json::value::RawValue;

use super::debugger::{self, DebugTarget};
use super::{feed, with};
use crate::chrome::{attempt, call, fire};

/// The broker knows a shared worker's session by this and its target's id.
const PREFIX: &str = "shared:";

/// The tabs that have joined each worker.
pub type Joined = HashMap<String, BTreeSet<TabId>>;

pub fn target_of(session: &str) -> Option<&str> {
    session.strip_prefix(PREFIX)
}

pub async fn join(tab: TabId, origin: Origin) {
    let is_wanted = |target: &DebugTarget| target.is_worker() && Origin::of(&target.url).as_ref() == Some(&origin);
    for target in debugger::targets().await.into_iter().filter(is_wanted).collect::<Vec<_>>() {
        let (is_first, is_new) = with(|worker| {
            let tabs = worker.shared_workers.entry(target.id.clone()).or_default();
            (tabs.is_empty(), tabs.insert(tab))
        });
        if is_first
            && call::<IgnoredAny, _>("debugger.attach", (json!({ "targetId": target.id }), "1.3")).await.is_err()
        {
            on_detach(&target.id);
        } else if is_new {
            feed(Input::SharedWorker { tab, session: format!("{PREFIX}{}", target.id) });
        }
    }
}

/// Ends the sessions that are left from before this worker was stopped.
pub async fn leave_all() {
    for target in debugger::targets().await.into_iter().filter(|target| target.is_worker() && target.attached) {
        attempt("debugger.detach", [json!({ "targetId": target.id })]).await;
    }
}

pub fn leave(tab: TabId) {
    let is_left = |_: &String, tabs: &mut BTreeSet<TabId>| tabs.remove(&tab) && tabs.is_empty();
    for (target, _) in with(|worker| worker.shared_workers.extract_if(is_left).collect::<Vec<_>>()) {
        fire("debugger.detach", [json!({ "targetId": target })]);
    }
}

pub fn on_event(target: &str, method: &str, params: &RawValue) {
    for tab in with(|worker| worker.shared_workers.get(target).cloned()).unwrap_or_default() {
        let message =
            Cdp { session: Some(format!("{PREFIX}{target}")), method: method.into(), params: params.to_owned() };
        feed(Input::Event { tab, message });
    }
}

pub fn on_detach(target: &str) {
    with(|worker| worker.shared_workers.remove(target));
}
