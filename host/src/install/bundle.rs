//! What `install` puts in the home: the extension, a copy of this binary as the native host, and its manifest.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use pillion_wire::HOST_NAME;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::home::{Home, replace_file};

/// Follows from the `key` in the extension's manifest.
pub const EXTENSION_ID: &str = "gapailidpofejhbdambcocfiljfnmgee";

const EXTENSION: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/extension.rs"));
const STAMP: &str = "build.js";
const HOST_MANIFEST: &str = include_str!("../../../manifests/native-host.json");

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

/// The extension's files. The last names this build, and a running extension reloads when that one changes.
fn files() -> impl Iterator<Item = (&'static str, Cow<'static, [u8]>)> {
    let all =
        EXTENSION.iter().fold(Sha256::new_with_prefix(env!("PILLION_COMMIT")), |all, (_, it)| all.chain_update(it));
    let stamp = format!("export const BUILD = \"{:x}\";\n", all.finalize());
    let others = EXTENSION.iter().filter(|(name, _)| *name != STAMP).map(|&(name, content)| (name, content.into()));
    others.chain([(STAMP, stamp.into_bytes().into())])
}

/// A file of the unpacked extension that is missing, or not this build's.
pub fn stray_file(home: &Home) -> Option<PathBuf> {
    let mut all = files().map(|(name, content)| (home.extension().join(name), content));
    all.find(|(path, content)| !fs::read(path).is_ok_and(|present| present == **content)).map(|(path, _)| path)
}

/// The host is a copy, so that it works when this binary moves, and knows its home by where it is.
pub fn unpack(home: &Home) -> anyhow::Result<()> {
    let (host, binary) =
        (host_binary(home), fs::read(std::env::current_exe()?).context("Could not read pillion's own binary")?);
    // Windows lets a running program be renamed, but not replaced.
    if cfg!(windows) && fs::read(&host).is_ok_and(|old| old != binary) {
        _ = fs::rename(&host, host.with_extension("old"));
    }
    replace_file(&host, &binary)?;
    #[cfg(unix)]
    fs::set_permissions(&host, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    files().try_for_each(|(name, content)| replace_file(&home.extension().join(name), &content))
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
    serde_json::from_slice(&fs::read(manifest).ok()?).ok().filter(|it: &HostManifest| it.path == host_binary(home))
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
    use base64::prelude::*;

    use super::*;

    #[test]
    fn the_manifests_agree_with_the_code() {
        let (_, bytes) = EXTENSION.iter().find(|(name, _)| *name == "manifest.json").unwrap();
        let extension: serde_json::Value = serde_json::from_slice(bytes).unwrap();
        let digest = Sha256::digest(BASE64_STANDARD.decode(extension["key"].as_str().unwrap()).unwrap());
        let id: String =
            digest[..16].iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|half| char::from(b'a' + half)).collect();
        assert_eq!(id, EXTENSION_ID);
        assert_eq!(extension["version"], env!("CARGO_PKG_VERSION"));

        let host: HostManifest = serde_json::from_str(HOST_MANIFEST).unwrap();
        assert_eq!((host.name.as_str(), host.allowed_origins), (HOST_NAME, vec![format!("chrome-extension://{id}/")]));
    }
}
