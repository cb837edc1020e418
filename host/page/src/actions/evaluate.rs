//! Running the agent's own script in a page.

use pillion_model::{Code, Result, Risk, brief};
use serde::Deserialize;

use crate::scripts::{EVALUATE, PEEK};
use crate::{Frame, PlannedAction, Turn, collector, showing};

/// The most that an argument or a result may have, as JSON.
pub const MAX_VALUE_BYTES: usize = 1024 * 1024;

const RAN: &str = "Ran the script. Its result is the first line.";

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Evaluated {
    Value(String),
    Invalid(String),
    Threw(String),
    Unwritable(String),
}

impl Turn<'_> {
    /// The result of a script that the browser can prove to change nothing. No mode asks about such a one.
    async fn peek(&self, source: &str, arg: &str) -> Result<Option<String>> {
        let (expression, arg) = (source.trim_end().trim_end_matches(';'), serde_json::json!(arg));
        // Statements that reach their end give the value of the last, which only `eval` knows.
        let ways = [format!("return ({expression}\n)"), format!("{source}\n;throw 0")];
        for body in ways.iter().take(if source.contains("return") { 2 } else { 1 }) {
            let call = format!("{PEEK}((arg) => {{ {body}\n}}, {arg})");
            if let Some(json) = self.slowly(self.page.engine.peek(&call)).await? {
                return Ok(Some(json).filter(|json| json.len() <= MAX_VALUE_BYTES));
            }
        }
        Ok(None)
    }

    /// `arg` is JSON text.
    pub async fn evaluate(&mut self, source: &str, arg: &str) -> Result<()> {
        let url = self.locate().await?.url;
        // A blank pop-up can read the page that made it.
        let summary =
            if url.starts_with("http") { None } else { self.ask(&Frame::top(), collector::summary()).await? };
        let maker = summary.map_or_else(|| url.clone(), |summary| summary.maker);
        self.call.policy.admit_script(&maker, false)?;
        self.page.engine.announce("Running a script");
        let mut details = vec![showing("Script", source)];
        if arg != "null" {
            details.push(showing("Argument", arg));
        }
        let act = "Run a script that may change the page".into();
        let mut planned = PlannedAction::new(Risk::Script, act, &url, details, (source, arg));
        if let Some(json) = self.peek(source, arg).await? {
            (planned.risk, planned.act) = (Risk::None, "Run a script that only reads".into());
            self.call.policy.pass(&planned);
            self.show(&json);
            self.say(RAN);
            return Ok(());
        }
        let permit = self.permit_as_it_is(planned, "The script").await?;
        self.call.policy.admit_script(&maker, true)?;
        self.begin(&Frame::top()).await?;
        self.sending(&permit);
        let call = format!("{EVALUATE}(...{})", serde_json::json!([source, arg, MAX_VALUE_BYTES]));
        let Some(answer) = self.slowly(self.page.engine.evaluate(&call)).await? else {
            self.done("Ran the script. The page went away before it gave a result.".into());
            return self.settle().await;
        };
        let quoted = |text: &str| brief(&pillion_model::hide_in_log(&self.call.mask.apply(text)));
        let error = match serde_json::from_str(&answer) {
            Ok(Evaluated::Value(json)) if json.len() <= MAX_VALUE_BYTES => {
                self.show(&json);
                self.done(RAN.into());
                return self.settle().await;
            }
            Ok(Evaluated::Value(_)) => {
                Code::TooLarge.because("The script ran, but its result is over 1 MB.").hint("Return less.")
            }
            Ok(Evaluated::Invalid(why)) => Code::InvalidArgument
                .because(format!("The script is not valid JavaScript: {}. Nothing ran.", quoted(&why))),
            Ok(Evaluated::Threw(why)) => Code::InvalidArgument
                .because(format!("The script threw {}. What it did before that stands.", quoted(&why)))
                .hint("Correct it."),
            Ok(Evaluated::Unwritable(why)) => Code::InvalidArgument
                .because(format!("The script ran, but its result is not JSON: {}.", quoted(&why)))
                .hint("Return plain data."),
            Err(_) => Code::Unsupported
                .because("The script ran, but this page garbles its result.")
                .retry_hint("Read the page."),
        };
        Err(self.outcome(error))
    }
}
