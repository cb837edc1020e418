//! One agent's work, and the rules that it works under.
//!
//! - A [`session::Session`] holds one client's connections and each [`session::Tab`].
//! - A [`policy::CallPolicy`] is the policy of one call. It asks the person, and decides on each held write.
//! - [`grants`] and [`secrets`] are what the person has stored for agents, and [`audit`] records what agents did.
//! - [`control`] answers the console on a socket, and [`http`] has what our loopback servers share.
//!
//! Nothing here knows any tool.

pub mod audit;
pub mod control;
pub mod grants;
pub mod http;
pub mod policy;
pub mod secrets;
pub mod session;
