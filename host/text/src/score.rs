//! A block's score: the sum of its measures, each times a weight.

use crate::PageText;
use crate::judged::Judged;
use crate::layout::Layout;
use crate::signs::Sign;

/// On a page with less prose, each paragraph counts for more.
const LITTLE_PROSE: f64 = 4_000.0;

pub const MEASURES: usize = 26;
/// A number for each measure, with that measure's name.
pub type Named = [(&'static str, f64); MEASURES];

/// Each is roughly from 0 to 1. The first is always 1.
pub(crate) fn measures(at: usize, layout: &Layout) -> Named {
    let judged = &layout.blocks[at];
    let Judged { block, container, place, .. } = judged;
    let flag = |holds: bool| f64::from(u8::from(holds));
    let mass = layout.mass.all() + 1.0;
    [
        ("base", 1.0),
        ("core", flag(layout.core.contains(&at) || judged.is_reply)),
        ("wide core", flag(layout.wide_core.contains(&at) || judged.is_reply)),
        ("paragraph", flag(container.tag == "p")),
        ("heading", flag(container.role == "heading")),
        ("item", flag(place.is_in_item)),
        ("outside main", flag(place.is_outside_main)),
        ("before title", flag(layout.title.is_some_and(|title| at < title))),
        ("repeat", flag(judged.is_repeat)),
        ("length", (block.length.min(400) as f64).ln_1p() / 4.0),
        ("links", judged.share(block.in_links)),
        ("controls", judged.share(block.in_controls)),
        ("likeness", layout.likeness[at]),
        ("lateness", layout.mass.within(0..at) / mass),
        ("prose of page", mass.ln() / 8.0),
        ("rare paragraph", flag(container.tag == "p") * (1.0 - mass / LITTLE_PROSE).max(0.0)),
        ("menu", place.signs.of(Sign::Menu)),
        ("footer", place.signs.of(Sign::Footer)),
        ("sidebar", place.signs.of(Sign::Sidebar)),
        ("popup", place.signs.of(Sign::Popup)),
        ("promotion", place.signs.of(Sign::Promotion)),
        ("related", place.signs.of(Sign::Related)),
        ("byline", place.signs.of(Sign::Byline)),
        ("comment", place.signs.of(Sign::Comment)),
        ("review", place.signs.of(Sign::Review)),
        ("carousel", place.signs.of(Sign::Carousel)),
    ]
}

pub(crate) fn score(measures: &Named, weights: &Named) -> f64 {
    measures.iter().zip(weights).map(|((_, measure), (_, weight))| measure * weight).sum()
}

/// The measures of each block, for fitting the weights.
pub fn measures_of(page: &PageText) -> Vec<Named> {
    let layout = Layout::of(page);
    (0..page.blocks.len()).map(|at| measures(at, &layout)).collect()
}

#[cfg(test)]
mod tests {
    use super::measures_of;
    use crate::weights::WEIGHTS;
    use crate::{Block, Container, PageText};

    #[test]
    fn the_weights_are_in_the_order_of_the_measures() {
        let containers = vec![Container { end: 1, ..Container::default() }];
        let page = PageText { containers, blocks: vec![Block::default()], ..PageText::default() };
        assert_eq!(measures_of(&page)[0].map(|(name, _)| name), WEIGHTS.map(|(name, _)| name));
    }
}
