//! Keeping a worker's browser signed in: by the flow's `sign_in`, or else by the person at the console.

use std::sync::{Arc, Weak};
use std::time::Duration;

use pillion_cdp::Link;
use pillion_config::Settings;
use pillion_model::{Address, Code, Error, Expectation, Mode, Outcome, Reason, Result};
use pillion_page::{Hold, Receipt};
use pillion_session::AgentTab;
use pillion_session::control::consoles;
use pillion_tools::flow::{StepWork, Task};
use tokio::time::{Instant, sleep, timeout};

use super::{Worker, wording};
use crate::Batch;
use crate::health::PATIENCE;
use crate::queue::QueuedRow;
use crate::row::{in_turn, is_trouble};

/// A sign-in is given up after so many tries that have led to no row. More could lock the account.
const MAX_FRUITLESS: u32 = 2;
const HANDOFF: &str = "Please sign in. The batch goes on when you hand back.";

#[derive(Default, PartialEq)]
enum Need {
    #[default]
    Nothing,
    SignIn,
    /// With the reason why the batch cannot sign in by itself.
    Person(String),
}

#[derive(Default)]
pub struct Login {
    /// The browser that all this is about.
    browser: Weak<Link>,
    need: Need,
    /// How often it has signed in since a row last got through.
    pub fruitless: u32,
    is_by_person: bool,
}

enum Failure {
    /// `has_tried` says that the password may have been sent.
    Down {
        has_tried: bool,
        error: Error,
    },
    Refused(Error),
}

fn opened_by(tasks: &[Task]) -> Option<Address> {
    tasks.first()?.address().cloned()
}

fn check_receipts(receipts: &[Receipt]) -> Result<(), Failure> {
    for Receipt { reason, status, sentence, .. } in receipts {
        let error = Code::NotCommitted.because(sentence.clone());
        if *reason == Reason::Unreachable || *reason == Reason::AnswerLost || *status >= 500 {
            return Err(Failure::Down { has_tried: *reason != Reason::Unreachable, error });
        }
        // The name may be answered with the form for the password.
        if reason.outcome() == Outcome::Rejected && *reason != Reason::SignedOut {
            return Err(Failure::Refused(error));
        }
    }
    Ok(())
}

