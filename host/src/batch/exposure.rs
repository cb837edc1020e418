//! Whether a row may have been submitted, and whether what it sent has arrived.

use std::sync::Arc;
use std::time::Duration;

use pillion_model::origins::{for_the_record, site_of};
use pillion_model::{Code, Result};
use pillion_page::Limits;
use pillion_page::activity::Activity;
use pillion_page::engine::FrameId;
use pillion_page::writes::{Fate, Habits, Sender, Write, doubtful, lost};
use tokio::time::timeout;

use crate::session::Tab;

const BEACON_PATIENCE: Duration = Duration::from_secs(1);

/// From a row's first input on a page, until it leaves that page by a step of its own.
struct Watch {
    tab: Arc<Tab>,
    habits: Habits,
    popups: u32,
    downloads: u32,
    /// The count of other requests, as it stood before the last step that is marked `commit`.
    before_commit: Option<u32>,
}

#[derive(Default)]
pub struct Exposure {
    watch: Option<Watch>,
    sent: bool,
    /// The count of other requests, as it stood before the first step that was judged risky.
    before_risk: Option<u32>,
    /// Whether a step has been done that is meant to commit, or looks it.
    is_decisive: bool,
    /// Whether the row's last input has been given.
    is_complete: bool,
}

impl Watch {
    fn own<'a>(&self, activity: &'a Activity) -> impl Iterator<Item = &'a Write> {
        activity.writes.latest.iter().filter(|write| !self.habits.has(write))
    }

    /// Those whose answers matter.
    fn awaited<'a>(&self, activity: &'a Activity) -> impl Iterator<Item = &'a Write> {
        self.own(activity).filter(|write| !self.habits.resemble(write))
    }

    /// Whether anything that could be the submission has left since the commit.
    fn has_sent(&self, now: &Activity, mark: u32) -> bool {
        let by_other_ways =
            now.writes.others != mark || now.popups_asked != self.popups || now.downloads_begun != self.downloads;
        by_other_ways || self.own(now).next().is_some()
    }

    /// A page may send a while after its click. Returns why the commit is in doubt, if it is.
    async fn await_commit(&self, patience: Duration, is_checked: bool) -> Option<String> {
        let mark = self.before_commit?;
        let sent = self.tab.engine.monitor().until(|now| self.has_sent(now, mark).then_some(()));
        if timeout(patience, sent).await.is_err() {
            return Some("No request was seen after the step that is marked commit.".into());
        }
        self.await_answers(patience, |_| false).await;
        self.read(|now| {
            // Any of them may be the submission. If the flow looks at the outcome, only the first is taken for it.
            let counts = |number: u32| if is_checked { number == mark.wrapping_add(1) } else { number > mark };
            let mut queries = now.writes.queries.iter().filter(|query| counts(query.number));
            let refused = queries.find_map(|query| Some((&query.url, query.status.filter(|&status| status >= 400)?)));
            let is_unseen = now.writes.others == mark && now.popups_asked != self.popups && !is_checked;
            let why =
                refused.map(|(url, status)| format!("GET {} was answered with HTTP {status}.", for_the_record(url)));
            let why = why
                .or(is_unseen
                    .then(|| "It went to a new tab. Add browser_tabs and an expect, to check it there.".into()));
            why.filter(|_| self.own(now).all(|write| write.sender == Sender::Beacon))
        })
    }

    fn read<T>(&self, look: impl FnOnce(&Activity) -> T) -> T {
        self.tab.engine.monitor().read(look)
    }

    /// Returns whether they were all answered in time.
    async fn await_answers(&self, patience: Duration, of: impl Fn(&Write) -> bool) -> bool {
        let is_calm = |now: &Activity| {
            !now.is_navigating(&FrameId::Top) && !self.awaited(now).any(|write| write.fate == Fate::Open && of(write))
        };
        let calm = self.tab.engine.monitor().until(|now| (is_calm(now) || now.hold.check().is_err()).then_some(()));
        timeout(patience, calm).await.is_ok()
    }
}

impl Exposure {
    pub fn new(sent: bool) -> Self {
        Self { sent, ..Self::default() }
    }

