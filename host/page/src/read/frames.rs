//! Going through the frames of a tab, and keeping count of those that could not be read.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use futures_util::future::BoxFuture;
use futures_util::{StreamExt, TryStreamExt, stream};
use pillion_model::Result;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::client::Method;
use crate::{Frame, FrameId, Turn, collector};

/// In one document.
pub(crate) const MAX_FRAMES: usize = 200;
pub(crate) const MAX_FRAME_DEPTH: usize = 32;
/// One hung or loading frame, such as an advert, must not hold up the page around it.
pub(crate) const FRAME_PATIENCE: Duration = Duration::from_millis(1_500);
/// For long work in a frame that has just answered. It ends before the page would count as hung.
const LONG_WORK_PATIENCE: Duration = Duration::from_secs(7);
/// Frames that share a process answer in turn, so more at once would use up each other's patience.
const FRAMES_AT_ONCE: usize = 8;

/// Why a frame was not read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gap {
    /// It did not answer in time, or lies past a limit. It may hold anything.
    Missed,
    /// The origin rules keep it from the agent.
    Barred,
    /// It has no document that a script can enter, as with a plug-in, or has just lost it.
    NoDocument,
}

/// The frames that were not read: the frame around each, its element there, and why.
#[derive(Debug, Default)]
pub(crate) struct Unread(pub Vec<(Arc<Frame>, u64, Gap)>);

impl Unread {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether any of them has content that the agent could otherwise have seen.
    pub fn has_missed(&self) -> bool {
        self.0.iter().any(|(_, _, gap)| *gap == Gap::Missed)
    }
}

/// The start of a sentence, with no full stop.
impl fmt::Display for Unread {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of the page's frames could not be read", self.0.len())
    }
}

/// What the frames of a tab have answered, the top one first.
pub(crate) struct FrameAnswers<T> {
    pub answers: Vec<(Arc<Frame>, T)>,
    pub unread: Unread,
}

/// A document's answer, with the elements of the frames that show in it.
#[derive(Deserialize)]
pub(crate) struct WithFrames<T> {
    #[serde(flatten)]
    pub answer: T,
    #[serde(default)]
    frames: Vec<u64>,
}

#[derive(Deserialize)]
pub(crate) struct TextSearch {
    pub found: bool,
}

/// Gives up on a child frame that is slow to answer.
pub(crate) async fn in_time<T>(frame: &Frame, work: impl Future<Output = Result<Option<T>>>) -> Result<Result<T, Gap>> {
    let answer = match frame.id {
        FrameId::Top => work.await?,
        FrameId::Child(_) => match tokio::time::timeout(FRAME_PATIENCE, work).await {
            Ok(answer) => answer?,
            Err(_) => return Ok(Err(Gap::Missed)),
        },
    };
    Ok(answer.ok_or(Gap::NoDocument))
}

/// Like [`in_time`], where the reason for no answer does not matter.
pub(crate) async fn patiently<T>(frame: &Frame, work: impl Future<Output = Result<Option<T>>>) -> Result<Option<T>> {
    Ok(in_time(frame, work).await?.ok())
}

/// Does some work for each of many frames, a few at a time. The results keep their order.
pub(crate) async fn few_at_once<T>(works: Vec<impl Future<Output = Result<T>>>) -> Result<Vec<T>> {
    stream::iter(works).buffered(FRAMES_AT_ONCE).try_collect().await
}

impl Turn<'_> {
    /// Like [`patiently`], for work that takes long in a large document. A child frame first shows that it is well.
    pub(crate) async fn at_length<T>(
        &self,
        frame: &Frame,
        work: impl Future<Output = Result<Option<T>>>,
    ) -> Result<Option<T>> {
        if frame.id == FrameId::Top {
            return work.await;
        }
        if patiently(frame, self.ask(frame, collector::ready_state())).await?.is_none() {
            return Ok(None);
        }
        tokio::time::timeout(LONG_WORK_PATIENCE, work).await.unwrap_or(Ok(None))
    }

    /// The frame inside an element of `frame`. One that the origin rules bar may have loaded while the person drove.
    pub(crate) async fn frame_in(&self, frame: &Arc<Frame>, element: u64) -> Result<Result<Arc<Frame>, Gap>> {
        if frame.enclosing().count() >= MAX_FRAME_DEPTH {
            return Ok(Err(Gap::Missed));
        }
        let id = match in_time(frame, self.in_page(self.page.engine.child_frame(&frame.id, element))).await? {
            Ok(id) => id,
            Err(gap) => return Ok(Err(gap)),
        };
        let child = Arc::new(Frame { id, parent: Some((frame.clone(), element)), url: OnceLock::new() });
        let rules = self.call.policy.rules();
        if rules.are_open() {
            return Ok(Ok(child));
        }
        Ok(match in_time(&child, self.ask(&child, collector::summary())).await? {
            Ok(summary) if rules.bar_on_frame(&summary.maker).is_some() => Err(Gap::Barred),
            Ok(_) => Ok(child),
            Err(gap) => Err(gap),
        })
    }

    /// The frames inside these elements of `frame`, as far as they can be read.
    pub(crate) async fn frames_in(&self, frame: &Arc<Frame>, elements: &[u64]) -> Result<Vec<Arc<Frame>>> {
        let entries = elements.iter().take(MAX_FRAMES).map(|&element| self.frame_in(frame, element));
        Ok(few_at_once(entries.collect()).await?.into_iter().flatten().collect())
    }

    /// Asks every visible frame.
    pub(crate) async fn ask_all<T: DeserializeOwned + Send>(
        &self,
        method: Method<WithFrames<T>>,
    ) -> Result<FrameAnswers<T>> {
        let asked = self.ask_from(Frame::top(), &method).await?;
        Ok(asked.unwrap_or(FrameAnswers { answers: Vec::new(), unread: Unread::default() }))
    }

    /// Asks a frame and those inside it.
    fn ask_from<'b, T: DeserializeOwned + Send + 'b>(
        &'b self,
        frame: Arc<Frame>,
        method: &'b Method<WithFrames<T>>,
    ) -> BoxFuture<'b, Result<Result<FrameAnswers<T>, Gap>>> {
        Box::pin(async move {
            let WithFrames { answer, frames: elements } =
                match in_time(&frame, self.in_page(self.run(&frame, method))).await? {
                    Ok(answer) => answer,
                    Err(gap) => return Ok(Err(gap)),
                };
            let parent = &frame;
            let asks = elements.iter().take(MAX_FRAMES).map(|&element| async move {
                match self.frame_in(parent, element).await? {
                    Ok(child) => self.ask_from(child, method).await,
                    Err(gap) => Ok(Err(gap)),
                }
            });
            let mut results = few_at_once(asks.collect()).await?.into_iter();
            let mut asked = FrameAnswers { answers: vec![(frame.clone(), answer)], unread: Unread::default() };
            for element in elements {
                match results.next().unwrap_or(Err(Gap::Missed)) {
                    Ok(inner) => {
                        asked.answers.extend(inner.answers);
                        asked.unread.0.extend(inner.unread.0);
                    }
                    Err(gap) => asked.unread.0.push((frame.clone(), element, gap)),
                }
            }
            Ok(Ok(asked))
        })
    }
}
