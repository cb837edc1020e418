//! CDP clients: programs such as Playwright, which send their own commands through the proxy. Such a client shares the
//! broker's one debugger session, so it must not switch off what the broker has switched on.

mod cookies;
mod fetch;

use std::collections::{BTreeMap, BTreeSet};

use pillion_protocol::Interception;
use pillion_wire::{Cdp, Notice, Refusal, TabId, json};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

pub(crate) use self::cookies::without_cookies;
use crate::Broker;
use crate::filter::cdp_client::{Handling, is_public};
use crate::filter::{Audience, CommandKind, audience};
use crate::state::{ClientCall, Context, UnclaimedNavigation};

/// The session or the context that an event has announced.
#[derive(PartialEq)]
pub(crate) enum NewHandle {
    Session(String),
    Context(Context),
}

/// What the broker knows of a CDP client's use of a tab.
#[derive(Default)]
pub(crate) struct CdpClientState {
    /// The events that announced the sessions and the contexts that the client may use.
    announcements: Vec<(NewHandle, Cdp)>,
    /// Replies that wait for Hand back.
    pub deferred: Vec<Notice>,
    /// What the client has asked of `Fetch.enable`, by session.
    pub interceptions: BTreeMap<Option<String>, Interception>,
    /// The requests that the client has yet to resolve, and whether each is for a document.
    pub held: BTreeMap<String, bool>,
    /// Whether the viewport may be larger than the window.
    is_oversized: bool,
    /// The scripts that the client has added, by session.
    scripts: BTreeSet<(Option<String>, String)>,
}

impl CdpClientState {
    pub fn announce(&mut self, subject: NewHandle, event: &Cdp) {
        self.announcements.push((subject, event.clone()));
    }

    pub fn knows(&self, context: &Context) -> bool {
        self.announcements.iter().any(|(subject, _)| matches!(subject, NewHandle::Context(known) if known == context))
    }

    /// Returns whether the client knew of any of them.
    pub fn forget_contexts(&mut self, gone: impl Fn(&Context) -> bool) -> bool {
        let is_gone = |(subject, _): &mut (NewHandle, Cdp)| matches!(subject, NewHandle::Context(it) if gone(it));
        self.announcements.extract_if(.., is_gone).count() > 0
    }

    pub fn forget_session(&mut self, session: &str) {
        let is_in = |other: &Option<String>| other.as_deref() == Some(session);
        self.announcements
            .retain(|(subject, event)| !is_in(&event.session) && *subject != NewHandle::Session(session.into()));
        self.interceptions.retain(|other, _| !is_in(other));
        self.scripts.retain(|(other, _)| !is_in(other));
    }

    /// A new debugger session has none of the old one's sessions, contexts and scripts.
    pub fn start_anew(&mut self) {
        self.announcements.clear();
        self.scripts.clear();
    }

    pub fn announcements(&self) -> Vec<Cdp> {
        self.announcements.iter().map(|(_, event)| event.clone()).collect()
    }
}

#[derive(Deserialize)]
struct Added {
    identifier: String,
}

impl Broker {
    pub(crate) fn is_cdp_client(&self, id: TabId) -> bool {
        self.client_of(id).is_some_and(|client| client.terms.raw)
    }

    /// Whether the broker has any use for this event. A driver may drop the others unread.
    pub fn wants(&self, method: &str) -> bool {
        audience(method) != Audience::Nobody
            || is_public(method) && self.clients.values().any(|client| client.terms.raw)
    }

    /// Returns whether the command is to go on to the browser. If not, it has been done.
    pub(crate) fn admit(&mut self, id: TabId, message: &Cdp, handling: &Handling) -> Result<bool, Refusal> {
        let forbidden = |why: &str| Err(Refusal::Forbidden(format!("{} {why}", message.method)));
        match handling {
            Handling::Ignored => Ok(false),
            Handling::Intercept(interception) => {
                self.set_interception(id, message.session.clone(), interception.clone());
                Ok(false)
            }
            Handling::ResolveRequest { request, url } => {
                self.admit_resolution(id, message, request, url.as_deref()).map(|()| true)
            }
            Handling::WriteCookies(places) if !places.iter().all(|place| self.is_on(id, place)) => {
                forbidden("may reach only the sites that this client's tabs are on")
            }
            Handling::RemoveScript(script) => {
                let key = (message.session.clone(), script.clone());
                let is_its_own = self.tabs.get_mut(&id).is_some_and(|tab| tab.live.cdp_client.scripts.remove(&key));
                if is_its_own { Ok(true) } else { Err(Refusal::Browser("Script not found".into())) }
            }
            &Handling::Resize(is_oversized) => {
                self.tabs.entry(id).and_modify(|tab| tab.live.cdp_client.is_oversized = is_oversized);
                self.draw_if_seen(id);
                Ok(true)
            }
            Handling::ChangeNetwork if self.rules(id).is_some_and(|rules| !rules.are_open()) => {
                forbidden("could lift the user's origin rules")
            }
            _ => Ok(true),
        }
    }

    /// Takes out of a result what the client may not see, and notes the scripts that the client has added.
    pub(crate) fn filter_result(&mut self, id: TabId, call: &ClientCall, result: Box<RawValue>) -> Box<RawValue> {
        match (&call.kind, self.tabs.get_mut(&id)) {
            (CommandKind::Special(Handling::ReadCookies), _) => return self.own_cookies(id, &result),
            (CommandKind::Special(Handling::AddScript), Some(tab)) => {
                let added = json::parse::<Added>(result.get());
                tab.live.cdp_client.scripts.extend(added.map(|added| (call.message.session.clone(), added.identifier)));
            }
            _ => {}
        }
        result
    }

    /// The person has taken the tab. What the client has asked for waits, and what it has held back goes on.
    pub(crate) fn defer_replies(&mut self, id: TabId) {
        let Some(live) = self.tabs.get_mut(&id).map(|tab| &mut tab.live) else { return };
        let UnclaimedNavigation { held, requests, .. } = live.unclaimed.take().unwrap_or_default();
        live.cdp_client.deferred.extend(held.into_iter().filter(|notice| matches!(notice, Notice::Reply { .. })));
        for request in requests {
            self.check_request(id, request);
        }
    }

    pub(crate) fn send_deferred_replies(&mut self, id: TabId) {
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        for reply in std::mem::take(&mut tab.live.cdp_client.deferred) {
            self.disclose(id, reply);
        }
        self.flush(id);
    }

    /// A CDP client cannot ask the pill to step aside. So it is drawn only while somebody could see it, and in an oversized
    /// viewport in the one corner that is sure to show.
    pub(crate) fn draw_if_seen(&mut self, id: TabId) {
        if self.is_cdp_client(id)
            && let Some(live) = self.live(id)
        {
            self.tell_guard(id, "rest", json!([live.behind, live.cdp_client.is_oversized]), None);
        }
    }
}
