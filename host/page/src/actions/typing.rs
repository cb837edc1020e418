//! Typing into a field, and reading back what the page made of it.

use std::time::Duration;

use pillion_form::normal::holds_text;
use pillion_model::{Code, ControlContext, Node, Outgoing, Result, Risk, Target, brief, essence, on_one_line};
use serde::Deserialize;

use crate::actions::keyboard::{SELECT_ALL, key_for, text_then_keys, text_then_last_key, typing};
use crate::actions::pointer::Arrival;
use crate::actions::reach::Reached;
use crate::permit::holds_secret;
use crate::{InputEvent, Line, Permit, PlannedAction, Turn, collector, showing};

/// Longer texts go in at once, with only their last character as a key.
const MAX_KEYED_CHARS: usize = 80;

#[derive(Debug, Clone, Default)]
pub struct Typing {
    pub text: String,
    pub append: bool,
    pub delay: Option<Duration>,
    pub submit: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum TextKind {
    Line,
    Lines,
    /// A rich or code editor.
    Editor,
    /// A code editor that draws its text apart from the element which takes its keys.
    Code,
    /// A date or time that a script has built of parts.
    Segments,
    /// A code that is split over one-character boxes.
    Boxes,
    /// A date, time, colour or range input.
    Picker,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Inspected {
    node: Node,
    kind: TextKind,
    read_only: bool,
    secret: bool,
    entrusted: bool,
    value: String,
    /// The highest value of each segment.
    greatest: Vec<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    /// With no keys at all: an editor would close brackets and complete words at each.
    Whole,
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
struct Entry<'a> {
    kind: TextKind,
    text: &'a str,
    append: bool,
    pace: Pace,
}

/// What the page made of a text.
#[derive(Debug, PartialEq, Eq)]
enum ReadBack {
    Kept,
    /// Only punctuation, spacing or letter case differ, or the page added something around it.
    Formatted,
    Altered,
    Refused,
}

/// For a number: whether it is negative, and how many decimals it has. Three digits may as well be thousands.
fn magnitude(text: &str) -> (bool, usize) {
    let negative = text.split(|c: char| c.is_ascii_digit()).next().is_some_and(|start| start.contains(['-', '−']));
    let mark = text.rfind(['.', ',']).filter(|&at| text.matches(&text[at..=at]).count() == 1);
    let decimals = mark.map_or(0, |at| text[at..].chars().filter(char::is_ascii_digit).count());
    (negative, if decimals == 3 { 0 } else { decimals })
}

fn keeps_marks(wanted: &str, now: &str) -> bool {
    let has_lost = |mark: char| !mark.is_alphanumeric() && !mark.is_whitespace() && !now.contains(mark);
    // An editor makes curly quotes and lists of what is typed.
    !wanted.contains(has_lost) || !now.is_ascii() || wanted.contains('\n') || holds_text(wanted, now)
}

fn read_back(wanted: &str, before: &str, now: &str) -> ReadBack {
    let (wanted_essence, essence_now) = (essence(wanted), essence(now));
    if now == wanted {
        ReadBack::Kept
    } else if essence_now == wanted_essence && (!now.is_empty() || wanted.trim().is_empty()) {
        let is_number = !wanted_essence.is_empty() && wanted_essence.bytes().all(|byte| byte.is_ascii_digit());
        // A mask may swap the marks of a number, but none takes them out of a name or an address.
        let is_whole = if is_number { magnitude(wanted) == magnitude(now) } else { keeps_marks(wanted, now) };
        if is_whole { ReadBack::Formatted } else { ReadBack::Altered }
    } else if now == before || essence_now.is_empty() {
        ReadBack::Refused
    } else {
        ReadBack::Altered
    }
}

impl Turn<'_> {
    /// The text field that a target stands for.
    pub(crate) async fn text_field(&mut self, target: &Target) -> Result<(Line, Inspected)> {
        let named = self.resolve(target).await?;
        let Some(field) = self.ask_about(&named.frame, collector::inspect_field(named.handle())).await? else {
            return Err(Code::NotActionable
                .because(format!("{} is not a text field.", named.label()))
                .hint("Name the field itself, or use browser_select or browser_click."));
        };
        let line = self.line(field.node.clone(), &named.frame);
        if field.read_only {
            let label = line.label();
            return Err(Code::NotActionable
                .because(format!("{label} is read-only. If it has a picker, click it instead."))
                .caused_by("the field was read-only"));
        }
        Ok((line, field))
    }

    /// Reaches a field, and gets the permit to type `text` into it.
    pub(crate) async fn reach_to_type(&mut self, line: &Line, text: &str, secret: bool) -> Result<(Reached, Permit)> {
        let label = line.label();
        let details = vec![showing("Text", if secret { "••••" } else { text })];
        let planned = |ControlContext { url, .. }: &ControlContext| {
            let act = format!("Type into {label}");
            let planned = PlannedAction::new(Risk::Routine, act, url, details.clone(), (line.handle(), text));
            let texts = if secret { Vec::new() } else { vec![text.into()] };
            (PlannedAction { texts, ..planned }, Some(Outgoing::text(url, text)))
        };
        self.reach_field(line, &format!("Text for {label}"), planned).await
    }

    /// With `typing.submit`, returns the field for the caller to press Enter in, unless it has left the page.
    pub async fn type_text(&mut self, target: &Target, typing: &Typing) -> Result<Option<Target>> {
        let (line, mut field) = self.text_field(target).await?;
        let label = line.label();
        if field.entrusted && typing.append {
            return Err(holds_secret());
        }
        if field.secret {
            self.trace.passwords.push(typing.text.clone());
            self.monitor().update(|now| now.record.note_password(&typing.text));
        }
        let (reached, permit) = self.reach_to_type(&line, &typing.text, field.secret).await?;
        let (line, permit) = (reached.line, &permit);
        self.page.engine.announce(&format!("Typing into {label}"));

        let mut text = typing.text.replace("\r\n", "\n");
        match (field.kind, typing.append) {
            (TextKind::Segments, _) => text = crate::actions::segments::arrange(&text, &field.greatest)?,
            (TextKind::Editor, true) => field.value = self.whole_text(permit, &line, Some(field.value)).await?,
            (TextKind::Code, true) => field.value = self.whole_text(permit, &line, None).await?,
            _ => {}
        }
        let wanted = if typing.append { format!("{}{text}", field.value) } else { text.clone() };
        let first = typing.delay.map_or(Pace::Burst, Pace::Delay);
        self.glide(reached.point);
        let entry = Entry { kind: field.kind, text: &text, append: typing.append, pace: first };
        let again = Entry { text: &wanted, append: false, ..entry };
        let mut now = match self.enter(permit, &line, entry).await {
            // Focusing a field is what brings up a password manager's frame, which cuts the link for a moment.
            // Replacing the whole value is safe to do twice.
            Err(error) if error.code == Code::BrowserUnavailable => self.enter(permit, &line, again).await?,
            entered => entered?,
        };
        let doubtful =
            |now: &String| matches!(read_back(&wanted, &field.value, now), ReadBack::Altered | ReadBack::Refused);
        let cut_short = |now: &String| !now.is_empty() && wanted.starts_with(now.as_str());
        if field.kind == TextKind::Line && first == Pace::Burst && wanted.chars().count() <= MAX_KEYED_CHARS {
            for pace in [Pace::Frames].into_iter().chain((!wanted.is_ascii()).then_some(Pace::Composed)) {
                // A field that makes a tag of what comes before a comma has used the text, and would use it twice.
                let was_used = |now: &String| wanted.contains([',', ';', ' ']) && wanted.ends_with(now.as_str());
                let worth_trying = |now: &String| (!now.is_empty() || !wanted.is_ascii()) && !was_used(now);
                if now.as_ref().is_some_and(|now| doubtful(now) && worth_trying(now) && !cut_short(now)) {
                    self.begin(&line.frame).await?;
                    now = self.enter(permit, &line, Entry { pace, ..again }).await?;
                }
            }
        }
        if let Some(drawn) =
            now.take_if(|now| field.kind == TextKind::Code || field.kind == TextKind::Editor && doubtful(now))
        {
            let drawn = (field.kind == TextKind::Editor).then_some(drawn);
            now = Some(self.correct(permit, &line, drawn, &wanted).await?);
        }

        let Some(now) = now else {
            self.done(format!("Typed into {label}, which then left the page, so it could not be read back."));
            return Ok(None);
        };
        let holds = if field.secret {
            format!("{} hidden characters", now.chars().count())
        } else {
            let shown = brief(&self.call.mask.apply(&now));
            self.call.policy.saw(&self.url_of(&line), if now == wanted { "" } else { &shown });
            shown
        };
        match read_back(&wanted, &field.value, &now) {
            ReadBack::Kept => self.done(format!("Typed into {label}.")),
            ReadBack::Formatted => self.done(format!("Typed into {label}. The page changed it to {holds}.")),
            ReadBack::Altered if !typing.submit => {
                self.doubt(format!(
                    "Typed into {label}, but the page changed it to {holds}. Check that this is right."
                ));
            }
            ReadBack::Altered | ReadBack::Refused => {
                let unsent = if typing.submit { " Enter was not pressed." } else { "" };
                let why = format!("{label} did not keep the text, and holds {holds}.{unsent}");
                let hint = "Read the page for the format that it wants.";
                return Err(self.outcome(Code::NotCommitted.because(why).retry_hint(hint)));
            }
        }
        if !typing.submit {
            return Ok(None);
        }
        self.field_now(&line).await
    }

    pub(crate) async fn field_now(&mut self, line: &Line) -> Result<Option<Target>> {
        let now = self.ask_about(&line.frame, collector::describe_field(line.handle())).await?;
        now.map(|node| self.pin(&self.line(node, &line.frame))).transpose()
    }

    /// Puts text into a field, settles, and returns what the field then holds.
    async fn enter(&mut self, permit: &Permit, line: &Line, entry: Entry<'_>) -> Result<Option<String>> {
        match entry.kind {
            TextKind::Picker => self.set_picker(permit, line, entry.text).await?,
            TextKind::Segments => self.fill_segments(line, permit, entry.text).await?,
            TextKind::Boxes => self.fill_boxes(line, permit, entry.text).await?,
            _ => self.fill(line, permit, entry).await?,
        }
        if self.verdict(&line.frame).await? == Arrival::Stopped {
            let label = line.label();
            let why =
                format!("The page moved the focus away from {label} during the typing, so the rest was not typed.");
            return Err(self.outcome(Code::NotCommitted.because(why).retry_hint("Read the page.")));
        }
        self.settle().await?;
        self.ask_about(&line.frame, collector::read_field(line.handle())).await
    }

    async fn fill(&mut self, line: &Line, permit: &Permit, entry: Entry<'_>) -> Result<()> {
        let Entry { kind, text, append, pace } = entry;
        self.focus(line, if append { "end" } else { "all" }).await?;
        let is_editor = matches!(kind, TextKind::Editor | TextKind::Code);
        let keys: &[&str] = match (is_editor, append) {
            (true, true) => &[SELECT_ALL, "ArrowRight"],
            (true, false) => &[SELECT_ALL],
            (false, true) if kind == TextKind::Line => &["End"],
            _ => &[],
        };
        for key in keys {
            self.chord(permit, key).await?;
        }

        if !append && (text.is_empty() || pace != Pace::Burst) {
            self.chord(permit, "Backspace").await?;
            self.tell(&line.frame, collector::next_frame()).await?;
        }
        let text = if kind == TextKind::Line { on_one_line(text) } else { text.into() };
        self.key_in(line, permit, &text, if is_editor && pace == Pace::Burst { Pace::Whole } else { pace }).await
    }

    /// Types at the caret. A line break goes in as text, never as Enter, which might send a message. A box of one line
    /// takes even that for Enter, and must be given none.
    pub(crate) async fn key_in(&mut self, line: &Line, permit: &Permit, text: &str, pace: Pace) -> Result<()> {
        let is_plain = text.len() <= MAX_KEYED_CHARS && text.chars().all(|c| key_for(c).is_some());
        let events = match pace {
            Pace::Whole => text_then_keys(text, ""),
            Pace::Burst if is_plain => text_then_keys("", text),
            Pace::Burst => text_then_last_key(text),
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

/// Some editors keep their text to themselves. A long one draws only the lines in view, and some draw none where the keys
/// go. But each can select all, and answers copy and paste events.
impl Turn<'_> {
    async fn on_all_text(&mut self, permit: &Permit, editor: &Line, event: &str, text: &str) -> Result<Option<String>> {
        self.focus(editor, "keep").await?;
        self.chord(permit, SELECT_ALL).await?;
        self.tell(&editor.frame, collector::next_frame()).await?;
        self.ask_about(&editor.frame, collector::private_clipboard(event, text)).await
    }

    /// All of an editor's text. `drawn` is what its element holds, if that is part of the text at all.
    async fn whole_text(&mut self, permit: &Permit, editor: &Line, drawn: Option<String>) -> Result<String> {
        let copied = self.on_all_text(permit, editor, "copy", "").await?;
        self.chord(permit, "ArrowRight").await?;
        // With nothing to select, editors copy the empty line.
        let copied = copied.filter(|text| text != "\n").unwrap_or_default();
        Ok(drawn.filter(|drawn| essence(drawn).len() >= essence(&copied).len()).unwrap_or(copied))
    }

    /// All of an editor's text after typing. If an editor that keeps its text to itself has indented it, closed its
    /// brackets or lost a line break, the wanted text is pasted over it first.
    async fn correct(&mut self, permit: &Permit, editor: &Line, drawn: Option<String>, wanted: &str) -> Result<String> {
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

#[cfg(test)]
mod tests {
    use super::{ReadBack, read_back};

    #[test]
    fn a_read_back_tells_formatting_from_loss() {
        assert_eq!(read_back("abc", "", "abc"), ReadBack::Kept);
        assert_eq!(read_back("", "old", ""), ReadBack::Kept);
        assert_eq!(read_back("5551234", "", "555-1234"), ReadBack::Formatted);
        assert_eq!(read_back("ab-1234", "", "AB 1234"), ReadBack::Formatted);
        assert_eq!(read_back("1250", "", "$1,250"), ReadBack::Formatted);
        assert_eq!(read_back("01.02.30", "", "01/02/30"), ReadBack::Formatted);
        for (wanted, now) in
            [("12,5", "125"), ("-12.50", "12.50"), ("1250", "12.50"), ("C++", "C"), ("jo+tag@a.test", "jotag@a.test")]
        {
            assert_eq!(read_back(wanted, "", now), ReadBack::Altered);
        }
        assert_eq!(read_back("abcdef", "", "abc"), ReadBack::Altered);
        assert_eq!(read_back("new", "old", "old"), ReadBack::Refused);
        assert_eq!(read_back("abc", "", "(___) ___"), ReadBack::Refused);
        assert_eq!(read_back("!!!", "", ""), ReadBack::Refused);
    }
}
