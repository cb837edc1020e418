//! Typing into rich and code editors.
//!
//! Some keep their text to themselves: a long one draws only the lines in view, and some draw none where the keys go. But
//! each can select all, and answers copy and paste events. A paste is also how an editor takes several lines as they are.

use std::time::Duration;

use pillion_model::{Code, Result, Risk, essence};
use serde::Deserialize;

use crate::actions::keyboard::SELECT_ALL;
use crate::actions::read_back::read_back;
use crate::actions::text_field::TextKind;
use crate::actions::typing::{Entry, Pace};
use crate::{Line, Permit, Turn, collector};

/// An editor may learn of a move of its caret only after a timer, and until then edits at the old place.
const CARET_PATIENCE: Duration = Duration::from_millis(400);

/// How an editor's caret stands, if that is not at its end.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Caret {
    Selection,
    BeforeText,
}

impl Turn<'_> {
    /// Whether a hidden input is an editor's. A terminal has one too, and there Control+A would be a command.
    pub(super) async fn answers_copy(&mut self, input: &Line) -> Result<bool> {
        self.focus(input, "keep").await?;
        Ok(self.ask_about(&input.frame, collector::private_clipboard("copy", "")).await?.is_some())
    }

    async fn select_all(&mut self, permit: &Permit, editor: &Line) -> Result<()> {
        self.chord(permit, SELECT_ALL).await?;
        self.await_caret(editor).await
    }

    /// Timers are known only while an action is watched, which its read-back is not.
    async fn await_caret(&self, editor: &Line) -> Result<()> {
        match self.mark {
            Some(_) => self.await_effects(CARET_PATIENCE).await,
            None => self.tell(&editor.frame, collector::next_frame()).await,
        }
    }

    /// All of an editor's text. `drawn` is what its element holds, if that is part of the text at all.
    pub(super) async fn whole_text(&mut self, permit: &Permit, editor: &Line, drawn: Option<String>) -> Result<String> {
        self.focus(editor, "keep").await?;
        self.select_all(permit, editor).await?;
        let copied = self.ask_about(&editor.frame, collector::private_clipboard("copy", "")).await?;
        self.chord(permit, "ArrowRight").await?;
        // With nothing to select, editors copy the empty line.
        let copied = copied.filter(|text| text != "\n").unwrap_or_default();
        Ok(drawn.filter(|drawn| essence(drawn).len() >= essence(&copied).len()).unwrap_or(copied))
    }

    /// Puts text into an editor, settles, and returns what the editor then holds.
    pub(super) async fn fill_editor(
        &mut self,
        permit: &Permit,
        editor: &Line,
        entry: Entry<'_>,
    ) -> Result<Option<String>> {
        let Entry { field, text, append, pace } = entry;
        let wanted = if append { format!("{}{text}", field.value) } else { text.into() };
        self.place_caret(permit, editor, entry).await?;
        if pace == Pace::Burst && !text.is_empty() && (field.kind == TextKind::Code || text.contains('\n')) {
            if self.paste(permit, editor, text).await? {
                let has_had_effect = self.has_had_effect(editor).await?;
                let now = self.read_editor(permit, editor, field.kind, &wanted).await?;
                // A page may cancel a paste only to forbid it.
                if has_had_effect || now.as_ref().is_none_or(|now| *now != field.value || *now == wanted) {
                    return Ok(now);
                }
                self.begin(&editor.frame).await?;
                self.place_caret(permit, editor, entry).await?;
            } else {
                // The caret is still in place, and a second Select All may take the other blocks too.
                self.begin(&editor.frame).await?;
                self.focus(editor, "caret").await?;
            }
        }
        match text.split_once('\n') {
            _ if text.is_empty() => {
                self.chord(permit, if field.value.is_empty() { "Shift" } else { "Backspace" }).await?
            }
            Some((first, rest)) if field.has_blocks && field.kind == TextKind::Editor && pace == Pace::Burst => {
                self.type_paragraphs(permit, editor, field.is_block, (first, rest)).await?;
            }
            _ => self.key_in(editor, permit, text, if pace == Pace::Burst { Pace::Whole } else { pace }).await?,
        }
        self.settle_keys(editor).await?;
        self.read_editor(permit, editor, field.kind, &wanted).await
    }

    /// Offers a text by a paste event, and settles. Returns whether the editor has claimed that, or has taken the text.
    async fn paste(&mut self, permit: &Permit, editor: &Line, text: &str) -> Result<bool> {
        self.begin(&editor.frame).await?;
        self.sending(permit);
        let before = self.read_field(editor).await?;
        let is_claimed = self.ask_about(&editor.frame, collector::private_clipboard("paste", text)).await?.is_some();
        self.settle().await?;
        // Some let the event pass, and take its text after a timer. Others only clear the way for the browser's paste.
        Ok(is_claimed || {
            let now = self.read_field(editor).await?;
            now != before && now.is_none_or(|now| !now.trim().is_empty())
        })
    }

    /// Selects all, or goes to the end. In an empty block, Select All would take all the other blocks.
    async fn place_caret(&mut self, permit: &Permit, editor: &Line, entry: Entry<'_>) -> Result<()> {
        self.focus(editor, "caret").await?;
        self.await_caret(editor).await?;
        if entry.field.kind == TextKind::Code || self.read_field(editor).await?.is_some_and(|now| !now.is_empty()) {
            self.select_all(permit, editor).await?;
            if entry.append {
                self.collapse_to_end(permit, editor).await?;
            }
        }
        Ok(())
    }

    /// An editor that has not yet learnt of Select All moves its old caret instead, or leaves all selected, to be typed over.
    async fn collapse_to_end(&mut self, permit: &Permit, editor: &Line) -> Result<()> {
        for is_first in [true, false] {
            if !is_first {
                self.select_all(permit, editor).await?;
                self.pause(CARET_PATIENCE).await?;
            }
            self.chord(permit, "ArrowRight").await?;
            self.await_caret(editor).await?;
            match self.ask_about(&editor.frame, collector::caret_in(editor.id())).await? {
                Some(Caret::Selection) if !is_first => {
                    let why = format!("{} keeps its text selected, so nothing was typed over it.", editor.label());
                    return Err(
                        self.outcome(Code::NotActionable.because(why).hint("Give its whole text, without append."))
                    );
                }
                Some(Caret::Selection | Caret::BeforeText) => {}
                None => break,
            }
        }
        Ok(())
    }

    async fn read_editor(
        &mut self,
        permit: &Permit,
        editor: &Line,
        kind: TextKind,
        wanted: &str,
    ) -> Result<Option<String>> {
        let drawn = self.read_field(editor).await?;
        if kind == TextKind::Code {
            return if drawn.is_some() { self.whole_text(permit, editor, None).await.map(Some) } else { Ok(None) };
        }
        let is_right = |now: &String| !read_back(wanted, "", now).is_doubtful();
        if drawn.as_ref().is_some_and(is_right) {
            return Ok(drawn);
        }
        match self.ask_about(&editor.frame, collector::read_blocks(editor.id())).await? {
            Some(only) if drawn.as_ref() == Some(&only) && !only.is_empty() => {
                self.whole_text(permit, editor, drawn).await.map(Some)
            }
            blocks => Ok(blocks.or(drawn)),
        }
    }

    /// A line break goes in as text. Only if that changes nothing at all is Enter pressed for each, with Shift unless
    /// the editor is a block with no Send button near.
    async fn type_paragraphs(
        &mut self,
        permit: &Permit,
        editor: &Line,
        is_block: bool,
        (first, rest): (&str, &str),
    ) -> Result<()> {
        let mut states = Vec::new();
        for text in [first, "\n"] {
            self.key_in(editor, permit, text, Pace::Whole).await?;
            self.tell(&editor.frame, collector::keep_caret_after_break()).await?;
            self.tell(&editor.frame, collector::next_frame()).await?;
            states.push(self.ask_about(&editor.frame, collector::place_of_content(editor.id())).await?);
        }
        if states[0] != states[1] {
            return self.key_in(editor, permit, rest, Pace::Whole).await;
        }
        let (mut block, mut previous) = (editor.clone(), first);
        for paragraph in rest.split('\n').filter(|paragraph| !paragraph.is_empty()) {
            let aim = self.ask(&block.frame, collector::check_any_key("Enter", false)).await?;
            let may_send = !is_block || aim.is_none_or(|aim| aim.control.risk_of_enter(true) > Risk::Submit);
            let before = (block.id(), self.ask_about(&block.frame, collector::place_of_content(block.id())).await?);
            self.chord(permit, if may_send { "Shift+Enter" } else { "Enter" }).await?;
            self.round().await?;
            let all = self.ask_about(&editor.frame, collector::read_blocks(editor.id())).await?.unwrap_or_default();
            let next = if essence(&all).contains(&essence(previous)) { self.focused_block().await? } else { None };
            previous = paragraph;
            block = next.ok_or_else(|| {
                Code::NotCommitted
                    .because(format!("Enter in {} began no new paragraph, so the rest was not typed.", editor.label()))
                    .retry_hint("Read the page.")
            })?;
            self.focus(&block, "caret").await?;
            // If that has made no break either, a space at least keeps the words apart.
            let now = (block.id(), self.ask_about(&block.frame, collector::place_of_content(block.id())).await?);
            let gap = if now == before { " " } else { "" };
            self.key_in(&block, permit, &format!("{gap}{paragraph}"), Pace::Whole).await?;
        }
        Ok(())
    }

    async fn focused_block(&mut self) -> Result<Option<Line>> {
        let (frame, Some(focused)) = self.focused().await? else { return Ok(None) };
        let field = self.ask_about(&frame, collector::inspect_field(focused.handle(), false)).await?;
        Ok(field.filter(|field| matches!(field.kind, TextKind::Editor | TextKind::Code)).map(|_| focused))
    }
}
