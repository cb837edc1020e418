//! The tab strip: opening tabs in the background, grouping them, and keeping the person's own in front.

use std::collections::{HashMap, VecDeque};

use pillion_broker::{Input, Millis};
use pillion_wire::TabId;
use serde::{Deserialize, Serialize};
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use super::{after, feed, now, store, with};
use crate::chrome::{ChromeTab, Window, WindowId, attempt, call, fire};
use crate::worker::screen::{Front, Restore};

const COLOURS: [&str; 6] = ["purple", "cyan", "green", "orange", "pink", "blue"];
const NO_GROUP: i32 = -1;
const FOCUS_CHECK: Millis = 100;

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
pub struct TabStrip {
    pub groups: Vec<TabGroup>,
    /// Tabs are grouped one at a time, or two at once would each make a group.
    to_group: VecDeque<(TabId, u32, String)>,
    active: HashMap<WindowId, Front<TabId>>,
    focus: Front<WindowId>,
}

async fn windows() -> Vec<Window> {
    call("windows.getAll", [json!({ "populate": true })]).await.unwrap_or_default()
}

/// Learns what is in front now. Returns all of the browser's tabs.
pub async fn survey() -> Vec<TabId> {
    let mut all = Vec::new();
    for window in windows().await {
        let active = window.tabs.iter().find(|tab| tab.active).map(|tab| tab.id);
        all.extend(window.tabs.iter().map(|tab| tab.id));
        with(|worker| {
            worker.strip.active.entry(window.id).or_default().switched(active, 0);
            if window.focused {
                worker.strip.focus.switched(Some(window.id), 0);
            }
        });
    }
    all
}

pub async fn create() -> Result<TabId, String> {
    let suits = |window: &Window| window.r#type == "normal" && !window.incognito;
    let last: Option<Window> = call("windows.getLastFocused", [json!({ "windowTypes": ["normal"] })]).await.ok();
    let window = match last.filter(suits) {
        Some(window) => Some(window),
        None => windows().await.into_iter().find(suits),
    };
    if let Some(window) = window {
        let tab: ChromeTab =
            call("tabs.create", [json!({ "windowId": window.id, "url": "about:blank", "active": false })]).await?;
        return Ok(tab.id);
    }
    let window: Window = call("windows.create", [json!({ "url": "about:blank", "focused": false })]).await?;
    window.tabs.first().map(|tab| tab.id).ok_or_else(|| "the new window has no tab".into())
}

pub fn group(tab: TabId, agent: u32, name: String) {
    let idle = with(|worker| {
        worker.strip.to_group.push_back((tab, agent, name));
        worker.strip.to_group.len() == 1
    });
    if idle {
        spawn_local(async {
            while let Some((tab, agent, name)) = with(|worker| worker.strip.to_group.front().cloned()) {
                _ = put_in_group(tab, agent, &name).await;
                with(|worker| worker.strip.to_group.pop_front());
            }
        });
    }
}

/// A pop-up window, and a browser without groups, leave the tab as it is.
async fn put_in_group(id: TabId, agent: u32, name: &str) -> Result<(), String> {
    let tab: ChromeTab = call("tabs.get", [id]).await?;
    let groups = with(|worker| worker.strip.groups.clone());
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
        worker.strip.groups.retain(|group| live.iter().any(|other| other.id == group.id));
        worker.strip.groups.push(TabGroup { id, agent, window });
        COLOURS[(worker.strip.groups.len() - 1) % COLOURS.len()]
    });
    store();
    attempt("tabGroups.update", (id, json!({ "title": name, "color": colour }))).await;
    Ok(())
}

pub async fn ungroup(id: TabId) {
    let Ok(tab) = call::<ChromeTab, _>("tabs.get", [id]).await else { return };
    if with(|worker| worker.strip.groups.iter().any(|group| group.id == tab.group_id)) {
        attempt("tabs.ungroup", [id]).await;
    }
}

pub async fn show(id: TabId) {
    if let Ok(tab) = call::<ChromeTab, _>("tabs.update", (id, json!({ "active": true }))).await {
        attempt("windows.update", (tab.window_id, json!({ "focused": true }))).await;
    }
}

fn restore_tab(restore: Option<Restore<TabId>>) {
    if let Some(Restore(Some(tab))) = restore {
        fire("tabs.update", (tab, json!({ "active": true })));
    }
}

fn restore_window(intruder: WindowId, restore: Option<Restore<WindowId>>) {
    if let Some(Restore(before)) = restore {
        fire("windows.update", (before.unwrap_or(intruder), json!({ "focused": before.is_some() })));
    }
}

pub async fn keep_behind(id: TabId) {
    let at = now();
    let restores: Vec<_> =
        with(|worker| worker.strip.active.values_mut().map(|front| front.keep_behind(id, at)).collect());
    for restore in restores {
        restore_tab(restore);
    }
    let Ok(tab) = call::<ChromeTab, _>("tabs.get", [id]).await else { return };
    let window = tab.window_id;
    restore_window(window, with(|worker| worker.strip.focus.keep_behind(window, at)));
}

pub fn on_activated(window: WindowId, tab: TabId) {
    let (before, restore) = with(|worker| {
        let front = worker.strip.active.entry(window).or_default();
        (front.current(), front.switched(Some(tab), now()))
    });
    restore_tab(restore);
    super::notifications::clear(tab);
    if let Some(tab) = before {
        feed(Input::Front { tab, front: false });
    }
    feed(Input::Front { tab, front: true });
}

pub fn on_focus(window: Option<WindowId>) {
    let restore = with(|worker| worker.strip.focus.switched(window, now()));
    if let Some(window) = window {
        restore_window(window, restore);
        // The pill of its tab has only now come into view.
        if let Some(tab) = with(|worker| worker.strip.active.get(&window)?.current()) {
            feed(Input::Front { tab, front: true });
        }
    } else {
        after(FOCUS_CHECK, || spawn_local(check_focus()));
    }
}

/// When a new tab takes the place of the one with the focus, the browser may say that no window has it, and never that one has.
async fn check_focus() {
    if let Ok(window) = call::<Window, _>("windows.getLastFocused", json!([])).await
        && window.focused
        && with(|worker| worker.strip.focus.current().is_none())
    {
        on_focus(Some(window.id));
    }
}

pub fn on_window_removed(window: WindowId) {
    with(|worker| worker.strip.active.remove(&window));
}
