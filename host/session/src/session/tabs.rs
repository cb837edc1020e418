//! A session's tabs, and which is the current one.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, MutexGuard};
use pillion_model::{Code, Error, Result, brief};
use pillion_page::{Engine, Hold, Page};

use super::holds::HeldWrites;
use super::{Attachment, Connection, PendingApproval, Session};
use crate::Notes;

/// Actions that have stopped for an approval.
pub struct Pending {
    /// `None` if the question is about a write that the browser holds. That one stays open whatever the agent does next.
    pub approval: Option<PendingApproval>,
    /// The same for the call that gave the actions and for a retry of that call.
    pub print: u64,
    /// The actions, which only the tools can read.
    pub plan: Box<dyn Any + Send>,
}

pub struct AgentTab {
    /// Random, so that an id from another client or an earlier session names nothing here.
    pub id: String,
    pub connection: Arc<Connection>,
    pub engine: Arc<dyn Engine>,
    /// Calls on one tab queue here.
    pub page: tokio::sync::Mutex<Page>,
    /// Whether the tab is still as `browser_connect` opened it.
    pub unused: AtomicBool,
    /// Whether it was the person's.
    pub given: bool,
    pub notes: Arc<Notes>,
    pending: Mutex<Option<Pending>>,
    pub attachment: Attachment,
    holds: Mutex<HeldWrites>,
    /// Shared with each call that waits for an approval.
    askers: Arc<()>,
}

impl AgentTab {
    /// The actions that wait for an approval, between calls.
    pub fn pending(&self) -> MutexGuard<'_, Option<Pending>> {
        self.pending.lock()
    }

    pub fn holds(&self) -> MutexGuard<'_, HeldWrites> {
        self.holds.lock()
    }

    /// The tab [is asking](Self::is_asking) while the result lives.
    pub fn asking(&self) -> Arc<()> {
        self.askers.clone()
    }

    pub fn is_asking(&self) -> bool {
        Arc::strong_count(&self.askers) > 1
    }

    pub fn hold(&self) -> Hold {
        self.engine.monitor().read(|activity| activity.hold.clone())
    }

    pub fn is_outside(&self) -> bool {
        self.engine.monitor().read(|activity| activity.outside)
    }

    pub fn is_open(&self) -> bool {
        !matches!(self.hold(), Hold::Ended(_))
    }
}

/// Who has opened a tab.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Opener {
    Agent,
    Person,
    Page,
}

fn new_id() -> String {
    const LETTERS: &[u8; 32] = b"0123456789abcdefghjkmnpqrsuvwxyz";
    let random = uuid::Uuid::new_v4().into_bytes();
    std::iter::once('t').chain(random[..4].iter().map(|byte| char::from(LETTERS[usize::from(byte % 32)]))).collect()
}

impl Session {
    /// The open tabs.
    pub fn tabs(&self) -> Vec<Arc<AgentTab>> {
        self.state().tabs.iter().filter(|tab| tab.is_open()).cloned().collect()
    }

    pub fn tabs_in(&self, connection: &Connection) -> Vec<Arc<AgentTab>> {
        self.tabs().into_iter().filter(|tab| tab.connection.number == connection.number).collect()
    }

    pub(super) fn tab_of(&self, engine: &Arc<dyn Engine>) -> Option<Arc<AgentTab>> {
        self.state().tabs.iter().find(|tab| Arc::ptr_eq(&tab.engine, engine)).cloned()
    }

    pub fn paused_tab(&self) -> Option<Arc<AgentTab>> {
        let current = self.state().current.clone();
        current.into_iter().chain(self.tabs()).find(|tab| tab.hold() == Hold::Paused)
    }

    pub fn is_current(&self, tab: &Arc<AgentTab>) -> bool {
        self.state().current.as_ref().is_some_and(|current| Arc::ptr_eq(current, tab))
    }

    /// The tab with this id, or the current one. A closed tab is an error, never a cue to take another.
    pub fn tab(&self, id: Option<&str>) -> Result<Arc<AgentTab>> {
        self.find_tab(id).map_err(|error| if self.is_paused_as_a_whole() { Error::paused() } else { error })
    }

    fn find_tab(&self, id: Option<&str>) -> Result<Arc<AgentTab>> {
        let ids = self.tabs().iter().map(|tab| tab.id.clone()).collect::<Vec<_>>().join(", ");
        let next = match ids.is_empty() {
            true => "Open a page with browser_navigate.".into(),
            false => format!("Yours are: {ids}. Select one with browser_tabs."),
        };
        let mut state = self.state();
        let found = match id.map(str::trim) {
            Some(id) => state.tabs.iter().chain(&state.current).find(|tab| tab.id == id).cloned(),
            None => state.current.clone(),
        };
        let Some(tab) = found else {
            let what = id.map_or("current tab".into(), |id| format!("tab {}", brief(id)));
            return Err(Code::NoSuchTab.because(format!("You have no {what}. {next}")));
        };
        if let Hold::Ended(why) = tab.hold() {
            state.tabs.retain(|other| other.id != tab.id);
            // Now that the agent is told, its next navigation opens another.
            state.current.take_if(|current| current.id == tab.id && !tab.connection.has_crashed());
            return Err(why);
        }
        Ok(tab)
    }

