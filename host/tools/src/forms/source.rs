//! Where a profile comes from: a file that is read at each call, and values that are given inline. A file outside the
//! folders that the person has named is read only after their yes.

use std::io::Read;
use std::path::{Path, PathBuf};

use pillion_config::{Settings, expand_tilde, uploads};
use pillion_form::{MAX_BYTES, Owner, Profile, Value};
use pillion_model::{Code, Error, Result, Risk, brief, quote, shorten};
use pillion_page::{PlannedAction, Turn};
use pillion_session::CallPolicy;
use serde_json::Map;

const MAX_SHOWN_PATH_CHARS: usize = 1_000;

#[derive(Default)]
pub struct ProfileSource {
    path: Option<PathBuf>,
    inline: Profile,
}

fn too_large(what: &str) -> Error {
    Code::TooLarge.because(format!("{what} is larger than 1 MB. No field was touched."))
}

fn read(path: &Path, real: &Path) -> Result<Profile> {
    let name = format!("The profile {}", brief(&path.to_string_lossy()));
    let invalid = |why: &str| Code::InvalidArgument.because(format!("{name}{why} No field was touched."));
    // Opening a pipe would wait for ever.
    let file = if real.is_file() { std::fs::File::open(real).ok() } else { None };
    let mut bytes = Vec::new();
    file.and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes).ok())
        .ok_or_else(|| invalid(" is not a file that can be read. Give the absolute path of a JSON file."))?;
    if bytes.len() > MAX_BYTES {
        return Err(too_large(&name));
    }
    let text = pillion_config::text_file::decode(&bytes).filter(|text| !text.contains('\0'));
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
            let file = uploads::permit(&path, &format!("The file of {name}"), &settings.upload_dirs);
            *text = file.map_err(|error| error.and("No field was touched."))?.to_string_lossy().into();
        }
    }
    Ok(())
}

impl ProfileSource {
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

    /// The path of the file, and the real file that it leads to.
    fn file(&self) -> Option<(PathBuf, PathBuf)> {
        let path = expand_tilde(self.path.as_ref()?);
        let path = std::path::absolute(&path).unwrap_or(path);
        Some((path.clone(), path.canonicalize().unwrap_or(path)))
    }

    /// The real file, if it may not be read without the person's yes. Whether it exists makes no difference, so the agent
    /// learns nothing of it. The person has chosen a batch's flow, and with it the flow's profiles.
    pub(super) fn file_to_approve(&self, settings: &Settings) -> Option<PathBuf> {
        if settings.batch.is_some() || !settings.mode.asks(Risk::Profile) {
            return None;
        }
        let (_, real) = self.file()?;
        let is_missing_in = |folder: &Path| {
            real.symlink_metadata().is_err()
                && real.parent().and_then(|parent| parent.canonicalize().ok()).is_some_and(|it| it.starts_with(folder))
        };
        let mut folders = settings.profile_dirs.iter().chain(&settings.upload_dirs).flat_map(|it| it.canonicalize());
        let is_inside = folders.any(|folder| real.exists() && real.starts_with(&folder) || is_missing_in(&folder));
        (!is_inside).then_some(real)
    }

    /// The inline values alone. With `is_sample`, they are made up.
    pub(super) fn load_inline(&self, settings: &Settings, is_sample: bool) -> Result<Profile> {
        let mut inline = self.inline.clone();
        if !is_sample {
            permit_files(&mut inline, None, settings)?;
        }
        Ok(inline)
    }

    pub(super) fn load(&self, settings: &Settings, is_sample: bool) -> Result<Profile> {
        let inline = self.load_inline(settings, is_sample)?;
        let Some((path, real)) = self.file() else { return Ok(inline) };
        let mut profile = read(&path, &real)?;
        permit_files(&mut profile, path.parent(), settings)?;
        Ok(inline.over(profile))
    }
}

/// Returns once the person has allowed this file, now or earlier.
pub(super) async fn approve(file: &Path, turn: &mut Turn<'_>, policy: &CallPolicy) -> Result<()> {
    if policy.session.policy().approved_profiles.contains(file) {
        return Ok(());
    }
    let act = format!("Read {} as a form's profile", quote(&shorten(&file.to_string_lossy(), MAX_SHOWN_PATH_CHARS)));
    let details = vec!["It is not in your profile_dirs. A page can read whatever is filled into it.".into()];
    let url = policy.tab().engine.location().await?.url;
    let cleared = turn.clear(PlannedAction::new(Risk::Profile, act, &url, details, file)).await;
    cleared.map_err(|error| match error.code {
        Code::ApprovalUnavailable => error.and("Or they can name its folder: `pillion config set profile_dirs DIR`."),
        _ => error,
    })?;
    policy.session.policy().approved_profiles.insert(file.into());
    turn.next_action();
    Ok(())
}
