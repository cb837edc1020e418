//! Installing and calling the page scripts.

use std::collections::{HashMap, HashSet};

use pillion_model::{Code, Result, brief};
use pillion_page::scripts::{COLLECTOR, WATCH};
use pillion_page::{FrameId, Script};
use pillion_protocol::Command;
use pillion_wire::Refusal;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::engine::link::LinkFailure;
use crate::engine::tab::CdpTab;

const WORLD: &str = "pillion";
/// One loss of the debugger uses up two attempts.
const ATTEMPTS: usize = 8;

/// What has been set up in one document.
#[derive(Default)]
pub(crate) struct Document {
    collector: Option<Collector>,
    watch: Option<Object>,
    page_document: Option<Object>,
    page_window: Option<Object>,
    frames: HashMap<u64, FrameId>,
    pub listeners: HashSet<i64>,
    /// A yes is remembered. After a no the page is asked again, since it may have started to listen.
    pub listens_to_typing: bool,
}

/// A value in a page. Its id means nothing in any other document, even after a change of process.
#[derive(Clone)]
pub(crate) struct Object {
    pub session: Option<String>,
    pub id: String,
}

#[derive(Clone)]
pub(crate) struct Collector {
    pub object: Object,
    pub context: i64,
}

impl Collector {
    /// The group of the objects that are soon released. Frames are read side by side, so each has its own.
    pub fn temporaries(&self) -> String {
        format!("pillion-temporary-{}", self.context)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Evaluation {
    #[serde(alias = "object")]
    pub result: RemoteObject,
    exception_details: Option<Exception>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct RemoteObject {
    pub object_id: Option<String>,
    pub value: Value,
    description: String,
}

#[derive(Deserialize)]
struct Exception {
    #[serde(default)]
    exception: RemoteObject,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct World {
    execution_context_id: i64,
}

#[derive(Deserialize)]
struct DescribedNode {
    node: DomNode,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct DomNode {
    pub backend_node_id: i64,
    frame_id: Option<String>,
    pub shadow_roots: Vec<DomNode>,
    pub shadow_root_type: String,
}

/// A step in a page may fail because the page has moved on, which is no error.
pub(crate) enum ScriptFailure {
    /// What the command named no longer exists, or the debugger was away. It can be tried again.
    Outdated,
    /// The document went away while the command ran.
    Destroyed,
    Other(pillion_model::Error),
}

impl From<LinkFailure> for ScriptFailure {
    fn from(failure: LinkFailure) -> Self {
        // The protocol gives these no codes, only words.
        const DESTROYED: [&str; 4] = ["destroyed", "navigated or closed", "was collected", "Target closed"];
        const OUTDATED: [&str; 7] = [
            "find context",
            "find object",
            "with given id",
            "for given id",
            "active page",
            "remote object",
            "belong to the document",
        ];
        let says = |why: &str, words: &[&str]| words.iter().any(|words| why.contains(words));
        match &failure {
            LinkFailure::Refused(Refusal::Interrupted) => Self::Outdated,
            LinkFailure::Refused(Refusal::Browser(why)) if says(why, &DESTROYED) => Self::Destroyed,
            LinkFailure::Refused(Refusal::Browser(why)) if says(why, &OUTDATED) => Self::Outdated,
            _ => Self::Other(failure.into()),
        }
    }
}

impl Evaluation {
    pub(crate) fn value(self) -> Result<RemoteObject, ScriptFailure> {
        let Some(details) = self.exception_details else { return Ok(self.result) };
        tracing::debug!("a page script threw {}", details.exception.description);
        let why = brief(details.exception.description.lines().next().unwrap_or_default());
        Err(ScriptFailure::Other(
            Code::Unsupported
                .because(format!("pillion's script failed in this page ({why})."))
                .hint("Try a screenshot."),
        ))
    }

    pub(crate) fn object(self, session: &Option<String>) -> Result<Object, ScriptFailure> {
        Ok(Object { session: session.clone(), id: self.value()?.object_id.ok_or(ScriptFailure::Destroyed)? })
    }
}

impl CdpTab {
    /// Runs a step, again with a fresh set-up if the old one was outdated. `None` means that the document is gone.
    pub(crate) async fn attempt<T, F: Future<Output = Result<T, ScriptFailure>>>(
        &self,
        frame: &FrameId,
        step: impl Fn() -> F,
    ) -> Result<Option<T>> {
        for _ in 0..ATTEMPTS {
            match step().await {
                Ok(value) => return Ok(Some(value)),
                Err(ScriptFailure::Other(error)) => return Err(error),
                Err(ScriptFailure::Destroyed) => break,
                Err(ScriptFailure::Outdated) => _ = self.frames().documents.remove(frame),
            }
        }
        Ok(None)
    }

    async fn object_from(
        &self,
        session: &Option<String>,
        command: Command,
        params: Value,
    ) -> Result<Object, ScriptFailure> {
        self.command::<Evaluation>(session.as_deref(), command, params).await?.object(session)
    }

    pub(crate) async fn call_on(
        &self,
        this: &Object,
        function: &str,
        mut params: Value,
    ) -> Result<Evaluation, ScriptFailure> {
        (params["objectId"], params["functionDeclaration"]) = (this.id.as_str().into(), function.into());
        Ok(self.command(this.session.as_deref(), Command::RuntimeCallFunctionOn, params).await?)
    }

    async fn object_by(&self, this: &Object, function: &str) -> Result<Object, ScriptFailure> {
        self.call_on(this, function, json!({})).await?.object(&this.session)
    }

    async fn describe(&self, object: &Object) -> Result<DomNode, ScriptFailure> {
        let params = json!({ "objectId": object.id, "depth": 0, "pierce": true });
        Ok(self.command::<DescribedNode>(object.session.as_deref(), Command::DomDescribeNode, params).await?.node)
    }

    pub(crate) async fn collector(&self, frame: &FrameId) -> Result<Collector, ScriptFailure> {
        if let Some(known) = self.frames().documents.get(frame).and_then(|document| document.collector.clone()) {
            return Ok(known);
        }
        if self.frames().top.is_empty() {
            // Any command makes the broker attach, and it names the top frame before it answers.
            self.command::<IgnoredAny>(None, Command::TargetGetTargetInfo, json!({})).await?;
        }
        let (session, id) = {
            let mut frames = self.frames();
            frames.documents.entry(frame.clone()).or_default();
            (frames.session(frame), if let FrameId::Child(id) = frame { id.clone() } else { frames.top.clone() })
        };
        // Worlds of one name are shared, and there a node keeps the prototypes of the first frame that resolved it.
        let name = format!("{WORLD}-{}", self.frames().depth(frame));
        // Under the page's own policy, the collector might not be allowed to read a PDF's `blob:` address.
        let world = json!({ "frameId": id, "worldName": name, "contentSecurityPolicy": "" });
        let world: World = self.command(session.as_deref(), Command::PageCreateIsolatedWorld, world).await?;
        let context = world.execution_context_id;
        let source = json!({ "expression": COLLECTOR, "contextId": context });
        let object = self.object_from(&session, Command::RuntimeEvaluate, source).await?;
        let collector = Collector { object, context };
        // A navigation removes the entry. After one, the context's number may have named another world.
        let mut frames = self.frames();
        frames.documents.get_mut(frame).ok_or(ScriptFailure::Outdated)?.collector = Some(collector.clone());
        Ok(collector)
    }

    /// An object that is made once for each document, and kept in its `place` there.
    async fn remembered(
        &self,
        frame: &FrameId,
        place: fn(&mut Document) -> &mut Option<Object>,
        make: impl Future<Output = Result<Object, ScriptFailure>>,
    ) -> Result<Object, ScriptFailure> {
        if let Some(known) = place(self.frames().documents.entry(frame.clone()).or_default()).clone() {
            return Ok(known);
        }
        let object = make.await?;
        *place(self.frames().documents.get_mut(frame).ok_or(ScriptFailure::Outdated)?) = Some(object.clone());
        Ok(object)
    }

    /// The frame's document, as the page's own scripts see it.
    pub(crate) async fn page_document(&self, frame: &FrameId) -> Result<Object, ScriptFailure> {
        let find = async {
            if *frame == FrameId::Top {
                return self.object_from(&None, Command::RuntimeEvaluate, json!({ "expression": "document" })).await;
            }
            let collector = self.collector(frame).await?.object;
            let ours = self.object_by(&collector, "function () { return document }").await?;
            let node = json!({ "backendNodeId": self.describe(&ours).await?.backend_node_id });
            self.object_from(&ours.session, Command::DomResolveNode, node).await
        };
        self.remembered(frame, |document| &mut document.page_document, find).await
    }

    pub(crate) async fn page_window(&self, frame: &FrameId) -> Result<Object, ScriptFailure> {
        let find = async { self.object_by(&self.page_document(frame).await?, "function () { return window }").await };
        self.remembered(frame, |document| &mut document.page_window, find).await
    }

    async fn watch(&self, frame: &FrameId) -> Result<Object, ScriptFailure> {
        let install = async {
            self.object_by(&self.page_document(frame).await?, &format!("function () {{ return {WATCH}\n}}")).await
        };
        self.remembered(frame, |document| &mut document.watch, install).await
    }

    pub(crate) async fn run_script(
        &self,
        frame: &FrameId,
        script: Script,
        method: &str,
        args: &RawValue,
    ) -> Result<Option<String>> {
        self.attempt(frame, || async {
            let object = match script {
                Script::Collector => self.collector(frame).await?.object,
                Script::Watch => self.watch(frame).await?,
            };
            // As text, since `chrome.debugger` drops the nulls from objects.
            let params = json!({ "arguments": [{ "value": method }, { "value": args.get() }], "awaitPromise": true, "returnByValue": true });
            let answer = self.call_on(&object, "function (method, args) { return this.call(method, args) }", params).await?;
            tracing::trace!(method, "script");
            Ok(if let Value::String(json) = answer.value()?.value { json } else { String::new() })
        })
        .await
    }

    /// The node of a collector's element. `None` if it has left the document.
    pub(crate) async fn node_of(&self, collector: &Collector, element: u64) -> Result<Option<DomNode>, ScriptFailure> {
        let params = json!({ "arguments": [{ "value": element }], "objectGroup": collector.temporaries() });
        let found = self.call_on(&collector.object, "function (id) { return this.element(id) }", params).await?;
        let Some(id) = found.value()?.object_id else { return Ok(None) };
        self.describe(&Object { session: collector.object.session.clone(), id }).await.map(Some)
    }

    pub(crate) async fn node_in(&self, frame: &FrameId, element: u64) -> Result<Option<DomNode>> {
        let find = || async { self.node_of(&self.collector(frame).await?, element).await };
        Ok(self.attempt(frame, find).await?.flatten())
    }

    pub(crate) async fn frame_in(&self, frame: &FrameId, element: u64) -> Result<Option<FrameId>> {
        if let Some(known) = self.frames().documents.get(frame).and_then(|document| document.frames.get(&element)) {
            return Ok(Some(known.clone()));
        }
        let Some(id) = self.node_in(frame, element).await?.and_then(|node| node.frame_id) else { return Ok(None) };
        let mut frames = self.frames();
        frames.parents.insert(id.clone(), frame.clone());
        frames.documents.entry(frame.clone()).or_default().frames.insert(element, FrameId::Child(id.clone()));
        Ok(Some(FrameId::Child(id)))
    }
}
