//! Workbooks. The usual libraries give a cell's value without its format, and so lose leading zeros.

use std::collections::HashMap;

use crate::cell::Formats;
use crate::package::Package;
use crate::sheet::{Sheet, Workbook};
use crate::sheets::SheetSearch;
use crate::strings::Strings;
use crate::xml::Xml;
use crate::{Result, Values};

/// Of sheets, of links to them, and of number formats.
const MAX_ENTRIES: usize = 100_000;

struct SheetEntry {
    name: String,
    is_visible: bool,
    link: String,
}

pub fn check_count(count: usize, what: &str) -> Result<()> {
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

fn formats_in(styles: &str, workbook: &str, values: Option<Values>) -> Result<Formats> {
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
    Ok(Formats::new(ids, codes, from_1904, values))
}

pub fn read(archive: &mut Package, search: &mut SheetSearch) -> Result<()> {
    let workbook = archive.part("xl/workbook.xml")?;
    let sheets = sheets_in(&workbook)?;
    let links = links_in(&archive.part("xl/_rels/workbook.xml.rels")?)?;
    let formats = formats_in(&archive.part("xl/styles.xml")?, &workbook, search.request.values)?;
    let strings = Strings::read(&archive.part("xl/sharedStrings.xml")?)?;
    let mut shared = Workbook { strings, formats, merged_cells: 0 };
    for entry in &sheets {
        if !search.meets(&entry.name, entry.is_visible) {
            continue;
        }
        let part = archive.part(links.get(&entry.link).map_or("", String::as_str))?;
        let mut sheet = Sheet::new(&part, &mut shared)?;
        search.read(&entry.name, &mut sheet);
        if let Some(why) = sheet.fault {
            return Err(why);
        }
    }
    Ok(())
}
