//! Putting files into `download_dir`. Nothing there is ever overwritten.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::private_dir;

/// Leaves room for a number, within the 255 bytes that file systems allow.
const MAX_NAME_BYTES: usize = 200;
const MAX_EXTENSION_BYTES: usize = 16;
const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];

/// A name that is one plain, visible file on every system, and no option or substitution in a shell's eyes.
pub fn safe_name(wanted: &str) -> String {
    let plain = |c: char| if c.is_control() || "/\\:*?\"<>|$`".contains(c) { '_' } else { c };
    let name: String = pillion_model::legible(wanted).chars().map(plain).collect();
    let name = name.trim_start_matches(['.', '-', '~', ' ']).trim_end_matches(['.', ' ']);
    let (stem, extension) = split(name);
    let end = (0..=MAX_NAME_BYTES.min(stem.len())).rfind(|&at| stem.is_char_boundary(at)).unwrap_or(0);
    let first = stem.split('.').next().unwrap_or_default().trim_end_matches(|c: char| c.is_ascii_digit());
    match &stem[..end] {
        "" => format!("download{extension}"),
        stem if DEVICES.contains(&first.to_lowercase().as_str()) => format!("_{stem}{extension}"),
        stem => format!("{stem}{extension}"),
    }
}

/// The stem, and the extension with its dot.
fn split(name: &str) -> (&str, &str) {
    let dot = name.rfind('.').filter(|dot| name.len() - dot <= MAX_EXTENSION_BYTES);
    let dot = dot.map(|dot| name[..dot].strip_suffix(".tar").map_or(dot, str::len));
    name.split_at(dot.unwrap_or(name.len()))
}

/// Makes a new file called `name`, or `name (1)` and so on, and lets `fill` give it its content.
fn add(folder: &Path, name: &str, fill: impl FnOnce(File, &Path) -> io::Result<()>) -> io::Result<PathBuf> {
    private_dir(folder)?;
    let name = safe_name(name);
    let (stem, extension) = split(&name);
    let (mut path, mut number) = (folder.join(&name), 0_u64);
    let file = loop {
        match File::create_new(&path) {
            Err(why) if why.kind() == io::ErrorKind::AlreadyExists => number += 1,
            created => break created?,
        }
        path = folder.join(format!("{stem} ({number}){extension}"));
    };
    fill(file, &path).inspect_err(|_| _ = fs::remove_file(&path)).map(|()| path)
}

pub fn write(folder: &Path, name: &str, content: &[u8]) -> io::Result<PathBuf> {
    add(folder, name, |mut file, _| file.write_all(content))
}

/// Moves a file that the browser has saved, unless it is in `folder` already.
pub fn take(folder: &Path, name: &str, saved: &Path) -> io::Result<PathBuf> {
    if fs::canonicalize(folder)
        .is_ok_and(|folder| saved.parent().and_then(|its| its.canonicalize().ok()) == Some(folder))
    {
        return Ok(saved.into());
    }
    add(folder, name, |file, path| {
        drop(file);
        fs::rename(saved, path).or_else(|_| fs::copy(saved, path).map(|_| _ = fs::remove_file(saved)))
    })
}

#[cfg(test)]
mod tests {
    use std::path::{Component, Path};

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::{safe_name, write};

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn any_name_becomes_one_visible_file(wanted in "[./\\\\a-c é漢\n-]{0,300}") {
            let name = safe_name(&wanted);
            prop_assert!(matches!(Path::new(&name).components().collect::<Vec<_>>()[..], [Component::Normal(_)]));
            prop_assert!(!name.starts_with(['.', '-']) && !name.contains(['\\', '\n']) && name.len() < 240);
        }
    }

    #[test]
    fn a_taken_name_gets_a_number_before_its_extension() {
        let folder = tempfile::tempdir().unwrap();
        let names = ["a.tar.gz", "a.tar.gz", "NUL.txt"].map(|name| write(folder.path(), name, b"").unwrap());
        assert_eq!(names, ["a.tar.gz", "a (1).tar.gz", "_NUL.txt"].map(|name| folder.path().join(name)));
    }
}
