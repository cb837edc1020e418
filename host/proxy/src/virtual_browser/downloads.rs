//! Downloads, as the `Browser` domain would report them.

use std::collections::{HashMap, VecDeque};

use pillion_protocol::Event;
use pillion_wire::DownloadState;
use serde_json::{Value, json};

use super::{SessionKey, VirtualBrowser};

const MAX_EXPECTED: usize = 100;

#[derive(Default)]
pub struct VirtualDownloads {
    /// The session that has asked for events.
    listener: Option<SessionKey>,
    folder: Option<String>,
    /// Whether each file is to be named by its id.
    by_id: bool,
    /// What pages have said of downloads that the broker has not yet reported.
    expected: VecDeque<Value>,
    running: HashMap<u32, Value>,
}

impl VirtualDownloads {
    pub fn configure(&mut self, session: &SessionKey, params: &Value) {
        self.listener = if params["eventsEnabled"] == true { Some(session.clone()) } else { None };
        (self.folder, self.by_id) =
            (params["downloadPath"].as_str().map(Into::into), params["behavior"] == "allowAndName");
    }

    pub fn expect(&mut self, params: &Value) {
        self.expected.truncate(MAX_EXPECTED);
        self.expected.push_back(params.clone());
    }
}

impl VirtualBrowser {
    fn report(&mut self, method: Event, params: &Value) {
        if let Some(session) = self.downloads.listener.clone() {
            self.tell(&session, method, params);
        }
    }

    /// Reports a download's start. That waits for its end, when the page's event is sure to have come. A pop-up sends none.
    fn begun(&mut self, id: u32, name: &str) -> Value {
        let said = self.downloads.expected.iter().position(|said| said["suggestedFilename"] == name).unwrap_or(0);
        let frame = self.pages.values().next().map(|page| page.target.clone());
        let made_up =
            || json!({ "guid": format!("download-{id}"), "frameId": frame, "url": "", "suggestedFilename": name });
        let mut begun = self.downloads.expected.remove(said).unwrap_or_else(made_up);
        // A tab that was opened for the file has closed by now.
        let frames =
            self.pages.values().flat_map(|page| page.processes.values()).flat_map(|process| process.frames.keys());
        if !frames.chain(self.pages.values().map(|page| &page.target)).any(|known| begun["frameId"] == **known) {
            begun["frameId"] = frame.into();
        }
        self.report(Event::BrowserDownloadWillBegin, &begun);
        begun
    }

    pub(super) fn on_download(&mut self, id: u32, progress: DownloadState) {
        let saved = match progress {
            DownloadState::Started { name, .. } => return drop(self.downloads.running.insert(id, name.into())),
            DownloadState::Saved { path } => Some(path),
            DownloadState::Failed { .. } => None,
        };
        let known = self.downloads.running.remove(&id).unwrap_or_default();
        let by_path = saved.as_deref().and_then(|path| std::path::Path::new(path).file_name()?.to_str());
        let begun = self.begun(id, known.as_str().or(by_path).unwrap_or("download"));
        let name = begun[if self.downloads.by_id { "guid" } else { "suggestedFilename" }].as_str().unwrap_or_default();
        let file = saved.and_then(|saved| self.files.keep(&saved, self.downloads.folder.as_deref(), name));
        let bytes = file.as_ref().and_then(|file| file.metadata().ok()).map_or(0, |about| about.len());
        let state = if file.is_some() { "completed" } else { "canceled" };
        let mut params = json!({ "guid": begun["guid"], "state": state, "totalBytes": bytes, "receivedBytes": bytes });
        if let Some(file) = file {
            params["filePath"] = file.to_string_lossy().into();
        }
        self.report(Event::BrowserDownloadProgress, &params);
    }
}
