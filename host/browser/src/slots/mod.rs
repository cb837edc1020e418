//! Slots. A slot belongs to the process that holds its file lock, and the system releases that however the process ends.

mod command;
mod copy;
mod persistent;
pub mod profile;
pub mod singleton;
pub mod source;

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use pillion_config::home::{entries, obstacle, remove};
use pillion_config::{Home, LogOwner, append_privately, lock_for_change, logs, private_dir, read_json, replace_file};
use pillion_model::{Code, Error, Message, Result, brief};
use serde::{Deserialize, Serialize};

pub use self::command::{SlotsCommand, command};
use crate::unavailable;

const FORMAT: u32 = 1;
const MAX_NAMED: usize = 20;
const MAX_LISTED: u32 = 1_000;
const RELEASE_PATIENCE: Duration = Duration::from_secs(20);
const RELEASE_POLL: Duration = Duration::from_millis(250);

/// Who last took a slot. It means something only while the lock is held.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Holder {
    version: u32,
    pub pid: u32,
    pub client: String,
    /// The latest address that its browser went to, as the logs have it.
    pub page: Option<String>,
}

/// A slot's folder, whoever holds it.
#[derive(Debug, Clone)]
pub struct Folder {
    pub number: u32,
    path: PathBuf,
}

pub struct Slot {
    pub folder: Folder,
    /// A sentence for each damaged slot that was passed over for this one.
    pub passed_over: Vec<Message>,
    home: Home,
    client: String,
    _lock: File,
}

/// What the logs say of a slot itself, with or without an agent in it.
#[derive(Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum SlotEvent {
    /// `kind` is `browser`.
    Crash { kind: &'static str },
    /// By the `user`, or by its `holder`.
    Release { by: &'static str },
}

/// Which slot to take.
#[derive(Debug, Clone, Copy)]
pub enum Pick {
    /// Exactly this one.
    Number(u32),
    /// The first free one. Persistent slots come first if `persistent`, and otherwise last. `firefox` names the
    /// family of the browser, if that is known: a slot that is persistent for the other family comes last of all.
    First { persistent: bool, firefox: Option<bool> },
}

fn unusable(path: &Path, why: impl std::fmt::Display) -> Error {
    unavailable(format!("{} cannot be used ({why}).", path.display())).user_should("check PILLION_HOME and the disk.")
}

impl Folder {
    pub fn of(home: &Home, number: u32) -> Self {
        Self { number, path: home.slots().join(number.to_string()) }
    }

    /// Those that have ever been used.
    fn existing(home: &Home) -> impl Iterator<Item = Self> {
        entries(&home.slots()).filter_map(|path| Some(Self::of(home, path.file_name()?.to_str()?.parse().ok()?)))
    }

    /// Trying the lock is also how one looks at it. So all tries take turns, and none finds a slot taken by a look.
    fn with_lock<T>(&self, then: impl FnOnce(Option<File>) -> io::Result<T>) -> io::Result<T> {
        private_dir(&self.path)?;
        let _turn = lock_for_change(&self.path)?;
        let lock = File::options().create(true).append(true).read(true).open(self.path.join("lock"))?;
        match lock.try_lock() {
            Ok(()) => then(Some(lock)),
            Err(TryLockError::WouldBlock) => then(None),
            Err(TryLockError::Error(why)) => Err(why),
        }
    }

    /// Who holds it now.
    pub fn holder(&self) -> Option<Holder> {
        if !self.path.is_dir() {
            return None;
        }
        let read = || read_json(&self.holder_record()).unwrap_or_default();
        self.with_lock(|lock| Ok(if lock.is_none() { Some(read()) } else { None })).ok()?
    }

    fn holder_record(&self) -> PathBuf {
        self.path.join("holder.json")
    }

    /// What is wrong with it, and what to do. Looking makes no folder for a slot that was never used.
    pub fn damage(&self) -> Option<Message> {
        if !self.path.exists() {
            return None;
        }
        match self.with_lock(|_| tempfile::tempfile_in(&self.path)) {
            Ok(_) => self.profile_damage(),
            Err(why) => Some(self.cannot_be_taken(&why)),
        }
    }

    fn cannot_be_taken(&self, why: &io::Error) -> Message {
        match obstacle(&self.path.join("lock")) {
            Some(obstacle) => format!("{obstacle}.").into(),
            None => Message::from(format!("{} cannot be used ({why}).", self.path.display()))
                .user_should("check its owner and permissions, and that the disk is not full."),
        }
    }

    fn release_request(&self) -> PathBuf {
        self.path.join("release")
    }

    /// Resolves once `pillion slots release` has asked for this slot, or it is no longer `held`.
    pub async fn asked_back(&self, held: impl Fn() -> bool) {
        while held() && !self.release_request().exists() {
            tokio::time::sleep(RELEASE_POLL).await;
        }
    }

    /// Has the holder close its browser and give the slot up. Returns who that was.
    pub async fn release(&self) -> Result<Option<Holder>> {
        let Some(holder) = self.holder() else { return Ok(None) };
        append_privately(&self.release_request()).map_err(|why| unusable(&self.path, why))?;
        // The next holder removes the request.
        let freed = async {
            while self.holder().is_some() && self.release_request().exists() {
                tokio::time::sleep(Duration::from_millis(50)).await;
            }
        };
        let late = |_| {
            Code::Timeout
                .because(format!("{holder} does not answer, and still holds slot {}.", self.number))
                .hint("End that process, and the slot is free.")
        };
        tokio::time::timeout(RELEASE_PATIENCE, freed).await.map_err(late)?;
        Ok(Some(holder))
    }

    fn try_take(&self, home: &Home, client: &str) -> io::Result<Option<Slot>> {
        self.with_lock(|lock| {
            let Some(lock) = lock else { return Ok(None) };
            _ = remove(&self.release_request());
            if self.holder_record().is_dir() {
                _ = remove(&self.holder_record());
            }
            let (folder, home, client) = (self.clone(), home.clone(), client.into());
            let slot = Slot { folder, passed_over: Vec::new(), home, client, _lock: lock };
            slot.note_page(None).map_err(io::Error::other)?;
            Ok(Some(slot))
        })
    }
}

impl std::fmt::Display for Holder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} (pid {})", brief(&self.client), self.pid)
    }
}

