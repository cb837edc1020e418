//! What belongs in each field of a form, and whether the form is ready.
//!
//! - A [`profile::Profile`] holds the user's values, and a [`scan::Scan`] holds each [`field::Field`] of a tab.
//! - [`matching`] pairs the two, with the help of [`hints`] from the fields' labels.
//! - A [`goal::Goal`] is what one field must come to hold, and [`gate`] says whether the form may be submitted.
//!
//! Nothing here does I/O, or knows of browsers or MCP.

pub mod controls;
pub mod dates;
pub mod field;
pub mod gate;
pub mod goal;
pub mod hints;
mod labels;
pub mod matching;
pub mod normal;
pub mod profile;
pub mod scan;
mod vocabulary;
