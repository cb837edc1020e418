//! Made by `examples/fit.rs`, from 234 pages of WCXB (Murrough Foley, CC-BY-4.0).

use crate::score::Named;

pub(crate) const WEIGHTS: Named = [
    ("base", -0.68),
    ("core", 1.51),
    ("wide core", 1.76),
    ("paragraph", 0.70),
    ("heading", 0.98),
    ("item", 0.10),
    ("outside main", -1.33),
    ("before title", -2.07),
    ("repeat", -2.43),
    ("length", 0.34),
    ("links", -1.18),
    ("controls", -1.26),
    ("likeness", 2.75),
    ("lateness", -1.34),
    ("prose of page", -0.76),
    ("rare paragraph", 0.51),
    ("menu", -0.81),
    ("footer", -2.31),
    ("sidebar", -1.19),
    ("popup", -1.51),
    ("promotion", -1.10),
    ("related", -0.21),
    ("byline", -0.68),
    ("comment", -0.37),
    ("review", -0.14),
    ("carousel", -0.85),
];
