//! A number in a sheet, as its format shows it.

use std::collections::HashMap;

use ssfmt::{DateSystem, FormatOptions, NumberFormat};

use crate::Result;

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

impl Formats {
    pub fn new(ids: Vec<u32>, codes: HashMap<u32, String>, from_1904: bool) -> Self {
        let date_system = if from_1904 { DateSystem::Date1904 } else { DateSystem::Date1900 };
        Self { ids, codes, parsed: HashMap::new(), options: FormatOptions { date_system, ..FormatOptions::default() } }
    }

    pub fn show(&mut self, stored: &str, style: usize) -> Result<String> {
        let value = stored.parse().ok().filter(|value: &f64| value.is_finite());
        let value = value.ok_or("holds a damaged number. Enter it again")?;
        let plain = general(stored, value);
        let digits = plain.trim_start_matches('-').split('.').next().unwrap_or_default();
        if digits.len() > PRECISION && digits[PRECISION..].bytes().all(|digit| digit == b'0') {
            return Err(format!(
                "holds {plain}, and a spreadsheet keeps only {PRECISION} digits of a number. Format the column as text, and enter it again"
            ));
        }
        let Some(&id) = self.ids.get(style) else { return Ok(plain) };
        match self.parsed.entry(id).or_insert_with(|| parse(id, self.codes.get(&id).map(String::as_str))) {
            Ok(Some(format)) if digits.len() <= PRECISION => match format.try_format(value, &self.options) {
                Ok(shown) if !shown.is_empty() || !format.is_date_format() => Ok(shown),
                _ => Err(format!("holds {plain}, which its format cannot show. Correct it")),
            },
            Ok(_) => Ok(plain),
            Err(why) => Err(why.clone()),
        }
    }

    /// For the rare sheet that stores a date as ISO text.
    pub fn show_iso(stored: &str) -> String {
        stored.trim_end_matches('Z').trim_end_matches(".000").trim_end_matches("T00:00:00").replace('T', " ")
    }
}
