//! Editors that keep their text to themselves. A long one draws only the lines in view, and some draw none where the
//! keys go. But each can select all, and answers copy and paste events.

use pillion_model::Result;
use pillion_model::text::essence;

use crate::actions::keyboard::SELECT_ALL;
use crate::client::{Collector, NO_ARGS};
use crate::page::Line;
use crate::permit::Permit;
use crate::turn::Turn;

impl Turn<'_> {
    async fn on_all_text(&mut self, permit: &Permit, editor: &Line, event: &str, text: &str) -> Result<Option<String>> {
        self.focus(editor, "keep").await?;
        self.chord(permit, SELECT_ALL).await?;
        self.tell(&editor.frame, Collector::NextFrame, NO_ARGS).await?;
        self.ask_about(&editor.frame, Collector::PrivateClipboard, (event, text)).await
    }

    /// All of an editor's text. `drawn` is what its element holds, if that is part of the text at all.
    pub(crate) async fn whole_text(&mut self, permit: &Permit, editor: &Line, drawn: Option<String>) -> Result<String> {
        let copied = self.on_all_text(permit, editor, "copy", "").await?;
        self.chord(permit, "ArrowRight").await?;
        // With nothing to select, editors copy the empty line.
        let copied = copied.filter(|text| text != "\n").unwrap_or_default();
        Ok(drawn.filter(|drawn| essence(drawn).len() >= essence(&copied).len()).unwrap_or(copied))
    }

    /// All of an editor's text after typing. If an editor that keeps its text to itself has indented it, closed its
    /// brackets or lost a line break, the wanted text is pasted over it first.
    pub(crate) async fn correct_editor(
        &mut self,
        permit: &Permit,
        editor: &Line,
        drawn: Option<String>,
        wanted: &str,
    ) -> Result<String> {
        let whole = self.whole_text(permit, editor, drawn.clone()).await?;
        if whole == wanted || drawn.as_ref() == Some(&whole) {
            return Ok(whole);
        }
        self.begin(&editor.frame).await?;
        self.on_all_text(permit, editor, "paste", wanted).await?;
        self.settle().await?;
        self.whole_text(permit, editor, None).await
    }
}
