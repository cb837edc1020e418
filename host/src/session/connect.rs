//! A session's connections: choosing a route, and leaving it.

use std::sync::Arc;

use futures_util::future::join_all;
use pillion_cdp::{Identity, Link};
use pillion_model::{Code, Result};
use tokio::task::JoinHandle;

use super::listener::Ear;
use super::{Session, Tab};
use crate::browsers::Browser;
use crate::routes::{Place, Route, extension, managed};
use crate::settings::{BrowserChoice, Settings, Via};

/// What the agent asks of `browser_connect`.
#[derive(Debug, Default)]
pub struct Wish {
    pub via: Via,
    pub browser: Option<Browser>,
    pub profile: Option<String>,
    pub slot: Option<u32>,
}

pub struct Connection {
    pub(super) number: u32,
    pub place: Place,
    pub link: Arc<Link>,
    task: tokio::sync::Mutex<Option<JoinHandle<()>>>,
}

fn lower(via: Via) -> String {
    format!("{via:?}").to_lowercase()
}

impl Wish {
    fn route(&self, settings: &Settings, installed: bool) -> Result<Via> {
        if let Some(rule) = settings.unenforceable {
            return Err(Code::Unsupported.because(format!(
                "The setting {rule} is a rule that this version cannot enforce, so it will not connect. The user can \
                 remove it with `pillion config unset {rule}`."
            )));
        }
        let implied = match (self.via, &self.profile, self.slot) {
            (Via::Auto | Via::Extension, Some(_), None) => Via::Extension,
            (Via::Auto | Via::Managed, None, Some(_)) => Via::Managed,
            (via, None, None) => via,
            _ => {
                return Err(Code::InvalidArgument
                    .because("profile goes with via \"extension\", and slot with via \"managed\". Give one."));
            }
        };
        match (settings.via, implied) {
            (Via::Auto, Via::Auto) => Ok(if installed { Via::Extension } else { Via::Managed }),
            (Via::Auto, via) | (via, Via::Auto) => Ok(via),
            (allowed, via) if allowed == via => Ok(via),
            (allowed, _) => {
                Err(Code::Disabled
                    .because(format!("The user's settings allow only via \"{}\". Use that.", lower(allowed))))
            }
        }
    }
}

impl Session {
    /// Connects as the agent wishes, and makes a tab of that connection the current one.
    pub async fn connect(self: &Arc<Self>, wish: Wish) -> Result<Arc<Tab>> {
        let _opening = self.opening.lock().await;
        let connection = self.add_connection(wish).await?;
        match self.tabs().into_iter().rfind(|tab| Arc::ptr_eq(&tab.connection, &connection)) {
            Some(tab) => self.select(Some(&tab.id)),
            None => self.open_tab_in(&connection).await,
        }
    }

    /// The connection for a new tab: that of the current one, else the latest, else a new one.
    pub(super) async fn connection(self: &Arc<Self>) -> Result<Arc<Connection>> {
        let known = {
            let state = self.state();
            let mut candidates = state.current.iter().map(|tab| &tab.connection).chain(state.connections.iter().rev());
            candidates.find(|connection| connection.link.why_ended().is_none()).cloned()
        };
        match known {
            Some(connection) => Ok(connection),
            None => self.add_connection(Wish::default()).await,
        }
    }

    async fn add_connection(self: &Arc<Self>, wish: Wish) -> Result<Arc<Connection>> {
        self.check_not_paused()?;
        let settings = Arc::new(Settings::load(&self.home)?);
        let number = {
            let mut state = self.state();
            state.connections.retain(|connection| connection.link.why_ended().is_none());
            state.settings = settings.clone();
            state.last_connection += 1;
            state.last_connection
        };
        self.policy().exempt(&settings.identity);
        self.send_terms();
        let known = |is_it: &dyn Fn(&Place) -> bool| {
            self.state().connections.iter().find(|connection| is_it(&connection.place)).cloned()
        };
        let identity =
            Identity { key: uuid::Uuid::new_v4().to_string(), name: self.name.get().cloned().unwrap_or_default() };
        let ear = Arc::new(Ear { session: Arc::downgrade(self), connection: number });

        let Route { place, link, task } = match wish.route(&settings, self.home.install_record().exists())? {
            Via::Extension => {
                let preferred = if let BrowserChoice::Named(browser) = settings.browser { Some(browser) } else { None };
                let choice = extension::Choice { browser: wish.browser.or(preferred), profile: wish.profile };
                let host = extension::find(&self.home, &choice).await?;
                if let Some(known) =
                    known(&|place| matches!(place, Place::Profile(profile) if profile.id == host.greeting.profile.id))
                {
                    return Ok(known);
                }
                extension::connect(&self.home, host, identity, ear)
            }
            Via::Managed => {
                if let Some(known) =
                    known(&|place| matches!(place, Place::Slot { number, .. } if Some(*number) == wish.slot))
                {
                    return Ok(known);
                }
                managed::connect(
                    &self.home,
                    &settings,
                    &managed::Choice { browser: wish.browser, slot: wish.slot },
                    identity,
                    ear,
                )?
            }
            via => {
                return Err(Code::Unsupported
                    .because(format!("This version has no route \"{}\". Use extension or managed.", lower(via))));
            }
        };
        let connection = Arc::new(Connection { number, place, link, task: Some(task).into() });
        self.state().connections.push(connection.clone());
        self.send_terms();
        connection.link.ready().await?;
        Ok(connection)
    }

    /// Ends the connection of `tab`, or all of them. Returns their places.
    pub async fn disconnect(&self, tab: Option<&str>) -> Result<Vec<Place>> {
        // Leaving would take the pill away, and with it the person's Hand back.
        self.check_not_paused()?;
        let only = tab.map(|id| self.tab(Some(id))).transpose()?.map(|tab| tab.connection.number);
        Ok(self.end_connections(only).await)
    }

    pub async fn close(&self) {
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
        let why = Code::NoSuchTab.because("The tab's connection was ended. browser_navigate starts a new one.");
        let end = async |connection: &Arc<Connection>| {
            connection.link.end(&why);
            if let Some(task) = connection.task.lock().await.take() {
                _ = task.await;
            }
            connection.place.clone()
        };
        join_all(ended.iter().map(end)).await
    }
}
