//! Clicking and pointing.

use futures_util::FutureExt;
use pillion_model::{Code, Modifier, Node, Result, Risk, Target, brief};
use serde::Deserialize;
use tokio::time::Instant;

use crate::actions::reach::{Approach, LinkFacts, Reached};
use crate::read::resolve::went_away;
use crate::{Frame, InputEvent, Line, MouseButton, Permit, PlannedAction, Point, Turn, collector};

/// Pages take a longer one for a long press.
const LONGEST_PRESS: std::time::Duration = std::time::Duration::from_millis(350);

#[derive(Debug, Clone)]
pub enum Spot {
    Target(Target),
    /// In pixels of the last screenshot.
    Pixel(Point),
}

#[derive(Debug, Clone)]
pub struct Click {
    pub button: MouseButton,
    pub count: u8,
    pub modifiers: Vec<Modifier>,
}

impl Click {
    pub(crate) const PLAIN: Self = Self { button: MouseButton::Left, count: 1, modifiers: Vec::new() };

    fn events(&self, at: Point) -> Vec<InputEvent> {
        let button = self.button;
        let presses = (1..=self.count)
            .flat_map(|count| [InputEvent::Press { at, button, count }, InputEvent::Release { at, button, count }]);
        std::iter::once(InputEvent::Move { to: at, held: None }).chain(presses).collect()
    }

    /// For an approval.
    fn order(&self) -> String {
        let held: String = self.modifiers.iter().map(|modifier| format!("{modifier:?}+")).collect();
        format!("{held}{}", self.verb().trim_end_matches("ed"))
    }

    fn verb(&self) -> &'static str {
        match (self.button, self.count) {
            (MouseButton::Right, _) => "Right-clicked",
            (MouseButton::Middle, _) => "Middle-clicked",
            (MouseButton::Left, 1) => "Clicked",
            (MouseButton::Left, 2) => "Double-clicked",
            (MouseButton::Left, _) => "Triple-clicked",
        }
    }
}

/// How the collector saw input arrive.
#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Arrival {
    Unseen,
    /// The press arrived, but no click followed.
    Pressed,
    Landed,
    /// It would have reached another element, and was stopped.
    Stopped,
    /// The element moved between the press and the release, so there was no click.
    Slipped,
    /// The first click landed and put another control in its place, so the next were stopped.
    Cut,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum AtPoint {
    Nothing,
    Pill,
    /// What is there has scrolled since the screenshot.
    Moved,
    Element {
        node: Node,
        link: LinkFacts,
        /// For a frame, the point in its own viewport.
        inner: Option<Point>,
    },
}

enum Try {
    Clicked(Arrival),
    /// The person has approved, so the page must be looked at again.
    Approved,
    Missed,
}

/// A link whose address cannot be parsed has the scheme `:`.
fn is_for_another_program(scheme: &str) -> bool {
    !matches!(scheme, "http:" | "https:" | "javascript:" | "blob:" | "data:" | "about:" | ":")
}

fn slipped_away(line: &Line) -> pillion_model::Error {
    let label = line.label();
    Code::NotActionable
        .because(format!("{label} moves or changes under the pointer, so it was not clicked."))
        .hint("Try the keyboard.")
}

