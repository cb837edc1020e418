//! Tabs: finding, opening, attaching to and closing them.

use std::sync::Arc;
use std::time::Duration;

use pillion_protocol::{Event, TargetInfo, TargetParams};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout;

use crate::commands::{CommandResult, done};
use crate::state::{FirefoxTab, FrameState, target};
use crate::{Fault, Firefox};

const OFFLINE_PATIENCE: Duration = Duration::from_secs(1);
/// Camoufox is reported never to answer.
const OPENING_PATIENCE: Duration = Duration::from_secs(20);
/// A page that takes longer is busy, and keeps its last title.
const TITLE_PATIENCE: Duration = Duration::from_millis(300);
const FOCUS_PATIENCE: Duration = Duration::from_secs(1);

/// A frame as BiDi describes it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BrowsingContext {
    pub context: String,
    parent: Option<String>,
    original_opener: Option<String>,
    url: String,
}

#[derive(Deserialize)]
struct Tree {
    contexts: Vec<BrowsingContext>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DownloadParams {
    download_path: Option<String>,
}

fn info(id: &str, url: &str, title: &str, opener: Option<&str>) -> Value {
    let [target_id, url, title, r#type] = [id, url, title, "page"].map(String::from);
    json!({ "targetInfo": TargetInfo { target_id, r#type, url, title, opener_id: opener.map(Into::into) } })
}

impl Firefox {
    pub(crate) async fn learn_tabs(self: &Arc<Self>) -> Result<(), Fault> {
        let Tree { contexts } = self.socket.call("browsingContext.getTree", json!({ "maxDepth": 0 })).await?;
        for context in contexts {
            self.on_created(context);
        }
        Ok(())
    }

    pub(crate) fn discover(&self) -> CommandResult {
        let mut state = self.state();
        state.is_discovering = true;
        for id in state.tabs.keys() {
            self.emit(None, Event::TargetCreated, info(id, state.frames.get(id).map_or("", |top| &top.url), "", None));
        }
        done()
    }

    pub(crate) fn on_created(self: &Arc<Self>, context: BrowsingContext) {
        let BrowsingContext { context: id, parent, original_opener, url } = context;
        let (mut state, url) = (self.state(), crate::events::or_blank(&url).to_owned());
        let tab_of = |frame: &String| state.frames.get(frame).map(|frame| frame.tab.clone());
        let (Some(tab), None) = (parent.as_ref().map_or(Some(id.clone()), tab_of), tab_of(&id)) else { return };
        // The window of a middle click names no opener.
        let due = || state.tabs.iter().find(|(_, tab)| tab.popups_due > 0).map(|(id, _)| id.clone());
        let is_ours = self.opening.try_lock().is_err();
        let opener = original_opener.as_ref().map_or_else(|| if is_ours { None } else { due() }, tab_of);
        state.frames.insert(id.clone(), FrameState { tab, url: url.clone(), ..FrameState::default() });
        if parent.is_none() {
            state.tabs.insert(id.clone(), FirefoxTab::default());
            state.focused = None;
            match opener.as_ref().and_then(|opener| state.tabs.get_mut(opener)) {
                Some(asking) if asking.popups_due > 0 => asking.popups_due -= 1,
                Some(_) => self.emit(opener.as_deref(), Event::PageWindowOpen, json!({})),
                None => {}
            }
            if state.is_discovering {
                self.emit(None, Event::TargetCreated, info(&id, &url, "", opener.as_deref()));
            }
        }
        let early: Vec<_> = state.early.extract_if(.., |(frame, _)| *frame == id).collect();
        drop(state);
        for (_, request) in &early {
            self.on_request(request);
        }
    }

    pub(crate) fn on_destroyed(&self, id: &str) {
        let mut state = self.state();
        let Some(FrameState { tab, .. }) = state.frames.remove(id) else { return };
        state.forget_nodes(id);
        if state.tabs.remove(id).is_none() {
            return self.emit(Some(&tab), Event::PageFrameDetached, json!({ "frameId": id }));
        }
        for frame in state.frames_of(id) {
            state.frames.remove(&frame);
            state.forget_nodes(&frame);
        }
        let state = &mut *state;
        state.realms.retain(|_, realm| state.frames.contains_key(&realm.frame));
        state.held.retain(|_, tab| tab != id);
        state.focused = None;
        self.emit(None, Event::TargetDetachedFromTarget, json!({ "sessionId": id }));
        self.emit(None, Event::TargetDestroyed, json!({ "targetId": id }));
    }

    pub(crate) async fn open_tab(&self) -> CommandResult {
        let _turn = self.opening.lock().await;
        let params = json!({ "type": "window", "background": true });
        let opened = self.socket.call::<BrowsingContext>("browsingContext.create", params);
        let late = |_| Fault::unsupported("This browser opens no second tab over BiDi. Go on in the first one.");
        Ok(json!({ "targetId": timeout(OPENING_PATIENCE, opened).await.map_err(late)??.context }))
    }

    pub(crate) async fn close_tab(&self, TargetParams { target_id, .. }: TargetParams) -> CommandResult {
        let _turn = self.opening.lock().await;
        // A request that starts as its page goes is never held.
        if self.state().tab(&target_id).is_ok_and(|tab| tab.has_blocked_requests) {
            let offline = json!({ "contexts": [target_id], "networkConditions": { "type": "offline" } });
            _ = timeout(OFFLINE_PATIENCE, self.socket.order("emulation.setNetworkConditions", offline)).await;
        }
        self.socket.order("browsingContext.close", json!({ "context": target_id })).await.and(done())
    }

    pub(crate) async fn show_tab(&self, TargetParams { target_id, .. }: TargetParams) -> CommandResult {
        self.state().focused = None;
        self.socket.order("browsingContext.activate", json!({ "context": target_id })).await.and(done())
    }

    /// A page has focus events, and takes editing commands, only while it has Firefox's one focus.
    pub(crate) async fn focus(&self, tab: &str) {
        if self.state().focused.replace(tab.into()).as_deref() == Some(tab) {
            return;
        }
        let work = async {
            self.socket.order("browsingContext.activate", json!({ "context": tab })).await?;
            self.call_helper(tab, "haveFocus", json!([])).await
        };
        _ = timeout(FOCUS_PATIENCE, work).await;
    }

    pub(crate) fn attach(&self, TargetParams { target_id, .. }: TargetParams) -> CommandResult {
        self.state().tab(&target_id)?;
        Ok(json!({ "sessionId": target_id }))
    }

    pub(crate) fn detach(&self, TargetParams { session_id, .. }: TargetParams) -> CommandResult {
        let mut state = self.state();
        let tab = state.tab(&session_id)?;
        (tab.is_agents, tab.interception) = (false, None);
        self.continue_all_requests(&mut state, &session_id);
        self.emit(None, Event::TargetDetachedFromTarget, json!({ "sessionId": session_id }));
        done()
    }

    pub(crate) fn note_holder(&self, id: &str, is_agents: bool) -> CommandResult {
        let mut state = self.state();
        let tab = state.tab(id)?;
        tab.takeovers += u32::from(std::mem::replace(&mut tab.is_agents, is_agents) && !is_agents);
        // The broker takes console messages only from the realms that it knows to be the page's.
        if is_agents {
            for &number in state.realms.keys() {
                self.announce_realm(&state, number, Some(id));
            }
        }
        state.focused = None;
        done()
    }

    pub(crate) async fn describe_tab(&self, id: &str) -> CommandResult {
        let asked = self.run(target(id, Some(crate::scripts::WORLD)), "() => document.title", json!({}));
        let title = timeout(TITLE_PATIENCE, asked).await.ok().and_then(|title| title.ok()?.text());
        let mut state = self.state();
        let url = state.frames.get(id).map(|top| top.url.clone()).unwrap_or_default();
        let tab = state.tab(id)?;
        if let Some(title) = title {
            tab.title = title;
        }
        Ok(info(id, &url, if tab.title.is_empty() { &url } else { &tab.title }, None))
    }

    pub(crate) async fn direct_downloads(&self, DownloadParams { download_path }: DownloadParams) -> CommandResult {
        if let Some(folder) = download_path {
            let behavior = json!({ "downloadBehavior": { "type": "allowed", "destinationFolder": folder } });
            self.socket.order("browser.setDownloadBehavior", behavior).await?;
        }
        done()
    }
}
