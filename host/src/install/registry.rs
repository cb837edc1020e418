//! On Windows, a browser finds a native host's manifest through the registry.

use std::path::Path;

#[cfg(windows)]
pub fn set(key: &str, manifest: &Path) -> anyhow::Result<()> {
    Ok(windows_registry::CURRENT_USER.create(key)?.set_string("", manifest.to_string_lossy())?)
}

/// Removes the key, unless it now names a manifest outside `home`.
#[cfg(windows)]
pub fn remove(key: &str, home: &Path) -> anyhow::Result<()> {
    let user = windows_registry::CURRENT_USER;
    if user.open(key).and_then(|key| key.get_string("")).is_ok_and(|manifest| Path::new(&manifest).starts_with(home)) {
        user.remove_tree(key)?;
    }
    Ok(())
}

#[cfg(not(windows))]
pub fn set(key: &str, _manifest: &Path) -> anyhow::Result<()> {
    anyhow::bail!("This system has no registry for {key}.")
}

/// A home that was copied from Windows may list keys. There are none to remove here.
#[cfg(not(windows))]
pub fn remove(_key: &str, _home: &Path) -> anyhow::Result<()> {
    Ok(())
}
