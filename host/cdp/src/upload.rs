//! Setting the files of an input, and reading back which of them arrived.

use std::path::PathBuf;

use pillion_model::{Code, Result};
use pillion_wire::client::Refusal;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use crate::link::Failure;
use crate::tab::Tab;

/// Gives a function that counts the input's files. Many pages empty it as soon as it changes, so it counts at `input`.
const COUNTER: &str = "function () {
    let count;
    this.addEventListener('input', () => (count = this.files.length), { capture: true, once: true });
    return () => count ?? this.files.length;
}";

#[derive(Deserialize)]
struct Answer {
    #[serde(alias = "object")]
    result: Remote,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Remote {
    object_id: Option<String>,
    value: Option<usize>,
}

impl Tab {
    /// Returns how many files the input got, unless its page went away at once. The browser drops a path that it
    /// cannot represent, and says nothing.
    pub(crate) async fn set_files(&self, session: Option<&str>, node: i64, files: &[PathBuf]) -> Result<Option<usize>> {
        let call = async |this: Answer, function: &str| {
            let params = json!({ "objectId": this.result.object_id, "functionDeclaration": function });
            self.command::<Answer>(session, "Runtime.callFunctionOn", params).await
        };
        let counter =
            call(self.command(session, "DOM.resolveNode", json!({ "backendNodeId": node })).await?, COUNTER).await?;
        let files: Vec<_> = files.iter().map(|file| file.to_string_lossy()).collect();
        match self
            .command::<IgnoredAny>(session, "DOM.setFileInputFiles", json!({ "files": files, "backendNodeId": node }))
            .await
        {
            Ok(_) => Ok(call(counter, "function () { return this() }").await.ok().and_then(|count| count.result.value)),
            Err(Failure::Refused(Refusal::Browser(why))) if why == "Not allowed" => Err(Code::Disabled.because(
                "The browser lets pillion attach no files. The user should switch on \"Allow access to file URLs\" in \
                 the extension's details.",
            )),
            Err(failure) => Err(failure.into()),
        }
    }
}
