//! Keys: one chord, or the events that type a text.

use std::time::Duration;

use pillion_model::{Chord, Code, ControlContext, Error, Key, Modifier, Node, Outgoing, Result, Risk, Target};
use serde::Deserialize;
use tokio::time::Instant;

use crate::actions::pointer::Arrival;
use crate::permit::holds_secret;
use crate::{Frame, InputEvent, Line, Permit, PlannedAction, Turn, collector, showing};

pub(crate) const SELECT_ALL: &str = "ControlOrMeta+A";
const FOCUS_PATIENCE: Duration = Duration::from_secs(1);
/// From Hangul on, scripts are written through an input method.
const FIRST_COMPOSED: char = '\u{1100}';

/// The key that types `c`, and whether it needs Shift. Letters of other alphabets have keys too, as on their own layouts.
pub(crate) fn key_for(c: char) -> Option<(Key, bool)> {
    let foreign = || (Key { key: c.into(), code: String::new(), key_code: 0 }, false);
    Key::typing(c).or_else(|| (c.is_alphabetic() && c < FIRST_COMPOSED).then(foreign))
}

/// The events that type one character, and the modifiers to hold for them.
pub(crate) fn typing(c: char) -> (Vec<InputEvent>, &'static [Modifier]) {
    match key_for(c) {
        Some((key, shift)) => (
            vec![InputEvent::KeyDown(key.clone()), InputEvent::KeyUp(key)],
            if shift { &[Modifier::Shift] } else { &[] },
        ),
        None => (vec![InputEvent::Text(c.into())], &[]),
    }
}

/// What a key would do where the focus is.
#[derive(PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum KeyEffect {
    /// It works a control, or a form's default button.
    Click,
    /// Enter, in a field that is in no form.
    Enter,
    /// Enter, in a field of several lines.
    Line,
    Text,
    Other,
}

#[derive(Deserialize)]
pub(crate) struct KeyAim {
    effect: KeyEffect,
    pub control: ControlContext,
}

/// The risk of a key outside any text field. Lists of mail and files delete what is selected by these.
pub(super) fn risk_of_shortcut(key: &str, control: &ControlContext) -> Risk {
    if matches!(key, "Delete" | "Backspace" | "#") && control.role != "spinbutton" {
        Risk::Delete
    } else {
        Risk::Routine
    }
}

fn not_pressed() -> Error {
    Code::NotActionable
        .because("The page changed as the key came, so it was stopped.")
        .retry_hint("Read the page, and try again.")
}

pub(crate) fn text_then_keys(inserted: &str, keyed: &str) -> Vec<InputEvent> {
    let inserted = (!inserted.is_empty()).then(|| InputEvent::Text(inserted.into()));
    inserted.into_iter().chain(keyed.chars().flat_map(|c| typing(c).0)).collect()
}

/// The key is for a page that listens for keys alone.
pub(crate) fn text_then_last_key(text: &str) -> Vec<InputEvent> {
    let (inserted, keyed) = text.split_at(text.len() - usize::from(text.ends_with(|c: char| c.is_ascii_graphic())));
    text_then_keys(inserted, keyed)
}

/// The events that press a chord, and those that release it.
fn events_of(chord: &Chord) -> [Vec<InputEvent>; 2] {
    let held = || chord.modifiers.iter().map(|modifier| modifier.key());
    let down = held().chain([chord.key.clone()]).map(InputEvent::KeyDown);
    let up = [chord.key.clone()].into_iter().chain(held().rev()).map(InputEvent::KeyUp);
    [down.collect(), up.collect()]
}

fn takes_no_focus(line: &Line) -> pillion_model::Error {
    let why = format!("{} does not take the keyboard's focus, so no key was sent.", line.label());
    Code::NotActionable.because(why).hint("Click it first.")
}

