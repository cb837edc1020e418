//! What the rest of the page says of each block.

use std::collections::HashSet;

use crate::signs::{Sign, Signs};
use crate::totals::Totals;
use crate::{Block, Container, PageText};

/// Lengths are in characters, without spaces. Up to this one, a block is a label and no prose.
const LABEL_LENGTH: usize = 30;
/// Comments that follow less prose than this are a forum's thread.
const LEAST_ARTICLE_PROSE: f64 = 500.0;

/// What the containers around a block say of it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    pub signs: Signs,
    pub is_beside: bool,
    pub is_outside_main: bool,
    pub is_in_item: bool,
    /// In a form, a grid, an editor or the like.
    pub is_in_widget: bool,
}

/// A block, with what is known of it from the rest of the page.
pub(crate) struct Judged<'a> {
    pub block: &'a Block,
    pub container: &'a Container,
    pub place: Place,
    /// Whether an earlier block has the same text.
    pub is_repeat: bool,
    /// Whether it is in a later post of a thread whose first post is the core. It then counts as a part of the core.
    pub is_reply: bool,
    pub prose: f64,
}

impl Judged<'_> {
    pub(crate) fn share(&self, part: usize) -> f64 {
        part as f64 / self.block.length.max(1) as f64
    }

    pub(crate) fn is_in_main_part(&self) -> bool {
        !self.place.is_beside && !self.place.is_outside_main
    }

    /// How far it is from text that counts towards the core, from 0 to 1.
    pub(crate) fn doubt(&self) -> f64 {
        if self.place.is_outside_main { 1.0 } else { self.place.signs.strongest_but(&[Sign::Byline, Sign::Carousel]) }
    }

    /// What it counts towards the core. Labels count a little, so that a list of links has a core too.
    pub(crate) fn mass(&self) -> f64 {
        if self.is_repeat { 0.0 } else { (1.0 - self.doubt()) * (0.9 * self.prose + 0.1 * self.block.length as f64) }
    }

    /// Whether it belongs to the text, if what stands around it does: a price, a post's author, a linked title.
    pub(crate) fn fills_gap(&self) -> bool {
        let has_sign = self.place.is_outside_main || self.place.signs.strongest_but(&[Sign::Byline]) > 0.3;
        !has_sign && self.share(self.block.in_controls) < 0.5
    }
}

pub(crate) fn judge(page: &PageText, title: Option<usize>) -> Vec<Judged<'_>> {
    let mut seen = HashSet::new();
    let mut blocks = Vec::new();
    for block in &page.blocks {
        let is_repeat = !seen.insert((&block.text, block.length));
        let prose = block.length.saturating_sub(block.in_links + block.in_controls + LABEL_LENGTH);
        let prose = if is_repeat { 0.0 } else { prose as f64 };
        let container = &page.containers[block.container];
        blocks.push(Judged { block, container, place: Place::default(), is_repeat, is_reply: false, prose });
    }
    let places = places(page, &Totals::of(blocks.iter().map(|block| block.prose)));
    for judged in &mut blocks {
        judged.place = places[judged.block.container];
    }
    accept_thread(&mut blocks, title);
    blocks
}

/// The place of each container.
fn places(page: &PageText, prose: &Totals) -> Vec<Place> {
    let has_main = page.containers.iter().any(|at| at.role == "main" && !at.blocks().is_empty());
    let (lengths, controls) = (page.totals(|block| block.length), page.totals(|block| block.in_controls));
    let mut places: Vec<Place> = Vec::new();
    for container in &page.containers {
        let top = Place { is_outside_main: has_main, ..Place::default() };
        let mut place = container.parent.map_or(top, |parent| places[parent]);
        // A class such as `sidebar-layout` means nothing on an element that holds most of the page's prose.
        let share = prose.within(container.blocks()) / (prose.all() + 100.0);
        let strength = ((0.8 - share) * 2.0).clamp(0.0, 1.0);
        let pinned = (container.pinned && share < 0.5).then_some(Sign::Popup);
        for sign in container.signs().into_iter().chain(pinned) {
            place.signs.set(sign, place.signs.of(sign).max(strength));
        }
        place.is_beside |= container.beside;
        place.is_outside_main &= container.role != "main";
        place.is_in_item |= container.tag == "li";
        place.is_in_widget |= match container.role.as_str() {
            "grid" | "treegrid" | "tree" | "log" | "listbox" | "textbox" => true,
            // Some sites put a form around a whole article.
            "form" => controls.within(container.blocks()) * 10.0 > lengths.within(container.blocks()),
            _ => false,
        };
        places.push(place);
    }
    places
}

/// Where no article comes before the comments, they are the main text.
fn accept_thread(blocks: &mut [Judged], title: Option<usize>) {
    let is_comment = |block: &Judged| block.place.signs.of(Sign::Comment) > 0.0 && block.prose > 30.0;
    let lead = blocks.iter().skip(title.unwrap_or(0)).take_while(|block| !is_comment(block));
    if lead.filter(|block| block.doubt() <= 0.5).map(|block| block.prose).sum::<f64>() < LEAST_ARTICLE_PROSE {
        accept_comments(blocks);
    }
}

/// Lets comments count as any other text.
pub(crate) fn accept_comments(blocks: &mut [Judged]) {
    for block in blocks {
        block.place.signs.set(Sign::Comment, 0.0);
    }
}
