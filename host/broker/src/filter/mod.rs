//! Which commands a client may send to its own tab, and which events it may hear.
//!
//! A command is refused if it reaches past one tab, as to the cookie jar or to other targets. So is one that would disable
//! the guard, raise the tab, or replay what happened while the person drove.

pub mod cdp_client;

use pillion_protocol::{Command, Event};
use pillion_wire::{Cdp, Refusal, json};
use serde::Deserialize;

use crate::filter::cdp_client::Handling;
use crate::guard;

/// What the broker must know about an allowed command.
#[derive(Debug, Clone, PartialEq)]
pub enum CommandKind {
    Plain,
    Navigate,
    Capture,
    DialogAnswer,
    /// Calls one of the page's own tools, which may do whatever a click could.
    PageTool,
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
    Special(Handling),
}

/// The parameters that any rule looks at.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JudgedParams {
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

const UNLISTED: &str = "is not among the commands that a client may send";
const KEY_V: u8 = 86;
const KEY_INSERT: u8 = 45;
const CONTROL_OR_META: u8 = 2 | 4;
const SHIFT: u8 = 8;

fn is_web_url(url: &str) -> bool {
    url == "about:blank" || url.starts_with("http://") || url.starts_with("https://")
}

pub fn check(message: &Cdp) -> Result<CommandKind, Refusal> {
    check_with(message, pillion_protocol::editing::is_mac_command)
}

pub(crate) fn check_with(message: &Cdp, allows_editing: impl Fn(&str) -> bool) -> Result<CommandKind, Refusal> {
    let kind = match json::parse(message.params.get()) {
        Ok(params) if message.params.get().starts_with('{') => {
            Command::parse(&message.method).map_or(Err(UNLISTED), |command| kind_of(command, &params, allows_editing))
        }
        _ => Err("has malformed parameters"),
    };
    kind.map_err(|why| Refusal::Forbidden(format!("{} {why}", message.method)))
}

