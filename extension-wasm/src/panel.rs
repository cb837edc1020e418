//! What an agent wants of the person, as the pill's frame and the popup both draw it.

use pillion_keeper::questions::Reply;
use pillion_wire::view::Panel;
use web_sys::Element;

use crate::dom::{add, set};

/// Fills `root`. `value` gives what an answer's button carries.
pub fn draw(root: &Element, panel: &Panel, value: impl Fn(Reply) -> String) {
    add(root, "div", "heading", &panel.title);
    let lines = add(root, "div", "lines", "");
    for line in &panel.lines {
        add(&lines, "div", "", line);
    }
    let Some(choice) = &panel.choice else { return };
    let choices = add(root, "div", "choices", "");
    for (yes, label) in [(true, &choice.yes), (false, &choice.no)] {
        let button = add(&choices, "button", if yes { "yes" } else { "" }, label);
        set(&button, "value", &value(Reply { question: choice.question, yes }));
    }
}
