//! The profile on which a slot's browser runs: empty, a copy, or the slot's own.

use std::fs;
use std::path::{Path, PathBuf};

use pillion_config::home::{entries, entries_starting};
use pillion_config::system::closed_folder;
use pillion_config::{Browser, BrowserChoice, FirefoxKind, Home, Settings, SlotProfile};
use pillion_model::{Code, Message, Result};
use tempfile::TempDir;

use super::source::SourceProfile;
use super::{Folder, Slot, copy, singleton, unusable};
use crate::launch::{self, firefox};
use crate::{KeyStore, unavailable};

/// Starts the name of a profile that goes with its holder.
const FRESH: &str = "fresh-";

#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::Display)]
pub enum Logins {
    #[strum(to_string = "none of the user's logins")]
    None,
    #[strum(to_string = "a copy of the user's logins")]
    Copied,
    #[strum(to_string = "its own persistent logins")]
    Own,
}

pub struct RunProfile {
    pub path: PathBuf,
    pub executable: PathBuf,
    pub key_store: KeyStore,
    pub logins: Logins,
    /// Why it lacks logins that the settings would give it.
    pub warning: Option<Message>,
    _scratch: Option<TempDir>,
}

/// Whether a persistent slot runs on its own profile. A batch wants all its slots alike.
pub fn honours_persistent(settings: &Settings) -> bool {
    match &settings.batch {
        Some(batch) => settings.slot_profile == SlotProfile::Persistent && batch.from_slot.is_none(),
        None => settings.slot_profile != SlotProfile::Fresh,
    }
}

pub(super) fn seed(profile: &Path, executable: &Path) -> std::io::Result<()> {
    if FirefoxKind::at(executable).is_some() { fs::create_dir_all(profile) } else { launch::seed_profile(profile) }
}

impl Folder {
    /// The browser of a killed holder may still be leaving one of these, so none is ever used again.
    pub(super) fn remove_scratch(&self) {
        remove_folders(&self.path, FRESH);
    }
}

impl RunProfile {
    /// May take long, as it copies files.
    pub fn prepare(home: &Home, settings: &Settings, choice: &BrowserChoice, slot: &Slot) -> Result<Self> {
        let folder = &slot.folder;
        folder.remove_scratch();
        super::sweep(home);
        if honours_persistent(settings) && (folder.is_persistent() || settings.slot_profile == SlotProfile::Persistent)
        {
            return Self::own(settings, choice, slot);
        }
        if let Some(number) = settings.batch.as_ref().and_then(|batch| batch.from_slot) {
            let original = Folder::of(home, number);
            let empty = Self::empty(folder, original.own_browser(settings, choice)?)?;
            if empty.firefox().is_none() {
                return empty.copy(&SourceProfile::find(home, &original.own_profile())?, KeyStore::Basic);
            }
            let warning = copy::firefox_logins(&original.own_profile(), &empty.path)
                .map_err(|why| unusable(&original.path, why))?;
            return Ok(Self { logins: Logins::Copied, warning, ..empty });
        }
        if choice.firefox().is_some() {
            if settings.slot_profile == SlotProfile::Copy {
                return Err(Code::Unsupported
                    .because("Firefox cannot take a copy of the user's logins.")
                    .user_should("set slot_profile to auto, and sign in once with `pillion slots open 0`."));
            }
            let has_source = settings.slot_profile == SlotProfile::Auto && settings.source_profile.is_some();
            let warning = Message::from("This Firefox is signed in nowhere.")
                .user_can("sign in once with `pillion slots open N`.");
            return Ok(Self {
                warning: has_source.then_some(warning),
                ..Self::empty(folder, launch::executable(choice)?)?
            });
        }
        let without_logins = |empty: Self, why: Message| {
            if settings.slot_profile != SlotProfile::Auto || settings.batch.is_some() {
                return Err(unavailable(why));
            }
            Ok(Self { warning: Some(Message::from("This browser is signed in nowhere.").and(why)), ..empty })
        };
        let source = match (settings.slot_profile, &settings.source_profile) {
            (SlotProfile::Auto | SlotProfile::Copy, Some(path)) => match closed_folder(path) {
                Some(why) => return without_logins(Self::empty(folder, launch::executable(choice)?)?, why),
                None => SourceProfile::find(home, path)?,
            },
            (SlotProfile::Copy, None) => {
                return Err(unavailable("The setting slot_profile is copy, but source_profile names nothing to copy.")
                    .user_should("run `pillion install --copy-logins`."));
            }
            _ => return Self::empty(folder, launch::executable(choice)?),
        };
        let executable = match (choice, source.browser.and_then(Browser::executable)) {
            (BrowserChoice::Any, Some(its_own)) => its_own,
            _ => launch::executable(choice)?,
        };
        let (key_store, empty) = (source.key_store(Browser::at(&executable)), Self::empty(folder, executable)?);
        match key_store {
            Ok(key_store) => empty.copy(&source, key_store),
            Err(why) => without_logins(empty, why),
        }
    }

    pub fn own(settings: &Settings, choice: &BrowserChoice, slot: &Slot) -> Result<Self> {
        let (executable, path) = (slot.keep_profile(settings, choice)?, slot.folder.own_profile());
        Ok(Self { path, executable, key_store: KeyStore::Basic, logins: Logins::Own, warning: None, _scratch: None })
    }

    fn empty(folder: &Folder, executable: PathBuf) -> Result<Self> {
        let scratch = tempfile::Builder::new().prefix(FRESH).tempdir_in(&folder.path);
        let scratch = scratch.and_then(|it| seed(it.path(), &executable).map(|()| it));
        let scratch = scratch.map_err(|why| unusable(&folder.path, why))?;
        let (path, key_store) = (scratch.path().into(), KeyStore::Basic);
        Ok(Self { path, executable, key_store, logins: Logins::None, warning: None, _scratch: Some(scratch) })
    }

    fn copy(self, source: &SourceProfile, key_store: KeyStore) -> Result<Self> {
        let warning = source.copy_to(&self.path).map_err(|why| {
            unavailable(format!("The logins in {} could not be copied ({why}).", source.profile.display()))
                .user_can("close that browser, or sign in once with `pillion slots open 0`.")
        })?;
        Ok(Self { key_store, logins: Logins::Copied, warning, ..self })
    }

    pub fn firefox(&self) -> Option<FirefoxKind> {
        FirefoxKind::at(&self.executable)
    }

    pub fn downloads(&self) -> PathBuf {
        self.path.join("Downloads")
    }

    /// Comes before each launch. The browser is told to restore its last session, since only then does it keep the
    /// cookies that have no expiry. Without these files it restores no tab, and so sends no form again.
    pub async fn make_ready(&self, settings: &Settings, is_driven: bool) -> Result<()> {
        singleton::await_free(&self.path).await?;
        if self.firefox().is_some() {
            return firefox::profile::make_ready(&self.path, settings, is_driven)
                .map_err(|why| unusable(&self.path, why));
        }
        for profile in entries(&self.path) {
            remove_folders(&profile, "Sessions");
        }
        launch::allow_preconnects(&self.path, settings.reuse_connections).map_err(|why| unusable(&self.path, why))
    }
}

fn remove_folders(parent: &Path, prefix: &'static str) {
    for folder in entries_starting(parent, prefix) {
        _ = fs::remove_dir_all(folder);
    }
}
