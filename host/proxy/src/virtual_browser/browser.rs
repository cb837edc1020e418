//! The commands for the browser as a whole. None of them reaches it: each is answered here, or done through a tab.

use pillion_broker::MAX_HOLD;
use pillion_model::Code;
use pillion_protocol::Command;
use pillion_wire::{Op, Request};
use serde_json::{Value, json};

use super::{CallError, NO_TARGET, OnReply, Output, ReplyTo, SessionKey, VirtualBrowser, VirtualTarget};

/// These commands would take the screen, end the browser or change the user's settings. They succeed and do nothing.
const IGNORED: [&str; 14] = [
    "Browser.crash",
    "Browser.crashGpuProcess",
    "Browser.resetPermissions",
    "Browser.setContentsSize",
    "Browser.setDockTile",
    "Browser.setWindowBounds",
    "Debugger.disable",
    "Debugger.setAsyncCallStackDepth",
    "Debugger.setBlackboxPatterns",
    "Debugger.setPauseOnExceptions",
    "Debugger.setSkipAllPauses",
    "Network.clearBrowserCache",
    "Page.bringToFront",
    "Page.crash",
];

/// The sockets on which the proxy itself sends commands. No program has one.
pub const OWN_SOCKETS: std::ops::RangeFrom<u32> = 1 << 31..;
/// These two commands are taken only on such a socket.
pub const SHOW: &str = "Pillion.show";
pub const LEAVE_QUEUE: &str = "Pillion.leaveQueue";

impl VirtualBrowser {
    fn version(&self) -> Value {
        let product = self.user_agent.split(' ').find(|part| part.contains("Chrome/")).unwrap_or("Chrome/0.0.0.0");
        json!({ "protocolVersion": "1.3", "product": product, "revision": "", "userAgent": self.user_agent, "jsVersion": "" })
    }

    /// Sends a cookie command by any tab that the client holds. The broker confines it to the sites of those tabs.
    fn by_any_tab(&mut self, method: Command, params: &Value, then: OnReply) -> bool {
        let tab = self.pages.iter().min_by_key(|(_, page)| !page.lease.is_agent()).map(|(&tab, _)| tab);
        tab.map(|tab| self.send(tab, None, method, params, then)).is_some()
    }

    pub(super) fn delete_cookies(&mut self, caller: &ReplyTo, listed: &Value) {
        let mut cookies = listed["cookies"].as_array().into_iter().flatten().peekable();
        if cookies.peek().is_none() {
            self.answer(caller, Ok(json!({})));
        }
        while let Some(cookie) = cookies.next() {
            let named = ["name", "domain", "path", "partitionKey"].into_iter().filter(|key| !cookie[key].is_null());
            let then = if cookies.peek().is_none() { OnReply::Reply(caller.clone()) } else { OnReply::Nothing };
            let params = named.map(|key| (key, cookie[key].clone())).collect();
            self.by_any_tab(Command::NetworkDeleteCookies, &params, then);
        }
    }

    fn on_own_command(&mut self, caller: &ReplyTo, method: &str, params: &Value) -> Result<Option<Value>, CallError> {
        let tab = params["targetId"].as_str().and_then(|target| self.tab_of(target)).ok_or(NO_TARGET)?;
        if method == LEAVE_QUEUE {
            self.output.push(Output::Request(Request::LeaveQueue { tab }));
            return Ok(Some(json!({})));
        }
        let (hold_ms, keep) = (params["holdMs"].as_u64().unwrap_or(MAX_HOLD), params["keep"] == true);
        self.call(Op::Stage { tab, hold_ms, keep }, OnReply::Done(caller.clone(), json!({})));
        Ok(None)
    }

    /// Returns `None` for a command that is a page's, and `Some(Ok(None))` if the answer comes later.
    pub(super) fn on_browser_command(
        &mut self,
        caller: &ReplyTo,
        own: &VirtualTarget,
        method: &str,
        params: &Value,
    ) -> Option<Result<Option<Value>, CallError>> {
        let bounds = json!({ "left": 0, "top": 0, "width": 1280, "height": 900, "windowState": "normal" });
        let reply = || OnReply::Reply(caller.clone());
        let unless = |is_sent: bool, answer: Value| (!is_sent).then_some(answer);
        Some(Ok(match (Command::parse(method), method) {
            _ if IGNORED.contains(&method) => Some(json!({})),
            _ if method.starts_with("Target.") => return Some(self.on_target_command(caller, own, method, params)),
            (_, SHOW | LEAVE_QUEUE) if OWN_SOCKETS.contains(&caller.session.socket) => {
                return Some(self.on_own_command(caller, method, params));
            }
            (Some(Command::BrowserGetVersion), _) => Some(self.version()),
            (_, "Browser.getWindowForTarget") => Some(json!({ "windowId": 1, "bounds": bounds })),
            (_, "Browser.getWindowBounds") => Some(json!({ "bounds": bounds })),
            (_, "Debugger.enable") => Some(json!({ "debuggerId": "0" })),
            (_, "Browser.close") => {
                self.answer(caller, Ok(json!({})));
                self.end_session(&SessionKey::root(caller.session.socket), true);
                None
            }
            (Some(Command::BrowserSetDownloadBehavior), _) | (_, "Page.setDownloadBehavior") => {
                self.downloads.configure(&caller.session, params);
                Some(json!({}))
            }
            (_, "Storage.getCookies") => {
                unless(self.by_any_tab(Command::NetworkGetAllCookies, &json!({}), reply()), json!({ "cookies": [] }))
            }
            (_, "Storage.clearCookies" | "Network.clearBrowserCookies") => unless(
                self.by_any_tab(Command::NetworkGetAllCookies, &json!({}), OnReply::DeleteCookies(caller.clone())),
                json!({}),
            ),
            (_, "Storage.setCookies") => {
                if !self.by_any_tab(Command::NetworkSetCookies, &json!({ "cookies": params["cookies"] }), reply()) {
                    let why = "Cookies reach only the sites that this client's tabs are on. Open one first.";
                    return Some(Err(Code::Disabled.because(why).into()));
                }
                None
            }
            _ if matches!(own, VirtualTarget::Page(..)) => return None,
            (Some(Command::RuntimeRunIfWaitingForDebugger), _) => Some(json!({})),
            _ => {
                let why = format!("{method} would reach past this client's tabs, or is for a page's session.");
                return Some(Err(Code::Unsupported.because(why).into()));
            }
        }))
    }
}
