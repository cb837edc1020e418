//! `tokens.json` and `pillion token`: the bearer token of each client of the HTTP server.

use std::collections::BTreeMap;

use anyhow::{Context, bail, ensure};
use pillion_config::{Home, Usage, lock_for_change, read_text, replace_file};
use pillion_session::http::{is_sound_token, new_token};
use serde::{Deserialize, Serialize};

const FORMAT: u32 = 1;
const MAX_TOKENS: usize = 100;
const MAX_NAME_CHARS: usize = 40;
const MAX_BYTES: u64 = 64 * 1024;

/// By their clients' names.
pub type Tokens = BTreeMap<String, String>;

#[derive(Serialize, Deserialize)]
struct StoredTokens {
    version: u32,
    tokens: Tokens,
}

#[derive(clap::Args)]
pub struct TokenOptions {
    /// Print this client's token, which is made the first time. With no name, list the clients
    name: Option<String>,
    /// Revoke it, and close its tabs
    #[arg(long, requires = "name")]
    remove: bool,
}

pub fn load(home: &Home) -> anyhow::Result<Tokens> {
    let path = home.tokens();
    if !path.exists() {
        return Ok(Tokens::new());
    }
    let stored = read_text(&path, MAX_BYTES).ok().and_then(|text| serde_json::from_str::<StoredTokens>(&text).ok());
    let stored = stored.filter(|it| it.version <= FORMAT && it.tokens.values().all(|token| is_sound_token(token)));
    let damaged = || format!("{} is damaged, or from a newer pillion. Delete it, and make new tokens", path.display());
    Ok(stored.with_context(damaged)?.tokens)
}

fn change<T>(home: &Home, how: impl FnOnce(&mut Tokens) -> anyhow::Result<T>) -> anyhow::Result<T> {
    let _lock = lock_for_change(&home.tokens())?;
    let mut tokens = load(home)?;
    let result = how(&mut tokens)?;
    replace_file(&home.tokens(), &serde_json::to_vec_pretty(&StoredTokens { version: FORMAT, tokens })?)?;
    Ok(result)
}

pub fn issue(home: &Home, name: &str) -> anyhow::Result<String> {
    change(home, |tokens| {
        let token = tokens.entry(name.into()).or_insert(new_token()?).clone();
        ensure!(
            tokens.len() <= MAX_TOKENS,
            "There may be {MAX_TOKENS} tokens. Revoke one with `pillion token NAME --remove`."
        );
        Ok(token)
    })
}

pub fn command(home: &Home, TokenOptions { name, remove }: TokenOptions) -> anyhow::Result<()> {
    let Some(name) = name.map(|name| name.trim().to_lowercase()) else {
        for name in load(home)?.keys() {
            println!("{name}");
        }
        return Ok(());
    };
    let is_plain = name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    if !is_plain || !(1..=MAX_NAME_CHARS).contains(&name.len()) {
        bail!(Usage(format!("A client's name has up to {MAX_NAME_CHARS} letters, digits and . _ -, such as cursor.")));
    }
    if remove {
        let missing = || format!("There is no token for {name}. `pillion token` lists them.");
        return change(home, |tokens| tokens.remove(&name).map(drop).with_context(missing));
    }
    println!("{}", issue(home, &name)?);
    Ok(())
}
