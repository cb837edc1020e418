//! Carrying out a parsed call in a session.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::future::join_all;
use pillion_model::{Code, Error, Result};
use pillion_page::{Call, Ending, Hold, Location, Page, Picture, Policy, Report, Turn};
use pillion_session::{AgentTab, CALL_TIME, CallPolicy, Elicitor, Session};
use tokio::sync::MutexGuard;
use tokio::time::{Instant, sleep, timeout, timeout_at};
use tokio_util::sync::CancellationToken;

use super::acting::Plan;
use super::reply::tab_line;
use super::{Action, Look, ParsedCall, Reply, SessionCommand, ToolState, Work};

/// After a long wait, the time to say how the page stands.
pub(super) const REPORT_TIME: Duration = Duration::from_secs(4);
/// How long a tab has to say where it is, for a list or an announcement.
const LOCATION_PATIENCE: Duration = Duration::from_secs(1);

/// The client's side of a call.
pub struct Caller {
    pub cancel: CancellationToken,
    pub elicitor: Option<Elicitor>,
    pub reason: Option<String>,
    /// `stdio`, `http` or `shell`.
    pub transport: &'static str,
    /// That of which the binary was built.
    pub commit: &'static str,
    /// Whether the call has written to the audit trail by itself.
    pub recorded: AtomicBool,
}

pub(super) struct RunningCall<'a> {
    pub session: &'a Arc<Session>,
    pub caller: &'a Caller,
    pub deadline: Instant,
    /// The same for a call and its retry.
    pub print: u64,
    cancel: CancellationToken,
}

pub async fn run(session: &Arc<Session>, command: ParsedCall, caller: &Caller) -> Result<Reply> {
    if let Work::Status(query) = &command.work {
        return Ok(query.answer(session, caller));
    }
    session.check_not_stopped()?;
    let time = match &command.work {
        Work::Act(Action::Wait(_, timeout)) => CALL_TIME.max(*timeout + REPORT_TIME),
        _ => CALL_TIME,
    };
    let has_steps = matches!(command.work, Work::Steps(..));
    let is_json = matches!(command.work, Work::Session(SessionCommand::ExportFlow(_)));
    let (deadline, cancel) = (Instant::now() + time, caller.cancel.child_token());
    let job = RunningCall { session, caller, deadline, print: command.print, cancel };
    let cut_short = async {
        tokio::select! {
            () = session.until(|session| session.check_not_stopped().is_err()) => job.cancel.cancel(),
            () = job.cancel.cancelled() => {}
            () = tokio::time::sleep_until(job.deadline) => {}
        }
        // Work on a page ends by itself now, and says what it had done. This is for all other work.
        sleep(Duration::from_millis(200)).await;
        Err(Code::Timeout
            .because("The browser did not answer in time.")
            .retry_hint("Try again; if this repeats, call browser_disconnect."))
    };
    let mut place = None;
    let in_order = async {
        let entering = ToolState::of(session).call_order.enter(&command, job.deadline - REPORT_TIME);
        let cancelled = || Code::Timeout.because("The call was cancelled. Nothing was done.");
        place = job.cancel.run_until_cancelled(entering).await.ok_or_else(cancelled)??;
        Box::pin(job.perform(command)).await
    };
    let outcome = tokio::select! { outcome = in_order => outcome, outcome = cut_short => outcome };
    if let Some(place) = place {
        place.leave(outcome.is_ok()).await;
    }
    if outcome.as_ref().is_err_and(|error| error.code == Code::BrowserUnavailable) {
        session.forget_lost_browsers();
    }
    match (session.check_not_stopped(), outcome) {
        (Err(_), Err(error)) if error.code == Code::Stopped => Err(error),
        (Err(stopped), _) => Err(stopped.and("This call may have taken effect first.")),
        (Ok(()), Ok(reply)) if is_json => Ok(reply),
        (Ok(()), Ok(mut reply)) => {
            reply.lines.extend(job.news().await);
            Ok(reply)
        }
        // An earlier step may have opened a tab or begun a download.
        (Ok(()), Err(error)) if has_steps && error.code != Code::Paused => {
            Err(job.news().await.into_iter().fold(error, Error::and))
        }
        (Ok(()), Err(error)) => Err(session.take_notes().into_iter().fold(error, Error::and)),
    }
}

