//! Finding what is registered from a home whose `install.json` is damaged or missing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::clients::ClientEntry;
use super::{BrowserFolder, InstallRecord, McpClient, add, host_manifest};
use crate::{Home, HostPlace, Machine, Settings};

/// The objects of this shape that are still whole in a damaged text.
fn whole_objects<T: DeserializeOwned>(text: &str) -> Vec<T> {
    let parse = |at: usize| serde_json::Deserializer::from_str(&text[at..]).into_iter().next()?.ok();
    text.match_indices('{').filter_map(|(at, _)| parse(at)).collect()
}

/// The paths in a damaged text. The last may be cut short.
fn paths_in(text: &str) -> Vec<PathBuf> {
    let paths = text.split(['"', '\0']).map(|piece| PathBuf::from(piece.replace(r"\\", r"\")));
    paths.filter(|path| path.is_absolute()).collect()
}

/// The folders in which a browser may have been registered.
fn possible_targets(home: &Home, text: &str) -> Vec<BrowserFolder> {
    let mut targets: Vec<BrowserFolder> = whole_objects(text);
    targets.extend(BrowserFolder::usual());
    let mut paths = paths_in(text);
    paths.extend(Settings::load(home).ok().and_then(|settings| settings.source_profile));
    let folders: BTreeSet<&Path> = paths.iter().flat_map(|path| path.ancestors()).collect();
    for folder in folders {
        if host_manifest::manifest_in(&folder.join("NativeMessagingHosts")).exists()
            && targets.iter().all(|target| target.user_data != folder)
        {
            targets.push(BrowserFolder { browser: None, user_data: folder.into() });
        }
    }
    targets
}

fn add_registrations(record: &mut InstallRecord, home: &Home, machine: &Machine, text: &str) {
    for target in possible_targets(home, text) {
        for place in target.likely_browser().host_places(machine, &target.user_data, pillion_wire::HOST_NAME) {
            let (manifest, key) = match place {
                HostPlace::Folder(folder) => (host_manifest::manifest_in(&folder), None),
                HostPlace::Registry(key) => (host_manifest::manifest_in(&home.host()), Some(key)),
            };
            // A damaged manifest names no home, and works for none.
            let is_ours = host_manifest::is_ours(home, &manifest)
                || host_manifest::is_damaged(&manifest) && has_unpacked_files(home);
            if !is_ours {
                continue;
            }
            if manifest.starts_with(&target.user_data) {
                add(&mut record.targets, target.clone());
            }
            add(&mut record.manifests, manifest);
            if let Some(key) = key {
                add(&mut record.registry_keys, key);
            }
        }
    }
}

/// The clients' files whose entry starts pillion on this home, or that cannot be read and name pillion.
pub fn client_entries(home: &Home, text: &str) -> Vec<ClientEntry> {
    let (mut found, paths) = (whole_objects::<ClientEntry>(text), paths_in(text));
    for client in McpClient::all() {
        let Ok(usual) = client.file() else { continue };
        let named = paths.iter().filter(|path| path.file_name() == usual.file_name());
        for file in named.chain([&usual]) {
            let written = ClientEntry { client, file: file.clone(), created: false, adopted: false };
            if found.iter().all(|other| other.file != *file) && written.may_serve(home) {
                found.push(written);
            }
        }
    }
    found
}

/// Looks in the usual places, and in those that `text`, the rest of the record, still names.
pub fn search(home: &Home, text: &str) -> InstallRecord {
    let mut record = InstallRecord::default();
    if let Ok(machine) = Machine::here() {
        add_registrations(&mut record, home, &machine, text);
    }
    // Where `install` has left no trace, a client's entry is the user's own work.
    if !record.manifests.is_empty() || has_unpacked_files(home) {
        record.clients = client_entries(home, text);
    }
    record
}

/// Whether the home itself shows that `install` has run.
pub fn has_unpacked_files(home: &Home) -> bool {
    home.install_record().exists() || host_manifest::host_binary(home).exists()
}
