//! Which blocks of a page's text are its main text, and which are the menus, adverts and notices around it.
//!
//! A *block* is a paragraph, a list's item, a table or the like, and a *container* is an element around blocks. The
//! containers' roles and class names give each block its [`Signs`]. *Prose* is what a block has beyond its first few
//! words, outside links and controls. The *core* is the smallest container with most of the prose that bears no sign.
//! A block is kept if its [`score`] is above 0, or if it stands in a short gap between kept ones.
//!
//! The weights were fitted to pages of WCXB (Murrough Foley, CC-BY-4.0). `tests/bench/markdown.js` measures a change.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use pillion_model::{space_out_code, split_words};
use serde::{Deserialize, Serialize};

/// Lengths are in characters, without spaces. Up to this one, a block is a label and no prose.
const LABEL_LENGTH: usize = 30;
/// A block with this much prose is a paragraph.
const PARAGRAPH_PROSE: f64 = 50.0;
/// A page whose main part is shorter is given whole.
const SHORT_PAGE: usize = 1_000;
/// If the scores keep less, they have not found the main text.
const LEAST_MAIN_TEXT: usize = 300;
const LONGEST_GAP: usize = 1_000;
/// Comments that follow less prose than this are a forum's thread.
const LEAST_ARTICLE_PROSE: f64 = 500.0;

/// What `extract/blocks.js` gathers. Both lists are in the order of the document.
#[derive(Default, Deserialize)]
pub(crate) struct PageText {
    title: String,
    containers: Vec<Container>,
    blocks: Vec<Block>,
}

#[derive(Default, Deserialize)]
struct Container {
    parent: Option<usize>,
    start: usize,
    end: usize,
    tag: String,
    role: String,
    id: String,
    classes: String,
    /// Whether it is a landmark that stands around the content.
    beside: bool,
    /// Whether it stays in place as the page scrolls.
    pinned: bool,
    /// Whether it is the modal dialog in front of the page.
    modal: bool,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Block {
    container: usize,
    /// Only its start.
    text: String,
    length: usize,
    in_links: usize,
    in_controls: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Extent {
    /// The open dialog, and nothing of the page behind it.
    Dialog,
    /// All but the landmarks around the content, since the page is short or an application's.
    Whole,
    /// The blocks that their scores chose.
    MainText,
}

pub(crate) struct Choice {
    pub extent: Extent,
    /// For each block.
    pub kept: Vec<bool>,
    /// The share of the text that is left out, rounded up.
    pub percent_left_out: usize,
    /// Whether a modal dialog is open, and left out.
    pub skips_dialog: bool,
}

/// What a container can be, other than main text.
#[derive(Clone, Copy, PartialEq)]
enum Sign {
    Menu,
    Footer,
    Sidebar,
    Popup,
    Promotion,
    Related,
    Byline,
    Comment,
    Review,
    Carousel,
}

/// Each sign with its weight in a score, and the words in an id or a class that give it.
const SIGNS: [(Sign, f64, &str); 10] = [
    (
        Sign::Menu,
        -0.8,
        "nav navbar navigation menu submenu megamenu subnav sidenav dropdown flyout breadcrumb breadcrumbs pagination \
         pager toolbar topbar masthead drawer toc skip",
    ),
    (Sign::Footer, -3.1, "footer colophon copyright legal disclaimer disclosure"),
    (Sign::Sidebar, -1.6, "sidebar aside rail widgets"),
    (Sign::Popup, -2.2, "modal popup popover dialog overlay cookie cookies consent gdpr privacy"),
    (
        Sign::Promotion,
        -1.0,
        "newsletter subscribe signup login share sharing social follow cta promo promotion banner announcement ad ads \
         advertisement contact feedback tooltip signature",
    ),
    (Sign::Related, -0.4, "related recommended recommendations recent popular trending similar upsell"),
    (Sign::Byline, -1.2, "author bio byline meta date tags avatar profile caption credit"),
    (Sign::Comment, -0.4, "comment comments reply replies respond"),
    (Sign::Review, -0.2, "review reviews rating testimonial testimonials"),
    (Sign::Carousel, -1.0, "carousel slider swiper slick slide"),
];

/// How strongly each sign holds, from 0 to 1.
#[derive(Clone, Copy, Default)]
struct Signs([f64; SIGNS.len()]);

impl Signs {
    fn of(&self, sign: Sign) -> f64 {
        self.0[sign as usize]
    }

    fn strongest_but(&self, ignored: &[Sign]) -> f64 {
        let heeded = SIGNS.iter().filter(|(sign, ..)| !ignored.contains(sign));
        heeded.map(|&(sign, ..)| self.of(sign)).fold(0.0, f64::max)
    }
}

impl Container {
    fn blocks(&self) -> Range<usize> {
        self.start..self.end
    }

    /// The words of its id and classes. A class such as `has-sidebar` or `md:flex` does not say what an element is.
    fn words(&self) -> Vec<String> {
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

    fn signs(&self) -> Vec<Sign> {
        static BY_WORD: LazyLock<HashMap<&str, Sign>> = LazyLock::new(|| {
            SIGNS.iter().flat_map(|&(sign, _, words)| split_words(words).map(move |word| (word, sign))).collect()
        });
        if matches!(self.tag.as_str(), "body" | "main") {
            return Vec::new();
        }
        let mut signs: Vec<_> = self.words().iter().filter_map(|word| BY_WORD.get(word.as_str()).copied()).collect();
        signs.extend(match (self.role.as_str(), self.tag.as_str()) {
            ("navigation" | "banner" | "menu" | "menubar" | "search" | "tablist" | "toolbar", _) => Some(Sign::Menu),
            ("contentinfo", _) | (_, "footer") => Some(Sign::Footer),
            ("complementary", _) if self.beside => Some(Sign::Sidebar),
            ("dialog" | "alertdialog", _) => Some(Sign::Popup),
            (_, "form") => Some(Sign::Promotion),
            (_, "figcaption") => Some(Sign::Byline),
            _ => None,
        });
        signs
    }
}

/// Running totals, which give the sum over any range of blocks at once.
struct Totals(Vec<f64>);

impl Totals {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut totals = vec![0.0];
        for (at, value) in values.enumerate() {
            totals.push(totals[at] + value);
        }
        Self(totals)
    }

    fn within(&self, range: Range<usize>) -> f64 {
        self.0[range.end] - self.0[range.start]
    }

    fn all(&self) -> f64 {
        self.0[self.0.len() - 1]
    }
}

/// What the containers around a block say of it.
#[derive(Clone, Copy, Default)]
struct Place {
    signs: Signs,
    is_beside: bool,
    is_outside_main: bool,
    is_in_item: bool,
    /// In a form, a grid, an editor or the like.
    is_in_widget: bool,
}

/// A block, with what is known of it from the rest of the page.
struct Judged<'a> {
    block: &'a Block,
    container: &'a Container,
    place: Place,
    /// Whether an earlier block has the same text.
    is_repeat: bool,
    prose: f64,
}

impl Judged<'_> {
    fn share(&self, part: usize) -> f64 {
        part as f64 / self.block.length.max(1) as f64
    }

