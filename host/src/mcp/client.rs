//! A real client of this binary's own server, for the demo and the doctor.

use std::process::Stdio;

use anyhow::{Context, ensure};
use pillion_model::{Code, Error};
use rmcp::model::{CallToolRequestParams, ClientCapabilities, ClientConfig, Implementation};
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use serde_json::Value;
use tokio::process::{Child, Command};

pub struct OwnClient {
    service: RunningService<RoleClient, ClientConfig>,
    server: Child,
}

/// A call with this key in its `_meta` gets its error as data too: the code, and the message in words for the user.
pub const WANTS_ERROR_DATA: &str = "pillion/errorData";

pub struct ToolReply {
    /// As an agent would read it.
    pub text: String,
    pub error: Option<Error>,
}

impl OwnClient {
    /// `set_up` gives the server its environment.
    pub async fn start(name: &str, set_up: impl FnOnce(&mut Command)) -> anyhow::Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        set_up(&mut command);
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
        let pipes = server.stdout.take().zip(server.stdin.take()).context("The MCP server has no pipes.")?;
        let service =
            ClientConfig::new(ClientCapabilities::default(), Implementation::new(name, "1")).serve(pipes).await?;
        Ok(Self { service, server })
    }

    pub async fn call(&self, tool: &'static str, args: &Value) -> anyhow::Result<ToolReply> {
        let mut request =
            CallToolRequestParams::new(tool).with_arguments(args.as_object().cloned().unwrap_or_default());
        request.meta.get_or_insert_default().insert(WANTS_ERROR_DATA.into(), true.into());
        let result = self.service.call_tool(request).await?;
        let text = result.content.iter().find_map(|block| block.as_text()).map(|block| block.text.clone());
        let error_in = |data: Value| Some(Code::named(data["code"].as_str()?)?.because(data["message"].as_str()?));
        let error = result.structured_content.and_then(error_in);
        ensure!(error.is_some() || result.is_error != Some(true), "{tool} failed, and gave no code");
        Ok(ToolReply { text: text.unwrap_or_default(), error })
    }

    /// Lets the server close its tabs and its browsers.
    pub async fn end(mut self) {
        _ = self.service.cancel().await;
        _ = self.server.wait().await;
    }
}
