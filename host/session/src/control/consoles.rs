//! Which consoles are running. Each holds the lock of a file that is named by its port.

use std::fs::{self, File, TryLockError};
use std::io;
use std::path::Path;

use pillion_config::{Home, append_privately};

/// The console counts as running while the result lives.
pub fn announce(home: &Home, port: u16) -> io::Result<File> {
    home.clear_way_for_run();
    let file = append_privately(&home.consoles().join(port.to_string()))?;
    file.lock().map(|()| file)
}

pub(crate) fn is_held(path: &Path) -> bool {
    File::open(path).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

pub fn ports(home: &Home) -> Vec<u16> {
    let entries = fs::read_dir(home.consoles()).into_iter().flatten().flatten().filter(|entry| is_held(&entry.path()));
    let mut ports: Vec<_> = entries.filter_map(|entry| entry.file_name().to_str()?.parse::<u16>().ok()).collect();
    ports.sort_unstable();
    ports
}

pub fn any(home: &Home) -> bool {
    !ports(home).is_empty()
}
