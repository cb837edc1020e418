//! `browser_steps`: several actions in one call, with one report of what they changed.

use pillion_model::{Code, Error, Result};
use pillion_page::Turn;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::action::Action;
use super::arguments::{in_range, invalid};
use super::{Command, Nature, Tool, Work, parse};
use crate::policy::Warden;

const MAX_STEPS: usize = 100;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Step {
    /// Such as browser_click
    tool: String,
    args: Option<Map<String, Value>>,
}

/// Run several actions, navigations, waits and extractions on one tab in one call. Stops at the first failure, and says what was
/// done.
#[derive(Deserialize, JsonSchema)]
pub struct Steps {
    steps: Vec<Step>,
}

fn in_step(number: usize, count: usize, error: Error) -> Error {
    Error { message: format!("Step {number} of {count}: {}", error.message), ..error }
}

impl Step {
    fn into_action(self) -> Result<Action> {
        let name = if self.tool.starts_with("browser_") { self.tool } else { format!("browser_{}", self.tool) };
        let not_a_step = || invalid(format!("{name} cannot be a step. Call it by itself."));
        if name == Steps::NAME {
            return Err(not_a_step());
        }
        match parse(&name, self.args.unwrap_or_default())? {
            Command { tab: None, observation: None, work: Work::Act(action), .. } => Ok(action),
            Command { work: Work::Act(_), .. } => {
                Err(invalid("tab and observation hold for all steps. Give them to browser_steps itself."))
            }
            _ => Err(not_a_step()),
        }
    }
}

impl Tool for Steps {
    const NAME: &str = "browser_steps";
    const TITLE: &str = "Run steps";
    const NATURE: Nature = Nature::Acts;

    /// Every step is checked before the first one runs.
    fn into_work(self) -> Result<Work> {
        let count = in_range("The number of steps", self.steps.len(), 1..=MAX_STEPS)?;
        let check = |(number, step): (usize, Step)| {
            step.into_action().map_err(|error| in_step(number, count, error).and("No step was run."))
        };
        Ok(Work::Steps((1..).zip(self.steps).map(check).collect::<Result<_>>()?))
    }
}

/// Does the steps from the one at `*next` on. If one fails, `*next` is left at it. A lone action is a list of one, whose
/// errors need no number.
pub async fn perform(steps: &mut [Action], next: &mut usize, turn: &mut Turn<'_>, warden: &Warden) -> Result<()> {
    let count = steps.len();
    while let Some(step) = steps.get_mut(*next) {
        let outcome = step.perform(turn, warden).await;
        warden.record(step.tool(), outcome.as_ref().err().filter(|error| !turn.opened_dialog(error)));
        // A dialog is the outcome of a step, and the next one may answer it.
        match (outcome, steps.get(*next + 1)) {
            (outcome, None) if count == 1 => return outcome,
            (Err(error), Some(Action::Dialog(..))) if turn.opened_dialog(&error) => turn.note_dialog(error),
            (Err(error), None) if turn.opened_dialog(&error) => return Err(error),
            (Err(error), _) => {
                turn.next_action();
                let rest = if error.code == Code::ApprovalPending {
                    "The later steps wait too."
                } else {
                    "No later step was run."
                };
                return Err(in_step(*next + 1, count, error).and(rest));
            }
            (Ok(()), None) => break,
            (Ok(()), _) => {}
        }
        *next += 1;
        turn.next_action();
    }
    Ok(())
}
