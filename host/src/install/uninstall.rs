//! `pillion uninstall`. Only what is ours goes, since PILLION_HOME may name a folder with other things in it.

use anyhow::bail;

use super::{Record, bundle, registry};
use crate::cli::ask_yes_or_no;
use crate::home::{Home, lock_beside, remove};
use crate::slots;

#[derive(clap::Args)]
pub struct Removal {
    /// Delete the settings, secrets, tokens, logs, browser builds and slots too. It asks before it deletes a slot's logins
    #[arg(long)]
    purge: bool,
    /// Delete the slots' logins without asking
    #[arg(long, requires = "purge")]
    yes: bool,
}

fn unregister(home: &Home) -> anyhow::Result<()> {
    let record = Record::load(home)?;
    for key in &record.registry_keys {
        registry::remove(key, home.path())?;
    }
    for manifest in record.manifests.iter().filter(|manifest| bundle::is_ours(home, manifest)) {
        remove(manifest)?;
        _ = manifest.parent().map(std::fs::remove_dir);
    }
    for written in &record.clients {
        if let Err(why) = written.undo(home) {
            eprintln!(
                "Note: {} was left as it is, since {why:#}. Remove pillion's entry there.",
                written.file.display()
            );
        }
    }
    [home.extension(), home.host(), home.run(), home.install_record(), lock_beside(&home.config())]
        .iter()
        .try_for_each(|path| remove(path))?;
    let by_hand = if record.clients.is_empty() { ", and run `claude mcp remove pillion` or its like" } else { "" };
    println!("Unregistered pillion. Remove its extension on your browser's extensions page{by_hand}.");
    Ok(())
}

async fn purge(home: &Home, yes: bool) -> anyhow::Result<()> {
    let signed_in: Vec<_> = slots::persistent_ones(home).map(|number| number.to_string()).collect();
    let question =
        format!("These slots have profiles of their own, with your logins: {}. Delete them?", signed_in.join(", "));
    let with_slots = yes || signed_in.is_empty() || ask_yes_or_no(&question);
    crate::secrets::purge(home).await?;
    let files =
        [home.config(), home.logs(), home.run(), home.proxy_token(), home.tokens(), home.builds(), home.browsers()];
    let all = files.into_iter().chain([lock_beside(&home.config())]).chain(with_slots.then(|| home.slots()));
    all.into_iter().try_for_each(|path| remove(&path))?;
    _ = std::fs::remove_dir(home.downloads());
    match with_slots {
        true => println!("Deleted the settings, secrets, logs and slots."),
        false => {
            println!("Deleted the settings, secrets and logs. The slots' profiles stay: `--purge --yes` deletes them.")
        }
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
    match home.install_record().exists() {
        true => unregister(home)?,
        false => println!("pillion was not registered with any browser from {}.", home.path().display()),
    }
    if removal.purge {
        purge(home, removal.yes).await?;
    }
    if std::fs::remove_dir(home.path()).is_err() && home.path().exists() {
        let way = " `pillion uninstall --purge` deletes the settings, secrets, logs and slots in it.";
        println!("Kept {}.{}", home.path().display(), if removal.purge { "" } else { way });
    }
    Ok(())
}
