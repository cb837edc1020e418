//! Getting the bytes of a PDF. No server is ever asked for them.

use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pillion_model::{Code, Error, Result, Target};
use pillion_pdf::MAX_TEXT_BYTES;
use pillion_wire::{MAX_PDF_BYTES, PdfCopy};

use crate::{Frame, Turn, collector, watch};

const VIEWER_PATIENCE_MS: u32 = 8_000;

pub struct PdfFile {
    pub(super) content: Content,
    /// Where it comes from.
    pub(super) url: String,
}

pub(super) enum Content {
    Bytes(Vec<u8>),
    /// Only the browser's viewer in this frame has the file.
    InViewer(Arc<Frame>),
}

fn too_large() -> Error {
    Code::TooLarge
        .because(format!("The PDF is too large to be read: the limit is {} MB.", MAX_PDF_BYTES >> 20))
        .hint("Ask the user to open it.")
}

impl PdfFile {
    pub fn bytes(&self) -> Result<&[u8]> {
        match &self.content {
            Content::Bytes(bytes) => Ok(bytes),
            Content::InViewer(_) => Err(self.not_copied("it cannot be saved or read by page")),
        }
    }

    fn not_copied(&self, consequence: &str) -> Error {
        let hint = match self.url.starts_with("blob:") {
            true => "Have the page that made it download it.",
            false => "Unless it was the answer to a form or a one-time link, open its address with browser_navigate.",
        };
        Code::NotActionable
            .because(format!("This PDF loaded where pillion could not copy it, and {consequence}."))
            .hint(hint)
    }

    /// The caller must know that the file is the agent's own download.
    pub fn downloaded(path: &Path) -> Result<Self> {
        let gone = || Code::PathBlocked.because("That download has been moved or replaced.").hint("Download it again.");
        // A link in its place could lead to any file.
        if !path.symlink_metadata().is_ok_and(|about| about.is_file()) {
            return Err(gone());
        }
        let mut bytes = Vec::new();
        let read = |file: std::fs::File| file.take(MAX_PDF_BYTES as u64 + 1).read_to_end(&mut bytes);
        if std::fs::File::open(path).and_then(read).map_err(|_| gone())? > MAX_PDF_BYTES {
            return Err(too_large());
        }
        // Its site is not known, so its text counts as another site's on every page.
        Ok(Self { content: Content::Bytes(bytes), url: "download:".into() })
    }
}

impl Turn<'_> {
    pub(crate) async fn is_pdf(&self, frame: &Frame) -> Result<bool> {
        Ok(self.ask_about(frame, collector::summary()).await?.is_some_and(|summary| summary.pdf))
    }

    /// The PDF that the tab shows, or the frame that is the target. `None` if that is no PDF.
    pub async fn pdf_at(&mut self, target: Option<&Target>) -> Result<Option<PdfFile>> {
        let mut frame = Frame::top();
        if let Some(target) = target {
            let line = self.resolve(target).await?;
            frame = line.frame.clone();
            if line.node.role == "iframe" {
                let Ok(inner) = self.frame_in(&line.frame, line.id()).await? else { return Ok(None) };
                frame = inner;
            }
        }
        let Some(before) = self.ask_about(&frame, collector::summary()).await?.filter(|summary| summary.pdf) else {
            return Ok(None);
        };
        let copy = match self.in_page(self.page.engine.pdf_in(&frame.id)).await? {
            Some(copy) => Some(copy),
            None => self.pdf_in_document(&frame).await?.map(Arc::new),
        };
        if self.ask_about(&frame, collector::summary()).await?.is_none_or(|after| after.document != before.document) {
            return Err(Code::StaleRef.because("The PDF was replaced just now.").retry_hint("Read again."));
        }
        let content = match copy.as_deref() {
            Some(PdfCopy::Base64(base64)) => Content::Bytes(BASE64_STANDARD.decode(base64).unwrap_or_default()),
            Some(PdfCopy::TooLarge) => return Err(too_large()),
            None => Content::InViewer(frame),
        };
        Ok(Some(PdfFile { content, url: before.maker }))
    }

    /// The file, if the document's own scripts can reach it.
    async fn pdf_in_document(&self, frame: &Frame) -> Result<Option<PdfCopy>> {
        match self.slowly(self.run(frame, &watch::firefox_pdf(MAX_PDF_BYTES, VIEWER_PATIENCE_MS))).await? {
            Some(copy) => Ok(Some(copy)),
            None => self.slowly(self.run(frame, &collector::stored_pdf(MAX_PDF_BYTES))).await,
        }
    }

    /// The text of a file that only the viewer in `frame` has.
    pub(super) async fn text_in_viewer(&self, file: &PdfFile, frame: &Frame) -> Result<String> {
        if let Some(host) = self.ask_about(frame, collector::pdf_viewer_host()).await? {
            self.discover(frame, &[host]).await?;
        }
        let text =
            self.slowly(self.run(frame, &collector::pdf_viewer_text(MAX_TEXT_BYTES, VIEWER_PATIENCE_MS))).await?;
        let silent = || file.not_copied("the browser's viewer gives no text: it may be a scan, encrypted or damaged");
        text.filter(|text| !text.trim().is_empty()).ok_or_else(silent)
    }
}
