//! Which tools an agent is offered, and whether by their names or through the compact two.

use pillion_config::{Settings, Surface, ToolName};
use pillion_model::{Code, Error, Result};
use serde_json::{Map, Value};

use super::{Declaration, ParsedCall, TOOLS, Work};

/// What one client is offered. The command line chooses the surface, but cannot add to a list in the settings.
pub struct Offer<'a> {
    pub settings: &'a Settings,
    pub flag: Option<&'a Surface>,
}

impl Offer<'_> {
    pub fn is_compact(&self) -> bool {
        self.flag.unwrap_or(&self.settings.tools).is_compact
    }

    fn allows(&self, name: &str) -> bool {
        self.settings.tools.allows(name) && self.flag.is_none_or(|flag| flag.allows(name))
    }

    pub fn tools(&self) -> impl Iterator<Item = &'static Declaration> {
        let is_on = |name| self.settings.allow_evaluate || name != ToolName::Evaluate.name();
        TOOLS.iter().filter(move |tool| self.allows(tool.name) && is_on(tool.name))
    }

    pub(super) fn refusal(&self, name: &str) -> Error {
        let names: Vec<_> = self.tools().map(|tool| tool.name).collect();
        Code::Disabled
            .because(format!("The user has not offered {name}. Nothing was done. Use only: {}.", names.join(", ")))
    }

    pub(super) fn unknown(&self, name: &str) -> Error {
        super::unknown(name, self.tools())
    }

    /// For the user, if a list names a tool that a setting keeps off.
    pub fn warning(&self) -> Option<&'static str> {
        let is_named = self.flag.unwrap_or(&self.settings.tools).only.contains(&ToolName::Evaluate.name());
        (is_named && !self.settings.allow_evaluate)
            .then_some("browser_evaluate is not offered until you run `pillion config set allow_evaluate true`.")
    }

    /// Parses a call, and refuses it if it, or any of its steps, is of a tool that is not offered.
    pub fn admit(&self, name: &str, args: Map<String, Value>) -> Result<ParsedCall> {
        super::named(name).map_err(|_| self.unknown(name))?;
        let command = super::parse(name, args)?;
        let steps = if let Work::Steps(_, steps) = &command.work { &steps[..] } else { &[] };
        let barred = steps.iter().chain([&command.written]).map(|call| call.tool).find(|tool| !self.allows(tool));
        barred.map_or(Ok(command), |tool| Err(self.refusal(tool)))
    }
}
