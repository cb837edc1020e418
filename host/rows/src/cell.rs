//! A number in a sheet, as its format shows it.

use std::collections::HashMap;

use ssfmt::date_serial::serial_to_date;
use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use crate::text::Text;
use crate::{Date, Result, Values};

/// A spreadsheet keeps this many digits of a number.
const PRECISION: usize = 15;

/// Excel's own limit is 255. Each cell takes time by the length of its format.
const MAX_CODE_BYTES: usize = 1_000;

pub struct Formats {
    /// The id of a format, by the number of a cell's style.
    ids: Vec<u32>,
    /// The workbook's own formats, by their id.
    codes: HashMap<u32, String>,
    /// Those that a cell has used so far. `None` is General.
    parsed: HashMap<u32, Result<Option<NumberFormat>>>,
    options: FormatOptions,
    values: Option<Values>,
}

/// Excel shows these in the order and language of the reader's own system, which the file does not name.
fn neutral(id: u32, code: Option<&str>) -> Option<&'static str> {
    match (id, code.map(str::to_lowercase)) {
        (14, None) => Some("yyyy-mm-dd"),
        (22, None) => Some("yyyy-mm-dd hh:mm"),
        (_, Some(code)) if code.starts_with("[$-f800]") || code.starts_with("[$-x-sysdate]") => Some("yyyy-mm-dd"),
        (_, Some(code)) if code.starts_with("[$-f400]") || code.starts_with("[$-x-systime]") => Some("hh:mm:ss"),
        _ => None,
    }
}

/// Whether it spells out months or days in a language other than English.
fn is_foreign(code: &str) -> bool {
    let code = code.to_lowercase();
    let language = code.split_once("[$-").and_then(|(_, rest)| rest.split(']').next());
    let is_english = |tag: &str| tag.ends_with("09") || tag.starts_with("en");
    (code.contains("mmm") || code.contains("ddd")) && !language.is_none_or(is_english)
}

/// Every digit, where a narrow column would show `1.23457E+11`.
fn general(stored: &str, value: f64) -> String {
    if stored.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit()) {
        return stored.into();
    }
    format!("{value:.digits$e}", digits = PRECISION - 1).parse::<f64>().unwrap_or(value).to_string()
}

fn parse(id: u32, own: Option<&str>) -> Result<Option<NumberFormat>> {
    let unknown = || {
        let code: String = own.unwrap_or("built in").chars().take(80).collect();
        format!("has a format that pillion cannot show ({code}). Give it another, or save as CSV")
    };
    match neutral(id, own).or(own).or(ssfmt::format_code_from_id(id)) {
        Some(code) if code.eq_ignore_ascii_case("general") || code == "@" => Ok(None),
        Some(code) if code.len() <= MAX_CODE_BYTES && !is_foreign(code) => {
            NumberFormat::parse(code).map(Some).map_err(|_| unknown())
        }
        _ => Err(unknown()),
    }
}

/// Whether `shown` lacks a digit of the number `plain`, or its sign.
fn loses_digits(shown: &str, plain: &str) -> bool {
    let digits_of = |text: &str| text.chars().filter(char::is_ascii_digit).collect::<String>();
    // Arithmetic leaves noise far behind the point, as in 0.0999999999999091.
    let value: f64 = plain.parse().unwrap_or_default();
    let is_noisy = plain.split_once('.').is_some_and(|(_, fraction)| fraction.len() > 9);
    let rounded = if is_noisy { format!("{value:.9}").trim_end_matches('0').into() } else { plain.to_owned() };
    let digits = digits_of(&rounded);
    match digits.trim_start_matches('0') {
        "" => !shown.contains('0'),
        digits => !digits_of(shown).contains(digits) || value < 0.0 && !shown.contains(['-', '−', '(']),
    }
}

/// Whether a format has put zeros before a whole number, as in the postal code 00501.
fn is_padded(shown: &str, plain: &str) -> bool {
    let is_whole = plain.bytes().all(|byte| byte.is_ascii_digit()) && plain != "0";
    is_whole && shown.chars().find(char::is_ascii_digit) == Some('0') && !loses_digits(shown, plain)
}

