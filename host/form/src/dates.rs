//! An ISO date, in the form that a field asks for.

use serde::Serialize;

use crate::field::{Field, Kind};
use crate::normal::words;
use crate::vocabulary::{DAY, MONTH, MONTHS, YEAR};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Date {
    pub year: u16,
    pub month: u8,
    pub day: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Day,
    Month,
    Year,
}

/// A month's names in all languages. Months count from 1.
pub fn month_names(month: u8) -> impl Iterator<Item = &'static str> {
    MONTHS[usize::from(month) - 1].split(' ')
}

/// Whether a text is three numbers that could be a date in some order.
pub(crate) fn looks_like_date(text: &str) -> bool {
    let lengths: Vec<_> =
        text.split(['-', '/', '.']).map(|part| part.trim().parse::<u16>().map(|_| part.trim().len())).collect();
    matches!(lengths[..], [Ok(4), Ok(..=2), Ok(..=2)] | [Ok(..=2), Ok(..=2), Ok(2 | 4)])
}

/// The part of a date that a field takes, if it takes only one.
pub fn part_of(field: &Field) -> Option<Part> {
    let label = words(&field.label);
    let parts = [(Part::Day, "bday-day", &DAY), (Part::Month, "bday-month", &MONTH), (Part::Year, "bday-year", &YEAR)];
    let found = parts.into_iter().find(|(_, token, names)| field.autocomplete.ends_with(token) || names.is(&label));
    found.map(|(part, ..)| part).filter(|_| matches!(field.kind, Kind::Text | Kind::Select | Kind::Combobox))
}

/// A pattern such as `dd/mm/yyyy` or `TT.MM.JJ` in a text: its parts with their widths, and its separator.
fn pattern_in(text: &str) -> Option<(Vec<(Part, usize)>, char)> {
    let part = |token: &str| match token {
        "d" | "dd" | "t" | "tt" | "j" | "gg" => Some((Part::Day, token.len())),
        "m" | "mm" => Some((Part::Month, token.len())),
        "yy" | "yyyy" | "aa" | "aaaa" | "jjjj" | "rrrr" | "åååå" | "jj" => {
            Some((Part::Year, token.chars().count()))
        }
        _ => None,
    };
    let text = text.to_lowercase().replace(" / ", "/");
    text.split(|c: char| !c.is_alphabetic() && !"/.-".contains(c)).find_map(|word| {
        let word = word.trim_matches(['.', '-']);
        let separator = word.chars().find(|c| !c.is_alphabetic())?;
        let mut parts = word.split(separator).map(part).collect::<Option<Vec<_>>>()?;
        // In French, `jj` is the day. In German and Dutch it is the year.
        if word.contains('a') {
            word.split(separator)
                .zip(&mut parts)
                .filter(|(token, _)| *token == "jj")
                .for_each(|(_, part)| part.0 = Part::Day);
        }
        let is_whole =
            [Part::Day, Part::Month, Part::Year].iter().all(|wanted| parts.iter().any(|(part, _)| part == wanted));
        (is_whole && parts.len() == 3).then_some((parts, separator))
    })
}

impl Date {
    pub fn parse(text: &str) -> Option<Self> {
        let [year, month, day] = text.trim().split('-').collect::<Vec<_>>()[..] else { return None };
        let date = Self { year: year.parse().ok()?, month: month.parse().ok()?, day: day.parse().ok()? };
        (year.len() == 4 && (1..=12).contains(&date.month) && (1..=31).contains(&date.day)).then_some(date)
    }

    pub fn iso(self) -> String {
        format!("{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }

    fn write(self, part: Part, width: usize) -> String {
        let number = match part {
            Part::Day => self.day.into(),
            Part::Month => self.month.into(),
            Part::Year if width == 2 => self.year % 100,
            Part::Year => self.year,
        };
        format!("{number:0width$}")
    }

    /// Whether a text has its three parts and nothing else, in any order.
    pub fn is_shown_by(self, text: &str) -> bool {
        let number = |word: &String| {
            let is_month = month_names(self.month).any(|name| words(name).concat() == *word);
            word.trim_end_matches(char::is_alphabetic).parse().ok().or(is_month.then_some(self.month.into()))
        };
        let mut shown: Vec<u16> = words(text).iter().filter_map(number).collect();
        shown.sort_unstable();
        [self.year, self.year % 100].into_iter().any(|year| {
            let mut parts = [self.day.into(), self.month.into(), year];
            parts.sort_unstable();
            shown == parts
        })
    }

    /// The ways to write it for this field, the likeliest first. Where the field names no format, it stays ISO.
    pub fn for_field(self, field: &Field) -> Vec<String> {
        match part_of(field) {
            Some(Part::Year) => vec![self.write(Part::Year, 4)],
            Some(part) => {
                let names = month_names(self.month).filter(|_| part == Part::Month && field.kind != Kind::Text);
                [self.write(part, 2), self.write(part, 1)].into_iter().chain(names.map(Into::into)).collect()
            }
            None => {
                let pattern =
                    [&field.placeholder, &field.label, &field.help].into_iter().find_map(|text| pattern_in(text));
                let written = pattern.filter(|_| field.kind != Kind::Date).map(|(parts, separator)| {
                    let parts: Vec<_> = parts.into_iter().map(|(part, width)| self.write(part, width)).collect();
                    parts.join(&separator.to_string())
                });
                vec![written.unwrap_or_else(|| self.iso())]
            }
        }
    }
}
