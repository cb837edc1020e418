//! Finding for the collector what only the protocol can see: closed shadow roots, and elements with pointer listeners.

use std::collections::{HashMap, HashSet};

use futures_util::future::{join_all, try_join_all};
use pillion_model::Result;
use pillion_page::FrameId;
use pillion_protocol::Command;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::engine::scripts::{Collector, Evaluation, ScriptFailure};
use crate::engine::tab::CdpTab;

const PRESS_EVENTS: [&str; 6] = ["click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup"];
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
}

impl CdpTab {
    async fn closed_roots(&self, collector: &Collector, hosts: &[u64]) -> Result<Vec<i64>, ScriptFailure> {
        let hosts = try_join_all(hosts.iter().map(|&host| self.node_of(collector, host))).await?;
        let roots = hosts.into_iter().flatten().flat_map(|host| host.shadow_roots);
        Ok(roots.filter(|root| root.shadow_root_type == "closed").map(|root| root.backend_node_id).collect())
    }

    /// The nodes with pointer listeners that the collector has not been told of.
    async fn new_listeners(&self, frame: &FrameId) -> Result<Vec<i64>, ScriptFailure> {
        // Asked of an isolated world's document, this corrupts the renderer, which crashes a page or two later.
        let document = self.page_document(frame).await?;
        let params = json!({ "objectId": document.id, "depth": -1, "pierce": true });
        let found: Listeners =
            self.command(document.session.as_deref(), Command::DomDebuggerGetEventListeners, params).await?;
        let mut kinds: HashMap<i64, HashSet<&str>> = HashMap::new();
        for listener in &found.listeners {
            kinds.entry(listener.backend_node_id.unwrap_or_default()).or_default().insert(&listener.r#type);
        }
        let pressable = |kinds: &HashSet<&str>| {
            kinds.len() <= MAX_EVENT_KINDS && PRESS_EVENTS.iter().any(|kind| kinds.contains(kind))
        };
        let nodes = found.listeners.iter().filter_map(|listener| listener.backend_node_id);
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
