//! Runs a broker in this process, over a direct connection to a browser. It does with `Target` commands what the
//! extension does with `chrome.tabs` and `chrome.debugger`.

mod effects;
mod messages;
mod workers;

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures_util::stream::{self, SelectAll, StreamExt};
use pillion_broker::{Broker, Config, Input, Ticket};
use pillion_model::Code;
use pillion_protocol::{Command, TargetParams};
use pillion_wire::{ConnId, Origin, Rules, TabId, json};
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::time::{Instant, sleep_until, timeout, timeout_at};

use crate::pipe::CdpMessage;
use crate::{Link, Pipe};

/// The client whose browser it is. Any others are its guests.
const CONN: u32 = 0;
const LEAVE_TIMEOUT: Duration = Duration::from_secs(5);
/// How long the last requests of a closed page are waited for. Once we have hung up, nothing holds them back.
const LAST_REQUESTS: Duration = Duration::from_millis(300);

enum Awaited {
    Command {
        ticket: Ticket,
        session: String,
    },
    Create(Ticket),
    Attach(TabId),
    /// The list of shared workers, of which a tab wants those of one origin.
    Workers(TabId, Origin),
    Worker(TabId, String),
}

fn params(raw: Option<&RawValue>) -> TargetParams {
    raw.and_then(|raw| json::parse(raw.get()).ok()).unwrap_or_default()
}

struct Driver {
    pipe: Pipe,
    link: Arc<Link>,
    guests: HashMap<ConnId, Arc<Link>>,
    broker: Broker,
    venue: BrowserKind,
    started: Instant,
    inputs: VecDeque<Input>,
    wakes: BinaryHeap<Reverse<Instant>>,
    awaited: HashMap<u32, Awaited>,
    targets: HashMap<TabId, String>,
    own_sessions: HashMap<TabId, String>,
    /// The tab of each session, those of frames included.
    sessions: HashMap<String, TabId>,
    /// The session that a tab has with a shared worker, by that worker's target. `None` until it is attached.
    shared_workers: HashMap<(TabId, String), Option<String>>,
    last_tab: TabId,
    /// The blank tab that the browser started with, until a client takes it.
    spare: Option<String>,
    asked_for_tab: Option<(TabId, Instant)>,
    /// Every tab of the browser, the person's too.
    pages: HashSet<String>,
    /// The rules by which the whole browser's requests are held back.
    intercepted_rules: Option<Rules>,
}

/// What kind of browser is at the other end.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum BrowserKind {
    /// One of ours that nobody sees. It has started with a blank tab, and saves its downloads in this folder.
    Unwatched(PathBuf),
    /// One of ours on a person's screen. It has started with no window.
    Watched,
    /// The person's own.
    Personal,
    /// One elsewhere, which may serve others too.
    Remote,
}

impl BrowserKind {
    /// Whether the browser ends with the connection.
    fn is_ours(&self) -> bool {
        matches!(self, Self::Unwatched(_) | Self::Watched)
    }
}

/// Serves `link` until the browser goes or the link is ended.
pub async fn run(mut pipe: Pipe, link: Arc<Link>, venue: BrowserKind) {
    let version: Value = pipe.call(None, Command::BrowserGetVersion, json!({})).await.unwrap_or_default();
    let user_agent = version["userAgent"].as_str().unwrap_or_default().into();
    let personal = venue == BrowserKind::Personal;
    let watched = personal || venue == BrowserKind::Watched;
    let mut driver = Driver {
        pipe,
        broker: Broker::new(Config { watched, personal, user_agent, ..Config::default() }),
        link,
        guests: HashMap::new(),
        venue,
        started: Instant::now(),
        inputs: VecDeque::new(),
        wakes: BinaryHeap::new(),
        awaited: HashMap::new(),
        targets: HashMap::new(),
        own_sessions: HashMap::new(),
        sessions: HashMap::new(),
        shared_workers: HashMap::new(),
        last_tab: 0,
        spare: None,
        asked_for_tab: None,
        pages: HashSet::new(),
        intercepted_rules: None,
    };
    let is_there = driver.begin().await.is_some() && driver.serve().await.is_some();
    if is_there && (!driver.venue.is_ours() || driver.bars_requests()) {
        _ = timeout(LEAVE_TIMEOUT, driver.leave()).await;
    }
    for guest in driver.guests.values() {
        guest.end(&Code::BrowserUnavailable.because("The browser has exited."));
    }
}

