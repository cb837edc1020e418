//! A session's connections: choosing a route, and leaving it.

use std::sync::Arc;

use futures_util::future::join_all;
use pillion_browser::routes::{attach, extension, managed, remote};
use pillion_browser::{Logins, Place, Route, SlotHold};
use pillion_cdp::Identity;
use pillion_config::{BrowserChoice, Settings, Via};
use pillion_model::{Code, Result};

use super::listener::SessionListener;
use super::{AgentTab, Connection, Session};
use crate::{AgentSource, LoggedEvent, control};

/// What the agent asks of `browser_connect`.
#[derive(Debug, Default)]
pub struct ConnectOptions {
    pub via: Via,
    pub browser: Option<BrowserChoice>,
    pub profile: Option<String>,
    pub slot: Option<u32>,
}

impl ConnectOptions {
    fn route(&self, settings: &Settings, installed: bool) -> Result<Via> {
        let implied = match (self.via, &self.profile, self.slot) {
            (Via::Auto | Via::Extension, Some(_), None) => Via::Extension,
            (Via::Auto | Via::Managed, None, Some(_)) => Via::Managed,
            (via, None, None) => via,
            _ => {
                return Err(Code::InvalidArgument
                    .because("profile goes with via \"extension\", and slot with via \"managed\".")
                    .hint("Give one."));
            }
        };
        let via = match (settings.via, implied) {
            (Via::Auto, Via::Auto) => settings.usual_route(installed, self.browser.as_ref()),
            (Via::Auto, via) | (via, Via::Auto) => via,
            (allowed, via) if allowed == via => via,
            (allowed, _) => {
                return Err(Code::Disabled
                    .because(format!("The user's settings allow only via \"{}\".", allowed.name()))
                    .hint("Use that."));
            }
        };
        match via {
            Via::Extension | Via::Attach if matches!(self.browser, Some(BrowserChoice::Firefox(_))) => {
                Err(Code::Unsupported
                    .because("pillion cannot join the user's own Firefox.")
                    .hint("Use via \"managed\", for one in a slot."))
            }
            Via::Managed => Ok(via),
            _ => pillion_browser::builds::check_unpinned(settings).map(|()| via),
        }
    }
}

impl Session {
    /// Connects as the agent wishes, and makes a tab of that connection the current one.
    pub async fn connect(self: &Arc<Self>, wish: ConnectOptions) -> Result<Arc<AgentTab>> {
        let _opening = self.opening.lock().await;
        let connection = self.add_connection(wish).await?;
        match self.tabs_in(&connection).pop() {
            Some(tab) => self.select(Some(&tab.id)),
            None => self.open_tab_in(&connection).await,
        }
    }

    /// The connection for a new tab: that of the current one, else the latest, else a new one by the same route.
    pub(super) async fn connection(self: &Arc<Self>) -> Result<Arc<Connection>> {
        let known = {
            let state = self.state();
            let mut candidates = state.current.iter().map(|tab| &tab.connection).chain(state.connections.iter().rev());
            candidates.find(|connection| connection.link.why_ended().is_none()).cloned()
        };
        if let Some(connection) = known {
            return Ok(connection);
        }
        let via = self.state().last_via;
        let connection = self.add_connection(ConnectOptions { via, ..ConnectOptions::default() }).await?;
        let has_logins = matches!(connection.place, Place::Slot { logins: Logins::Copied | Logins::Own, .. });
        // A batch's user has chosen the browser, and needs no reminder for each slot.
        if has_logins && self.settings().batch.is_none() {
            self.add_note(format!("This is {}.", connection.place));
        }
        Ok(connection)
    }

    /// What a new connection needs, and its number.
    pub(super) fn introduction(self: &Arc<Self>) -> (u32, Identity, Arc<SessionListener>) {
        let mut state = self.state();
        state.last_connection += 1;
        let identity = Identity { key: uuid::Uuid::new_v4().to_string(), name: self.name().into() };
        let listener = SessionListener { session: Arc::downgrade(self), connection: state.last_connection };
        (state.last_connection, identity, Arc::new(listener))
    }

    pub(super) fn register(self: &Arc<Self>, number: u32, route: Route) -> Arc<Connection> {
        let connection = Arc::new(Connection::new(number, route));
        self.state().connections.push(connection.clone());
        self.send_terms();
        if connection.slot_hold.is_none() {
            tokio::spawn(self.record_loss(&connection));
        }
        connection
    }

