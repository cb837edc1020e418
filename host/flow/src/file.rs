//! A flow as its file has it.

use std::collections::BTreeMap;

use jsonc_parser::{ParseOptions, parse_to_serde_value};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::DateFormats;
use crate::template::has_column;

pub const FORMAT: u32 = 1;
pub const MAX_STEPS: usize = 500;
pub const MAX_BYTES: u64 = 5 * 1024 * 1024;

/// A journal knows its flow by a digest of this JSON. So a key that version 0.2.0 lacks is left out while it is empty.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FlowFile {
    #[serde(default = "first_format")]
    pub version: u32,
    #[serde(default, alias = "name", alias = "description", skip_serializing)]
    pub note: Option<String>,
    /// The origins on which it works, beside those that its steps open.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sites: Vec<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub deletes: bool,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sign_in: Vec<FlowStep>,
    pub steps: Vec<FlowStep>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FlowStep {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tool: String,
    pub args: Map<String, Value>,
    /// More targets for the element of the argument `target`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also: Vec<String>,
    /// For `form_fill`, the field that each key of `values` means.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, FieldNames>,
    /// By column.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub dates: BTreeMap<String, DateFormats>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub commit: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<Expect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub save: Option<Save>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

/// A form's field, by its label and by its attributes `name` and `id`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FieldNames {
    pub label: String,
    pub name: String,
    pub id: String,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "expect to be an object with a text or a url")]
pub struct Expect {
    pub text: Option<String>,
    pub url: Option<String>,
    pub timeout_ms: Option<u64>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "save must be a name, or an object of names and targets")]
pub enum Save {
    /// A name for what the step's tool gives.
    Result(String),
    /// Names, and the targets whose texts they get.
    Texts(BTreeMap<String, String>),
}

fn first_format() -> u32 {
    1
}

impl FlowStep {
    pub fn new(tool: &str, args: Value) -> Self {
        Self { tool: tool.into(), args: args.as_object().cloned().unwrap_or_default(), ..Self::default() }
    }

    pub fn open(url: &str) -> Self {
        Self::new("browser_navigate", serde_json::json!({ "url": url }))
    }

    /// `tool` is a name without `browser_`.
    pub fn is(&self, tool: &str) -> bool {
        self.tool.trim_start_matches("browser_") == tool
    }

    pub fn text(&self, argument: &str) -> Option<&str> {
        self.args.get(argument)?.as_str()
    }

    pub fn opened_url(&self) -> Option<&str> {
        if self.is("navigate") { self.text("url") } else { None }
    }

    /// Whether a cell has a say in the page or the element that it leads to.
    pub fn is_chosen_by_cell(&self) -> bool {
        self.is("select") && self.args.values().any(|it| has_column(&it.to_string()))
            || ["url", "target"].iter().filter_map(|name| self.text(name)).any(has_column)
    }

    fn on_one_line(&self) -> String {
        let mut step = serde_json::to_value(self).unwrap_or_default();
        if let Some(expect) = step.get_mut("expect").and_then(Value::as_object_mut) {
            expect.retain(|_, value| !value.is_null());
        }
        step.to_string()
    }
}

impl FlowFile {
    /// The error is one or more sentences.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text =
            pillion_config::text_file::decode(bytes).ok_or("It is not UTF-8 or UTF-16 text. Save it as UTF-8.")?;
        let options = ParseOptions {
            allow_missing_commas: false,
            allow_extended_string_escapes: false,
            ..ParseOptions::default()
        };
        let no_flow = |why| {
            let example = r#"{"version": 1, "steps": [{"tool": "browser_navigate", "args": {"url": "…"}}]}"#;
            format!("It is not a flow: {why}. A flow is JSON, such as {example}.")
        };
        let whole: Value = parse_to_serde_value(&text, &options).map_err(no_flow)?;
        if let Some(version) = whole["version"].as_u64().filter(|&version| version != u64::from(FORMAT)) {
            return Err(format!(
                "It has version {version}, and this pillion reads version {FORMAT}. Update pillion, or correct that."
            ));
        }
        let text = if whole.is_array() { format!("{{\"steps\": {text}\n}}") } else { text };
        let flow: Self = parse_to_serde_value(&text, &options).map_err(no_flow)?;
        if !(1..=MAX_STEPS).contains(&flow.steps.len()) {
            return Err(format!("It has {} steps. A flow may have 1 to {MAX_STEPS}.", flow.steps.len()));
        }
        if flow.sign_in.len() > MAX_STEPS {
            return Err(format!("Its sign_in has {} steps, and may have {MAX_STEPS}.", flow.sign_in.len()));
        }
        Ok(flow)
    }

    /// The file's text, with a line for each step.
    pub fn to_text(&self) -> String {
        let list = |steps: &[FlowStep]| {
            format!("[\n  {}\n]", steps.iter().map(FlowStep::on_one_line).collect::<Vec<_>>().join(",\n  "))
        };
        let mut members = vec![format!("\"version\": {FORMAT}")];
        members.extend(self.note.iter().map(|note| format!("\"note\": {}", Value::from(note.as_str()))));
        if !self.sites.is_empty() {
            members.push(format!("\"sites\": {}", Value::from(self.sites.clone())));
        }
        if self.deletes {
            members.push("\"deletes\": true".into());
        }
        if !self.sign_in.is_empty() {
            members.push(format!("\"sign_in\": {}", list(&self.sign_in)));
        }
        members.push(format!("\"steps\": {}", list(&self.steps)));
        format!("{{{}}}", members.join(", "))
    }
}
