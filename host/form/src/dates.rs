//! An ISO date, in the form that a field asks for.

use serde::Serialize;

use crate::normal::{words, words_of_code};
use crate::vocabulary::{DAY, MONTH, MONTHS, YEAR};
use crate::{Field, FieldKind, Requirement, Section};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Date {
    pub year: u16,
    pub month: u8,
    pub day: u8,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum DatePart {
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

/// A text without the time of day that ends it, as in "4 March 2027, 6:00 PM". An ISO one keeps its time.
fn without_time(text: &str) -> &str {
    let Some((before, after)) = text.split_once(':') else { return text };
    let date = before.trim_end_matches(|c: char| c.is_ascii_digit());
    let has_time = date.len() < before.len() && date.ends_with(' ') && after.starts_with(|c: char| c.is_ascii_digit());
    if has_time { date.trim_end_matches([' ', ',']) } else { text }
}

/// Whether a text could be a whole date, in digits or with its month's name, and with or without a time.
pub fn may_be_date(text: &str) -> bool {
    let date = without_time(text.split_once('T').filter(|(date, _)| looks_like_date(date)).map_or(text, |it| it.0));
    let parts = words(date);
    let is_month = |word: &String| (1..=12).flat_map(month_names).any(|name| words(name).concat() == *word);
    let numbers = parts.iter().filter(|word| word.starts_with(|c: char| c.is_ascii_digit())).count();
    looks_like_date(date) || numbers == 2 && parts.iter().any(is_month)
}

/// Whether a page that shows `shown` has only written the date `typed` in its own way. It can read an ISO date in just one
/// way. Any other must keep the order of its numbers, or show its month by name.
pub fn is_same_date(typed: &str, shown: &str) -> bool {
    if let Some(date) = Date::parse(typed) {
        return date.is_shown_by(shown);
    }
    let numbers =
        |text: &str| text.split(['-', '/', '.']).map(|part| part.trim().parse().ok()).collect::<Option<Vec<u16>>>();
    let Some(&[a, b, year]) = numbers(typed).as_deref().filter(|_| looks_like_date(typed)) else { return false };
    let mut readings =
        [(a, b), (b, a)].into_iter().filter_map(|(month, day)| Date::parse(&format!("{year}-{month}-{day}")));
    numbers(shown).map_or_else(|| readings.any(|date| date.is_shown_by(shown)), |shown| shown == [a, b, year])
}

/// The part of a date that a field takes, if it takes only one.
pub fn part_of(field: &Field) -> Option<DatePart> {
    let label = words(&field.label);
    let parts = [
        (DatePart::Day, "bday-day", &DAY),
        (DatePart::Month, "bday-month", &MONTH),
        (DatePart::Year, "bday-year", &YEAR),
    ];
    let (part, ..) =
        parts.into_iter().find(|(_, token, names)| field.autocomplete.ends_with(token) || names.is(&label))?;
    let may_be_part = matches!(field.kind, FieldKind::Text | FieldKind::Select | FieldKind::Combobox);
    (may_be_part && !field.is_lone_day).then_some(part)
}

/// Names the three boxes or lists of a date by their parts, and makes the one label that they share their section.
pub(crate) fn gather(fields: &mut [Field]) {
    let part = |field: &Field| {
        let prompt = field.options.first().map_or("", |option| &option.label);
        let code = words_of_code(&field.name).pop().into_iter().collect();
        let texts = [words(&field.label), words(&field.placeholder), words(prompt), code];
        let (name, _) = texts.iter().find_map(|text| {
            [("Day", &DAY), ("Month", &MONTH), ("Year", &YEAR)].into_iter().find(|(_, names)| names.is(text))
        })?;
        matches!(field.kind, FieldKind::Text | FieldKind::Select).then_some(name)
    };
    let mut start = 0;
    while let Some(run) = fields.get_mut(start..start + 3) {
        let parts: Vec<_> = run.iter().filter_map(part).collect();
        if !["Day", "Month", "Year"].iter().all(|name| parts.contains(name)) {
            start += 1;
            continue;
        }
        let titled = run.iter().filter(|field| part_of(field).is_none() && !field.label.is_empty());
        let titles: Vec<_> = titled.map(|field| field.label.clone()).collect();
        // Each of "Birth day", "Birth month" and "Birth year" says more than its part.
        if titles.iter().all(|title| *title == titles[0]) {
            for (field, name) in run.iter_mut().zip(parts) {
                field.sections.splice(..0, titles.first().map(|title| Section { title: title.clone(), inside: true }));
                field.required = field
                    .required
                    .or(titles.first().filter(|title| title.contains('*')).map(|_| Requirement::Asterisk));
                if part_of(field).is_none() {
                    field.label = name.into();
                }
            }
        }
        start += 3;
    }
    let names_month = |field: &Field| MONTH.occur_in(&words(&field.label)) || part(field) == Some("Month");
    if !fields.iter().any(|field| names_month(field) || part_of(field) == Some(DatePart::Month)) {
        for field in fields.iter_mut().filter(|field| field.kind == FieldKind::Text) {
            field.is_lone_day = part_of(field) == Some(DatePart::Day);
        }
    }
}

/// The parts of a date with their widths, and what stands between them.
type DatePattern = (Vec<(DatePart, usize)>, String);

fn pattern_of(tokens: &[&str], separator: &str) -> Option<DatePattern> {
    // In French, `jj` is the day. In German and Dutch it is the year.
    let is_french = tokens.iter().any(|token| token.starts_with('a'));
    let part = |token: &&str| {
        let part = match *token {
            "jj" if is_french => DatePart::Day,
            "d" | "dd" | "t" | "tt" | "j" | "gg" => DatePart::Day,
            "m" | "mm" | "mmm" => DatePart::Month,
            "yy" | "yyyy" | "aa" | "aaaa" | "jjjj" | "rrrr" | "åååå" | "jj" => DatePart::Year,
            _ => return None,
        };
        Some((part, token.chars().count()))
    };
    let parts = tokens.iter().map(part).collect::<Option<Vec<_>>>()?;
    let count = |wanted| parts.iter().filter(|(part, _)| *part == wanted).count();
    (count(DatePart::Day) <= 1 && count(DatePart::Month) == 1 && count(DatePart::Year) == 1)
        .then(|| (parts, separator.into()))
}

/// An example such as `31/12/1980`, if its day can be told from its month.
fn example_in(word: &str) -> Option<DatePattern> {
    let separator = word.chars().find(|c| "/.-".contains(*c))?;
    let token = |digits: &str| match (digits.parse::<u16>().ok()?, digits.len()) {
        (_, 4) => Some("yyyy"),
        (13..=31, _) => Some("dd"),
        (1..=12, _) => Some("mm"),
        _ => None,
    };
    pattern_of(&word.split(separator).map(token).collect::<Option<Vec<_>>>()?, &separator.to_string())
        .filter(|(parts, _)| parts.len() == 3)
}

/// A pattern such as `dd/mm/yyyy`, `TT.MM.JJ`, `DD MMM YYYY`, `DDMMYY` or `MM/YY` in a text.
fn pattern_in(text: &str) -> Option<DatePattern> {
    let text = text.to_lowercase().replace(" / ", "/");
    let words = text.split(|c: char| !c.is_alphanumeric() && !"/.-".contains(c));
    let words: Vec<_> = words.map(|word| word.trim_matches(['.', '-'])).collect();
    let in_word = |word: &&str| match word.chars().find(|c| !c.is_alphabetic()) {
        Some(separator) => pattern_of(&word.split(separator).collect::<Vec<_>>(), &separator.to_string()),
        None if word.len() < 4 => None,
        None => {
            let letters: Vec<_> = word.chars().collect();
            let runs: Vec<_> = letters.chunk_by(|a, b| a == b).map(String::from_iter).collect();
            pattern_of(&runs.iter().map(String::as_str).collect::<Vec<_>>(), "")
        }
    };
    let spaced = || words.windows(3).find_map(|three| pattern_of(three, " "));
    words.iter().find_map(in_word).or_else(spaced).or_else(|| words.iter().find_map(|word| example_in(word)))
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

    fn write(self, part: DatePart, width: usize) -> String {
        let number = match part {
            DatePart::Month if width == 3 => {
                return month_names(self.month).take(1).flat_map(str::chars).take(3).collect();
            }
            DatePart::Day => self.day.into(),
            DatePart::Month => self.month.into(),
            DatePart::Year if width == 2 => self.year % 100,
            DatePart::Year => self.year,
        };
        format!("{number:0width$}")
    }

    /// Whether a text has its three parts in any order, and no other number but a time of day.
    pub fn is_shown_by(self, text: &str) -> bool {
        let number = |word: &String| {
            let is_month = month_names(self.month).any(|name| words(name).concat() == *word);
            word.trim_end_matches(char::is_alphabetic).parse().ok().or(is_month.then_some(self.month.into()))
        };
        let mut shown: Vec<u16> = words(without_time(text)).iter().filter_map(number).collect();
        shown.sort_unstable();
        [self.year, self.year % 100].into_iter().any(|year| {
            let mut parts = [self.day.into(), self.month.into(), year];
            parts.sort_unstable();
            shown == parts
        })
    }

    /// In the format that a text names, as "dd/mm/yyyy" does.
    pub fn in_format_of(self, hint: &str) -> Option<String> {
        let (parts, separator) = pattern_in(hint)?;
        Some(parts.into_iter().map(|(part, width)| self.write(part, width)).collect::<Vec<_>>().join(&separator))
    }

    /// The ways to write it for this field, the likeliest first. Where the field names no format, it stays ISO.
    pub fn for_field(self, field: &Field) -> Vec<String> {
        match part_of(field) {
            Some(DatePart::Year) => vec![self.write(DatePart::Year, 4)],
            Some(DatePart::Month) if field.kind != FieldKind::Text => {
                let numbers = [self.write(DatePart::Month, 2), self.write(DatePart::Month, 1)];
                numbers.into_iter().chain(month_names(self.month).map(Into::into)).collect()
            }
            Some(part) => vec![self.write(part, 2), self.write(part, 1)],
            None if field.kind == FieldKind::Date => vec![self.iso()],
            None => {
                let mut hints = [&field.placeholder, &field.label, &field.help, &field.title].into_iter();
                vec![hints.find_map(|hint| self.in_format_of(hint)).unwrap_or_else(|| self.iso())]
            }
        }
    }
}
