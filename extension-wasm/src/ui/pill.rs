//! The pill, in a frame of the extension's origin. The page can neither read nor script it. A copy that a page embeds
//! by itself has no valid nonce, so the worker hangs up and it stays empty.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::utils::{body, window};
use pillion_broker::{PillPress, PointButton, Pressed};
use pillion_wire::{Control, PillView, Tone, json};
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlElement, MouseEvent, PointerEvent};

use crate::chrome::{Port, global};
use crate::messages::FromPill;
use crate::ui::{add, draw_panel, set};

struct Pill {
    root: Element,
    panel: Element,
    title: Element,
    detail: Element,
    controls: [Element; 2],
    pointer: Element,
    mover: Element,
    view: RefCell<Option<PillView>>,
    twist: Cell<Option<u16>>,
    /// When Pause or Stop was last clicked.
    halted_at: Cell<Option<f64>>,
    is_cut_off: Cell<bool>,
}

/// The overlay in the page owns the frame's place. It hears only these few words.
fn tell_overlay(word: &str) {
    if let Ok(Some(parent)) = window().parent() {
        _ = parent.post_message(&word.into(), "*");
    }
}

fn add_icon(row: &Element, class: &str, name: &str) -> Element {
    let button = add(row, "button", class, "");
    set(&button, "title", name);
    set(&button, "aria-label", name);
    button
}

impl Pill {
    fn build() -> Self {
        let root = add(&body(), "div", "pill", "");
        set(&root, "role", "group");
        set(&root, "aria-label", "pillion");
        let (panel, row) = (add(&root, "div", "panel", ""), add(&root, "div", "row", ""));
        set(&panel, "role", "alert");
        add(&row, "span", "dot", "");
        let text = add(&row, "div", "text", "");
        let (title, detail) = (add(&text, "div", "title", ""), add(&text, "div", "detail", ""));
        set(&title, "role", "status");
        let pointer = add_icon(&row, "point", "Point at something for the agent");
        set(&pointer, "value", &json::text(&PointButton::Point));
        let controls = [add(&row, "button", "primary", ""), add(&row, "button", "", "")];
        let mover = add_icon(&row, "move", "Move out of the way");
        body().set_hidden(true);
        let (view, twist, halted_at, is_cut_off) = Default::default();
        Self { root, panel, title, detail, controls, pointer, mover, view, twist, halted_at, is_cut_off }
    }

    fn render(&self, view: PillView) {
        set(&self.root, "data-tone", view.tone.name());
        if self.title.text_content().as_ref() != Some(&view.title) {
            self.title.set_text_content(Some(&view.title));
        }
        self.detail.set_text_content(Some(&view.detail));
        for (at, element) in self.controls.iter().enumerate() {
            let label = view.buttons.get(at).map(|button| button.label.as_str());
            element.unchecked_ref::<HtmlElement>().set_hidden(label.is_none());
            if element.text_content().as_deref() != label {
                element.set_text_content(label);
            }
        }
        self.pointer.unchecked_ref::<HtmlElement>().set_hidden(view.is_pointing.is_none());
        set(&self.pointer, "aria-pressed", if view.is_pointing == Some(true) { "true" } else { "false" });
        if self.view.borrow().as_ref().is_none_or(|before| before.panel != view.panel) {
            self.panel.set_text_content(None);
            self.panel.unchecked_ref::<HtmlElement>().set_hidden(view.panel.is_none());
            if let Some(panel) = &view.panel {
                draw_panel(&self.panel, panel, |reply| json::text(&reply));
            }
        }
        let buttons = self.root.get_elements_by_tag_name("button");
        for button in (0..buttons.length()).filter_map(|at| buttons.item(at)) {
            // Pointing needs a mouse, and the first Tab should reach Hand back.
            set(&button, "tabindex", if view.tone == Tone::Working || button == self.pointer { "-1" } else { "0" });
        }
        body().set_hidden(false);
        let tone = view.tone;
        if self.view.replace(Some(view)).is_none_or(|before| before.tone != tone) {
            tell_overlay(tone.name());
        }
    }

    fn on_click(&self, port: &Port, event: &MouseEvent) {
        let pressed = |element: &Element| event.target().is_some_and(|target| target == ***element);
        if pressed(&self.mover) {
            return tell_overlay("move");
        }
        let view = self.view.borrow();
        let control = self.controls.iter().position(pressed).and_then(|at| view.as_ref()?.buttons.get(at));
        // Hand back and Allow again come up under a pointer that may be in the middle of a double click.
        match control.map(|button| button.control) {
            Some(Control::Pause | Control::Stop) if event.detail() > 0 => self.halted_at.set(Some(event.time_stamp())),
            Some(Control::HandBack | Control::Allow)
                if self.halted_at.get().is_some_and(|at| event.time_stamp() - at < 1000.0) =>
            {
                return;
            }
            _ => {}
        }
        let by_value = || json::parse(&event.target()?.dyn_into::<Element>().ok()?.get_attribute("value")?).ok();
        if let Some(button) = control.map(|button| Pressed::Control(button.control)).or_else(by_value) {
            let twist = if event.detail() > 0 { self.twist.get() } else { None };
            port.post(&FromPill::Press(PillPress { button, twist }));
        }
    }
}

#[wasm_bindgen]
pub fn start_pill() {
    let nonce = window().location().hash().unwrap_or_default();
    let port = Port::connect(nonce.trim_start_matches('#'));
    let pill = Rc::new(Pill::build());

    let (shown, closed) = (pill.clone(), pill.clone());
    let on_view = move |text: String| match json::parse(&text) {
        Ok(Some(view)) => shown.render(view),
        _ => tell_overlay("retire"),
    };
    port.listen(on_view, move |_| {
        closed.is_cut_off.set(true);
        // The worker has stopped. Connecting wakes it, and the overlay then asks it for a new frame.
        if closed.view.borrow().is_some() {
            Port::connect("wake").listen(drop, drop);
            tell_overlay("replace");
        }
    });

    let (pinged, relay) = (pill.clone(), port.clone());
    EventListener::new(&window(), "message", move |event| {
        let text = js_sys::Reflect::get(event, &"data".into()).ok().and_then(|data| data.as_string());
        match text {
            // A frame that outlives its extension has no id any more, and is not always told that its port has closed.
            _ if pinged.is_cut_off.get() || !global("chrome.runtime.id").is_string() => {}
            Some(text) if text == "ping" => tell_overlay("pong"),
            Some(report) => _ = relay.post(&FromPill::Relayed(report)),
            None => {}
        }
    })
    .forget();

    let pointed = pill.clone();
    EventListener::new(&body(), "pointerdown", move |event| {
        pointed.twist.set(u16::try_from(event.unchecked_ref::<PointerEvent>().twist()).ok());
    })
    .forget();
    EventListener::new(&body(), "click", move |event| {
        if event.is_trusted() {
            pill.on_click(&port, event.unchecked_ref());
        }
    })
    .forget();
}
