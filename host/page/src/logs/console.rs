//! Console messages, uncaught errors and the browser's own complaints.

use std::fmt;

use pillion_model::{hide_in_address, hide_in_log, quote, shorten};
use pillion_wire::Rules;
use serde_json::Value;

use super::PageLogs;
use super::problems::Problem;

const MAX_TEXT_CHARS: usize = 2_000;
const MAX_SEARCHED_CHARS: usize = 20_000;
const MAX_SOURCE_CHARS: usize = 500;
const MAX_FRAMES: usize = 30;
/// A page that logs objects faster than they are read gets only the browser's previews.
const MAX_READING: usize = 20;

/// A place in a script as the browser ran it. Its line and its column count from 0.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct StackFrame {
    pub url: String,
    pub line: u32,
    pub column: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum MessageKind {
    Written,
    Uncaught,
    /// The browser's word that a request has failed, which the network's log has too.
    RequestFailed,
}

#[derive(Debug, PartialEq, Eq)]
pub struct LogMessage {
    pub(super) kind: MessageKind,
    level: &'static str,
    pub(super) text: String,
    pub(super) source: String,
    /// From the innermost call outwards.
    pub(super) stack: Vec<StackFrame>,
}

#[derive(Debug)]
pub(super) struct LoggedMessage {
    pub message: LogMessage,
    /// How often it came in a row.
    count: u64,
    pub page: u32,
    /// Its line in the original source, once a reply has needed that.
    pub place: Option<String>,
}

/// Credentials are hidden before the last cut, which could part one from what marks it.
fn kept(text: &str, max_chars: usize) -> String {
    shorten(&hide_in_log(&shorten(text, MAX_SEARCHED_CHARS)), max_chars)
}

impl StackFrame {
    /// The frames in the text of a stack trace, as Chromium and Firefox write one.
    pub fn all_in(text: &str) -> Vec<Self> {
        let frame = |line: &str| {
            let place =
                line.trim().strip_prefix("at ").or_else(|| Some(line.split_once('@')?.1))?.trim_end_matches(')');
            let mut parts = place.split_once(" (").map_or(place, |(_, inner)| inner).rsplitn(3, ':');
            let mut number = || parts.next()?.parse::<u32>().ok()?.checked_sub(1);
            let (column, line) = (number()?, number()?);
            let url = parts.next()?.trim_start_matches("async ");
            (url.contains("://") && !url.contains(' ')).then(|| Self { url: url.into(), line, column })
        };
        text.lines().filter_map(frame).take(MAX_FRAMES).collect()
    }
}

impl fmt::Display for StackFrame {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", hide_in_address(&self.url), self.line.saturating_add(1))
    }
}

impl LogMessage {
    /// `source` is the script and line that wrote it, if known. An error in `text` has a stack of its own, which then counts.
    pub fn new(kind: MessageKind, level: &str, text: &str, source: &str, mut stack: Vec<StackFrame>) -> Self {
        let level = ["error", "warning", "info", "debug"].into_iter().find(|known| *known == level).unwrap_or("log");
        if level == "error" {
            stack.splice(..0, StackFrame::all_in(&shorten(text, MAX_SEARCHED_CHARS)));
        }
        stack.retain(|frame| level == "error" && (1..=MAX_SOURCE_CHARS).contains(&frame.url.len()));
        stack.truncate(MAX_FRAMES);
        Self { kind, level, text: kept(text, MAX_TEXT_CHARS), source: kept(source, MAX_SOURCE_CHARS), stack }
    }

    /// Whether the application's own code had a part in it. A script with no web address is a bundler's module.
    fn is_applications(&self, rules: &Rules) -> bool {
        let is_own = |url: &str| !url.starts_with("http") || rules.is_development(url);
        if self.stack.is_empty() { is_own(&self.source) } else { self.stack.iter().any(|frame| is_own(&frame.url)) }
    }
}

impl LoggedMessage {
    pub fn line(&self) -> String {
        let LogMessage { level, text, source, .. } = &self.message;
        let (mut line, source) = (format!("{level} {}", quote(text)), self.place.as_ref().unwrap_or(source));
        if matches!(*level, "error" | "warning") && !source.is_empty() {
            line += &format!(" at {}", quote(source));
        }
        if self.count > 1 { format!("{line} ×{}", self.count) } else { line }
    }
}

impl PageLogs {
    /// `has_more` says that the message has objects of which it shows only a preview. If this then returns a number, the engine
    /// must go on to call [`Self::complete`].
    pub fn write(&mut self, mut message: LogMessage, has_more: bool, rules: &Rules) -> Option<usize> {
        let is_development = self.is_development(rules);
        let wants_more = has_more && is_development && self.reading < MAX_READING;
        let is_error = message.level == "error" && message.kind != MessageKind::RequestFailed;
        let is_problem = is_development && is_error && message.is_applications(rules);
        if is_development {
            message.text = self.mask.hide_in_text(&message.text);
        }
        let problem = is_problem.then(|| (message.text.clone(), message.source.clone()));
        match self.console.entries.back_mut() {
            Some(last) if last.message == message && last.page == self.page && !wants_more => last.count += 1,
            _ => _ = self.console.push(LoggedMessage { message, count: 1, page: self.page, place: None }),
        }
        let number = self.console.next_number() - 1;
        if let Some((text, source)) = problem {
            self.problems.add(Problem::Message(number), &text, &source);
        }
        self.reading += usize::from(wants_more);
        wants_more.then_some(number)
    }

    /// `objects` are those of a message in more depth, if they could be read, and `text` makes the message of them.
    pub fn complete(&mut self, number: usize, objects: Option<Vec<Value>>, text: impl FnOnce(Vec<Value>) -> String) {
        self.reading -= 1;
        if let Some((mut objects, logged)) = objects.zip(self.console.get_mut(number)) {
            for object in &mut objects {
                self.mask.hide_in_json(object);
            }
            logged.message.text = self.mask.hide_in_text(&kept(&text(objects), MAX_TEXT_CHARS));
        }
    }
}

#[test]
fn the_frames_of_a_stack_trace_are_found_in_its_text() {
    let text = "TypeError: a@b is not 1:2\nBad import @scope/x at http://a.test/a.js:3:4\n    at price (http://a.test:80/(shop)/a.js?t=1:12:5)\n    at async http://a.test/b.js:3:1
    at Array.map (<anonymous>)\nsave@http://a.test/c.js:7:9";
    let frames: Vec<_> = StackFrame::all_in(text).iter().map(|frame| format!("{frame}:{}", frame.column)).collect();
    assert_eq!(frames, ["http://a.test:80/(shop)/a.js?t=1:12:4", "http://a.test/b.js:3:0", "http://a.test/c.js:7:8"]);
}
