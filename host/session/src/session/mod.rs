//! One MCP client's connections, tabs and secrets.

mod attachment;
mod connect;
mod connection;
mod console;
mod downloads;
mod listener;
mod revive;
mod tabs;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use pillion_config::home::Home;
use pillion_config::settings::{Settings, Via};
use pillion_model::mask::Mask;
use pillion_model::refs::Counter;
use pillion_model::{Error, Message, Result};
use pillion_page::activity::Hold;
use tokio::sync::Notify;

use self::attachment::Attachment;
pub use self::connect::ConnectOptions;
use self::connection::Connection;
use self::downloads::Download;
pub use self::tabs::{Pending, Tab};
use crate::audit;
use crate::audit::recent::RecentActivity;
use crate::policy::SessionPolicy;

/// Clients give up at 60 s, and we promise 45.
pub const CALL_TIME: Duration = Duration::from_secs(44);

pub struct Session {
    home: Home,
    name: OnceLock<String>,
    state: Mutex<State>,
    pub attachment: Attachment,
    /// Calls that come together must not each open a browser or a first tab.
    opening: tokio::sync::Mutex<()>,
    /// Wakes [`Self::until`].
    changed: Notify,
    policy: Mutex<SessionPolicy>,
    mask: Mask,
    refs: Counter,
    observations: Counter,
}

struct State {
    settings: Arc<Settings>,
    connections: Vec<Arc<Connection>>,
    last_connection: u32,
    /// The route that the agent last chose. A browser that is lost or refused is not replaced by one of another kind.
    last_via: Via,
    tabs: Vec<Arc<Tab>>,
    current: Option<Arc<Tab>>,
    /// Tabs that the agent has not been told of, each with how it came.
    arrivals: Vec<(Arc<Tab>, &'static str)>,
    downloads: Vec<Download>,
    notes: Vec<Message>,
}

impl Session {
    pub fn new(home: Home, settings: Settings) -> Arc<Self> {
        let state = State {
            settings: Arc::new(settings),
            connections: Vec::new(),
            last_connection: 0,
            last_via: Via::Auto,
            tabs: Vec::new(),
            current: None,
            arrivals: Vec::new(),
            downloads: Vec::new(),
            notes: Vec::new(),
        };
        Arc::new(Self {
            home,
            name: OnceLock::new(),
            state: Mutex::new(state),
            attachment: Attachment::default(),
            opening: tokio::sync::Mutex::default(),
            changed: Notify::new(),
            policy: Mutex::default(),
            mask: Mask::default(),
            refs: Counter::default(),
            observations: Counter::default(),
        })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock()
    }

    /// Sets the name that the person sees. The first one holds.
    pub fn introduce(&self, name: impl FnOnce() -> String) {
        self.name.get_or_init(name);
    }

    pub fn name(&self) -> &str {
        self.name.get().map_or("", String::as_str)
    }

    pub fn connections(&self) -> Vec<Arc<Connection>> {
        self.state().connections.clone()
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.state().settings.clone()
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    pub fn mask(&self) -> &Mask {
        &self.mask
    }

    pub fn policy(&self) -> MutexGuard<'_, SessionPolicy> {
        self.policy.lock()
    }

    /// Tells every browser's broker the rules as they are now.
    pub fn send_terms(&self) {
        let settings = self.settings();
        let terms = self.policy().terms(&settings);
        for connection in self.state().connections.iter() {
            connection.link.set_terms(terms.clone());
        }
    }

    pub fn record(&self, tab: Option<&str>, entry: impl audit::Entry) {
        let connection = {
            let state = self.state();
            let its_own = state.tabs.iter().find(|known| tab == Some(&known.id)).map(|tab| &tab.connection);
            its_own.or(state.connections.first().filter(|_| state.connections.len() == 1)).cloned()
        };
        audit::write(&self.home, self.name(), connection.as_ref().map(|it| &*it.recent), tab, entry);
    }

    pub fn record_in(&self, recent: &RecentActivity, tab: Option<&str>, entry: impl audit::Entry) {
        audit::write(&self.home, self.name(), Some(recent), tab, entry);
    }

    /// The agent's own words, without what it has typed.
    pub fn for_the_logs(&self, text: &str) -> String {
        let plain = audit::plain(text, &self.mask);
        self.policy().typed.hide_in(&plain)
    }

    fn stands(&self, hold: &Hold) -> bool {
        self.state().connections.iter().any(|connection| connection.link.standing() == *hold)
    }

    /// A Stop in any browser holds on every route.
    pub fn check_not_stopped(&self) -> Result<()> {
        if self.stands(&Hold::Stopped) { Err(Error::stopped()) } else { Ok(()) }
    }

    /// While the person drives any tab, the agent must not get around them by way of a new tab or connection.
    pub fn check_not_paused(&self) -> Result<()> {
        self.check_not_stopped()?;
        if self.is_paused_as_a_whole() || self.paused_tab().is_some() { Err(Error::paused()) } else { Ok(()) }
    }

    /// Whether the person has paused this client itself, or has paused tabs of it that were then lost with their browser.
    pub fn is_paused_as_a_whole(&self) -> bool {
        let may_return = |connection: &Connection| connection.link.why_ended().is_none() || connection.has_crashed();
        self.state().connections.iter().any(|it| may_return(it) && it.link.standing() == Hold::Paused)
    }

    /// Waits until `holds` is true of this session's standing or its downloads.
    pub async fn until(&self, holds: impl Fn(&Self) -> bool) {
        loop {
            let changed = self.changed.notified();
            if holds(self) {
                return;
            }
            changed.await;
        }
    }
}
