//! A page's main text, or all the text of one element, as Markdown.

use pillion_model::{Code, Error, Result, Target, legible};
use pillion_text::{Choice, Extent};
use serde::Deserialize;

use crate::{Frame, Turn, collector};

/// The collector puts this around what is struck out.
const STRUCK: char = '\u{FDD0}';

#[derive(Deserialize)]
pub(crate) struct Article {
    html: String,
    frames: usize,
    /// Grids that hold only some of their rows.
    grids: usize,
    /// Editors, which may draw only some of their lines.
    editors: usize,
    /// Blocks of text that may fade in later.
    transparent: usize,
    /// Closed `details` elements.
    folded: usize,
    /// Those that a page which is given whole has too many of.
    #[serde(default)]
    photos: usize,
}

fn page_changed() -> Error {
    Code::StaleRef.because("The page changed just now.").hint("Read it, and try again.")
}

/// What the reply says of the part of the page that was chosen.
fn describe(choice: &Choice) -> String {
    let percent = choice.percent_left_out;
    let part = match choice.extent {
        Extent::Dialog => "the page's dialog element".into(),
        Extent::Whole if percent == 0 => return "Extracted the text.".into(),
        Extent::Whole => "the text without the menus and margins around it".into(),
        Extent::MainText if percent == 0 => "the text without its pictures".into(),
        Extent::MainText => format!("the main text, without pictures and {percent}% of the page's text"),
    };
    let dialog = if choice.skips_dialog { " An open dialog is left out." } else { "" };
    format!("Extracted {part}.{dialog} The target css=body gives all of it.")
}

/// Takes out the padding that makes each cell of a table as wide as the widest in its column.
fn without_padding(markdown: &str) -> String {
    let mut lines = Vec::new();
    let mut fence = None;
    for line in markdown.lines() {
        let ticks = line.len() - line.trim_start_matches('`').len();
        if fence.is_none() && ticks >= 3 {
            fence = Some(&line[..ticks]);
        } else if fence == Some(line) {
            fence = None;
        }
        if fence.is_some() || !line.starts_with("| ") {
            lines.push(line.to_owned());
            continue;
        }
        let is_rule = line.contains('-') && line.chars().all(|c| matches!(c, '|' | '-' | ' '));
        let words = line.split(' ').filter(|word| !word.is_empty());
        let words: Vec<_> = words.map(|word| if is_rule && word.len() > 3 { &word[..3] } else { word }).collect();
        lines.push(words.join(" "));
    }
    lines.join("\n")
}

impl Turn<'_> {
    /// The target, or else the page's main text, as Markdown.
    pub async fn extract_markdown(&mut self, target: Option<&Target>) -> Result<String> {
        self.page.engine.announce("Extracting the text");
        let (frame, element) = match target {
            Some(target) => self.scope_of(target).await?,
            None => (Frame::top(), None),
        };
        let (article, summary) = match element {
            Some(element) => (self.ask_about(&frame, collector::article(element)).await?, "Extracted the text.".into()),
            None => {
                let choice = self.ask_about(&frame, collector::page_blocks()).await?.ok_or_else(page_changed)?.choose();
                let chosen = collector::chosen_article(choice.extent, &choice.kept);
                (self.ask_about(&frame, chosen).await?, describe(&choice))
            }
        };
        let article = article.ok_or_else(page_changed)?;
        let markdown = htmd::convert(&article.html).map_err(|why| {
            Code::Unsupported
                .because(format!("This page cannot be made Markdown ({why})."))
                .hint("Read it with filter text.")
        })?;
        let markdown = self.call.mask.apply(&legible(&markdown.replace(STRUCK, "~~")));
        self.say(if markdown.trim().is_empty() { "No text shows there.".into() } else { summary });
        self.mention_omissions(&article);
        Ok(without_padding(&markdown) + "\n")
    }

    fn mention_omissions(&mut self, &Article { frames, grids, editors, transparent, folded, photos, .. }: &Article) {
        if transparent > 0 {
            self.say(format!(
                "It has {transparent} transparent blocks of text, which are left out. They may show once they are scrolled to."
            ));
        }
        if folded > 0 {
            self.say(format!("It has {folded} closed sections, whose text shows once they are clicked."));
        }
        if photos > 0 {
            self.say(format!("It has {photos} pictures, which are left out. The target css=body gives them."));
        }
        if frames > 0 {
            self.say(format!("It has {frames} frames, which are left out. Name one as the target."));
        }
        if grids > 0 {
            self.say("It has a grid that shows only some of its rows. The formats json and csv give all.");
        }
        if editors > 0 {
            self.say("It has an editor. Of a long text, an editor may hold only the lines that are in view.");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::without_padding;

    #[test]
    fn tables_lose_their_padding_and_code_keeps_its_own() {
        let cases = [
            ("| Tree   | Age |\n| ------ | --- |\n| -      | 9   |", "| Tree | Age |\n| --- | --- |\n| - | 9 |"),
            ("```sql\n| a    |\n```\n| b    |", "```sql\n| a    |\n```\n| b |"),
            ("````\n```\n| a    |\n````", "````\n```\n| a    |\n````"),
            ("One  \ntwo", "One  \ntwo"),
        ];
        for (markdown, expected) in cases {
            assert_eq!(without_padding(markdown), expected);
        }
    }
}
