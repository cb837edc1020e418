//! Keys at the caret, sent once and not read back: for a terminal, a canvas, or a text that must keep what it has.

use pillion_model::{Chord, Code, ControlContext, Result, Risk, Target, on_one_line};

use crate::actions::keyboard::{risk_of_shortcut, typing as events_of_character};
use crate::actions::text_field::{Inspected, TextKind};
use crate::{InputEvent, Line, Permit, Turn, Typing, collector};

/// Each is a key of its own.
pub const MAX_RAW_CHARS: usize = 10_000;
/// So many go at once, so that a long text can be stopped between them.
const KEYS_AT_ONCE: usize = 100;

/// With `has_commands`, a line break is Enter and a tab is Tab. Else they go in as text.
fn events_of(character: char, has_commands: bool) -> Result<Vec<InputEvent>> {
    let key = match character {
        '\n' if has_commands => Chord::parse("Enter")?.key,
        '\t' if has_commands => Chord::parse("Tab")?.key,
        _ => return Ok(events_of_character(character).0),
    };
    Ok(vec![InputEvent::KeyDown(key.clone()), InputEvent::KeyUp(key)])
}

/// Without `raw`, a line break never presses Enter.
fn check_one_line(line: &Line, typing: &Typing) -> Result<()> {
    if typing.raw || !typing.text.contains(['\r', '\n']) && typing.text.chars().count() <= MAX_RAW_CHARS {
        return Ok(());
    }
    Err(Code::InvalidArgument
        .because(format!("{} takes only keys, so a line break would be Enter. Nothing was typed.", line.label()))
        .hint(format!("Give raw, with {MAX_RAW_CHARS} characters at most, or type one line a call.")))
}

impl Turn<'_> {
    /// With `typing.submit`, returns the field for the caller to press Enter in, unless that key has been among the others.
    pub(super) async fn type_raw(&mut self, line: &Line, field: &Inspected, typing: &Typing) -> Result<Option<Target>> {
        check_one_line(line, typing)?;
        let has_commands = matches!(field.kind, TextKind::Code | TextKind::Surface);
        let mut text = typing.text.replace("\r\n", "\n").replace('\r', "\n");
        if has_commands && typing.submit && !text.ends_with('\n') {
            text.push('\n');
        } else if !has_commands && !matches!(field.kind, TextKind::Lines | TextKind::Editor) {
            text = on_one_line(&text);
        }
        let risk = |control: &ControlContext| {
            let enter = if has_commands && text.contains('\n') { control.risk_of_enter(true) } else { Risk::Routine };
            if field.kind != TextKind::Surface || control.role == "canvas" {
                return enter;
            }
            // A box with no role may be a button, which Space or Enter would press, or a list that has shortcuts.
            let press = if text.contains([' ', '\n']) { control.risk() } else { Risk::Routine };
            text.chars().map(|key| risk_of_shortcut(&key.to_string(), control)).fold(enter.max(press), Risk::max)
        };
        let (reached, permit) = self.reach_to_type(line, &text, field.secret, risk).await?;
        self.page.engine.announce(&format!("Typing into {}", line.label()));
        self.glide(reached.point);
        self.send_keys(&permit, &reached.line, &text, typing, has_commands).await?;
        if typing.submit && !has_commands { self.field_now(&reached.line).await } else { Ok(None) }
    }

    /// For a hidden input that has turned out to be no editor's.
    pub(super) async fn type_unread(
        &mut self,
        permit: &Permit,
        line: &Line,
        typing: &Typing,
    ) -> Result<Option<Target>> {
        check_one_line(line, typing)?;
        self.send_keys(permit, line, &typing.text, typing, false).await?;
        if typing.submit { self.field_now(line).await } else { Ok(None) }
    }

    async fn send_keys(
        &mut self,
        permit: &Permit,
        line: &Line,
        text: &str,
        typing: &Typing,
        has_commands: bool,
    ) -> Result<()> {
        if text.is_empty() {
            return Err(Code::InvalidArgument
                .because(format!("{} cannot be emptied by typing nothing.", line.label()))
                .hint("Use browser_press_key."));
        }
        self.focus(line, "caret").await?;
        let events: Vec<_> = text.chars().map(|c| events_of(c, has_commands)).collect::<Result<_>>()?;
        // After an inserted line break, the caret may have to be moved before more text comes.
        let runs = events.split_inclusive(|events| matches!(&events[..], [InputEvent::Text(text)] if text == "\n"));
        for part in runs.flat_map(|run| run.chunks(if typing.delay.is_some() { 1 } else { KEYS_AT_ONCE })) {
            self.tell(&line.frame, collector::expect_key()).await?;
            self.send(permit, &part.concat(), &[]).await?;
            self.tell(&line.frame, collector::keep_caret_after_break()).await?;
            if let Some(delay) = typing.delay {
                self.pause(delay).await?;
            }
        }
        self.settle_keys(line).await?;
        let sentence = format!("Sent the keys once to {}, at its caret. They cannot be read back.", line.label());
        if typing.raw {
            self.done(sentence)
        } else {
            self.doubt(sentence)
        }
        Ok(())
    }
}
