//! Waiting for what an action caused: its navigation, requests, short timers and animations, then one frame.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::{join_all, try_join_all};
use pillion_model::{Node, Result, brief};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::time::Instant;

use crate::client::Method;
use crate::read::frames::patiently;
use crate::writes::receipt::Notices;
use crate::{Activity, Frame, FrameId, Load, Turn, collector, watch};

const SHORT_MS: u32 = 500;
/// How long the requests of a document that has just loaded may hold the reply.
const AFTER_LOAD: Duration = Duration::from_secs(3);
/// How long a tab that the page has asked for may take to appear.
const POPUP: Duration = Duration::from_secs(2);

/// How the tab stood when an action began.
pub(crate) struct ActionStart {
    /// The frame acted in, and the top one.
    frames: Vec<Arc<Frame>>,
    documents: u32,
    popups_asked: u32,
    popups_opened: u32,
    choosers: u32,
    downloads_asked: u32,
    downloads_begun: u32,
    /// Whether the page has followed a link with the `download` attribute.
    saves_link: bool,
    progress: u32,
    /// The first round, if it was waited for together with the input's verdict.
    pub round: Option<Round>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Quiet {
    used_shared_worker: bool,
    /// Whether there were timers to wait for.
    timers: bool,
    prompts: Vec<Permission>,
}

/// What the browser asks the person for, in a prompt of its own.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Permission {
    Geolocation,
    Notifications,
    Camera,
    Microphone,
}

impl Permission {
    fn sentence(self) -> String {
        let what = match self {
            Self::Geolocation => "know the user's location",
            Self::Notifications => "show notifications",
            Self::Camera => "use the camera",
            Self::Microphone => "use the microphone",
        };
        format!(
            "The page waits on the browser's own prompt for the permission to {what}. Only the user can answer that: ask \
             them with browser_handoff, or go on without it."
        )
    }
}

/// What one round of waiting has found.
pub(crate) struct Round {
    notes: Vec<String>,
    aftermath: Vec<AfterAction>,
}

#[derive(Deserialize)]
pub(crate) struct AfterAction {
    /// Whether there were animations, whose end may start more.
    animated: bool,
    /// The fields that kept a form from being submitted.
    refused: Vec<Node>,
    download: bool,
    notices: Notices,
}

