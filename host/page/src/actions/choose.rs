//! Choosing in a select. A highlight is not a choice, so the committed value is read back.

use std::time::Duration;

use pillion_model::{Code, Error, Node, Result, Target, brief};
use serde::Deserialize;

use crate::actions::lists::{Listing, OptionSearch, Shown};
use crate::actions::options::{ListedOption, matching, names_option, pick};
use crate::actions::reach::Approach;
use crate::{Line, Turn, collector};

#[derive(Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ChooserKind {
    Single,
    Multiple,
    Custom,
    /// A text box with a `datalist`.
    Suggests,
}

#[derive(Deserialize)]
pub(crate) struct Chooser {
    node: Node,
    kind: ChooserKind,
    disabled: bool,
}

fn is_marked(options: &[ListedOption], option: &ListedOption) -> bool {
    options.iter().any(|other| other.label == option.label && other.selected)
}

pub(super) fn left_unread(select: &Line, chosen: &str) -> String {
    format!("Chose {} in {}, which then left the page, so it could not be read back.", brief(chosen), select.label())
}

fn not_committed(select: &Line, wanted: &str, shown: &[String]) -> Error {
    let (label, wanted, shown) = (select.label(), brief(wanted), brief(&shown.join(", ")));
    Code::NotCommitted
        .because(format!("{wanted} was chosen, but {label} shows {shown}."))
        .retry_hint("Read the page for why.")
}

