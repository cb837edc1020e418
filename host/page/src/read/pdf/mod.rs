//! Reading a PDF in a tab, in a frame or from a download. `file` gets its bytes, and `words` says what there is to say of it.

mod file;
mod words;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use pillion_model::{Code, Result, brief, legible, on_one_line};
use pillion_pdf::{PageText, Text, lines_with};

use self::file::Content;
pub use self::file::PdfFile;
use crate::read::paging::Piece;
use crate::{Line, Read, Report, Turn, collector};

/// The state of a frame that holds a PDF.
pub(crate) const STATE: &str = "pdf";
pub(crate) const IN_TAB: &str = "This is a PDF. browser_read_page gives its text.";
const IN_FRAME: &str = "A frame holds a PDF. To get its text, name that frame as the target of browser_read_page.";

/// The text of the file that was last parsed whole, for the next query or page.
pub(crate) struct LastPdf {
    hash: u64,
    text: Arc<Text>,
}

pub(crate) fn holds_pdf(line: &Line) -> bool {
    line.node.states.iter().any(|state| state == STATE)
}

impl Turn<'_> {
    pub(crate) fn mention_pdf_among(&mut self, lines: &[Line]) {
        if lines.iter().any(holds_pdf) {
            self.say_once(IN_FRAME.into());
        }
    }

    pub(crate) fn mention_shown_pdf(&mut self) {
        if self.page.shown.iter().any(holds_pdf) {
            self.say_once(IN_FRAME.into());
        }
    }

    /// Whether any frame of the page holds a PDF.
    pub async fn has_pdf_frame(&self) -> Result<bool> {
        Ok(self.ask_all(collector::shows_pdf()).await?.answers.iter().any(|(_, answer)| answer.found))
    }

    /// Reads the PDF of the tab, or of the frame that is the target.
    pub(crate) async fn read_pdf(&mut self, read: &Read) -> Result<Report> {
        let Some(file) = self.pdf_at(read.target.as_ref()).await? else {
            let hint = if self.has_pdf_frame().await? { IN_FRAME } else { "Leave page out." };
            return Err(Code::InvalidArgument.because("Only a PDF has pages, and this is none.").hint(hint));
        };
        self.read_pdf_file(&file, read).await
    }

    pub async fn read_pdf_file(&mut self, file: &PdfFile, read: &Read) -> Result<Report> {
        self.page.engine.announce("Reading a PDF");
        let location = self.locate().await?;
        let lines = self.lines_of_pdf(file, read.page, read.query.as_deref()).await?;
        self.call.policy.saw(&file.url, &lines.join("\n"));
        Ok(self.page_of(location, lines.into_iter().map(Piece::Text)))
    }

    /// All of its text, for a file or for the reply.
    pub async fn extract_pdf(&mut self, file: &PdfFile) -> Result<String> {
        self.page.engine.announce("Reading a PDF");
        let text = self.lines_of_pdf(file, None, None).await?.join("\n") + "\n";
        self.call.policy.saw(&file.url, &text);
        Ok(text)
    }

    /// Each page's lines under a heading. Secrets are masked before the search, so that no query can probe for one.
    async fn lines_of_pdf(&mut self, file: &PdfFile, page: Option<u32>, query: Option<&str>) -> Result<Vec<String>> {
        let parts = match (&file.content, page) {
            (Content::InViewer(frame), None) => {
                let text = self.text_in_viewer(file, frame).await?;
                self.say("This is a PDF. pillion has no copy of it, so this is the text of the browser's viewer, not by page.");
                vec![("[All pages]".into(), text)]
            }
            _ => self.parts_of_pdf(file.bytes()?, page).await?,
        };
        let mut lines = Vec::new();
        for (heading, part) in parts {
            let part = self.call.mask.apply(&legible(&part));
            let kept = query.map_or_else(|| part.lines().collect(), |query| lines_with(&part, query));
            if query.is_none() || !kept.is_empty() {
                lines.push(heading);
                lines.extend(kept.into_iter().map(String::from));
            }
        }
        if let Some(query) = query.filter(|_| lines.is_empty()) {
            self.say(format!("Nothing matches {}.", brief(query)));
        }
        Ok(lines)
    }

    /// The heading and the text of each page, and of the form's fields.
    async fn parts_of_pdf(&mut self, bytes: &[u8], page: Option<u32>) -> Result<Vec<(String, String)>> {
        let text = self.parse_pdf(bytes, page).await?;
        let pages: Vec<&PageText> = text.pages.iter().filter(|it| page.is_none_or(|page| it.number == page)).collect();
        self.said.extend(words::describe(&text, &pages, page)?);
        let mut parts: Vec<_> =
            pages.iter().map(|page| (format!("[Page {}]", page.number), page.text.clone())).collect();
        if page.is_none() && !text.fields.is_empty() {
            let fields = text.fields.iter().map(|(name, value)| on_one_line(&format!("{name}: {value}")));
            parts.push(("[Form fields]".into(), fields.collect::<Vec<_>>().join("\n")));
        }
        Ok(parts)
    }

    /// The text has at least the wanted page, if the file has it.
    async fn parse_pdf(&mut self, bytes: &[u8], page: Option<u32>) -> Result<Arc<Text>> {
        let mut hasher = DefaultHasher::new();
        bytes.hash(&mut hasher);
        let hash = hasher.finish();
        let has_page = |text: &Text| page.is_none_or(|page| text.pages.iter().any(|it| it.number == page));
        if let Some(last) = self.page.pdf.as_ref().filter(|last| last.hash == hash && has_page(&last.text)) {
            return Ok(last.text.clone());
        }
        let parse = async { pillion_pdf::read(bytes, page).await.map_err(|failure| words::refusal(&failure)) };
        let text = Arc::new(self.in_browser(parse).await?);
        if page.is_none() {
            self.page.pdf = Some(LastPdf { hash, text: text.clone() });
        }
        Ok(text)
    }
}
