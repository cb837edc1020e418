//! Typing into a field, and reading back what the page made of it.

use std::time::Duration;

use pillion_form::Date;
use pillion_model::{Code, Result, Risk, Target, brief, on_one_line};

use crate::actions::keyboard::{key_for, text_then_keys, text_then_last_key, typing};
use crate::actions::pointer::Arrival;
use crate::actions::read_back::{ReadBack, holds_every_letter, is_passed_on, may_be_tags, may_be_used, read_back};
use crate::actions::text_field::{Inspected, TextKind};
use crate::permit::holds_secret;
use crate::{InputEvent, Line, Permit, Turn, collector};

/// Longer texts go in at once, with only their last character as a key.
const MAX_KEYED_CHARS: usize = 80;
/// So few keys take less time than it takes to ask whether the page listens for them.
const FEW_KEYS: usize = 4;

/// Whether a burst types all of a text as keys.
fn is_keyed(text: &str) -> bool {
    text.len() <= MAX_KEYED_CHARS && text.chars().all(|c| key_for(c).is_some())
}

#[derive(Debug, Clone, Default)]
pub struct Typing {
    pub text: String,
    pub append: bool,
    pub delay: Option<Duration>,
    pub submit: bool,
    /// Keys at the caret, with no read-back.
    pub raw: bool,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    /// With no keys at all: an editor would close brackets and complete words at each.
    Whole,
    /// Inserted, but for the last character.
    LastKey,
    /// All keys at once.
    Burst,
    /// A frame after each key, for masks that rework the field from a timer.
    Frames,
    Delay(Duration),
    /// As one composition of an input method.
    Composed,
}

/// One try at putting a text into a field.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub field: &'a Inspected,
    pub text: &'a str,
    pub append: bool,
    pub pace: Pace,
}

