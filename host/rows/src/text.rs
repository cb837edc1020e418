//! The text of a cell. A workbook may show one long text in many cells, so all that is asked of it is worked out once.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use crate::column_key;

/// A cell that is not empty. One that cannot be read matters only if it is wanted.
pub type Cell = Rc<Text>;

/// Stands for a [`column_key`], and is compared in the same time however long that is.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ColumnKey(u64);

pub struct Text {
    /// Without white space at its ends. `#` if it cannot be read.
    pub shown: Box<str>,
    /// Why it cannot be read.
    pub fault: Option<Box<str>>,
    pub key: ColumnKey,
    pub has_letter: bool,
    pub has_digit: bool,
    /// Whether it has three words or more.
    pub is_sentence: bool,
}

impl ColumnKey {
    pub fn of(name: &str) -> Self {
        let mut hasher = DefaultHasher::new();
        column_key(name).hash(&mut hasher);
        Self(hasher.finish())
    }
}

impl Text {
    fn shared(shown: &str, fault: Option<Box<str>>) -> Cell {
        Rc::new(Self {
            shown: shown.into(),
            fault,
            key: ColumnKey::of(shown),
            has_letter: shown.contains(char::is_alphabetic),
            has_digit: shown.contains(char::is_numeric),
            is_sentence: shown.split(' ').nth(2).is_some(),
        })
    }

    /// `None` for an empty cell.
    pub fn cell(text: &str) -> Option<Cell> {
        let text = text.trim();
        if text.is_empty() { None } else { Some(Self::shared(text, None)) }
    }

    pub fn unreadable(why: &str) -> Cell {
        Self::shared("#", Some(why.into()))
    }
}
