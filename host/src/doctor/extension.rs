//! The links between the browser and a server: manifest, host, extension, socket and versions.

use std::fs;
use std::path::Path;
use std::process::Stdio;

use pillion_browser::Host;
use pillion_browser::routes::extension::{describe, running_hosts};
use pillion_config::home::entries;
use pillion_config::installation::host_manifest;
use pillion_config::system::closed_folder;
use pillion_config::{Browser, BrowserFolder, Home, InstallRecord, read_json};
use pillion_model::Message;
use serde_json::Value;

use super::{Finding, Walk};
use crate::install::{bundle, registry, shell_word, this_build};

struct Installation<'a> {
    home: &'a Home,
    record: InstallRecord,
    hosts: Vec<Host>,
}

/// Whether each profile that has loaded the extension has it switched on.
fn loaded_in(user_data: &Path, id: &str) -> impl Iterator<Item = bool> {
    let files = entries(user_data).flat_map(|profile| ["Preferences", "Secure Preferences"].map(|it| profile.join(it)));
    files.filter_map(move |file| {
        let preferences: Value = read_json(&file)?;
        let ours = preferences["extensions"]["settings"].get(id).filter(|it| it.get("path").is_some())?;
        let reasons = &ours["disable_reasons"];
        Some(reasons.as_array().map_or(reasons.as_u64().unwrap_or(0) == 0, Vec::is_empty))
    })
}

impl Installation<'_> {
    /// The command that registers with this target again.
    fn install(&self, target: Option<&BrowserFolder>) -> String {
        let Some(target @ BrowserFolder { browser, user_data }) = target.or(self.record.targets.first()) else {
            return "pillion install".into();
        };
        let is_usual = BrowserFolder::usual().contains(target);
        let folder = if is_usual { String::new() } else { format!(" --user-data-dir {}", shell_word(user_data)) };
        format!("pillion install{}{folder}", browser.map(|browser| format!(" --browser {browser}")).unwrap_or_default())
    }

    fn page(&self) -> String {
        self.record.targets.first().and_then(|target| target.browser).unwrap_or(Browser::Chrome).extensions_page()
    }

    /// Whether a newer pillion has installed it. Its files then rightly differ from ours.
    fn is_newer(&self) -> bool {
        self.record.build > this_build()
    }

    fn manifest(&self) -> Finding {
        let InstallRecord { manifests, registry_keys, targets, is_damaged, .. } = &self.record;
        if *is_damaged {
            let file = self.home.install_record();
            return Finding::broken(format!("{} is damaged.", file.display()), self.install(None));
        }
        let is_set = |key: &&String| registry::get(key).is_some_and(|named| manifests.contains(&named));
        if let Some(key) = registry_keys.iter().find(|key| !is_set(key)) {
            let detail = format!(r"The registry's key HKCU\{key} is missing, or names another home's host.");
            return Finding::broken(detail, self.install(None));
        }
        let wanted = self.record.host_manifest(self.home);
        match manifests.iter().find(|manifest| !wanted.is_in(manifest)) {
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
        let (manifest, mut states) = (self.record.host_manifest(self.home), Vec::new());
        for id in manifest.extension_ids() {
            states.extend(self.record.targets.iter().flat_map(|target| loaded_in(&target.user_data, id)));
        }
        let closed = self.record.targets.iter().find_map(|target| closed_folder(&target.user_data));
        let load =
            format!("open {page}, switch on Developer mode, press Load unpacked and choose {}", folder.display());
        match bundle::stray_file(self.home) {
            Some(file) if !self.is_newer() => {
                Finding::broken(format!("{} is missing or changed.", file.display()), self.install(None))
            }
            _ if !self.hosts.is_empty() || states.contains(&true) => Finding::ok(folder.display().to_string()),
            _ if closed.is_some() => Finding::note(
                Message::from("It cannot be told whether the extension is loaded.").and(closed.unwrap_or_default()),
                format!("unless it is, {load}"),
            ),
            _ if states.is_empty() => Finding::broken("No browser profile has loaded the extension.", load),
            _ => Finding::broken(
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
        let is_running = |target: &BrowserFolder| pillion_browser::slots::singleton::owner(&target.user_data).is_some();
        if !self.record.targets.iter().any(is_running) {
            // On Windows, and in a closed folder, a running browser cannot be seen.
            let detail =
                "No browser with the extension is running. If yours is, the extension's popup says what is wrong.";
            return Finding::broken(detail, "start your browser");
        }
        let folder = self.home.run();
        let detail = format!("The browser runs, but no native host listens in {}.", folder.display());
        Finding::broken(format!("{detail} The extension's popup says why."), self.reload())
    }

    fn reload(&self) -> String {
        format!("open {}, and press pillion's reload button", self.page())
    }

    fn versions(&self) -> Finding {
        match self.hosts.iter().find_map(Host::mismatch) {
            Some(why) if self.is_newer() => {
                Finding::broken(why.message, "run the newer pillion that installed the extension")
            }
            Some(why) => Finding::broken(why.message, self.reload()),
            None => Finding::ok(format!("All speak protocol {}.", pillion_wire::PROTOCOL)),
        }
    }
}

/// Goes as far as the first broken link. Returns whether there was none.
pub async fn walk(walk: &mut Walk, home: &Home) -> bool {
    let record = match InstallRecord::load(home) {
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
