//! Sends a program's command to a tab, and its answer back to the program.

use pillion_model::{Address, Code, for_the_record};
use pillion_protocol::Command;
use pillion_wire::{Cdp, Op, Request, TabId, json};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::sessions::{TargetWatch, VirtualSession, VirtualTarget};
use super::{CLOSED, CallError, ClientCommand, Output, ReplyTo, VirtualBrowser};

/// The domains whose events a session hears only once it has enabled them. Any other domain is enabled by its first command.
const SWITCHED: [&str; 6] = ["Runtime", "Page", "Network", "Log", "Fetch", "Audits"];
/// The keys under which answers and events hold a page's text.
const TEXTS: [&str; 8] = ["value", "s", "description", "outerHTML", "nodeValue", "attributes", "strings", "postData"];

/// What to do with the broker's reply.
pub enum OnReply {
    Nothing,
    Reply(ReplyTo),
    /// Answer with this.
    Done(ReplyTo, Value),
    /// Tell of the contexts, then answer.
    EnableRuntime(ReplyTo),
    AutoAttach(ReplyTo, TargetWatch),
    /// A tab has opened, which is to load this URL.
    Opened(ReplyTo, Option<String>),
    /// That tab's navigation has begun, or failed.
    Sent(ReplyTo, TabId),
    FirstPage,
    Info(TabId, Option<ReplyTo>),
    Tree(TabId, Option<String>),
    DeleteCookies(ReplyTo),
}

impl VirtualBrowser {
    pub(super) fn send(
        &mut self,
        tab: TabId,
        session: Option<String>,
        method: impl AsRef<str>,
        params: &Value,
        then: OnReply,
    ) {
        self.call(Op::Cdp { tab, message: Cdp::new(session.as_deref(), method, params) }, then);
    }

    /// The URL in the form by which the rules judge it.
    pub(super) fn admit_url(&self, url: &str) -> Result<String, CallError> {
        let address = Address::parse(url)?;
        if self.rules.block_reason_for_document(address.as_str()).is_some() {
            let why = format!("The user's origin rules bar {}.", for_the_record(address.as_str()));
            return Err(Code::OriginBlocked.because(why).into());
        }
        Ok(address.as_str().into())
    }

    fn hide_in(&self, value: &mut Value, is_text: bool) {
        match value {
            Value::String(text) if is_text => *text = self.mask.apply(text),
            Value::Array(items) => {
                for item in items {
                    self.hide_in(item, is_text);
                }
            }
            Value::Object(members) => {
                for (key, member) in members {
                    self.hide_in(member, (is_text || TEXTS.contains(&key.as_str())) && !key.ends_with("Id"));
                }
            }
            _ => {}
        }
    }

