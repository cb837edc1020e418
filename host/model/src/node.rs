//! One line of a snapshot.

use std::borrow::Borrow;
use std::fmt::Write;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::phrases::is_listed;
use crate::{Mask, brief, hide_in_prose, quote, shorten};

const ITEM_ROLES: &str = "item|listitem|row|article|clickable|dialog|alertdialog|alert";
const MAX_ITEM_LINES: usize = 40;
/// In bytes.
const MAX_WHOLE_TEXT: usize = 2_000;
/// How many characters a search shows on either side of a match in a longer text.
const SURROUNDINGS: usize = 200;

/// An element as the collector knows it. `id` is unique across documents. `print` stands for its role, name and
/// row, and changes when a framework recycles the element for something else.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Handle {
    pub id: u64,
    pub print: u64,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Node {
    pub depth: usize,
    pub role: String,
    pub name: String,
    /// Present for whatever can be acted on.
    pub handle: Option<Handle>,
    /// Whether this is a control, not text or structure.
    pub control: bool,
    /// Such as `value` and `hint`. They are text from the page.
    pub facts: Vec<(String, String)>,
    /// Such as `checked` and `level=2`. They are the collector's own words.
    pub states: Vec<String>,
}

impl Node {
    /// The line without its indent: `role "name" [e12] value="…" disabled`.
    pub fn line(&self, reference: Option<u32>) -> String {
        let mut line = self.role.clone();
        if !self.name.is_empty() {
            _ = write!(line, " {}", quote(&self.name));
        }
        if let Some(number) = reference {
            _ = write!(line, " [e{number}]");
        }
        for (fact, text) in &self.facts {
            _ = write!(line, " {fact}={}", quote(text));
        }
        for state in &self.states {
            _ = write!(line, " {state}");
        }
        line
    }

    /// The role and a short name, for use in a sentence.
    pub fn label(&self) -> String {
        let hint = self.fact("hint").unwrap_or_default();
        match if self.name.is_empty() { hint } else { &self.name } {
            "" => self.role.clone(),
            name => format!("{} {}", self.role, brief(name)),
        }
    }

    pub fn fact(&self, wanted: &str) -> Option<&str> {
        self.facts.iter().find(|(fact, _)| fact == wanted).map(|(_, text)| text.as_str())
    }

    /// Whether the collector has given only the start of its name, its value or its options.
    pub fn is_shortened(&self) -> bool {
        // A shorter text has its dots from the page.
        let is_cut = |text: &str| text.ends_with('…') && text.encode_utf16().count() > 200;
        let lists_some = self.fact("options").is_some_and(|list| list.contains(" | … ") && list.ends_with(" more"));
        self.role != "text" && is_cut(&self.name) || self.fact("value").is_some_and(is_cut) || lists_some
    }

    pub fn mask(&mut self, mask: &Mask) {
        // A hint is not shown on the page, and may be the end of a picture's address.
        for (_, hint) in self.facts.iter_mut().filter(|(fact, _)| fact == "hint") {
            *hint = hide_in_prose(hint);
        }
        if !mask.is_empty() {
            for text in std::iter::once(&mut self.name).chain(self.facts.iter_mut().map(|(_, text)| text)) {
                *text = mask.apply(text);
            }
        }
    }
}

/// The lines of the item that starts at this one, such as a row or a card, unless it is too large to be one thing.
pub fn item_at<T: Borrow<Node>>(nodes: &[T], at: usize) -> Option<Range<usize>> {
    let item = nodes[at].borrow();
    let is_inside = |node: &&T| (*node).borrow().depth > item.depth;
    let count = nodes[at + 1..].iter().take(MAX_ITEM_LINES + 1).take_while(is_inside).count();
    (is_listed(ITEM_ROLES, &item.role) && (1..=MAX_ITEM_LINES).contains(&count)).then(|| at..at + 1 + count)
}

/// Of a long text, only the places where `query` stands, each with what surrounds it.
pub fn around_matches(text: &str, query: &str) -> String {
    if text.len() < MAX_WHOLE_TEXT {
        return text.into();
    }
    // Each character keeps its place, also where its lower case is longer.
    let lower = |text: &str| -> Vec<_> { text.chars().map(|c| c.to_lowercase().next().unwrap_or(c)).collect() };
    let (characters, searched, query): (Vec<_>, _, _) = (text.chars().collect(), lower(text), lower(query));
    let mut places: Vec<Range<usize>> = Vec::new();
    for (at, _) in searched.windows(query.len().max(1)).enumerate().filter(|(_, window)| *window == query) {
        let place = at.saturating_sub(SURROUNDINGS)..(at + query.len() + SURROUNDINGS).min(characters.len());
        match places.last_mut() {
            Some(last) if last.end >= place.start => last.end = place.end,
            _ => places.push(place),
        }
    }
    if places.is_empty() {
        return shorten(text, SURROUNDINGS);
    }
    let start = if places[0].start > 0 { "…" } else { "" };
    let end = if places[places.len() - 1].end < characters.len() { "…" } else { "" };
    let parts: Vec<String> = places.into_iter().map(|place| characters[place].iter().collect()).collect();
    format!("{start}{}{end}", parts.join(" … "))
}

/// Which nodes to keep for a search: those that contain `query`, with the nodes above and inside them, and all of
/// the item that each is in.
pub fn search(nodes: &[Node], query: &str) -> Vec<bool> {
    let query = query.to_lowercase();
    let found = |text: &str| text.to_lowercase().contains(&query);
    let mut keep = vec![false; nodes.len()];
    let mut above: Vec<usize> = Vec::new();
    let mut inside = None;
    for (at, node) in nodes.iter().enumerate() {
        above.truncate(above.partition_point(|&parent| nodes[parent].depth < node.depth));
        above.push(at);
        inside = inside.filter(|&depth| node.depth > depth);
        if inside.is_some() {
            keep[at] = true;
        } else if found(&node.name) || node.facts.iter().any(|(_, text)| found(text)) {
            inside = Some(node.depth);
            for &parent in above.iter() {
                keep[parent] = true;
            }
            if let Some(item) = above.iter().rev().find_map(|&parent| item_at(nodes, parent)) {
                keep[item].fill(true);
            }
        }
    }
    keep
}
