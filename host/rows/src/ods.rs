//! OpenDocument spreadsheets. A cell holds both its value and the text that it shows.

use std::collections::{BTreeMap, HashSet};

use crate::cell::{moment, number};
use crate::formula::summary_of;
use crate::grid::SourceLine;
use crate::package::Package;
use crate::room::{MAX_CELLS, too_many_cells};
use crate::sheets::SheetSearch;
use crate::text::{Cell, Text};
use crate::xlsx::check_count;
use crate::xml::{Element, Xml};
use crate::{Date, MAX_COLUMNS, Result, Values};

/// One element can stand for any number of spaces. It takes about this many bytes itself.
const MAX_SPACES: u32 = 100;

struct Sheet<'a, 'b> {
    xml: &'b mut Xml<'a>,
    table: Element<'a>,
    values: Option<Values>,
    /// Of the latest row that was read.
    line: usize,
    /// A row that the file repeats, and how often it is still to come.
    repeated: Option<(SourceLine, usize)>,
    /// The last line and the text of each cell that is merged downwards, by its column.
    hanging: BTreeMap<usize, (usize, Cell)>,
    /// How many cells the workbook has stood for so far.
    cell_count: &'b mut usize,
    /// A fault of the file as a whole, which no other sheet makes up for.
    fault: Option<String>,
}

fn count_of(element: &Element, attribute: &str) -> Result<usize> {
    Ok(element.number(attribute)?.unwrap_or(1).max(1) as usize)
}

/// `of:=SUM([.D2:.D9])` in xlsx's notation. A place on another sheet keeps a point, which becomes xlsx's `!`.
fn in_xlsx_notation(formula: &str) -> String {
    let formula = formula.split_once('=').map_or(formula, |(_, rest)| rest);
    formula.replace("[.", "").replace(":.", ":").replace(']', "").replace('[', "!")
}

fn add_spacing(element: &Element, text: &mut String) -> Result<()> {
    match element.name() {
        "s" => *text += &" ".repeat(element.number("c")?.unwrap_or(1).min(MAX_SPACES) as usize),
        "tab" => text.push('\t'),
        "line-break" => text.push('\n'),
        _ => {}
    }
    Ok(())
}

