//! `browser_flow`: saving what was just done as a flow, and running it for one row or for a file of them.

mod run;
mod start;
mod status;

use std::path::{Path, PathBuf};

use pillion_config::{Settings, uploads};
use pillion_flow::{Demonstration, SavedFlow, Sheet};
use pillion_model::{Code, Result, brief, in_range};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

pub(super) use self::run::{FlowRun, UnprovenSignIns};
pub use self::start::{BatchStart, digest_of_files};
use super::arguments::{at_most, invalid};
use super::reply::between_marks;
use super::run::RunningCall;
use super::{Reply, SessionCommand, Tool, ToolState, Work};
use crate::saving::{self, FlowSummary, step_in_words};

const MAX_VALUES: usize = 500;
const MAX_VALUE_CHARS: usize = 1_000_000;

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum FlowAction {
    Save,
    List,
    Run,
    Start,
    Status,
}

/// Repeat a task for each row of a spreadsheet. Do one row, from any sign-in on, then save it as a flow. run does one row here; start
/// runs all in the background.
#[derive(Deserialize, JsonSchema)]
pub struct FlowArgs {
    action: FlowAction,
    name: Option<String>,
    /// One row, by column
    values: Option<Map<String, Value>>,
    /// The rows' file
    rows: Option<PathBuf>,
}

/// A row's cells, each with its column.
type Cells = Vec<(String, String)>;

pub enum FlowCommand {
    Save(String, Option<PathBuf>, Cells),
    List,
    Run(String, Cells),
    Start(String, PathBuf),
    Status(Option<String>),
}

fn cells_of(values: Map<String, Value>) -> Result<Cells> {
    in_range("The number of values", values.len(), 0..=MAX_VALUES)?;
    let cell = |(column, value): (String, Value)| match value {
        Value::String(text) => Ok((column, at_most("A value", text.trim().into(), MAX_VALUE_CHARS)?)),
        Value::Null => Ok((column, String::new())),
        Value::Bool(_) | Value::Number(_) => Ok((column, value.to_string())),
        _ => {
            Err(invalid(format!("The value of {} is no text.", brief(&column))).hint("Give one cell for each column."))
        }
    };
    values.into_iter().map(cell).collect()
}

impl Tool for FlowArgs {
    fn into_work(self) -> Result<Work> {
        let Self { action, name, values, rows } = self;
        let (name, rows) = (name.filter(|name| !name.is_empty()), rows.filter(|path| !path.as_os_str().is_empty()));
        let cells = cells_of(values.unwrap_or_default())?;
        let named = || name.clone().ok_or_else(|| invalid("missing argument `name`.").hint("Give the flow's name."));
        Ok(Work::Session(SessionCommand::Flow(match action {
            FlowAction::Save => FlowCommand::Save(named()?, rows, cells),
            FlowAction::List => FlowCommand::List,
            FlowAction::Run if rows.is_some() => {
                return Err(invalid("run does one row, from values.").hint("For a file of rows, use start."));
            }
            FlowAction::Run => FlowCommand::Run(named()?, cells),
            FlowAction::Start => match rows.filter(|_| cells.is_empty()) {
                Some(rows) => FlowCommand::Start(named()?, rows),
                None => return Err(invalid("start takes rows, the path of a file, and no values.")),
            },
            FlowAction::Status => FlowCommand::Status(name),
        })))
    }
}

/// The real file and its content, if it lies where the agent may read rows.
fn read_rows_file(path: &Path, settings: &Settings) -> Result<(PathBuf, Vec<u8>)> {
    let named = brief(&path.to_string_lossy());
    let folders: Vec<_> = settings.upload_dirs.iter().chain([&settings.download_dir]).cloned().collect();
    let file = uploads::permit(path, &named, &folders).map_err(|error| match error.code {
        Code::PathBlocked => {
            let folders: Vec<_> = folders.iter().map(|folder| folder.display().to_string()).collect();
            Code::PathBlocked
                .because(format!("{named} is no file in upload_dirs or download_dir ({}).", folders.join(", ")))
                .user_can("put it there, or name its folder with `pillion config set upload_dirs DIR`.")
        }
        _ => error,
    })?;
    if file.metadata().is_ok_and(|about| about.len() > pillion_rows::MAX_BYTES) {
        return Err(Code::TooLarge.because(format!("{named} is larger than 200 MB.")).user_should("split it."));
    }
    let bytes = std::fs::read(&file).map_err(|why| invalid(format!("{named} cannot be read ({why}).")))?;
    Ok((file, bytes))
}

