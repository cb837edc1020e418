//! What belongs in each field of a form, and whether the form is ready.
//!
//! - A [`Profile`] holds the user's values, and a [`Scan`] holds each [`Field`] of a tab.
//! - [`matching`] pairs the two, by the hints that `hints.rs` finds in each field, and `assign.rs` weighs against the form.
//! - [`companions`] are the other forms that are filled too, and a [`ClosedSection`] may have to be opened first.
//! - A [`Goal`] is what one field must come to hold, and [`gate`] says whether the form may be submitted.
//!
//! Nothing here does I/O, or knows of browsers or MCP.

mod assign;
mod closed;
pub mod companions;
pub mod controls;
pub mod dates;
mod field;
mod gaps;
pub mod gate;
pub mod goal;
mod hints;
mod labels;
pub mod matching;
mod names;
pub mod normal;
mod phone;
mod profile;
mod reading;
mod rivals;
mod scan;
mod task;
mod vocabulary;

pub use closed::ClosedSection;
pub use controls::FormControl;
pub use dates::Date;
pub use field::{Field, FieldKind, FieldOption, Requirement, Section};
pub use gate::{Blocker, BlockerKind, Standing};
pub use goal::{Goal, Problem, Shortfall, Want};
pub use hints::Owner;
pub use matching::{FieldMatch, Wanted};
pub use normal::Match;
pub use profile::{MAX_BYTES, Profile, Value};
pub use scan::{Group, Scan};
