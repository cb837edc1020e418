//! Names the browser profile that a host serves. An extension cannot learn its profile's name, but the id that it
//! has stored shows up in that profile's folder.

use std::fs;
use std::path::{Path, PathBuf};

use pillion_config::home::entries;
use pillion_config::{EXTENSION_ID, Home, InstallRecord, read_json};
use pillion_wire::BrowserProfile;
use serde_json::Value;

/// The folder and the display name of the profile in `user_data` whose storage holds `id`.
fn names_in(user_data: &Path, id: &str) -> Option<Vec<String>> {
    let holds_id = |file: PathBuf| fs::read(file).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(id));
    let profile = entries(user_data)
        .find(|profile| entries(&profile.join("Local Extension Settings").join(EXTENSION_ID)).any(holds_id))?;
    let folder = profile.file_name()?.to_string_lossy().into_owned();
    let state: Value = read_json(&user_data.join("Local State")).unwrap_or_default();
    let shown = state["profile"]["info_cache"][&folder]["name"].as_str().map(String::from);
    Some(shown.into_iter().chain([folder]).collect())
}

pub fn identify(home: &Home, id: String, brand: String) -> BrowserProfile {
    let targets = if id.is_empty() { Vec::new() } else { InstallRecord::load(home).unwrap_or_default().targets };
    let found = targets.iter().find_map(|target| Some((target.browser, names_in(&target.user_data, &id)?)));
    let (browser, names) = found.unwrap_or_default();
    BrowserProfile { id, browser: browser.map_or(brand, |browser| browser.to_string()), names }
}
