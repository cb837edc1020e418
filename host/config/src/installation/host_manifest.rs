//! The manifest by which a browser finds and starts the native host.

use std::fs;
use std::path::{Path, PathBuf};

use pillion_wire::HOST_NAME;
use serde::{Deserialize, Serialize};

use crate::{Home, read_json, replace_file};

/// It admits the unpacked extension, and after that those of the stores.
const RELEASED: &str = include_str!("../../../../manifests/native-host.json");
const SCHEME: &str = "chrome-extension://";

#[derive(Serialize, Deserialize)]
pub struct HostManifest {
    pub name: String,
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

impl HostManifest {
    /// For this home's host. It also admits the extensions with `more_ids`.
    pub fn new(home: &Home, more_ids: &[String]) -> Self {
        let released = serde_json::from_str(RELEASED).expect("a test reads this file");
        let mut manifest = Self { path: host_binary(home), ..released };
        for id in more_ids {
            super::add(&mut manifest.allowed_origins, format!("{SCHEME}{id}/"));
        }
        manifest
    }

    /// The first is that of the unpacked extension, and follows from the `key` in its manifest.
    pub fn extension_ids(&self) -> Vec<&str> {
        self.allowed_origins.iter().map(|origin| origin.trim_start_matches(SCHEME).trim_end_matches('/')).collect()
    }

    /// Returns the file.
    pub fn write_into(&self, folder: &Path) -> anyhow::Result<PathBuf> {
        let path = folder.join(format!("{}.json", self.name));
        replace_file(&path, &serde_json::to_vec_pretty(self)?)?;
        Ok(path)
    }

    /// Whether a browser that reads this file would start the same host, for each of the same extensions.
    pub fn is_in(&self, file: &Path) -> bool {
        read_json(file).is_some_and(|found: Self| {
            (&found.name, &found.path, &found.r#type) == (&self.name, &self.path, &self.r#type)
                && self.allowed_origins.iter().all(|origin| found.allowed_origins.contains(origin))
        })
    }
}

/// Whether a manifest still names this home's host. An install from another home may have replaced it.
pub fn is_ours(home: &Home, manifest: &Path) -> bool {
    read_json(manifest).is_some_and(|it: HostManifest| it.path == host_binary(home))
}

/// Whether there is a file that names no host at all.
pub fn is_damaged(manifest: &Path) -> bool {
    let Ok(bytes) = fs::read(manifest) else { return false };
    !serde_json::from_slice::<serde_json::Value>(&bytes).is_ok_and(|json| json["path"].is_string())
}

/// Checks an id from the command line.
pub fn extension_id(text: &str) -> Result<String, &'static str> {
    let is_id = text.len() == 32 && text.bytes().all(|letter| (b'a'..=b'p').contains(&letter));
    is_id.then(|| text.into()).ok_or("an extension's id has 32 letters from a to p, as the extensions page shows it")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_released_manifest_agrees_with_the_code() {
        let manifest = HostManifest::new(&Home::at(Path::new("/home")), &[]);
        assert_eq!(manifest.name, HOST_NAME);
        for (id, origin) in manifest.extension_ids().into_iter().zip(&manifest.allowed_origins) {
            assert_eq!(*origin, format!("{SCHEME}{}/", extension_id(id).unwrap()));
        }
    }
}
