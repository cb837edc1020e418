//! JSON Lines, or one array of objects. A number keeps the very digits that it is written with.

use std::collections::HashMap;
use std::fmt;

use serde::de::{Deserialize, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use crate::grid::listed;
use crate::room::Room;
use crate::{MAX_COLUMNS, MAX_ROWS, OwnCell, Result, Row, Table, column_key};

/// A map would keep only the last of two members with one name.
struct Members<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Members<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Members<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> std::result::Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
            if self.0.len() > MAX_COLUMNS {
                return Err(A::Error::custom("too many members"));
            }
        }
        Ok(self)
    }
}

/// Hands on the items of an array one by one, so that no list of them is kept.
struct Items<'f, 'de>(&'f mut dyn FnMut(&'de RawValue));

impl<'de> Visitor<'de> for Items<'_, 'de> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.0(item);
        }
        Ok(())
    }
}

fn each_object<'a>(text: &'a str, take: &mut dyn FnMut(&'a RawValue)) -> serde_json::Result<()> {
    let mut parser = serde_json::Deserializer::from_str(text);
    if text.trim_start().starts_with('[') {
        (&mut parser).deserialize_seq(Items(take))?;
        return parser.end();
    }
    for object in parser.into_iter() {
        take(object?);
    }
    Ok(())
}

fn text_of(value: &RawValue) -> Option<String> {
    match value.get().as_bytes().first()? {
        b'"' => serde_json::from_str(value.get()).ok(),
        b'{' | b'[' => None,
        b'n' => Some(String::new()),
        _ => Some(value.get().into()),
    }
}

#[derive(Default)]
struct JsonRows<'a> {
    /// The name and the key of each wanted column.
    wanted: Vec<(&'a str, String)>,
    rows: Vec<Row>,
    room: Room,
    /// Of the members that the rows have had, as each was first spelled.
    names: Vec<String>,
    /// Their places in `names`, by their keys.
    places: HashMap<String, usize>,
    first_gap: Option<String>,
}

impl JsonRows<'_> {
    fn add(&mut self, object: &RawValue, line: usize) -> Result<()> {
        let Members(members) = serde_json::from_str(object.get()).map_err(|_| match object.get().starts_with('{') {
            true => format!("Line {line} has more than {MAX_COLUMNS} members, or a name that is no text. Correct it."),
            false => format!("Line {line} is no JSON object. Remove it."),
        })?;
        let mut texts: HashMap<&str, Vec<Option<String>>> = HashMap::new();
        let keys: Vec<_> = members.iter().map(|(name, _)| column_key(name)).collect();
        for (key, (_, value)) in keys.iter().zip(&members) {
            texts.entry(key).or_default().push(text_of(value));
        }
        if texts.values().flatten().all(|text| text.as_ref().is_some_and(|text| text.trim().is_empty())) {
            return Ok(());
        }
        let mut cells = Vec::with_capacity(self.wanted.len());
        for (name, key) in &self.wanted {
            let text = match texts.get(key.as_str()).map(Vec::as_slice) {
                Some([Some(text)]) => text.trim(),
                Some([None]) => {
                    return Err(format!("In line {line}, {name:?} is a list or an object. Make it a text."));
                }
                Some(_) => return Err(format!("Line {line} has {name:?} twice. Remove one.")),
                None => {
                    let gap = || format!("Line {line} has no {name:?}. If it has no value, write null or \"\".");
                    self.first_gap.get_or_insert_with(gap);
                    ""
                }
            };
            cells.push(text.into());
        }
        let mut own = Vec::with_capacity(members.len());
        for (key, (name, value)) in keys.iter().zip(&members) {
            let column = self.place_of(key, name)?;
            let text = text_of(value).unwrap_or_else(|| value.get().into());
            if !text.trim().is_empty() {
                own.push(OwnCell { column, text: self.room.keep(text.trim())?, date: None });
            }
        }
        own.sort_by_key(|cell| cell.column);
        self.rows.push(Row { line, cells: cells.into(), own: own.into(), left_out: None, is_doubtful: false });
        self.room.check_size(self.rows.len(), self.names.len())
    }

    fn place_of(&mut self, key: &str, name: &str) -> Result<usize> {
        if let Some(&place) = self.places.get(key) {
            return Ok(place);
        }
        if self.names.len() == MAX_COLUMNS {
            return Err(format!(
                "Its rows have more than {MAX_COLUMNS} different members. Remove those that are not needed."
            ));
        }
        self.places.insert(key.into(), self.names.len());
        self.names.push(name.trim().into());
        Ok(self.names.len() - 1)
    }
}

pub fn read(text: &str, wanted: &[String]) -> Result<Table> {
    let wanted = wanted.iter().map(|name| (name.as_str(), column_key(name))).collect();
    let mut table = JsonRows { wanted, ..JsonRows::default() };
    let (mut line, mut counted, mut outcome) = (1, 0, Ok(()));
    let parsed = each_object(text, &mut |object| {
        if outcome.is_ok() && table.rows.len() <= MAX_ROWS {
            let start = object.get().as_ptr().addr() - text.as_ptr().addr();
            line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count();
            outcome = table.add(object, line);
        }
    });
    parsed.map_err(|why| format!("It is not valid JSON: {why}. Each line should be one whole object."))?;
    outcome?;
    let JsonRows { wanted, rows, names, places, first_gap, .. } = table;
    match wanted.iter().find(|(_, key)| !rows.is_empty() && !places.contains_key(key)) {
        Some((name, _)) => Err(format!(
            "The flow uses {name:?}, and there is no such column. The rows have: {}. Correct them or the flow.",
            listed(names.iter().map(String::as_str))
        )),
        None => first_gap.map_or_else(|| Ok(Table::new(names.into_iter().enumerate().collect(), rows)), Err),
    }
}
