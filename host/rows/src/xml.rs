//! Walking through a part of a workbook. Nothing is kept of an element that the caller does not ask for.

use quick_xml::Reader;
use quick_xml::escape::{resolve_xml_entity, unescape};
use quick_xml::events::{BytesStart, Event};

use crate::Result;

/// A workbook's own elements lie about ten deep.
const MAX_DEPTH: usize = 100;

pub struct Xml<'a> {
    reader: Reader<&'a [u8]>,
    depth: usize,
}

pub struct Element<'a> {
    tag: BytesStart<'a>,
    /// The root has 1.
    depth: usize,
}

pub fn damaged(why: impl std::fmt::Display) -> String {
    let why: String = why.to_string().chars().take(200).collect();
    format!("It cannot be read as a workbook ({why}). Save it again as xlsx or CSV.")
}

impl Element<'_> {
    /// Without its prefix.
    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    /// Empty if it is absent.
    pub fn attribute(&self, name: &str) -> Result<String> {
        for attribute in self.tag.attributes().with_checks(false) {
            let attribute = attribute.map_err(damaged)?;
            if attribute.key.local_name().into_inner() == name && !attribute.key.into_inner().starts_with("xmlns") {
                return Ok(unescape(&attribute.value).map_err(damaged)?.into());
            }
        }
        Ok(String::new())
    }

    pub fn number(&self, name: &str) -> Result<Option<u32>> {
        match self.attribute(name)?.trim() {
            "" => Ok(None),
            digits => digits.parse().map(Some).map_err(damaged),
        }
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        Ok(matches!(self.attribute(name)?.trim(), "1" | "true"))
    }
}

impl<'a> Xml<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        Self { reader, depth: 0 }
    }

    fn event(&mut self) -> Result<Event<'a>> {
        let event = self.reader.read_event().map_err(damaged)?;
        match event {
            Event::Start(_) if self.depth == MAX_DEPTH => return Err(damaged("its elements are nested too deep")),
            Event::Start(_) => self.depth += 1,
            Event::End(_) => self.depth = self.depth.saturating_sub(1),
            Event::Eof if self.depth > 0 => return Err(damaged("a part of it is cut short")),
            _ => {}
        }
        Ok(event)
    }

    /// The next element of this name, at any depth.
    pub fn find(&mut self, name: &str) -> Result<Option<Element<'a>>> {
        loop {
            match self.event()? {
                Event::Start(tag) if tag.local_name().into_inner() == name => {
                    return Ok(Some(Element { tag, depth: self.depth }));
                }
                Event::Eof => return Ok(None),
                _ => {}
            }
        }
    }

    /// The next element directly inside `parent`, which is the one being read or lies above it.
    pub fn child(&mut self, parent: &Element) -> Result<Option<Element<'a>>> {
        while self.depth >= parent.depth {
            if let Event::Start(tag) = self.event()?
                && self.depth == parent.depth + 1
            {
                return Ok(Some(Element { tag, depth: self.depth }));
            }
        }
        Ok(None)
    }

    /// The next element of this name inside `parent`, at any depth.
    pub fn find_in(&mut self, parent: &Element, name: &str) -> Result<Option<Element<'a>>> {
        while self.depth >= parent.depth {
            if let Event::Start(tag) = self.event()?
                && tag.local_name().into_inner() == name
            {
                return Ok(Some(Element { tag, depth: self.depth }));
            }
        }
        Ok(None)
    }

    /// The text inside the element that has just begun.
    pub fn text(&mut self, element: &Element) -> Result<String> {
        self.text_with(element, |_, _| Ok(()))
    }

    /// The same, where `add` may add to the text for each element inside.
    pub fn text_with(
        &mut self,
        element: &Element,
        mut add: impl FnMut(&Element, &mut String) -> Result<()>,
    ) -> Result<String> {
        let mut text = String::new();
        while self.depth >= element.depth {
            match self.event()? {
                Event::Start(tag) => add(&Element { tag, depth: self.depth }, &mut text)?,
                Event::Text(piece) => text += &piece.xml10_content(),
                Event::CData(piece) => text += &piece.xml10_content(),
                Event::GeneralRef(reference) => match reference.resolve_char_ref().map_err(damaged)? {
                    Some(c) => text.push(c),
                    None => {
                        text += resolve_xml_entity(&reference).ok_or_else(|| damaged("it has an unknown entity"))?
                    }
                },
                _ => {}
            }
        }
        Ok(text)
    }
}
