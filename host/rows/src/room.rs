//! What the rows of one file may take up. A small file can stand for very many cells, or very long ones.

use crate::{MAX_BYTES, Result};

pub const MAX_CELLS: usize = 50_000_000;

/// What has been taken so far, over all sheets.
#[derive(Default)]
pub struct Room {
    bytes: u64,
    cells: usize,
}

pub fn too_many_cells() -> String {
    format!(
        "Its rows and columns make more than {MAX_CELLS} cells. Split it, or remove the columns that are not needed."
    )
}

impl Room {
    /// A row's own copy of a cell.
    pub fn keep(&mut self, text: &str) -> Result<Box<str>> {
        self.bytes += text.len() as u64;
        if self.bytes > MAX_BYTES {
            return Err(
                "Its cells hold more than 200 MB of text. Split it, or remove the columns that are not needed.".into(),
            );
        }
        Ok(text.into())
    }

    /// The results have a cell for each row and column, even if it is empty.
    pub fn check_size(&self, rows: usize, columns: usize) -> Result<()> {
        if self.cells + rows * columns > MAX_CELLS { Err(too_many_cells()) } else { Ok(()) }
    }

    pub fn add_table(&mut self, rows: usize, columns: usize) {
        self.cells += rows * columns;
    }
}
