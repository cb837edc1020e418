//! On Windows, a browser finds a native host's manifest through the registry.

pub use self::system::*;

#[cfg(windows)]
mod system {
    use std::path::{Path, PathBuf};

    use windows_registry::CURRENT_USER;

    pub fn set(key: &str, manifest: &Path) -> anyhow::Result<()> {
        Ok(CURRENT_USER.create(key)?.set_string("", manifest.to_string_lossy())?)
    }

    /// The manifest that the key names.
    pub fn get(key: &str) -> Option<PathBuf> {
        CURRENT_USER.open(key).and_then(|key| key.get_string("")).ok().map(Into::into)
    }

    /// Removes the key, unless it now names a manifest outside `home`.
    pub fn remove(key: &str, home: &Path) -> anyhow::Result<()> {
        if get(key).is_some_and(|manifest| manifest.starts_with(home)) {
            CURRENT_USER.remove_tree(key)?;
        }
        Ok(())
    }
}

/// A home that was copied from Windows may list keys. There are none here.
#[cfg(not(windows))]
mod system {
    use std::path::{Path, PathBuf};

    pub fn set(key: &str, _manifest: &Path) -> anyhow::Result<()> {
        anyhow::bail!("This system has no registry for {key}.")
    }

    pub fn get(_key: &str) -> Option<PathBuf> {
        None
    }

    pub fn remove(_key: &str, _home: &Path) -> anyhow::Result<()> {
        Ok(())
    }
}
