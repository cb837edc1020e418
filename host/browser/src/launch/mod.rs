//! Launching a browser on `--remote-debugging-pipe`. It opens no port, and exits when the pipe closes, so it cannot
//! outlive its owner.

pub mod display;
pub mod firefox;
pub mod key_store;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use pillion_cdp::Pipe;
use pillion_config::{Browser, BrowserChoice, FirefoxKind, Machine, Os, Settings, read_json, replace_file};
use pillion_model::{Result, brief};
use serde_json::{Map, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, ChildStdin, Command};
use tokio::sync::watch;
use tokio::time::timeout;

use crate::launch::key_store::session_bus;
use crate::{KeyStore, unavailable};

/// For any browser on a profile of ours.
const FLAGS: &[&str] = &[
    "--no-first-run",
    "--no-default-browser-check",
    "--disable-search-engine-choice-screen",
    // See `Profile::make_ready`.
    "--restore-last-session",
    "--hide-crash-restore-bubble",
];

const DRIVEN: &[&str] = &[
    "--remote-debugging-pipe",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-hang-monitor",
    "--window-size=1280,900",
];

/// A headless browser claims to have no mouse, and sites then show their touch layout and nothing on hover.
pub const HEADLESS: &[&str] = &[
    "--headless",
    "--blink-settings=primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4",
];

/// Unless `reuse_connections` is set. These protocols send all requests over one connection, and cannot be told not to.
pub fn protocol_flags(settings: &Settings) -> &'static [&'static str] {
    if settings.reuse_connections { &[] } else { &["--disable-http2", "--disable-quic"] }
}

/// Says whether the browser may open connections ahead of their requests. It sends a write again if such a one closes.
/// The preferences of a damaged profile are left for the browser to mend.
pub fn allow_preconnects(user_data: &Path, is_allowed: bool) -> anyhow::Result<()> {
    const NEVER: u8 = 2;
    let file = user_data.join("Default/Preferences");
    let Some(mut preferences) = read_json::<Map<_, _>>(&file) else { return Ok(()) };
    if let Some(network) = preferences.entry("net").or_insert(json!({})).as_object_mut() {
        network.insert("network_prediction_options".into(), if is_allowed { 0 } else { NEVER }.into());
    }
    replace_file(&file, &serde_json::to_vec(&preferences)?)
}

const EXIT_PATIENCE: Duration = Duration::from_secs(10);

pub fn seed_profile(user_data: &Path) -> io::Result<()> {
    std::fs::create_dir_all(user_data.join("Default"))?;
    // No bubble may offer to save a password or translate a page.
    let mut preferences = json!({
        "credentials_enable_service": false,
        "translate": { "enabled": false },
        "autofill": { "profile_enabled": false, "credit_card_enabled": false },
    });
    // Without this, closing the last window deletes the cookies that have no expiry. On the other systems the browser
    // takes a change to it for tampering.
    if Os::HERE == Os::Linux {
        preferences["session"] = json!({ "restore_on_startup": 1 });
    }
    std::fs::write(user_data.join("Default/Preferences"), preferences.to_string())
}

pub fn executable(choice: &BrowserChoice) -> Result<PathBuf> {
    let (found, missing) = match choice {
        BrowserChoice::Any => {
            let installed: Vec<_> = Browser::all().filter(|browser| browser.executable().is_some()).collect();
            let is_used = |browser: Browser| Machine::here().is_ok_and(|machine| browser.is_used(&machine));
            let chosen = Browser::for_slot(Os::HERE, &installed, is_used);
            (chosen.and_then(Browser::executable), format!("Found none of {}.", Browser::NAMES))
        }
        BrowserChoice::Named(browser) => (browser.executable(), format!("Did not find {browser}.")),
        BrowserChoice::Firefox(FirefoxKind::Camoufox) => {
            let missing = unavailable("Did not find camoufox in its cache.")
                .user_should("run `python3 -m camoufox fetch`, or `pillion config set browser PATH`.");
            return firefox::camoufox::find().ok_or(missing);
        }
        BrowserChoice::Firefox(FirefoxKind::Stock) => (firefox::find(), "Did not find firefox.".into()),
        BrowserChoice::Path(path) if path.is_file() => return Ok(path.clone()),
        BrowserChoice::Path(path) => (None, format!("The setting browser names {}, which is no file.", path.display())),
    };
    let advice = "install one (not as a Snap or Flatpak), or run `pillion config set browser PATH`.";
    found.ok_or_else(|| unavailable(missing).user_should(advice))
}

