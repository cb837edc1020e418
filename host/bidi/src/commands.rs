//! The commands of the broker and the engine, and which module carries out each.

use std::sync::Arc;

use pillion_protocol::Command;
use pillion_wire::json;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::{Fault, Firefox};

pub type CommandResult = Result<Value, Fault>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CdpCall {
    id: u32,
    session_id: Option<String>,
    method: String,
    params: Box<RawValue>,
}

impl CdpCall {
    fn params<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        json::parse(self.params.get()).map_err(|why| Fault::new(format!("{}: {why}", self.method)))
    }
}

pub fn done() -> CommandResult {
    Ok(json!({}))
}

impl Firefox {
    /// Commands start in their order, and run side by side.
    pub(crate) fn take(self: &Arc<Self>, text: &str) {
        let (Ok(call), browser) = (json::parse::<CdpCall>(text), self.clone()) else { return };
        tokio::spawn(async move {
            let answer = match browser.carry_out(&call).await {
                Ok(result) => json!({ "id": call.id, "result": result }),
                Err(fault) => json!({ "id": call.id, "error": { "message": fault.message } }),
            };
            _ = browser.to_broker.send(json::text(&answer));
        });
    }

    /// Decides on every command.
    async fn carry_out(&self, call: &CdpCall) -> CommandResult {
        use Command::*;
        let unsupported =
            || Fault::unsupported(&format!("Firefox has nothing like {}. Use a Chromium-family browser.", call.method));
        let cannot_emulate =
            || Fault::unsupported("pillion emulates nothing in Firefox. Use a Chromium-family browser.");
        let command = Command::parse(&call.method).ok_or_else(unsupported)?;
        // A tab's session has the id of that tab. The browser's own session has none.
        let session = call.session_id.as_deref();
        let tab = || session.ok_or_else(unsupported);
        match command {
            BrowserGetVersion => done(),
            BrowserSetDownloadBehavior => self.direct_downloads(call.params()?).await,
            TargetSetDiscoverTargets => self.discover(),
            TargetCreateTarget => self.open_tab().await,
            TargetCloseTarget => self.close_tab(call.params()?).await,
            TargetActivateTarget => self.show_tab(call.params()?).await,
            TargetAttachToTarget => self.attach(call.params()?),
            TargetDetachFromTarget => self.detach(call.params()?),
            TargetGetTargetInfo => self.describe_tab(tab()?).await,
            EmulationSetFocusEmulationEnabled => self.await_set_up(tab()?).await,
            RuntimeAddBinding => self.name_binding(tab()?, call.params()?),
            PageAddScriptToEvaluateOnNewDocument => self.add_script(tab()?, call.params()?).await,
            PageDisable => self.remove_scripts(tab()?).await,
            PageCreateIsolatedWorld => self.create_world(tab()?, call.params()?).await,
            RuntimeEvaluate => self.evaluate(tab()?, call.params()?).await,
            RuntimeCallFunctionOn => self.call_on(tab()?, call.params()?).await,
            RuntimeReleaseObjectGroup => self.release_temporary(),
            DomDescribeNode => self.describe_node(tab()?, call.params()?).await,
            DomResolveNode => self.resolve_node(tab()?, call.params()?).await,
            DomDebuggerGetEventListeners => self.listeners(tab()?, call.params()?).await,
            NetworkGetResponseBody => self.answer_body(call.params()?).await,
            NetworkSetExtraHttpHeaders => self.add_headers(tab()?, call.params()?).await,
            NetworkEmulateNetworkConditionsByRule => self.note_blocking(tab()?, call.params()?),
            InputDispatchMouseEvent => self.dispatch_pointer(tab()?, call.params()?).await,
            InputDispatchKeyEvent => self.dispatch_key(tab()?, call.params()?).await,
            InputInsertText => self.insert_text(tab()?, call.params()?).await,
            InputDispatchDragEvent => self.drag(tab()?, call.params()?).await,
            DomSetFileInputFiles => self.set_files(tab()?, call.params()?).await,
            PageNavigate => self.navigate(tab()?, call.params()?).await,
            PageReload => self.reload(tab()?),
            PageStopLoading => self.stop_loading(tab()?).await,
            PageGetNavigationHistory => self.history(tab()?),
            PageNavigateToHistoryEntry => self.traverse(tab()?, call.params()?),
            PageHandleJavaScriptDialog => self.answer_dialog(tab()?, call.params()?).await,
            PageCaptureScreenshot => self.capture(tab()?, call.params()?).await,
            PageGetLayoutMetrics => self.measure(tab()?).await,
            PagePrintToPdf => self.print(tab()?).await,
            NetworkEnable | NetworkDisable => self.note_holder(tab()?, command == NetworkEnable),
            FetchEnable => self.intercept(session, Some(call.params()?)),
            FetchDisable => self.intercept(session, None),
            FetchContinueRequest => self.continue_request(session, call.params()?),
            FetchFulfillRequest => self.fulfil_request(session, call.params()?),
            FetchFailRequest => self.fail_request(call.params()?),

            // These work around habits of Chromium's, or switch on what is always on in Firefox.
            InputImeSetComposition | InputSetInterceptDrags | LogClear | LogDisable | LogEnable => done(),
            PageEnable | PageSetInterceptFileChooserDialog | NetworkSetBypassServiceWorker => done(),
            PageStartScreencast | PageStopScreencast | TargetSetAutoAttach => done(),
            RuntimeEnable | RuntimeDiscardConsoleEntries | RuntimeRunIfWaitingForDebugger => done(),
            EmulationSetDeviceMetricsOverride | EmulationClearDeviceMetricsOverride => Err(cannot_emulate()),
            EmulationSetEmulatedMedia | EmulationSetLocaleOverride | EmulationSetTimezoneOverride => {
                Err(cannot_emulate())
            }
            EmulationSetTouchEmulationEnabled | EmulationSetUserAgentOverride => Err(cannot_emulate()),
            NetworkOverrideNetworkState => Err(cannot_emulate()),
            WebMcpEnable | WebMcpDisable | WebMcpInvokeTool => Err(unsupported()),
            // The callers of these two go on without a result.
            NetworkStreamResourceContent | TargetGetTargets => Err(unsupported()),
            // Firefox pauses no answer, so the broker has no PDF to copy.
            FetchGetResponseBody | FetchTakeResponseBodyAsStream | IoClose | IoRead => Err(unsupported()),
            // Only the proxy and the demo need these.
            NetworkGetAllCookies | NetworkSetCookies | NetworkDeleteCookies => Err(unsupported()),
            PageGetFrameTree | PageSetLifecycleEventsEnabled | RuntimeGetIsolateId => Err(unsupported()),
            FetchContinueWithAuth | ExtensionsLoadUnpacked => Err(unsupported()),
        }
    }
}
