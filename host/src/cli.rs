//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use crate::browsers::Browser;
use crate::home::Home;
use crate::{batch, builds, dashboard, demo, hook, install, mcp, proxy, secrets, settings, slots, stage};

/// A mistake in the command or in a file that it names. The exit status is then 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Usage(pub String);

/// An agent's error, for the person at a terminal.
pub fn plainly(error: pillion_model::Error) -> anyhow::Error {
    anyhow::anyhow!(for_the_user(&error.message))
}

pub fn for_the_user(message: &str) -> String {
    message.replace("The user should", "You should").replace("The user can", "You can")
}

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
        /// Let slots copy this profile's logins, without asking
        #[arg(long)]
        copy_logins: bool,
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
    /// List the slots, or open, release or reset one
    Slots {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
        #[command(subcommand)]
        change: Option<slots::Change>,
    },
    /// List the builds that browser_build can pin, or install one
    Browser {
        #[command(subcommand)]
        change: Option<builds::Change>,
    },
    /// Run a flow once for each row of a file, with no model. Run it again with the same --out, and it resumes
    Batch(batch::Options),
    /// Give Playwright, Puppeteer and other CDP tools a debugging port into your browser, each with its own tabs
    Proxy(proxy::Options),
    /// Serve the console: a local web page to watch all agents, approve, and take over a headless slot
    Dashboard {
        /// 0 picks a free one
        #[arg(long, default_value_t = 8790)]
        port: u16,
    },
    /// Bring a page to the front of your browser, once no other holds the stage
    Show { url: String },
    /// Hooks for Claude Code
    Hook {
        #[command(subcommand)]
        hook: hook::Hook,
    },
    /// Watch a scripted agent work in a scratch browser. Needs no model and no network
    Demo,
}

impl Cli {
    pub async fn run(self) -> anyhow::Result<()> {
        match self.command.unwrap_or(Command::Mcp) {
            Command::Mcp => mcp::serve(Home::find()?).await,
            Command::Install { browser, user_data_dir, copy_logins, json } => {
                install::install(&Home::find()?, browser, user_data_dir, copy_logins, json)
            }
            Command::Uninstall { purge } => install::uninstall(&Home::find()?, purge).await,
            Command::Secret { change } => secrets::command(&Home::find()?, change).await,
            Command::Config { change } => settings::command(&Home::find()?, change),
            Command::Slots { json, change } => slots::command(&Home::find()?, json, change).await,
            Command::Browser { change } => builds::command(&Home::find()?, change).await,
            Command::Batch(options) => batch::run(Home::find()?, options).await,
            Command::Proxy(options) => proxy::run(Home::find()?, options).await,
            Command::Dashboard { port } => dashboard::run(Home::find()?, port).await,
            Command::Show { url } => stage::show(Home::find()?, &url).await,
            Command::Hook { hook } => {
                hook::run(hook);
                Ok(())
            }
            Command::Demo => demo::run().await,
        }
    }
}