pub fn user_data_flag(user_data: &Path) -> OsString {
    let mut flag = OsString::from("--user-data-dir=");
    flag.push(user_data);
    flag
}

/// A browser that nothing can drive. The caller adds [`user_data_flag`] last, so that no other flag can override it.
pub fn plain(executable: &Path, key_store: &KeyStore) -> Command {
    let mut command = Command::new(executable);
    command.args(FLAGS).args(Os::HERE.browser_flags()).args(key_store.flags());
    // In a group of its own, it is not hit by a Ctrl-C that we mean to handle.
    #[cfg(unix)]
    command.args(is_root().then_some("--no-sandbox")).process_group(0);
    if Os::HERE == Os::Linux {
        // Some MCP clients pass on no locale, and without one the browser cannot name files outside ASCII.
        command.envs(std::env::var_os("LANG").is_none().then_some(("LANG", "C.UTF-8")));
        if *key_store != KeyStore::Basic {
            command.envs(session_bus().map(|bus| ("DBUS_SESSION_BUS_ADDRESS", bus)));
        }
    }
    command
}

/// `extra` for a headless browser, which need not prepare an address bar that nobody will see.
///
/// One that `is_busy` loads page after page. Drawing no toolbar and keeping no page for Back saves a quarter of its work.
/// The viewport stays as it is with a toolbar.
pub fn lean(extra: &[String], is_busy: bool) -> Vec<String> {
    const FEATURES: &str = "--disable-features=";
    // The browser heeds only the last such list.
    let (theirs, others): (Vec<_>, Vec<_>) = extra.iter().cloned().partition(|flag| flag.starts_with(FEATURES));
    let caches = if is_busy { ",BackForwardCache,RenderDocument" } else { "" };
    let unused = format!("WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI{caches}");
    let features = theirs.last().map_or(format!("{FEATURES}{unused}"), |theirs| format!("{theirs},{unused}"));
    let is_sized = others.iter().any(|flag| flag.starts_with("--window-size"));
    let bare = if is_busy && !is_sized { vec!["--kiosk".into(), "--screen-info={1280x757}".into()] } else { vec![] };
    [bare, others, vec![features]].concat()
}

pub fn is_root() -> bool {
    #[cfg(unix)]
    return rustix::process::geteuid().is_root();
    #[cfg(windows)]
    false
}

/// A browser on a pipe. The caller adds what it should start with.
pub fn command(executable: &Path, user_data: &Path, key_store: &KeyStore, headless: bool, extra: &[String]) -> Command {
    let mut command = plain(executable, key_store);
    command.args(DRIVEN).args(if headless { HEADLESS } else { &[] }).args(extra).arg(user_data_flag(user_data));
    command
}

/// Ends a browser that has no pipe, in a way that lets it save its cookies.
pub async fn ask_to_exit(mut browser: Child) {
    #[cfg(unix)]
    if let Some(pid) = browser.id().and_then(|pid| rustix::process::Pid::from_raw(pid.try_into().ok()?)) {
        _ = rustix::process::kill_process(pid, rustix::process::Signal::INT);
    }
    // Without /F, this asks its windows to close.
    #[cfg(windows)]
    if let Some(pid) = browser.id() {
        _ = Command::new("taskkill").args(["/PID", &pid.to_string()]).output().await;
    }
    await_exit(&mut browser).await;
}

async fn await_exit(browser: &mut Child) {
    if timeout(EXIT_PATIENCE, browser.wait()).await.is_err() {
        _ = browser.kill().await;
    }
}

