//! The text of a reply. What comes from a page is quoted, and stands between marks that the page cannot know.

use pillion_model::{Error, hide_in_address, hide_in_prose, hide_in_title, legible, quote, shorten};
use pillion_page::{Location, Picture, Report};

use crate::forms::FormAnswer;

#[derive(Default)]
pub struct Reply {
    pub lines: Vec<String>,
    pub picture: Option<Picture>,
    /// With this, the reply is JSON, and its lines are notes in that.
    pub answer: Option<FormAnswer>,
}

pub fn between_marks(content: Vec<String>) -> Vec<String> {
    if content.is_empty() {
        return content;
    }
    let mark = &uuid::Uuid::new_v4().simple().to_string()[..6];
    [format!("<page {mark}>")].into_iter().chain(content).chain([format!("</page {mark}>")]).collect()
}

/// The title and the address, as a reply shows them.
fn shown(Location { title, url }: &Location) -> (String, String) {
    (shorten(&hide_in_title(title, url), 200), shorten(&hide_in_address(url), 500))
}

pub fn tab_line(id: &str, location: &Location) -> String {
    let (title, url) = shown(location);
    // Only a URL of the browser's own can hold white space.
    format!("tab {id} {} {}", quote(&title), url.replace(char::is_whitespace, "%20"))
}

impl Reply {
    pub fn say(sentence: impl Into<String>) -> Self {
        Self { lines: vec![sentence.into()], ..Self::default() }
    }

    pub fn of(tab: &str, report: Report, picture: Option<Picture>) -> Self {
        let header = format!("{} observation o{}", tab_line(tab, &report.location), report.observation);
        let lines = [header].into_iter().chain(report.said).chain(between_marks(report.content)).chain(report.more);
        Self { lines: lines.collect(), picture, answer: None }
    }

    pub fn of_form(tab: &str, report: Report, mut answer: FormAnswer) -> Self {
        let Report { location, observation, said, content, more, .. } = report;
        let (title, url) = shown(&location);
        answer.lead_with(
            serde_json::json!({ "tab": tab, "title": legible(&title), "url": url, "observation": format!("o{observation}") }),
        );
        answer.add("page", content);
        Self { lines: said.into_iter().chain(more).collect(), picture: None, answer: Some(answer) }
    }

    pub fn text(&mut self, max_bytes: usize) -> String {
        let Some(mut answer) = self.answer.take() else { return self.lines.join("\n") };
        self.lines.dedup();
        answer.add("notes", std::mem::take(&mut self.lines));
        answer.into_text(max_bytes)
    }
}

pub fn render_error(error: Error) -> Reply {
    let message = hide_in_prose(&error.to_string());
    Reply { lines: [message].into_iter().chain(between_marks(error.listing)).collect(), ..Reply::default() }
}
