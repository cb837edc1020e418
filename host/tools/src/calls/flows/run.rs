//! One row of a flow, in the agent's own tab. Its steps go the way of `browser_steps`, with every approval.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use pillion_flow::{EnteredRow, SavedFlow};
use pillion_model::{Address, Code, Error, Expectation, Outcome, Reason, Result, brief};
use pillion_page::{Destination, Read, Trace, Turn};
use pillion_rows::column_key;
use pillion_session::CallPolicy;

use crate::calls::acting::Plan;
use crate::calls::run::RunningCall;
use crate::calls::{Action, Reply, ToolState, invalid};
use crate::flow::{Flow, StepWork, Task};
use crate::following::{SignOutSigns, Ways};

/// After a sign-in has failed, `run` sends no password for so long. More tries could lock the account.
const SIGN_IN_REST: Duration = Duration::from_secs(15 * 60);
const SIGN_IN_PART: &str = "Sign-in step";

/// By flow, when a sign-in was sent that has not been seen to work.
pub type UnprovenSignIns = Arc<Mutex<HashMap<String, Instant>>>;

/// What the flow says of one action of the plan.
struct Guide {
    /// Such as `Step 3`.
    name: String,
    ways: Ways,
    is_checked: bool,
}

pub struct FlowRun {
    saved: SavedFlow,
    cells: BTreeMap<String, String>,
    guides: Vec<Guide>,
    signs: SignOutSigns,
    /// The sign-in and then the first step again, until they are used.
    sign_in: Option<(Vec<Action>, Vec<Guide>)>,
    /// The address that the last action has opened, until the page has been checked for a sign-in.
    opened: Option<Address>,
    id: String,
    unproven_sign_ins: UnprovenSignIns,
}

fn guided(tasks: impl IntoIterator<Item = Task>, part: &str) -> Result<(Vec<Action>, Vec<Guide>)> {
    let guided = |Task { step, work, ways, is_checked, .. }| {
        let action = match work {
            StepWork::Act(action, _) => action,
            StepWork::Save(_, target) => Action::Read(Read { target: Some(target), ..Read::default() }),
            StepWork::Switch { .. } => {
                return Err(Code::Unsupported
                    .because("This flow goes on in another tab, and run stays in one.")
                    .hint("Use start."));
            }
        };
        Ok((action, Guide { name: format!("{part} {step}"), ways, is_checked }))
    };
    tasks.into_iter().map(guided).collect()
}

impl FlowRun {
    pub fn in_step(&self, at: usize, error: Error) -> Error {
        let message = if at == 0 { error.message } else { error.message.of_later_step() };
        Error { message, ..error }.after(format!("{} of the flow: ", self.guides[at].name))
    }

    pub fn expectation(&self, at: usize) -> Expectation {
        if self.guides[at].ways.is_commit { Expectation::Commit } else { Expectation::None }
    }

    fn take_sign_in(&mut self, at: usize) -> Result<(Vec<Action>, Vec<Guide>)> {
        let has_failed =
            self.unproven_sign_ins.lock().get(&self.saved.name).is_some_and(|sent| sent.elapsed() < SIGN_IN_REST);
        let why = if has_failed {
            "the flow's sign_in did not work, and is not tried again for now"
        } else {
            "the site asks for a sign-in"
        };
        self.sign_in.take().filter(|_| at == 1 && !has_failed).ok_or_else(|| {
            let error = Code::NotCommitted.because(format!("You are signed out: {why}."));
            error.hint("Ask the user to sign in, with browser_handoff, and run the flow again.")
        })
    }

    /// Comes before the action at `at`. It may put a sign-in there first.
    pub async fn prepare(
        &mut self,
        actions: &mut Vec<Action>,
        at: usize,
        turn: &mut Turn<'_>,
        policy: &CallPolicy,
    ) -> Result<()> {
        if let Some(asked) = self.opened.take() {
            if self.signs.show(&asked, &actions[at..].iter().collect::<Vec<_>>(), false, turn, policy).await {
                let (sign_in, guides) = self.take_sign_in(at)?;
                actions.splice(at..at, sign_in);
                self.guides.splice(at..at, guides);
            } else {
                self.unproven_sign_ins.lock().remove(&self.saved.name);
            }
        }
        let guide = &self.guides[at];
        if let Action::Navigate(Destination::Address(address)) = &actions[at]
            && !guide.name.starts_with(SIGN_IN_PART)
        {
            self.opened = Some(address.clone());
        }
        if let Some(change) = guide.ways.follow(&mut actions[at], turn).await? {
            turn.say(format!("{}: The site has changed. {change}", guide.name));
        }
        Ok(())
    }

