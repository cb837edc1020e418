//! Building the extension's pages. Text only ever goes in as text.

use gloo::utils::document;
use wasm_bindgen::UnwrapThrowExt;
use web_sys::Element;

/// Appends a new element to `parent`.
pub fn add(parent: &Element, tag: &str, class: &str, text: &str) -> Element {
    let element = document().create_element(tag).unwrap_throw();
    element.set_class_name(class);
    element.set_text_content(Some(text));
    parent.append_child(&element).unwrap_throw();
    element
}

pub fn set(element: &Element, attribute: &str, value: &str) {
    element.set_attribute(attribute, value).unwrap_throw();
}
