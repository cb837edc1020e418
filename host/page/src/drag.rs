//! Dragging one element onto another. Native drag-and-drop, sortable lists and sliders all need several moves with the
//! button held, and a frame after each.

use pillion_model::target::Target;
use pillion_model::{Code, Result};

use crate::engine::{Button, Input, Point};
use crate::page::Frame;
use crate::pointer::Verdict;
use crate::reach::{Approach, Reached};
use crate::turn::{NO_ARGS, Turn};

/// Past any threshold that tells a drag from a click.
const LIFT: f64 = 12.0;
const STEPS: u8 = 8;

fn between(from: Point, to: Point, share: f64) -> Point {
    Point { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share }
}

impl Turn<'_> {
    pub async fn drag(&mut self, target: &Target, to: &Target) -> Result<()> {
        let destination = self.resolve(to).await?;
        let to = self.pin(&destination)?;
        let Reached { line, point, .. } =
            self.reach(target, Approach::PRESS, self.within(self.call.limits.action)).await?;
        let (label, onto) = (line.node.label(), destination.node.label());
        self.page.engine.announce(&format!("Dragging {label}"));

        let what = format!("The start of a drag of {label}");
        let press = [Input::Move { to: point, held: None }, Input::Press { at: point, button: Button::Left, count: 1 }];
        self.send(&what, &press, &[]).await?;
        let mut at = point;
        let carried = match self.verdict(&line.frame).await {
            Ok(Verdict::Stopped) => {
                Err(Code::NotActionable.because(format!("{label} moved away under the pointer. Try again.")))
            }
            Ok(_) => self.carry(&what, &mut at, &to).await,
            Err(error) => Err(error),
        };
        // The button must come up however the drag went, but a failed one must drop nothing anywhere.
        let release = [Input::Release { at: if carried.is_ok() { at } else { point }, button: Button::Left, count: 0 }];
        let released = self.send(&format!("The drag of {label}"), &release, &[]).await;
        carried.and(released)?;
        self.done(format!("Dragged {label} and let go over {onto}."));
        self.mark.iter_mut().for_each(|mark| mark.round = None);
        self.settle().await
    }

    async fn carry(&mut self, what: &str, at: &mut Point, to: &Target) -> Result<()> {
        // Measured before the lift, since a list makes room for what is dragged over it.
        let area = self.box_of(to).await?;
        let (start, end) = (*at, Point { x: area.x + area.width / 2.0, y: area.y + area.height / 2.0 });
        let lift = (LIFT / (end.x - start.x).hypot(end.y - start.y)).min(1.0);
        let shares = (1..=STEPS).map(|step| lift + (1.0 - lift) * f64::from(step) / f64::from(STEPS));
        // The last move comes twice, since a drop zone counts only one that follows its entering.
        for share in [lift / 2.0, lift].into_iter().chain(shares).chain([1.0]) {
            *at = between(start, end, share);
            self.send(what, &[Input::Move { to: *at, held: Some(Button::Left) }], &[]).await?;
            self.tell(&Frame::top(), "nextFrame", NO_ARGS).await?;
        }
        self.round().await.map(drop)
    }
}
