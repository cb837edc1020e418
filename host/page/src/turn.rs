//! One call's turn on a page. Every wait in it ends at once on a takeover, a dialog, a cancellation or the deadline.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use parking_lot::Mutex;
use pillion_model::{Code, Error, Modifier, Node, Result, Risk, Target, legible};
use tokio::time::{Instant, sleep, sleep_until};

use crate::activity::WAYS_ON;
use crate::client::{LaterAnswer, Queued};
use crate::permit::Approvals;
use crate::settle::ActionStart;
use crate::{Activity, Call, Frame, FrameId, InputEvent, Line, Monitor, Page, Permit, Trace, collector};

/// A page that answers nothing for this long is hung.
const HANG: Duration = Duration::from_secs(8);
/// Kept back from each wait, so that there is time left to say how the page stands.
const RESERVE: Duration = Duration::from_secs(2);

pub struct Turn<'a> {
    pub(crate) page: &'a mut Page,
    pub(crate) call: &'a Call,
    drives: u32,
    hung: AtomicBool,
    /// What has been done and noticed, a sentence each.
    pub(crate) said: Vec<String>,
    /// Text from the page that is no part of its outline, such as extracted rows. It leads the reply's content.
    pub(crate) output: Vec<String>,
    /// The input that has been sent and not yet accounted for. An error from here on must own up to it.
    pub(crate) sent: Option<String>,
    /// Whether the present action has reached the page, so that a dialog is its outcome and not its obstacle.
    pub(crate) acted: bool,
    pub(crate) mark: Option<ActionStart>,
    pub(crate) queued: Mutex<Vec<Queued>>,
    /// The targets whose elements are to be remembered, once they are found.
    pub(crate) awaited_elements: Vec<(Target, LaterAnswer)>,
    pub(crate) consent: Approvals,
    /// Whether a bot check was in view.
    pub(crate) captcha: bool,
    pub(crate) trace: Trace,
    /// Whether a step that succeeds is to go unmentioned.
    pub(crate) quiet: bool,
    /// The least that a press is judged to be.
    pub(crate) least_risk: Risk,
    /// How long the last look at the page's forms took.
    pub(crate) look_time: Duration,
    /// Whether the page's `ActionEvidence` is of the present action, and has had no receipt.
    pub(crate) has_evidence: bool,
    /// The ids of the fields whose text has left them, and shows beside them.
    pub(crate) passed_on: Vec<u64>,
    pub(crate) has_asked_for_notices: bool,
    /// Whether a watched document has changed, or has not been watched.
    pub(crate) may_have_changed: bool,
}

impl Page {
    pub fn turn<'a>(&'a mut self, call: &'a Call) -> Turn<'a> {
        let drives = self.engine.monitor().read(|activity| activity.drives);
        Turn {
            page: self,
            call,
            drives,
            hung: AtomicBool::new(false),
            said: Vec::new(),
            output: Vec::new(),
            sent: None,
            acted: false,
            mark: None,
            queued: Mutex::default(),
            awaited_elements: Vec::new(),
            consent: Approvals::default(),
            captcha: false,
            trace: Trace::default(),
            quiet: false,
            least_risk: Risk::None,
            look_time: Duration::ZERO,
            has_evidence: false,
            passed_on: Vec::new(),
            has_asked_for_notices: false,
            may_have_changed: false,
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.page.hung = *self.hung.get_mut();
        for line in std::mem::take(&mut self.page.shown) {
            let texts = std::iter::once(&line.node.name).chain(line.node.facts.iter().map(|(_, text)| text));
            let url = self.url_of(&line);
            for text in texts {
                self.call.policy.saw(&url, text);
            }
        }
        if let Some(dialog) = self.monitor().read(|activity| activity.dialog.clone()) {
            self.call.policy.saw(&dialog.url, &dialog.message);
        }
        self.monitor().update(|activity| {
            activity.traffic.attend(false);
            activity.logs.set_acting(false);
        });
    }
}

impl Turn<'_> {
    pub(crate) fn monitor(&self) -> &Monitor {
        self.page.engine.monitor()
    }

    /// Adds a sentence to the reply.
    pub fn say(&mut self, sentence: impl Into<String>) {
        self.said.push(sentence.into());
    }

    /// Like [`Self::say`], for what several steps of one call may each notice.
    pub(crate) fn say_once(&mut self, sentence: String) {
        if !self.said.contains(&sentence) {
            self.say(sentence);
        }
    }

    /// Adds text from the page to the reply's content.
    pub fn show(&mut self, text: &str) {
        self.call.policy.saw(&self.page.epoch.url, text);
        self.output.extend(legible(&self.call.mask.apply(text)).lines().map(Into::into));
    }

    /// Notes that the permitted input is about to reach the page.
    pub(crate) fn sending(&mut self, permit: &Permit) {
        (self.sent, self.acted) = (Some(permit.what().into()), true);
    }

    /// An error that tells the outcome of the input which was sent.
    pub(crate) fn outcome(&mut self, error: Error) -> Error {
        self.sent = None;
        error
    }

