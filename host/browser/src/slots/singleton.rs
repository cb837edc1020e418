//! The lock by which a browser marks a profile as open. A second browser on it would only hand over to the first.

use std::path::Path;
use std::time::Duration;

use pillion_model::Result;
use tokio::time::{Instant, sleep};

use crate::unavailable;

/// The browser of a holder that was killed may still be saving its cookies.
const EXIT_PATIENCE: Duration = Duration::from_secs(4);
const FILES: [&str; 3] = ["SingletonLock", "SingletonSocket", "SingletonCookie"];

/// The process that has this profile open. The lock is a link to `<host>-<pid>`. Windows has none.
pub fn owner(user_data: &Path) -> Option<u32> {
    let target = std::fs::read_link(user_data.join(FILES[0])).ok()?;
    let pid = target.to_str()?.rsplit('-').next()?.parse().ok()?;
    // After a restart of the machine, another program may have that number. A browser also answers on its socket.
    #[cfg(unix)]
    std::os::unix::net::UnixStream::connect(user_data.join(FILES[1])).ok()?;
    Some(pid)
}

/// Whether a browser that no longer answers is still on its way out, or Firefox, whose lock is a link to `<ip>:+<pid>`, is there.
fn is_leaving(user_data: &Path) -> bool {
    let lock = [FILES[0], "lock"].iter().find_map(|name| std::fs::read_link(user_data.join(name)).ok());
    let arguments =
        lock.as_ref().and_then(|target| command_line(target.to_str()?.rsplit(['-', '+']).next()?.parse().ok()?));
    arguments.is_some_and(|arguments| arguments.contains(&*user_data.to_string_lossy()))
}

/// Known on Linux alone.
pub fn command_line(pid: u32) -> Option<String> {
    Some(String::from_utf8_lossy(&std::fs::read(format!("/proc/{pid}/cmdline")).ok()?).replace('\0', " "))
}

/// Returns once no browser has the profile open, and clears the lock of one that has died.
pub async fn await_free(user_data: &Path) -> Result<()> {
    let limit = Instant::now() + EXIT_PATIENCE;
    while owner(user_data).is_some() || is_leaving(user_data) {
        if Instant::now() >= limit {
            let who = owner(user_data).map(|pid| format!(" (pid {pid})")).unwrap_or_default();
            let fact =
                format!("Another browser{who} has the profile {} open, and was left alone.", user_data.display());
            return Err(unavailable(fact).user_should("close it."));
        }
        sleep(Duration::from_millis(100)).await;
    }
    for name in FILES {
        _ = std::fs::remove_file(user_data.join(name));
    }
    Ok(())
}
