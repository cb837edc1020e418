//! One attempt at one row.

mod fault;
mod marks;
mod outcome;
mod standing;
mod tripwire;

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use pillion_model::{Address, Code, Error, Expectation, Risk, site_of};
use pillion_page::{Call, Destination, Trace, Turn};
use pillion_session::{AgentTab, CALL_TIME, CallPolicy, Session};
use pillion_tools::calls::{Action, intent_of};
use pillion_tools::flow::{StepWork, Task};
use serde_json::{Map, Value};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

pub use self::fault::{Fault, is_trouble};
use self::standing::RowStanding;
use self::tripwire::Tripwire;
use super::Batch;

/// The longest `browser_wait`.
const LONGEST_WAIT: Duration = Duration::from_secs(60);

/// Why a row did not reach its end.
#[derive(derive_more::From)]
pub enum Halt {
    #[from]
    Error(Error),
    BotCheck,
    /// The site has shown its sign-in in the place of a page.
    SignedOut,
    /// A dry run has gone as far as it may. With what would have come, and its risk.
    Rehearsed(String, Risk),
    /// The batch is ending, and the row has not begun.
    Closed,
    #[from]
    Journal(anyhow::Error),
}

pub struct RowRun<'a> {
    batch: &'a Batch,
    session: &'a Arc<Session>,
    row: usize,
    pub tab: Arc<AgentTab>,
    pub step: usize,
    standing: RowStanding,
    pub tripwire: Tripwire,
    /// Whether the present page has had input.
    has_given_input: bool,
    /// Whether the row's last input has been given.
    is_complete: bool,
    /// How many downloads the tab had begun before the row's latest input.
    downloads: u32,
    /// The first write that the origin rules have stopped, as they do all in a dry run.
    blocked_write: Option<String>,
    /// The address that the row has last opened.
    asked: Option<Address>,
    has_typed_password: bool,
    pub outputs: Map<String, Value>,
}

/// Whether an error leaves it open what the input did.
fn cuts_off(error: &Error) -> bool {
    use Code::{BrowserUnavailable, NoSuchTab, PageUnresponsive, Paused, Stopped, Timeout, Unsupported};
    matches!(error.code, BrowserUnavailable | NoSuchTab | PageUnresponsive | Paused | Stopped | Timeout | Unsupported)
}

