//! One attempt at one row.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use pillion_model::address::Address;
use pillion_model::origins::site_of;
use pillion_model::risk::Risk;
use pillion_model::{Code, Error};
use pillion_page::engine::Destination;
use pillion_page::{Call, Trace, Turn};
use serde_json::{Map, Value};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use super::Batch;
use super::exposure::Exposure;
use super::journal::Entry;
use crate::flow::{Task, Work};
use crate::policy::Warden;
use crate::session::{CALL_TIME, Session, Tab};
use crate::tools::Action;

/// The longest `browser_wait`.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Why a row did not reach its end.
pub enum Halt {
    Error(Error),
    BotCheck,
    /// A dry run has gone as far as it may. With what would have come, and its risk.
    Rehearsed(String, Risk),
    /// The batch is ending, and the row has not begun.
    Closed,
    Journal(anyhow::Error),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Self {
        Self::Journal(error)
    }
}

pub struct Attempt<'a> {
    batch: &'a Batch,
    session: &'a Arc<Session>,
    row: usize,
    pub tab: Arc<Tab>,
    pub step: usize,
    pub exposure: Exposure,
    pub outputs: Map<String, Value>,
}

/// Whether an error leaves it open what the input did.
fn cuts_off(error: &Error) -> bool {
    use Code::{BrowserUnavailable, NoSuchTab, PageUnresponsive, Paused, Stopped, Timeout, Unsupported};
    matches!(error.code, BrowserUnavailable | NoSuchTab | PageUnresponsive | Paused | Stopped | Timeout | Unsupported)
}