impl Turn<'_> {
    /// Starts to watch the tab from the outside, for an action that needs nothing of the present document.
    pub(crate) fn begin_outside(&mut self) {
        self.mention_blocks();
        self.monitor().update(|activity| {
            activity.traffic.begin();
            activity.logs.set_acting(true);
        });
        self.mark = Some(self.monitor().read(|activity| ActionStart {
            frames: vec![Frame::top()],
            documents: activity.documents,
            popups_asked: activity.popups_asked,
            popups_opened: activity.popups_opened,
            choosers: activity.choosers,
            downloads_asked: activity.downloads_asked,
            downloads_begun: activity.downloads_begun,
            saves_link: false,
            progress: activity.traffic.progress(),
            round: None,
        }));
    }

    /// Starts to watch for the effects of an action in `frame`.
    pub(crate) async fn begin(&mut self, frame: &Arc<Frame>) -> Result<()> {
        self.mark_frames(frame);
        self.start_watching(None).await
    }

    pub(crate) fn mark_frames(&mut self, frame: &Arc<Frame>) {
        self.begin_outside();
        if let (Some(mark), FrameId::Child(_)) = (&mut self.mark, &frame.id) {
            mark.frames.push(frame.clone());
        }
    }

    /// With `aimed_in`, the caller is about to ask the collector of that frame, which begins its watch then.
    pub(crate) async fn start_watching(&self, aimed_in: Option<&Frame>) -> Result<()> {
        let others = self.watched().filter(|frame| aimed_in.is_none_or(|aimed_in| aimed_in.id != frame.id));
        let begin = try_join_all(others.map(|frame| self.ask(frame, collector::begin_action())));
        if let Some(frame) = aimed_in {
            self.queue(frame, collector::begin_action());
        }
        tokio::try_join!(biased; begin, self.watch(watch::begin())).map(drop)
    }

    fn watched(&self) -> impl Iterator<Item = &Arc<Frame>> {
        self.mark.iter().flat_map(|mark| &mark.frames)
    }

    /// Calls the watch in each watched frame. The page can break its own world, and that must not fail the action.
    async fn watch<T: DeserializeOwned>(&self, method: Method<T>) -> Result<Vec<T>> {
        let answers = self.in_page(join_all(self.watched().map(|frame| self.run(frame, &method))).map(Ok)).await?;
        Ok(answers.into_iter().flatten().flatten().collect())
    }

    async fn aftermath(&self) -> Result<Vec<AfterAction>> {
        let waits = self.watched().map(|frame| patiently(frame, self.ask(frame, collector::after_action(SHORT_MS))));
        Ok(try_join_all(waits).await?.into_iter().flatten().collect())
    }

    /// Waits for timers, a frame and animations. `None` means that the document is being replaced.
    pub(crate) async fn round(&self) -> Result<Option<Round>> {
        self.unless_navigating(async {
            let (quiet, mut aftermath) = tokio::try_join!(self.watch(watch::quiet()), self.aftermath())?;
            if quiet.iter().any(|quiet| quiet.used_shared_worker) {
                self.monitor().update(|activity| activity.record.note_use_of_worker());
            }
            // A timer may have started animations after that first look.
            if quiet.iter().any(|quiet| quiet.timers) {
                aftermath.extend(self.aftermath().await?);
            }
            let notes = quiet.iter().flat_map(|quiet| &quiet.prompts).map(|it| it.sentence()).collect();
            Ok(Round { notes, aftermath })
        })
        .await
    }

    /// Waits in the middle of an action for the timers and requests that it has started so far, for `limit` at most.
    pub(crate) async fn await_effects(&self, limit: Duration) -> Result<()> {
        let limit = Instant::now() + limit;
        if let Ok(quiet) = tokio::time::timeout_at(limit, self.unless_navigating(self.watch(watch::quiet()))).await {
            quiet?;
        }
        self.until(limit, |activity| activity.traffic.holding(Instant::now()) == 0).await.map(drop)
    }

    /// If the person is asked about a write meanwhile, this waits for them as long as the call can.
    pub(crate) async fn settle(&mut self) -> Result<()> {
        while self.settle_or_hold().await? && self.await_answer().await? {}
        Ok(())
    }

    /// Returns whether it has stopped at a write that waits for the person.
    async fn settle_or_hold(&mut self) -> Result<bool> {
        let Some(mark) = &mut self.mark else { return Ok(false) };
        let is_holding = |activity: &Activity| activity.record.is_holding();
        let (mut documents, mut progress, mut first) = (mark.documents, mark.progress, mark.round.take());
        let top_is_still = |activity: &Activity| !activity.is_navigating(&FrameId::Top);
        let arrival = self.within(self.call.limits.navigation);
        let mut limit = self.action_limit();

        loop {
            let is_still = self.until(arrival, |activity| top_is_still(activity) || is_holding(activity)).await?;
            if !is_still || self.is_holding() {
                return Ok(is_still);
            }
            let now_at = self.monitor().read(|activity| activity.documents);
            if std::mem::replace(&mut documents, now_at) != now_at {
                first = None;
                if let Some(mark) = &mut self.mark {
                    mark.frames.truncate(1);
                }
                self.unless_navigating(self.watch(watch::begin())).await?;
                let parsed = |activity: &Activity| activity.load >= Load::ContentLoaded || !top_is_still(activity);
                let is_parsed = self.until(self.action_limit(), parsed).await?;
                limit = self.within(if is_parsed { AFTER_LOAD } else { Duration::ZERO });
                progress = self.monitor().read(|activity| activity.traffic.progress());
            }
            self.monitor().update(|activity| activity.traffic.attend(true));
            let round = if first.is_some() { first.take() } else { self.round().await? };
            let Some(Round { notes, aftermath }) = round else { continue };
            for note in notes {
                self.say_once(note);
            }
            let animated = aftermath.iter().any(|aftermath| aftermath.animated);
            if let Some(mark) = &mut self.mark {
                mark.saves_link |= aftermath.iter().any(|aftermath| aftermath.download);
            }
            for AfterAction { refused, notices, .. } in aftermath {
                self.tell_of_notices(notices);
                for field in refused.iter() {
                    self.note_refusal(field);
                }
            }

            let busy = |activity: &Activity| {
                activity.traffic.holding(Instant::now()) > 0
                    || self.watched().any(|frame| activity.is_navigating(&frame.id))
            };
            let moved = |activity: &Activity| activity.documents != documents || !top_is_still(activity);
            let news = |now: &Activity| moved(now) || now.traffic.progress() != progress || is_holding(now);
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
        self.finish_settling().await.map(|()| false)
    }

    /// The browser's validation has kept a form from being submitted, because of this field.
    fn note_refusal(&mut self, field: &Node) {
        let why = field.fact("error").unwrap_or_default();
        self.trace.form_refused = true;
        if let Some(action) = &mut self.page.evidence {
            action.validation.get_or_insert_with(|| why.into());
        }
        self.suspect(format!("The form was not submitted: {} says {}.", field.label(), brief(why)));
    }

    async fn finish_settling(&mut self) -> Result<()> {
        let Some(mark) = &self.mark else { return Ok(()) };
        let all_open = |now: &Activity| now.popups_opened - mark.popups_opened >= now.popups_asked - mark.popups_asked;
        let popups_came = self.until(self.within(POPUP), all_open).await?;
        let all_judged = |now: &Activity| now.popups_loading == 0;
        if !self.call.policy.rules().are_open() {
            self.until(self.within(POPUP), all_judged).await?;
        }
        let file_came = |now: &Activity| {
            now.downloads_begun != mark.downloads_begun
                || !mark.saves_link && now.downloads_asked == mark.downloads_asked
        };
        let patience = if mark.saves_link { self.call.limits.action } else { POPUP };
        let download_began = self.until(self.within(patience), file_came).await?;
        let new_document = self.monitor().read(|activity| activity.documents != mark.documents);
        let wants_file = self.monitor().read(|activity| activity.choosers != mark.choosers);
        // Nothing depends on the answer.
        self.watch(watch::end()).now_or_never();
        self.mark = None;
        self.check_unblocked()?;

        if !download_began {
            self.suspect(
                "The page asked for a download, but none has begun. Its server may be slow, or the browser may be asking \
                 the user to allow it. A later reply will say if it does."
                    .into(),
            );
        }
        if wants_file {
            self.say("The page asked for a file, and none was chosen. Use browser_upload on the same target.");
        }
        if !popups_came {
            self.say("The page asked for a new tab, but none has opened.");
        }
        let (failure, status, loading) = self.monitor().read(|now| {
            let failure = now.unreachable.as_ref().and(now.failure.clone());
            (failure, now.status, now.traffic.unfinished() > 0 || new_document && now.load == Load::Committed)
        });
        // What came of a form's own request is for its receipt to say.
        let is_visit = new_document && !self.monitor().read(|now| now.posted);
        if is_visit && let Some(why) = failure {
            self.suspect(format!("The page failed to load ({why})."));
        }
        if is_visit && let Some(status @ 400..) = status {
            let who = if self.monitor().read(|now| now.logs.is_page_mocked()) { "Your mock" } else { "The server" };
            self.suspect(format!("{who} answered with HTTP {status}."));
        }
        if loading {
            self.say("The page is still loading; browser_wait can wait for more.");
        }
        Ok(())
    }
}
