//! The extension's own pages: the pill's frame and the toolbar popup.

mod dom;
mod panel;
mod pill;
mod popup;
