//! The links between the browser and a server: manifest, host, extension, socket and versions.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use pillion_browser::routes::extension::{Host, describe, running_hosts};
use pillion_config::browsers::Browser;
use pillion_config::home::Home;
use pillion_config::installation::{EXTENSION_ID, Record, Target, host_manifest};
use serde_json::Value;

use super::{Finding, Walk};
use crate::install::{bundle, shell_word, this_build};

struct Installation<'a> {
    home: &'a Home,
    record: Record,
    hosts: Vec<Host>,
}

/// Whether each profile that has loaded the extension has it switched on.
fn loaded_in(user_data: &Path) -> impl Iterator<Item = bool> {
    let profiles = fs::read_dir(user_data).into_iter().flatten().flatten();
    profiles.flat_map(|profile| ["Preferences", "Secure Preferences"].map(|name| profile.path().join(name))).filter_map(
        |file| {
            let preferences: Value = serde_json::from_slice(&fs::read(file).ok()?).ok()?;
            let ours = preferences["extensions"]["settings"].get(EXTENSION_ID).filter(|it| it.get("path").is_some())?;
            let reasons = &ours["disable_reasons"];
            Some(reasons.as_array().map_or(reasons.as_u64().unwrap_or(0) == 0, Vec::is_empty))
        },
    )
}

impl Installation<'_> {
    /// The command that registers with this target again.
    fn install(&self, target: Option<&Target>) -> String {
        let Some(Target { browser, user_data }) = target.or(self.record.targets.first()) else {
            return "pillion install".into();
        };
        let is_usual = browser
            .zip(pillion_config::browsers::Machine::here().ok())
            .is_some_and(|(it, here)| it.user_data(&here) == *user_data);
        let folder = if is_usual { String::new() } else { format!(" --user-data-dir {}", shell_word(user_data)) };
        format!("pillion install{}{folder}", browser.map(|browser| format!(" --browser {browser}")).unwrap_or_default())
    }

    fn page(&self) -> String {
        self.record.targets.first().and_then(|target| target.browser).unwrap_or(Browser::Chrome).extensions_page()
    }

    /// Its files then differ from ours with good reason.
    fn is_newer(&self) -> bool {
        self.record.build > this_build()
    }

    fn manifest(&self) -> Finding {
        let Record { manifests, targets, is_damaged, .. } = &self.record;
        if *is_damaged {
            return Finding::broken(
                format!("{} is damaged.", self.home.install_record().display()),
                self.install(None),
            );
        }
        match manifests.iter().find(|manifest| !host_manifest::admits_extension(self.home, manifest)) {
            _ if manifests.is_empty() => Finding::broken("pillion is registered with no browser.", "pillion install"),
            Some(manifest) => {
                let fault = if manifest.exists() { "is damaged, or names another home's host" } else { "is missing" };
                let target = targets.iter().find(|target| manifest.starts_with(&target.user_data));
                Finding::broken(format!("{} {fault}.", manifest.display()), self.install(target))
            }
            None => Finding::ok(manifests.iter().map(|it| it.display().to_string()).collect::<Vec<_>>().join(", ")),
        }
    }

    async fn host(&self) -> Finding {
        let path = host_manifest::host_binary(self.home);
        let ours = std::env::current_exe().and_then(fs::read).ok();
        let starts = async || tokio::process::Command::new(&path).arg("--version").stdin(Stdio::null()).output().await;
        let fault = match fs::read(&path) {
            Err(_) => "is missing".into(),
            Ok(bytes) if !self.is_newer() && Some(&bytes) != ours.as_ref() => "is not a copy of this pillion".into(),
            Ok(_) => match starts().await {
                Ok(output) if output.status.success() => return Finding::ok(path.display().to_string()),
                Ok(output) => format!("fails with {}", output.status),
                Err(why) => format!("does not start ({why}). A disk that is mounted noexec cannot hold PILLION_HOME"),
            },
        };
        Finding::broken(format!("{} {fault}.", path.display()), self.install(None))
    }

    fn extension(&self) -> Finding {
        let (folder, page) = (self.home.extension(), self.page());
        let states: Vec<_> = self.record.targets.iter().flat_map(|target| loaded_in(&target.user_data)).collect();
        match bundle::stray_file(self.home).filter(|_| !self.is_newer()) {
            Some(file) => Finding::broken(format!("{} is missing or changed.", file.display()), self.install(None)),
            None if !self.hosts.is_empty() || states.contains(&true) => Finding::ok(folder.display().to_string()),
            None if states.is_empty() => Finding::broken(
                "No browser profile has loaded the extension.",
                format!("open {page}, switch on Developer mode, press Load unpacked and choose {}", folder.display()),
            ),
            None => Finding::broken(
                "The extension is switched off.",
                format!("open {page}, and switch on Developer mode and pillion"),
            ),
        }
    }

    fn socket(&self) -> Finding {
        let names: Vec<_> = self.hosts.iter().map(|host| describe(&host.greeting.profile)).collect();
        if !names.is_empty() {
            return Finding::ok(names.join("; "));
        }
        let is_running = |target: &Target| pillion_browser::slots::singleton::owner(&target.user_data).is_some();
        match self.record.targets.iter().any(is_running) {
            true => Finding::broken(
                format!(
                    "The browser runs, but no native host listens in {}. The extension's popup says why.",
                    self.home.run().display()
                ),
                format!("open {}, and press pillion's reload button", self.page()),
            ),
            false => Finding::broken("No browser with the extension is running.", "start your browser"),
        }
    }

    fn versions(&self) -> Finding {
        match self.hosts.iter().find_map(Host::mismatch) {
            Some(why) if self.is_newer() => {
                Finding::broken(why.message, "run the newer pillion that installed the extension")
            }
            Some(why) => {
                Finding::broken(why.message, format!("open {}, and press pillion's reload button", self.page()))
            }
            None => Finding::ok(format!("All speak protocol {}.", pillion_wire::PROTOCOL)),
        }
    }
}

/// Goes as far as the first broken link. Returns whether there was none.
pub async fn walk(walk: &mut Walk, home: &Home) -> bool {
    let record = match Record::load(home) {
        Ok(record) => record,
        Err(why) => return walk.add(Finding::broken(why.to_string(), "run the newer pillion")),
    };
    let it = Installation { home, record, hosts: running_hosts(home).await };
    walk.add(it.manifest())
        && walk.add(it.host().await)
        && walk.add(it.extension())
        && walk.add(it.socket())
        && walk.add(it.versions())
}