    fn is_in_main_part(&self) -> bool {
        !self.place.is_beside && !self.place.is_outside_main
    }

    /// How far it is from text that counts towards the core, from 0 to 1.
    fn doubt(&self) -> f64 {
        if self.place.is_outside_main { 1.0 } else { self.place.signs.strongest_but(&[Sign::Byline, Sign::Carousel]) }
    }

    /// What it counts towards the core. Labels count a little, so that a list of links has a core too.
    fn mass(&self) -> f64 {
        if self.is_repeat { 0.0 } else { (1.0 - self.doubt()) * (0.9 * self.prose + 0.1 * self.block.length as f64) }
    }

    /// Whether it belongs to the text, if what stands around it does: a price, a post's author, a linked title.
    fn fills_gap(&self) -> bool {
        let has_sign = self.place.is_outside_main || self.place.signs.strongest_but(&[Sign::Byline]) > 0.3;
        !has_sign && self.share(self.block.in_controls) < 0.5
    }
}

/// Where on the page the main text is.
struct Layout {
    title: Option<usize>,
    mass: Totals,
    core: Range<usize>,
    wide_core: Range<usize>,
    /// For each block, how much of the text with no sign is in blocks that are built like it, from 0 to 1.
    likeness: Vec<f64>,
}

fn score(at: usize, judged: &Judged, layout: &Layout) -> f64 {
    let Judged { block, container, place, .. } = judged;
    let flags = [
        (layout.core.contains(&at), 1.5),
        (layout.wide_core.contains(&at), 1.9),
        (container.tag == "p", 1.0),
        (container.role == "heading", 1.2),
        (place.is_in_item, 0.2),
        (place.is_outside_main, -1.2),
        (layout.title.is_some_and(|title| at < title), -2.5),
        (judged.is_repeat, -2.9),
    ];
    let mass = layout.mass.all() + 1.0;
    let measures = [
        ((block.length.min(400) as f64).ln_1p(), 0.11),
        (judged.share(block.in_links), -1.2),
        (judged.share(block.in_controls), -1.5),
        (layout.likeness[at], 2.8),
        // The later a block comes, and the more prose the page has, the more it must have in its favour.
        (layout.mass.within(0..at) / mass, -1.3),
        (mass.ln(), -0.12),
    ];
    let mut score = -1.0;
    score += flags.iter().filter(|(holds, _)| *holds).map(|(_, weight)| weight).sum::<f64>();
    score += measures.iter().map(|(measure, weight)| measure * weight).sum::<f64>();
    score + SIGNS.iter().map(|&(sign, weight, _)| place.signs.of(sign) * weight).sum::<f64>()
}

