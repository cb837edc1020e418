//! The downloads that a session's tabs have started.

use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use pillion_config::{download_dir, expand_tilde};
use pillion_model::{Code, Result, brief, hide_in_prose, quote, replace_in_address};
use pillion_wire::DownloadState;
use tokio::time::{Instant, timeout_at};

use super::{Connection, Session};
use crate::LoggedEvent;

const MAX_REMEMBERED: usize = 1_000;
const MAX_IN_NEWS: usize = 10;

pub(super) struct KnownDownload {
    connection: Arc<Connection>,
    id: u32,
    /// How many the session had before this one.
    earlier: usize,
    name: Option<String>,
    /// How it ended, as a sentence.
    end: Option<String>,
    has_arrived: bool,
    /// Where it is kept, if it is a PDF.
    pdf: Option<PathBuf>,
    has_doubtful_source: bool,
    /// Whether the agent has heard of its present state.
    told: bool,
}

impl KnownDownload {
    fn is_running(&self) -> bool {
        self.end.is_none() && self.connection.link.why_ended().is_none()
    }

    fn subject(&self) -> String {
        self.name.as_deref().map_or("A download".into(), |name| format!("The download of {}", brief(name)))
    }

    fn tell(&mut self) -> String {
        self.told = true;
        self.end.clone().unwrap_or_else(|| match self.is_running() {
            true => format!(
                "{} has not finished: it is slow, or the browser is asking the user about it. browser_logs with kind \
                 downloads waits for it.",
                self.subject()
            ),
            false => format!("{} had not finished when its browser was disconnected.", self.subject()),
        })
    }
}

/// The browser may name a file after its address. The file is saved without the credentials in that name, since the
/// reply must give its true path.
fn plain_name(name: &str) -> String {
    let (stem, extension) = match name.rsplit_once('.') {
        Some((stem, extension)) if extension.len() <= 4 => (stem, &name[stem.len()..]),
        _ => (name, ""),
    };
    replace_in_address(stem, |_| "hidden".into()) + extension
}

/// Moves a finished download into `folder`, and says where it is. Also gives its new path.
fn keep(folder: &Path, name: Option<String>, saved: &Path) -> (String, Option<PathBuf>) {
    let name = name.or_else(|| Some(plain_name(&saved.file_name()?.to_string_lossy()))).unwrap_or_default();
    let shown = |path: &Path| quote(&path.to_string_lossy());
    match download_dir::take(folder, &name, saved).and_then(|path| Ok((path.metadata()?.len(), path))) {
        Ok((bytes, path)) => (format!("Downloaded {} ({bytes} bytes).", shown(&path)), Some(path)),
        Err(why) => (
            format!(
                "The browser saved {} as {}, and it could not be moved to {} ({why}). The user should check the setting \
             download_dir.",
                brief(&name),
                shown(saved),
                shown(folder)
            ),
            None,
        ),
    }
}

fn is_pdf(path: &Path) -> bool {
    let mut start = Vec::new();
    _ = std::fs::File::open(path).and_then(|file| file.take(pillion_pdf::HEADER_WITHIN as u64).read_to_end(&mut start));
    pillion_pdf::header_in(&start).is_some()
}

impl Session {
    pub(super) fn on_download(self: Arc<Self>, connection: Arc<Connection>, id: u32, progress: DownloadState) {
        let known_name = self.with_download(&connection, id, |download| download.name.clone()).flatten();
        let (state, name) = match &progress {
            DownloadState::Started { name, .. } => ("started", name),
            DownloadState::Saved { .. } => ("saved", &known_name),
            DownloadState::Failed { .. } => ("failed", &known_name),
        };
        let name = name.as_ref().map(|name| self.mask.apply(&plain_name(name)));
        self.record_in(&connection.recent, None, LoggedEvent::Download { name, state });
        if matches!(progress, DownloadState::Saved { .. }) {
            self.with_download(&connection, id, |download| download.has_arrived = true);
        }
        match progress {
            DownloadState::Started { name, has_doubtful_source } => {
                let downloads = &mut self.state().downloads;
                let earlier = downloads.last().map_or(0, |last| last.earlier + 1);
                let name = name.as_deref().map(plain_name);
                downloads.drain(..downloads.len().saturating_sub(MAX_REMEMBERED - 1));
                let new = KnownDownload {
                    connection,
                    id,
                    earlier,
                    name,
                    end: None,
                    has_arrived: false,
                    pdf: None,
                    has_doubtful_source,
                    told: false,
                };
                downloads.push(new);
            }
            DownloadState::Failed { why } => {
                self.end_download(&connection, id, |subject| format!("{subject} failed: {}.", hide_in_prose(&why)))
            }
            // Its path is of the other machine, and could name any file of this one.
            DownloadState::Saved { .. } if connection.place.is_remote() => {
                self.end_download(&connection, id, |subject| {
                    format!(
                        "{subject} has finished. The file is on the remote browser's machine, and cannot be fetched."
                    )
                })
            }
            DownloadState::Saved { path } => {
                // A move to another disk is a copy.
                tokio::task::spawn_blocking(move || {
                    let (mut end, kept) = keep(&self.settings().download_dir, known_name, Path::new(&path));
                    let pdf = kept.filter(|kept| is_pdf(kept));
                    let is_doubtful = self.with_download(&connection, id, |it| it.has_doubtful_source) == Some(true);
                    if pdf.is_some() && !is_doubtful && self.settings().batch.is_none() {
                        end += "\nTo read this PDF, give browser_read_page its path as download.";
                    }
                    self.with_download(&connection, id, |download| download.pdf = pdf);
                    self.end_download(&connection, id, |_| end);
                });
            }
        }
    }

