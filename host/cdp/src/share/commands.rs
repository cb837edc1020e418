//! The road of a program's command to a tab, and of its answer back.

use pillion_model::address::Address;
use pillion_protocol::Command;
use pillion_wire::client::{Cdp, Op, Request};
use pillion_wire::{TabId, json};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::sessions::{Target, Watch};
use super::{Asker, CLOSED, ClientCommand, Output, Share};

/// The domains whose events a session hears only once it has enabled them. Any command enables another.
const SWITCHED: [&str; 6] = ["Runtime", "Page", "Network", "Log", "Fetch", "Audits"];
/// The keys under which answers and events hold a page's text.
const TEXTS: [&str; 8] = ["value", "s", "description", "outerHTML", "nodeValue", "attributes", "strings", "postData"];

/// What to do with the broker's reply.
pub enum Then {
    Nothing,
    Reply(Asker),
    /// Answer with this.
    Done(Asker, Value),
    /// Tell of the contexts, then answer.
    EnableRuntime(Asker),
    AutoAttach(Asker, Watch),
    /// A tab has opened, which is to load this URL.
    Opened(Asker, Option<String>),
    /// That tab's navigation has begun, or failed.
    Sent(Asker, TabId),
    FirstPage,
    Info(TabId, Option<Asker>),
    Tree(TabId, Option<String>),
    DeleteCookies(Asker),
}

impl Share {
    pub(super) fn send(
        &mut self,
        tab: TabId,
        session: Option<String>,
        method: impl AsRef<str>,
        params: &Value,
        then: Then,
    ) {
        self.call(Op::Cdp { tab, message: Cdp::new(session.as_deref(), method, params) }, then);
    }

    /// The URL in the form by which the rules judge it.
    pub(super) fn admit_url(&self, url: &str) -> Result<String, String> {
        let address = Address::parse(url).map_err(|error| error.to_string())?;
        match self.rules.bar_on_document(address.as_str()) {
            Some(_) => Err(format!(
                "ORIGIN_BLOCKED: The user's origin rules bar {}.",
                pillion_model::origins::for_the_record(address.as_str())
            )),
            None => Ok(address.as_str().into()),
        }
    }

