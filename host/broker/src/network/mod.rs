//! Which requests may leave the browser, and what a client hears of them.

pub(crate) mod closing_rules;
mod connections;
pub mod declarative;
pub mod origin_rules;
pub(crate) mod traffic;
