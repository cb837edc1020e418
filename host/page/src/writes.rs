//! The requests of a tab that could change something on a server, and how each has fared.

use std::collections::VecDeque;

use pillion_model::origins::{for_the_record, site_of};

use crate::traffic;

pub(crate) const MAX_KEPT: usize = 500;
pub(crate) const MAX_BODIES: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sender {
    Form,
    Script,
    /// Nothing in the page waits for its answer.
    Beacon,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fate {
    Open,
    Answered(u16),
    /// The page gave it up or was left. It may well have arrived.
    Abandoned,
    /// It never left the browser.
    Blocked,
    Failed(String),
}

#[derive(Debug, Clone)]
pub struct Write {
    pub id: String,
    pub key: traffic::Key,
    /// The same for two requests only if their addresses and bodies are.
    pub print: u64,
    pub method: String,
    pub url: String,
    /// Only the latest few keep theirs, and the browser shows none that is large or holds a file.
    pub body: Option<String>,
    pub sender: Sender,
    pub fate: Fate,
    /// Whether it was taken for a form's submission.
    pub was_form: bool,
}

/// A script's request that could not write, by the rules of HTTP.
#[derive(Debug)]
pub struct Query {
    id: String,
    /// Its place in the count of [`Writes::others`].
    pub number: u32,
    pub url: String,
    pub status: Option<u16>,
}

#[derive(Debug, Default)]
pub struct Writes {
    pub latest: VecDeque<Write>,
    /// How many other requests for pages or data, and messages on sockets, there have been.
    pub others: u32,
    /// The latest of those that a script made.
    pub queries: VecDeque<Query>,
}

/// The writes that a page has made by itself.
#[derive(Debug, Default)]
pub struct Habits(Vec<Write>);

impl Habits {
    pub fn new(writes: impl IntoIterator<Item = Write>) -> Self {
        Self(writes.into_iter().filter(|write| write.sender != Sender::Form).collect())
    }

    /// Whether the page has made this very request before.
    pub fn has(&self, write: &Write) -> bool {
        self.0.iter().any(|other| other.print == write.print)
    }

    /// Whether it looks like polling. It may yet be a submission that differs from that in a number alone.
    pub fn resemble(&self, write: &Write) -> bool {
        // A body that was learnt late is not in the key.
        let shape = |write: &Write| write.body.as_ref().map(|body| traffic::key(&write.method, &write.url, body));
        let own = shape(write);
        let is_like = |other: &&Write| {
            other.key == write.key && own.as_ref().zip(shape(other)).is_none_or(|(own, its)| *own == its)
        };
        write.sender != Sender::Form && self.0.iter().filter(is_like).count() > 2
    }
}

impl Writes {
    pub fn started(&mut self, write: Write) {
        self.latest.drain(..self.latest.len().saturating_sub(MAX_KEPT - 1));
        self.latest.push_back(write);
        self.latest.iter_mut().nth_back(MAX_BODIES).into_iter().for_each(|old| old.body = None);
    }

    /// Comes after the request has been counted.
    pub fn queried(&mut self, id: String, url: String) {
        self.queries.drain(..self.queries.len().saturating_sub(MAX_KEPT - 1));
        self.queries.push_back(Query { id, number: self.others, url, status: None });
    }

    /// For an engine that learns a body only after its request has started.
    pub fn learn_body(&mut self, id: &str, body: &str) {
        let write = self.latest.iter_mut().rev().take(MAX_BODIES).find(|write| write.id == id && !body.is_empty());
        write.into_iter().for_each(|write| _ = write.body.get_or_insert_with(|| body.into()));
    }

    pub fn ended(&mut self, id: &str, fate: Fate) {
        if let (Fate::Answered(status), Some(query)) = (&fate, self.queries.iter_mut().rfind(|query| query.id == id)) {
            query.status = Some(*status);
        }
        self.latest
            .iter_mut()
            .filter(|write| write.id == id && write.fate == Fate::Open)
            .for_each(|write| write.fate = fate.clone());
    }

    /// The browser reports nothing more of the last document's requests.
    pub fn new_document(&mut self) {
        self.latest.iter_mut().filter(|write| write.fate == Fate::Open).for_each(|write| write.fate = Fate::Abandoned);
    }
}

impl Write {
    pub fn has_arrived(&self) -> bool {
        matches!(self.fate, Fate::Answered(..400)) && self.sender != Sender::Beacon
    }

    fn is_for(&self, site: Option<&str>) -> bool {
        self.sender == Sender::Form || self.sender == Sender::Script && site_of(&self.url).as_deref() == site
    }

    pub fn request(&self) -> String {
        format!("{} {}", self.method, for_the_record(&self.url))
    }

    /// A sentence on how it has fared.
    pub fn sentence(&self) -> String {
        let request = self.request();
        match &self.fate {
            Fate::Answered(status) => format!("{request} was answered with HTTP {status}."),
            Fate::Failed(why) => format!("{request} failed ({why})."),
            Fate::Blocked => format!("{request} was blocked by the origin rules."),
            Fate::Open | Fate::Abandoned => format!("{request} got no answer."),
        }
    }
}

/// Of the writes that a page at `site` has made, the one that casts doubt on a submission. A page's reports to other sites
/// fail all the time, so those count only where nothing else has got through.
pub fn doubtful<'a>(writes: &'a [Write], site: Option<&str>, is_decisive: bool) -> Option<&'a Write> {
    let failed = |write: &&Write| match write.fate {
        Fate::Abandoned | Fate::Blocked => write.sender == Sender::Form,
        _ => !write.has_arrived() && write.is_for(site),
    };
    let in_vain = || {
        let first = writes.iter().find(|write| write.sender != Sender::Beacon);
        first.filter(|_| is_decisive && !writes.iter().any(Write::has_arrived))
    };
    let turned_down = || lost(writes, site).find(|write| is_decisive && matches!(write.fate, Fate::Answered(_)));
    writes.iter().find(failed).or_else(turned_down).or_else(in_vain)
}

