//! The tab strip: opening tabs in the background, and keeping the person's own in front.

use std::collections::HashMap;

use pillion_broker::{Input, Millis};
use pillion_wire::TabId;
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use super::{after, feed, now, with};
use crate::chrome::{ChromeTab, Window, WindowId, attempt, call, fire};
use crate::worker::screen::{Front, Restore};

const FOCUS_CHECK: Millis = 100;

#[derive(Default)]
pub struct TabStrip {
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