impl RunningCall<'_> {
    async fn perform(&self, ParsedCall { tab, slot, observation, written, work, .. }: ParsedCall) -> Result<Reply> {
        let id = slot.map(|slot| self.session.tab_in_slot(slot)).transpose()?.map(|tab| tab.id.clone()).or(tab);
        let (id, observation) = (id.as_deref(), observation.as_deref());
        if !matches!(work, Work::Session(SessionCommand::Disconnect | SessionCommand::ExportFlow(_))) {
            let lost = self.session.revive().await?;
            let needs_page = match &work {
                Work::Session(session_command) => matches!(session_command, SessionCommand::Handoff(_)),
                work => !work.actions().first().is_some_and(Action::opens_url),
            };
            if needs_page && !lost.is_empty() && self.session.tab(id).map_or(true, |tab| lost.contains(&tab.id)) {
                return Err(
                    Code::BrowserUnavailable.because("Nothing was done: open the page again with browser_navigate.")
                );
            }
        }
        match work {
            Work::Status(query) => Ok(query.answer(self.session, self.caller)),
            Work::Session(session_command) => self.session_command(session_command, id).await,
            Work::Look(look) => {
                let tab = match &look {
                    // A download outlives its tab, but a reply and its cursor need one.
                    Look::ReadDownload(name, _) => {
                        self.session.downloaded_pdf(name)?;
                        self.session.tab_or_new(id).await?
                    }
                    _ => self.session.tab(id)?,
                };
                let mut page = self.take_turn(&tab).await?;
                let (report, picture) =
                    look.perform(self.session, &mut page.turn(&self.call(&self.policy(&tab)))).await?;
                Ok(self.reply(&tab, report, picture))
            }
            Work::Act(action) => self.act_on(id, Plan::new(vec![action], vec![written]), observation).await,
            Work::Steps(steps, written) => self.act_on(id, Plan::new(steps, written), observation).await,
        }
    }

    pub fn policy(&self, tab: &Arc<AgentTab>) -> Arc<CallPolicy> {
        let policy = CallPolicy::new(self.session, tab, self.caller.elicitor.clone(), self.deadline);
        policy.note_reason(self.caller.reason.as_deref());
        policy
    }

    /// The context for work on a page, with the settings as they are now.
    pub fn call(&self, policy: &Arc<CallPolicy>) -> Call {
        let (limits, mask) = (self.session.settings().limits, self.session.mask().clone());
        Call { deadline: self.deadline, cancel: self.cancel.clone(), limits, mask, policy: policy.clone() }
    }

    pub fn reply(&self, tab: &AgentTab, report: Report, picture: Option<Picture>) -> Reply {
        *tab.notes.location.lock() = report.location.clone();
        let (captcha, mut reply) = (report.captcha, Reply::of(&tab.id, report, picture));
        if captcha && self.session.settings().unattended {
            reply.lines.insert(0, "captcha: A bot check is in view, and nobody is there to solve it.".into());
        } else if captcha {
            let line = "captcha: A bot check is in view. Ask the user to solve it, with browser_handoff.";
            reply.lines.insert(1, line.into());
        }
        reply
    }

    pub async fn take_turn<'t>(&self, tab: &'t AgentTab) -> Result<MutexGuard<'t, Page>> {
        tab.hold().check()?;
        tab.unused.store(false, Ordering::Relaxed);
        let busy = |_| {
            Code::Timeout
                .because("An earlier call on this tab is still running. Nothing was done.")
                .retry_hint("Try again.")
        };
        let page = timeout_at(self.deadline - REPORT_TIME, tab.page.lock()).await.map_err(busy)?;
        tab.connection.link.ready().await?;
        Ok(page)
    }

    /// Answers with all of the viewport, after work that acts on nothing.
    pub async fn show(
        &self,
        tab: &Arc<AgentTab>,
        work: impl AsyncFnOnce(&mut Turn<'_>) -> Result<()>,
    ) -> Result<Reply> {
        let mut page = self.take_turn(tab).await?;
        let call = self.call(&self.policy(tab));
        let mut turn = page.turn(&call);
        let outcome = work(&mut turn).await;
        Ok(self.reply(tab, turn.conclude(outcome, Ending::View).await?, None))
    }

    /// One line for a tab. Of one that the person holds, nothing is said but that.
    pub async fn line(&self, tab: &Arc<AgentTab>, await_page: bool) -> String {
        let locate = async {
            loop {
                let location = tab.engine.location().await?;
                if !await_page || !matches!(location.url.as_str(), "" | "about:blank") {
                    return Result::<Location>::Ok(location);
                }
                sleep(Duration::from_millis(20)).await;
            }
        };
        let line = match (timeout(LOCATION_PATIENCE, locate).await, tab.hold()) {
            (_, Hold::Paused | Hold::Stopped) => format!("tab {} is paused: the user is driving", tab.id),
            (Ok(Ok(location)), _) => {
                self.policy(tab).saw(&location.url, &format!("{}\n{}", location.title, location.url));
                tab_line(&tab.id, &location)
            }
            (Ok(Err(error)), _) if error.code == Code::OriginBlocked => {
                format!("tab {} is on a site outside the allowed origins", tab.id)
            }
            _ if await_page => format!("tab {}, which shows no page yet", tab.id),
            _ => format!("tab {} shows no page", tab.id),
        };
        if self.session.is_current(tab) { format!("{line} (current)") } else { line }
    }

    /// What the agent has not heard of, outside the tab of its call.
    async fn news(&self) -> Vec<String> {
        let announce = async |(tab, how): (Arc<AgentTab>, &str)| {
            let line = format!("{how} {}. Use it by its id.", self.line(&tab, !tab.given).await);
            (tab, line)
        };
        let arrivals = join_all(self.session.take_arrivals().into_iter().map(announce)).await;
        let limit = (Instant::now() + self.session.settings().limits.action).min(self.deadline);
        let downloads = self.session.download_news(limit).await;
        // A tab that a page opens for a download or for a blocked site closes by itself, and is no news.
        let is_new = |id: &String| arrivals.iter().any(|(tab, _)| tab.id == *id);
        let closed = self.session.take_closed().into_iter().filter(|id| !is_new(id));
        let closed: Vec<_> = closed.map(|id| format!("Tab {id} has closed.")).collect();
        let opened = arrivals.into_iter().filter(|(tab, _)| tab.is_open()).map(|(_, line)| line);
        let has_pointer = |tab: &Arc<AgentTab>| tab.engine.monitor().read(|now| now.pointing_note.is_some());
        let pointed = self.session.tabs().into_iter().filter(has_pointer);
        let pointed = pointed.map(|tab| format!("The user has pointed at something in tab {}. Read that tab.", tab.id));
        let notes = self.session.take_notes();
        notes.iter().map(ToString::to_string).chain(opened).chain(closed).chain(downloads).chain(pointed).collect()
    }
}