impl Turn<'_> {
    /// Sends a chord, such as `Control+A`, to whatever has the focus.
    pub(crate) async fn chord(&mut self, permit: &Permit, name: &str) -> Result<()> {
        self.strike(permit, &Chord::parse(name)?).await
    }

    async fn strike(&mut self, permit: &Permit, chord: &Chord) -> Result<()> {
        self.send(permit, &events_of(chord).concat(), &chord.modifiers).await
    }

    /// A form leaves before a finger lifts from Enter. A page that hears of the release first takes it for an unsaved edit.
    async fn strike_slowly(&mut self, permit: &Permit, chord: &Chord, frame: &Frame) -> Result<()> {
        let [down, up] = events_of(chord);
        self.send(permit, &down, &chord.modifiers).await?;
        // The frame may be gone by now.
        _ = self.tell(frame, collector::queued_tasks()).await;
        self.send(permit, &up, &chord.modifiers).await
    }

    /// Gives an element the focus. `selection` is `all`, `end`, `keep`, or `caret` to keep it and check the keys that follow.
    pub(crate) async fn focus(&self, line: &Line, selection: &str) -> Result<()> {
        if self.ask(&line.frame, collector::focus_field(line.id(), selection)).await? == Some(true) {
            return self.secure_focus(line).await;
        }
        Err(takes_no_focus(line))
    }

    /// Sees that a field in a frame still has the focus once the frame around it knows of that. A tab's first input of any
    /// kind, such as the pointer's glide, gives the focus to its top document, and may do so late.
    pub(crate) async fn secure_focus(&self, line: &Line) -> Result<()> {
        let Some((parent, element)) = &line.frame.parent else { return Ok(()) };
        let limit = self.within(FOCUS_PATIENCE);
        loop {
            self.tell(parent, collector::next_frame()).await?;
            let focused = self.ask_about(parent, collector::describe_focus()).await?;
            match focused.and_then(|node| node.handle) {
                Some(handle) if handle.id == *element => return Ok(()),
                _ if Instant::now() < limit => {
                    self.tell(&line.frame, collector::focus_field(line.id(), "keep")).await?
                }
                // The keys would go to that other element.
                Some(_) => return Err(takes_no_focus(line)),
                None => return Ok(()),
            }
        }
    }

    /// The frame that keys go to, and the element in it that has the focus.
    pub(super) async fn focused(&self) -> Result<(std::sync::Arc<Frame>, Option<Line>)> {
        let mut frame = Frame::top();
        loop {
            let node = self.ask(&frame, collector::describe_focus()).await?;
            let line = node.map(|node| self.line(node, &frame));
            let iframe: Vec<_> = line.iter().filter(|line| line.node.role == "iframe").map(Line::id).collect();
            match self.frames_in(&frame, &iframe).await?.pop() {
                Some(inner) => frame = inner,
                None if !iframe.is_empty() => {
                    return Err(Code::NotActionable
                        .because("The focus is in a frame that cannot be read, so no key was sent.")
                        .hint("Give a target."));
                }
                None => return Ok((frame, line)),
            }
        }
    }

    /// The planned action of a key, by what it would do where the focus is, and the text that it would add to the page.
    fn plan_key(
        &self,
        act: String,
        chord: &Chord,
        line: &Line,
        aim: &KeyAim,
    ) -> Result<(PlannedAction, Option<Outgoing>)> {
        let (KeyAim { effect, control }, key) = (aim, chord.key.key.as_str());
        if control.entrusted && !matches!(key, "Tab" | "Enter" | "Escape") {
            return Err(holds_secret());
        }
        let holds = |modifier| chord.modifiers.contains(&modifier);
        let command = holds(Modifier::Control) || holds(Modifier::Meta);
        let commits = if command && matches!(key, "Enter" | "s") { Risk::Submit } else { Risk::Routine };
        let risk = match effect {
            KeyEffect::Click => control.risk(),
            KeyEffect::Line if holds(Modifier::Shift) => Risk::Routine,
            KeyEffect::Enter | KeyEffect::Line => control.risk_of_enter(*effect == KeyEffect::Line && !command),
            KeyEffect::Other => risk_of_shortcut(key, control),
            KeyEffect::Text => Risk::Routine,
        };
        if *effect == KeyEffect::Click || control.captcha {
            self.check_control(control)?;
        }
        let mut planned = PlannedAction::on(risk.max(commits), act, line, control);
        if planned.risk > Risk::Routine || matches!(effect, KeyEffect::Click) && control.may_submit() {
            planned = planned.submitting(control);
        }
        let pastes = command && key.eq_ignore_ascii_case("v") || holds(Modifier::Shift) && key == "Insert";
        if let Some(source) = if pastes { self.call.policy.source_of_paste(&control.url)? } else { None } {
            planned.risk = Risk::Copy;
            planned.details.insert(0, format!("The clipboard may hold text from {source}"));
        }
        let typed = (!command && key.chars().count() == 1).then(|| Outgoing::text(&control.url, key));
        Ok((typed.iter().fold(planned, |planned, typed| self.carrying(planned, typed)), typed))
    }

    /// `name` is the chord as the agent wrote it.
    pub async fn press_key(&mut self, name: &str, chord: &Chord, target: Option<&Target>) -> Result<()> {
        let (frame, place, permit) = loop {
            if let Some(target) = target {
                let line = self.resolve(target).await?;
                self.tell(&line.frame, collector::bring_into_view(line.id(), true)).await?;
                self.focus(&line, "keep").await?;
            }
            let (frame, focused) = self.focused().await?;
            let place = focused.as_ref().map(|line| format!(" on {}", line.label())).unwrap_or_default();
            self.begin(&frame).await?;
            let alt = chord.modifiers.contains(&Modifier::Alt);
            let aim = self.ask(&frame, collector::check_any_key(&chord.key.key, alt)).await?.ok_or_else(not_pressed)?;
            let line = focused.clone().unwrap_or_else(|| self.line(Node::default(), &frame));
            // What is typed key by key stays out of the logs too.
            let shown = if aim.effect == KeyEffect::Text && name.chars().count() == 1 { "a character" } else { name };
            let (mut planned, typed) = self.plan_key(format!("Press {shown}{place}"), chord, &line, &aim)?;
            planned.details.extend((shown != name).then(|| showing("Character", name)));
            if let Some(permit) = self.permit(planned, &format!("The key {name}"), focused.as_ref()).await? {
                if let Some(typed) = &typed {
                    self.call.policy.sent(typed);
                }
                break (frame, place, permit);
            }
        };
        self.page.engine.announce(&format!("Pressing a key{place}"));
        if chord.key.key == "Enter" {
            self.strike_slowly(&permit, chord, &frame).await?;
        } else {
            self.strike(&permit, chord).await?;
        }
        if self.verdict(&frame).await? == Arrival::Stopped {
            return Err(self.outcome(not_pressed()));
        }
        self.done(format!("Pressed {name}{place}."));
        self.settle().await
    }
}
