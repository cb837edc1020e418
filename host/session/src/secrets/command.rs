//! `pillion secret`.

use std::io::{IsTerminal, Read};

use anyhow::{Context, ensure};
use clap::Subcommand;
use pillion_config::Home;
use pillion_model::{parse_pattern, spans_owners};
use pillion_wire::Pattern;

use super::store::{self, MIN_CHARS, Storage, StoredSecret};

const MAX_NAME_CHARS: usize = 100;
const MAX_BYTES: usize = 16 * 1024;

#[derive(Subcommand)]
pub enum SecretsCommand {
    /// Store a secret. Its value comes from a hidden prompt, or from stdin
    Set {
        #[arg(value_parser = name)]
        name: String,
        /// A site on which it may be filled, such as https://example.com. Repeat it for several
        #[arg(long, required = true, value_parser = origin)]
        origin: Vec<Pattern>,
        /// Allow it in any one-line field, and not only in a password field
        #[arg(long)]
        any_field: bool,
    },
    /// List the names and origins, without the values
    List,
    /// Delete a secret
    Remove { name: String },
}

fn name(text: &str) -> Result<String, String> {
    let plain = text.chars().all(|c| c.is_alphanumeric() || "-_.@/ ".contains(c)) && text.trim() == text;
    if plain && (1..=MAX_NAME_CHARS).contains(&text.chars().count()) {
        return Ok(text.into());
    }
    Err(format!("a name has up to {MAX_NAME_CHARS} letters, digits, spaces and - _ . @ /"))
}

fn origin(text: &str) -> Result<Pattern, String> {
    let pattern = Some(parse_pattern(text)?).filter(|pattern| !spans_owners(pattern));
    pattern.ok_or("that would give the secret to strangers' sites. Name the site itself".into())
}

fn read_value(name: &str) -> anyhow::Result<String> {
    let text = if std::io::stdin().is_terminal() {
        rpassword::prompt_password(format!("The value of {name} (it stays hidden): "))?
    } else {
        let mut bytes = Vec::new();
        std::io::stdin().take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= MAX_BYTES, "A secret may have 16 KB. Nothing was stored.");
        pillion_config::text_file::decode(&bytes)
            .context("The value is not UTF-8 or UTF-16 text. Nothing was stored.")?
    };
    let value = text.trim_end_matches('\n');
    ensure!(
        !value.contains(char::is_control),
        "The value has several lines or a control character. Nothing was stored."
    );
    ensure!(
        value.trim().chars().count() >= MIN_CHARS,
        "A secret needs {MIN_CHARS} characters or more. Nothing was stored."
    );
    Ok(value.into())
}

pub async fn command(home: &Home, change: SecretsCommand) -> anyhow::Result<()> {
    match change {
        SecretsCommand::Set { name, origin, any_field } => {
            store::load(home)?;
            let (place, no_keyring) = store::place_for(read_value(&name)?).await;
            let whereabouts = no_keyring.map_or("the system's keyring".into(), |why| {
                format!("{}, which only you can read, as there is no keyring ({why})", home.secrets().display())
            });
            let origins = origin.iter().map(ToString::to_string).collect();
            store::change(home, &name, Some(StoredSecret { origins, any_field, place })).await?;
            println!("Stored in {whereabouts}.\nAn agent fills it with browser_type and secret {name:?}.");
        }
        SecretsCommand::List => {
            let secrets = store::load(home)?;
            for (name, StoredSecret { origins, any_field, place }) in &secrets {
                let place = if matches!(place, Storage::Keyring(_)) { "keyring" } else { "file" };
                let fields = if *any_field { "any field" } else { "password" };
                println!("{name}\t{}\t{fields}\t{place}", origins.join(" "));
            }
            if secrets.is_empty() {
                eprintln!("There are none. Add one with `pillion secret set NAME --origin ORIGIN`.");
            }
        }
        SecretsCommand::Remove { name } => {
            let existed = store::change(home, &name, None).await?;
            ensure!(existed, "There is no secret {name:?}. `pillion secret list` has the names.");
            println!("Removed {name}.");
        }
    }
    Ok(())
}
