//! What a server remembers of a seat for the console.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use pillion_page::Picture;
use serde::Serialize;

use super::messages::LastAction;
use crate::audit::{self, Action};
use crate::routes::Place;

const MAX_SHOTS: usize = 8;

/// How the logs name a seat.
#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Mark {
    Slot(u32),
    Agent(String),
}

#[derive(Debug, Clone, Serialize)]
pub struct Shot {
    pub id: u32,
    pub time: String,
    /// `demand`, `failure`, `approval` or `handoff`.
    pub reason: &'static str,
}

pub struct Ledger {
    pub id: String,
    pub mark: Mark,
    /// Controls take turns here, so that none undoes another half-way.
    pub(super) turn: tokio::sync::Mutex<()>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    revision: u64,
    last_action: Option<LastAction>,
    /// In memory alone, since a picture may show anything.
    shots: VecDeque<(Shot, Picture)>,
}

impl Ledger {
    pub fn new(place: &Place) -> Arc<Self> {
        let id = uuid::Uuid::new_v4().simple().to_string()[..12].to_owned();
        let mark = place.slot().map_or_else(|| Mark::Agent(id.clone()), Mark::Slot);
        Arc::new(Self { id, mark, turn: Default::default(), state: Mutex::default() })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// An entry is going into the logs.
    pub fn note(&self, action: Option<&Action>) {
        let mut state = self.state();
        state.revision += 1;
        if let Some(Action { tool, decision, outcome, .. }) = action {
            let target = decision.as_ref().map(|decision| decision.target.clone());
            state.last_action =
                Some(LastAction { time: audit::now(), tool: (*tool).into(), target, outcome: (*outcome).into() });
        }
    }

    pub(super) fn latest(&self) -> (u64, Option<LastAction>) {
        let state = self.state();
        (state.revision, state.last_action.clone())
    }

    /// Returns its number.
    pub fn keep(&self, reason: &'static str, picture: Picture) -> u32 {
        let mut state = self.state();
        let id = state.shots.front().map_or(1, |(shot, _)| shot.id + 1);
        state.revision += 1;
        state.shots.push_front((Shot { id, time: audit::now(), reason }, picture));
        state.shots.truncate(MAX_SHOTS);
        id
    }

    /// The newest first.
    pub(super) fn shots(&self) -> Vec<Shot> {
        self.state().shots.iter().map(|(shot, _)| shot.clone()).collect()
    }

    pub(super) fn shot(&self, id: u32) -> Option<(Shot, Picture)> {
        self.state().shots.iter().find(|(shot, _)| shot.id == id).cloned()
    }
}
