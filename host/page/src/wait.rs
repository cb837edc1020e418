//! Waiting for a condition that the agent names.

use std::fmt;
use std::time::Duration;

use pillion_model::address::url_matches;
use pillion_model::target::Target;
use pillion_model::text::brief;
use pillion_model::{Code, Result};
use serde::Deserialize;
use tokio::time::Instant;

use crate::activity::Load;
use crate::engine::FrameId;
use crate::resolve::RETRY;
use crate::turn::Turn;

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

#[derive(Deserialize)]
struct TextSearch {
    found: bool,
    frames: Vec<u64>,
}

impl Turn<'_> {
    pub async fn wait(&mut self, condition: &Condition, timeout: Duration) -> Result<()> {
        self.page.engine.announce("Waiting for the page");
        let limit = Instant::now() + timeout;
        while !self.holds(condition).await? {
            if Instant::now() >= limit {
                return Err(Code::Timeout.because(format!(
                    "Waited {} ms in vain for {condition}. Read the page, or wait again with a larger timeout_ms.",
                    timeout.as_millis()
                )));
            }
            self.pause(RETRY).await?;
        }
        self.say(format!("Waited for {condition}."));
        Ok(())
    }

    async fn holds(&mut self, condition: &Condition) -> Result<bool> {
        self.waiting(async { Ok(()) }).await?;
        Ok(match condition {
            Condition::Sleep(duration) => self.pause(*duration).await.map(|()| true)?,
            _ if self.monitor().read(|activity| activity.is_navigating(&FrameId::Top)) => false,
            Condition::Text(text, shows) => {
                let answers = self
                    .ask_all("showsText", (text, &self.call.mask.secrets()), |search: &TextSearch| &search.frames)
                    .await?;
                !answers.is_empty() && answers.iter().any(|(_, search)| search.found) == *shows
            }
            Condition::Target(target, state) => {
                let (attached, visible) = match self.find(target).await {
                    Ok(found) => (found.count > 0, found.visible),
                    Err(error)
                        if error.code == Code::StaleRef
                            && matches!(state, TargetState::Hidden | TargetState::Detached) =>
                    {
                        self.lingers(target).await?.map_or((false, false), |visible| (true, visible))
                    }
                    Err(error) => return Err(error),
                };
                match state {
                    TargetState::Visible => visible,
                    TargetState::Hidden => !visible,
                    TargetState::Attached => attached,
                    TargetState::Detached => !attached,
                }
            }
            Condition::Url(pattern) => {
                let url = self.locate().await?.url;
                url_matches(
                    pattern,
                    &pillion_model::credentials::hide_from_pattern(&self.call.mask.apply(&url), pattern),
                )
            }
            Condition::Load(state) => {
                let ready = self.ask::<String>(&crate::page::Frame::top(), "readyState", crate::turn::NO_ARGS).await?;
                let load = match ready.as_deref() {
                    Some("complete") => Load::Complete,
                    Some("interactive") => Load::ContentLoaded,
                    _ => Load::Committed,
                };
                match state {
                    LoadState::DomContentLoaded => load >= Load::ContentLoaded,
                    LoadState::Load => load == Load::Complete,
                    LoadState::NetworkIdle => {
                        load == Load::Complete
                            && self.monitor().read(|now| now.traffic.is_idle(NETWORK_CALM, Instant::now()))
                    }
                }
            }
        })
    }
}