    /// Says that the input which was sent has done its work.
    pub(crate) fn done(&mut self, sentence: String) {
        self.sent = None;
        self.said.extend((!self.quiet).then_some(sentence));
    }

    /// `patience` from now, or less if the call has less time.
    pub(crate) fn within(&self, patience: Duration) -> Instant {
        (Instant::now() + patience).min(self.call.deadline - RESERVE)
    }

    /// When to stop waiting for an element, or for the effects of an action.
    pub(crate) fn action_limit(&self) -> Instant {
        self.within(self.call.limits.action)
    }

    fn lost_lease(&self, activity: &Activity) -> Option<Error> {
        let cut_in = || {
            Code::Paused
                .because("The user took over during this call, and has handed back.")
                .retry_hint("Read the page.")
        };
        activity.hold.check().err().or_else(|| (activity.drives != self.drives).then(cut_in))
    }

    async fn race<T>(
        &self,
        work: impl Future<Output = Result<T>>,
        upset: impl Fn(&Activity) -> Option<Error>,
    ) -> Result<T> {
        tokio::select! {
            biased;
            error = self.monitor().until(upset) => Err(error),
            () = self.call.cancel.cancelled() => Err(Code::Timeout.because("The call was cancelled.").caused_by("the agent cancelled the call")),
            result = work => result,
            () = sleep_until(self.call.deadline) => {
                Err(Code::Timeout.because("The call ran out of time.").retry_hint("Read the page to see how it stands."))
            }
        }
    }

    /// Runs work that the browser can do whatever state the page is in.
    pub(crate) async fn in_browser<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.race(work, |activity| self.lost_lease(activity)).await
    }

    /// Runs a wait that a dialog or a crash makes pointless.
    pub(crate) async fn waiting<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.race(work, |activity| self.lost_lease(activity).or_else(|| activity.obstruction())).await
    }

    /// Fails if a wait would end at once.
    pub(crate) async fn check_ready(&self) -> Result<()> {
        self.waiting(async { Ok(()) }).await
    }

    /// Runs work that the page itself must answer.
    pub(crate) async fn in_page<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let silence = || {
            // The browser holds back commands for a page that is being replaced.
            if self.monitor().read(|activity| activity.is_navigating(&FrameId::Top)) {
                return Code::Timeout
                    .because("The tab is still waiting for a server's answer.")
                    .hint("Call browser_wait with load_state, or navigate elsewhere.");
            }
            self.hung.store(true, Ordering::Relaxed);
            Code::PageUnresponsive.because(format!("The page has not answered for {} s.", HANG.as_secs())).hint(WAYS_ON)
        };
        self.waiting(async { tokio::time::timeout(HANG, work).await.map_err(|_| silence())? }).await
    }

    /// Runs work that may take long in a page that is well. It fails if the page hangs meanwhile.
    pub(crate) async fn slowly<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let watch = async {
            loop {
                sleep(Duration::from_secs(1)).await;
                self.tell(&Frame::top(), collector::ready_state()).await?;
            }
        };
        self.waiting(async {
            tokio::select! { done = work => done, hung = watch => hung }
        })
        .await
    }

    pub(crate) async fn pause(&self, duration: Duration) -> Result<()> {
        self.waiting(sleep(duration).map(Ok)).await
    }

    /// Waits for something to hold in the tab. Returns false if it does not by `limit`.
    pub(crate) async fn until(&self, limit: Instant, holds: impl Fn(&Activity) -> bool) -> Result<bool> {
        let wait = self.monitor().until(|activity| holds(activity).then_some(()));
        self.waiting(async { Ok(tokio::time::timeout_at(limit, wait).await.is_ok()) }).await
    }

    /// Gives up on `work` once the top document is being replaced, since it would not end before the server answers.
    pub(crate) async fn unless_navigating<T>(&self, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        let leaving = crate::activity::Navigation::Started { same_document: false };
        let leaves = |activity: &Activity| (activity.navigations.get(&FrameId::Top) == Some(&leaving)).then_some(());
        tokio::select! {
            biased;
            result = work => result.map(Some),
            () = self.monitor().until(leaves) => Ok(None),
        }
    }

    pub(crate) async fn send(&mut self, permit: &Permit, events: &[InputEvent], modifiers: &[Modifier]) -> Result<()> {
        self.check_ready().await?;
        self.sending(permit);
        let outcome = self.in_page(self.page.engine.input(events, modifiers)).await;
        self.unless_refused(outcome)
    }

    /// What the browser has refused outright was not sent, so there is nothing to own up to.
    pub(crate) fn unless_refused<T>(&mut self, outcome: Result<T>) -> Result<T> {
        self.sent.take_if(|_| outcome.as_ref().is_err_and(|error| error.code == Code::Disabled));
        outcome
    }

    /// Joins a node from the collector to its frame, with no secret left in it.
    pub(crate) fn line(&self, mut node: Node, frame: &Arc<Frame>) -> Line {
        node.mask(&self.call.mask);
        // The browser's own error page quotes the address that failed.
        if node.name.contains("://") && self.monitor().read(|activity| activity.unreachable.is_some()) {
            node.name = pillion_model::hide_in_prose(&node.name);
        }
        Line { node, frame: frame.clone() }
    }
}
