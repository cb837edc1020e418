//! The actions: each finds its element, gets a permit, gives its input and reads back what the page made of it.

pub(crate) mod choose;
pub(crate) mod drag;
pub(crate) mod editors;
pub(crate) mod evaluate;
pub(crate) mod keyboard;
pub(crate) mod lists;
mod native_select;
pub(crate) mod navigate;
pub(crate) mod options;
pub(crate) mod overrides;
mod page_tool;
pub(crate) mod pointer;
pub(crate) mod raw;
pub(crate) mod reach;
pub(crate) mod read_back;
pub(crate) mod scroll;
pub(crate) mod secret;
pub(crate) mod segments;
pub(crate) mod text_field;
pub(crate) mod toggle;
pub(crate) mod typing;
pub(crate) mod upload;
pub(crate) mod wait;
