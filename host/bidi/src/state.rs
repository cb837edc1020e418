//! What is known of the browser's tabs, frames and realms.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use pillion_protocol::Interception;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::Fault;
use crate::announced::AnnouncedRequest;
use crate::history::TabHistory;
use crate::input::{InputState, QueuedPointerEvent};

#[derive(Default)]
pub struct FirefoxState {
    /// By the id of their top frame, which also names their target and their session.
    pub tabs: HashMap<String, FirefoxTab>,
    pub frames: HashMap<String, FrameState>,
    pub realms: HashMap<i64, Realm>,
    /// The frame and the shared id of each node that has been given a number.
    pub nodes: HashMap<i64, (String, String)>,
    pub node_numbers: HashMap<String, i64>,
    last_number: i64,
    pub is_discovering: bool,
    /// The interception for the browser as a whole.
    pub interception: Option<Interception>,
    /// The requests that the broker has yet to decide on, each with its tab.
    pub held: HashMap<String, String>,
    /// The requests that the broker has stopped, until the browser reports their end.
    pub stopped: HashSet<String>,
    /// Requests of tabs that the browser has yet to announce.
    pub early: Vec<(String, Box<RawValue>)>,
    /// The frame and the URL of each running download, and its number.
    pub downloads: Vec<(String, String, i64)>,
    /// The tab that has Firefox's focus.
    pub focused: Option<String>,
}

#[derive(Default)]
pub struct FirefoxTab {
    /// Whether the agent holds the tab. The sign of that is that the broker has `Network` enabled.
    pub is_agents: bool,
    /// How often the person has taken it.
    pub takeovers: u32,
    pub interception: Option<Interception>,
    /// Whether the user has barred hosts, or all writes.
    pub has_blocked_requests: bool,
    pub title: String,
    pub history: TabHistory,
    /// The name of the binding, which the next script gets.
    pub binding: String,
    pub preloads: Vec<String>,
    /// The sandbox of the broker's guard, once the tab has one.
    pub guard_sandbox: Option<String>,
    /// How many tabs its pages have said they will open, and have not yet.
    pub popups_due: u32,
    pub drag: Option<String>,
    pub pointer_queue: Vec<QueuedPointerEvent>,
    pub input: Arc<tokio::sync::Mutex<InputState>>,
    pub setting_up: Arc<tokio::sync::Mutex<()>>,
}

#[derive(Default)]
pub struct FrameState {
    pub tab: String,
    pub url: String,
    /// The id and the URL of the navigation that is under way.
    pub navigation: Option<(String, String)>,
    /// The last navigation that was announced, whether or not it has ended.
    pub announced: String,
}

pub struct Realm {
    pub id: String,
    pub frame: String,
    pub sandbox: Option<String>,
    pub origin: String,
    /// The handles that go with the next release.
    pub temporary: Vec<String>,
    pub announced: Vec<AnnouncedRequest>,
}

impl Realm {
    pub fn target(&self) -> Value {
        target(&self.frame, self.sandbox.as_deref())
    }
}

/// Names a realm by its frame. To find a realm by its id, the browser would ask every tab, and one may hang.
pub fn target(frame: &str, sandbox: Option<&str>) -> Value {
    match sandbox {
        Some(sandbox) => json!({ "context": frame, "sandbox": sandbox }),
        None => json!({ "context": frame }),
    }
}

impl FirefoxState {
    pub fn next_number(&mut self) -> i64 {
        self.last_number += 1;
        self.last_number
    }

    pub fn tab(&mut self, id: &str) -> Result<&mut FirefoxTab, Fault> {
        self.tabs.get_mut(id).ok_or_else(|| Fault::new("Target closed"))
    }

    /// The frames of a tab, its top one too.
    pub fn frames_of(&self, tab: &str) -> Vec<String> {
        self.frames.iter().filter(|(_, frame)| frame.tab == tab).map(|(id, _)| id.clone()).collect()
    }

    pub fn realm_number(&self, id: &str) -> Option<i64> {
        self.realms.iter().find(|(_, realm)| realm.id == id).map(|(&number, _)| number)
    }

    /// A realm of this tab. The words of the fault are those by which the engine knows an outdated one.
    pub fn realm(&mut self, tab: &str, number: i64) -> Result<&mut Realm, Fault> {
        let is_its = |realm: &&mut Realm| self.frames.get(&realm.frame).is_some_and(|frame| frame.tab == tab);
        self.realms.get_mut(&number).filter(is_its).ok_or_else(|| Fault::new("Cannot find context with specified id"))
    }

    pub fn node_number(&mut self, frame: &str, shared_id: String) -> i64 {
        self.node_numbers.get(&shared_id).copied().unwrap_or_else(|| {
            let number = self.next_number();
            self.nodes.insert(number, (frame.into(), shared_id.clone()));
            self.node_numbers.insert(shared_id, number);
            number
        })
    }

    pub fn node(&self, tab: &str, number: i64) -> Result<(String, String), Fault> {
        let is_its = |(frame, _): &&(String, String)| self.frames.get(frame).is_some_and(|frame| frame.tab == tab);
        self.nodes.get(&number).filter(is_its).cloned().ok_or_else(|| Fault::new("No node with given id found"))
    }

    pub fn forget_nodes(&mut self, frame: &str) {
        self.nodes.retain(|_, (its, _)| its != frame);
        self.node_numbers.retain(|_, number| self.nodes.contains_key(number));
    }
}
