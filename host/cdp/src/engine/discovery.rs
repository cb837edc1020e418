//! Finding what only the protocol can see: closed shadow roots, and the listeners for presses and for typing.

use std::collections::{HashMap, HashSet};

use futures_util::future::{join_all, try_join_all};
use pillion_model::Result;
use pillion_page::FrameId;
use pillion_protocol::Command;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::engine::scripts::{Collector, Evaluation, Object, ScriptFailure};
use crate::engine::tab::CdpTab;

const PRESS_EVENTS: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
const TYPING_EVENTS: [&str; 7] =
    ["keydown", "keypress", "keyup", "beforeinput", "textInput", "input", "selectionchange"];
/// The broker's scripts in the page's own world listen for this, so that their other listeners can be told from the page's.
const OWN_SCRIPT_EVENT: &str = "pillion-own-script";
/// An element that listens for more kinds of event than this is a framework's root, not a thing to click.
const MAX_EVENT_KINDS: usize = 25;
const MAX_NEW_LISTENERS: usize = 5_000;

#[derive(Deserialize)]
struct Listeners {
    listeners: Vec<EventListener>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct EventListener {
    r#type: String,
    backend_node_id: Option<i64>,
    script_id: Option<String>,
}

/// A browser that does not list our own listeners, as Firefox, may leave out the page's too.
fn may_hear_typing(listeners: &[EventListener]) -> bool {
    let marks = listeners.iter().filter(|listener| listener.r#type == OWN_SCRIPT_EVENT);
    let ours: Vec<_> = marks.filter_map(|listener| listener.script_id.as_ref()).collect();
    let is_ours = |listener: &EventListener| listener.script_id.as_ref().is_some_and(|id| ours.contains(&id));
    ours.is_empty() || listeners.iter().any(|it| TYPING_EVENTS.contains(&it.r#type.as_str()) && !is_ours(it))
}

impl CdpTab {
    async fn closed_roots(&self, collector: &Collector, hosts: &[u64]) -> Result<Vec<i64>, ScriptFailure> {
        let hosts = try_join_all(hosts.iter().map(|&host| self.node_of(collector, host))).await?;
        let roots = hosts.into_iter().flatten().flat_map(|host| host.shadow_roots);
        Ok(roots.filter(|root| root.shadow_root_type == "closed").map(|root| root.backend_node_id).collect())
    }

    /// The listeners of a window, or those of a document and all its nodes. Asked of an isolated world's document, this
    /// corrupts the renderer, which crashes a page or two later.
    async fn listeners_of(&self, object: &Object) -> Result<Vec<EventListener>, ScriptFailure> {
        let (session, params) =
            (object.session.as_deref(), json!({ "objectId": object.id, "depth": -1, "pierce": true }));
        Ok(self.command::<Listeners>(session, Command::DomDebuggerGetEventListeners, params).await?.listeners)
    }

    pub(crate) async fn has_typing_listener(&self, frame: &FrameId) -> Result<bool, ScriptFailure> {
        if self.frames().documents.get(frame).is_some_and(|document| document.listens_to_typing) {
            return Ok(true);
        }
        let (document, window) = (self.page_document(frame).await?, self.page_window(frame).await?);
        let (mut listeners, of_window) = tokio::try_join!(self.listeners_of(&document), self.listeners_of(&window))?;
        listeners.extend(of_window);
        let listens = may_hear_typing(&listeners);
        self.frames().documents.get_mut(frame).ok_or(ScriptFailure::Destroyed)?.listens_to_typing = listens;
        Ok(listens)
    }

    /// The nodes with pointer listeners that the collector has not been told of.
    async fn new_listeners(&self, frame: &FrameId) -> Result<Vec<i64>, ScriptFailure> {
        let found = self.listeners_of(&self.page_document(frame).await?).await?;
        let mut kinds: HashMap<i64, HashSet<&str>> = HashMap::new();
        for listener in &found {
            kinds.entry(listener.backend_node_id.unwrap_or_default()).or_default().insert(&listener.r#type);
        }
        let pressable = |kinds: &HashSet<&str>| {
            kinds.len() <= MAX_EVENT_KINDS && PRESS_EVENTS.iter().any(|kind| kinds.contains(kind))
        };
        let nodes = found.iter().filter_map(|listener| listener.backend_node_id);
        let mut frames = self.frames();
        let known = &mut frames.documents.get_mut(frame).ok_or(ScriptFailure::Destroyed)?.listeners;
        Ok(nodes.filter(|node| pressable(&kinds[node]) && known.insert(*node)).take(MAX_NEW_LISTENERS).collect())
    }

    pub(crate) async fn discover_for_collector(&self, frame: &FrameId, hosts: &[u64]) -> Result<bool> {
        let discover = || async {
            let collector = self.collector(frame).await?;
            let session = collector.object.session.as_deref();
            let (roots, listeners) = tokio::try_join!(self.closed_roots(&collector, hosts), self.new_listeners(frame))?;
            let has_objects = !listeners.is_empty() || !hosts.is_empty();
            let group = collector.temporaries();
            let resolved = join_all(roots.iter().chain(&listeners).map(|node| {
                let params =
                    json!({ "backendNodeId": node, "executionContextId": collector.context, "objectGroup": group });
                self.command::<Evaluation>(session, Command::DomResolveNode, params)
            }));
            // A node that has gone meanwhile does not resolve.
            let objects = resolved.await.into_iter().filter_map(|node| node.ok()?.result.object_id);
            let arguments: Vec<_> = objects.map(|id| json!({ "objectId": id })).collect();
            let news = !arguments.is_empty();
            if news {
                let params = json!({ "arguments": arguments });
                self.call_on(&collector.object, "function (...nodes) { this.learn(...nodes) }", params).await?;
            }
            if has_objects {
                let params = json!({ "objectGroup": group });
                self.command::<IgnoredAny>(session, Command::RuntimeReleaseObjectGroup, params).await?;
            }
            Ok(news)
        };
        Ok(self.attempt(frame, discover).await?.unwrap_or(false))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_scripts_may_listen_unnoticed() {
        let mark = (OWN_SCRIPT_EVENT, Some("1"));
        for (listeners, expected) in [
            (&[][..], true),
            (&[(OWN_SCRIPT_EVENT, None)], true),
            (&[mark], false),
            (&[mark, ("keydown", Some("1")), ("click", Some("2"))], false),
            (&[mark, ("keydown", Some("2"))], true),
            (&[mark, ("input", None)], true),
        ] {
            let listener = |&(kind, script): &(&str, Option<&str>)| EventListener {
                r#type: kind.into(),
                backend_node_id: None,
                script_id: script.map(String::from),
            };
            assert_eq!(may_hear_typing(&listeners.iter().map(listener).collect::<Vec<_>>()), expected, "{listeners:?}");
        }
    }
}
