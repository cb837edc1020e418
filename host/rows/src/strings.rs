//! The texts of a workbook, which its cells share by number.

use std::collections::HashMap;

use crate::Result;
use crate::text::{Cell, Text};
use crate::xml::{Element, Xml};

/// A longer text is made into a cell only once.
const MAX_COPIED_BYTES: usize = 200;

#[derive(Default)]
pub struct Strings {
    /// All of them end to end, so that millions of short ones take little room.
    joined: String,
    ends: Vec<usize>,
    long: HashMap<usize, Option<Cell>>,
}

/// XML cannot hold every character, so some stand as `_x000D_`.
pub fn unescape(text: &str) -> String {
    let mut pieces = text.split("_x");
    let start = pieces.next().unwrap_or_default().to_owned();
    let whole = pieces.fold(start, |whole, piece| {
        let code =
            piece.get(..5).and_then(|code| char::from_u32(u32::from_str_radix(code.strip_suffix('_')?, 16).ok()?));
        whole + &code.map_or(format!("_x{piece}"), |code| format!("{code}{}", &piece[5..]))
    });
    whole.replace("\r\n", "\n")
}

/// A text whose runs may each have a style. Its pronunciation guide is left out.
pub fn rich_text<'a>(xml: &mut Xml<'a>, element: &Element<'a>) -> Result<String> {
    let mut text = String::new();
    while let Some(part) = xml.child(element)? {
        match part.name() {
            "t" => text += &xml.text(&part)?,
            "r" => {
                while let Some(inner) = xml.child(&part)? {
                    if inner.name() == "t" {
                        text += &xml.text(&inner)?;
                    }
                }
            }
            _ => {}
        }
    }
    Ok(unescape(&text))
}

impl Strings {
    pub fn read(part: &str) -> Result<Self> {
        let (mut xml, mut strings) = (Xml::new(part), Self::default());
        while let Some(item) = xml.find("si")? {
            let text = rich_text(&mut xml, &item)?;
            if text.len() > MAX_COPIED_BYTES {
                strings.long.insert(strings.ends.len(), Text::cell(&text));
            } else {
                strings.joined += &text;
            }
            strings.ends.push(strings.joined.len());
        }
        Ok(strings)
    }

    pub fn cell(&self, number: &str) -> Option<Cell> {
        let Some(at) = number.parse().ok().filter(|&at: &usize| at < self.ends.len()) else {
            return Text::faulty("#", "is damaged").into_cell();
        };
        if let Some(cell) = self.long.get(&at) {
            return cell.clone();
        }
        let start = if at == 0 { 0 } else { self.ends[at - 1] };
        Text::cell(&self.joined[start..self.ends[at]])
    }
}
