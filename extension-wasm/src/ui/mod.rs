//! The extension's own pages, the pill's frame and the toolbar popup, and what both are built with. Text only ever goes
//! in as text.

mod pill;
mod popup;

use gloo::utils::document;
use pillion_broker::person::questions::PersonsReply;
use pillion_wire::Panel;
use wasm_bindgen::UnwrapThrowExt;
use web_sys::Element;

/// Appends a new element to `parent`.
fn add(parent: &Element, tag: &str, class: &str, text: &str) -> Element {
    let element = document().create_element(tag).unwrap_throw();
    element.set_class_name(class);
    element.set_text_content(Some(text));
    parent.append_child(&element).unwrap_throw();
    element
}

fn set(element: &Element, attribute: &str, value: &str) {
    element.set_attribute(attribute, value).unwrap_throw();
}

/// Fills `root` with what an agent wants of the person. `value` gives what an answer's button carries.
fn draw_panel(root: &Element, panel: &Panel, value: impl Fn(PersonsReply) -> String) {
    add(root, "div", "heading", &panel.title);
    let lines = add(root, "div", "lines", "");
    for line in &panel.lines {
        add(&lines, "div", "", line);
    }
    let Some(choice) = &panel.choice else { return };
    let answer = |row: &Element, class, label, yes, offer| {
        set(&add(row, "button", class, label), "value", &value(PersonsReply { question: choice.question, yes, offer }));
    };
    // They stand above, so that Approve and Deny are in the same place for every question.
    let offers = add(root, "div", "offers", "");
    for (at, label) in choice.offers.iter().enumerate() {
        answer(&offers, "offer", label, true, Some(at));
    }
    let choices = add(root, "div", "choices", "");
    answer(&choices, "yes", &choice.yes, true, None);
    answer(&choices, "", &choice.no, false, None);
}
