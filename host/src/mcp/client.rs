//! A real client of this binary's own server, for the demo and the doctor.

use std::process::Stdio;

use anyhow::Context;
use rmcp::model::{CallToolRequestParams, ClientCapabilities, ClientConfig, Implementation};
use rmcp::service::RunningService;
use rmcp::{RoleClient, ServiceExt};
use serde_json::Value;
use tokio::process::{Child, Command};

pub struct OwnClient {
    service: RunningService<RoleClient, ClientConfig>,
    server: Child,
}

pub struct Answer {
    pub text: String,
    pub failed: bool,
}

impl Answer {
    /// An error's code, and its message.
    pub fn error(&self) -> Option<(&str, &str)> {
        self.text.split_once(": ").filter(|_| self.failed)
    }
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

    pub async fn call(&self, tool: &'static str, args: &Value) -> anyhow::Result<Answer> {
        let request = CallToolRequestParams::new(tool).with_arguments(args.as_object().cloned().unwrap_or_default());
        let result = self.service.call_tool(request).await?;
        let text = result.content.iter().find_map(|block| block.as_text()).map(|block| block.text.clone());
        Ok(Answer { text: text.unwrap_or_default(), failed: result.is_error == Some(true) })
    }

    /// Lets the server close its tabs and its browsers.
    pub async fn end(mut self) {
        _ = self.service.cancel().await;
        _ = self.server.wait().await;
    }
}
