//! Pinned builds. With one set, a slot runs that build or none: nothing is downloaded, switched or fallen back on.

mod command;
mod fetch;
mod list;

use std::fs::File;
use std::io;
use std::path::Path;
use std::process::Stdio;
use std::time::{Duration, SystemTime};

use pillion_config::{BrowserChoice, FirefoxKind, Home, Settings};
use pillion_model::{Code, Result, brief};
use sha2::{Digest, Sha256};
use tokio::process::Command;

pub use self::command::{BuildsCommand, command};
use self::list::Build;
use crate::{launch, unavailable};

const VERSION_PATIENCE: Duration = Duration::from_secs(20);

/// The browser that a slot is to run.
pub struct Pin {
    pub choice: BrowserChoice,
    build: Option<Build>,
    verified: SystemTime,
}

/// For the routes to browsers that we do not launch.
pub fn check_unpinned(settings: &Settings) -> Result<()> {
    let Some(id) = &settings.browser_build else { return Ok(()) };
    let fact = format!("The setting browser_build pins {}, and only a slot's browser can be verified.", brief(id));
    Err(Code::Unsupported.because(fact).hint("Use a slot.").user_can("also run `pillion config unset browser_build`."))
}

fn checksum(file: &Path) -> io::Result<String> {
    let mut hasher = Sha256::new();
    io::copy(&mut File::open(file)?, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}

async fn version_of(executable: &Path) -> io::Result<String> {
    let asked = Command::new(executable).arg("--version").stdin(Stdio::null()).kill_on_drop(true).output();
    Ok(String::from_utf8_lossy(&tokio::time::timeout(VERSION_PATIENCE, asked).await??.stdout).trim().into())
}

impl Build {
    /// The checksum comes first, so that a wrong file is never run. The error is a sentence.
    async fn verify(&self, executable: &Path) -> std::result::Result<(), String> {
        let (Self { id, browser, version, .. }, path) = (self, executable.display());
        let unreadable = |why: io::Error| format!("{path} cannot be checked against the build {id} ({why}).");
        if let Some(listed) = &self.executable_sha256 {
            let file = executable.to_owned();
            let found = tokio::task::spawn_blocking(move || checksum(&file)).await.map_err(io::Error::other).flatten();
            let found = found.map_err(unreadable)?;
            if !found.eq_ignore_ascii_case(listed) {
                return Err(format!("The build {id} has the checksum {listed}, but {path} has {found}."));
            }
        }
        let said = version_of(executable).await.map_err(unreadable)?;
        let is_it = said.split_whitespace().any(|word| word == version.trim())
            && FirefoxKind::at(executable) == FirefoxKind::named(browser);
        if is_it {
            Ok(())
        } else {
            Err(format!("The build {id} is {browser} {version}, but {path} says {}.", brief(&said)))
        }
    }
}

impl Pin {
    /// `wish` is the agent's choice, which must be the pinned build too.
    pub async fn of(home: &Home, settings: &Settings, wish: Option<&BrowserChoice>) -> Result<Self> {
        let (choice, verified) = (wish.unwrap_or(&settings.browser).clone(), SystemTime::now());
        let Some(id) = &settings.browser_build else { return Ok(Self { choice, build: None, verified }) };
        let build = list::find(home, id).map_err(unavailable)?;
        let Build { id, browser, .. } = &build;
        let own = BrowserChoice::named(browser).unwrap_or(BrowserChoice::Any);
        let conflict = |wished: String| {
            unavailable(format!("The setting browser_build pins {id}, which is {browser}, but {wished} was asked for."))
                .hint("Leave browser out, in the call and in the settings.")
        };
        let executable = match (&choice, &settings.browser, build.installed_at(home)) {
            (BrowserChoice::Named(wished), ..) if choice != own => return Err(conflict(wished.to_string())),
            (BrowserChoice::Firefox(wished), ..) if choice != own => return Err(conflict(wished.to_string())),
            (_, path @ BrowserChoice::Path(_), _) => launch::executable(path)?,
            (_, _, Some(installed)) if installed.is_file() => installed,
            (_, _, Some(_)) => {
                return Err(unavailable(format!("The build {id} is not installed."))
                    .user_should(format!("run `pillion browser install {id}`.")));
            }
            (_, _, None) => launch::executable(&own)?,
        };
        let pin = Self { choice: BrowserChoice::Path(executable), build: Some(build), verified };
        pin.verify().await.map(|()| pin)
    }

    pub fn id(&self) -> Option<String> {
        self.build.as_ref().map(|build| build.id.clone())
    }

    async fn verify(&self) -> Result<()> {
        let (Some(build), BrowserChoice::Path(executable)) = (&self.build, &self.choice) else { return Ok(()) };
        build.verify(executable).await.map_err(|why| {
            unavailable(format!("{why} It was not started."))
                .user_should("put that build back, or change the setting browser_build.")
        })
    }

    /// Before each launch, since the system may have updated the browser since the slot was taken.
    pub async fn verify_again(&self) -> Result<()> {
        if self.verified.elapsed().is_ok_and(|age| age < Duration::from_secs(1)) { Ok(()) } else { self.verify().await }
    }
}
