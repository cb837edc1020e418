//! Flows: the file, its check, and the tasks that it makes of one row.

use pillion_config::{Home, Settings, tool_named};
use pillion_model::risk::of_visit;
use pillion_model::{Error, Result, Risk, Target, brief};
use pillion_page::{Condition, Destination, Spot, TargetState, Typing};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::calls::{Action, ToolCall, invalid};
use crate::flow_file::{Expect, FORMAT, FlowStep, MAX_STEPS, Save};
use crate::template::{self, Cells};

pub const MAX_BYTES: u64 = 5 * 1024 * 1024;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flow {
    #[serde(default = "first_format")]
    version: u32,
    #[serde(default, rename = "note", alias = "name", alias = "description", skip_serializing)]
    _note: Option<String>,
    steps: Vec<FlowStep>,
}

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
}

fn first_format() -> u32 {
    1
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

impl FlowStep {
    fn switch(&self) -> Result<StepWork> {
        match self.args.iter().collect::<Vec<_>>()[..] {
            [(name, way)] if name == "action" && (way == "select" || way == "close") => {
                Ok(StepWork::Switch { close: way == "close" })
            }
            _ => Err(invalid("In a flow, browser_tabs takes only action: select for the newest other tab, or close.")),
        }
    }

    fn works(&self, number: usize, cells: &mut Cells) -> Result<Vec<StepWork>> {
        let (mut works, tool) = (Vec::new(), self.tool.trim_start_matches("browser_"));
        let (name, texts) = match &self.save {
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
            "" if self.commit || !self.args.is_empty() => {
                return Err(invalid("It has no tool.").hint("Name one, such as browser_click."));
            }
            "" => {}
            "tabs" => works.push(self.switch()?),
            "read_page" | "screenshot" | "logs" => {
                return Err(invalid("Nobody reads in a batch.").hint("Use expect, save or browser_extract."));
            }
            _ => {
                // An unknown tool is reported as it was written.
                let tool = tool_named(tool).unwrap_or(self.tool.as_str());
                works.push(StepWork::Act(action(tool, self.args.clone(), cells)?, name));
            }
        }
        if let Some(Expect { text, url, timeout_ms }) = &self.expect {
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
}

impl Flow {
    /// The error is one or more sentences.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Head {
            version: Option<u32>,
        }
        let text =
            pillion_config::text_file::decode(bytes).ok_or("It is not UTF-8 or UTF-16 text. Save it as UTF-8.")?;
        if let Ok(Head { version: Some(version) }) = serde_json::from_str(&text)
            && version != FORMAT
        {
            return Err(format!(
                "It has version {version}, and this pillion reads version {FORMAT}. Update pillion, or correct that."
            ));
        }
        let text = if text.trim_start().starts_with('[') { format!("{{\"steps\": {text}}}") } else { text };
        let flow: Self = serde_json::from_str(&text).map_err(|why| {
            format!("It is not a flow: {why}. A flow is JSON, such as {{\"version\": 1, \"steps\": [{{\"tool\": \"browser_navigate\", \"args\": {{\"url\": \"…\"}}}}]}}.")
        })?;
        if !(1..=MAX_STEPS).contains(&flow.steps.len()) {
            return Err(format!("It has {} steps. A flow may have 1 to {MAX_STEPS}.", flow.steps.len()));
        }
        Ok(flow)
    }

    fn make(&self, cells: &mut Cells, settings: &Settings) -> Result<Vec<Task>> {
        let mut tasks = Vec::new();
        for (step, number) in self.steps.iter().zip(1..) {
            let in_step = |error: Error| error.after(format!("Step {number}: "));
            let used = cells.uses();
            for (at, mut work) in step.works(number, cells).map_err(in_step)?.into_iter().enumerate() {
                let is_made_up = cells.are_samples() && cells.uses() > used;
                match &mut work {
                    StepWork::Act(Action::Upload(..), _) if is_made_up && !settings.upload_dirs.is_empty() => {}
                    StepWork::Act(Action::Form(job), _) => job.load(settings, is_made_up).map_err(in_step)?,
                    StepWork::Act(action, _) => action.apply(settings).map_err(in_step)?,
                    _ => {}
                }
                let commit = step.commit && at == 0;
                tasks.push(Task { step: number, work, commit, is_checked: step.expect.is_some() });
            }
        }
        Ok(tasks)
    }

    /// Checks all that needs no row. Returns the columns that the flow uses, and its tasks for a made-up row.
    pub fn check(&self, home: &Home, settings: &Settings) -> Result<(Vec<String>, Vec<Task>)> {
        let mut cells = Cells::samples();
        let tasks = self.make(&mut cells, settings)?;
        if !tasks[0].action().is_some_and(Action::opens_url) {
            return Err(invalid(
                "Step 1 must be browser_navigate with a url, so that no row starts on the page of another.",
            ));
        }
        let secrets = self.steps.iter().filter_map(|step| step.args.get("secret")?.as_str());
        if let Some(name) =
            secrets.filter(|name| !name.contains("{{")).find(|name| !pillion_session::secrets::may_exist(home, name))
        {
            return Err(invalid(format!("There is no secret {}.", brief(name)))
                .hint("Store it with `pillion secret set NAME --origin ORIGIN`."));
        }
        Ok((cells.into_columns(), tasks))
    }

    /// `row` has a cell for each of `columns`.
    pub fn tasks(&self, columns: &[String], row: &[Box<str>], settings: &Settings) -> Result<Vec<Task>> {
        self.make(&mut Cells::of(columns, row), settings)
    }
}