impl PageText {
    pub fn choose(&self) -> Choice {
        let modal = self.containers.iter().find(|container| container.modal);
        let (mut extent, mut kept) = self.choose_from_page();
        if let Some(modal) = modal
            && !self.is_notice(modal, extent)
        {
            extent = Extent::Dialog;
            kept = (0..self.blocks.len()).map(|at| modal.blocks().contains(&at)).collect();
        }
        let (mut all, mut left_out) = (0, 0);
        for (block, &is_kept) in self.blocks.iter().zip(&kept) {
            all += block.length;
            left_out += if is_kept { 0 } else { block.length };
        }
        let skips_dialog = modal.is_some_and(|modal| !kept[modal.blocks()].contains(&true));
        Choice { extent, kept, percent_left_out: (left_out * 100).div_ceil(all.max(1)), skips_dialog }
    }

    /// Whether a dialog has nothing to read, or only asks about cookies or a newsletter.
    fn is_notice(&self, dialog: &Container, behind: Extent) -> bool {
        let blocks = &self.blocks[dialog.blocks()];
        let mut words = dialog.words();
        words.extend(blocks.iter().take(5).flat_map(|block| split_words(&block.text)).map(str::to_lowercase));
        let is_telling = |word: &String| match word.as_str() {
            "cookie" | "cookies" | "gdpr" | "newsletter" => true,
            // An application's own dialogs have these words too.
            "privacy" | "consent" | "subscribe" => behind == Extent::MainText,
            _ => false,
        };
        blocks.is_empty() || words.iter().any(is_telling)
    }

    fn choose_from_page(&self) -> (Extent, Vec<bool>) {
        let title = self.title_block();
        let mut blocks = self.judge();
        accept_thread(&mut blocks, title);
        let mass = Totals::of(blocks.iter().map(Judged::mass));
        let (core, wide_core) = (self.core(&mass, 0.55), self.core(&mass, 0.8));
        let layout = Layout { title, mass, core, wide_core, likeness: self.likeness(&blocks) };
        let mut kept: Vec<_> = blocks.iter().enumerate().map(|(at, block)| score(at, block, &layout) > 0.0).collect();
        if let Some(title) = title {
            kept[title] = true;
        }
        fill_gaps(&blocks, &mut kept);
        self.complete_items(&blocks, &mut kept);
        if !must_be_whole(&blocks, &kept) {
            return (Extent::MainText, kept);
        }
        let has_main_part = blocks.iter().any(Judged::is_in_main_part);
        for (block, is_kept) in blocks.iter().zip(&mut kept) {
            let is_text = *is_kept && (!block.place.is_beside || block.prose >= PARAGRAPH_PROSE);
            *is_kept = block.is_in_main_part() || is_text || !has_main_part;
        }
        (Extent::Whole, kept)
    }

