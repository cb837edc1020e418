//! A flow's check, and the tasks that it makes of one row.

use pillion_config::{Home, Settings, tool_named};
use pillion_flow::template::{self, Cells};
use pillion_flow::{Expect, FlowFile, FlowStep, Save};
use pillion_model::risk::of_visit;
use pillion_model::{Address, Error, Result, Risk, Target, brief, in_range};
use pillion_page::{Condition, Destination, Spot, TargetState, Typing};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::calls::{Action, ToolCall, invalid};
use crate::following::{SignOutSigns, Ways};

const MAX_WAYS: usize = 10;

#[derive(Serialize)]
pub struct Flow(pub FlowFile);

pub enum StepWork {
    /// With the name under which its result is saved.
    Act(Action, String),
    Save(String, Target),
    /// Goes on in the newest other tab, after closing this one if told to.
    Switch {
        close: bool,
    },
}

/// A step may make several: its tool, its expectations and what it saves.
pub struct Task {
    /// From 1.
    pub step: usize,
    pub work: StepWork,
    pub commit: bool,
    /// Whether its step goes on to expect something.
    pub is_checked: bool,
    pub ways: Ways,
}

impl Task {
    pub fn action(&self) -> Option<&Action> {
        if let StepWork::Act(action, _) = &self.work { Some(action) } else { None }
    }

    pub fn might_commit(&self) -> bool {
        self.commit || self.is_risky_visit() || self.action().is_some_and(Action::gives_input)
    }

    pub fn collects(&self) -> bool {
        matches!(self.work, StepWork::Save(..) | StepWork::Act(Action::Extract(_) | Action::Evaluate(..), _))
    }

    pub fn is_dialog(&self) -> bool {
        matches!(self.action(), Some(Action::Dialog(..)))
    }

    /// Whether it only types, with no Enter afterwards.
    pub fn is_typing(&self) -> bool {
        matches!(self.action(), Some(Action::Type(_, Typing { submit: false, .. }) | Action::TypeSecret(_, _, false)))
    }

    /// The address that it opens.
    pub fn address(&self) -> Option<&Address> {
        let Some(Action::Navigate(Destination::Address(address))) = self.action() else { return None };
        Some(address)
    }

    /// What it waits for, if that can show that an input has had its effect.
    pub fn expectation(&self) -> Option<&Condition> {
        let Some(Action::Wait(condition, _)) = self.action() else { return None };
        let is_sign = matches!(
            condition,
            Condition::Text(_, true) | Condition::Url(_) | Condition::Target(_, TargetState::Visible)
        );
        is_sign.then_some(condition)
    }

    /// Some sites act on a mere visit.
    pub fn is_risky_visit(&self) -> bool {
        matches!(self.action(), Some(Action::Navigate(Destination::Address(to))) if of_visit(to.as_str()) > Risk::Routine)
    }
}

fn action(tool: &str, args: Map<String, Value>, cells: &mut Cells) -> Result<Action> {
    let mut written = ToolCall::new(tool, args)?;
    template::fill_args(&mut written.args, cells)?;
    let mut action = written.action()?;
    action.targets().into_iter().try_for_each(|target| template::fill_target(target, cells))?;
    if matches!(action, Action::Click(Spot::Pixel(_), _)) {
        return Err(invalid("x and y belong to one screenshot.").hint("Give a target."));
    }
    Ok(action)
}

fn switch(step: &FlowStep) -> Result<StepWork> {
    match step.args.iter().collect::<Vec<_>>()[..] {
        [(name, way)] if name == "action" && (way == "select" || way == "close") => {
            Ok(StepWork::Switch { close: way == "close" })
        }
        _ => Err(invalid("In a flow, browser_tabs takes only action: select for the newest other tab, or close.")),
    }
}

