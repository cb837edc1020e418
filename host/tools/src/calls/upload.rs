//! `browser_upload`, and the rule of which files may leave this machine.

use std::path::{Path, PathBuf};

use pillion_model::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;

use super::action::Action;
use super::arguments::{TargetArg, in_range, invalid};
use super::{Nature, Tool, Work};
use crate::home::expand_tilde;

const MAX_FILES: usize = 100;

/// Give files to a file input, or to the chooser that a button opens. They must lie in the user's upload_dirs.
#[derive(Deserialize, JsonSchema)]
pub struct Upload {
    target: TargetArg,
    /// Absolute, or relative to one of upload_dirs
    paths: Vec<PathBuf>,
}

impl Tool for Upload {
    const NAME: &str = "browser_upload";
    const TITLE: &str = "Upload";
    const EXAMPLE: &str = r#"{"target":"label=Resume","paths":["cv.pdf"]}"#;
    const NATURE: Nature = Nature::Acts;

    fn into_work(self) -> Result<Work> {
        in_range("The number of paths", self.paths.len(), 1..=MAX_FILES)?;
        Ok(Work::Act(Action::Upload(self.target.parse()?, self.paths)))
    }
}

pub fn to_remote() -> Error {
    Code::Unsupported
        .because("A remote browser cannot be given this machine's files. Use a slot or the user's own browser.")
}

/// The real file that `path` names, with links resolved, if it lies in one of `folders`. The answer for a path outside
/// them is the same whether or not it exists. Errors call it `named`.
pub fn permit(path: &Path, named: &str, folders: &[PathBuf]) -> Result<PathBuf> {
    let folders: Vec<_> = folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
    if folders.is_empty() {
        return Err(Code::PathBlocked.because(
            "Uploads are off. The user can name an existing folder with `pillion config set upload_dirs DIR`.",
        ));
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
        [_] => Err(invalid(format!("{named} is not a file that can be read. Name one."))),
        [_, ..] => Err(invalid(format!("{named} is in several of upload_dirs. Give its absolute path."))),
        [] if candidates.iter().any(is_missing_inside) => {
            Err(invalid(format!("{named} does not exist. Check its name.")))
        }
        [] => {
            let folders: Vec<_> = folders.iter().map(|folder| folder.display().to_string()).collect();
            Err(Code::PathBlocked.because(format!(
                "{named} is no file in upload_dirs ({}). Ask the user to put it there.",
                folders.join(", ")
            )))
        }
    }
}
