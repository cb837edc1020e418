//! What a container's role and class names say that it is.

use std::collections::HashMap;
use std::sync::LazyLock;

use pillion_model::split_words;

use crate::Container;

/// What a container can be, other than main text.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Sign {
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

/// Each sign, and the words in an id or a class that give it.
const SIGNS: [(Sign, &str); 10] = [
    (
        Sign::Menu,
        "nav navbar navigation menu submenu megamenu subnav sidenav dropdown flyout breadcrumb breadcrumbs pagination \
         pager toolbar topbar masthead drawer toc skip",
    ),
    (Sign::Footer, "footer colophon copyright legal disclaimer disclosure"),
    (Sign::Sidebar, "sidebar aside rail widgets"),
    (Sign::Popup, "modal popup popover dialog overlay cookie cookies consent gdpr privacy"),
    (
        Sign::Promotion,
        "newsletter subscribe signup login share sharing social follow cta promo promotion banner announcement ad ads \
         advertisement contact feedback tooltip signature",
    ),
    (Sign::Related, "related recommended recommendations recent popular trending similar upsell"),
    (Sign::Byline, "author bio byline meta date tags avatar profile caption credit"),
    (Sign::Comment, "comment comments reply replies respond"),
    (Sign::Review, "review reviews rating testimonial testimonials"),
    (Sign::Carousel, "carousel slider swiper slick slide"),
];

/// How strongly each sign holds, from 0 to 1.
#[derive(Clone, Copy, Default)]
pub(crate) struct Signs([f64; SIGNS.len()]);

impl Signs {
    pub(crate) fn of(&self, sign: Sign) -> f64 {
        self.0[sign as usize]
    }

    pub(crate) fn set(&mut self, sign: Sign, strength: f64) {
        self.0[sign as usize] = strength;
    }

    pub(crate) fn strongest_but(&self, ignored: &[Sign]) -> f64 {
        let heeded = SIGNS.iter().filter(|(sign, _)| !ignored.contains(sign));
        heeded.map(|&(sign, _)| self.of(sign)).fold(0.0, f64::max)
    }
}

impl Container {
    pub(crate) fn signs(&self) -> Vec<Sign> {
        static BY_WORD: LazyLock<HashMap<&str, Sign>> = LazyLock::new(|| {
            SIGNS.iter().flat_map(|&(sign, words)| split_words(words).map(move |word| (word, sign))).collect()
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
