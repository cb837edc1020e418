//! Choosing in native and custom selects. A highlight is not a choice, so the committed value is read back.

use std::collections::HashSet;
use std::time::Duration;

use pillion_model::{Chord, Code, ControlContext, Error, MASK, Node, Result, Risk, Target, brief, essence};
use serde::Deserialize;
use tokio::time::Instant;

use crate::actions::options::{ListedOption, matching, names_option, pick};
use crate::actions::reach::{Approach, Reached};
use crate::actions::typing::Pace;
use crate::read::resolve::{RETRY, went_away};
use crate::{Direction, Line, PlannedAction, Turn, Typing, collector, showing};

/// How long a virtualised list may be scrolled in search of an option.
const SCROLL_PATIENCE: Duration = Duration::from_secs(15);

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

#[derive(Default, Deserialize)]
pub(crate) struct Listing {
    pub select: Node,
    pub options: Vec<ListedOption>,
    /// A text box that filters the options.
    pub search: Option<Node>,
    scroller: Option<u64>,
    #[serde(default)]
    pub multiple: bool,
    /// Whether a list that declares no options has gone from view, since it was open before the click.
    #[serde(default, rename = "hasClosed")]
    has_closed: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Shown {
    shown: Vec<String>,
    open: bool,
    is_in_dialog: bool,
    /// Whether one of the texts is in a box for typing, where it may be a mere search.
    is_editable: bool,
    /// What a face draws, where `shown` is the value of the select behind it.
    drawn: Vec<String>,
}

impl Shown {
    fn names(&self, option: &ListedOption, may_be_short: bool) -> bool {
        self.shown.iter().any(|text| names_option(text, option, may_be_short))
    }
}

fn is_marked(options: &[ListedOption], option: &ListedOption) -> bool {
    options.iter().any(|other| other.label == option.label && other.selected)
}

/// What to look for in a custom select.
pub(crate) struct OptionSearch<'a> {
    /// What to type, if the list can be searched.
    pub query: &'a str,
    pub fits: &'a (dyn Fn(&[ListedOption]) -> bool + Sync),
    /// How long an empty list may take to fill after a search.
    pub patience: Duration,
}