    /// Writes to the logs if a browser goes that is not in a slot. A `SlotHold` does so for its own.
    fn record_loss(self: &Arc<Self>, connection: &Connection) -> impl Future<Output = ()> + use<> {
        let (session, link, recent) = (Arc::downgrade(self), connection.link.clone(), connection.recent.clone());
        async move {
            link.ended().await;
            if link.was_welcomed()
                && link.why_ended().is_some_and(|why| why.code == Code::BrowserUnavailable)
                && let Some(session) = session.upgrade()
            {
                session.record_in(&recent, None, LoggedEvent::Crash { kind: "connection" });
            }
        }
    }

    async fn add_connection(self: &Arc<Self>, wish: ConnectOptions) -> Result<Arc<Connection>> {
        self.check_not_paused()?;
        if self.settings().batch.is_none() {
            let mut settings = Settings::load(&self.home)?;
            settings.fit_to_client(self.name());
            *self.settings.lock() = Arc::new(settings);
        }
        let settings = self.settings();
        self.state().connections.retain(|connection| connection.lasts());
        for entry in &settings.identity {
            self.history().memory.exempt(entry);
        }
        control::enrol(&self.home, Arc::downgrade(self) as _);
        self.bar_consoles(&control::consoles::ports(&self.home));
        let known = |is_it: &dyn Fn(&Connection) -> bool| self.state().connections.iter().find(|it| is_it(it)).cloned();
        let (number, identity, listener) = self.introduction();
        let preferred = wish.browser.as_ref().unwrap_or(&settings.browser).chromium();

        let (via, is_chosen) =
            (wish.route(&settings, self.home.install_record().exists())?, wish.via != Via::Auto || wish.slot.is_some());
        let route = match via {
            Via::Extension => {
                let choice = extension::ProfileChoice { browser: preferred, profile: wish.profile };
                let host = extension::find(&self.home, &choice).await?;
                let is_it = |it: &Connection| matches!(&it.place, Place::Profile(profile) if profile.id == host.greeting.profile.id);
                if let Some(known) = known(&is_it) {
                    return Ok(known);
                }
                extension::connect(&self.home, host, identity, listener)
            }
            Via::Attach => {
                let door = attach::find(&self.home, &settings, preferred)?;
                let is_it = |it: &Connection| matches!(&it.place, Place::Attached { user_data, .. } if *user_data == door.user_data);
                if let Some(known) = known(&is_it) {
                    return Ok(known);
                }
                attach::connect(door, settings.approval_timeout, identity, listener)
            }
            Via::Remote => {
                // One that has no tab has not been handed out yet.
                let tabs = self.tabs();
                let is_unused = |it: &Connection| tabs.iter().all(|tab| tab.connection.number != it.number);
                if let Some(known) = known(&|it| it.place.is_remote() && is_unused(it)) {
                    return Ok(known);
                }
                remote::connect(&settings, wish.browser, identity, listener)?
            }
            Via::Managed | Via::Auto => {
                if let Some(known) = known(&|it| wish.slot.is_some() && it.place.slot() == wish.slot) {
                    return Ok(known);
                }
                let choice = managed::SlotChoice { browser: wish.browser, slot: wish.slot };
                let (slot_hold, warning) = SlotHold::take(&self.home, &settings, &choice, &identity.name).await?;
                self.state().notes.extend(warning);
                slot_hold.launch(&settings, identity, listener).await?
            }
        };
        self.state().last_via = if is_chosen && settings.via == Via::Auto { via } else { Via::Auto };
        Ok(self.register(number, route))
    }

    /// Ends the connection of `tab`, or all of them. Returns their places.
    pub async fn disconnect(&self, tab: Option<&str>) -> Result<Vec<Place>> {
        // Leaving would take the pill away, and with it the person's Hand back.
        self.check_not_paused()?;
        let only = tab.map(|id| self.tab(Some(id))).transpose()?.map(|tab| tab.connection.number);
        self.state().last_via = Via::Auto;
        Ok(self.end_connections(only).await)
    }

    pub async fn close(&self) {
        self.end_own_grants();
        self.end_connections(None).await;
    }

    async fn end_connections(&self, only: Option<u32>) -> Vec<Place> {
        let ends = |connection: &Connection| only.is_none_or(|number| number == connection.number);
        let ended: Vec<_> = {
            let mut state = self.state();
            state.tabs.retain(|tab| !ends(&tab.connection));
            state.current.take_if(|tab| ends(&tab.connection));
            state.connections.extract_if(.., |connection| ends(connection)).collect()
        };
        let why =
            Code::NoSuchTab.because("The tab's connection was ended.").retry_hint("browser_navigate starts a new one.");
        let end = async |connection: &Arc<Connection>| {
            connection.link.end(&why);
            connection.slot_hold.iter().for_each(SlotHold::end);
            connection.wind_up().await;
            connection.place.clone()
        };
        join_all(ended.iter().map(end)).await
    }
}
