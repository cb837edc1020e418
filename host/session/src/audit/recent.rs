//! What a server remembers of an agent connection for the console.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;
use pillion_browser::Place;
use pillion_config::{LogOwner, logs};
use pillion_model::{Code, Decision, Outcome, Summary};
use pillion_page::Picture;
use serde::{Deserialize, Serialize};

use super::{ActionResult, LogEntry, LoggedAction, LoggedEvent};

const MAX_SHOTS: usize = 8;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct LastAction {
    pub time: String,
    pub tool: String,
    pub target: Option<String>,
    pub outcome: String,
    pub decision: Option<Decision>,
    pub result: Option<Outcome>,
    pub request: Option<String>,
    pub cause: Option<String>,
    pub failed: bool,
}

#[derive(Debug, Clone, Serialize)]
pub struct KeptShot {
    pub id: u32,
    pub time: String,
    /// `demand`, `failure`, `approval` or `handoff`.
    pub reason: &'static str,
    /// Whether the agent has acted since, or the page has changed or changed hands.
    pub outdated: bool,
}

/// When a screenshot was begun. The agent does not wait for one, so it may be outdated by the time that it is kept.
pub struct Moment {
    time: String,
    changes: u64,
}

pub struct RecentActivity {
    pub id: String,
    pub mark: LogOwner,
    /// Controls take turns here, so that none undoes another half-way.
    pub(crate) turn: tokio::sync::Mutex<()>,
    state: Mutex<RecentState>,
}

#[derive(Default)]
struct RecentState {
    revision: u64,
    /// Counts what makes a screenshot outdated.
    changes: u64,
    last_action: Option<LastAction>,
    /// In memory alone, since a picture may show anything.
    shots: VecDeque<(KeptShot, Picture)>,
}

impl RecentState {
    fn note_change(&mut self) {
        self.changes += 1;
        for (shot, _) in self.shots.iter_mut() {
            shot.outdated = true;
        }
    }

    /// It settles the last action if that waited for it. Any other write that went wrong is the latest news by itself.
    fn note_late_write(&mut self, Summary { result, request, cause }: Summary) {
        let (failed, result, cause) = (result != Outcome::Accepted, Some(result), Some(cause));
        let waits = |last: &mut LastAction| {
            last.outcome == "ok" && last.result == Some(Outcome::Unknown) && last.request == request
        };
        let (time, tool, target, decision) = match self.last_action.take_if(waits) {
            Some(last) => (last.time, last.tool, last.target, last.decision),
            None if failed => (logs::now(), "write".into(), None, None),
            None => return,
        };
        let outcome = "ok".into();
        self.last_action = Some(LastAction { time, tool, target, outcome, decision, result, request, cause, failed });
    }
}

impl RecentActivity {
    pub fn new(place: &Place) -> Arc<Self> {
        let id = uuid::Uuid::new_v4().simple().to_string()[..12].to_owned();
        let mark = place.slot().map_or_else(|| LogOwner::Agent(id.clone()), LogOwner::Slot);
        Arc::new(Self { id, mark, turn: Default::default(), state: Mutex::default() })
    }

    pub(crate) fn latest(&self) -> (u64, Option<LastAction>) {
        let state = self.state.lock();
        (state.revision, state.last_action.clone())
    }

    pub fn moment(&self) -> Moment {
        Moment { time: logs::now(), changes: self.state.lock().changes }
    }

    /// Returns its number.
    pub fn keep(&self, reason: &'static str, picture: Picture, Moment { time, changes }: Moment) -> u32 {
        let mut state = self.state.lock();
        let id = state.shots.front().map_or(1, |(shot, _)| shot.id + 1);
        state.revision += 1;
        let outdated = changes != state.changes;
        state.shots.push_front((KeptShot { id, time, reason, outdated }, picture));
        state.shots.truncate(MAX_SHOTS);
        id
    }

    /// The newest first.
    pub(crate) fn shots(&self) -> Vec<KeptShot> {
        self.state.lock().shots.iter().map(|(shot, _)| shot.clone()).collect()
    }

    pub(crate) fn shot(&self, id: u32) -> Option<(KeptShot, Picture)> {
        self.state.lock().shots.iter().find(|(shot, _)| shot.id == id).cloned()
    }
}

