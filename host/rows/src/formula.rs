//! Whether a cell's formula sums up other rows. Files name their functions in English, whatever the user's language.

use crate::sheet::locate;

const MAX_BYTES: usize = 8_192;
const SUMMARIES: [&str; 13] = [
    "SUM",
    "SUBTOTAL",
    "AGGREGATE",
    "AVERAGE",
    "MEDIAN",
    "MIN",
    "MAX",
    "COUNT",
    "COUNTA",
    "COUNTIF",
    "SUMIF",
    "SUMIFS",
    "SUMPRODUCT",
];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Summary {
    #[default]
    None,
    /// As `=COUNTA(A2:A9)` in B10. A data row may have such a cell too.
    OfOtherColumns,
    /// As `=SUM(D2:D9)` in D10.
    OfOwnColumn,
}

/// The first and the last place of `D2:D9`, or of `D2`.
fn range_of(word: &str) -> Option<[(usize, usize); 2]> {
    let (from, to) = word.split_once(':').unwrap_or((word, word));
    Some([locate(from)?, locate(to)?])
}

/// Whether it has a number outside all brackets, as `MAX(A2:A9)+1` has, which numbers the rows.
fn adds_a_constant(formula: &str) -> bool {
    let (mut depth, mut previous) = (0, '+');
    for c in formula.chars() {
        depth += i32::from(c == '(') - i32::from(c == ')');
        if depth == 0 && c.is_ascii_digit() && !previous.is_ascii_alphanumeric() {
            return true;
        }
        previous = c;
    }
    false
}

/// `formula` is in xlsx's notation, with no `=`. Its cell is in `column`, from 0, and in `line`.
pub fn summary_of(formula: &str, column: usize, line: usize) -> Summary {
    if formula.len() > MAX_BYTES || formula.contains(['!', '@']) || formula.contains("#This Row") {
        return Summary::None;
    }
    let formula = formula.replace('$', "").to_ascii_uppercase();
    // The total row of one of Excel's tables names its column, as in `SUBTOTAL(109,Orders[Amount])`.
    if formula.contains('[') {
        return if formula.starts_with("SUBTOTAL(") { Summary::OfOwnColumn } else { Summary::None };
    }
    let words: Vec<_> = formula.split(|c: char| !c.is_ascii_alphanumeric() && c != ':').collect();
    let ranges: Vec<_> = words.iter().filter_map(|word| range_of(word)).collect();
    let has_summary = words.iter().any(|word| SUMMARIES.contains(word));
    let is_addition = ranges.len() > 1 && !formula.contains(['-', '*', '/', '(']);
    let has_own_line = ranges.iter().any(|[from, to]| (from.1..=to.1).contains(&line));
    if ranges.is_empty() || has_own_line || !(has_summary || is_addition) || adds_a_constant(&formula) {
        Summary::None
    } else if ranges.iter().flatten().all(|place| place.0 == column) {
        Summary::OfOwnColumn
    } else if has_summary {
        Summary::OfOtherColumns
    } else {
        Summary::None
    }
}

#[test]
fn a_total_is_told_from_a_data_row_s_formula() {
    let in_d10 = |formula: &&str| summary_of(formula, 3, 10);
    let totals =
        ["SUM(D2:D9)", "SUBTOTAL(9,$D$9:$D$9)", "D4+D9", "ROUND(SUM(D11:D40),2)", "SUBTOTAL(109,Orders[Amount])"];
    assert_eq!(totals.iter().map(in_d10).collect::<Vec<_>>(), [Summary::OfOwnColumn; 5]);
    assert_eq!(in_d10(&"SUMPRODUCT(B2:B9,C2:C9)"), Summary::OfOtherColumns);
    let others = ["SUM(A10:C10)", "SUM(C$2:C10)", "D9+C10", "D9+1", "MAX(D$2:D9)+1", "SUM(May!D2:D9)", "D9", "H1*H2"];
    assert_eq!(others.iter().map(in_d10).collect::<Vec<_>>(), [Summary::None; 8]);
}
