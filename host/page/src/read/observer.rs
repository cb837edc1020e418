//! What the console may see of a tab that the agent holds. It needs no turn, and changes nothing that a turn relies on.

use std::sync::Arc;

use parking_lot::Mutex;
use pillion_model::{Mask, Result};

use crate::read::frames::FRAME_PATIENCE;
use crate::{Capture, Engine, FrameId, Line, Picture, collector};

const MAX_LINES: usize = 400;
const MAX_PHOTOGRAPHED_FRAMES: usize = 50;

/// The viewport as the agent last saw it.
#[derive(Clone, Default)]
pub struct Outline(Arc<Mutex<Arc<[Line]>>>);

impl Outline {
    pub(crate) fn set(&self, lines: Arc<[Line]>) {
        *self.0.lock() = lines;
    }

    pub fn text(&self, mask: &Mask) -> String {
        let lines = self.0.lock().clone();
        let print = |line: &Line| format!("{}{}\n", "  ".repeat(line.node.depth.min(12)), line.node.line(None));
        mask.apply(&lines.iter().take(MAX_LINES).map(print).collect::<String>())
    }
}

/// Covers the secrets in one frame, and the whole of some frames in it. Returns the elements of all its frames.
async fn cover(engine: &dyn Engine, frame: &FrameId, mask: &Mask, whole: &[u64]) -> Result<Vec<u64>> {
    Ok(collector::cover_secrets(&mask.secrets(), whole).call(engine, frame).await?.unwrap_or_default())
}

/// Covers the secrets in every frame, and the whole of each frame that is slow or lies past the limit. `covered` gets a
/// frame once for each cover in it.
async fn cover_all(engine: &dyn Engine, mask: &Mask, covered: &mut Vec<FrameId>) -> Result<()> {
    let mut waiting = vec![(FrameId::Top, cover(engine, &FrameId::Top, mask, &[]).await?)];
    covered.push(FrameId::Top);
    while let Some((frame, elements)) = waiting.pop() {
        let mut missed = Vec::new();
        for element in elements {
            if covered.len() > MAX_PHOTOGRAPHED_FRAMES {
                missed.push(element);
                continue;
            }
            let Some(child) = engine.child_frame(&frame, element).await? else { continue };
            match tokio::time::timeout(FRAME_PATIENCE, cover(engine, &child, mask, &[])).await {
                Ok(Ok(inner)) => {
                    covered.push(child.clone());
                    waiting.push((child, inner));
                }
                _ => missed.push(element),
            }
        }
        if !missed.is_empty() {
            cover(engine, &frame, mask, &missed).await?;
            covered.push(frame);
        }
    }
    Ok(())
}

/// The viewport, with its secrets covered.
pub async fn photograph(engine: &dyn Engine, mask: &Mask) -> Result<Picture> {
    let mut covered = Vec::new();
    let picture = match cover_all(engine, mask, &mut covered).await {
        Ok(()) => engine.capture(Capture { region: None, shrink: 1.0, beyond_viewport: false, lossy: true }).await,
        Err(error) => Err(error),
    };
    for frame in covered {
        _ = collector::uncover_secrets().call(engine, &frame).await;
    }
    picture.map(|base64| Picture { base64, mime: "image/jpeg" })
}