pub async fn in_turn<T>(
    session: &Arc<Session>,
    tab: &Arc<AgentTab>,
    work: impl AsyncFnOnce(&mut Turn<'_>, &CallPolicy) -> T,
) -> T {
    let limits = session.settings().limits;
    let deadline = Instant::now() + CALL_TIME + LONGEST_WAIT.max(limits.navigation);
    let policy = CallPolicy::new(session, tab, None, deadline);
    let (cancel, mask) = (CancellationToken::new(), session.mask().clone());
    let call = Call { deadline, cancel, limits, mask, policy: policy.clone() };
    work(&mut tab.page.lock().await.turn(&call), &policy).await
}

impl<'a> RowRun<'a> {
    pub fn new(batch: &'a Batch, session: &'a Arc<Session>, tab: Arc<AgentTab>, row: usize) -> Self {
        Self {
            batch,
            session,
            row,
            tab,
            step: 1,
            // A row that was uncertain stays so until it is done.
            standing: RowStanding::new(batch.journal.state(row).may_be_submitted()),
            tripwire: Tripwire::default(),
            has_given_input: false,
            is_complete: false,
            downloads: 0,
            blocked_write: None,
            asked: None,
            has_typed_password: false,
            outputs: Map::new(),
        }
    }

    pub async fn run(&mut self, tasks: &mut [Task]) -> Result<(), Halt> {
        let (mut visited, last_input) = (HashSet::new(), tasks.iter().rposition(Task::might_commit));
        // The expectations that held before the input which they follow, and so prove nothing.
        let mut idle = HashSet::new();
        for at in 0..tasks.len() {
            let (task, later) = tasks[at..].split_at_mut(1);
            let task = &mut task[0];
            if matches!(task.work, StepWork::Act(Action::Navigate(_), _) | StepWork::Switch { .. }) {
                self.leave_page(matches!(task.work, StepWork::Switch { .. })).await?;
            }
            self.step = task.step;
            if let Some(Action::Navigate(Destination::Address(address))) = task.action() {
                self.approach(address, at == 0, &mut visited).await?;
                self.asked = Some(address.clone());
            }
            if !task.might_commit() {
                // The task gives no input, but an earlier input may still send something meanwhile.
                let (outcome, trace) = self.perform(task, later.first(), false).await?;
                self.end_step(outcome, &trace).await?;
                // The row's values must not go into a sign-in form.
                let may_be_sign_in = task.action().is_some_and(Action::opens_url) && !self.standing.is_exposed();
                if may_be_sign_in && self.shows_sign_in(later, false).await {
                    return Err(Halt::SignedOut);
                }
                if task.expectation().is_some() && !idle.contains(&at) {
                    self.standing.note_proof();
                }
                continue;
            }
            if !task.is_dialog() {
                idle = self.expectations_that_hold(later).await.into_iter().map(|place| at + 1 + place).collect();
            }
            self.give_input(task, later.first(), Some(at) == last_input).await?;
        }
        self.tab.engine.monitor().read(|now| {
            now.dialog.as_ref().map_or(Ok(()), |dialog| Err(Code::DialogOpen.because(dialog.sentence())))
        })?;
        self.leave_page(false).await?;
        self.check_for_bot().await?;
        let downloads = self.session.saved_downloads(Instant::now() + self.batch.settings.limits.navigation).await?;
        if !downloads.is_empty() {
            self.outputs.insert("downloads".into(), downloads.into());
        }
        Ok(())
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

    async fn give_input(&mut self, task: &mut Task, next: Option<&Task>, is_last: bool) -> Result<(), Halt> {
        let Batch { journal, options, writing_steps, .. } = self.batch;
        if !task.action().is_some_and(|action| matches!(action, Action::Navigate(_) | Action::Dialog(..))) {
            self.check_for_bot().await?;
        }
        if options.dry_run && task.commit {
            if let StepWork::Act(action, _) = &mut task.work {
                for target in action.targets() {
                    in_turn(self.session, &self.tab, async |turn, _| turn.text_of(target).await).await?;
                }
            }
            let risk = if task.action().is_some_and(Action::opens_url) { Risk::None } else { Risk::Submit };
            return Err(Halt::Rehearsed("it is marked commit".into(), risk));
        }
        let mark = self.mark();
        let is_guarded = self.tripwire.set(&self.tab.connection.link, journal, &mark)
            && !self.tab.engine.monitor().read(|now| now.record.has_sockets());
        let is_harmless =
            is_guarded && task.is_typing() && !task.commit && !is_last && !writing_steps.borrow().contains(&task.step);
        if !is_harmless {
            self.write_mark(true).await?;
        }
        self.has_given_input = true;
        self.tripwire.listen_anew();
        self.downloads = self.tab.engine.monitor().read(|now| now.downloads_begun);
        let (outcome, trace) = self.perform(task, next, is_last).await?;
        if task.is_typing() && trace.receipts.iter().any(|receipt| receipt.request.is_some()) {
            writing_steps.borrow_mut().insert(task.step);
        }
        if self.has_downloaded() {
            self.standing.note_download();
        }
        if trace.permitted && !is_harmless && outcome.as_ref().is_err_and(cuts_off) {
            self.standing.note_unseen();
        }
        self.is_complete = is_last && outcome.is_ok();
        self.end_step(outcome, &trace).await
    }

    async fn end_step(&mut self, outcome: pillion_model::Result<()>, trace: &Trace) -> Result<(), Halt> {
        // What the step waited for in vain may have been turned down, or may be yet to leave.
        if outcome.is_err() && (self.has_untold_write() || self.standing.is_held_back()) {
            let patience = self.batch.settings.limits.action;
            self.await_receipts(patience, patience).await?;
        }
        self.write_mark(self.would_outlast_crash()).await?;
        let risk = trace.risk.unwrap_or(Risk::None);
        match outcome {
            Err(error) if self.batch.options.dry_run && error.code == Code::ApprovalUnavailable => {
                Err(Halt::Rehearsed(format!("it would {}", risk.verb()), risk))
            }
            // The browser's validation has words of its own, which name the field.
            Err(error) if trace.form_refused => Err(error.into()),
            outcome => self.stop_at_refusal().and(outcome.map_err(Into::into)),
        }
    }

    async fn perform(
        &mut self,
        task: &mut Task,
        next: Option<&Task>,
        is_last: bool,
    ) -> anyhow::Result<(pillion_model::Result<()>, Trace)> {
        let (is_marked, is_typing) = (task.commit || task.is_risky_visit(), task.is_typing());
        let (name, action) = match &mut task.work {
            StepWork::Act(action, name) => (name, action),
            StepWork::Switch { close } => return Ok((self.switch(*close).await, Trace::default())),
            StepWork::Save(name, target) => {
                let text = in_turn(self.session, &self.tab, async |turn, _| turn.text_of(target).await).await;
                return Ok((text.map(|text| _ = self.outputs.insert(name.clone(), text.into())), Trace::default()));
            }
        };
        let (is_visit, is_secret) = (matches!(action, Action::Navigate(_)), matches!(action, Action::TypeSecret(..)));
        let goes_past_dialog = !is_visit || next.is_some_and(Task::is_dialog);
        let step = in_turn(self.session, &self.tab, async |turn, policy| {
            let outcome = match task.ways.follow(action, turn).await {
                Ok(change) => {
                    change.into_iter().for_each(|change| self.batch.note_change(format!("Step {}", self.step), change));
                    action.perform(turn, policy).await
                }
                Err(error) => {
                    policy.note_intent(intent_of(action, self.session, |_| None));
                    Err(error)
                }
            };
            let outcome = outcome
                .or_else(|error| if goes_past_dialog && turn.opened_dialog(&error) { Ok(()) } else { Err(error) });
            let outcome = turn.outcome_with_writes(outcome).await;
            let expectation = self.expectation_of(is_marked, is_last, turn);
            turn.close_action(expectation).await;
            policy.record(action.tool(), outcome.as_ref().err());
            (outcome, expectation, turn.take_trace(), turn.take_output())
        });
        let (outcome, expectation, trace, output) = self.watching(Box::pin(step)).await?;
        self.has_typed_password |= trace.permitted && is_secret || !trace.passwords.is_empty();
        if !output.is_empty() {
            self.outputs.insert(name.clone(), serde_json::from_str(&output).unwrap_or(output.into()));
        }
        // What pages send as they load and as they are left is not the row's.
        if !is_visit || expectation != Expectation::None {
            self.note_blocked_write(&trace);
            self.standing.note_step(&trace.receipts, expectation, is_typing);
        }
        // Some sites serve their pages under an error status. What the step expects then decides.
        let doubt = if is_visit && task.is_checked { None } else { trace.doubt.clone() };
        let code = if is_visit { Code::NavigationFailed } else { Code::NotCommitted };
        Ok((outcome.and_then(|()| doubt.map_or(Ok(()), |doubt| Err(code.because(doubt)))), trace))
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
