//! An agent connection's entries in the logs, a page at a time, read from their ends.

use std::fmt;
use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::PathBuf;

use memchr::memmem::Finder;
use pillion_config::{Home, LogOwner, logs};
use pillion_model::Outcome;
use pillion_session::audit;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

/// Far more than any line of ours. A longer one is passed over.
const CHUNK: u64 = 1 << 20;

/// Where a line ends. It stays true as the log grows and is rotated, since a file is known by its first line.
#[derive(Debug, Clone, Copy)]
struct LineEnd {
    file: u64,
    end: u64,
}

/// The latest line of each log that has not been given yet. A log that has no more has none.
#[derive(Debug, Clone, Copy)]
pub struct Cursor {
    events: Option<LineEnd>,
    actions: Option<LineEnd>,
}

pub struct LogQuery {
    pub limit: usize,
    pub before: Option<Cursor>,
    pub only_failures: bool,
}

#[derive(Serialize)]
pub struct TimelineLine {
    #[serde(flatten)]
    line: Map<String, Value>,
    #[serde(rename = "id", serialize_with = "as_text")]
    place: LineEnd,
    failed: bool,
}

#[derive(Default, Serialize)]
pub struct LogPage {
    /// The oldest first.
    events: Vec<TimelineLine>,
    has_earlier: bool,
    /// The cursor for the page before this one.
    earlier: Option<String>,
}

/// What of a line tells whether it is a failure.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Facts {
    event: Option<String>,
    state: Option<String>,
    tool: String,
    outcome: Option<String>,
    result: Option<Outcome>,
}

impl Facts {
    fn is_failure(&self) -> bool {
        match self.event.as_deref() {
            Some("crash" | "blocked") => true,
            Some("download") => self.state.as_deref() == Some("failed"),
            _ => audit::has_failed(&self.tool, self.outcome.as_deref().unwrap_or("ok"), self.result),
        }
    }
}

fn as_text<S: serde::Serializer>(place: &LineEnd, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(place)
}

impl fmt::Display for LineEnd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:x}.{}", self.file, self.end)
    }
}

impl fmt::Display for Cursor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [events, actions] = [self.events, self.actions].map(|it| it.map(|it| it.to_string()).unwrap_or_default());
        write!(f, "{events}-{actions}")
    }
}

impl Cursor {
    pub fn parse(text: &str) -> Option<Self> {
        let place = |text: &str| match text.split_once('.') {
            Some((file, end)) => {
                Some(Some(LineEnd { file: u64::from_str_radix(file, 16).ok()?, end: end.parse().ok()? }))
            }
            None => text.is_empty().then_some(None),
        };
        let (events, actions) = text.split_once('-')?;
        Some(Self { events: place(events)?, actions: place(actions)? })
    }
}

impl TimelineLine {
    fn time(&self) -> Option<&str> {
        self.line.get("time").and_then(Value::as_str)
    }
}

/// Gives `take` the lines up to `from` that hold `needle`, each with where it ends, the last first, until it returns false.
fn search_backwards(
    mut file: impl Read + Seek,
    from: u64,
    chunk: u64,
    needle: &Finder,
    mut take: impl FnMut(&[u8], u64) -> bool,
) -> io::Result<()> {
    let (mut end, mut bytes) = (file.seek(SeekFrom::End(0))?.min(from), Vec::new());
    while end > 0 {
        let start = end.saturating_sub(chunk);
        bytes.resize((end - start) as usize, 0);
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut bytes)?;
        // The line that the chunk starts in is left to the next chunk.
        let cut = if start == 0 { Some(0) } else { memchr::memchr(b'\n', &bytes[..bytes.len() - 1]).map(|at| at + 1) };
        let lines = &bytes[cut.unwrap_or(bytes.len())..];
        let mut starts: Vec<_> = needle
            .find_iter(lines)
            .map(|at| memchr::memrchr(b'\n', &lines[..at]).map_or(0, |before| before + 1))
            .collect();
        starts.dedup();
        let offer = |at: usize| {
            let line = lines[at..].split(|&byte| byte == b'\n').next().unwrap_or_default();
            take(line, end - (lines.len() - at - line.len()) as u64)
        };
        if !starts.into_iter().rev().all(offer) {
            break;
        }
        end = start + cut.unwrap_or(0) as u64;
    }
    Ok(())
}

