//! Choosing where the browser draws the list: in a native select, and among a text box's suggestions.

use pillion_model::{Code, ControlContext, Result, Risk, brief};
use tokio::time::Instant;

use crate::actions::choose::{ChooserKind, left_unread};
use crate::actions::options::{ListedOption, matching, pick};
use crate::read::resolve::{RETRY, went_away};
use crate::{Line, PlannedAction, Turn, Typing, collector, showing};

impl Turn<'_> {
    pub(super) async fn select_native(&mut self, select: &Line, values: &[String], kind: &ChooserKind) -> Result<()> {
        let label = select.label();
        let details: Vec<_> = values.iter().map(|value| showing("Option", value)).collect();
        let facts = (select.handle(), values);
        let planned = |control: &ControlContext| {
            let risk = values.iter().map(|value| control.risk_of_choice(value)).fold(Risk::Routine, Risk::max);
            (PlannedAction::new(risk, format!("Choose in {label}"), &control.url, details.clone(), facts), None)
        };
        let (reached, permit) = self.reach_field(select, &format!("The choice in {label}"), planned).await?;
        let (select, limit) = (&reached.line, self.action_limit());
        let chosen = loop {
            let options = self.listing(select).await?.ok_or_else(|| went_away(select))?.options;
            match values.iter().map(|value| pick(select, &options, value)).collect::<Result<Vec<_>>>() {
                // A select that holds only a placeholder may be waiting for its options.
                Err(error) if error.code == Code::TargetNotFound && options.len() < 2 && Instant::now() < limit => {
                    self.pause(RETRY).await?;
                }
                chosen => break chosen?,
            }
        };
        let ids: Vec<_> = chosen.iter().map(|option| option.handle.id).collect();
        let names = chosen.iter().map(|option| option.label.as_str()).collect::<Vec<_>>().join(", ");

        self.glide(reached.point);
        let focused = self.focus(select, "keep").await.is_ok();
        let mut keyed = false;
        if let ([option], ChooserKind::Single, true) = (&chosen[..], kind, focused)
            && !option.selected
            && let Some(key) = self.ask_about(&select.frame, collector::prime_select(select.id(), ids[0])).await?
        {
            self.chord(&permit, &key).await?;
            keyed = self.ask_about(&select.frame, collector::select_changed()).await? != Some(false);
        }
        if !keyed {
            self.sending(&permit);
            self.tell(&select.frame, collector::set_selected(select.id(), &ids)).await?;
        }
        self.settle().await?;

        let Some(after) = self.listing(select).await? else {
            self.done(left_unread(select, &names));
            return Ok(());
        };
        let selected: Vec<_> = after.options.into_iter().filter(|option| option.selected).collect();
        let same = |a: &ListedOption, b: &ListedOption| a.label == b.label && a.value == b.value;
        let all_in =
            |these: &[ListedOption], those: &[ListedOption]| these.iter().all(|a| those.iter().any(|b| same(a, b)));
        if !all_in(&selected, &chosen) || !all_in(&chosen, &selected) {
            let shown: Vec<_> = selected.into_iter().map(|option| option.label).collect();
            let error = self.untaken_choice(select, &names, &shown).await?;
            return Err(self.outcome(error));
        }
        self.done(format!("Selected {} in {label}.", brief(&names)));
        Ok(())
    }

    /// The browser's own list cannot be pressed, and choosing there only types the option's value.
    pub(super) async fn select_suggested(&mut self, field: &Line, wanted: &str) -> Result<()> {
        let options = self.listing(field).await?.unwrap_or_default().options;
        let option = if matching(&options, wanted).is_empty() { None } else { Some(pick(field, &options, wanted)?) };
        let text = option.as_ref().and_then(|option| option.value.clone()).unwrap_or_else(|| wanted.into());
        let target = self.pin(field)?;
        self.type_text(&target, &Typing { text: text.clone(), ..Typing::default() }).await?;
        match option {
            Some(_) => self.done(format!("That is {}, the value of the option {}.", brief(&text), brief(wanted))),
            None => self.doubt(format!(
                "{} is none of its {} suggestions, so it is free text.",
                brief(wanted),
                options.len()
            )),
        }
        Ok(())
    }
}
