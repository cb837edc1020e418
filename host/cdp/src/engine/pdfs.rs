//! The PDFs that the broker has copied for a tab. Each belongs to one load of one frame, and never to an address.

use std::collections::VecDeque;
use std::sync::Arc;

use pillion_model::Result;
use pillion_page::FrameId;
use pillion_protocol::{Command, FrameTreeResult};
use pillion_wire::{MAX_PDF_BYTES, PdfCopy};
use serde_json::json;

use crate::engine::tab::CdpTab;

/// For one tab. The oldest copies go first.
const MAX_KEPT_BYTES: usize = 3 * MAX_PDF_BYTES;
const MAX_KEPT: usize = 200;

#[derive(Default)]
pub(crate) struct PdfCopies(VecDeque<Kept>);

struct Kept {
    loader: String,
    /// The loader of the top frame's latest navigation when it came.
    page: String,
    copy: Arc<PdfCopy>,
}

impl Kept {
    fn size(&self) -> usize {
        match &*self.copy {
            PdfCopy::Base64(file) => file.len(),
            PdfCopy::TooLarge => 0,
        }
    }
}

impl PdfCopies {
    /// The top frame has a new document, so the copies for its last one are of no more use.
    pub fn enter_page(&mut self, loader: &str) {
        self.0.retain(|kept| kept.loader == loader || kept.page == loader);
    }
}

impl CdpTab {
    pub(crate) fn keep_pdf(&self, loader: String, copy: PdfCopy) {
        let page = self.frames().loader.clone();
        let kept = &mut self.pdfs.lock().0;
        kept.push_back(Kept { loader, page, copy: Arc::new(copy) });
        while kept.len() > MAX_KEPT || kept.iter().map(Kept::size).sum::<usize>() > MAX_KEPT_BYTES {
            kept.pop_front();
        }
    }

    /// The browser is asked which load the frame shows, since no events come while the person drives.
    pub(crate) async fn copy_of_pdf(&self, frame: &FrameId) -> Result<Option<Arc<PdfCopy>>> {
        if self.pdfs.lock().0.is_empty() {
            return Ok(None);
        }
        let session = self.frames().session(frame);
        let FrameTreeResult { frame_tree } =
            self.command(session.as_deref(), Command::PageGetFrameTree, json!({})).await?;
        let loader = match frame {
            FrameId::Top => Some(frame_tree.frame.loader_id.as_str()),
            FrameId::Child(id) => frame_tree.loader_of(id),
        };
        Ok(self.pdfs.lock().0.iter().find(|kept| Some(kept.loader.as_str()) == loader).map(|kept| kept.copy.clone()))
    }
}
