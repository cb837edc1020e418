//! The route to a browser that we launch in a slot.

use std::sync::Arc;
use std::time::Duration;

use pillion_cdp::{Identity, Link, Listener, direct};
use pillion_model::keys::Modifier;
use pillion_model::{Code, Result};

use super::{Place, Route};
use crate::browsers::Browser;
use crate::home::Home;
use crate::settings::{BrowserChoice, Settings};
use crate::slots::{Slot, launch};

const START_PATIENCE: Duration = Duration::from_secs(30);

#[derive(Debug, Default)]
pub struct Choice {
    pub browser: Option<Browser>,
    pub slot: Option<u32>,
}

pub fn connect(
    home: &Home,
    settings: &Settings,
    choice: &Choice,
    identity: Identity,
    listener: Arc<dyn Listener>,
) -> Result<Route> {
    let executable =
        launch::executable(&choice.browser.map_or_else(|| settings.browser.clone(), BrowserChoice::Named))?;
    let headed = launch::is_headed(settings.display)?;
    let slot = Slot::take(home, settings.slots, choice.slot, &identity.name)?;
    let (process, pipe) = launch::start(launch::command(&executable, slot.profile(), headed, &settings.browser_args))?;

    let (link, number) = (Link::new(identity, headed.then_some(Modifier::PRIMARY), listener), slot.number);
    let served = link.clone();
    let task = tokio::spawn(async move {
        let scratch = slot.profile().join("Downloads");
        let run = direct::run(pipe, served.clone(), headed, &scratch);
        let stalled = async {
            if tokio::time::timeout(START_PATIENCE, served.ready()).await.is_ok() {
                std::future::pending::<()>().await;
            }
        };
        tokio::select! { () = run => {}, () = stalled => {} }
        let started = served.was_welcomed();
        let lost = Code::BrowserUnavailable.because(format!(
            "The browser of slot {number} has exited, and its tabs are lost. browser_navigate starts a new one."
        ));
        if started {
            served.end(&lost);
        }
        let last_words = process.finish().await;
        drop(slot);
        served.end(&Code::BrowserUnavailable.because(format!(
            "{} did not start as a Chromium-family browser{last_words}. The user should check the settings browser and browser_args.",
            executable.display()
        )));
    });
    Ok(Route { place: Place::Slot { number, headed }, link, task })
}