pub async fn in_turn<T>(
    session: &Arc<Session>,
    tab: &Arc<Tab>,
    work: impl AsyncFnOnce(&mut Turn<'_>, &Warden) -> T,
) -> T {
    let limits = session.settings().limits;
    let deadline = Instant::now() + CALL_TIME + LONGEST_WAIT.max(limits.navigation);
    let warden = Warden::new(session, tab, None, deadline);
    let call =
        Call { deadline, cancel: CancellationToken::new(), limits, mask: session.mask().clone(), gate: warden.clone() };
    work(&mut tab.page.lock().await.turn(&call), &warden).await
}

impl<'a> Attempt<'a> {
    pub fn new(batch: &'a Batch, session: &'a Arc<Session>, tab: Arc<Tab>, row: usize) -> Self {
        // A row that was uncertain stays so until it is done.
        let exposure = Exposure::new(batch.journal.state(row).may_be_submitted());
        Self { batch, session, row, tab, step: 1, exposure, outputs: Map::new() }
    }

    pub async fn run(&mut self, mut tasks: Vec<Task>) -> Result<(), Halt> {
        let (mut visited, last_input) = (HashSet::new(), tasks.iter().rposition(Task::might_commit));
        for at in 0..tasks.len() {
            let (task, later) = tasks[at..].split_at_mut(1);
            let (task, next) = (&mut task[0], later.first());
            if matches!(task.work, Work::Act(Action::Navigate(_), _) | Work::Switch { .. }) {
                self.leave_page().await?;
            }
            self.step = task.step;
            if let Some(Action::Navigate(Destination::Address(address))) = task.action() {
                self.approach(address, at == 0, &mut visited).await?;
            }
            match task.might_commit() {
                true => self.give_input(task, next, Some(at) == last_input).await?,
                false => self.observe(task, next).await?,
            }
        }
        self.leave_page().await?;
        self.tab.engine.monitor().read(|now| {
            now.dialog.as_ref().map_or(Ok(()), |dialog| Err(Code::DialogOpen.because(dialog.sentence())))
        })?;
        self.check_for_bot().await?;
        let downloads = self.session.saved_downloads(Instant::now() + self.batch.settings.limits.navigation).await?;
        self.outputs.extend((!downloads.is_empty()).then(|| ("downloads".into(), downloads.into())));
        Ok(())
    }

    async fn leave_page(&mut self) -> Result<(), Halt> {
        self.stop_at_write()?;
        Ok(self.exposure.confirm(self.batch.settings.limits, self.batch.input.checks_outcome).await?)
    }

    fn stop_at_write(&self) -> Result<(), Halt> {
        let write = self.exposure.first_write().filter(|_| self.batch.options.dry_run);
        write.map_or(Ok(()), |write| Err(Halt::Rehearsed(format!("{} was blocked", write.request()), Risk::None)))
    }

    async fn approach(&mut self, address: &Address, is_first: bool, visited: &mut HashSet<String>) -> Result<(), Halt> {
        if let Some((gap, site)) =
            self.batch.options.rate.zip(site_of(address.as_str())).filter(|(_, site)| visited.insert(site.clone()))
        {
            let (turn, closed) = (self.batch.queue.await_turn(site, gap), &self.batch.queue.closed);
            if is_first { closed.run_until_cancelled(turn).await.ok_or(Halt::Closed)? } else { turn.await }
        }
        // Only the fragment might differ from the last row's address, and that row's page would then stay.
        if is_first && address.as_str().contains('#') {
            let blank = Destination::Address(Address::parse("about:blank")?);
            in_turn(self.session, &self.tab, async |turn, _| turn.navigate(&blank).await).await?;
        }
        Ok(())
    }

    pub async fn check_for_bot(&self) -> Result<(), Halt> {
        let shows = in_turn(self.session, &self.tab, async |turn, _| turn.shows_bot_check().await).await;
        if shows == Ok(true) { Err(Halt::BotCheck) } else { Ok(()) }
    }

    fn after(&self) -> Entry {
        Entry::After { row: self.row, step: self.step, sent: self.exposure.would_outlast_crash() }
    }

    async fn give_input(&mut self, task: &mut Task, next: Option<&Task>, is_last: bool) -> Result<(), Halt> {
        let (Batch { journal, input, options, .. }, row) = (self.batch, self.row);
        self.stop_at_write()?;
        if !task.action().is_some_and(|action| matches!(action, Action::Navigate(_) | Action::Dialog(..))) {
            self.check_for_bot().await?;
        }
        if options.dry_run && task.commit {
            if let Work::Act(action, _) = &mut task.work {
                for target in action.targets() {
                    in_turn(self.session, &self.tab, async |turn, _| turn.text_of(target).await).await?;
                }
            }
            let risk = if task.action().is_some_and(Action::opens_url) { Risk::None } else { Risk::Submit };
            return Err(Halt::Rehearsed("it is marked commit".into(), risk));
        }
        journal.sync(&Entry::Before { row, step: task.step, cells: input.digest_of_row(row) }).await?;
        let mark = self.exposure.watch(&self.tab);
        let (outcome, trace) = self.perform(task, next).await;
        let (risk, went_out) = (trace.risk.unwrap_or(Risk::None), trace.permitted && !trace.form_refused);
        if went_out && (task.commit || task.is_risky_visit() || outcome.as_ref().is_err_and(cuts_off)) {
            self.exposure.note_commit();
        } else if went_out && risk > Risk::Routine {
            self.exposure.note_risk(mark);
        }
        if went_out && task.commit {
            self.exposure.expect_request(mark);
        }
        if is_last && outcome.is_ok() {
            self.exposure.note_last_input();
        }
        // The entry that follows at once is synced, and this one with it.
        match outcome.is_ok() && next.is_some_and(|next| !next.might_commit()) {
            true => journal.sync(&self.after()).await?,
            false => journal.note(&self.after())?,
        }
        match outcome {
            Err(error) if options.dry_run && error.code == Code::ApprovalUnavailable && risk > Risk::Routine => {
                Err(Halt::Rehearsed(format!("it would {}", risk.verb()), risk))
            }
            Err(error) => self.stop_at_write().and(Err(error.into())),
            Ok(()) => self.stop_at_write(),
        }
    }

    /// Does a task that gives no input. An earlier input may still send something meanwhile.
    async fn observe(&mut self, task: &mut Task, next: Option<&Task>) -> Result<(), Halt> {
        let (exposure, journal, row) = (std::mem::take(&mut self.exposure), &self.batch.journal, self.row);
        let (was_safe, step) = (!exposure.would_outlast_crash(), self.step);
        let watch = async {
            exposure.until_sent().await;
            journal.sync(&Entry::After { row, step, sent: true }).await?;
            std::future::pending().await
        };
        let outcome = tokio::select! {
            biased;
            failed = watch, if was_safe => failed,
            (outcome, trace) = self.perform(task, next) => match outcome {
                Err(error) if self.batch.options.dry_run && error.code == Code::ApprovalUnavailable => {
                    let risk = trace.risk.unwrap_or(Risk::None);
                    Err(Halt::Rehearsed(format!("it would {}", risk.verb()), risk))
                }
                outcome => outcome.map(|()| trace.risk).map_err(Halt::from),
            },
        };
        self.exposure = exposure;
        // A reload may send a form again.
        if matches!(outcome, Ok(Some(risk)) if risk > Risk::Routine) {
            self.exposure.note_commit();
        }
        self.stop_at_write().and(outcome.map(drop))
    }

    async fn perform(&mut self, task: &mut Task, next: Option<&Task>) -> (pillion_model::Result<()>, Trace) {
        let (name, action) = match &mut task.work {
            Work::Act(action, name) => (name, action),
            Work::Switch { close } => return (self.switch(*close).await, Trace::default()),
            Work::Save(name, target) => {
                let text = in_turn(self.session, &self.tab, async |turn, _| turn.text_of(target).await).await;
                return (text.map(|text| _ = self.outputs.insert(name.clone(), text.into())), Trace::default());
            }
        };
        let (is_visit, is_form) = (matches!(action, Action::Navigate(_)), matches!(action, Action::Form(_)));
        let goes_past_dialog = !is_visit || matches!(next.and_then(Task::action), Some(Action::Dialog(..)));
        let (outcome, trace, output) = in_turn(self.session, &self.tab, async |turn, warden| {
            let outcome = action.perform(turn, warden).await;
            let outcome = outcome
                .or_else(|error| if goes_past_dialog && turn.opened_dialog(&error) { Ok(()) } else { Err(error) });
            warden.record(action.tool(), outcome.as_ref().err());
            (outcome, turn.take_trace(), turn.take_output())
        })
        .await;
        if !output.is_empty() {
            self.outputs.insert(name.clone(), serde_json::from_str(&output).unwrap_or(output.into()));
        }
        // Some sites serve their pages under an error status, or take a form without looking it. What the step expects
        // then decides.
        let doubt = trace.doubt.clone().filter(|_| !((is_visit || is_form) && task.is_checked));
        let code = if is_visit { Code::NavigationFailed } else { Code::NotCommitted };
        (outcome.and_then(|()| doubt.map_or(Ok(()), |doubt| Err(code.because(doubt)))), trace)
    }

    async fn switch(&mut self, close: bool) -> pillion_model::Result<()> {
        let other = self.session.tabs().into_iter().rfind(|tab| tab.id != self.tab.id);
        let other = other.ok_or_else(|| Code::NoSuchTab.because("The page has opened no other tab to go on in."))?;
        let left = std::mem::replace(&mut self.tab, other);
        if close && left.is_open() {
            self.session.close_tab(&left).await?;
        }
        in_turn(self.session, &self.tab, async |turn, _| turn.await_arrival().await).await
    }
}
