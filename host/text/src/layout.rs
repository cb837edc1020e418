//! Where on the page the main text is. The *core* is the smallest container with most of the prose that bears no sign.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use pillion_model::split_words;

use crate::judged::{Judged, accept_comments, judge};
use crate::signs::Sign;
use crate::totals::Totals;
use crate::{Container, PageText};

/// What the class of a post's text may say.
const POSTS: [&str; 3] = ["post", "message", "comment"];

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
        let mut blocks = judge(page, title);
        let mut mass = Totals::of(blocks.iter().map(Judged::mass));
        let cores = [0.55, 0.8].map(|share| core(page, &mass, share));
        let replies = cores[0].map(|first_post| replies_to(page, first_post, &blocks)).unwrap_or_default();
        for reply in &replies {
            blocks[reply.blocks()].iter_mut().for_each(|block| block.is_reply = true);
        }
        if replies.iter().any(|reply| blocks[reply.start].place.signs.of(Sign::Comment) > 0.0) {
            accept_comments(&mut blocks);
            mass = Totals::of(blocks.iter().map(Judged::mass));
        }
        let [core, wide_core] = cores.map(|core| core.map_or(0..page.blocks.len(), Container::blocks));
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

/// The smallest container that has this share of the mass.
fn core<'a>(page: &'a PageText, mass: &Totals, share: f64) -> Option<&'a Container> {
    page.containers.iter().rfind(|at| at.blocks().len() > 1 && mass.within(at.blocks()) > share * (mass.all() + 1.0))
}

/// A thread's long first post is a core all by itself. Its replies are built like it, as an article's comments are not.
fn replies_to<'a>(page: &'a PageText, first_post: &Container, blocks: &[Judged]) -> Vec<&'a Container> {
    let mut replies = Vec::new();
    if !first_post.words().iter().any(|word| POSTS.contains(&word.as_str())) {
        return replies;
    }
    let classes: HashSet<_> = first_post.classes.split_whitespace().collect();
    let is_alike = |other: &&Container| {
        let others: HashSet<_> = other.classes.split_whitespace().collect();
        other.tag == first_post.tag && 10 * classes.intersection(&others).count() > 7 * classes.union(&others).count()
    };
    // The teasers of a blog's other posts are built alike too.
    let is_said = |block: &Judged| {
        let has_sign = block.place.signs.strongest_but(&[Sign::Comment]) > 0.0;
        block.prose > 0.0 && block.is_in_main_part() && !has_sign
    };
    let mut done = first_post.end;
    for post in page.containers.iter().filter(is_alike) {
        if post.start >= done && blocks[post.blocks()].iter().any(is_said) {
            done = post.end;
            replies.push(post);
        }
    }
    replies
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
