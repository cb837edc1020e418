//! A seat's latest entries in the logs, read from their ends.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::PathBuf;

use memchr::memmem::Finder;
use serde_json::{Map, Value, json};

use crate::audit::{self, Action, Event};
use crate::fleet::Mark;
use crate::home::Home;

/// Far more than any line of ours. A longer one is passed over.
const CHUNK: u64 = 1 << 20;

type Entry = Map<String, Value>;

/// Gives `take` the lines that hold `needle`, the last first, until it returns false.
fn search_backwards(
    mut file: impl Read + Seek,
    chunk: u64,
    needle: &Finder,
    mut take: impl FnMut(&[u8]) -> bool,
) -> io::Result<()> {
    let (mut end, mut bytes) = (file.seek(SeekFrom::End(0))?, Vec::new());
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
        if !starts.into_iter().rev().all(|at| take(lines[at..].split(|&byte| byte == b'\n').next().unwrap_or_default()))
        {
            break;
        }
        end = start + cut.unwrap_or(0) as u64;
    }
    Ok(())
}

fn latest_in(files: impl Iterator<Item = PathBuf>, seat: &Mark, limit: usize) -> Vec<Entry> {
    // A quote within a text is escaped, so no page can write this.
    let needle = format!(",{},", json!(seat).to_string().trim_matches(['{', '}']));
    let mut entries = Vec::new();
    for file in files.filter_map(|path| File::open(path).ok()) {
        _ = search_backwards(file, CHUNK, &Finder::new(&needle), |line| {
            entries.extend(serde_json::from_slice::<Entry>(line).ok());
            entries.len() < limit
        });
        if entries.len() >= limit {
            break;
        }
    }
    entries.reverse();
    entries
}

/// The oldest first.
pub fn latest(home: &Home, seat: &Mark, limit: usize) -> Vec<Entry> {
    let mut entries =
        [latest_in(audit::files::<Event>(home), seat, limit), latest_in(audit::files::<Action>(home), seat, limit)]
            .concat();
    entries.sort_by_cached_key(|entry| entry.get("time").and_then(Value::as_str).map(String::from));
    entries.split_off(entries.len().saturating_sub(limit))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::{Finder, search_backwards};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(8), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn each_line_is_found_once_wherever_the_chunks_end(text in "([abx]{0,9}\n){0,30}[abx]{0,9}", chunk in 12..60u64) {
            let mut found = Vec::new();
            let take = |line: &[u8]| {
                found.push(String::from_utf8_lossy(line).into_owned());
                true
            };
            search_backwards(std::io::Cursor::new(&text), chunk, &Finder::new("ab"), take).unwrap();
            prop_assert_eq!(found, text.lines().rev().filter(|line| line.contains("ab")).collect::<Vec<_>>());
        }
    }
}
