//! `chrome.debugger`: attaching, sending, and leaving.

use pillion_broker::{CommandError, Input, Millis, Ticket};
use pillion_protocol::{Command, ProtocolError};
use pillion_wire::{Cdp, TabId, json};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use wasm_bindgen_futures::spawn_local;

use super::{after, feed, groups, shared_workers, with};
use crate::chrome::{ChromeTab, attempt, call};

/// How the browser says that a frame of another extension, such as a password manager's menu, is in the tab.
const FOREIGN_FRAME: &str = "of different extension";
const NOT_SENT: [&str; 4] = ["not attached", "Cannot access", "Cannot attach", "No tab with"];
const ATTEMPTS: usize = 5;
/// Long enough for a tab that is closing to be gone.
const REATTACH: Millis = 50;
/// While the person drives, such a frame is theirs to use, so we wait for it to go.
const REATTACH_POLITELY: Millis = 500;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct DebugTarget {
    pub id: String,
    r#type: String,
    pub url: String,
    pub attached: bool,
    tab_id: Option<TabId>,
}

impl DebugTarget {
    /// Whether it is a site's shared or service worker.
    pub fn is_worker(&self) -> bool {
        self.r#type == "worker" && !self.url.starts_with("chrome-extension:")
    }
}

pub async fn targets() -> Vec<DebugTarget> {
    call("debugger.getTargets", json!([])).await.unwrap_or_default()
}

fn classify(error: String) -> CommandError {
    match json::parse::<ProtocolError>(&error) {
        Ok(ProtocolError { message }) => CommandError::Browser(message),
        Err(_) if error.contains("Detached while") => CommandError::Interrupted,
        Err(_) if NOT_SENT.iter().any(|words| error.contains(words)) => CommandError::NotSent,
        Err(_) => CommandError::Browser(error),
    }
}

pub fn send(tab: TabId, Cdp { session, method, params }: Cdp, ticket: Option<Ticket>) {
    let target = match (session.as_deref().and_then(shared_workers::target_of), &session) {
        (Some(worker), _) => json!({ "targetId": worker }),
        (None, Some(session)) => json!({ "tabId": tab, "sessionId": session }),
        (None, None) => json!({ "tabId": tab }),
    };
    let outcome = call("debugger.sendCommand", (target, method, params));
    spawn_local(async move {
        let result = outcome.await.map_err(classify);
        if let Some(ticket) = ticket {
            feed(Input::Result { ticket, result });
        }
    });
}

pub async fn attach(tab: TabId, evict: bool) {
    let Ok(found) = call::<ChromeTab, _>("tabs.get", [tab]).await else { return feed(Input::Removed(tab)) };
    feed(Input::Front { tab, front: found.active });
    let target = json!({ "tabId": tab });
    let mut result = Ok(());
    for _ in 0..ATTEMPTS {
        result = call::<IgnoredAny, _>("debugger.attach", (&target, "1.3")).await.map(drop);
        let agent_holds = || evict && with(|worker| worker.broker.lease(tab)).is_some_and(|lease| lease.is_agent());
        match &result {
            // The session is our own, from before the worker was stopped.
            Err(why) if why.contains("already attached") => attempt("debugger.detach", [&target]).await,
            Err(why) if why.contains(FOREIGN_FRAME) && agent_holds() => {
                let frames = json!({ "tabId": tab, "allFrames": true });
                let script = json!({ "target": frames, "files": ["evict.js"], "injectImmediately": true });
                attempt("scripting.executeScript", [script]).await;
                gloo::timers::future::TimeoutFuture::new(20).await;
            }
            _ => break,
        }
    }
    if result.as_ref().is_err_and(|why| why.contains(FOREIGN_FRAME)) {
        after(REATTACH_POLITELY, move || feed(Input::Retry(tab)));
    }
    feed(Input::Attached { tab, result });
}

pub fn on_detach(tab: TabId, by_person: bool) {
    feed(Input::Detached { tab, by_person });
    // Without the debugger, nothing would notice the person taking over.
    after(REATTACH, move || feed(Input::Retry(tab)));
}

pub async fn release(tab: TabId) {
    attempt("debugger.detach", [json!({ "tabId": tab })]).await;
    groups::ungroup(tab).await;
}

pub async fn close(tab: TabId) {
    // The browser would keep an emptied group among its saved ones.
    groups::ungroup(tab).await;
    // `tabs.remove` lets the page ask whether to leave, and that takes the screen.
    let target = targets().await.into_iter().find(|target| target.tab_id == Some(tab)).map(|target| target.id);
    let command = (json!({ "tabId": tab }), Command::TargetCloseTarget.name(), json!({ "targetId": target }));
    if call::<IgnoredAny, _>("debugger.sendCommand", command).await.is_err() {
        attempt("tabs.remove", [tab]).await;
    }
}
