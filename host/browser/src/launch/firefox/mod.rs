//! The Firefox family: finding, preparing and launching its browsers.

pub mod camoufox;
pub mod launch;
pub mod profile;

use std::path::PathBuf;

use pillion_config::Os;
use pillion_config::browsers::{in_mac_applications, is_snap};

pub fn find() -> Option<PathBuf> {
    let candidates = match Os::HERE {
        Os::Mac => in_mac_applications("Firefox.app/Contents/MacOS/firefox"),
        _ => ["firefox", "firefox-esr"].iter().filter_map(|command| which::which(command).ok()).collect(),
    };
    candidates.into_iter().find(|path| path.is_file() && !is_snap(path, "firefox", "firefox"))
}
