//! What a turn can tell a caller that has no model to read its sentences: a flow's recorder, or a batch.

use pillion_model::{Outcome, PageAfter, Result, Risk, Target, legible};

use crate::read::resolve::went_away;
use crate::{Frame, Receipt, RememberedElement, Turn, collector};

/// How an action went.
#[derive(Debug, Clone, Default)]
pub struct Trace {
    /// The gravest of its planned actions, whether or not that was permitted.
    pub risk: Option<Risk>,
    /// Whether any input may have reached the page.
    pub permitted: bool,
    /// What was typed into fields for secrets.
    pub passwords: Vec<String>,
    /// Whether a form's own way to submit was pressed.
    pub submitted: bool,
    /// Whether the page's own validation kept a form from being sent.
    pub form_refused: bool,
    /// What has come of its writes, and of late ones of earlier actions.
    pub receipts: Vec<Receipt>,
    /// The first thing that did not go as asked, though it was no error.
    pub doubt: Option<String>,
    /// The page after its writes.
    pub page_after: Option<PageAfter>,
    /// The button that filling a form has pressed.
    pub pressed: Option<RememberedElement>,
}

impl Trace {
    /// Whether the site has turned down what the action wrote.
    pub fn was_rejected(&self) -> bool {
        self.receipts.last().is_some_and(|it| it.is_of_last_action && it.reason.outcome() == Outcome::Rejected)
    }
}

impl Turn<'_> {
    pub fn take_trace(&mut self) -> Trace {
        self.awaited_elements.clear();
        std::mem::take(&mut self.trace)
    }

    /// For an action that goes on from an earlier call.
    pub fn trace_mut(&mut self) -> &mut Trace {
        &mut self.trace
    }

    /// What extractions and scripts have given.
    pub fn take_output(&mut self) -> String {
        std::mem::take(&mut self.output).join("\n")
    }

    /// Says something that should make the caller look closer.
    pub(crate) fn suspect(&mut self, sentence: String) {
        self.trace.doubt.get_or_insert_with(|| sentence.clone());
        self.say(sentence);
    }

    /// As [`Self::done`], where the work may not be what was asked for.
    pub(crate) fn doubt(&mut self, sentence: String) {
        self.trace.doubt.get_or_insert_with(|| sentence.clone());
        self.done(sentence);
    }

    /// The role and name that the element of a ref had when the agent saw it.
    pub fn label_of(&self, number: u32) -> Option<String> {
        self.page.refs.get(number).map(|(line, _)| line.label())
    }

    /// A field's value, or any other element's text.
    pub async fn text_of(&mut self, target: &Target) -> Result<String> {
        let line = self.resolve(target).await?;
        let text: String =
            self.ask_about(&line.frame, collector::shown_text(line.handle())).await?.ok_or_else(|| went_away(&line))?;
        Ok(legible(&self.call.mask.apply(&text)))
    }

    pub async fn shows_bot_check(&self) -> Result<bool> {
        Ok(self.ask_about(&Frame::top(), collector::shows_bot_check()).await? == Some(true))
    }
}
