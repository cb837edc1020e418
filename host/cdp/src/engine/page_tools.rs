//! DevTools' `WebMCP` domain. Only the top document's tools count, since a frame may be any other site's.

use pillion_model::Result;
use pillion_page::{Engine, PageTool, PageToolAnswer};
use pillion_protocol::{Command, Event};
use pillion_wire::{Cdp, json};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::engine::tab::CdpTab;

const MAX_ANSWER_CHARS: usize = 1024 * 1024;

/// Of any event of the domain, and of the result of a call.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WebMcpParams {
    tools: Vec<ReportedTool>,
    invocation_id: String,
    status: String,
    output: Value,
    error_text: String,
    exception: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ReportedTool {
    name: String,
    description: String,
    input_schema: Value,
    annotations: Value,
    frame_id: String,
}

impl WebMcpParams {
    /// Many tools answer as an MCP server would, with a list of texts and maybe `isError`.
    fn outcome(&self) -> std::result::Result<String, String> {
        if self.status != "Completed" {
            let thrown = self.exception["description"].as_str().or(self.exception["value"].as_str());
            let reasons =
                [thrown.and_then(|text| text.lines().next()).unwrap_or_default(), &self.error_text, &self.status];
            return Err(reasons.into_iter().find(|why| !why.is_empty()).unwrap_or_default().into());
        }
        let blocks = self.output["content"].as_array();
        let texts =
            blocks.and_then(|blocks| blocks.iter().map(|block| block["text"].as_str()).collect::<Option<Vec<_>>>());
        let text = texts.map(|texts| texts.join("\n")).or_else(|| self.output.as_str().map(Into::into));
        let text = pillion_model::shorten(&text.unwrap_or_else(|| self.output.to_string()), MAX_ANSWER_CHARS);
        if self.output["isError"] == true { Err(text) } else { Ok(text) }
    }
}

impl CdpTab {
    pub(crate) fn on_page_tools(&self, name: Event, event: &Cdp) {
        let (Ok(params), top) = (json::parse::<WebMcpParams>(event.params.get()), self.frames().top.clone()) else {
            return;
        };
        self.monitor().update(|activity| {
            if name == Event::WebMcpToolResponded {
                activity.page_tools.answered(PageToolAnswer { outcome: params.outcome(), call: params.invocation_id });
            }
            for tool in params.tools.into_iter().filter(|tool| tool.frame_id == top) {
                if name == Event::WebMcpToolsRemoved {
                    activity.page_tools.remove(&tool.name);
                    continue;
                }
                let ReportedTool { name, description, input_schema: schema, annotations, .. } = tool;
                let is_consequential = annotations["consequential"] == true;
                activity.page_tools.add(PageTool { name, description, schema, is_consequential });
            }
        });
    }

    pub(crate) async fn invoke_tool(&self, name: &str, input: &Map<String, Value>) -> Result<String> {
        let params = json!({ "frameId": self.frames().top, "toolName": name, "input": input });
        Ok(self.command::<WebMcpParams>(None, Command::WebMcpInvokeTool, params).await?.invocation_id)
    }
}
