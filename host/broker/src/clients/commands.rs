//! A client's command on its way to the browser, and its result on the way back.

use pillion_protocol::Command;
use pillion_wire::{CallId, Cdp, Notice, Refusal, TabId, json};
use serde_json::{Value, json};

use crate::filter::{self, CommandKind};
use crate::person::input_marks;
use crate::state::{BrowserResult, ClientCall, Context, Debugger, UnclaimedNavigation};
use crate::{Broker, CommandError, Effect, Then, Ticket};

impl From<CommandError> for Refusal {
    fn from(error: CommandError) -> Self {
        match error {
            CommandError::NotSent | CommandError::Interrupted => Self::Interrupted,
            CommandError::Browser(message) => Self::Browser(message),
        }
    }
}

impl Broker {
    pub(crate) fn expect(&mut self, tab: Option<TabId>, then: Then) -> Ticket {
        let ticket = self.next_id();
        self.pending.insert(ticket, (tab, then));
        ticket
    }

    /// Sends a command of the broker's own, and ignores its result.
    pub(crate) fn send(&mut self, tab: TabId, session: Option<&str>, command: Command, params: Value) {
        self.send_then(tab, session, command, params, None);
    }

    pub(crate) fn send_then(
        &mut self,
        tab: TabId,
        session: Option<&str>,
        command: Command,
        params: Value,
        then: Option<Then>,
    ) {
        let message = Cdp::new(session, command, &params);
        let ticket = then.map(|then| self.expect(Some(tab), then));
        self.effects.push(Effect::Command { tab, message, ticket });
    }

    /// Takes a command from the client that holds this tab.
    pub(crate) fn accept(&mut self, id: TabId, call: CallId, message: Cdp) -> Result<(), Refusal> {
        let check = if self.is_cdp_client(id) { filter::cdp_client::check } else { filter::check };
        let kind = check(&message)?;
        let tab = self.tabs.get_mut(&id).ok_or(Refusal::NoSuchTab)?;
        tab.live.queue.push(ClientCall { id: call, message, kind, retried: false });
        self.flush(id);
        Ok(())
    }

    /// Sends the queued commands if the tab can take them, and attaches the debugger if that is what they wait for.
    pub(crate) fn flush(&mut self, id: TabId) {
        let Some(tab) = self.tabs.get_mut(&id).filter(|tab| !tab.live.queue.is_empty() && tab.lease.is_agent()) else {
            return;
        };
        match tab.live.debugger {
            Debugger::Off => self.attach(id),
            Debugger::On if tab.live.unclaimed.is_none() => {
                let mut waiting = Vec::new();
                for call in std::mem::take(&mut tab.live.queue) {
                    if call.is_input() && (!waiting.is_empty() || self.must_wait(id, &call)) {
                        waiting.push(call);
                    } else {
                        self.dispatch(id, call);
                    }
                }
                self.tabs.entry(id).and_modify(|tab| tab.live.queue.append(&mut waiting));
            }
            _ => {}
        }
    }

    fn dispatch(&mut self, id: TabId, call: ClientCall) {
        self.update_screencast(id);
        self.seek_service_workers(id);
        let is_cdp_client = self.is_cdp_client(id);
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let live = &mut tab.live;
        let session = &call.message.session;
        let is_barred = |id| {
            let context = Context { session: session.clone(), id };
            live.guards.contains_key(&context) || is_cdp_client && !live.cdp_client.knows(&context)
        };
        let refusal = match call.kind {
            _ if live.outside && call.message.method != Command::PageNavigate => Some(Refusal::Outside),
            CommandKind::Body if session.as_ref().is_some_and(|session| live.workers.has(session)) => None,
            _ if session.as_ref().is_some_and(|session| !live.sessions.contains_key(session)) => {
                Some(Refusal::Browser("Session with given id not found.".into()))
            }
            CommandKind::Script { context: Some(context) } if is_barred(context) => {
                Some(Refusal::Browser("Cannot find context with specified id".into()))
            }
            CommandKind::KeyDown { pastes: true, .. } if self.config.watched => Some(Refusal::Forbidden(
                "pasting would hand over the user's clipboard, so type the text instead".into(),
            )),
            _ => None,
        };
        if let Some(refusal) = refusal {
            return self.disclose(id, Notice::Reply { id: call.id, result: Err(refusal) });
        }
        match &call.kind {
            CommandKind::Capture if live.top_guard().is_some() => {
                return self.tell_guard(id, "conceal", json!([true]), Some(Then::Capture(call)));
            }
            CommandKind::Special(handling) => match self.admit(id, &call.message, handling) {
                Ok(true) => {}
                done => {
                    let result = done.map(|_| json::raw(&json!({})));
                    return self.disclose(id, Notice::Reply { id: call.id, result });
                }
            },
            CommandKind::DialogAnswer => live.answered = true,
            CommandKind::Navigate => live.claim = Some(self.now),
            CommandKind::KeyDown { .. } | CommandKind::Pointer { .. } | CommandKind::PageTool => {
                live.last_input = Some(self.now)
            }
            _ => {}
        }
        self.forward(id, call);
    }

