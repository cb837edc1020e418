//! The tools that an agent calls, and flows of them.
//!
//! - In [`calls`] each tool is one type, which holds its arguments. [`calls::parse`] makes a [`calls::ParsedCall`] of a call, and
//!   [`calls::run`] carries it out and gives a [`calls::Reply`].
//! - A [`calls::Action`] is what a tool does on a page. A lone call, `browser_steps` and a batch all run the same actions.
//! - [`forms`] fills a form from a profile.
//! - A [`flow::Flow`] is a file of steps, which a batch runs once for each row. [`following`] keeps it going when its site changes.
//! - `recorder` keeps what the agent has done, [`taught`] reads what the person has recorded, and [`saving`] makes a flow of either.
//!
//! Nothing here serves MCP: the binary does that.

pub mod calls;
pub mod flow;
pub mod following;
pub mod forms;
mod recorder;
pub mod saving;
pub mod taught;
