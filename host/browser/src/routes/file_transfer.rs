//! Sending a file to the machine of a WebDriver session's browser, by Selenium's `se/file`. The server deletes its copy
//! with the session.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pillion_cdp::FileTransfer;
use pillion_config::{Endpoint, uploads};
use pillion_model::{Code, Result, brief, on_one_line, quote, shorten};
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::json;
use tokio::time::timeout;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::webdriver::Complaint;
use crate::{unavailable, web};

/// The whole file is one JSON text, which both ends hold in memory.
const MAX_BYTES: u64 = 50 * 1024 * 1024;
const MAX_QUOTED_CHARS: usize = 250;
const PATIENCE: Duration = Duration::from_secs(120);

pub struct SessionFiles {
    /// The session's own address.
    pub session: Endpoint,
}

#[derive(Deserialize)]
struct Copied {
    value: PathBuf,
}

/// The body of the request: a zip with the one file, in base64.
fn pack(file: &Path) -> anyhow::Result<String> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(file.file_name().unwrap_or_default().to_string_lossy(), SimpleFileOptions::default())?;
    io::copy(&mut File::open(file)?.take(MAX_BYTES), &mut zip)?;
    Ok(json!({ "file": BASE64_STANDARD.encode(zip.finish()?.into_inner()) }).to_string())
}

fn lacks_command(answer: &web::HttpAnswer) -> bool {
    matches!(answer.status, StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED)
        && !Complaint::of(answer).is_of_lost_session()
}

impl SessionFiles {
    async fn send(&self, file: PathBuf) -> anyhow::Result<web::HttpAnswer> {
        let body = tokio::task::spawn_blocking(move || pack(&file)).await??;
        let post = async |command| {
            let address = self.session.below(command);
            timeout(PATIENCE, web::request(Method::POST, &address, &body)).await.context("it did not answer")?
        };
        let answer = post("se/file").await?;
        // chromedriver knows the command only by its older name.
        if lacks_command(&answer) { post("file").await } else { Ok(answer) }
    }
}

#[async_trait]
impl FileTransfer for SessionFiles {
    async fn copy(&self, file: &Path) -> Result<PathBuf> {
        let name = brief(&file.file_name().unwrap_or_default().to_string_lossy());
        if file.metadata().is_ok_and(|about| about.len() > MAX_BYTES) {
            return Err(Code::TooLarge
                .because(format!("{name} is larger than the {} MB that a remote browser can be sent.", MAX_BYTES >> 20))
                .hint("Use a slot or the user's own browser."));
        }
        let failed = |why: &str| {
            let why = quote(&shorten(&on_one_line(&self.session.hide_in(why)), MAX_QUOTED_CHARS));
            unavailable(format!(
                "{name} could not be sent to the remote browser's server: {why}. The page got nothing."
            ))
        };
        let answer = self.send(file.into()).await.map_err(|why| failed(&format!("{why:#}")))?;
        if let (StatusCode::OK, Ok(Copied { value })) = (answer.status, serde_json::from_slice(&answer.body)) {
            return Ok(value);
        }
        if lacks_command(&answer) {
            return Err(uploads::to_remote_browser());
        }
        Err(failed(&format!("HTTP {}. {}", answer.status.as_u16(), Complaint::of(&answer).message)))
    }
}
