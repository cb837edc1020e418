//! Spreadsheets as people keep them: with totals, notes, filters and formats.

mod books;

use std::io::{Cursor, Write};

use books::workbook;
use pillion_rows::{Hidden, LeftOut, ReadOptions, Table, Values, read, read_all};

fn table(bytes: &[u8], column: &str, options: ReadOptions) -> Result<Table, String> {
    read(bytes, &ReadOptions { columns: &[column.into()], ..options })
}

/// A letter for each row: `.` data, `?` data with a remark, `T` total, `N` note, `U` units, `H` hidden.
fn kinds(table: &Table) -> String {
    let letter_of = |row: &pillion_rows::Row| match row.left_out {
        None if row.is_doubtful => '?',
        None => '.',
        Some(LeftOut::Total) => 'T',
        Some(LeftOut::Note) => 'N',
        Some(LeftOut::Units) => 'U',
        Some(LeftOut::Hidden) => 'H',
    };
    table.rows.iter().map(letter_of).collect()
}

fn column_of(table: &Table) -> Vec<&str> {
    table.data().map(|(_, row)| &*row.cells[0]).collect()
}

/// `|` parts the cells of a line. `=F>V` is a formula with its result, `V@N` a number in style N, and `~` hides a line.
fn sheet(lines: &[&str], formats: &[&str]) -> Vec<u8> {
    let cell = |text: &str| {
        let (value, style) = text.split_once('@').unwrap_or((text, "0"));
        match value.strip_prefix('=').and_then(|rest| rest.split_once('>')) {
            Some((formula, result)) => format!("<c><f>{formula}</f><v>{result}</v></c>"),
            None if value.parse::<f64>().is_ok() => format!("<c s='{style}'><v>{value}</v></c>"),
            None => format!("<c t='inlineStr'><is><t>{text}</t></is></c>"),
        }
    };
    let row = |line: &&str| {
        let cells: String = line.trim_start_matches('~').split('|').map(cell).collect();
        format!("<row hidden='{}'>{cells}</row>", line.starts_with('~'))
    };
    workbook(&[("Data", format!("<sheetData>{}</sheetData>", lines.iter().map(row).collect::<String>()))], formats)
}

fn ods(tables: &str) -> Vec<u8> {
    let styles = "<automatic-styles><style name='off'><table-properties display='false'/></style></automatic-styles>";
    let content =
        format!("<document-content>{styles}<body><spreadsheet>{tables}</spreadsheet></body></document-content>");
    zipped(&[("mimetype", "application/vnd.oasis.opendocument.spreadsheet"), ("content.xml", &content)])
}

fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn totals_and_notes_are_known_by_their_shape_and_data_is_kept() {
    let people = "name;mail;day;amount\nAda;a@x.test;2024-03-01;1.204,50\nBo;b@x.test;2024-03-02;7,25\n";
    let below_people = [
        (";;;1.211,75", "..T"),
        ("Samtals;;;1.211,75 €", "..T"),
        ("2 people;-;-;1211,75", "..T"),
        ("Total 2024;;;999", "..T"),
        (";;;999", "..T"),
        ("Bo Ergebnis;;;7,25\nCy;c@x.test;2024-03-03;1", "..T."),
        ("Kokku;;;1211,75\nCy;c@x.test;2024-03-03;3\nCy kokku;;;3\nKõik;;;1214,75", "..T.TT"),
        ("\nPrices exclude VAT\nAsk Dana in accounts", "..NN"),
        ("* estimated", "..N"),
        ("\nPrepared by:;Dana;;", "..N"),
        ("\n価格は税抜きです;;;", "..N"),
        ("Total Care Ltd;t@x.test;2024-03-03;1211,75", "..."),
        ("Total;t@x.test;2024-03-03;5", "..."),
        ("Cy;;;7,25", "..?"),
        ("Cy;;;12\nDi;d@x.test;;1", "...."),
        (";c@x.test;;1211,75;", "..T"),
        ("Mary Ann Lee;;;", "..?"),
        ("\nCy;c@x.test;;", "..."),
    ];
    let others = [
        ("name,amount\nAda,10\nBo,20\nCy,30", "..?"),
        ("name,amount\nAda,19.99\nBo,19.99\nCy,39.98\nDi,5", "...."),
        ("name,amount\nAda,12.5\nBo,7.25\nCy,3\nAlles,22.75", "...T"),
        ("name,amount\nAda,2\nTotal,77", ".T"),
        ("name,amount\nAda,1\n,2\n,2\n,2", "...."),
        ("name,amount\nShell,2\nTotal,77\nEsso,3", ".?."),
        ("name,area,amount\nAda,North,5\nBo,North,6\nTotal,North,11\nCy,South,2", "..T."),
        ("name,mail,amount\nAda,a@x.test,5\nAda Yekun,,5\nBo,b@x.test,6", ".T."),
        ("name,mail,amount\n,,11\nAda,a@x.test,5\nBo,b@x.test,6", "T.."),
        ("name,mail,amount\nAda,a@x.test,1\nBo,b@x.test,1\nCy,,2", "..?"),
        ("name,amount,kind\n,kg,(net)\nAda,2,y", "U."),
        ("name\n1\n2\n3\n4", "...."),
        ("name,mail\nAda,a@x.test\n\nBo,b@x.test\n\nMary Ann Lee,", "..."),
    ];
    let cases = below_people.map(|(lines, kinds)| (format!("{people}{lines}"), kinds));
    let mut wrong = Vec::new();
    for (text, expected) in cases.into_iter().chain(others.map(|(text, kinds)| (text.into(), kinds))) {
        let found = table(text.as_bytes(), "name", ReadOptions::default()).map(|table| kinds(&table));
        if found.as_deref() != Ok(expected) {
            wrong.push(format!("{text}\n{found:?}, and not {expected}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n\n"));
}

#[test]
fn a_formula_shows_a_total_whatever_its_label_and_result() {
    let cases = [
        ("Cyfanswm|=SUM(B2:B3)>", "..T"),
        ("Meðaltal|=AVERAGE(B2:B3)>15", "..T"),
        ("|=SUBTOTAL(109,Orders[amount])>10", "..T"),
        ("Cy|=B3+5>25", "..."),
        ("Cy|=SUM(Rates!B2:B3)>8", "..."),
        ("Cy|4||=SUM(B2:B3)>30", "..."),
    ];
    for (last, expected) in cases {
        let book = sheet(&["name|amount", "Ada|10", "Bo|20", last], &[]);
        assert_eq!(kinds(&table(&book, "amount", ReadOptions::default()).unwrap()), expected, "{last}");
    }
}

#[test]
fn what_is_left_out_or_repeated_is_said_and_can_be_included() {
    let text = b"name,mail,amount\nAda,a@x.test,5\nAda,b@x.test,6\n,,11\n\nAll in euros";
    assert_eq!(
        table(text, "name", ReadOptions::default()).unwrap().remarks(),
        [
            "Left out as a total: row 3 (line 4).",
            "Left out as a note: row 4 (line 6).",
            "Some rows are identical in the columns that the flow uses, and each runs: row 2 repeats row 1.",
        ]
    );
    assert_eq!(
        kinds(&table(text, "mail", ReadOptions { include: &[3..=3], ..ReadOptions::default() }).unwrap()),
        "...N"
    );
}

#[test]
fn hidden_rows_need_a_choice_and_keep_their_numbers() {
    let book = sheet(&["name|amount", "Ada|1", "~Bo|5", "Cy|3", "Sum|=SUBTOTAL(9,B2:B4)>4"], &[]);
    let with = |hidden| table(&book, "name", ReadOptions { hidden, ..ReadOptions::default() }).map(|it| kinds(&it));
    assert!(with(None).unwrap_err().contains("Line 3 is hidden, as by a filter. Add --hidden skip"));
    assert_eq!([with(Some(Hidden::Skip)).unwrap(), with(Some(Hidden::Run)).unwrap()], [".H.T", "...T"]);
}

#[test]
fn a_format_that_loses_digits_needs_a_choice() {
    let accounting = "_($* #,##0.00_);_($* (#,##0.00);_($* \"-\"??_);_(@_)";
    // The number, its format, whether a choice is needed, and what each choice gives.
    let cases = [
        ("1234.5", "1", true, "1235", "1234.5"),
        ("0", accounting, true, "$-", "0"),
        ("12000", "0,\"K\"", true, "12K", "12000"),
        ("0.126", "9", true, "13%", "0.126"),
        ("-7.25", "0.00;[Red]0.00", true, "7.25", "-7.25"),
        ("-7.25", accounting, false, "$(7.25)", "-7.25"),
        ("1234.5", "4", false, "1,234.50", "1234.5"),
        ("9.99999999999091E-2", "2", false, "0.10", "0.0999999999999091"),
        ("501", "00000", false, "00501", "00501"),
        ("45352.5", "dd/mm/yyyy", false, "01/03/2024", "01/03/2024"),
    ];
    for (number, format, needs_choice, shown, stored) in cases {
        let book = sheet(&["name|amount", &format!("Ada|{number}@1")], &[format]);
        let with = |values| table(&book, "amount", ReadOptions { values, ..ReadOptions::default() });
        assert_eq!(with(None).is_err_and(|why| why.contains("--values stored")), needs_choice, "{number} as {format}");
        assert_eq!(column_of(&with(Some(Values::Shown)).unwrap())[0].replace(' ', ""), shown);
        assert_eq!(column_of(&with(Some(Values::Stored)).unwrap()), [stored]);
        assert!(table(&book, "name", ReadOptions::default()).is_ok(), "a column that is not used needs no choice");
    }
}

#[test]
fn a_file_is_read_whole_with_no_columns_named() {
    let book =
        sheet(&["Members|2024", "", "Name|Note|note|Joined", "Ada|a||45352@1||far", "~Bo|||45353@1"], &["d mmm"]);
    let [table] = &read_all(&book, &ReadOptions::default()).unwrap()[..] else { panic!("not one table") };
    assert_eq!(table.columns, ["Name", "Note", "note 2", "Joined", "column 6"]);
    assert_eq!(table.rows[0].texts(5), ["Ada", "a", "", "1 Mar", "far"]);
    assert_eq!(table.rows[1].own[1].date.unwrap().to_string(), "2024-03-02");
    for text in
        ["Members, May\n\nName;Team;Age\nAda;Red;7", "{\"Name\":\"Ada\"}\n{\"Team\":[1],\"name\":\"\",\"Age\":7}"]
    {
        let table = read_all(text.as_bytes(), &ReadOptions::default()).unwrap().remove(0);
        assert_eq!((table.columns.join(","), table.rows[0].texts(3)[0]), ("Name,Team,Age".into(), "Ada"));
    }
}

#[test]
fn an_ods_file_reads_like_a_workbook() {
    let text = |text: &str| format!("<table-cell value-type='string'><p>{text}</p></table-cell>");
    let number = |more: &str| format!("<table-cell value-type='float' value='2.5' {more}><p>3</p></table-cell>");
    let rest = "<table-cell number-columns-repeated='16382'/>";
    let rows = [
        format!("<table-header-rows><table-row>{}{}{rest}</table-row></table-header-rows>", text("name"), text("n")),
        format!("<table-row number-rows-repeated='2'>{}{}</table-row>", text("A<s c='2'/><span>da</span>"), number("")),
        format!("<table-row visibility='filter'>{}{}</table-row>", text("Bo"), number("number-rows-spanned='2'")),
        format!("<table-row>{}<covered-table-cell/></table-row>", text("Cy</p><annotation><p>x</p></annotation><p>Li")),
        format!("<table-row>{}{}</table-row>", text("Alles"), number("formula='of:=SUM([.B2:.B5])'")),
        format!("<table-row number-rows-repeated='1048570'>{rest}</table-row>"),
    ]
    .concat();
    let file = ods(&format!("<table name='Old' style-name='off'>{rows}</table><table name='New'>{rows}</table>"));
    let options = ReadOptions { hidden: Some(Hidden::Skip), ..ReadOptions::default() };
    let names = table(&file, "name", options).unwrap();
    assert_eq!((kinds(&names).as_str(), column_of(&names)), ("..H.T", vec!["A  da", "A  da", "Cy\nLi"]));
    assert!(table(&file, "n", options).unwrap_err().contains("line 2, column \"n\" shows \"3\", but holds 2.5"));
    assert_eq!(
        column_of(&table(&file, "n", ReadOptions { values: Some(Values::Stored), ..options }).unwrap()),
        ["2.5"; 3]
    );

    let endless = format!("<table-row number-rows-repeated='4000000000'>{}</table-row>", number(""));
    assert!(table(&ods(&format!("<table>{endless}</table>")), "n", options).unwrap_err().contains("50000000 cells"));
    assert!(table(&zipped(&[("xl/workbook.bin", "")]), "n", options).unwrap_err().contains("xlsb"));
}
