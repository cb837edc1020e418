//! The browser that a proxy serves, and the clients in it.

use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use futures_util::FutureExt;
use parking_lot::Mutex;
use pillion_browser::routes::{extension, managed};
use pillion_browser::{Route, SlotHold};
use pillion_cdp::{Identity, Link, Listener};
use pillion_config::{Home, Settings, Usage, Via, plainly};
use pillion_model::{Code, Error, Mode, Result, brief};
use pillion_protocol::Command;
use pillion_session::control::consoles;
use pillion_session::{RecentActivity, audit};
use pillion_wire::ClientSettings;
use serde_json::json;
use tokio::time::timeout;

use super::client::{ClientListener, ClientRoute, ProxyClient};
use crate::virtual_browser::{LEAVE_QUEUE, SHOW};

const MAX_CLIENTS: usize = 100;
const POLL: Duration = Duration::from_millis(250);
pub(super) const NAME: &str = "pillion proxy";

/// Of the modes, only read-only holds for a proxy's clients.
pub(super) fn mode_of(settings: &Settings) -> &'static str {
    if settings.mode == Mode::ReadOnly { settings.mode.name() } else { "no approvals" }
}

/// A slot's browser, which lasts as long as the proxy.
struct SlotBrowser {
    slot_hold: SlotHold,
    route: tokio::sync::Mutex<Option<Route>>,
    /// That of the first launch, for all clients together.
    recent: OnceLock<Arc<RecentActivity>>,
}

pub struct Hub {
    home: Home,
    profile: Option<String>,
    slot_browser: Option<SlotBrowser>,
    clients: Mutex<Vec<Weak<ProxyClient>>>,
    /// That of all plain `/json` callers.
    shared: tokio::sync::Mutex<Option<Arc<ProxyClient>>>,
}

#[derive(Debug, Clone, Copy)]
pub struct ShowTimes {
    pub hold: Duration,
    pub patience: Duration,
}

impl Default for ShowTimes {
    fn default() -> Self {
        Self { hold: pillion_browser::stage::USUAL_HOLD, patience: Duration::from_secs(60) }
    }
}

struct NoListener;

impl Listener for NoListener {}

fn identity(name: &str) -> Identity {
    Identity { key: uuid::Uuid::new_v4().to_string(), name: name.into() }
}

impl Hub {
    pub async fn start(home: Home, slot: Option<u32>, profile: Option<String>) -> anyhow::Result<Arc<Self>> {
        let settings = Arc::new(Settings::load(&home)?);
        let (needed, other) =
            if slot.is_some() { (Via::Managed, "Leave --slot out") } else { (Via::Extension, "Give --slot") };
        if ![Via::Auto, needed].contains(&settings.via) {
            anyhow::bail!(Usage(format!(
                "The setting via does not allow this route. {other}, or run `pillion config unset via`."
            )));
        }
        let mut slot_browser = None;
        if slot.is_some() {
            let taken = SlotHold::take(&home, &settings, &managed::SlotChoice { browser: None, slot }, NAME).await;
            let (slot_hold, warning) = taken.map_err(|error| match error.code {
                Code::InvalidArgument => Usage(error.message.for_terminal()).into(),
                _ => plainly(error),
            })?;
            if !slot_hold.speaks_cdp() {
                anyhow::bail!(Usage(
                    "That slot would run Firefox, which speaks no CDP. Name another, or set browser to one of the Chromium family.".into()
                ));
            }
            for warning in &warning {
                eprintln!("Note: {}", warning.for_terminal());
            }
            slot_browser = Some(SlotBrowser { slot_hold, route: Default::default(), recent: OnceLock::new() });
        }
        Ok(Arc::new(Self { home, profile, slot_browser, clients: Mutex::default(), shared: Default::default() }))
    }

    pub fn clients(&self) -> Vec<Arc<ProxyClient>> {
        self.clients.lock().iter().filter_map(Weak::upgrade).filter(|client| client.is_live()).collect()
    }

    async fn way(&self, settings: &Settings, name: &str, listener: Arc<ClientListener>) -> Result<ClientRoute> {
        let Some(SlotBrowser { slot_hold, route, recent }) = &self.slot_browser else {
            pillion_browser::builds::check_unpinned(settings)?;
            let browser = settings.browser.chromium();
            let host =
                extension::find(&self.home, &extension::ProfileChoice { browser, profile: self.profile.clone() }).await;
            let hint = "See `pillion install`, or the proxy's --profile and --slot.";
            let host = host.map_err(|miss| Code::BrowserUnavailable.because(miss.to_string()).hint(hint))?;
            let Route { link, place, on_screen, .. } = extension::connect(&self.home, host, identity(name), listener);
            return Ok(ClientRoute { link, recent: RecentActivity::new(&place), place, on_screen });
        };
        let mut route = route.lock().await;
        if let Some(dead) = route.take_if(|route| route.link.why_ended().is_some()) {
            _ = dead.task.await;
        }
        let route = match &mut *route {
            Some(route) => route,
            none => none.insert(slot_hold.launch(settings, identity(NAME), Arc::new(NoListener)).await?),
        };
        route.link.ready().await?;
        let link = Link::new(identity(name), None, listener);
        let recent = recent.get_or_init(|| RecentActivity::new(&route.place)).clone();
        if !route.link.admit(link.clone()) {
            return Err(Code::BrowserUnavailable.because("The slot's browser has exited.").retry_hint("Try again."));
        }
        Ok(ClientRoute { link, recent, place: route.place.clone(), on_screen: route.on_screen })
    }