impl<'a> Sheet<'a, '_> {
    fn cell(&mut self, element: &Element<'a>, column: usize) -> Result<Option<Cell>> {
        let mut paragraphs = Vec::new();
        while let Some(part) = self.xml.child(element)? {
            if part.name() == "p" {
                paragraphs.push(self.xml.text_with(&part, add_spacing)?);
            }
        }
        let (shown, formula) = (paragraphs.join("\n"), element.attribute("formula")?);
        let shown_or = |attribute| if shown.is_empty() { element.attribute(attribute) } else { Ok(shown.clone()) };
        let is_error = shown.starts_with("Err:") || shown.starts_with('#') && shown.ends_with(['!', '?', 'A']);
        let mut text = match element.attribute("value-type")?.as_str() {
            _ if is_error && !formula.is_empty() => {
                Text::faulty(&shown, &format!("shows the error {shown}. Correct it"))
            }
            "float" | "currency" | "percentage" => {
                // A column that is too narrow shows only marks.
                let is_shown = !paragraphs.is_empty() && !shown.starts_with("##");
                number(&element.attribute("value")?, self.values, |_| Ok(is_shown.then(|| shown.clone())))
            }
            "date" => moment(&shown_or("date-value")?, Date::of_iso(&element.attribute("date-value")?)),
            "time" => moment(&shown_or("time-value")?, None),
            "boolean" => Text::new(&shown_or("boolean-value")?),
            "" if !formula.is_empty() && paragraphs.is_empty() => {
                Text::faulty("#", "has a formula with no result. Open the file in a spreadsheet and save it")
            }
            _ => Text::new(&shown_or("string-value")?),
        };
        if !formula.is_empty() {
            text.summary = summary_of(&in_xlsx_notation(&formula), column, self.line);
        }
        Ok(text.into_cell())
    }

    fn count_cells(&mut self, count: usize) -> Result<()> {
        *self.cell_count = self.cell_count.saturating_add(count);
        if *self.cell_count > MAX_CELLS { Err(too_many_cells()) } else { Ok(()) }
    }

    fn row(&mut self, row: &Element<'a>) -> Result<SourceLine> {
        let (mut cells, mut count) = (Vec::new(), 0);
        while let Some(element) = self.xml.child(row)? {
            let end = (count + count_of(&element, "number-columns-repeated")?).min(MAX_COLUMNS);
            if element.name() == "covered-table-cell" {
                let above = self.hanging.range(count..end);
                self.count_cells(above.count())?;
                let above = self.hanging.range(count..end).filter(|(_, (last_line, _))| self.line <= *last_line);
                cells.extend(above.map(|(column, (_, cell))| (*column, cell.clone())));
            } else if let Some(cell) = self.cell(&element, count)? {
                let height = count_of(&element, "number-rows-spanned")?;
                if height > 1 {
                    self.hanging.insert(count, (self.line + height - 1, cell.clone()));
                }
                cells.extend((count..end).map(|column| (column, cell.clone())));
            }
            count = end;
        }
        let is_hidden = !matches!(row.attribute("visibility")?.as_str(), "" | "visible");
        Ok(SourceLine { line: self.line, more_lines: 0, count, cells, is_hidden })
    }

    fn record(&mut self) -> Result<Option<SourceLine>> {
        if let Some((record, left @ 1..)) = &mut self.repeated {
            (record.line, *left) = (record.line + 1, *left - 1);
            return Ok(Some(record.clone()));
        }
        let Some(row) = self.xml.find_in(&self.table, "table-row")? else { return Ok(None) };
        self.line += 1;
        let (record, times) = (self.row(&row)?, count_of(&row, "number-rows-repeated")?);
        self.count_cells(record.cells.len().saturating_mul(times))?;
        self.line += times - 1;
        if times > 1 && !record.is_blank() {
            self.repeated = Some((record.clone(), times - 1));
        }
        Ok(Some(record))
    }
}

impl Iterator for Sheet<'_, '_> {
    type Item = Result<SourceLine>;

    fn next(&mut self) -> Option<Result<SourceLine>> {
        self.record().inspect_err(|why| self.fault = Some(why.clone())).transpose()
    }
}

/// The names of the styles that hide a sheet.
fn hiding_styles(content: &str) -> Result<HashSet<String>> {
    let (mut xml, mut names) = (Xml::new(content), HashSet::new());
    let Some(root) = xml.find("document-content")? else { return Ok(names) };
    while let Some(part) = xml.child(&root)?.filter(|part| part.name() != "body") {
        while let Some(style) = xml.child(&part)? {
            if let Some(properties) = xml.find_in(&style, "table-properties")?
                && properties.attribute("display")? == "false"
            {
                names.insert(style.attribute("name")?);
            }
        }
    }
    Ok(names)
}

pub fn read(package: &mut Package, search: &mut SheetSearch) -> Result<()> {
    if package.part("META-INF/manifest.xml")?.contains("encryption-data") {
        return Err("It is locked with a password. Save it without one.".into());
    }
    let content = package.part("content.xml")?;
    let (mut xml, hiding, mut cell_count) = (Xml::new(&content), hiding_styles(&content)?, 0);
    while let Some(table) = xml.find("table")? {
        check_count(search.names.len() + 1, "sheets")?;
        let name = table.attribute("name")?;
        if !search.meets(&name, !hiding.contains(&table.attribute("style-name")?)) {
            continue;
        }
        let mut sheet = Sheet {
            xml: &mut xml,
            table,
            values: search.request.values,
            line: 0,
            repeated: None,
            hanging: BTreeMap::new(),
            cell_count: &mut cell_count,
            fault: None,
        };
        search.read(&name, &mut sheet);
        if let Some(why) = sheet.fault {
            return Err(why);
        }
    }
    Ok(())
}
