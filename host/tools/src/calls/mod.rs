//! The MCP tools. Each is declared once, by its arguments' type, and its schema and its parser derive from that.

mod acting;
mod action;
mod actions;
mod arguments;
pub mod compact;
mod connections;
mod developer;
mod extract;
pub mod flows;
mod forms;
mod looks;
mod order;
mod permission;
mod reply;
mod run;
pub mod save_as;
pub mod schema;
mod session_commands;
pub mod status;
mod steps;
mod surface;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use parking_lot::Mutex;
use pillion_config::{ToolName, tool_named};
use pillion_model::{Error, Result, brief};
use pillion_session::Session;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

pub use self::action::{Action, intent_of};
pub(crate) use self::arguments::invalid;
use self::connections::SessionCommand;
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
    unproven_sign_ins: flows::UnprovenSignIns,
}

impl ToolState {
    pub fn of(session: &Session) -> &Self {
        session.attachment.get()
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
    fn into_work(self) -> Result<Work>;
}

enum Work {
    Session(SessionCommand),
    Look(Look),
    Act(Action),
    Steps(Vec<Action>, Vec<ToolCall>),
    Status(status::RuntimeStatus),
}

/// A call, parsed and checked.
pub struct ParsedCall {
    tab: Option<String>,
    /// Another way to name the tab.
    slot: Option<u32>,
    observation: Option<String>,
    /// The same for a call and its retry.
    print: u64,
    written: ToolCall,
    work: Work,
}

impl ParsedCall {
    pub fn first_action(&self) -> Option<&Action> {
        self.work.actions().first()
    }
}

pub struct Declaration {
    pub name: &'static str,
    pub title: &'static str,
    pub nature: Nature,
    /// Its arguments in a typical call, as JSON.
    example: &'static str,
    schema: fn() -> schemars::Schema,
    parse: fn(Map<String, Value>) -> Result<Work>,
}

impl Declaration {
    pub fn all() -> &'static [Self] {
        &TOOLS
    }

    fn takes_slot(&self) -> bool {
        self.name.starts_with("form_")
    }
}

static TOOLS: LazyLock<Vec<Declaration>> = LazyLock::new(|| ToolName::ALL.iter().copied().map(declare).collect());