    /// A new client, under the settings as they are now. With `owes_page`, its first look for pages opens one.
    pub async fn join(&self, name: &str, owes_page: bool) -> Result<Arc<ProxyClient>> {
        let mut settings = Settings::load(&self.home)?;
        settings.rules.consoles = consoles::ports(&self.home);
        let settings = Arc::new(settings);
        if let Some(stopped) = self.clients().iter().find(|client| client.lease().is_stopped()) {
            return Err(Code::Stopped.because(format!(
                "The user has stopped {}, so the proxy takes no new client until they press Allow again, or restart it.",
                brief(&stopped.name)
            )));
        }
        let client = ProxyClient::new(name.into(), &self.home, &settings, owes_page);
        {
            let mut registry = self.clients.lock();
            registry.retain(|client| client.strong_count() > 0);
            if registry.len() >= MAX_CLIENTS {
                return Err(Code::TooLarge
                    .because(format!("The proxy has {MAX_CLIENTS} clients already."))
                    .hint("End one."));
            }
            registry.push(Arc::downgrade(&client));
        }
        let way = self.way(&settings, name, Arc::new(ClientListener(Arc::downgrade(&client)))).await?;
        way.link.set_terms(ClientSettings {
            rules: settings.rules.clone(),
            mode: mode_of(&settings).into(),
            unattended: settings.unattended,
            raw: true,
            closes_connections: !settings.reuse_connections,
            holds_writes: settings.mode == Mode::ReadOnly,
        });
        client.join(way).await?;
        client.record(audit::LoggedAction {
            tool: "proxy_connect",
            mode: "raw",
            reason: None,
            decision: None,
            intent: None,
            ending: audit::ActionResult::of(None, None),
        });
        Ok(client)
    }

    pub async fn shared(&self) -> Result<Arc<ProxyClient>> {
        let mut shared = self.shared.lock().await;
        match shared.clone().filter(|client| client.is_live()) {
            Some(client) => Ok(client),
            None => Ok(shared.insert(self.join("CDP pages", false).await?).clone()),
        }
    }

    /// Opens a URL as a client of its own, and leaves that tab to the person once it is in front.
    pub async fn show_url(&self, url: &str, showing: ShowTimes) -> Result<()> {
        let client = self.join("pillion show", false).await?;
        client.show(&client.open_page(url).await?, showing, true).await
    }

    /// Resolves once the user has taken the slot back.
    pub async fn until_released(&self) -> anyhow::Error {
        while self.slot_browser.as_ref().is_none_or(|slot_browser| slot_browser.slot_hold.lasts()) {
            tokio::time::sleep(if self.slot_browser.is_some() { POLL } else { Duration::MAX }).await;
        }
        anyhow::anyhow!("The slot was released, or its browser could not be started.")
    }

    pub async fn close(&self) {
        for client in self.clients().iter() {
            client.end_now();
        }
        let Some(SlotBrowser { slot_hold, route, .. }) = &self.slot_browser else { return };
        slot_hold.end();
        if let Some(route) = route.lock().await.take() {
            route.link.end(&Code::NoSuchTab.because("The proxy has ended."));
            _ = route.task.await;
        }
    }
}

impl ProxyClient {
    /// Returns the new tab's target id. A tab whose page does not load is closed again.
    pub async fn open_page(self: &Arc<Self>, url: &str) -> Result<String> {
        let opened = self.run(Command::TargetCreateTarget, json!({ "url": url })).await?;
        let target = opened["targetId"].as_str().unwrap_or_default().to_owned();
        let Some(why) = opened["errorText"].as_str() else { return Ok(target) };
        self.run_on(Command::TargetCloseTarget, &target).await?;
        Err(pillion_page::navigation_failed(why))
    }

    /// Waits for the stage. With `keep`, the tab is then the person's.
    pub async fn show(self: &Arc<Self>, target: &str, times: ShowTimes, keep: bool) -> Result<()> {
        // Whoever no longer waits gives up their place. One who was refused had none, and must not take another's.
        let place = scopeguard::guard((), |()| _ = self.run_on(LEAVE_QUEUE, target).now_or_never());
        let busy = |_| -> Error {
            Code::Timeout
                .because("Another tab holds the stage, or the user is driving one. Nothing was shown.")
                .retry_hint("Try again later.")
        };
        let params = json!({ "targetId": target, "holdMs": times.hold.as_millis(), "keep": keep });
        let answer = timeout(times.patience, self.run(SHOW, params)).await.map_err(busy)?;
        scopeguard::ScopeGuard::into_inner(place);
        answer?;
        pillion_browser::stage::leave_in_front();
        Ok(())
    }
}
