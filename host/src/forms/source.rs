//! Where a profile comes from: a file that is read at each call, and values that are given inline.

use std::io::Read;
use std::path::{Path, PathBuf};

use pillion_form::hints::Owner;
use pillion_form::profile::{MAX_BYTES, Profile, Value};
use pillion_model::text::brief;
use pillion_model::{Code, Error, Result};
use serde_json::Map;

use crate::home::expand_tilde;
use crate::settings::Settings;
use crate::tools::permit_upload;

#[derive(Default)]
pub struct Source {
    path: Option<PathBuf>,
    inline: Profile,
}

fn too_large(what: &str) -> Error {
    Code::TooLarge.because(format!("{what} is larger than 1 MB. No field was touched."))
}

fn read(path: &Path) -> Result<Profile> {
    let name = format!("The profile {}", brief(&path.to_string_lossy()));
    let invalid = |why: &str| Code::InvalidArgument.because(format!("{name}{why} No field was touched."));
    // Opening a pipe would wait for ever.
    let file = path.is_file().then(|| std::fs::File::open(path).ok()).flatten();
    let mut bytes = Vec::new();
    file.and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).ok())
        .ok_or_else(|| invalid(" is not a file that can be read. Give the absolute path of a JSON file."))?;
    if bytes.len() > MAX_BYTES {
        return Err(too_large(&name));
    }
    let text = crate::settings::decode(&bytes).filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| invalid(" is not UTF-8 or UTF-16 text. Save it as UTF-8."))?;
    Profile::parse(&text).map_err(|why| invalid(&format!(", {why}")))
}

/// Replaces each path under `files` with the real file. Those of a file are not quoted.
fn permit_files(profile: &mut Profile, folder: Option<&Path>, settings: &Settings) -> Result<()> {
    for entry in profile.entries.iter_mut().filter(|entry| entry.owner == Some(Owner::Files)) {
        let name = entry
            .line
            .map_or_else(|| format!("files.{}", brief(&entry.key)), |line| format!("line {line} of the profile"));
        let Value::Texts(items) = &mut entry.value else { continue };
        for text in items.iter_mut().flatten() {
            let path = expand_tilde(Path::new(text));
            let path = folder.map_or(path.clone(), |folder| folder.join(path));
            let file = permit_upload(&path, &format!("The file of {name}"), &settings.upload_dirs);
            *text = file.map_err(|error| error.and("No field was touched."))?.to_string_lossy().into();
        }
    }
    Ok(())
}

impl Source {
    pub fn new(path: Option<PathBuf>, values: Option<Map<String, serde_json::Value>>) -> Result<Self> {
        let text = pillion_wire::json::text(&values.unwrap_or_default());
        if text.len() > MAX_BYTES {
            return Err(too_large("values"));
        }
        let inline =
            Profile::parse_inline(&text).map_err(|why| Code::InvalidArgument.because(format!("In values, {why}")))?;
        Ok(Self { path: path.filter(|path| !path.as_os_str().is_empty()), inline })
    }

    pub fn has_file(&self) -> bool {
        self.path.is_some()
    }

    pub(super) fn load(&self, settings: &Settings, is_sample: bool) -> Result<Profile> {
        let mut inline = self.inline.clone();
        if !is_sample {
            permit_files(&mut inline, None, settings)?;
        }
        let Some(path) = &self.path else { return Ok(inline) };
        let path = expand_tilde(path);
        let path = std::path::absolute(&path).unwrap_or(path);
        let mut profile = read(&path)?;
        permit_files(&mut profile, path.parent(), settings)?;
        Ok(inline.over(profile))
    }
}
