mod books;

use books::workbook;
use pillion_rows::{ReadOptions, read};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn cells(bytes: &[u8], columns: &[&str]) -> Result<Vec<Vec<String>>, String> {
    let columns: Vec<_> = columns.iter().map(ToString::to_string).collect();
    let rows = read(bytes, &ReadOptions { columns: &columns, ..ReadOptions::default() })?;
    Ok(rows.data().map(|(_, row)| row.cells.iter().map(ToString::to_string).collect()).collect())
}

fn refusal(bytes: &[u8], columns: &[&str]) -> String {
    cells(bytes, columns).unwrap_err()
}

fn column(rows: &str) -> String {
    format!("<sheetData><row r='3'><c r='B3' t='s'><v>0</v></c></row>{rows}</sheetData>")
}

fn shown(cell: &str, format: &str) -> Result<String, String> {
    let book = workbook(&[("Data", column(&format!("<row><c r='B4' s='1' {cell}</c></row>")))], &[format]);
    Ok(cells(&book, &["value"])?.concat().concat())
}

#[test]
fn a_number_reads_as_its_format_shows_it() {
    let cases = [
        ("501", "00000", "00501"),
        ("5551234567", "(000) 000-0000", "(555) 123-4567"),
        ("123456789012345", "General", "123456789012345"),
        ("1.23456789012E+11", "General", "123456789012"),
        ("12345678901234567", "General", "12345678901234567"),
        ("0.30000000000000004", "General", "0.3"),
        ("1234.5", "4", "1,234.50"),
        ("0.125", "10", "12.50%"),
        ("45352", "dd/mm/yyyy", "01/03/2024"),
        ("45352", "d mmm yy", "1 Mar 24"),
        ("45352", "14", "2024-03-01"),
        ("45352.75", "yyyy\\-mm\\-dd\\ hh:mm", "2024-03-01 18:00"),
        ("0.395833333333333", "h:mm AM/PM", "9:30 AM"),
    ];
    for (stored, format, expected) in cases {
        assert_eq!(shown(&format!("><v>{stored}</v>"), format).as_deref(), Ok(expected), "{stored} as {format}");
    }
    assert_eq!(shown("t='s'><v>1</v>", "General").unwrap(), "Ada & Co\nLtd");
    assert_eq!(shown("t='inlineStr'><is><t>007</t></is>", "@").unwrap(), "007");
    assert_eq!(shown("><f>1+1</f><v>2</v>", "General").unwrap(), "2");
}

#[test]
fn a_cell_whose_text_is_unknown_is_named() {
    let cases = [
        ("t='e'><v>#N/A</v>", "General", "line 4, column \"value\" shows the error #N/A"),
        ("><f>1+1</f><v/>", "General", "formula with no result"),
        ("><v>4.11111111111111E+15</v>", "General", "keeps only 15 digits"),
        ("><v>45352</v>", "[$-407]d. mmmm yyyy", "format that pillion cannot show"),
    ];
    for (cell, format, cause) in cases {
        assert!(shown(cell, format).unwrap_err().contains(cause), "{:?}", shown(cell, format));
    }
}

#[test]
fn the_sheet_with_the_columns_is_read_and_doubt_is_refused() {
    let (row, notes) = ("<row><c r='B4'><v>1</v></c></row>", ("Notes", "<sheetData/>".to_owned()));
    assert_eq!(cells(&workbook(&[notes, ("Data", column(row))], &[]), &["value"]).unwrap(), [["1"]]);
    let twice = workbook(&[("May", column(row)), ("June", column(&row.replace('1', "2")))], &[]);
    assert!(refusal(&twice, &["value"]).contains("\"May\", \"June\". Name one with --sheet"));
    let june = read(&twice, &ReadOptions { columns: &["value".into()], sheet: Some("june"), ..ReadOptions::default() })
        .unwrap()
        .rows;
    assert_eq!((june[0].line, &*june[0].cells[0]), (4, "2"));
    let filtered = workbook(&[("Data", column(&row.replace("<row>", "<row hidden='1'>")))], &[]);
    assert!(refusal(&filtered, &["value"]).contains("Line 4 is hidden"));
    let merged = column(&format!("{row}<row><c r='A5'><v>9</v></c></row>"))
        + "<mergeCells><mergeCell ref='B4:B5'/></mergeCells>";
    assert_eq!(cells(&workbook(&[("Data", merged)], &[]), &["value"]).unwrap(), [["1"], ["1"]]);
}

