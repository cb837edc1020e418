//! What `save_as` may name, and writing that file.

use std::path::Path;

use pillion_config::{download_dir, expand_tilde};
use pillion_model::{Code, Result, brief, quote};
use pillion_page::Turn;

/// The name of the file in `folder`. One that names another place is refused.
pub fn plain_name(wanted: &str, folder: &Path) -> Result<String> {
    let path = expand_tilde(wanted.as_ref());
    let name = path.strip_prefix(folder).or(path.strip_prefix(".")).unwrap_or(&path).to_string_lossy().into_owned();
    if name.contains(['/', '\\']) || name.starts_with('.') {
        return Err(Code::PathBlocked.because(format!(
            "{} is no plain file name. Give one with no folder: it is saved in {}.",
            brief(wanted),
            folder.display()
        )));
    }
    Ok(name)
}

/// The file always gets `extension`, so that a page's text cannot become a program or a web page.
pub fn save(turn: &mut Turn<'_>, folder: &Path, name: &str, extension: &str, content: &[u8]) -> Result<()> {
    let extension = if name.to_lowercase().ends_with(extension) { "" } else { extension };
    turn.say(write(folder, &format!("{name}{extension}"), content)?);
    Ok(())
}

/// Returns the sentence that says where the file is.
pub fn write(folder: &Path, name: &str, content: &[u8]) -> Result<String> {
    let path = download_dir::write(folder, name, content).map_err(|why| {
        Code::PathBlocked
            .because(format!("Nothing could be saved in {} ({why}).", folder.display()))
            .user_should("check the setting download_dir.")
    })?;
    Ok(format!("Saved {} ({} bytes).", quote(&path.to_string_lossy()), content.len()))
}