impl Worker<'_> {
    async fn run_sign_in(&self, tab: &Arc<AgentTab>, tasks: &mut [Task]) -> Result<(), Failure> {
        let (batch, mut has_given_input) = (self.batch, false);
        for Task { work, ways, step, .. } in tasks {
            let StepWork::Act(action, _) = work else { continue };
            let (outcome, trace, page) = in_turn(self.session, tab, async |turn, policy| {
                let outcome = async {
                    if let Some(change) = ways.follow(action, turn).await? {
                        batch.note_change(format!("Sign-in step {step}"), change);
                    }
                    Box::pin(action.perform(turn, policy)).await
                };
                let outcome = outcome.await;
                let outcome = turn.outcome_with_writes(outcome).await;
                turn.close_action(Expectation::None).await;
                turn.await_outcome(Duration::ZERO, batch.settings.limits.navigation).await;
                policy.record(action.tool(), outcome.as_ref().err());
                (outcome, turn.take_trace(), turn.whereabouts().await)
            })
            .await;
            if trace.permitted && action.gives_input() {
                has_given_input = true;
                check_receipts(&trace.receipts)?;
            }
            let is_down =
                tab.engine.monitor().read(|now| now.unreachable.is_some() || now.status.is_some_and(is_trouble));
            let error = match outcome {
                Ok(()) if !is_down => continue,
                Ok(()) => Code::NavigationFailed.because(trace.doubt.unwrap_or_default()),
                // The site has sent a browser that is signed in on to another page.
                Err(error) if error.code == Code::TargetNotFound && !has_given_input && !page.asks_sign_in => {
                    return Ok(());
                }
                Err(error) => error,
            };
            let (is_late, error) =
                (*step == 1 && error.code == Code::Timeout, error.after(format!("Step {step} of sign_in: ")));
            return Err(if is_down || is_late {
                Failure::Down { has_tried: has_given_input, error }
            } else {
                Failure::Refused(error)
            });
        }
        // A page may take a moment to put its form away.
        let limit = Instant::now() + batch.settings.limits.action;
        while in_turn(self.session, tab, async |turn, _| turn.whereabouts().await).await.asks_sign_in {
            if Instant::now() > limit {
                return Err(Failure::Refused(Code::NotCommitted.because("The site still asks for a password.")));
            }
            sleep(Duration::from_millis(100)).await;
        }
        Ok(())
    }

    async fn sign_in(&mut self, tab: &Arc<AgentTab>, row: usize) -> Result<()> {
        let (batch, health, began) = (self.batch, &self.batch.health, Instant::now());
        let _signing_in = health.signing_in.lock().await;
        if let Some(why) = health.sign_in_failure.borrow().clone() {
            self.login.need = Need::Person(why);
            return Ok(());
        }
        let mut tasks = batch.input.flow.sign_in_tasks(&batch.settings)?;
        // A dry run submits no row, but it has to sign in.
        if batch.options.dry_run {
            let mut settings = Settings { mode: Mode::Auto, ..batch.settings.clone() };
            settings.rules.read_only = false;
            self.session.change_settings(settings);
        }
        let outcome = self.run_sign_in(tab, &mut tasks).await;
        if batch.options.dry_run {
            self.session.change_settings(batch.settings.clone());
        }
        let error = match outcome {
            // A refusal need not show the form again, and the next browser must not send the same password.
            Ok(()) if self.is_signed_out(row).await == Some(true) => {
                Code::NotCommitted.because("The site still asks for a sign-in afterwards.")
            }
            Ok(()) => {
                self.login.need = Need::Nothing;
                self.login.fruitless += 1;
                return Ok(());
            }
            // The next browser tries again.
            Err(_) if tab.connection.link.why_ended().is_some() || tab.hold().check().is_err() => return Ok(()),
            Err(Failure::Down { has_tried, error }) => {
                let was_outage = self.outlast(opened_by(&tasks).as_slice(), false, began).await;
                self.login.fruitless += u32::from(has_tried || !was_outage);
                if self.login.fruitless <= MAX_FRUITLESS {
                    return Ok(());
                }
                error
            }
            Err(Failure::Refused(error)) => error,
        };
        let why = self.session.mask().apply(&wording(None, &error));
        health.sign_in_failure.replace(Some(format!("Its sign_in failed, and is not tried again. {why}")));
        Ok(())
    }

    /// Returns whether this worker goes on. The person signs in one browser, and not each.
    async fn ask_person(&mut self, tab: &Arc<AgentTab>, row: usize, why: &str) -> Result<bool> {
        let (batch, home) = (self.batch, self.session.home());
        let _signing_in = batch.health.signing_in.lock().await;
        if batch.health.is_helped.get() && !self.login.is_by_person {
            batch.progress.note_once("The batch goes on only in the browser that you signed in.");
            return Ok(false);
        }
        let sign_in = batch.input.flow.sign_in_tasks(&batch.settings)?;
        if consoles::any(home) && !batch.options.dry_run {
            if let Some(address) = opened_by(&sign_in).or_else(|| batch.first_address(row)) {
                _ = self.visit(tab, &address).await;
            }
            *tab.notes.request.lock() = Some(HANDOFF.into());
            tab.engine.hand_off(HANDOFF).await?;
            batch.set_waiting(Some("The batch is signed out. Sign in at the console, and hand back."), true);
            let waiting = async {
                while tab.hold() == Hold::Paused && consoles::any(home) {
                    sleep(Duration::from_millis(200)).await;
                }
            };
            _ = timeout(PATIENCE, waiting).await;
            batch.set_waiting(None, false);
            if tab.hold() != Hold::Paused {
                batch.health.is_helped.set(true);
                (self.login.need, self.login.is_by_person) = (Need::Nothing, true);
                return Ok(true);
            }
        }
        batch.abort(format!(
            "Stopped, since the batch is signed out. {why} With `pillion dashboard` open, it waits for you to sign in."
        ));
        Ok(false)
    }

    /// A tab in which `row` can begin. `None` if this worker is to end.
    pub(super) async fn signed_in_tab(&mut self, row: usize) -> Result<Option<Arc<AgentTab>>> {
        loop {
            let tab = self.ready().await?;
            let browser = Arc::downgrade(&tab.connection.link);
            if !browser.ptr_eq(&self.login.browser) {
                let need = if self.batch.input.sign_out_signs.has_sign_in { Need::SignIn } else { Need::Nothing };
                self.login = Login { browser, need, fruitless: 0, is_by_person: self.login.is_by_person };
            }
            match &self.login.need {
                Need::Nothing => return Ok(Some(tab)),
                Need::SignIn => self.sign_in(&tab, row).await?,
                Need::Person(why) => {
                    if !self.ask_person(&tab, row, &why.clone()).await? {
                        return Ok(None);
                    }
                }
            }
        }
    }

    /// Whether a page that has worked asks for a sign-in now, or else the row's own. `None` if no page may be opened to see.
    async fn is_signed_out(&mut self, row: usize) -> Option<bool> {
        let Batch { input, settings, health, .. } = self.batch;
        let address = self.batch.first_address(health.last_good.get().unwrap_or(row))?;
        let (tab, tasks) =
            (self.ready().await.ok()?, input.flow.tasks(&input.columns, &input.row(row).cells, settings).ok()?);
        let actions: Vec<_> = tasks.iter().filter_map(Task::action).collect();
        _ = self.visit(&tab, &address).await;
        let signs = &input.sign_out_signs;
        Some(
            in_turn(self.session, &tab, async |turn, policy| signs.show(&address, &actions, true, turn, policy).await)
                .await,
        )
    }

    /// A row has met a sign-in. Returns whether that is no fault of the row's, which then runs again.
    pub(super) async fn meet_sign_out(&mut self, job: &mut QueuedRow) -> bool {
        let has_sign_in = self.batch.input.sign_out_signs.has_sign_in;
        // Only its write may have been refused, as when a token has expired.
        let may_help = has_sign_in && !std::mem::replace(&mut job.was_signed_out, true);
        if self.is_signed_out(job.row).await == Some(false) {
            self.login.fruitless = 0;
            if may_help {
                self.login.need = Need::SignIn;
            }
            return may_help;
        }
        self.login.need = match has_sign_in {
            true if self.login.fruitless < MAX_FRUITLESS => Need::SignIn,
            true => Need::Person("Its sign_in went through twice, and the site still asks for one.".into()),
            false => Need::Person(
                "The flow has no sign_in. Show the task again from its sign-in on, or sign in with `pillion slots open 0` and add \
                 --from-slot 0."
                    .into(),
            ),
        };
        true
    }
}
