//! Launching Firefox on a BiDi port. It takes one session, so that nothing else can drive it once we do.

use std::path::Path;
use std::process::Stdio;
use std::time::Duration;

use pillion_bidi::SessionOwner;
use pillion_cdp::Pipe;
use pillion_config::{Endpoint, FirefoxKind, Settings, read_json};
use pillion_model::Result;
use serde::Deserialize;
use tokio::process::Command;

use super::camoufox;
use crate::{Process, launch, web};

pub const PORT_FILE: &str = "WebDriverBiDiServer.json";
const POLL: Duration = Duration::from_millis(30);

/// Firefox takes the place of this shell, and a watchdog stays beside it. When their input ends, as it does however we
/// die, the watchdog asks Firefox to exit, and then ends their whole process group. The group keeps Firefox's number
/// from being given to another process meanwhile.
const SCRIPT: &str = r#"exec 3<&0
(exec 2>&-; read -r _ <&3; for _ in 1 2 3 4 5; do kill $$ || break; sleep 1; done; kill -KILL 0) &
exec "$0" "$@" 3<&- </dev/null"#;

#[derive(Deserialize)]
struct PortFile {
    ws_port: u16,
}

/// Adds the profile to a `command` that starts `executable`. With no more than that, nothing can drive the browser.
pub fn on_profile(command: &mut Command, executable: &Path, profile: &Path, settings: &Settings) -> Result<()> {
    command.args(["--no-remote", "--profile"]).arg(profile).env("MOZ_CRASHREPORTER_DISABLE", "1");
    // In a group of its own, it is not hit by a Ctrl-C that we mean to handle.
    #[cfg(unix)]
    command.process_group(0);
    if FirefoxKind::at(executable) == Some(FirefoxKind::Camoufox) {
        camoufox::configure(command, executable, settings.camoufox_config.as_deref())?;
    }
    Ok(())
}

pub fn command(executable: &Path, profile: &Path, settings: &Settings, headless: bool) -> Result<Command> {
    let mut command = Command::new("/bin/sh");
    on_profile(command.args(["-c", SCRIPT]).arg(executable), executable, profile, settings)?;
    command.args(["--remote-debugging-port", "0", "--width", "1280", "--height", "900"]);
    command.args(headless.then_some("--headless"));
    // Firefox's own start page takes no scripts.
    command.arg("about:blank");
    command.env("MOZ_HEADLESS_WIDTH", "1280").env("MOZ_HEADLESS_HEIGHT", "900").stdin(Stdio::piped());
    Ok(command)
}

async fn join(profile: &Path) -> std::result::Result<Pipe, String> {
    let port = loop {
        // It may be half written.
        match read_json(&profile.join(PORT_FILE)) {
            Some(PortFile { ws_port }) => break ws_port,
            None => tokio::time::sleep(POLL).await,
        }
    };
    let socket = Endpoint::parse(&format!("ws://127.0.0.1:{port}/session")).map_err(|error| error.for_agent())?;
    pillion_bidi::drive(web::socket(&socket).await.map_err(|why| why.to_string())?, SessionOwner::Launched).await
}

pub fn start(command: Command) -> Result<Process> {
    launch::spawn(command, |mut command| Ok((command.spawn()?, ()))).map(|(process, ())| process)
}

/// `None` if the browser exits or refuses. The process then has the reason as its last words.
pub async fn connect(process: &mut Process, profile: &Path) -> Option<Pipe> {
    let joined = tokio::select! { joined = join(profile) => joined, () = process.exited() => return None };
    joined.map_err(|why| process.refused(why)).ok()
}
