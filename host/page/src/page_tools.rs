//! The tools that the top document offers through WebMCP, as its engine reports them.

use pillion_model::{quote, shorten};
use serde_json::Value;

const MAX_TOOLS: usize = 100;
const MAX_ANSWERS: usize = 20;

#[derive(Debug, Clone)]
pub struct PageTool {
    pub name: String,
    pub description: String,
    /// The JSON Schema of its input.
    pub schema: Value,
    /// The page's own warning. Its hint that a tool only reads is not kept, since nothing may rest on that.
    pub is_consequential: bool,
}

#[derive(Debug)]
pub struct PageToolAnswer {
    /// The engine's id of the call.
    pub call: String,
    pub outcome: Result<String, String>,
}

#[derive(Debug, Default)]
pub struct PageTools {
    pub(crate) offered: Vec<PageTool>,
    /// The newest last.
    pub(crate) answers: Vec<PageToolAnswer>,
}

impl PageTool {
    /// With the description and the schema cut to `max_chars` each.
    pub(crate) fn line(&self, max_chars: usize) -> String {
        let mut line =
            format!("page-tool {} {}", quote(&shorten(&self.name, 200)), quote(&shorten(&self.description, max_chars)));
        if self.schema["properties"].as_object().is_some_and(|properties| !properties.is_empty()) {
            line += &format!(" input={}", pillion_model::legible(&shorten(&self.schema.to_string(), max_chars)));
        }
        if self.is_consequential { line + " consequential" } else { line }
    }
}

impl PageTools {
    pub fn add(&mut self, tool: PageTool) {
        self.remove(&tool.name);
        if self.offered.len() < MAX_TOOLS {
            self.offered.push(tool);
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.offered.retain(|tool| tool.name != name);
    }

    pub fn clear(&mut self) {
        self.offered.clear();
    }

    pub fn answered(&mut self, answer: PageToolAnswer) {
        self.answers.drain(..self.answers.len().saturating_sub(MAX_ANSWERS - 1));
        self.answers.push(answer);
    }
}
