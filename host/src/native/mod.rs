//! The native host, which the browser starts for the extension.

pub mod host;
mod profile;
