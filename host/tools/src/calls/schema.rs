//! Flat schemas that the strictest clients accept: no dialect marker, references, unions, formats or `const`.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::{Declaration, Nature, TOOLS};

const KEPT: [&str; 6] = ["type", "description", "enum", "items", "properties", "required"];

/// By the tool's name.
pub static DESCRIBED: LazyLock<HashMap<&str, Described>> =
    LazyLock::new(|| TOOLS.iter().map(|tool| (tool.name, describe(tool))).collect());

pub struct Described {
    pub description: String,
    pub schema: Arc<Map<String, Value>>,
}

pub(super) fn of<T: JsonSchema>() -> schemars::Schema {
    let mut settings = SchemaSettings::draft07();
    settings.inline_subschemas = true;
    // They rewrite only keywords that `flatten` drops, and each walks the whole schema while the client waits.
    settings.transforms.clear();
    T::json_schema(&mut settings.into_generator())
}

/// An optional argument is one that is not `required`, so `null` has no place in its type.
fn flatten(schema: &mut Map<String, Value>) {
    schema.retain(|keyword, _| KEPT.contains(&keyword.as_str()));
    for (keyword, value) in schema.iter_mut() {
        match (keyword.as_str(), &mut *value) {
            ("type", Value::Array(types)) => {
                *value = types.iter().find(|name| *name != "null").cloned().unwrap_or_default()
            }
            ("enum", Value::Array(choices)) => choices.retain(|choice| !choice.is_null()),
            ("description", Value::String(text)) => *text = text.replace('\n', " "),
            ("items", Value::Object(items)) => flatten(items),
            ("properties", Value::Object(properties)) => {
                properties.values_mut().filter_map(Value::as_object_mut).for_each(flatten)
            }
            _ => {}
        }
    }
}

fn describe(tool: &Declaration) -> Described {
    let mut schema = std::mem::take((tool.schema)().ensure_object());
    flatten(&mut schema);
    let description =
        schema.shift_remove("description").and_then(|text| text.as_str().map(Into::into)).unwrap_or_default();
    let properties = schema.entry("properties").or_insert_with(|| json!({}));
    // The server's instructions explain these two once, for all tools.
    if tool.nature.takes_tab() {
        properties["tab"] = json!({ "type": "string" });
    }
    if tool.takes_slot() {
        properties["slot"] = json!({ "type": "integer" });
    }
    if tool.nature == Nature::Acts {
        properties["observation"] = json!({ "type": "string" });
    }
    Described { description, schema: schema.into() }
}

impl Declaration {
    pub fn described(&self) -> &'static Described {
        &DESCRIBED[self.name]
    }
}