fn open(path: PathBuf) -> Option<(u64, File)> {
    let (file, mut first_line, mut hasher) = (File::open(path).ok()?, Vec::new(), DefaultHasher::new());
    BufReader::new((&file).take(CHUNK)).read_until(b'\n', &mut first_line).ok()?;
    first_line.hash(&mut hasher);
    Some((hasher.finish(), file))
}

/// One more than is wanted, the newest first.
fn latest_in(
    files: impl Iterator<Item = PathBuf>,
    from: Option<LineEnd>,
    agent: &LogOwner,
    wanted: &LogQuery,
) -> Vec<TimelineLine> {
    let mut entries = Vec::new();
    if wanted.before.is_some() && from.is_none() {
        return entries;
    }
    // A quote within a text is escaped, so no page can write this.
    let needle = format!(",{},", json!(agent).to_string().trim_matches(['{', '}']));
    // All are opened first, so that a rotation during the search cannot bring one up twice.
    let files: Vec<_> = files.filter_map(open).collect();
    for (name, file) in files.into_iter().skip_while(|(name, _)| from.is_some_and(|from| from.file != *name)) {
        let start = from.filter(|from| from.file == name).map_or(u64::MAX, |from| from.end);
        _ = search_backwards(file, start, CHUNK, &Finder::new(&needle), |line, end| {
            let failed = serde_json::from_slice(line).is_ok_and(|facts: Facts| facts.is_failure());
            if failed || !wanted.only_failures {
                let place = LineEnd { file: name, end };
                entries.extend(serde_json::from_slice(line).ok().map(|line| TimelineLine { line, place, failed }));
            }
            entries.len() <= wanted.limit
        });
        if entries.len() > wanted.limit {
            break;
        }
    }
    entries
}

/// Each log keeps its own order whatever its times say, so that the pages have every line once.
pub fn page(home: &Home, agent: &LogOwner, wanted: &LogQuery) -> LogPage {
    let events = latest_in(logs::files(home, logs::EVENTS), wanted.before.and_then(|it| it.events), agent, wanted);
    let actions = latest_in(logs::files(home, logs::ACTIONS), wanted.before.and_then(|it| it.actions), agent, wanted);
    let (mut events, mut actions) = (events.into_iter().peekable(), actions.into_iter().peekable());
    let newest = || {
        let is_newest = |action: &TimelineLine| events.peek().is_none_or(|event| event.time() <= action.time());
        actions.next_if(is_newest).or_else(|| events.next())
    };
    let mut entries: Vec<_> = std::iter::from_fn(newest).take(wanted.limit).collect();
    entries.reverse();
    let rest = Cursor { events: events.next().map(|it| it.place), actions: actions.next().map(|it| it.place) };
    let has_earlier = rest.events.or(rest.actions).is_some();
    LogPage { events: entries, has_earlier, earlier: has_earlier.then(|| rest.to_string()) }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Finder, search_backwards};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn each_line_is_found_once_wherever_the_chunks_end(text in "([abx]{0,9}\n){0,30}[abx]{0,9}", chunk in 12..60u64) {
            let search = |from: u64| {
                let mut found = Vec::new();
                let take = |line: &[u8], end| {
                    found.push((String::from_utf8_lossy(line).into_owned(), end));
                    true
                };
                search_backwards(std::io::Cursor::new(&text), from, chunk, &Finder::new("ab"), take).unwrap();
                found
            };
            let found = search(u64::MAX);
            let lines: Vec<_> = found.iter().map(|(line, _)| line.as_str()).collect();
            prop_assert_eq!(lines, text.lines().rev().filter(|line| line.contains("ab")).collect::<Vec<_>>());
            for (at, (_, end)) in found.iter().enumerate() {
                prop_assert_eq!(&search(*end), &found[at..]);
            }
        }
    }
}
