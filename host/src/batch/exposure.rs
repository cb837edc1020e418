//! Whether a row may have been submitted, and whether what it sent has arrived.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use pillion_model::origins::{for_the_record, site_of};
use pillion_model::{Code, Result};
use pillion_page::activity::Activity;
use pillion_page::engine::FrameId;
use pillion_page::writes::{Fate, Sender, Write};
use tokio::time::timeout;

use crate::session::Tab;

const BEACON_PATIENCE: Duration = Duration::from_secs(1);

/// From a row's first input on a page, until it leaves that page by a step of its own.
struct Watch {
    tab: Arc<Tab>,
    /// The requests that the page had made by itself.
    habits: HashSet<String>,
    popups: u32,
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
        activity.writes.latest.iter().filter(|write| !self.habits.contains(&write.key))
    }

    fn read<T>(&self, look: impl FnOnce(&Activity) -> T) -> T {
        self.tab.engine.monitor().read(look)
    }

    /// Returns whether they were all answered in time.
    async fn await_answers(&self, patience: Duration, of: impl Fn(&Write) -> bool) -> bool {
        let is_calm = |now: &Activity| {
            !now.is_navigating(&FrameId::Top) && !self.own(now).any(|write| write.fate == Fate::Open && of(write))
        };
        let calm = self.tab.engine.monitor().until(|now| (is_calm(now) || now.hold.check().is_err()).then_some(()));
        timeout(patience, calm).await.is_ok()
    }
}

/// Of the writes that a page at `site` has made, the one that casts doubt on the row. A page's reports to other sites
/// fail all the time, so those count only where nothing else has got through.
fn doubtful<'a>(writes: &'a [Write], site: Option<&str>, is_decisive: bool) -> Option<&'a Write> {
    let arrived = |write: &Write| matches!(write.fate, Fate::Answered(..400));
    let is_own = |write: &Write| write.sender == Sender::Script && site_of(&write.url).as_deref() == site;
    let failed = |write: &&Write| match write.fate {
        Fate::Abandoned | Fate::Blocked => write.sender == Sender::Form,
        _ => !arrived(write) && (write.sender == Sender::Form || is_own(write)),
    };
    let in_vain = || {
        writes
            .iter()
            .find(|write| write.sender != Sender::Beacon)
            .filter(|_| is_decisive && !writes.iter().any(arrived))
    };
    writes.iter().find(failed).or_else(in_vain)
}

pub fn describe(write: &Write) -> String {
    format!("{} {}", write.method, for_the_record(&write.url))
}

impl Exposure {
    pub fn new(sent: bool) -> Self {
        Self { sent, ..Self::default() }
    }

    /// Comes before each input. Returns a mark for [`Self::note_risk`].
    pub fn watch(&mut self, tab: &Arc<Tab>) -> u32 {
        let watch = self.watch.get_or_insert_with(|| {
            let mut habits = HashSet::new();
            tab.engine.monitor().update(|now| habits.extend(now.writes.latest.drain(..).map(|write| write.key)));
            Watch { tab: tab.clone(), habits, popups: tab.engine.monitor().read(|now| now.popups_asked) }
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
    pub async fn confirm(&mut self, patience: Duration) -> Result<()> {
        let Some(watch) = &self.watch else { return Ok(()) };
        let site = if watch.read(|now| watch.own(now).count()) > 0 {
            site_of(&watch.tab.engine.location().await?.url)
        } else {
            None
        };
        let is_calm = watch.await_answers(patience, |write| write.sender != Sender::Beacon).await;
        watch.await_answers(BEACON_PATIENCE, |_| true).await;
        // A pop-up may close itself once its work is done.
        watch.tab.connection.link.why_ended().map_or(Ok(()), Err)?;
        let writes: Vec<_> = watch.read(|now| watch.own(now).cloned().collect());
        let why = match doubtful(&writes, site.as_deref(), self.is_decisive) {
            Some(write) => match &write.fate {
                Fate::Answered(status) => format!("{} was answered with HTTP {status}.", describe(write)),
                Fate::Failed(why) => format!("{} failed ({why}).", describe(write)),
                Fate::Blocked => format!("{} was blocked by the origin rules.", describe(write)),
                Fate::Open | Fate::Abandoned => format!("{} got no answer.", describe(write)),
            },
            None if !is_calm && watch.read(|now| now.is_navigating(&FrameId::Top)) => {
                "The next page did not come.".into()
            }
            None => {
                self.sent = self.may_have_sent();
                (self.watch, self.before_risk) = (None, None);
                return Ok(());
            }
        };
        Err(Code::NotCommitted.because(why))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn blames(writes: &[(&str, Sender, Fate)], is_decisive: bool) -> Option<String> {
        let write = |(host, sender, fate): &(&str, Sender, Fate)| {
            let url = format!("https://{host}/");
            Write {
                id: String::new(),
                key: String::new(),
                method: "POST".into(),
                url,
                sender: *sender,
                fate: fate.clone(),
            }
        };
        doubtful(&writes.iter().map(write).collect::<Vec<_>>(), Some("shop.com"), is_decisive)
            .map(|write| write.url.clone())
    }

    #[test]
    fn only_a_failure_that_could_be_the_submission_counts() {
        let (tracker, saved) = (
            ("ads.net", Sender::Script, Fate::Failed("reset".into())),
            ("shop.com", Sender::Form, Fate::Answered(302)),
        );
        assert_eq!(
            blames(&[tracker.clone(), saved.clone(), ("shop.com", Sender::Script, Fate::Abandoned)], true),
            None
        );
        assert_eq!(blames(std::slice::from_ref(&tracker), false), None);
        assert_eq!(blames(&[tracker], true).as_deref(), Some("https://ads.net/"));
        let refused = ("api.shop.com", Sender::Script, Fate::Answered(500));
        assert_eq!(blames(&[saved, refused], false).as_deref(), Some("https://api.shop.com/"));
    }
}
