//! Events from a tab: what the broker learns from them, and which of them its client hears.

use pillion_protocol::{BindingCall, Command, Event, PageEvent, TargetInfo, TargetParams, domain_of};
use pillion_wire::{Answer, Cdp, Notice, Origin, Subject, TabId, json};
use serde::Deserialize;
use serde_json::json;

use crate::filter::cdp_client::is_public;
use crate::filter::{Audience, audience};
use crate::network::traffic;
use crate::person::secrets::Edit;
use crate::state::Context;
use crate::{Broker, Effect, Tab, cdp_client, guard, holds};

/// The browser keeps whatever a page logs alive for the debugger, so it is told to let go after this many messages.
const MAX_LOGGED: u32 = 500;

/// What the broker reads of the `Runtime` events, and of the exception in one.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct RuntimeEvent {
    context: NewContext,
    exception_details: Option<Box<RuntimeEvent>>,
    execution_context_id: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct NewContext {
    id: i64,
    name: String,
    origin: String,
    aux_data: ContextPlace,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ContextPlace {
    frame_id: String,
    is_default: bool,
}

fn is_extension(url: &str) -> bool {
    url.starts_with("chrome-extension:")
}

impl Broker {
    pub(crate) fn on_event(&mut self, id: TabId, mut event: Cdp) {
        let is_cdp_client = self.is_cdp_client(id);
        if self.is_from_worker(id, &event) {
            return self.on_worker_event(id, event);
        }
        if event.method == Event::NetworkResponseReceived && event.params.get().contains("\"Document\"") {
            self.check_address(id, &event);
        } else if event.method == Event::NetworkResponseReceivedExtraInfo {
            self.note_address_space(id, &event);
        }
        let public = match (Event::parse(&event.method), domain_of(&event.method)) {
            (Some(Event::TargetAttachedToTarget | Event::TargetInfoChanged), _) => self.on_target(id, &event),
            (Some(Event::TargetDetachedFromTarget), _) => self.on_session_ended(id, &event),
            (Some(Event::FetchRequestPaused | Event::FetchAuthRequired), _) => {
                return self.on_request_paused(id, &event);
            }
            (_, "Network") => {
                self.note_worker_script(id, &event);
                let is_development = self.is_development(id) || self.live(id).is_some_and(|it| it.loads_development);
                if is_cdp_client {
                    !traffic::is_of_extension(&event)
                } else {
                    traffic::filter_event(&mut event, is_development)
                }
            }
            _ if event.method == Event::LogEntryAdded || audience(&event.method) == Audience::Nobody => {
                !event.params.get().contains("chrome-extension:")
            }
            (Some(name), "Page") => self.on_page_event(id, name, &event),
            (Some(name), "Runtime") => self.on_runtime_event(id, name, &event),
            _ => true,
        };
        let known = |session| self.tabs.get(&id).is_some_and(|tab| tab.live.sessions.contains_key(session));
        let is_listed = audience(&event.method) == Audience::Client || is_cdp_client && is_public(&event.method);
        if public && is_listed && event.session.as_ref().is_none_or(known) {
            if is_cdp_client && domain_of(&event.method) == "Network" {
                event.params = cdp_client::without_cookies(event.params);
            }
            self.disclose(id, Notice::Cdp { tab: id, message: event });
        }
    }

    /// Sets up a new cross-process frame, and lets a worker run. A frame that holds an extension's page has that
    /// extension's privileges, so no client may know or use it. Returns whether the client may hear of the event.
    pub(crate) fn on_target(&mut self, id: TabId, event: &Cdp) -> bool {
        let is_cdp_client = self.is_cdp_client(id);
        let (Ok(target), Some(tab)) = (json::parse::<TargetParams>(event.params.get()), self.tabs.get_mut(&id)) else {
            return false;
        };
        let TargetInfo { target_id: frame, r#type: kind, url, .. } = target.target_info;
        let hidden = kind != "iframe" || is_extension(&url) || tab.live.hidden_frames.contains(&frame);
        if hidden {
            tab.live.sessions.retain(|_, known| *known != frame);
        }
        let session = target.session_id;
        if session.is_empty() {
            return false;
        }
        // A CDP client lets the frame run itself, once it has set it up.
        let is_told = !hidden && is_cdp_client && tab.lease.is_agent() && !tab.live.outside;
        if !hidden {
            tab.live.sessions.insert(session.clone(), frame);
            if is_cdp_client {
                tab.live.cdp_client.announce(cdp_client::NewHandle::Session(session.clone()), event);
            }
            self.set_up_session(id, Some(&session));
        }
        self.on_worker(id, &session, &kind, &url);
        if !is_told {
            self.send(id, Some(&session), Command::RuntimeRunIfWaitingForDebugger, json!({}));
        }
        !hidden
    }

    /// Returns whether the client may hear of the event.
    fn on_page_event(&mut self, id: TabId, name: Event, event: &Cdp) -> bool {
        let Ok(params) = json::parse::<PageEvent>(event.params.get()) else { return false };
        let leads_to_development = self.rules(id).is_some_and(|rules| rules.is_development(&params.url));
        let Some(tab) = self.tabs.get_mut(&id) else { return false };
        let live = &mut tab.live;
        let top = params.frame_id == live.top_frame;
        match name {
            Event::PageFrameRequestedNavigation | Event::PageFrameStartedNavigating
                if !top && is_extension(&params.url) =>
            {
                live.sessions.retain(|_, frame| *frame != params.frame_id);
                live.hidden_frames.insert(params.frame_id);
                return false;
            }
            Event::PageFrameRequestedNavigation if top && params.disposition == "currentTab" => self.claim(id),
            Event::PageFrameStartedNavigating if top => {
                live.loads_development = leads_to_development;
                self.on_navigation(id, &params.navigation_type);
            }
            Event::PageFrameNavigated if params.frame.id == live.top_frame => {
                (live.shows_error, live.loads_development) = (params.frame.unreachable_url.is_some(), false);
                (live.uncovered, live.documents) = (None, live.documents.wrapping_add(1));
                self.enter_page_for_pdfs(id, &params.frame);
                self.drop_popup_claim(id);
                self.forget_dropped(id);
                if self.subject(id) == Some(Subject::Action) {
                    self.answer(id, Answer::Void);
                }
                self.arrive(id, params.frame.address().into());
                self.give_up_pointing(id);
                // A page that comes back from the cache does not announce its tools again.
                if params.r#type == "BackForwardCacheRestore" {
                    self.follow_page_tools(id);
                }
            }
            Event::PageFrameNavigated if params.frame.unreachable_url.is_some() => {
                _ = live.failed_frames.insert(params.frame.id)
            }
            Event::PageFrameNavigated => {
                live.failed_frames.remove(&params.frame.id);
                self.note_host(id, &params.frame.url);
            }
            Event::PageDomContentEventFired if event.session.is_none() => self.on_parsed(id),
            Event::PageDownloadWillBegin => {
                // As the browser does with a tab that it has opened for a file.
                let is_spent = live.link.is_some();
                self.claim_download(id, params.url, params.suggested_filename);
                self.effects.extend(is_spent.then_some(Effect::Close(id)));
            }

            Event::PageJavascriptDialogOpening => {
                (live.dialog, live.answered) = (Some(event.params.clone()), false);
                if params.r#type == "beforeunload" && tab.lease.is_agent() && live.behind {
                    self.effects.push(Effect::KeepBehind(id));
                }
            }
            Event::PageJavascriptDialogClosed => {
                let asked = live.dialog.take().and_then(|dialog| json::parse::<PageEvent>(dialog.get()).ok());
                // A page that was allowed to leave does so now.
                live.claim = Some(self.now);
                // Switching tabs dismisses a dialog too, so only a yes is surely the person's doing.
                let by_person = !live.answered && (self.config.watched || live.operated);
                if tab.asked.as_ref().is_some_and(|asked| asked.question.subject == Subject::Dialog) {
                    // The client must know that the dialog has gone before it hears the answer.
                    self.disclose(id, Notice::Cdp { tab: id, message: event.clone() });
                    self.answer(id, if params.result && by_person { Answer::Yes } else { Answer::No });
                    return false;
                } else if params.result && by_person {
                    let hints = asked.map(|asked| asked.message.to_lowercase()).unwrap_or_default();
                    let sensitive = hints.contains("pass");
                    let (entry, value) = (params.user_input.clone(), Some(params.user_input));
                    tab.typed.record(Edit { entry, value, sensitive, hints, ..Edit::default() });
                    self.take_over(id);
                    self.effects.push(Effect::Changed);
                }
            }
            _ => {}
        }
        true
    }

    /// Returns whether the client may hear of the event.
    fn on_runtime_event(&mut self, id: TabId, name: Event, event: &Cdp) -> bool {
        if name == Event::RuntimeBindingCalled {
            return json::parse(event.params.get()).is_ok_and(|call| self.on_binding(id, event.session.clone(), &call));
        }
        let Ok(params) = json::parse::<RuntimeEvent>(event.params.get()) else { return false };
        let Some(Tab { live, lease, .. }) = self.tabs.get_mut(&id) else { return false };
        let number = params.exception_details.and_then(|it| it.execution_context_id).or(params.execution_context_id);
        let context = Context { session: event.session.clone(), id: number.unwrap_or_default() };
        match name {
            Event::RuntimeExecutionContextCreated => self.on_new_context(id, params.context, event),
            Event::RuntimeConsoleApiCalled | Event::RuntimeExceptionThrown => {
                let is_the_pages = live.page_worlds.contains(&context) || live.cdp_client.knows(&context);
                live.logged = (live.logged + 1) % MAX_LOGGED;
                if live.logged == 0 && lease.is_agent() {
                    self.send(id, event.session.as_deref(), Command::RuntimeDiscardConsoleEntries, json!({}));
                }
                is_the_pages
            }
            Event::RuntimeExecutionContextDestroyed => {
                live.guards.remove(&context);
                live.page_worlds.remove(&context);
                live.cdp_client.forget_contexts(|gone| *gone == context)
            }
            Event::RuntimeExecutionContextsCleared => {
                live.guards.retain(|guard, _| guard.session != event.session);
                live.page_worlds.retain(|world| world.session != event.session);
                live.cdp_client.forget_contexts(|gone| gone.session == event.session);
                if event.session.is_none() {
                    live.hidden_frames.clear();
                }
                true
            }
            _ => true,
        }
    }

    /// Returns whether the client may hear of the context.
    fn on_new_context(&mut self, id: TabId, new: NewContext, event: &Cdp) -> bool {
        let barred = self.rules(id).is_some_and(|rules| rules.bar_on_frame(&new.origin).is_some());
        let (is_cdp_client, is_guard) = (self.is_cdp_client(id), new.name == guard::WORLD);
        let Some(Tab { live, lease, .. }) = self.tabs.get_mut(&id) else { return false };
        if !is_guard && (barred || is_extension(&new.origin)) {
            return false;
        }
        let (context, origin) = (Context { session: event.session.clone(), id: new.id }, Origin::of(&new.origin));
        let ContextPlace { frame_id, is_default } = new.aux_data;
        if is_default && let Some(origin) = &origin {
            live.shown_hosts.insert(origin.host.clone());
        }
        if is_guard {
            live.guards.retain(|_, frame| *frame != frame_id);
            live.guards.insert(context.clone(), frame_id);
            // A new guard assumes that the agent holds the tab.
            if !lease.is_agent() {
                self.tell_holder(id, &context, None);
            }
            return false;
        }
        if is_cdp_client {
            live.cdp_client.announce(cdp_client::NewHandle::Context(context.clone()), event);
        }
        if is_default {
            live.page_worlds.insert(context);
            let is_web = live.url.starts_with("http") && !live.shows_error;
            if is_web && origin.is_none() && !live.failed_frames.contains(&frame_id) {
                live.sandboxed = true;
                self.effects.push(Effect::Changed);
            }
        }
        true
    }

    /// Returns whether the client may hear of the call.
    fn on_binding(&mut self, id: TabId, session: Option<String>, call: &BindingCall) -> bool {
        let context = Context { session, id: call.execution_context_id };
        match call.name.as_str() {
            guard::BINDING => self.on_report(id, context, &call.payload),
            holds::BINDING => self.on_script_report(id, context.session.as_deref(), Some(context.id), &call.payload),
            _ => return self.tabs.get(&id).is_some_and(|tab| tab.live.cdp_client.knows(&context)),
        }
        false
    }

    /// Returns whether the client knew the session.
    fn on_session_ended(&mut self, id: TabId, event: &Cdp) -> bool {
        let Ok(TargetParams { session_id, .. }) = json::parse(event.params.get()) else { return false };
        let Some(Tab { live, .. }) = self.tabs.get_mut(&id) else { return false };
        live.guards.retain(|guard, _| guard.session.as_ref() != Some(&session_id));
        live.page_worlds.retain(|world| world.session.as_ref() != Some(&session_id));
        live.cdp_client.forget_session(&session_id);
        live.workers.forget(&session_id);
        live.sessions.remove(&session_id).is_some()
    }
}
