//! The text of a PDF, read in a child process.
//!
//! A PDF comes from any site, and a parser may panic on it, overflow its stack or unpack gigabytes. So [`read`] starts our
//! own binary again with the argument [`COMMAND`], and there [`serve`] takes the file on stdin and writes a line of JSON for
//! each page. Whatever ends the child, the pages before are kept.
//!
//! - A [`Text`] is the pages that were read, and a [`Failure`] says why there are none or no more.
//! - [`lines_with`] searches a page.

mod child;
mod lines;
mod parent;
mod search;
mod tidy;

use std::time::Duration;

use serde::{Deserialize, Serialize};

pub use child::serve;
pub use parent::read;
pub use search::lines_with;

/// The hidden subcommand that calls [`serve`].
pub const COMMAND: &str = "read-pdf";

pub const MAX_TIME: Duration = Duration::from_secs(20);
pub const MAX_MEMORY_BYTES: usize = 512 * 1024 * 1024;
pub const MAX_TEXT_BYTES: usize = 8 * 1024 * 1024;

/// Readers allow other bytes before a PDF's header, up to this many.
pub const HEADER_WITHIN: usize = 1024;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Text {
    pub page_count: u32,
    /// The name and the value of each filled field of its form.
    pub fields: Vec<(String, String)>,
    pub pages: Vec<PageText>,
    /// Whether the file had to be repaired, so that pages may be missing.
    pub is_damaged: bool,
    /// Why the reading ended before the last page.
    pub stop: Option<Failure>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct PageText {
    /// From 1.
    pub number: u32,
    pub text: String,
    pub gap: Option<Gap>,
}

/// Why a page may show more than its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Gap {
    /// It is a scan or a drawing, with no text behind it.
    Picture,
    /// Some of its content is damaged, or in a font that does not say which letters it draws.
    Undecoded,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Failure {
    NoPdf,
    Encrypted,
    Damaged,
    TooSlow,
    TooMuchMemory,
    TooMuchText,
    /// The child could not be started, for this reason.
    NoReader(String),
}

/// A line from the child.
#[derive(Serialize, Deserialize)]
enum Progress {
    Opened { page_count: u32, fields: Vec<(String, String)> },
    Page(PageText),
    Done { is_damaged: bool },
    Failed(Failure),
}

/// Where the PDF begins in a file, if it is one.
pub fn header_in(file: &[u8]) -> Option<usize> {
    file.windows(5).take(HEADER_WITHIN).position(|five| five == b"%PDF-")
}
