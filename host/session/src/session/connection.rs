//! One of a session's connections to a browser.

use std::sync::Arc;
use std::time::Duration;

use pillion_browser::{Place, Route, SlotHold};
use pillion_cdp::Link;
use pillion_model::{Code, Result};
use tokio::task::JoinHandle;

use crate::RecentActivity;

const CALL_PATIENCE: Duration = Duration::from_secs(35);

pub struct Connection {
    pub(super) number: u32,
    pub place: Place,
    pub link: Arc<Link>,
    pub recent: Arc<RecentActivity>,
    pub slot_hold: Option<SlotHold>,
    pub(super) on_screen: Option<u32>,
    task: tokio::sync::Mutex<Option<JoinHandle<()>>>,
}

impl Connection {
    pub(super) fn new(number: u32, Route { place, link, task, slot_hold, on_screen }: Route) -> Self {
        Self { number, recent: RecentActivity::new(&place), place, link, slot_hold, on_screen, task: Some(task).into() }
    }

    /// Whether its browser has died, and can be started again in the same slot.
    pub(super) fn has_crashed(&self) -> bool {
        self.link.why_ended().is_some() && self.slot_hold.as_ref().is_some_and(SlotHold::lasts)
    }

    /// Whether its browser runs, or can be started again.
    pub(super) fn lasts(&self) -> bool {
        self.link.why_ended().is_none() || self.has_crashed()
    }

    /// Waits until its browser is left or closed.
    pub(super) async fn wind_up(&self) {
        let mut task = self.task.lock().await;
        if let Some(running) = task.as_mut() {
            _ = running.await;
            *task = None;
        }
    }

    /// A person or a queue may take longer than a call. The connection then stays, for the next call to wait on.
    pub(super) async fn ready(&self) -> Result<()> {
        let wait = match self.place {
            Place::Attached { .. } => {
                "The browser is still asking the user whether to allow remote debugging. Ask them to press Allow"
            }
            Place::Remote(_) => "The remote server has not given us a browser yet, and may have none free. Wait",
            Place::Profile(_) | Place::Slot { .. } => return self.link.ready().await,
        };
        let late = |_| Code::Timeout.because(format!("{wait}, then make this call again."));
        tokio::time::timeout(CALL_PATIENCE, self.link.ready()).await.map_err(late)?
    }
}
