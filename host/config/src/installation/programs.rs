//! The copies of this binary in the home. Windows lets a running program be renamed, but not replaced or removed.

use std::fs;
use std::path::{Path, PathBuf};

use crate::home::remove;
use crate::{Home, replace_file};

/// The copy that MCP clients start, if the binary itself may not stay where it is.
pub fn lasting_copy(home: &Home) -> PathBuf {
    home.path().join("bin").join(format!("pillion{}", std::env::consts::EXE_SUFFIX))
}

/// Whether a package manager of Node's has put it there. Such a folder goes with a cache, a project or a version of Node.
pub fn is_in_node_package(program: &Path) -> bool {
    program.components().any(|part| part.as_os_str() == "node_modules")
}

/// One that is running goes to the system's temporary folder.
pub fn remove_program(path: &Path) -> anyhow::Result<()> {
    remove(path).or_else(|why| {
        let aside = std::env::temp_dir().join(format!("pillion-{}.old", uuid::Uuid::new_v4().simple()));
        if cfg!(windows) && fs::rename(path, aside).is_ok() { Ok(()) } else { Err(why) }
    })
}

pub fn write_program(path: &Path, binary: &[u8]) -> anyhow::Result<()> {
    if cfg!(windows) && fs::read(path).is_ok_and(|old| old != binary) && remove_program(path).is_err() {
        // The temporary folder is on another drive.
        _ = fs::rename(path, path.with_extension("old"));
    }
    replace_file(path, binary)?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}
