//! A directly connected browser's downloads, as inputs for the broker.

use std::path::Path;

use pillion_broker::{Download, Input};
use pillion_protocol::Event;
use pillion_protocol::params::PageEvent;
use pillion_wire::client::Progress;
use pillion_wire::{TabId, json};

use serde_json::value::RawValue;
use serde_json::{Value, json};

/// The parameters of `Browser.setDownloadBehavior`. With a `folder`, the browser saves there and asks nothing.
pub fn behavior(folder: Option<&Path>) -> Value {
    match folder {
        Some(folder) => {
            json!({ "behavior": "allowAndName", "downloadPath": folder.to_string_lossy(), "eventsEnabled": true })
        }
        None => json!({ "behavior": "default", "eventsEnabled": true }),
    }
}

/// `tab_of` finds the tab of a top frame.
pub fn input(event: Event, params: &RawValue, tab_of: impl Fn(&str) -> Option<TabId>) -> Option<Input> {
    let PageEvent { guid: id, frame_id, url, suggested_filename, state, file_path, .. } =
        json::parse(params.get()).ok()?;
    let end = match (event, state.as_str(), file_path) {
        (Event::BrowserDownloadWillBegin, ..) => {
            let name = Some(suggested_filename);
            return Some(Input::Download(Download { id, urls: vec![url], name, tab: tab_of(&frame_id) }));
        }
        (_, "completed", Some(path)) => Progress::Saved { path },
        (_, "completed", None) => Progress::Failed { why: "this browser does not say where it saved the file".into() },
        (_, "canceled", _) => Progress::Failed { why: "it broke off or was cancelled".into() },
        _ => return None,
    };
    Some(Input::DownloadEnded { id, end })
}
