//! Slots. A slot belongs to the process that holds its file lock, and the system releases that however the process ends.

pub mod launch;

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use pillion_model::text::brief;
use pillion_model::{Code, Result};
use serde::{Deserialize, Serialize};

use crate::home::{Home, private_dir};

const FORMAT: u32 = 1;
const FRESH: &str = "fresh-";

/// Who last took a slot. It means something only while the lock is held.
#[derive(Serialize, Deserialize)]
struct Holder {
    version: u32,
    pid: u32,
    client: String,
}

pub struct Slot {
    pub number: u32,
    /// Deleted on drop, before the lock is released.
    profile: tempfile::TempDir,
    _lock: File,
}

fn folder(home: &Home, number: u32) -> PathBuf {
    home.slots().join(number.to_string())
}

fn try_lock(folder: &Path) -> io::Result<Option<File>> {
    private_dir(folder)?;
    let lock = File::options().create(true).append(true).read(true).open(folder.join("lock"))?;
    match lock.try_lock() {
        Ok(()) => Ok(Some(lock)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(why)) => Err(why),
    }
}

fn holder(home: &Home, number: u32) -> String {
    let holder =
        fs::read(folder(home, number).join("holder.json")).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
    let who =
        holder.map_or("another process".into(), |Holder { pid, client, .. }| format!("{} (pid {pid})", brief(&client)));
    format!("slot {number} by {who}")
}

/// A slot that some process holds, if there is one.
pub fn any_held(home: &Home) -> Option<u32> {
    let mut numbers =
        fs::read_dir(home.slots()).ok()?.flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    numbers.find(|&number| matches!(try_lock(&folder(home, number)), Ok(None)))
}

impl Slot {
    /// Takes the slot `wanted`, or else the first free one of `count`.
    pub fn take(home: &Home, count: u32, wanted: Option<u32>, client: &str) -> Result<Self> {
        if wanted.is_some_and(|number| number >= count) {
            return Err(Code::InvalidArgument
                .because(format!("Slots count from 0 to {}. Name one of those, or none.", count - 1)));
        }
        let numbers = wanted.map_or(0..count, |number| number..number + 1);
        for number in numbers.clone() {
            let folder = folder(home, number);
            let taken = try_lock(&folder)
                .and_then(|lock| lock.map(|lock| Self::prepare(number, &folder, lock, client)).transpose());
            let unusable = |why| {
                format!("{} cannot be used ({why}). The user should check PILLION_HOME and the disk.", folder.display())
            };
            if let Some(slot) = taken.map_err(|why| Code::BrowserUnavailable.because(unusable(why)))? {
                return Ok(slot);
            }
        }
        let holders: Vec<_> = numbers.take(20).map(|number| holder(home, number)).collect();
        let next = if wanted.is_some() {
            "Leave slot out to take a free one."
        } else {
            "Wait for one to end, or raise the setting slots."
        };
        Err(Code::NoFreeSlot.because(format!("Taken: {}. {next}", holders.join(", "))))
    }

    /// Each launch gets a new profile folder, since the browser of a killed holder may still be leaving the last.
    fn prepare(number: u32, folder: &Path, lock: File, client: &str) -> io::Result<Self> {
        for old in
            fs::read_dir(folder)?.flatten().filter(|entry| entry.file_name().to_string_lossy().starts_with(FRESH))
        {
            _ = fs::remove_dir_all(old.path());
        }
        let holder = Holder { version: FORMAT, pid: std::process::id(), client: client.into() };
        fs::write(folder.join("holder.json"), serde_json::to_vec(&holder)?)?;
        let profile = tempfile::Builder::new().prefix(FRESH).tempdir_in(folder)?;
        launch::seed_profile(profile.path())?;
        Ok(Self { number, profile, _lock: lock })
    }

    pub fn profile(&self) -> &Path {
        self.profile.path()
    }
}
