//! A slot's own profile, which outlives its holders, and the record of what can open it.

use std::path::PathBuf;

use pillion_config::home::{entries, remove};
use pillion_config::{BrowserChoice, BrowserFolder, FirefoxKind, Settings, read_json, replace_file};
use pillion_model::{Message, Result};
use serde::{Deserialize, Serialize};

use super::{Folder, Slot, unusable};
use crate::launch::key_store::store_in;
use crate::{launch, unavailable};

const FORMAT: u32 = 1;

/// Another browser or key store would not find the key to the cookies, and would delete them.
#[derive(PartialEq, Serialize, Deserialize)]
struct ProfileRecord {
    version: u32,
    browser: PathBuf,
    key_store: String,
}

impl ProfileRecord {
    fn of(browser: PathBuf, settings: &Settings) -> Self {
        let named = store_in(settings.browser_args.iter().map(String::as_str));
        let key_store = if FirefoxKind::at(&browser).is_some() { "basic" } else { named.unwrap_or("basic") }.into();
        Self { version: FORMAT, browser, key_store }
    }
}

impl Folder {
    fn record(&self) -> PathBuf {
        self.path.join("persistent.json")
    }

    pub fn own_profile(&self) -> PathBuf {
        self.path.join("profile")
    }

    pub fn is_persistent(&self) -> bool {
        self.record().exists()
    }

    fn read_record(&self) -> Option<ProfileRecord> {
        read_json::<ProfileRecord>(&self.record()).filter(|made| made.version <= FORMAT)
    }

    /// Why its own profile cannot be opened, whatever the settings are, and what to do.
    pub(super) fn profile_damage(&self) -> Option<Message> {
        let (number, profile) = (self.number, self.own_profile());
        if profile.is_file() {
            let fact = format!("{} is no folder.", profile.display());
            return Some(Message::from(fact).hint(format!("`pillion slots reset {number}` empties that slot.")));
        }
        if self.is_persistent() && self.read_record().is_none() { Some(self.record_damage()) } else { None }
    }

    fn record_damage(&self) -> Message {
        let (number, record) = (self.number, self.record());
        Message::from(format!(
            "{} is damaged, or from a newer pillion. The slot's profile is untouched.",
            record.display()
        ))
        .user_can(format!(
            "use it again: delete that record and run `pillion slots open {number}` with the same browser as before."
        ))
        .hint(format!("`pillion slots reset {number}` gives up that slot's logins."))
    }

    /// `None` unless it is persistent.
    pub(super) fn is_for_firefox(&self) -> Option<bool> {
        self.read_record().map(|made| FirefoxKind::at(&made.browser).is_some())
    }

    /// The executable that can open this slot's own profile. Settings that name another are refused.
    pub fn own_browser(&self, settings: &Settings, choice: &BrowserChoice) -> Result<PathBuf> {
        let number = self.number;
        let made = self.read_record().ok_or_else(|| unavailable(self.record_damage()))?;
        let browser = match choice {
            BrowserChoice::Any if made.browser.is_file() => made.browser.clone(),
            choice => launch::executable(choice)?,
        };
        let now = ProfileRecord::of(browser, settings);
        let same_file =
            made.browser == now.browser || made.browser.canonicalize().ok() == now.browser.canonicalize().ok();
        if !same_file || made.key_store != now.key_store {
            let name = |it: &ProfileRecord| format!("{} with the key store {}", it.browser.display(), it.key_store);
            let (made, now) = (name(&made), name(&now));
            return Err(unavailable(format!(
                "Slot {number} was signed in under {made}, and {now} could lose those logins, so it was not started."
            ))
            .user_should("put the settings browser and browser_args back, or use another slot.")
            .hint(format!("`pillion slots reset {number}` gives up that slot's logins.")));
        }
        Ok(now.browser)
    }

    pub(super) fn forget_profile(&self) -> anyhow::Result<()> {
        remove(&self.own_profile())?;
        remove(&self.record())
    }
}

impl Slot {
    /// Makes this slot persistent, if it is not. Returns the executable for its profile.
    pub fn keep_profile(&self, settings: &Settings, choice: &BrowserChoice) -> Result<PathBuf> {
        let (folder, profile) = (&self.folder, self.folder.own_profile());
        // Someone may have linked it there, to have their logins.
        let usual = BrowserFolder::usual().into_iter().map(|target| target.user_data);
        let mut everyday = usual.chain(settings.source_profile.clone()).filter_map(|path| path.canonicalize().ok());
        if profile.is_symlink() && everyday.any(|path| profile.canonicalize().is_ok_and(|real| path.starts_with(real)))
        {
            let fact =
                format!("{} is a link to an everyday profile, and pillion never launches on one.", profile.display());
            return Err(unavailable(fact).user_should("remove the link."));
        }
        if let Some(damage) = folder.profile_damage() {
            return Err(unavailable(damage));
        }
        if !folder.is_persistent() {
            let record = ProfileRecord::of(launch::executable(choice)?, settings);
            let make = || {
                // A profile that has lost its record keeps its own settings.
                if entries(&profile).next().is_none() {
                    super::profile::seed(&profile, &record.browser)?;
                }
                replace_file(&folder.record(), &serde_json::to_vec_pretty(&record)?)
            };
            make().map_err(|why| unusable(&profile, why))?;
        }
        folder.own_browser(settings, choice)
    }
}