    fn with_download<T>(&self, of: &Arc<Connection>, id: u32, work: impl FnOnce(&mut KnownDownload) -> T) -> Option<T> {
        let mut state = self.state();
        state.downloads.iter_mut().find(|download| download.id == id && Arc::ptr_eq(&download.connection, of)).map(work)
    }

    /// `end` makes a sentence of the download's subject.
    fn end_download(&self, connection: &Arc<Connection>, id: u32, end: impl FnOnce(String) -> String) {
        self.with_download(connection, id, |it| (it.end, it.told) = (Some(end(it.subject())), false));
        self.changed.notify_waiters();
    }

    /// A sentence for each download that `wanted` picks, once these have ended or `limit` has come.
    async fn report_downloads(&self, limit: Instant, wanted: impl Fn(&KnownDownload) -> bool) -> Vec<String> {
        let ended = |session: &Self| !session.state().downloads.iter().any(|one| wanted(one) && one.is_running());
        _ = timeout_at(limit, self.until(ended)).await;
        self.state().downloads.iter_mut().filter(|download| wanted(download)).map(KnownDownload::tell).collect()
    }

    pub async fn all_downloads(&self, limit: Instant) -> Vec<String> {
        self.report_downloads(limit, |_| true).await
    }

    /// The file of one of this session's own downloads, by its path or its name. No other file can be named.
    pub fn downloaded_pdf(&self, wanted: &str) -> Result<PathBuf> {
        let path = expand_tilde(wanted.as_ref());
        let state = self.state();
        let mut pdfs = state.downloads.iter().rev().filter_map(|it| Some((it.pdf.as_ref()?, it.has_doubtful_source)));
        match pdfs.find(|(pdf, _)| **pdf == path || pdf.file_name() == Some(path.as_os_str())) {
            Some((pdf, false)) => Ok(pdf.clone()),
            Some((_, true)) => Err(Code::OriginBlocked
                .because(format!("{} may have come from a link-local address, so it is not read.", brief(wanted)))
                .hint("If a new tab fetched it, open a page of its site, and download it again.")),
            None => Err(Code::PathBlocked
                .because(format!("{} is no PDF that you have downloaded in this session.", brief(wanted)))
                .hint("browser_logs with kind downloads lists your downloads.")),
        }
    }

    /// A sentence, if some downloads are no longer remembered.
    pub fn forgotten_downloads(&self) -> Option<String> {
        let count = self.state().downloads.first().map_or(0, |oldest| oldest.earlier);
        (count > 0).then(|| {
            format!("Only the latest {MAX_REMEMBERED} downloads are remembered, so the {count} before them were not searched.")
        })
    }

    /// As [`Self::download_news`], for a caller with no model to read of a failure.
    pub async fn saved_downloads(&self, limit: Instant) -> Result<Vec<String>> {
        let lacking = self.report_downloads(limit, |download| !download.told && !download.has_arrived).await;
        let news = self.download_news(limit).await;
        lacking.into_iter().next().map_or(Ok(news), |why| Err(Code::NotCommitted.because(why)))
    }

    /// What the agent has not heard yet.
    pub async fn download_news(&self, limit: Instant) -> Vec<String> {
        let mut news = self.report_downloads(limit, |download| !download.told).await;
        let more = news.drain(MAX_IN_NEWS.min(news.len())..).count();
        news.extend((more > 0).then(|| format!("browser_logs with kind downloads lists {more} more.")));
        news
    }
}
