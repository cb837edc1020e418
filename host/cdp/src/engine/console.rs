//! Console messages, uncaught errors and the browser's own complaints, as entries of the tab's log.

use pillion_model::hide_in_address;
use pillion_page::LogMessage;
use pillion_protocol::Event;
use pillion_wire::{Cdp, json};
use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConsoleEvent {
    r#type: String,
    args: Vec<ConsoleValue>,
    stack_trace: Stack,
    exception_details: ConsoleEntry,
    entry: ConsoleEntry,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Stack {
    call_frames: Vec<ConsoleEntry>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ConsoleEntry {
    level: String,
    text: String,
    url: String,
    line_number: Option<i64>,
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
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Preview {
    overflow: bool,
    properties: Vec<ConsoleValue>,
}

impl ConsoleValue {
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

impl ConsoleEntry {
    fn source(&self) -> String {
        match self.line_number {
            Some(line) if !self.url.is_empty() => format!("{}:{}", hide_in_address(&self.url), line + 1),
            _ => self.url.clone(),
        }
    }
}

/// Joins the arguments of a console call, with `%s` and its like filled in.
fn format(args: &[ConsoleValue]) -> String {
    let mut rest = args.iter().map(ConsoleValue::text);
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

/// The message of an event, if it is one for the console.
pub fn message(event: &Cdp) -> Option<LogMessage> {
    let params = || json::parse::<ConsoleEvent>(event.params.get()).ok();
    match Event::parse(&event.method)? {
        Event::RuntimeConsoleApiCalled => {
            let ConsoleEvent { r#type: level, args, stack_trace, .. } = params()?;
            let source = stack_trace.call_frames.first().map(ConsoleEntry::source).unwrap_or_default();
            Some(LogMessage::new(if level == "assert" { "error" } else { &level }, &format(&args), &source))
        }
        Event::RuntimeExceptionThrown => {
            let details = params()?.exception_details;
            let thrown = details.exception.as_ref().map(ConsoleValue::text).unwrap_or_default();
            Some(LogMessage::new("error", format!("{} {thrown}", details.text).trim(), &details.source()))
        }
        Event::LogEntryAdded => {
            let entry = params()?.entry;
            (entry.level != "verbose").then(|| LogMessage::new(&entry.level, &entry.text, &entry.source()))
        }
        _ => None,
    }
}
