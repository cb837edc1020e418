//! The broker of a browser's agent tabs: who owns each, who holds its lease, and which commands and events may pass.
//!
//! [`Broker`] is a state machine with no I/O. A *driver* passes each [`Input`] to [`Broker::handle`], and carries out the
//! [`Effect`]s that come back. The extension is one driver and a direct connection is the other, so the person's
//! controls are the same code on every route. A *client* is an MCP server, a batch's worker or a program on the proxy.
//!
//! A client's command arrives in `clients/`, which checks the owner and the lease, and must pass `filter/`. The browser's
//! events arrive in `tabs/`. Results and events reach an agent only through `Broker::disclose`.
//!
//! - [`person`]: Pause, Stop, takeovers and answers. Beside it, `guard.rs` talks to the script that senses them.
//! - [`network`]: the origin rules, and their translations for the browser.
//! - `holds/`: keeps a write inside the browser until its client decides on it.
//! - `overrides/`: the mocks and the emulation that an agent has set for a tab.
//! - `cdp_client/`: what differs for a client that sends CDP commands of its own choice.
//! - `state.rs`: what all of these know of each client and tab.

mod cdp_client;
mod clients;
mod filter;
mod guard;
mod holds;
mod io;
pub mod network;
mod overrides;
pub mod person;
mod state;
mod tabs;

use std::collections::{BTreeMap, HashMap};

use pillion_wire::{AgentView, Lease, PillView, Subject, TabId};
use serde::{Deserialize, Serialize};

use crate::clients::stage;
pub use crate::clients::stage::MAX_HOLD;
pub use crate::io::{CommandError, Effect, Input, Millis, PillPress, PointButton, Pressed, Scope, Ticket};
use crate::network::{closing_rules, timing};
use crate::person::input_marks;
use crate::person::questions::COVERED;
use crate::state::{Client, ClientId, Live, Tab, Then};
pub use crate::tabs::downloads::Download;
use crate::tabs::downloads::DownloadPairing;

/// The most tabs that one client may hold.
pub const MAX_TABS: usize = 50;

const SAVED_VERSION: u32 = 1;

#[derive(Debug, Clone, Default)]
pub struct Config {
    /// Whether a person may be at this browser. If not, tabs get no overlay and no input counts as a takeover.
    pub watched: bool,
    /// Whether this is the person's own browser, in which their input always takes over.
    pub personal: bool,
    /// The extension's pill page. Without one, the pill stays in its closed shadow root.
    pub pill_url: Option<String>,
    /// Whether the driver enforces the origin rules by [`Effect::SetRules`], as the extension does.
    pub declarative_rules: bool,
    pub user_agent: String,
}

#[derive(Default)]
pub struct Broker {
    config: Config,
    clients: BTreeMap<ClientId, Client>,
    tabs: BTreeMap<TabId, Tab>,
    downloads: DownloadPairing,
    stage: stage::Stage,
    closing_rules: Vec<closing_rules::ClosingRules>,
    timing: timing::RuleTiming,
    /// The newest first.
    dropped: Vec<holds::Dropped>,
    pending: HashMap<Ticket, (Option<TabId>, Then)>,
    inputs_in_flight: HashMap<Ticket, input_marks::InputInFlight>,
    counter: u32,
    now: Millis,
    effects: Vec<Effect>,
}

/// What outlives a restart of the extension's worker.
#[derive(Serialize, Deserialize)]
struct Saved<C, T, D> {
    version: u32,
    clients: C,
    tabs: T,
    downloads: D,
}

impl Broker {
    pub fn new(config: Config) -> Self {
        Self { config, ..Self::default() }
    }

    /// Takes up the state that [`Broker::save`] gave. Feed it [`Input::Restored`] next.
    pub fn restore(config: Config, saved: &str) -> Option<Self> {
        let Saved { version: SAVED_VERSION, clients, tabs, downloads } = serde_json::from_str(saved).ok()? else {
            return None;
        };
        let restored = Self { clients, tabs, downloads, ..Self::new(config) };
        Some(Self { counter: restored.clients.keys().copied().max().unwrap_or(0), ..restored })
    }

    /// The text holds what the person typed, so it belongs in memory, never on disk.
    pub fn save(&self) -> String {
        let Self { clients, tabs, downloads, .. } = self;
        pillion_wire::json::text(&Saved { version: SAVED_VERSION, clients, tabs, downloads })
    }

