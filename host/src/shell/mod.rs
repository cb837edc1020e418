//! `pillion do`: the tools from a shell. Each command is one call, which a process in the background carries out.

mod arguments;
pub mod sessions;
pub mod skill;

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, bail};
use pillion_config::socket::{self, framing};
use pillion_config::{Home, Settings, Stream, append_privately, lock_for_change, print_all};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use tokio::time::{Instant, sleep};

const START_PATIENCE: Duration = Duration::from_secs(20);

#[derive(Serialize, Deserialize)]
struct ShellCall {
    session: String,
    tool: String,
    args: Map<String, Value>,
}

#[derive(Serialize, Deserialize)]
struct ShellReply {
    text: String,
    /// The exit status.
    status: u8,
}

/// A call has failed, and its reply has been printed.
#[derive(Debug, derive_more::Display)]
#[display("exit status {_0}")]
pub struct FailedCall(pub u8);

impl std::error::Error for FailedCall {}

/// Where the process for this build and these settings announces itself. A command with other `PILLION_` variables gets a
/// process of its own, so that neither runs under the other's settings.
fn folder_for_process(home: &Home) -> PathBuf {
    let is_setting = |name: &str| name.starts_with("PILLION_") && name != "PILLION_HOME";
    let mut variables: Vec<_> = std::env::vars_os().filter(|(name, _)| is_setting(&name.to_string_lossy())).collect();
    variables.sort();
    let digest = Sha256::digest(format!("{} {variables:?}", env!("PILLION_BUILD_TIME")));
    home.shells().join(&format!("{digest:x}")[..8])
}

async fn connect(folder: &Path) -> Option<Stream> {
    socket::connect_to_all(folder).await.pop()
}

async fn start(home: &Home, folder: &Path) -> anyhow::Result<Stream> {
    Settings::load(home)?;
    home.clear_way_for_run();
    let log = folder.join("log");
    let _lock = lock_for_change(&log)?;
    if let Some(stream) = connect(folder).await {
        return Ok(stream);
    }
    _ = std::fs::remove_file(&log);
    let mut command = Command::new(std::env::current_exe()?);
    // It must keep no folder of the user's in use, and no pipe of this command's open.
    command.arg(sessions::COMMAND).env("PILLION_HOME", home.path()).current_dir(home.path());
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(append_privately(&log)?);
    pillion_config::process::detach(&mut command);
    let (mut child, limit) = (command.spawn()?, Instant::now() + START_PATIENCE);
    while child.try_wait()?.is_none() && Instant::now() < limit {
        if let Some(stream) = connect(folder).await {
            return Ok(stream);
        }
        sleep(Duration::from_millis(5)).await;
    }
    bail!("The session's process did not start. Run `pillion doctor`. {}", std::fs::read_to_string(&log)?.trim())
}

pub async fn run(home: &Home, words: Vec<String>) -> anyhow::Result<()> {
    let (call, folder) = (arguments::parse(words), folder_for_process(home));
    let mut stream = match connect(&folder).await {
        Some(stream) => stream,
        None => start(home, &folder).await?,
    };
    framing::write(&mut stream, &pillion_wire::json::text(&call)).await?;
    let reply = framing::read(&mut stream).await.ok().flatten();
    let ShellReply { text, status } =
        reply.context("The session's process has ended. The call may have taken effect: check the page.")?;
    if status != 0 {
        eprintln!("{text}");
        return Err(FailedCall(status).into());
    }
    print_all(text + "\n");
    Ok(())
}
