//! Running the agent's own script in a page.

use pillion_model::text::brief;
use pillion_model::{Code, Result};
use serde::Deserialize;

use crate::page::Frame;
use crate::scripts::EVALUATE;
use crate::turn::Turn;

/// The most that an argument or a result may have, as JSON.
pub const MAX_VALUE_BYTES: usize = 1024 * 1024;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Evaluated {
    Value(String),
    Invalid(String),
    Threw(String),
    Unwritable(String),
}

impl Turn<'_> {
    /// `arg` is JSON text.
    pub async fn evaluate(&mut self, source: &str, arg: &str) -> Result<()> {
        self.page.engine.announce("Running a script");
        self.begin(&Frame::top()).await?;
        self.sending("The script");
        let call = format!("{EVALUATE}(...{})", serde_json::json!([source, arg, MAX_VALUE_BYTES]));
        let Some(answer) = self.slowly(self.page.engine.evaluate(&call)).await? else {
            self.done("Ran the script. The page went away before it gave a result.".into());
            return self.settle().await;
        };
        let quoted = |text: &str| brief(&self.call.mask.apply(text));
        let error = match serde_json::from_str(&answer) {
            Ok(Evaluated::Value(json)) if json.len() <= MAX_VALUE_BYTES => {
                self.show(&json);
                self.done("Ran the script. Its result is the first line.".into());
                return self.settle().await;
            }
            Ok(Evaluated::Value(_)) => {
                Code::TooLarge.because("The script ran, but its result is over 1 MB. Return less.")
            }
            Ok(Evaluated::Invalid(why)) => Code::InvalidArgument
                .because(format!("The script is not valid JavaScript: {}. Nothing ran.", quoted(&why))),
            Ok(Evaluated::Threw(why)) => Code::InvalidArgument
                .because(format!("The script threw {}. What it did before that stands. Correct it.", quoted(&why))),
            Ok(Evaluated::Unwritable(why)) => Code::InvalidArgument
                .because(format!("The script ran, but its result is not JSON: {}. Return plain data.", quoted(&why))),
            Err(_) => Code::Unsupported.because("The script ran, but this page garbles its result. Read the page."),
        };
        Err(self.outcome(error))
    }
}
