//! The Firefox family: finding, preparing and launching its browsers.

pub mod camoufox;
pub mod launch;
pub mod profile;

use std::path::PathBuf;

use pillion_config::browsers::{Os, is_snap};
use pillion_config::firefox_kind::Firefox;

pub fn executable(kind: Firefox) -> Option<PathBuf> {
    let candidates: Vec<PathBuf> = match (kind, Os::HERE) {
        (Firefox::Camoufox, _) => return camoufox::find(),
        (_, Os::Mac) => {
            let roots = [Some("/".into()), std::env::home_dir()].into_iter().flatten();
            roots.map(|root: PathBuf| root.join("Applications/Firefox.app/Contents/MacOS/firefox")).collect()
        }
        _ => ["firefox", "firefox-esr"].iter().filter_map(|command| which::which(command).ok()).collect(),
    };
    candidates.into_iter().find(|path| path.is_file() && !is_snap(path, "firefox", "firefox"))
}