/// The writes that did not get through, if none got to the page's own site. Its server may be on another, and what did get
/// through may have been a tracker's. But each may as well be a tracker's that a blocker has stopped.
pub fn lost<'a>(writes: &'a [Write], site: Option<&str>) -> impl Iterator<Item = &'a Write> {
    let is_taken = writes.iter().any(|write| write.has_arrived() && write.is_for(site));
    let is_lost = |fate: &Fate| matches!(fate, Fate::Answered(400..) | Fate::Failed(_) | Fate::Blocked);
    writes.iter().filter(move |write| !is_taken && write.sender == Sender::Script && is_lost(&write.fate))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blames(writes: &[(&str, Sender, Fate)], is_decisive: bool) -> Option<String> {
        let write = |(host, sender, fate): &(&str, Sender, Fate)| {
            let url = format!("https://{host}/");
            Write {
                id: String::new(),
                key: 0,
                print: 0,
                method: "POST".into(),
                url,
                body: None,
                sender: *sender,
                fate: fate.clone(),
                was_form: false,
            }
        };
        doubtful(&writes.iter().map(write).collect::<Vec<_>>(), Some("shop.com"), is_decisive)
            .map(|write| write.url.clone())
    }

    #[test]
    fn only_a_failure_that_could_be_the_submission_counts() {
        let (tracker, saved) = (
            ("ads.net", Sender::Script, Fate::Failed("reset".into())),
            ("shop.com", Sender::Form, Fate::Answered(302)),
        );
        assert_eq!(
            blames(&[tracker.clone(), saved.clone(), ("shop.com", Sender::Script, Fate::Abandoned)], true),
            None
        );
        assert_eq!(blames(std::slice::from_ref(&tracker), false), None);
        assert_eq!(blames(&[tracker], true).as_deref(), Some("https://ads.net/"));
        let elsewhere =
            [("api.net", Sender::Script, Fate::Answered(500)), ("ads.net", Sender::Script, Fate::Answered(200))];
        assert_eq!(blames(&elsewhere, true).as_deref(), Some("https://api.net/"));
        let refused = ("api.shop.com", Sender::Script, Fate::Answered(500));
        assert_eq!(blames(&[saved, refused], false).as_deref(), Some("https://api.shop.com/"));
    }
}
