//! Navigating, and answering dialogs.

use serde::Deserialize;
use serde_json::json;

use crate::Firefox;
use crate::commands::{CommandResult, done};
use crate::history::HistoryStep;
use crate::network::chromiums_name;
use crate::scripts::WORLD;
use crate::state::target;

/// The parameters of any command here.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PageParams {
    url: String,
    entry_id: usize,
    accept: bool,
    prompt_text: String,
}

impl Firefox {
    pub(crate) async fn navigate(&self, tab: &str, PageParams { url, .. }: PageParams) -> CommandResult {
        self.state().tab(tab)?.history.next = HistoryStep::Push;
        match self.socket.order("browsingContext.navigate", json!({ "context": tab, "url": url })).await {
            Err(fault) if fault.code == "unknown error" => Ok(json!({ "errorText": chromiums_name(&fault.message) })),
            went => went.and(done()),
        }
    }

    /// Like `traverse`, it answers before the navigation has ended.
    pub(crate) fn reload(&self, tab: &str) -> CommandResult {
        self.state().tab(tab)?.history.next = HistoryStep::Replace;
        self.socket.tell("browsingContext.reload", json!({ "context": tab }));
        done()
    }

    pub(crate) fn traverse(&self, tab: &str, PageParams { entry_id, .. }: PageParams) -> CommandResult {
        let mut state = self.state();
        let history = &mut state.tab(tab)?.history;
        history.next = HistoryStep::To(entry_id);
        let delta = entry_id.cast_signed() - history.index.cast_signed();
        self.socket.tell("browsingContext.traverseHistory", json!({ "context": tab, "delta": delta }));
        done()
    }

    pub(crate) fn history(&self, tab: &str) -> CommandResult {
        let mut state = self.state();
        let history = &state.tab(tab)?.history;
        let entries: Vec<_> =
            history.entries.iter().enumerate().map(|(id, url)| json!({ "id": id, "url": url })).collect();
        Ok(json!({ "currentIndex": history.index, "entries": entries }))
    }

    pub(crate) async fn stop_loading(&self, tab: &str) -> CommandResult {
        self.run(target(tab, Some(WORLD)), "() => stop()", json!({})).await.and(done())
    }

    pub(crate) async fn answer_dialog(&self, tab: &str, params: PageParams) -> CommandResult {
        let answer = json!({ "context": tab, "accept": params.accept, "userText": params.prompt_text });
        self.socket.order("browsingContext.handleUserPrompt", answer).await.and(done())
    }
}
