//! `pillion install`, and what keeps an installation up to date or removes it.

mod advice;
pub mod bundle;
mod logins;
mod registry;
mod uninstall;
mod upgrade;

use std::path::PathBuf;

use anyhow::{bail, ensure};
use pillion_config::installation::{add, host_manifest};
use pillion_config::{
    Browser, BrowserFolder, EXTENSION_ID, Home, HostPlace, InstallRecord, Machine, McpClient, ServerEntry, user_home,
};
use serde_json::json;

pub use self::advice::shell_word;
pub use self::uninstall::{Removal, uninstall};
pub use self::upgrade::{this_build, upgrade};
use crate::shell::skill;

#[derive(clap::Args)]
pub struct InstallOptions {
    /// Register with this browser only, even if it is not found
    #[arg(long, value_name = "NAME", ignore_case = true)]
    browser: Option<Browser>,
    /// Register with the browser that you start with this --user-data-dir
    #[arg(long, value_name = "DIR")]
    user_data_dir: Option<PathBuf>,
    /// Write pillion's entry into the settings of these MCP clients. Without it, the entries are printed
    #[arg(long, value_name = "NAME", ignore_case = true, value_delimiter = ',')]
    client: Vec<McpClient>,
    /// Do not give those clients the guide that `pillion skill` prints
    #[arg(long, requires = "client")]
    no_skill: bool,
    /// Let slots copy this profile's logins, without asking
    #[arg(long)]
    copy_logins: bool,
    /// Print what was done as JSON
    #[arg(long)]
    json: bool,
}

/// Unpacks pillion into its home and registers it with `targets`. Returns the manifests.
pub fn register(home: &Home, machine: &Machine, targets: &[BrowserFolder]) -> anyhow::Result<Vec<PathBuf>> {
    let mut record = InstallRecord { build: this_build(), ..InstallRecord::load_or_search(home)? };
    bundle::unpack(home)?;
    let mut manifests = Vec::new();
    for target in targets {
        for place in target.likely_browser().host_places(machine, &target.user_data) {
            let manifest = match place {
                HostPlace::Folder(folder) => host_manifest::write_manifest(home, &folder)?,
                HostPlace::Registry(key) => {
                    let manifest = host_manifest::write_manifest(home, &home.host())?;
                    registry::set(&key, &manifest)?;
                    add(&mut record.registry_keys, key);
                    manifest
                }
            };
            add(&mut record.manifests, manifest.clone());
            add(&mut manifests, manifest);
        }
        add(&mut record.targets, target.clone());
        record.save(home)?;
    }
    Ok(manifests)
}

/// What keeps browsers on this machine from reaching pillion.
pub fn limits() -> anyhow::Result<Vec<String>> {
    let home = user_home()?;
    let confined = Browser::all().filter_map(|browser| {
        let sandbox = browser.confinement(&home)?;
        Some(format!("The {sandbox} of {browser} is confined and cannot start pillion. Install the browser from its maker's own package."))
    });
    let wsl = "This is WSL, and a browser on Windows cannot start a program here. Install pillion on Windows and let \
               your client run pillion.exe.";
    Ok(confined.chain(is_wsl().then_some(wsl.into())).collect())
}

pub fn is_wsl() -> bool {
    std::env::var_os("WSL_DISTRO_NAME").is_some()
}

pub fn install(home: &Home, options: InstallOptions) -> anyhow::Result<()> {
    let InstallOptions { browser, user_data_dir, client, no_skill, copy_logins, json } = options;
    let machine = Machine::here()?;
    let usual = |browser: Browser| BrowserFolder { browser: Some(browser), user_data: browser.user_data(&machine) };
    let targets: Vec<_> = match (browser, user_data_dir) {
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
        (None, None) => {
            // Other programs leave an otherwise empty folder when they register their own hosts.
            let present = |browser: &Browser| {
                browser.executable().is_some() || browser.user_data(&machine).join("Local State").exists()
            };
            Browser::all().filter(present).map(usual).collect()
        }
    };
    let limits = limits()?;
    if targets.is_empty() {
        let advice = format!("Install {}, or name yours with --browser.", Browser::NAMES);
        bail!("Found no browser that can use pillion. {}", if limits.is_empty() { advice } else { limits.join(" ") });
    }
    let entry = ServerEntry::ours(home)?;
    let changes = client.iter().map(|client| client.prepare(&entry)).collect::<anyhow::Result<Vec<_>>>()?;
    let source = logins::choose(home, &targets, copy_logins, !json)?;
    let manifests = register(home, &machine, &targets)?;
    source.map_or(Ok(()), |source| logins::record(home, &source))?;
    let mut written = Vec::new();
    for change in changes {
        let (made, mut record) = (change()?, InstallRecord::load(home)?);
        if record.clients.iter().all(|earlier| earlier.file != made.file) {
            record.clients.push(made.clone());
        }
        record.save(home)?;
        written.push(made);
    }
    let mut skills = Vec::new();
    for &client in client.iter().filter(|_| !no_skill) {
        match skill::install(client) {
            Ok(file) => skills.extend(file),
            Err(why) => eprintln!("Note: {client} did not get the guide for `pillion do`. {why:#}."),
        }
    }
    for limit in limits {
        eprintln!("Note: {limit}");
    }
    if json {
        let client_files: Vec<_> = written.into_iter().map(|it| it.file).collect();
        let installed = json!({
            "extension_dir": home.extension(), "extension_id": EXTENSION_ID,
            "manifests": manifests, "client_files": client_files, "skill_files": skills,
        });
        println!("{installed:#}");
    } else {
        advice::print_next_steps(home, &targets, &entry, &written)?;
        for file in skills {
            println!("The guide for `pillion do` is in {}.", file.display());
        }
    }
    Ok(())
}
