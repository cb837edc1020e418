//! The tools that look at a page.

use pillion_model::{Result, brief};
use pillion_page::{Filter, Framing, Log, LogFilter, PdfFile, Picture, Read, Report, Turn};
use pillion_session::Session;
use schemars::JsonSchema;
use serde::Deserialize;

use super::actions::words;
use super::arguments::{TargetArg, at_most, invalid};
use super::{SessionCommand, Tool, Work, save_as};

pub enum Look {
    Read(Read),
    /// With the path or the name that the agent gave.
    ReadDownload(String, Read),
    Screenshot(Framing, bool),
    Logs(Log, LogFilter),
    /// By its number in the log.
    Request(usize),
    /// With the file's name.
    SaveHar(String, LogFilter),
}

impl Look {
    pub async fn perform(self, session: &Session, turn: &mut Turn<'_>) -> Result<(Report, Option<Picture>)> {
        turn.catch_up().await;
        turn.mention_held_writes();
        match self {
            Self::Read(read) => Ok((turn.read(read).await?, None)),
            Self::ReadDownload(name, read) => {
                let file = PdfFile::downloaded(&session.downloaded_pdf(&name)?)?;
                turn.say(format!("Read from the download {}, and not from the tab.", brief(&name)));
                Ok((turn.read_pdf_file(&file, &read).await?, None))
            }
            Self::Logs(log, filter) => Ok((turn.logs(log, &filter).await?, None)),
            Self::Request(number) => Ok((turn.show_request(number).await?, None)),
            Self::SaveHar(name, filter) => {
                let folder = &session.settings().download_dir;
                let (name, har) = (save_as::plain_name(&name, folder)?, turn.har(&filter).await?);
                save_as::save(turn, folder, &name, ".har", har.as_bytes())?;
                Ok((turn.blind_report().await?, None))
            }
            Self::Screenshot(framing, labels) => {
                turn.screenshot(&framing, labels).await.map(|(report, picture)| (report, Some(picture)))
            }
        }
    }
}

fn phrase(name: &str, text: Option<String>) -> Result<Option<String>> {
    text.filter(|text| !text.trim().is_empty()).map(|text| at_most(name, text, 2_000)).transpose()
}

words!(Part => Filter { Viewport => Self::Viewport, All => Self::All, Interactive => Self::Interactive, Text => Self::Text, });

/// Read the page as an outline with refs. Not needed after an action, which returns its changes.
#[derive(Deserialize, JsonSchema)]
pub struct ReadPage {
    /// Default viewport. The others cover the whole page
    filter: Option<Part>,
    /// Read only this element
    target: Option<TargetArg>,
    /// Keep only what contains this text
    query: Option<String>,
    /// Go on from a reply that was cut
    cursor: Option<String>,
    /// Of a PDF
    page: Option<u32>,
    /// A downloaded PDF's path
    download: Option<String>,
}

impl Tool for ReadPage {
    fn into_work(self) -> Result<Work> {
        if self.page == Some(0) {
            return Err(invalid("page counts from 1."));
        }
        let read = Read {
            filter: self.filter.map(Into::into),
            target: TargetArg::optional(self.target)?,
            query: phrase("query", self.query)?,
            cursor: phrase("cursor", self.cursor)?,
            page: self.page,
        };
        // A cursor goes on with whatever was read last.
        match phrase("download", self.download)?.filter(|_| read.cursor.is_none()) {
            Some(_) if read.target.is_some() => Err(invalid("Give either target or download.")),
            Some(name) => Ok(Work::Look(Look::ReadDownload(name, read))),
            None => Ok(Work::Look(Look::Read(read))),
        }
    }
}

/// Take a picture of the viewport, an element or the whole page. Reading is cheaper, unless looks matter.
#[derive(Deserialize, JsonSchema)]
pub struct Screenshot {
    target: Option<TargetArg>,
    full_page: Option<bool>,
    /// Draw each control's ref on it
    labels: Option<bool>,
}

impl Tool for Screenshot {
    fn into_work(self) -> Result<Work> {
        let framing = match (TargetArg::optional(self.target)?, self.full_page.unwrap_or(false)) {
            (None, false) => Framing::Viewport,
            (None, true) => Framing::Page,
            (Some(target), false) => Framing::Element(target),
            (Some(_), true) => return Err(invalid("Give either target or full_page.")),
        };
        Ok(Work::Look(Look::Screenshot(framing, self.labels.unwrap_or(false))))
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum LogKind {
    Console,
    Network,
    Downloads,
    Flow,
}

/// List a tab's console or requests, or your downloads. flow gives your actions as a file for `pillion batch`, from the last URL
/// that contains query.
#[derive(Deserialize, JsonSchema)]
pub struct Logs {
    /// Default console
    kind: Option<LogKind>,
    query: Option<String>,
    this_page: Option<bool>,
    /// Such as r12: its headers and bodies
    request: Option<String>,
    /// A HAR's file name
    save_as: Option<String>,
}

fn request_number(id: &str) -> Result<usize> {
    let number = id.trim().trim_matches(['[', ']']).trim_start_matches(['r', 'R']).parse();
    number.map_err(|_| {
        invalid(format!("request must be an id such as r12, not {}.", brief(id))).hint("List them with kind network.")
    })
}

impl Tool for Logs {
    fn into_work(self) -> Result<Work> {
        let filter = LogFilter { query: phrase("query", self.query)?, this_page: self.this_page.unwrap_or(false) };
        Ok(match (self.kind, phrase("request", self.request)?, phrase("save_as", self.save_as)?) {
            (None | Some(LogKind::Console), None, None) => Work::Look(Look::Logs(Log::Console, filter)),
            (Some(LogKind::Network), None, None) => Work::Look(Look::Logs(Log::Network, filter)),
            (Some(LogKind::Downloads), None, None) => Work::Session(SessionCommand::ListDownloads(filter.query)),
            (Some(LogKind::Flow), None, None) => Work::Session(SessionCommand::ExportFlow(filter.query)),
            (None | Some(LogKind::Network), Some(id), None) => Work::Look(Look::Request(request_number(&id)?)),
            (None | Some(LogKind::Network), None, Some(name)) => Work::Look(Look::SaveHar(name.trim().into(), filter)),
            _ => return Err(invalid("request and save_as go with kind network, and not together.")),
        })
    }
}
