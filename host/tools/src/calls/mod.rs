//! The MCP tools. Each is declared once, by its arguments' type, and its schema and its parser derive from that.

mod acting;
mod action;
mod actions;
mod arguments;
pub mod compact;
mod connections;
mod evaluate;
mod extract;
mod forms;
mod intent;
mod looks;
mod order;
mod permission;
mod reply;
mod run;
pub mod schema;
mod session_commands;
pub mod status;
mod steps;
mod surface;
mod upload;

use std::hash::{DefaultHasher, Hash, Hasher};

use parking_lot::{Mutex, MutexGuard};
use pillion_config::settings::tool_list::tool_named;
use pillion_model::text::brief;
use pillion_model::{Code, Error, Result};
use pillion_session::session::Session;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use self::action::Action;
use self::connections::SessionCommand;
pub use self::intent::intent_of;
use self::looks::Look;
use self::order::CallOrder;
pub use self::reply::{Reply, render_error};
pub use self::run::{Caller, run};
pub use self::steps::ToolCall;
pub use self::surface::Offer;
use crate::recorder::Recorder;

/// What the tools remember of a session from one call to the next.
#[derive(Default)]
pub struct ToolState {
    pub call_order: CallOrder,
    recorder: Mutex<Recorder>,
}

impl ToolState {
    pub fn of(session: &Session) -> &Self {
        session.attachment.get()
    }

    fn recorder(&self) -> MutexGuard<'_, Recorder> {
        self.recorder.lock()
    }
}

/// What a tool does, which decides its annotations and its common arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Nature {
    /// Changes nothing. Takes `tab`.
    Looks,
    /// Changes what is open or in view, but no site's data. Takes `tab`.
    Moves,
    /// May change a site's data. Takes `tab` and `observation`.
    Acts,
    Connects,
    /// Changes nothing, and is about no tab.
    Reports,
}

impl Nature {
    pub fn takes_tab(self) -> bool {
        !matches!(self, Self::Connects | Self::Reports)
    }

    pub fn only_looks(self) -> bool {
        matches!(self, Self::Looks | Self::Reports)
    }
}

/// A tool, as the type of its own arguments. The type's doc comment is the description that the agent reads.
trait Tool: DeserializeOwned + JsonSchema {
    const NAME: &str;
    const TITLE: &str;
    /// Its arguments in a typical call, as JSON.
    const EXAMPLE: &str;
    const NATURE: Nature;

    fn into_work(self) -> Result<Work>;
}

enum Work {
    SessionCommand(SessionCommand),
    Look(Look),
    Act(Action),
    Steps(Vec<Action>, Vec<ToolCall>),
    Status(status::RuntimeStatus),
}

/// A call, parsed and checked.
pub struct Command {
    tab: Option<String>,
    /// Another way to name the tab.
    slot: Option<u32>,
    observation: Option<String>,
    /// The same for a call and its retry.
    print: u64,
    written: ToolCall,
    work: Work,
}

impl Command {
    pub fn first_action(&self) -> Option<&Action> {
        match &self.work {
            Work::Act(action) => Some(action),
            Work::Steps(steps, _) => steps.first(),
            _ => None,
        }
    }
}

pub struct Declaration {
    pub name: &'static str,
    pub title: &'static str,
    pub nature: Nature,
    example: &'static str,
    schema: fn() -> schemars::Schema,
    parse: fn(Map<String, Value>) -> Result<Work>,
}

impl Declaration {
    fn takes_slot(&self) -> bool {
        self.name.starts_with("form_")
    }
}

const fn declare<T: Tool>() -> Declaration {
    Declaration {
        name: T::NAME,
        title: T::TITLE,
        nature: T::NATURE,
        example: T::EXAMPLE,
        schema: schema::of::<T>,
        parse: |args| arguments::decode::<T>(args)?.into_work(),
    }
}

const TOOLS: &[Declaration] = &[
    declare::<actions::Navigate>(),
    declare::<looks::ReadPage>(),
    declare::<actions::ClickArgs>(),
    declare::<actions::Type>(),
    declare::<actions::Select>(),
    declare::<actions::Check>(),
    declare::<actions::PressKey>(),
    declare::<actions::Hover>(),
    declare::<actions::Drag>(),
    declare::<actions::Scroll>(),
    declare::<upload::Upload>(),
    declare::<actions::Dialog>(),
    declare::<actions::Wait>(),
    declare::<steps::Steps>(),
    declare::<extract::Extract>(),
    declare::<forms::Scan>(),
    declare::<forms::Fill>(),
    declare::<forms::GateCheck>(),
    declare::<looks::Screenshot>(),
    declare::<looks::Logs>(),
    declare::<evaluate::Evaluate>(),
    declare::<connections::Tabs>(),
    declare::<connections::Handoff>(),
    declare::<connections::WaitForUser>(),
    declare::<permission::RequestPermission>(),
    declare::<connections::Connect>(),
    declare::<connections::Disconnect>(),
    declare::<status::RuntimeStatus>(),
];

/// Whether `name` is a tool that changes nothing.
pub fn only_looks(name: &str) -> bool {
    TOOLS.iter().any(|tool| tool.name == name && tool.nature.only_looks())
}

fn unknown<'a>(name: &str, known: impl Iterator<Item = &'a Declaration>) -> Error {
    let names: Vec<_> = known.map(|tool| tool.name).collect();
    Code::InvalidArgument.because(format!("There is no tool {}. Use one of: {}.", brief(name), names.join(", ")))
}

fn named(name: &str) -> Result<&'static Declaration> {
    TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| unknown(name, TOOLS.iter()))
}

/// The `browser_` of a name may be left out.
fn loosely_named(name: &str) -> Result<&'static Declaration> {
    named(tool_named(name).unwrap_or(&format!("browser_{}", name.strip_prefix("browser_").unwrap_or(name))))
}

pub fn parse(name: &str, args: Map<String, Value>) -> Result<Command> {
    let tool = named(name)?;
    let mut args = arguments::tidy(tool, args)?;
    args.sort_keys();
    let mut hasher = DefaultHasher::new();
    (name, args.iter().filter(|(name, _)| *name != "tab" && *name != "observation").collect::<Vec<_>>())
        .hash(&mut hasher);
    let mut common = |name| arguments::take_text(&mut args, name);
    let (tab, observation) = (common("tab")?, common("observation")?);
    let slot = tool.takes_slot().then(|| args.remove("slot")).flatten().map(|slot| {
        let number = slot.as_u64().and_then(|number| u32::try_from(number).ok()).filter(|_| tab.is_none());
        number.ok_or_else(|| Code::InvalidArgument.because("slot must be a slot's number, and cannot go with tab."))
    });
    Ok(Command {
        slot: slot.transpose()?,
        tab,
        observation,
        print: hasher.finish(),
        work: (tool.parse)(args.clone())?,
        written: ToolCall { tool: tool.name, args },
    })
}

#[test]
fn the_settings_know_every_tool() {
    let declared: Vec<_> = TOOLS.iter().map(|tool| tool.name).collect();
    assert_eq!(declared, pillion_config::settings::tool_list::TOOL_NAMES);
}
