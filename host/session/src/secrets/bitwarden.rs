//! Logins from the Bitwarden CLI. Nothing that `bw` prints is ever quoted, and its session key is kept nowhere.

use std::io::ErrorKind;

use pillion_model::{Address, Code, Result, brief};
use pillion_page::Secret;
use pillion_wire::{Origin, Pattern};
use serde::Deserialize;
use tokio::process::Command;

use super::{check_origin, run, unavailable};

const SESSION: &str = "BW_SESSION";
/// The `match` of a URI that must never be filled.
const NEVER: u8 = 5;
const UNLOCK: &str =
    "run `bw unlock --raw`, and give its key to this server as BW_SESSION or by the setting bw_session_command.";

#[derive(Deserialize)]
struct VaultItem {
    id: String,
    name: String,
    reprompt: Option<u8>,
    login: Option<Login>,
}

#[derive(Default, Deserialize)]
struct Login {
    username: Option<String>,
    password: Option<String>,
    totp: Option<String>,
    uris: Option<Vec<Uri>>,
}

#[derive(Deserialize)]
struct Uri {
    uri: Option<String>,
    r#match: Option<u8>,
}

impl Login {
    /// Whatever else an item allows, it is filled only on the very origins that it lists.
    fn origins(&self) -> Vec<Pattern> {
        let uris = self.uris.iter().flatten().filter(|uri| uri.r#match != Some(NEVER));
        uris.filter_map(|uri| Some(Origin::of(Address::parse(uri.uri.as_ref()?).ok()?.as_str())?.into())).collect()
    }
}

async fn session_key(command: &str) -> Result<Option<String>> {
    let given = std::env::var(SESSION).ok().filter(|key| !key.is_empty());
    if given.is_some() || command.is_empty() {
        return Ok(given);
    }
    let output =
        run(pillion_config::process::shell(command).into(), None).await.ok().filter(|output| output.status.success());
    let key =
        output.map(|output| String::from_utf8_lossy(&output.stdout).trim().to_owned()).filter(|key| !key.is_empty());
    key.map(Some).ok_or_else(|| {
        unavailable("The setting bw_session_command failed or printed no key.")
            .user_should("run it in a terminal to see why.")
    })
}

/// `None` means that the vault has no such thing.
async fn bw(key: Option<&str>, args: &[&str]) -> Result<Option<String>> {
    // On Windows it is a script, which only a full path finds.
    let mut command = Command::new(which::which("bw").unwrap_or_else(|_| "bw".into()));
    command.arg("--nointeraction").args(args).envs(key.map(|key| (SESSION, key)));
    for changes_output in ["BW_CLEANEXIT", "BW_QUIET", "BW_RESPONSE", "BW_RAW", "BW_PRETTY"] {
        command.env_remove(changes_output);
    }
    let output = run(command, None).await.map_err(|why| match why.kind() {
        ErrorKind::NotFound => {
            unavailable("The Bitwarden CLI, bw, is not on this server's PATH.").user_should("install it.")
        }
        _ => unavailable(format!("bw did not run to its end ({why}).")).user_should("try `bw status`."),
    })?;
    let says = |words: &str| String::from_utf8_lossy(&output.stderr).contains(words);
    if output.status.success() && !output.stdout.is_empty() {
        Ok(Some(String::from_utf8_lossy(&output.stdout).into()))
    } else if says("Vault is locked") {
        Err(unavailable("The Bitwarden vault is locked.").user_should(UNLOCK))
    } else if says("not logged in") {
        Err(unavailable("bw is not logged in, which `bw login` does.").user_should(UNLOCK))
    } else if says("Not found") {
        Ok(None)
    } else if says("Premium") {
        Err(unavailable("Bitwarden gives one-time codes only with Premium.").hint("Use browser_handoff."))
    } else {
        Err(unavailable(format!("`bw {}` failed.", args[..args.len().min(2)].join(" ")))
            .user_should("run `bw status` and `bw sync`."))
    }
}

/// False if no key is set up. A key that does not open the vault is an error.
pub async fn is_unlocked(session_command: &str) -> Result<bool> {
    let Some(key) = session_key(session_command).await? else { return Ok(false) };
    let status: serde_json::Value =
        serde_json::from_str(&bw(Some(&key), &["status"]).await?.unwrap_or_default()).unwrap_or_default();
    match status["status"].as_str() {
        Some("unlocked") => Ok(true),
        Some("unauthenticated") => Err(unavailable("bw is not logged in, which `bw login` does.").user_should(UNLOCK)),
        _ => Err(unavailable("The Bitwarden vault is locked.").user_should(UNLOCK)),
    }
}

/// The item with this id, or with this whole name. `bw get` would take any item that merely contains the name.
async fn item(key: Option<&str>, wanted: &str, origin: &Origin) -> Result<VaultItem> {
    let garbled = |_| unavailable("bw gave no JSON that pillion knows.").user_should("update the Bitwarden CLI.");
    let mut items: Vec<VaultItem> = match uuid::Uuid::try_parse(wanted) {
        Ok(_) => bw(key, &["get", "item", wanted]).await?.iter().map(|json| serde_json::from_str(json)).collect(),
        Err(_) => serde_json::from_str(
            &bw(key, &["list", "items", &format!("--search={wanted}")]).await?.unwrap_or("[]".into()),
        ),
    }
    .map_err(garbled)?;
    items.retain(|item| item.id.eq_ignore_ascii_case(wanted) || item.name.to_lowercase() == wanted.to_lowercase());
    let is_for_here = |item: &VaultItem| item.login.iter().flat_map(Login::origins).any(|own| own.allows(origin));
    if items.iter().any(is_for_here) {
        items.retain(is_for_here);
    }
    match items.pop() {
        Some(item) if items.is_empty() || !is_for_here(&item) => Ok(item),
        Some(_) => Err(unavailable(format!("Several Bitwarden items for this site are named {}.", brief(wanted)))
            .hint("Ask the user for the id of one.")),
        None => Err(unavailable(format!("Bitwarden has no item {}.", brief(wanted)))
            .hint("Give its whole name or its id; `bw sync` fetches new ones.")),
    }
}

/// `path` is `<item>/username`, `/password` or `/totp`.
pub async fn find(session_command: &str, path: &str, origin: &Origin) -> Result<Secret> {
    let parts = path
        .rsplit_once('/')
        .filter(|(item, part)| !item.is_empty() && ["username", "password", "totp"].contains(part));
    let (wanted, part) = parts.ok_or_else(|| {
        Code::InvalidArgument
            .because("A Bitwarden secret is bw:<item>/username, /password or /totp, with the item's name or id.")
    })?;
    let key = session_key(session_command).await?;
    let VaultItem { id, reprompt, login, .. } = item(key.as_deref(), wanted, origin).await?;
    let (name, login) = (format!("bw:{path}"), login.unwrap_or_default());
    check_origin(&name, &login.origins(), origin)?;
    if reprompt.is_some_and(|reprompt| reprompt != 0) {
        return Err(unavailable(format!("{} asks for the master password at each use.", brief(wanted)))
            .hint("Use browser_handoff."));
    }
    let value = match (part, login.totp.filter(|seed| !seed.is_empty())) {
        ("username", _) => login.username,
        ("password", _) => login.password,
        (_, Some(_)) => bw(key.as_deref(), &["get", "totp", &id]).await?.map(|code| code.trim().into()),
        (_, None) => None,
    };
    let value = value.filter(|value| !value.is_empty());
    let value = value.ok_or_else(|| {
        unavailable(format!("The Bitwarden item {} has no {part}.", brief(wanted))).hint("Use browser_handoff.")
    })?;
    Ok(Secret { value, is_password: part == "password" })
}
