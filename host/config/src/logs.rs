//! The files of the two logs under `logs` in the home. Any number of servers may write to them at once.

use std::fs;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::Serialize;

use crate::home::set_aside;
use crate::{Home, append_privately, lock_for_change};

pub const ACTIONS: &str = "actions";
pub const EVENTS: &str = "browser-events";

const FORMAT: u32 = 1;
const MAX_BYTES: u64 = 10 * 1024 * 1024;
/// How many full files of each log are kept.
const KEPT: u32 = 5;

/// How the logs name an agent connection.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum LogOwner {
    Slot(u32),
    Agent(String),
}

#[derive(Serialize)]
struct LogLine<'a, T> {
    version: u32,
    time: String,
    pid: u32,
    client: &'a str,
    tab: Option<&'a str>,
    #[serde(flatten)]
    agent: Option<&'a LogOwner>,
    #[serde(flatten)]
    entry: T,
}

fn file(folder: &Path, log: &str, age: u32) -> PathBuf {
    folder.join(if age == 0 { format!("{log}.jsonl") } else { format!("{log}.{age}.jsonl") })
}

/// The files of a log, the newest first.
pub fn files(home: &Home, log: &str) -> impl Iterator<Item = PathBuf> {
    (0..=KEPT).map(move |age| file(&home.logs(), log, age))
}

pub fn now() -> String {
    humantime::format_rfc3339_millis(SystemTime::now()).to_string()
}

fn append(folder: &Path, log: &str, line: &str, max_bytes: u64) -> io::Result<()> {
    let current = file(folder, log, 0);
    if folder.is_file() {
        set_aside(folder)?;
    }
    let _lock = lock_for_change(&current)?;
    if current.is_dir() {
        set_aside(&current)?;
    }
    if current.metadata().is_ok_and(|about| about.len() >= max_bytes) {
        if file(folder, log, KEPT).is_dir() {
            set_aside(&file(folder, log, KEPT))?;
        }
        for age in (0..KEPT).rev().filter(|&age| file(folder, log, age).exists()) {
            fs::rename(file(folder, log, age), file(folder, log, age + 1))?;
        }
    }
    let mut file = append_privately(&current)?;
    let start = if ends_in_mid_line(&mut file) { "\n" } else { "" };
    file.write_all(format!("{start}{line}\n").as_bytes())
}

/// An entry that is joined to the rest of a cut one could not be read.
fn ends_in_mid_line(file: &mut fs::File) -> bool {
    let mut last = [0];
    file.seek(SeekFrom::End(-1)).is_ok() && file.read_exact(&mut last).is_ok() && last != *b"\n"
}

/// The entry must be free of secrets already. A log that cannot be written is complained of, and stops no work.
pub fn write(
    home: &Home,
    log: &str,
    client: &str,
    agent: Option<&LogOwner>,
    tab: Option<&str>,
    entry: &impl Serialize,
) {
    let entry = LogLine { version: FORMAT, time: now(), pid: std::process::id(), client, tab, agent, entry };
    if let Err(why) = append(&home.logs(), log, &pillion_wire::json::text(&entry), MAX_BYTES) {
        tracing::warn!("{} cannot be written: {why}", file(&home.logs(), log, 0).display());
    }
}

#[cfg(test)]
mod tests {
    use super::{KEPT, append, file};

    #[test]
    fn twenty_writers_lose_and_tear_no_line_across_rotations() {
        let folder = tempfile::tempdir().unwrap();
        let line = |writer: u32, number: u32| format!("{writer:02} {number:02} {}", "x".repeat(993));
        std::thread::scope(|scope| {
            for writer in 0..20 {
                let (folder, line) = (folder.path(), &line);
                scope.spawn(move || {
                    for number in 0..30 {
                        append(folder, "log", &line(writer, number), 100_000).unwrap();
                    }
                });
            }
        });
        let read = || (0..=KEPT + 1).filter_map(|age| std::fs::read_to_string(file(folder.path(), "log", age)).ok());
        let mut lines: Vec<_> = read().flat_map(|text| text.lines().map(String::from).collect::<Vec<_>>()).collect();
        lines.sort();
        assert_eq!(lines, (0..600).map(|at| line(at / 30, at % 30)).collect::<Vec<_>>());

        append(folder.path(), "log", "one more", 100_000).unwrap();
        assert_eq!(read().map(|text| text.lines().count()).collect::<Vec<_>>(), [1, 100, 100, 100, 100, 100]);
    }
}
