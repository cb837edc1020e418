//! Copying a PDF for the tab's client, on its way to the browser's viewer.
//!
//! No command gets the file out of the viewer later, and a second request could repeat a form, meet a spent link or bring
//! another file. So the answer is paused and read here.
//!
//! A viewer that starts detaches an extension's debugger for a moment, and an answer that is being read in chunks is then
//! lost to the page too. So in an extension, a frame's PDF waits until the others of its tab have been read, or have stalled.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pillion_protocol::{Command, FrameInfo, FrameTreeResult};
use pillion_wire::{MAX_PDF_BYTES, Notice, PdfCopy, TabId, json};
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
/// A read ends only once it has this much, so it is also the least progress that shows.
const CHUNK_BYTES: usize = 128 * 1024;
/// These describe the body as it travelled, and not as it was read.
const TRANSPORT_HEADERS: [&str; 3] = ["content-encoding", "content-length", "transfer-encoding"];

/// How long after its answer a viewer may still detach the debugger.
const VIEWER_START: Millis = 3_000;
/// How long a PDF that makes no progress may hold up the others.
const STALL: Millis = 5_000;

#[derive(Default)]
pub(crate) struct Pdfs {
    /// The address and the file of the PDF that is about to be a pop-up's first document.
    first: Option<(String, PdfCopy)>,
    /// Answers that are ready, each with the command that ends its pause.
    waiting: Vec<(PausedRequest, Command, Value)>,
    /// Until when a viewer may be starting in the present page.
    starting_until: Millis,
    /// When those that are waiting go on, unless a chunk of another comes first.
    waiting_until: Millis,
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

/// The page that stands in for a PDF of which only the start has been taken, so that the browser can no longer show it.
fn excuse(answer: &PausedRequest, why: &str, advice: &str) -> Value {
    json!({
        "requestId": answer.request_id,
        "responseCode": answer.response_status_code,
        "responseHeaders": [{ "name": "Content-Type", "value": "text/plain" }],
        "body": BASE64_STANDARD.encode(format!("pillion stopped loading this PDF, since {why}. {advice}")),
    })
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
        } else if self.must_keep_address(id, &answer)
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
                    let why = format!("it is too large: the limit is {} MB", MAX_PDF_BYTES >> 20);
                    let page = excuse(&answer, &why, "The user can open its address in a tab of their own.");
                    self.release_pdf(id, &answer, Command::FetchFulfillRequest, page);
                } else if part.eof {
                    self.give_pdf_back(id, &answer, BASE64_STANDARD.encode(so_far));
                } else {
                    self.wait_longer(id);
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
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        tab.live.pdfs.waiting.push((answer.clone(), command, params));
        if must_wait { self.wait_longer(id) } else { self.release_waiting_pdfs(id) }
    }

    fn wait_longer(&mut self, id: TabId) {
        if self.live(id).is_some_and(|live| !live.pdfs.waiting.is_empty()) {
            let until = self.wake_in(STALL);
            if let Some(tab) = self.tabs.get_mut(&id) {
                tab.live.pdfs.waiting_until = until;
            }
        }
    }

    fn release_waiting_pdfs(&mut self, id: TabId) {
        let Some(pdfs) = self.tabs.get_mut(&id).map(|tab| &mut tab.live.pdfs) else { return };
        let waiting = std::mem::take(&mut pdfs.waiting);
        let Some(last) = waiting.last().map(|(answer, ..)| answer.session().map(String::from)) else { return };
        pdfs.starting_until = self.now + VIEWER_START;
        for (answer, command, params) in waiting {
            self.send(id, answer.session(), command, params);
        }
        self.end_spent_interception(id, last.as_deref());
    }

    /// Lets the PDFs go on that have waited in vain for others.
    pub(crate) fn expire_stalled_pdfs(&mut self) {
        let is_due = |pdfs: &Pdfs| !pdfs.waiting.is_empty() && pdfs.waiting_until <= self.now;
        let due: Vec<_> = self.tabs.iter().filter(|(_, tab)| is_due(&tab.live.pdfs)).map(|(id, _)| *id).collect();
        for id in due {
            // A body that is read at once outlasts the debugger, and only its copy is lost.
            let is_lost = |then: &Then| matches!(then, Then::CopyPdf(pdf) if !matches!(pdf.awaited, Awaited::Body));
            let lost: Vec<_> = self.pending.extract_if(|_, (tab, then)| *tab == Some(id) && is_lost(then)).collect();
            for (_, (_, then)) in lost {
                let Then::CopyPdf(pdf) = then else { continue };
                let why = "its server had stalled, and other PDFs of the page were waiting for it";
                let page = excuse(&pdf.answer, why, "Open its address in a tab of its own.");
                self.send(id, pdf.answer.session(), Command::FetchFulfillRequest, page);
                if let Awaited::Chunk { stream, .. } = &pdf.awaited {
                    self.close_stream(id, &pdf.answer, stream);
                }
            }
            self.release_waiting_pdfs(id);
        }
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
}
