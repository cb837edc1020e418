//! What an action has sent, and what came of it.

pub(crate) mod evidence;
mod holding;
pub(crate) mod receipt;
