//! The manifest by which a browser finds and starts the native host.

use std::fs;
use std::path::{Path, PathBuf};

use pillion_wire::HOST_NAME;
use serde::{Deserialize, Serialize};

use crate::{Home, read_json, replace_file};

/// Follows from the `key` in the extension's manifest.
pub const EXTENSION_ID: &str = "gapailidpofejhbdambcocfiljfnmgee";

const HOST_MANIFEST: &str = include_str!("../../../../manifests/native-host.json");

#[derive(Serialize, Deserialize)]
struct HostManifest {
    name: String,
    description: String,
    path: PathBuf,
    r#type: String,
    allowed_origins: Vec<String>,
}

pub fn host_binary(home: &Home) -> PathBuf {
    home.host().join(format!("pillion-host{}", std::env::consts::EXE_SUFFIX))
}

pub fn manifest_in(folder: &Path) -> PathBuf {
    folder.join(format!("{HOST_NAME}.json"))
}

/// Writes the native host's manifest into `folder`, and returns its path.
pub fn write_manifest(home: &Home, folder: &Path) -> anyhow::Result<PathBuf> {
    let manifest = HostManifest { path: host_binary(home), ..serde_json::from_str(HOST_MANIFEST)? };
    let path = manifest_in(folder);
    replace_file(&path, &serde_json::to_vec_pretty(&manifest)?)?;
    Ok(path)
}

fn read_ours(home: &Home, manifest: &Path) -> Option<HostManifest> {
    read_json(manifest).filter(|it: &HostManifest| it.path == host_binary(home))
}

/// Whether a manifest still names this home's host. An install from another home may have replaced it.
pub fn is_ours(home: &Home, manifest: &Path) -> bool {
    read_ours(home, manifest).is_some()
}

/// Whether there is a file that names no host at all.
pub fn is_damaged(manifest: &Path) -> bool {
    let Ok(bytes) = fs::read(manifest) else { return false };
    !serde_json::from_slice::<serde_json::Value>(&bytes).is_ok_and(|json| json["path"].is_string())
}

/// Whether a browser would start this home's host for our extension by this manifest.
pub fn admits_extension(home: &Home, manifest: &Path) -> bool {
    let origin = format!("chrome-extension://{EXTENSION_ID}/");
    read_ours(home, manifest)
        .is_some_and(|it| it.name == HOST_NAME && it.r#type == "stdio" && it.allowed_origins.contains(&origin))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_manifest_agrees_with_the_code() {
        let host: HostManifest = serde_json::from_str(HOST_MANIFEST).unwrap();
        assert_eq!(
            (host.name.as_str(), host.allowed_origins),
            (HOST_NAME, vec![format!("chrome-extension://{EXTENSION_ID}/")])
        );
    }
}
