//! Sums over ranges of blocks.

use std::ops::Range;

/// Running totals, which give the sum over any range of blocks at once.
pub(crate) struct Totals(Vec<f64>);

impl Totals {
    pub(crate) fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut totals = vec![0.0];
        for (at, value) in values.enumerate() {
            totals.push(totals[at] + value);
        }
        Self(totals)
    }

    pub(crate) fn within(&self, range: Range<usize>) -> f64 {
        self.0[range.end] - self.0[range.start]
    }

    pub(crate) fn all(&self) -> f64 {
        self.0[self.0.len() - 1]
    }
}
