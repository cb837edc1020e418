//! A page's text, as the collector finds it.

use std::ops::Range;

use pillion_model::{space_out_code, split_words};
use serde::Deserialize;

use crate::totals::Totals;

/// What `extract/blocks.js` gathers. Both lists are in the order of the document.
#[derive(Default, Deserialize)]
pub struct PageText {
    pub title: String,
    pub containers: Vec<Container>,
    pub blocks: Vec<Block>,
}

#[derive(Default, Deserialize)]
pub struct Container {
    pub parent: Option<usize>,
    pub start: usize,
    pub end: usize,
    pub tag: String,
    pub role: String,
    pub id: String,
    pub classes: String,
    /// Whether it is a landmark that stands around the content.
    pub beside: bool,
    /// Whether it stays in place as the page scrolls.
    pub pinned: bool,
    /// Whether it is the modal dialog in front of the page.
    pub modal: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Block {
    pub container: usize,
    /// Only its start.
    pub text: String,
    pub length: usize,
    pub in_links: usize,
    pub in_controls: usize,
}

impl Container {
    pub(crate) fn blocks(&self) -> Range<usize> {
        self.start..self.end
    }

    /// The words of its id and classes. A class such as `has-sidebar` or `md:flex` does not say what an element is.
    pub(crate) fn words(&self) -> Vec<String> {
        let is_name = |name: &&str| {
            let prefix = name.split_once('-').map_or("", |(prefix, _)| prefix);
            !matches!(prefix, "has" | "no" | "with" | "is" | "tag" | "category") && !name.contains([':', '['])
        };
        let mut words = Vec::new();
        for name in self.classes.split_whitespace().chain([self.id.as_str()]).filter(is_name) {
            words.extend(split_words(&space_out_code(name, true)).map(str::to_lowercase));
        }
        words
    }
}

/// A block's tag, its classes and its parent's classes. Blocks with the same are built alike, as the posts of a thread are.
pub(crate) type Build<'a> = (&'a str, &'a str, &'a str);

impl PageText {
    pub(crate) fn build_of(&self, block: &Block) -> Build<'_> {
        let container = &self.containers[block.container];
        (&container.tag, &container.classes, container.parent.map_or("", |parent| &self.containers[parent].classes))
    }

    pub(crate) fn totals(&self, count: impl Fn(&Block) -> usize) -> Totals {
        Totals::of(self.blocks.iter().map(|block| count(block) as f64))
    }
}
