//! The socket between a native host and its clients, which only this OS user can open. Each host announces its own
//! with a small file in the home's `run` folder.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use interprocess::local_socket::tokio::prelude::*;
pub use interprocess::local_socket::tokio::{Listener, Stream};
use interprocess::local_socket::{GenericFilePath, ListenerOptions};
use serde::{Deserialize, Serialize};

use crate::home::{Home, private_dir, replace_file};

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
    let short = too_long
        .then(|| tempfile::Builder::new().prefix("pillion-").permissions(private).tempdir_in("/tmp"))
        .transpose()?;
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
pub fn listen(home: &Home) -> anyhow::Result<(Listener, Announced)> {
    let id = &uuid::Uuid::new_v4().simple().to_string()[..12];
    private_dir(&home.run())?;
    let (listener, address, short_folder) = bind(&home.run(), id)?;
    let file = home.run().join(format!("{id}.json"));
    replace_file(&file, &serde_json::to_vec(&Announcement { version: FORMAT, address, pid: std::process::id() })?)?;
    Ok((listener, Announced { file, _short_folder: short_folder }))
}

/// Connects to every running host, and clears away what dead ones have left.
pub async fn connect_to_all(home: &Home) -> Vec<Stream> {
    let mut streams = Vec::new();
    for file in std::fs::read_dir(home.run()).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let bytes = file.extension().is_some_and(|end| end == "json").then(|| std::fs::read(&file).ok()).flatten();
        let Some(Announcement { address, .. }) = bytes.and_then(|bytes| serde_json::from_slice(&bytes).ok()) else {
            continue;
        };
        let Ok(name) = address.as_path().to_fs_name::<GenericFilePath>() else { continue };
        match Stream::connect(name).await {
            Ok(stream) => streams.push(stream),
            Err(why) if matches!(why.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused) => {
                _ = std::fs::remove_file(&file);
                _ = std::fs::remove_file(file.with_extension("sock"));
            }
            Err(why) => tracing::warn!("could not open {}: {why}", address.display()),
        }
    }
    streams
}
