//! Copying a PDF for the tab's client, on its way to the browser's viewer.
//!
//! No command gets the file out of the viewer later, and a second request could repeat a form, meet a spent link or bring
//! another file. So the answer is paused and read here.
//!
//! A viewer that starts detaches an extension's debugger for a moment, and an answer that is being read in chunks is then
//! lost to the page too. So in an extension, a frame's PDF waits until the others of its tab have been read.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pillion_protocol::{Command, FrameInfo, FrameTreeResult};
use pillion_wire::{MAX_PDF_BYTES, Notice, Origin, PdfCopy, TabId, json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::PausedRequest;
use super::paused_request::Header;
use crate::state::BrowserResult;
use crate::{Broker, Millis, Then};

/// The session of an answer that a driver has paused for the whole browser. A new tab's first request leaves before that
/// tab's own debugger can see it.
pub const BROWSER_SESSION: &str = "browser";

/// In one tab. Any further PDF passes uncopied.
const MAX_IN_TRANSIT: usize = 16;
const CHUNK_BYTES: usize = 1024 * 1024;
/// These describe the body as it travelled, and not as it was read.
const TRANSPORT_HEADERS: [&str; 3] = ["content-encoding", "content-length", "transfer-encoding"];

/// How long after its answer a viewer may still detach the debugger.
const VIEWER_START: Millis = 3_000;

#[derive(Default)]
pub(crate) struct Pdfs {
    /// The address and the file of the PDF that is about to be a pop-up's first document.
    first: Option<(String, PdfCopy)>,
    /// Answers that are ready, each with the command that ends its pause.
    waiting: Vec<(PausedRequest, Command, Value)>,
    /// Until when a viewer may be starting in the present page.
    starting_until: Millis,
}

pub(crate) struct PdfInTransit {
    answer: PausedRequest,
    awaited: Awaited,
}

enum Awaited {
    /// A body of a known size is read at once, and its answer goes on untouched.
    Body,
    /// Any other could be endless, so it is read in chunks. The browser must then be given it back.
    Stream,
    Chunk {
        stream: String,
        so_far: Vec<u8>,
    },
}

/// The result of any of the three commands that read a body.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BodyPart {
    stream: String,
    #[serde(alias = "body")]
    data: String,
    base64_encoded: bool,
    eof: bool,
}

impl PausedRequest {
    /// Whether it is an answer that the browser's viewer would show.
    pub fn is_pdf(&self) -> bool {
        let names = |header: &str, wanted: &str| {
            let first = self.response_header(header).and_then(|value| value.split([';', ',']).next());
            first.is_some_and(|first| first.trim().eq_ignore_ascii_case(wanted))
        };
        self.is_document()
            && matches!(self.response_status_code, Some(200..=203))
            && (names("content-type", "application/pdf") || names("content-type", "text/pdf"))
            && !names("content-disposition", "attachment")
    }

    fn declared_size(&self) -> Option<u64> {
        self.response_header("content-length")?.parse().ok()
    }

    /// Whether the body cannot be larger than its declared size.
    fn has_exact_size(&self) -> bool {
        let is_encoded = ["content-encoding", "transfer-encoding"].iter().any(|it| self.response_header(it).is_some());
        self.declared_size().is_some() && !is_encoded
    }
}

/// An answer that is given back to the browser loses its server's address. Over plain HTTP, a name could then lead to a
/// link-local one unnoticed.
fn may_hide_address(answer: &PausedRequest) -> bool {
    !Origin::of(answer.url())
        .is_some_and(|origin| origin.secure || origin.address().is_some() || origin.is_this_machine())
}

impl Broker {
    pub(super) fn pdfs_in_transit(&self, id: TabId) -> usize {
        self.pending.values().filter(|(tab, then)| *tab == Some(id) && matches!(then, Then::CopyPdf(_))).count()
    }

    /// Whether a page has opened the tab, which has no document yet.
    pub fn is_new_popup(&self, id: TabId) -> bool {
        self.tabs.get(&id).is_some_and(|tab| tab.live.is_popup && tab.live.documents == 0)
    }

    pub fn wants_pdfs(&self, id: TabId) -> bool {
        let is_agents = self.lease(id).is_some_and(|lease| lease.is_agent());
        is_agents && !self.is_cdp_client(id) && self.pdfs_in_transit(id) < MAX_IN_TRANSIT
    }

