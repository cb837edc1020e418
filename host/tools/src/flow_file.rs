//! A step as a flow's file has it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub const FORMAT: u32 = 1;
pub const MAX_STEPS: usize = 500;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FlowStep {
    #[serde(skip_serializing_if = "String::is_empty")]
    pub tool: String,
    pub args: Map<String, Value>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub commit: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expect: Option<Expect>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub save: Option<Save>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "expect to be an object with a text or a url")]
pub struct Expect {
    pub text: Option<String>,
    pub url: Option<String>,
    pub timeout_ms: Option<u64>,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(untagged, expecting = "save must be a name, or an object of names and targets")]
pub enum Save {
    /// A name for what the step's tool gives.
    Result(String),
    /// Names, and the targets whose texts they get.
    Texts(BTreeMap<String, String>),
}
