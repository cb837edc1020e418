//! The commands of the broker and the engine, and which module carries out each.

use std::sync::Arc;

use pillion_wire::json;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::Browser;
use crate::socket::Fault;

pub type Answer = Result<Value, Fault>;

/// These make up for ways of Chromium's, or ask for what holds here anyway.
const NEEDLESS: [&str; 14] = [
    "Input.imeSetComposition",
    "Input.setInterceptDrags",
    "Log.clear",
    "Log.disable",
    "Log.enable",
    "Network.setBypassServiceWorker",
    "Page.enable",
    "Page.setInterceptFileChooserDialog",
    "Page.startScreencast",
    "Page.stopScreencast",
    "Runtime.discardConsoleEntries",
    "Runtime.enable",
    "Runtime.runIfWaitingForDebugger",
    "Target.setAutoAttach",
];

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Command {
    id: u32,
    session_id: Option<String>,
    method: String,
    params: Box<RawValue>,
}

impl Command {
    fn params<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        json::parse(self.params.get()).map_err(|why| Fault::new(format!("{}: {why}", self.method)))
    }
}

pub fn done() -> Answer {
    Ok(json!({}))
}

impl Browser {
    /// Commands start in their order, and run side by side.
    pub(crate) fn take(self: &Arc<Self>, text: &str) {
        let (Ok(command), browser) = (json::parse::<Command>(text), self.clone()) else { return };
        tokio::spawn(async move {
            let answer = match &command.session_id {
                Some(tab) => browser.for_tab(tab, &command).await,
                None => browser.for_browser(&command).await,
            };
            let answer = match answer {
                Ok(result) => json!({ "id": command.id, "result": result }),
                Err(fault) => json!({ "id": command.id, "error": { "message": fault.message } }),
            };
            _ = browser.to_broker.send(json::text(&answer));
        });
    }

    async fn for_browser(&self, command: &Command) -> Answer {
        match command.method.as_str() {
            "Browser.getVersion" => done(),
            "Browser.setDownloadBehavior" => self.direct_downloads(command.params()?).await,
            "Target.setDiscoverTargets" => self.discover(),
            "Target.createTarget" => self.open_tab().await,
            "Target.closeTarget" => self.close_tab(command.params()?).await,
            "Target.activateTarget" => self.show_tab(command.params()?).await,
            "Target.attachToTarget" => self.attach(command.params()?),
            "Target.detachFromTarget" => self.detach(command.params()?),
            _ => self.for_either(None, command),
        }
    }

    async fn for_tab(&self, tab: &str, command: &Command) -> Answer {
        match command.method.as_str() {
            "Target.getTargetInfo" => self.describe_tab(tab).await,
            "Network.enable" | "Network.disable" => self.note_holder(tab, command.method == "Network.enable"),
            "Emulation.setFocusEmulationEnabled" => self.await_set_up(tab).await,
            "Runtime.addBinding" => self.name_binding(tab, command.params()?),
            "Page.addScriptToEvaluateOnNewDocument" => self.add_script(tab, command.params()?).await,
            "Page.disable" => self.remove_scripts(tab).await,

            "Page.createIsolatedWorld" => self.create_world(tab, command.params()?).await,
            "Runtime.evaluate" => self.evaluate(tab, command.params()?).await,
            "Runtime.callFunctionOn" => self.call_on(tab, command.params()?).await,
            "Runtime.releaseObjectGroup" => self.release_temporary(),
            "DOM.describeNode" => self.describe_node(tab, command.params()?).await,
            "DOM.resolveNode" => self.resolve_node(tab, command.params()?).await,
            "DOMDebugger.getEventListeners" => self.listeners(tab, command.params()?).await,

            "Network.getResponseBody" => self.answer_body(command.params()?).await,
            "Network.setExtraHTTPHeaders" => self.add_headers(tab, command.params()?).await,
            "Network.emulateNetworkConditionsByRule" => self.note_fence(tab, command.params()?),

            "Input.dispatchMouseEvent" => self.point(tab, command.params()?).await,
            "Input.dispatchKeyEvent" => self.strike(tab, command.params()?).await,
            "Input.insertText" => self.insert_text(tab, command.params()?).await,
            "Input.dispatchDragEvent" => self.drag(tab, command.params()?).await,
            "DOM.setFileInputFiles" => self.set_files(tab, command.params()?).await,

            "Page.navigate" => self.navigate(tab, command.params()?).await,
            "Page.reload" => self.reload(tab),
            "Page.stopLoading" => self.stop_loading(tab).await,
            "Page.getNavigationHistory" => self.history(tab),
            "Page.navigateToHistoryEntry" => self.traverse(tab, command.params()?),
            "Page.handleJavaScriptDialog" => self.answer_dialog(tab, command.params()?).await,

            "Page.captureScreenshot" => self.capture(tab, command.params()?).await,
            "Page.getLayoutMetrics" => self.measure(tab).await,
            "Page.printToPDF" => self.print(tab).await,
            method if NEEDLESS.contains(&method) => done(),
            _ => self.for_either(Some(tab), command),
        }
    }

    fn for_either(&self, tab: Option<&str>, command: &Command) -> Answer {
        match command.method.as_str() {
            "Fetch.enable" => self.intercept(tab, Some(command.params()?)),
            "Fetch.disable" => self.intercept(tab, None),
            "Fetch.continueRequest" | "Fetch.fulfillRequest" => self.let_go(tab, command.params()?),
            "Fetch.failRequest" => self.stop(command.params()?),
            method => {
                Err(Fault::unsupported(&format!("Firefox has nothing like {method}. Use a Chromium-family browser.")))
            }
        }
    }
}
