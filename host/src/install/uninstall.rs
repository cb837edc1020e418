//! `pillion uninstall`. Only what is ours goes, since PILLION_HOME may name a folder with other things in it.

use std::path::PathBuf;

use anyhow::bail;
use pillion_browser::slots;
use pillion_config::home::{remove, set_aside_from};
use pillion_config::installation::programs::{lasting_copy, remove_program};
use pillion_config::installation::{host_manifest, search};
use pillion_config::{Home, InstallRecord, ask_yes_or_no, host_binary, lock_beside};
use pillion_wire::HOST_NAME;

use super::registry;

#[derive(clap::Args)]
pub struct Removal {
    /// Delete the settings, secrets, tokens, logs, browser builds and slots too. It asks before it deletes a slot's logins
    #[arg(long)]
    purge: bool,
    /// Delete the slots' logins without asking
    #[arg(long, requires = "purge")]
    yes: bool,
}

/// Takes the native host away from the browsers. Returns the manifests that it has removed.
pub fn withdraw<'a>(home: &Home, record: &'a InstallRecord) -> anyhow::Result<Vec<&'a PathBuf>> {
    for key in &record.registry_keys {
        registry::remove(key, home.path())?;
    }
    let is_ours = |file: &&PathBuf| host_manifest::is_ours(home, file) || host_manifest::is_damaged(file);
    let manifests: Vec<_> = record.manifests.iter().filter(is_ours).collect();
    for manifest in &manifests {
        remove(manifest)?;
        _ = manifest.parent().map(std::fs::remove_dir);
    }
    Ok(manifests)
}

/// On Windows, a folder stays as long as a program runs in it, and the browser starts the host in its own.
fn remove_programs(home: &Home) {
    let copy = lasting_copy(home);
    let removals = [remove_program(&copy), remove_program(&host_binary(home)).and_then(|()| remove(&home.host()))];
    for why in removals.into_iter().filter_map(Result::err) {
        eprintln!("Note: {why:#}. Delete it once you have removed the extension, and closed your MCP client.");
    }
    _ = copy.parent().map(std::fs::remove_dir);
}

fn unregister(home: &Home, record: &InstallRecord) -> anyhow::Result<()> {
    let (path, damaged_copies) = (home.install_record(), set_aside_from(&home.install_record()));
    let fault = if !path.exists() {
        Some("is missing")
    } else if record.is_damaged {
        Some("is damaged")
    } else if !damaged_copies.is_empty() {
        Some("was damaged once")
    } else {
        None
    };
    for manifest in withdraw(home, record)?.iter().filter(|_| fault.is_some()) {
        println!("Removed {}.", manifest.display());
    }
    for written in &record.clients {
        let was_there = written.may_serve(home);
        if was_there {
            crate::shell::skill::uninstall(written.client)?;
        }
        match written.undo(home) {
            Ok(()) if was_there && fault.is_some() => {
                println!("Removed pillion's entry from {}.", written.file.display())
            }
            Ok(()) => {}
            Err(why) => eprintln!(
                "Note: {} was left as it is, since {why:#}. Remove pillion's entry there.",
                written.file.display()
            ),
        }
    }
    remove_programs(home);
    let unpacked = [home.extension(), home.run(), path.clone(), lock_beside(&home.config())];
    for path in unpacked.iter().chain(&damaged_copies) {
        remove(path)?;
    }
    let by_hand = if record.clients.is_empty() { ", and run `claude mcp remove pillion` or its like" } else { "" };
    match fault {
        None => println!("Unregistered pillion. Remove its extension on your browser's extensions page{by_hand}."),
        Some(fault) => println!(
            "{} {fault}, so pillion searched the usual places of browsers and clients, and removed what it could find. \
             It cannot know of other places. If you installed with a --user-data-dir that is not named above, delete \
             NativeMessagingHosts/{HOST_NAME}.json in that folder. Remove the extension on your browser's extensions \
             page{by_hand}.",
            path.display()
        ),
    }
    Ok(())
}

async fn purge(home: &Home, yes: bool) -> anyhow::Result<()> {
    let signed_in: Vec<_> = slots::persistent_ones(home).map(|number| number.to_string()).collect();
    let question =
        format!("These slots have profiles of their own, with your logins: {}. Delete them?", signed_in.join(", "));
    let with_slots = yes || signed_in.is_empty() || ask_yes_or_no(&question);
    pillion_session::secrets::purge(home).await?;
    let mut paths = vec![home.config(), home.grants(), home.logs(), home.run(), home.proxy_token(), home.tokens()];
    paths.extend([home.builds(), home.browsers()]);
    paths.extend([home.batches(), home.flows()]);
    paths.extend(set_aside_from(&home.logs()));
    paths.extend(set_aside_from(&home.grants()));
    paths.push(lock_beside(&home.config()));
    paths.extend(with_slots.then_some(home.slots()));
    for path in paths {
        remove(&path)?;
    }
    _ = std::fs::remove_dir(home.downloads());
    if with_slots {
        println!("Deleted the settings, secrets, grants, flows, logs and slots.");
    } else {
        println!(
            "Deleted the settings, secrets, grants, flows and logs. The slots' profiles stay: `--purge --yes` deletes them."
        );
    }
    Ok(())
}

pub async fn uninstall(home: &Home, removal: Removal) -> anyhow::Result<()> {
    if removal.purge
        && let Some(slot) = slots::any_held(home)
    {
        bail!("Slot {slot} is in use, so nothing was removed. End that MCP server first.");
    }
    slots::sweep(home);
    let record = InstallRecord::load_or_search(home)?;
    if !record.manifests.is_empty() || search::has_unpacked_files(home) {
        unregister(home, &record)?;
    } else {
        println!("pillion was not registered with any browser from {}, in any usual place.", home.path().display());
        for written in search::client_entries(home, "") {
            eprintln!(
                "Note: {} names pillion, and was left as it is. Remove that entry yourself.",
                written.file.display()
            );
        }
    }
    if removal.purge {
        purge(home, removal.yes).await?;
    }
    if std::fs::remove_dir(home.path()).is_err() && home.path().exists() {
        let way = " `pillion uninstall --purge` deletes the settings, secrets, grants, logs and slots in it.";
        println!("Kept {}.{}", home.path().display(), if removal.purge { "" } else { way });
    }
    Ok(())
}
