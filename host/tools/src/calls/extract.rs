//! `browser_extract`.

use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use pillion_model::{Code, Result, Target, shorten};
use pillion_page::{PdfFile, Turn};
use schemars::JsonSchema;
use serde::Deserialize;

use super::arguments::{TargetArg, invalid, trimmed};
use super::{Action, Tool, Work, save_as};

const PDF_IN_FRAME: &str = "A frame holds a PDF: name it as the target to get its text or its file.";

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Format {
    Json,
    Csv,
    Markdown,
    Pdf,
}

impl Format {
    fn extension(self) -> &'static str {
        match self {
            Self::Json => ".json",
            Self::Csv => ".csv",
            Self::Markdown => ".md",
            Self::Pdf => ".pdf",
        }
    }

    fn of(name: &str) -> Option<Self> {
        let name = name.to_lowercase();
        [Self::Json, Self::Csv, Self::Markdown, Self::Pdf].into_iter().find(|format| name.ends_with(format.extension()))
    }
}

/// Get a table, grid or repeated list whole, as json or csv, scrolling it to its end; an article as markdown; or the
/// page as a pdf file.
#[derive(Deserialize, JsonSchema)]
pub struct Extract {
    /// Default: the largest table or list, or the main article
    target: Option<TargetArg>,
    /// Default json
    format: Option<Format>,
    /// A file name, to save it in download_dir instead
    save_as: Option<String>,
}

pub struct Extraction {
    pub target: Option<Target>,
    format: Format,
    save_as: Option<String>,
    folder: PathBuf,
}

impl Tool for Extract {
    fn into_work(self) -> Result<Work> {
        let save_as = trimmed("save_as", self.save_as, 1_000)?;
        let implied = save_as.as_deref().and_then(Format::of);
        let format = self.format.or(implied).unwrap_or(Format::Json);
        if implied.is_some_and(|implied| implied != format) {
            return Err(
                invalid(format!("save_as must end in {} for this format.", format.extension())).hint("Change one.")
            );
        }
        let target = TargetArg::optional(self.target)?;
        Ok(Work::Act(Action::Extract(Extraction { target, format, save_as, folder: PathBuf::new() })))
    }
}

impl Extraction {
    /// Sets where files go, and refuses a `save_as` that names another place.
    pub fn save_in(&mut self, folder: &Path) -> Result<()> {
        self.folder = folder.into();
        self.save_as = self.save_as.as_deref().map(|wanted| save_as::plain_name(wanted, folder)).transpose()?;
        Ok(())
    }

    pub async fn perform(&self, turn: &mut Turn<'_>) -> Result<()> {
        let target = self.target.as_ref();
        if let Some(file) = turn.pdf_at(target).await? {
            return self.perform_on_pdf(turn, &file).await;
        }
        match self.perform_on_page(turn).await {
            Err(error) if error.code == Code::TargetNotFound && turn.has_pdf_frame().await? => {
                Err(error.and(PDF_IN_FRAME))
            }
            outcome => outcome,
        }
    }

    async fn perform_on_pdf(&self, turn: &mut Turn<'_>, file: &PdfFile) -> Result<()> {
        match (self.format, &self.save_as) {
            (Format::Pdf, name) => {
                self.save(turn, name.as_deref().unwrap_or("document"), file.bytes()?)?;
                turn.say("That is the PDF's original file.");
                Ok(())
            }
            (Format::Markdown, Some(name)) => {
                let text = turn.extract_pdf(file).await?;
                self.save(turn, name, text.as_bytes())
            }
            (Format::Json | Format::Csv, Some(_)) => Err(invalid("A PDF has no rows to save.")
                .hint("End save_as in .pdf for the original file, or in .md for its text.")),
            (_, None) => {
                let text = turn.extract_pdf(file).await?;
                turn.show(&text);
                Ok(())
            }
        }
    }

    async fn perform_on_page(&self, turn: &mut Turn<'_>) -> Result<()> {
        let target = self.target.as_ref();
        let text = match self.format {
            Format::Json => turn.extract_rows(target).await?.json(),
            Format::Csv => turn.extract_rows(target).await?.csv(),
            Format::Markdown => turn.extract_markdown(target).await?,
            Format::Pdf if target.is_some() => {
                return Err(
                    invalid("A print is of the whole page, and the target holds no PDF.").hint("Leave target out.")
                );
            }
            Format::Pdf => {
                if turn.has_pdf_frame().await? {
                    turn.say(format!("This is a print of the page. {PDF_IN_FRAME}"));
                }
                let (title, base64) = turn.print().await?;
                let pdf = BASE64_STANDARD.decode(base64).ok().filter(|pdf| !pdf.is_empty());
                let pdf = pdf
                    .ok_or_else(|| Code::Unsupported.because("The browser gave no PDF.").hint("Take a screenshot."))?;
                let title = if title.trim().is_empty() { "page".into() } else { shorten(&title, 80) };
                return self.save(turn, self.save_as.as_ref().unwrap_or(&title), &pdf);
            }
        };
        match &self.save_as {
            Some(name) => self.save(turn, name, text.as_bytes()),
            None => {
                turn.show(&text);
                Ok(())
            }
        }
    }

    fn save(&self, turn: &mut Turn<'_>, name: &str, content: &[u8]) -> Result<()> {
        save_as::save(turn, &self.folder, name, self.format.extension(), content)
    }
}