/// A number that is stored as `stored`, and is no date. `show` gives what its format makes of it, or `None` for General.
pub fn number(stored: &str, values: Option<Values>, show: impl FnOnce(f64) -> Result<Option<String>>) -> Text {
    let Some(value) = stored.parse().ok().filter(|value: &f64| value.is_finite()) else {
        return Text::faulty("#", "holds a damaged number. Enter it again");
    };
    let plain = general(stored, value);
    let digits = plain.trim_start_matches('-').split('.').next().unwrap_or_default();
    let text = if digits.len() > PRECISION && digits[PRECISION..].bytes().all(|digit| digit == b'0') {
        let why = format!(
            "holds {plain}, and a spreadsheet keeps only {PRECISION} digits of a number. Format the column as text, and enter it again"
        );
        Text::faulty(&plain, &why)
    } else {
        match (show(value), values) {
            (Err(why), _) => Text::faulty(&plain, &why),
            (Ok(None), _) => Text::new(&plain),
            _ if digits.len() > PRECISION => Text::new(&plain),
            (Ok(Some(shown)), Some(Values::Stored)) if !is_padded(&shown, &plain) => Text::new(&plain),
            (Ok(Some(shown)), None) if loses_digits(&shown, &plain) => {
                let why = format!(
                    "shows {:?}, but holds {plain}. Add --values shown to send what the sheet shows, or --values stored \
                     to send the numbers that it holds",
                    shown.trim()
                );
                Text::faulty(&shown, &why)
            }
            (Ok(Some(shown)), _) => Text::new(&shown),
        }
    };
    Text { amount: Some([value; 2]), ..text }
}

/// A date or a time that a spreadsheet shows as `shown`.
pub fn moment(shown: &str, date: Option<Date>) -> Text {
    Text { amount: None, date, ..Text::new(shown) }
}

fn date_of(serial: f64, system: DateSystem) -> Option<Date> {
    // A time alone has no day.
    if serial < 1.0 {
        return None;
    }
    let (year, month, day) = serial_to_date(serial, system)?;
    Some(Date { year: year.try_into().ok()?, month: month.try_into().ok()?, day: day.try_into().ok()? })
}

impl Formats {
    pub fn new(ids: Vec<u32>, codes: HashMap<u32, String>, from_1904: bool, values: Option<Values>) -> Self {
        let date_system = if from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        let options = FormatOptions { date_system, ..FormatOptions::default() };
        Self { ids, codes, parsed: HashMap::new(), options, values }
    }

    pub fn show(&mut self, stored: &str, style: usize) -> Text {
        let Some(&id) = self.ids.get(style) else { return number(stored, self.values, |_| Ok(None)) };
        let format = match self.parsed.entry(id).or_insert_with(|| parse(id, self.codes.get(&id).map(String::as_str))) {
            Ok(Some(format)) => format,
            Ok(None) => return number(stored, self.values, |_| Ok(None)),
            Err(why) => return number(stored, self.values, |_| Err(why.clone())),
        };
        let cannot_show = |value| format!("holds {value}, which its format cannot show. Correct it");
        let show = |value| format.try_format(value, &self.options).map_err(|_| cannot_show(value));
        if !format.is_date_format() {
            return number(stored, self.values, |value| show(value).map(Some));
        }
        let value = stored.parse().ok().filter(|value: &f64| value.abs() < 1e15);
        match value.map(|value| (value, show(value))) {
            Some((value, Ok(shown))) if !shown.is_empty() => moment(&shown, date_of(value, self.options.date_system)),
            _ => number(stored, self.values, |value| Err(cannot_show(value))),
        }
    }

    /// For the rare sheet that stores a date as ISO text.
    pub fn show_iso(stored: &str) -> Text {
        let shown = stored.trim_end_matches('Z').trim_end_matches(".000").trim_end_matches("T00:00:00");
        moment(&shown.replace('T', " "), Date::of_iso(stored))
    }
}
