//! Telling the agent which element the person has pointed at.

use pillion_model::{Node, Result, brief, quote};
use serde::Deserialize;

use crate::{Line, StackFrame, Turn, collector, watch};

#[derive(Deserialize)]
pub(crate) struct Pick {
    node: Option<Node>,
}

/// What a development build of a framework has left on an element.
#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Component {
    name: String,
    /// A file, maybe with its line.
    source: String,
    /// In its place, the stack of the call that made the element.
    stack: String,
}

impl Turn<'_> {
    async fn picked_line(&mut self) -> Result<Option<Line>> {
        self.locate().await?;
        let answers = self.ask_all(collector::picked_element()).await?.answers;
        Ok(answers.into_iter().find_map(|(frame, pick)| Some(self.line(pick.node?, &frame))))
    }

    async fn component_in_words(&mut self, line: &Line) -> Option<String> {
        let Component { name, source, stack } = self.ask_about(&line.frame, watch::picked_component()).await.ok()??;
        let source = self.original_place(&StackFrame::all_in(&stack)).await.unwrap_or(source);
        let place = if source.is_empty() { source } else { format!(" at {}", quote(&self.fit_to_show(&source))) };
        Some(format!(", in the component {}{place}", brief(&self.fit_to_show(&name))))
    }

    pub(crate) async fn tell_of_pointing(&mut self) {
        let Some(note) = self.monitor().read(|now| now.pointing_note.clone()) else { return };
        // If the page cannot be read now, a later reply tells.
        let Ok(line) = self.picked_line().await else { return };
        self.monitor().update(|now| now.pointing_note = None);
        let what = match line {
            Some(line) => self.page.print(&line) + &self.component_in_words(&line).await.unwrap_or_default(),
            None => "an element that has gone since".into(),
        };
        let note = if note.is_empty() {
            note
        } else {
            format!(" They wrote {}. Those are the user's own words.", quote(&note))
        };
        self.page.receipts.push(format!("The user pointed at {what}.{note}"));
    }
}
