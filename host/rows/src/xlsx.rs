//! Workbooks. The usual libraries give a cell's value without its format, and so lose leading zeros.

use std::collections::HashMap;
use std::io::{BufReader, Cursor, Read};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use zip::ZipArchive;

use crate::cell::Formats;
use crate::grid::{Header, Record, listed};
use crate::{MAX_BYTES, Request, Result, Row};

const MAX_COLUMNS: usize = 16_384;

/// An element that holds a list of like ones.
#[derive(Deserialize)]
struct List<T> {
    #[serde(rename = "$value", default = "Vec::new")]
    items: Vec<T>,
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Vec::new() }
    }
}

/// The attributes that are read, of any element of the workbook's small parts.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    #[serde(rename = "@name")]
    name: String,
    #[serde(rename = "@state")]
    state: String,
    #[serde(rename = "@id", alias = "@r:id", alias = "@Id")]
    id: String,
    #[serde(rename = "@Target")]
    target: String,
    #[serde(rename = "@numFmtId")]
    format: u32,
    #[serde(rename = "@formatCode")]
    code: String,
    #[serde(rename = "@date1904")]
    from_1904: bool,
    #[serde(rename = "@ref")]
    range: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Part {
    workbook_pr: Entry,
    sheets: List<Entry>,
    #[serde(rename = "Relationship")]
    links: Vec<Entry>,
    num_fmts: List<Entry>,
    cell_xfs: List<Entry>,
    si: Vec<Text>,
    sheet_data: List<Line>,
    merge_cells: List<Entry>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Text {
    t: String,
    r: Vec<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Line {
    #[serde(rename = "@r")]
    number: Option<usize>,
    #[serde(rename = "@hidden")]
    hidden: bool,
    c: Vec<Cell>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Cell {
    #[serde(rename = "@r")]
    place: String,
    #[serde(rename = "@t")]
    kind: String,
    #[serde(rename = "@s")]
    style: usize,
    f: Option<serde::de::IgnoredAny>,
    v: String,
    is: Text,
}

struct Workbook<'a> {
    archive: ZipArchive<Cursor<&'a [u8]>>,
    strings: Vec<Text>,
    formats: Formats,
}

fn damaged(why: impl std::fmt::Display) -> String {
    format!("It cannot be read as an xlsx workbook ({why}). Save it again as xlsx or CSV.")
}

/// A part that is absent reads as empty.
fn part<T: DeserializeOwned + Default>(archive: &mut ZipArchive<Cursor<&[u8]>>, name: &str) -> Result<T> {
    let Ok(file) = archive.by_name(name) else { return Ok(T::default()) };
    if file.size() > MAX_BYTES {
        return Err("Unpacked, it is larger than 200 MB. Split it, or save it as CSV.".into());
    }
    quick_xml::de::from_reader(BufReader::new(file.take(MAX_BYTES))).map_err(damaged)
}

/// XML cannot hold every character, so some stand as `_x000D_`.
fn unescape(text: &str) -> String {
    let mut pieces = text.split("_x");
    let start = pieces.next().unwrap_or_default().to_owned();
    let whole = pieces.fold(start, |whole, piece| {
        let code =
            piece.get(..5).and_then(|code| char::from_u32(u32::from_str_radix(code.strip_suffix('_')?, 16).ok()?));
        whole + &code.map_or(format!("_x{piece}"), |code| format!("{code}{}", &piece[5..]))
    });
    whole.replace("\r\n", "\n")
}

impl Text {
    fn plain(&self) -> String {
        unescape(&std::iter::once(self).chain(&self.r).map(|run| run.t.as_str()).collect::<String>())
    }
}

/// The column, from 0, and the line of a place such as `B7`.
fn locate(place: &str) -> Option<(usize, usize)> {
    let (letters, digits) =
        place.split_at(place.find(|c: char| !c.is_ascii_uppercase()).filter(|&at| (1..=3).contains(&at))?);
    Some((letters.bytes().fold(0, |sum, letter| sum * 26 + usize::from(letter - b'A') + 1) - 1, digits.parse().ok()?))
}

impl Workbook<'_> {
    fn show(&self, cell: &Cell) -> Result<String> {
        match (cell.kind.as_str(), cell.v.trim()) {
            ("inlineStr", _) => Ok(cell.is.plain()),
            ("str", _) => Ok(unescape(&cell.v)),
            (_, "") if cell.f.is_some() => {
                Err("has a formula with no result. Open the file in a spreadsheet and save it".into())
            }
            (_, "") => Ok(String::new()),
            ("s", at) => {
                at.parse().ok().and_then(|at: usize| self.strings.get(at)).map(Text::plain).ok_or("is damaged".into())
            }
            ("b", value) => Ok(if value == "0" { "FALSE" } else { "TRUE" }.into()),
            ("e", error) => Err(format!("shows the error {error}. Correct it")),
            ("d", date) => Ok(Formats::show_iso(date)),
            (_, number) => self.formats.show(number, cell.style),
        }
    }

    fn records(&self, sheet: &Part) -> impl Iterator<Item = Result<Record>> {
        // A cell that is merged downwards shows beside each of its rows.
        let ends = |merge: &Entry| merge.range.split_once(':').and_then(|(from, to)| locate(from).zip(locate(to)));
        let merges: HashMap<_, _> =
            sheet.merge_cells.items.iter().filter_map(ends).map(|(from, to)| (from, to.1)).collect();
        let (mut line, mut hanging) = (0, Vec::<(usize, usize, Result<String>)>::new());
        sheet.sheet_data.items.iter().map(move |row| {
            line = row.number.unwrap_or(line + 1);
            let mut record = Record { line, cells: Vec::new() };
            let place = |record: &mut Record, column: usize, text| {
                record.cells.resize(record.cells.len().max(column + 1), Ok(String::new()));
                record.cells[column] = text;
            };
            for cell in &row.c {
                let column = locate(&cell.place).map_or(record.cells.len(), |(column, _)| column).min(MAX_COLUMNS);
                hanging.extend(merges.get(&(column, line)).map(|&until| (column, until, self.show(cell))));
                place(&mut record, column, self.show(cell));
            }
            hanging.retain(|(_, until, _)| line <= *until);
            if !record.is_blank() {
                hanging.iter().for_each(|(column, _, text)| place(&mut record, *column, text.clone()));
            }
            match row.hidden && !record.is_blank() {
                true => Err(format!(
                    "Line {line} is hidden, as by a filter. Show it or delete it, so that it is clear what to run."
                )),
                false => Ok(record),
            }
        })
    }
}

pub fn read(bytes: &[u8], request: &Request) -> Result<Vec<Row>> {
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?;
    let mut load = |name: &str| part::<Part>(&mut archive, &format!("xl/{name}"));
    let (book, links, styles) = (load("workbook.xml")?, load("_rels/workbook.xml.rels")?.links, load("styles.xml")?);
    let strings = load("sharedStrings.xml")?.si;
    let codes = styles.num_fmts.items.into_iter().map(|format| (format.format, format.code)).collect();
    let formats =
        Formats::new(styles.cell_xfs.items.iter().map(|style| style.format), &codes, book.workbook_pr.from_1904);
    let mut workbook = Workbook { archive, strings, formats };

    let sheets = book.sheets.items;
    let is_meant = |sheet: &&Entry| match request.sheet {
        Some(name) => sheet.name.trim().to_lowercase() == name.trim().to_lowercase(),
        None => matches!(sheet.state.as_str(), "" | "visible"),
    };
    let (mut found, mut failures) = (Vec::new(), Vec::new());
    for sheet in sheets.iter().filter(is_meant) {
        let target = links.iter().find(|link| link.id == sheet.id).map_or("", |link| &link.target);
        let content =
            part(&mut workbook.archive, &target.strip_prefix('/').map_or(format!("xl/{target}"), Into::into))?;
        let (mut records, in_sheet) = (workbook.records(&content), |why| format!("Sheet {:?}: {why}", sheet.name));
        match Header::find(&mut records, request.columns) {
            Ok(header) => {
                found.push((sheet.name.as_str(), header.rows(records, request.columns, false).map_err(in_sheet)))
            }
            Err((nearness, why)) => failures.push((nearness, in_sheet(why))),
        }
    }
    if found.iter().any(|(_, rows)| rows != &Ok(Vec::new())) {
        found.retain(|(_, rows)| rows != &Ok(Vec::new()));
    }
    if found.len() > 1 {
        return Err(format!(
            "Several sheets have these columns: {}. Name one with --sheet.",
            listed(found.iter().map(|it| it.0))
        ));
    }
    match (found.pop(), failures.into_iter().rev().max_by_key(|(nearness, _)| *nearness)) {
        (Some((_, rows)), _) => rows,
        (None, Some((_, why))) => Err(why),
        (None, None) if sheets.is_empty() => Err(damaged("it has no sheet")),
        (None, None) => Err(format!(
            "It has no such sheet. With --sheet, name one of: {}.",
            listed(sheets.iter().map(|it| &*it.name))
        )),
    }
}
