//! From the JSON that a client sends to typed arguments, with errors that name the argument.

use std::borrow::Cow;

use pillion_model::{Code, Error, Result, Target, brief, shorten};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::Declaration;

const SPELLINGS: [(&str, &str); 3] =
    [("ref", "target"), ("observationId", "observation"), ("allowedOrigins", "allowed_origins")];

pub fn invalid(message: impl Into<pillion_model::Message>) -> Error {
    Code::InvalidArgument.because(message)
}

/// Some clients send every value as a string, or a lone value for a list.
fn coerce(value: Value, schema: &Value) -> Value {
    match (schema["type"].as_str(), value) {
        (Some("string"), Value::String(text)) if schema["enum"].is_array() => text.trim().to_lowercase().into(),
        (Some("string"), number @ Value::Number(_)) => number.to_string().into(),
        (Some("object"), Value::String(text)) if !text.starts_with(['{', '[']) => text.into(),
        (Some("integer" | "number" | "boolean" | "object"), Value::String(text)) => {
            serde_json::from_str(&text).unwrap_or(text.into())
        }
        (Some("array"), Value::Array(items)) => items.into_iter().map(|item| coerce(item, &schema["items"])).collect(),
        (Some("array"), Value::String(text)) => match serde_json::from_str(&text) {
            Ok(items @ Value::Array(_)) => coerce(items, schema),
            _ => vec![text].into(),
        },
        (_, value) => value,
    }
}

/// Gives each argument its own name and type, and refuses one that the tool does not have.
pub fn tidy(tool: &Declaration, args: Map<String, Value>) -> Result<Map<String, Value>> {
    let properties = &tool.described().schema["properties"];
    let mut tidied = Map::new();
    for (name, value) in args.into_iter().filter(|(_, value)| !value.is_null()) {
        let name = SPELLINGS.iter().find(|(other, _)| *other == name).map_or(name.as_str(), |(_, own)| own);
        let unlisted = name == "observation" && tool.nature.takes_tab();
        // An empty list asks for nothing, of any tool.
        if name == "allowed_origins" && value == Value::Array(Vec::new()) {
            continue;
        }
        if properties[name].is_null() && !unlisted {
            let known: Vec<_> = properties.as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect();
            let known = known.join(", ");
            return Err(invalid(format!("{} has no argument {}. It takes: {known}.", tool.name, brief(name))));
        }
        if tidied.insert(name.into(), coerce(value, &properties[name])).is_some() {
            return Err(invalid(format!("{name} is given twice, in two spellings.")).hint("Give it once."));
        }
    }
    Ok(tidied)
}

pub fn take_text(args: &mut Map<String, Value>, name: &str) -> Result<Option<String>> {
    match args.remove(name) {
        None => Ok(None),
        Some(Value::String(text)) => Ok(Some(text).filter(|text| !text.is_empty())),
        Some(_) => Err(invalid(format!("{name} must be a string, as an earlier reply gave it."))),
    }
}

pub fn decode<T: DeserializeOwned>(args: Map<String, Value>) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(args)).map_err(|error| {
        let path = error.path().to_string();
        let place = if path == "." { String::new() } else { format!("{path}: ") };
        let why = error.inner().to_string().replace("field", "argument").replace("variant", "value");
        let why = ["u8", "u32", "u64", "usize"]
            .iter()
            .fold(why, |why, name| why.replace(&format!("expected {name}"), "expected a whole number in range"));
        invalid(format!("{place}{}.", shorten(&why, 300))).hint("Correct it and call again.")
    })
}

pub fn at_most(name: &str, text: String, max_chars: usize) -> Result<String> {
    if text.chars().nth(max_chars).is_none() {
        return Ok(text);
    }
    Err(Code::TooLarge
        .because(format!("{name} may have {max_chars} characters."))
        .hint("Shorten it, or send it in parts."))
}

/// A text without the white space around it. An empty one counts as left out.
pub fn trimmed(name: &str, text: Option<String>, max_chars: usize) -> Result<Option<String>> {
    let text = text.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty());
    text.map(|text| at_most(name, text, max_chars)).transpose()
}

/// A target: a string in the schema, though its object form is accepted too.
#[derive(Debug, Deserialize)]
pub struct TargetArg(Value);

impl JsonSchema for TargetArg {
    fn schema_name() -> Cow<'static, str> {
        "Target".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "string" })
    }
}

impl TargetArg {
    pub fn parse(self) -> Result<Target> {
        let object = match self.0 {
            Value::String(text) if text.starts_with('{') => serde_json::from_str(&text).map_err(|_| text),
            Value::String(text) => Err(text),
            Value::Object(object) => Ok(object),
            other => Err(other.to_string()),
        };
        object.map_or_else(|text| Target::parse(&text), |object| Target::from_parts(decode(object)?))
    }

    pub fn optional(target: Option<Self>) -> Result<Option<Target>> {
        target.filter(|target| target.0 != "").map(Self::parse).transpose()
    }
}
