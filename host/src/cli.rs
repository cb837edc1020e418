//! The command line.

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;
use pillion_browser::launch::firefox;
use pillion_browser::{builds, slots};
use pillion_config::{Home, settings};
use pillion_session::{grants, secrets};
use pillion_tools::saving::FlowSummary;

use crate::{demo, doctor, hook, install, mcp, shell};

macro_rules! examples {
    ($($line:literal),+) => { concat!("Examples:", $("\n  ", $line),+) };
}

/// Lets an AI agent work in your own logged-in browser while you stay in charge.
///
/// With no command, pillion is an MCP server on stdin and stdout. Start with `pillion install`.
#[derive(Parser)]
#[command(version, args_conflicts_with_subcommands = true)]
#[command(after_help = examples!("pillion demo", "pillion install --client claude-code", "pillion doctor"))]
pub struct Cli {
    #[command(subcommand)]
    command: Option<CliCommand>,
    #[command(flatten)]
    serving: mcp::McpOptions,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum CliCommand {
    /// Serve the browser tools to an agent, over the Model Context Protocol (the default)
    #[command(after_help = examples!(
        "pillion mcp --tools compact",
        "pillion mcp --tools navigate,read_page,screenshot",
        "pillion mcp --http 8791"
    ))]
    Mcp(mcp::McpOptions),
    /// Call one of the browser tools from a shell, with the same rules and replies as over MCP. `pillion do --help` lists them
    #[command(disable_help_flag = true)]
    Do {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "TOOL [VALUE] [--ARG VALUE]")]
        words: Vec<String>,
    },
    /// Print the guide to `pillion do`, as an Agent Skill
    #[command(after_help = examples!("pillion skill > .claude/skills/pillion/SKILL.md"))]
    Skill,
    /// Register pillion with your browsers and MCP clients, and say how to load the extension
    #[command(after_help = examples!("pillion install", "pillion install --browser brave --client cursor,codex"))]
    Install(install::InstallOptions),
    /// Undo `install`
    #[command(after_help = examples!("pillion uninstall --purge"))]
    Uninstall(install::Removal),
    /// Check the settings, the browser, the extension and your MCP client, and name a command that fixes the first fault
    #[command(after_help = examples!("pillion doctor --json"))]
    Doctor {
        /// Print the findings as JSON
        #[arg(long)]
        json: bool,
    },
    /// Show each setting and where its value comes from, or change one
    #[command(after_help = examples!("pillion config set mode auto", "pillion config set upload_dirs ~/Documents"))]
    Config {
        #[command(subcommand)]
        change: Option<settings::ConfigCommand>,
    },
    /// Store secrets that an agent can fill in and never sees
    #[command(after_help = examples!("pillion secret set shop --origin https://shop.example.com", "pillion secret list"))]
    Secret {
        #[command(subcommand)]
        change: secrets::SecretsCommand,
    },
    /// List, add or revoke grants. A grant lets agents make some kinds of change on one site without asking you
    #[command(after_help = examples!(
        "pillion grants add https://crm.example.com --kinds change,submit --for 2h",
        "pillion grants revoke --all"
    ))]
    Grants {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
        #[command(subcommand)]
        change: Option<grants::GrantsCommand>,
    },
    /// Make, list or revoke the tokens of clients that connect over HTTP
    #[command(after_help = examples!("pillion token cursor", "pillion token cursor --remove"))]
    Token(mcp::tokens::TokenOptions),
    /// List, open, release or reset slots. A slot is a browser that pillion starts itself, apart from your own
    #[command(after_help = examples!("pillion slots", "pillion slots open 0"))]
    Slots {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
        #[command(subcommand)]
        change: Option<slots::SlotsCommand>,
    },
    /// List or install the exact browser versions that the setting browser_build can name
    #[command(after_help = examples!("pillion browser list"))]
    Browser {
        #[command(subcommand)]
        change: Option<builds::BuildsCommand>,
    },
    /// Run a flow (a file of steps) once for each row of a spreadsheet, with no model. With the same --out, it resumes
    #[command(after_help = examples!("pillion batch add-customer people.xlsx --out results.csv --dry-run", "pillion batch flow.json people.xlsx --out results.csv --mode auto"))]
    Batch(Box<pillion_batch::BatchOptions>),
    /// List the saved flows. An agent saves one with browser_flow, and you with Record in the extension's popup
    #[command(after_help = examples!("pillion flows"))]
    Flows {
        /// Print the list as JSON
        #[arg(long)]
        json: bool,
    },
    /// Give Playwright, Puppeteer and other CDP tools a debugging port into your browser, each with its own tabs
    #[command(after_help = examples!("pillion proxy", "pillion proxy --slot 0"))]
    Proxy(pillion_proxy::ProxyOptions),
    /// Serve the console: a local web page to watch all agents, answer their questions, and drive a browser that has no window
    #[command(after_help = examples!("pillion dashboard --port 0"))]
    Dashboard {
        /// 0 picks a free one
        #[arg(long, default_value_t = 8790)]
        port: u16,
    },
    /// Bring a page to the front of your browser. If another program is showing one, wait for its turn to end
    #[command(after_help = examples!("pillion show http://localhost:3000"))]
    Show { url: String },
    /// Hooks for Claude Code
    #[command(after_help = examples!("pillion hook focus-guard < event.json"))]
    Hook {
        #[command(subcommand)]
        hook: hook::Hook,
    },
    /// Print the completions for a shell
    #[command(after_help = examples!("source <(pillion completions bash)"))]
    Completions { shell: Shell },
    /// Watch a scripted agent work in a scratch browser. Needs no model and no network
    #[command(after_help = examples!("PILLION_DISPLAY=headless pillion demo"))]
    Demo,
    /// The child process in which a server parses a PDF
    #[command(name = pillion_pdf::COMMAND, hide = true)]
    ReadPdf { page: Option<u32> },
    /// The process in which the sessions of `pillion do` last
    #[command(name = shell::sessions::COMMAND, hide = true)]
    KeepShellSessions,
}

