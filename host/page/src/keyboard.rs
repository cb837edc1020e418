//! Keys: one chord, or the events that type a text.

use pillion_model::keys::{Chord, Key, Modifier};
use pillion_model::node::Node;
use pillion_model::target::Target;
use pillion_model::{Code, Result};

use crate::engine::Input;
use crate::page::{Frame, Line};
use crate::turn::{NO_ARGS, Turn};

pub(crate) const SELECT_ALL: &str = "ControlOrMeta+A";
/// From Hangul on, scripts are written through an input method.
const FIRST_COMPOSED: char = '\u{1100}';

/// The key that types `c`, and whether it needs Shift. Letters of other alphabets have keys too, as on their own layouts.
pub(crate) fn key_for(c: char) -> Option<(Key, bool)> {
    let foreign = || (Key { key: c.into(), code: String::new(), key_code: 0 }, false);
    Key::typing(c).or_else(|| (c.is_alphabetic() && c < FIRST_COMPOSED).then(foreign))
}

/// The events that type one character, and the modifiers to hold for them.
pub(crate) fn typing(c: char) -> (Vec<Input>, &'static [Modifier]) {
    match key_for(c) {
        Some((key, shift)) => {
            (vec![Input::KeyDown(key.clone()), Input::KeyUp(key)], if shift { &[Modifier::Shift] } else { &[] })
        }
        None => (vec![Input::Text(c.into())], &[]),
    }
}

impl Turn<'_> {
    /// Sends a chord, such as `Control+A`, to whatever has the focus.
    pub(crate) async fn strike(&mut self, what: &str, chord: &Chord) -> Result<()> {
        let held = || chord.modifiers.iter().map(|modifier| modifier.key());
        let down = held().chain([chord.key.clone()]).map(Input::KeyDown);
        let up = [chord.key.clone()].into_iter().chain(held().rev()).map(Input::KeyUp);
        self.send(what, &down.chain(up).collect::<Vec<_>>(), &chord.modifiers).await
    }

    /// Like [`Self::strike`], for a chord by its name.
    pub(crate) async fn chord(&mut self, what: &str, name: &str) -> Result<()> {
        self.strike(what, &Chord::parse(name)?).await
    }

    /// Like [`Self::strike`], and makes sure that `frame` got the key.
    pub(crate) async fn strike_witnessed(&mut self, frame: &Frame, what: &str, chord: &Chord) -> Result<()> {
        self.tell(frame, "witnessAnyKey", NO_ARGS).await?;
        self.strike(what, chord).await?;
        self.verdict(frame).await.map(drop)
    }

    /// Gives an element the focus. `selection` is `all`, `end` or `keep`.
    pub(crate) async fn focus(&self, line: &Line, selection: &str) -> Result<()> {
        if self.ask(&line.frame, "focusField", (line.id(), selection)).await? == Some(true) {
            return Ok(());
        }
        let label = line.node.label();
        Err(Code::NotActionable
            .because(format!("{label} does not take the keyboard's focus, so no key was sent. Click it first.")))
    }

    /// The frame that keys go to, and the element in it that has the focus.
    async fn focused(&self) -> Result<(std::sync::Arc<Frame>, Option<Line>)> {
        let mut frame = Frame::top();
        loop {
            let node = self.ask::<Option<Node>>(&frame, "describeFocus", NO_ARGS).await?.flatten();
            let line = node.map(|node| self.line(node, &frame));
            let iframe: Vec<_> = line.iter().filter(|line| line.node.role == "iframe").map(Line::id).collect();
            match self.frames_in(&frame, &iframe).await?.pop() {
                Some(inner) => frame = inner,
                None => return Ok((frame, line)),
            }
        }
    }

    /// `name` is the chord as the agent wrote it.
    pub async fn press_key(&mut self, name: &str, chord: &Chord, target: Option<&Target>) -> Result<()> {
        if let Some(target) = target {
            let line = self.resolve(target).await?;
            self.tell(&line.frame, "bringIntoView", (line.id(), true)).await?;
            self.focus(&line, "keep").await?;
        }
        let (frame, focused) = self.focused().await?;
        let place = focused.map(|line| format!(" on {}", line.node.label())).unwrap_or_default();
        self.page.engine.announce(&format!("Pressing a key{place}"));
        self.begin(&frame).await?;
        self.strike_witnessed(&frame, &format!("The key {name}"), chord).await?;
        self.done(format!("Pressed {name}{place}."));
        self.settle().await
    }
}
