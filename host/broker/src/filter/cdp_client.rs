//! The longer list for CDP clients. It still refuses what reaches past the tab, disables the guard, shuts the person out
//! or could pass for their input. A command with no rule here goes by the list for all clients.

use pillion_protocol::{Command, Interception, domain_of};
use pillion_wire::{Cdp, Refusal, json};
use serde::Deserialize;

use crate::filter::{Audience, CommandKind, audience};
use crate::guard;

/// A command that needs more than to be passed on.
#[derive(Debug, Clone, PartialEq)]
pub enum Handling {
    /// It succeeds and does nothing, since the broker has its own use for that switch.
    Ignored,
    Intercept(Option<Interception>),
    /// It continues, fails or fulfils a paused request, maybe with another URL.
    ResolveRequest {
        request: String,
        url: Option<String>,
    },
    ReadCookies,
    /// It sets or deletes cookies for these URLs and domains.
    WriteCookies(Vec<String>),
    AddScript,
    RemoveScript(String),
    /// It changes a network setting that the origin rules depend on.
    ChangeNetwork,
    /// It sets or clears the size of the viewport. This says whether that may be more than the window shows.
    Resize(bool),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HandledParams {
    url: Option<String>,
    domain: Option<String>,
    cookies: Vec<HandledParams>,
    request_id: String,
    identifier: String,
    name: String,
    world_name: String,
    execution_context_name: String,
    execution_context_id: Option<i64>,
    pierce: bool,
    bypass: bool,
    width: f64,
    height: f64,
    commands: Vec<String>,
}

const SMALL_WINDOW: (f64, f64) = (1_000.0, 600.0);

/// Domains that cannot see past their tab.
const WHOLE_DOMAINS: [&str; 8] =
    ["Accessibility", "Animation", "Audits", "CSS", "DOM", "DOMSnapshot", "Emulation", "Performance"];

// These three lists have only commands that pillion itself never sends, so they have no `Command`.
const PLAIN: &str = "Inspector.enable Log.startViolationsReport Log.stopViolationsReport \
    Input.cancelDragging Network.getRequestPostData \
    Network.setBlockedURLs Network.setCacheDisabled Network.setUserAgentOverride Page.addCompilationCache \
    Page.captureSnapshot Page.getAppManifest Page.getResourceContent Page.getResourceTree Page.resetNavigationHistory \
    Page.setBypassCSP Page.setDocumentContent Page.setFontFamilies Page.setFontSizes Runtime.awaitPromise \
    Runtime.getExceptionDetails Runtime.getHeapUsage Runtime.getProperties Runtime.releaseObject \
    Runtime.setAsyncCallStackDepth";
const IGNORED: &str = "Inspector.disable Runtime.disable";

const BARRED: &str = "DOM.getFileInfo DOM.setInspectedNode Emulation.setEmitTouchEventsForMouse \
    Emulation.setScriptExecutionDisabled Emulation.setVirtualTimePolicy Emulation.addScreen Emulation.removeScreen";

fn is_among(list: &str, method: &str) -> bool {
    list.split(' ').any(|listed| listed == method)
}

/// The URL and the domain that a cookie names. If it names neither, an empty one stands in, which matches no tab.
fn places(cookie: HandledParams) -> Vec<String> {
    match (cookie.url, cookie.domain) {
        (None, None) => vec![String::new()],
        (url, domain) => url.into_iter().chain(domain).collect(),
    }
}

fn uses_clipboard(editing_command: &str) -> bool {
    ["copy", "cut", "paste", "yank"].iter().any(|word| editing_command.to_lowercase().contains(word))
}

pub fn check(command: &Cdp) -> Result<CommandKind, Refusal> {
    use Command::*;
    let method = command.method.as_str();
    let forbidden = |why: &str| Err(Refusal::Forbidden(format!("{method} {why}")));
    let params = || {
        json::parse::<HandledParams>(command.params.get())
            .map_err(|_| Refusal::Forbidden(format!("{method} has malformed parameters")))
    };
    let handling = match (Command::parse(method), method) {
        (Some(EmulationSetFocusEmulationEnabled | InputSetInterceptDrags | PageStopScreencast), _)
        | (Some(LogDisable | NetworkDisable | PageDisable | PageSetInterceptFileChooserDialog), _) => Handling::Ignored,
        (Some(LogClear | LogEnable | NetworkEnable | NetworkGetResponseBody | NetworkSetExtraHttpHeaders), _)
        | (Some(FetchGetResponseBody | FetchTakeResponseBodyAsStream | IoClose | IoRead), _)
        | (Some(PageEnable | PageGetFrameTree | PageSetLifecycleEventsEnabled | RuntimeDiscardConsoleEntries), _)
        | (Some(RuntimeEnable | RuntimeGetIsolateId | RuntimeRunIfWaitingForDebugger), _) => {
            return Ok(CommandKind::Plain);
        }
        _ if is_among(IGNORED, method) => Handling::Ignored,
        _ if is_among(PLAIN, method) => return Ok(CommandKind::Plain),
        _ if is_among(BARRED, method) => {
            return forbidden("would keep the user from taking over, or reach past the tab");
        }
        (Some(EmulationSetDeviceMetricsOverride | EmulationClearDeviceMetricsOverride), _) => {
            params().map(|size| Handling::Resize(size.width > SMALL_WINDOW.0 || size.height > SMALL_WINDOW.1))?
        }
        (Some(FetchEnable), _) => match json::parse(command.params.get()) {
            Ok(interception) => Handling::Intercept(Some(interception)),
            Err(_) => return forbidden("has malformed parameters"),
        },
        (Some(FetchDisable), _) => Handling::Intercept(None),
        _ if domain_of(method) == "Fetch" => {
            params().map(|params| Handling::ResolveRequest { request: params.request_id, url: params.url })?
        }
        (Some(NetworkGetAllCookies), _) | (_, "Network.getCookies" | "Storage.getCookies") => Handling::ReadCookies,
        (Some(NetworkSetCookies), _) => {
            Handling::WriteCookies(params()?.cookies.into_iter().flat_map(places).collect())
        }
        (Some(NetworkDeleteCookies), _) | (_, "Network.setCookie") => Handling::WriteCookies(places(params()?)),
        (Some(NetworkSetBypassServiceWorker), _) if params()?.bypass => return Ok(CommandKind::Plain),
        (Some(NetworkSetBypassServiceWorker), _) | (_, "Network.emulateNetworkConditions") => Handling::ChangeNetwork,
        (Some(PageAddScriptToEvaluateOnNewDocument), _) if params()?.world_name != guard::WORLD => Handling::AddScript,
        (_, "Page.removeScriptToEvaluateOnNewDocument") => Handling::RemoveScript(params()?.identifier),
        (Some(RuntimeAddBinding), _) | (_, "Runtime.removeBinding") => {
            let HandledParams { name, execution_context_name, execution_context_id, .. } = params()?;
            if name == guard::BINDING || execution_context_name == guard::WORLD {
                return forbidden("may not touch the guard");
            }
            return Ok(CommandKind::Script { context: execution_context_id });
        }
        (Some(DomDebuggerGetEventListeners), _) if params()?.pierce => {
            return forbidden("may not list the listeners of other worlds");
        }
        (Some(InputDispatchKeyEvent), _) if params()?.commands.iter().any(|name| uses_clipboard(name)) => {
            return forbidden("may not use the user's clipboard");
        }
        (Some(InputDispatchKeyEvent), _) => return super::check_with(command, |_| true),
        (Some(DomResolveNode), _) => return super::check(command),
        _ if WHOLE_DOMAINS.contains(&domain_of(method)) => return Ok(CommandKind::Plain),
        _ => return super::check(command),
    };
    Ok(CommandKind::Special(handling))
}

/// Whether a CDP client may hear this event of its own tab.
pub fn is_public(method: &str) -> bool {
    let domain = domain_of(method);
    audience(method) == Audience::Client
        || (WHOLE_DOMAINS.contains(&domain) || matches!(domain, "Fetch" | "Network" | "Page" | "Runtime" | "Inspector"))
            && !method.starts_with("Page.screencast")
}
