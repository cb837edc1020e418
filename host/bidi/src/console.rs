//! Console messages and uncaught errors.

use pillion_protocol::Event;
use pillion_wire::json;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::Firefox;
use crate::events::ScriptSource;
use crate::scripts::RemoteValue;

/// The most members that are shown of an array or an object.
const MAX_PARTS: usize = 20;
const MAX_DEPTH: usize = 4;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConsoleEntry {
    r#type: String,
    method: String,
    text: Option<String>,
    args: Vec<RemoteValue>,
    source: ScriptSource,
    stack_trace: Value,
}

fn describe(value: &RemoteValue, depth: usize) -> String {
    let more = |count: usize| (count > MAX_PARTS).then(|| "…".to_owned());
    match (value.r#type.as_str(), &value.value) {
        ("array", Value::Array(items)) if depth < MAX_DEPTH => {
            let shown = value.items().into_iter().take(MAX_PARTS).map(|item| describe(&item, depth + 1));
            format!("[{}]", shown.chain(more(items.len())).collect::<Vec<_>>().join(", "))
        }
        ("object", Value::Array(pairs)) if depth < MAX_DEPTH => {
            let pair = |pair: &Value| <(String, RemoteValue)>::deserialize(pair).ok();
            let shown = pairs
                .iter()
                .take(MAX_PARTS)
                .filter_map(pair)
                .map(|(key, it)| format!("{key}: {}", describe(&it, depth + 1)));
            format!("{{{}}}", shown.chain(more(pairs.len())).collect::<Vec<_>>().join(", "))
        }
        (_, Value::String(text)) => text.clone(),
        (_, plain @ (Value::Number(_) | Value::Bool(_))) => plain.to_string(),
        (kind, _) => kind.into(),
    }
}

impl Firefox {
    pub(crate) fn on_entry(&self, raw: &RawValue) {
        let Ok(entry) = json::parse::<ConsoleEntry>(raw.get()) else { return };
        let (mut state, ScriptSource { context: frame, realm }) = (self.state(), &entry.source);
        // A page's first messages come before the event that announces its realm.
        let Some(realm) = self.note_realm(&mut state, realm, frame, None, String::new()) else { return };
        let stack = if entry.stack_trace.is_null() { json!({}) } else { entry.stack_trace };
        if entry.r#type == "console" {
            let args: Vec<_> = entry.args.iter().map(|arg| json!({ "description": describe(arg, 0) })).collect();
            let kind = if entry.method == "warn" { "warning" } else { &entry.method };
            let call = json!({ "type": kind, "args": args, "stackTrace": stack, "executionContextId": realm });
            return self.emit_for(&state, frame, Event::RuntimeConsoleApiCalled, call);
        }
        // Firefox reports this complaint of its own as it does an exception.
        if let Some(text) = entry.text.as_ref().filter(|text| text.starts_with("Cross-Origin Request Blocked")) {
            let entry = json!({ "entry": { "level": "error", "source": "security", "text": text } });
            return self.emit_for(&state, frame, Event::LogEntryAdded, entry);
        }
        let mut details = stack["callFrames"].get(0).cloned().unwrap_or(json!({}));
        (details["text"], details["executionContextId"]) =
            (format!("Uncaught {}", entry.text.unwrap_or_default()).into(), realm.into());
        self.emit_for(&state, frame, Event::RuntimeExceptionThrown, json!({ "exceptionDetails": details }));
    }
}
