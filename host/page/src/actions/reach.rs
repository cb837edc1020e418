//! Waiting until an element is visible, enabled, at rest and really under a point of the screen.

use std::sync::Arc;

use pillion_model::{Code, ControlContext, Error, Node, Result, Target};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::read::resolve::{RETRY, went_away};
use crate::{Frame, InputEvent, Line, Point, Turn, collector};

/// After the three ways to scroll have failed, the cover may be a menu that our own pointer holds open.
const LIFT_POINTER_AT: usize = 3;
/// How often to point at the row of an element that does not show.
const MAX_HOVERS: usize = 2;

#[derive(Debug, Clone, Copy, Serialize)]
pub(crate) struct Approach {
    /// Whether the decoration that a widget draws over its input counts as the input.
    field: bool,
    enabled: bool,
    /// Whether a press follows, which the collector should then check.
    press: bool,
    /// Whether to take the page as it stands, and not scroll.
    still: bool,
    place: Place,
    attempt: usize,
}

/// Where on an element to aim.
#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
enum Place {
    Uncovered,
    /// Where nothing inside it is drawn.
    Blank,
    /// Also where a clear layer of its own box lies over it.
    UnderClearLayer,
}

impl Approach {
    pub const PRESS: Self =
        Self { field: false, enabled: true, press: true, still: false, place: Place::Uncovered, attempt: 0 };
    pub const PRESS_BLANK: Self = Self { still: true, place: Place::Blank, ..Self::PRESS };
    pub const PRESS_FIELD: Self = Self { field: true, ..Self::PRESS };
    pub const FIELD: Self = Self { press: false, ..Self::PRESS_FIELD };
    pub const HOVER: Self = Self { enabled: false, press: false, ..Self::PRESS };
    pub const DROP: Self = Self { place: Place::UnderClearLayer, ..Self::HOVER };
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Obstacle {
    Stale,
    Hidden,
    Disabled,
    Moving,
    Offscreen,
    Pill,
    Covered(Node),
    /// Wherever it can be pressed, something inside it would take the press.
    Filled(Node),
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Aim {
    Ready {
        point: Point,
        #[serde(default)]
        link: LinkFacts,
    },
    Blocked {
        why: Obstacle,
        at: Option<Point>,
        /// What may show it, while the pointer is over that.
        hover: Option<Box<Node>>,
    },
}

/// What a click would open.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LinkFacts {
    pub opens_tab: bool,
    /// The scheme of its link, such as `tel:`.
    pub scheme: Option<String>,
    /// What it would commit, where a press is to follow.
    #[serde(default)]
    pub control: Option<Box<ControlContext>>,
    /// Whether the press takes the focus from a field.
    #[serde(default)]
    pub leaves_field: bool,
}

pub(crate) struct Reached {
    pub line: Line,
    /// In the top frame's viewport.
    pub point: Point,
    pub link: LinkFacts,
}

impl Turn<'_> {
    /// Waits until the element can be acted on, and begins the action.
    pub(crate) async fn reach(&mut self, target: &Target, mut approach: Approach, limit: Instant) -> Result<Reached> {
        // Aiming checks a ref's element as well as resolving would, so the first try goes without that round trip.
        let mut remembered = if let Target::Ref(number) = target { self.page.line_of(*number) } else { None };
        let mut hovers_left = MAX_HOVERS;
        loop {
            let unchecked = remembered.is_some();
            let line = match remembered.take() {
                Some(line) => line,
                None => self.resolve_by(target, limit).await?,
            };
            self.mark_frames(&line.frame);
            let watching = self.start_watching(Some(&line.frame));
            let (frame, why, at) = match tokio::try_join!(biased; watching, self.aim(&line, approach))?.1 {
                (_, Aim::Ready { point, link }) => return Ok(Reached { line, point, link }),
                (_, Aim::Blocked { why: Obstacle::Stale, .. }) if unchecked => continue,
                (frame, Aim::Blocked { hover: Some(host), .. }) if hovers_left > 0 => {
                    hovers_left -= 1;
                    if let Some(to) = self.point_on(&self.line(*host, &frame), true).await? {
                        self.in_page(self.page.engine.input(&[InputEvent::Move { to, held: None }], &[])).await?;
                        self.tell(&frame, collector::next_frame()).await?;
                    }
                    continue;
                }
                (frame, Aim::Blocked { why, at, .. }) => (frame, why, at),
            };
            if Instant::now() >= limit || matches!(why, Obstacle::Filled(_)) {
                return Err(self.explain(&line, &frame, why));
            }
            match (why, at) {
                (Obstacle::Pill, Some(point)) => self.in_page(self.page.engine.step_aside(point)).await?,
                (Obstacle::Covered(_) | Obstacle::Offscreen, _) => {
                    if approach.attempt == LIFT_POINTER_AT {
                        let away = [InputEvent::Move { to: Point { x: 1.0, y: 1.0 }, held: None }];
                        self.in_page(self.page.engine.input(&away, &[])).await?;
                    }
                    // Once every alignment has been tried, a cover can only go away by itself.
                    if approach.attempt > 2 * LIFT_POINTER_AT {
                        self.pause(RETRY * 5).await?;
                        approach.attempt += 2;
                    }
                    approach.attempt += 1;
                }
                _ => self.pause(RETRY).await?,
            }
        }
    }

