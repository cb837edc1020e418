//! The list of the allowed: which commands a client may send to its own tab, and which events it may hear.
//!
//! Anything that reaches past one tab is absent, such as the cookie jar, other targets and storage by origin. So is
//! anything that would disarm the guard, raise the tab, or replay what happened while the person drove.

use pillion_wire::client::{Cdp, Refusal};
use pillion_wire::json;
use serde::Deserialize;

use crate::guard;
use crate::raw::filter::Special;

/// What the broker must know about an allowed command.
#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Plain,
    Navigate,
    Capture,
    Answer,
    /// Reads the body of an answer. No other command may go to a worker.
    Body,
    Script {
        context: Option<i64>,
    },
    Pointer {
        x: f64,
        y: f64,
        press: bool,
    },
    KeyDown {
        pastes: bool,
    },
    Special(Special),
}

/// The parameters that any rule looks at.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Params {
    url: String,
    world_name: String,
    grant_univeral_access: bool, // The protocol spells it so.
    #[serde(alias = "executionContextId")]
    context_id: Option<i64>,
    unique_context_id: Option<String>,
    target_id: Option<String>,
    r#type: String,
    x: f64,
    y: f64,
    modifiers: u8,
    windows_virtual_key_code: u8,
    native_virtual_key_code: Option<i64>,
    commands: Vec<String>,
}

/// The editing commands that macOS needs beside a key. None of them touches the clipboard.
const EDITING_COMMANDS: [&str; 3] = ["selectAll", "undo", "redo"];

const KEY_V: u8 = 86;
const KEY_INSERT: u8 = 45;
const CONTROL_OR_META: u8 = 2 | 4;
const SHIFT: u8 = 8;

fn is_web_url(url: &str) -> bool {
    url == "about:blank" || url.starts_with("http://") || url.starts_with("https://")
}

pub fn check(command: &Cdp) -> Result<Kind, Refusal> {
    check_with(command, |name| EDITING_COMMANDS.contains(&name))
}

pub(crate) fn check_with(command: &Cdp, allows_editing: impl Fn(&str) -> bool) -> Result<Kind, Refusal> {
    let method = command.method.as_str();
    let forbidden = |why: &str| Err(Refusal::Forbidden(format!("{method} {why}")));
    let Some(params) =
        json::parse::<Params>(command.params.get()).ok().filter(|_| command.params.get().starts_with('{'))
    else {
        return forbidden("has malformed parameters");
    };
    match method {
        "Page.navigate" if !is_web_url(&params.url) => forbidden("may open only http, https and about:blank"),
        "Page.navigate" | "Page.reload" | "Page.navigateToHistoryEntry" => Ok(Kind::Navigate),
        "Page.handleJavaScriptDialog" => Ok(Kind::Answer),
        "Page.captureScreenshot" | "Page.printToPDF" => Ok(Kind::Capture),
        "Page.createIsolatedWorld" if params.world_name == guard::WORLD || params.grant_univeral_access => {
            forbidden("may not enter the guard's world or other origins")
        }
        "Runtime.evaluate" | "Runtime.callFunctionOn" | "DOM.resolveNode" if params.unique_context_id.is_none() => {
            Ok(Kind::Script { context: params.context_id })
        }
        "Input.dispatchMouseEvent" => {
            Ok(Kind::Pointer { x: params.x, y: params.y, press: params.r#type == "mousePressed" })
        }
        // With a native key code, a key that the page leaves unhandled would reach the browser's own shortcuts.
        "Input.dispatchKeyEvent" if params.native_virtual_key_code.is_some() => forbidden("may not send native keys"),
        "Input.dispatchKeyEvent" if params.commands.iter().any(|name| !allows_editing(name)) => {
            forbidden("may not send that editing command")
        }
        "Input.dispatchKeyEvent" if matches!(params.r#type.as_str(), "keyDown" | "rawKeyDown") => {
            let held = |mask| params.modifiers & mask != 0;
            let pastes = match params.windows_virtual_key_code {
                KEY_V => held(CONTROL_OR_META),
                KEY_INSERT => held(SHIFT),
                _ => false,
            };
            Ok(Kind::KeyDown { pastes })
        }
        "Target.getTargetInfo" if params.target_id.is_some() => forbidden("may not name another target"),
        "Network.getResponseBody" | "Network.streamResourceContent" => Ok(Kind::Body),
        "DOM.describeNode"
        | "DOM.setFileInputFiles"
        | "DOMDebugger.getEventListeners"
        | "Input.dispatchDragEvent"
        | "Input.dispatchKeyEvent"
        | "Input.imeSetComposition"
        | "Input.insertText"
        | "Page.createIsolatedWorld"
        | "Page.getLayoutMetrics"
        | "Page.getNavigationHistory"
        | "Page.stopLoading"
        | "Runtime.releaseObjectGroup"
        | "Target.getTargetInfo" => Ok(Kind::Plain),
        _ => forbidden("is not among the commands that a client may send"),
    }
}

/// Whether a client may hear this event of its own tab.
pub fn is_public(method: &str) -> bool {
    matches!(
        method,
        "Input.dragIntercepted"
            | "Inspector.targetCrashed"
            | "Log.entryAdded"
            | "Network.loadingFailed"
            | "Network.loadingFinished"
            | "Network.requestWillBeSent"
            | "Network.requestWillBeSentExtraInfo"
            | "Network.responseReceived"
            | "Network.webSocketCreated"
            | "Network.webSocketFrameReceived"
            | "Network.webSocketFrameSent"
            | "Page.domContentEventFired"
            | "Page.downloadWillBegin"
            | "Page.fileChooserOpened"
            | "Page.frameDetached"
            | "Page.frameNavigated"
            | "Page.frameRequestedNavigation"
            | "Page.frameStartedNavigating"
            | "Page.frameStoppedLoading"
            | "Page.javascriptDialogClosed"
            | "Page.javascriptDialogOpening"
            | "Page.loadEventFired"
            | "Page.navigatedWithinDocument"
            | "Page.windowOpen"
            | "Runtime.consoleAPICalled"
            | "Runtime.exceptionThrown"
            | "Target.attachedToTarget"
            | "Target.detachedFromTarget"
    )
}

/// Whether the broker reads this event, or passes it on to any client.
pub(crate) fn is_wanted(method: &str) -> bool {
    is_public(method)
        || method.starts_with("Runtime.executionContext")
        || matches!(
            method,
            "Fetch.requestPaused"
                | "Inspector.targetReloadedAfterCrash"
                | "Runtime.bindingCalled"
                | "Target.targetInfoChanged"
        )
}
