//! The list of a custom select: opening it, reading it, searching it and closing it.

use std::collections::HashSet;
use std::time::Duration;

use pillion_model::{Chord, Code, MASK, Node, Result, Risk, brief, essence};
use serde::Deserialize;
use tokio::time::Instant;

use crate::actions::options::{ListedOption, names_option};
use crate::actions::reach::{Approach, Reached};
use crate::actions::typing::Pace;
use crate::read::resolve::{RETRY, went_away};
use crate::{Direction, Line, Turn, Typing, collector};

/// How long a virtualised list may be scrolled in search of an option.
const SCROLL_PATIENCE: Duration = Duration::from_secs(15);
const OPENING_PATIENCE: Duration = Duration::from_secs(2);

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
    /// Whether the click has closed another select's list, and this one still says that it is closed.
    #[serde(default, rename = "hasClosedOther")]
    has_closed_other: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Shown {
    pub shown: Vec<String>,
    pub open: bool,
    is_in_dialog: bool,
    /// What a face draws, where `shown` is the value of the select behind it.
    pub drawn: Vec<String>,
}

impl Shown {
    pub fn names(&self, option: &ListedOption, may_be_short: bool) -> bool {
        self.shown.iter().any(|text| names_option(text, option, may_be_short))
    }
}

/// What to look for in a custom select.
pub(crate) struct OptionSearch<'a> {
    /// What to type, if the list can be searched.
    pub query: &'a str,
    pub fits: &'a (dyn Fn(&[ListedOption]) -> bool + Sync),
    /// How long an empty list may take to fill after a search.
    pub patience: Duration,
}

impl Turn<'_> {
    pub(super) async fn has_open_list(&self, select: &Line) -> Result<bool> {
        self.is_open(select, self.shown_in(select).await?.as_ref()).await
    }

    /// A list box always shows its options, and has nothing to open.
    async fn is_open(&self, select: &Line, shown: Option<&Shown>) -> Result<bool> {
        Ok(select.node.role != "listbox"
            && (shown.is_some_and(|shown| shown.open)
                || self.listing(select).await?.is_some_and(|listing| !listing.options.is_empty())))
    }

    /// Closes a select's list, if that is open. In a dialog Escape may close both, unless the list has a layer of its own.
    pub(crate) async fn close_list(&mut self, select: &Line) -> Result<()> {
        let shown = self.shown_in(select).await?;
        if !self.is_open(select, shown.as_ref()).await? {
            return Ok(());
        }
        if shown.is_none_or(|shown| shown.is_in_dialog) && !self.lies_under_something(select).await? {
            return self.press_beside(select).await;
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

    pub(crate) async fn open_list(&mut self, select: &Line) -> Result<()> {
        for is_first in [true, false] {
            let mut listing = self.listing(select).await?.ok_or_else(|| went_away(select))?;
            // A second click would close a list that is only slow to open.
            let limit = self.within(OPENING_PATIENCE);
            while !is_first && listing.has_closed_other && listing.options.is_empty() && Instant::now() < limit {
                self.pause(RETRY).await?;
                listing = self.listing(select).await?.ok_or_else(|| went_away(select))?;
            }
            if !listing.options.is_empty() || !is_first && !listing.has_closed && !listing.has_closed_other {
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

    /// Takes a search that has found nothing out of the list's own box, where it could go with the form. Returns whether
    /// that box is the select itself, and the search had replaced its value.
    pub(crate) async fn clear_search(&mut self, select: &Line, query: &str) -> Result<bool> {
        let Some(search) = self.listing(select).await?.and_then(|listing| listing.search) else { return Ok(false) };
        let is_select = search.handle.is_some_and(|handle| handle.id == select.id());
        let (before, now) = (select.node.fact("value").filter(|_| is_select), search.fact("value"));
        let was_typed_over = before.is_some() && before != now;
        // The box may have completed the search by itself.
        if now.is_some_and(|text| essence(text).starts_with(&essence(query))) {
            let text = before.filter(|before| !select.node.is_shortened() && !before.contains(MASK));
            let typing = Typing { text: text.unwrap_or_default().into(), ..Typing::default() };
            let (search, was_quiet) =
                (self.pin(&self.line(search, &select.frame))?, std::mem::replace(&mut self.quiet, true));
            _ = self.type_text(&search, &typing).await;
            self.quiet = was_quiet;
        }
        Ok(was_typed_over)
    }

    /// Whether a box keeps a text once it is left, as one for free text does. Others drop it, some after a timer or
    /// only as their list closes.
    pub(crate) async fn keeps_text(&mut self, select: &Line, text: &str) -> Result<bool> {
        if self.read_field(select).await?.as_deref() != Some(text) {
            return Ok(false);
        }
        self.take_focus_off(select).await?;
        if self.shown_in(select).await?.is_some_and(|shown| shown.open) {
            self.press_beside(select).await?;
        }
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
