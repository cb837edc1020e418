//! Secrets that the agent names and never sees.

mod bitwarden;
mod command;
mod keyring;
mod store;

use std::process::{Output, Stdio};
use std::time::Duration;

use pillion_config::{Home, Settings};
use pillion_model::{Code, Error, Result, brief};
use pillion_page::Secret;
use pillion_wire::{Origin, Pattern};
use tokio::io::AsyncWriteExt;
use tokio::process::Command;

pub use self::command::{SecretsCommand, command};
pub use self::store::{keep, purge};

const PATIENCE: Duration = Duration::from_secs(20);

fn unavailable(message: impl Into<pillion_model::Message>) -> Error {
    Code::SecretUnavailable.because(message)
}

fn check_origin(name: &str, own: &[Pattern], origin: &Origin) -> Result<()> {
    if own.iter().any(|pattern| pattern.allows(origin)) {
        return Ok(());
    }
    let own: Vec<_> = own.iter().map(ToString::to_string).collect();
    let own = if own.is_empty() { "no site".into() } else { own.join(", ") };
    Err(unavailable(format!(
        "The secret {} is for {own}, and this field is on {origin}. Nothing was filled. If you did not expect that, the \
         page may be a fake: tell the user.",
        brief(name)
    )))
}

/// Runs a helper program to its end. A secret goes in only by `input`, since any process can read arguments.
async fn run(mut command: Command, input: Option<&str>) -> std::io::Result<Output> {
    command.stdin(if input.is_some() { Stdio::piped() } else { Stdio::null() });
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true).spawn()?;
    let finish = async {
        if let Some((mut stdin, input)) = child.stdin.take().zip(input) {
            stdin.write_all(input.as_bytes()).await?;
        }
        child.wait_with_output().await
    };
    tokio::time::timeout(PATIENCE, finish).await?
}

/// The secret `name`, if it belongs to `origin`.
pub async fn find(home: &Home, settings: &Settings, name: &str, origin: &Origin) -> Result<Secret> {
    match name.strip_prefix("bw:") {
        Some(path) => bitwarden::find(&settings.bw_session_command, path, origin).await,
        None => store::find(home, name, origin).await,
    }
}

/// Whether `name` is stored. One in Bitwarden is known only when it is asked for.
pub fn may_exist(home: &Home, name: &str) -> bool {
    name.starts_with("bw:") || store::load(home).map_or(true, |all| all.contains_key(name))
}

/// Whether each secret could be had now. Returns a sentence, which holds none of them.
pub async fn examine(home: &Home, settings: &Settings) -> Result<String> {
    let all = store::load(home).map_err(|why| unavailable(format!("{why:#}")))?;
    for (name, stored) in &all {
        if let store::Storage::Keyring(key) = &stored.place
            && let Err(why) = keyring::get(key).await
        {
            let origins: String = stored.origins.iter().map(|origin| format!(" --origin '{origin}'")).collect();
            return Err(unavailable(format!("The keyring does not give the secret {name} ({why})."))
                .hint(format!("Unlock it, or run `pillion secret set {name}{origins}`.")));
        }
    }
    let has_bitwarden = bitwarden::is_unlocked(&settings.bw_session_command).await?;
    let bitwarden = if has_bitwarden { "unlocked" } else { "not set up" };
    Ok(format!("Secrets stored: {}. Bitwarden is {bitwarden}.", all.len()))
}
