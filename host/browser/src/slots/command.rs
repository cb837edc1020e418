//! `pillion slots`.

use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, anyhow, ensure};
use clap::Subcommand;
use indicatif::HumanBytes;
use pillion_config::{Display, Home, Settings, Usage, plainly, print_all};
use pillion_model::{Address, legible};
use serde::Serialize;
use tokio::process::Command;

use super::profile::RunProfile;
use super::{Folder, Holder, Pick, Slot, copy, singleton};
use crate::launch::{self, firefox};
use crate::{Pin, Screen};

const START_TIME: Duration = Duration::from_secs(5);

#[derive(Subcommand)]
pub enum SlotsCommand {
    /// Show a slot's browser, to sign in by hand. The slot then keeps its profile
    Open {
        slot: u32,
        /// The page to start on
        url: Option<String>,
    },
    /// Have whoever holds a slot close its browser and give it up
    Release { slot: u32 },
    /// Delete a slot's profile, and with it the logins made there
    Reset { slot: u32 },
}

#[derive(Serialize)]
struct ListedSlot {
    slot: u32,
    state: &'static str,
    persistent: bool,
    holder: Option<Who>,
    page: Option<String>,
    disk_bytes: u64,
    /// What is wrong with it, and what to do.
    #[serde(skip_serializing_if = "Option::is_none")]
    damage: Option<String>,
}

#[derive(Serialize)]
struct Who {
    client: String,
    pid: u32,
}

pub async fn command(home: &Home, json: bool, change: Option<SlotsCommand>) -> anyhow::Result<()> {
    let settings = Settings::load(home)?;
    super::sweep(home);
    let count = super::count(home, settings.slots);
    let folder = |slot: u32, count: u32| {
        ensure!(slot < count, Usage(format!("There is no slot {slot}. They count from 0 to {}.", count - 1)));
        Ok(Folder::of(home, slot))
    };
    match change {
        None => list((0..count).map(|slot| Folder::of(home, slot)), json),
        Some(SlotsCommand::Open { slot, url }) => {
            open(home, take(home, &folder(slot, settings.slots)?, "open")?, &settings, url).await?
        }
        Some(SlotsCommand::Release { slot }) => match folder(slot, count)?.release().await.map_err(plainly)? {
            Some(holder) => println!("{holder} has given up slot {slot}."),
            None => println!("Slot {slot} is free."),
        },
        Some(SlotsCommand::Reset { slot }) => {
            let Slot { folder, .. } = &take(home, &folder(slot, count)?, "reset")?;
            singleton::await_free(&folder.own_profile()).await.map_err(plainly)?;
            folder.remove_scratch();
            folder.forget_profile()?;
            println!("Slot {slot} is empty, and not persistent.");
        }
    }
    Ok(())
}

fn take(home: &Home, folder: &Folder, verb: &str) -> anyhow::Result<Slot> {
    let number = folder.number;
    let taken = Slot::take(home, number + 1, Pick::Number(number), &format!("pillion slots {verb}"));
    taken.map_err(|error| match folder.holder() {
        Some(holder) => anyhow!("Slot {number} is held by {holder}. Free it with `pillion slots release {number}`."),
        None => plainly(error),
    })
}

fn list(folders: impl Iterator<Item = Folder>, json: bool) {
    let describe = |folder: Folder| {
        let (holder, page) =
            folder.holder().map(|Holder { client, pid, page, .. }| (Who { client, pid }, page)).unzip();
        let damage = folder.damage().map(|damage| damage.for_terminal());
        ListedSlot {
            slot: folder.number,
            state: match (&holder, &damage) {
                (Some(_), _) => "held",
                (None, Some(_)) => "damaged",
                (None, None) => "free",
            },
            damage,
            persistent: folder.is_persistent(),
            holder,
            page: page.flatten(),
            disk_bytes: copy::size_of(&folder.path),
        }
    };
    let slots: Vec<_> = folders.map(describe).collect();
    if json {
        print_all(format!("{:#}\n", serde_json::json!({ "version": 1, "slots": slots })));
        return;
    }
    for slot in &slots {
        if let Some(damage) = &slot.damage {
            eprintln!("Slot {}: {damage}", slot.slot);
        }
    }
    print_all(table(&slots));
}

