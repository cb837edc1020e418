//! Names the browser profile that a host serves. An extension cannot learn its profile's name, but the id that it
//! has stored shows up in that profile's folder.

use std::fs;
use std::path::{Path, PathBuf};

use pillion_config::home::entries;
use pillion_config::{Home, InstallRecord, read_json};
use pillion_wire::BrowserProfile;
use serde_json::Value;

/// The folder and the display name of the profile in `user_data` whose storage holds `id`.
fn names_in(user_data: &Path, extension_ids: &[&str], id: &str) -> Option<Vec<String>> {
    let holds_id = |file: PathBuf| fs::read(file).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(id));
    let has_stored = |profile: &PathBuf| {
        let storage = profile.join("Local Extension Settings");
        extension_ids.iter().flat_map(|extension| entries(&storage.join(extension))).any(holds_id)
    };
    let profile = entries(user_data).find(has_stored)?;
    let folder = profile.file_name()?.to_string_lossy().into_owned();
    let state: Value = read_json(&user_data.join("Local State")).unwrap_or_default();
    let shown = state["profile"]["info_cache"][&folder]["name"].as_str().map(String::from);
    Some(shown.into_iter().chain([folder]).collect())
}

pub fn identify(home: &Home, id: String, brand: String) -> BrowserProfile {
    let record = InstallRecord::load(home).unwrap_or_default();
    let (manifest, mut targets) = (record.host_manifest(home), record.targets.iter().filter(|_| !id.is_empty()));
    let found =
        targets.find_map(|target| Some((target.browser, names_in(&target.user_data, &manifest.extension_ids(), &id)?)));
    let (browser, names) = found.unwrap_or_default();
    BrowserProfile { id, browser: browser.map_or(brand, |browser| browser.to_string()), names }
}
