//! A tab from its opening to its closing, and what the browser reports of it.

pub mod downloads;
mod events;
mod lifecycle;
mod navigation;
pub mod workers;