fn table(slots: &[ListedSlot]) -> String {
    let cells = |slot: &ListedSlot| {
        let holder = slot.holder.as_ref().map(|Who { client, pid }| format!("{client} (pid {pid})"));
        let or_dash = |text: Option<String>| legible(&text.unwrap_or("-".into())).replace(['\n', '\t'], " ");
        [
            slot.slot.to_string(),
            slot.state.into(),
            if slot.persistent { "persistent" } else { "-" }.into(),
            // The few bytes of a slot's own records are no profile.
            if slot.disk_bytes > 1024 { HumanBytes(slot.disk_bytes).to_string() } else { "-".into() },
            or_dash(holder),
            or_dash(slot.page.clone()),
        ]
    };
    let header = ["SLOT", "STATE", "PROFILE", "DISK", "HOLDER", "PAGE"].map(String::from);
    let rows: Vec<_> = [header].into_iter().chain(slots.iter().map(cells)).collect();
    let width = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..6).map(width).collect();
    let line = |row: &[String; 6]| {
        let cells: Vec<_> = row.iter().zip(&widths).map(|(cell, width)| format!("{cell:<width$}")).collect();
        format!("{}\n", cells.join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

/// The browser has no debugging on, since some sign-in pages refuse one that has.
async fn open(home: &Home, slot: Slot, settings: &Settings, url: Option<String>) -> anyhow::Result<()> {
    let url = url.as_deref().map(Address::parse).transpose().map_err(|error| Usage(error.message.for_terminal()))?;
    ensure!(
        Screen::of(Display::Auto) == Ok(Screen::Headed),
        "There is no display to show a browser on. Run this on a desktop, or over `ssh -X`."
    );
    let had_profile = slot.folder.is_persistent() || slot.folder.own_profile().exists();
    let started = std::time::Instant::now();
    let outcome = show(home, &slot, settings, url).await;
    slot.record_release();
    // Nobody can have signed in to a browser that failed at once.
    if outcome.is_err() && !had_profile && started.elapsed() < START_TIME && !slot.folder.own_profile().is_symlink() {
        slot.folder.forget_profile()?;
    }
    outcome
}

async fn show(home: &Home, slot: &Slot, settings: &Settings, url: Option<Address>) -> anyhow::Result<()> {
    let pin = Pin::of(home, settings, None).await.map_err(plainly)?;
    let profile = RunProfile::own(settings, &pin.choice, slot).map_err(plainly)?;
    profile.make_ready(settings, false).await.map_err(plainly)?;
    let mut command = Command::new(&profile.executable);
    if profile.firefox().is_some() {
        firefox::launch::on_profile(&mut command, &profile.executable, &profile.path, settings).map_err(plainly)?;
    } else {
        let flags = settings.browser_args.iter().filter(|flag| !flag.starts_with("--remote-debugging"));
        command = launch::plain(&profile.executable, &profile.key_store);
        command.args(flags).arg(launch::user_data_flag(&profile.path));
    }
    command.args(url.as_ref().map(Address::as_str));
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    let mut browser =
        command.spawn().with_context(|| format!("{} could not be started", profile.executable.display()))?;
    let number = slot.folder.number;
    println!("Slot {number} is open. Sign in to your sites, then close the browser.");
    let status = tokio::select! {
        status = browser.wait() => Some(status?),
        () = slot.folder.asked_back(|| true) => None,
        () = pillion_config::termination_or_hang_up() => None,
    };
    match status {
        Some(status) => {
            ensure!(status.success(), "The browser failed ({status}). Check the settings browser and browser_args.")
        }
        None => launch::ask_to_exit(browser).await,
    }
    println!(
        "Slot {number} is persistent, and agents take it first. `pillion batch --from-slot {number}` clones its logins."
    );
    Ok(())
}
