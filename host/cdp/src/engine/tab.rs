//! The [`Engine`] for one tab.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use async_trait::async_trait;
use futures_util::future::try_join_all;
use parking_lot::{Mutex, MutexGuard};
use pillion_model::{Code, Modifier, Result};
use pillion_page::{
    Capture, Destination, Engine, FrameId, InputEvent, Location, Monitor, Navigation, Operator, Point, Recipient,
    RequestKey, Script, navigation_failed,
};
use pillion_protocol::{Base64File, Command, TargetInfo, TargetParams};
use pillion_wire::{
    Cdp, Closing, HeldLink, Op, Overrides, PdfCopy, Question, Refusal, Request, Rules, TabId, Verdict, WriteId,
    WriteView, json,
};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use crate::Link;
use crate::engine::input::NativeDrag;
use crate::engine::link::LinkFailure;
use crate::engine::pdfs::PdfCopies;
use crate::engine::scripts::{Document, Evaluation, ScriptFailure};

#[derive(Default)]
pub(crate) struct Frames {
    /// Empty until the broker has attached.
    pub top: String,
    /// The session of each cross-process frame.
    pub sessions: HashMap<String, String>,
    pub parents: HashMap<String, FrameId>,
    /// What has been set up in each frame's present document.
    pub documents: HashMap<FrameId, Document>,
    /// The request for the top frame's latest navigation.
    pub loader: String,
    /// Whether the last dialog was a leave-page prompt.
    pub asks_to_leave: bool,
    /// The requests that a mock has taken, until their answers are reported.
    pub mocked: HashSet<String>,
    pub drag: Option<NativeDrag>,
    /// The session and the node of the input whose file chooser was last asked for.
    pub chooser: Option<(Option<String>, i64)>,
}

impl Frames {
    pub fn id(&self, frame: &str) -> FrameId {
        if frame == self.top { FrameId::Top } else { FrameId::Child(frame.into()) }
    }

    pub fn depth(&self, frame: &FrameId) -> usize {
        let FrameId::Child(frame) = frame else { return 0 };
        1 + self.parents.get(frame).map_or(0, |parent| self.depth(parent))
    }

    /// The session that serves a frame: its own, or that of the nearest frame around it with one.
    pub fn session(&self, frame: &FrameId) -> Option<String> {
        let FrameId::Child(frame) = frame else { return None };
        self.sessions.get(frame).cloned().or_else(|| self.session(self.parents.get(frame)?))
    }
}

