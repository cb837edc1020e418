//! Where a slot's browser draws: on the person's screen, nowhere, or on an Xvfb of our own.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use pillion_config::{Display, Os};
use pillion_model::{Code, Result};
use tempfile::NamedTempFile;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};
use tokio::time::timeout;

use crate::unavailable;

const PATIENCE: Duration = Duration::from_secs(15);

/// Xvfb ends when the shell's input does, however we die. Unless told by a line that the browser has gone, the shell
/// first gives it time to save its cookies. With `-displayfd`, Xvfb picks a free number and prints it once it is ready.
const SCRIPT: &str = r#""$0" -displayfd 1 -nolisten tcp -noreset -auth "$1" -screen 0 1280x1024x24 &
exec >&-; read -r _ || sleep 2; kill $!; wait; rm -f "$1""#;

#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Screen {
    Headed,
    Headless,
    #[strum(to_string = "on a virtual display")]
    Virtual,
}

impl Screen {
    pub fn of(display: Display) -> Result<Self> {
        let named = |variable| std::env::var_os(variable).is_some_and(|value| !value.is_empty());
        let present = Os::HERE != Os::Linux || named("DISPLAY") || named("WAYLAND_DISPLAY");
        match display {
            Display::Auto | Display::Headed if present => Ok(Self::Headed),
            Display::Auto | Display::Headless => Ok(Self::Headless),
            Display::Headed => Err(unavailable("The setting display is headed, but this server has no DISPLAY.")
                .user_should("pass it on in the MCP client's configuration, or set display to auto.")),
            Display::Virtual if Os::HERE == Os::Linux => Ok(Self::Virtual),
            Display::Virtual => Err(Code::Unsupported
                .because("A virtual display needs Linux.")
                .user_should("set display to headless or headed.")),
        }
    }
}

pub struct Xvfb {
    shell: Child,
    number: u32,
    authority: NamedTempFile,
}

/// An entry of an authority file, for any address and display. Without one, any user of the machine could look.
fn authority_entry() -> Vec<u8> {
    let cookie = uuid::Uuid::new_v4().into_bytes();
    let fields: [&[u8]; 4] = [b"", b"", b"MIT-MAGIC-COOKIE-1", &cookie];
    let sized = fields.into_iter().flat_map(|field| [0, field.len() as u8].into_iter().chain(field.iter().copied()));
    [0xFF, 0xFF].into_iter().chain(sized).collect()
}

impl Xvfb {
    pub async fn start() -> Result<Self> {
        let failed = |why: &dyn std::fmt::Display| {
            unavailable(format!("The setting display is virtual, but Xvfb did not start ({why})."))
                .user_should("install it (the package xvfb), or set display to headless.")
        };
        let program = which::which("Xvfb").map_err(|_| failed(&"it is not on the PATH"))?;
        let mut authority = NamedTempFile::with_prefix("pillion-xvfb-").map_err(|why| failed(&why))?;
        authority.write_all(&authority_entry()).map_err(|why| failed(&why))?;
        let mut command = Command::new("/bin/sh");
        command.args(["-c", SCRIPT]).arg(program).arg(authority.path());
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        #[cfg(unix)]
        command.process_group(0);
        let mut shell = command.spawn().map_err(|why| failed(&why))?;
        let mut line = String::new();
        if let Some(stdout) = shell.stdout.take() {
            _ = timeout(PATIENCE, BufReader::new(stdout).read_line(&mut line)).await;
        }
        let number = line.trim().parse().map_err(|_| failed(&"it named no display"))?;
        Ok(Self { shell, number, authority })
    }

    pub fn show(&self, browser: &mut Command) {
        browser.env("DISPLAY", format!(":{}", self.number)).env("XAUTHORITY", self.authority.path());
        browser.env_remove("WAYLAND_DISPLAY");
    }

    pub async fn finish(mut self) {
        if let Some(mut stdin) = self.shell.stdin.take() {
            _ = stdin.write_all(b"\n").await;
        }
        _ = timeout(PATIENCE, self.shell.wait()).await;
    }
}
