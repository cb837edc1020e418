//! `chrome.downloads`, for the broker to tell the agents' downloads from the person's.

use pillion_broker::{Download, Input};
use pillion_wire::DownloadState;
use serde::Deserialize;
use serde_json::json;

use super::feed;
use crate::chrome::call;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DownloadItem {
    id: u32,
    url: String,
    final_url: String,
    filename: String,
    state: String,
    error: String,
}

#[derive(Deserialize)]
pub struct DownloadDelta {
    id: u32,
    state: Option<serde::de::IgnoredAny>,
}

impl DownloadItem {
    fn report_end(self) {
        let end = match self.state.as_str() {
            "complete" => DownloadState::Saved { path: self.filename },
            "interrupted" => DownloadState::Failed { why: self.error.to_lowercase().replace('_', " ") },
            _ => return,
        };
        feed(Input::DownloadEnded { id: self.id.to_string(), end });
    }
}

pub fn on_created(item: DownloadItem) {
    // The browser also announces the downloads of its history, as it loads them.
    if item.state != "complete" {
        let urls = vec![item.url.clone(), item.final_url.clone()];
        feed(Input::Download(Download { id: item.id.to_string(), urls, name: None, tab: None }));
        item.report_end();
    }
}

pub async fn on_changed(change: DownloadDelta) {
    if change.state.is_some() {
        let items: Vec<DownloadItem> = call("downloads.search", [json!({ "id": change.id })]).await.unwrap_or_default();
        for item in items {
            item.report_end();
        }
    }
}
