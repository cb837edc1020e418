//! Scrolling the page and its containers.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use pillion_model::{Code, Node, Result, Target};
use serde::{Deserialize, Serialize};
use tokio::time::Instant;

use crate::{Frame, InputEvent, Line, Point, Turn, collector};

/// In pixels of the wheel.
const ALL_THE_WAY: f64 = 1e7;
const NOTCH: f64 = 120.0;
const MAX_NOTCHES: f64 = 40.0;
/// A clock changes fewer pieces of a box than this, and changes them again within `CLOCK_TICK`.
const MIN_MOVED_PIECES: usize = 4;
const CLOCK_TICK: Duration = Duration::from_millis(1_200);

/// A box in which the browser has nothing to scroll.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct WheelBox {
    node: Node,
    /// Of its part in view, along the way of the scroll.
    size: f64,
    is_picture: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
    Top,
    Bottom,
}

impl Turn<'_> {
    /// Scrolls the page, or the container at `target`. With a target and no direction, brings it into view.
    pub async fn scroll(
        &mut self,
        direction: Option<Direction>,
        amount: Option<u32>,
        target: Option<&Target>,
    ) -> Result<()> {
        let line = match target {
            Some(target) => Some(self.resolve(target).await?),
            None => None,
        };
        self.page.engine.announce("Scrolling");
        let mut frame = line.as_ref().map_or_else(Frame::top, |line| line.frame.clone());
        let mut element = line.as_ref().map(Line::id);
        if let (Some(line), None, None) = (&line, direction, amount) {
            self.begin(&frame).await?;
            if self.ask(&frame, collector::bring_into_view(line.id(), false)).await? != Some(true) {
                return Err(Code::NotActionable.because(format!("{} cannot be brought into view.", line.label())));
            }
            self.say(format!("Scrolled to {}.", line.label()));
            return self.settle().await;
        }
        if let Some(line) = line.filter(|line| line.node.role == "iframe")
            && let Some(inner) = self.frames_in(&frame, &[line.id()]).await?.pop()
        {
            (frame, element) = (inner, None);
        }
        let direction = direction.unwrap_or(Direction::Down);
        if self.scroll_by_wheel(&frame, element, direction, amount).await? {
            return Ok(());
        }
        self.begin(&frame).await?;
        let moved = self.ask(&frame, collector::scroll_container(element, direction, amount)).await?;
        let is_pdf = moved.is_none_or(|moved| moved == 0) && self.is_pdf(&frame).await?;
        self.say(match moved {
            Some(moved @ 1..) => format!("Scrolled by {moved} px."),
            _ if is_pdf => "Did not scroll: this is a PDF. browser_read_page gives the text of all its pages.".into(),
            _ => "Did not scroll: there is no more in that direction, or the page holds its place.".into(),
        });
        self.settle().await
    }

    /// Some grids and editors scroll by their own script alone. Returns whether the wheel has done something.
    async fn scroll_by_wheel(
        &mut self,
        frame: &Arc<Frame>,
        element: Option<u64>,
        direction: Direction,
        amount: Option<u32>,
    ) -> Result<bool> {
        let is_vertical = !matches!(direction, Direction::Left | Direction::Right);
        let Some(WheelBox { node, size, is_picture }) =
            self.ask(frame, collector::wheel_box(element, is_vertical)).await?
        else {
            return Ok(false);
        };
        let line = self.line(node, frame);
        let Some(place) = self.box_in_tab(&line).await? else { return Ok(false) };
        let at = Point { x: place.x + place.width / 2.0, y: place.y + place.height / 2.0 };
        let goes_to_end = matches!(direction, Direction::Top | Direction::Bottom);
        let distance = if goes_to_end { ALL_THE_WAY } else { amount.map_or((size * 0.85).round(), f64::from) };
        // Some pages count the notches, and not their length.
        let notches = (distance / NOTCH).ceil().min(MAX_NOTCHES);
        let step =
            if matches!(direction, Direction::Up | Direction::Left | Direction::Top) { -distance } else { distance }
                / notches;
        let by = if is_vertical { Point { x: 0.0, y: step } } else { Point { x: step, y: 0.0 } };
        self.in_page(self.page.engine.input(&[InputEvent::Move { to: at, held: None }], &[])).await?;
        let (limit, mut has_moved) = (self.action_limit(), false);
        loop {
            let before = self.pieces_in(&line, is_vertical).await?;
            self.begin(frame).await?;
            self.tell(frame, collector::confine_wheel()).await?;
            self.in_page(self.page.engine.input(&vec![InputEvent::Wheel { at, by }; notches as usize], &[])).await?;
            self.tell(frame, collector::next_frame()).await?;
            self.settle().await?;
            let moves = self.has_wheel_moved(&line, is_vertical, &before).await?;
            has_moved |= moves;
            if !moves || !goes_to_end || Instant::now() >= limit {
                break;
            }
        }
        if has_moved {
            self.say("Turned the wheel, and what shows there has changed.");
        } else if is_picture {
            self.say("Turned the wheel over a canvas. Only browser_screenshot can show whether it has moved.");
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    async fn pieces_in(&self, line: &Line, is_vertical: bool) -> Result<HashSet<u64>> {
        let pieces = self.ask_about(&line.frame, collector::pieces_of_content(line.id(), is_vertical)).await?;
        Ok(pieces.unwrap_or_default().into_iter().collect())
    }

    /// Where only a small part of the box is new, that may be a clock. It counts only if it then stays as it is.
    async fn has_wheel_moved(&mut self, line: &Line, is_vertical: bool, before: &HashSet<u64>) -> Result<bool> {
        let after = self.pieces_in(line, is_vertical).await?;
        let mut new = &after - before;
        if after.is_empty() || new.len() >= MIN_MOVED_PIECES && 2 * new.len() > after.len() {
            return Ok(after != *before);
        }
        let limit = self.within(CLOCK_TICK);
        while !new.is_empty() && Instant::now() < limit {
            self.pause(CLOCK_TICK / 10).await?;
            new = &new & &self.pieces_in(line, is_vertical).await?;
        }
        Ok(!new.is_empty())
    }
}
