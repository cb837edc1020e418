//! What `install` puts in the home: the extension, and copies of this binary.

use std::borrow::Cow;
use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use pillion_config::installation::programs::{is_in_node_package, lasting_copy, write_program};
use pillion_config::{Home, host_binary, replace_file};
use pillion_page::scripts::RECORDER_FILES;
use sha2::{Digest, Sha256};

const EXTENSION: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/extension.rs"));
const STAMP: &str = "build.js";
/// The extension's files. The last names this build, and a running extension reloads when that one changes.
fn files() -> impl Iterator<Item = (&'static str, Cow<'static, [u8]>)> {
    let scripts = RECORDER_FILES.map(|(name, script)| (name, script.as_bytes()));
    let embedded = EXTENSION.iter().copied().chain(scripts);
    let all =
        embedded.clone().fold(Sha256::new_with_prefix(env!("PILLION_COMMIT")), |all, (_, it)| all.chain_update(it));
    let stamp = format!("export const BUILD = \"{:x}\";\n", all.finalize());
    let others = embedded.filter(|(name, _)| *name != STAMP).map(|(name, content)| (name, content.into()));
    others.chain([(STAMP, stamp.into_bytes().into())])
}

/// A file of the unpacked extension that is missing, or not this build's.
pub fn stray_file(home: &Home) -> Option<PathBuf> {
    let mut all = files().map(|(name, content)| (home.extension().join(name), content));
    all.find(|(path, content)| !fs::read(path).is_ok_and(|present| present == **content)).map(|(path, _)| path)
}

/// The host is a copy, so that it works when this binary moves, and knows its home by where it is.
pub fn unpack(home: &Home) -> anyhow::Result<()> {
    let exe = std::env::current_exe()?;
    let binary = fs::read(&exe).context("Could not read pillion's own binary")?;
    write_program(&host_binary(home), &binary)?;
    if is_in_node_package(&exe) || lasting_copy(home).exists() {
        write_program(&lasting_copy(home), &binary)?;
    }
    files().try_for_each(|(name, content)| replace_file(&home.extension().join(name), &content))
}

#[cfg(test)]
mod tests {
    use base64::prelude::*;
    use pillion_config::installation::host_manifest::HostManifest;

    use super::*;

    #[test]
    fn the_manifest_agrees_with_the_code() {
        let (_, bytes) = EXTENSION.iter().find(|(name, _)| *name == "manifest.json").unwrap();
        let extension: serde_json::Value = serde_json::from_slice(bytes).unwrap();
        let digest = Sha256::digest(BASE64_STANDARD.decode(extension["key"].as_str().unwrap()).unwrap());
        let id: String =
            digest[..16].iter().flat_map(|byte| [byte >> 4, byte & 15]).map(|half| char::from(b'a' + half)).collect();
        assert_eq!(id, HostManifest::new(&Home::at("/home".as_ref()), &[]).extension_ids()[0]);
        assert_eq!(extension["version"], env!("CARGO_PKG_VERSION"));
    }
}
