//! The primitives that a browser protocol must supply for one tab.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use pillion_model::{Address, Key, Modifier, Result};
use pillion_wire::{HeldLink, Overrides, PdfCopy, Question, Verdict, WriteId, WriteView};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::{Monitor, Operator, RequestKey};

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub enum FrameId {
    #[default]
    Top,
    Child(String),
}

/// Which of the [`scripts`](crate::scripts) to call.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Script {
    Collector,
    Watch,
}

/// In CSS pixels of a viewport.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

impl Point {
    /// The point at this share of the way to `to`.
    pub(crate) fn toward(self, to: Self, share: f64) -> Self {
        Self { x: self.x + (to.x - self.x) * share, y: self.y + (to.y - self.y) * share }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum MouseButton {
    #[default]
    Left,
    Middle,
    Right,
}

/// Trusted input. Pointer events must carry a `twist` other than 0, by which scripts tell them from the person's.
/// `Compose` shows text as an input method does while it is being composed. `Text` commits it, or text that no key produces.
#[derive(Debug, Clone, PartialEq)]
pub enum InputEvent {
    Move { to: Point, held: Option<MouseButton> },
    Press { at: Point, button: MouseButton, count: u8 },
    Release { at: Point, button: MouseButton, count: u8 },
    Wheel { at: Point, by: Point },
    KeyDown(Key),
    KeyUp(Key),
    Text(String),
    Compose(String),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Destination {
    Address(Address),
    Back,
    Forward,
    Reload,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Capture {
    /// In CSS pixels of the top document. `None` is the viewport as it is.
    pub region: Option<Rect>,
    /// The picture's size as a share of the screen's own pixels.
    pub shrink: f64,
    pub beyond_viewport: bool,
    pub lossy: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Location {
    pub title: String,
    pub url: String,
}

/// What takes the files of an upload.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Recipient {
    /// A file input, by its collector id.
    Input(FrameId, u64),
    /// The file chooser that the page last asked for.
    Chooser,
}

/// One tab. No method has a time limit of its own: callers race them against their deadline.
#[async_trait]
pub trait Engine: Send + Sync {
    /// Where the engine reports what happens in the tab.
    fn monitor(&self) -> &Monitor;

    /// The modifier that keeps a link's new tab in the background, where the screen is someone's own.
    fn background_modifier(&self) -> Option<Modifier>;

    /// Calls a method of a script in a frame. `None` means that the frame or its document went away.
    async fn script(&self, frame: &FrameId, script: Script, method: &str, args: &RawValue) -> Result<Option<String>>;

    /// The frame inside the `iframe` element with this collector id.
    async fn child_frame(&self, frame: &FrameId, element: u64) -> Result<Option<FrameId>>;

    /// Tells the collector what no script can see: pointer listeners, and the closed shadow roots of `hosts`.
    /// Returns whether any of it was new.
    async fn discover(&self, frame: &FrameId, hosts: &[u64]) -> Result<bool>;

    /// Whether a script of the frame's document could tell keys from inserted text. In doubt, it could.
    async fn listens_to_typing(&self, frame: &FrameId) -> Result<bool>;

    /// Sends events in order, with `modifiers` held, and returns once the page has handled them. They are on their
    /// way as soon as this is first polled.
    async fn input(&self, events: &[InputEvent], modifiers: &[Modifier]) -> Result<()>;

    /// Starts a navigation. It may return before the new document is there.
    async fn navigate(&self, to: &Destination) -> Result<()>;

    /// Opens a link of this tab's page in a background tab, which counts as that page's pop-up.
    async fn follow(&self, link: HeldLink) -> Result<()>;

    async fn stop_loading(&self) -> Result<()>;

    /// Works without the page's help, so also while it hangs.
    async fn location(&self) -> Result<Location>;

    /// A PNG, or a JPEG if lossy, in base64.
    async fn capture(&self, capture: Capture) -> Result<String>;

    /// The page as a PDF, in base64.
    async fn print(&self) -> Result<String>;

    /// The file behind the PDF that a frame shows now, if it was copied as it loaded.
    async fn pdf_in(&self, frame: &FrameId) -> Result<Option<Arc<PdfCopy>>>;

    /// Evaluates an expression that resolves to text, in the top document's own world. Until its first `await`, it may
    /// use `eval` whatever the page's policy. It is never run twice. `None` means that the document went away.
    async fn evaluate(&self, expression: &str) -> Result<Option<String>>;

    /// Evaluates an expression that gives text, if the browser can prove that it changes nothing. Else it is `None`.
    async fn peek(&self, expression: &str) -> Result<Option<String>>;

    /// The body of an answer that has ended, if the browser still has it.
    async fn response_body(&self, request: &RequestKey) -> Option<Vec<u8>>;

    async fn set_overrides(&self, overrides: Overrides) -> Result<()>;

    /// Starts a call of one of the top document's tools, and gives the id under which its answer will be reported.
    async fn call_page_tool(&self, name: &str, input: &Map<String, Value>) -> Result<String>;

    async fn answer_dialog(&self, accept: bool, text: Option<&str>) -> Result<()>;

    /// The paths at which the browser can read these files. A browser on another machine gets copies.
    async fn bring_files(&self, files: &[PathBuf]) -> Result<Vec<PathBuf>>;

    /// Returns how many of the files the page got, if it is still there to ask.
    async fn give_files(&self, to: &Recipient, files: &[PathBuf]) -> Result<Option<usize>>;

    /// Drags files from outside the browser to a point, and lets go.
    async fn drop_files(&self, at: Point, files: &[PathBuf]) -> Result<()>;

    /// Moves the pill off a point.
    async fn step_aside(&self, from: Point) -> Result<()>;

    /// Tells the person what the agent is doing.
    fn announce(&self, activity: &str);

    /// Shows the person a question, until they answer it or it is withdrawn.
    fn ask(&self, question: Question);

    fn withdraw(&self, question: u32);

    /// Says what becomes of a write that the browser holds.
    fn decide(&self, write: WriteId, verdict: Verdict);

    /// Adds a write to the list that the person can see.
    fn list_write(&self, write: WriteView);

    /// Gives the tab to the person, with a request.
    async fn hand_off(&self, reason: &str) -> Result<()>;

    /// Returns once the tab has had its turn on the stage, and is in front. If this is dropped, it leaves the queue.
    async fn show(&self, hold: Duration, keep: bool) -> Result<()>;

    /// `None` once the browser has gone.
    fn operator(&self) -> Option<Arc<dyn Operator>>;

    /// Returns false if the tab was the person's, and went back to them instead.
    async fn close(&self) -> Result<bool>;
}
