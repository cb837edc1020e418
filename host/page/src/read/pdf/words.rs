//! What a reply says of a PDF, above all of what its text lacks.

use pillion_model::{Code, Error, Result};
use pillion_pdf::{Failure, Gap, MAX_MEMORY_BYTES, MAX_TEXT_BYTES, MAX_TIME, PageText, Text};

const SEE_IT: &str = "A screenshot shows it, if it is open in a tab.";
const MAX_LISTED_PAGES: usize = 10;

/// The end of a sentence.
fn reason(failure: &Failure) -> String {
    match failure {
        Failure::NoPdf => "the file is no PDF, or its start is damaged".into(),
        Failure::Encrypted => "it is encrypted, and needs a password".into(),
        Failure::Damaged => "it is damaged".into(),
        Failure::TooSlow => format!("it takes longer than the limit of {} s", MAX_TIME.as_secs()),
        Failure::TooMuchMemory => format!("it needs more memory than the limit of {} MB", MAX_MEMORY_BYTES >> 20),
        Failure::TooMuchText => format!("it has more text than the limit of {} MB", MAX_TEXT_BYTES >> 20),
        Failure::NoReader(why) => format!("pillion could not start its reader ({why})"),
    }
}

pub fn refusal(failure: &Failure) -> Error {
    let (code, hint) = match failure {
        Failure::Encrypted => (Code::Unsupported, "Ask the user to open it, or for a copy with no password."),
        Failure::NoPdf | Failure::Damaged => (Code::Unsupported, "Ask the user for another copy."),
        Failure::NoReader(_) => (Code::Unsupported, SEE_IT),
        Failure::TooSlow | Failure::TooMuchMemory | Failure::TooMuchText => {
            (Code::TooLarge, "Try another page alone, with page, or ask the user to open it.")
        }
    };
    code.because(format!("The PDF cannot be read: {}.", reason(failure))).hint(hint)
}

/// Such as "pages 2, 5", of those with this gap.
fn pages_with(gap: Gap, pages: &[&PageText]) -> Option<String> {
    let numbers: Vec<_> = pages.iter().filter(|page| page.gap == Some(gap)).map(|it| it.number.to_string()).collect();
    match numbers.len() {
        0 => None,
        1 => Some(format!("page {}", numbers[0])),
        2..=MAX_LISTED_PAGES => Some(format!("pages {}", numbers.join(", "))),
        count => {
            Some(format!("pages {} and {} more", numbers[..MAX_LISTED_PAGES].join(", "), count - MAX_LISTED_PAGES))
        }
    }
}

/// The sentences that go with `pages`: all that were read of `text`, or the one that is `wanted`.
pub fn describe(text: &Text, pages: &[&PageText], wanted: Option<u32>) -> Result<Vec<String>> {
    let count = text.page_count;
    let size = if count == 1 { "1 page".into() } else { format!("{count} pages") };
    if let Some(wanted) = wanted.filter(|&wanted| wanted > count) {
        return Err(Code::InvalidArgument.because(format!("The PDF has {size}, so there is no page {wanted}.")));
    }
    let is_empty = pages.iter().all(|page| page.text.is_empty()) && text.fields.is_empty();
    if is_empty && text.is_damaged {
        return Err(refusal(&Failure::Damaged));
    }
    let mut said = vec![format!("This is a PDF of {size}.")];
    let (pictures, undecoded) = (pages_with(Gap::Picture, pages), pages_with(Gap::Undecoded, pages));
    if is_empty && pictures.is_none() && undecoded.is_none() {
        said.push("No text was found.".into());
    }
    if let Some(pages) = pictures {
        said.push(format!(
            "There is a scan or a picture with no text layer on {pages}, and pillion does no OCR. {SEE_IT}"
        ));
    }
    if let Some(pages) = undecoded {
        said.push(format!("Text is missing on {pages}: it is damaged, or its font cannot be decoded. {SEE_IT}"));
    }
    if text.is_damaged {
        said.push("The file is damaged. This is what could be recovered, and parts may be missing.".into());
    }
    if let (Some(stop), Some(last), None) = (&text.stop, text.pages.last(), wanted) {
        said.push(format!(
            "Reading stopped after page {}, since {}. Try a later page alone, with page.",
            last.number,
            reason(stop)
        ));
    }
    Ok(said)
}
