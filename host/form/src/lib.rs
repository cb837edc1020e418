//! What belongs in each field of a form, and whether the form is ready.
//!
//! - A [`Profile`] holds the user's values, and a [`Scan`] holds each [`Field`] of a tab.
//! - [`matching`] pairs the two, with the help of `hints.rs`, which reads the fields' labels.
//! - A [`Goal`] is what one field must come to hold, and [`gate`] says whether the form may be submitted.
//!
//! Nothing here does I/O, or knows of browsers or MCP.

pub mod controls;
pub mod dates;
mod field;
pub mod gate;
pub mod goal;
mod hints;
mod labels;
pub mod matching;
pub mod normal;
mod profile;
mod scan;
mod vocabulary;

pub use controls::FormControl;
pub use dates::Date;
pub use field::{Field, FieldKind, Requirement, Section};
pub use gate::{Blocker, Standing};
pub use goal::{Goal, Problem, Shortfall, Want};
pub use hints::Owner;
pub use matching::{FieldMatch, Wanted};
pub use normal::Match;
pub use profile::{MAX_BYTES, Profile, Value};
pub use scan::{Group, Scan};
