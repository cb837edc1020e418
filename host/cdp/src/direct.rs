//! Runs a keeper in this process, over a direct connection to a browser. It does with `Target` commands what the
//! extension does with `chrome.tabs` and `chrome.debugger`.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet, VecDeque};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use pillion_keeper::bounds::{self, Held};
use pillion_keeper::{CommandError, Config, Effect, Input, Keeper, Ticket, filter};
use pillion_wire::client::Cdp;
use pillion_wire::origins::Rules;
use pillion_wire::{TabId, json};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;
use serde_json::value::RawValue;
use tokio::time::{Instant, sleep_until, timeout};

use crate::pipe::{Message, Pipe};
use crate::{Link, downloads};

/// The one client.
const CONN: u32 = 0;
/// A tab from a middle click names no opener. It belongs to the tab that asked for one this shortly before.
const OPENER_MEMORY: Duration = Duration::from_secs(1);
const FAREWELL_PATIENCE: Duration = Duration::from_secs(5);

enum Awaited {
    Command { ticket: Ticket, session: String },
    Create(Ticket),
    Attach(TabId),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Params {
    target_id: String,
    session_id: String,
    disposition: String,
    target_info: TargetInfo,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TargetInfo {
    target_id: String,
    r#type: String,
    url: String,
    opener_id: Option<String>,
}

fn params(raw: Option<&RawValue>) -> Params {
    raw.and_then(|raw| json::parse(raw.get()).ok()).unwrap_or_default()
}

struct Driver {
    pipe: Pipe,
    link: Arc<Link>,
    keeper: Keeper,
    venue: Venue,
    started: Instant,
    inputs: VecDeque<Input>,
    wakes: BinaryHeap<Reverse<Instant>>,
    awaited: HashMap<u32, Awaited>,
    targets: HashMap<TabId, String>,
    own_sessions: HashMap<TabId, String>,
    /// The tab of each session, those of frames included.
    sessions: HashMap<String, TabId>,
    last_tab: TabId,
    /// The blank tab that the browser started with, until a client takes it.
    spare: Option<String>,
    asked_for_tab: Option<(TabId, Instant)>,
    /// Every tab of the browser, the person's too.
    pages: HashSet<String>,
    /// The rules by which the whole browser's requests are held back.
    fenced: Option<Rules>,
}

/// What kind of browser is at the other end.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Venue {
    /// One of ours that nobody sees. It has started with a blank tab, and saves its downloads in this folder.
    Unwatched(PathBuf),
    /// One of ours on a person's screen. It has started with no window.
    Watched,
    /// The person's own.
    Personal,
    /// One elsewhere, which may serve others too.
    Remote,
}

impl Venue {
    /// Whether the browser ends with the connection.
    fn is_ours(&self) -> bool {
        matches!(self, Self::Unwatched(_) | Self::Watched)
    }
}

/// Serves `link` until the browser goes or the link is ended.
pub async fn run(pipe: Pipe, link: Arc<Link>, venue: Venue) {
    let (personal, watched) = (venue == Venue::Personal, matches!(venue, Venue::Personal | Venue::Watched));
    let mut driver = Driver {
        pipe,
        keeper: Keeper::new(Config { watched, personal, pill_url: None }),
        link,
        venue,
        started: Instant::now(),
        inputs: VecDeque::new(),
        wakes: BinaryHeap::new(),
        awaited: HashMap::new(),
        targets: HashMap::new(),
        own_sessions: HashMap::new(),
        sessions: HashMap::new(),
        last_tab: 0,
        spare: None,
        asked_for_tab: None,
        pages: HashSet::new(),
        fenced: None,
    };
    if driver.begin().await.is_some() && driver.serve().await.is_some() && !driver.venue.is_ours() {
        _ = timeout(FAREWELL_PATIENCE, driver.leave()).await;
    }
}

/// Each of these gives `None` once the browser has gone.
impl Driver {
    async fn begin(&mut self) -> Option<()> {
        let scratch = if let Venue::Unwatched(folder) = &self.venue { Some(folder.as_path()) } else { None };
        let has_spare = scratch.is_some();
        self.pipe.send(None, "Browser.setDownloadBehavior", downloads::behavior(scratch));
        let discovery = json!({ "discover": true, "filter": [{ "type": "page" }] });
        let mut unanswered = Some(self.pipe.send(None, "Target.setDiscoverTargets", discovery));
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
        let mut requests = self.link.connect();
        while self.link.why_ended().is_none() {
            tokio::select! {
                Some(request) = requests.recv() => self.inputs.push_back(Input::Request { conn: CONN, request }),
                _ = self.link.ended() => {}
                heard = Self::hear(&mut self.pipe, &mut self.wakes) => self.on_heard(heard?),
            }
            self.work();
        }
        Some(())
    }