/// Decides on every command. The error says why a client may not send it.
fn kind_of(
    command: Command,
    params: &JudgedParams,
    allows_editing: impl Fn(&str) -> bool,
) -> Result<CommandKind, &'static str> {
    use Command::*;
    use CommandKind::*;
    match command {
        PageNavigate if !is_web_url(&params.url) => Err("may open only http, https and about:blank"),
        PageNavigate | PageReload | PageNavigateToHistoryEntry => Ok(Navigate),
        PageHandleJavaScriptDialog => Ok(DialogAnswer),
        PageCaptureScreenshot | PagePrintToPdf => Ok(Capture),
        WebMcpInvokeTool => Ok(PageTool),
        PageCreateIsolatedWorld if params.world_name == guard::WORLD || params.grant_univeral_access => {
            Err("may not enter the guard's world or other origins")
        }
        RuntimeEvaluate | RuntimeCallFunctionOn | DomResolveNode if params.unique_context_id.is_some() => Err(UNLISTED),
        RuntimeEvaluate | RuntimeCallFunctionOn | DomResolveNode => Ok(Script { context: params.context_id }),
        InputDispatchMouseEvent => Ok(Pointer { x: params.x, y: params.y, press: params.r#type == "mousePressed" }),
        // With a native key code, a key that the page leaves unhandled would reach the browser's own shortcuts.
        InputDispatchKeyEvent if params.native_virtual_key_code.is_some() => Err("may not send native keys"),
        InputDispatchKeyEvent if params.commands.iter().any(|name| !allows_editing(name)) => {
            Err("may not send that editing command")
        }
        InputDispatchKeyEvent if matches!(params.r#type.as_str(), "keyDown" | "rawKeyDown") => {
            let held = |mask| params.modifiers & mask != 0;
            let pastes = match params.windows_virtual_key_code {
                KEY_V => held(CONTROL_OR_META),
                KEY_INSERT => held(SHIFT),
                _ => false,
            };
            Ok(KeyDown { pastes })
        }
        TargetGetTargetInfo if params.target_id.is_some() => Err("may not name another target"),
        NetworkGetResponseBody | NetworkStreamResourceContent => Ok(Body),
        DomDescribeNode | DomSetFileInputFiles | DomDebuggerGetEventListeners => Ok(Plain),
        InputDispatchDragEvent | InputDispatchKeyEvent | InputImeSetComposition | InputInsertText => Ok(Plain),
        PageCreateIsolatedWorld | PageGetLayoutMetrics | PageGetNavigationHistory | PageStopLoading => Ok(Plain),
        PageGetFrameTree | RuntimeReleaseObjectGroup | TargetGetTargetInfo => Ok(Plain),

        // A driver's own commands, which reach past the tab.
        BrowserGetVersion | BrowserSetDownloadBehavior | TargetGetTargets | TargetSetDiscoverTargets => Err(UNLISTED),
        TargetCreateTarget | TargetCloseTarget | TargetActivateTarget => Err(UNLISTED),
        TargetAttachToTarget | TargetDetachFromTarget | ExtensionsLoadUnpacked => Err(UNLISTED),
        // The broker's own, with which it sets a tab up and installs the guard.
        PageEnable | PageDisable | PageAddScriptToEvaluateOnNewDocument | TargetSetAutoAttach => Err(UNLISTED),
        PageStartScreencast | PageStopScreencast | EmulationSetFocusEmulationEnabled => Err(UNLISTED),
        PageSetInterceptFileChooserDialog | InputSetInterceptDrags | LogEnable | LogDisable | LogClear => Err(UNLISTED),
        RuntimeEnable | RuntimeAddBinding | RuntimeDiscardConsoleEntries => Err(UNLISTED),
        RuntimeRunIfWaitingForDebugger | WebMcpEnable | WebMcpDisable => Err(UNLISTED),
        // The broker's own, with which it emulates, so that it can end that.
        EmulationSetDeviceMetricsOverride | EmulationClearDeviceMetricsOverride => Err(UNLISTED),
        EmulationSetEmulatedMedia | EmulationSetLocaleOverride | EmulationSetTimezoneOverride => Err(UNLISTED),
        EmulationSetTouchEmulationEnabled | EmulationSetUserAgentOverride => Err(UNLISTED),
        NetworkOverrideNetworkState => Err(UNLISTED),
        // The broker's own, with which it enforces the origin rules and holds writes.
        FetchEnable | FetchDisable | FetchContinueRequest | FetchContinueWithAuth => Err(UNLISTED),
        FetchFailRequest | FetchFulfillRequest | NetworkEnable | NetworkDisable => Err(UNLISTED),
        NetworkSetExtraHttpHeaders | NetworkSetBypassServiceWorker => Err(UNLISTED),
        NetworkEmulateNetworkConditionsByRule => Err(UNLISTED),
        // The broker's own, with which it copies a PDF.
        FetchGetResponseBody | FetchTakeResponseBodyAsStream | IoClose | IoRead => Err(UNLISTED),
        // Only the proxy sends these, under the longer list for CDP clients.
        NetworkGetAllCookies | NetworkSetCookies | NetworkDeleteCookies => Err(UNLISTED),
        PageSetLifecycleEventsEnabled | RuntimeGetIsolateId => Err(UNLISTED),
    }
}

/// How far an event of a tab gets, unless the longer list for CDP clients takes it further.
#[derive(PartialEq)]
pub(crate) enum Audience {
    /// The broker reads it, and may pass it on to the tab's client.
    Client,
    Broker,
    /// A driver may drop it unread.
    Nobody,
}

/// Decides on every event.
pub(crate) fn audience(method: &str) -> Audience {
    use Audience::*;
    use Event::*;
    let Some(event) = Event::parse(method) else { return Nobody };
    match event {
        NetworkRequestWillBeSent | NetworkRequestWillBeSentExtraInfo | NetworkResponseReceived => Client,
        NetworkResponseReceivedExtraInfo | NetworkLoadingFailed | NetworkLoadingFinished => Client,
        NetworkWebSocketHandshakeResponseReceived | NetworkWebSocketClosed => Client,
        NetworkWebSocketCreated | NetworkWebSocketFrameReceived | NetworkWebSocketFrameSent => Client,
        PageFrameRequestedNavigation | PageFrameStartedNavigating | PageFrameNavigated | PageFrameDetached => Client,
        PageNavigatedWithinDocument | PageDomContentEventFired | PageLoadEventFired | PageFrameStoppedLoading => Client,
        PageJavascriptDialogOpening | PageJavascriptDialogClosed | PageFileChooserOpened | PageWindowOpen => Client,
        PageDownloadWillBegin | InputDragIntercepted | InspectorTargetCrashed => Client,
        LogEntryAdded | RuntimeConsoleApiCalled | RuntimeExceptionThrown => Client,
        TargetAttachedToTarget | TargetDetachedFromTarget => Client,
        WebMcpToolsAdded | WebMcpToolsRemoved | WebMcpToolResponded => Client,
        RuntimeExecutionContextCreated | RuntimeExecutionContextDestroyed | RuntimeExecutionContextsCleared => Broker,
        RuntimeBindingCalled | FetchRequestPaused | InspectorTargetReloadedAfterCrash | TargetInfoChanged => Broker,
        // A driver reads these itself.
        BrowserDownloadWillBegin | BrowserDownloadProgress | TargetCreated | TargetDestroyed => Nobody,
        // Only CDP clients ask for these.
        FetchAuthRequired | PageFrameAttached | PageLifecycleEvent => Nobody,
    }
}