impl LogEntry for LoggedAction<'_> {
    const LOG: &'static str = logs::ACTIONS;

    fn note_in(&self, recent: &RecentActivity) {
        let Self { tool, intent, decision, ending: ActionResult { outcome, result, request, cause }, .. } = self;
        let mut state = recent.state.lock();
        state.revision += 1;
        if *outcome != Code::ApprovalPending.name() {
            state.note_change();
        }
        state.last_action = Some(LastAction {
            time: logs::now(),
            tool: (*tool).into(),
            target: intent.as_ref().map(|intent| intent.target.clone()),
            outcome: (*outcome).into(),
            decision: decision.as_ref().map(|judgement| judgement.decision),
            result: *result,
            request: request.clone(),
            cause: cause.clone(),
            failed: super::has_failed(tool, outcome, *result),
        });
    }
}

impl LogEntry for LoggedEvent {
    const LOG: &'static str = logs::EVENTS;

    fn note_in(&self, recent: &RecentActivity) {
        let mut state = recent.state.lock();
        state.revision += 1;
        match self {
            LoggedEvent::Write(write) => state.note_late_write(write.clone()),
            LoggedEvent::Navigation { .. } | LoggedEvent::Dialog { .. } | LoggedEvent::Crash { .. } => {
                state.note_change()
            }
            LoggedEvent::Lease { handoff: None, .. } => state.note_change(),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::{ActionResult, Code, LogOwner, LoggedAction, LoggedEvent, Outcome, Picture, RecentActivity, Summary};
    use crate::audit::{Intent, LogEntry};

    fn recent() -> RecentActivity {
        RecentActivity {
            id: String::new(),
            mark: LogOwner::Slot(0),
            turn: Default::default(),
            state: Default::default(),
        }
    }

    fn write(result: Outcome, path: &str, cause: &str) -> Summary {
        Summary { result, request: Some(format!("POST {path}")), cause: cause.into() }
    }

    fn click(ending: ActionResult) -> LoggedAction<'static> {
        let intent = Some(Intent { target: "Click Save".into(), url: None });
        LoggedAction { tool: "browser_click", mode: "auto", reason: None, intent, decision: None, ending }
    }

    fn last_in(recent: &RecentActivity) -> Value {
        let last = json!(recent.latest().1);
        json!(["target", "result", "request", "cause", "failed"].map(|key| &last[key]))
    }

    #[test]
    fn an_error_and_a_write_share_one_cause() {
        let error = Code::Timeout.because("Read the page.");
        let action = click(ActionResult::of(Some(&error), Some(write(Outcome::Unknown, "/a", "no answer came"))));
        let line = pillion_wire::json::text(&action);
        assert_eq!(line.matches("cause").count(), 1);
        assert_eq!(json!(action)["cause"], "the time ran out; no answer came");
    }

    #[test]
    fn the_last_action_follows_its_write_and_no_failed_write_is_hidden() {
        let recent = recent();
        click(ActionResult::of(None, Some(write(Outcome::Unknown, "/a", "no answer yet")))).note_in(&recent);
        assert_eq!(last_in(&recent), json!(["Click Save", "unknown", "POST /a", "no answer yet", true]));
        LoggedEvent::Write(write(Outcome::Accepted, "/b", "HTTP 200")).note_in(&recent);
        assert_eq!(last_in(&recent)[1], "unknown");
        LoggedEvent::Write(write(Outcome::Accepted, "/a", "HTTP 201")).note_in(&recent);
        assert_eq!(last_in(&recent), json!(["Click Save", "accepted", "POST /a", "HTTP 201", false]));
        LoggedEvent::Write(write(Outcome::Rejected, "/c", "HTTP 500")).note_in(&recent);
        assert_eq!(last_in(&recent), json!([null, "rejected", "POST /c", "HTTP 500", true]));
    }

    #[test]
    fn a_screenshot_that_an_action_overtakes_is_outdated_from_the_start() {
        let (recent, picture) = (recent(), || Picture { base64: String::new(), mime: "image/jpeg" });
        let before = recent.moment();
        click(ActionResult::of(None, None)).note_in(&recent);
        recent.keep("failure", picture(), before);
        recent.keep("demand", picture(), recent.moment());
        assert_eq!(recent.shots().iter().map(|shot| shot.outdated).collect::<Vec<_>>(), [false, true]);
    }
}
