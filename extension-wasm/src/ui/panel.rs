//! What an agent wants of the person, as the pill's frame and the popup both draw it.

use pillion_broker::person::questions::Reply;
use pillion_wire::view::Panel;
use web_sys::Element;

use crate::ui::dom::{add, set};

/// Fills `root`. `value` gives what an answer's button carries.
pub fn draw(root: &Element, panel: &Panel, value: impl Fn(Reply) -> String) {
    add(root, "div", "heading", &panel.title);
    let lines = add(root, "div", "lines", "");
    for line in &panel.lines {
        add(&lines, "div", "", line);
    }
    let Some(choice) = &panel.choice else { return };
    let answer = |row: &Element, class, label, yes, offer| {
        set(&add(row, "button", class, label), "value", &value(Reply { question: choice.question, yes, offer }));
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
