//! Taking up the files of a newer pillion, once that would cost nobody anything.

use js_sys::Promise;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use super::with;
use crate::chrome;

/// A reload forgets whose each tab is, and who is paused or stopped.
fn is_idle() -> bool {
    with(|worker| worker.broker.agents().iter().all(|agent| agent.tabs.is_empty() && agent.lease.is_agent()))
}

async fn is_outdated() -> Option<bool> {
    let answer = with(|worker| worker.is_outdated.clone())?.call0(&JsValue::NULL).ok()?;
    JsFuture::from(Promise::from(answer)).await.ok()?.as_bool()
}

pub async fn reload_if_due() {
    if is_idle() && is_outdated().await == Some(true) && is_idle() {
        chrome::reload_extension();
    }
}
