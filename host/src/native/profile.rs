//! Names the browser profile that a host serves. An extension cannot learn its profile's name, but the id that it
//! has stored shows up in that profile's folder.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use pillion_config::home::Home;
use pillion_config::installation::{EXTENSION_ID, Record};
use pillion_wire::native::Profile;
use serde::Deserialize;

#[derive(Deserialize)]
struct LocalState {
    profile: Profiles,
}

#[derive(Deserialize)]
struct Profiles {
    info_cache: HashMap<String, Info>,
}

#[derive(Deserialize)]
struct Info {
    name: String,
}

fn entries(folder: &Path) -> impl Iterator<Item = fs::DirEntry> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten()
}

/// The folder and the display name of the profile in `user_data` whose storage holds `id`.
fn names_in(user_data: &Path, id: &str) -> Option<Vec<String>> {
    let holds_id =
        |file: fs::DirEntry| fs::read(file.path()).is_ok_and(|bytes| String::from_utf8_lossy(&bytes).contains(id));
    let profile = entries(user_data)
        .find(|profile| entries(&profile.path().join("Local Extension Settings").join(EXTENSION_ID)).any(holds_id))?;
    let folder = profile.file_name().to_string_lossy().into_owned();
    let state = fs::read(user_data.join("Local State"))
        .ok()
        .and_then(|bytes| serde_json::from_slice::<LocalState>(&bytes).ok());
    let shown = state.and_then(|mut state| state.profile.info_cache.remove(&folder)).map(|info| info.name);
    Some(shown.into_iter().chain([folder]).collect())
}

pub fn identify(home: &Home, id: String, brand: String) -> Profile {
    let targets = Record::load(home).map(|record| record.targets).unwrap_or_default();
    let found = targets
        .iter()
        .filter(|_| !id.is_empty())
        .find_map(|target| Some((target.browser, names_in(&target.user_data, &id)?)));
    let (browser, names) = found.unwrap_or_default();
    Profile { id, browser: browser.map_or(brand, |browser| browser.to_string()), names }
}
