//! Small files that stand for very much. No test is timed: a reader that copies or walks all that these files stand for
//! runs out of memory, or takes hours.

use std::io::{Cursor, Write};

use pillion_rows::{ReadOptions, Row, read};

const HEADER: &str = "<row><c t='inlineStr'><is><t>id</t></is></c><c t='inlineStr'><is><t>note</t></is></c></row>";

struct Book {
    /// The one shared string.
    string: String,
    /// The format of every style.
    format: String,
    styles: usize,
    /// They all name one part.
    sheets: usize,
    rows: String,
    merges: String,
}

impl Book {
    fn with_rows(rows: String) -> Self {
        Self { string: "x".into(), format: "0".into(), styles: 1, sheets: 1, rows, merges: String::new() }
    }

    fn read(&self, column: &str) -> Result<Vec<Row>, String> {
        let Self { string, format, rows, merges, .. } = self;
        let (sheets, styles) =
            ("<sheet name='S' r:id='s'/>".repeat(self.sheets), "<xf numFmtId='200'/>".repeat(self.styles));
        let parts = [
            ("workbook.xml", format!("<workbook xmlns:r='r'><sheets>{sheets}</sheets></workbook>")),
            ("_rels/workbook.xml.rels", "<Relationships><Relationship Id='s' Target='s.xml'/></Relationships>".into()),
            ("sharedStrings.xml", format!("<sst><si><t>{string}</t></si></sst>")),
            (
                "styles.xml",
                format!(
                    "<styleSheet><numFmts><numFmt numFmtId='200' formatCode='{format}'/></numFmts><cellXfs>{styles}</cellXfs></styleSheet>"
                ),
            ),
            (
                "s.xml",
                format!(
                    "<worksheet><sheetData>{HEADER}{rows}</sheetData><mergeCells>{merges}</mergeCells></worksheet>"
                ),
            ),
        ];
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let options = zip::write::SimpleFileOptions::default().compression_method(zip::CompressionMethod::Stored);
        for (name, xml) in parts {
            zip.start_file(format!("xl/{name}"), options).unwrap();
            zip.write_all(xml.as_bytes()).unwrap();
        }
        rows_of(&zip.finish().unwrap().into_inner(), column)
    }
}

fn rows_of(bytes: &[u8], column: &str) -> Result<Vec<Row>, String> {
    read(bytes, &ReadOptions { columns: &[column.into()], ..ReadOptions::default() }).map(|table| table.rows)
}

#[test]
fn a_long_shared_string_counts_for_each_cell_that_shows_it() {
    let rows = "<row><c><v>7</v></c><c t='s'><v>0</v></c></row>".repeat(20_000);
    let book = Book { string: "long ".repeat(200_000), ..Book::with_rows(rows) };
    assert!(book.read("note").unwrap_err().contains("more than 200 MB of text"));
    assert!(book.read("id").unwrap_err().contains("more than 200 MB of text"));
    let wide = format!("<row><c><v>7</v></c>{}</row>", "<c t='s'><v>0</v></c>".repeat(16_000));
    assert!(Book { rows: wide, ..book }.read("id").unwrap_err().contains("more than 200 MB of text"));
}

#[test]
fn a_cell_in_the_last_column_costs_as_much_as_any() {
    let rows = (2..50_002).map(|line| format!("<row><c><v>{line}</v></c><c r='XFD{line}'><v>1</v></c></row>"));
    let rows = Book::with_rows(rows.collect()).read("id").unwrap();
    assert_eq!((rows.len(), &*rows[49_999].cells[0]), (50_000, "50001"));
}

#[test]
fn a_merged_cell_counts_for_each_row_that_shows_it() {
    let rows =
        "<row><c><v>7</v></c><c t='s'><v>0</v></c></row>".to_owned() + &"<row><c><v>8</v></c></row>".repeat(20_000);
    let merges = "<mergeCell ref='B2:B1048576'/>".into();
    let book = Book { string: "long ".repeat(200_000), merges, ..Book::with_rows(rows) };
    assert!(book.read("note").unwrap_err().contains("more than 200 MB of text"));
    assert_eq!(Book { string: "short".into(), ..book }.read("note").unwrap().len(), 20_001);
}

#[test]
fn formats_count_only_where_a_cell_has_them() {
    let rows = "<row><c t='s'><v>0</v></c><c><v>7</v></c></row>".repeat(2);
    let book = Book { format: "0".repeat(1_000_000), styles: 60_000, ..Book::with_rows(rows) };
    assert_eq!(book.read("id").unwrap().len(), 2);
    let refusal = book.read("note").unwrap_err();
    assert!(refusal.contains("a format that pillion cannot show") && refusal.len() < 300, "{refusal}");
}

#[test]
fn all_sheets_share_the_limits() {
    let rows = "<row><c><v>7</v></c><c t='s'><v>0</v></c></row>".repeat(20);
    let book = Book { string: "long ".repeat(200_000), sheets: 2_000, ..Book::with_rows(rows) };
    assert!(book.read("note").unwrap_err().contains("and 1970 more. Name one with --sheet"));
    assert!(Book { sheets: 100_001, ..book }.read("id").unwrap_err().contains("more than 100000 sheets"));
}

#[test]
fn a_sheet_that_is_cut_short_or_nested_without_end_is_refused() {
    assert!(
        Book::with_rows("<row><c><v>7</v></c></row><row><c>".into()).read("id").unwrap_err().contains("cannot be read")
    );
    let nested = format!("<row><c t='inlineStr'><is>{}{}</is></c></row>", "<r>".repeat(50_000), "</r>".repeat(50_000));
    assert!(Book::with_rows(nested).read("id").unwrap_err().contains("nested too deep"));
}

#[test]
fn lines_of_text_have_limits_too() {
    let line = |count: usize, cell: &dyn Fn(usize) -> String| (0..count).map(cell).collect::<Vec<_>>().join(",");
    let wide = |count| format!("{}\n{}", line(count, &|n| format!("\"c{n}\"")), line(count, &|n| format!("\"{n}\"")));
    assert_eq!(&*rows_of(wide(16_384).as_bytes(), "c16383").unwrap()[0].cells[0], "16383");
    assert!(rows_of(wide(16_385).as_bytes(), "c0").unwrap_err().contains("more than 16384 cells"));
    let object = format!("{{{}}}", line(16_385, &|n| format!("\"c{n}\":1")));
    assert!(rows_of(object.as_bytes(), "c0").unwrap_err().contains("more than 16384 members"));
    let endless = format!("a,b\n1,\"{}", "x".repeat(33 << 20));
    assert!(rows_of(endless.as_bytes(), "a").unwrap_err().contains("Line 2 is longer than 32 MB"));
}
