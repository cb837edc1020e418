//! Downloading and unpacking a build's archive.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use reqwest::Response;
use reqwest::redirect::Policy;
use tokio::time::timeout;
use url::Url;

use crate::web::{self, HttpRefusal};

const MAX_BYTES: u64 = 2 << 30;
const MAX_REDIRECTS: usize = 10;
/// For the answer, and each piece of the body.
const PATIENCE: Duration = Duration::from_secs(60);

async fn open(address: &str) -> anyhow::Result<Response> {
    let url = Url::parse(address).context("its url is no URL")?;
    ensure!(matches!(url.scheme(), "http" | "https"), "its url is no http or https URL");
    let server = |url: &Url| url.origin().ascii_serialization();
    let out_of_reach = format!("{} is out of reach", server(&url));
    match timeout(PATIENCE, web::client(Policy::limited(MAX_REDIRECTS)).build()?.get(url).send()).await {
        Ok(Ok(answer)) if answer.status().is_success() => Ok(answer),
        Ok(Ok(answer)) => bail!("{} has no such file: {}", server(answer.url()), HttpRefusal(answer.status())),
        Ok(Err(why)) if why.is_redirect() => bail!("its server redirects more than {MAX_REDIRECTS} times"),
        Ok(Err(why)) => bail!("{out_of_reach}: {}", web::cause(why)),
        Err(_) => bail!("{out_of_reach}: it did not answer"),
    }
}

pub async fn download(url: &str, to: &Path) -> anyhow::Result<()> {
    let (mut answer, mut file) = (open(url).await?, File::create(to)?);
    let size = answer.content_length();
    let bar = size.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.set_style(ProgressStyle::with_template("{bar:40} {bytes} of {total_bytes}, {bytes_per_sec}")?);
    loop {
        ensure!(size.unwrap_or(bar.position()) <= MAX_BYTES, "its archive is over 2 GB");
        let chunk = timeout(PATIENCE, answer.chunk()).await.context("the download has stalled")?;
        let Some(bytes) = chunk.map_err(web::cause).context("the download broke off")? else { break };
        file.write_all(&bytes)?;
        bar.inc(bytes.len() as u64);
    }
    bar.finish_and_clear();
    Ok(())
}

/// A zip, or whatever the system's `tar` reads. Neither writes outside `folder`.
pub async fn unpack(archive: &Path, folder: &Path) -> anyhow::Result<()> {
    std::fs::create_dir(folder)?;
    let mut magic = Vec::new();
    File::open(archive)?.take(2).read_to_end(&mut magic)?;
    if magic == b"PK" {
        return zip::ZipArchive::new(File::open(archive)?)?.extract(folder).context("its zip cannot be unpacked");
    }
    let mut tar = tokio::process::Command::new("tar");
    let done =
        tar.args(["--no-same-owner", "-xf"]).arg(archive).arg("-C").arg(folder).kill_on_drop(true).output().await;
    let done = done.context("tar could not be run")?;
    let complaint = String::from_utf8_lossy(&done.stderr);
    ensure!(
        done.status.success(),
        "its archive is no zip, and tar says: {}",
        complaint.lines().next().unwrap_or_default()
    );
    Ok(())
}
