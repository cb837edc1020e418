//! Typing into a field, and reading back what the page made of it.

use std::time::Duration;

use pillion_model::keys::Chord;
use pillion_model::node::Node;
use pillion_model::target::Target;
use pillion_model::text::{brief, essence};
use pillion_model::{Code, Result};
use serde::Deserialize;

use crate::engine::Input;
use crate::keyboard::{SELECT_ALL, key_for, typing};
use crate::page::Line;
use crate::pointer::Verdict;
use crate::reach::Approach;
use crate::turn::{NO_ARGS, Turn};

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
enum Kind {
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
struct Inspected {
    node: Node,
    kind: Kind,
    read_only: bool,
    secret: bool,
    value: String,
    /// The highest value of each segment.
    greatest: Vec<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Pace {
    /// All keys at once.
    Burst,
    /// A frame after each key, for masks that rework the field from a timer.
    Frames,
    Delay(Duration),
    /// As one composition of an input method.
    Composed,
}

/// What the page made of a text.
#[derive(Debug, PartialEq, Eq)]
enum Fate {
    Kept,
    /// Only punctuation, spacing or letter case differ, or the page added something around it.
    Formatted,
    Altered,
    Refused,
}

fn fate(wanted: &str, before: &str, now: &str) -> Fate {
    let (wanted_essence, essence_now) = (essence(wanted), essence(now));
    if now == wanted {
        Fate::Kept
    } else if essence_now == wanted_essence && (!now.is_empty() || wanted.trim().is_empty()) {
        Fate::Formatted
    } else if now == before || essence_now.is_empty() {
        Fate::Refused
    } else {
        Fate::Altered
    }
}

impl Turn<'_> {
    pub async fn type_text(&mut self, target: &Target, typing: &Typing) -> Result<()> {
        let named = self.resolve(target).await?;
        let Some(mut field) = self.ask_about::<Inspected>(&named.frame, "inspectField", [named.handle()]).await? else {
            return Err(Code::NotActionable.because(format!(
                "{} is not a text field. Name the field itself, or use browser_select or browser_click.",
                named.node.label()
            )));
        };
        let line = self.line(field.node.clone(), &named.frame);
        let label = line.node.label();
        if field.read_only {
            return Err(
                Code::NotActionable.because(format!("{label} is read-only. If it has a picker, click it instead."))
            );
        }
        let pinned = self.pin(&line)?;
        let reached = self.reach(&pinned, Approach::FIELD, self.within(self.call.limits.action)).await?;
        let line = reached.line;
        self.page.engine.announce(&format!("Typing into {label}"));

        let mut text = typing.text.replace("\r\n", "\n");
        match (field.kind, typing.append) {
            (Kind::Segments, _) => text = crate::segments::arrange(&text, &field.greatest)?,
            (Kind::Editor, true) => field.value = self.whole_text(&line, Some(field.value)).await?,
            (Kind::Code, true) => field.value = self.whole_text(&line, None).await?,
            _ => {}
        }
        let wanted = if typing.append { format!("{}{text}", field.value) } else { text.clone() };
        let first = typing.delay.map_or(Pace::Burst, Pace::Delay);
        self.glide(reached.point);
        let mut now = match self.enter(&line, field.kind, &text, typing.append, first).await {
            // Focusing a field is what brings up a password manager's frame, which cuts the link for a moment.
            // Replacing the whole value is safe to do twice.
            Err(error) if error.code == Code::BrowserUnavailable => {
                self.enter(&line, field.kind, &wanted, false, first).await?
            }
            entered => entered?,
        };
        let doubtful = |now: &String| matches!(fate(&wanted, &field.value, now), Fate::Altered | Fate::Refused);
        let cut_short = |now: &String| !now.is_empty() && wanted.starts_with(now.as_str());
        if field.kind == Kind::Line && first == Pace::Burst && wanted.chars().count() <= MAX_KEYED_CHARS {
            for pace in [Pace::Frames].into_iter().chain((!wanted.is_ascii()).then_some(Pace::Composed)) {
                let worth_trying = |now: &String| !now.is_empty() || !wanted.is_ascii();
                if now.as_ref().is_some_and(|now| doubtful(now) && worth_trying(now) && !cut_short(now)) {
                    self.begin(&line.frame).await?;
                    now = self.enter(&line, field.kind, &wanted, false, pace).await?;
                }
            }
        }
        if let Some(drawn) = now.take_if(|now| field.kind == Kind::Code || field.kind == Kind::Editor && doubtful(now))
        {
            now = Some(self.correct_editor(&line, (field.kind == Kind::Editor).then_some(drawn), &wanted).await?);
        }

        let Some(now) = now else {
            self.done(format!("Typed into {label}, which then left the page, so it could not be read back."));
            return Ok(());
        };
        let holds = if field.secret {
            format!("{} hidden characters", now.chars().count())
        } else {
            brief(&self.call.mask.apply(&now))
        };
        match fate(&wanted, &field.value, &now) {
            Fate::Kept => self.done(format!("Typed into {label}.")),
            Fate::Formatted => self.done(format!("Typed into {label}. The page changed it to {holds}.")),
            Fate::Altered if !typing.submit => {
                self.done(format!("Typed into {label}, but the page changed it to {holds}. Check that this is right."));
            }
            Fate::Altered | Fate::Refused => {
                let unsent = if typing.submit { " Enter was not pressed." } else { "" };
                return Err(self.outcome(Code::NotCommitted.because(format!(
                    "{label} did not keep the text, and holds {holds}.{unsent} Read the page for the format that it wants."
                ))));
            }
        }
        if typing.submit {
            self.begin(&line.frame).await?;
            self.focus(&line, "keep").await?;
            self.strike_witnessed(&line.frame, "Enter", &Chord::parse("Enter")?).await?;
            self.done("Pressed Enter.".into());
            self.settle().await?;
        }
        Ok(())
    }

