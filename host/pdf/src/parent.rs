//! Starting the child, and gathering what it writes.

use std::io;
use std::path::PathBuf;
use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::process::{Child, Command};

use crate::{COMMAND, Failure, MAX_TEXT_BYTES, MAX_TIME, Progress, Text};

/// The text of every page, or of only one. Dropping the future ends the child.
pub async fn read(file: &[u8], only_page: Option<u32>) -> Result<Text, Failure> {
    let mut child = start(only_page).map_err(|why| Failure::NoReader(why.to_string()))?;
    let mut text = Text::default();
    let ending = tokio::time::timeout(MAX_TIME, gather(&mut child, file, &mut text)).await;
    match ending.unwrap_or(Err(Failure::TooSlow)) {
        Err(failure) if text.pages.is_empty() => Err(failure),
        ending => Ok(Text { stop: ending.err(), ..text }),
    }
}

fn own_binary() -> io::Result<PathBuf> {
    // This one still works after an upgrade has replaced the file.
    if cfg!(target_os = "linux") { Ok("/proc/self/exe".into()) } else { std::env::current_exe() }
}

fn start(only_page: Option<u32>) -> io::Result<Child> {
    let mut command = Command::new(own_binary()?);
    command.arg(COMMAND).args(only_page.map(|page| page.to_string()));
    // A panic's message may quote the file.
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).kill_on_drop(true).spawn()
}

async fn gather(child: &mut Child, file: &[u8], text: &mut Text) -> Result<(), Failure> {
    let (Some(mut input), Some(output)) = (child.stdin.take(), child.stdout.take()) else {
        return Err(Failure::NoReader("it has no pipes".into()));
    };
    // A child that has ended early says why on its output.
    _ = input.write_all(file).await;
    drop(input);
    let mut lines = BufReader::new(output.take(MAX_TEXT_BYTES as u64)).lines();
    while let Ok(Some(line)) = lines.next_line().await {
        match serde_json::from_str(&line) {
            Ok(Progress::Opened { page_count, fields }) => (text.page_count, text.fields) = (page_count, fields),
            Ok(Progress::Page(page)) => text.pages.push(page),
            Ok(Progress::Done { is_damaged }) => {
                text.is_damaged = is_damaged;
                return Ok(());
            }
            Ok(Progress::Failed(failure)) => return Err(failure),
            Err(_) => break,
        }
    }
    let is_cut = lines.get_ref().get_ref().limit() == 0;
    Err(if is_cut { Failure::TooMuchText } else { Failure::Damaged })
}
