//! The guard: the script in each document of an agent tab that senses the person and draws the overlay.

use pillion_protocol::Command;
use pillion_wire::{Notice, TabId};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::person::input_marks::AGENT_TWIST;
use crate::person::secrets::{Edit, TypedSecrets};
use crate::state::{Context, Debugger};
use crate::{Broker, CommandError, Effect, PillPress, Then};

/// The guard's isolated world. Only scripts in it can call [`BINDING`], and no client can enter it.
pub const WORLD: &str = "pillion-guard";
pub const BINDING: &str = "pillionReport";

const SCRIPTS: &str = include_str!(concat!(env!("OUT_DIR"), "/page/guard.js"));
const BROWSER_API: &str = include_str!(concat!(env!("OUT_DIR"), "/page/browser-api.js"));
const STYLES: &str = concat!(include_str!("../page/overlay.css"), include_str!("../page/pill.css"));

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
enum GuardReport {
    /// The top document wants its view. `framed` says that it can also hold the extension's pill frame.
    Hello {
        framed: bool,
    },
    /// The overlay asks whether the broker is still there.
    Ping,
    /// The person has pressed a pointer, or a key that takes the tab over.
    Takeover,
    /// The guard has refused a step of the agent's, and wants to know whether the person still has the tab.
    Refused,
    /// Whether the person has just gone into a field for a secret, or has left it.
    MeansSecret(bool),
    /// The page has tried to write to the clipboard while the agent held the tab.
    Copied,
    Press(PillPress),
    /// Whether the pill is in plain view. It is sent anew when the pill has moved.
    Uncovered(bool),
    Edit(Edit),
    /// The debugger is back, and may have missed this edit of the person's.
    EarlierEdit(Edit),
    /// An option of a select was chosen by real input.
    Chose,
    /// While pointing, the person has clicked an element of this document, sent their note, or pressed Escape.
    Picked,
    Note(String),
    CancelPointing,
    /// The top document is navigating, by its own script or by the browser's controls.
    Navigate {
        by_script: bool,
    },
}

impl Broker {
    /// A tab that nobody watches gets its guard when the operator first takes it over.
    pub(crate) fn has_guard(&self, id: TabId) -> bool {
        self.config.watched || self.tabs.get(&id).is_some_and(|tab| tab.live.ever_operated)
    }

    pub(crate) fn install_guard(&mut self, tab: TabId, session: Option<&str>) {
        let Some(state) = self.tabs.get(&tab) else { return };
        let settings = json!({
            "styles": self.config.watched.then_some(STYLES),
            "agentTwist": AGENT_TWIST,
            "heedsInput": self.heeds_input(tab),
            "signalName": state.signal_name,
        });
        let source = format!("(() => {{\n{SCRIPTS}\nstartGuard({settings});\n}})()");
        self.send(tab, session, Command::RuntimeAddBinding, json!({ "name": BINDING, "executionContextName": WORLD }));
        let script = json!({ "source": source, "worldName": WORLD, "runImmediately": true });
        self.send(tab, session, Command::PageAddScriptToEvaluateOnNewDocument, script);
    }

    /// Wraps `print`, and the clipboard of a browser that a person can see. A CDP client's unseen browser stays as it is.
    pub(crate) fn wrap_browser_api(&mut self, tab: TabId, session: Option<&str>) {
        let is_watched = self.config.watched;
        if is_watched || !self.is_cdp_client(tab) {
            let source = format!("(() => {{\n{BROWSER_API}\nwrapBrowserApi({is_watched});\n}})()");
            let script = json!({ "source": source, "runImmediately": true });
            self.send(tab, session, Command::PageAddScriptToEvaluateOnNewDocument, script);
        }
    }

    /// Calls a method of the guard in the top document. With no overlay there, `then` follows at once.
    pub(crate) fn tell_guard(&mut self, tab: TabId, method: &str, args: Value, then: Option<Then>) {
        match (self.tabs.get(&tab).and_then(|tab| tab.live.top_guard()), then) {
            (Some(context), then) if self.config.watched => self.call_guard(tab, &context, method, args, then),
            (_, Some(then)) => self.resume(tab, then, Err(CommandError::NotSent)),
            (_, None) => {}
        }
    }

    pub(crate) fn call_guard(&mut self, tab: TabId, context: &Context, method: &str, args: Value, then: Option<Then>) {
        let params = json!({
            "expression": format!("globalThis.pillionGuard?.{method}(...{args})"),
            "contextId": context.id,
            "awaitPromise": true,
            "returnByValue": true,
        });
        self.send_then(tab, context.session.as_deref(), Command::RuntimeEvaluate, params, then);
    }

