//! Input events as DevTools commands.

use pillion_model::{Key, Modifier};
use pillion_page::{InputEvent, MouseButton, Point};
use pillion_protocol::{Command, editing};
use serde_json::{Value, json};

fn bits<'a>(modifiers: impl IntoIterator<Item = &'a Modifier>) -> u8 {
    let bit = |modifier: &Modifier| match modifier {
        Modifier::Alt => 1,
        Modifier::Control => 2,
        Modifier::Meta => 4,
        Modifier::Shift => 8,
    };
    modifiers.into_iter().map(bit).fold(0, |all, bit| all | bit)
}

fn pointer(kind: &str, at: Point, button: Option<MouseButton>, count: u8, modifiers: &[Modifier]) -> (Command, Value) {
    let (name, held) = match button {
        None => ("none", 0),
        Some(MouseButton::Left) => ("left", 1),
        Some(MouseButton::Right) => ("right", 2),
        Some(MouseButton::Middle) => ("middle", 4),
    };
    let buttons = if kind == "mouseReleased" { 0 } else { held };
    // The broker adds the twist.
    let params = json!({
        "type": kind, "x": at.x, "y": at.y, "button": name, "buttons": buttons, "clickCount": count,
        "force": if buttons == 0 { 0.0 } else { 0.5 }, "modifiers": bits(modifiers),
    });
    (Command::InputDispatchMouseEvent, params)
}

fn key_event(key: &Key, down: bool, modifiers: &[Modifier]) -> (Command, Value) {
    let shifted = key.text().and_then(|text| Key::typing(text.chars().next()?)).is_some_and(|(_, shift)| shift);
    let held =
        modifiers.iter().filter(|modifier| down || modifier.key() != *key).chain(shifted.then_some(&Modifier::Shift));
    let types = down && modifiers.iter().all(|&modifier| modifier == Modifier::Shift);
    let text = if types { key.text() } else { None };
    let kind = match (down, text) {
        (false, _) => "keyUp",
        (true, Some(_)) => "keyDown",
        (true, None) => "rawKeyDown",
    };
    let command = editing::mac_command(&key.code, bits(modifiers)).filter(|_| cfg!(target_os = "macos") && down);
    let params = json!({
        "type": kind, "key": key.key, "code": key.code, "windowsVirtualKeyCode": key.key_code,
        "text": text.unwrap_or_default(), "unmodifiedText": text.unwrap_or_default(),
        "modifiers": bits(held), "commands": command.as_slice(),
    });
    (Command::InputDispatchKeyEvent, params)
}

/// A native drag that the browser has handed to us. Until it ends, the pointer's moves go as drag events.
pub(crate) struct NativeDrag {
    data: Value,
    /// Where it last was, once it has entered the page.
    at: Option<Point>,
}

impl NativeDrag {
    pub fn new(data: Value) -> Self {
        Self { data, at: None }
    }

    fn event(&self, kind: &str, at: Point) -> (Command, Value) {
        (Command::InputDispatchDragEvent, json!({ "type": kind, "x": at.x, "y": at.y, "data": self.data }))
    }
}

pub(crate) fn commands(
    event: &InputEvent,
    modifiers: &[Modifier],
    drag: &mut Option<NativeDrag>,
) -> Vec<(Command, Value)> {
    match (event, drag.take()) {
        (&InputEvent::Move { to, held: Some(_) }, Some(mut held)) => {
            let kind = if held.at.replace(to).is_none() { "dragEnter" } else { "dragOver" };
            vec![drag.insert(held).event(kind, to)]
        }
        (&InputEvent::Release { at, .. }, Some(held)) => {
            vec![held.event(if held.at == Some(at) { "drop" } else { "dragCancel" }, at)]
        }
        (_, Some(abandoned)) => vec![abandoned.event("dragCancel", Point::default()), command(event, modifiers)],
        (_, None) => vec![command(event, modifiers)],
    }
}

pub(crate) fn command(event: &InputEvent, modifiers: &[Modifier]) -> (Command, Value) {
    match *event {
        InputEvent::Move { to, held } => pointer("mouseMoved", to, held, 0, modifiers),
        InputEvent::Press { at, button, count } => pointer("mousePressed", at, Some(button), count, modifiers),
        InputEvent::Release { at, button, count } => pointer("mouseReleased", at, Some(button), count, modifiers),
        InputEvent::Wheel { at, by } => {
            let wheel = json!({ "type": "mouseWheel", "x": at.x, "y": at.y, "deltaX": by.x, "deltaY": by.y });
            (Command::InputDispatchMouseEvent, wheel)
        }
        InputEvent::KeyDown(ref key) => key_event(key, true, modifiers),
        InputEvent::KeyUp(ref key) => key_event(key, false, modifiers),
        InputEvent::Text(ref text) => (Command::InputInsertText, json!({ "text": text })),
        InputEvent::Compose(ref text) => {
            let end = text.encode_utf16().count();
            (Command::InputImeSetComposition, json!({ "text": text, "selectionStart": end, "selectionEnd": end }))
        }
    }
}
