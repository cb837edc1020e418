//! Dates that a sheet writes in one way and a site takes in another.

use std::fmt::Write;

use chrono::{Datelike, NaiveDate};
use serde::{Deserialize, Serialize};

/// A format that takes a year of two digits comes after the one that takes four.
const FORMATS: [&str; 26] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%-d/%-m/%Y",
    "%-m/%-d/%Y",
    "%d.%m.%Y",
    "%-d.%-m.%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%-d %B %Y",
    "%d %B %Y",
    "%-d %b %Y",
    "%d %b %Y",
    "%B %-d, %Y",
    "%b %-d, %Y",
    "%d-%b-%Y",
    "%d-%b-%y",
    "%-d-%b-%y",
    "%d/%m/%y",
    "%m/%d/%y",
    "%-d/%-m/%y",
    "%-m/%-d/%y",
    "%d.%m.%y",
    "%Y-%m-%d %H:%M",
];

/// Both are `strftime` formats.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct DateFormats {
    pub from: String,
    pub to: String,
}

fn read(text: &str, format: &str) -> Option<NaiveDate> {
    NaiveDate::parse_from_str(text, format).ok().filter(|date| date.year() >= 1_000)
}

fn write(date: NaiveDate, format: &str) -> Option<String> {
    let mut text = String::new();
    write!(text, "{}", date.format(format)).ok().map(|()| text)
}

/// The formats in which `text` is written just so, each with the date that it then means.
fn writings_of(text: &str) -> impl Iterator<Item = (&'static str, NaiveDate)> {
    let dated = FORMATS.into_iter().filter_map(move |format| Some((format, read(text, format)?)));
    dated.filter(move |&(format, date)| write(date, format).is_some_and(|written| written.eq_ignore_ascii_case(text)))
}

pub(crate) fn is_date(text: &str) -> bool {
    writings_of(text).next().is_some()
}

/// Whether both texts can mean the same date.
pub(crate) fn may_be_same_date(entered: &str, cell: &str) -> bool {
    writings_of(entered).any(|(_, date)| FORMATS.iter().any(|format| read(cell, format) == Some(date)))
}

impl DateFormats {
    pub fn convert(&self, cell: &str) -> Option<String> {
        write(read(cell, &self.from)?, &self.to)
    }

    /// How a column's `cells` become what was `entered`. `shown` is the cell that it stood for, if that is known. `None` if two
    /// ways fit that would enter different dates, as when nothing tells the day from the month.
    pub(crate) fn learn(entered: &str, shown: Option<&str>, cells: &[&str]) -> Option<Self> {
        // A few cells may be wrong. Their rows fail, and say why.
        let count = |format: &str| cells.iter().filter(|cell| read(cell, format).is_some()).count();
        let counts = FORMATS.map(count);
        let most = counts.into_iter().max().filter(|&most| most > 0)?;
        let mut fitting = Vec::new();
        for (from, _) in FORMATS.into_iter().zip(counts).filter(|&(_, count)| count == most) {
            for (to, date) in writings_of(entered) {
                if shown.is_none_or(|cell| read(cell, from) == Some(date)) {
                    fitting.push(Self { from: from.into(), to: to.into() });
                }
            }
        }
        let first = fitting.first()?;
        let meaning = |formats: &Self, cell: &str| read(&formats.convert(cell)?, &first.to);
        let agrees = |other: &Self| cells.iter().all(|cell| meaning(other, cell) == meaning(first, cell));
        fitting.iter().all(agrees).then(|| first.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_date_is_converted_only_if_its_order_is_known() {
        let cases: &[(_, _, &[_], _)] = &[
            ("2024-03-01", Some("01/03/2024"), &["01/03/2024", "02/04/2024"], Some("2024-04-02")),
            ("2024-01-03", Some("01/03/2024"), &["01/03/2024", "02/04/2024"], Some("2024-02-04")),
            ("2024-03-03", Some("03/03/2024"), &["03/03/2024", "02/04/2024"], None),
            ("2024-03-03", Some("03/03/2024"), &["03/03/2024", "25/04/2024"], Some("2024-04-25")),
            ("2024-03-01", None, &["01/03/2024", "02/04/2024"], None),
            ("2024-03-01", None, &["3/14/24", "soon", "4/2/24"], Some("2024-04-02")),
            ("01.03.2024", Some("1 March 2024"), &["1 March 2024", "12 May 2025"], Some("12.05.2025")),
            ("03/03/2024", Some("2024-03-03"), &["2024-03-03", "2024-04-02"], None),
            ("03/01/2024", Some("2024-03-01"), &["2024-03-01", "2024-04-02"], Some("04/02/2024")),
        ];
        for (entered, shown, cells, wanted) in cases {
            let last = DateFormats::learn(entered, *shown, cells).and_then(|it| it.convert(cells[cells.len() - 1]));
            assert_eq!(last.as_deref(), *wanted, "{entered} of {cells:?}");
        }
    }
}
