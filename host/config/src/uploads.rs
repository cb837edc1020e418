//! Which files may leave this machine.

use std::path::{Path, PathBuf};

use pillion_model::{Code, Error, Result};

use crate::expand_tilde;

pub fn to_remote_browser() -> Error {
    Code::Unsupported
        .because(
            "This remote browser cannot be given this machine's files. One from a Selenium Grid or chromedriver can.",
        )
        .hint("Use a slot or the user's own browser.")
}

/// The real file that `path` names, with links resolved, if it lies in one of `folders`. The answer for a path outside
/// them is the same whether or not it exists. Errors call it `named`.
pub fn permit(path: &Path, named: &str, folders: &[PathBuf]) -> Result<PathBuf> {
    let folders: Vec<_> = folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
    if folders.is_empty() {
        return Err(Code::PathBlocked
            .because("Uploads are off.")
            .user_can("name an existing folder with `pillion config set upload_dirs DIR`."));
    }
    let inside = |real: &PathBuf| folders.iter().any(|folder| real.starts_with(folder));
    let candidates: Vec<_> = folders.iter().map(|folder| folder.join(expand_tilde(path))).collect();
    let mut found: Vec<_> = candidates.iter().filter_map(|path| path.canonicalize().ok()).filter(inside).collect();
    found.dedup();
    let is_missing_inside = |path: &PathBuf| {
        path.symlink_metadata().is_err()
            && path.parent().and_then(|parent| parent.canonicalize().ok()).is_some_and(|real| inside(&real))
    };
    match &found[..] {
        [file] if file.is_file() && std::fs::File::open(file).is_ok() => Ok(file.clone()),
        [_] => Err(Code::InvalidArgument.because(format!("{named} is not a file that can be read.")).hint("Name one.")),
        [_, ..] => Err(Code::InvalidArgument
            .because(format!("{named} is in several of upload_dirs."))
            .hint("Give its absolute path.")),
        [] if candidates.iter().any(is_missing_inside) => {
            Err(Code::InvalidArgument.because(format!("{named} does not exist.")).hint("Check its name."))
        }
        [] => {
            let folders: Vec<_> = folders.iter().map(|folder| folder.display().to_string()).collect();
            Err(Code::PathBlocked
                .because(format!("{named} is no file in upload_dirs ({}).", folders.join(", ")))
                .hint("Ask the user to put it there."))
        }
    }
}