    fn forward(&mut self, tab: TabId, call: ClientCall) {
        let mut message = call.message.clone();
        let mut cursor = None;
        if let CommandKind::Pointer { x, y, press } = call.kind {
            message.params = input_marks::mark_pointer(&message.params);
            let live = self.tabs.get_mut(&tab).map(|tab| &mut tab.live);
            // No one can see a glide in a background tab, and drawing it there would only take time.
            if live.is_some_and(|live| (live.pointer.replace((x, y)) != Some((x, y)) || press) && !live.behind) {
                cursor = Some(json!([x, y, press]));
            }
        }
        if message.method == Command::InputDispatchKeyEvent && self.has_guard(tab) {
            message.params = input_marks::mark_key(&message.params, self.now);
        }
        let (is_input, is_typing) = (call.is_input(), call.is_typing());
        let ticket = self.expect(Some(tab), Then::Reply(call));
        if is_input {
            self.inputs_in_flight.insert(ticket, input_marks::InputInFlight { tab, is_typing });
        }
        self.effects.push(Effect::Command { tab, message, ticket: Some(ticket) });
        // The cursor follows the input and nothing waits for it, so it cannot delay the action.
        if let Some(args) = cursor {
            self.tell_guard(tab, "point", args, None);
        }
    }

    /// Whether a navigation that the agent asked for has yet to be answered.
    pub(crate) fn agent_navigates(&self, id: TabId) -> bool {
        self.pending.values().any(|(tab, then)| {
            *tab == Some(id) && matches!(then, Then::Reply(ClientCall { kind: CommandKind::Navigate, .. }))
        })
    }

    pub(crate) fn on_result(&mut self, ticket: Ticket, result: BrowserResult) {
        self.on_input_arrived(ticket);
        if let Some((Some(tab), then)) = self.pending.remove(&ticket) {
            self.resume(tab, then, result);
        }
    }

    pub(crate) fn resume(&mut self, tab: TabId, then: Then, result: BrowserResult) {
        match then {
            Then::Reply(call) => self.finish(tab, call, result),
            Then::Capture(call) => match self.tabs.get_mut(&tab).filter(|tab| !tab.lease.is_agent()) {
                Some(paused) => paused.live.queue.insert(0, call),
                None => self.forward(tab, call),
            },
            Then::Moved(id) => self.disclose(tab, Notice::Reply { id, result: Ok(json::raw(&json!({}))) }),
            Then::Operated { owner, call } => self.reply(owner, call, result.map_err(Into::into)),
            Then::CopyPdf(pdf) => self.copy_pdf_further(tab, *pdf, result),
            Then::Continue(step) => step(self, tab),
            Then::Read(step) => step(self, tab, result),
            Then::Adopt { .. } => {}
        }
    }

    fn finish(&mut self, id: TabId, call: ClientCall, result: BrowserResult) {
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let result = match result {
            // A worker that has gone says nothing of the tab's debugger.
            Err(CommandError::NotSent) if !call.retried && call.kind != CommandKind::Body => {
                if tab.live.debugger == Debugger::On {
                    tab.live.debugger = Debugger::Off;
                }
                tab.live.queue.push(ClientCall { retried: true, ..call });
                return self.flush(id);
            }
            Err(error) => Err(error.into()),
            // Only a CDP client's call outlasts a takeover. The guard may have stopped this one.
            Ok(_) if call.is_input() && !tab.lease.is_agent() => {
                Err(Refusal::Browser("The user took over as this input came, so the page may not have got it.".into()))
            }
            Ok(result) => Ok(self.filter_result(id, &call, result)),
        };
        if call.kind == CommandKind::Capture {
            self.tell_guard(id, "conceal", json!([false]), None);
        }
        self.disclose(id, Notice::Reply { id: call.id, result });
    }

    /// Answers every open call on a tab with `refusal`. Results that come later are dropped.
    pub(crate) fn refuse_open_calls(&mut self, id: TabId, refusal: &Refusal) {
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let owner = tab.owner;
        let mut calls: Vec<CallId> =
            tab.live.queue.drain(..).map(|call| call.id).chain(tab.live.opening.take()).collect();
        let UnclaimedNavigation { held, requests, .. } = tab.live.unclaimed.take().unwrap_or_default();
        for notice in held.into_iter().chain(tab.live.cdp_client.deferred.drain(..)) {
            if let Notice::Reply { id, .. } = notice {
                calls.push(id);
            }
        }
        self.pending.retain(|_, (tab, then)| match then {
            Then::Reply(ClientCall { id: call, .. })
            | Then::Capture(ClientCall { id: call, .. })
            | Then::Moved(call)
                if *tab == Some(id) =>
            {
                calls.push(*call);
                false
            }
            _ => true,
        });
        for call in calls {
            self.reply(owner, call, Err(refusal.clone()));
        }
        for request in requests {
            self.check_request(id, request);
        }
    }
}
