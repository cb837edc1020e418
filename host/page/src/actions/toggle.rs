//! Setting a checkbox, a radio button or a switch, and verifying its state.

use pillion_model::{Code, Node, Result, Target};
use serde::Deserialize;

use crate::actions::reach::Approach;
use crate::{Turn, collector};

#[derive(Deserialize)]
pub(crate) struct Toggle {
    node: Node,
    state: String,
}

impl Turn<'_> {
    pub async fn check(&mut self, target: &Target, checked: bool) -> Result<()> {
        let named = self.resolve(target).await?;
        let Some(Toggle { node, state }) =
            self.ask_about(&named.frame, collector::inspect_toggle(named.handle())).await?
        else {
            let label = named.label();
            return Err(Code::NotActionable
                .because(format!("{label} has no checked state to verify."))
                .hint("Use browser_click."));
        };
        let line = self.line(node, &named.frame);
        let (label, wanted, word) = (line.label(), checked.to_string(), if checked { "checked" } else { "unchecked" });
        if state == wanted {
            self.done(format!("{label} was {word} already."));
            return Ok(());
        }
        if !checked && line.node.role.ends_with("radio") {
            return Err(Code::NotActionable
                .because(format!("{label} cannot be unchecked."))
                .hint("Check another of its group."));
        }
        let toggle = self.pin(&line)?;
        // From the mixed state, one click may give either of the others.
        for _ in 0..if state == "mixed" { 2 } else { 1 } {
            let pressed = self.click_and_settle(&toggle, Approach::PRESS).await?;
            let sentence = match self.ask_about(&pressed.frame, collector::read_toggle(pressed.handle())).await? {
                Some(now) if now == wanted => format!("{label} is now {word}."),
                Some(_) => continue,
                None => format!("Clicked {label}, which then left the page, so its state could not be read back."),
            };
            self.done(sentence);
            return Ok(());
        }
        let error = Code::NotCommitted.because(format!("{label} was clicked, but the page did not leave it {word}."));
        Err(self.outcome(error.retry_hint("Read the page for why.")))
    }
}
