//! Giving files to a page: to an input, with a read-back of which arrived, or by a drop.

use std::path::PathBuf;

use pillion_model::{Code, Result};
use pillion_page::client::collector;
use pillion_page::scripts::COUNT_FILES;
use pillion_page::{FrameId, Point};
use pillion_protocol::Command;
use pillion_wire::Refusal;
use serde::de::IgnoredAny;
use serde_json::{Value, json};

use crate::engine::link::LinkFailure;
use crate::engine::scripts::Evaluation;
use crate::engine::tab::CdpTab;

const COPY: u8 = 1;

impl CdpTab {
    /// Returns how many files the input got, unless its page went away at once. The browser drops a path that it
    /// cannot represent, and says nothing.
    pub(crate) async fn set_files(&self, session: Option<&str>, node: i64, files: &[PathBuf]) -> Result<Option<usize>> {
        let call = async |this: Evaluation, function: &str| {
            let params = json!({ "objectId": this.result.object_id, "functionDeclaration": function });
            self.command::<Evaluation>(session, Command::RuntimeCallFunctionOn, params).await
        };
        let input = self.command(session, Command::DomResolveNode, json!({ "backendNodeId": node })).await?;
        let counter = call(input, COUNT_FILES).await?;
        let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        self.with_files(session, Command::DomSetFileInputFiles, json!({ "files": files, "backendNodeId": node }))
            .await?;
        let count = call(counter, "function () { return this() }").await.ok();
        Ok(count.and_then(|count| count.result.value.as_u64()?.try_into().ok()))
    }

    pub(crate) async fn drag_in(&self, at: Point, files: &[PathBuf]) -> Result<()> {
        let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        let data = json!({ "items": [], "files": files, "dragOperationsMask": COPY });
        // Entering may bring up the layer that takes the drop, and that needs a move of its own.
        for kind in ["dragEnter", "dragOver", "dragOver", "dragOver", "drop"] {
            let params = json!({ "type": kind, "x": at.x, "y": at.y, "data": data });
            self.with_files(None, Command::InputDispatchDragEvent, params).await?;
            collector::next_frame().call(self, &FrameId::Top).await?;
        }
        Ok(())
    }

    async fn with_files(&self, session: Option<&str>, method: Command, params: Value) -> Result<()> {
        match self.command::<IgnoredAny>(session, method, params).await {
            Ok(_) => Ok(()),
            Err(LinkFailure::Refused(Refusal::Browser(why))) if why == "Not allowed" => Err(Code::Disabled
                .because("The browser lets pillion attach no files.")
                .user_should("switch on \"Allow access to file URLs\" in the extension's details.")),
            Err(failure) => Err(failure.into()),
        }
    }
}