    pub fn handle(&mut self, now: Millis, input: Input) -> Vec<Effect> {
        self.now = now;
        let closed = if let Input::Removed(tab) = input { Some(tab) } else { None };
        match input {
            Input::Request { conn, request } => self.on_request(conn, request),
            Input::Gone(conn) => self.on_gone(conn),
            Input::LinkUp => self.on_link_up(),
            Input::LinkDown => self.on_link_down(),
            Input::Restored => self.on_restored(),
            Input::Created { ticket, result } => self.on_created(ticket, result),
            Input::Attached { tab, result } => self.on_attached(tab, result),
            Input::Detached { tab, by_person } => self.on_detached(tab, by_person),
            Input::Result { ticket, result } => self.on_result(ticket, result),
            Input::Event { tab, message } => self.on_event(tab, message),
            Input::SharedWorker { tab, session } => self.on_shared_worker(tab, &session),
            Input::Popup { opener, tab, url } => self.on_popup(opener, tab, url),
            Input::Download(download) => self.on_download(download),
            Input::DownloadEnded { id, end } => self.on_download_end(&id, end),
            Input::Removed(tab) => self.on_removed(tab),
            Input::Committed { tab, by_person } => self.on_committed(tab, by_person),
            Input::Retry(tab) => self.attach(tab),
            Input::Front { tab, front } => self.on_front(tab, front),
            Input::Control { scope, control } => self.control(scope, control),
            Input::Press { tab, press } => self.on_press(tab, press),
            Input::Relayed { tab, report } => self.on_relayed(tab, &report),
            Input::Reply { tab, reply, note } => self.on_reply(tab, reply, Some(&note)),
            Input::Blocked { tab, url } => self.on_blocked(tab, url),
            Input::OpenTabs(tabs) => self.timing.known_tabs.extend(tabs),
            Input::RulesAnswered { retry_coarsely } => self.on_rules_answered(retry_coarsely),
            Input::Give { tab, agent } => self.on_give(tab, agent),
            Input::Wake => {
                self.expire_unclaimed_navigations();
                self.expire_clients();
                self.expire_closings();
                self.expire_closing_rules();
                self.expire_downloads();
                self.expire_stalled_pdfs();
                self.expire_blocks();
                self.expire_delays();
                self.keep_scripts_waiting();
            }
        }
        self.run_stage();
        let effects =
            if self.config.declarative_rules { self.take_due_effects() } else { std::mem::take(&mut self.effects) };
        // Only now, so that the last requests of a closed tab are not taken for a new pop-up's.
        if let Some(tab) = closed {
            self.timing.known_tabs.remove(&tab);
        }
        effects
    }

    pub fn lease(&self, tab: TabId) -> Option<Lease> {
        self.tabs.get(&tab).map(|tab| tab.lease)
    }

    pub fn tab_ids(&self) -> impl Iterator<Item = TabId> {
        self.tabs.keys().copied()
    }

    pub fn pill(&self, id: TabId) -> Option<PillView> {
        let tab = self.tabs.get(&id)?;
        let Client { name, terms, .. } = self.clients.get(&tab.owner)?;
        let activity = match self.subject(id) {
            Some(Subject::Action | Subject::Dialog) => "Waiting for your answer",
            _ if tab.live.outside => "It may not see this site",
            _ => &tab.live.activity,
        };
        let mut view = PillView::new(name, &terms.mode, tab.lease, activity);
        view.show_overrides(&tab.overrides);
        if tab.live.pointing.is_some() {
            view.show_pointing();
        } else if self.may_point(id) {
            view.is_pointing = Some(false);
        }
        if let Some(asked) = &tab.asked {
            view.ask(name, &asked.question);
            if let (true, Some(panel)) = (asked.was_covered, &mut view.panel) {
                panel.lines.insert(0, COVERED.into());
            }
        } else if let Some(reason) = &tab.request {
            view.request(name, reason);
        }
        Some(view)
    }

    /// Whether `nonce` is the one last given to this tab's pill. It works once.
    pub fn admit_pill(&mut self, tab: TabId, nonce: &str) -> bool {
        self.tabs.get_mut(&tab).is_some_and(|tab| tab.live.nonce.take_if(|ours| ours == nonce).is_some())
    }

    pub fn agents(&self) -> Vec<AgentView> {
        let agent = |(&handle, client): (&ClientId, &Client)| AgentView {
            handle,
            name: client.name.clone(),
            lease: self.overall_lease(handle),
            tabs: self.tabs_of(handle).into_iter().filter_map(|tab| Some((tab, self.pill(tab)?))).collect(),
            writes: client.writes.clone(),
        };
        self.clients.iter().map(agent).collect()
    }

    fn live(&self, id: TabId) -> Option<&Live> {
        self.tabs.get(&id).map(|tab| &tab.live)
    }

    fn client_of(&self, id: TabId) -> Option<&Client> {
        self.clients.get(&self.tabs.get(&id)?.owner)
    }

    fn tabs_where(&self, is_wanted: impl Fn(&Tab) -> bool) -> Vec<TabId> {
        self.tabs.iter().filter(|(_, tab)| is_wanted(tab)).map(|(&id, _)| id).collect()
    }

    fn tabs_of(&self, owner: ClientId) -> Vec<TabId> {
        self.tabs_where(|tab| tab.owner == owner)
    }

    /// The client's own lease, or else that of a tab which the person holds.
    fn overall_lease(&self, owner: ClientId) -> Lease {
        let own = self.clients.get(&owner).map(|client| client.standing);
        let tabs = self.tabs.values().filter(|tab| tab.owner == owner).map(|tab| tab.lease);
        own.into_iter().chain(tabs).find(|lease| !lease.is_agent()).unwrap_or_default()
    }

    fn next_id(&mut self) -> u32 {
        self.counter = self.counter.wrapping_add(1);
        self.counter
    }

    /// Asks for an [`Input::Wake`], and returns the time at which it is due.
    fn wake_in(&mut self, after: Millis) -> Millis {
        self.effects.push(Effect::Wake { after });
        self.now + after
    }
}
