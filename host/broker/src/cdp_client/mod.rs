//! Raw clients: programs that speak the browser's protocol themselves. They share the broker's one debugger session, so
//! what either switches on must not disarm the other.

mod cookies;
mod fetch;

use std::collections::{BTreeMap, BTreeSet};

use pillion_protocol::params::Interception;
use pillion_wire::client::{Cdp, Notice, Refusal};
use pillion_wire::{TabId, json};
use serde::Deserialize;
use serde_json::json;
use serde_json::value::RawValue;

pub(crate) use self::cookies::without_cookies;

use crate::Broker;
use crate::filter::cdp_client::{Special, is_public};
use crate::filter::{Audience, audience};
use crate::state::{Call, Context};

/// What an announcement was of.
#[derive(PartialEq)]
pub(crate) enum Subject {
    Session(String),
    Context(Context),
}

/// What the broker knows of a raw client's use of a tab.
#[derive(Default)]
pub(crate) struct Use {
    /// Of the sessions and the contexts that the client may use.
    announcements: Vec<(Subject, Cdp)>,
    /// Replies that wait for Hand back.
    pub parked: Vec<Notice>,
    /// By session.
    pub interceptions: BTreeMap<Option<String>, Interception>,
    /// The requests that wait for the client's word, and whether each is for a document.
    pub held: BTreeMap<String, bool>,
    /// Whether the viewport may be larger than the window.
    is_oversized: bool,
    /// The scripts that the client has added, by session.
    scripts: BTreeSet<(Option<String>, String)>,
}

impl Use {
    pub fn announce(&mut self, subject: Subject, event: &Cdp) {
        self.announcements.push((subject, event.clone()));
    }

    pub fn knows(&self, context: &Context) -> bool {
        self.announcements.iter().any(|(subject, _)| matches!(subject, Subject::Context(known) if known == context))
    }

    /// Returns whether the client knew of any of them.
    pub fn forget_contexts(&mut self, gone: impl Fn(&Context) -> bool) -> bool {
        self.announcements.extract_if(.., |(subject, _)| matches!(subject, Subject::Context(it) if gone(it))).count()
            > 0
    }

    pub fn forget_session(&mut self, session: &str) {
        let is_in = |other: &Option<String>| other.as_deref() == Some(session);
        self.announcements
            .retain(|(subject, event)| !is_in(&event.session) && *subject != Subject::Session(session.into()));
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
    pub(crate) fn is_raw(&self, id: TabId) -> bool {
        self.tabs.get(&id).and_then(|tab| self.clients.get(&tab.owner)).is_some_and(|client| client.terms.raw)
    }

    /// Whether the broker has any use for this event. A driver may drop the others unread.
    pub fn wants(&self, method: &str) -> bool {
        audience(method) != Audience::Nobody
            || is_public(method) && self.clients.values().any(|client| client.terms.raw)
    }

    /// Returns whether the command is to go on to the browser. If not, it has been done.
    pub(crate) fn admit(&mut self, id: TabId, message: &Cdp, special: &Special) -> Result<bool, Refusal> {
        let forbidden = |why: &str| Err(Refusal::Forbidden(format!("{} {why}", message.method)));
        match special {
            Special::Ignored => Ok(false),
            Special::Intercept(interception) => {
                self.set_interception(id, message.session.clone(), interception.clone());
                Ok(false)
            }
            Special::Answer { request, url } => self.admit_answer(id, message, request, url.as_deref()).map(|()| true),
            Special::WriteCookies(places) if !places.iter().all(|place| self.is_on(id, place)) => {
                forbidden("may reach only the sites that this client's tabs are on")
            }
            Special::RemoveScript(script) => {
                let key = (message.session.clone(), script.clone());
                let is_its_own = self.tabs.get_mut(&id).is_some_and(|tab| tab.live.raw.scripts.remove(&key));
                if is_its_own { Ok(true) } else { Err(Refusal::Browser("Script not found".into())) }
            }
            &Special::Resize(is_oversized) => {
                self.tabs.entry(id).and_modify(|tab| tab.live.raw.is_oversized = is_oversized);
                self.draw_if_seen(id);
                Ok(true)
            }
            Special::Reroute if self.rules(id).is_some_and(|rules| !rules.are_open()) => {
                forbidden("could lift the user's origin rules")
            }
            _ => Ok(true),
        }
    }

    /// A result, as the client may have it.
    pub(crate) fn screen(&mut self, id: TabId, call: &Call, special: &Special, result: Box<RawValue>) -> Box<RawValue> {
        match (special, self.tabs.get_mut(&id)) {
            (Special::ReadCookies, _) => return self.own_cookies(id, &result),
            (Special::AddScript, Some(tab)) => {
                let added = json::parse::<Added>(result.get());
                tab.live.raw.scripts.extend(added.map(|added| (call.message.session.clone(), added.identifier)));
            }
            _ => {}
        }
        result
    }

    /// The person has taken the tab. What the client has asked for waits, and what it has held back goes on.
    pub(crate) fn park(&mut self, id: TabId) {
        let Some(live) = self.tabs.get_mut(&id).map(|tab| &mut tab.live) else { return };
        let (held, requests) = live.doubt.take().map(|doubt| (doubt.held, doubt.requests)).unwrap_or_default();
        live.raw.parked.extend(held.into_iter().filter(|notice| matches!(notice, Notice::Reply { .. })));
        for request in requests {
            self.judge(id, request);
        }
    }

    pub(crate) fn unpark(&mut self, id: TabId) {
        for reply in self.tabs.get_mut(&id).map(|tab| std::mem::take(&mut tab.live.raw.parked)).unwrap_or_default() {
            self.disclose(id, reply);
        }
        self.flush(id);
    }

    /// A raw client cannot ask the pill to step aside. So it is drawn only while somebody could see it, and in an oversized
    /// viewport in the one corner that is sure to show.
    pub(crate) fn draw_if_seen(&mut self, id: TabId) {
        if self.is_raw(id)
            && let Some(live) = self.tabs.get(&id).map(|tab| &tab.live)
        {
            self.tell_guard(id, "rest", json!([live.behind, live.raw.is_oversized]), None);
        }
    }
}
