//! `browser_steps`: several actions in one call, with one report of what they changed.

use pillion_config::ToolName;
use pillion_model::{Code, Error, Expectation, Result, in_range};
use pillion_page::Turn;
use pillion_session::CallPolicy;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::acting::Plan;
use super::arguments::{TargetArg, invalid, take_text, tidy};
use super::{Action, Look, Tool, ToolState, Work, loosely_named, named};
use crate::recorder::Take;

const MAX_STEPS: usize = 100;
/// With each repetition counted.
const MAX_ACTIONS: usize = 500;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Step {
    /// Such as browser_click
    tool: String,
    args: Option<Map<String, Value>>,
    /// So many times
    repeat: Option<usize>,
}

/// Run several actions, navigations, waits, reads and extractions on one tab in one call. Stops at the first failure.
#[derive(Deserialize, JsonSchema)]
pub struct Steps {
    steps: Vec<Step>,
}

/// The error of the action at this place, numbered as the agent wrote the steps.
fn in_step(written: &[ToolCall], at: usize, error: Error) -> Error {
    let count_steps =
        |calls: &[ToolCall]| calls.iter().filter(|call| call.repetition.is_none_or(|time| time == 1)).count();
    let (number, count) = (count_steps(&written[..=at]), count_steps(written));
    let time = written[at].repetition.map(|time| format!(", repetition {time}")).unwrap_or_default();
    let message = if at == 0 { error.message } else { error.message.of_later_step() };
    Error { message, ..error }.after(format!("Step {number} of {count}{time}: "))
}

/// A call of an action, with its arguments under their own names and of their own types.
#[derive(Debug, Clone)]
pub struct ToolCall {
    pub tool: &'static str,
    pub args: Map<String, Value>,
    /// Of a step with `repeat`, which time this is, from 1.
    pub repetition: Option<usize>,
}

impl ToolCall {
    /// The tool's name may lack its `browser_`.
    pub fn new(name: &str, args: Map<String, Value>) -> Result<Self> {
        let tool = loosely_named(name)?;
        let mut args = tidy(tool, args)?;
        for common in ["tab", "observation"] {
            if take_text(&mut args, common)?.is_some() || tool.takes_slot() && args.contains_key("slot") {
                return Err(invalid("tab, slot and observation hold for all steps, so no step may have its own."));
            }
        }
        Ok(Self { tool: tool.name, args, repetition: None })
    }

    pub fn action(&self) -> Result<Action> {
        if self.tool != ToolName::Steps.name()
            && let Work::Act(action) = (named(self.tool)?.parse)(self.args.clone())?
        {
            return Ok(action);
        }
        Err(invalid(format!("{} cannot be a step.", self.tool)).hint("Call it by itself."))
    }

    /// Like [`Self::action`], but a read will do too. A flow has no reader for one.
    fn step(&self) -> Result<Action> {
        if self.tool == ToolName::ReadPage.name()
            && let Work::Look(Look::Read(read)) = (named(self.tool)?.parse)(self.args.clone())?
        {
            return Ok(Action::Read(read));
        }
        self.action()
    }

    /// Comes before the action, which may take its element away.
    fn begin_recording(&self, turn: &mut Turn<'_>) -> Take {
        let remember = |name| {
            let target = TargetArg::deserialize(self.args.get(name)?).ok()?.parse().ok()?;
            Some((name, turn.remember_element(&target)))
        };
        let elements = ["target", "to"].into_iter().filter_map(remember).collect();
        Take { tool: self.tool, args: self.args.clone(), elements, page: turn.last_address().into() }
    }
}

impl Tool for Steps {
    /// Every step is checked before the first one runs.
    fn into_work(self) -> Result<Work> {
        let count = in_range("The number of steps", self.steps.len(), 1..=MAX_STEPS)?;
        let (mut actions, mut written) = (Vec::new(), Vec::new());
        for (number, Step { tool, args, repeat }) in (1..).zip(self.steps) {
            let add = || {
                let call = ToolCall::new(&tool, args.unwrap_or_default())?;
                for time in 1..=in_range("repeat", repeat.unwrap_or(1), 1..=MAX_ACTIONS)? {
                    actions.push(call.step()?);
                    written.push(ToolCall { repetition: repeat.map(|_| time), ..call.clone() });
                }
                in_range("The number of steps with their repetitions", actions.len(), 1..=MAX_ACTIONS)
            };
            add().map_err(|error| error.after(format!("Step {number} of {count}: ")).and("No step was run."))?;
        }
        Ok(Work::Steps(actions, written))
    }
}