#[test]
fn json_keeps_its_digits() {
    let lines =
        "\u{FEFF}{\"ID\": 12345678901234567890, \"price\": 1.50}\r\n\r\n{}\r\n{\"id\": \"007\", \"Price\": null}";
    assert_eq!(cells(lines.as_bytes(), &["id", "price"]).unwrap(), [["12345678901234567890", "1.50"], ["007", ""]]);
    assert_eq!(cells(b"[ {\"id\": true} ]", &["id"]).unwrap(), [["true"]]);
}

#[test]
fn what_could_be_misread_is_refused_with_its_line() {
    let cases: [(&[u8], &str); 16] = [
        (b"a,b\nx,2\nb,a\n3,y", "Line 3 looks like a header in another order"),
        (b"a,b\nx,1.23457E+15", "column \"b\" has 1.23457E+15"),
        (b"a,b\nx,2\ny,#N/A", "line 3, column \"b\" has #N/A"),
        (b"a\tb\n\"Big\" Al\t2", "Line 2 has a quote that is not closed"),
        (b"a,b\n\"a \\\"b\\\"\",2", "Line 2 has a quote that is not closed"),
        (b"# Export\n{\"a\":1}", "not valid JSON: expected value at line 1"),
        (b"a,b\n1,2\n\n\"3,4\n5,6", "Line 4 has a quote that is not closed"),
        (b"a,b\n\"1,2\n\"3,4\n", "Line 2 has a quote that is not closed"),
        (b"a,b\n1,2,3", "Line 2 has 3 cell(s)"),
        (b"a,b\n1,2\nEnd of report", "Line 3 has 1 cell(s)"),
        (b"a,B,b\n1,2,3", "Two columns are called \"b\""),
        (b"Title\na;c\n1;2", "uses \"b\", and there is no such column. Line 2 has: \"a\", \"c\""),
        (b"a,b\n1,Jos\xE9", "Line 2 is not UTF-8"),
        (b"a,b\n,\n", "no rows"),
        (b"{\"a\":1,\"b\":2}\n{\"a\":1}", "Line 2 has no \"b\""),
        (b"{\"a\":1,\"b\":2,\"B\":3}", "Line 1 has \"b\" twice"),
    ];
    for (bytes, cause) in cases {
        assert!(refusal(bytes, &["a", "b"]).contains(cause), "{}", refusal(bytes, &["a", "b"]));
    }
}

#[test]
fn habits_of_exports_read_like_a_clean_file() {
    assert_eq!(cells(b"price\n1,5\n", &["price"]).unwrap(), [["1,5"]]);
    assert_eq!(cells(b"sep=;\na;b\n=\"007\"; \"x\"\na;b\n1;2;\n", &["b", "a"]).unwrap(), [["x", "007"], ["2", "1"]]);
    let latin = ReadOptions { columns: &["a".into()], encoding: Some("windows-1252"), ..ReadOptions::default() };
    assert_eq!(&*read(b"a\nJos\xE9", &latin).unwrap().rows[0].cells[0], "José");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_table_survives_any_way_of_saving_it(
        table in prop::collection::vec(["x[a-z0-9,;|\t\n\"é字 ]{0,6}y", "(0[0-9]{0,20})?"], 1..6),
        separator in prop::sample::select(vec![b',', b';', b'\t', b'|']),
        title in "(Sign-ups, May\n\n)?",
        (crlf, utf16) in any::<(bool, bool)>(),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["Full Name ", "CODE"]).unwrap();
        for row in table.iter() { [row, &[String::new(), String::new()]].iter().for_each(|row| writer.write_record(*row).unwrap()); }
        let text = format!("\u{FEFF}{title}{}", String::from_utf8(writer.into_inner().unwrap()).unwrap());
        let text = if crlf { text.replace('\n', "\r\n") } else { text };
        let bytes = if utf16 { text.encode_utf16().flat_map(u16::to_le_bytes).collect() } else { text.into_bytes() };
        prop_assert_eq!(cells(&bytes, &["full_name", "code"]).unwrap(), table.iter().map(|row| row.to_vec()).collect::<Vec<_>>());
    }
}
