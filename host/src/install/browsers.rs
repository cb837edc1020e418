//! Finding the person's browsers, and telling each where the native host is.

use std::io::{self, ErrorKind};
use std::path::PathBuf;

use anyhow::{anyhow, ensure};
use pillion_config::installation::add;
use pillion_config::installation::host_manifest::HostManifest;
use pillion_config::{Browser, BrowserFolder, Home, HostPlace, InstallRecord, Machine, user_home};

use super::{bundle, registry, this_build, wsl};

/// The browser that the options name, or else all that are found.
pub fn choose(
    machine: &Machine,
    browser: Option<Browser>,
    folder: Option<PathBuf>,
) -> anyhow::Result<Vec<BrowserFolder>> {
    let usual = |browser: Browser| BrowserFolder { browser: Some(browser), user_data: browser.user_data(machine) };
    Ok(match (browser, folder) {
        (_, Some(folder)) => {
            ensure!(!folder.is_file(), "{} is a file. --user-data-dir takes the browser's folder.", folder.display());
            if !folder.exists() {
                eprintln!(
                    "Note: {} did not exist. Start the browser with exactly this --user-data-dir.",
                    folder.display()
                );
            }
            vec![BrowserFolder { browser, user_data: std::path::absolute(folder)? }]
        }
        (Some(browser), None) => vec![usual(browser)],
        // Other programs leave an otherwise empty folder when they register their own hosts.
        (None, None) => {
            Browser::all().filter(|it| it.executable().is_some() || it.is_used(machine)).map(usual).collect()
        }
    })
}

/// What keeps browsers on this machine from reaching pillion.
pub fn limits() -> anyhow::Result<Vec<String>> {
    let home = user_home()?;
    let confined = Browser::all().filter_map(|browser| {
        let sandbox = browser.confinement(&home)?;
        Some(format!("The {sandbox} of {browser} is confined and cannot start pillion. Install the browser from its maker's own package."))
    });
    Ok(confined.chain(wsl::is_here().then_some(wsl::LIMIT.into())).collect())
}

/// Adds the cure, if the system has kept pillion out of a browser's folder.
fn explain(why: anyhow::Error, machine: &Machine) -> anyhow::Error {
    match why.downcast_ref::<io::Error>().map(io::Error::kind) {
        Some(ErrorKind::PermissionDenied) => anyhow!("{why:#}. To mend it, {}", machine.os.cure_for_closed_folder()),
        _ => why,
    }
}

/// Puts the manifest wherever `target` looks for it, and notes those places in `record`. Returns the files.
pub fn place_manifest(
    home: &Home,
    machine: &Machine,
    manifest: &HostManifest,
    target: &BrowserFolder,
    record: &mut InstallRecord,
) -> anyhow::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for place in target.likely_browser().host_places(machine, &target.user_data, &manifest.name) {
        let file = match place {
            HostPlace::Folder(folder) => manifest.write_into(&folder).map_err(|why| explain(why, machine))?,
            HostPlace::Registry(key) => {
                let file = manifest.write_into(&home.host())?;
                registry::set(&key, &file)?;
                add(&mut record.registry_keys, key);
                file
            }
        };
        add(&mut record.manifests, file.clone());
        files.push(file);
    }
    Ok(files)
}

/// Unpacks pillion into its home and registers it with `targets`. Returns those for which that worked, and their manifests.
pub fn register(
    home: &Home,
    machine: &Machine,
    targets: Vec<BrowserFolder>,
    extension_ids: Vec<String>,
) -> anyhow::Result<(Vec<BrowserFolder>, Vec<PathBuf>)> {
    let earlier = InstallRecord::load_or_search(home)?;
    if earlier.build.release > this_build().release {
        eprintln!("Note: A newer pillion was installed here. This older one takes its place.");
    }
    let mut record = InstallRecord { build: this_build(), ..earlier };
    for id in extension_ids {
        add(&mut record.extension_ids, id);
    }
    bundle::unpack(home)?;
    super::upgrade::renew_manifests(home, &record)?;
    let manifest = record.host_manifest(home);
    let (mut registered, mut files, mut failures) = (Vec::new(), Vec::new(), Vec::new());
    for target in targets {
        match place_manifest(home, machine, &manifest, &target, &mut record) {
            Ok(placed) => {
                placed.into_iter().for_each(|file| add(&mut files, file));
                add(&mut record.targets, target.clone());
                registered.push(target);
            }
            Err(why) => failures.push(format!("{} cannot use pillion. {why:#}", target.likely_browser())),
        }
        record.save(home)?;
    }
    ensure!(!registered.is_empty(), failures.join("\n"));
    for failure in failures {
        eprintln!("Note: {failure}");
    }
    Ok((registered, files))
}