    /// The heading that is most like the document's title.
    fn title_block(&self) -> Option<usize> {
        let words_of = |text: &str| -> HashSet<_> { split_words(text).map(str::to_lowercase).collect() };
        let title = words_of(&self.title);
        let mut best = (None, 0.29);
        for (at, block) in self.blocks.iter().enumerate() {
            let bonus = match self.containers[block.container].tag.as_str() {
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

    fn judge(&self) -> Vec<Judged<'_>> {
        let mut seen = HashSet::new();
        let mut blocks = Vec::new();
        for block in &self.blocks {
            let is_repeat = !seen.insert((&block.text, block.length));
            let prose = block.length.saturating_sub(block.in_links + block.in_controls + LABEL_LENGTH);
            let prose = if is_repeat { 0.0 } else { prose as f64 };
            let container = &self.containers[block.container];
            blocks.push(Judged { block, container, place: Place::default(), is_repeat, prose });
        }
        let places = self.places(&Totals::of(blocks.iter().map(|block| block.prose)));
        for judged in &mut blocks {
            judged.place = places[judged.block.container];
        }
        blocks
    }

    fn totals(&self, count: impl Fn(&Block) -> usize) -> Totals {
        Totals::of(self.blocks.iter().map(|block| count(block) as f64))
    }

    /// The place of each container.
    fn places(&self, prose: &Totals) -> Vec<Place> {
        let has_main = self.containers.iter().any(|at| at.role == "main" && !at.blocks().is_empty());
        let (lengths, controls) = (self.totals(|block| block.length), self.totals(|block| block.in_controls));
        let mut places: Vec<Place> = Vec::new();
        for container in &self.containers {
            let top = Place { is_outside_main: has_main, ..Place::default() };
            let mut place = container.parent.map_or(top, |parent| places[parent]);
            // A class such as `sidebar-layout` means nothing on an element that holds most of the page's prose.
            let share = prose.within(container.blocks()) / (prose.all() + 100.0);
            let strength = ((0.8 - share) * 2.0).clamp(0.0, 1.0);
            let pinned = (container.pinned && share < 0.5).then_some(Sign::Popup);
            for sign in container.signs().into_iter().chain(pinned) {
                place.signs.0[sign as usize] = place.signs.of(sign).max(strength);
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

    /// The blocks of the smallest container that has this share of the mass.
    fn core(&self, mass: &Totals, share: f64) -> Range<usize> {
        let mut ranges = self.containers.iter().map(Container::blocks);
        let core = ranges.rfind(|range| range.len() > 1 && mass.within(range.clone()) > share * (mass.all() + 1.0));
        core.unwrap_or(0..self.blocks.len())
    }

    /// Blocks are built alike if their tags and classes are the same, and their parents' classes too. So a thread's
    /// replies are like its first post.
    fn likeness(&self, blocks: &[Judged]) -> Vec<f64> {
        let build_of = |judged: &Judged| {
            let container = &self.containers[judged.block.container];
            (&container.tag, &container.classes, container.parent.map(|parent| &self.containers[parent].classes))
        };
        let mut lengths = HashMap::new();
        let mut all = 1.0;
        for judged in blocks {
            let length = judged.block.length as f64 * (1.0 - judged.doubt());
            *lengths.entry(build_of(judged)).or_insert(0.0) += length;
            all += length;
        }
        blocks.iter().map(|judged| (lengths[&build_of(judged)] / all).sqrt()).collect()
    }

    /// Keeps the rest of each card, row or post of which a part is kept. The last one has no gap that would be filled.
    fn complete_items(&self, blocks: &[Judged], kept: &mut [bool]) {
        let lengths = self.totals(|block| block.length);
        let kept_counts = Totals::of(kept.iter().map(|&is_kept| f64::from(u8::from(is_kept))));
        let mut done = 0;
        for item in self.containers.iter().map(Container::blocks) {
            if item.start >= done && lengths.within(item.clone()) <= 200.0 && kept_counts.within(item.clone()) > 0.0 {
                done = item.end;
                for at in item {
                    kept[at] |= blocks[at].fills_gap();
                }
            }
        }
    }
}

/// Where no article comes before the comments, they are the main text.
fn accept_thread(blocks: &mut [Judged], title: Option<usize>) {
    let is_comment = |block: &Judged| block.place.signs.of(Sign::Comment) > 0.0 && block.prose > 30.0;
    let lead = blocks.iter().skip(title.unwrap_or(0)).take_while(|block| !is_comment(block));
    if lead.filter(|block| block.doubt() <= 0.5).map(|block| block.prose).sum::<f64>() < LEAST_ARTICLE_PROSE {
        for block in blocks {
            block.place.signs.0[Sign::Comment as usize] = 0.0;
        }
    }
}

fn fill_gaps(blocks: &[Judged], kept: &mut [bool]) {
    let ends: Vec<_> = (0..kept.len()).filter(|&at| kept[at]).collect();
    for pair in ends.windows(2) {
        let gap: Vec<_> = (pair[0] + 1..pair[1]).filter(|&at| blocks[at].fills_gap()).collect();
        if gap.iter().map(|&at| blocks[at].block.length).sum::<usize>() <= LONGEST_GAP {
            for at in gap {
                kept[at] = true;
            }
        }
    }
}

/// Whether the page is short or an application's, or has no main text that stands out. An application has few
/// paragraphs, or most of its text in widgets.
fn must_be_whole(blocks: &[Judged], kept: &[bool]) -> bool {
    let (mut all, mut chosen, mut in_paragraphs, mut in_widgets) = (0, 0, 0, 0);
    for (judged, &is_kept) in blocks.iter().zip(kept) {
        let length = judged.block.length;
        chosen += if is_kept { length } else { 0 };
        if judged.is_in_main_part() {
            all += length;
            in_paragraphs += if judged.prose >= PARAGRAPH_PROSE { length } else { 0 };
            in_widgets += if judged.place.is_in_widget { length } else { judged.block.in_controls };
        }
    }
    let is_short = all < SHORT_PAGE && chosen < SHORT_PAGE;
    is_short || chosen < LEAST_MAIN_TEXT || in_paragraphs * 20 < all || in_widgets * 2 > all
}

#[cfg(test)]
mod tests {
    use super::{Block, Container, Extent, PageText};

    /// Builds a page from an outline, in which a line's indent is its depth. A line is `tag`, `tag.class` or
    /// `tag@role`, and for a block also its text and its length. The text of an `a` is a link's.
    fn page(outline: &str) -> PageText {
        let mut page = PageText::default();
        let mut open: Vec<usize> = Vec::new();
        for line in outline.lines() {
            open.truncate(line.len() - line.trim_start().len());
            let mut words = line.split_whitespace();
            let element = words.next().unwrap();
            let (element, role) = element.split_once('@').unwrap_or((element, ""));
            let (tag, classes) = element.split_once('.').unwrap_or((element, ""));
            let (container, start) = (page.containers.len(), page.blocks.len());
            page.containers.push(Container {
                parent: open.last().copied(),
                start,
                tag: tag.into(),
                role: role.into(),
                classes: classes.into(),
                beside: matches!(role, "navigation" | "contentinfo"),
                modal: role == "dialog",
                ..Container::default()
            });
            open.push(container);
            if let (Some(text), Some(length)) = (words.next(), words.next()) {
                let length = length.parse().unwrap();
                let in_links = if tag == "a" { length } else { 0 };
                page.blocks.push(Block { container, text: text.into(), length, in_links, in_controls: 0 });
            }
            for &at in &open {
                page.containers[at].end = page.blocks.len();
            }
        }
        page
    }

    #[test]
    fn the_main_text_is_chosen() {
        const STORY: &str = " div\n  h1 title 20\n  p one 900\n  p two 900\n  p three 900";
        const ALL: &str = "title one two three";
        let cases = [
            ("names", format!("div.mainMenu home 40\n{STORY}\n div.site-footer legal 300"), Extent::MainText, ALL),
            ("a layout's class", format!("a home 9\n{}", STORY.replace("div", "div.page-footer-wrap")), Extent::MainText, ALL),
            ("comments", format!("a home 9\n{STORY}\n div.comments\n  p first 300\n  p second 300"), Extent::MainText, ALL),
            ("a repeat at the end", format!("a home 9\n{STORY}\n div\n  p one 900"), Extent::MainText, ALL),
            ("cookies", format!("a home 9\n{STORY}\n div@dialog cookies 200"), Extent::MainText, ALL),
            ("a dialog", format!("a home 9\n{STORY}\n div@dialog order 20"), Extent::Dialog, "order"),
            (
                "a thread",
                "h1 title 20\n div\n  div.comment\n   a.author ann 3\n   p one 600\n  div.comment\n   a.author bob 3\n   p two 600".into(),
                Extent::MainText,
                "title ann one bob two",
            ),
            (
                "a short page",
                "nav@navigation home 9\n div.banner saved 9\n p one 400\n div.share link 9".into(),
                Extent::Whole,
                "saved one link",
            ),
            (
                "an application",
                "div.toolbar save 9\n p help 400\n div@grid rows 3000\n div.footer total 9".into(),
                Extent::Whole,
                "save help rows total",
            ),
            ("only a menu", "nav@navigation home 9".into(), Extent::Whole, "home"),
            ("no text", "div".into(), Extent::Whole, ""),
        ];
        for (name, outline, extent, expected) in cases {
            let page = page(&format!("body\n {outline}"));
            let choice = page.choose();
            let kept = page.blocks.iter().zip(&choice.kept).filter(|(_, is_kept)| **is_kept);
            let texts: Vec<_> = kept.map(|(block, _)| block.text.as_str()).collect();
            assert_eq!((choice.extent, texts.join(" ").as_str()), (extent, expected), "{name}");
        }
    }

    #[test]
    fn a_little_that_is_left_out_is_not_called_nothing() {
        let choice = page("body\n nav@navigation home 4\n h1 title 20\n p one 9000").choose();
        assert_eq!(choice.percent_left_out, 1);
    }
}
