//! The steps that fill a form. Each is permitted, sent and settled like any other action.

pub(crate) mod calendar;
mod choose;
pub(crate) mod scan;

use std::path::PathBuf;
use std::time::Duration;

use pillion_model::{Assessment, Code, ControlContext, Error, Expectation, Outgoing, Result, Risk, Target};

use crate::actions::keyboard::text_then_last_key;
use crate::actions::read_back::may_be_tags;
use crate::writes::receipt::When;
use crate::{Click, FrameId, Line, PlannedAction, Spot, Turn, collector, showing};

#[derive(Debug)]
pub struct Sending {
    pub assessment: Assessment,
    /// Whether another document has come.
    pub navigated: bool,
    /// Whether the page cannot be read yet, since a dialog is open or the next page has not come.
    pub is_waiting: bool,
}

impl Turn<'_> {
    /// With `quiet`, a step that succeeds adds no sentence to the reply.
    pub fn set_quiet(&mut self, quiet: bool) {
        self.quiet = quiet;
    }

    /// Ends a step whose outcome the caller reports itself. Returns what was doubtful about it.
    pub fn end_step(&mut self) -> Option<String> {
        self.next_action();
        self.sent = None;
        self.trace.doubt.take()
    }

    /// Takes note of how long a look at the form takes, since the answer needs one more.
    pub fn note_look_time(&mut self, time: Duration) {
        self.look_time = time;
    }

    /// Whether the call can still afford a slow step, and its answer.
    pub fn has_time(&self) -> bool {
        let needed = self.call.limits.action.min(Duration::from_secs(5)) + 2 * self.look_time;
        tokio::time::Instant::now() + needed <= self.within(2 * needed)
    }

    /// Ends a step of many actions between two of them, while there is still time for the answer.
    pub fn check_time(&self) -> Result<()> {
        if self.has_time() { Ok(()) } else { Err(Code::Timeout.because("The call ran out of time.")) }
    }

    /// Whether a step has failed only for lack of time.
    pub fn ran_out_of_time(&self, error: &Error) -> bool {
        error.code == Code::Timeout && !self.has_time()
    }

    /// Replaces the texts of plain boxes in one frame, with no wait between them. Each text goes in whole, but for its last
    /// character, which is a key. It stops before a box that is in another frame or needs more care, or once time is
    /// short, and returns how many it has done. Nothing is read back.
    pub async fn insert_texts(&mut self, texts: &[(u32, String)]) -> Result<usize> {
        let Some(first) = texts.first().and_then(|(reference, _)| self.page.line_of(*reference)) else { return Ok(0) };
        let in_frame = |(reference, text): &(u32, String)| {
            Some((self.page.line_of(*reference).filter(|line| line.frame.id == first.frame.id)?, text.clone()))
        };
        let boxes: Vec<_> = texts.iter().map_while(in_frame).collect();
        let what = if boxes.len() == 1 { first.label() } else { format!("{} fields", boxes.len()) };
        let details: Vec<_> = boxes.iter().map(|(line, text)| showing(&line.node.name, text)).collect();
        let facts: Vec<_> = boxes.iter().map(|(line, text)| (line.handle(), text)).collect();
        let planned = |ControlContext { url, .. }: &ControlContext| {
            let all: Vec<_> = boxes.iter().map(|(_, text)| text.as_str()).collect();
            let planned = PlannedAction::new(Risk::Routine, format!("Type into {what}"), url, details.clone(), &facts);
            let texts = all.iter().map(|text| (*text).to_owned()).collect();
            (PlannedAction { texts, ..planned }, Some(Outgoing::text(url, &all.join("\n"))))
        };
        let (reached, permit) = self.reach_field(&first, &format!("Text for {what}"), planned).await?;
        self.page.engine.announce(&format!("Typing into {what}"));
        self.glide(reached.point);
        let mut done = 0;
        for (line, text) in &boxes {
            if self.ask_about(&line.frame, collector::focus_plain_field(line.handle())).await? != Some(true) {
                break;
            }
            if done == 0 {
                self.secure_focus(line).await?;
            }
            self.send(&permit, &text_then_last_key(text), &[]).await?;
            done += 1;
            if !self.has_time() {
                break;
            }
        }
        self.tell(&first.frame, collector::take_verdict()).await?;
        self.tell(&first.frame, collector::leave_field()).await?;
        self.settle().await?;
        self.note_tags(&boxes[..done]).await?;
        if let Some((last, _)) = boxes[..done].last() {
            self.close_picker(last).await?;
        }
        Ok(done)
    }

    /// Notes which of these boxes have let go of their texts, as one does that makes tags when it is left.
    async fn note_tags(&mut self, boxes: &[(Line, String)]) -> Result<()> {
        let Some((first, _)) = boxes.iter().find(|(_, text)| !text.is_empty()) else { return Ok(()) };
        let Some(beside) = self.text_beside(first).await? else { return Ok(()) };
        for (line, text) in boxes {
            if self.read_field(line).await?.is_some_and(|now| may_be_tags(text, &now, &beside)) {
                self.passed_on.push(line.id());
            }
        }
        Ok(())
    }

    /// Whether something in its own frame lies over a field just now. It scrolls, and does not wait.
    pub async fn is_covered(&mut self, reference: u32) -> Result<bool> {
        let Some(line) = self.page.line_of(reference) else { return Ok(false) };
        self.lies_under_something(&line).await
    }

    pub(crate) async fn lies_under_something(&self, field: &Line) -> Result<bool> {
        Ok(self.ask_about(&field.frame, collector::is_field_covered(field.handle())).await? == Some(true))
    }

    /// Whether the field with this id has let go of its text in this turn, as one does that makes tags.
    pub fn has_passed_on(&self, field: u64) -> bool {
        self.passed_on.contains(&field)
    }

    /// Whether the typing into a field has brought up a list, and no calendar.
    pub async fn shows_suggestions(&self, reference: u32) -> Result<bool> {
        let Some(line) = self.page.line_of(reference) else { return Ok(false) };
        Ok(self.shows_pop_up(&line).await? && !self.shows_calendar(&line).await?)
    }

    /// Whether the page has brought up the files that this input was given, by their names or as a picture.
    pub async fn shows_files(&self, reference: u32, files: &[PathBuf]) -> Result<bool> {
        let Some(line) = self.page.line_of(reference) else { return Ok(false) };
        let names: Vec<_> = files.iter().filter_map(|file| Some(file.file_name()?.to_string_lossy().into())).collect();
        Ok(self.ask_about(&line.frame, collector::shows_files(line.id(), &names)).await? == Some(true))
    }

    /// Leaves a field, and closes the picker that it may have opened.
    pub async fn leave(&mut self, reference: u32) -> Result<()> {
        let Some(line) = self.page.line_of(reference) else { return Ok(()) };
        if self.ask_about(&line.frame, collector::ready_state()).await?.is_none() {
            return Ok(());
        }
        let text = self.read_field(&line).await?.unwrap_or_default();
        self.take_focus_off(&line).await?;
        self.note_tags(&[(line.clone(), text)]).await?;
        self.close_picker(&line).await
    }

    /// A picker may stay open over the next fields, and take its box's text only as it closes.
    pub(crate) async fn close_picker(&mut self, field: &Line) -> Result<()> {
        if self.ask_about(&field.frame, collector::has_open_picker(field.id())).await? == Some(true) {
            self.press_beside(field).await?;
        }
        Ok(())
    }

    /// Clicks what opens a closed section.
    pub async fn open_section(&mut self, reference: u32) -> Result<()> {
        self.click(&Spot::Target(Target::Ref(reference)), &Click::PLAIN).await
    }

    /// The click is judged to be at least of the risk `least`, whatever the button is called. Until the step is ended, an
    /// error owns up to it.
    pub async fn press_to_send(&mut self, reference: u32, least: Risk) -> Result<Sending> {
        let documents = self.monitor().read(|now| now.documents);
        self.trace.pressed = Some(self.remember_element(&Target::Ref(reference)));
        self.least_risk = least;
        let outcome = self.click(&Spot::Target(Target::Ref(reference)), &Click::PLAIN).await;
        self.least_risk = Risk::None;
        let opened_dialog = outcome.as_ref().is_err_and(|error| self.opened_dialog(error));
        if !opened_dialog {
            outcome?;
        }
        self.trace.submitted = least >= Risk::Submit;
        self.sent.get_or_insert_with(|| "The click on the form's button".into());
        let assessment = self.assess_action(Expectation::Submission).await.unwrap_or_default();
        self.note_receipt(&assessment, When::WithAction);
        let (navigated, is_navigating) =
            self.monitor().read(|now| (now.documents != documents, now.is_navigating(&FrameId::Top)));
        Ok(Sending { assessment, navigated, is_waiting: opened_dialog || is_navigating })
    }
}