    /// Puts text into a field, settles, and returns what the field then holds.
    async fn enter(&mut self, line: &Line, kind: Kind, text: &str, append: bool, pace: Pace) -> Result<Option<String>> {
        let what = format!("Text for {}", line.node.label());
        match kind {
            Kind::Picker => self.set_picker(line, text).await?,
            Kind::Segments => self.fill_segments(line, &what, text).await?,
            Kind::Boxes => self.fill_boxes(line, &what, text).await?,
            _ => self.fill(line, &what, kind, text, append, pace).await?,
        }
        if self.verdict(&line.frame).await? == Verdict::Stopped {
            return Err(self.outcome(Code::NotCommitted.because(format!(
                "The page moved the focus away from {} during the typing, so the rest was not typed. Read the page.",
                line.node.label()
            ))));
        }
        self.settle().await?;
        self.ask_about(&line.frame, "readField", [line.handle()]).await
    }

    async fn fill(&mut self, line: &Line, what: &str, kind: Kind, text: &str, append: bool, pace: Pace) -> Result<()> {
        self.focus(line, if append { "end" } else { "all" }).await?;
        let is_editor = matches!(kind, Kind::Editor | Kind::Code);
        let keys: &[&str] = match (is_editor, append) {
            (true, true) => &[SELECT_ALL, "ArrowRight"],
            (true, false) => &[SELECT_ALL],
            (false, true) if kind == Kind::Line => &["End"],
            _ => &[],
        };
        for key in keys {
            self.chord(what, key).await?;
        }

        if !append && (text.is_empty() || pace != Pace::Burst) {
            self.chord(what, "Backspace").await?;
            self.tell(&line.frame, "nextFrame", NO_ARGS).await?;
        }
        self.key_in(line, what, text, pace, is_editor).await
    }

    /// Types at the caret. A line break goes in as text, never as Enter, which might send a message.
    pub(crate) async fn type_at_caret(&mut self, line: &Line, text: &str) -> Result<()> {
        self.key_in(line, &format!("Text for {}", line.node.label()), text, Pace::Burst, false).await
    }

    /// With `whole`, a burst has no keys at all: an editor would close brackets and complete words at each.
    pub(crate) async fn key_in(&mut self, line: &Line, what: &str, text: &str, pace: Pace, whole: bool) -> Result<()> {
        if pace == Pace::Composed {
            return self.send(what, &[Input::Compose(text.into()), Input::Text(text.into())], &[]).await;
        }
        if pace == Pace::Burst {
            let plain = text.len() <= MAX_KEYED_CHARS && text.chars().all(|c| key_for(c).is_some());
            let last = text.len() - usize::from(text.ends_with(|c: char| c.is_ascii_graphic()));
            let (inserted, keyed) = text.split_at(if whole {
                text.len()
            } else if plain {
                0
            } else {
                last
            });
            let inserted = (!inserted.is_empty()).then(|| Input::Text(inserted.into()));
            let events: Vec<_> = inserted.into_iter().chain(keyed.chars().flat_map(|c| typing(c).0)).collect();
            return self.send(what, &events, &[]).await;
        }
        for c in text.chars() {
            let (events, modifiers) = typing(c);
            self.send(what, &events, modifiers).await?;
            match pace {
                Pace::Delay(delay) => self.pause(delay).await?,
                _ => self.tell(&line.frame, "nextFrame", NO_ARGS).await?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{Fate, fate};

    #[test]
    fn a_read_back_tells_formatting_from_loss() {
        assert_eq!(fate("abc", "", "abc"), Fate::Kept);
        assert_eq!(fate("", "old", ""), Fate::Kept);
        assert_eq!(fate("5551234", "", "555-1234"), Fate::Formatted);
        assert_eq!(fate("abcdef", "", "abc"), Fate::Altered);
        assert_eq!(fate("new", "old", "old"), Fate::Refused);
        assert_eq!(fate("abc", "", "(___) ___"), Fate::Refused);
        assert_eq!(fate("!!!", "", ""), Fate::Refused);
    }
}
