//! `browser_evaluate`, which exists only where the user has allowed it.

use pillion_model::{Code, Error, Result};
use pillion_page::MAX_VALUE_BYTES;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::action::Action;
use super::arguments::{at_most, invalid};
use super::{Nature, Tool, Work};

const MAX_EXPRESSION_CHARS: usize = 100_000;

/// Run JavaScript in the page, and get its result as JSON. Prefer the other tools, whose input is real and verified.
#[derive(Deserialize, JsonSchema)]
pub struct Evaluate {
    /// An expression, statements, or a function to call with arg. A promise is awaited
    expression: String,
    /// Any JSON, which the expression sees as arg
    #[schemars(with = "Option<Map<String, Value>>")]
    arg: Option<Value>,
}

pub fn switched_off() -> Error {
    Code::Disabled.because("browser_evaluate is off.").hint(
        "Use the other tools, or ask the user to run `pillion config set allow_evaluate true` and \
                         restart this server.",
    )
}

impl Tool for Evaluate {
    const NAME: &str = "browser_evaluate";
    const TITLE: &str = "Run JavaScript";
    const EXAMPLE: &str = r#"{"expression":"document.title"}"#;
    const NATURE: Nature = Nature::Acts;

    fn into_work(self) -> Result<Work> {
        if self.expression.trim().is_empty() {
            return Err(invalid("expression is empty.").hint("Give the JavaScript to run."));
        }
        let arg = self.arg.unwrap_or_default().to_string();
        if arg.len() > MAX_VALUE_BYTES {
            return Err(Code::TooLarge.because("arg may have 1 MB as JSON.").hint("Pass less."));
        }
        Ok(Work::Act(Action::Evaluate(at_most("expression", self.expression, MAX_EXPRESSION_CHARS)?, arg)))
    }
}
