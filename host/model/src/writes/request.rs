//! The facts of one request, or of one message on a socket, as it leaves the browser.

use std::cell::OnceCell;

use pillion_wire::HeldWrite;
pub(super) use pillion_wire::Sender;
use serde::{Deserialize, Serialize};
use url::Url;

use super::graphql::{mutations, name_of_call};
use super::payload::Payload;
use crate::phrases::phrases_in;
use crate::{is_listed, site_of};

/// The parameters that name what a server is to do, where one address does many things.
pub(super) const OPERATION_KEYS: &str = "operationName|action|_action|method|op|cmd|command|operation";
/// Outside a remote call, a `method` that names one of these is a setting that is saved, such as a webhook's, and no
/// sign of a read. A method that writes always counts, since it may be meant.
const SAFE_METHODS: &str = "get|head|options";
/// The keys of an operation on a socket. Over HTTP these would be the data of a form.
const MESSAGE_KEYS: &str = "type|event|msg|msg_type|t";
const MAX_OPERATION_BYTES: usize = 60;
/// The most operations of one batch that are named.
const MAX_OPERATIONS: usize = 8;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Timing {
    /// Its document has had no input yet.
    BeforeInput,
    #[default]
    AfterInput,
    /// The last input is too long ago to be its likely cause.
    LongAfterInput,
    /// It is a socket's message that names the id of one from the server.
    AfterServer,
}

/// What the page has sent before with no input to cause it. From the weakest likeness to the strongest.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Precedent {
    #[default]
    None,
    /// A request of the same [shape](SiteRequest::shape).
    Shape,
    /// Several requests that differ from this one in numbers alone.
    Polling,
    /// This very request.
    Identical,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct SiteRequest {
    pub sender: Sender,
    /// Empty for a socket's message.
    pub method: String,
    pub url: String,
    /// `None` if the browser does not show it, as when it is large or a file.
    pub body: Option<String>,
    /// Whether its body is too large to be read.
    pub is_large: bool,
    /// Whether it has an `Authorization` header.
    pub is_authorized: bool,
    /// Whether it goes to another site than the page's.
    pub is_to_other_site: bool,
    /// Whether it holds a text that the agent has entered.
    pub holds_values: bool,
    /// Whether the input before it looked like a submission, and not like typing, a search or a menu.
    pub follows_submission: bool,
    pub timing: Timing,
    pub precedent: Precedent,
}

/// A request, with its address and its body taken apart.
pub(super) struct Parsed<'a> {
    pub facts: &'a SiteRequest,
    pub url: Option<Url>,
    pub query: Payload,
    pub body: Payload,
    operation: OnceCell<Option<String>>,
}

/// Whether a part of a path stands for one thing among many, as a number or a hash does.
pub(super) fn is_id(segment: &str) -> bool {
    let digits = segment.chars().filter(char::is_ascii_digit).count();
    digits == segment.len() || digits > 1 && segment.len() > 4
}

fn is_name(text: &str) -> bool {
    text.len() <= MAX_OPERATION_BYTES
        && text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:".contains(c))
}

/// The ISO dates that a page may send for a text such as `03/04/2027`.
fn as_iso_dates(text: &str) -> Vec<String> {
    let numbers: Result<Vec<u16>, _> = text.split(['/', '.', '-']).map(str::parse).collect();
    let Ok([a @ 1..=31, b @ 1..=31, year @ 1000..=9999]) = numbers.as_deref() else { return Vec::new() };
    vec![format!("{year}-{a:02}-{b:02}"), format!("{year}-{b:02}-{a:02}")]
}

impl From<&HeldWrite> for SiteRequest {
    fn from(write: &HeldWrite) -> Self {
        let HeldWrite { sender, method, url, body, is_large, is_authorized, .. } = write.clone();
        Self { sender, method, url, body, is_large, is_authorized, ..Self::default() }
    }
}

impl SiteRequest {
    pub(super) fn parse(&self) -> Parsed<'_> {
        let url = Url::parse(&self.url).ok();
        let query = Payload::parse(url.as_ref().and_then(Url::query).unwrap_or_default());
        let body = Payload::parse(self.body.as_deref().unwrap_or_default());
        Parsed { facts: self, url, query, body, operation: OnceCell::new() }
    }

    /// Whether its query or its body holds one of these texts.
    pub fn holds(&self, texts: &[String]) -> bool {
        if texts.is_empty() {
            return false;
        }
        let parsed = self.parse();
        let texts: Vec<_> = texts.iter().cloned().chain(texts.iter().flat_map(|text| as_iso_dates(text))).collect();
        parsed.body.holds(&texts) || parsed.query.holds(&texts)
    }

    /// What it asks the server to do, where its address does not say: a GraphQL operation, or a parameter such as `action`.
    pub fn operation(&self) -> Option<String> {
        Some(self.parse().distinct_operations()).filter(|names| !names.is_empty())
    }

    /// Its site, its method, its path without ids, and its operations.
    pub fn shape(&self) -> String {
        let parsed = self.parse();
        let path: Vec<_> = parsed.segments().map(|segment| if is_id(segment) { "*" } else { segment }).collect();
        let (site, operation) = (site_of(&self.url).unwrap_or_default(), parsed.distinct_operations());
        format!("{} {site}/{} {operation}", self.method, path.join("/"))
    }
}

