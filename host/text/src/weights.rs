//! Made by `examples/fit.rs`, from 234 pages of WCXB (Murrough Foley, CC-BY-4.0).

use crate::score::Named;

pub(crate) const WEIGHTS: Named = [
    ("base", -0.68),
    ("core", 1.55),
    ("wide core", 1.89),
    ("paragraph", 0.73),
    ("heading", 0.95),
    ("item", 0.03),
    ("outside main", -1.26),
    ("before title", -2.06),
    ("repeat", -2.42),
    ("length", 0.29),
    ("links", -1.16),
    ("controls", -1.26),
    ("likeness", 2.60),
    ("lateness", -1.36),
    ("prose of page", -0.77),
    ("rare paragraph", 0.40),
    ("menu", -0.81),
    ("footer", -2.33),
    ("sidebar", -1.17),
    ("popup", -1.48),
    ("promotion", -1.09),
    ("related", -0.20),
    ("byline", -0.65),
    ("comment", -0.83),
    ("review", -0.12),
    ("carousel", -0.85),
];
