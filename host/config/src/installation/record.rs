//! `install.json`: what `install` has registered, so that `uninstall` can undo it.

use std::io::ErrorKind;
use std::path::PathBuf;

use anyhow::{Context, ensure};
use serde::{Deserialize, Serialize};

use super::BuildVersion;
use super::clients::ClientEntry;
use super::host_manifest::HostManifest;
use super::search::search;
use crate::home::set_aside;
use crate::{Browser, Home, Machine, replace_file};

const FORMAT: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct InstallRecord {
    pub version: u32,
    /// That of the unpacked extension and the native host.
    pub build: BuildVersion,
    pub manifests: Vec<PathBuf>,
    pub registry_keys: Vec<String>,
    pub targets: Vec<BrowserFolder>,
    pub clients: Vec<ClientEntry>,
    /// Those of `--extension-id`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub extension_ids: Vec<String>,
    /// The file could not be read, and these lists hold what a search has found.
    #[serde(skip)]
    pub is_damaged: bool,
}

/// One user-data folder of one browser.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct BrowserFolder {
    /// Unknown for a folder that the user named without its browser.
    pub browser: Option<Browser>,
    pub user_data: PathBuf,
}

impl BrowserFolder {
    /// Each browser on its usual folder.
    pub fn usual() -> Vec<Self> {
        let Ok(machine) = Machine::here() else { return Vec::new() };
        Browser::all().map(|browser| Self { browser: Some(browser), user_data: browser.user_data(&machine) }).collect()
    }

    /// An unknown browser is taken for Chrome.
    pub fn likely_browser(&self) -> Browser {
        self.browser.unwrap_or(Browser::Chrome)
    }
}

impl InstallRecord {
    /// A missing record reads as empty. One of a later format is left alone.
    pub fn load(home: &Home) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct FormatVersion {
            version: u32,
        }
        let path = home.install_record();
        let bytes = match std::fs::read(&path) {
            Err(why) if why.kind() == ErrorKind::NotFound => return Ok(Self { version: FORMAT, ..Self::default() }),
            bytes => bytes.unwrap_or_default(),
        };
        let text = String::from_utf8_lossy(&bytes);
        let text = text.trim_start_matches('\u{FEFF}');
        let version = serde_json::from_str(text).map_or(0, |FormatVersion { version }| version);
        ensure!(version <= FORMAT, "{} was written by a newer pillion. Use that one.", path.display());
        match serde_json::from_str::<Self>(text) {
            // `install` writes no record without a manifest.
            Ok(record) if !record.manifests.is_empty() => Ok(Self { version: FORMAT, ..record }),
            _ => Ok(Self { version: FORMAT, is_damaged: true, ..search(home, text) }),
        }
    }

    /// As [`Self::load`], but a missing record is made again from what a search finds.
    pub fn load_or_search(home: &Home) -> anyhow::Result<Self> {
        if home.install_record().exists() { Self::load(home) } else { Ok(Self { version: FORMAT, ..search(home, "") }) }
    }

    /// What each of its manifests should say.
    pub fn host_manifest(&self, home: &Home) -> HostManifest {
        HostManifest::new(home, &self.extension_ids)
    }

    /// A damaged file is kept beside the new one.
    pub fn save(&mut self, home: &Home) -> anyhow::Result<()> {
        let path = home.install_record();
        if std::mem::take(&mut self.is_damaged) {
            let copy = set_aside(&path).with_context(|| format!("{} is damaged. Move it away", path.display()))?;
            eprintln!(
                "Note: {} was damaged, and is kept as {}. The new one lists the registrations that could be found. Run \
                 `pillion install --user-data-dir DIR` again for any browser that you start on a folder of its own.",
                path.display(),
                copy.display()
            );
        }
        replace_file(&path, &serde_json::to_vec_pretty(self)?)
    }
}