/// Only a look may pass a write that waits for the person. If that is dropped, the page may not be as the agent thinks, so no
/// input follows.
async fn await_earlier_writes(step: Option<&Action>, turn: &mut Turn<'_>) -> Result<()> {
    if step.is_some_and(Action::only_looks) {
        return Ok(());
    }
    match (turn.settle_writes().await, step) {
        (Err(error), Some(_)) if error.code == Code::ApprovalPending => {
            Err(error.and("This call's action waits for that."))
        }
        (Err(error), Some(step))
            if matches!(error.code, Code::ApprovalDenied | Code::ApprovalUnavailable | Code::ReadOnly) =>
        {
            if step.gives_input() {
                return Err(error.and("That was an earlier action's write. This call has done nothing."));
            }
            turn.say(error.for_agent());
            Ok(())
        }
        (outcome, _) => outcome,
    }
}

/// Does the steps from the plan's next one on. If one fails, the plan is left at it. A lone action is a list of one, whose
/// errors need no number.
pub(super) async fn perform(plan: &mut Plan, tab: &str, turn: &mut Turn<'_>, policy: &CallPolicy) -> Result<()> {
    let Plan { actions: steps, written, next, flow } = plan;
    await_earlier_writes(steps.get(*next), turn).await?;
    while *next < steps.len() {
        if let Some(flow) = flow {
            let prepared = flow.prepare(steps, *next, turn, policy).await;
            prepared.map_err(|error| flow.in_step(*next, error).and("No later step was run."))?;
        }
        let (count, step) = (steps.len(), &mut steps[*next]);
        let only_reads = matches!(step, Action::Read(_)) || matches!(step, Action::Form(job) if job.only_looks());
        let is_recorded = !(only_reads && step.only_looks());
        let take = if only_reads || step.is_override() {
            None
        } else {
            written.get(*next).map(|written| written.begin_recording(turn))
        };
        let outcome = step.perform(turn, policy).await;
        let is_done = outcome.as_ref().err().is_none_or(|error| error.code != Code::ApprovalPending);
        let outcome = if step.only_looks() { outcome } else { turn.outcome_with_writes(outcome).await };
        turn.close_action(flow.as_ref().map_or(Expectation::None, |flow| flow.expectation(*next))).await;
        let (failure, trace) = (outcome.as_ref().err().filter(|error| !turn.opened_dialog(error)), turn.take_trace());
        if is_recorded {
            policy.record(step.tool(), failure);
        }
        let fields = if let Action::Form(job) = step { job.filled_fields() } else { Default::default() };
        let mut form_outcome = Ok(());
        if count > 1
            && let Some(answer) = step.take_answer()
        {
            // The model reads of a form's fault only after the later steps, and one of them may send it.
            if let Some(fault) = &answer.fault
                && steps[*next + 1..].iter().any(Action::gives_input)
            {
                form_outcome = Err(Code::NotCommitted.because(fault.clone()));
            }
            turn.show(&answer.into_text(policy.session.settings().limits.reply_bytes / 2));
        }
        let succeeded = failure.is_none() && !trace.form_refused;
        if succeeded && let Some(take) = take {
            ToolState::of(&policy.session).recorder.lock().add(tab, take, fields, &trace, policy.session.mask());
        }
        let outcome = outcome.and(form_outcome).and(flow.as_mut().map_or(Ok(()), |flow| flow.check(*next, &trace)));
        let (at, following) = (*next, steps.get(*next + 1));
        // A step whose write waits has been done, and must not be done again.
        *next += usize::from(is_done && outcome.as_ref().is_err_and(|error| error.code == Code::ApprovalPending));
        // A dialog is the outcome of a step, and the next one may answer it.
        match (outcome, following) {
            (outcome, None) if count == 1 => return outcome,
            (Err(error), Some(Action::Dialog(..))) if turn.opened_dialog(&error) => turn.note_dialog(error),
            (Err(error), None) if turn.opened_dialog(&error) => return Err(error),
            (Err(error), _) => {
                turn.next_action();
                let waits = error.code == Code::ApprovalPending;
                let rest = if waits { "The later steps wait too." } else { "No later step was run." };
                let error = if let Some(flow) = flow { flow.in_step(at, error) } else { in_step(written, at, error) };
                return Err(error.and(rest));
            }
            (Ok(()), None) => break,
            (Ok(()), _) => {}
        }
        *next += 1;
        turn.next_action();
    }
    Ok(())
}
