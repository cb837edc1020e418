//! The links that stand by themselves: settings, browser, slots, display, vault and clients.

use pillion_browser::builds::{Pin, check_unpinned};
use pillion_browser::launch;
use pillion_browser::launch::display::{Screen, Xvfb};
use pillion_browser::slots::Folder;
use pillion_browser::slots::source::Source;
use pillion_config::home::{Home, private_dir};
use pillion_config::installation::{Client, Record};
use pillion_config::settings::{BrowserChoice, Settings, SlotProfile, Via};

use super::{Finding, Status, smoke_test};
use crate::install::{self, shell_word};

pub fn invalid_settings(home: &Home, why: &str) -> Finding {
    match why.split_once(':').filter(|(source, _)| source.starts_with("PILLION_")) {
        Some((variable, _)) => Finding::broken(why, format!("unset {variable}")),
        None => Finding::broken(why, format!("edit {}", shell_word(&home.config()))),
    }
}

pub async fn browser(home: &Home, settings: &Settings, via: Via) -> Finding {
    const INSTALL_ONE: &str = "install Chrome, Chromium, Brave or Edge from its maker's own package";
    if let Some(why) = check_unpinned(settings).err().filter(|_| via != Via::Managed) {
        return Finding::of_message(why.message, "");
    }
    let limits = install::limits().unwrap_or_default().join(" ");
    let found = match via {
        Via::Remote => return Finding::new(Status::Skipped, "It runs at remote_url."),
        Via::Managed => Pin::of(home, settings, None).await.and_then(|pin| launch::executable(&pin.choice)),
        _ => launch::executable(&BrowserChoice::Any),
    };
    // The person's own browser may be anywhere, so a profile of it is proof enough.
    let targets = Record::load(home).unwrap_or_default().targets;
    let used = targets.into_iter().map(|target| target.user_data).find(|folder| folder.join("Local State").exists());
    match used.filter(|_| via != Via::Managed).map_or(found, Ok) {
        Ok(path) if limits.is_empty() || via == Via::Managed => Finding::ok(path.display().to_string()),
        Ok(path) => Finding::note(format!("{}. {limits}", path.display()), "use that one, or do as this says"),
        Err(why) if settings.browser_build.is_some() => Finding::of_message(
            why.message,
            "set browser_build to a build that `pillion browser list` shows, and install it",
        ),
        Err(why) if limits.is_empty() => Finding::of_message(why.message, INSTALL_ONE),
        Err(_) if limits.contains("WSL") => Finding::broken(limits, "run `pillion.exe install` on Windows"),
        Err(_) => Finding::broken(limits, INSTALL_ONE),
    }
}

/// `tries_one` if the round trip has gone another way.
pub async fn slots(home: &Home, settings: &Settings, tries_one: bool) -> Finding {
    if let Err(why) = private_dir(&home.slots()).and_then(|()| tempfile::tempfile_in(home.slots())) {
        let folder = home.slots();
        return Finding::broken(
            format!("{} cannot be written ({why}).", folder.display()),
            format!("ls -ld {}", shell_word(&folder)),
        );
    }
    let copies =
        matches!(settings.slot_profile, SlotProfile::Auto | SlotProfile::Copy) && settings.browser.firefox().is_none();
    match settings.source_profile.as_ref().map(|source| Source::find(home, source)) {
        Some(Err(why)) if copies => return Finding::broken(why.message, "pillion install --copy-logins"),
        None if settings.slot_profile == SlotProfile::Copy => {
            return Finding::broken(
                "slot_profile is copy, but no source_profile is set.",
                "pillion install --copy-logins",
            );
        }
        _ => {}
    }
    let folders: Vec<_> = (0..settings.slots).map(|number| Folder::of(home, number)).collect();
    let damage: Vec<_> = folders.iter().filter_map(|folder| Some(folder.damage()?.for_terminal())).collect();
    let free = folders.iter().filter(|folder| folder.holder().is_none() && folder.damage().is_none()).count();
    if !damage.is_empty() {
        let detail = format!("{free} of {} are free. {}", settings.slots, damage.join(" "));
        return if free == 0 {
            Finding::broken(detail, "pillion slots")
        } else {
            Finding::note(detail, "pillion slots")
        };
    }
    if free == 0 {
        return Finding::broken(
            "Every slot is held, so one more agent gets none. Wait, or release one that is not needed.",
            "pillion slots",
        );
    }
    let trip = if tries_one { Some(smoke_test::by_route(home, Via::Managed).await) } else { None };
    trip.filter(|trip| trip.status == Status::Broken)
        .unwrap_or_else(|| Finding::ok(format!("{free} of {} are free.", settings.slots)))
}

/// A name in `DISPLAY` can outlive its server, as in an old terminal session.
#[cfg(target_os = "linux")]
fn dead_display() -> Option<String> {
    let name = std::env::var("DISPLAY").ok().filter(|_| std::env::var_os("WAYLAND_DISPLAY").is_none())?;
    x11rb::connect(Some(&name)).is_err().then_some(name)
}

#[cfg(not(target_os = "linux"))]
fn dead_display() -> Option<String> {
    None
}

pub async fn display(settings: &Settings) -> Finding {
    const HEADLESS: &str = "pillion config set display headless";
    let screen = match pillion_browser::routes::managed::screen_for(settings, settings.browser.firefox()) {
        Ok(screen) => screen,
        Err(why) => return Finding::broken(why.message, HEADLESS),
    };
    let fault = match screen {
        Screen::Headed => dead_display().map(|name| format!("No X server answers at DISPLAY={name}.")),
        Screen::Headless => None,
        Screen::Virtual => match Xvfb::start().await {
            Ok(xvfb) => {
                xvfb.finish().await;
                None
            }
            Err(why) => Some(why.message.for_terminal()),
        },
    };
    fault.map_or_else(|| Finding::ok(format!("Slots run {}.", screen.name())), |why| Finding::broken(why, HEADLESS))
}

pub async fn vault(home: &Home, settings: &Settings) -> Finding {
    match pillion_session::secrets::examine(home, settings).await {
        Ok(state) => Finding::ok(state),
        Err(why) => Finding::of_message(why.message, &format!("edit {}", shell_word(&home.secrets()))),
    }
}

pub fn clients(home: &Home) -> Finding {
    let mut known = Vec::new();
    for client in Client::all() {
        let fix = format!("pillion install --client {}", client.flag());
        match client.entry() {
            Ok(None) => {}
            Ok(Some(entry)) if entry.starts_the_binary() && which::which(&entry.command).is_err() => {
                return Finding::broken(
                    format!("{client} starts {}, which is not there.", entry.command.display()),
                    fix,
                );
            }
            Ok(Some(entry)) if entry.starts_the_binary() && !entry.serves(home) => {
                return Finding::broken(format!("{client} starts pillion with another PILLION_HOME than this."), fix);
            }
            Ok(Some(_)) => known.push(client.to_string()),
            Err(why) => {
                let file = shell_word(&client.file().unwrap_or_default());
                return Finding::broken(format!("{client} cannot read its servers: {why:#}."), format!("edit {file}"));
            }
        }
    }
    if known.is_empty() {
        let detail =
            "None of Claude Code, Codex, Cursor and VS Code has pillion for all projects. Another client may have it.";
        return Finding::note(detail, "pillion install --client claude-code");
    }
    Finding::ok(known.join(", "))
}