    pub(super) fn copy_pdf(&mut self, id: TabId, answer: PausedRequest) {
        let request = json!({ "requestId": answer.request_id });
        if answer.declared_size().is_some_and(|size| size > MAX_PDF_BYTES as u64) {
            self.pass_pdf(id, &answer, Some(PdfCopy::TooLarge));
        } else if answer.has_exact_size() {
            self.read_pdf(id, Command::FetchGetResponseBody, request, PdfInTransit { answer, awaited: Awaited::Body });
        } else if may_hide_address(&answer)
            || self.must_take_turns(id, &answer) && self.live(id).is_some_and(|it| self.now < it.pdfs.starting_until)
        {
            self.pass_pdf(id, &answer, None);
        } else {
            let pdf = PdfInTransit { answer, awaited: Awaited::Stream };
            self.read_pdf(id, Command::FetchTakeResponseBodyAsStream, request, pdf);
        }
    }

    pub(crate) fn copy_pdf_further(&mut self, id: TabId, pdf: PdfInTransit, result: BrowserResult) {
        let PdfInTransit { answer, awaited } = pdf;
        let part = result.ok().and_then(|result| json::parse::<BodyPart>(result.get()).ok());
        match (awaited, part) {
            (Awaited::Body | Awaited::Stream, None) => self.pass_pdf(id, &answer, None),
            (Awaited::Body, Some(BodyPart { data, base64_encoded, .. })) => {
                let base64 = if base64_encoded { data } else { BASE64_STANDARD.encode(data) };
                self.pass_pdf(id, &answer, Some(PdfCopy::Base64(base64)));
            }
            (Awaited::Stream, Some(part)) => self.read_chunk(id, answer, part.stream, Vec::new()),
            (Awaited::Chunk { stream, .. }, None) => {
                let failure = json!({ "requestId": answer.request_id, "errorReason": "ConnectionAborted" });
                self.release_pdf(id, &answer, Command::FetchFailRequest, failure);
                self.close_stream(id, &answer, &stream);
            }
            (Awaited::Chunk { stream, mut so_far }, Some(part)) => {
                if part.base64_encoded {
                    so_far.extend(BASE64_STANDARD.decode(part.data).unwrap_or_default());
                } else {
                    so_far.extend(part.data.into_bytes());
                }
                if so_far.len() > MAX_PDF_BYTES {
                    self.answer_with_excuse(id, &answer);
                } else if part.eof {
                    self.give_pdf_back(id, &answer, BASE64_STANDARD.encode(so_far));
                } else {
                    return self.read_chunk(id, answer, stream, so_far);
                }
                self.close_stream(id, &answer, &stream);
            }
        }
    }

    fn read_pdf(&mut self, id: TabId, command: Command, params: Value, pdf: PdfInTransit) {
        let session = pdf.answer.session().map(String::from);
        self.send_then(id, session.as_deref(), command, params, Some(Then::CopyPdf(Box::new(pdf))));
    }

    fn read_chunk(&mut self, id: TabId, answer: PausedRequest, stream: String, so_far: Vec<u8>) {
        let params = json!({ "handle": stream, "size": CHUNK_BYTES });
        self.read_pdf(id, Command::IoRead, params, PdfInTransit { answer, awaited: Awaited::Chunk { stream, so_far } });
    }

    fn close_stream(&mut self, id: TabId, answer: &PausedRequest, stream: &str) {
        self.send(id, answer.session(), Command::IoClose, json!({ "handle": stream }));
    }

    fn must_take_turns(&self, id: TabId, answer: &PausedRequest) -> bool {
        let is_in_extension = self.config.declarative_rules;
        is_in_extension && self.live(id).is_some_and(|live| live.top_frame != answer.frame_id)
    }