fn wrong_rows(file: &Path, why: &str) -> pillion_model::Error {
    invalid(format!("{}: {why}", brief(&file.file_name().unwrap_or_default().to_string_lossy())))
}

impl RunningCall<'_> {
    pub async fn flow_command(&self, command: FlowCommand, id: Option<&str>) -> Result<Reply> {
        match command {
            FlowCommand::Save(name, rows, cells) => self.save_flow(&name, rows.as_deref(), cells).await,
            FlowCommand::List => {
                let lines: Vec<_> = FlowSummary::of_all(self.session.home()).iter().map(FlowSummary::line).collect();
                Ok(match lines.is_empty() {
                    true => Reply::say("No flow is saved. Do one row of a task, then call browser_flow with save."),
                    false => Reply { lines: between_marks(lines), ..Reply::default() },
                })
            }
            FlowCommand::Run(name, cells) => self.run_flow(self.saved_flow(&name)?, &cells, id).await,
            FlowCommand::Start(name, rows) => self.start_batch(self.saved_flow(&name)?, &rows, id).await,
            FlowCommand::Status(name) => Ok(status::of_batches(self.session, name.as_deref())),
        }
    }

    fn saved_flow(&self, name: &str) -> Result<SavedFlow> {
        let flow = SavedFlow::named(self.session.home(), name).map_err(invalid)?;
        if flow.exists() {
            return Ok(flow);
        }
        let names: Vec<_> = SavedFlow::all(self.session.home()).iter().take(20).map(|it| brief(&it.name)).collect();
        let error = invalid(format!("No flow is saved as {}.", brief(name)));
        Err(if names.is_empty() {
            error.hint("Do one row, and save it.")
        } else {
            error.hint(format!("There is {}.", names.join(", ")))
        })
    }

    async fn save_flow(&self, name: &str, rows: Option<&Path>, cells: Cells) -> Result<Reply> {
        self.session.check_not_paused()?;
        let flow = SavedFlow::named(self.session.home(), name).map_err(invalid)?;
        let shown = ToolState::of(self.session).recorder.lock().shown();
        // The person may have recorded the flow, which then waits for its rows.
        let recorded = flow
            .unmatched()
            .filter(|_| !shown.iter().any(|it| it.step.commit || it.wrote > pillion_flow::Wrote::Session));
        let mut sheet = None;
        if let Some(rows) = rows {
            let (file, bytes) = read_rows_file(rows, &self.session.settings())?;
            let steps = recorded.as_ref().map_or(&shown, |it| &it.steps);
            sheet = Some(Sheet::read(&bytes, &Default::default(), steps).map_err(|why| wrong_rows(&file, &why))?);
        }
        if !cells.is_empty() {
            sheet.get_or_insert_default().put_first(cells);
        }
        let demonstration = match recorded {
            Some(recorded) => recorded,
            None => Demonstration::find(&shown, sheet.as_ref())
                .map_err(|why| invalid(why).hint("Do one row, from browser_navigate on, and then save it."))?,
        };
        let saved = saving::save(self.session.home(), &flow, demonstration, sheet.as_ref()).await?;
        let mut content = Vec::new();
        for (heading, steps) in [("Sign-in:", &saved.flow.sign_in), ("For each row:", &saved.flow.steps)] {
            content.extend((!steps.is_empty()).then(|| heading.to_owned()));
            content.extend(steps.iter().zip(1..).map(|(step, number)| step_in_words(number, step)));
        }
        content.extend(saved.doubts.iter().map(|doubt| format!("Check: {doubt}")).chain(saved.notes));
        let mut lines = vec![format!("Saved the flow {}, in {}.", brief(&flow.name), flow.path.display())];
        lines.extend(between_marks(content.iter().map(|line| self.session.mask().apply(line)).collect()));
        lines.extend(saved.entered.map(|_| "A batch will not submit the row that was just entered again.".into()));
        if !saved.doubts.is_empty() {
            lines.push(
                "To say which column a value is of, save again with values: the row that you entered, by column."
                    .into(),
            );
        }
        Ok(Reply { lines, ..Reply::default() })
    }
}
