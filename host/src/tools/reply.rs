//! The text of a reply. What comes from a page is quoted, and stands between marks that the page cannot know.

use pillion_model::Error;
use pillion_model::text::{quote, shorten};
use pillion_page::engine::Location;
use pillion_page::{Picture, Report};

#[derive(Debug, Default)]
pub struct Reply {
    pub lines: Vec<String>,
    pub picture: Option<Picture>,
}

pub fn between_marks(content: Vec<String>) -> Vec<String> {
    if content.is_empty() {
        return content;
    }
    let mark = &uuid::Uuid::new_v4().simple().to_string()[..6];
    [format!("<page {mark}>")].into_iter().chain(content).chain([format!("</page {mark}>")]).collect()
}

pub fn tab_line(id: &str, Location { title, url }: &Location) -> String {
    // Only a URL of the browser's own can hold white space.
    format!("tab {id} {} {}", quote(&shorten(title, 200)), shorten(url, 500).replace(char::is_whitespace, "%20"))
}

impl Reply {
    pub fn say(sentence: impl Into<String>) -> Self {
        Self { lines: vec![sentence.into()], picture: None }
    }

    pub fn of(tab: &str, report: Report, picture: Option<Picture>) -> Self {
        let header = format!("{} observation o{}", tab_line(tab, &report.location), report.observation);
        Self {
            lines: [header]
                .into_iter()
                .chain(report.said)
                .chain(between_marks(report.content))
                .chain(report.more)
                .collect(),
            picture,
        }
    }
}

pub fn render_error(error: Error) -> Reply {
    Reply { lines: [error.to_string()].into_iter().chain(between_marks(error.listing)).collect(), picture: None }
}