fn left_unread(select: &Line, chosen: &str) -> String {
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
        self.close_list(select, &before, &options).await?;
        let Some(after) = self.shown_in(select).await? else { return Ok(None) };
        let lost = chosen.iter().find(|option| !after.names(option, false));
        Ok(lost.map(|lost| not_committed(select, &lost.label, &after.shown).and("It let go as its list was closed.")))
    }

    /// Closes a select's list, if that is open. In a dialog Escape may close both, unless the list has a layer of its own.
    pub(crate) async fn close_list(&mut self, select: &Line, shown: &Shown, options: &[ListedOption]) -> Result<()> {
        if select.node.role == "listbox" || !shown.open && options.is_empty() {
            return Ok(());
        }
        if shown.is_in_dialog && !self.lies_under_something(select).await? {
            self.press_beside(select).await?;
            if self.shown_in(select).await?.is_some_and(|shown| shown.open) {
                let opener = self.pin(select)?;
                self.click_and_settle(&opener, Approach::PRESS_FIELD).await?;
            }
            return Ok(());
        }
        let told = self.said.len();
        self.press_key("Escape", &Chord::parse("Escape")?, None).await?;
        self.said.truncate(told);
        Ok(())
    }

    pub(crate) async fn shown_in(&self, select: &Line) -> Result<Option<Shown>> {
        self.ask_about(&select.frame, collector::read_chooser(select.handle())).await
    }

    pub(crate) async fn listing(&self, select: &Line) -> Result<Option<Listing>> {
        self.ask_about(&select.frame, collector::list_options(select.handle())).await
    }

    async fn select_native(&mut self, select: &Line, values: &[String], kind: &ChooserKind) -> Result<()> {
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
            return Err(self.outcome(not_committed(select, &names, &shown)));
        }
        self.done(format!("Selected {} in {label}.", brief(&names)));
        Ok(())
    }

    /// The browser's own list cannot be pressed, and choosing there only types the option's value.
    async fn select_suggested(&mut self, field: &Line, wanted: &str) -> Result<()> {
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

    pub(crate) async fn open_list(&mut self, select: &Line) -> Result<()> {
        for is_first in [true, false] {
            let listing = self.listing(select).await?.ok_or_else(|| went_away(select))?;
            if !listing.options.is_empty() || !is_first && !listing.has_closed {
                break;
            }
            let opener = self.pin(&self.line(listing.select, &select.frame))?;
            if !is_first {
                self.chooser(&opener).await?;
            }
            self.click_and_settle(&opener, Approach::PRESS_FIELD).await?;
            self.sent = None;
        }
        Ok(())
    }

    /// Takes a search that has found nothing out of the list's own box, where it could go with the form.
    pub(crate) async fn clear_search(&mut self, select: &Line, query: &str) -> Result<()> {
        // The box may have completed the search by itself.
        let holds_query =
            |search: &Node| search.fact("value").is_some_and(|text| essence(text).starts_with(&essence(query)));
        let search = self.listing(select).await?.and_then(|listing| listing.search);
        if let Some(search) = search.filter(holds_query) {
            let is_select = search.handle.is_some_and(|handle| handle.id == select.id());
            let text = select
                .node
                .fact("value")
                .filter(|before| is_select && !select.node.is_shortened() && !before.contains(MASK));
            let typing = Typing { text: text.unwrap_or_default().into(), ..Typing::default() };
            let (search, was_quiet) =
                (self.pin(&self.line(search, &select.frame))?, std::mem::replace(&mut self.quiet, true));
            _ = self.type_text(&search, &typing).await;
            self.quiet = was_quiet;
        }
        Ok(())
    }

    /// Returns the option that it has chosen, if the text did not go in as it is.
    async fn select_custom(&mut self, select: &Line, wanted: &str) -> Result<Option<ListedOption>> {
        self.open_list(select).await?;
        match self.find_option(select, wanted).await {
            Ok(Some(option)) => self.take_option(select, &option).await.map(|()| Some(option)),
            Ok(None) => {
                let label = select.label();
                self.done(format!("{label} offered no options, so {} was typed as free text.", brief(wanted)));
                Ok(None)
            }
            Err(error) if matches!(error.code, Code::TargetNotFound | Code::TargetNotUnique | Code::NotActionable) => {
                self.clear_search(select, wanted).await?;
                Err(self.outcome(error.and("Its list may still be open.")))
            }
            Err(error) => Err(error),
        }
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
        // A second click may take an option out again. But some widgets mark a mere highlight as selected.
        let held = before.as_ref().filter(|before| option.selected && before.names(option, false));
        let listing =
            if option.selected { self.listing(select).await?.unwrap_or_default() } else { Listing::default() };
        let chosen_already = option.selected && listing.multiple || held.is_some_and(|held| !held.is_editable);
        match held {
            Some(held) if chosen_already && !listing.multiple => {
                self.close_list(select, held, &listing.options).await?
            }
            _ if chosen_already => {}
            _ => self.click_option(select, option).await?,
        }
        if held.is_some() && self.shown_in(select).await?.is_some_and(|now| now.shown.is_empty()) {
            self.open_list(select).await?;
            if let Some(again) = self.find_option(select, &option.label).await? {
                self.click_option(select, &again).await?;
            }
        }

        let Some(after) = self.shown_in(select).await? else {
            self.done(left_unread(select, &option.label));
            return Ok(());
        };
        let options = self.listing(select).await?.unwrap_or_default().options;
        let marked = is_marked(&options, option);
        // Our own search text in an open list is no value.
        let only_searched =
            !chosen_already && after.open && before.as_ref().is_some_and(|before| before.shown == after.shown);
        let listed_only = select.node.role == "listbox" || chosen_already;
        if !(shows(&after) && !only_searched
            || marked && (listed_only || !option.selected && after.open && !only_searched))
        {
            if option.is_command && options.iter().all(|other| other.label != option.label) {
                self.doubt(format!(
                    "Chose {} in {label}. Its menu has closed, and shows no value to read back.",
                    brief(&option.label)
                ));
                return Ok(());
            }
            if options.is_empty() && after.drawn.iter().any(|text| names_option(text, option, false)) {
                let (chosen, held) = (brief(&option.label), brief(&after.shown.join(", ")));
                self.doubt(format!(
                    "{label} shows {chosen}, but the hidden select that its form sends still has {held}."
                ));
                return Ok(());
            }
            let error = not_committed(select, &option.label, &after.shown);
            let may_wait = after.open && !options.is_empty();
            return Err(self.outcome(if may_wait {
                error.and("Its list is still open, and may wait for its OK.")
            } else {
                error
            }));
        }
        self.done(format!("Selected {} in {label}.", brief(&option.label)));
        Ok(())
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

    /// Whether a box keeps a text once it is left, as one for free text does. Others drop it, some after a timer.
    pub(crate) async fn keeps_text(&mut self, select: &Line, text: &str) -> Result<bool> {
        if self.read_field(select).await?.as_deref() != Some(text) {
            return Ok(false);
        }
        self.take_focus_off(select).await?;
        Ok(self.read_field(select).await?.is_some_and(|now| !now.is_empty() && essence(&now) == essence(text)))
    }

    /// Looks in the open list, then searches it, then scrolls it, until the options on show fit. All others go to `seen`.
    pub(crate) async fn hunt(
        &mut self,
        select: &Line,
        hunt: OptionSearch<'_>,
        seen: &mut Vec<ListedOption>,
    ) -> Result<Option<Vec<ListedOption>>> {
        let (wanted, mut limit) = (hunt.query, self.action_limit());
        let scroll_limit = self.within(SCROLL_PATIENCE);
        let (mut searched, mut rewound, mut is_at_end) = (false, false, false);
        loop {
            let Listing { options, search, scroller, .. } =
                self.listing(select).await?.ok_or_else(|| went_away(select))?;
            if (hunt.fits)(&options) {
                return Ok(Some(options));
            }
            let empty = options.is_empty();
            let known: HashSet<_> = seen.iter().map(|option| &option.label).collect();
            let new: Vec<_> = options.into_iter().filter(|option| !known.contains(&option.label)).collect();
            seen.extend(new);
            if !searched && let Some(search) = search {
                let search = self.line(search, &select.frame);
                let (Reached { line: search, .. }, permit) =
                    self.reach_to_type(&search, wanted, false, |_| Risk::Routine).await?;
                self.focus(&search, "all").await?;
                self.key_in(&search, &permit, &pillion_model::on_one_line(wanted), Pace::Burst).await?;
                self.verdict(&search.frame).await?;
                self.settle().await?;
                (searched, limit) = (true, self.within(self.call.limits.action.min(hunt.patience)));
                continue;
            }
            let may_scroll = Instant::now() < scroll_limit;
            if scroller.is_some() && !may_scroll && !is_at_end {
                return Err(Code::NotActionable
                    .because(format!(
                        "The list of {} was too long to scroll through. {} is not among the {} options that showed, \
                         and the rest were not looked at.",
                        select.label(),
                        brief(wanted),
                        seen.len()
                    ))
                    .hint("Scroll the list to it, and click it."));
            }
            if scroller.is_some() && may_scroll {
                let direction = if rewound { Direction::Down } else { Direction::Top };
                self.begin(&select.frame).await?;
                let moved = self.ask(&select.frame, collector::scroll_container(scroller, direction, None)).await?;
                self.settle().await?;
                is_at_end = std::mem::replace(&mut rewound, true) && moved.unwrap_or(0) == 0;
                if !is_at_end {
                    continue;
                }
            }
            if (empty || seen.len() < 2) && Instant::now() < limit {
                self.pause(RETRY).await?;
                continue;
            }
            return Ok(None);
        }
    }
}
