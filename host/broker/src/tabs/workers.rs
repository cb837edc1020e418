//! A page's workers. A client hears of their requests, and can do nothing else with them.
//!
//! A shared worker and a service worker also serve the person's own tabs of their site. So of these two, a client hears only
//! what starts soon after its own input, with a mark that says so.

use std::collections::{BTreeMap, VecDeque};

use pillion_protocol::{BindingCall, Command, Event, NetworkEvent, TargetParams, domain_of};
use pillion_wire::{Cdp, Notice, Origin, TabId, could_write, json};
use serde_json::json;

use crate::filter::{Audience, audience};
use crate::network::traffic;
use crate::{Broker, Effect, Live, Millis, holds};

/// How long after the agent's input the request of a worker that others use too may be its doing.
const AFTER_INPUT: Millis = 10_000;
/// How often service workers are looked for: in a new document until its first input, when most are registered, and later.
const EARLY_SEARCH_GAP: Millis = 30;
const EARLY: Millis = 3_000;
const SEARCH_GAP: Millis = 1_000;
const MAX_REQUESTS: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum WorkerKind {
    Dedicated,
    Shared,
    Service,
}

#[derive(Default)]
pub(crate) struct Workers {
    sessions: BTreeMap<String, WorkerKind>,
    /// The latest requests of shared and service workers that the client has heard of.
    told: VecDeque<String>,
    has_joined: bool,
    /// When the top document was parsed, and when the driver was last asked to look for workers.
    parsed: Millis,
    last_search: Millis,
}

impl Workers {
    pub fn has(&self, session: &str) -> bool {
        self.sessions.contains_key(session)
    }

    /// Whether other tabs may use the worker too.
    pub fn is_shared(&self, session: &str) -> bool {
        self.sessions.get(session).is_some_and(|kind| *kind != WorkerKind::Dedicated)
    }

    pub fn shares_any(&self) -> bool {
        self.sessions.keys().any(|session| self.is_shared(session))
    }

    pub fn forget(&mut self, session: &str) {
        self.sessions.remove(session);
    }

    /// Forgets the workers that the tab's own debugger had attached to.
    pub fn forget_own(&mut self) {
        self.sessions.retain(|_, kind| *kind == WorkerKind::Shared);
    }
}

impl Broker {
    /// The debugger has attached to a target, which may be a worker. It waits until it is let go.
    pub(crate) fn on_worker(&mut self, id: TabId, session: &str, kind: &str, url: &str) {
        let kind = match kind {
            _ if !self.watches_workers(id) || url.contains("chrome-extension:") => return,
            "worker" => WorkerKind::Dedicated,
            "shared_worker" => WorkerKind::Shared,
            "service_worker" => WorkerKind::Service,
            _ => return,
        };
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        tab.live.workers.sessions.insert(session.into(), kind);
        if tab.lease.is_agent() && !self.is_cdp_client(id) {
            self.enable_network(id, Some(session));
        }
        if self.holds_writes(id) {
            self.install_holds_in_worker(id, session);
        }
        if kind == WorkerKind::Dedicated {
            self.attach_to_children(id, Some(session));
        }
    }

    /// A CDP client gets no receipts, so its workers matter only if their writes are held.
    pub(crate) fn watches_workers(&self, id: TabId) -> bool {
        !self.is_cdp_client(id) || self.holds_writes(id)
    }

    /// Sends a message to the script that holds writes, in each of the tab's workers that no other tab has joined.
    pub(crate) fn tell_workers(&mut self, id: TabId, word: &str, url: &str) {
        let Some(tab) = self.tabs.get(&id).filter(|tab| tab.live.holds.has_script) else { return };
        let is_on_same_site =
            |other: &Live| other.workers.shares_any() && Origin::of(&other.url) == Origin::of(&tab.live.url);
        let is_alone = !self.tabs.iter().any(|(&other, tab)| other != id && is_on_same_site(&tab.live));
        let sessions =
            tab.live.workers.sessions.keys().filter(|session| is_alone || !tab.live.workers.is_shared(session));
        for session in sessions.cloned().collect::<Vec<_>>() {
            self.tell_script(id, Some(&session), None, word, url);
        }
    }

    pub(crate) fn on_shared_worker(&mut self, id: TabId, session: &str) {
        if self.tabs.get(&id).is_some_and(|tab| tab.live.workers.has_joined) {
            self.on_worker(id, session, "shared_worker", "");
        } else {
            self.effects.push(Effect::LeaveWorkers(id));
        }
    }

    /// Joins the shared workers of the page's origin, or of the origin of `script`.
    pub(crate) fn join_shared_workers(&mut self, id: TabId, script: Option<&str>) {
        let is_watched = self.watches_workers(id);
        let Some(tab) = self.tabs.get_mut(&id).filter(|tab| tab.lease.is_agent() && is_watched) else { return };
        if let Some(origin) = Origin::of(script.unwrap_or(&tab.live.url)) {
            (tab.live.workers.has_joined, tab.live.workers.last_search) = (true, self.now);
            self.effects.push(Effect::JoinWorkers { tab: id, origin });
        }
    }

    pub(crate) fn on_parsed(&mut self, id: TabId) {
        self.tabs.entry(id).and_modify(|tab| tab.live.workers.parsed = self.now);
        self.join_shared_workers(id, None);
    }

    /// The pill's frame makes the extension's own service worker one of the tab's. If the tab's debugger attached to those by
    /// itself, that worker would wait at its next start, for itself to let it go. So the extension joins service workers as it
    /// does shared ones, and has to look for them.
    pub(crate) fn seeks_service_workers(&self) -> bool {
        self.config.pill_url.is_some()
    }