    /// Comes after the action at `at`. Nobody has read its reply, so what an agent would only be told of stops the flow.
    pub fn check(&mut self, at: usize, trace: &Trace) -> Result<()> {
        let guide = &self.guides[at];
        let receipt = trace.receipts.last().filter(|it| it.is_of_last_action);
        let outcome = receipt.filter(|it| it.reason != Reason::NothingSent).map(|it| it.reason.outcome());
        let is_refused = matches!(outcome, Some(Outcome::Rejected | Outcome::NotSent));
        if guide.ways.is_commit && trace.permitted && !is_refused && !trace.form_refused {
            let is_last = !self.guides[at + 1..].iter().any(|later| later.ways.is_commit);
            let is_sure = is_last && outcome == Some(Outcome::Accepted);
            _ = self.saved.note_entered(EnteredRow::now(self.id.clone(), self.cells.clone(), is_sure));
        }
        if guide.name.starts_with(SIGN_IN_PART) && outcome.is_some() {
            self.unproven_sign_ins.lock().insert(self.saved.name.clone(), Instant::now());
            // The name may be answered with the form for the password.
            if receipt.is_some_and(|it| it.reason == Reason::SignedOut) {
                return Ok(());
            }
        }
        let why = match (&trace.doubt, receipt) {
            (Some(_), _) if self.opened.is_some() && (guide.is_checked || self.signs.has_sign_in) => return Ok(()),
            (Some(doubt), _) => doubt.clone(),
            (_, Some(receipt)) if is_refused && (guide.ways.is_commit || trace.was_rejected()) => {
                receipt.sentence.clone()
            }
            _ if guide.ways.is_commit && outcome.is_none() && !guide.is_checked => {
                "No request was seen after the step that submits. Check before you send it again.".into()
            }
            _ => return Ok(()),
        };
        Err(Code::NotCommitted.because(why))
    }
}

impl RunningCall<'_> {
    pub(super) async fn run_flow(
        &self,
        saved: SavedFlow,
        cells: &[(String, String)],
        id: Option<&str>,
    ) -> Result<Reply> {
        let (flow, settings) = (Flow(saved.read().map_err(invalid)?), self.session.settings());
        let (columns, _) = flow.check(self.session.home(), &settings)?;
        let cell = |column: &String| {
            let given = cells.iter().find(|(name, _)| column_key(name) == column_key(column));
            given.map(|(_, cell)| cell.as_str().into()).ok_or_else(|| {
                let all: Vec<_> = columns.iter().map(|column| brief(column)).collect();
                invalid(format!("values has no {}.", brief(column))).hint(format!("Give {}.", all.join(", ")))
            })
        };
        let row = columns.iter().map(cell).collect::<Result<Vec<Box<str>>>>()?;
        let (actions, guides) = guided(flow.tasks(&columns, &row, &settings)?, "Step")?;
        let mut sign_in = guided(flow.sign_in_tasks(&settings)?, SIGN_IN_PART)?;
        let first_again = guided(flow.tasks(&columns, &row, &settings)?.into_iter().take(1), "Step")?;
        sign_in.0.extend(first_again.0);
        sign_in.1.extend(first_again.1);
        let signs = flow.sign_out_signs(&settings)?;
        let sign_in = signs.has_sign_in.then_some(sign_in);
        let cells = columns.into_iter().zip(row.into_iter().map(Into::into)).collect();
        let (run_id, unproven_sign_ins) =
            (uuid::Uuid::new_v4().to_string(), ToolState::of(self.session).unproven_sign_ins.clone());
        let run = FlowRun { saved, cells, guides, signs, sign_in, opened: None, id: run_id, unproven_sign_ins };
        self.act_on(id, Plan { flow: Some(Box::new(run)), ..Plan::new(actions, Vec::new()) }, None).await
    }
}