fn works(step: &FlowStep, number: usize, cells: &mut Cells) -> Result<Vec<StepWork>> {
    let (mut works, tool) = (Vec::new(), step.tool.trim_start_matches("browser_"));
    let (name, texts) = match &step.save {
        Some(Save::Result(name)) if matches!(tool, "extract" | "evaluate") => (name.clone(), None),
        Some(Save::Result(name)) => {
            return Err(invalid(format!(
                "This tool gives nothing to save. Name an element, as in \"save\": {{{}: \"css=#id\"}}.",
                brief(name)
            )));
        }
        Some(Save::Texts(texts)) => (format!("step_{number}"), Some(texts)),
        None => (format!("step_{number}"), None),
    };
    match tool {
        "" if step.commit || !step.args.is_empty() => {
            return Err(invalid("It has no tool.").hint("Name one, such as browser_click."));
        }
        "" => {}
        "tabs" => works.push(switch(step)?),
        "read_page" | "screenshot" | "logs" => {
            return Err(invalid("Nobody reads in a batch.").hint("Use expect, save or browser_extract."));
        }
        _ => {
            // An unknown tool is reported as it was written.
            let tool = tool_named(tool).unwrap_or(step.tool.as_str());
            works.push(StepWork::Act(action(tool, step.args.clone(), cells)?, name));
        }
    }
    if let Some(Expect { text, url, timeout_ms }) = &step.expect {
        if text.is_none() && url.is_none() {
            return Err(invalid("expect is empty.").hint("Give it a text or a url."));
        }
        for (kind, wanted) in [("url", url), ("text", text)].into_iter().filter(|(_, wanted)| wanted.is_some()) {
            let args = [(kind.into(), wanted.clone().into()), ("timeout_ms".into(), (*timeout_ms).into())];
            works.push(StepWork::Act(action("wait", Map::from_iter(args), cells)?, String::new()));
        }
    }
    for (name, target) in texts.into_iter().flatten() {
        let mut target = Target::parse(target)?;
        template::fill_target(&mut target, cells)?;
        works.push(StepWork::Save(name.clone(), target));
    }
    if works.is_empty() { Err(invalid("It is empty.").hint("Give it a tool, expect or save.")) } else { Ok(works) }
}

fn ways_of(step: &FlowStep, work: &mut StepWork, cells: &mut Cells) -> Result<Ways> {
    let mut targets = Vec::new();
    if !step.also.is_empty() {
        let own = if let StepWork::Act(action, _) = work { action.targets().into_iter().next() } else { None };
        let no_target = || invalid("also gives more ways to a step's target, and this step has none.");
        targets.push(own.ok_or_else(no_target)?.clone());
        for way in &step.also[..in_range("The number of targets in also", step.also.len(), 1..=MAX_WAYS)?] {
            let mut target = Target::parse(way)?;
            template::fill_target(&mut target, cells)?;
            targets.push(target);
        }
    }
    Ok(Ways { targets, fields: step.fields.clone(), is_commit: step.commit })
}

/// `part` begins the name of a step in an error.
fn tasks_of(steps: &[FlowStep], part: &str, cells: &mut Cells, settings: &Settings) -> Result<Vec<Task>> {
    let mut tasks = Vec::new();
    for (step, number) in steps.iter().zip(1..) {
        let in_step = |error: Error| error.after(format!("{part} {number}: "));
        let used = cells.uses();
        cells.write_dates(&step.dates).map_err(in_step)?;
        for (at, mut work) in works(step, number, cells).map_err(in_step)?.into_iter().enumerate() {
            let is_made_up = cells.are_samples() && cells.uses() > used;
            match &mut work {
                StepWork::Act(Action::Upload(..), _) if is_made_up && !settings.upload_dirs.is_empty() => {}
                StepWork::Act(Action::Form(job), _) => job.load(settings, is_made_up).map_err(in_step)?,
                StepWork::Act(action, _) => action.apply(settings).map_err(in_step)?,
                _ => {}
            }
            let commit = step.commit && at == 0;
            let mut ways = if at == 0 { ways_of(step, &mut work, cells).map_err(in_step)? } else { Ways::default() };
            // A live search may show its one result only a moment after the typing.
            if let StepWork::Act(Action::Click(Spot::Target(target), _), _) = &work
                && ways.targets.is_empty()
                && !commit
                && tasks.last().is_some_and(Task::is_typing)
            {
                ways.targets.push(target.clone());
            }
            tasks.push(Task { step: number, work, commit, is_checked: step.expect.is_some(), ways });
        }
    }
    Ok(tasks)
}

