//! Scrolling the page and its containers.

use pillion_model::{Code, Result, Target};
use serde::Serialize;

use crate::{Frame, Line, Turn, collector};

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
        self.begin(&frame).await?;
        let moved = self
            .ask(&frame, collector::scroll_container(element, direction.unwrap_or(Direction::Down), amount))
            .await?;
        self.say(match moved {
            Some(moved @ 1..) => format!("Scrolled by {moved} px."),
            _ => "Did not scroll: there is no more in that direction, or the page holds its place.".into(),
        });
        self.settle().await
    }
}
