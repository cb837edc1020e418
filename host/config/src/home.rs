//! The one folder that holds all of pillion's state, private to the user.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Context;

const USUAL: &str = ".pillion";
const HOST_FOLDER: &str = "host";

#[derive(Debug, Clone)]
pub struct Home(PathBuf);

pub fn user_home() -> anyhow::Result<PathBuf> {
    env::home_dir().context("Your home folder is unknown. Set HOME.")
}

impl Home {
    /// `PILLION_HOME`, else `~/.pillion`. It does not follow `XDG_*`, which some MCP clients strip.
    pub fn find() -> anyhow::Result<Self> {
        let Some(named) = env::var_os("PILLION_HOME").filter(|path| !path.is_empty()) else {
            return Ok(Self(user_home()?.join(USUAL)));
        };
        Ok(Self(std::path::absolute(expand_tilde(Path::new(&named)))?))
    }

    /// The home of a native host: the one that `install` copied it into, whatever the browser's environment says.
    pub fn of_host() -> anyhow::Result<Self> {
        let exe = env::current_exe()?;
        let installed_in = exe.parent().filter(|folder| folder.ends_with(HOST_FOLDER)).and_then(Path::parent);
        installed_in.map_or_else(Self::find, |home| Ok(Self::at(home)))
    }

    pub fn at(path: &Path) -> Self {
        Self(path.into())
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Whether it is the one that a server finds with no `PILLION_HOME`.
    pub fn is_usual(&self) -> bool {
        user_home().is_ok_and(|user| user.join(USUAL) == self.0)
    }

    pub fn config(&self) -> PathBuf {
        self.0.join("config.toml")
    }

    pub fn install_record(&self) -> PathBuf {
        self.0.join("install.json")
    }

    pub fn extension(&self) -> PathBuf {
        self.0.join("extension")
    }

    pub fn host(&self) -> PathBuf {
        self.0.join(HOST_FOLDER)
    }

    /// Where running native hosts make themselves known.
    pub fn run(&self) -> PathBuf {
        self.0.join("run")
    }

    /// Where running servers, batches and proxies do.
    pub fn servers(&self) -> PathBuf {
        self.run().join("servers")
    }

    /// Where the processes behind `pillion do` do.
    pub fn shells(&self) -> PathBuf {
        self.run().join("shells")
    }

    pub fn consoles(&self) -> PathBuf {
        self.run().join("consoles")
    }

    /// Removes any file that stands in the place of one of those folders. They hold nothing that lasts.
    pub fn clear_way_for_run(&self) {
        for folder in [self.run(), self.servers(), self.shells(), self.consoles()] {
            if folder.is_file() {
                _ = fs::remove_file(folder);
            }
        }
    }

    /// The records of running and recent batches.
    pub fn batches(&self) -> PathBuf {
        self.0.join("batches")
    }

    pub fn downloads(&self) -> PathBuf {
        self.0.join("downloads")
    }

    pub fn flows(&self) -> PathBuf {
        self.0.join("flows")
    }

    pub fn logs(&self) -> PathBuf {
        self.0.join("logs")
    }

    pub fn secrets(&self) -> PathBuf {
        self.0.join("secrets.json")
    }

    pub fn grants(&self) -> PathBuf {
        self.0.join("grants.json")
    }

    pub fn proxy_token(&self) -> PathBuf {
        self.0.join("proxy.json")
    }

    /// Those of the clients of MCP over HTTP.
    pub fn tokens(&self) -> PathBuf {
        self.0.join("tokens.json")
    }

    /// The user's own list of accepted builds.
    pub fn builds(&self) -> PathBuf {
        self.0.join("browser-builds.json")
    }

    pub fn browsers(&self) -> PathBuf {
        self.0.join("browsers")
    }

    pub fn slots(&self) -> PathBuf {
        self.0.join("slots")
    }
}

/// JSON and TOML have no shell to do this.
pub fn expand_tilde(path: &Path) -> PathBuf {
    path.strip_prefix("~").ok().zip(env::home_dir()).map_or_else(|| path.into(), |(rest, home)| home.join(rest))
}

/// What is in a folder. One that cannot be read counts as empty.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// Those of its [`entries`] whose names start with `prefix`.
pub fn entries_starting(folder: &Path, prefix: &'static str) -> impl Iterator<Item = PathBuf> + use<> {
    entries(folder).filter(move |path| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with(prefix)))
}

/// `None` for a file that is missing or damaged.
pub fn read_json<T: serde::de::DeserializeOwned>(file: &Path) -> Option<T> {
    serde_json::from_slice(&fs::read(file).ok()?).ok()
}

/// Makes a folder, and those above it, that only this user can enter.
pub fn private_dir(path: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Opens a file that only this user can read, to add to it.
pub fn append_privately(path: &Path) -> io::Result<fs::File> {
    path.parent().map_or(Ok(()), private_dir)?;
    let mut options = fs::File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.create(true).append(true).read(true).open(path)
}

pub fn lock_beside(path: &Path) -> PathBuf {
    path.with_file_name(".lock")
}

/// Keeps other processes from changing `path` until the result is dropped.
pub fn lock_for_change(path: &Path) -> io::Result<fs::File> {
    let path = lock_beside(path);
    let lock = append_privately(&path).map_err(|why| match obstacle(&path) {
        Some(obstacle) => io::Error::new(why.kind(), obstacle),
        None => why,
    })?;
    lock.lock().map(|()| lock)
}

/// Replaces a file in one step, so that no reader sees half of it. A file that is right already is left alone.
pub fn replace_file(path: &Path, content: &[u8]) -> anyhow::Result<()> {
    if fs::read(path).is_ok_and(|present| present == content) {
        return Ok(());
    }
    let write = || -> io::Result<()> {
        // The file may be a link into the user's dotfiles.
        let path = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        let folder = path.parent().unwrap_or(Path::new("."));
        private_dir(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(content)?;
        Ok(file.persist(&path).map(drop)?)
    };
    write().with_context(|| {
        let advice = obstacle(path).unwrap_or("Check that the folder is yours and the disk is not full".into());
        format!("Could not write {}. {advice}", path.display())
    })
}

/// What stands in the way of a file at `path`, and what to do about that.
pub fn obstacle(path: &Path) -> Option<String> {
    if path.is_dir() {
        return Some(format!("{} is a folder, and should be a file. Move it away", path.display()));
    }
    let file = path.ancestors().skip(1).find(|above| above.is_file())?;
    Some(format!("{} is a file, and should be a folder. Move it away", file.display()))
}

/// Moves something damaged out of the way, to a name that nothing else has. Returns its new path.
pub fn set_aside(path: &Path) -> io::Result<PathBuf> {
    let copy = aside(path, set_aside_from(path).len() + 1);
    fs::rename(path, &copy)?;
    Ok(copy)
}

/// What has been set aside from `path`.
pub fn set_aside_from(path: &Path) -> Vec<PathBuf> {
    (1..).map(|number| aside(path, number)).take_while(|copy| copy.exists()).collect()
}

fn aside(path: &Path, number: usize) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(format!(".damaged-{number}"));
    name.into()
}

/// Removes a file or a folder, if it is there.
pub fn remove(path: &Path) -> anyhow::Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(why) if why.kind() != io::ErrorKind::NotFound => {
            Err(why).context(format!("Could not remove {}", path.display()))
        }
        _ => Ok(()),
    }
}
