//! The child process, in which the library parses the file.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use unpdf::parser::LayoutAnalyzer;
use unpdf::parser::backend::RawBackend;
use unpdf::{Block, ErrorMode, FieldValue, FormField, Page, PageSelection, PageStreamOptions, ParseEvent, PdfParser};

use crate::lines::PrintedLines;
use crate::tidy::tidy;
use crate::{Failure, Gap, MAX_MEMORY_BYTES, MAX_TIME, PageText, Progress, header_in};

const WATCH_INTERVAL: Duration = Duration::from_millis(5);
/// A page that pictures cover this much, and that has no more than a stamp or a page number as text, is a scan.
const SCAN_COVERAGE: f32 = 0.8;
const SCAN_MAX_CHARS: usize = 80;
/// Letters that are drawn as shapes take a fill each.
const OUTLINED_TEXT_FILLS: u32 = 20;

/// Reads a PDF from stdin, and writes its text to stdout.
pub fn serve(only_page: Option<u32>) {
    std::thread::spawn(watch_limits);
    let mut file = Vec::new();
    _ = std::io::stdin().read_to_end(&mut file);
    tell(&parse(&file, only_page).unwrap_or_else(Progress::Failed));
}

/// Only Linux would enforce a limit on memory for us. The limit on time is for a child whose parent has been killed.
fn watch_limits() {
    let start = Instant::now();
    let failure = loop {
        if memory_stats::memory_stats().is_some_and(|used| used.physical_mem > MAX_MEMORY_BYTES) {
            break Failure::TooMuchMemory;
        }
        if start.elapsed() > MAX_TIME {
            break Failure::TooSlow;
        }
        std::thread::sleep(WATCH_INTERVAL);
    };
    tell(&Progress::Failed(failure));
    std::process::exit(1);
}

fn tell(progress: &Progress) {
    let line = serde_json::to_string(progress).unwrap_or_default();
    if writeln!(std::io::stdout().lock(), "{line}").is_err() {
        std::process::exit(1);
    }
}

/// Tells of each page, and returns the last line.
fn parse(file: &[u8], only_page: Option<u32>) -> Result<Progress, Failure> {
    let start = header_in(file).ok_or(Failure::NoPdf)?;
    let parser = PdfParser::from_bytes(&file[start..]).map_err(failure_of)?;
    if parser.page_count() == 0 {
        return Err(Failure::Damaged);
    }
    if only_page.is_some_and(|page| page > parser.page_count()) {
        tell(&Progress::Opened { page_count: parser.page_count(), fields: Vec::new() });
        return Ok(Progress::Done { is_damaged: false });
    }
    // The parser keeps its own copy of this to itself.
    let backend = RawBackend::load_bytes(&file[start..]).map_err(failure_of)?;
    let pages = only_page.map_or(PageSelection::All, |page| PageSelection::Pages(vec![page]));
    let options = PageStreamOptions { pages, error_mode: ErrorMode::Lenient, parallel: false, ..Default::default() };
    let quality = parser.for_each_page(options, |event| {
        match event {
            ParseEvent::DocumentStart { page_count, form_fields, .. } => {
                tell(&Progress::Opened { page_count, fields: form_fields.into_iter().filter_map(filled).collect() })
            }
            ParseEvent::PageParsed(page) => tell(&Progress::Page(text_of(&page, &backend))),
            ParseEvent::PageFailed { page, .. } => {
                tell(&Progress::Page(PageText { number: page, text: String::new(), gap: Some(Gap::Undecoded) }))
            }
            ParseEvent::Progress { .. } | ParseEvent::DocumentEnd { .. } => {}
        }
        ControlFlow::Continue(())
    });
    let quality = quality.map_err(failure_of)?;
    Ok(Progress::Done { is_damaged: quality.pages_incomplete || quality.xref_reconstructed })
}

fn failure_of(error: unpdf::Error) -> Failure {
    match error {
        unpdf::Error::Encrypted | unpdf::Error::InvalidPassword => Failure::Encrypted,
        _ => Failure::Damaged,
    }
}

fn filled(field: FormField) -> Option<(String, String)> {
    let value = match field.value? {
        FieldValue::Text(text) | FieldValue::Choice(text) => text,
        FieldValue::Choices(texts) => texts.join(", "),
        FieldValue::Boolean(is_checked) => if is_checked { "checked" } else { "unchecked" }.into(),
    };
    (!value.trim().is_empty()).then_some((field.name, value))
}

/// The lines of each column, and those that run across all columns, as the heading of a table does.
fn printed_lines(page: u32, backend: &RawBackend) -> PrintedLines {
    let layout = LayoutAnalyzer::new(backend);
    let mut lines = layout.group_spans_into_lines_pub(layout.extract_page_spans(page).unwrap_or_default());
    lines.sort_by(|a, b| a.x.total_cmp(&b.x));
    let mut across: HashMap<i32, String> = HashMap::new();
    for line in &lines {
        *across.entry(line.y.round() as i32).or_default() += &line.text();
    }
    PrintedLines::new(lines.iter().map(|line| line.text()).chain(across.into_values()))
}

fn text_of(page: &Page, backend: &RawBackend) -> PageText {
    let printed = printed_lines(page.number, backend);
    let mut text = String::new();
    for block in &page.elements {
        match block {
            Block::Paragraph(paragraph) => text += &printed.break_up(&paragraph.plain_text()),
            other => other.append_plain_text(&mut text),
        }
        text.push('\n');
    }
    let text = tidy(&text);
    let is_scan =
        page.image_coverage >= SCAN_COVERAGE && page.invisible_text_chars == 0 && text.len() <= SCAN_MAX_CHARS;
    let is_drawn = text.is_empty() && (page.image_op_count > 0 || page.fill_op_count >= OUTLINED_TEXT_FILLS);
    let gap = if page.suppressed_text_runs + page.undecodable_content_streams > 0 || page.undecoded_text_codes > 0 {
        Some(Gap::Undecoded)
    } else {
        (is_scan || is_drawn).then_some(Gap::Picture)
    };
    PageText { number: page.number, text, gap }
}
