//! One agent's work, and the rules that it works under.
//!
//! - A [`policy::CallPolicy`] is the policy of one call: it judges each step of an action, and has the person approve it.
//! - A [`session::Session`] holds one client's connections, each [`session::Tab`], and what outlives a call: open questions
//!   and held writes. In [`rules`] is the part of its policy that needs no session or tab.
//! - [`grants`] and [`secrets`] are what the person has stored for agents, and [`audit`] records what agents did.
//! - [`control`] answers the console on a socket, and [`http`] has what our loopback servers share.
//!
//! Nothing here knows any tool.

pub mod audit;
pub mod control;
pub mod grants;
pub mod http;
pub mod policy;
pub mod rules;
pub mod secrets;
pub mod session;