    /// Closes the client's tabs or leaves them to the person, as the keeper decides.
    async fn leave(&mut self) -> Option<()> {
        self.inputs.push_back(Input::Gone { conn: CONN });
        self.work();
        while self.keeper.tab_ids().next().is_some() {
            let heard = Self::hear(&mut self.pipe, &mut self.wakes).await?;
            self.on_heard(heard);
            self.work();
        }
        self.pipe.call::<IgnoredAny>(None, "Browser.getVersion", json!({})).await.ok().map(drop)
    }

    /// The next message, or none when the keeper wants to be woken.
    async fn hear(pipe: &mut Pipe, wakes: &mut BinaryHeap<Reverse<Instant>>) -> Option<Option<Message>> {
        let Some(&Reverse(wake)) = wakes.peek() else { return pipe.receive().await.map(Some) };
        tokio::select! {
            message = pipe.receive() => message.map(Some),
            () = sleep_until(wake) => wakes.pop().map(|_| None),
        }
    }
}

impl Driver {
    fn on_heard(&mut self, heard: Option<Message>) {
        match heard {
            Some(message) => self.on_message(message),
            None => self.inputs.push_back(Input::Wake),
        }
    }

    fn work(&mut self) {
        while let Some(input) = self.inputs.pop_front() {
            let now = u64::try_from(self.started.elapsed().as_millis()).unwrap_or(u64::MAX);
            for effect in self.keeper.handle(now, input) {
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

    fn perform(&mut self, effect: Effect) {
        match effect {
            Effect::Notify { notice, .. } => self.link.receive(notice),
            Effect::Command { tab, message, ticket } => {
                let Some(session) = message.session.or_else(|| self.own_sessions.get(&tab).cloned()) else {
                    return self
                        .inputs
                        .extend(ticket.map(|ticket| Input::Result { ticket, result: Err(CommandError::NotSent) }));
                };
                let id = self.pipe.send(Some(&session), &message.method, message.params);
                self.awaited.extend(ticket.map(|ticket| (id, Awaited::Command { ticket, session })));
            }
            Effect::Create { ticket } => match self.spare.take() {
                Some(target) => {
                    let tab = self.number(target);
                    self.inputs.push_back(Input::Created { ticket, result: Ok(tab) });
                }
                None => {
                    let id = self.pipe.send(
                        None,
                        "Target.createTarget",
                        json!({ "url": "about:blank", "background": true }),
                    );
                    self.awaited.insert(id, Awaited::Create(ticket));
                }
            },
            Effect::Attach { tab, .. } => {
                let id = self.pipe.send(
                    None,
                    "Target.attachToTarget",
                    json!({ "targetId": self.targets.get(&tab), "flatten": true }),
                );
                self.awaited.insert(id, Awaited::Attach(tab));
            }
            Effect::Release { tab } => {
                self.pipe.send(None, "Target.detachFromTarget", json!({ "sessionId": self.own_sessions.get(&tab) }));
            }
            Effect::Close { tab } => {
                // A browser with a window exits with its last tab, and a slot's logins would go with it.
                if self.venue.is_ours() && self.targets.len() == 1 && self.spare.is_none() {
                    self.pipe.send(None, "Target.createTarget", json!({ "url": "about:blank", "background": true }));
                }
                self.pipe.send(None, "Target.closeTarget", json!({ "targetId": self.targets.get(&tab) }));
            }
            // One more millisecond, since the keeper's clock rounds down.
            Effect::Wake { after } => self.wakes.push(Reverse(Instant::now() + Duration::from_millis(after + 1))),
            // The person may be typing in another tab.
            Effect::Summon { .. } if self.venue == Venue::Personal => self.link.listener.summoned(),
            // A slot has no notifications, so the tab itself comes forward.
            Effect::Summon { tab } => {
                self.pipe.send(None, "Target.activateTarget", json!({ "targetId": self.targets.get(&tab) }));
            }
            Effect::Changed => {
                let rules = self.keeper.fences().pop().map(|fence| fence.rules);
                if let Some(rules) = rules.filter(|rules| self.fenced.as_ref() != Some(rules)) {
                    // Only a list of the allowed is worth having every page wait for us, the person's too.
                    let documents = rules.allowed.is_some();
                    self.pipe.send(None, "Fetch.enable", bounds::interception(self.fenced.insert(rules), documents));
                }
            }
            Effect::Drop { .. }
            | Effect::Dismiss { .. }
            | Effect::Group { .. }
            | Effect::KeepBehind { .. }
            | Effect::Redraw { .. } => {}
        }
    }

    /// A request has come to the browser's own interception, which is nearer to the network than any tab's.
    fn on_stray(&mut self, held: &Held) {
        let tab = self.tab_of(&held.frame_id);
        let is_persons = |page: &String| self.tab_of(page).is_none() && self.spare.as_ref() != Some(page);
        let may_be_persons = tab.is_none() && self.pages.iter().any(is_persons);
        let barred = self.keeper.stops_stray(tab, held).filter(|_| !may_be_persons);
        let (method, params) = held.order(barred.is_some(), tab.is_some());
        self.pipe.send(None, method, params);
        self.inputs.extend(tab.zip(barred).filter(|_| held.is_document()).map(|(tab, url)| Input::Fenced { tab, url }));
    }

    fn on_message(&mut self, message: Message) {
        if let Some(id) = message.id {
            if let Some(awaited) = self.awaited.remove(&id) {
                self.on_result(
                    awaited,
                    message.params.ok_or_else(|| message.error.map(|error| error.message).unwrap_or_default()),
                );
            }
            return;
        }
        if let (Some(params), true) = (&message.params, message.method.starts_with("Browser.download")) {
            let input = downloads::input(&message.method, params, |frame| self.tab_of(frame));
            return self.inputs.extend(input);
        }
        if let (Some(params), None, "Fetch.requestPaused") = (&message.params, &message.session_id, &*message.method) {
            return json::parse(params.get()).iter().for_each(|held| self.on_stray(held));
        }
        let tab = message.session_id.as_ref().and_then(|session| self.sessions.get(session).copied());
        if message.method.starts_with("Target.") || message.method == "Page.frameRequestedNavigation" {
            self.track(tab, &message.method, params(message.params.as_deref()));
        }
        if let (Some(tab), Some(params), true) = (tab, message.params, filter::is_wanted(&message.method)) {
            let session = message.session_id.filter(|session| self.own_sessions.get(&tab) != Some(session));
            self.inputs.push_back(Input::Event { tab, message: Cdp { session, method: message.method, params } });
        }
    }

    fn on_result(&mut self, awaited: Awaited, result: Result<Box<RawValue>, String>) {
        let input = match awaited {
            Awaited::Command { ticket, .. } => Input::Result { ticket, result: result.map_err(CommandError::Browser) },
            Awaited::Create(ticket) => {
                let result = result.map(|raw| {
                    let target = params(Some(&raw)).target_id;
                    self.spare.take_if(|spare| *spare == target);
                    self.number(target)
                });
                Input::Created { ticket, result }
            }
            Awaited::Attach(tab) => {
                let result = result.map(|raw| {
                    let session = params(Some(&raw)).session_id;
                    self.sessions.insert(session.clone(), tab);
                    self.own_sessions.insert(tab, session);
                });
                Input::Attached { tab, result }
            }
        };
        self.inputs.push_back(input);
    }

    /// Follows targets and sessions. `source` is the tab that an event came from, if it is not the browser's own.
    fn track(&mut self, source: Option<TabId>, method: &str, params: Params) {
        match (method, source) {
            ("Page.frameRequestedNavigation", Some(tab))
                if matches!(params.disposition.as_str(), "newTab" | "newWindow") =>
            {
                self.asked_for_tab = Some((tab, Instant::now()));
            }
            ("Target.attachedToTarget", Some(tab)) => _ = self.sessions.insert(params.session_id, tab),
            ("Target.detachedFromTarget", _) => self.on_detached(&params.session_id),
            ("Target.targetCreated", None) => {
                let TargetInfo { target_id, opener_id, url, .. } = params.target_info;
                self.pages.insert(target_id.clone());
                let asked = self
                    .asked_for_tab
                    .take()
                    .filter(|(_, at)| at.elapsed() < OPENER_MEMORY && !url.starts_with("chrome:"))
                    .map(|(tab, _)| tab);
                if let Some(opener) = opener_id.map_or(asked, |opener| self.tab_of(&opener)) {
                    let tab = self.number(target_id);
                    self.inputs.push_back(Input::Popup { opener, tab, url });
                } else if url == "about:blank"
                    && self.venue.is_ours()
                    && self.spare.is_none()
                    && self.tab_of(&target_id).is_none()
                {
                    self.spare = Some(target_id);
                }
            }
            // The person has closed the spare tab, or put it to use.
            ("Target.targetDestroyed" | "Target.targetInfoChanged", None) => {
                let TargetInfo { target_id: changed, url, .. } = params.target_info;
                self.spare.take_if(|spare| *spare == params.target_id || *spare == changed && url.starts_with("http"));
                self.pages.remove(&params.target_id);
                if let Some(tab) = self.tab_of(&params.target_id) {
                    self.targets.remove(&tab);
                    self.sessions.retain(|_, known| *known != tab);
                    self.inputs.push_back(Input::Removed { tab });
                }
            }
            _ => {}
        }
    }

    /// The browser never answers the commands of a session that has ended.
    fn on_detached(&mut self, ended: &str) {
        let tab = self.sessions.remove(ended);
        if let Some(tab) = tab.filter(|tab| self.own_sessions.get(tab).is_some_and(|own| own == ended)) {
            self.own_sessions.remove(&tab);
            // A tab's own session ends only with the tab. The keeper answers for its open commands when told so.
            self.inputs.push_back(Input::Removed { tab });
        }
        self.awaited.retain(|_, awaited| match awaited {
            Awaited::Command { ticket, session } if session == ended => {
                self.inputs.push_back(Input::Result { ticket: *ticket, result: Err(CommandError::Interrupted) });
                false
            }
            _ => true,
        });
    }
}
