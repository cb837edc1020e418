//! The demo's own native host. On Windows, and for Brave on macOS, a browser looks for hosts in one place whatever its
//! profile. So the demo's host has a name of its own, and a real installation beside it is never touched.

use pillion_config::installation::host_manifest::HostManifest;
use pillion_config::{BrowserFolder, Home, InstallRecord, Machine, replace_file};
use pillion_wire::HOST_NAME;

use crate::install::browsers::place_manifest;
use crate::install::{bundle, this_build, withdraw};

/// It is withdrawn when dropped.
pub struct Registration {
    home: Home,
    record: InstallRecord,
}

impl Registration {
    pub fn new(home: &Home, machine: &Machine, target: &BrowserFolder) -> anyhow::Result<Self> {
        let mut manifest = HostManifest::new(home, &[]);
        manifest.name = format!("{HOST_NAME}.demo_{}", std::process::id());
        bundle::unpack(home)?;
        let script = format!("globalThis.demoHost = \"{}\";\n", manifest.name);
        replace_file(&home.extension().join("demo.js"), script.as_bytes())?;
        let record = InstallRecord { build: this_build(), ..InstallRecord::load(home)? };
        let mut registration = Self { home: home.clone(), record };
        place_manifest(home, machine, &manifest, target, &mut registration.record)?;
        registration.record.save(home)?;
        Ok(registration)
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        if let Err(why) = withdraw(&self.home, &self.record) {
            eprintln!("Note: the demo's native host is still registered, which is harmless. {why:#}.");
        }
    }
}
