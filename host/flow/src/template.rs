//! Putting cells where `{{column}}` stands. A cell is always text: in a URL, a selector or a list it can fill only the
//! place that the flow has given it.

use std::collections::BTreeMap;

use pillion_model::{Code, QueryKind, Result, Target, brief, for_a_url};
use pillion_rows::column_key;
use serde_json::{Map, Value};

use crate::{DateFormats, FlowStep};

/// A row. With no cells, it makes them up and collects the columns that are asked for.
pub struct Cells<'a> {
    columns: Vec<String>,
    row: Option<&'a [Box<str>]>,
    uses: usize,
    /// The cells that the present step takes in another format, by their column's key.
    dates: Vec<(String, String)>,
}

impl<'a> Cells<'a> {
    pub fn samples() -> Self {
        Self { columns: Vec::new(), row: None, uses: 0, dates: Vec::new() }
    }

    pub fn of(columns: &[String], row: &'a [Box<str>]) -> Self {
        Self { columns: columns.into(), row: Some(row), uses: 0, dates: Vec::new() }
    }

    pub fn are_samples(&self) -> bool {
        self.row.is_none()
    }

    pub fn uses(&self) -> usize {
        self.uses
    }

    pub fn into_columns(self) -> Vec<String> {
        self.columns
    }

    /// Until the next call, the cells of these columns are given as the formats say. An empty one stays empty.
    pub fn write_dates(&mut self, dates: &BTreeMap<String, DateFormats>) -> Result<()> {
        self.dates.clear();
        for (column, formats) in dates {
            let cell = self.get(column, "").to_owned();
            if cell.is_empty() {
                continue;
            }
            let date = formats.convert(&cell).ok_or_else(|| {
                let why = format!("The cell {} is {}, and no date like {}.", brief(column), brief(&cell), formats.from);
                Code::InvalidArgument.because(why)
            })?;
            self.dates.push((column_key(column), date));
        }
        Ok(())
    }

    fn get(&mut self, name: &str, sample: &'a str) -> &str {
        self.uses += 1;
        let key = column_key(name);
        let at = self.columns.iter().position(|column| column_key(column) == key);
        if at.is_none() {
            self.columns.push(name.into());
        }
        match self.dates.iter().find(|(column, _)| *column == key) {
            Some((_, date)) => date,
            None => self.row.zip(at).map_or(sample, |(row, at)| &row[at]),
        }
    }

    /// For a place in which nothing would match anything, or something else.
    fn filled(&mut self, name: &str, sample: &'a str) -> Result<&str> {
        Some(self.get(name, sample))
            .filter(|cell| !cell.is_empty())
            .ok_or_else(|| Code::InvalidArgument.because(format!("The cell {} is empty.", brief(name))))
    }
}

/// Text that stays as it is in a flow.
pub fn escape(text: &str) -> String {
    text.replace("{{", "{{{{")
}

pub(crate) fn unescape(text: &str) -> String {
    text.replace("{{{{", "{{")
}

pub fn has_column(template: &str) -> bool {
    template.replace("{{{{", "").contains("{{")
}

/// `put` gets what has been made so far and a column's name, and gives what to add.
fn fill(template: &str, mut put: impl FnMut(&str, &str) -> Result<String>) -> Result<String> {
    let (mut made, mut rest) = (String::new(), template);
    while let Some((before, after)) = rest.split_once("{{") {
        made += before;
        if let Some(after) = after.strip_prefix("{{") {
            made += "{{";
            rest = after;
        } else if after.starts_with('{') {
            made.push('{');
            rest = &rest[before.len() + 1..];
        } else {
            let found = after.split_once("}}").filter(|(name, _)| !name.trim().is_empty() && !name.contains("{{"));
            let (name, after) = found.ok_or_else(|| {
                Code::InvalidArgument.because(format!(
                    "In {}, a {{{{ has no column and }}}} after it. For the braces themselves, write {{{{{{{{.",
                    brief(template)
                ))
            })?;
            made += &put(&made, name.trim())?;
            rest = after;
        }
    }
    Ok(made + rest)
}

/// The columns that the steps name, for a summary. It checks nothing.
pub fn columns_of(steps: &[FlowStep]) -> Vec<String> {
    let mut cells = Cells::samples();
    for step in steps {
        _ = fill_texts(&mut step.args.clone().into(), &mut |_, column| Ok(cells.get(column, "").into()));
    }
    cells.into_columns()
}

/// A cell with which a URL starts is taken as one. Any other is one part of its path or query.
pub fn fill_url(template: &str, cells: &mut Cells) -> Result<String> {
    fill(template.trim(), |made, name| {
        if made.is_empty() {
            return cells.filled(name, "http://sample.invalid").map(Into::into);
        }
        let in_path = !made.contains(['?', '#']);
        match if in_path { cells.filled(name, "1")? } else { cells.get(name, "1") } {
            dots @ ("." | "..") if in_path => Err(Code::InvalidArgument
                .because(format!("The cell {} is {dots:?}, which would lead to another page.", brief(name)))),
            cell => Ok(for_a_url(cell)),
        }
    })
}

pub(crate) fn flag_of(cell: &str) -> Option<bool> {
    match cell.to_lowercase().as_str() {
        "true" | "yes" | "y" | "1" | "x" | "on" => Some(true),
        "false" | "no" | "n" | "0" | "" | "off" => Some(false),
        _ => None,
    }
}

fn fill_flag(template: &str, cells: &mut Cells) -> Result<bool> {
    let cell = fill(template, |_, name| Ok(cells.get(name, "yes").into()))?;
    flag_of(&cell).ok_or_else(|| Code::InvalidArgument.because(format!("{} is neither yes nor no.", brief(&cell))))
}

