//! Writes that `page/writes.js` holds in a document or a worker.

use std::collections::BTreeSet;

use pillion_protocol::Command;
use pillion_wire::{HeldWrite, Origin, Sender, TabId, Verdict, json};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::retries::address_of;
use super::{HeldIn, MAX_BODY_BYTES, Released};
use crate::state::Context;
use crate::{Broker, Millis};

pub const BINDING: &str = "pillionHold";
const SOURCE: &str = include_str!(concat!(env!("OUT_DIR"), "/page/writes.js"));
/// After 2 s of silence the script assumes that the broker has gone. So it is told to wait before then.
const KEEP_ALIVE: Millis = 700;
const RELEASE_PATIENCE: Millis = 5_000;

pub(super) struct InScript {
    session: Option<String>,
    /// `None` in a worker, which has only one context.
    context: Option<i64>,
    number: u32,
}

/// With neither a write nor a navigation, the script only asks whether the broker is still there.
#[derive(Deserialize)]
struct ScriptReport {
    number: u32,
    write: Option<HeldWrite>,
    /// The address of a navigation that is about to start.
    navigation: Option<String>,
}

fn source() -> String {
    format!("(() => {{\n{SOURCE}\nholdWrites({BINDING:?}, {MAX_BODY_BYTES});\n}})()")
}

impl Broker {
    /// Sets the script up for the documents of a session.
    pub(crate) fn install_holds(&mut self, id: TabId, session: Option<&str>) {
        self.tabs.entry(id).and_modify(|tab| tab.live.holds.has_script = true);
        self.send(id, session, Command::RuntimeAddBinding, json!({ "name": BINDING }));
        let script = json!({ "source": source(), "runImmediately": true });
        self.send(id, session, Command::PageAddScriptToEvaluateOnNewDocument, script);
    }

    pub(crate) fn install_holds_in_worker(&mut self, id: TabId, session: &str) {
        self.send(id, Some(session), Command::RuntimeAddBinding, json!({ "name": BINDING }));
        self.send(id, Some(session), Command::RuntimeEvaluate, json!({ "expression": source() }));
    }

    pub(crate) fn tell_script(
        &mut self,
        id: TabId,
        session: Option<&str>,
        context: Option<i64>,
        word: &str,
        about: impl Serialize,
    ) {
        let call = format!("globalThis[Symbol.for({BINDING:?})]?.({word:?}, {})", json!(about));
        // A form may open a new tab only at a gesture.
        let mut params = json!({ "expression": call, "userGesture": word == "open" });
        if let Some(context) = context {
            params["contextId"] = context.into();
        }
        self.send(id, session, Command::RuntimeEvaluate, params);
    }

    /// Sends a message to the script in each of the tab's documents.
    pub(crate) fn tell_documents(&mut self, id: TabId, word: &str) {
        self.tell_documents_about(id, word, "");
    }

    pub(super) fn tell_scripts_about(&mut self, id: TabId, word: &str, url: &str) {
        self.tell_documents_about(id, word, url);
        self.tell_workers(id, word, url);
    }

    fn tell_documents_about(&mut self, id: TabId, word: &str, url: &str) {
        let worlds = self.tabs.get(&id).filter(|tab| tab.live.holds.has_script).map(|tab| tab.live.page_worlds.clone());
        for Context { session, id: context } in worlds.into_iter().flatten() {
            self.tell_script(id, session.as_deref(), Some(context), word, url);
        }
    }

    /// A worker that several tabs share reports to them all. The one that has had input last speaks for it.
    fn speaks_for_shared_workers(&self, id: TabId) -> bool {
        let origin = self.tabs.get(&id).and_then(|tab| Origin::of(&tab.live.url));
        let sharing =
            self.tabs.iter().filter(|(_, tab)| tab.live.workers.shares_any() && Origin::of(&tab.live.url) == origin);
        let foremost = sharing.max_by_key(|(id, tab)| (self.may_be_agents_write(**id), tab.live.last_input));
        foremost.is_none_or(|(&foremost, _)| foremost == id)
    }

