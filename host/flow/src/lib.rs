//! Flows: the steps that a batch repeats for each row, and how one is made from a task that was done once.
//!
//! - A [`FlowFile`] is a flow as it is stored, and [`template`] puts a row's cells into its steps.
//! - A [`ShownStep`] is one thing that an agent or a person did. A [`Demonstration`] is those of one row, with the sign-in apart.
//! - [`Demonstration::compose`] matches its values to the columns of a [`Sheet`], and leaves out the detours.
//! - A [`SavedFlow`] is a named flow in the home.
//! - [`ways`] decides which element a step means, when a site has changed.
//!
//! Nothing here knows a browser or a tool's arguments in full. The crate `tools` runs the steps.

mod columns;
mod compose;
mod dates;
mod demonstration;
mod detours;
mod doubts;
mod entries;
mod expectation;
mod file;
mod saved;
mod sheet;
mod shown;
pub mod template;
pub mod ways;

pub use compose::Composed;
pub use dates::DateFormats;
pub use demonstration::Demonstration;
pub use file::{Expect, FORMAT, FieldNames, FlowFile, FlowStep, MAX_BYTES, MAX_STEPS, Save};
pub use saved::{EnteredRow, SavedFlow};
pub use sheet::Sheet;
pub use shown::{Appeared, PASSWORD, ShownStep, Wrote};
