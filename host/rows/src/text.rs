//! The text of a cell. A workbook may show one long text in many cells, so all that is asked of it is worked out once.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use crate::amount::{Amount, amount_of};
use crate::formula::Summary;
use crate::{Date, column_key};

const MAX_COUNTED_WORDS: usize = 10;

/// A cell that is not empty. One that cannot be read matters only if it is wanted.
pub type Cell = Rc<Text>;

/// Stands for a [`column_key`], and is compared in the same time however long that is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ColumnKey(u64);

pub struct Text {
    /// Without white space at its ends.
    pub shown: Box<str>,
    /// Why it cannot be given to a flow.
    pub fault: Option<Box<str>>,
    pub key: ColumnKey,
    pub has_letter: bool,
    pub has_digit: bool,
    /// How many words it has, up to [`MAX_COUNTED_WORDS`].
    pub words: usize,
    pub amount: Option<Amount>,
    pub date: Option<Date>,
    pub summary: Summary,
}

impl ColumnKey {
    pub fn of(name: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        column_key(name).hash(&mut hasher);
        Self(hasher.finish())
    }
}

impl Text {
    pub fn new(text: &str) -> Self {
        let shown = text.trim();
        let has_digit = shown.contains(char::is_numeric);
        Self {
            shown: shown.into(),
            fault: None,
            key: ColumnKey::of(shown),
            has_letter: shown.contains(char::is_alphabetic),
            has_digit,
            words: shown.split_whitespace().take(MAX_COUNTED_WORDS).count(),
            amount: if has_digit { amount_of(shown) } else { None },
            date: None,
            summary: Summary::None,
        }
    }

    pub fn faulty(shown: &str, why: &str) -> Self {
        Self { fault: Some(why.into()), ..Self::new(shown) }
    }

    /// `None` for an empty cell.
    pub fn into_cell(self) -> Option<Cell> {
        if self.shown.is_empty() && self.fault.is_none() { None } else { Some(Rc::new(self)) }
    }

    pub fn cell(text: &str) -> Option<Cell> {
        if text.is_empty() { None } else { Self::new(text).into_cell() }
    }
}
