//! A program's sessions. They are ours, not the browser's: any number of them share a tab's one real session.

use std::collections::BTreeSet;

use pillion_protocol::Event;
use pillion_wire::{TabId, json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{CallError, OWN_SOCKETS, Output, ReplyTo, SocketId, VirtualBrowser};

const SERVER_ERROR: i32 = -32000;

/// A session, by its socket and its id there. A socket's own has none.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct SessionKey {
    pub socket: SocketId,
    pub id: Option<String>,
}

impl SessionKey {
    pub fn root(socket: SocketId) -> Self {
        Self { socket, id: None }
    }

    fn close_with(&self, text: String) -> Output {
        let id = self.id.as_ref().map(|id| format!(",\"sessionId\":{}", json::text(id))).unwrap_or_default();
        Output::Text(self.socket, text + &id + "}")
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum VirtualTarget {
    Browser,
    /// The tab around a page, through which Puppeteer finds the page.
    Tab(TabId),
    /// With the real session of a cross-process frame.
    Page(TabId, Option<String>),
}

#[derive(Debug, Clone, Deserialize)]
pub struct TargetFilter {
    r#type: Option<String>,
    #[serde(default)]
    exclude: bool,
}

/// The parameters of `Target.setAutoAttach` and `Target.setDiscoverTargets`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TargetWatch {
    #[serde(alias = "autoAttach", alias = "discover")]
    pub on: bool,
    pub wait_for_debugger_on_start: bool,
    pub filter: Option<Vec<TargetFilter>>,
}

impl TargetWatch {
    pub fn takes(&self, kind: &str) -> bool {
        let Some(rules) = &self.filter else { return self.on && !matches!(kind, "browser" | "tab") };
        let rule = rules.iter().find(|rule| rule.r#type.as_ref().is_none_or(|own| own == kind));
        self.on && rule.is_some_and(|rule| !rule.exclude)
    }
}

pub struct VirtualSession {
    pub target: VirtualTarget,
    pub parent: Option<SessionKey>,
    /// The domains whose events the session hears.
    pub domains: BTreeSet<String>,
    pub discovery: TargetWatch,
    pub auto_attach: TargetWatch,
}

impl VirtualSession {
    pub fn new(target: VirtualTarget, parent: Option<SessionKey>) -> Self {
        let (discovery, auto_attach) = Default::default();
        Self { target, parent, domains: BTreeSet::new(), discovery, auto_attach }
    }
}

impl VirtualBrowser {
    /// `result` is JSON.
    pub(super) fn answer_with(&mut self, caller: &ReplyTo, result: Result<&str, CallError>) {
        let socket = caller.session.socket;
        if OWN_SOCKETS.contains(&socket) {
            let answer = result.map(|result| json::parse(result).unwrap_or_default());
            return self.output.push(Output::Answer(socket, answer.map_err(Into::into)));
        }
        let error = |message: String| format!("\"error\":{}", json!({ "code": SERVER_ERROR, "message": message }));
        let body = match result {
            Ok(result) => format!("\"result\":{result}"),
            Err(CallError::Browser(words)) => error(words),
            Err(CallError::Ours(why)) => error(why.to_string()),
        };
        self.output.push(caller.session.close_with(format!("{{\"id\":{},{body}", caller.id)));
    }

    pub(super) fn answer(&mut self, caller: &ReplyTo, result: Result<Value, CallError>) {
        match result {
            Ok(result) => self.answer_with(caller, Ok(&result.to_string())),
            Err(why) => self.answer_with(caller, Err(why)),
        }
    }

    pub(super) fn tell(&mut self, session: &SessionKey, event: impl AsRef<str>, params: impl std::fmt::Display) {
        let method = json::text(&event.as_ref());
        self.output.push(session.close_with(format!("{{\"method\":{method},\"params\":{params}")));
    }

    pub(super) fn sessions_where(&self, test: impl Fn(&VirtualSession) -> bool) -> Vec<SessionKey> {
        self.sessions.iter().filter(|(_, session)| test(session)).map(|(key, _)| key.clone()).collect()
    }

    /// Makes a session below `parent`, and announces it there. Returns its id.
    pub(super) fn attach(&mut self, parent: &SessionKey, target: VirtualTarget, waiting: bool) -> String {
        let id = format!("{:032X}", self.next_number());
        let key = SessionKey { socket: parent.socket, id: Some(id.clone()) };
        self.sessions.insert(key, VirtualSession::new(target.clone(), Some(parent.clone())));

        let params = json!({ "sessionId": id, "targetInfo": self.info(&target), "waitingForDebugger": waiting });
        self.tell(parent, Event::TargetAttachedToTarget, params);
        id
    }

    /// Ends a session and those below it. With `tells`, its parent hears of that, or its socket is closed.
    pub(super) fn end_session(&mut self, key: &SessionKey, tells: bool) {
        for child in self.sessions_where(|session| session.parent.as_ref() == Some(key)) {
            self.end_session(&child, tells);
        }
        let Some(VirtualSession { target, parent, domains, .. }) = self.sessions.remove(key) else { return };
        if domains.contains("Fetch") {
            self.stop_intercepting(&target);
        }
        match parent {
            _ if !tells => {}
            Some(parent) => {
                let params = json!({ "sessionId": key.id, "targetId": self.info(&target)["targetId"] });
                self.tell(&parent, Event::TargetDetachedFromTarget, params);
            }
            None => self.output.push(Output::Close(key.socket, "The target is closed.")),
        }
    }
}
