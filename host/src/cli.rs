//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::browsers::Browser;
use crate::home::Home;
use crate::{demo, install, mcp, secrets, settings};

/// Lets an AI agent work in your own logged-in browser while you stay in charge.
///
/// With no command, pillion is an MCP server on stdin and stdout. Start with `pillion install`.
#[derive(Parser)]
#[command(version)]
pub struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP on stdin and stdout (the default)
    Mcp,
    /// Unpack the extension and register pillion with your browsers
    Install {
        /// Register with this browser only, even if it is not found
        #[arg(long, value_name = "NAME", ignore_case = true)]
        browser: Option<Browser>,
        /// Register with the browser that you start with this --user-data-dir
        #[arg(long, value_name = "DIR")]
        user_data_dir: Option<PathBuf>,
        /// Print what was done as JSON
        #[arg(long)]
        json: bool,
    },
    /// Undo `install`
    Uninstall {
        /// Delete the settings, secrets, logs and slots too
        #[arg(long)]
        purge: bool,
    },
    /// Show each setting and where its value comes from, or change one
    Config {
        #[command(subcommand)]
        change: Option<settings::Change>,
    },
    /// Store secrets that an agent can fill in and never sees
    Secret {
        #[command(subcommand)]
        change: secrets::Change,
    },
    /// Watch a scripted agent work in a scratch browser. Needs no model and no network
    Demo,
}

impl Cli {
    pub async fn run(self) -> anyhow::Result<()> {
        match self.command.unwrap_or(Command::Mcp) {
            Command::Mcp => mcp::serve(Home::find()?).await,
            Command::Install { browser, user_data_dir, json } => {
                install::install(&Home::find()?, browser, user_data_dir, json)
            }
            Command::Uninstall { purge } => install::uninstall(&Home::find()?, purge).await,
            Command::Secret { change } => secrets::command(&Home::find()?, change).await,
            Command::Config { change } => settings::command(&Home::find()?, change),
            Command::Demo => demo::run().await,
        }
    }
}
