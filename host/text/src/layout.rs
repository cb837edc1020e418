//! Where on the page the main text is. The *core* is the smallest container with most of the prose that bears no sign.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use pillion_model::split_words;

use crate::judged::{Judged, judge};
use crate::totals::Totals;
use crate::{Container, PageText};

pub(crate) struct Layout<'a> {
    pub blocks: Vec<Judged<'a>>,
    pub title: Option<usize>,
    pub mass: Totals,
    pub core: Range<usize>,
    pub wide_core: Range<usize>,
    /// For each block, how much of the text with no sign is in blocks that are built like it, from 0 to 1.
    pub likeness: Vec<f64>,
}

impl<'a> Layout<'a> {
    pub(crate) fn of(page: &'a PageText) -> Self {
        let title = title_block(page);
        let blocks = judge(page, title);
        let mass = Totals::of(blocks.iter().map(Judged::mass));
        let (core, wide_core) = (core(page, &mass, 0.55), core(page, &mass, 0.8));
        let likeness = likeness(page, &blocks);
        Self { blocks, title, mass, core, wide_core, likeness }
    }
}

/// The heading that is most like the document's title.
fn title_block(page: &PageText) -> Option<usize> {
    let words_of = |text: &str| -> HashSet<_> { split_words(text).map(str::to_lowercase).collect() };
    let title = words_of(&page.title);
    let mut best = (None, 0.29);
    for (at, block) in page.blocks.iter().enumerate() {
        let bonus = match page.containers[block.container].tag.as_str() {
            "h1" => 0.3,
            "h2" => 0.0,
            _ => continue,
        };
        let words = words_of(&block.text);
        let likeness = words.intersection(&title).count() as f64 / (words.union(&title).count() + 1) as f64;
        if likeness + bonus > best.1 {
            best = (Some(at), likeness + bonus);
        }
    }
    best.0
}

/// The blocks of the smallest container that has this share of the mass.
fn core(page: &PageText, mass: &Totals, share: f64) -> Range<usize> {
    let mut ranges = page.containers.iter().map(Container::blocks);
    let core = ranges.rfind(|range| range.len() > 1 && mass.within(range.clone()) > share * (mass.all() + 1.0));
    core.unwrap_or(0..page.blocks.len())
}

fn likeness(page: &PageText, blocks: &[Judged]) -> Vec<f64> {
    let mut lengths = HashMap::new();
    let mut all = 1.0;
    for judged in blocks {
        let length = judged.block.length as f64 * (1.0 - judged.doubt());
        *lengths.entry(page.build_of(judged.block)).or_insert(0.0) += length;
        all += length;
    }
    blocks.iter().map(|judged| (lengths[&page.build_of(judged.block)] / all).sqrt()).collect()
}
