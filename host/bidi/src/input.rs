//! Pointer, keys, text, drags and files.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::{OwnedMutexGuard, oneshot};

use crate::commands::{CommandResult, done};
use crate::scripts::RemoteValue;
use crate::state::target;
use crate::{Fault, Firefox};

/// Firefox gives a mouse no twist, but numbers each further one. That with this number is the agent's, and
/// `page/input-marks.js` shows it to our scripts as a twist.
pub const AGENT_POINTER: usize = 3;
/// In the order of CDP's bits.
const MODIFIERS: [&str; 4] = ["Alt", "Control", "Meta", "Shift"];
const ALT: u8 = 1;
const SHIFT: u8 = 8;
/// The events of one click arrive within this time.
const BURST: Duration = Duration::from_millis(1);
/// In pixels: enough to count as a move.
const NUDGE: f64 = 0.1;
const MAX_FRAME_DEPTH: usize = 20;

/// WebDriver writes these keys as characters for private use.
const NAMED_KEYS: [(&str, char); 18] = [
    ("Backspace", '\u{E003}'),
    ("Tab", '\u{E004}'),
    ("Enter", '\u{E006}'),
    ("Shift", '\u{E008}'),
    ("Control", '\u{E009}'),
    ("Alt", '\u{E00A}'),
    ("Escape", '\u{E00C}'),
    ("PageUp", '\u{E00E}'),
    ("PageDown", '\u{E00F}'),
    ("End", '\u{E010}'),
    ("Home", '\u{E011}'),
    ("ArrowLeft", '\u{E012}'),
    ("ArrowUp", '\u{E013}'),
    ("ArrowRight", '\u{E014}'),
    ("ArrowDown", '\u{E015}'),
    ("Insert", '\u{E016}'),
    ("Delete", '\u{E017}'),
    ("Meta", '\u{E03D}'),
];
const F1: u32 = 0xE031;
/// Firefox would take such a character for the key, which the policy has not judged.
const RESERVED: RangeInclusive<char> = '\u{E000}'..='\u{E05D}';

/// An event of the pointer that has yet to go out, and who waits for it.
pub type QueuedPointerEvent = (InputParams, oneshot::Sender<Result<(), Fault>>);

