//! CSV and TSV, with whichever separator makes the header fit.

use std::io::Read;

use crate::grid::{Header, SourceLine};
use crate::room::Room;
use crate::text::Text;
use crate::{HeaderBy, MAX_COLUMNS, ReadOptions, Result, Table};

/// The parser takes eight bytes for each separator of a line.
const MAX_LINE_BYTES: u64 = 32 * 1024 * 1024;
const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

/// Undoes the quotes that the parser leaves: those after a space, and those of `="007"`, by which exports keep zeros.
fn tidy(field: &str) -> String {
    let padded = if field.starts_with(' ') { Some(field.trim()) } else { None };
    let quoted = field.strip_prefix('=').or(padded).and_then(|rest| rest.strip_prefix('"')?.strip_suffix('"'));
    quoted
        .filter(|inner| !inner.replace("\"\"", "").contains('"'))
        .map_or(field.into(), |inner| inner.replace("\"\"", "\""))
}

/// Whether each cell of a line that starts with a quote ends with one. The parser lets a stray quote swallow the lines
/// after it, and drops the quotes of a cell that goes on after them.
fn has_closed_quotes(line: &str, separator: u8) -> bool {
    let mut rest = line.trim_start_matches('\n');
    while !rest.is_empty() {
        let is_quoted = rest.starts_with('"');
        // A doubled quote reads as two quoted pieces, one after the other.
        while let Some(inside) = rest.strip_prefix('"') {
            let Some((_, after)) = inside.split_once('"') else { return false };
            rest = after;
        }
        let (tail, next) = rest.split_once([char::from(separator), '\n']).unwrap_or((rest, ""));
        if is_quoted && !tail.trim().is_empty() {
            return false;
        }
        rest = next;
    }
    true
}

fn record_of(fields: &csv::StringRecord, line: usize) -> Result<SourceLine> {
    let mut cells = Vec::new();
    for (column, field) in fields.iter().enumerate() {
        if let Some(cell) = Text::cell(&tidy(field)) {
            cells.push((column, cell));
        }
        if cells.len() > MAX_COLUMNS {
            return Err(format!(
                "Line {line} has more than {MAX_COLUMNS} cells. Remove the columns that are not needed."
            ));
        }
    }
    let more_lines = fields.as_slice().matches('\n').count();
    Ok(SourceLine { line, more_lines, count: fields.len(), cells, is_hidden: false })
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = Result<SourceLine>> {
    let source = text.as_bytes().take(MAX_LINE_BYTES);
    let mut reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(separator).from_reader(source);
    let mut fields = csv::StringRecord::new();
    std::iter::from_fn(move || {
        let from = reader.position().clone();
        reader.get_mut().set_limit(MAX_LINE_BYTES);
        let has_more = reader.read_record(&mut fields).unwrap_or(false);
        let raw = text.get(from.byte() as usize..reader.position().byte() as usize).unwrap_or_default();
        let line = from.line() as usize + raw.len() - raw.trim_start_matches('\n').len();
        if reader.get_ref().limit() == 0 {
            return Some(Err(format!(
                "Line {line} is longer than 32 MB, or has a quote that is not closed. Correct it."
            )));
        }
        if !has_more {
            return None;
        }
        if raw.contains('"') && !has_closed_quotes(raw, separator) {
            return Some(Err(format!(
                "Line {line} has a quote that is not closed at the end of its cell. Close it there, and double any quote inside a cell."
            )));
        }
        Some(record_of(&fields, line))
    })
}

pub fn read(text: &str, request: &ReadOptions, by: HeaderBy) -> Result<Table> {
    // With a last line end, a quote left open in the last line shows like any other.
    let text = format!("{text}\n");
    let (mut fitting, mut failures) = (Vec::new(), Vec::new());
    for separator in SEPARATORS {
        let mut records = records(&text, separator).filter(|record| !record.as_ref().is_ok_and(names_separator));
        match Header::find(&mut records, request.columns, by) {
            Ok(header) => fitting.push((header, records)),
            Err(failure) => failures.push(failure),
        }
    }
    // Under a header of one column, any separator fits. The right one is that which splits no row.
    let widest = fitting.iter().map(|(header, _)| header.width()).max();
    let mut first_failure = None;
    for (header, records) in fitting.into_iter().filter(|(header, _)| Some(header.width()) == widest) {
        match header.rows(records, request, true, &mut Room::default()) {
            Ok(table) => return Ok(table),
            Err(why) => _ = first_failure.get_or_insert(why),
        }
    }
    let nearest = || failures.into_iter().rev().max_by_key(|(nearness, _)| *nearness).map(|(_, why)| why);
    Err(first_failure.or_else(nearest).unwrap_or_default())
}

/// Excel's `sep=;`.
fn names_separator(record: &SourceLine) -> bool {
    record.line == 1 && record.cell(0).is_some_and(|text| text.shown.starts_with("sep="))
}
