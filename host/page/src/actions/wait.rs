//! Waiting for a condition that the agent names.

use std::fmt;
use std::time::Duration;

use pillion_model::{Code, Result, Target, brief};
use pillion_wire::url_matches;
use tokio::time::Instant;

use crate::read::frames::{FrameAnswers, Unread};
use crate::read::resolve::RETRY;
use crate::{Frame, FrameId, Turn, collector};

const NETWORK_CALM: Duration = Duration::from_millis(500);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TargetState {
    Visible,
    Hidden,
    Attached,
    Detached,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum LoadState {
    Load,
    DomContentLoaded,
    NetworkIdle,
}

#[derive(Debug, Clone)]
pub enum Condition {
    /// The text shows, or with `false`, no longer shows.
    Text(String, bool),
    Target(Target, TargetState),
    Url(String),
    Load(LoadState),
    Sleep(Duration),
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text, true) => write!(f, "the text {} to show", brief(text)),
            Self::Text(text, false) => write!(f, "the text {} to go", brief(text)),
            Self::Target(target, state) => write!(f, "{target} to be {}", format!("{state:?}").to_lowercase()),
            Self::Url(pattern) => write!(f, "the URL to match {}", brief(pattern)),
            Self::Load(state) => write!(f, "the state {}", format!("{state:?}").to_lowercase()),
            Self::Sleep(duration) => write!(f, "{} ms", duration.as_millis()),
        }
    }
}

/// How a condition stands at one moment.
struct Fulfilment {
    /// In the part of the page that was read.
    holds: bool,
    /// The frames that could make that otherwise.
    unread: Unread,
}

impl Fulfilment {
    /// For a search that was meant to find something, or with `wanted` false to find nothing. What has been found is
    /// there whatever other frames hold.
    fn of_search(found: bool, wanted: bool, unread: Unread) -> Self {
        Self { holds: found == wanted, unread: if found { Unread::default() } else { unread } }
    }
}

impl Turn<'_> {
    pub async fn wait(&mut self, condition: &Condition, timeout: Duration) -> Result<()> {
        self.page.engine.announce("Waiting for the page");
        let limit = Instant::now() + timeout;
        loop {
            let Fulfilment { holds, unread } = self.check_condition(condition).await?;
            if holds && !unread.has_missed() {
                self.say(format!("Waited for {condition}."));
                if !unread.is_empty() {
                    self.say(format!("{unread}, so that holds only for the rest."));
                }
                return Ok(());
            }
            if Instant::now() >= limit {
                let gap = match (unread.is_empty(), holds) {
                    (true, _) => String::new(),
                    (false, true) => format!(" {unread}, so it may still be there. It is not in the rest."),
                    (false, false) => format!(" {unread}, so it may be there."),
                };
                return Err(Code::Timeout
                    .because(format!("Waited {} ms in vain for {condition}.{gap}", timeout.as_millis()))
                    .retry_hint("Read the page, or wait again with a larger timeout_ms."));
            }
            self.pause(RETRY).await?;
        }
    }

    /// Whether a condition holds just now. It does not if the page cannot tell.
    pub async fn holds(&mut self, condition: &Condition) -> bool {
        self.check_condition(condition).await.is_ok_and(|check| check.holds)
    }

    async fn check_text(&self, text: &str, shows: bool) -> Result<Fulfilment> {
        let FrameAnswers { answers, unread } =
            self.ask_all(collector::shows_text(text, &self.call.mask.secrets())).await?;
        let check = Fulfilment::of_search(answers.iter().any(|(_, search)| search.found), shows, unread);
        Ok(Fulfilment { holds: check.holds && !answers.is_empty(), ..check })
    }

    async fn check_target(&mut self, target: &Target, state: TargetState) -> Result<Fulfilment> {
        let wanted = matches!(state, TargetState::Visible | TargetState::Attached);
        let is_forgotten = matches!(target, Target::Ref(number) if self.page.refs.was_crowded_out(*number));
        let (attached, visible, unread) = match self.find(target).await {
            Ok(found) => (found.count > 0, found.visible, found.unread),
            Err(error) if error.code == Code::StaleRef && !wanted && !is_forgotten => {
                let visible = self.lingers(target).await?;
                (visible.is_some(), visible == Some(true), Unread::default())
            }
            Err(error) => return Err(error),
        };
        let found = if matches!(state, TargetState::Visible | TargetState::Hidden) { visible } else { attached };
        Ok(Fulfilment::of_search(found, wanted, unread))
    }

    async fn check_condition(&mut self, condition: &Condition) -> Result<Fulfilment> {
        self.check_ready().await?;
        let holds = match condition {
            Condition::Sleep(duration) => self.pause(*duration).await.map(|()| true)?,
            _ if self.monitor().read(|activity| activity.is_navigating(&FrameId::Top)) => false,
            Condition::Text(text, shows) => return self.check_text(text, *shows).await,
            Condition::Target(target, state) => return self.check_target(target, *state).await,
            Condition::Url(pattern) => {
                let url = self.locate().await?.url;
                url_matches(
                    pattern,
                    &pillion_model::credentials::hide_from_pattern(&self.call.mask.apply(&url), pattern),
                )
            }
            Condition::Load(state) => {
                let ready = self.ask(&Frame::top(), collector::ready_state()).await?.unwrap_or_default();
                let is_idle = || self.monitor().read(|now| now.traffic.is_idle(NETWORK_CALM, Instant::now()));
                match state {
                    LoadState::DomContentLoaded => ready == "interactive" || ready == "complete",
                    LoadState::Load => ready == "complete",
                    LoadState::NetworkIdle => ready == "complete" && is_idle(),
                }
            }
        };
        Ok(Fulfilment { holds, unread: Unread::default() })
    }
}
