//! Waiting for what an action caused: its navigation, requests, short timers and animations, then one frame.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::try_join_all;
use pillion_model::Result;
use pillion_model::node::Node;
use pillion_model::text::brief;
use serde::Deserialize;
use tokio::time::Instant;

use crate::activity::{Activity, Load};
use crate::engine::{FrameId, Script};
use crate::page::Frame;
use crate::turn::{NO_ARGS, Turn, patiently};

const SHORT_MS: u32 = 500;
/// How long the requests of a document that has just loaded may hold the reply.
const AFTER_LOAD: Duration = Duration::from_secs(3);
/// How long a tab that the page has asked for may take to appear.
const POPUP: Duration = Duration::from_secs(2);

const NOT_PRINTED: &str = "The page asked to print, and nothing was printed. The user can take over to do that.";

/// How the tab stood when an action began.
pub(crate) struct Mark {
    /// The frame acted in, and the top one.
    frames: Vec<Arc<Frame>>,
    documents: u32,
    popups_asked: u32,
    popups_opened: u32,
    choosers: u32,
}

#[derive(Deserialize)]
struct Aftermath {
    /// Whether there were animations, whose end may start more.
    animated: bool,
    /// The fields that kept a form from being submitted.
    refused: Vec<Node>,
}

impl Turn<'_> {
    /// Starts to watch the tab from the outside, for an action that needs nothing of the present document.
    pub(crate) fn begin_outside(&mut self) {
        self.monitor().update(|activity| activity.traffic.begin());
        self.mark = Some(self.monitor().read(|activity| Mark {
            frames: vec![Frame::top()],
            documents: activity.documents,
            popups_asked: activity.popups_asked,
            popups_opened: activity.popups_opened,
            choosers: activity.choosers,
        }));
    }

    /// Starts to watch for the effects of an action in `frame`.
    pub(crate) async fn begin(&mut self, frame: &Arc<Frame>) -> Result<()> {
        self.mark_frames(frame);
        self.start_watching().await
    }

    pub(crate) fn mark_frames(&mut self, frame: &Arc<Frame>) {
        self.begin_outside();
        if let (Some(mark), FrameId::Child(_)) = (&mut self.mark, &frame.id) {
            mark.frames.push(frame.clone());
        }
    }

    pub(crate) async fn start_watching(&self) -> Result<()> {
        tokio::try_join!(biased; self.in_watched(Script::Collector, "beginAction"), self.in_watched(Script::Watch, "begin")).map(drop)
    }

    /// Calls a script in each watched frame. Returns whether any answered true.
    async fn in_watched(&self, script: Script, method: &str) -> Result<bool> {
        let frames = self.mark.iter().flat_map(|mark| &mark.frames);
        let calls = frames.map(|frame| async move {
            // The page can break its own world. That must not fail the action.
            let answer = self.run::<Option<bool>>(frame, script, method, NO_ARGS).await;
            if script == Script::Watch { Ok(answer.unwrap_or_default()) } else { answer }
        });
        Ok(self.in_page(try_join_all(calls)).await?.contains(&Some(Some(true))))
    }

    /// Waits for timers, a frame and animations. The flag says whether the page has asked to print.
    async fn quiet(&self) -> Result<(bool, Vec<Aftermath>)> {
        let printed = self.in_watched(Script::Watch, "quiet").await?;
        let frames = self.mark.iter().flat_map(|mark| &mark.frames);
        let waits = frames.map(|frame| patiently(frame, self.ask(frame, "aftermath", [SHORT_MS])));
        Ok((printed, try_join_all(waits).await?.into_iter().flatten().collect()))
    }

    pub(crate) async fn settle(&mut self) -> Result<()> {
        let Some(mut documents) = self.mark.as_ref().map(|mark| mark.documents) else { return Ok(()) };
        let top_is_still = |activity: &Activity| !activity.is_navigating(&FrameId::Top);
        let arrival = self.within(self.call.limits.navigation);
        let mut limit = self.within(self.call.limits.action);
        let mut progress = self.monitor().read(|activity| activity.traffic.progress());
        loop {
            if !self.until(arrival, top_is_still).await? {
                return Ok(());
            }
            let now_at = self.monitor().read(|activity| activity.documents);
            if std::mem::replace(&mut documents, now_at) != now_at {
                self.mark.iter_mut().for_each(|mark| mark.frames.truncate(1));
                self.unless_navigating(self.in_watched(Script::Watch, "begin")).await?;
                let parsed = |activity: &Activity| activity.load >= Load::ContentLoaded || !top_is_still(activity);
                let patience = if self.until(self.within(self.call.limits.action), parsed).await? {
                    AFTER_LOAD
                } else {
                    Duration::ZERO
                };
                limit = self.within(patience);
                progress = self.monitor().read(|activity| activity.traffic.progress());
            }
            self.monitor().update(|activity| activity.traffic.attend(true));
            let Some((printed, aftermath)) = self.unless_navigating(self.quiet()).await? else { continue };
            if printed && !self.said.iter().any(|said| said == NOT_PRINTED) {
                self.say(NOT_PRINTED);
            }
            let animated = aftermath.iter().any(|aftermath| aftermath.animated);
            for field in aftermath.into_iter().flat_map(|aftermath| aftermath.refused) {
                let why = brief(field.fact("error").unwrap_or_default());
                self.say(format!("The form was not submitted: {} says {why}.", field.label()));
            }

            let busy = |activity: &Activity| {
                activity.traffic.holding(Instant::now()) > 0
                    || self.mark.iter().flat_map(|mark| &mark.frames).any(|frame| activity.is_navigating(&frame.id))
            };
            let moved = |activity: &Activity| activity.documents != documents || !top_is_still(activity);
            let news = |activity: &Activity| moved(activity) || activity.traffic.progress() != progress;
            let (has_moved, more) = self.monitor().read(|now| (moved(now), animated || news(now) || busy(now)));
            if !more || Instant::now() >= if has_moved { arrival } else { limit } {
                break;
            }
            if !animated && !self.monitor().read(news) {
                self.monitor().update(|activity| activity.traffic.attend(false));
                self.until(limit, |activity| news(activity) || !busy(activity)).await?;
            }
            progress = self.monitor().read(|activity| activity.traffic.progress());
        }
        self.finish_settling().await
    }

    async fn finish_settling(&mut self) -> Result<()> {
        let Some(mark) = &self.mark else { return Ok(()) };
        let all_open = |now: &Activity| now.popups_opened - mark.popups_opened >= now.popups_asked - mark.popups_asked;
        let popups_came = self.until(self.within(POPUP), all_open).await?;
        let new_document = self.monitor().read(|activity| activity.documents != mark.documents);
        let wants_file = self.monitor().read(|activity| activity.choosers != mark.choosers);
        // Nothing depends on the answer.
        self.in_watched(Script::Watch, "end").now_or_never();
        self.mark = None;

        let mut downloads = Vec::new();
        self.monitor().update(|activity| downloads = std::mem::take(&mut activity.downloads));
        for name in downloads {
            self.say(format!("A download of {} has started. The browser saves it in its usual folder.", brief(&name)));
        }
        if wants_file {
            self.say("The page asked for a file, and none was chosen. Ask the user to take over and choose it.");
        }
        if !popups_came {
            self.say("The page asked for a new tab, but none has opened.");
        }
        let notes = self.monitor().read(|now| {
            let failure = now.failure.as_ref().filter(|_| new_document && now.unreachable.is_some());
            let status = now.status.filter(|&status| new_document && status >= 400);
            let loading = now.traffic.unfinished() > 0 || new_document && now.load == Load::Committed;
            [
                failure.map(|why| format!("The page failed to load ({why}).")),
                status.map(|status| format!("The server answered with HTTP {status}.")),
                loading.then(|| "The page is still loading; browser_wait can wait for more.".into()),
            ]
        });
        self.said.extend(notes.into_iter().flatten());
        Ok(())
    }
}
