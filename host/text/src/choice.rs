//! Which blocks are kept: the main text with what stands in its gaps, the whole page, or its dialog.

use pillion_model::split_words;
use serde::Serialize;

use crate::judged::Judged;
use crate::layout::Layout;
use crate::score::{Named, measures, score};
use crate::totals::Totals;
use crate::weights::WEIGHTS;
use crate::{Container, PageText};

/// A block with this much prose is a paragraph.
const PARAGRAPH_PROSE: f64 = 50.0;
/// A page whose main part is shorter is given whole.
const SHORT_PAGE: usize = 1_000;
/// If the scores keep less, they have not found the main text.
const LEAST_MAIN_TEXT: usize = 300;
const LONGEST_GAP: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Extent {
    /// The open dialog, and nothing of the page behind it.
    Dialog,
    /// All but the landmarks around the content, since the page is short or an application's.
    Whole,
    /// The blocks that their scores chose.
    MainText,
}

pub struct Choice {
    pub extent: Extent,
    /// For each block.
    pub kept: Vec<bool>,
    /// The share of the text that is left out, rounded up.
    pub percent_left_out: usize,
    /// Whether a modal dialog is open, and left out.
    pub skips_dialog: bool,
}

impl PageText {
    pub fn choose(&self) -> Choice {
        self.choose_with(&WEIGHTS)
    }

    /// For judging other weights than those that are built in.
    pub fn choose_with(&self, weights: &Named) -> Choice {
        let modal = self.containers.iter().find(|container| container.modal);
        let (mut extent, mut kept) = self.choose_from_page(weights);
        if let Some(modal) = modal
            && !self.is_notice(modal, extent)
        {
            extent = Extent::Dialog;
            kept = (0..self.blocks.len()).map(|at| modal.blocks().contains(&at)).collect();
        } else if let Some(modal) = modal
            && extent == Extent::MainText
        {
            self.drop_notice(modal, &mut kept);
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

    /// Leaves out a dialog about cookies or the like, unless it is most of the main text, as a privacy policy may be.
    fn drop_notice(&self, dialog: &Container, kept: &mut [bool]) {
        let lengths = self.blocks.iter().zip(&*kept).map(|(block, &is_kept)| if is_kept { block.length } else { 0 });
        let chosen = Totals::of(lengths.map(|length| length as f64));
        if 2.0 * chosen.within(dialog.blocks()) < chosen.all() {
            kept[dialog.blocks()].fill(false);
        }
    }

    fn choose_from_page(&self, weights: &Named) -> (Extent, Vec<bool>) {
        let layout = Layout::of(self);
        let blocks = &layout.blocks;
        let mut kept: Vec<_> = (0..blocks.len()).map(|at| score(&measures(at, &layout), weights) > 0.0).collect();
        if let Some(title) = layout.title {
            kept[title] = true;
        }
        fill_gaps(blocks, &mut kept);
        self.complete_items(blocks, &mut kept);
        if !must_be_whole(blocks, &kept) {
            return (Extent::MainText, kept);
        }
        let has_main_part = blocks.iter().any(Judged::is_in_main_part);
        for (block, is_kept) in blocks.iter().zip(&mut kept) {
            let is_text = *is_kept && (!block.place.is_beside || block.prose >= PARAGRAPH_PROSE);
            *is_kept = block.is_in_main_part() || is_text || !has_main_part;
        }
        (Extent::Whole, kept)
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
