//! What belongs in each field of a form, and whether the form is ready. This crate knows nothing of I/O, browsers or MCP.

pub mod controls;
pub mod dates;
pub mod field;
pub mod gate;
pub mod goal;
pub mod ground;
pub mod hints;
mod labels;
pub mod normal;
pub mod profile;
pub mod scan;
mod vocabulary;
mod words;
