//! Made by `examples/fit.rs`, from 234 pages of WCXB (Murrough Foley, CC-BY-4.0).

use crate::score::Named;

pub(crate) const WEIGHTS: Named = [
    ("base", -0.69),
    ("core", 1.53),
    ("wide core", 1.88),
    ("paragraph", 0.73),
    ("heading", 0.93),
    ("item", 0.01),
    ("outside main", -1.24),
    ("before title", -2.05),
    ("repeat", -2.40),
    ("length", 0.30),
    ("links", -1.13),
    ("controls", -1.24),
    ("likeness", 2.59),
    ("lateness", -1.38),
    ("prose of page", -0.73),
    ("rare paragraph", 0.39),
    ("menu", -0.90),
    ("footer", -2.33),
    ("sidebar", -1.37),
    ("popup", -1.48),
    ("promotion", -1.16),
    ("related", -0.21),
    ("byline", -0.77),
    ("comment", -0.83),
    ("review", -0.09),
    ("carousel", -0.86),
];