    /// The current tab if it is in this slot, or else the slot's newest.
    pub fn tab_in_slot(&self, slot: u32) -> Result<Arc<AgentTab>> {
        let is_there = |tab: &Arc<AgentTab>| tab.connection.place.slot() == Some(slot);
        self.tab(None).into_iter().chain(self.tabs().into_iter().rev()).find(is_there).ok_or_else(|| {
            Code::NoSuchTab
                .because(format!("You have no tab in slot {slot}."))
                .hint("Leave slot out, or call browser_connect with it.")
        })
    }

    /// Once the agent has heard that its browser is gone, its next navigation may start another.
    pub fn forget_lost_browsers(&self) {
        let mut state = self.state();
        let is_lost = |tab: &AgentTab| tab.connection.link.why_ended().is_some() && !tab.connection.has_crashed();
        state.tabs.retain(|tab| !is_lost(tab));
        state.current.take_if(|current| is_lost(current));
    }

    /// Once the agent has heard that it has no tab, its next navigation opens one.
    pub fn forget_closed_tab(&self) {
        self.state().current.take_if(|current| !current.is_open());
    }

    /// The tab to navigate. With no current one, this connects and opens one.
    pub async fn tab_or_new(self: &Arc<Self>, id: Option<&str>) -> Result<Arc<AgentTab>> {
        let _opening = self.opening.lock().await;
        if id.is_some() || self.state().current.is_some() {
            return self.tab(id);
        }
        self.check_not_paused()?;
        self.open_tab_in(&self.connection().await?).await
    }

    pub async fn open_tab(self: &Arc<Self>) -> Result<Arc<AgentTab>> {
        let _opening = self.opening.lock().await;
        self.open_tab_in(&self.connection().await?).await
    }

    pub(super) async fn open_tab_in(&self, connection: &Arc<Connection>) -> Result<Arc<AgentTab>> {
        self.check_not_paused()?;
        connection.ready().await?;
        let tab = self.add_tab(connection, connection.link.open_tab().await?, Opener::Agent, None);
        self.state().current = Some(tab.clone());
        Ok(tab)
    }

    /// Puts a new tab in the place of one whose page hangs, under the same id. Closing is the one way to end an
    /// endless script that every route has.
    pub async fn replace(&self, hung: &Arc<AgentTab>) -> Result<Arc<AgentTab>> {
        self.check_not_paused()?;
        let engine = hung.connection.link.open_tab().await?;
        hung.engine.close().await?;
        self.state().tabs.retain(|tab| tab.id != hung.id);
        let tab = self.add_tab(&hung.connection, engine, Opener::Agent, Some(hung.id.clone()));
        if self.is_current(hung) {
            self.state().current = Some(tab.clone());
        }
        Ok(tab)
    }

    pub(super) fn add_tab(
        &self,
        connection: &Arc<Connection>,
        engine: Arc<dyn Engine>,
        opener: Opener,
        id: Option<String>,
    ) -> Arc<AgentTab> {
        let mut state = self.state();
        let mut ids = id.into_iter().chain(std::iter::repeat_with(new_id));
        let id = ids.find(|id| state.tabs.iter().all(|tab| tab.id != *id)).unwrap_or_default();
        let mut page = Page::new(engine.clone(), self.refs.clone(), self.observations.clone());
        page.is_popup = opener == Opener::Page;
        let given = opener == Opener::Person;
        let tab = Arc::new(AgentTab {
            id,
            connection: connection.clone(),
            engine,
            notes: Notes::new(page.outline(), Default::default()),
            page: page.into(),
            unused: AtomicBool::new(!given),
            given,
            pending: Mutex::default(),
            attachment: Attachment::default(),
            holds: Mutex::default(),
            askers: Arc::default(),
        });
        state.tabs.push(tab.clone());
        tab
    }

    /// Takes a tab that a page opened or the person gave. It displaces no current tab that is in use.
    pub(super) fn receive_tab(&self, connection: &Arc<Connection>, engine: Arc<dyn Engine>, given: bool) {
        let tab = self.add_tab(connection, engine, if given { Opener::Person } else { Opener::Page }, None);
        let mut state = self.state();
        if given && state.current.as_ref().is_none_or(|current| current.unused.load(Ordering::Relaxed)) {
            state.current = Some(tab.clone());
        }
        state.arrivals.push((tab, if given { "The user gave you" } else { "The page opened" }));
    }

    pub fn select(&self, id: Option<&str>) -> Result<Arc<AgentTab>> {
        let tab = self.tab(id)?;
        tab.hold().check()?;
        self.state().current = Some(tab.clone());
        Ok(tab)
    }

    /// Returns false if the tab was the person's, and went back to them instead.
    pub async fn close_tab(&self, tab: &Arc<AgentTab>) -> Result<bool> {
        let closed = tab.engine.close().await?;
        let mut state = self.state();
        state.tabs.retain(|other| other.id != tab.id);
        state.current.take_if(|current| current.id == tab.id);
        Ok(closed)
    }

    /// The tabs that have come since the last reply, with how they came.
    pub fn take_arrivals(&self) -> Vec<(Arc<AgentTab>, &'static str)> {
        std::mem::take(&mut self.state().arrivals)
    }

    /// The ids of the tabs that have closed since the last reply.
    pub fn take_closed(&self) -> Vec<String> {
        self.state().tabs.extract_if(.., |tab| !tab.is_open()).map(|tab| tab.id.clone()).collect()
    }
}