    /// Comes before each input. Returns a mark for [`Self::note_risk`].
    pub fn watch(&mut self, tab: &Arc<Tab>) -> u32 {
        let watch = self.watch.get_or_insert_with(|| {
            let mut habits = Habits::default();
            tab.engine.monitor().update(|now| habits = Habits::new(now.writes.latest.drain(..)));
            let (popups, downloads) = tab.engine.monitor().read(|now| (now.popups_asked, now.downloads_begun));
            Watch { tab: tab.clone(), habits, popups, downloads, before_commit: None }
        });
        watch.read(|now| now.writes.others)
    }

    /// A form can be sent by GET or on a socket. So after a risky step, any request counts.
    pub fn note_risk(&mut self, mark: u32) {
        self.before_risk.get_or_insert(mark);
        self.is_decisive = true;
    }

    pub fn note_commit(&mut self) {
        (self.sent, self.is_decisive) = (true, true);
    }

    /// After a step that is marked `commit`, something must be seen to leave.
    pub fn expect_request(&mut self, mark: u32) {
        self.watch.iter_mut().for_each(|watch| watch.before_commit = Some(mark));
    }

    pub fn note_last_input(&mut self) {
        self.is_complete = true;
    }

    /// The browser has gone, and may have sent what it did not live to report.
    pub fn note_crash(&mut self) {
        self.sent = self.would_outlast_crash();
    }

    pub fn first_write(&self) -> Option<Write> {
        self.watch
            .as_ref()
            .and_then(|watch| watch.read(|now| watch.own(now).find(|write| write.sender != Sender::Beacon).cloned()))
    }

    pub fn may_have_sent(&self) -> bool {
        let wrote = |watch: &Watch, now: &Activity| {
            // Nothing is seen of a pop-up's first request.
            let after_risk = |mark| now.writes.others != mark || now.popups_asked != watch.popups;
            watch.own(now).any(|write| write.fate != Fate::Blocked) || self.before_risk.is_some_and(after_risk)
        };
        self.sent || self.watch.as_ref().is_some_and(|watch| watch.read(|now| wrote(watch, now)))
    }

    /// A page may send a moment after its click, when nobody is left to see it.
    pub fn would_outlast_crash(&self) -> bool {
        self.may_have_sent() || self.is_decisive || self.is_complete
    }

    pub async fn until_sent(&self) {
        match &self.watch {
            Some(watch) => {
                while !self.may_have_sent() {
                    let count = watch.read(|now| (now.writes.latest.len(), now.writes.others));
                    watch
                        .tab
                        .engine
                        .monitor()
                        .until(|now| (count != (now.writes.latest.len(), now.writes.others)).then_some(()))
                        .await;
                }
            }
            None => std::future::pending().await,
        }
    }

    /// Comes before the row leaves its page, which would cut off what is still on its way.
    /// `is_checked` says that the flow looks at the outcome itself.
    pub async fn confirm(&mut self, limits: Limits, is_checked: bool) -> Result<()> {
        let (Some(watch), patience) = (&self.watch, limits.navigation) else { return Ok(()) };
        let in_doubt = watch.await_commit(limits.action, is_checked).await;
        let site = if watch.read(|now| watch.own(now).count()) > 0 {
            site_of(&watch.tab.engine.location().await?.url)
        } else {
            None
        };
        let is_calm = watch.await_answers(patience, |write| write.sender != Sender::Beacon).await;
        watch.await_answers(BEACON_PATIENCE, |_| true).await;
        // A pop-up may close itself once its work is done.
        watch.tab.connection.link.why_ended().map_or(Ok(()), Err)?;
        let writes: Vec<_> = watch.read(|now| watch.awaited(now).cloned().collect());
        let unchecked = || lost(&writes, site.as_deref()).find(|_| self.is_decisive && !is_checked);
        let why = match doubtful(&writes, site.as_deref(), self.is_decisive).or_else(unchecked) {
            Some(write) => write.sentence(),
            None if !is_calm && watch.read(|now| now.is_navigating(&FrameId::Top)) => {
                "The next page did not come.".into()
            }
            None if in_doubt.is_some() => in_doubt.unwrap_or_default(),
            None => {
                self.sent = self.may_have_sent();
                // What this row has sent must not pass for a habit of the next page's.
                watch.tab.engine.monitor().update(|now| now.writes.latest.clear());
                (self.watch, self.before_risk) = (None, None);
                return Ok(());
            }
        };
        Err(Code::NotCommitted.because(why))
    }
}
