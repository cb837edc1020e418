//! What the console may see of a tab that the agent holds. It needs no turn, and changes nothing that a turn relies on.

use std::sync::{Arc, Mutex, PoisonError};

use pillion_model::Result;
use pillion_model::mask::Mask;
use serde_json::value::RawValue;

use crate::Picture;
use crate::engine::{Capture, Engine, FrameId, Script};
use crate::page::Line;
use crate::turn::{FRAME_PATIENCE, MAX_FRAMES};

const MAX_LINES: usize = 400;

/// The viewport as the agent last saw it.
#[derive(Clone, Default)]
pub struct Outline(Arc<Mutex<Arc<[Line]>>>);

impl Outline {
    pub(crate) fn set(&self, lines: Arc<[Line]>) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = lines;
    }

    pub fn text(&self, mask: &Mask) -> String {
        let lines = self.0.lock().unwrap_or_else(PoisonError::into_inner).clone();
        let print = |line: &Line| format!("{}{}\n", "  ".repeat(line.node.depth.min(12)), line.node.line(None));
        mask.apply(&lines.iter().take(MAX_LINES).map(print).collect::<String>())
    }
}

/// Covers the secrets in one frame. Returns the frames in it.
async fn cover(engine: &dyn Engine, frame: &FrameId, args: &RawValue) -> Result<Vec<FrameId>> {
    let elements = engine.script(frame, Script::Collector, "coverSecrets", args).await?;
    let mut frames = Vec::new();
    for element in elements.and_then(|json| serde_json::from_str::<Vec<u64>>(&json).ok()).unwrap_or_default() {
        frames.extend(engine.child_frame(frame, element).await?);
    }
    Ok(frames)
}

/// The viewport, with its secrets covered.
pub async fn photograph(engine: &dyn Engine, mask: &Mask) -> Result<Picture> {
    let (secrets, none) = (pillion_wire::json::raw(&[mask.secrets()]), pillion_wire::json::raw(&[0; 0]));
    let (mut waiting, mut covered) = (cover(engine, &FrameId::Top, &secrets).await?, vec![FrameId::Top]);
    while let Some(frame) = waiting.pop().filter(|_| covered.len() <= MAX_FRAMES) {
        if let Ok(Ok(inner)) = tokio::time::timeout(FRAME_PATIENCE, cover(engine, &frame, &secrets)).await {
            waiting.extend(inner);
            covered.push(frame);
        }
    }
    let picture = engine.capture(Capture { region: None, shrink: 1.0, beyond_viewport: false, lossy: true }).await;
    for frame in covered {
        _ = engine.script(&frame, Script::Collector, "uncoverSecrets", &none).await;
    }
    picture.map(|base64| Picture { base64, mime: "image/jpeg" })
}
