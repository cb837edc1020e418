//! Calls that name no tab run in the order in which they came, since each means the tab and the page that those before
//! it have left current.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use pillion_config::ToolName;
use pillion_model::{Code, Result};
use tokio::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::{Action, ParsedCall, SessionCommand, Work};

/// Calls that were sent together arrive within this time of each other.
const TOGETHER: Duration = Duration::from_millis(25);

#[derive(Default)]
pub struct CallOrder {
    /// Tokio's lock serves those who wait in their order. Calls that open a tab share it, so their pages load side by side.
    lock: RwLock<()>,
    /// Shared by the calls that have come and may yet change something. A list of tabs waits for these alone, and so
    /// not for a `browser_wait`.
    unfinished: RwLock<()>,
    /// How many calls have come.
    arrived: AtomicU64,
    /// The calls up to this number were sent before the agent could know that a page had failed to open.
    misled: AtomicU64,
}

/// A call's place in the order. The calls behind it wait until this is dropped.
pub(super) struct PlaceInOrder<'a> {
    order: &'a CallOrder,
    changes_page: bool,
    _unfinished: Option<RwLockReadGuard<'a, ()>>,
    _shared: Option<RwLockReadGuard<'a, ()>>,
    _alone: Option<RwLockWriteGuard<'a, ()>>,
}

impl Work {
    pub(super) fn actions(&self) -> &[Action] {
        match self {
            Self::Act(action) => std::slice::from_ref(action),
            Self::Steps(actions, _) => actions,
            _ => &[],
        }
    }

    fn opens_tab(&self) -> bool {
        matches!(
            self,
            Self::Session(SessionCommand::NewTab(_) | SessionCommand::ShowTab(Some(_)) | SessionCommand::Connect(..))
        )
    }

    fn changes_current_tab(&self) -> bool {
        self.opens_tab() || matches!(self, Self::Session(SessionCommand::SelectTab))
    }

    /// Whether it would do harm on another page than the one that it was meant for.
    fn relies_on_page(&self) -> bool {
        let mut before_any_url = self.actions().iter().take_while(|action| !action.opens_url());
        before_any_url.any(Action::gives_input) || matches!(self, Self::Session(SessionCommand::CloseTab))
    }
}

impl CallOrder {
    fn place(&self, changes_page: bool) -> PlaceInOrder<'_> {
        PlaceInOrder { order: self, changes_page, _unfinished: None, _shared: None, _alone: None }
    }

    /// Waits until the calls before this one have ended, or until `limit`. A call that names its tab has no place.
    pub(super) async fn enter(&self, command: &ParsedCall, limit: Instant) -> Result<Option<PlaceInOrder<'_>>> {
        let work = &command.work;
        if (command.tab.is_some() || command.slot.is_some()) && !work.changes_current_tab() {
            return Ok(None);
        }
        let number = self.arrived.fetch_add(1, Ordering::Relaxed) + 1;
        let navigates = work.actions().iter().any(|action| matches!(action, Action::Navigate(_)));
        let mut place = self.place(navigates || work.changes_current_tab());
        let waiting = async {
            if matches!(
                work,
                Work::Session(
                    SessionCommand::ListTabs | SessionCommand::ListDownloads(_) | SessionCommand::ExportFlow(_)
                )
            ) {
                return drop(self.unfinished.write().await);
            }
            let unfinished = self.unfinished.read().await;
            if work.opens_tab() {
                place._shared = Some(self.lock.read().await);
            } else {
                place._alone = Some(self.lock.write().await);
            }
            if !matches!(work, Work::Act(Action::Wait(..))) {
                place._unfinished = Some(unfinished);
            }
        };
        if timeout_at(limit, waiting).await.is_err() {
            place.leave(false).await;
            return Err(Code::Timeout
                .because("An earlier call is still running. Nothing was done.")
                .retry_hint("Try again."));
        }
        if work.relies_on_page() && number <= self.misled.load(Ordering::Relaxed) {
            return Err(Code::NavigationFailed
                .because(
                    "Nothing was done, since a call that was sent before this one, and was to open its tab or page, \
                     has failed.",
                )
                .hint("Read that call's error, and send this one again if it is still right."));
        }
        // The person may take minutes, and the agent can use its other tabs meanwhile.
        let waits_for_person = matches!(work, Work::Session(SessionCommand::WaitForUser | SessionCommand::Handoff(_)));
        Ok((!waits_for_person).then_some(place))
    }

    /// For a call of this tool that was refused for its arguments, and so has had no place.
    pub async fn note_refusal(&self, tool: &str) {
        if [ToolName::Navigate, ToolName::Tabs, ToolName::Connect].map(ToolName::name).contains(&tool) {
            let _alone = timeout(TOGETHER, self.lock.write()).await.ok();
            PlaceInOrder { _alone, ..self.place(true) }.leave(false).await;
        }
    }
}

impl PlaceInOrder<'_> {
    pub async fn leave(self, succeeded: bool) {
        let CallOrder { arrived, misled, .. } = self.order;
        if self.changes_page && !succeeded {
            sleep(TOGETHER).await;
            misled.store(arrived.load(Ordering::Relaxed), Ordering::Relaxed);
        } else if self.changes_page && self._alone.is_some() {
            misled.store(0, Ordering::Relaxed);
        }
    }
}
