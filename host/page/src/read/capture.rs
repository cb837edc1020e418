//! Screenshots, and the way back from one of their pixels to the page.

use std::sync::Arc;

use pillion_model::{Code, Result, Risk, Target};
use serde::Deserialize;

use crate::engine::Rect;
use crate::read::ReadScope;
use crate::read::frames::{FrameAnswers, Gap, Unread, patiently};
use crate::read::paging::Piece;
use crate::{Capture, Frame, Line, Point, Report, Turn, collector};

const DEFAULT_SIZE: (f64, f64) = (1600.0, 1200.0);
/// Some models refuse a larger side once a conversation holds many images.
const MAX_SIDE: f64 = 2000.0;
/// A taller page is cut, since its text could not be read.
const MAX_PAGE_HEIGHT: f64 = 6000.0;
const MAX_PICTURED_LINES: usize = 5_000;
const MAX_BASE64_BYTES: usize = 3_000_000;

#[derive(Debug, Clone)]
pub enum Framing {
    Viewport,
    Element(Target),
    Page,
}

#[derive(Debug, Clone)]
pub struct Picture {
    pub base64: String,
    pub mime: &'static str,
}

/// What the last screenshot showed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct LastShot {
    region: Rect,
    /// Pixels of the picture for each CSS pixel.
    scale: f64,
    viewport: Rect,
    observation: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Geometry {
    viewport: Rect,
    page: Rect,
    pixel_ratio: f64,
}

#[derive(Deserialize)]
pub(crate) struct Marked {
    drawn: bool,
}

/// What has been drawn for a picture.
pub(crate) struct Marks {
    /// The frames that were drawn in.
    pub frames: Vec<Arc<Frame>>,
    /// The lines that got a label.
    labelled: Vec<Line>,
    /// The frames that are covered whole.
    pub covered: Unread,
}

pub(crate) fn changed() -> pillion_model::Error {
    Code::StaleObservation
        .because("The page navigated, scrolled or changed hands since the screenshot began.")
        .hint("Take a new one.")
}

