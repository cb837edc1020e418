//! A tab's latest console messages and requests.

use std::collections::VecDeque;
use std::time::Duration;

use pillion_model::{Result, brief, hide_in_address, hide_in_log, quote, shorten};
use tokio::time::Instant;

use crate::{Report, Turn};

const MAX_ENTRIES: usize = 1_000;
const MAX_TEXT_CHARS: usize = 2_000;
const MAX_SEARCHED_CHARS: usize = 20_000;
const MAX_URL_CHARS: usize = 500;
const MAX_SHOWN: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Log {
    Console,
    Network,
}

#[derive(Debug, PartialEq, Eq)]
pub struct LogMessage {
    level: &'static str,
    text: String,
    source: String,
}

#[derive(Debug)]
struct LoggedRequest {
    id: String,
    method: String,
    url: String,
    kind: String,
    sent: Instant,
    answer: Option<(u16, Duration)>,
    failure: Option<String>,
}

/// Keeps the latest entries, and counts those that it has dropped.
#[derive(Debug)]
struct Ring<T> {
    entries: VecDeque<T>,
    dropped: u64,
}

#[derive(Debug, Default)]
pub struct PageLogs {
    /// Each message, and how often it came in a row.
    console: Ring<(LogMessage, u64)>,
    network: Ring<LoggedRequest>,
}

impl<T> Default for Ring<T> {
    fn default() -> Self {
        Self { entries: VecDeque::new(), dropped: 0 }
    }
}

impl<T> Ring<T> {
    fn push(&mut self, entry: T) {
        if self.entries.len() == MAX_ENTRIES {
            self.entries.pop_front();
            self.dropped += 1;
        }
        self.entries.push_back(entry);
    }

    fn lines(&self, line: impl Fn(&T) -> String) -> (Vec<String>, u64) {
        (self.entries.iter().map(line).collect(), self.dropped)
    }
}

/// Credentials are hidden before the last cut, which could part one from what marks it.
fn kept(text: &str, max_chars: usize) -> String {
    shorten(&hide_in_log(&shorten(text, MAX_SEARCHED_CHARS)), max_chars)
}

impl LogMessage {
    /// `source` is the script and line that wrote it, if known.
    pub fn new(level: &str, text: &str, source: &str) -> Self {
        let level = ["error", "warning", "info", "debug"].into_iter().find(|known| *known == level).unwrap_or("log");
        Self { level, text: kept(text, MAX_TEXT_CHARS), source: kept(source, MAX_URL_CHARS) }
    }

    fn line(&self, count: u64) -> String {
        let mut line = format!("{} {}", self.level, quote(&self.text));
        if matches!(self.level, "error" | "warning") && !self.source.is_empty() {
            line += &format!(" at {}", quote(&self.source));
        }
        if count > 1 { format!("{line} ×{count}") } else { line }
    }
}

impl LoggedRequest {
    fn line(&self) -> String {
        let answer = self.answer.map(|(status, took)| format!("{status} in {} ms", took.as_millis()));
        let outcome = match (answer, self.failure.as_deref()) {
            // This is also how the browser reports a body that the page did not read, and a download.
            (Some(answer), None | Some("net::ERR_ABORTED")) => answer,
            (Some(answer), Some(why)) => format!("{answer}, then failed ({why})"),
            (None, Some(why)) => format!("failed ({why})"),
            (None, None) => "no answer yet".into(),
        };
        format!("{} {} {} {outcome}", self.kind, self.method, quote(&self.url))
    }
}

impl PageLogs {
    pub fn write(&mut self, message: LogMessage) {
        match self.console.entries.back_mut() {
            Some((last, count)) if *last == message => *count += 1,
            _ => self.console.push((message, 1)),
        }
    }

    /// A redirect is a new request with the same id.
    pub fn requested(&mut self, id: &str, method: &str, url: &str, kind: &str, now: Instant) {
        self.network.push(LoggedRequest {
            id: id.into(),
            method: shorten(method, 20),
            url: shorten(&hide_in_address(&shorten(url, MAX_SEARCHED_CHARS)), MAX_URL_CHARS),
            kind: kind.to_lowercase(),
            sent: now,
            answer: None,
            failure: None,
        });
    }

    fn exchange(&mut self, id: &str) -> Option<&mut LoggedRequest> {
        self.network.entries.iter_mut().rfind(|exchange| exchange.id == id)
    }

    pub fn answered(&mut self, id: &str, status: u16, now: Instant) {
        if let Some(exchange) = self.exchange(id) {
            exchange.answer = Some((status, now - exchange.sent));
        }
    }

    pub fn failed(&mut self, id: &str, why: &str) {
        if let Some(exchange) = self.exchange(id) {
            exchange.failure = Some(if why.is_empty() { "blocked".into() } else { hide_in_log(why) });
        }
    }
}

impl Turn<'_> {
    /// The latest entries that contain `query`, oldest first. It needs nothing of the page, which may hang.
    pub async fn logs(&mut self, log: Log, query: Option<&str>) -> Result<Report> {
        let location = self.in_browser(self.page.engine.location()).await?;
        let (lines, dropped) = self.monitor().read(|activity| match log {
            Log::Console => activity.logs.console.lines(|(message, count)| message.line(*count)),
            Log::Network => activity.logs.network.lines(LoggedRequest::line),
        });
        // Masked first, or a query could spell out a secret.
        let wanted = query.unwrap_or_default().to_lowercase();
        let masked = lines.iter().map(|line| self.call.mask.apply(line));
        let mut lines: Vec<_> = masked.filter(|line| line.to_lowercase().contains(&wanted)).collect();

        let (found, mut room) = (lines.len(), self.room(&location));
        let fits = |line: &&String| room.checked_sub(line.len() + 1).map(|left| room = left).is_some();
        let shown = lines.iter().rev().take(MAX_SHOWN).take_while(fits).count().max(1).min(found);
        self.output = lines.split_off(found - shown);
        // The log goes back over earlier pages, so its text is of no one site.
        for line in self.output.iter() {
            self.call.policy.saw("", line);
        }
        if found == 0 {
            self.say(query.map_or("This log is empty.".into(), |query| format!("No entry contains {}.", brief(query))));
        } else if shown < found {
            self.say(format!("These are the latest {shown} of {found} entries. Find earlier ones with query."));
        }
        if dropped > 0 {
            self.say(format!("The log keeps {MAX_ENTRIES} entries, and has dropped {dropped} older ones."));
        }
        Ok(self.page_of(location, []))
    }
}
