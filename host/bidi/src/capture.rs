//! Screenshots and PDFs.

use pillion_protocol::Base64File;
use serde::Deserialize;
use serde_json::json;

use crate::commands::CommandResult;
use crate::{Fault, Firefox};

#[derive(Deserialize)]
pub struct CaptureParams {
    format: Option<String>,
    quality: Option<f64>,
    clip: Option<Clip>,
}

#[derive(Deserialize)]
struct Clip {
    x: f64,
    y: f64,
    width: f64,
    height: f64,
    scale: f64,
}

impl Firefox {
    pub(crate) async fn capture(&self, tab: &str, params: CaptureParams) -> CommandResult {
        let CaptureParams { format, quality, clip } = params;
        let (mime, quality) =
            (format!("image/{}", format.as_deref().unwrap_or("png")), quality.unwrap_or(100.0) / 100.0);
        let mut params = json!({ "context": tab, "format": { "type": mime, "quality": quality } });
        if let Some(Clip { x, y, width, height, .. }) = clip {
            params["origin"] = "document".into();
            params["clip"] = json!({ "type": "box", "x": x, "y": y, "width": width, "height": height });
        }
        let Base64File { data } = self.socket.call("browsingContext.captureScreenshot", params).await?;
        let Some(scale) = clip.map(|clip| clip.scale).filter(|&scale| scale < 1.0) else {
            return Ok(json!({ "data": data }));
        };
        let shrunk = self.call_helper(tab, "shrink", json!([data, scale, mime, quality])).await?.text();
        Ok(json!({ "data": shrunk.ok_or_else(|| Fault::new("the picture could not be scaled"))? }))
    }

    pub(crate) async fn measure(&self, tab: &str) -> CommandResult {
        let ratio = self.call_helper(tab, "pixelRatio", json!([])).await?.value.as_f64().unwrap_or(1.0);
        Ok(
            json!({ "cssVisualViewport": {}, "layoutViewport": { "clientWidth": ratio }, "cssLayoutViewport": { "clientWidth": 1 } }),
        )
    }

    pub(crate) async fn print(&self, tab: &str) -> CommandResult {
        let Base64File { data } =
            self.socket.call("browsingContext.print", json!({ "context": tab, "background": true })).await?;
        Ok(json!({ "data": data }))
    }
}
