//! Notifications, for a pill that needs the person while they look elsewhere.

use pillion_wire::TabId;
use serde_json::json;

use super::{tabs, with};
use crate::chrome::{self, ChromeTab, Window, attempt, call, fire};

pub async fn show(id: TabId) {
    let Ok(tab) = call::<ChromeTab, _>("tabs.get", [id]).await else { return };
    let window: Window = call("windows.get", [tab.window_id]).await.unwrap_or_default();
    let panel = with(|worker| worker.broker.pill(id)).and_then(|pill| pill.panel);
    let is_in_view = tab.active && window.focused;
    let (Some(panel), false) = (panel, is_in_view) else { return };
    // A notification may stay in the system's history, so it has none of the values.
    let message = format!("{}\nClick to see it.", panel.lines.first().map_or("", String::as_str));
    // On macOS a notification that stays is another application's, which the person has seldom allowed.
    let stays = chrome::global("navigator.userAgentData.platform").as_string().as_deref() != Some("macOS");
    let options = json!({
        "type": "basic", "iconUrl": chrome::url_of("icons/128.png"), "title": panel.title, "message": message,
        "requireInteraction": stays,
    });
    attempt("notifications.create", (id.to_string(), options)).await;
    if with(|worker| worker.broker.pill(id)).is_none_or(|pill| pill.panel.is_none()) {
        clear(id);
    }
}

pub fn clear(tab: TabId) {
    fire("notifications.clear", [tab.to_string()]);
}

pub async fn on_clicked(notification: String) {
    if let Ok(tab) = notification.parse() {
        tabs::show(tab).await;
    }
}
