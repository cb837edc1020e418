//! The accepted builds: those that come with pillion, and the user's own.

use std::path::{Component, Path, PathBuf};

use pillion_config::{BrowserChoice, Home, read_text};
use pillion_model::{Message, brief};
use serde::Deserialize;

const FORMAT: u32 = 1;
const BUILT_IN: &str = include_str!("../../../../manifests/browser-builds.json");
const MAX_BYTES: u64 = 1024 * 1024;
const MAX_ID_CHARS: usize = 80;

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Build {
    pub id: String,
    pub browser: String,
    /// A word of what the executable prints for `--version`.
    pub version: String,
    pub executable_sha256: Option<String>,
    pub archive: Option<BuildArchive>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct BuildArchive {
    pub url: String,
    pub sha256: String,
    /// Its place in the archive.
    pub executable: PathBuf,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct List {
    #[serde(rename = "version")]
    _version: u32,
    builds: Vec<Build>,
}

impl Build {
    pub fn folder(&self, home: &Home) -> PathBuf {
        home.browsers().join(&self.id)
    }

    /// Where `pillion browser install` puts it.
    pub fn installed_at(&self, home: &Home) -> Option<PathBuf> {
        self.archive.as_ref().map(|archive| self.folder(home).join(&archive.executable))
    }

    fn fault(&self) -> Option<String> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || matches!(c, '.' | '-' | '_' | '+');
        let is_id = self.id.starts_with(|c: char| c.is_ascii_alphanumeric()) && self.id.chars().all(is_plain);
        let is_sum = |sum: &String| sum.len() == 64 && sum.chars().all(|c| c.is_ascii_hexdigit());
        let stays_inside = |path: &Path| {
            path.file_name().is_some()
                && path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        };
        let archive = self.archive.as_ref();
        let need = if !is_id || self.id.len() > MAX_ID_CHARS {
            format!("an id of up to {MAX_ID_CHARS} letters, digits and . - _ +")
        } else if BrowserChoice::named(&self.browser).is_none() {
            format!("a browser of {}", BrowserChoice::NAMES)
        } else if self.version.split_whitespace().count() != 1 {
            "a version of one word, such as 153.9.0esr".into()
        } else if !archive.map(|it| &it.sha256).into_iter().chain(&self.executable_sha256).all(is_sum) {
            "checksums of 64 hex digits".into()
        } else if archive.is_some_and(|it| !stays_inside(&it.executable)) {
            "an executable inside its archive".into()
        } else {
            return None;
        };
        Some(format!("has a build {} that needs {need}", brief(&self.id)))
    }
}

fn to_correct(fault: String) -> Message {
    Message::from(format!("{fault}.")).user_should("correct it.")
}

/// The error goes on from the file's name.
fn parse(text: &str) -> Result<Vec<Build>, Message> {
    let misread = |why: serde_json::Error| to_correct(format!("is no list of builds ({why})"));
    if serde_json::from_str::<Versioned>(text).map_err(misread)?.version > FORMAT {
        return Err(Message::from("is from a newer pillion.").user_should("update this one."));
    }
    let List { builds, .. } = serde_json::from_str(text).map_err(misread)?;
    let is_repeat =
        |(at, build): &(usize, &Build)| builds[..*at].iter().any(|other| other.id.eq_ignore_ascii_case(&build.id));
    let repeat =
        builds.iter().enumerate().find(is_repeat).map(|(_, build)| format!("lists {} twice", brief(&build.id)));
    builds.iter().find_map(Build::fault).or(repeat).map(to_correct).map_or(Ok(builds), Err)
}

/// A build of the user's takes the place of ours with its id.
pub fn all(home: &Home) -> Result<Vec<Build>, Message> {
    let file = home.builds();
    let read = || read_text(&file, MAX_BYTES).map_err(to_correct).and_then(|text| parse(&text));
    let own = if file.symlink_metadata().is_ok() { read() } else { Ok(Vec::new()) };
    let mut builds = own.map_err(|why| why.after(format!("{} ", file.display())))?;
    let mut ours = parse(BUILT_IN)?;
    ours.retain(|build| builds.iter().all(|own| !own.id.eq_ignore_ascii_case(&build.id)));
    builds.extend(ours);
    Ok(builds)
}

pub fn find(home: &Home, id: &str) -> Result<Build, Message> {
    let builds = all(home)?;
    builds.iter().find(|build| build.id.eq_ignore_ascii_case(id.trim())).cloned().ok_or_else(|| {
        let ids: Vec<_> = builds.iter().take(30).map(|build| build.id.as_str()).collect();
        Message::from(format!("The build {} is not listed. These are: {}.", brief(id), ids.join(", ")))
            .user_can(format!("add one to {}.", home.builds().display()))
    })
}