pub struct Process {
    child: Child,
    /// A browser that has no pipe is ended when this closes.
    leash: Option<ChildStdin>,
    /// The browser's last line of complaint. It stays in memory, since such lines can quote pages.
    complaint: watch::Receiver<String>,
}

pub fn start(mut command: Command) -> Result<(Process, Pipe)> {
    command.stdin(Stdio::null());
    spawn(command, spawn_on_pipes)
}

/// Starts a browser by `how`, and listens to its complaints.
pub fn spawn<T>(mut command: Command, how: impl FnOnce(Command) -> io::Result<(Child, T)>) -> Result<(Process, T)> {
    let program = command.as_std().get_program().to_string_lossy().into_owned();
    command.stdout(Stdio::null()).stderr(Stdio::piped()).kill_on_drop(true);
    let (mut child, pipe) = how(command).map_err(|why| {
        unavailable(format!("{program} could not be started ({why}).")).user_should("check the setting browser.")
    })?;
    let (last, complaint) = watch::channel(String::new());
    if let Some(stderr) = child.stderr.take() {
        tokio::spawn(async move {
            let mut lines = BufReader::new(stderr).split(b'\n');
            while let Ok(Some(line)) = lines.next_segment().await {
                last.send_replace(String::from_utf8_lossy(&line).rsplit("] ").next().unwrap_or_default().trim().into());
            }
        });
    }
    Ok((Process { leash: child.stdin.take(), child, complaint }, pipe))
}

impl Process {
    pub fn id(&self) -> Option<u32> {
        self.child.id()
    }

    pub async fn exited(&mut self) {
        _ = self.child.wait().await;
    }

    pub fn refused(&mut self, why: String) {
        self.complaint = watch::channel(why).1;
    }

    /// Waits for the browser to exit after its pipe has closed, and kills it if it will not. Returns a clause with its
    /// last words.
    pub async fn finish(mut self, had_pipe: bool) -> String {
        if !had_pipe {
            self.leash = None;
        }
        await_exit(&mut self.child).await;
        match self.complaint.borrow().as_str() {
            "" => String::new(),
            words => format!(" (it said {})", brief(words)),
        }
    }
}

/// The browser reads commands from descriptor 3 and writes to 4.
#[cfg(unix)]
fn spawn_on_pipes(mut command: Command) -> io::Result<(Child, Pipe)> {
    use command_fds::{CommandFdExt, FdMapping};
    use tokio::net::unix::pipe::{Receiver, Sender};

    let ((its_input, to_browser), (from_browser, its_output)) = (io::pipe()?, io::pipe()?);
    let ends = vec![
        FdMapping { parent_fd: its_input.into(), child_fd: 3 },
        FdMapping { parent_fd: its_output.into(), child_fd: 4 },
    ];
    command.as_std_mut().fd_mappings(ends).map_err(io::Error::other)?;
    let pipe = Pipe::new(Receiver::from_owned_fd(from_browser.into())?, Sender::from_owned_fd(to_browser.into())?);
    Ok((command.spawn()?, pipe))
}

/// The browser inherits two handles, and is told their numbers.
#[cfg(windows)]
#[allow(unsafe_code)]
fn spawn_on_pipes(mut command: Command) -> io::Result<(Child, Pipe)> {
    use std::os::windows::io::{AsRawHandle, OwnedHandle};

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};

    let ((its_input, to_browser), (from_browser, its_output)) = (io::pipe()?, io::pipe()?);
    let handles = [its_input.as_raw_handle(), its_output.as_raw_handle()];
    for handle in handles {
        // SAFETY: the handle is open, since its owner lives until the end of this function.
        if unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT) } == 0 {
            return Err(io::Error::last_os_error());
        }
    }
    command.arg(format!("--remote-debugging-io-pipes={},{}", handles[0] as usize, handles[1] as usize));
    let file = |handle: OwnedHandle| tokio::fs::File::from_std(handle.into());
    Ok((command.spawn()?, Pipe::new(file(from_browser.into()), file(to_browser.into()))))
}
