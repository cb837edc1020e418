//! The running sums of a column, by which a total is known when it has no formula.

use std::collections::VecDeque;

use crate::amount::Amount;

/// A total may sum up this many groups of rows, or else all rows.
const MAX_GROUPS: usize = 32;

#[derive(Clone, Copy, Default)]
struct Sum {
    amount: Amount,
    count: usize,
}

#[derive(Default)]
pub struct ColumnSums {
    all: Sum,
    /// What `all` was as each of the latest groups began. A total, a note or a blank line ends a group.
    starts: VecDeque<Sum>,
    group: usize,
}

/// A number that equals the sum of `rows` numbers above it.
#[derive(Clone, Copy)]
pub struct SumMatch {
    pub rows: usize,
    /// The more digits it has, the less likely it is to match by chance. Zeros at its end do not count.
    pub digits: usize,
}

/// The numbers of a text file may each have been rounded to cents.
fn is_close(number: f64, sum: f64) -> bool {
    let tolerance = if number.fract() != 0.0 && number.abs() >= 10.0 { 0.0101 } else { 1e-6 };
    number != 0.0 && (number - sum).abs() < tolerance
}

fn digits_of(number: f64) -> usize {
    format!("{:.2}", number.abs()).replace('.', "").trim_matches('0').len()
}

impl ColumnSums {
    pub fn add(&mut self, amount: Amount, group: usize) {
        if group != self.group {
            self.group = group;
            self.starts.push_front(self.all);
            self.starts.truncate(MAX_GROUPS);
        }
        self.all.amount = [0, 1].map(|way| self.all.amount[way] + amount[way]);
        self.all.count += 1;
    }

    /// The sum and the count of all numbers, and then of those since each group began, in each way of reading them.
    fn stretches(&self) -> impl Iterator<Item = (usize, f64, usize)> {
        let starts = std::iter::once(Sum::default()).chain(self.starts.iter().copied());
        starts.flat_map(|start| {
            [0, 1].map(|way| (way, self.all.amount[way] - start.amount[way], self.all.count - start.count))
        })
    }

    pub fn sum_match(&self, amount: Amount) -> Option<SumMatch> {
        let (way, _, rows) = self.stretches().find(|&(way, sum, _)| is_close(amount[way], sum))?;
        Some(SumMatch { rows, digits: digits_of(amount[way]) })
    }

    /// Whether the number is a mean, or the zero that a column of zeros adds up to.
    pub fn explains(&self, amount: Amount) -> bool {
        self.stretches().any(|(way, sum, count)| count > 0 && (amount[way] - sum / count as f64).abs() < 0.0051)
    }

    /// For a number that has been added itself, and may be the sum of all the others.
    pub fn match_of_others(&self, amount: Amount) -> Option<SumMatch> {
        let way = (0..2).find(|&way| is_close(amount[way], self.all.amount[way] - amount[way]))?;
        Some(SumMatch { rows: self.all.count - 1, digits: digits_of(amount[way]) })
    }
}
