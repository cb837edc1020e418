//! `pillion install` and `pillion uninstall`.

mod bundle;
mod logins;
mod record;
mod registry;

use std::path::{Path, PathBuf};

use anyhow::{bail, ensure};
use pillion_wire::HOST_NAME;
use serde::Serialize;

pub use self::bundle::EXTENSION_ID;
pub use self::record::{Record, Target};
use crate::browsers::{Browser, HostPlace, Machine};
use crate::home::{Home, lock_beside, remove, user_home};

#[derive(Serialize)]
struct Installed {
    extension_dir: PathBuf,
    extension_id: &'static str,
    manifests: Vec<PathBuf>,
}

fn add<T: PartialEq>(list: &mut Vec<T>, item: T) {
    if !list.contains(&item) {
        list.push(item);
    }
}

/// Unpacks pillion into its home and registers it with `targets`. Returns the manifests.
pub fn register(home: &Home, machine: &Machine, targets: &[Target]) -> anyhow::Result<Vec<PathBuf>> {
    let mut record = Record::load(home)?;
    bundle::unpack(home)?;
    let mut manifests = Vec::new();
    for target in targets {
        for place in target.browser.unwrap_or(Browser::Chrome).host_places(machine, &target.user_data) {
            let manifest = match place {
                HostPlace::Folder(folder) => bundle::write_manifest(home, &folder)?,
                HostPlace::Registry(parent) => {
                    let (key, manifest) =
                        (format!(r"{parent}\{HOST_NAME}"), bundle::write_manifest(home, &home.host())?);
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
fn limits() -> anyhow::Result<Vec<String>> {
    let home = user_home()?;
    let confined = Browser::all().filter_map(|browser| {
        let sandbox = browser.confinement(&home)?;
        Some(format!("The {sandbox} of {browser} is confined and cannot start pillion. Install the browser from its maker's own package."))
    });
    let wsl = std::env::var_os("WSL_DISTRO_NAME").map(|_| {
        "This is WSL, and a browser on Windows cannot start a program here. Install pillion on Windows and let your \
         client run pillion.exe."
            .to_owned()
    });
    Ok(confined.chain(wsl).collect())
}

pub fn install(
    home: &Home,
    browser: Option<Browser>,
    user_data: Option<PathBuf>,
    copy_logins: bool,
    json: bool,
) -> anyhow::Result<()> {
    let machine = Machine::here()?;
    let usual = |browser: Browser| Target { browser: Some(browser), user_data: browser.user_data(&machine) };
    let targets: Vec<_> = match (browser, user_data) {
        (_, Some(folder)) => {
            ensure!(!folder.is_file(), "{} is a file. --user-data-dir takes the browser's folder.", folder.display());
            if !folder.exists() {
                eprintln!(
                    "Note: {} did not exist. Start the browser with exactly this --user-data-dir.",
                    folder.display()
                );
            }
            vec![Target { browser, user_data: std::path::absolute(folder)? }]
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
    let source = logins::choose(home, &targets, copy_logins, !json)?;
    let manifests = register(home, &machine, &targets)?;
    source.map_or(Ok(()), |source| logins::record(home, &source))?;
    for limit in limits {
        eprintln!("Note: {limit}");
    }
    if json {
        let installed = Installed { extension_dir: home.extension(), extension_id: EXTENSION_ID, manifests };
        println!("{}", serde_json::to_string_pretty(&installed)?);
    } else {
        print_next_steps(home, &targets)?;
    }
    Ok(())
}

/// A path as one word of a shell command.
fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    match text.chars().all(|c| c.is_ascii_alphanumeric() || "/._-".contains(c)) {
        true => text.into(),
        false if cfg!(windows) => format!("\"{text}\""),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

fn print_next_steps(home: &Home, targets: &[Target]) -> anyhow::Result<()> {
    let name = |target: &Target| {
        target.browser.map_or_else(|| target.user_data.display().to_string(), |browser| browser.to_string())
    };
    let mut pages = Vec::new();
    targets.iter().for_each(|target| add(&mut pages, target.browser.unwrap_or(Browser::Chrome).extensions_page()));
    let exe = std::env::current_exe()?;
    let on_path = which::which("pillion").is_ok_and(|found| found.canonicalize().ok() == exe.canonicalize().ok());
    let command = if on_path { "pillion".into() } else { shell_word(&exe) };
    let own_home = std::env::var_os("PILLION_HOME").map(|_| format!(" --env PILLION_HOME={}", shell_word(home.path())));
    println!(
        "Registered pillion with {}. Two steps are left.\n\n\
         1. Open {}, switch on Developer mode, press \"Load unpacked\" and choose\n   {}\n   \
         (If it is loaded already, press its reload button.)\n\n\
         2. Add pillion to your MCP client. For Claude Code:\n   claude mcp add --scope user pillion{} -- {command}\n\n\
         Then ask your agent to open a page.",
        targets.iter().map(name).collect::<Vec<_>>().join(", "),
        pages.join(" or "),
        home.extension().display(),
        own_home.unwrap_or_default(),
    );
    Ok(())
}

pub async fn uninstall(home: &Home, purge: bool) -> anyhow::Result<()> {
    if purge && let Some(slot) = crate::slots::any_held(home) {
        bail!("Slot {slot} is in use, so nothing was removed. End that MCP server first.");
    }
    crate::slots::sweep(home);
    let was_installed = home.install_record().exists();
    let record = Record::load(home)?;
    for key in &record.registry_keys {
        registry::remove(key, home.path())?;
    }
    for manifest in record.manifests.iter().filter(|manifest| bundle::is_ours(home, manifest)) {
        remove(manifest)?;
    }
    // Only what is ours goes: PILLION_HOME may name a folder with other things in it.
    if was_installed {
        [home.extension(), home.host(), home.run(), home.install_record()].iter().try_for_each(|path| remove(path))?;
        println!(
            "Unregistered pillion. Remove its extension on your browser's extensions page, and run `claude mcp remove pillion`."
        );
    } else {
        println!("pillion was not registered with any browser from {}.", home.path().display());
    }
    if purge {
        crate::secrets::purge(home).await?;
        [home.config(), home.logs(), home.slots(), home.proxy_token(), home.builds(), home.browsers()]
            .into_iter()
            .chain([home.config(), home.browsers()].map(|path| lock_beside(&path)))
            .try_for_each(|path| remove(&path))?;
        println!("Deleted the settings, secrets, logs and slots.");
    }
    if std::fs::remove_dir(home.path()).is_err() && home.path().exists() {
        let way = if purge {
            ""
        } else {
            " `pillion uninstall --purge` deletes the settings, secrets, logs and slots in it."
        };
        println!("Kept {}.{way}", home.path().display());
    }
    Ok(())
}
