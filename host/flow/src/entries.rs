//! The values that a step has entered, each with the names of its field.

use serde_json::Value;

use crate::ShownStep;
use crate::dates::may_be_same_date;
use crate::template::{flag_of, has_column, unescape};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum EntryKind {
    Text,
    Choice,
    Flag,
    File,
}

#[derive(Debug, Clone)]
pub(crate) struct Entry {
    /// The place of its step.
    pub step: usize,
    /// A JSON pointer into the step's arguments.
    pointer: String,
    pub kind: EntryKind,
    /// The field's label first.
    pub names: Vec<String>,
    /// The value as it was entered, and then the other ways in which a cell may say the same.
    pub spellings: Vec<String>,
}

impl Entry {
    pub fn text(&self) -> &str {
        &self.spellings[0]
    }

    pub fn label(&self) -> &str {
        self.names.first().map_or("value", String::as_str)
    }

    /// Whether the cell, put in its place, would enter the same.
    pub fn is(&self, cell: &str) -> bool {
        match self.kind {
            EntryKind::Flag => flag_of(cell) == flag_of(self.text()),
            _ => self.spellings.iter().any(|text| text.eq_ignore_ascii_case(cell)) && !cell.is_empty(),
        }
    }

    pub fn may_be(&self, cell: &str) -> bool {
        self.is(cell) || self.kind == EntryKind::Text && may_be_same_date(self.text(), cell)
    }

    pub fn replace(&self, steps: &mut [ShownStep], template: String) {
        let args = &mut steps[self.step].step.args;
        let mut whole = Value::Object(std::mem::take(args));
        match whole.pointer_mut(&self.pointer) {
            Some(value) => *value = template.into(),
            None => whole[&self.pointer[1..]] = template.into(),
        }
        *args = whole.as_object().cloned().unwrap_or_default();
    }
}

fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::String(text) if has_column(text) => None,
        Value::String(text) => Some(unescape(text.trim())),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn add_form_values(entries: &mut Vec<Entry>, at: usize, shown: &ShownStep, pointer: &str, values: &Value) {
    for (key, value) in values.as_object().into_iter().flatten() {
        let mut pointer = format!("{pointer}/{}", key.replace('~', "~0").replace('/', "~1"));
        let value = match value {
            Value::Object(members) if members.contains_key("secret") => continue,
            Value::Object(_) => {
                add_form_values(entries, at, shown, &pointer, value);
                continue;
            }
            Value::Array(items) if items.len() == 1 => {
                pointer += "/0";
                &items[0]
            }
            value => value,
        };
        let Some(text) = text_of(value) else { continue };
        let field = shown.fields.get(key).cloned().unwrap_or_default();
        let names = [field.label, key.clone(), field.name].into_iter().filter(|name| !name.is_empty()).collect();
        let kind = if value.is_boolean() { EntryKind::Flag } else { EntryKind::Text };
        entries.push(Entry { step: at, pointer, kind, names, spellings: vec![text] });
    }
}

fn other_spellings(shown: &ShownStep, kind: EntryKind, text: &str) -> Vec<String> {
    match kind {
        EntryKind::Choice => {
            let is_chosen = |(label, value): &&(String, String)| label.eq_ignore_ascii_case(text) || value == text;
            shown.element.options.iter().find(is_chosen).map_or(Vec::new(), |it| vec![it.0.clone(), it.1.clone()])
        }
        EntryKind::File => text.rsplit(['/', '\\']).take(1).map(Into::into).collect(),
        EntryKind::Text | EntryKind::Flag => Vec::new(),
    }
}

/// Those that are neither empty nor a column already, in the order of the steps.
pub(crate) fn entries_of(steps: &[ShownStep]) -> Vec<Entry> {
    let mut entries = Vec::new();
    for (at, shown) in steps.iter().enumerate() {
        let (step, element) = (&shown.step, &shown.element);
        let list = |name: &str, kind| -> Vec<_> {
            let items = step.args.get(name).and_then(Value::as_array).into_iter().flatten().enumerate();
            items.map(|(place, item)| (format!("/{name}/{place}"), kind, text_of(item))).collect()
        };
        let values = if step.is("type") || step.is("dialog") {
            vec![("/text".into(), EntryKind::Text, step.args.get("text").and_then(text_of))]
        } else if step.is("select") {
            list("values", EntryKind::Choice)
        } else if step.is("upload") {
            list("paths", EntryKind::File)
        } else if step.is("check") && !element.role.ends_with("radio") {
            let checked = step.args.get("checked").and_then(text_of).unwrap_or("true".into());
            vec![("/checked".into(), EntryKind::Flag, Some(checked))]
        } else {
            if step.is("form_fill") {
                add_form_values(&mut entries, at, shown, "/values", step.args.get("values").unwrap_or(&Value::Null));
            }
            continue;
        };
        for (pointer, kind, text) in values {
            let Some(text) = text else { continue };
            let spellings = [vec![text.clone()], other_spellings(shown, kind, &text)].concat();
            entries.push(Entry { step: at, pointer, kind, names: element.names.clone(), spellings });
        }
    }
    entries.retain(|entry| !entry.text().is_empty());
    entries
}
