//! `pillion browser`.

use anyhow::{Context, anyhow, bail, ensure};
use clap::Subcommand;
use pillion_config::home::{entries_starting, remove};
use pillion_config::{Home, Usage, lock_for_change, private_dir};
use pillion_model::Message;

use super::list::{self, Build, BuildArchive};
use super::{checksum, fetch};

#[derive(Subcommand)]
pub enum BuildsCommand {
    /// List the accepted builds (the default)
    List,
    /// Download a listed build, check its checksum, and unpack it in pillion's home
    Install { build: String },
}

pub async fn command(home: &Home, change: Option<BuildsCommand>) -> anyhow::Result<()> {
    let usage = |why: Message| Usage(why.for_terminal());
    let Some(BuildsCommand::Install { build }) = change else {
        for build in list::all(home).map_err(usage)? {
            let state = match build.installed_at(home) {
                Some(executable) if executable.is_file() => match build.verify(&executable).await {
                    Ok(()) => "installed",
                    Err(_) => "differs from its entry: install it again",
                },
                Some(_) => "can be installed",
                None => "to be installed by other means",
            };
            println!("{:<28} {:<9} {:<16} {state}", build.id, build.browser, build.version);
        }
        return Ok(());
    };
    let build = list::find(home, &build).map_err(usage)?;
    let Build { id, browser, version, .. } = &build;
    let (Some(archive), Some(executable)) = (&build.archive, build.installed_at(home)) else {
        bail!(
            "The build {id} lists no archive. Install {browser} {version} by other means, or give it one in {}.",
            home.builds().display()
        );
    };
    private_dir(&home.browsers())?;
    let _turn = lock_for_change(&home.browsers().join(&build.id))?;
    if !executable.is_file() || build.verify(&executable).await.is_err() {
        let outcome = tokio::select! {
            outcome = install(home, &build, archive) => outcome,
            () = pillion_config::termination_or_hang_up() => Err(anyhow!("it was interrupted")),
        };
        outcome.with_context(|| format!("{id} was not installed"))?;
    }
    println!("{id} is at {}.\nPin it with `pillion config set browser_build {id}`.", executable.display());
    Ok(())
}

/// Nothing takes the build's place until it has been verified.
async fn install(home: &Home, build: &Build, archive: &BuildArchive) -> anyhow::Result<()> {
    const SCRATCH: &str = ".download-";
    for left_over in entries_starting(&home.browsers(), SCRATCH) {
        remove(&left_over)?;
    }
    let scratch = tempfile::Builder::new().prefix(SCRATCH).tempdir_in(home.browsers())?;
    let (file, unpacked) = (scratch.path().join("archive"), scratch.path().join("unpacked"));
    fetch::download(&archive.url, &file).await?;
    let found = checksum(&file)?;
    ensure!(
        found.eq_ignore_ascii_case(&archive.sha256),
        "its checksum is listed as {}, but the download has {found}",
        archive.sha256
    );
    fetch::unpack(&file, &unpacked).await?;
    let executable = unpacked.join(&archive.executable);
    ensure!(executable.is_file(), "its archive holds no {}", archive.executable.display());
    build.verify(&executable).await.map_err(|why| anyhow!(why))?;
    remove(&build.folder(home))?;
    Ok(std::fs::rename(unpacked, build.folder(home))?)
}
