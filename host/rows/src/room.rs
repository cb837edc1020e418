//! What the rows of one file may take up. A small file can stand for very many cells, or very long ones.

use crate::{MAX_BYTES, Result};

const MAX_CELLS: usize = 50_000_000;

/// What has been taken so far, over all sheets.
#[derive(Default)]
pub struct Room {
    bytes: u64,
    cells: usize,
}

impl Room {
    /// A row's own copy of a cell.
    pub fn keep(&mut self, text: &str) -> Result<Box<str>> {
        self.bytes += text.len() as u64;
        self.cells += 1;
        if self.bytes > MAX_BYTES {
            return Err("The columns that the flow uses hold more than 200 MB of text. Split the file.".into());
        }
        if self.cells > MAX_CELLS {
            return Err(format!("The columns that the flow uses have more than {MAX_CELLS} cells. Split the file."));
        }
        Ok(text.into())
    }
}
