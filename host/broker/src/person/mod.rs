//! The person at the browser: their controls, their answers, and telling their input from the agent's.

mod controls;
pub mod input_marks;
pub(crate) mod pointing;
pub mod questions;
pub mod secrets;
