//! The lines of one sheet, read one at a time. Only the cells that exist take time or room.

use std::collections::{BTreeMap, HashMap};

use crate::cell::Formats;
use crate::formula::summary_of;
use crate::grid::SourceLine;
use crate::strings::{Strings, rich_text, unescape};
use crate::text::{Cell, Text};
use crate::xml::{Element, Xml};
use crate::{MAX_COLUMNS, Result};

/// How many cells may show the text of a merged cell above them, over all sheets.
const MAX_MERGED_CELLS: usize = 10_000_000;

/// What the sheets of a workbook have in common.
pub struct Workbook {
    pub strings: Strings,
    pub formats: Formats,
    pub merged_cells: usize,
}

pub struct Sheet<'a> {
    xml: Xml<'a>,
    shared: &'a mut Workbook,
    /// The last line of each cell that is merged downwards, by its column and first line.
    merges: HashMap<(usize, usize), usize>,
    /// The last line and the text of those that have begun, by their column.
    hanging: BTreeMap<usize, (usize, Option<Cell>)>,
    line: usize,
    /// A fault of the file as a whole, which no other sheet makes up for.
    pub fault: Option<String>,
}

/// The column, from 0, and the line of a place such as `B7`.
pub fn locate(place: &str) -> Option<(usize, usize)> {
    let (letters, digits) =
        place.split_at(place.find(|c: char| !c.is_ascii_uppercase()).filter(|&at| (1..=3).contains(&at))?);
    Some((letters.bytes().fold(0, |sum, letter| sum * 26 + usize::from(letter - b'A') + 1) - 1, digits.parse().ok()?))
}

/// They stand after the cells, so they need a pass of their own.
fn merges_in(part: &str) -> Result<HashMap<(usize, usize), usize>> {
    let (mut xml, mut merges) = (Xml::new(part), HashMap::new());
    if !part.contains("mergeCell") {
        return Ok(merges);
    }
    while let Some(merge) = xml.find("mergeCell")? {
        if let Some((from, to)) = merge.attribute("ref")?.split_once(':')
            && let Some((start, (_, last_line))) = locate(from).zip(locate(to))
            && last_line > start.1
        {
            merges.insert(start, last_line);
        }
    }
    Ok(merges)
}

impl<'a> Sheet<'a> {
    pub fn new(part: &'a str, shared: &'a mut Workbook) -> Result<Self> {
        let merges = merges_in(part)?;
        Ok(Self { xml: Xml::new(part), shared, merges, hanging: BTreeMap::new(), line: 0, fault: None })
    }

    fn cell(&mut self, element: &Element<'a>, column: usize) -> Result<Option<Cell>> {
        let (mut value, mut inline, mut formula) = (String::new(), String::new(), None);
        while let Some(part) = self.xml.child(element)? {
            match part.name() {
                "v" => value = self.xml.text(&part)?,
                "is" => inline = rich_text(&mut self.xml, &part)?,
                "f" => formula = Some(self.xml.text(&part)?),
                _ => {}
            }
        }
        let mut text = match (element.attribute("t")?.as_str(), value.trim()) {
            ("inlineStr", _) => Text::new(&inline),
            ("str", _) => Text::new(&unescape(&value)),
            (_, "") if formula.is_some() => {
                Text::faulty("#", "has a formula with no result. Open the file in a spreadsheet and save it")
            }
            (_, "") => return Ok(None),
            ("s", number) => return Ok(self.shared.strings.cell(number)),
            ("b", value) => Text::new(if value == "0" { "FALSE" } else { "TRUE" }),
            ("e", error) => Text::faulty(error, &format!("shows the error {error}. Correct it")),
            ("d", date) => Formats::show_iso(date),
            (_, number) => self.shared.formats.show(number, element.number("s")?.unwrap_or(0) as usize),
        };
        if let Some(formula) = formula {
            text.summary = summary_of(&formula, column, self.line);
        }
        Ok(text.into_cell())
    }

    /// A cell that is merged downwards shows beside each of its rows.
    fn add_merged(&mut self, cells: &mut BTreeMap<usize, Option<Cell>>) -> Result<()> {
        let line = self.line;
        self.hanging.retain(|_, (last_line, _)| line <= *last_line);
        self.shared.merged_cells += self.hanging.len();
        if self.shared.merged_cells > MAX_MERGED_CELLS {
            return Err(format!("Its merged cells cover more than {MAX_MERGED_CELLS} cells. Unmerge or remove them."));
        }
        for (column, (_, cell)) in &self.hanging {
            cells.insert(*column, cell.clone());
        }
        Ok(())
    }

    fn record(&mut self) -> Result<Option<SourceLine>> {
        let Some(row) = self.xml.find("row")? else { return Ok(None) };
        self.line = row.number("r")?.map_or(self.line + 1, |number| number as usize);
        let (mut cells, mut count) = (BTreeMap::new(), 0);
        while let Some(element) = self.xml.child(&row)? {
            if element.name() != "c" {
                continue;
            }
            let column = locate(&element.attribute("r")?).map_or(count, |(column, _)| column).min(MAX_COLUMNS);
            let cell = self.cell(&element, column)?;
            if let Some(&last_line) = self.merges.get(&(column, self.line)) {
                self.hanging.insert(column, (last_line, cell.clone()));
            }
            cells.insert(column, cell);
            count = count.max(column + 1);
        }
        if cells.values().any(Option::is_some) {
            self.add_merged(&mut cells)?;
        }
        let cells = cells.into_iter().filter_map(|(column, cell)| Some((column, cell?))).collect();
        Ok(Some(SourceLine { line: self.line, more_lines: 0, count, cells, is_hidden: row.flag("hidden")? }))
    }
}

impl Iterator for Sheet<'_> {
    type Item = Result<SourceLine>;

    fn next(&mut self) -> Option<Result<SourceLine>> {
        self.record().inspect_err(|why| self.fault = Some(why.clone())).transpose()
    }
}
