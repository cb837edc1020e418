//! The native host, and the private socket by which clients reach it.

pub mod framing;
pub mod host;
mod profile;
pub mod socket;
