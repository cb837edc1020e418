//! `secrets.json`: each secret's origins, and its value or its key in the system's keyring.

use std::collections::BTreeMap;
use std::io::ErrorKind;

use anyhow::{Context, bail, ensure};
use pillion_config::home::{obstacle, remove};
use pillion_config::{Home, lock_for_change, replace_file};
use pillion_model::{brief, parse_pattern};
use pillion_page::Secret;
use pillion_wire::Origin;
use serde::{Deserialize, Serialize};

use super::{check_origin, keyring, unavailable};

const FORMAT: u32 = 1;
/// A shorter value could not be masked without hiding much else.
pub const MIN_CHARS: usize = 3;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Storage {
    /// The key under which the keyring has it.
    Keyring(String),
    Value(String),
}

#[derive(Serialize, Deserialize)]
pub struct StoredSecret {
    pub origins: Vec<String>,
    /// Whether it may go into a field that is no password field.
    pub any_field: bool,
    #[serde(flatten)]
    pub place: Storage,
}

#[derive(Serialize, Deserialize)]
struct Content {
    version: u32,
    secrets: BTreeMap<String, StoredSecret>,
}

pub fn load(home: &Home) -> anyhow::Result<BTreeMap<String, StoredSecret>> {
    let path = home.secrets();
    let bytes = match std::fs::read(&path) {
        Err(why) if why.kind() == ErrorKind::NotFound => return Ok(BTreeMap::new()),
        bytes => bytes.with_context(|| {
            let advice = obstacle(&path).unwrap_or("Check that it is yours".into());
            format!("{} cannot be read. {advice}", path.display())
        })?,
    };
    // The parser's own message could quote a value.
    match serde_json::from_slice(bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes)) {
        Ok(Content { version: FORMAT, secrets }) => Ok(secrets),
        Ok(_) => bail!("{} is from a newer pillion. Update this one.", path.display()),
        Err(why) => bail!(
            "{} is damaged at line {}. Repair it, or delete it and set the secrets again.",
            path.display(),
            why.line()
        ),
    }
}

/// Sets or removes a secret. Returns whether there was one of that name.
pub async fn change(home: &Home, name: &str, new: Option<StoredSecret>) -> anyhow::Result<bool> {
    let _lock = lock_for_change(&home.secrets())?;
    let mut secrets = load(home)?;
    let old = match new {
        Some(new) => secrets.insert(name.into(), new),
        None => secrets.remove(name),
    };
    replace_file(&home.secrets(), &serde_json::to_vec_pretty(&Content { version: FORMAT, secrets })?)?;
    if let Some(StoredSecret { place: Storage::Keyring(key), .. }) = &old
        && let Err(why) = keyring::remove(key).await
    {
        eprintln!("The old value of {name} is still in the keyring, as the account {key} ({why}).");
    }
    Ok(old.is_some())
}

/// Puts a value into the keyring. If that fails, the file is to hold it, and the second result says why.
pub async fn place_for(value: String) -> (Storage, Option<String>) {
    let key = uuid::Uuid::new_v4().to_string();
    match keyring::set(&key, &value).await {
        Ok(()) => (Storage::Keyring(key), None),
        Err(why) => (Storage::Value(value), Some(why.to_string())),
    }
}

/// Stores a password for one origin, and returns its name. That is `wanted`, with a number if another secret has that name.
pub async fn keep(home: &Home, wanted: &str, origin: &Origin, value: &str) -> anyhow::Result<String> {
    ensure!(value.trim().chars().count() >= MIN_CHARS, "A secret needs {MIN_CHARS} characters or more.");
    let (stored, mut name, mut number) = (load(home)?, wanted.to_owned(), 1);
    while stored.contains_key(&name) {
        if find(home, &name, origin).await.is_ok_and(|secret| secret.value == value) {
            return Ok(name);
        }
        number += 1;
        name = format!("{wanted}-{number}");
    }
    let (place, _) = place_for(value.into()).await;
    change(home, &name, Some(StoredSecret { origins: vec![origin.to_string()], any_field: false, place })).await?;
    Ok(name)
}

pub async fn purge(home: &Home) -> anyhow::Result<()> {
    match load(home) {
        Ok(secrets) => {
            for name in secrets.keys() {
                change(home, name, None).await?;
            }
        }
        Err(_) => purge_damaged(home).await,
    }
    remove(&home.secrets())
}

/// Takes out of the keyring what the text still names.
async fn purge_damaged(home: &Home) {
    let bytes = std::fs::read(home.secrets()).unwrap_or_default();
    for after in String::from_utf8_lossy(&bytes).split("\"keyring\"").skip(1) {
        if let Some(key) = after.split('"').nth(1) {
            _ = keyring::remove(key).await;
        }
    }
    eprintln!(
        "Note: {} could not be read, so some of its secrets may still be in the system's keyring. Look for pillion \
         there, and delete them.",
        home.secrets().display()
    );
}

pub async fn find(home: &Home, name: &str, origin: &Origin) -> pillion_model::Result<Secret> {
    let mut secrets = load(home).map_err(|why| unavailable(format!("Tell the user: {why:#}")))?;
    let patterns =
        |stored: &StoredSecret| stored.origins.iter().flat_map(|text| parse_pattern(text)).collect::<Vec<_>>();
    let Some(stored) = secrets.remove(name) else {
        let here = secrets.iter().filter(|(_, stored)| check_origin(name, &patterns(stored), origin).is_ok());
        let here: Vec<_> = here.map(|(name, _)| brief(name)).collect();
        let others =
            if here.is_empty() { String::new() } else { format!(" For this site there is {}.", here.join(", ")) };
        return Err(unavailable(format!("There is no secret {}.{others}", brief(name))).user_can(format!(
            "add one with `pillion secret set NAME --origin {origin}`, or type it after \
                             browser_handoff."
        )));
    };
    check_origin(name, &patterns(&stored), origin)?;
    let value = match stored.place {
        Storage::Value(value) => value,
        Storage::Keyring(key) => keyring::get(&key).await.map_err(|why| {
            unavailable(format!("The keyring did not give {} ({why}).", brief(name)))
                .user_should("unlock it, or set the secret again.")
        })?,
    };
    Ok(Secret { value, is_password: !stored.any_field })
}
