//! One MCP client's connections, tabs and secrets.

mod approval;
mod blocks;
mod connect;
mod connection;
mod console;
mod downloads;
mod holds;
mod listener;
mod offers;
mod revive;
mod tabs;

use std::any::Any;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use pillion_config::{Home, Settings, Via};
use pillion_model::{Counter, Error, Mask, Message, Result};
use pillion_page::Hold;
use tokio::sync::Notify;

pub use self::approval::{Asked, PendingApproval};
pub use self::connect::ConnectOptions;
use self::connection::Connection;
use self::downloads::KnownDownload;
pub use self::tabs::{AgentTab, Pending};
use crate::rules::{AgentHistory, SessionPolicy};
use crate::{RecentActivity, audit};

/// Clients give up at 60 s, and we promise 45.
pub const CALL_TIME: Duration = Duration::from_secs(44);

/// State that the tools keep with a session or a tab. Its type is declared above this crate.
#[derive(Default)]
pub struct Attachment(OnceLock<Box<dyn Any + Send + Sync>>);

impl Attachment {
    /// Makes the state at its first use.
    pub fn get<T: Any + Default + Send + Sync>(&self) -> &T {
        self.0.get_or_init(|| Box::new(T::default())).downcast_ref().expect("an attachment has one type")
    }
}

pub struct Session {
    /// By which its own grants know the session.
    id: String,
    home: Home,
    settings: Mutex<Arc<Settings>>,
    name: OnceLock<String>,
    state: Mutex<SessionState>,
    pub attachment: Attachment,
    /// Calls that come together must not each open a browser or a first tab.
    opening: tokio::sync::Mutex<()>,
    /// Wakes [`Self::until`].
    changed: Notify,
    policy: Mutex<SessionPolicy>,
    history: Arc<Mutex<AgentHistory>>,
    mask: Mask,
    refs: Counter,
    observations: Counter,
}

#[derive(Default)]
struct SessionState {
    connections: Vec<Arc<Connection>>,
    last_connection: u32,
    /// The route that the agent last chose. A browser that is lost or refused is not replaced by one of another kind.
    last_via: Via,
    tabs: Vec<Arc<AgentTab>>,
    current: Option<Arc<AgentTab>>,
    /// Tabs that the agent has not been told of, each with how it came.
    arrivals: Vec<(Arc<AgentTab>, &'static str)>,
    downloads: Vec<KnownDownload>,
    notes: Vec<Message>,
}

impl Session {
    pub fn new(home: Home, settings: Settings) -> Arc<Self> {
        Self::with_history(home, settings, Arc::default(), Mask::default())
    }

    /// Another session of the same agent. It is no way around the rule on copies, nor to a secret that this one masks.
    pub fn sibling(&self, settings: Settings) -> Arc<Self> {
        Self::with_history(self.home.clone(), settings, self.history.clone(), self.mask.clone())
    }

    fn with_history(home: Home, settings: Settings, history: Arc<Mutex<AgentHistory>>, mask: Mask) -> Arc<Self> {
        Arc::new(Self {
            id: uuid::Uuid::new_v4().to_string(),
            home,
            settings: Mutex::new(Arc::new(settings)),
            name: OnceLock::new(),
            state: Mutex::default(),
            attachment: Attachment::default(),
            opening: tokio::sync::Mutex::default(),
            changed: Notify::new(),
            policy: Mutex::default(),
            history,
            mask,
            refs: Counter::default(),
            observations: Counter::default(),
        })
    }

    fn state(&self) -> MutexGuard<'_, SessionState> {
        self.state.lock()
    }

    /// Sets the name that the person sees. The first one holds.
    pub fn introduce(&self, name: impl FnOnce() -> String) {
        if self.name.get().is_none() {
            let name = self.name.get_or_init(name);
            Arc::make_mut(&mut self.settings.lock()).fit_to_client(name);
        }
    }

    pub fn name(&self) -> &str {
        self.name.get().map_or("", String::as_str)
    }

    pub fn connections(&self) -> Vec<Arc<Connection>> {
        self.state().connections.clone()
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.settings.lock().clone()
    }

    /// For a batch, whose settings are not read again.
    pub fn change_settings(&self, settings: Settings) {
        *self.settings.lock() = Arc::new(settings);
        self.send_terms();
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

    pub(crate) fn history(&self) -> MutexGuard<'_, AgentHistory> {
        self.history.lock()
    }

    /// Tells every browser's broker the rules as they are now.
    pub fn send_terms(&self) {
        let settings = self.settings();
        let terms = self.policy().terms(&settings);
        for connection in self.state().connections.iter() {
            connection.link.set_terms(terms.clone());
        }
    }

    pub fn record(&self, tab: Option<&str>, entry: impl audit::LogEntry) {
        let connection = {
            let state = self.state();
            let its_own = state.tabs.iter().find(|known| tab == Some(&known.id)).map(|tab| &tab.connection);
            its_own.or(if let [only] = &state.connections[..] { Some(only) } else { None }).cloned()
        };
        audit::write(&self.home, self.name(), connection.as_ref().map(|it| &*it.recent), tab, entry);
    }

    pub fn record_in(&self, recent: &RecentActivity, tab: Option<&str>, entry: impl audit::LogEntry) {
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
        self.state().connections.iter().any(|it| it.lasts() && it.link.standing() == Hold::Paused)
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
