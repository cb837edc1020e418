//! Bringing an installation up to this binary, with no hand work.

use std::path::PathBuf;

use anyhow::ensure;
use pillion_config::installation::host_manifest;
use pillion_config::{BuildVersion, Home, InstallRecord, lock_for_change};

use super::bundle;

pub fn this_build() -> BuildVersion {
    let release = env!("CARGO_PKG_VERSION").split(['.', '-']).map_while(|part| part.parse().ok()).collect();
    BuildVersion { release, time: env!("PILLION_BUILD_TIME").parse().unwrap_or_default() }
}

/// Rewrites the recorded manifests that still name this home's host.
pub fn renew_manifests(home: &Home, record: &InstallRecord) -> anyhow::Result<()> {
    let (manifest, ours) = (record.host_manifest(home), |file: &&PathBuf| host_manifest::is_ours(home, file));
    let mut folders = record.manifests.iter().filter(ours).filter_map(|file| file.parent());
    folders.try_for_each(|folder| manifest.write_into(folder).map(drop))
}

/// Refreshes the unpacked extension and the native host if an earlier build wrote them. An old server that runs beside a
/// new one therefore changes nothing.
pub fn upgrade(home: &Home) {
    let is_due =
        || home.install_record().exists() && InstallRecord::load(home).is_ok_and(|record| record.build < this_build());
    let refresh = || {
        let _lock = lock_for_change(&home.install_record())?;
        let record = InstallRecord::load(home)?;
        ensure!(!record.is_damaged, "{} is damaged", home.install_record().display());
        if record.build >= this_build() {
            return Ok(());
        }
        bundle::unpack(home)?;
        renew_manifests(home, &record)?;
        record.clients.iter().try_for_each(|written| crate::shell::skill::refresh(written.client))?;
        InstallRecord { build: this_build(), ..record }.save(home)
    };
    if is_due()
        && let Err(why) = refresh()
    {
        tracing::warn!("The extension could not be brought up to date: {why:#}. Run `pillion install`.");
    }
}
