//! Copying the logins out of a profile that a browser may be writing to. The source is only ever read.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use pillion_model::{Message, brief};

const TRIES: usize = 20;
/// A site's database past this size holds mail, maps or media, and is left out.
const MAX_DATABASE_BYTES: u64 = 64 * 1024 * 1024;
/// SQLite files, each of which is whole only together with its journal.
const DATABASES: [&str; 4] = ["Cookies", "Network/Cookies", "LocalStorage", "WebStorage/QuotaManager"];

#[derive(PartialEq)]
struct Stamp {
    file: PathBuf,
    bytes: u64,
    changed: Option<SystemTime>,
}

/// The files at or below `path`. No link is followed.
fn stamps(path: &Path) -> Vec<Stamp> {
    match path.symlink_metadata() {
        Ok(about) if about.is_file() => {
            vec![Stamp { file: path.into(), bytes: about.len(), changed: about.modified().ok() }]
        }
        Ok(about) if about.is_dir() => entries(path).iter().flat_map(|entry| stamps(entry)).collect(),
        _ => Vec::new(),
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = pillion_config::home::entries(folder).collect();
    paths.sort();
    paths
}

pub fn size_of(path: &Path) -> u64 {
    stamps(path).iter().map(|stamp| stamp.bytes).sum()
}

fn with_journals(database: &Path) -> Vec<PathBuf> {
    ["", "-journal", "-wal"].map(|suffix| format!("{}{suffix}", database.display()).into()).into()
}

/// A LevelDB log only grows, and its reader drops a torn end. So a site that writes all the time can still be copied.
fn is_log(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "log")
}

/// Copies the files of one store as they stood at one moment: again, if any has changed meanwhile.
fn copy_store(parts: &[PathBuf], from: &Path, to: &Path) -> io::Result<()> {
    let look = || {
        let is_data = |stamp: &Stamp| !["LOCK", "LOG", "LOG.old"].iter().any(|name| stamp.file.ends_with(name));
        parts.iter().flat_map(|part| stamps(part)).filter(is_data).collect::<Vec<_>>()
    };
    let place = |stamp: &Stamp| to.join(stamp.file.strip_prefix(from).unwrap_or(Path::new("")));
    let same = |(a, b): (&Stamp, &Stamp)| a == b || a.file == b.file && is_log(&a.file);
    for _ in 0..TRIES {
        let before = look();
        let copied = before.iter().try_for_each(|stamp| {
            place(stamp).parent().map_or(Ok(()), fs::create_dir_all)?;
            reflink_copy::reflink_or_copy(&stamp.file, place(stamp)).map(drop)
        });
        let after = look();
        match copied {
            Ok(()) if before.len() == after.len() && before.iter().zip(&after).all(same) => return Ok(()),
            Err(why) if why.kind() != ErrorKind::NotFound => return Err(why),
            _ => {}
        }
        for stamp in &before {
            _ = fs::remove_file(place(stamp));
        }
        std::thread::sleep(Duration::from_millis(25));
    }
    Err(io::Error::other(format!("{} kept changing", parts[0].display())))
}

/// Copies `stores`, and the databases of the web sites in `sites`. Returns a sentence if any was too large.
fn copy_all(mut stores: Vec<Vec<PathBuf>>, sites: &Path, from: &Path, to: &Path) -> io::Result<Option<Message>> {
    let mut left_out = Vec::new();
    for site in entries(sites) {
        let name = site.file_name().unwrap_or_default().to_string_lossy().into_owned();
        if !name.starts_with("http") {
            continue;
        }
        if size_of(&site) <= MAX_DATABASE_BYTES {
            stores.push(vec![site]);
        } else {
            left_out.push(brief(name.split(".indexeddb").next().unwrap_or_default()));
        }
    }
    for parts in &stores {
        copy_store(parts, from, to)?;
    }
    if left_out.is_empty() {
        return Ok(None);
    }
    left_out.dedup();
    let lack = format!(
        "The copy of the logins lacks each site's database that is over {} MB: {}. Such a site may be signed out here.",
        MAX_DATABASE_BYTES >> 20,
        super::first_few(left_out, "more").join(", ")
    );
    Ok(Some(Message::from(lack).user_can("sign in once with `pillion slots open N`.")))
}

/// Copies cookies, local storage and the databases of web sites from one profile folder to another. Passwords, cards,
/// history and the databases of extensions stay behind. Returns a sentence if a site's database was left out.
pub fn logins(from: &Path, to: &Path) -> io::Result<Option<Message>> {
    let mut stores: Vec<_> = DATABASES.iter().map(|name| with_journals(&from.join(name))).collect();
    stores.push(vec![from.join("Local Storage")]);
    copy_all(stores, &from.join("IndexedDB"), from, to)
}

/// The same for Firefox, whose session holds the cookies that have no expiry.
pub fn firefox_logins(from: &Path, to: &Path) -> io::Result<Option<Message>> {
    let mut stores = vec![with_journals(&from.join("cookies.sqlite")), with_journals(&from.join("storage.sqlite"))];
    stores.push(["sessionstore.jsonlz4", "sessionstore-backups"].map(|name| from.join(name)).into());
    copy_all(stores, &from.join("storage/default"), from, to)
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::io::Write;
    use std::sync::atomic::{AtomicBool, Ordering};

    /// A database and its journal must come from one moment. The writer keeps the journal level or one ahead.
    #[test]
    fn a_store_that_is_being_written_is_copied_whole() {
        let (from, done) = (tempfile::tempdir().unwrap(), AtomicBool::new(false));
        let grow = |name: &str| {
            let mut file = fs::File::options().create(true).append(true).open(from.path().join(name)).unwrap();
            file.write_all(b"x").unwrap();
        };
        let step = || ["Cookies-journal", "Cookies"].map(grow);
        step();
        let copies: Vec<_> = std::thread::scope(|scope| {
            scope.spawn(|| {
                while !done.load(Ordering::Relaxed) {
                    for _ in 0..200 {
                        _ = step();
                    }
                    std::thread::sleep(std::time::Duration::from_millis(7));
                }
            });
            let copy = |_| {
                let to = tempfile::tempdir().unwrap();
                super::logins(from.path(), to.path()).ok()?;
                Some(["Cookies-journal", "Cookies"].map(|name| super::size_of(&to.path().join(name))))
            };
            let copies = (0..100).filter_map(copy).collect();
            done.store(true, Ordering::Relaxed);
            copies
        });
        assert!(!copies.is_empty());
        assert!(copies.iter().all(|[journal, cookies]| (*cookies..=cookies + 1).contains(journal)), "{copies:?}");
    }
}
