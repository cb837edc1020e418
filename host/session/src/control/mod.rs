//! A server's side of the console. Each MCP server, batch and proxy answers on a socket of its own for its *agent connections*: the
//! slots that it holds, and its places in other browsers.

mod agent;
pub mod consoles;
mod controls;
pub mod messages;
mod socket;

pub use self::agent::{AgentConnection, AgentSource, Notes, TabQuestion, TabSnapshot};
pub use self::socket::{enrol, is_watched, note_progress};
