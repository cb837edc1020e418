//! Workbooks for tests.

use std::io::{Cursor, Write};

/// Each sheet is its name and the XML inside its `worksheet`. Style n, from 1, has the nth of `formats`.
pub fn workbook(sheets: &[(&str, String)], formats: &[&str]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, root: &str, inner: String| {
        zip.start_file(format!("xl/{name}"), zip::write::SimpleFileOptions::default()).unwrap();
        write!(zip, "<?xml version=\"1.0\"?>\n<{root} xmlns:r=\"r\">{inner}</{root}>").unwrap();
    };
    let each = |make: &dyn Fn(usize, &str) -> String| {
        sheets.iter().enumerate().map(|(n, it)| make(n, it.0)).collect::<String>()
    };
    add(
        "workbook.xml",
        "workbook",
        format!("<sheets>{}</sheets>", each(&|n, name| format!("<sheet name='{name}' r:id='s{n}'/>"))),
    );
    add(
        "_rels/workbook.xml.rels",
        "Relationships",
        each(&|n, _| format!("<Relationship Id='s{n}' Target='{n}.xml'/>")),
    );
    // A plain number names a built-in format.
    let id = |(n, code): (usize, &&str)| code.parse().ok().filter(|&id| id > 0).unwrap_or(200 + n);
    let own = formats.iter().enumerate().filter(|&it| id(it) >= 200);
    let codes: String = own.map(|it| format!("<numFmt numFmtId='{}' formatCode='{}'/>", id(it), it.1)).collect();
    let styles: String =
        formats.iter().enumerate().map(|it| format!("<xf numFmtId='{}'><alignment/></xf>", id(it))).collect();
    add("styles.xml", "styleSheet", format!("<numFmts>{codes}</numFmts><cellXfs><xf numFmtId='0'/>{styles}</cellXfs>"));
    let rich =
        "<si><r><t xml:space='preserve'>Ada </t></r><r><rPr/><t>&amp; Co_x000D_\nLtd</t></r><rPh><t>x</t></rPh></si>";
    add("sharedStrings.xml", "sst", format!("<si><t>Value</t></si>{rich}"));
    for (n, (_, inner)) in sheets.iter().enumerate() {
        add(&format!("{n}.xml"), "worksheet", inner.clone());
    }
    zip.finish().unwrap().into_inner()
}
