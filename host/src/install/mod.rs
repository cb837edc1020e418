//! `pillion install`, and what keeps an installation up to date or removes it.

mod advice;
pub mod browsers;
pub mod bundle;
mod clients;
mod logins;
pub mod registry;
mod uninstall;
mod upgrade;
pub mod wsl;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{bail, ensure};
use pillion_browser::routes::extension::{Host, ProfileChoice, describe, running_hosts};
use pillion_config::installation::host_manifest::{self, HostManifest};
use pillion_config::terminal::has_terminal;
use pillion_config::{Browser, ClientEntry, Home, InstallRecord, Machine, McpClient, ServerEntry, Usage};
use serde_json::json;
use tokio::time::{Instant, sleep};

pub use self::advice::shell_word;
pub use self::uninstall::{Removal, uninstall, withdraw};
pub use self::upgrade::{this_build, upgrade};
use crate::shell::skill;

const PATIENCE: Duration = Duration::from_secs(600);

#[derive(clap::Args)]
pub struct InstallOptions {
    /// Register with this browser only, even if it is not found
    #[arg(long, value_name = "NAME", ignore_case = true)]
    browser: Option<Browser>,
    /// Register with the browser that you start with this --user-data-dir
    #[arg(long, value_name = "DIR")]
    user_data_dir: Option<PathBuf>,
    /// Write pillion's entry into the settings of these MCP clients. Without it, a terminal asks about each that is found
    #[arg(long, value_name = "NAME", ignore_case = true, value_delimiter = ',')]
    client: Vec<McpClient>,
    /// Do not give those clients the guide that `pillion skill` prints
    #[arg(long)]
    no_skill: bool,
    /// Let slots copy this profile's logins, without asking
    #[arg(long)]
    copy_logins: bool,
    /// Also answer pillion's extension under this id, such as one that a store or your organisation has given it
    #[arg(long, value_name = "ID", value_parser = host_manifest::extension_id)]
    extension_id: Vec<String>,
    /// Wait until the extension has connected, for 10 minutes at most. This is the default in a terminal
    #[arg(long, conflicts_with = "no_wait")]
    wait: bool,
    /// Do not wait for the extension
    #[arg(long)]
    no_wait: bool,
    /// Print what was done as JSON
    #[arg(long)]
    json: bool,
}

fn record_client(home: &Home, made: &ClientEntry) -> anyhow::Result<()> {
    let mut record = InstallRecord::load(home)?;
    if record.clients.iter().all(|earlier| earlier.file != made.file) {
        record.clients.push(made.clone());
    }
    record.save(home)
}

fn install_skills(clients: &[McpClient]) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for &client in clients {
        match skill::install(client) {
            Ok(file) => files.extend(file),
            Err(why) => eprintln!("Note: {client} did not get the guide for `pillion do`. {why:#}."),
        }
    }
    files
}

/// Returns the browser and the profile in which an extension of this version has connected.
async fn await_extension(home: &Home, browser: Option<Browser>) -> anyhow::Result<String> {
    let choice = ProfileChoice { browser, profile: None };
    let is_meant = |host: &&Host| choice.suits(&host.greeting.profile);
    let limit = Instant::now() + PATIENCE;
    while Instant::now() < limit {
        if let Some(host) = running_hosts(home).await.iter().filter(is_meant).find(|host| host.mismatch().is_none()) {
            return Ok(describe(&host.greeting.profile));
        }
        sleep(Duration::from_millis(250)).await;
    }
    bail!("pillion is installed, but its extension has not connected. Run `pillion doctor` to see why.")
}

pub async fn install(home: &Home, options: InstallOptions) -> anyhow::Result<()> {
    let InstallOptions { browser, user_data_dir, client, no_skill, copy_logins, extension_id, wait, no_wait, json } =
        options;
    let (machine, is_attended) = (Machine::here()?, has_terminal() && !json);
    if let (None, None, Some(binary)) = (browser, &user_data_dir, wsl::windows_binary()) {
        ensure!(!wait && !copy_logins && extension_id.is_empty(), Usage(wsl::ONLY_CLIENTS.into()));
        let entry = ServerEntry { command: binary, home: None };
        return wsl::install(&entry, &clients::choose(client, &entry, is_attended)?, json);
    }
    let targets = browsers::choose(&machine, browser, user_data_dir)?;
    let limits = browsers::limits()?;
    if targets.is_empty() {
        let advice = format!("Install {}, or name yours with --browser.", Browser::NAMES);
        bail!("Found no browser that can use pillion. {}", if limits.is_empty() { advice } else { limits.join(" ") });
    }

    let entry = ServerEntry::ours(home)?;
    let clients = clients::choose(client, &entry, is_attended)?;
    let source = logins::choose(home, &targets, copy_logins, !json)?;
    let (targets, manifests) = browsers::register(home, &machine, targets, extension_id)?;
    source.map_or(Ok(()), |source| logins::record(home, &source))?;
    let mut written = Vec::new();
    for client in &clients {
        let made = client.write_entry(&entry)?;
        record_client(home, &made)?;
        written.push(made);
    }
    let skills = if no_skill { Vec::new() } else { install_skills(&clients) };
    for note in limits.into_iter().chain(advice::path_note(home)) {
        eprintln!("Note: {note}");
    }

    if json {
        let client_files: Vec<_> = written.into_iter().map(|it| it.file).collect();
        let installed = json!({
            "extension_dir": home.extension(), "extension_id": HostManifest::new(home, &[]).extension_ids()[0],
            "manifests": manifests, "client_files": client_files, "skill_files": skills,
        });
        println!("{installed:#}");
    } else {
        for file in skills {
            println!("The guide for `pillion do` is in {}.", file.display());
        }
        println!("{}", advice::next_steps(home, &targets, &entry, &written)?);
    }
    if wait || is_attended && !no_wait {
        eprintln!("\nWaiting for the extension. Ctrl+C ends only the wait.");
        let connected = format!("The extension has connected, in {}.", await_extension(home, browser).await?);
        if json { eprintln!("{connected}") } else { println!("{connected} Only step 2 is left.") }
    }
    Ok(())
}
