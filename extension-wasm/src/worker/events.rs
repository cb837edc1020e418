//! The browser's events, as the loader relays them.

use js_sys::Array;
use pillion_broker::{Input, Scope};
use pillion_wire::{Cdp, Control, TabId};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;

use super::{
    debugger, downloads, feed, groups, native, notifications, pages, recording, shared_workers, tabs, upgrade_if_due,
    with,
};
use crate::chrome::{WindowId, from_js, text_of};

/// The fields that we read, of the first argument of any event.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Details {
    tab_id: TabId,
    window_id: WindowId,
    session_id: Option<String>,
    target_id: Option<String>,
    source_tab_id: TabId,
    url: String,
    error: String,
    frame_id: i64,
    transition_type: String,
    transition_qualifiers: Vec<String>,
}

#[wasm_bindgen]
pub fn on_browser_event(name: &str, args: &Array) {
    dispatch(name, args);
}

/// `None` if the arguments cannot be read.
fn dispatch(name: &str, args: &Array) -> Option<()> {
    let details = || from_js::<Details>(&args.get(0)).unwrap_or_default();
    let text = |at| args.get(at).as_string().unwrap_or_default();
    match name {
        "debugger.onEvent" if with(|worker| worker.broker.wants(&text(1))) => {
            let params = RawValue::from_string(text_of(&args.get(2))).ok()?;
            match details() {
                Details { target_id: Some(worker), .. } => shared_workers::on_event(&worker, &text(1), &params),
                Details { tab_id: tab, session_id: session, .. } => {
                    feed(Input::Event { tab, message: Cdp { session, method: text(1), params } })
                }
            }
        }
        "debugger.onDetach" => match details() {
            Details { target_id: Some(worker), .. } => shared_workers::on_detach(&worker),
            Details { tab_id: tab, .. } => debugger::on_detach(tab, text(1) == "canceled_by_user"),
        },
        "downloads.onCreated" => downloads::on_created(from_js(&args.get(0))?),
        "downloads.onChanged" => spawn_local(downloads::on_changed(from_js(&args.get(0))?)),
        "tabs.onActivated" => tabs::on_activated(details().window_id, details().tab_id),
        "tabs.onRemoved" => {
            let tab = from_js(&args.get(0))?;
            recording::on_removed(tab);
            feed(Input::Removed(tab));
        }
        "notifications.onClicked" => spawn_local(notifications::on_clicked(text(0))),
        "webNavigation.onErrorOccurred" => {
            let Details { tab_id: tab, frame_id, url, error, .. } = details();
            if frame_id == 0 && error == "net::ERR_BLOCKED_BY_CLIENT" {
                feed(Input::Blocked { tab, url });
            }
        }
        "windows.onFocusChanged" => tabs::on_focus(from_js(&args.get(0)).filter(|&window: &WindowId| window >= 0)),
        "windows.onRemoved" => tabs::on_window_removed(from_js(&args.get(0))?),
        // A new tab's `openerTabId` names the tab in front. Only this event has its true source.
        "webNavigation.onCreatedNavigationTarget" => {
            let Details { source_tab_id: opener, tab_id: tab, url, .. } = details();
            recording::on_new_tab(opener);
            feed(Input::Popup { opener, tab, url });
        }
        "webNavigation.onCommitted" => {
            let Details { tab_id: tab, frame_id, transition_type, transition_qualifiers, url, .. } = details();
            let has = |qualifier: &str| transition_qualifiers.iter().any(|other| other == qualifier);
            // Going back or reloading repeats the transition of the first visit.
            let by_person = !has("forward_back")
                && transition_type != "reload"
                && (has("from_address_bar") || transition_type == "auto_bookmark");
            let step = match frame_id {
                0 if by_person => Some(json!({ "kind": "open", "url": url })),
                0 if has("forward_back") => Some(json!({ "kind": "back" })),
                _ => None,
            };
            recording::on_document(tab, frame_id, step);
            if frame_id == 0 {
                feed(Input::Committed { tab, by_person });
            }
        }
        "commands.onCommand" if text(0) == "pause-all" => {
            feed(Input::Control { scope: Scope::Everyone, control: Control::Pause })
        }
        "runtime.onConnect" => pages::on_connect(&args.get(0).unchecked_into()),
        "alarms.onAlarm" => {
            native::connect();
            spawn_local(groups::dissolve_if_idle());
            spawn_local(upgrade_if_due());
        }
        _ => {}
    }
    Some(())
}