    fn hide_in(&self, value: &mut Value, is_text: bool) {
        match value {
            Value::String(text) if is_text => *text = self.mask.apply(text),
            Value::Array(items) => items.iter_mut().for_each(|item| self.hide_in(item, is_text)),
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
        let Some(mut value) = (!self.mask.is_empty()).then(|| json::parse::<Value>(raw.get()).ok()).flatten() else {
            return raw.get().into();
        };
        self.hide_in(&mut value, false);
        value.to_string().into()
    }

    pub(super) fn stop_intercepting(&mut self, target: &Target) {
        let is_shared =
            !self.sessions_where(|other| other.target == *target && other.domains.contains("Fetch")).is_empty();
        if let (Target::Page(tab, real), false) = (target, is_shared) {
            self.send(*tab, real.clone(), Command::FetchDisable, &json!({}), Then::Nothing);
        }
    }

    /// Replaces each path with the real file, if the settings allow it.
    fn admit_files(&self, files: Option<&mut Value>) -> Result<(), String> {
        for file in files.and_then(Value::as_array_mut).into_iter().flatten() {
            *file = self.files.upload(file.as_str().unwrap_or_default())?.to_string_lossy().into();
        }
        Ok(())
    }

    /// The parameters of a page's command, as the broker takes them.
    fn adapt(&mut self, method: &str, mut params: Value) -> Result<Value, String> {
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

    fn on_page_command(&mut self, asker: Asker, tab: TabId, real: Option<String>, method: &str, params: Value) {
        let params = match self.adapt(method, params) {
            Ok(params) => params,
            Err(why) => return self.answer(&asker, Err(why)),
        };
        let (domain, verb) = method.split_once('.').unwrap_or_default();
        if let Some(domains) =
            self.sessions.get_mut(&asker.session).map(|session| &mut session.domains).filter(|all| all.len() < 100)
        {
            match verb {
                "disable" => _ = domains.remove(domain),
                "addBinding" | "setInterceptDrags" => _ = domains.insert(method.into()),
                _ if domain == "Runtime" || verb != "enable" && SWITCHED.contains(&domain) => {}
                _ => _ = domains.insert(domain.into()),
            }
        }
        let activity = match Command::parse(method) {
            None if method == "Page.close" => return self.call(Op::CloseTab { tab }, Then::Done(asker, json!({}))),
            Some(Command::RuntimeEnable) => return self.send(tab, real, method, &params, Then::EnableRuntime(asker)),
            Some(Command::PageNavigate) => Some("Opening a page"),
            Some(Command::InputDispatchMouseEvent) if params["type"] == "mousePressed" => Some("Clicking"),
            Some(Command::InputInsertText) => Some("Typing"),
            _ => None,
        };
        self.output.extend(activity.map(|text| Output::Request(Request::Activity { tab, text: text.into() })));
        self.send(tab, real, method, &params, Then::Reply(asker));
    }

    pub(super) fn on_command(&mut self, asker: Asker, command: ClientCommand) {
        let Some(own) = self.sessions.get(&asker.session).map(|session| session.target.clone()) else {
            return self.answer(&asker, Err("Session with given id not found.".into()));
        };
        let looks = [Command::TargetGetTargets, Command::TargetSetAutoAttach, Command::TargetSetDiscoverTargets]
            .iter()
            .any(|look| command.method == *look);
        if looks && std::mem::take(&mut self.owes_page) && self.pages.is_empty() {
            self.held = Some(Vec::new());
            self.call(Op::OpenTab, Then::FirstPage);
        }
        if let Some(held) = &mut self.held {
            self.open_bytes += command.params.as_ref().map_or(0, |params| params.get().len());
            return held.push((asker, command));
        }
        let params = command.params.and_then(|params| json::parse(params.get()).ok()).unwrap_or_else(|| json!({}));
        match (self.on_browser_command(&asker, &own, &command.method, &params), own) {
            (None, Target::Page(tab, real)) => self.on_page_command(asker, tab, real, &command.method, params),
            (Some(Ok(Some(result))), _) => self.answer(&asker, Ok(result)),
            (Some(Err(why)), _) => self.answer(&asker, Err(why)),
            _ => {}
        }
    }

    fn on_opened(&mut self, asker: Asker, url: Option<String>, result: Result<Box<RawValue>, String>) {
        let tab = result.and_then(|tab| {
            json::parse(tab.get()).ok().filter(|tab| self.pages.contains_key(tab)).ok_or(CLOSED.into())
        });
        match (tab, url) {
            (Ok(tab), Some(url)) => {
                self.send(tab, None, Command::PageNavigate, &json!({ "url": url }), Then::Sent(asker, tab))
            }
            (tab, _) => self.answer(&asker, tab.map(|tab| json!({ "targetId": self.pages[&tab].target }))),
        }
    }

    pub(super) fn resume(&mut self, then: Then, result: Result<Box<RawValue>, String>) {
        let parsed = |result: &Result<Box<RawValue>, String>| {
            result.as_ref().ok().and_then(|raw| json::parse::<Value>(raw.get()).ok())
        };
        match (then, result) {
            (Then::FirstPage, _) => {
                for (asker, command) in self.held.take().unwrap_or_default() {
                    self.open_bytes -= command.params.as_ref().map_or(0, |params| params.get().len());
                    self.on_command(asker, command);
                }
            }
            (Then::Opened(asker, url), result) => self.on_opened(asker, url, result),
            (Then::Sent(asker, tab), result) => {
                let Some(page) = self.pages.get(&tab) else { return self.answer(&asker, Err(CLOSED.into())) };
                let mut answer = json!({ "targetId": page.target });
                if let Some(why) = parsed(&result).and_then(|result| result.get("errorText").cloned()) {
                    answer["errorText"] = why;
                }
                self.answer(&asker, Ok(answer));
            }
            (Then::Info(tab, asker), result) => {
                if let Some(result) = parsed(&result) {
                    self.on_info(tab, &result["targetInfo"]);
                }
                if let Some(asker) = asker {
                    self.answer(&asker, Ok(json!({ "targetInfo": self.info(&Target::Page(tab, None)) })));
                }
            }
            (Then::Tree(tab, real), result) => self.on_tree(tab, &real, parsed(&result)),
            (Then::Nothing, _) => {}
            (Then::Reply(asker), Ok(result)) => self.answer_with(&asker, Ok(&self.masked(&result))),
            (Then::Done(asker, answer), Ok(_)) => self.answer(&asker, Ok(answer)),
            (Then::EnableRuntime(asker), Ok(_)) => {
                self.enable_runtime(&asker.session);
                self.answer(&asker, Ok(json!({})));
            }
            (Then::AutoAttach(asker, watch), Ok(_)) => {
                self.set_auto_attach(&asker.session, watch);
                self.answer(&asker, Ok(json!({})));
            }
            (Then::DeleteCookies(asker), result @ Ok(_)) => {
                self.delete_cookies(&asker, &parsed(&result).unwrap_or_default())
            }
            (
                Then::Reply(asker)
                | Then::Done(asker, _)
                | Then::EnableRuntime(asker)
                | Then::AutoAttach(asker, _)
                | Then::DeleteCookies(asker),
                Err(why),
            ) => self.answer(&asker, Err(why)),
        }
    }
}
