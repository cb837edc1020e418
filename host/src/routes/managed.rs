//! The route to a browser that we launch in a slot.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use pillion_cdp::direct::{self, Venue};
use pillion_cdp::{Identity, Link, Listener};
use pillion_model::keys::Modifier;
use pillion_model::{Code, Error, Result};

use super::{Place, Route};
use crate::browsers::Browser;
use crate::home::Home;
use crate::settings::{BrowserChoice, Settings};
use crate::slots::display::{Screen, Xvfb};
use crate::slots::profile::Profile;
use crate::slots::{Pick, Slot, launch};

/// Twenty browsers that start at once on a small machine take this long.
const START_PATIENCE: Duration = Duration::from_secs(40);

#[derive(Debug, Default)]
pub struct Choice {
    pub browser: Option<Browser>,
    pub slot: Option<u32>,
}

/// What outlives a crash of the browser.
struct Berth {
    screen: Screen,
    /// Deleted on drop if it is not persistent, before the lock is released.
    profile: Profile,
    slot: Slot,
}

#[derive(Default)]
struct Held {
    berth: Option<Arc<Berth>>,
    page: Option<String>,
    released: bool,
}

/// A client's hold on a slot. It lasts until it is dropped, or the user asks for the slot back.
#[derive(Clone, Default)]
pub struct Tenancy(Arc<Mutex<Held>>);

fn released(number: u32) -> Error {
    Code::BrowserUnavailable.because(format!(
        "The user has released slot {number}, and your tabs there are gone. Tell them, before browser_navigate takes a \
         slot again."
    ))
}

impl Tenancy {
    /// Returns what the agent should know about the profile, too.
    pub async fn take(
        home: &Home,
        settings: &Arc<Settings>,
        choice: &Choice,
        client: &str,
    ) -> Result<(Self, Option<String>)> {
        let browser = choice.browser.map_or_else(|| settings.browser.clone(), BrowserChoice::Named);
        let screen = Screen::of(settings.display)?;
        let slot = Slot::take(home, settings.slots, choice.slot.map_or(settings.first_slot(), Pick::Number), client)?;
        let (home, settings) = (home.clone(), settings.clone());
        let prepare = move || Ok(Berth { screen, profile: Profile::prepare(&home, &settings, &browser, &slot)?, slot });
        let mut berth: Berth = tokio::task::spawn_blocking(prepare)
            .await
            .unwrap_or_else(|_| Err(Code::BrowserUnavailable.because("The slot could not be prepared. Try again.")))?;
        let (warning, tenancy) = (berth.profile.warning.take(), Self::default());
        let berth = Arc::new(berth);
        tokio::spawn(watch_for_release(Arc::downgrade(&berth), Arc::downgrade(&tenancy.0)));
        tenancy.held().berth = Some(berth);
        Ok((tenancy, warning))
    }

    fn held(&self) -> MutexGuard<'_, Held> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn lasts(&self) -> bool {
        self.held().berth.is_some()
    }

    /// The slot is free as soon as its browser has gone.
    pub fn end(&self) {
        self.held().berth = None;
    }

    fn release(&self) {
        let mut held = self.held();
        held.released |= held.berth.take().is_some();
    }

    pub fn was_released(&self) -> bool {
        self.held().released
    }

    pub fn note_page(&self, url: String) {
        let mut held = self.held();
        if held.page.replace(url.clone()).is_none_or(|earlier| earlier != url) {
            held.berth.iter().for_each(|berth| _ = berth.slot.note_page(Some(url.clone())));
        }
    }

    pub fn take_page(&self) -> Option<String> {
        self.held().page.take()
    }

    /// Starts the slot's browser, for the first time or again.
    pub async fn launch(&self, settings: &Settings, identity: Identity, listener: Arc<dyn Listener>) -> Result<Route> {
        let gone = || Code::BrowserUnavailable.because("The slot has been released. Try again.");
        let berth = self.held().berth.clone().ok_or_else(gone)?;
        let Berth { screen, profile, slot } = &*berth;
        profile.make_ready().await?;
        let xvfb = if *screen == Screen::Virtual { Some(Xvfb::start().await?) } else { None };
        let (headed, headless) = (*screen == Screen::Headed, *screen == Screen::Headless);
        let extra = if headless && settings.batch.is_some() {
            launch::lean(&settings.browser_args)
        } else {
            settings.browser_args.clone()
        };
        let mut command = launch::command(&profile.executable, &profile.path, &profile.key_store, headless, &extra);
        xvfb.iter().for_each(|xvfb| xvfb.show(&mut command));
        // The window with which a browser starts takes the focus. One that is opened for a background tab does not.
        command.arg(if headed { "--no-startup-window" } else { "about:blank" });
        let (process, pipe) = launch::start(command)?;

        let on_screen = process.id().filter(|_| headed);
        let link = Link::new(identity, headed.then_some(Modifier::PRIMARY), listener);
        let (number, served, tenancy) = (slot.folder.number, link.clone(), self.clone());
        let place = Place::Slot { number, screen: *screen, logins: profile.logins };
        let venue = if headed { Venue::Watched } else { Venue::Unwatched(profile.downloads()) };
        let task = tokio::spawn(async move {
            let stalled = async {
                if tokio::time::timeout(START_PATIENCE, served.ready()).await.is_ok() {
                    std::future::pending::<()>().await;
                }
            };
            tokio::select! {
                () = direct::run(pipe, served.clone(), venue) => {}
                () = stalled => {}
                () = berth.slot.folder.asked_back(|| true) => {
                    tenancy.release();
                    served.end(&released(number));
                }
            }
            if served.was_welcomed() {
                served.end(&Code::BrowserUnavailable.because(format!(
                    "The browser of slot {number} has exited, and its pages are lost. browser_navigate starts it again."
                )));
            } else {
                tenancy.end();
            }
            let last_words = process.finish().await;
            if let Some(xvfb) = xvfb {
                xvfb.finish().await;
            }
            let failed = Code::BrowserUnavailable.because(format!(
                "{} did not start as a Chromium-family browser{last_words}. The user should check the settings browser and \
                 browser_args.",
                berth.profile.executable.display()
            ));
            drop(berth);
            served.end(&failed);
        });
        Ok(Route { place, link, task, tenancy: Some(self.clone()), on_screen })
    }
}

/// Gives a slot back on request also while it has no browser.
async fn watch_for_release(berth: std::sync::Weak<Berth>, held: std::sync::Weak<Mutex<Held>>) {
    let Some(folder) = berth.upgrade().map(|berth| berth.slot.folder.clone()) else { return };
    folder.asked_back(|| berth.strong_count() > 0).await;
    held.upgrade().into_iter().for_each(|held| Tenancy(held).release());
}
