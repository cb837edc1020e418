//! Everything that an agent does on a page, written once for every browser.
//!
//! - An [`Engine`] is the few primitives that a browser protocol supplies for one tab.
//! - A [`Page`] is a tab, with what is remembered of it between calls: its refs, and what the agent last saw.
//! - A [`Turn`] is one call on a page. Its methods are in four folders: `read` finds elements and reports the page, `actions`
//!   gives input, `forms` has the steps of filling a form, and `writes` tells what an action sent.
//! - Before an action gives input, the [`Policy`] judges it as a [`PlannedAction`].
//! - [`Activity`] is what the engine has reported of the tab, and `record` keeps its requests for receipts. `logs` keeps them, and the
//!   console, for an agent that debugs the page.
//!
//! The JavaScript that runs in pages is in `collector` and `watch`, and `client.rs` calls it. The extension runs `recorder`.
//! Nothing here knows CDP, BiDi or MCP.

mod actions;
mod activity;
pub mod client;
mod elements;
mod engine;
mod forms;
mod logs;
pub mod operator;
mod page;
mod page_tools;
mod permit;
pub mod policy;
pub mod read;
mod record;
pub mod scripts;
mod settle;
mod trace;
pub mod traffic;
mod turn;
mod writes;

pub use actions::evaluate::MAX_VALUE_BYTES;
pub use actions::navigate::failed as navigation_failed;
pub use actions::pointer::{Click, Spot};
pub use actions::raw::MAX_RAW_CHARS;
pub use actions::scroll::Direction;
pub use actions::typing::Typing;
pub use actions::wait::{Condition, LoadState, TargetState};
pub use activity::{Activity, Hold, Load, Monitor, Navigation, OpenDialog};
use client::{collector, watch};
pub use elements::{Matching, RememberedElement, Whereabouts};
pub use engine::{Capture, Destination, Engine, FrameId, InputEvent, Location, MouseButton, Point, Recipient, Script};
pub use forms::Sending;
pub use logs::{
    Body, Log, LogFilter, LogMessage, MessageKind, PageLogs, RequestKey, RequestStart, ResponseHead, SOURCE_MARK,
    StackFrame,
};
pub use operator::{Gesture, Operator, View};
pub use page::{Call, Limits, Page};
use page::{Frame, Line};
pub use page_tools::{PageTool, PageToolAnswer};
use permit::Permit;
pub use permit::showing;
pub use policy::{PlannedAction, Policy, Press, Secret};
pub use read::capture::{Framing, Picture};
pub use read::observer::Outline;
pub use read::pdf::PdfFile;
pub use read::report::{Ending, Report};
pub use read::{Filter, Read};
pub use record::{Initiator, Source};
pub use trace::Trace;
pub use traffic::{Need, Traffic};
pub use turn::Turn;
pub use writes::receipt::{Receipt, name_of_request};