impl Turn<'_> {
    /// With `typing.submit`, returns the field for the caller to press Enter in, unless it has left the page.
    pub async fn type_text(&mut self, target: &Target, typing: &Typing) -> Result<Option<Target>> {
        let (line, field) = self.text_field(target, typing.raw).await?;
        let outcome = self.type_into(line.clone(), field, typing).await;
        // The page may have put another box in this one's place as it got the focus. No key has been sent then.
        if outcome.as_ref().is_err_and(|error| error.code == Code::NotActionable)
            && let Some(node) = self.ask_about(&line.frame, collector::box_in_vacated_place(line.id())).await?
        {
            let other = self.pin(&self.line(node, &line.frame))?;
            let (line, field) = self.text_field(&other, typing.raw).await?;
            return Box::pin(self.type_into(line, field, typing)).await;
        }
        outcome
    }

    async fn type_into(&mut self, line: Line, mut field: Inspected, typing: &Typing) -> Result<Option<Target>> {
        if field.entrusted && (typing.append || typing.raw) {
            return Err(holds_secret());
        }
        if field.secret {
            self.trace.passwords.push(typing.text.clone());
            self.monitor().update(|now| now.record.note_password(&typing.text));
        }
        if typing.raw || field.kind == TextKind::Surface {
            return self.type_raw(&line, &field, typing).await;
        }
        let typing = &field.with_own_date_format(typing);
        let (reached, permit) = self.reach_to_type(&line, &typing.text, field.secret, |_| Risk::Routine).await?;
        let (line, permit) = (reached.line, &permit);
        self.page.engine.announce(&format!("Typing into {}", line.label()));
        self.glide(reached.point);

        if field.kind == TextKind::Code && !self.answers_copy(&line).await? {
            if !field.draws_text {
                return self.type_unread(permit, &line, typing).await;
            }
            field.kind = TextKind::Editor;
        }
        let mut text = typing.text.replace("\r\n", "\n");
        match field.kind {
            TextKind::Segments => text = crate::actions::segments::arrange(&text, &field.greatest)?,
            TextKind::Editor if typing.append && !field.value.is_empty() => {
                field.value = self.whole_text(permit, &line, Some(field.value)).await?;
            }
            TextKind::Code => field.value = self.whole_text(permit, &line, None).await?,
            _ => {}
        }
        let wanted = if typing.append { format!("{}{text}", field.value) } else { text.clone() };
        let pace = typing.delay.map_or(Pace::Burst, Pace::Delay);
        let entry = Entry { field: &field, text: &text, append: typing.append, pace };
        let mut now = self.enter_until_kept(permit, &line, entry, &wanted).await?;
        if let Some(typed) = now.take_if(|_| !typing.submit) {
            now = self.lasting_text(&line, &field, typed).await?;
        }
        let Some(now) = now else {
            self.done(format!("Typed into {}, which then left the page, so it could not be read back.", line.label()));
            return Ok(None);
        };
        self.tell_what_it_holds(&line, &field, &wanted, &now, typing.submit).await?;
        if typing.submit {
            return self.field_now(&line).await;
        }
        if field.kind == TextKind::Line
            && !self.quiet
            && Date::parse(&now).is_some()
            && self.shows_pop_up(&line).await?
        {
            self.say("Its pop-up may want another format, and change the date as it closes.");
        }
        Ok(None)
    }

    /// Some masks need their keys one at a time, and some fields an input method. But text goes in again only while the
    /// page has provably made nothing of it. Returns what the field holds at last.
    async fn enter_until_kept(
        &mut self,
        permit: &Permit,
        line: &Line,
        entry: Entry<'_>,
        wanted: &str,
    ) -> Result<Option<String>> {
        let Entry { field, pace, .. } = entry;
        let again = Entry { text: wanted, append: false, ..entry };
        let mut now = match self.enter(permit, line, entry).await {
            // Focusing a field is what brings up a password manager's frame, which cuts the link for a moment.
            Err(error) if error.code == Code::BrowserUnavailable && field.kind != TextKind::Code => {
                let now = self.read_field(line).await?.unwrap_or_default();
                let has_begun = !now.is_empty() && wanted.starts_with(&now);
                if !has_begun && self.text_beside(line).await?.is_some() {
                    return Err(error);
                }
                self.enter(permit, line, again).await?
            }
            entered => entered?,
        };
        if field.kind != TextKind::Line || pace != Pace::Burst || wanted.chars().count() > MAX_KEYED_CHARS {
            return Ok(now);
        }
        for pace in [Pace::Frames].into_iter().chain((!wanted.is_ascii()).then_some(Pace::Composed)) {
            let Some(held) = now.as_deref() else { break };
            let is_hopeless = if held.is_empty() { wanted.is_ascii() } else { wanted.starts_with(held) };
            if !read_back(wanted, &field.value, held).is_doubtful() || is_hopeless || may_be_used(wanted, held) {
                break;
            }
            if !holds_every_letter(wanted, held) && self.has_had_effect(line).await? {
                break;
            }
            self.begin(&line.frame).await?;
            now = self.enter(permit, line, Entry { pace, ..again }).await?;
        }
        Ok(now)
    }

    async fn tell_what_it_holds(
        &mut self,
        line: &Line,
        field: &Inspected,
        wanted: &str,
        now: &str,
        submits: bool,
    ) -> Result<()> {
        let label = line.label();
        let holds = if field.secret {
            format!("{} hidden characters", now.chars().count())
        } else {
            let shown = brief(&self.call.mask.apply(now));
            self.call.policy.saw(&self.url_of(line), if now == wanted { "" } else { &shown });
            shown
        };
        let outcome = read_back(wanted, &field.value, now);
        let beside = if outcome.is_doubtful() { self.text_beside(line).await? } else { None };
        if beside.as_ref().is_some_and(|beside| may_be_tags(wanted, now, beside)) {
            self.passed_on.push(line.id());
        }
        match outcome {
            ReadBack::Kept if let Some(bound) = field.broken_bound(now).filter(|_| !submits) => {
                self.doubt(format!("Typed into {label}, but that is {bound}, so the page may change or refuse it."));
            }
            ReadBack::Kept => self.done(format!("Typed into {label}.")),
            ReadBack::Formatted => self.done(format!("Typed into {label}. The page changed it to {holds}.")),
            _ if beside.as_ref().is_some_and(|beside| is_passed_on(wanted, now, beside)) => {
                self.done(format!("Typed into {label}. It holds {holds}, and the page shows the rest beside it."));
            }
            ReadBack::Altered if !submits => {
                self.doubt(format!(
                    "Typed into {label}, but the page changed it to {holds}. Check that this is right."
                ));
            }
            ReadBack::Altered | ReadBack::Refused => {
                let unsent = if submits { " Enter was not pressed." } else { "" };
                let why = format!("{label} did not keep the text, and holds {holds}.{unsent}");
                let hint = match beside {
                    Some(_) => "The page has changed, and may have used the text. Check that before you type it again.",
                    None if now == field.value => "Click it first, or read the page for the format that it wants.",
                    None => "Read the page for the format that it wants.",
                };
                return Err(self.outcome(Code::NotCommitted.because(why).retry_hint(hint)));
            }
        }
        Ok(())
    }

    /// Puts text into a field, settles, and returns what the field then holds.
    async fn enter(&mut self, permit: &Permit, line: &Line, entry: Entry<'_>) -> Result<Option<String>> {
        match entry.field.kind {
            TextKind::Picker => self.set_picker(permit, line, entry.text).await?,
            TextKind::Segments => self.fill_segments(line, permit, entry.text).await?,
            TextKind::Boxes => self.fill_boxes(line, permit, entry.text).await?,
            TextKind::Editor | TextKind::Code => return self.fill_editor(permit, line, entry).await,
            _ => self.fill(line, permit, entry).await?,
        }
        self.settle_keys(line).await?;
        self.read_field(line).await
    }

    /// Settles, unless the keys were stopped on their way.
    pub(super) async fn settle_keys(&mut self, line: &Line) -> Result<()> {
        if self.verdict(&line.frame).await? == Arrival::Stopped {
            let label = line.label();
            let why =
                format!("The page moved the focus away from {label} during the typing, so the rest was not typed.");
            return Err(self.outcome(Code::NotCommitted.because(why).retry_hint("Read the page.")));
        }
        self.settle().await
    }

    async fn fill(
        &mut self,
        line: &Line,
        permit: &Permit,
        Entry { field, text, append, pace }: Entry<'_>,
    ) -> Result<()> {
        let text = if field.kind == TextKind::Line { on_one_line(text) } else { text.into() };
        let has_many_keys = pace == Pace::Burst && text.len() > FEW_KEYS && is_keyed(&text);
        // A number's box drops single keys that it would not take, but refuses an inserted text whole.
        let may_insert = has_many_keys && line.node.role != "spinbutton";
        self.focus(line, if append { "end" } else { "all" }).await?;
        // Only now, since a page may start to listen as its field gets the focus.
        let is_unheard = may_insert && self.is_typing_unheard(line).await?;
        if append && field.kind == TextKind::Line {
            self.chord(permit, "End").await?;
        }
        if !append && (text.is_empty() || pace != Pace::Burst) {
            // In an empty field, Backspace may delete the tag before it. Shift does nothing, and is seen to arrive.
            let is_empty = self.read_field(line).await?.is_some_and(|now| now.is_empty());
            self.chord(permit, if is_empty { "Shift" } else { "Backspace" }).await?;
            self.tell(&line.frame, collector::next_frame()).await?;
        }
        self.key_in(line, permit, &text, if is_unheard { Pace::LastKey } else { pace }).await
    }

    async fn is_typing_unheard(&self, line: &Line) -> Result<bool> {
        let listens = self.in_page(self.page.engine.listens_to_typing(&line.frame.id));
        Ok(self.unless_navigating(listens).await? == Some(false))
    }

    /// Types at the caret. A line break goes in as text, never as Enter, which might send a message. A box of one line
    /// takes even that for Enter, and must be given none.
    pub(crate) async fn key_in(&mut self, line: &Line, permit: &Permit, text: &str, pace: Pace) -> Result<()> {
        let events = match pace {
            Pace::Whole => text_then_keys(text, ""),
            Pace::Burst if is_keyed(text) => text_then_keys("", text),
            Pace::Burst | Pace::LastKey => text_then_last_key(text),
            Pace::Composed => vec![InputEvent::Compose(text.into()), InputEvent::Text(text.into())],
            Pace::Frames | Pace::Delay(_) => return self.key_by_key(line, permit, text, pace).await,
        };
        self.send(permit, &events, &[]).await
    }

    async fn key_by_key(&mut self, line: &Line, permit: &Permit, text: &str, pace: Pace) -> Result<()> {
        for c in text.chars() {
            self.tell(&line.frame, collector::expect_key()).await?;
            let (events, modifiers) = typing(c);
            self.send(permit, &events, modifiers).await?;
            match pace {
                Pace::Delay(delay) => self.pause(delay).await?,
                _ => self.tell(&line.frame, collector::next_frame()).await?,
            }
        }
        Ok(())
    }
}
