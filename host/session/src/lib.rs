//! One agent's work, and the rules that it works under.
//!
//! - A [`CallPolicy`] is the policy of one call: it judges each step of an action, and has the person approve it.
//! - A [`Session`] holds one client's connections, each [`AgentTab`], and what outlives a call: open questions
//!   and held writes. In `rules` is the part of its policy that needs no session or tab.
//! - [`grants`] and [`secrets`] are what the person has stored for agents, and [`audit`] records what agents did.
//! - [`control`] answers the console on a socket, and [`http`] has what our loopback servers share.
//! - [`batches`] keeps a record of each batch for other processes to read, and [`desktop`] shows notifications.
//!
//! Nothing here declares or runs a tool.

pub mod audit;
pub mod batches;
pub mod control;
pub mod desktop;
pub mod grants;
pub mod http;
pub mod policy;
mod rules;
pub mod secrets;
mod session;

pub use audit::recent::RecentActivity;
pub use audit::{Intent, LoggedEvent};
pub use control::messages::{AgentProcess, AgentStatus, Args, Ask, ControlKind, State};
pub use control::{AgentConnection, AgentSource, Notes, TabSnapshot};
pub use grants::MAX_USES;
pub use http::{Failure, TOKEN_CHARS};
pub use policy::CallPolicy;
pub use policy::elicitation::Elicitor;
pub use session::{AgentTab, Asked, CALL_TIME, ConnectOptions, Pending, Session};
