//! CSV and TSV, with whichever separator makes the header fit.

use crate::grid::{Header, Record};
use crate::{Result, Row};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// Undoes the quotes that the parser leaves: those after a space, and those of `="007"`, by which exports keep zeros.
fn tidy(field: &str) -> String {
    let padded = Some(field.trim()).filter(|_| field.starts_with(' '));
    let quoted = field.strip_prefix('=').or(padded).and_then(|rest| rest.strip_prefix('"')?.strip_suffix('"'));
    quoted
        .filter(|inner| !inner.replace("\"\"", "").contains('"'))
        .map_or(field.into(), |inner| inner.replace("\"\"", "\""))
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = Result<Record>> {
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    std::iter::from_fn(move || {
        let from = reader.position().clone();
        reader.read_record(&mut record).ok().filter(|&more| more)?;
        let raw = text.get(from.byte() as usize..reader.position().byte() as usize).unwrap_or_default();
        let line = from.line() as usize + raw.len() - raw.trim_start_matches('\n').len();
        // The parser lets a stray quote swallow the lines after it.
        let is_closed = |field: &str| raw.contains(&format!("\"{}\"", field.replace('"', "\"\"")));
        // It also drops the quotes of a cell that goes on after them.
        let is_whole = |field: &str| {
            is_closed(field) || !field.contains('\n') && (raw.contains(field.trim()) || is_closed(field.trim()))
        };
        if raw.contains('"') && !record.iter().all(is_whole) {
            return Some(Err(format!(
                "Line {line} has a quote that is not closed at the end of its cell. Close it there, and double any quote inside a cell."
            )));
        }
        Some(Ok(Record { line, cells: record.iter().map(|field| Ok(tidy(field))).collect() }))
    })
}

pub fn read(text: &str, wanted: &[String]) -> Result<Vec<Row>> {
    // With a last line end, a quote left open in the last line shows like any other.
    let text = format!("{text}\n");
    let (mut fitting, mut failures) = (Vec::new(), Vec::new());
    for separator in SEPARATORS {
        let mut records = records(&text, separator).filter(|record| !record.as_ref().is_ok_and(names_separator));
        match Header::find(&mut records, wanted) {
            Ok(header) => fitting.push((header, records)),
            Err(failure) => failures.push(failure),
        }
    }
    // Under a header of one column, any separator fits. The right one is that which splits no row.
    let widest = fitting.iter().map(|(header, _)| header.width()).max();
    let mut first_failure = None;
    for (header, records) in fitting.into_iter().filter(|(header, _)| Some(header.width()) == widest) {
        match header.rows(records, wanted, true) {
            Ok(rows) => return Ok(rows),
            Err(why) => _ = first_failure.get_or_insert(why),
        }
    }
    let nearest = || failures.into_iter().rev().max_by_key(|(nearness, _)| *nearness).map(|(_, why)| why);
    Err(first_failure.or_else(nearest).unwrap_or_default())
}

/// Excel's `sep=;`.
fn names_separator(record: &Record) -> bool {
    record.line == 1
        && record.cells.first().is_some_and(|cell| cell.as_ref().is_ok_and(|text| text.starts_with("sep=")))
}
