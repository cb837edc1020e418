//! Console messages, uncaught errors and the browser's own complaints, as entries of the tab's log.

use std::sync::Arc;
use std::time::Duration;

use pillion_page::scripts::LOGGED_OBJECTS;
use pillion_page::{Engine, LogMessage, MessageKind, SOURCE_MARK, StackFrame};
use pillion_protocol::{CallFrame, Event, StackTrace};
use pillion_wire::{Cdp, json};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::engine::scripts::Object;
use crate::engine::tab::CdpTab;

const OBJECT_PATIENCE: Duration = Duration::from_secs(2);

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConsoleEvent {
    r#type: String,
    args: Vec<ConsoleValue>,
    stack_trace: StackTrace,
    exception_details: ConsoleEntry,
    entry: ConsoleEntry,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConsoleEntry {
    level: String,
    text: String,
    url: String,
    line_number: Option<u32>,
    column_number: u32,
    stack_trace: StackTrace,
    network_request_id: Option<String>,
    source: String,
    category: String,
    exception: Option<ConsoleValue>,
}

/// A value of the page's, or a property in the preview of one.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConsoleValue {
    r#type: String,
    subtype: String,
    name: String,
    value: Value,
    description: Option<String>,
    preview: Option<Preview>,
    object_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Preview {
    overflow: bool,
    properties: Vec<ConsoleValue>,
}

impl ConsoleValue {
    /// Whether it is an object of which the preview leaves something out.
    fn has_more(&self) -> bool {
        let is_nested = |part: &Self| part.r#type == "object" && part.subtype != "null";
        let is_cut = self.preview.as_ref().is_none_or(|it| it.overflow || it.properties.iter().any(is_nested));
        let is_collection = matches!(self.subtype.as_str(), "map" | "set" | "proxy");
        self.r#type == "object"
            && self.object_id.is_some()
            && (is_collection || is_cut && matches!(self.subtype.as_str(), "" | "array"))
    }

    fn text(&self) -> String {
        match (&self.preview, self.subtype.as_str(), &self.description, &self.value) {
            (Some(preview), "array", ..) => format!("[{}]", preview.list(Self::text)),
            (Some(preview), "", ..) => {
                format!("{{{}}}", preview.list(|part| format!("{}: {}", part.name, part.text())))
            }
            (_, _, Some(description), _) => description.clone(),
            (.., Value::String(text)) => text.clone(),
            _ if self.r#type == "undefined" => "undefined".into(),
            (.., value) => value.to_string(),
        }
    }
}

impl Preview {
    fn list(&self, show: impl Fn(&ConsoleValue) -> String) -> String {
        self.properties.iter().map(show).chain(self.overflow.then(|| "…".into())).collect::<Vec<_>>().join(", ")
    }
}

/// In the same form as a preview.
fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => format!("[{}]", items.iter().map(text_of).collect::<Vec<_>>().join(", ")),
        Value::Object(members) => {
            let member = |(name, value): (&String, _)| {
                if name == "…" { name.clone() } else { format!("{name}: {}", text_of(value)) }
            };
            format!("{{{}}}", members.iter().map(member).collect::<Vec<_>>().join(", "))
        }
        other => other.to_string(),
    }
}

fn frames_of(stack: StackTrace) -> Vec<StackFrame> {
    let frame = |CallFrame { url, line_number, column_number }| {
        Some(StackFrame { url, line: line_number.try_into().ok()?, column: column_number.try_into().ok()? })
    };
    stack.call_frames.into_iter().filter_map(frame).collect()
}

impl ConsoleEntry {
    fn into_message(self, kind: MessageKind, level: &str, text: &str) -> LogMessage {
        let place = self.line_number.map(|line| StackFrame { url: self.url.clone(), line, column: self.column_number });
        let place = place.filter(|place| !place.url.is_empty());
        let source = place.as_ref().map_or(self.url, ToString::to_string);
        LogMessage::new(kind, level, text, &source, frames_of(self.stack_trace).into_iter().chain(place).collect())
    }
}

