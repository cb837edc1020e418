//! The route to a browser that we launch in a slot.

use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use pillion_cdp::{BrowserKind, Identity, Link, Listener, Pipe, direct};
use pillion_config::{BrowserChoice, Display, FirefoxKind, Home, Os, Settings};
use pillion_model::{Code, Error, Message, Modifier, Result};

use super::{Place, Route};
use crate::launch::{self, firefox};
use crate::slots::profile::{RunProfile, honours_persistent};
use crate::slots::{Pick, Slot, SlotEvent};
use crate::{Pin, Process, Screen, Xvfb, unavailable};

/// Twenty browsers that start at once on a small machine take this long.
const START_PATIENCE: Duration = Duration::from_secs(40);

#[derive(Debug, Default)]
pub struct SlotChoice {
    pub browser: Option<BrowserChoice>,
    pub slot: Option<u32>,
}

/// What outlives a crash of the browser.
struct PreparedSlot {
    screen: Screen,
    pin: Pin,
    /// Deleted on drop if it is not persistent, before the lock is released.
    profile: RunProfile,
    slot: Slot,
}

impl Drop for PreparedSlot {
    fn drop(&mut self) {
        self.slot.record_release();
    }
}

#[derive(Default)]
struct Held {
    prepared: Option<Arc<PreparedSlot>>,
    page: Option<String>,
    released: bool,
}

/// A client's hold on a slot. It lasts until it is dropped, or the user asks for the slot back.
#[derive(Clone, Default)]
pub struct SlotHold(Arc<Mutex<Held>>);

fn released(number: u32) -> Error {
    unavailable(format!("The user has released slot {number}, and your tabs there are gone."))
        .hint("Tell them, before browser_navigate takes a slot again.")
        .caused_by("a person had released the slot")
}

pub fn screen_for(settings: &Settings, firefox: Option<FirefoxKind>) -> Result<Screen> {
    match (firefox, Os::HERE, settings.display) {
        (Some(_), Os::Windows, _) => Err(Code::Unsupported
            .because("On Windows pillion cannot make sure that a Firefox ends with it, so it starts none.")
            .hint("Use another browser, or via \"remote\".")),
        (Some(FirefoxKind::Camoufox), Os::Linux, Display::Auto) => Ok(Screen::Virtual),
        _ => Screen::of(settings.display),
    }
}

/// Chromium has its pipe at once. Firefox must be waited for.
fn start(
    PreparedSlot { screen, profile, .. }: &PreparedSlot,
    settings: &Settings,
    xvfb: Option<&Xvfb>,
) -> Result<(Process, Option<Pipe>)> {
    let headless = *screen == Screen::Headless;
    if profile.firefox().is_some() {
        let mut command = firefox::launch::command(&profile.executable, &profile.path, settings, headless)?;
        if let Some(xvfb) = &xvfb {
            xvfb.show(&mut command);
        }
        return Ok((firefox::launch::start(command)?, None));
    }
    let theirs = &settings.browser_args;
    let extra = if headless { launch::lean(theirs, settings.batch.is_some()) } else { theirs.clone() };
    let mut command = launch::command(&profile.executable, &profile.path, &profile.key_store, headless, &extra);
    command.args(launch::protocol_flags(settings));
    if let Some(xvfb) = &xvfb {
        xvfb.show(command.arg("--ozone-platform=x11"));
    }
    // The window with which a browser starts takes the focus. One that is opened for a background tab does not.
    command.arg(if *screen == Screen::Headed { "--no-startup-window" } else { "about:blank" });
    launch::start(command).map(|(process, pipe)| (process, Some(pipe)))
}

impl SlotHold {
    /// Returns what the agent should know about the slots and the profile, too.
    pub async fn take(
        home: &Home,
        settings: &Arc<Settings>,
        choice: &SlotChoice,
        client: &str,
    ) -> Result<(Self, Vec<Message>)> {
        let pin = Pin::of(home, settings, choice.browser.as_ref()).await?;
        Screen::of(settings.display)?;
        let firefox = if pin.choice == BrowserChoice::Any { None } else { Some(pin.choice.firefox().is_some()) };
        let pick = choice.slot.map_or(Pick::First { persistent: honours_persistent(settings), firefox }, Pick::Number);
        let slot = Slot::take(home, settings.slots, pick, client)?;
        let (home, settings) = (home.clone(), settings.clone());
        let prepare = move || -> Result<_> {
            let profile = RunProfile::prepare(&home, &settings, &pin.choice, &slot)?;
            Ok(PreparedSlot { screen: screen_for(&settings, profile.firefox())?, pin, profile, slot })
        };
        let failed = |_| unavailable("The slot could not be prepared.").retry_hint("Try again.");
        let mut prepared = tokio::task::spawn_blocking(prepare).await.map_err(failed)??;
        let (mut warnings, slot_hold) = (std::mem::take(&mut prepared.slot.passed_over), Self::default());
        warnings.extend(prepared.profile.warning.take());
        let prepared = Arc::new(prepared);
        tokio::spawn(watch_for_release(Arc::downgrade(&prepared), Arc::downgrade(&slot_hold.0)));
        slot_hold.0.lock().prepared = Some(prepared);
        Ok((slot_hold, warnings))
    }

