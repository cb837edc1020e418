//! The tools that look at a page.

use pillion_model::Result;
use pillion_page::{Filter, Framing, Picture, Read, Report, Turn};
use schemars::JsonSchema;
use serde::Deserialize;

use super::actions::words;
use super::arguments::{TargetArg, at_most, invalid};
use super::{Nature, Tool, Work};

pub enum Look {
    Read(Read),
    Screenshot(Framing, bool),
}

impl Look {
    pub async fn perform(self, turn: &mut Turn<'_>) -> Result<(Report, Option<Picture>)> {
        match self {
            Self::Read(read) => Ok((turn.read(read).await?, None)),
            Self::Screenshot(framing, labels) => {
                turn.screenshot(&framing, labels).await.map(|(report, picture)| (report, Some(picture)))
            }
        }
    }
}

words!(Part => Filter { Viewport => Self::Viewport, All => Self::All, Interactive => Self::Interactive, Text => Self::Text, });

/// Read the page as an outline with refs. Actions return their own changes, so no read is needed after them.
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
}

impl Tool for ReadPage {
    const NAME: &str = "browser_read_page";
    const TITLE: &str = "Read the page";
    const NATURE: Nature = Nature::Looks;

    fn into_work(self) -> Result<Work> {
        let given = |text: Option<String>| text.filter(|text| !text.trim().is_empty());
        Ok(Work::Look(Look::Read(Read {
            filter: self.filter.map(Into::into),
            target: TargetArg::optional(self.target)?,
            query: given(self.query).map(|query| at_most("query", query, 2_000)).transpose()?,
            cursor: given(self.cursor),
        })))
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
    const NAME: &str = "browser_screenshot";
    const TITLE: &str = "Take a screenshot";
    const NATURE: Nature = Nature::Looks;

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