    /// A point on an element, in the middle of an action. Only if `may_scroll` is it brought into view.
    pub(crate) async fn point_on(&mut self, line: &Line, may_scroll: bool) -> Result<Option<Point>> {
        for attempt in 0..if may_scroll { LIFT_POINTER_AT } else { 1 } {
            match self.aim(line, Approach { still: !may_scroll, attempt, ..Approach::DROP }).await?.1 {
                Aim::Ready { point, .. } => return Ok(Some(point)),
                Aim::Blocked { why: Obstacle::Pill, at: Some(at), .. } => {
                    self.in_page(self.page.engine.step_aside(at)).await?
                }
                Aim::Blocked { .. } => {}
            }
        }
        Ok(None)
    }

    /// Aims in the element's frame, then through each frame around it. Returns the frame that had the last word.
    async fn aim(&self, line: &Line, approach: Approach) -> Result<(Arc<Frame>, Aim)> {
        let gone = || Aim::Blocked { why: Obstacle::Stale, at: None, hover: None };
        let mut frame = &line.frame;
        let mut aim = self.ask(frame, collector::aim(line.handle(), approach)).await?.unwrap_or_else(gone);
        for (parent, element) in line.frame.enclosing() {
            let Aim::Ready { point, link } = aim else { break };
            frame = parent;
            aim = match self.ask(parent, collector::through_frame(*element, point)).await?.unwrap_or_else(gone) {
                Aim::Ready { point, .. } => Aim::Ready { point, link },
                blocked => blocked,
            };
        }
        Ok((frame.clone(), aim))
    }

    fn explain(&mut self, line: &Line, frame: &Arc<Frame>, why: Obstacle) -> Error {
        let refuse = |why: &str, cause| Code::NotActionable.because(format!("{} {why}", line.label())).caused_by(cause);
        match why {
            Obstacle::Stale => went_away(line).caused_by("the element changed or went away"),
            Obstacle::Hidden => {
                refuse("is not visible.", "the element was not visible").hint("Open or hover whatever shows it first.")
            }
            Obstacle::Disabled => {
                refuse("is disabled.", "the element was disabled").hint("Find out from the page what enables it.")
            }
            Obstacle::Moving => refuse("does not come to rest.", "the element kept moving")
                .retry_hint("Try again, or use the keyboard."),
            Obstacle::Offscreen => {
                refuse("cannot be scrolled into view.", "the element could not be scrolled into view")
                    .hint("Open whatever shows it first.")
            }
            Obstacle::Pill => refuse("lies under pillion's own pill.", "the pill covered the element")
                .hint("Scroll, or ask the user to enlarge the window."),
            Obstacle::Filled(node) => {
                let inner = self.line(node, frame);
                refuse("is filled with controls of its own, and a press would land on one.", "it holds other controls")
                    .nothing_done()
                    .listing_under("Name the one that you mean, such as:", vec![self.page.print(&inner)])
            }
            Obstacle::Covered(node) => {
                let cover = self.line(node, frame);
                refuse("is covered.", "something covered the element")
                    .nothing_done()
                    .listing_under("Close or answer what lies over it:", vec![self.page.print(&cover)])
            }
        }
    }
}
