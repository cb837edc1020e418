//! Choosing among the sheets of a workbook.

use std::cmp::Reverse;

use crate::grid::{Header, SourceLine, listed};
use crate::room::Room;
use crate::xml::damaged;
use crate::{HeaderBy, ReadOptions, Result, Table};

pub struct SheetSearch<'a> {
    pub request: &'a ReadOptions<'a>,
    by: HeaderBy,
    room: Room,
    /// Of all sheets.
    pub names: Vec<String>,
    /// The sheets that have the header, by name.
    found: Vec<(String, Result<Table>)>,
    /// Why the first of the sheets that came nearest has no such header, and how near that is.
    nearest: Option<(usize, String)>,
}

impl<'a> SheetSearch<'a> {
    pub fn new(request: &'a ReadOptions<'a>, by: HeaderBy) -> Self {
        Self { request, by, room: Room::default(), names: Vec::new(), found: Vec::new(), nearest: None }
    }

    /// Notes that the workbook has this sheet. Returns whether it should be read.
    pub fn meets(&mut self, name: &str, is_visible: bool) -> bool {
        self.names.push(name.into());
        match self.request.sheet {
            Some(wanted) => name.trim().to_lowercase() == wanted.trim().to_lowercase(),
            None => is_visible,
        }
    }

    pub fn read(&mut self, name: &str, lines: &mut impl Iterator<Item = Result<SourceLine>>) {
        let in_sheet = |why| format!("Sheet {name:?}: {why}");
        match Header::find(lines, self.request.columns, self.by) {
            Ok(header) => {
                let table = header.rows(lines, self.request, false, &mut self.room);
                let table = table.map(|table| Table { sheet: Some(name.into()), ..table });
                self.found.push((name.into(), table.map_err(in_sheet)));
            }
            Err((nearness, why)) => {
                if self.nearest.as_ref().is_none_or(|(best, _)| nearness > *best) {
                    self.nearest = Some((nearness, in_sheet(why)));
                }
            }
        }
    }

    pub fn finish(self) -> Result<Vec<Table>> {
        let Self { mut found, nearest, names, by, .. } = self;
        let is_empty = |table: &Result<Table>| table.as_ref().is_ok_and(|table| table.rows.is_empty());
        if !found.iter().all(|(_, table)| is_empty(table)) {
            found.retain(|(_, table)| !is_empty(table));
        }
        if by == HeaderBy::Shape && found.iter().any(|(_, table)| table.is_ok()) {
            let mut tables: Vec<_> = found.into_iter().filter_map(|(_, table)| table.ok()).collect();
            tables.sort_by_key(|table| Reverse(table.rows.len() * table.columns.len()));
            return Ok(tables);
        }
        if by == HeaderBy::WantedColumns && found.len() > 1 {
            return Err(format!(
                "Several sheets have these columns: {}. Name one with --sheet.",
                listed(found.iter().map(|(name, _)| name.as_str()))
            ));
        }
        match (found.pop(), nearest) {
            (Some((_, table)), _) => Ok(vec![table?]),
            (None, Some((_, why))) => Err(why),
            (None, None) if names.is_empty() => Err(damaged("it has no sheet")),
            (None, None) => Err(format!(
                "It has no such sheet. With --sheet, name one of: {}.",
                listed(names.iter().map(String::as_str))
            )),
        }
    }
}
