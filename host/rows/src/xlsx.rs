//! Workbooks. The usual libraries give a cell's value without its format, and so lose leading zeros.

use std::collections::HashMap;
use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::cell::Formats;
use crate::grid::{Header, listed};
use crate::room::Room;
use crate::sheet::{Sheet, Workbook};
use crate::strings::Strings;
use crate::xml::{Xml, damaged};
use crate::{MAX_BYTES, ReadOptions, Result, Row};

/// Of all the parts that are read. Many sheets can name one part.
const MAX_UNPACKED_BYTES: u64 = 600 * 1024 * 1024;
/// Of sheets, of links to them, and of number formats.
const MAX_ENTRIES: usize = 100_000;

struct Package<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    unpacked_bytes: u64,
}

struct SheetEntry {
    name: String,
    is_visible: bool,
    link: String,
}

impl Package<'_> {
    /// A part that is absent reads as empty.
    fn part(&mut self, name: &str) -> Result<String> {
        let Ok(file) = self.zip.by_name(name) else { return Ok(String::new()) };
        let (size, mut text) = (file.size(), String::new());
        if size > MAX_BYTES {
            return Err("Unpacked, it is larger than 200 MB. Split it, or save it as CSV.".into());
        }
        self.unpacked_bytes += size;
        if self.unpacked_bytes > MAX_UNPACKED_BYTES {
            return Err("Unpacked, its sheets are larger than 600 MB together. Name one with --sheet.".into());
        }
        text.reserve(size as usize);
        if file.take(size + 1).read_to_string(&mut text).map_err(damaged)? as u64 > size {
            return Err(damaged("a part of it is larger than it says"));
        }
        Ok(text)
    }
}

fn check_count(count: usize, what: &str) -> Result<()> {
    if count > MAX_ENTRIES {
        return Err(format!("It has more than {MAX_ENTRIES} {what}. Save the sheet that you need as CSV."));
    }
    Ok(())
}

fn sheets_in(workbook: &str) -> Result<Vec<SheetEntry>> {
    let (mut xml, mut sheets) = (Xml::new(workbook), Vec::new());
    while let Some(sheet) = xml.find("sheet")? {
        let is_visible = matches!(sheet.attribute("state")?.as_str(), "" | "visible");
        sheets.push(SheetEntry { name: sheet.attribute("name")?, is_visible, link: sheet.attribute("id")? });
        check_count(sheets.len(), "sheets")?;
    }
    Ok(sheets)
}

/// The name of the part that each link leads to.
fn links_in(part: &str) -> Result<HashMap<String, String>> {
    /// No part has a longer name.
    const MAX_NAME_BYTES: usize = 1_000;
    let (mut xml, mut links) = (Xml::new(part), HashMap::new());
    while let Some(link) = xml.find("Relationship")? {
        let target = link.attribute("Target")?;
        if target.len() <= MAX_NAME_BYTES {
            links.insert(link.attribute("Id")?, target.strip_prefix('/').map_or(format!("xl/{target}"), Into::into));
        }
        check_count(links.len(), "parts")?;
    }
    Ok(links)
}

fn formats_in(styles: &str, workbook: &str) -> Result<Formats> {
    let (mut codes, mut ids) = (HashMap::new(), Vec::new());
    let mut xml = Xml::new(styles);
    if let Some(root) = xml.find("styleSheet")? {
        while let Some(list) = xml.child(&root)? {
            while let Some(entry) = xml.child(&list)? {
                match list.name() {
                    "numFmts" => {
                        _ = codes.insert(entry.number("numFmtId")?.unwrap_or(0), entry.attribute("formatCode")?)
                    }
                    "cellXfs" => ids.push(entry.number("numFmtId")?.unwrap_or(0)),
                    _ => {}
                }
                check_count(codes.len(), "number formats")?;
            }
        }
    }
    let from_1904 = match Xml::new(workbook).find("workbookPr")? {
        Some(properties) => properties.flag("date1904")?,
        None => false,
    };
    Ok(Formats::new(ids, codes, from_1904))
}

pub fn read(bytes: &[u8], request: &ReadOptions) -> Result<Vec<Row>> {
    let mut archive = Package { zip: ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?, unpacked_bytes: 0 };
    let workbook = archive.part("xl/workbook.xml")?;
    let sheets = sheets_in(&workbook)?;
    let links = links_in(&archive.part("xl/_rels/workbook.xml.rels")?)?;
    let formats = formats_in(&archive.part("xl/styles.xml")?, &workbook)?;
    let strings = Strings::read(&archive.part("xl/sharedStrings.xml")?)?;
    let (mut shared, mut room) = (Workbook { strings, formats, merged_cells: 0 }, Room::default());

    let is_meant = |sheet: &&SheetEntry| match request.sheet {
        Some(name) => sheet.name.trim().to_lowercase() == name.trim().to_lowercase(),
        None => sheet.is_visible,
    };
    let (mut found, mut failures) = (Vec::new(), Vec::new());
    for entry in sheets.iter().filter(is_meant) {
        let part = archive.part(links.get(&entry.link).map_or("", String::as_str))?;
        let (mut sheet, in_sheet) = (Sheet::new(&part, &mut shared)?, |why| format!("Sheet {:?}: {why}", entry.name));
        match Header::find(&mut sheet, request.columns) {
            Ok(header) => {
                let rows = header.rows(&mut sheet, request.columns, false, &mut room);
                found.push((entry.name.as_str(), rows.map_err(in_sheet)));
            }
            Err((nearness, why)) => failures.push((nearness, in_sheet(why))),
        }
        if let Some(why) = sheet.fault {
            return Err(why);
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