impl Parsed<'_> {
    /// The parts of its path. An application with one script for all has the rest of that in the query's `route`.
    pub fn segments(&self) -> impl DoubleEndedIterator<Item = &str> {
        let is_script = self.url.as_ref().is_some_and(|url| url.path().ends_with("/index.php"));
        let route = self.query.text("route").filter(|path| is_script && path.contains('/')).unwrap_or_default();
        let own = self.url.iter().filter_map(Url::path_segments).flatten();
        own.chain(route.split('/')).filter(|segment| !segment.is_empty())
    }

    pub fn has_id(&self) -> bool {
        // A number at the start is an API's version.
        self.segments().skip(1).any(is_id)
    }

    /// The last part of its path, without an ending such as `.php`. Empty if that part is an id.
    pub fn last_segment(&self) -> &str {
        let last = self.segments().next_back().filter(|segment| !is_id(segment)).unwrap_or_default();
        let is_ending = |ending| is_listed("php|json|aspx|ashx|do|html|gif|cgi", ending);
        last.rsplit_once('.').filter(|(_, ending)| is_ending(ending)).map_or(last, |(stem, _)| stem)
    }

    /// The method that it stands for. Frameworks let a POST name another.
    pub fn method(&self) -> String {
        let named = self.body.text("_method").or_else(|| self.query.text("_method"));
        let method = if self.facts.method == "POST" { named.unwrap_or("POST") } else { &self.facts.method };
        method.to_uppercase()
    }

    /// The GraphQL documents in it.
    pub fn graphql(&self) -> Vec<&str> {
        let members = self.body.members(if self.facts.sender == Sender::Socket { 2 } else { 1 });
        let texts = members.into_iter().filter(|(key, _)| *key == "query").filter_map(|(_, value)| value.as_str());
        let starts = ["{", "query", "mutation", "subscription", "fragment", "#"];
        texts.filter(|text| text.contains('{') && starts.iter().any(|it| text.trim_start().starts_with(it))).collect()
    }

    /// The calls of its GraphQL mutations.
    pub fn mutations(&self) -> impl Iterator<Item = &str> {
        self.graphql().into_iter().flat_map(mutations)
    }

    /// Each operation that it names. A batch of calls has several.
    pub fn operations(&self) -> Vec<&str> {
        let is_socket = self.facts.sender == Sender::Socket;
        let members = [self.query.members(1), self.body.members(if is_socket { 2 } else { 1 })].concat();
        let mut keys = phrases_in(OPERATION_KEYS).chain(phrases_in(if is_socket { MESSAGE_KEYS } else { "" }));
        let is_call = is_socket || members.iter().any(|(key, _)| matches!(*key, "jsonrpc" | "params"));
        let named_by = |wanted: &str| {
            let texts = members.iter().filter(|(key, _)| *key == wanted).filter_map(|(_, value)| value.as_str());
            let is_data = |text: &str| wanted == "method" && !is_call && is_listed(SAFE_METHODS, &text.to_lowercase());
            let names: Vec<_> = texts.filter(|text| is_name(text) && !is_data(text)).collect();
            Some(names).filter(|names| !names.is_empty())
        };
        // Socket.IO starts its list with the event's name, and Phoenix has it in the fourth of five places.
        let listed = || {
            let items = if is_socket { self.body.value.as_array()? } else { return None };
            Some(vec![items.get(if items.len() == 5 { 3 } else { 0 })?.as_str().filter(|text| is_name(text))?])
        };
        let called = || self.mutations().map(name_of_call).collect();
        listed().or_else(|| keys.find_map(named_by)).unwrap_or_else(called)
    }

    /// In one text, each once.
    fn distinct_operations(&self) -> String {
        let all = self.operations().into_iter().collect::<std::collections::BTreeSet<_>>();
        all.into_iter().take(MAX_OPERATIONS).collect::<Vec<_>>().join(",")
    }

    pub fn operation(&self) -> Option<&str> {
        self.operation.get_or_init(|| self.operations().first().map(|name| (*name).to_owned())).as_deref()
    }
}
