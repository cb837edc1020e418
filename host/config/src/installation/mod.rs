//! What `pillion install` has registered with browsers and MCP clients.

pub mod clients;
pub mod entry;
pub mod host_manifest;
pub mod programs;
mod record;
pub mod search;

use serde::{Deserialize, Serialize};

pub use self::clients::McpClient;
pub use self::record::{BrowserFolder, InstallRecord};

/// Which of two builds is the later.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct BuildVersion {
    pub release: Vec<u32>,
    /// That of its commit, in Unix seconds.
    pub time: u64,
}

/// Adds an item unless the list has it already.
pub fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}