impl Turn<'_> {
    async fn geometry(&self) -> Result<Geometry> {
        self.ask(&Frame::top(), collector::geometry()).await?.ok_or_else(changed)
    }

    pub(crate) async fn viewport_size(&self) -> Result<(u32, u32)> {
        let Rect { width, height, .. } = self.geometry().await?.viewport;
        Ok((width as u32, height as u32))
    }

    pub async fn screenshot(&mut self, framing: &Framing, labels: bool) -> Result<(Report, Picture)> {
        self.page.engine.announce("Taking a screenshot");
        let element = match framing {
            Framing::Element(target) => Some(self.box_of(target).await?),
            _ => None,
        };
        let location = self.locate().await?;
        let Geometry { viewport, page, pixel_ratio } = self.geometry().await?;
        let (mut region, (max_width, max_height)) = match (framing, element) {
            (_, Some(within)) => (Rect { x: within.x + viewport.x, y: within.y + viewport.y, ..within }, DEFAULT_SIZE),
            (Framing::Page, _) => (page, (DEFAULT_SIZE.0, MAX_SIDE)),
            _ => (viewport, DEFAULT_SIZE),
        };
        if region.height > MAX_PAGE_HEIGHT {
            self.say(format!(
                "It is {:.0} px tall, and only the first {MAX_PAGE_HEIGHT} are shown. Scroll to see the rest.",
                region.height
            ));
            region.height = MAX_PAGE_HEIGHT;
        }
        let scale = (max_width / region.width).min(max_height / region.height).min(pixel_ratio);
        let beyond_viewport = region.x < viewport.x
            || region.y < viewport.y
            || region.x + region.width > viewport.x + viewport.width + 1.0
            || region.y + region.height > viewport.y + viewport.height + 1.0;
        let as_it_is = region == viewport && scale == pixel_ratio;
        let capture = Capture {
            region: (!as_it_is).then_some(region),
            shrink: scale / pixel_ratio,
            beyond_viewport,
            lossy: false,
        };

        if matches!(framing, Framing::Page) {
            self.mention_inner_scrolling().await?;
        }
        let Marks { frames: mut marked, labelled, covered } = self.draw_marks(labels, beyond_viewport).await?;
        if !covered.is_empty() {
            self.say(format!("{covered}, and are covered in grey."));
        }
        if beyond_viewport {
            self.tell(&Frame::top(), collector::pin_width()).await?;
            marked.push(Frame::top());
        }
        let picture = self.take(capture).await;
        self.clear_marks(&marked).await?;
        let picture = picture?;
        // A model reads a picture as well as a text. A look during the capture would miss what came in between.
        if self.call.policy.asks(Risk::Copy) {
            let lines = self.look(if beyond_viewport { ReadScope::PAGE } else { ReadScope::VIEWPORT }).await?.1.lines;
            self.page.shown.extend(lines.into_iter().take(MAX_PICTURED_LINES));
        }
        self.page.shot = Some(LastShot { region, scale, viewport, observation: self.page.observation });
        let (width, height) = ((region.width * scale).round(), (region.height * scale).round());
        self.say(format!(
            "Screenshot of {width}×{height} px, at scale {scale:.2}. browser_click takes x and y in its pixels."
        ));
        Ok((self.page_of(location, labelled.into_iter().map(Piece::Element)), picture))
    }

    pub(crate) async fn mention_inner_scrolling(&mut self) -> Result<()> {
        if self.ask(&Frame::top(), collector::scrolls_inside()).await? == Some(true) {
            self.say(
                "This page scrolls inside a container, so only the part in view may be there. Markdown has it all.",
            );
        }
        Ok(())
    }

    async fn take(&self, capture: Capture) -> Result<Picture> {
        let mut picture = Picture { base64: self.in_page(self.page.engine.capture(capture)).await?, mime: "image/png" };
        if picture.base64.len() > MAX_BASE64_BYTES {
            let base64 = self.in_page(self.page.engine.capture(Capture { lossy: true, ..capture })).await?;
            picture = Picture { base64, mime: "image/jpeg" };
        }
        if picture.base64.is_empty() {
            return Err(Code::NotActionable
                .because("The browser gave an empty picture.")
                .hint("Use browser_read_page."));
        }
        Ok(picture)
    }

    pub(crate) async fn clear_marks(&self, frames: &[Arc<Frame>]) -> Result<()> {
        for frame in frames {
            patiently(frame, self.ask(frame, collector::clear_marks())).await?;
        }
        Ok(())
    }

    /// Covers secrets in every frame, and draws refs if asked.
    pub(crate) async fn draw_marks(&mut self, labels: bool, whole_page: bool) -> Result<Marks> {
        let mut lines = Vec::new();
        if labels {
            lines = self.look(if whole_page { ReadScope::PAGE } else { ReadScope::VIEWPORT }).await?.1.lines;
            lines.retain(|line| line.node.control);
            for line in lines.iter_mut() {
                line.node.depth = 0;
            }
        }
        // Ids are unique across documents, so each frame finds only its own.
        let tags: Vec<_> =
            lines.iter().filter_map(|line| Some((line.id(), format!("e{}", self.page.name(line)?)))).collect();
        let secrets = self.call.mask.secrets();
        let FrameAnswers { answers, unread: mut covered } =
            self.ask_all(collector::draw_marks(&secrets, &tags, &[])).await?;
        // A plug-in, such as a PDF, can only be seen in a picture. But nothing tells whether the origin rules bar it.
        covered.0.retain(|(_, _, gap)| *gap != Gap::NoDocument || !self.call.policy.rules().are_open());
        let mut frames = Vec::new();
        for (frame, marked) in answers {
            let inside = covered.0.iter().filter(|(parent, _, _)| parent.id == frame.id);
            let elements: Vec<_> = inside.map(|(_, element, _)| *element).collect();
            if !elements.is_empty() {
                self.tell(&frame, collector::draw_marks(&secrets, &tags, &elements)).await?;
            }
            if marked.drawn || !elements.is_empty() {
                frames.push(frame);
            }
        }
        Ok(Marks { frames, labelled: lines, covered })
    }

    /// Brings an element into view, and gives its box in the top frame's viewport.
    pub(crate) async fn box_in_tab(&self, line: &Line) -> Result<Option<Rect>> {
        let mut rect = self.ask_about(&line.frame, collector::box_in_view(line.id())).await?;
        for (parent, element) in line.frame.enclosing() {
            let Some(inner) = rect else { break };
            rect = self.ask_about(parent, collector::box_through_frame(*element, inner)).await?;
        }
        Ok(rect.filter(|rect| rect.width >= 1.0 && rect.height >= 1.0))
    }

    pub(crate) async fn box_of(&mut self, target: &Target) -> Result<Rect> {
        let line = self.resolve(target).await?;
        self.box_in_tab(&line).await?.ok_or_else(|| {
            Code::NotActionable.because(format!("{} is not visible.", line.label())).hint("Show it first.")
        })
    }

    pub(crate) fn has_shot(&self) -> bool {
        self.page.shot.is_some_and(|shot| shot.observation == self.page.observation)
    }

    /// The point of the viewport that a pixel of the last screenshot shows, scrolled into view if need be.
    pub(crate) async fn point_in_shot(&mut self, pixel: Point) -> Result<Point> {
        let Some(shot) = self.page.shot else {
            return Err(Code::InvalidArgument
                .because("x and y are pixels of the last screenshot.")
                .hint("Take one first, or give a target."));
        };
        let (width, height) = (shot.region.width * shot.scale, shot.region.height * shot.scale);
        if !(0.0..width).contains(&pixel.x) || !(0.0..height).contains(&pixel.y) {
            return Err(Code::InvalidArgument
                .because(format!("x and y must lie within the screenshot's {width:.0}×{height:.0} px.")));
        }
        self.locate().await?;
        let mut viewport = self.geometry().await?.viewport;
        if shot.observation != self.page.observation || viewport != shot.viewport {
            return Err(changed());
        }
        let (x, y) = (shot.region.x + pixel.x / shot.scale, shot.region.y + pixel.y / shot.scale);
        if !(0.0..viewport.height).contains(&(y - viewport.y)) {
            let offset = y - viewport.y - viewport.height / 2.0;
            self.tell(&Frame::top(), collector::scroll_page(offset)).await?;
            viewport = self.geometry().await?.viewport;
            self.page.shot = Some(LastShot { viewport, ..shot });
        }
        Ok(Point { x: x - viewport.x, y: y - viewport.y })
    }
}
