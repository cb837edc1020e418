//! JSON Lines, or one array of objects. A number keeps the very digits that it is written with.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::grid::listed;
use crate::{Result, Row, column_key};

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
        }
        Ok(self)
    }
}

fn text_of(value: &RawValue) -> Option<String> {
    match value.get().as_bytes().first()? {
        b'"' => serde_json::from_str(value.get()).ok(),
        b'{' | b'[' => None,
        b'n' => Some(String::new()),
        _ => Some(value.get().into()),
    }
}

pub fn read(text: &str, wanted: &[String]) -> Result<Vec<Row>> {
    let objects: serde_json::Result<Vec<&RawValue>> = match text.trim_start().starts_with('[') {
        true => serde_json::from_str(text),
        false => serde_json::Deserializer::from_str(text).into_iter().collect(),
    };
    let objects =
        objects.map_err(|why| format!("It is not valid JSON: {why}. Each line should be one whole object."))?;
    let keys: Vec<_> = wanted.iter().map(|name| column_key(name)).collect();
    let (mut rows, mut seen, mut line, mut counted) = (Vec::new(), BTreeSet::new(), 1, 0);
    let mut first_gap = None;
    for object in objects {
        let start = object.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[std::mem::replace(&mut counted, start)..start].matches('\n').count();
        let Members(members) =
            serde_json::from_str(object.get()).map_err(|_| format!("Line {line} is no JSON object. Remove it."))?;
        let members: Vec<_> = members.into_iter().map(|(name, value)| (column_key(&name), text_of(value))).collect();
        if members.iter().all(|(_, text)| text.as_ref().is_some_and(|text| text.trim().is_empty())) {
            continue;
        }
        seen.extend(members.iter().map(|(key, _)| key.clone()));
        let mut cell = |(key, name): (&String, &String)| match members
            .iter()
            .filter(|(other, _)| other == key)
            .collect::<Vec<_>>()[..]
        {
            [(_, Some(text))] => Ok(text.trim().into()),
            [(_, None)] => Err(format!("In line {line}, {name:?} is a list or an object. Make it a text.")),
            [] => {
                first_gap.get_or_insert_with(|| {
                    format!("Line {line} has no {name:?}. If it has no value, write null or \"\".")
                });
                Ok("".into())
            }
            _ => Err(format!("Line {line} has {name:?} twice. Remove one.")),
        };
        rows.push(Row { line, cells: keys.iter().zip(wanted).map(&mut cell).collect::<Result<_>>()? });
    }
    match wanted.iter().find(|name| !rows.is_empty() && !seen.contains(&column_key(name))) {
        Some(name) => Err(format!(
            "The flow uses {name:?}, and there is no such column. The rows have: {}. Correct them or the flow.",
            listed(seen.iter().map(String::as_str))
        )),
        None => first_gap.map_or(Ok(rows), Err),
    }
}