    pub(crate) fn redraw(&mut self, tab: TabId) {
        if let Some(view) = self.pill(tab) {
            self.tell_guard(tab, "render", json!([view]), None);
            self.effects.push(Effect::Redraw(tab));
        }
    }

    pub(crate) fn place_cursor(&mut self, tab: TabId) {
        if let Some((x, y)) = self.tabs.get(&tab).and_then(|tab| tab.live.pointer) {
            self.tell_guard(tab, "point", json!([x, y, false]), None);
        }
    }

    fn on_edit(&mut self, id: TabId, edit: Edit, is_persons: bool) {
        let Some(tab) = self.tabs.get_mut(&id) else { return };
        let record =
            if is_persons || !tab.lease.is_agent() { TypedSecrets::record } else { TypedSecrets::record_derived };
        if record(&mut tab.typed, edit) {
            let notice = Notice::Lease { tab: id, lease: tab.lease, typed: tab.typed.values() };
            self.disclose(id, notice);
            self.effects.push(Effect::Changed);
        }
    }

    /// A password manager's menu detaches the debugger just as the person is about to type a password, and so does Cancel.
    pub(crate) fn on_relayed(&mut self, id: TabId, payload: &str) {
        let Some(tab) = self.tabs.get_mut(&id).filter(|tab| tab.live.debugger != Debugger::On) else { return };
        match pillion_wire::json::parse(payload) {
            Ok(GuardReport::Takeover) => self.take_over(id),
            Ok(GuardReport::MeansSecret(means_secret)) => tab.typed.means_secret = means_secret,
            Ok(GuardReport::Edit(edit)) => self.on_edit(id, edit, false),
            _ => {}
        }
    }

    pub(crate) fn on_report(&mut self, id: TabId, context: Context, payload: &str) {
        let is_cdp_client = self.is_cdp_client(id);
        let (Ok(report), Some(tab)) = (pillion_wire::json::parse(payload), self.tabs.get_mut(&id)) else { return };
        match report {
            GuardReport::Hello { framed } => {
                // The frame would be one more for a CDP client to find.
                let framed = framed && !is_cdp_client;
                // A document that returns from the back-forward cache may speak before its context is announced.
                let top = tab.live.top_frame.clone();
                tab.live.guards.retain(|_, frame| *frame != top);
                tab.live.guards.insert(context.clone(), top);
                let url = match &self.config.pill_url {
                    Some(url) if framed => {
                        Some(format!("{url}#{}", tab.live.nonce.insert(uuid::Uuid::new_v4().simple().to_string())))
                    }
                    _ => None,
                };
                if !tab.lease.is_agent() {
                    self.tell_holder(id, &context, None);
                }
                self.place_cursor(id);
                self.draw_if_seen(id);
                self.redraw(id);
                if let Some(url) = url {
                    self.tell_guard(id, "offerFrame", json!([url]), None);
                }
            }
            GuardReport::Ping => self.call_guard(id, &context, "pong", json!([]), None),
            GuardReport::Takeover => {
                self.take_over(id);
                self.tell_holder(id, &context, None);
            }
            GuardReport::MeansSecret(means_secret) => tab.typed.means_secret = means_secret,
            GuardReport::Refused => self.tell_holder(id, &context, None),
            GuardReport::Copied => self.disclose(id, Notice::Copied { tab: id }),
            GuardReport::Press(press) => self.on_press(id, press),
            GuardReport::Uncovered(uncovered) => tab.live.uncovered = uncovered.then_some(self.now),
            GuardReport::Edit(edit) => self.on_edit(id, edit, false),
            GuardReport::EarlierEdit(edit) if edit.value.as_ref().is_some_and(|value| edit.is_secret(value)) => {
                self.on_edit(id, edit, true)
            }
            GuardReport::EarlierEdit(_) => {}
            GuardReport::Chose => {
                if !tab.live.agent_just_acted(self.now) {
                    self.take_over(id);
                }
            }
            GuardReport::Picked => self.on_picked(id, &context),
            GuardReport::Note(note) => self.on_note(id, &note),
            GuardReport::CancelPointing => self.cancel_pointing(id),
            GuardReport::Navigate { by_script } => self.on_page_navigates(id, by_script),
        }
    }
}
