//! Bringing an installation up to this binary, with no hand work.

use anyhow::ensure;
use serde::{Deserialize, Serialize};

use super::{Record, bundle};
use crate::home::{Home, lock_for_change};

/// Which of two builds is the later.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Age {
    release: Vec<u32>,
    /// That of its commit, in Unix seconds.
    time: u64,
}

impl Age {
    pub fn ours() -> Self {
        let release = env!("CARGO_PKG_VERSION").split(['.', '-']).map_while(|part| part.parse().ok()).collect();
        Self { release, time: env!("PILLION_BUILD_TIME").parse().unwrap_or_default() }
    }
}

/// Refreshes the unpacked extension and the native host if an earlier build wrote them. An old server that runs beside a
/// new one therefore changes nothing.
pub fn upgrade(home: &Home) {
    let is_due = || home.install_record().exists() && Record::load(home).is_ok_and(|record| record.build < Age::ours());
    let refresh = || {
        let _lock = lock_for_change(&home.install_record())?;
        let record = Record::load(home)?;
        ensure!(!record.is_damaged, "{} is damaged", home.install_record().display());
        if record.build >= Age::ours() {
            return Ok(());
        }
        bundle::unpack(home)?;
        for folder in record.manifests.iter().filter(|it| bundle::is_ours(home, it)).filter_map(|it| it.parent()) {
            bundle::write_manifest(home, folder)?;
        }
        Record { build: Age::ours(), ..record }.save(home)
    };
    if is_due()
        && let Err(why) = refresh()
    {
        tracing::warn!("The extension could not be brought up to date: {why:#}. Run `pillion install`.");
    }
}