impl Turn<'_> {
    /// The select that a target stands for.
    pub(crate) async fn chooser(&mut self, target: &Target) -> Result<(Line, ChooserKind)> {
        let named = self.resolve(target).await?;
        let chooser = self.ask_about(&named.frame, collector::inspect_chooser(named.handle())).await?;
        let Some(Chooser { node, kind, disabled }) = chooser else {
            return Err(Code::NotActionable
                .because(format!("{} is not a select.", named.label()))
                .hint("Name the select itself, or use browser_check or browser_click."));
        };
        let line = self.line(node, &named.frame);
        let label = line.label();
        if disabled {
            return Err(Code::NotActionable
                .because(format!("{label} is disabled."))
                .hint("Find out from the page what enables it."));
        }
        Ok((line, kind))
    }

    pub async fn select(&mut self, target: &Target, values: &[String]) -> Result<()> {
        let (line, kind) = self.chooser(target).await?;
        let label = line.label();
        if values.len() != 1
            && (matches!(kind, ChooserKind::Single | ChooserKind::Suggests)
                || values.is_empty() && kind == ChooserKind::Custom)
        {
            return Err(Code::InvalidArgument.because(format!("{label} takes one value, not {}.", values.len())));
        }
        self.page.engine.announce(&format!("Choosing in {label}"));
        if kind == ChooserKind::Suggests {
            return self.select_suggested(&line, &values[0]).await;
        }
        if kind != ChooserKind::Custom {
            return self.select_native(&line, values, &kind).await;
        }
        let (mut chosen, said) = (Vec::new(), self.said.len());
        for value in values {
            chosen.extend(self.select_custom(&line, value).await?);
        }
        let Some(error) = self.lost_choice(&line, &chosen).await? else { return Ok(()) };
        self.said.truncate(said);
        Err(self.outcome(error))
    }

    /// A select of one value lets go of each choice at the next. The list of one with several stays open over the next
    /// fields, and may let go of them as it is closed.
    async fn lost_choice(&mut self, select: &Line, chosen: &[ListedOption]) -> Result<Option<Error>> {
        let [earlier @ .., _] = chosen else { return Ok(None) };
        let Listing { options, multiple, .. } = self.listing(select).await?.unwrap_or_default();
        if earlier.is_empty() && !multiple {
            return Ok(None);
        }
        let Some(before) = self.shown_in(select).await? else { return Ok(None) };
        let is_kept = |option: &ListedOption| is_marked(&options, option) || before.names(option, true);
        if let Some(lost) = earlier.iter().find(|option| !multiple && !option.is_command && !is_kept(option)) {
            return Ok(Some(not_committed(select, &lost.label, &before.shown).and("It may take only one value.")));
        }
        // Choices that do not show yet may wait for their list's OK.
        if !chosen.iter().all(|option| before.names(option, false)) {
            return Ok(None);
        }
        self.close_list(select).await?;
        let Some(after) = self.shown_in(select).await? else { return Ok(None) };
        let lost = chosen.iter().find(|option| !after.names(option, false));
        Ok(lost.map(|lost| not_committed(select, &lost.label, &after.shown).and("It let go as its list was closed.")))
    }

    /// Returns the option that it has chosen, if the text did not go in as it is.
    async fn select_custom(&mut self, select: &Line, wanted: &str) -> Result<Option<ListedOption>> {
        self.open_list(select).await?;
        match self.find_option(select, wanted).await {
            Ok(Some(option)) => self.take_option(select, &option).await.map(|()| Some(option)),
            Ok(None) => {
                let typed =
                    format!("{} offered no options, so {} was typed as free text.", select.label(), brief(wanted));
                match self.shown_in(select).await? {
                    Some(shown) if shown.open => {
                        self.doubt(format!("{typed} Its list is still open, so it may yet drop that."))
                    }
                    _ => self.done(typed),
                }
                Ok(None)
            }
            Err(error) if matches!(error.code, Code::TargetNotFound | Code::TargetNotUnique | Code::NotActionable) => {
                let error = self.give_up(select, wanted, error).await?;
                Err(self.outcome(error))
            }
            Err(error) => Err(error),
        }
    }

    /// Undoes a search that has led to no choice. Escape may cancel an edit too, so it closes only a list that blocks the page.
    async fn give_up(&mut self, select: &Line, wanted: &str, mut error: Error) -> Result<Error> {
        if self.clear_search(select, wanted).await? {
            error = error.and("The search was typed over its value, which may need choosing again.");
        }
        if error.code == Code::TargetNotFound && self.lies_under_something(select).await? {
            self.close_list(select).await?;
        }
        Ok(if self.has_open_list(select).await? { error.and("Its list is still open.") } else { error })
    }

    async fn click_option(&mut self, select: &Line, option: &ListedOption) -> Result<()> {
        let node =
            Node { role: "option".into(), name: option.label.clone(), handle: Some(option.handle), ..Node::default() };
        let target = self.pin(&self.line(node, &select.frame))?;
        self.click_and_settle(&target, Approach::PRESS).await.map(drop)
    }

    /// Clicks an option of the open list, and verifies that the select has taken it.
    pub(crate) async fn take_option(&mut self, select: &Line, option: &ListedOption) -> Result<()> {
        let label = select.label();
        let before = self.shown_in(select).await?;
        // "Standard" may be short for "Standard Plus", but not if it showed while that was not chosen.
        let is_old = |text: &String| !option.selected && before.as_ref().is_some_and(|it| it.shown.contains(text));
        let shows = |shown: &Shown| shown.shown.iter().any(|text| names_option(text, option, !is_old(text)));
        // A second click would take an option out of a multiple select. Some widgets mark a mere highlight as selected.
        let chosen_already = option.selected && self.listing(select).await?.is_some_and(|listing| listing.multiple);
        if !chosen_already {
            self.click_option(select, option).await?;
        }
        // Others take it out too, which shows only now.
        let was_held = option.selected && before.as_ref().is_some_and(|before| before.names(option, false));
        if was_held && !chosen_already && self.shown_in(select).await?.is_some_and(|now| !now.names(option, true)) {
            self.open_list(select).await?;
            if let Some(again) = self.find_option(select, &option.label).await? {
                self.click_option(select, &again).await?;
                self.doubt(format!(
                    "{label} had that choice already, let go of it at the click, and got it again. \
                     Check the fields that depend on it."
                ));
            }
        }

        let Some(after) = self.shown_in(select).await? else {
            self.done(left_unread(select, &option.label));
            return Ok(());
        };
        let options = self.listing(select).await?.unwrap_or_default().options;
        // Our own search text in an open list is no value.
        let only_searched = after.open && before.as_ref().is_some_and(|before| before.shown == after.shown);
        let is_newly_marked = after.open && !option.selected && !only_searched;
        let is_still_held = after.open && was_held && shows(&after);
        let mark_counts = select.node.role == "listbox" || chosen_already || is_newly_marked || is_still_held;
        if shows(&after) && !only_searched || mark_counts && is_marked(&options, option) {
            let made = if option.is_new { " It had no such option, and has made one of that text." } else { "" };
            self.done(format!("Selected {} in {label}.{made}", brief(&option.label)));
            return Ok(());
        }
        self.tell_of_unshown(select, option, &after, &options).await
    }

    /// An option has been clicked, and the select does not show it as its value.
    async fn tell_of_unshown(
        &mut self,
        select: &Line,
        option: &ListedOption,
        after: &Shown,
        options: &[ListedOption],
    ) -> Result<()> {
        let (label, chosen) = (select.label(), brief(&option.label));
        if option.is_command && options.iter().all(|other| other.label != option.label) {
            self.doubt(format!("Chose {chosen} in {label}. Its menu has closed, and shows no value to read back."));
            return Ok(());
        }
        if options.is_empty() && after.drawn.iter().any(|text| names_option(text, option, false)) {
            let held = if after.shown.is_empty() { "no choice".into() } else { brief(&after.shown.join(", ")) };
            self.doubt(format!("{label} shows {chosen}, but the hidden select that its form sends still has {held}."));
            return Ok(());
        }
        let mut error = self.untaken_choice(select, &option.label, &after.shown).await?;
        if after.open && !options.is_empty() {
            error = error.and(
                "Its list is still open, and may wait for its OK, or to be closed. Choosing again may undo the choice.",
            );
        }
        Err(self.outcome(error))
    }

    /// Some selects only run a command, and keep no value.
    pub(super) async fn untaken_choice(&self, select: &Line, wanted: &str, shown: &[String]) -> Result<Error> {
        let error = not_committed(select, wanted, shown);
        let has_had_effect = self.has_had_effect(select).await?;
        Ok(if has_had_effect { error.and("The page has changed, and may have used the choice.") } else { error })
    }

    /// `None` means a text box that never had options.
    async fn find_option(&mut self, select: &Line, wanted: &str) -> Result<Option<ListedOption>> {
        let (fits, mut seen) = (|options: &[ListedOption]| !matching(options, wanted).is_empty(), Vec::new());
        let hunt = OptionSearch { query: wanted, fits: &fits, patience: Duration::from_secs(2) };
        if let Some(options) = self.hunt(select, hunt, &mut seen).await? {
            return pick(select, &options, wanted).map(Some);
        }
        let free_text = seen.is_empty()
            && self.listing(select).await?.is_some_and(|listing| listing.search.is_some())
            && self.keeps_text(select, wanted).await?;
        if free_text { Ok(None) } else { pick(select, &seen, wanted).map(Some) }
    }
}