/// How many slots to list. Those above the setting can still be there from before it was lowered.
pub fn count(home: &Home, setting: u32) -> u32 {
    Folder::existing(home).map(|folder| folder.number.saturating_add(1)).fold(setting, u32::max).min(MAX_LISTED)
}

/// A slot that some process holds, if there is one.
pub fn any_held(home: &Home) -> Option<u32> {
    Folder::existing(home).find(|folder| folder.holder().is_some()).map(|folder| folder.number)
}

/// The numbers of those that have a profile of their own.
pub fn persistent_ones(home: &Home) -> impl Iterator<Item = u32> {
    // A profile that has lost its record still has its logins.
    let has_profile = |folder: &Folder| folder.is_persistent() || folder.own_profile().is_dir();
    let numbers = Folder::existing(home).filter(has_profile).map(|folder| folder.number);
    numbers.collect::<std::collections::BTreeSet<_>>().into_iter()
}

/// Deletes the copies of logins that killed holders have left.
pub fn sweep(home: &Home) {
    for folder in Folder::existing(home) {
        _ = folder.with_lock(|lock| Ok(lock.map(|_held| folder.remove_scratch())));
    }
}

/// Cuts a long list short. Its last item then gives the number of the others, before `rest`.
fn first_few<T: From<String>>(mut list: Vec<T>, rest: &str) -> Vec<T> {
    if list.len() > MAX_NAMED {
        let more = list.drain(MAX_NAMED..).count();
        list.push(format!("{more} {rest}").into());
    }
    list
}

impl Slot {
    /// Takes one of `count` slots.
    pub fn take(home: &Home, count: u32, pick: Pick, client: &str) -> Result<Self> {
        let mut folders: Vec<_> = (0..count).map(|number| Folder::of(home, number)).collect();
        let next = match pick {
            Pick::Number(number) if number >= count => {
                return Err(Code::InvalidArgument
                    .because(format!("Slots count from 0 to {}.", count - 1))
                    .hint("Name one of those."));
            }
            Pick::Number(number) => {
                folders.retain(|folder| folder.number == number);
                Message::default().hint("Take another, or leave slot out to take a free one.")
            }
            Pick::First { persistent, firefox } => {
                let is_foreign =
                    |folder: &Folder| folder.is_for_firefox().zip(firefox).is_some_and(|(its, ours)| its != ours);
                folders.sort_by_cached_key(|folder| (is_foreign(folder), folder.is_persistent() != persistent));
                Message::default()
                    .hint("Wait for one to end.")
                    .user_can("also free one with `pillion slots release N`, or raise the setting slots.")
            }
        };
        let needs_profile = matches!(pick, Pick::First { persistent: true, .. });
        let (mut holders, mut damage) = (Vec::new(), Vec::new());
        for folder in &folders {
            let taken = match folder.profile_damage() {
                Some(why) if needs_profile => Err(why),
                _ => folder.try_take(home, client).map_err(|why| folder.cannot_be_taken(&why)),
            };
            match taken {
                Ok(Some(slot)) => {
                    return Ok(Self { passed_over: first_few(damage, "more slots were passed over."), ..slot });
                }
                Ok(None) => holders.push(folder),
                Err(why) if folders.len() == 1 => return Err(unavailable(why)),
                Err(why) => damage.push(Message::from(format!("Slot {} was passed over.", folder.number)).and(why)),
            }
        }
        let damage = first_few(damage, "more slots were passed over.");
        if holders.is_empty() {
            return Err(damage.into_iter().fold(unavailable("No slot can be used."), Error::and));
        }
        let name = |folder: &&Folder| Some(format!("slot {} by {}", folder.number, folder.holder()?));
        let holders: Vec<String> = first_few(holders.iter().filter_map(name).collect(), "more");
        let full = Code::NoFreeSlot.because(format!("Taken: {}.", holders.join(", "))).and(next);
        Err(damage.into_iter().fold(full, Error::and))
    }

    pub fn record(&self, event: SlotEvent) {
        logs::write(&self.home, logs::EVENTS, &self.client, Some(&LogOwner::Slot(self.folder.number)), None, &event);
    }

    /// Writes to the logs that it is being given up, and whether the user has asked for that.
    pub fn record_release(&self) {
        self.record(SlotEvent::Release { by: if self.folder.release_request().exists() { "user" } else { "holder" } });
    }

    /// For `pillion slots` to show.
    pub fn note_page(&self, page: Option<String>) -> anyhow::Result<()> {
        let holder = Holder { version: FORMAT, pid: std::process::id(), client: self.client.clone(), page };
        replace_file(&self.folder.holder_record(), &serde_json::to_vec(&holder)?)
    }
}