    pub fn speaks_cdp(&self) -> bool {
        self.0.lock().prepared.as_ref().is_none_or(|prepared| prepared.profile.firefox().is_none())
    }

    /// The executable, and the id of the build that it was found to be.
    pub fn browser(&self) -> Option<(std::path::PathBuf, Option<String>)> {
        self.0.lock().prepared.as_ref().map(|prepared| (prepared.profile.executable.clone(), prepared.pin.id()))
    }

    pub fn lasts(&self) -> bool {
        self.0.lock().prepared.is_some()
    }

    /// The slot is free as soon as its browser has gone.
    pub fn end(&self) {
        self.0.lock().prepared = None;
    }

    fn release(&self) {
        let mut held = self.0.lock();
        held.released |= held.prepared.take().is_some();
    }

    pub fn was_released(&self) -> bool {
        self.0.lock().released
    }

    pub fn note_page(&self, url: String) {
        let mut held = self.0.lock();
        if held.page.replace(url.clone()).is_none_or(|earlier| earlier != url)
            && let Some(prepared) = &held.prepared
        {
            _ = prepared.slot.note_page(Some(url.clone()));
        }
    }

    pub fn take_page(&self) -> Option<String> {
        self.0.lock().page.take()
    }

    /// Starts the slot's browser, for the first time or again.
    pub async fn launch(&self, settings: &Settings, identity: Identity, listener: Arc<dyn Listener>) -> Result<Route> {
        let gone = || unavailable("The slot has been released.").retry_hint("Try again.");
        let prepared = self.0.lock().prepared.clone().ok_or_else(gone)?;
        let PreparedSlot { screen, pin, profile, slot } = &*prepared;
        pin.verify_again().await?;
        profile.make_ready(settings, true).await?;
        let xvfb = if *screen == Screen::Virtual { Some(Xvfb::start().await?) } else { None };
        let (mut process, pipe) = start(&prepared, settings, xvfb.as_ref())?;

        let (headed, is_chromium) = (*screen == Screen::Headed, pipe.is_some());
        let on_screen = if headed && is_chromium { process.id() } else { None };
        let link = Link::new(identity, (headed && is_chromium).then_some(Modifier::PRIMARY), listener);
        let (number, served, slot_hold) = (slot.folder.number, link.clone(), self.clone());
        let place = Place::Slot { number, screen: *screen, logins: profile.logins };
        let venue = if headed { BrowserKind::Watched } else { BrowserKind::Unwatched(profile.downloads()) };
        let task = tokio::spawn(async move {
            let stalled = async {
                if tokio::time::timeout(START_PATIENCE, served.ready()).await.is_ok() {
                    std::future::pending::<()>().await;
                }
            };
            let serving = async {
                let connecting = async {
                    match pipe {
                        None => firefox::launch::connect(&mut process, &prepared.profile.path).await,
                        pipe => pipe,
                    }
                };
                let pipe = tokio::select! { biased; pipe = connecting => pipe, () = served.ended() => None };
                if let Some(pipe) = pipe {
                    direct::run(pipe, served.clone(), venue).await;
                }
            };
            tokio::select! {
                () = serving => {}
                () = stalled => {}
                () = prepared.slot.folder.asked_back(|| true) => {
                    slot_hold.release();
                    served.end(&released(number));
                }
            }
            if served.was_welcomed() {
                if served.why_ended().is_none() {
                    prepared.slot.record(SlotEvent::Crash { kind: "browser" });
                }
                let exited = unavailable(format!("The browser of slot {number} has exited, and its pages are lost."));
                served.end(&exited.retry_hint("browser_navigate starts it again.").caused_by("the browser had exited"));
            } else {
                slot_hold.end();
            }
            let last_words = process.finish(served.was_welcomed()).await;
            let (family, setting) =
                if is_chromium { ("Chromium", "browser_args") } else { ("Firefox", "firefox_prefs") };
            if let Some(xvfb) = xvfb {
                xvfb.finish().await;
            }
            let program = prepared.profile.executable.display();
            let failed = unavailable(format!("{program} did not start as a {family}-family browser{last_words}."))
                .user_should(format!("check the settings browser and {setting}."));
            drop(prepared);
            served.end(&failed);
        });
        Ok(Route { place, link, task, slot_hold: Some(self.clone()), on_screen })
    }
}

/// Gives a slot back on request also while it has no browser.
async fn watch_for_release(prepared: Weak<PreparedSlot>, held: Weak<Mutex<Held>>) {
    let Some(folder) = prepared.upgrade().map(|prepared| prepared.slot.folder.clone()) else { return };
    folder.asked_back(|| prepared.strong_count() > 0).await;
    if let Some(held) = held.upgrade() {
        SlotHold(held).release();
    }
}
