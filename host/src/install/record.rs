//! `install.json`: what `install` has registered, so that `uninstall` can undo it.

use std::path::PathBuf;

use anyhow::ensure;
use serde::{Deserialize, Serialize};

use super::Age;
use super::clients::Written;
use crate::browsers::Browser;
use crate::home::{Home, replace_file};

const FORMAT: u32 = 1;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    pub(super) version: u32,
    /// That of the unpacked extension and the native host.
    pub build: Age,
    pub manifests: Vec<PathBuf>,
    pub registry_keys: Vec<String>,
    pub targets: Vec<Target>,
    pub(super) clients: Vec<Written>,
}

/// One user-data folder of one browser.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Target {
    /// Unknown for a folder that the user named without its browser.
    pub browser: Option<Browser>,
    pub user_data: PathBuf,
}

impl Record {
    /// A damaged record reads as empty, so that `install` can mend it. One of a later format is left alone.
    pub fn load(home: &Home) -> anyhow::Result<Self> {
        let bytes = std::fs::read(home.install_record()).unwrap_or_default();
        let record: Self = serde_json::from_slice(&bytes).unwrap_or_default();
        ensure!(
            record.version <= FORMAT,
            "{} was written by a newer pillion. Use that one.",
            home.install_record().display()
        );
        Ok(Self { version: FORMAT, ..record })
    }

    pub fn save(&self, home: &Home) -> anyhow::Result<()> {
        replace_file(&home.install_record(), &serde_json::to_vec_pretty(self)?)
    }
}
