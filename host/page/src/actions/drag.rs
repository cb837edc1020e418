//! Dragging one element onto another, or to a point. Native drag-and-drop, sortable lists and sliders all need several moves with the
//! button held, and a frame after each.

use pillion_model::{Code, Result, Target};
use tokio::time::Instant;

use crate::actions::pointer::Arrival;
use crate::actions::reach::{Approach, Reached};
use crate::permit::holds_secret;
use crate::{Frame, InputEvent, Line, MouseButton, Permit, Point, Spot, Turn, collector};

/// Past any threshold that tells a drag from a click.
const LIFT: f64 = 12.0;
const STEPS: u8 = 8;
const LAST_RELEASE: std::time::Duration = std::time::Duration::from_secs(1);

/// Where a drag lets go: at a point, or else in the middle of an element.
struct DropPlace {
    line: Line,
    point: Option<Point>,
}

impl DropPlace {
    fn words(&self) -> String {
        let at = self.point.map(|Point { x, y }| format!(" at {x:.0}, {y:.0}")).unwrap_or_default();
        format!("{}{at}", self.line.label())
    }
}

impl Turn<'_> {
    pub async fn drag(&mut self, target: &Target, to: &Spot) -> Result<()> {
        let mut end = match to {
            Spot::Target(to) => {
                // A clear layer that goes by itself was only a sign of being busy. One that stays is the drop zone.
                let reached = match self.reach(to, Approach::HOVER, self.action_limit()).await {
                    Err(error) if error.code == Code::NotActionable => {
                        self.reach(to, Approach::DROP, Instant::now()).await
                    }
                    reached => reached,
                };
                DropPlace { line: reached?.line, point: None }
            }
            Spot::Pixel(pixel) => self.place_at(*pixel).await?,
        };
        let (Reached { line, point, .. }, permit) = loop {
            let reached = self.reach(target, Approach::PRESS, self.action_limit()).await?;
            // Reaching may have scrolled.
            if let Spot::Pixel(pixel) = to {
                end = self.place_at(*pixel).await?;
            }
            let (landing, onto) = (self.context_of(&end.line).await?.risk_of_drop(), end.words());
            let label = reached.line.label();
            if reached.link.control.as_ref().is_some_and(|control| control.entrusted) {
                return Err(holds_secret());
            }
            // A drag that ends where it began is a click.
            let mut planned = self.plan_press(format!("Drag {label} onto {onto}"), &reached, MouseButton::Left)?;
            planned.risk = planned.risk.max(landing);
            if let Some(permit) = self.permit(planned, &format!("The drag of {label}"), Some(&reached.line)).await? {
                break (reached, permit);
            }
        };
        let label = line.label();
        self.page.engine.announce(&format!("Dragging {label}"));

        let press = [
            InputEvent::Move { to: point, held: None },
            InputEvent::Press { at: point, button: MouseButton::Left, count: 1 },
        ];
        self.send(&permit, &press, &[]).await?;
        let mut at = point;
        let carried = match self.verdict(&line.frame).await {
            Ok(Arrival::Stopped) => Err(Code::NotActionable
                .because(format!("{label} moved away under the pointer."))
                .retry_hint("Try again.")),
            Ok(_) => self.carry(&permit, &mut at, &end).await,
            Err(error) => Err(error),
        };
        // The button must come up however the drag went, but a failed one must drop nothing anywhere.
        let release =
            [InputEvent::Release { at: if carried.is_ok() { at } else { point }, button: MouseButton::Left, count: 0 }];
        let released = self.send(&permit, &release, &[]).await;
        if released.as_ref().is_err_and(|error| error.code == Code::Timeout) {
            // A call that is cancelled or late sends nothing more.
            _ = tokio::time::timeout(LAST_RELEASE, self.page.engine.input(&release, &[])).await;
        }
        carried.and(released)?;
        self.done(format!("Dragged {label} and let go over {}.", end.words()));
        self.tell(&line.frame, collector::note_drop()).await?;
        if let Some(mark) = &mut self.mark {
            mark.round = None;
        }
        self.settle().await
    }

    /// With no screenshot of this page, the pixels are the viewport's own.
    async fn place_at(&mut self, pixel: Point) -> Result<DropPlace> {
        self.locate().await?;
        let point = if self.has_shot() { self.point_in_shot(pixel).await? } else { pixel };
        Ok(DropPlace { line: self.element_at(point).await?.0.line, point: Some(point) })
    }

    async fn carry(
        &mut self,
        permit: &Permit,
        at: &mut Point,
        DropPlace { line: to, point }: &DropPlace,
    ) -> Result<()> {
        // Measured before the lift, since a list makes room for what is dragged over it. But scrolling has to wait for
        // the lift, or the drag would never start.
        let (start, in_view) = (*at, if point.is_some() { *point } else { self.point_on(to, false).await? });
        let toward = in_view.unwrap_or(Point { y: start.y + LIFT, ..start });
        let lift = (LIFT / (toward.x - start.x).hypot(toward.y - start.y)).min(1.0);
        self.move_held(permit, at, toward, &[lift / 2.0, lift]).await?;
        let end = match in_view {
            Some(end) => end,
            None => self.point_on(to, true).await?.ok_or_else(|| {
                let label = to.label();
                Code::NotActionable
                    .because(format!("{label} cannot be reached during the drag, so it was given up."))
                    .retry_hint("Read the page.")
            })?,
        };
        // The last move comes twice, since a drop zone counts only one that follows its entering.
        let shares: Vec<_> = (1..=STEPS).chain([STEPS]).map(|step| f64::from(step) / f64::from(STEPS)).collect();
        self.move_held(permit, at, end, &shares).await?;
        self.round().await.map(drop)
    }

    async fn move_held(&mut self, permit: &Permit, at: &mut Point, to: Point, shares: &[f64]) -> Result<()> {
        let from = *at;
        for &share in shares {
            *at = from.toward(to, share);
            self.send(permit, &[InputEvent::Move { to: *at, held: Some(MouseButton::Left) }], &[]).await?;
            self.tell(&Frame::top(), collector::next_frame()).await?;
        }
        Ok(())
    }
}