fn fill_texts(value: &mut Value, put: &mut impl FnMut(&str, &str) -> Result<String>) -> Result<()> {
    match value {
        Value::String(text) => fill(text, put).map(|filled| *text = filled),
        Value::Array(items) => items.iter_mut().try_for_each(|item| fill_texts(item, put)),
        Value::Object(members) => members.values_mut().try_for_each(|member| fill_texts(member, put)),
        _ => Ok(()),
    }
}

/// Targets are left for [`fill_target`], which gets them once they are parsed.
pub fn fill_args(args: &mut Map<String, Value>, cells: &mut Cells) -> Result<()> {
    for (name, value) in args {
        match (name.as_str(), &*value) {
            ("target" | "to", _) => {}
            ("url", Value::String(url)) => *value = fill_url(url, cells)?.into(),
            ("checked" | "accept", Value::String(flag)) => *value = fill_flag(flag, cells)?.into(),
            ("text" | "values" | "paths" | "secret" | "save_as" | "arg", _) => {
                fill_texts(value, &mut |_, column| Ok(cells.get(column, "sample").into()))?;
            }
            _ => {
                let way = if name == "expression" { "Pass it in arg" } else { "Write the value itself" };
                fill_texts(value, &mut |_, _| {
                    Err(Code::InvalidArgument
                        .because(format!("A cell cannot stand in {name}, as it would change the step. {way}.")))
                })?;
            }
        }
    }
    Ok(())
}

/// An escape means the same in a name and in a string.
fn css_text(cell: &str, starts_name: bool) -> String {
    let is_plain = |at: usize, c: char| c.is_ascii_alphabetic() || c.is_ascii_digit() && (at > 0 || !starts_name);
    cell.char_indices()
        .map(|(at, c)| if is_plain(at, c) { c.into() } else { format!("\\{:06x} ", u32::from(c)) })
        .collect()
}

/// XPath has no escapes, so a literal with both kinds of quote is joined from parts.
fn fill_xpath(template: &str, cells: &mut Cells) -> Result<String> {
    let outside =
        |code| fill(code, |_, _| Err(Code::InvalidArgument.because("In an xpath, a cell must stand between quotes.")));
    let (mut made, mut rest) = (String::new(), template);
    while let Some(start) = rest.find(['"', '\'']) {
        let Some((literal, after)) = rest[start + 1..].split_once(&rest[start..=start]) else { break };
        let text = fill(literal, |_, name| cells.filled(name, "sample").map(Into::into))?;
        made += &outside(&rest[..start])?;
        made += &if text.contains('"') {
            format!("concat(\"{}\")", text.replace('"', "\", '\"', \""))
        } else {
            format!("\"{text}\"")
        };
        rest = after;
    }
    Ok(made + &outside(rest)?)
}

pub fn fill_target(target: &mut Target, cells: &mut Cells) -> Result<()> {
    let Target::Query(query) = target else {
        return Err(Code::InvalidArgument
            .because(format!("{target} is a ref, which means nothing on another visit."))
            .hint("Give a role and name, or label=."));
    };
    match query.kind {
        QueryKind::Xpath => query.value = fill_xpath(&query.value, cells)?,
        QueryKind::Css => {
            query.value = fill(&query.value, |made, name| {
                Ok(css_text(cells.filled(name, "1")?, made.ends_with(['#', '.', '='])))
            })?;
        }
        _ => {
            for text in std::iter::once(&mut query.value).chain(&mut query.name) {
                *text = fill(text, |_, name| cells.filled(name, "sample").map(Into::into))?;
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    const HOSTILE: &str = "([ -~é\n]|\\{\\{a\\}\\}| >> nth=1|\\.\\./){1,12}";

    fn filled(args: &Value, cell: &str) -> Result<Value> {
        let mut args = args.as_object().cloned().unwrap();
        fill_args(&mut args, &mut Cells::of(&["A".into()], &[cell.into()])).map(|()| args.into())
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_cell_is_text(cell in HOSTILE) {
            let args = json!({ "text": "{{{ a }}}", "values": ["{{a}}"], "arg": { "x": "{{a}}" } });
            let expected = json!({ "text": format!("{{{cell}}}"), "values": [cell], "arg": { "x": cell } });
            prop_assert_eq!(filled(&args, &cell).unwrap(), expected);
        }

        #[test]
        fn a_cell_is_one_part_of_a_url(cell in HOSTILE) {
            match filled(&json!({ "url": "https://a.test/x/{{a}}/y?q={{a}}" }), &cell) {
                Ok(args) => {
                    let url = url::Url::parse(args["url"].as_str().unwrap()).unwrap();
                    prop_assert_eq!((url.host_str(), url.path_segments().unwrap().count()), (Some("a.test"), 3));
                    prop_assert_eq!(url.query_pairs().collect::<Vec<_>>(), [("q".into(), cell.into())]);
                }
                Err(_) => prop_assert!(cell == "." || cell == ".."),
            }
        }

        #[test]
        fn a_cell_is_a_whole_name(cell in HOSTILE) {
            let mut target = Target::parse("button \"{{a}}\"").unwrap();
            fill_target(&mut target, &mut Cells::of(&["a".into()], &[cell.as_str().into()])).unwrap();
            let Target::Query(query) = target else { panic!() };
            prop_assert_eq!((query.value.as_str(), query.name, query.index), ("button", Some(cell), None));
        }

        #[test]
        fn escaped_text_comes_back(text in "[{}a]{0,9}") {
            prop_assert_eq!(fill(&escape(&text), |_, _| Ok("cell".into())).unwrap(), text);
        }
    }
}