    /// JSON from a page, without the secrets that the person has typed there.
    pub(super) fn masked<'a>(&self, raw: &'a RawValue) -> std::borrow::Cow<'a, str> {
        if !self.mask.is_empty()
            && let Ok(mut value) = json::parse::<Value>(raw.get())
        {
            self.hide_in(&mut value, false);
            return value.to_string().into();
        }
        raw.get().into()
    }

    pub(super) fn stop_intercepting(&mut self, target: &VirtualTarget) {
        let is_shared =
            !self.sessions_where(|other| other.target == *target && other.domains.contains("Fetch")).is_empty();
        if let (VirtualTarget::Page(tab, real), false) = (target, is_shared) {
            self.send(*tab, real.clone(), Command::FetchDisable, &json!({}), OnReply::Nothing);
        }
    }

    /// Replaces each path with the real file, if the settings allow it.
    fn admit_files(&self, files: Option<&mut Value>) -> Result<(), CallError> {
        for file in files.and_then(Value::as_array_mut).into_iter().flatten() {
            *file = self.files.upload(file.as_str().unwrap_or_default())?.to_string_lossy().into();
        }
        Ok(())
    }

    /// The parameters of a page's command, as the broker takes them.
    fn adapt(&mut self, method: &str, mut params: Value) -> Result<Value, CallError> {
        let Some(members) = params.as_object_mut() else { return Err("Invalid parameters".into()) };
        match Command::parse(method) {
            Some(Command::PageNavigate) => {
                params["url"] = self.admit_url(params["url"].as_str().unwrap_or_default())?.into()
            }
            Some(Command::PageCreateIsolatedWorld) => _ = members.remove("grantUniveralAccess"),
            Some(Command::InputDispatchKeyEvent) => _ = members.remove("nativeVirtualKeyCode"),
            Some(Command::InputDispatchMouseEvent) => {
                self.output.extend((params["type"] == "mousePressed").then_some(Output::Pressing))
            }
            Some(Command::DomSetFileInputFiles) => self.admit_files(members.get_mut("files"))?,
            Some(Command::InputDispatchDragEvent) => self.admit_files(params.pointer_mut("/data/files"))?,
            // The rules judge a URL in its one canonical form.
            _ if method.starts_with("Fetch.") || method.contains("Cookie") => {
                let canonicalize = |owner: &mut Value| {
                    if let Some(url) = owner.get_mut("url") {
                        let address = url.as_str().and_then(|url| Address::parse(url).ok());
                        *url = address.as_ref().map_or("", Address::as_str).into();
                    }
                };
                canonicalize(&mut params);
                for cookie in params.get_mut("cookies").and_then(Value::as_array_mut).into_iter().flatten() {
                    canonicalize(cookie);
                }
            }
            _ => {}
        }
        Ok(params)
    }

    fn on_page_command(&mut self, caller: ReplyTo, tab: TabId, real: Option<String>, method: &str, params: Value) {
        let params = match self.adapt(method, params) {
            Ok(params) => params,
            Err(why) => return self.answer(&caller, Err(why)),
        };
        let (domain, verb) = method.split_once('.').unwrap_or_default();
        if let Some(VirtualSession { domains, .. }) = self.sessions.get_mut(&caller.session)
            && domains.len() < 100
        {
            match verb {
                "disable" => _ = domains.remove(domain),
                "addBinding" | "setInterceptDrags" => _ = domains.insert(method.into()),
                _ if domain == "Runtime" || verb != "enable" && SWITCHED.contains(&domain) => {}
                _ => _ = domains.insert(domain.into()),
            }
        }
        let activity = match Command::parse(method) {
            None if method == "Page.close" => return self.call(Op::CloseTab { tab }, OnReply::Done(caller, json!({}))),
            Some(Command::RuntimeEnable) => {
                return self.send(tab, real, method, &params, OnReply::EnableRuntime(caller));
            }
            Some(Command::PageNavigate) => Some("Opening a page"),
            Some(Command::InputDispatchMouseEvent) if params["type"] == "mousePressed" => Some("Clicking"),
            Some(Command::InputInsertText) => Some("Typing"),
            _ => None,
        };
        self.output.extend(activity.map(|text| Output::Request(Request::Activity { tab, text: text.into() })));
        self.send(tab, real, method, &params, OnReply::Reply(caller));
    }

    pub(super) fn on_command(&mut self, caller: ReplyTo, command: ClientCommand) {
        let Some(own) = self.sessions.get(&caller.session).map(|session| session.target.clone()) else {
            return self.answer(&caller, Err("Session with given id not found.".into()));
        };
        let listings = [Command::TargetGetTargets, Command::TargetSetAutoAttach, Command::TargetSetDiscoverTargets];
        let looks = listings.iter().any(|listing| command.method == *listing);
        if looks && std::mem::take(&mut self.opens_first_page) && self.pages.is_empty() {
            self.held = Some(Vec::new());
            self.call(Op::OpenTab, OnReply::FirstPage);
        }
        if let Some(held) = &mut self.held {
            self.open_bytes += command.params.as_ref().map_or(0, |params| params.get().len());
            return held.push((caller, command));
        }
        let params = command.params.and_then(|params| json::parse(params.get()).ok()).unwrap_or_else(|| json!({}));
        match (self.on_browser_command(&caller, &own, &command.method, &params), own) {
            (None, VirtualTarget::Page(tab, real)) => self.on_page_command(caller, tab, real, &command.method, params),
            (Some(Ok(Some(result))), _) => self.answer(&caller, Ok(result)),
            (Some(Err(why)), _) => self.answer(&caller, Err(why)),
            _ => {}
        }
    }

    fn on_opened(&mut self, caller: ReplyTo, url: Option<String>, result: Result<Box<RawValue>, CallError>) {
        let tab = result.and_then(|tab| {
            json::parse(tab.get()).ok().filter(|tab| self.pages.contains_key(tab)).ok_or(CLOSED.into())
        });
        match (tab, url) {
            (Ok(tab), Some(url)) => {
                self.send(tab, None, Command::PageNavigate, &json!({ "url": url }), OnReply::Sent(caller, tab))
            }
            (tab, _) => self.answer(&caller, tab.map(|tab| json!({ "targetId": self.pages[&tab].target }))),
        }
    }

    pub(super) fn resume(&mut self, then: OnReply, result: Result<Box<RawValue>, CallError>) {
        let parse = |raw: &RawValue| json::parse::<Value>(raw.get()).ok();
        let parsed = |result: &Result<Box<RawValue>, CallError>| result.as_deref().ok().and_then(parse);
        match (then, result) {
            (OnReply::FirstPage, _) => {
                for (caller, command) in self.held.take().unwrap_or_default() {
                    self.open_bytes -= command.params.as_ref().map_or(0, |params| params.get().len());
                    self.on_command(caller, command);
                }
            }
            (OnReply::Opened(caller, url), result) => self.on_opened(caller, url, result),
            (OnReply::Sent(caller, tab), result) => {
                let Some(page) = self.pages.get(&tab) else { return self.answer(&caller, Err(CLOSED.into())) };
                let mut answer = json!({ "targetId": page.target });
                if let Some(why) = parsed(&result).and_then(|result| result.get("errorText").cloned()) {
                    answer["errorText"] = why;
                }
                self.answer(&caller, Ok(answer));
            }
            (OnReply::Info(tab, caller), result) => {
                if let Some(result) = parsed(&result) {
                    self.on_info(tab, &result["targetInfo"]);
                }
                if let Some(caller) = caller {
                    self.answer(&caller, Ok(json!({ "targetInfo": self.info(&VirtualTarget::Page(tab, None)) })));
                }
            }
            (OnReply::Tree(tab, real), result) => self.on_tree(tab, &real, parsed(&result)),
            (OnReply::Nothing, _) => {}
            (OnReply::Reply(caller), Ok(result)) => self.answer_with(&caller, Ok(&self.masked(&result))),
            (OnReply::Done(caller, answer), Ok(_)) => self.answer(&caller, Ok(answer)),
            (OnReply::EnableRuntime(caller), Ok(_)) => {
                self.enable_runtime(&caller.session);
                self.answer(&caller, Ok(json!({})));
            }
            (OnReply::AutoAttach(caller, watch), Ok(_)) => {
                self.set_auto_attach(&caller.session, watch);
                self.answer(&caller, Ok(json!({})));
            }
            (OnReply::DeleteCookies(caller), Ok(listed)) => {
                self.delete_cookies(&caller, &parse(&listed).unwrap_or_default())
            }
            (
                OnReply::Reply(caller)
                | OnReply::Done(caller, _)
                | OnReply::EnableRuntime(caller)
                | OnReply::AutoAttach(caller, _)
                | OnReply::DeleteCookies(caller),
                Err(why),
            ) => self.answer(&caller, Err(why)),
        }
    }
}