pub(crate) struct CdpTab {
    id: TabId,
    link: Weak<Link>,
    monitor: Monitor,
    frames: Mutex<Frames>,
    pub pdfs: Mutex<PdfCopies>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Navigated {
    error_text: Option<String>,
    #[serde(default)]
    is_download: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct History {
    current_index: usize,
    entries: Vec<HistoryEntry>,
}

#[derive(Deserialize)]
pub(crate) struct HistoryEntry {
    pub id: i64,
    url: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LayoutMetrics {
    css_visual_viewport: Viewport,
    pub layout_viewport: Viewport,
    pub css_layout_viewport: Viewport,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Viewport {
    zoom: Option<f64>,
    pub client_width: f64,
}

impl Navigated {
    pub fn check(self) -> Result<()> {
        match self.error_text {
            Some(why) if !self.is_download => Err(navigation_failed(&why)),
            _ => Ok(()),
        }
    }
}

fn side(step: isize) -> &'static str {
    if step < 0 { "earlier" } else { "later" }
}

impl History {
    pub fn beside(&self, step: isize) -> Result<&HistoryEntry> {
        let at = self.current_index.checked_add_signed(step);
        // Each of our tabs starts with a blank page, which nobody asked for.
        let entry = at.and_then(|at| self.entries.get(at).filter(|entry| at > 0 || entry.url != "about:blank"));
        entry.ok_or_else(|| {
            Code::NavigationFailed
                .because(format!("This tab has no {} page.", side(step)))
                .hint("Navigate by url.")
                .caused_by("the tab's history has no such page")
        })
    }
}

pub(crate) fn location_of(result: TargetParams) -> Location {
    let TargetInfo { title, url, .. } = result.target_info;
    Location { title, url: if HeldLink::is_springboard(&url) { "about:blank".into() } else { url } }
}

impl CdpTab {
    pub fn new(id: TabId, link: Weak<Link>) -> Self {
        Self { id, link, monitor: Monitor::default(), frames: Mutex::default(), pdfs: Mutex::default() }
    }

    pub fn frames(&self) -> MutexGuard<'_, Frames> {
        self.frames.lock()
    }

    fn link(&self) -> Result<Arc<Link>, LinkFailure> {
        self.link.upgrade().ok_or(LinkFailure::Refused(Refusal::NoSuchTab))
    }

    pub fn rules(&self) -> Arc<Rules> {
        self.link().map(|link| link.rules()).unwrap_or_default()
    }

    /// Does nothing once the link has gone.
    fn send(&self, request: Request) {
        if let Ok(link) = self.link() {
            link.send(request);
        }
    }

    pub async fn command<T: DeserializeOwned>(
        &self,
        session: Option<&str>,
        command: Command,
        params: Value,
    ) -> Result<T, LinkFailure> {
        let (method, message) = (command.name(), Cdp::new(session, command, &params));
        let result = self.link()?.call(Op::Cdp { tab: self.id, message }).await;
        tracing::trace!(method, ok = result.is_ok());
        json::parse(result?.get()).map_err(|why| LinkFailure::Refused(Refusal::Browser(format!("{method}: {why}"))))
    }

    pub async fn order(&self, command: Command, params: Value) -> Result<()> {
        self.command::<IgnoredAny>(None, command, params).await?;
        Ok(())
    }

    async fn traverse(&self, step: isize) -> Result<()> {
        let history: History = self.command(None, Command::PageGetNavigationHistory, json!({})).await?;
        let entry = history.beside(step)?;
        if !self.monitor.read(|activity| activity.has_visited(&entry.url)) {
            return Err(Code::NavigationFailed
                .because(format!("The {} page is one that the user visited.", side(step)))
                .hint("Navigate by url."));
        }
        self.expect_navigation();
        self.order(Command::PageNavigateToHistoryEntry, json!({ "entryId": entry.id })).await
    }

    /// For commands that answer before their navigation has started.
    fn expect_navigation(&self) {
        let requested = Navigation::Requested(tokio::time::Instant::now());
        self.monitor.update(|activity| _ = activity.navigations.insert(FrameId::Top, requested));
    }
}

#[async_trait]
impl Engine for CdpTab {
    fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    fn background_modifier(&self) -> Option<Modifier> {
        self.link.upgrade()?.background_modifier
    }

    async fn script(&self, frame: &FrameId, script: Script, method: &str, args: &RawValue) -> Result<Option<String>> {
        self.run_script(frame, script, method, args).await
    }

    async fn child_frame(&self, frame: &FrameId, element: u64) -> Result<Option<FrameId>> {
        self.frame_in(frame, element).await
    }

    async fn discover(&self, frame: &FrameId, hosts: &[u64]) -> Result<bool> {
        self.discover_for_collector(frame, hosts).await
    }

    async fn listens_to_typing(&self, frame: &FrameId) -> Result<bool> {
        Ok(self.attempt(frame, || self.has_typing_listener(frame)).await?.unwrap_or(true))
    }

    async fn input(&self, events: &[InputEvent], modifiers: &[Modifier]) -> Result<()> {
        if events.iter().any(|event| matches!(event, InputEvent::Press { .. })) {
            self.link()?.listener.pressing();
        }
        let commands: Vec<_> = events
            .iter()
            .flat_map(|event| crate::engine::input::commands(event, modifiers, &mut self.frames().drag))
            .collect();
        try_join_all(commands.into_iter().map(|(method, params)| self.order(method, params))).await.map(drop)
    }

    async fn navigate(&self, to: &Destination) -> Result<()> {
        match to {
            Destination::Address(address) => self
                .command::<Navigated>(None, Command::PageNavigate, json!({ "url": address.as_str() }))
                .await?
                .check(),
            Destination::Back => self.traverse(-1).await,
            Destination::Forward => self.traverse(1).await,
            Destination::Reload => {
                self.expect_navigation();
                self.order(Command::PageReload, json!({})).await
            }
        }
    }

    async fn follow(&self, link: HeldLink) -> Result<()> {
        self.monitor.update(|activity| activity.popups_asked += 1);
        self.link()?.call(Op::Follow { tab: self.id, link }).await?;
        Ok(())
    }

    async fn stop_loading(&self) -> Result<()> {
        self.order(Command::PageStopLoading, json!({})).await?;
        self.monitor.update(|activity| activity.navigations.clear());
        Ok(())
    }

    async fn location(&self) -> Result<Location> {
        Ok(location_of(self.command(None, Command::TargetGetTargetInfo, json!({})).await?))
    }

    async fn capture(&self, capture: Capture) -> Result<String> {
        let mut params = json!({ "captureBeyondViewport": capture.beyond_viewport, "optimizeForSpeed": true });
        if capture.lossy {
            (params["format"], params["quality"]) = ("jpeg".into(), 70.into());
        }
        if let Some(region) = capture.region {
            let metrics: LayoutMetrics = self.command(None, Command::PageGetLayoutMetrics, json!({})).await?;
            let zoom = metrics.css_visual_viewport.zoom.unwrap_or(1.0);
            params["clip"] = json!({
                "x": region.x * zoom, "y": region.y * zoom, "width": region.width * zoom, "height": region.height * zoom,
                "scale": capture.shrink,
            });
        }
        Ok(self.command::<Base64File>(None, Command::PageCaptureScreenshot, params).await?.data)
    }

    async fn print(&self) -> Result<String> {
        let params = json!({ "printBackground": true, "preferCSSPageSize": true });
        Ok(self.command::<Base64File>(None, Command::PagePrintToPdf, params).await?.data)
    }

    async fn pdf_in(&self, frame: &FrameId) -> Result<Option<Arc<PdfCopy>>> {
        self.copy_of_pdf(frame).await
    }

    async fn evaluate(&self, expression: &str) -> Result<Option<String>> {
        let params = json!({ "expression": expression, "awaitPromise": true, "returnByValue": true });
        let answer = match self.command::<Evaluation>(None, Command::RuntimeEvaluate, params).await {
            Err(failure @ LinkFailure::Refused(Refusal::Interrupted)) => return Err(failure.into()),
            answer => answer.map_err(ScriptFailure::from).and_then(Evaluation::value),
        };
        match answer {
            Ok(answer) => Ok(Some(answer.value.as_str().unwrap_or_default().into())),
            Err(ScriptFailure::Other(error)) => Err(error),
            Err(ScriptFailure::Outdated | ScriptFailure::Destroyed) => Ok(None),
        }
    }

    async fn peek(&self, expression: &str) -> Result<Option<String>> {
        let params =
            json!({ "expression": expression, "throwOnSideEffect": true, "returnByValue": true, "silent": true });
        let answer: Evaluation = self.command(None, Command::RuntimeEvaluate, params).await?;
        Ok(answer.value().ok().and_then(|answer| answer.value.as_str().map(Into::into)))
    }

    async fn response_body(&self, RequestKey { id, session }: &RequestKey) -> Option<Vec<u8>> {
        self.ask_for_body(Command::NetworkGetResponseBody, session.as_deref(), id).await
    }

    async fn set_overrides(&self, overrides: Overrides) -> Result<()> {
        match self.link()?.call(Op::Override { tab: self.id, overrides }).await {
            Err(LinkFailure::Refused(Refusal::Browser(why))) if !why.starts_with(crate::UNSUPPORTED) => {
                Err(Code::InvalidArgument
                    .because(format!("The browser refuses that ({why})."))
                    .nothing_done()
                    .hint("Correct it."))
            }
            answer => Ok(answer.map(drop)?),
        }
    }

    async fn call_page_tool(&self, name: &str, input: &Map<String, Value>) -> Result<String> {
        self.invoke_tool(name, input).await
    }

    async fn answer_dialog(&self, accept: bool, text: Option<&str>) -> Result<()> {
        let params = json!({ "accept": accept, "promptText": text.unwrap_or_default() });
        self.order(Command::PageHandleJavaScriptDialog, params).await
    }

    async fn bring_files(&self, files: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let Some(transfer) = self.link()?.file_transfer() else { return Ok(files.into()) };
        let mut copies = Vec::new();
        for file in files {
            copies.push(transfer.copy(file).await?);
        }
        Ok(copies)
    }

    async fn give_files(&self, to: &Recipient, files: &[PathBuf]) -> Result<Option<usize>> {
        let input = match to {
            Recipient::Input(frame, element) => {
                self.node_in(frame, *element).await?.map(|node| (self.frames().session(frame), node.backend_node_id))
            }
            Recipient::Chooser => self.frames().chooser.take(),
        };
        let (session, node) = input.ok_or_else(|| {
            Code::NotActionable
                .because("The page has no file input to take them.")
                .hint("Ask the user to choose the files.")
        })?;
        self.set_files(session.as_deref(), node, files).await
    }

    async fn drop_files(&self, at: Point, files: &[PathBuf]) -> Result<()> {
        self.drag_in(at, files).await
    }

    async fn step_aside(&self, from: Point) -> Result<()> {
        self.link()?.call(Op::StepAside { tab: self.id, x: from.x, y: from.y }).await?;
        Ok(())
    }

    fn announce(&self, activity: &str) {
        self.send(Request::Activity { tab: self.id, text: activity.into() });
    }

    fn ask(&self, question: Question) {
        self.send(Request::Ask { tab: self.id, question });
    }

    fn withdraw(&self, question: u32) {
        self.send(Request::Withdraw { tab: self.id, question });
    }

    fn decide(&self, write: WriteId, verdict: Verdict) {
        self.send(Request::Verdict { tab: self.id, write, verdict });
    }

    fn list_write(&self, write: WriteView) {
        self.send(Request::Wrote(write));
    }

    async fn hand_off(&self, reason: &str) -> Result<()> {
        self.link()?.call(Op::Handoff { tab: self.id, reason: reason.into() }).await?;
        Ok(())
    }

    async fn show(&self, hold: Duration, keep: bool) -> Result<()> {
        let (link, hold_ms) = (self.link()?, hold.as_millis().try_into().unwrap_or(u64::MAX));
        let place = scopeguard::guard((), |()| _ = link.send(Request::LeaveQueue { tab: self.id }));
        let answer = link.call(Op::Stage { tab: self.id, hold_ms, keep }).await;
        scopeguard::ScopeGuard::into_inner(place);
        answer?;
        Ok(())
    }

    fn operator(&self) -> Option<Arc<dyn Operator>> {
        Some(self.link.upgrade()?.operator(self.id))
    }

    async fn close(&self) -> Result<bool> {
        let how = self.link()?.call(Op::CloseTab { tab: self.id }).await?;
        Ok(json::parse(how.get()).ok() != Some(Closing::Returned))
    }
}