    /// Looks for service workers if a search is due. Each command of the client's calls this.
    pub(crate) fn seek_service_workers(&mut self, id: TabId) {
        let is_due = |Live { workers, last_input, .. }: &Live| {
            let is_early = self.now < workers.parsed + EARLY && last_input.is_none_or(|at| at < workers.parsed);
            self.now >= workers.last_search + if is_early { EARLY_SEARCH_GAP } else { SEARCH_GAP }
        };
        if self.seeks_service_workers() && self.tabs.get(&id).is_some_and(|tab| is_due(&tab.live)) {
            self.join_shared_workers(id, None);
        }
    }

    pub(crate) fn leave_shared_workers(&mut self, id: TabId) {
        if self.tabs.get(&id).is_some_and(|tab| tab.live.workers.shares_any()) {
            self.tell_workers(id, "off", "");
        }
        let Some(workers) = self.tabs.get_mut(&id).map(|tab| &mut tab.live.workers) else { return };
        workers.sessions.retain(|_, kind| *kind != WorkerKind::Shared);
        if std::mem::take(&mut workers.has_joined) {
            self.effects.push(Effect::LeaveWorkers(id));
        }
    }

    /// The request for a worker's script is the only sign that a page has started a shared worker.
    pub(crate) fn note_worker_script(&mut self, id: TabId, event: &Cdp) {
        if event.method == Event::NetworkRequestWillBeSent && event.params.get().contains("\"loaderId\":\"\"") {
            let NetworkEvent { request, .. } = json::parse(event.params.get()).unwrap_or_default();
            self.join_shared_workers(id, Some(&request.url));
        }
    }

    /// Starts or ends the watch on a tab's workers, as the agent gets the tab or loses it.
    pub(crate) fn set_workers_mode(&mut self, id: TabId, on: bool) {
        if on {
            self.join_shared_workers(id, None)
        } else {
            self.leave_shared_workers(id)
        }
        let sessions = self.tabs.get(&id).into_iter().flat_map(|tab| tab.live.workers.sessions.keys());
        for session in sessions.cloned().collect::<Vec<_>>() {
            if !on {
                self.send(id, Some(&session), Command::NetworkDisable, json!({}));
            } else if !self.is_cdp_client(id) {
                self.enable_network(id, Some(&session));
            }
            if on && self.holds_writes(id) {
                self.install_holds_in_worker(id, &session);
            }
        }
    }

    pub(crate) fn is_from_worker(&self, id: TabId, event: &Cdp) -> bool {
        self.tabs.get(&id).zip(event.session.as_ref()).is_some_and(|(tab, session)| tab.live.workers.has(session))
    }

    pub(crate) fn on_worker_event(&mut self, id: TabId, mut event: Cdp) {
        let Some(name) = Event::parse(&event.method) else { return };
        match name {
            Event::TargetAttachedToTarget => _ = self.on_target(id, &event),
            Event::TargetDetachedFromTarget => {
                let TargetParams { session_id, .. } = json::parse(event.params.get()).unwrap_or_default();
                self.tabs.entry(id).and_modify(|tab| tab.live.workers.forget(&session_id));
            }
            // A worker that has ended and starts again waits for the debugger that it had.
            Event::InspectorTargetReloadedAfterCrash => {
                if self.holds_writes(id)
                    && let Some(session) = &event.session
                {
                    self.install_holds_in_worker(id, session);
                }
                self.send(id, event.session.as_deref(), Command::RuntimeRunIfWaitingForDebugger, json!({}));
            }
            Event::RuntimeBindingCalled => {
                let BindingCall { name, payload, .. } = json::parse(event.params.get()).unwrap_or_default();
                if name == holds::BINDING {
                    self.on_script_report(id, event.session.as_deref(), None, &payload);
                }
            }
            _ if domain_of(&event.method) == "Network" && audience(&event.method) == Audience::Client => {
                let may_hear = traffic::filter_event(&mut event, false) && self.may_be_agents(id, &mut event);
                if may_hear {
                    self.disclose(id, Notice::Cdp { tab: id, message: event });
                }
            }
            _ => {}
        }
    }

    fn may_be_agents(&mut self, id: TabId, event: &mut Cdp) -> bool {
        let Some(live) = self.tabs.get_mut(&id).map(|tab| &mut tab.live) else { return false };
        let follows_input = live.last_input.is_some_and(|at| self.now < at + AFTER_INPUT);
        let Workers { sessions, told, .. } = &mut live.workers;
        let kind = event.session.as_ref().and_then(|session| sessions.get(session));
        if kind == Some(&WorkerKind::Dedicated) {
            return true;
        }
        let NetworkEvent { request_id, request, .. } = json::parse(event.params.get()).unwrap_or_default();
        if self.config.personal
            && let Ok(mut params) = json::parse::<serde_json::Map<_, _>>(event.params.get())
        {
            params.insert("isShared".into(), true.into());
            event.params = json::raw(&params);
        }
        match Event::parse(&event.method) {
            _ if told.contains(&request_id) => true,
            // A service worker's reads are mostly those of a page, which has told of them itself.
            Some(Event::NetworkRequestWillBeSent)
                if follows_input && (kind == Some(&WorkerKind::Shared) || could_write(&request.method)) =>
            {
                told.truncate(MAX_REQUESTS - 1);
                told.push_front(request_id);
                true
            }
            Some(Event::NetworkRequestWillBeSentExtraInfo) => follows_input,
            Some(Event::NetworkWebSocketFrameSent | Event::NetworkWebSocketFrameReceived) => follows_input,
            _ => false,
        }
    }
}
