//! Keeps `object` and `embed` out of a frame's first page.
//!
//! That page may take over the window of the blank one. `page/main-world.js` does not run again then, so the policy that it
//! would have set comes as a header.

use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::Browser;
use crate::network::Header;

fn header(name: &str, bytes: &[u8]) -> Value {
    json!({ "name": name, "value": { "type": "base64", "value": BASE64_STANDARD.encode(bytes.trim_ascii()) } })
}

/// Firefox gives all cookies as the lines of one header, and takes them back only one by one.
fn each_line(Header { name, value }: &Header) -> Vec<Value> {
    let decoded = || BASE64_STANDARD.decode(value.value.as_str()?).ok();
    let bytes = value.text().map(String::into_bytes).or_else(decoded).unwrap_or_default();
    bytes.split(|&byte| byte == b'\n').map(|line| header(name, line)).collect()
}

impl Browser {
    /// If Firefox refuses the headers, the page fails to load.
    pub(crate) fn continue_without_objects(self: &Arc<Self>, request: String, own: &[Header]) {
        let policy = header("Content-Security-Policy", b"object-src 'none'");
        let headers: Vec<_> = own.iter().flat_map(each_line).chain([policy]).collect();
        let browser = self.clone();
        tokio::spawn(async move {
            let onward = json!({ "request": request, "headers": headers });
            if browser.socket.order("network.continueResponse", onward).await.is_err() {
                browser.socket.tell("network.failRequest", json!({ "request": request }));
            }
        });
    }
}