fn list_flows(home: &Home, as_json: bool) {
    let flows = FlowSummary::of_all(home);
    if as_json {
        return println!("{}", serde_json::json!({ "version": 1, "flows": flows }));
    }
    for flow in &flows {
        println!("{}", flow.line());
    }
    match flows.is_empty() {
        true => {
            eprintln!("There are none. Have an agent do one row and save it, or press Record in the extension's popup.")
        }
        false => eprintln!(
            "Their files are in {}. Run one with `pillion batch NAME ROWS --out FILE`.",
            home.flows().display()
        ),
    }
}

impl Cli {
    pub async fn run(self) -> anyhow::Result<()> {
        let upgraded_home = || Home::find().inspect(install::upgrade);
        match self.command.unwrap_or(CliCommand::Mcp(self.serving)) {
            CliCommand::Mcp(options) => mcp::serve(upgraded_home()?, options).await,
            CliCommand::Do { words } => shell::run(&Home::find()?, words).await,
            CliCommand::KeepShellSessions => shell::sessions::keep(upgraded_home()?).await,
            CliCommand::Skill => {
                pillion_config::print_all(shell::skill::text());
                Ok(())
            }
            CliCommand::Install(options) => install::install(&Home::find()?, options).await,
            CliCommand::Uninstall(removal) => install::uninstall(&Home::find()?, removal).await,
            CliCommand::Doctor { json } => doctor::run(&upgraded_home()?, json).await,
            CliCommand::Secret { change } => secrets::command(&Home::find()?, change).await,
            CliCommand::Grants { json, change } => grants::command(&Home::find()?, json, change),
            CliCommand::Token(options) => mcp::tokens::command(&Home::find()?, options),
            CliCommand::Config { change } => settings::command(&Home::find()?, change, firefox::profile::overruled),
            CliCommand::Slots { json, change } => slots::command(&Home::find()?, json, change).await,
            CliCommand::Browser { change } => builds::command(&Home::find()?, change).await,
            CliCommand::Batch(options) => pillion_batch::run(Home::find()?, *options).await,
            CliCommand::Flows { json } => {
                list_flows(&Home::find()?, json);
                Ok(())
            }
            CliCommand::Proxy(options) => pillion_proxy::run(upgraded_home()?, options).await,
            CliCommand::Dashboard { port } => pillion_dashboard::run(Home::find()?, port).await,
            CliCommand::Show { url } => pillion_proxy::show(upgraded_home()?, &url).await,
            CliCommand::Hook { hook } => {
                hook::run(hook).await;
                Ok(())
            }
            CliCommand::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Self::command(), "pillion", &mut script);
                pillion_config::print_all(script);
                Ok(())
            }
            CliCommand::Demo => demo::run().await,
            CliCommand::ReadPdf { page } => {
                pillion_pdf::serve(page);
                Ok(())
            }
        }
    }
}