impl Flow {
    /// Checks all that needs no row. Returns the columns that the flow uses, and its tasks for a made-up row.
    pub fn check(&self, home: &Home, settings: &Settings) -> Result<(Vec<String>, Vec<Task>)> {
        let mut cells = Cells::samples();
        let tasks = tasks_of(&self.0.steps, "Step", &mut cells, settings)?;
        if !tasks[0].action().is_some_and(Action::opens_url) {
            return Err(invalid(
                "Step 1 must be browser_navigate with a url, so that no row starts on the page of another.",
            ));
        }
        let secrets = self.0.steps.iter().filter_map(|step| step.args.get("secret")?.as_str());
        if let Some(name) =
            secrets.filter(|name| !name.contains("{{")).find(|name| !pillion_session::secrets::may_exist(home, name))
        {
            return Err(invalid(format!("There is no secret {}.", brief(name)))
                .hint("Store it with `pillion secret set NAME --origin ORIGIN`."));
        }
        self.sign_in_tasks(settings)?;
        Ok((cells.into_columns(), tasks))
    }

    /// A secret that they lack fails the sign-in only once that is needed, since the browser may be signed in already.
    pub fn sign_in_tasks(&self, settings: &Settings) -> Result<Vec<Task>> {
        let mut cells = Cells::samples();
        let tasks = tasks_of(&self.0.sign_in, "sign_in, step", &mut cells, settings)?;
        if let Some(column) = cells.into_columns().first() {
            let why = format!("sign_in is the same for all rows, so it cannot use the column {}.", brief(column));
            return Err(invalid(why).hint("Write the value itself, or move the sign-in into steps."));
        }
        if tasks.first().is_some_and(|first| !first.action().is_some_and(Action::opens_url)) {
            return Err(invalid("The first step of sign_in must be browser_navigate with a url."));
        }
        if tasks.iter().any(|task| task.action().is_none()) {
            return Err(invalid("sign_in can neither save a text nor switch to another tab."));
        }
        Ok(tasks)
    }

    pub fn sign_out_signs(&self, settings: &Settings) -> Result<SignOutSigns> {
        let tasks = self.sign_in_tasks(settings)?;
        let has_sign_in = !tasks.is_empty();
        let fills = |task: &Task| matches!(task.action(), Some(Action::TypeSecret(..) | Action::Form(_)));
        let from = tasks.iter().position(fills).unwrap_or_default();
        let first_field = tasks.iter().find_map(|task| match task.action() {
            Some(Action::Type(target, _)) => Some(target.clone()),
            _ => None,
        });
        let sign_in_start = tasks.first().and_then(Task::address).cloned().zip(first_field);
        let mut sign_in_button = Vec::new();
        for Task { work, ways, .. } in tasks.into_iter().skip(from).filter(|task| !task.is_typing()) {
            if let StepWork::Act(mut action, _) = work {
                sign_in_button.extend(action.targets().into_iter().map(|target| target.clone()).chain(ways.targets));
            }
        }
        Ok(SignOutSigns { has_sign_in, sign_in_start, sign_in_button })
    }

    /// `row` has a cell for each of `columns`.
    pub fn tasks(&self, columns: &[String], row: &[Box<str>], settings: &Settings) -> Result<Vec<Task>> {
        tasks_of(&self.0.steps, "Step", &mut Cells::of(columns, row), settings)
    }
}
