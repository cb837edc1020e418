//! Parameters and results, with only the fields that pillion reads. A field that a message lacks gets its default.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// Of any `Target` command, result or event.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TargetParams {
    pub target_id: String,
    pub session_id: String,
    pub target_info: TargetInfo,
    pub target_infos: Vec<TargetInfo>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TargetInfo {
    pub target_id: String,
    pub r#type: String,
    pub url: String,
    pub title: String,
    pub opener_id: Option<String>,
}

/// Of any `Page` event, and of the `Browser` events about downloads.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PageEvent {
    pub frame_id: String,
    pub loader_id: String,
    pub frame: FrameInfo,
    pub r#type: String,
    pub url: String,
    pub reason: String,
    pub disposition: String,
    pub navigation_type: String,
    // Dialogs
    pub message: String,
    pub default_prompt: String,
    pub result: bool,
    pub user_input: String,
    // File choosers
    pub mode: String,
    pub backend_node_id: Option<i64>,
    // Downloads
    pub guid: String,
    pub suggested_filename: String,
    pub state: String,
    pub file_path: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FrameInfo {
    pub id: String,
    pub loader_id: String,
    pub url: String,
    pub url_fragment: String,
    /// What failed to load, if the frame shows an error page.
    pub unreachable_url: Option<String>,
}

impl FrameInfo {
    /// The address that the frame was sent to, even if it shows an error page instead.
    pub fn address(&self) -> &str {
        self.unreachable_url.as_ref().unwrap_or(&self.url)
    }
}

/// Of `Page.getFrameTree`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameTreeResult {
    pub frame_tree: FrameTree,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FrameTree {
    pub frame: FrameInfo,
    #[serde(default)]
    child_frames: Vec<FrameTree>,
}

impl FrameTree {
    pub fn loader_of(&self, frame: &str) -> Option<&str> {
        if self.frame.id == frame {
            return Some(&self.frame.loader_id);
        }
        self.child_frames.iter().find_map(|child| child.loader_of(frame))
    }
}

/// Of a command that has failed.
#[derive(Debug, Deserialize)]
pub struct ProtocolError {
    pub message: String,
}

/// Of `Page.captureScreenshot` and `Page.printToPDF`, and of their like in BiDi.
#[derive(Deserialize)]
pub struct Base64File {
    pub data: String,
}

/// Of `Runtime.bindingCalled`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BindingCall {
    pub name: String,
    pub payload: String,
    pub execution_context_id: i64,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RequestInfo {
    pub url: String,
    pub url_fragment: String,
    pub method: String,
    pub has_post_data: bool,
    /// `None` also for a body that the browser does not show.
    pub post_data: Option<String>,
    pub headers: BTreeMap<String, String>,
}

/// Of any `Network` event.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct NetworkEvent {
    pub request_id: String,
    pub loader_id: String,
    pub r#type: String,
    /// A socket's address.
    pub url: String,
    pub request: RequestInfo,
    pub response: ResponseInfo,
    pub redirect_response: Option<ResponseInfo>,
    pub error_text: String,
    pub canceled: bool,
    /// The broker's mark on a request that may come from the person's own tabs.
    pub is_shared: bool,
    pub blocked_reason: Option<String>,
    pub cors_error_status: CorsError,
    pub initiator: RequestInitiator,
    /// Of an `ExtraInfo` event: those that went over the wire.
    pub headers: BTreeMap<String, String>,
    /// The size of a whole answer on the wire.
    pub encoded_data_length: f64,
    /// The broker's mark on a socket's message that it has emptied.
    pub is_too_large: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RequestInitiator {
    pub stack: StackTrace,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StackTrace {
    pub call_frames: Vec<CallFrame>,
}

/// Its line and its column count from 0.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CallFrame {
    pub url: String,
    pub line_number: i64,
    pub column_number: i64,
}

/// In milliseconds from the start of a request, or -1 for what did not happen.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RequestTiming {
    pub connect_start: f64,
    pub connect_end: f64,
}

/// An answer, or a socket's message.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResponseInfo {
    pub status: u16,
    pub status_text: String,
    pub mime_type: String,
    pub headers: BTreeMap<String, String>,
    /// Of a socket's handshake.
    pub request_headers: BTreeMap<String, String>,
    pub protocol: String,
    pub timing: RequestTiming,
    pub from_service_worker: bool,
    pub service_worker_response_source: String,
    pub opcode: u8,
    pub payload_data: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CorsError {
    pub cors_error: String,
    /// The header or the value that is at fault, if one is.
    pub failed_parameter: String,
}

/// Of `Fetch.enable`.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Interception {
    pub patterns: Vec<RequestPattern>,
    pub handle_auth_requests: bool,
}

/// With no patterns given, the browser pauses every request.
impl Default for Interception {
    fn default() -> Self {
        Self { patterns: vec![RequestPattern::default()], handle_auth_requests: false }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RequestPattern {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url_pattern: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resource_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub request_stage: Option<String>,
}

impl RequestPattern {
    pub fn for_urls(pattern: impl Into<String>) -> Self {
        Self { url_pattern: Some(pattern.into()), ..Self::default() }
    }

    pub fn for_type(resource_type: &str) -> Self {
        Self { resource_type: Some(resource_type.into()), ..Self::default() }
    }
}