/// Each of these gives `None` once the browser has gone.
impl Driver {
    async fn begin(&mut self) -> Option<()> {
        let has_spare = matches!(self.venue, BrowserKind::Unwatched(_));
        let mut behavior = json!({ "behavior": "default", "eventsEnabled": true });
        // The browser then saves there, and asks nothing.
        if let BrowserKind::Unwatched(folder) = &self.venue {
            (behavior["behavior"], behavior["downloadPath"]) = ("allowAndName".into(), folder.to_string_lossy().into());
        }
        self.pipe.send(None, Command::BrowserSetDownloadBehavior, behavior);
        let discovery = json!({ "discover": true, "filter": [{ "type": "page" }] });
        let mut unanswered = Some(self.pipe.send(None, Command::TargetSetDiscoverTargets, discovery));
        while unanswered.is_some() || has_spare && self.spare.is_none() {
            let message = self.pipe.receive().await?;
            unanswered.take_if(|id| message.id == Some(*id));
            let target = params(message.params.as_deref()).target_info;
            if target.r#type == "page" {
                self.pages.insert(target.target_id.clone());
                self.spare = self.spare.take().or(has_spare.then_some(target.target_id));
            }
        }
        Some(())
    }

    async fn serve(&mut self) -> Option<()> {
        let (mut arrivals, mut requests) = (self.link.guests(), self.link.connect());
        let (mut from_guests, mut numbers) = (SelectAll::new(), CONN + 1..);
        while self.link.why_ended().is_none() {
            tokio::select! {
                Some(request) = requests.recv() => self.inputs.push_back(Input::Request { conn: CONN, request }),
                Some(guest) = arrivals.recv() => {
                    let (conn, mut requests) = (numbers.next()?, guest.connect());
                    let inputs = stream::poll_fn(move |cx| requests.poll_recv(cx)).map(move |request| Input::Request { conn, request });
                    from_guests.push(inputs.chain(stream::iter([Input::Gone(conn)])));
                    self.guests.retain(|_, guest| guest.why_ended().is_none());
                    self.guests.insert(conn, guest);
                }
                Some(input) = from_guests.next() => self.inputs.push_back(input),
                _ = self.link.ended() => {}
                message = Self::next_message(&mut self.pipe, &mut self.wakes) => self.on_message_or_wake(message?),
            }
            self.work();
        }
        Some(())
    }

    /// Closes the client's tabs or leaves them to the person, as the broker decides.
    async fn leave(&mut self) -> Option<()> {
        self.inputs.extend(self.guests.keys().chain([&CONN]).map(|&conn| Input::Gone(conn)));
        self.work();
        while self.broker.tab_ids().next().is_some() {
            self.step().await?;
        }
        let until = Instant::now() + LAST_REQUESTS;
        while self.bars_requests()
            && let Ok(stepped) = timeout_at(until, self.step()).await
        {
            stepped?;
        }
        self.pipe.call::<IgnoredAny>(None, Command::BrowserGetVersion, json!({})).await.ok().map(drop)
    }

    async fn step(&mut self) -> Option<()> {
        let message = Self::next_message(&mut self.pipe, &mut self.wakes).await?;
        self.on_message_or_wake(message);
        self.work();
        Some(())
    }

    /// The next message, or none when the broker wants to be woken.
    async fn next_message(pipe: &mut Pipe, wakes: &mut BinaryHeap<Reverse<Instant>>) -> Option<Option<CdpMessage>> {
        let Some(&Reverse(wake)) = wakes.peek() else { return pipe.receive().await.map(Some) };
        tokio::select! {
            message = pipe.receive() => message.map(Some),
            () = sleep_until(wake) => wakes.pop().map(|_| None),
        }
    }
}

impl Driver {
    /// Whether every request of the browser is held, to see that it closes its connection. A remote one may serve others.
    fn closes_connections(&self) -> bool {
        self.venue.is_ours() && self.broker.closes_connections()
    }

    fn bars_requests(&self) -> bool {
        self.intercepted_rules.as_ref().is_some_and(|rules| rules.read_only || !rules.blocked.is_empty())
    }

    fn on_message_or_wake(&mut self, message: Option<CdpMessage>) {
        match message {
            Some(message) => self.on_message(message),
            None => self.inputs.push_back(Input::Wake),
        }
    }

    fn work(&mut self) {
        while let Some(input) = self.inputs.pop_front() {
            let now = u64::try_from(self.started.elapsed().as_millis()).unwrap_or(u64::MAX);
            for effect in self.broker.handle(now, input) {
                self.perform(effect);
            }
        }
    }

    fn tab_of(&self, target: &str) -> Option<TabId> {
        self.targets.iter().find(|(_, known)| *known == target).map(|(&tab, _)| tab)
    }

    fn number(&mut self, target: String) -> TabId {
        self.tab_of(&target).unwrap_or_else(|| {
            self.last_tab += 1;
            self.targets.insert(self.last_tab, target);
            self.last_tab
        })
    }
}
