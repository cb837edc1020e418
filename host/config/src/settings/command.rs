//! `pillion config`.

use clap::Subcommand;

use super::keys::Setting;
use super::{ConfigFile, InvalidSettings, KEYS, Layer, Settings, Values};
use crate::{Home, lock_for_change, print_all};

#[derive(Subcommand)]
pub enum ConfigCommand {
    /// Print the value in force
    Get { key: String },
    /// Write a value to config.toml. A list is a JSON array, or is separated by ;
    Set {
        key: String,
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Remove a value from config.toml
    Unset { key: String },
}

/// `overruled` names the Firefox preferences in the settings that have no effect.
pub fn command(
    home: &Home,
    change: Option<ConfigCommand>,
    overruled: fn(&Settings) -> Vec<&'static str>,
) -> anyhow::Result<()> {
    let named = |name: &str| Setting::named(name).map_err(InvalidSettings::Other);
    match change {
        None => print_all(table(home, &Values::load(home)?)),
        Some(ConfigCommand::Get { key }) => {
            let values = Values::load(home)?;
            let key = named(&key)?;
            let value = key.shown(&values.0[key.name].0);
            println!("{}", value.as_str().map_or_else(|| value.to_string(), Into::into));
        }
        Some(ConfigCommand::Set { key, value }) => {
            let key = named(&key)?;
            let value = key.check(&value.into()).map_err(InvalidSettings::Other)?;
            let line = format!("{} = {}", key.name, key.shown(&value));
            let _turn = lock_for_change(&home.config())?;
            ConfigFile::open(home)?.change(key.name, Some(value))?;
            println!("{line}");
            if std::env::var_os(key.variable()).is_some_and(|value| !value.is_empty()) {
                eprintln!("Note: {} is set here, and overrides it.", key.variable());
            }
            if key.name == "firefox_prefs" {
                for name in Settings::load(home).iter().flat_map(overruled) {
                    eprintln!("Note: pillion needs its own value of {name} to drive Firefox, so yours has no effect.");
                }
            }
        }
        Some(ConfigCommand::Unset { key }) => {
            let _turn = lock_for_change(&home.config())?;
            let file = ConfigFile::open(home)?;
            // This is also the way to be rid of a misspelled key.
            match file.spelling(&key) {
                Some(_) => file.change(&key, None)?,
                None => _ = named(&key)?,
            }
        }
    }
    Ok(())
}

fn table(home: &Home, values: &Values) -> String {
    let line = |key: &Setting| {
        let (value, source) = &values.0[key.name];
        let source = match source {
            Layer::Default => "default".into(),
            Layer::File => "config.toml".into(),
            Layer::Environment => key.variable(),
        };
        format!("{:<40} # {source}\n", format!("{} = {}", key.name, key.shown(value)))
    };
    format!("# {}\n{}", home.config().display(), KEYS.iter().map(line).collect::<String>())
}
