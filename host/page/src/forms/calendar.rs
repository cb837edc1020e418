//! Picking a day for a field that takes no keys.

use std::collections::HashSet;

use pillion_form::Date;
use pillion_form::dates::month_names;
use pillion_model::{Code, Node, Result, Target};
use serde::Deserialize;

use crate::actions::reach::Approach;
use crate::{Turn, Typing, collector};

const MAX_STEPS: usize = 60;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum CalendarStep {
    Day(Node),
    Year(Node),
    Turn(Node),
}

#[derive(Deserialize)]
pub(crate) struct Calendar {
    /// The year and the month.
    shown: (i32, u8),
    step: CalendarStep,
}

impl Turn<'_> {
    /// The caller reads the field back.
    pub async fn pick_date(&mut self, reference: u32, date: Date) -> Result<()> {
        let field = self.resolve(&Target::Ref(reference)).await?;
        let months: Vec<Vec<_>> = (1..=12).map(|month| month_names(month).collect()).collect();
        self.tell(&field.frame, collector::note_calendars(&months)).await?;
        self.click_and_settle(&Target::Ref(reference), Approach::PRESS_FIELD).await?;
        let mut left = HashSet::new();
        for _ in 0..MAX_STEPS {
            self.check_time()?;
            let calendar = self.ask_about(&field.frame, collector::calendar_step(field.id(), date, &months)).await?;
            // A month that comes twice means that the last press led nowhere, and may have done something else.
            let Some(Calendar { step, .. }) = calendar.filter(|calendar| left.insert(calendar.shown)) else { break };
            let (CalendarStep::Day(node) | CalendarStep::Year(node) | CalendarStep::Turn(node)) = &step;
            let target = self.pin(&self.line(node.clone(), &field.frame))?;
            match step {
                CalendarStep::Year(node) if node.role == "combobox" => {
                    self.select(&target, &[date.year.to_string()]).await?
                }
                CalendarStep::Year(_) => {
                    _ = self.type_text(&target, &Typing { text: date.year.to_string(), ..Typing::default() }).await?
                }
                CalendarStep::Turn(_) | CalendarStep::Day(_) => {
                    self.click_and_settle(&target, Approach::PRESS).await?;
                    if matches!(step, CalendarStep::Day(_)) {
                        return Ok(());
                    }
                }
            }
        }
        Err(Code::NotActionable
            .because("It is read-only, and no calendar led to that day.")
            .hint("Click it, and pick the day."))
    }
}