impl Turn<'_> {
    pub async fn click(&mut self, spot: &Spot, click: &Click) -> Result<()> {
        let (line, verdict) = match spot {
            Spot::Target(target) => self.press(target, click, Approach::PRESS).await?,
            Spot::Pixel(pixel) => self.press_pixel(*pixel, click).await?,
        };
        let label = line.label();
        self.done(match verdict {
            Arrival::Pressed => format!("Pressed {label}. The page changed it on the press, so no click followed."),
            Arrival::Cut => format!("Clicked {label} only once, since another control then took its place."),
            _ => format!("{} {label}.", click.verb()),
        });
        self.settle().await
    }

    /// A plain click that is one step of an action. Returns what it has clicked.
    pub(crate) async fn click_and_settle(&mut self, target: &Target, approach: Approach) -> Result<Line> {
        let (line, _) = self.press(target, &Click::PLAIN, approach).await?;
        self.settle().await.map(|()| line)
    }

    /// Presses a blank place beside a field, if there is one. That closes its list or calendar, and no dialog around it.
    pub(crate) async fn press_beside(&mut self, field: &Line) -> Result<()> {
        let Some(node) = self.ask_about(&field.frame, collector::blank_beside(field.id())).await? else {
            return Ok(());
        };
        let (target, label) = (self.pin(&self.line(node, &field.frame))?, field.label());
        let act = format!("Click beside {label}");
        let planned = PlannedAction::new(Risk::Routine, act, &self.url_of(field), Vec::new(), ());
        let permit = self.permit_as_it_is(planned, &format!("The click beside {label}")).await?;
        let Reached { point, .. } = match self.reach(&target, Approach::PRESS_BLANK, Instant::now()).await {
            Err(error) if error.code.is_of_the_element() => return Ok(()),
            reached => reached?,
        };
        self.send(&permit, &Click::PLAIN.events(point), &[]).await?;
        self.verdict(&field.frame).await?;
        self.settle().await
    }

    /// Clicks an element, and makes sure that it was this element. The caller settles.
    async fn press(&mut self, target: &Target, click: &Click, approach: Approach) -> Result<(Line, Arrival)> {
        let mut limit = self.action_limit();
        loop {
            let reached = self.reach(target, approach, limit).await?;
            match self.press_at(&reached, click).await? {
                Try::Clicked(verdict) => return Ok((reached.line, verdict)),
                Try::Approved => limit = self.action_limit(),
                Try::Missed if Instant::now() >= limit => return Err(slipped_away(&reached.line)),
                Try::Missed => {}
            }
        }
    }

    /// The planned action of a press on what has been reached, unless that must not be pressed at all.
    pub(crate) fn plan_press(&self, act: String, reached: &Reached, button: MouseButton) -> Result<PlannedAction> {
        let Reached { line, point, link } = reached;
        if let Some(scheme) = link.scheme.as_deref().filter(|scheme| is_for_another_program(scheme)) {
            return Err(Code::OriginBlocked.because(format!(
                "{} is a link of the kind {}, for another program. Only http and https links can be followed.",
                line.label(),
                brief(scheme)
            )));
        }
        let control = link.control.as_ref().ok_or_else(|| went_away(line))?;
        self.check_control(control)?;
        let risk = if button == MouseButton::Right { Risk::Routine } else { control.risk().max(self.least_risk) };
        let planned = PlannedAction::on(risk, act, line, control).at(*point);
        Ok(if button == MouseButton::Left && (risk > Risk::Routine || control.may_submit()) {
            planned.submitting(control)
        } else {
            planned
        })
    }

    /// One try at a click that the collector is ready to check.
    async fn press_at(&mut self, reached: &Reached, click: &Click) -> Result<Try> {
        let Reached { line, point, link } = reached;
        let label = line.label();
        let planned = self.plan_press(format!("{} {label}", click.order()), reached, click.button)?;
        if click.count > 1 && planned.risk > Risk::Routine && self.call.policy.asks(planned.risk) {
            let verb = planned.risk.verb();
            return Err(Code::InvalidArgument
                .because(format!("Each click on {label} may {verb}, and an approval covers one."))
                .hint("Leave count out."));
        }
        let Some(permit) = self.permit(planned, &format!("The click on {label}"), Some(line)).await? else {
            return Ok(Try::Approved);
        };
        self.page.engine.announce(&format!("Clicking {label}"));
        if !self.has_pointer(&line.frame, *point).await? {
            return Ok(Try::Missed);
        }
        let mut modifiers = click.modifiers.clone();
        let opens_tab = link.opens_tab && modifiers.is_empty() && click.button == MouseButton::Left;
        let behind = if opens_tab { self.page.engine.background_modifier() } else { None };
        if let Some(modifier) = behind {
            // For a link that cannot be held.
            modifiers.push(modifier);
            self.tell(&line.frame, collector::hold_link()).await?;
        }
        let events = click.events(*point);
        if link.leaves_field {
            self.press_slowly(&permit, &events, &modifiers).await?;
        } else {
            self.send(&permit, &events, &modifiers).await?;
        }
        match self.verdict(&line.frame).await? {
            verdict @ (Arrival::Landed | Arrival::Pressed | Arrival::Cut) => {
                if behind.is_some()
                    && let Some(held) = self.ask_about(&line.frame, collector::take_held_link()).await?
                {
                    self.in_browser(self.page.engine.follow(held)).await?;
                }
                Ok(Try::Clicked(verdict))
            }
            _ => {
                self.sent = None;
                self.hold_to_approval();
                Ok(Try::Missed)
            }
        }
    }

    /// Many a field commits its value a moment after it is left. Under a finger, that is before the release.
    async fn press_slowly(&mut self, permit: &Permit, events: &[InputEvent], modifiers: &[Modifier]) -> Result<()> {
        let (down, up) = events.split_at(2);
        let held = async {
            self.send(permit, down, modifiers).await?;
            self.await_effects(LONGEST_PRESS).await?;
            self.check_ready().await
        };
        if let Err(error) = held.await {
            self.page.engine.input(&up[..1], modifiers).now_or_never();
            return Err(error);
        }
        self.send(permit, up, modifiers).await
    }

    /// A document that is gone or leaving has taken the input: had it been stopped, the document would still be there.
    ///
    /// Settling starts at the same time, so that the two share a frame.
    pub(crate) async fn verdict(&mut self, frame: &Frame) -> Result<Arrival> {
        let (verdict, round) =
            tokio::try_join!(biased; self.ask_about(frame, collector::take_verdict()), self.round())?;
        if let Some(mark) = &mut self.mark {
            mark.round = round;
        }
        match verdict.unwrap_or(Arrival::Landed) {
            Arrival::Unseen => Err(Code::NotActionable.because(
                "The page was not seen to get the input. A prompt of the browser's own may be open over the tab: ask \
                 the user to answer it, or go on in a new tab.",
            )),
            verdict => Ok(verdict),
        }
    }

    /// The browser routes input to a frame by what it last drew, so the pointer is tried there before the press.
    async fn has_pointer(&self, frame: &Frame, to: Point) -> Result<bool> {
        if frame.parent.is_none() {
            return Ok(true);
        }
        self.in_page(self.page.engine.input(&[InputEvent::Move { to, held: None }], &[])).await?;
        Ok(self.ask(frame, collector::is_under_pointer()).await? == Some(true))
    }

    async fn press_pixel(&mut self, pixel: Point, click: &Click) -> Result<(Line, Arrival)> {
        loop {
            let point = self.point_in_shot(pixel).await?;
            let (mut reached, within) = self.element_at(point).await?;
            let line = &reached.line;
            if line.node.states.iter().any(|state| state == "disabled") {
                return Err(
                    Code::NotActionable.because(format!("{} is at that point, and it is disabled.", line.label()))
                );
            }
            let limit = self.action_limit();
            while !self.has_pointer(&line.frame, point).await? && Instant::now() < limit {}
            self.begin(&line.frame).await?;
            reached.link.control =
                self.ask_about(&line.frame, collector::check_press(line.handle(), false, within)).await?;
            match self.press_at(&reached, click).await? {
                Try::Clicked(verdict) => return Ok((reached.line, verdict)),
                Try::Approved => {}
                Try::Missed => return Err(slipped_away(line)),
            }
        }
    }

    /// The innermost element at a point of the top viewport, and that point in the element's own frame.
    pub(super) async fn element_at(&mut self, point: Point) -> Result<(Reached, Point)> {
        let (mut frame, mut at, mut asked_pill) = (Frame::top(), point, false);
        loop {
            match self.ask(&frame, collector::what_is_at(at)).await? {
                Some(AtPoint::Pill) if !std::mem::replace(&mut asked_pill, true) => {
                    self.in_page(self.page.engine.step_aside(point)).await?;
                }
                Some(AtPoint::Element { node, link, inner }) => {
                    let line = self.line(node, &frame);
                    let Some(inner) = inner else { return Ok((Reached { line, point, link }, at)) };
                    let Some(child) = self.frames_in(&frame, &[line.id()]).await?.pop() else { break };
                    (frame, at) = (child, inner);
                }
                Some(AtPoint::Moved) => return Err(crate::read::capture::changed()),
                _ => break,
            }
        }
        Err(Code::NotActionable.because("Nothing that you may click is at that point.").hint("Take a new screenshot."))
    }

    /// Moves the pointer to where the keyboard is about to work. The page handles a lone move only at its next
    /// frame, so this does not wait for it.
    pub(crate) fn glide(&self, to: Point) {
        self.page.engine.input(&[InputEvent::Move { to, held: None }], &[]).now_or_never();
    }

    pub async fn hover(&mut self, target: &Target) -> Result<()> {
        let Reached { line, point, .. } = self.reach(target, Approach::HOVER, self.action_limit()).await?;
        let label = line.label();
        self.page.engine.announce(&format!("Pointing at {label}"));
        let planned = PlannedAction::new(Risk::None, format!("Point at {label}"), &self.url_of(&line), Vec::new(), ());
        let permit = self.permit_as_it_is(planned, "The pointer's move").await?;
        self.send(&permit, &[InputEvent::Move { to: point, held: None }], &[]).await?;
        self.done(format!("The pointer is over {label}."));
        self.settle().await
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_browsers_own_links_are_followed() {
        for (scheme, is_foreign) in [("https:", false), ("blob:", false), (":", false), ("tel:", true), ("file:", true)]
        {
            assert_eq!(is_for_another_program(scheme), is_foreign, "{scheme}");
        }
    }
}
