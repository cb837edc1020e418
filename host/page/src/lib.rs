//! Everything that an agent does on a page, written once over the [`Engine`] trait: find, wait, act, settle, read
//! back. This crate knows nothing of CDP, BiDi or MCP.

pub mod activity;
mod capture;
mod choose;
mod consent;
mod drag;
mod editor;
pub mod engine;
mod evaluate;
mod extract;
pub mod gate;
mod keyboard;
pub mod logs;
mod navigate;
mod page;
mod paging;
mod pointer;
mod reach;
mod read;
mod report;
mod resolve;
pub mod scripts;
mod scroll;
mod secret;
mod segments;
mod settle;
mod toggle;
pub mod traffic;
mod turn;
mod typing;
mod upload;
mod wait;

pub use capture::{Framing, Picture};
pub use engine::Engine;
pub use evaluate::MAX_VALUE_BYTES;
pub use navigate::failed as navigation_failed;
pub use page::{Call, Limits, Page};
pub use pointer::{Click, Spot};
pub use read::{Filter, Read};
pub use report::{Ending, Report};
pub use scroll::Direction;
pub use turn::Turn;
pub use typing::Typing;
pub use wait::{Condition, LoadState, TargetState};
