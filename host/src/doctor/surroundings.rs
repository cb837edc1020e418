//! The links that stand by themselves: settings, browser, slots, display, vault and clients.

use pillion_browser::builds::check_unpinned;
use pillion_browser::{Folder, Pin, Screen, SourceProfile, Xvfb, launch};
use pillion_config::system::closed_folder;
use pillion_config::{
    BrowserChoice, Home, InstallRecord, InvalidSettings, McpClient, Os, Settings, SlotProfile, Via, private_dir,
};

use super::{Finding, Health, smoke_test};
use crate::install::{self, shell_word};

pub fn invalid_settings(home: &Home, why: &InvalidSettings) -> Finding {
    match why {
        InvalidSettings::Variable(name, _) => Finding::broken(why.to_string(), format!("unset {name}")),
        InvalidSettings::Other(_) => Finding::broken(why.to_string(), format!("edit {}", shell_word(&home.config()))),
    }
}

pub async fn browser(home: &Home, settings: &Settings, via: Via) -> Finding {
    const INSTALL_ONE: &str = "install Chrome, Chromium, Brave or Edge from its maker's own package";
    if via != Via::Managed
        && let Err(why) = check_unpinned(settings)
    {
        return Finding::broken(why.message, "pillion config unset browser_build");
    }
    let limits = install::browsers::limits().unwrap_or_default().join(" ");
    let found = match via {
        Via::Remote => return Finding::new(Health::Skipped, "It runs at remote_url."),
        Via::Managed => Pin::of(home, settings, None).await.and_then(|pin| launch::executable(&pin.choice)),
        _ => launch::executable(&BrowserChoice::Any),
    };
    // The person's own browser may be anywhere, so a profile of it is proof enough.
    let targets = InstallRecord::load(home).unwrap_or_default().targets;
    let used = targets.into_iter().map(|target| target.user_data).find(|folder| folder.join("Local State").exists());
    let found = if via == Via::Managed { found } else { used.map_or(found, Ok) };
    match found {
        Ok(path) if limits.is_empty() || via == Via::Managed => Finding::ok(path.display().to_string()),
        Ok(path) => Finding::note(format!("{}. {limits}", path.display()), "use that one, or do as this says"),
        Err(why) if settings.browser_build.is_some() => Finding::of_message(
            why.message,
            "set browser_build to a build that `pillion browser list` shows, and install it",
        ),
        Err(why) if limits.is_empty() => Finding::of_message(why.message, INSTALL_ONE),
        Err(_) if install::wsl::is_here() => Finding::broken(limits, "run `pillion.exe install` on Windows"),
        Err(_) => Finding::broken(limits, INSTALL_ONE),
    }
}

/// `tries_one` if the round trip has gone another way.
pub async fn slots(home: &Home, settings: &Settings, tries_one: bool) -> Finding {
    let folder = home.slots();
    if let Err(why) = private_dir(&folder).and_then(|()| tempfile::tempfile_in(&folder)) {
        let fix = format!("ls -ld {}", shell_word(&folder));
        return Finding::broken(format!("{} cannot be written ({why}).", folder.display()), fix);
    }
    let copies =
        matches!(settings.slot_profile, SlotProfile::Auto | SlotProfile::Copy) && settings.browser.firefox().is_none();
    let copy_logins = "pillion install --copy-logins";
    match settings.source_profile.as_ref().map(|source| SourceProfile::find(home, source)) {
        Some(Err(why)) if copies => {
            let is_closed = settings.source_profile.as_deref().and_then(closed_folder).is_some();
            return Finding::broken(
                why.message,
                if is_closed { Os::HERE.cure_for_closed_folder() } else { copy_logins },
            );
        }
        None if settings.slot_profile == SlotProfile::Copy => {
            return Finding::broken("slot_profile is copy, but no source_profile is set.", copy_logins);
        }
        _ => {}
    }
    let folders: Vec<_> = (0..settings.slots).map(|number| Folder::of(home, number)).collect();
    let damage: Vec<_> = folders.iter().filter_map(|folder| Some(folder.damage()?.for_terminal())).collect();
    let free = folders.iter().filter(|folder| folder.holder().is_none() && folder.damage().is_none()).count();
    if !damage.is_empty() {
        let detail = format!("{free} of {} are free. {}", settings.slots, damage.join(" "));
        let finding = if free == 0 { Finding::broken } else { Finding::note };
        return finding(detail, "pillion slots");
    }
    if free == 0 {
        let detail = "Every slot is held, so one more agent gets none. Wait, or release one that is not needed.";
        return Finding::broken(detail, "pillion slots");
    }
    let trip = if tries_one { Some(smoke_test::by_route(home, Via::Managed).await) } else { None };
    trip.filter(|trip| trip.status == Health::Broken)
        .unwrap_or_else(|| Finding::ok(format!("{free} of {} are free.", settings.slots)))
}

/// A name in `DISPLAY` can outlive its server, as in an old terminal session.
fn dead_display() -> Option<String> {
    #[cfg(target_os = "linux")]
    if std::env::var_os("WAYLAND_DISPLAY").is_none() {
        return std::env::var("DISPLAY").ok().filter(|name| x11rb::connect(Some(name)).is_err());
    }
    None
}

pub async fn display(settings: &Settings) -> Finding {
    const HEADLESS: &str = "pillion config set display headless";
    let screen = match pillion_browser::routes::managed::screen_for(settings, settings.browser.firefox()) {
        Ok(screen) => screen,
        Err(why) => return Finding::broken(why.message, HEADLESS),
    };
    if screen == Screen::Headed
        && let Some(name) = dead_display()
    {
        return Finding::broken(format!("No X server answers at DISPLAY={name}."), HEADLESS);
    }
    if screen == Screen::Virtual {
        match Xvfb::start().await {
            Ok(xvfb) => xvfb.finish().await,
            Err(why) => return Finding::broken(why.message, HEADLESS),
        }
    }
    Finding::ok(format!("Slots run {screen}."))
}

pub async fn vault(home: &Home, settings: &Settings) -> Finding {
    match pillion_session::secrets::examine(home, settings).await {
        Ok(state) => Finding::ok(state),
        Err(why) => Finding::of_message(why.message, &format!("edit {}", shell_word(&home.secrets()))),
    }
}

pub fn clients(home: &Home) -> Finding {
    let mut known = Vec::new();
    for client in McpClient::all() {
        let fix = format!("pillion install --client {}", client.flag());
        match client.entry() {
            Ok(None) => {}
            Ok(Some(entry)) if entry.starts_the_binary() && which::which(&entry.command).is_err() => {
                let command = entry.command.display();
                return Finding::broken(format!("{client} starts {command}, which is not there."), fix);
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
        let detail = "None of Claude Code, Codex, Cursor, Gemini CLI and VS Code has pillion for all projects. Another client may have it.";
        return Finding::note(detail, "pillion install --client claude-code");
    }
    Finding::ok(known.join(", "))
}