fn declare(tool: ToolName) -> Declaration {
    use Nature::{Acts, Connects, Looks, Moves, Reports};

    fn of<T: Tool>(nature: Nature, title: &'static str, example: &'static str) -> Declaration {
        let parse = |args| arguments::decode::<T>(args)?.into_work();
        Declaration { name: "", title, nature, example, schema: schema::of::<T>, parse }
    }

    let unnamed = match tool {
        ToolName::Navigate => of::<actions::Navigate>(Moves, "Navigate", r#"{"url":"https://example.com"}"#),
        ToolName::ReadPage => of::<looks::ReadPage>(Looks, "Read the page", r#"{"filter":"all","query":"invoice"}"#),
        ToolName::Click => of::<actions::ClickArgs>(Acts, "Click", r#"{"target":"button \"Sign in\""}"#),
        ToolName::Type => of::<actions::Type>(Acts, "Type", r#"{"target":"label=Email","text":"casey@example.test"}"#),
        ToolName::Select => of::<actions::Select>(Acts, "Select", r#"{"target":"label=Country","values":["Norway"]}"#),
        ToolName::Check => of::<actions::Check>(Acts, "Check", r#"{"target":"e12","checked":true}"#),
        ToolName::PressKey => of::<actions::PressKey>(Acts, "Press a key", r#"{"key":"Escape"}"#),
        ToolName::Hover => of::<actions::Hover>(Acts, "Hover", r#"{"target":"text=Products"}"#),
        ToolName::Drag => of::<actions::Drag>(Acts, "Drag", r#"{"target":"e12","to":"e31"}"#),
        ToolName::Scroll => of::<actions::Scroll>(Moves, "Scroll", r#"{"direction":"down"}"#),
        ToolName::Upload => of::<actions::Upload>(Acts, "Upload", r#"{"target":"label=Resume","paths":["cv.pdf"]}"#),
        ToolName::Dialog => of::<actions::Dialog>(Acts, "Answer a dialog", r#"{"accept":true}"#),
        ToolName::Wait => of::<actions::Wait>(Looks, "Wait", r#"{"text":"Saved"}"#),
        ToolName::Steps => of::<steps::Steps>(
            Acts,
            "Run steps",
            r#"{"steps":[{"tool":"browser_click","args":{"target":"e12"}},{"tool":"browser_wait","args":{"text":"Done"}}]}"#,
        ),
        ToolName::Extract => of::<extract::Extract>(Moves, "Extract", r#"{"format":"csv","save_as":"orders.csv"}"#),
        ToolName::FormScan => of::<forms::FormScan>(Looks, "Scan a form", "{}"),
        ToolName::FormFill => of::<forms::FormFill>(
            Acts,
            "Fill a form",
            r#"{"values":{"Email":"casey@example.test"},"allow_submit":true}"#,
        ),
        ToolName::FormGateCheck => of::<forms::FormGateCheck>(Looks, "Check a form", "{}"),
        ToolName::Screenshot => of::<looks::Screenshot>(Looks, "Screenshot", r#"{"labels":true}"#),
        ToolName::Logs => of::<looks::Logs>(Looks, "Read logs", r#"{"kind":"network"}"#),
        ToolName::Mock => of::<developer::MockArgs>(Moves, "Mock", r#"{"url":"*/api/orders","status":500}"#),
        ToolName::Emulate => of::<developer::Emulate>(Moves, "Emulate", r#"{"device":"iphone","color_scheme":"dark"}"#),
        ToolName::PageTool => {
            of::<developer::PageToolArgs>(Acts, "Page tool", r#"{"name":"search","input":{"query":"tea"}}"#)
        }
        ToolName::Evaluate => of::<actions::Evaluate>(Acts, "Run JavaScript", r#"{"expression":"document.title"}"#),
        ToolName::Tabs => {
            of::<connections::Tabs>(Moves, "Manage tabs", r#"{"action":"new","url":"https://example.com"}"#)
        }
        ToolName::Handoff => of::<connections::Handoff>(Moves, "Hand over", r#"{"reason":"Please sign in"}"#),
        ToolName::WaitForUser => of::<connections::WaitForUser>(Looks, "Wait for the user", "{}"),
        ToolName::RequestPermission => of::<permission::RequestPermission>(
            Moves,
            "Ask for permission",
            r#"{"reason":"Clear out the spam","kinds":["delete"],"max":12}"#,
        ),
        ToolName::Flow => {
            of::<flows::FlowArgs>(Acts, "Flows", r#"{"action":"save","name":"add-customer","rows":"customers.xlsx"}"#)
        }
        ToolName::Connect => of::<connections::Connect>(Connects, "Connect", r#"{"via":"managed"}"#),
        ToolName::Disconnect => of::<connections::Disconnect>(Moves, "Disconnect", "{}"),
        ToolName::RuntimeStatus => of::<status::RuntimeStatus>(Reports, "Status", "{}"),
    };
    Declaration { name: tool.name(), ..unnamed }
}

/// Whether `name` is a tool that changes nothing.
pub fn only_looks(name: &str) -> bool {
    TOOLS.iter().any(|tool| tool.name == name && tool.nature.only_looks())
}

fn unknown<'a>(name: &str, known: impl Iterator<Item = &'a Declaration>) -> Error {
    let names: Vec<_> = known.map(|tool| tool.name).collect();
    invalid(format!("There is no tool {}. Use one of: {}.", brief(name), names.join(", ")))
}

fn named(name: &str) -> Result<&'static Declaration> {
    TOOLS.iter().find(|tool| tool.name == name).ok_or_else(|| unknown(name, TOOLS.iter()))
}

/// The `browser_` of a name may be left out.
fn loosely_named(name: &str) -> Result<&'static Declaration> {
    named(tool_named(name).unwrap_or(name))
}

pub fn parse(name: &str, args: Map<String, Value>) -> Result<ParsedCall> {
    let tool = named(name)?;
    let mut args = arguments::tidy(tool, args)?;
    args.sort_keys();
    let mut hasher = DefaultHasher::new();
    (name, args.iter().filter(|(name, _)| *name != "tab" && *name != "observation").collect::<Vec<_>>())
        .hash(&mut hasher);
    let mut common = |name| arguments::take_text(&mut args, name);
    let (tab, observation) = (common("tab")?, common("observation")?);
    let given_slot = if tool.takes_slot() { args.remove("slot") } else { None };
    let slot = given_slot.as_ref().and_then(|slot| u32::try_from(slot.as_u64()?).ok());
    if given_slot.is_some() && (slot.is_none() || tab.is_some()) {
        return Err(invalid("slot must be a slot's number, and cannot go with tab."));
    }
    let work = (tool.parse)(args.clone())?;
    Ok(ParsedCall {
        tab,
        slot,
        observation,
        print: hasher.finish(),
        written: ToolCall { tool: tool.name, args, repetition: None },
        work,
    })
}
