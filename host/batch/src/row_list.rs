//! Lists of row numbers, as a person writes and reads them.

use std::ops::RangeInclusive;
use std::str::FromStr;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RowList(Vec<RangeInclusive<usize>>);

impl RowList {
    pub fn has(&self, row: usize) -> bool {
        self.0.iter().any(|range| range.contains(&row))
    }

    pub fn ranges(&self) -> &[RangeInclusive<usize>] {
        &self.0
    }

    pub fn last(&self) -> usize {
        self.0.iter().map(|range| *range.end()).max().unwrap_or_default()
    }
}

impl FromStr for RowList {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let range_of = |part: &str| {
            // The report writes a range with a dash, and may be copied from.
            let (first, last) = part.split_once(['-', '–']).unwrap_or((part, part));
            let (first, last) = (first.trim().parse().ok()?, last.trim().parse().ok()?);
            if (1..=last).contains(&first) { Some(first..=last) } else { None }
        };
        let ranges: Option<_> = text.split(',').map(range_of).collect();
        ranges.map(Self).ok_or("write it like 1,5-9. Rows count from 1, below the header")
    }
}

/// As in `1–4, 7`. The rows are in order.
pub fn ranges(rows: &[usize]) -> String {
    let range =
        |run: &[usize]| if let [first, .., last] = run { format!("{first}–{last}") } else { run[0].to_string() };
    rows.chunk_by(|a, b| a + 1 == *b).map(range).collect::<Vec<_>>().join(", ")
}

#[test]
fn a_list_reads_what_the_report_writes_and_nothing_unclear() {
    let rows = [1, 5, 6, 7, 9];
    for text in ["1,5-7,9", "9, 6-7, 5 - 6,1", &ranges(&rows)] {
        let list: RowList = text.parse().unwrap();
        assert_eq!(((1..20).filter(|&row| list.has(row)).collect(), list.last()), (rows.to_vec(), 9));
    }
    for text in ["", "0", "1,", "9-5", "5-", "-5", "1 2", "a"] {
        assert!(text.parse::<RowList>().is_err(), "{text}");
    }
}