/// Joins the arguments of a console call, with `%s` and its like filled in.
fn format(mut rest: impl Iterator<Item = String>) -> String {
    let first = rest.next().unwrap_or_default();
    let mut pieces = first.split('%');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let argument = if piece.starts_with(['s', 'd', 'i', 'f', 'o', 'O', 'c']) { rest.next() } else { None };
        match argument {
            Some(_) if piece.starts_with('c') => text.push_str(&piece[1..]),
            Some(argument) => text.extend([&argument, &piece[1..]]),
            None => text.extend(["%", piece]),
        }
    }
    std::iter::once(text).chain(rest).collect::<Vec<_>>().join(" ")
}

/// The message of an event, if the log takes it, and the arguments of its console call.
fn message(name: Event, event: ConsoleEvent) -> Option<(LogMessage, Vec<ConsoleValue>)> {
    let ConsoleEvent { r#type: level, args, stack_trace, exception_details: details, entry } = event;
    let message = match name {
        Event::RuntimeConsoleApiCalled => {
            let (level, stack) = (if level == "assert" { "error" } else { &level }, frames_of(stack_trace));
            let source =
                stack.first().filter(|frame| !frame.url.is_empty()).map(ToString::to_string).unwrap_or_default();
            LogMessage::new(MessageKind::Written, level, &format(args.iter().map(ConsoleValue::text)), &source, stack)
        }
        Event::RuntimeExceptionThrown => {
            let text =
                format!("{} {}", details.text, details.exception.as_ref().map(ConsoleValue::text).unwrap_or_default());
            details.into_message(MessageKind::Uncaught, "error", text.trim())
        }
        _ if entry.level == "verbose" || entry.url.ends_with(SOURCE_MARK) || entry.text.contains(SOURCE_MARK) => {
            return None;
        }
        _ => {
            let (level, text) = (entry.level.clone(), entry.text.clone());
            let is_of_request =
                entry.source == "network" && entry.network_request_id.is_some() || entry.category == "cors";
            let kind = if is_of_request { MessageKind::RequestFailed } else { MessageKind::Written };
            entry.into_message(kind, &level, &text)
        }
    };
    Some((message, args))
}

impl CdpTab {
    pub(crate) fn on_console(self: &Arc<Self>, name: Event, event: &Cdp) {
        let Some((message, args)) = json::parse(event.params.get()).ok().and_then(|params| message(name, params))
        else {
            return;
        };
        let (rules, has_more, mut number) = (self.rules(), args.iter().any(ConsoleValue::has_more), None);
        self.monitor().update(|activity| number = activity.logs.write(message, has_more, &rules));
        let Some(number) = number else { return };
        let (tab, session) = (self.clone(), event.session.clone());
        tokio::spawn(async move {
            let objects = tokio::time::timeout(OBJECT_PATIENCE, tab.read_objects(session, &args)).await.ok().flatten();
            let text = |objects: Vec<Value>| {
                let mut objects = objects.iter().map(text_of);
                format(
                    args.iter().map(|arg| if arg.has_more() { objects.next().unwrap_or_default() } else { arg.text() }),
                )
            };
            tab.monitor().update(|activity| activity.logs.complete(number, objects, text));
        });
    }

    /// The contents of those arguments that have more than their previews show.
    async fn read_objects(&self, session: Option<String>, args: &[ConsoleValue]) -> Option<Vec<Value>> {
        let ids: Vec<_> = args.iter().filter(|arg| arg.has_more()).filter_map(|arg| arg.object_id.clone()).collect();
        let arguments: Vec<_> = ids.iter().map(|id| json!({ "objectId": id })).collect();
        let (this, params) =
            (Object { session, id: ids.first()?.clone() }, json!({ "arguments": arguments, "silent": true }));
        let answer = self.call_on(&this, LOGGED_OBJECTS, params).await.ok()?.value().ok()?;
        json::parse(answer.value.as_str()?).ok()
    }
}
