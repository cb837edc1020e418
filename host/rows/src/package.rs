//! The zip file that holds a workbook, and which kind of workbook that is.

use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::sheets::SheetSearch;
use crate::xml::damaged;
use crate::{HeaderBy, MAX_BYTES, ReadOptions, Result, Table, ods, xlsx};

/// Of all the parts that are read. Many sheets can name one part.
const MAX_UNPACKED_BYTES: u64 = 600 * 1024 * 1024;

/// A part by which a file that pillion cannot read is known, and what that file is.
const OTHER_KINDS: [(&str, &str); 4] = [
    ("xl/workbook.bin", "a binary workbook (xlsb)"),
    ("Index/Document.iwa", "a file of Apple's Numbers"),
    ("word/document.xml", "a Word document"),
    ("content.xml", "an OpenDocument file that is no spreadsheet"),
];

pub struct Package<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    unpacked_bytes: u64,
}

impl Package<'_> {
    fn has(&self, name: &str) -> bool {
        self.zip.index_for_name(name).is_some()
    }

    /// A part that is absent reads as empty.
    pub fn part(&mut self, name: &str) -> Result<String> {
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

pub fn read(bytes: &[u8], request: &ReadOptions, by: HeaderBy) -> Result<Vec<Table>> {
    let mut package = Package { zip: ZipArchive::new(Cursor::new(bytes)).map_err(damaged)?, unpacked_bytes: 0 };
    let mut search = SheetSearch::new(request, by);
    if package.has("xl/workbook.xml") {
        xlsx::read(&mut package, &mut search)?;
    } else if package.part("mimetype")?.starts_with("application/vnd.oasis.opendocument.spreadsheet") {
        ods::read(&mut package, &mut search)?;
    } else {
        let kind = OTHER_KINDS.iter().find(|(part, _)| package.has(part));
        let kind = kind.map_or("a zip file with no workbook", |(_, kind)| kind);
        return Err(format!("It is {kind}. Save the rows as xlsx, ods or CSV."));
    }
    search.finish()
}
