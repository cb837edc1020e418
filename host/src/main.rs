//! The `pillion` binary: the MCP server, the native host and the command line.

mod cli;
mod demo;
mod doctor;
mod hook;
mod install;
mod mcp;
mod native;
mod shell;

use std::process::ExitCode;

use clap::Parser;
use pillion_config::{InvalidSettings, Usage};
use tracing_subscriber::filter::LevelFilter;

use crate::cli::Cli;
use crate::shell::FailedCall;

fn main() -> ExitCode {
    let level = std::env::var("PILLION_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::WARN);
    let ours = tracing_subscriber::filter::Targets::new().with_target("pillion", level);
    // Libraries log whole messages, which may hold what was typed, so only our own lines pass.
    let lines = tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(level).finish();
    _ = tracing::subscriber::set_global_default(tracing_subscriber::layer::SubscriberExt::with(lines, ours));

    // A native host's manifest cannot give arguments. The browser passes the extension's origin.
    let as_host =
        std::env::args_os().nth(1).is_some_and(|first| first.to_string_lossy().starts_with("chrome-extension://"));
    match run(async { if as_host { native::run().await } else { Cli::parse().run().await } }) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            if let Some(FailedCall(status)) = error.downcast_ref() {
                return ExitCode::from(*status);
            }
            eprintln!("pillion: {error:#}");
            ExitCode::from(if error.is::<InvalidSettings>() || error.is::<Usage>() { 2 } else { 1 })
        }
    }
}

fn run(work: impl Future<Output = anyhow::Result<()>>) -> anyhow::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);
    // A pending read of stdin would hold up an orderly shutdown.
    runtime.shutdown_background();
    result
}