    /// `context` is `None` for a worker.
    pub(crate) fn on_script_report(&mut self, id: TabId, session: Option<&str>, context: Option<i64>, payload: &str) {
        let Some((ScriptReport { number, write, navigation }, tab)) =
            json::parse(payload).ok().zip(self.tabs.get_mut(&id))
        else {
            return;
        };
        let held = InScript { session: session.map(Into::into), context, number };
        if let Some(url) = navigation {
            tab.live.holds.navigation = Some((held, url));
            return;
        }
        let Some(write) = write else {
            // A debugger that is about to leave may be gone before the write comes.
            let is_leaving = tab.live.closing.is_some() || tab.live.input_check.is_some() || !self.holds_writes(id);
            return self.tell_script(id, session, context, if is_leaving { "drop" } else { "go" }, number);
        };
        let is_shared = session.is_some_and(|session| tab.live.workers.is_shared(session));
        // A service worker passes on what its page has just been allowed.
        let is_allowed =
            |released: &mut Released| is_shared && released.is_fetch_of(&write.method, &write.url, self.now);
        if tab.live.holds.released.extract_if(.., is_allowed).next().is_some() {
            return self.tell_script(id, session, context, "go", number);
        }
        let is_lately_used = tab.live.last_input.is_some_and(|at| self.now < at + super::LATE_WRITE_WINDOW);
        if is_shared && !self.speaks_for_shared_workers(id) {
            return;
        }
        let is_shared = is_shared && self.config.personal;
        if !self.watches_writes(id) || is_shared && !is_lately_used {
            return self.tell_script(id, session, context, if context.is_some() { "off" } else { "go" }, number);
        }
        self.plan_keep_alive(id);
        let write = HeldWrite { is_in_script: true, is_of_worker: context.is_none(), is_shared, ..write };
        self.hold(id, write, HeldIn::Script(held));
    }

    pub(super) fn plan_keep_alive(&mut self, id: TabId) {
        if self.tabs.get(&id).is_some_and(|tab| tab.live.holds.next_keep_alive.is_none()) {
            let at = self.wake_in(KEEP_ALIVE);
            self.tabs.entry(id).and_modify(|tab| tab.live.holds.next_keep_alive = Some(at));
        }
    }

    pub(crate) fn keep_scripts_waiting(&mut self) {
        let (mut untold, mut withheld) = (Vec::new(), BTreeSet::new());
        for (&id, tab) in &mut self.tabs {
            if tab.live.holds.next_keep_alive.take_if(|at| *at <= self.now).is_none() {
                continue;
            }
            for waiting in tab.live.holds.waiting.values() {
                if waiting.has_waited {
                    withheld.insert((id, address_of(&waiting.write).to_owned()));
                } else if matches!(waiting.place, HeldIn::Script(_)) {
                    untold.push((id, waiting.write.id));
                }
            }
        }
        for (id, number) in untold {
            self.decide(id, number, Verdict::Wait);
        }
        for (id, address) in withheld {
            self.tell_scripts_about(id, "withheld", &address);
            self.plan_keep_alive(id);
        }
    }

    /// Returns where the write is now, unless its hold has ended.
    pub(super) fn decide_in_script(
        &mut self,
        id: TabId,
        held: InScript,
        write: &HeldWrite,
        verdict: Verdict,
    ) -> Option<HeldIn> {
        let word = match verdict {
            Verdict::Go if write.sender == Sender::Navigation && write.is_in_script => "open",
            Verdict::Go => "go",
            Verdict::Wait => "wait",
            Verdict::Drop => "drop",
        };
        if verdict == Verdict::Go && write.sender == Sender::Navigation && !write.is_in_script {
            self.note_released(id, Released::Navigation(write.clone()));
        }
        let is_shared = |session: &String| self.tabs.get(&id).is_some_and(|tab| tab.live.workers.is_shared(session));
        if verdict == Verdict::Go
            && write.sender != Sender::Socket
            && write.is_in_script
            && !held.session.as_ref().is_some_and(is_shared)
        {
            self.note_released(id, Released::Fetch(write.clone(), self.now + RELEASE_PATIENCE));
        }
        self.tell_script(id, held.session.as_deref(), held.context, word, held.number);
        (verdict == Verdict::Wait).then_some(HeldIn::Script(held))
    }
}
