//! A field for text: finding it, reaching it, leaving it, and reading what it holds and has brought up.

use pillion_form::Date;
use pillion_form::dates::may_be_date;
use pillion_model::{Code, ControlContext, Node, Outgoing, Result, Risk, Target};
use serde::Deserialize;

use crate::actions::reach::Reached;
use crate::{Line, Permit, PlannedAction, Turn, Typing, collector, showing};

/// A longer placeholder says more than a format, and its box may take other texts than dates.
const MAX_FORMAT_BYTES: usize = "dd / mm / yyyy".len();

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum TextKind {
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
    /// No field at all, but something that takes keys, such as a canvas.
    Surface,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Inspected {
    node: Node,
    pub(super) kind: TextKind,
    read_only: bool,
    placeholder: String,
    pub(super) secret: bool,
    pub(super) entrusted: bool,
    /// Whether an editor's text is in the element itself, and that is not just a hidden input.
    pub(super) draws_text: bool,
    /// Whether an editor is for several lines, or is one paragraph among others.
    pub(super) has_blocks: bool,
    pub(super) is_block: bool,
    pub(super) value: String,
    /// The highest value of each segment.
    pub(super) greatest: Vec<f64>,
    /// Whether it is a form's labelled box. Any other may be an editor in place, which closes as it is left.
    stays_when_left: bool,
    declares_picker: bool,
    /// The least and the greatest number that it declares.
    bounds: (Option<f64>, Option<f64>),
}

impl Inspected {
    /// The bound that a number breaks. A page may put such a number right as its field is left.
    pub(super) fn broken_bound(&self, text: &str) -> Option<String> {
        let (number, (least, greatest)) = (text.trim().parse::<f64>().ok()?, self.bounds);
        let below = least.filter(|least| number < *least).map(|least| format!("below its minimum of {least}"));
        below.or(greatest.filter(|most| number > *most).map(|most| format!("above its maximum of {most}")))
    }

    /// A mask would make another date of the digits of an ISO one, so that is written as the placeholder asks.
    pub(super) fn with_own_date_format(&self, typing: &Typing) -> Typing {
        let is_only_format = self.placeholder.len() <= MAX_FORMAT_BYTES && !self.placeholder.contains(char::is_numeric);
        let takes_date = is_only_format && self.kind == TextKind::Line && !typing.append && !self.secret;
        let date = Date::parse(&typing.text).filter(|date| takes_date && date.iso() == typing.text);
        let text = date.and_then(|date| date.in_format_of(&self.placeholder));
        Typing { text: text.unwrap_or_else(|| typing.text.clone()), ..typing.clone() }
    }
}

impl Turn<'_> {
    /// The text field that a target stands for.
    pub(crate) async fn text_field(&mut self, target: &Target, is_raw: bool) -> Result<(Line, Inspected)> {
        let mut named = self.resolve(target).await?;
        if named.node.role == "iframe"
            && let Some(frame) = self.frames_in(&named.frame, &[named.id()]).await?.pop()
            && let Some(body) = self.ask_about(&frame, collector::editable_body()).await?
        {
            named = self.line(body, &frame);
        }
        let Some(field) = self.ask_about(&named.frame, collector::inspect_field(named.handle(), is_raw)).await? else {
            let hint = match named.node.role.as_str() {
                "slider" => "Move it with browser_press_key and the arrow keys.",
                "cell" | "gridcell" => "If it can be edited, click or double-click it first, and type into its box.",
                _ => {
                    "Name the field itself, or use browser_select or browser_click. For a terminal or a canvas, give raw."
                }
            };
            return Err(Code::NotActionable.because(format!("{} is not a text field.", named.label())).hint(hint));
        };
        let line = self.line(field.node.clone(), &named.frame);
        if field.read_only {
            let label = line.label();
            return Err(Code::NotActionable
                .because(format!("{label} is read-only. If it has a picker, click it instead."))
                .caused_by("the field was read-only"));
        }
        Ok((line, field))
    }

    /// Reaches a field, and gets the permit to type `text` into it. `risk` says what that may commit.
    pub(crate) async fn reach_to_type(
        &mut self,
        line: &Line,
        text: &str,
        secret: bool,
        risk: impl Fn(&ControlContext) -> Risk,
    ) -> Result<(Reached, Permit)> {
        let label = line.label();
        let details = vec![showing("Text", if secret { "••••" } else { text })];
        let planned = |control: &ControlContext| {
            let (act, url) = (format!("Type into {label}"), &control.url);
            let planned = PlannedAction::new(risk(control), act, url, details.clone(), (line.handle(), text));
            let texts = if secret { Vec::new() } else { vec![text.into()] };
            (PlannedAction { texts, ..planned }, Some(Outgoing::text(url, text)))
        };
        self.reach_field(line, &format!("Text for {label}"), planned).await
    }

    /// The text that has come up around a field since the action began.
    pub(crate) async fn text_beside(&self, field: &Line) -> Result<Option<String>> {
        self.ask_about(&field.frame, collector::text_beside_field(field.id())).await
    }

    /// Whether the input so far has done anything outside its field.
    pub(super) async fn has_had_effect(&self, field: &Line) -> Result<bool> {
        Ok(self.monitor().read(|now| now.record.has_requests()) || self.text_beside(field).await?.is_some())
    }

    /// Whether the typing into a field has brought up a list or a calendar.
    pub(crate) async fn shows_pop_up(&self, field: &Line) -> Result<bool> {
        Ok(self.ask_about(&field.frame, collector::shows_suggestions(field.id())).await? == Some(true))
    }

    pub(crate) async fn shows_calendar(&self, field: &Line) -> Result<bool> {
        Ok(self.ask_about(&field.frame, collector::shows_calendar(field.id())).await? == Some(true))
    }

    pub(crate) async fn read_field(&self, field: &Line) -> Result<Option<String>> {
        self.ask_about(&field.frame, collector::read_field(field.handle())).await
    }

    /// Takes the focus off the fields in the frame of this one, and waits for what the page makes of that.
    pub(crate) async fn take_focus_off(&mut self, field: &Line) -> Result<()> {
        self.begin(&field.frame).await?;
        self.tell(&field.frame, collector::leave_field()).await?;
        self.settle().await
    }

    pub(crate) async fn field_now(&mut self, line: &Line) -> Result<Option<Target>> {
        let now = self.ask_about(&line.frame, collector::describe_field(line.handle())).await?;
        now.map(|node| self.pin(&self.line(node, &line.frame))).transpose()
    }

    /// What a field holds for good, when it shows `now` after typing. A picker may drop a date, or keep the one that it made
    /// of the first keys, and show that only as it closes. So its box is left, read, and focused again.
    pub(super) async fn lasting_text(&mut self, line: &Line, field: &Inspected, now: String) -> Result<Option<String>> {
        let has_picker =
            field.stays_when_left && may_be_date(&now) && (field.declares_picker || self.shows_calendar(line).await?);
        if !has_picker {
            return Ok(Some(now));
        }
        self.take_focus_off(line).await?;
        self.close_picker(line).await?;
        let now = self.read_field(line).await?;
        self.tell(&line.frame, collector::focus_field(line.id(), "keep")).await?;
        Ok(now)
    }
}