    /// Ends the pause of an answer, once the viewer that it starts can spoil no other.
    fn release_pdf(&mut self, id: TabId, answer: &PausedRequest, command: Command, params: Value) {
        let must_wait = self.must_take_turns(id, answer) && self.pdfs_in_transit(id) > 0;
        let Some(pdfs) = self.tabs.get_mut(&id).map(|tab| &mut tab.live.pdfs) else { return };
        pdfs.waiting.push((answer.clone(), command, params));
        if must_wait {
            return;
        }
        pdfs.starting_until = self.now + VIEWER_START;
        for (answer, command, params) in std::mem::take(&mut pdfs.waiting) {
            self.send(id, answer.session(), command, params);
        }
        self.end_spent_interception(id, answer.session());
    }

    fn disclose_pdf(&mut self, id: TabId, answer: &PausedRequest, copy: PdfCopy) {
        // The request of a navigation has the id of the document that it loads. But only a tab's own debugger is told it.
        if let Some(loader) = answer.network_id.clone() {
            self.disclose(id, Notice::Pdf { tab: id, loader, copy });
        } else if let Some(tab) = self.tabs.get_mut(&id) {
            tab.live.pdfs.first = Some((answer.url().into(), copy));
            // The browser may hold this back until the document is there, and then reports no navigation.
            self.send_then(id, None, Command::PageGetFrameTree, json!({}), Some(Then::Read(Self::on_first_frames)));
        }
    }

    fn on_first_frames(&mut self, id: TabId, result: BrowserResult) {
        let frames = result.ok().and_then(|result| json::parse::<FrameTreeResult>(result.get()).ok());
        let top = frames.map(|frames| frames.frame_tree.frame).unwrap_or_default();
        // A tab that is still blank will report its navigation.
        if top.url != "about:blank" {
            self.place_first_pdf(id, &top);
        }
    }

    /// The top frame has a new document, and the viewers of its last one have gone.
    pub(crate) fn enter_page_for_pdfs(&mut self, id: TabId, top: &FrameInfo) {
        // A read that has stalled in the last page must not hold up this one's.
        self.pending.retain(|_, (tab, then)| {
            *tab != Some(id) || !matches!(then, Then::CopyPdf(pdf) if pdf.answer.frame_id != top.id)
        });
        if let Some(tab) = self.tabs.get_mut(&id) {
            (tab.live.pdfs.starting_until, tab.live.pdfs.waiting) = (0, Vec::new());
        }
        self.place_first_pdf(id, top);
    }

    fn place_first_pdf(&mut self, id: TabId, top: &FrameInfo) {
        let first = self.tabs.get_mut(&id).and_then(|tab| tab.live.pdfs.first.take());
        if let Some((_, copy)) = first.filter(|(url, _)| *url == top.url) {
            self.disclose(id, Notice::Pdf { tab: id, loader: top.loader_id.clone(), copy });
        }
    }

    /// Lets an answer go on that still has its body.
    fn pass_pdf(&mut self, id: TabId, answer: &PausedRequest, copy: Option<PdfCopy>) {
        if let Some(copy) = copy {
            self.disclose_pdf(id, answer, copy);
        }
        self.release_pdf(id, answer, Command::FetchContinueRequest, json!({ "requestId": answer.request_id }));
    }

    fn give_pdf_back(&mut self, id: TabId, answer: &PausedRequest, base64: String) {
        let is_kept = |header: &&Header| !TRANSPORT_HEADERS.contains(&header.name.to_lowercase().as_str());
        let whole = json!({
            "requestId": answer.request_id,
            "responseCode": answer.response_status_code,
            "responseHeaders": answer.response_headers.iter().filter(is_kept).collect::<Vec<_>>(),
            "body": base64,
        });
        self.disclose_pdf(id, answer, PdfCopy::Base64(base64));
        self.release_pdf(id, answer, Command::FetchFulfillRequest, whole);
    }

    /// The start of the body has been taken, so the browser can no longer show the file.
    fn answer_with_excuse(&mut self, id: TabId, answer: &PausedRequest) {
        let excuse = format!(
            "pillion stopped loading this PDF, since it is too large: the limit is {} MB. The user can open its address \
             in a tab of their own.",
            MAX_PDF_BYTES >> 20
        );
        let page = json!({
            "requestId": answer.request_id,
            "responseCode": answer.response_status_code,
            "responseHeaders": [{ "name": "Content-Type", "value": "text/plain" }],
            "body": BASE64_STANDARD.encode(excuse),
        });
        self.release_pdf(id, answer, Command::FetchFulfillRequest, page);
    }
}
