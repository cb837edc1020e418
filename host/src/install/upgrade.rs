//! Bringing an installation up to this binary, with no hand work.

use anyhow::ensure;
use pillion_config::installation::host_manifest;
use pillion_config::{BuildVersion, Home, InstallRecord, lock_for_change};

use super::bundle;

pub fn this_build() -> BuildVersion {
    let release = env!("CARGO_PKG_VERSION").split(['.', '-']).map_while(|part| part.parse().ok()).collect();
    BuildVersion { release, time: env!("PILLION_BUILD_TIME").parse().unwrap_or_default() }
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
        for folder in record.manifests.iter().filter(|it| host_manifest::is_ours(home, it)).filter_map(|it| it.parent())
        {
            host_manifest::write_manifest(home, folder)?;
        }
        record.clients.iter().try_for_each(|written| crate::shell::skill::refresh(written.client))?;
        InstallRecord { build: this_build(), ..record }.save(home)
    };
    if is_due()
        && let Err(why) = refresh()
    {
        tracing::warn!("The extension could not be brought up to date: {why:#}. Run `pillion install`.");
    }
}
