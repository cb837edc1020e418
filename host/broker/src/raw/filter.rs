//! The longer list of the allowed, for raw clients. What reaches past the tab, disarms the guard, shuts the person out or
//! could pass for their input is still absent.

use pillion_wire::client::{Cdp, Refusal};
use pillion_wire::json;
use serde::Deserialize;

use super::Interception;
use crate::filter::Kind;
use crate::guard;

/// A command that needs more than to be passed on.
#[derive(Debug, Clone, PartialEq)]
pub enum Special {
    /// It succeeds and does nothing, since the broker has its own use for that switch.
    Ignored,
    Intercept(Option<Interception>),
    /// Of a request that was held back, maybe with another URL for it.
    Answer {
        request: String,
        url: Option<String>,
    },
    ReadCookies,
    /// With each one's URLs and domains.
    WriteCookies(Vec<String>),
    AddScript,
    RemoveScript(String),
    /// It changes a switch by which origin rules are kept.
    Reroute,
    /// It sets or clears the size of the viewport. This says whether that may be more than the window shows.
    Resize(bool),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Params {
    url: Option<String>,
    domain: Option<String>,
    cookies: Vec<Params>,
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

const PLAIN: &str = "IO.close IO.read Inspector.enable Log.clear Log.enable Log.startViolationsReport Log.stopViolationsReport \
    Input.cancelDragging Network.enable Network.getRequestPostData Network.getResponseBody Network.setBlockedURLs \
    Network.setCacheDisabled Network.setExtraHTTPHeaders Network.setUserAgentOverride Page.addCompilationCache \
    Page.captureSnapshot Page.enable Page.getAppManifest Page.getFrameTree Page.getResourceContent Page.getResourceTree \
    Page.resetNavigationHistory Page.setBypassCSP Page.setDocumentContent Page.setFontFamilies Page.setFontSizes \
    Page.setLifecycleEventsEnabled Runtime.awaitPromise Runtime.discardConsoleEntries Runtime.enable \
    Runtime.getExceptionDetails Runtime.getHeapUsage Runtime.getIsolateId Runtime.getProperties Runtime.releaseObject \
    Runtime.runIfWaitingForDebugger Runtime.setAsyncCallStackDepth";

const IGNORED: &str = "Emulation.setFocusEmulationEnabled Input.setInterceptDrags Inspector.disable Log.disable Network.disable \
    Page.disable Page.setInterceptFileChooserDialog Page.stopScreencast Runtime.disable";

const BARRED: &str = "DOM.getFileInfo DOM.setInspectedNode Emulation.setEmitTouchEventsForMouse \
    Emulation.setScriptExecutionDisabled Emulation.setVirtualTimePolicy Emulation.addScreen Emulation.removeScreen";

fn is_among(list: &str, method: &str) -> bool {
    list.split(' ').any(|listed| listed == method)
}

fn domain_of(method: &str) -> &str {
    method.split('.').next().unwrap_or_default()
}

pub fn check(command: &Cdp) -> Result<Kind, Refusal> {
    let method = command.method.as_str();
    let forbidden = |why: &str| Err(Refusal::Forbidden(format!("{method} {why}")));
    let params = || {
        json::parse::<Params>(command.params.get())
            .map_err(|_| Refusal::Forbidden(format!("{method} has malformed parameters")))
    };
    let special = match method {
        _ if is_among(IGNORED, method) => Special::Ignored,
        _ if is_among(BARRED, method) => {
            return forbidden("would keep the user from taking over, or reach past the tab");
        }
        "Fetch.enable" => match json::parse(command.params.get()) {
            Ok(interception) => Special::Intercept(Some(interception)),
            Err(_) => return forbidden("has malformed parameters"),
        },
        "Emulation.setDeviceMetricsOverride" | "Emulation.clearDeviceMetricsOverride" => {
            params().map(|size| Special::Resize(size.width > SMALL_WINDOW.0 || size.height > SMALL_WINDOW.1))?
        }
        "Fetch.disable" => Special::Intercept(None),
        "Fetch.getResponseBody" | "Fetch.takeResponseBodyAsStream" => return Ok(Kind::Plain),
        _ if domain_of(method) == "Fetch" => {
            params().map(|params| Special::Answer { request: params.request_id, url: params.url })?
        }
        "Network.getCookies" | "Network.getAllCookies" | "Storage.getCookies" => Special::ReadCookies,
        "Network.setCookie" | "Network.setCookies" | "Network.deleteCookies" => {
            let mut own = params()?;
            let cookies = if method == "Network.setCookies" { std::mem::take(&mut own.cookies) } else { vec![own] };
            let places = |cookie: Params| match (cookie.url, cookie.domain) {
                (None, None) => vec![String::new()],
                (url, domain) => url.into_iter().chain(domain).collect(),
            };
            Special::WriteCookies(cookies.into_iter().flat_map(places).collect())
        }
        "Network.setBypassServiceWorker" if params()?.bypass => return Ok(Kind::Plain),
        "Network.setBypassServiceWorker" | "Network.emulateNetworkConditions" => Special::Reroute,
        "Page.addScriptToEvaluateOnNewDocument" if params()?.world_name != guard::WORLD => Special::AddScript,
        "Page.removeScriptToEvaluateOnNewDocument" => Special::RemoveScript(params()?.identifier),
        "Runtime.addBinding" | "Runtime.removeBinding" => {
            let Params { name, execution_context_name, execution_context_id, .. } = params()?;
            let is_guards = name == guard::BINDING || execution_context_name == guard::WORLD;
            return if is_guards {
                forbidden("may not touch the guard")
            } else {
                Ok(Kind::Script { context: execution_context_id })
            };
        }
        "DOMDebugger.getEventListeners" if params()?.pierce => {
            return forbidden("may not list the listeners of other worlds");
        }
        "Input.dispatchKeyEvent" => {
            let uses_clipboard =
                |name: &String| ["copy", "cut", "paste", "yank"].iter().any(|word| name.to_lowercase().contains(word));
            return match params()?.commands.iter().any(uses_clipboard) {
                true => forbidden("may not use the user's clipboard"),
                false => crate::filter::check_with(command, |_| true),
            };
        }
        _ if is_among(PLAIN, method) || WHOLE_DOMAINS.contains(&domain_of(method)) && method != "DOM.resolveNode" => {
            return Ok(Kind::Plain);
        }
        _ => return crate::filter::check(command),
    };
    Ok(Kind::Special(special))
}

/// Whether a raw client may hear this event of its own tab.
pub fn is_public(method: &str) -> bool {
    let domain = domain_of(method);
    crate::filter::is_public(method)
        || (WHOLE_DOMAINS.contains(&domain) || matches!(domain, "Fetch" | "Network" | "Page" | "Runtime" | "Inspector"))
            && !method.starts_with("Page.screencast")
}
