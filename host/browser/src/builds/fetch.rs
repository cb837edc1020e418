//! Downloading and unpacking a build's archive.

use std::fs::File;
use std::io::{Read, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use http_body_util::BodyExt;
use hyper::body::{Body, Incoming};
use hyper::header::LOCATION;
use indicatif::{ProgressBar, ProgressStyle};
use pillion_config::endpoint::Endpoint;
use tokio::time::timeout;
use url::Url;

use crate::web::{self, Refused};

const MAX_BYTES: u64 = 2 << 30;
const MAX_REDIRECTS: usize = 10;
/// For each answer, and each piece of the body.
const PATIENCE: Duration = Duration::from_secs(60);

async fn open(address: &str) -> anyhow::Result<Incoming> {
    let mut url = Url::parse(address).context("its url is no URL")?;
    for _ in 0..=MAX_REDIRECTS {
        let server = Endpoint::of_page(&url).context("its url is no http or https URL")?;
        let answer = timeout(PATIENCE, web::get(&server)).await.context("it did not answer").flatten();
        let answer = answer.with_context(|| format!("{server} is out of reach"))?;
        match answer.headers().get(LOCATION).filter(|_| answer.status().is_redirection()) {
            Some(next) => url = url.join(next.to_str()?)?,
            None if answer.status().is_success() => return Ok(answer.into_body()),
            None => bail!("{server} has no such file: {}", Refused(answer.status())),
        }
    }
    bail!("its server redirects more than {MAX_REDIRECTS} times")
}

pub async fn download(url: &str, to: &Path) -> anyhow::Result<()> {
    let (mut body, mut file) = (open(url).await?, File::create(to)?);
    let size = body.size_hint().exact();
    let bar = size.map_or_else(ProgressBar::no_length, ProgressBar::new);
    bar.set_style(ProgressStyle::with_template("{bar:40} {bytes} of {total_bytes}, {bytes_per_sec}")?);
    loop {
        ensure!(size.unwrap_or(bar.position()) <= MAX_BYTES, "its archive is over 2 GB");
        let Some(frame) = timeout(PATIENCE, body.frame()).await.context("the download has stalled")? else { break };
        let bytes = frame.context("the download broke off")?.into_data().unwrap_or_default();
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
