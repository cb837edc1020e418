//! The socket of a native host or a server, which only this OS user can open. Each is announced by a small file in a
//! folder of the home.

pub mod framing;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use interprocess::local_socket::tokio::prelude::*;
pub use interprocess::local_socket::tokio::{Listener, Stream};
use interprocess::local_socket::{GenericFilePath, ListenerOptions};
use serde::{Deserialize, Serialize};

use crate::home::entries;
use crate::{private_dir, replace_file};

const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Announcement {
    version: u32,
    address: PathBuf,
    pid: u32,
}

/// Withdraws the announcement when dropped.
pub struct Announced {
    file: PathBuf,
    _short_folder: Option<tempfile::TempDir>,
}

impl Drop for Announced {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.file);
    }
}

#[cfg(unix)]
fn bind(folder: &Path, id: &str) -> io::Result<(Listener, PathBuf, Option<tempfile::TempDir>)> {
    use std::fs::{Permissions, set_permissions};
    use std::os::unix::fs::PermissionsExt;

    /// A socket's path has room for little more.
    const MAX_PATH: usize = 100;
    let private = Permissions::from_mode(0o700);
    set_permissions(folder, private.clone())?;
    let name = format!("{id}.sock");
    let too_long = folder.join(&name).as_os_str().len() > MAX_PATH;
    let short_folder = || tempfile::Builder::new().prefix("pillion-").permissions(private).tempdir_in("/tmp");
    let short = if too_long { Some(short_folder()?) } else { None };
    let address = short.as_ref().map_or(folder, |short| short.path()).join(name);
    let listener = ListenerOptions::new().name(address.as_path().to_fs_name::<GenericFilePath>()?).create_tokio()?;
    set_permissions(&address, Permissions::from_mode(0o600))?;
    Ok((listener, address, short))
}

#[cfg(windows)]
fn bind(_folder: &Path, id: &str) -> io::Result<(Listener, PathBuf, Option<tempfile::TempDir>)> {
    use interprocess::os::windows::local_socket::ListenerOptionsExt;
    use interprocess::os::windows::security_descriptor::SecurityDescriptor;

    let owner_only = SecurityDescriptor::deserialize(widestring::u16cstr!("D:P(A;;GA;;;OW)"))?;
    let address = PathBuf::from(format!(r"\\.\pipe\pillion-{id}"));
    let options = ListenerOptions::new().name(address.as_path().to_fs_name::<GenericFilePath>()?);
    Ok((options.security_descriptor(owner_only).create_tokio()?, address, None))
}

/// Each host takes a new name, so none ever finds its own taken.
pub fn listen(folder: &Path) -> anyhow::Result<(Listener, Announced)> {
    let id = &uuid::Uuid::new_v4().simple().to_string()[..12];
    private_dir(folder)?;
    let (listener, address, short_folder) = bind(folder, id)?;
    let file = folder.join(format!("{id}.json"));
    replace_file(&file, &serde_json::to_vec(&Announcement { version: FORMAT, address, pid: std::process::id() })?)?;
    Ok((listener, Announced { file, _short_folder: short_folder }))
}

/// The files by which sockets are announced in a folder.
pub fn announcements(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    entries(folder).filter(|file| file.extension().is_some_and(|end| end == "json"))
}

/// Clears away what a dead listener has left.
pub async fn connect(announcement: &Path) -> Option<Stream> {
    let address = match serde_json::from_slice(&std::fs::read(announcement).ok()?) {
        Ok(Announcement { address, .. }) => address,
        // The socket of a damaged announcement is usually beside it.
        Err(_) => announcement.with_extension("sock"),
    };
    match Stream::connect(address.as_path().to_fs_name::<GenericFilePath>().ok()?).await {
        Ok(stream) => return Some(stream),
        Err(why) if matches!(why.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => {
            _ = std::fs::remove_file(announcement);
            _ = std::fs::remove_file(announcement.with_extension("sock"));
        }
        Err(why) => tracing::warn!("could not open {}: {why}", address.display()),
    }
    None
}

pub async fn connect_to_all(folder: &Path) -> Vec<Stream> {
    let mut streams = Vec::new();
    for file in announcements(folder) {
        streams.extend(connect(&file).await);
    }
    streams
}
