//! A tab group for each agent. The browser saves a group that is open when it quits, and no extension can delete a saved
//! one. So the groups exist only while agents work.

use std::collections::VecDeque;

use pillion_broker::Millis;
use pillion_wire::TabId;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use super::{now, store, with};
use crate::chrome::{ChromeTab, WindowId, attempt, call};

const COLOURS: [&str; 6] = ["purple", "cyan", "green", "orange", "pink", "blue"];
const NO_GROUP: i32 = -1;
/// After so long with no request from any agent, the groups are dissolved.
const IDLE: Millis = 60_000;

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct TabGroup {
    id: i32,
    agent: u32,
    window: WindowId,
}

#[derive(Deserialize)]
struct Identified {
    id: i32,
}

#[derive(Default)]
pub struct Groups {
    pub live: Vec<TabGroup>,
    /// Tabs are grouped one at a time, or two at once would each make a group.
    waiting: VecDeque<(TabId, u32, String)>,
    /// The tabs of the dissolved groups.
    resting: Vec<TabId>,
    last_request: Millis,
}

pub fn group(tab: TabId, agent: u32, name: String) {
    let idle = with(|worker| {
        worker.groups.waiting.push_back((tab, agent, name));
        worker.groups.waiting.len() == 1
    });
    if idle {
        spawn_local(async {
            while let Some((tab, agent, name)) = with(|worker| worker.groups.waiting.front().cloned()) {
                _ = put_in_group(tab, agent, &name).await;
                with(|worker| worker.groups.waiting.pop_front());
            }
        });
    }
}

/// A pop-up window, and a browser without groups, leave the tab as it is.
async fn put_in_group(id: TabId, agent: u32, name: &str) -> Result<(), String> {
    let tab: ChromeTab = call("tabs.get", [id]).await?;
    let groups = with(|worker| worker.groups.live.clone());
    let arranged_by_person =
        tab.pinned || tab.group_id != NO_GROUP && groups.iter().all(|group| group.id != tab.group_id);
    if arranged_by_person || with(|worker| worker.broker.lease(id)).is_none() {
        return Ok(());
    }
    let window = tab.window_id;
    if let Some(group) = groups.iter().find(|group| group.agent == agent && group.window == window)
        && call::<Identified, _>("tabGroups.get", [group.id]).await.is_ok()
    {
        return call::<i32, _>("tabs.group", [json!({ "tabIds": id, "groupId": group.id })]).await.map(drop);
    }
    let id = call("tabs.group", [json!({ "tabIds": id, "createProperties": { "windowId": window } })]).await?;
    let live: Vec<Identified> = call("tabGroups.query", [json!({})]).await?;
    let colour = with(|worker| {
        worker.groups.live.retain(|group| live.iter().any(|other| other.id == group.id));
        worker.groups.live.push(TabGroup { id, agent, window });
        COLOURS[(worker.groups.live.len() - 1) % COLOURS.len()]
    });
    store();
    attempt("tabGroups.update", (id, json!({ "title": name, "color": colour }))).await;
    Ok(())
}

pub async fn ungroup(id: TabId) {
    let Ok(tab) = call::<ChromeTab, _>("tabs.get", [id]).await else { return };
    if with(|worker| worker.groups.live.iter().any(|group| group.id == tab.group_id)) {
        attempt("tabs.ungroup", [id]).await;
    }
}

pub async fn dissolve_if_idle() {
    let is_idle = || with(|worker| now() >= worker.groups.last_request + IDLE);
    for group in with(|worker| worker.groups.live.clone()).into_iter().filter(|_| is_idle()) {
        let tabs: Vec<ChromeTab> = call("tabs.query", [json!({ "groupId": group.id })]).await.unwrap_or_default();
        if is_idle() && !tabs.is_empty() {
            let ids: Vec<_> = tabs.iter().map(|tab| tab.id).collect();
            with(|worker| worker.groups.resting.extend(&ids));
            attempt("tabs.ungroup", [ids]).await;
        }
    }
}

/// An agent is at work, so the dissolved groups come back.
pub fn on_request() {
    let resting = with(|worker| {
        worker.groups.last_request = now();
        std::mem::take(&mut worker.groups.resting)
    });
    if resting.is_empty() {
        return;
    }
    for agent in with(|worker| worker.broker.agents()) {
        for (tab, _) in agent.tabs.iter().filter(|(tab, _)| resting.contains(tab)) {
            group(*tab, agent.handle, agent.name.clone());
        }
    }
}
