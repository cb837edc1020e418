//! Everything that an agent does on a page, written once over the [`Engine`] trait: find, wait, act, settle, read
//! back. This crate knows nothing of CDP, BiDi or MCP.

pub mod activity;
mod capture;
mod choose;
mod drag;
pub mod engine;
mod keyboard;
mod navigate;
mod page;
mod pointer;
mod reach;
mod read;
mod report;
mod resolve;
pub mod scripts;
mod settle;
pub mod traffic;
mod turn;
mod typing;
mod upload;
mod wait;

pub use capture::{Framing, Picture};
pub use engine::Engine;
pub use navigate::failed as navigation_failed;
pub use page::{Call, Limits, Page};
pub use pointer::{Click, Direction, Spot};
pub use read::{Filter, Read};
pub use report::Report;
pub use turn::Turn;
pub use typing::Typing;
pub use wait::{Condition, LoadState, TargetState};