/// The state of a tab's input, which goes out one event at a time.
#[derive(Default)]
pub struct InputState {
    /// The modifiers that are down, and the frame in which they went down.
    held: u8,
    keys_frame: Option<String>,
    keys_down: u32,
    /// Which pointer was used last, and where it is.
    pointer: Option<(u16, f64, f64)>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InputParams {
    r#type: String,
    x: f64,
    y: f64,
    button: String,
    click_count: u8,
    delta_x: f64,
    delta_y: f64,
    modifiers: u8,
    twist: u16,
    /// Only a key that the broker has marked as the agent's has one.
    timestamp: Option<f64>,
    key: String,
    text: String,
    data: FileParams,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FileParams {
    files: Vec<String>,
    backend_node_id: i64,
}

fn key_value(key: &str) -> Result<char, Fault> {
    let named = NAMED_KEYS.iter().find(|(name, _)| *name == key).map(|&(_, value)| value);
    let number = key.strip_prefix('F').and_then(|number| number.parse::<u32>().ok());
    let function = number.filter(|n| (1..=12).contains(n)).and_then(|n| char::from_u32(F1 + n - 1));
    let value = key.parse().ok().filter(|c| !RESERVED.contains(c)).or(named).or(function);
    value.ok_or_else(|| {
        Fault::unsupported(&format!("BiDi has no key {key}. Reach the same end by another key or a click."))
    })
}

fn key_actions(kind: &str, modifiers: u8) -> Vec<Value> {
    let held = MODIFIERS.iter().enumerate().filter(|(bit, _)| modifiers >> bit & 1 == 1);
    held.map(|(_, name)| json!({ "type": kind, "value": key_value(name).ok() })).collect()
}

fn keyboard(actions: Vec<Value>) -> Vec<Value> {
    vec![json!({ "type": "key", "id": "keys", "actions": actions })]
}

/// The operator's pointer is the first, as a person's is.
fn mice(is_agents: bool, actions: &[Value]) -> Vec<Value> {
    let own = if is_agents { AGENT_POINTER } else { 0 };
    let mouse =
        |n| json!({ "type": "pointer", "id": format!("mouse{n}"), "actions": if n == own { actions } else { &[] } });
    (0..=own).map(mouse).collect()
}

impl Firefox {
    /// Input that was waiting when the person took the tab is not sent.
    async fn lock_input(&self, tab: &str) -> Result<OwnedMutexGuard<InputState>, Fault> {
        let (input, takeovers) = self.state().tab(tab).map(|tab| (tab.input.clone(), tab.takeovers))?;
        let input = input.lock_owned().await;
        let is_taken = || self.state().tab(tab).map(|tab| tab.takeovers != takeovers);
        if !is_taken()? {
            self.focus(tab).await;
        }
        if is_taken()? { Err(Fault::new("the person has taken the tab")) } else { Ok(input) }
    }

    /// Input that makes its document go away counts as delivered.
    async fn perform(&self, frame: &str, sources: Vec<Value>) -> Result<(), Fault> {
        match self.socket.order("input.performActions", json!({ "context": frame, "actions": sources })).await {
            Err(fault) if fault.code == "no such frame" || fault.message.contains("AbortError") => Ok(()),
            performed => performed,
        }
    }

    /// Firefox counts clicks only within one command. So the pointer's events that come together go together.
    pub(crate) async fn dispatch_pointer(&self, tab: &str, event: InputParams) -> CommandResult {
        let (caller, outcome) = oneshot::channel();
        self.state().tab(tab)?.pointer_queue.push((event, caller));
        let input = self.lock_input(tab).await;
        if self.state().tab(tab)?.pointer_queue.iter().any(|(event, _)| event.r#type == "mousePressed") {
            tokio::time::sleep(BURST).await;
        }
        let (events, callers): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.state().tab(tab)?.pointer_queue).into_iter().unzip();
        let pointed = async { self.dispatch_pointer_events(tab, &mut *input?, &events).await }.await;
        for caller in callers {
            _ = caller.send(pointed.clone());
        }
        outcome.await.unwrap_or(Ok(())).and(done())
    }

    async fn dispatch_pointer_events(
        &self,
        tab: &str,
        input: &mut InputState,
        events: &[InputParams],
    ) -> Result<(), Fault> {
        let Some(last) = events.last() else { return Ok(()) };
        let first_press = events.iter().find(|event| event.r#type == "mousePressed");
        if first_press.is_some_and(|press| press.click_count > 1 && press.twist != 0) {
            return Err(Fault::new("the clicks came too far apart to be a double click"));
        }
        if let Some(&InputParams { x, y, twist: 0, .. }) = first_press {
            self.call_helper(&self.frame_at(tab, x, y).await?.0, "keepListShut", json!([])).await?;
        }
        let mut actions = Vec::new();
        // Firefox skips a move to where the pointer is, so a frame that has since loaded there would never get the pointer.
        if events.len() == 1 && last.r#type == "mouseMoved" && input.pointer == Some((last.twist, last.x, last.y)) {
            actions.push(json!({ "type": "pointerMove", "x": (last.x - NUDGE).abs(), "y": last.y }));
        }
        for event @ &InputParams { x, y, twist, .. } in events {
            let button = ["left", "middle", "right"].iter().position(|name| *name == event.button);
            // Any move starts the count of clicks anew.
            if input.pointer.replace((twist, x, y)) != Some((twist, x, y)) || event.r#type == "mouseMoved" {
                actions.push(json!({ "type": "pointerMove", "x": x, "y": y }));
            }
            match event.r#type.as_str() {
                "mousePressed" => actions.push(json!({ "type": "pointerDown", "button": button })),
                "mouseReleased" => actions.push(json!({ "type": "pointerUp", "button": button })),
                _ => {}
            }
        }
        let mut sources = mice(last.twist != 0, &actions);
        if last.r#type == "mouseWheel" {
            let [x, y, by_x, by_y] = [last.x, last.y, last.delta_x, last.delta_y].map(|pixels| pixels.round() as i64);
            let scroll = json!({ "type": "scroll", "x": x, "y": y, "deltaX": by_x, "deltaY": by_y });
            sources.push(json!({ "type": "wheel", "id": "wheel", "actions": [scroll] }));
        }
        if last.modifiers == 0 {
            return self.perform(tab, sources).await;
        }
        self.perform(tab, keyboard(key_actions("keyDown", last.modifiers))).await?;
        let pointed = self.perform(tab, sources).await;
        self.perform(tab, keyboard(key_actions("keyUp", last.modifiers))).await.and(pointed)
    }

    /// Firefox gives keys to the frame that is named, so that must be the one with the focus.
    async fn focused_frame(&self, tab: &str) -> Result<String, Fault> {
        let (mut frame, has_frames) = (tab.to_owned(), self.state().frames_of(tab).len() > 1);
        for _ in 0..if has_frames { MAX_FRAME_DEPTH } else { 0 } {
            let Some(inner) = self.call_helper(&frame, "focusedWindow", json!([])).await?.frame() else { break };
            frame = inner;
        }
        Ok(frame)
    }

    pub(crate) async fn dispatch_key(&self, tab: &str, event: InputParams) -> CommandResult {
        let mut input = self.lock_input(tab).await?;
        let (value, is_down) = (key_value(&event.key)?, event.r#type != "keyUp");
        // A key comes up where it went down. Each frame has its own record of which keys are down.
        let frame = match input.keys_frame.take() {
            Some(frame) if !is_down || input.held != 0 => frame,
            _ => self.focused_frame(tab).await?,
        };
        let with_alt = event.modifiers & ALT != 0 && event.key.starts_with("Arrow");
        if is_down && (with_alt || matches!(&*event.key, " " | "F4")) {
            self.call_helper(&frame, "keepListShut", json!([])).await?;
        }
        let is_announced = is_down && event.timestamp.is_some();
        if is_announced {
            self.announce_key(tab, &frame, &event.key).await?;
        }
        input.keys_down = if is_down { input.keys_down + 1 } else { input.keys_down.saturating_sub(1) };
        input.keys_frame = (input.keys_down > 0).then(|| frame.clone());
        let own_bit = MODIFIERS.iter().position(|name| *name == event.key).map_or(0, |bit| 1 << bit);
        // A character that needs Shift brings it along.
        let implied = if event.key.chars().count() == 1 && event.modifiers == SHIFT { SHIFT } else { 0 };
        let missing = if own_bit == 0 { event.modifiers & !input.held & !implied } else { 0 };
        input.held = if is_down { input.held | own_bit } else { input.held & !own_bit };
        let own = json!({ "type": if is_down { "keyDown" } else { "keyUp" }, "value": value });
        let actions = [key_actions("keyDown", missing), vec![own], key_actions("keyUp", missing)].concat();
        let performed = self.perform(&frame, keyboard(actions)).await;
        if is_announced {
            self.tell_other_guards(tab, &frame, "")?;
        }
        performed.and(done())
    }

    /// Tells the guards that the next such key is the agent's. If the person clicks meanwhile, it lands in another frame.
    async fn announce_key(&self, tab: &str, frame: &str, key: &str) -> Result<(), Fault> {
        self.tell_other_guards(tab, frame, key)?;
        let call = self.expectation(tab, frame, key)?;
        self.socket.order("script.callFunction", call).await
    }

    /// Nothing waits for these frames, since one may hang. An empty `key` takes the last one back.
    fn tell_other_guards(&self, tab: &str, frame: &str, key: &str) -> Result<(), Fault> {
        let frames = self.state().frames_of(tab);
        for other in frames.iter().filter(|other| *other != frame) {
            self.socket.tell("script.callFunction", self.expectation(tab, other, key)?);
        }
        Ok(())
    }

    fn expectation(&self, tab: &str, frame: &str, key: &str) -> Result<Value, Fault> {
        Ok(json!({
            "target": target(frame, self.state().tab(tab)?.guard_sandbox.as_deref()),
            "functionDeclaration": "(key) => globalThis.expectKey?.(key)",
            "arguments": [{ "type": "string", "value": key }],
            "awaitPromise": false,
        }))
    }

    pub(crate) async fn insert_text(&self, tab: &str, InputParams { text, .. }: InputParams) -> CommandResult {
        let _input = self.lock_input(tab).await?;
        self.call_helper(&self.focused_frame(tab).await?, "insertText", json!([text])).await.and(done())
    }

    pub(crate) async fn set_files(&self, tab: &str, params: FileParams) -> CommandResult {
        let (frame, node) = self.state().node(tab, params.backend_node_id)?;
        self.give_files(&frame, &node, &params.files).await.and(done())
    }

    async fn give_files(&self, frame: &str, input: &str, files: &[String]) -> Result<(), Fault> {
        let params = json!({ "context": frame, "element": { "sharedId": input }, "files": files });
        self.socket.order("input.setFiles", params).await
    }

    /// The innermost frame at a point of the tab, and that point in it.
    async fn frame_at(&self, tab: &str, x: f64, y: f64) -> Result<(String, Value, Value), Fault> {
        let mut place = (tab.to_owned(), x.into(), y.into());
        for _ in 0..MAX_FRAME_DEPTH {
            let found = self.call_helper(&place.0, "frameAt", json!([place.1, place.2])).await?.items();
            let (Some(frame), [_, x, y]) = (found.first().and_then(RemoteValue::frame), &found[..]) else { break };
            place = (frame, x.value.clone(), y.value.clone());
        }
        Ok(place)
    }

    /// BiDi starts a native drag, but cannot carry it on. So a script makes its events, within one document.
    pub(crate) async fn drag(&self, tab: &str, event: InputParams) -> CommandResult {
        let InputParams { r#type: kind, x, y, data, .. } = event;
        let _input = self.lock_input(tab).await?;
        let source = self.state().tab(tab)?.drag.clone();
        let (frame, x, y) = self.frame_at(tab, x, y).await?;
        let (Some(source), true) = (source, data.files.is_empty()) else {
            if kind == "dragEnter" {
                let carrier = self.call_helper(&frame, "makeCarrier", json!([])).await?.shared_id.unwrap_or_default();
                self.give_files(&frame, &carrier, &data.files).await?;
            }
            return self.call_helper(&frame, "drag", json!([kind, x, y])).await.and(done());
        };
        let has_strayed = frame != source && kind != "dragCancel";
        let ends = matches!(&*kind, "drop" | "dragCancel");
        if ends || !has_strayed {
            self.call_helper(&source, "drag", json!([if has_strayed { "dragCancel" } else { &kind }, x, y])).await?;
        }
        if ends {
            self.perform(tab, mice(true, &[json!({ "type": "pointerUp", "button": 0 })])).await?;
            self.state().tab(tab)?.drag = None;
            self.call_helper(&source, "endDrag", json!([])).await?;
        }
        if ends && has_strayed {
            return Err(Fault::unsupported("Firefox cannot drag from one frame into another, so nothing was dropped."));
        }
        done()
    }
}
