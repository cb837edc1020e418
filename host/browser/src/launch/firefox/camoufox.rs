//! What Camoufox needs beyond Firefox: its place, and its configuration and fonts in the environment.

use std::path::{Path, PathBuf};

use pillion_config::Os;
use pillion_config::browsers::env_path;
use pillion_config::home::entries;
use pillion_model::Result;
use serde_json::{Map, Value};
use tokio::process::Command;

use crate::unavailable;

const PIECE_CHARS: usize = 32_767;
/// The whole environment must fit in what the system allows a new process.
const MAX_CONFIG_BYTES: u64 = 512 * 1024;
const EXECUTABLES: [&str; 2] = ["camoufox-bin", "Camoufox.app/Contents/MacOS/camoufox"];
/// Newer launchers keep each version in a folder of its own, this far below the cache.
const MAX_DEPTH: u8 = 3;

fn executables_in(folder: &Path, depth: u8) -> Vec<PathBuf> {
    let here: Vec<_> = EXECUTABLES.iter().map(|name| folder.join(name)).filter(|path| path.is_file()).collect();
    if !here.is_empty() || depth == 0 {
        return here;
    }
    entries(folder).flat_map(|path| executables_in(&path, depth - 1)).collect()
}

/// In the cache that Camoufox's own launcher fills. Of several, the one that was fetched last.
pub fn find() -> Option<PathBuf> {
    let home = std::env::home_dir()?;
    let cache = match Os::HERE {
        Os::Mac => home.join("Library/Caches"),
        _ => env_path("XDG_CACHE_HOME").unwrap_or(home.join(".cache")),
    };
    let fetched = |path: &PathBuf| path.parent()?.metadata().and_then(|it| it.modified()).ok();
    executables_in(&cache.join("camoufox"), MAX_DEPTH).into_iter().max_by_key(fetched)
}

/// No error quotes the file.
fn read(file: &Path) -> Result<Map<String, Value>> {
    let wrong = |why: String| {
        unavailable(format!("The setting camoufox_config names {}, which {why}.", file.display()))
            .user_should("correct it.")
    };
    let text = pillion_config::read_text(file, MAX_CONFIG_BYTES).map_err(wrong)?;
    match serde_json::from_str(&text) {
        Ok(Value::Object(config)) => Ok(config),
        Ok(_) => Err(wrong("holds no JSON object".into())),
        Err(why) => Err(wrong(format!("is not JSON from line {}, column {}", why.line(), why.column()))),
    }
}

/// Its fonts must be those of the system that it claims to run on.
fn font_set(config: &Map<String, Value>) -> &'static str {
    match config.get("navigator.userAgent").and_then(Value::as_str).unwrap_or_default() {
        agent if agent.contains("Windows") => "windows",
        agent if agent.contains("Macintosh") => "macos",
        _ => "linux",
    }
}

pub fn configure(command: &mut Command, executable: &Path, config: Option<&Path>) -> Result<()> {
    let settings = config.map(read).transpose()?;
    if let Some(settings) = &settings {
        for (name, _) in std::env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("CAMOU_CONFIG")) {
            command.env_remove(name);
        }
        let json: Vec<_> = pillion_wire::json::text(settings).chars().collect();
        for (number, piece) in (1..).zip(json.chunks(PIECE_CHARS)) {
            command.env(format!("CAMOU_CONFIG_{number}"), String::from_iter(piece));
        }
    }
    let real = executable.canonicalize().unwrap_or_else(|_| executable.into());
    let set = font_set(&settings.unwrap_or_default());
    let files = ["fontconfig", "fontconfigs"].map(|folder| real.with_file_name(folder).join(set).join("fonts.conf"));
    if let (Os::Linux, Some(file), Some(bundle)) = (Os::HERE, files.iter().find(|file| file.is_file()), real.parent()) {
        // That file names its fonts by a path from the working directory.
        command.env("FONTCONFIG_FILE", file).current_dir(bundle);
    }
    Ok(())
}
