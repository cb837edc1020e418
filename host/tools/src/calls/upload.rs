//! `browser_upload`.

use std::path::PathBuf;

use pillion_model::Result;
use pillion_model::range::in_range;
use schemars::JsonSchema;
use serde::Deserialize;

use super::action::Action;
use super::arguments::TargetArg;
use super::{Nature, Tool, Work};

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
