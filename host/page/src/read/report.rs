//! What a turn tells the agent: what was done, and the page or what changed in it.

use std::sync::Arc;

use pillion_model::diff::changes;
use pillion_model::{Change, Code, Error, Node, Result};
use pillion_wire::{Block, BlockedIn};

use crate::permit::Approvals;
use crate::read::paging::Piece;
use crate::read::{Extent, ReadScope, Snapshot, UNPROBED};
use crate::{FrameId, Line, Location, Turn};

pub(crate) const LOADING: &str = "The page shows a loading indicator, so its content may not be complete.";
const CHANGES_SO_FAR: &str = "In view now:";
/// What has gone from view matters less than what has come, so only this many such lines are listed.
const MAX_REMOVED: usize = 6;
/// If a page grows by more pixels below the view, the reply says that there is more to see.
const LEAST_GROWTH: u64 = 100;

#[derive(Debug, Default)]
pub struct Report {
    pub location: Location,
    pub observation: u32,
    /// Our own sentences.
    pub said: Vec<String>,
    /// Lines from the page.
    pub content: Vec<String>,
    /// How to see more.
    pub more: Option<String>,
    /// Whether a bot check is in view.
    pub captcha: bool,
}

/// What a turn of actions shows of the page, after its output.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    /// What has changed in the viewport since the agent last saw it.
    Changes,
    /// All of the viewport.
    View,
    /// Nothing more.
    Output,
}

impl Extent {
    fn sentence(self) -> Option<String> {
        let sides =
            [(self.above, "above"), (self.below, "below"), (self.left, "to the left"), (self.right, "to the right")];
        let sides: Vec<_> =
            sides.iter().filter(|side| side.0 > 0).map(|(px, side)| format!("{px} px {side}")).collect();
        (!sides.is_empty())
            .then(|| format!("Out of view: {}. Scroll, or read with filter all or a query.", sides.join(", ")))
    }
}

fn nodes_of(lines: &[Line]) -> Vec<&Node> {
    lines.iter().map(|line| &line.node).collect()
}

impl Turn<'_> {
    pub(crate) fn whole_view(&mut self, location: Location, snapshot: Snapshot) -> Report {
        if snapshot.loading {
            self.say(LOADING);
        } else if snapshot.pdf {
            self.say(crate::read::pdf::IN_TAB);
        } else if snapshot.lines.is_empty() {
            self.say("Nothing shows in the viewport.");
        }
        if snapshot.more_hosts {
            self.say(UNPROBED);
        }
        self.page.set_view(snapshot.lines.as_slice().into());
        self.page.extent = snapshot.extent;
        self.page.listed_tools = self.page_tool_lines(None);
        let tools = self.page.listed_tools.clone().into_iter().map(Piece::Text);
        let mut report = self.page_of(location, snapshot.lines.into_iter().map(Piece::Element).chain(tools));
        report.more = report.more.or(snapshot.extent.sentence());
        report
    }

    /// Ends a turn of actions. An error owns up to what was done before it.
    pub async fn conclude(&mut self, outcome: Result<()>, ending: Ending) -> Result<Report> {
        let is_done = outcome.is_ok();
        self.acted |= is_done;
        self.catch_up().await;
        if is_done {
            self.mention_held_writes();
        }
        self.page.view.take_if(|_| ending == Ending::View);
        let report = match (outcome, ending) {
            (Ok(()), Ending::Output) => self.locate().await.map(|location| self.page_of(location, [])),
            (Ok(()), _) => self.changes().await,
            (Err(error), _) => Err(error),
        };
        match report {
            Err(error) if self.opened_dialog(&error) => {
                self.note_dialog(error);
                self.blind_report().await
            }
            Err(error) if is_done && self.has_closed_itself(&error) => {
                self.say("The tab then closed. Select another with browser_tabs.");
                Ok(self.page_of(Location { url: self.page.epoch.url.clone(), title: String::new() }, []))
            }
            Err(error) => Err(self.explain_failure(error).await),
            report => report,
        }
    }

    /// Owns up to what was done before an error, and shows what that has changed.
    async fn explain_failure(&mut self, mut error: Error) -> Error {
        if let Some(why) = self.certificate_fault().filter(|_| error.code == Code::Unsupported) {
            error = crate::navigation_failed(&why).hint("browser_navigate with a url goes on from here.");
        }
        let has_changed_page =
            error.code.is_of_the_page() && (!self.said.is_empty() || error.code == Code::NotCommitted);
        let mut error = self.own_up(error);
        if !has_changed_page {
            return error;
        }
        self.output = [&error.listing[..], &[CHANGES_SO_FAR.into()]].concat();
        let given = self.output.len();
        let Ok(Report { said, content, more, .. }) = self.changes().await else { return error };
        if content.len() > given {
            error = error.listing(content);
        }
        said.into_iter().chain(more).fold(error, Error::and)
    }

    /// What has been said, with a count in the place of a sentence that has come many times in a row.
    pub(crate) fn take_said(&mut self) -> Vec<String> {
        let said = std::mem::take(&mut self.said);
        let fold = |run: &[String]| {
            if run.len() < 3 { run.to_vec() } else { vec![format!("{} ({} times)", run[0], run.len())] }
        };
        said.chunk_by(|one, next| one == next).flat_map(fold).collect()
    }

    /// Separates one action of a turn from the next.
    pub fn next_action(&mut self) {
        (self.acted, self.consent, self.has_asked_for_notices) = (false, Approvals::default(), false);
    }

    /// Whether this error is a dialog that the present action has opened, and so its outcome.
    pub fn opened_dialog(&self, error: &Error) -> bool {
        error.code == Code::DialogOpen && self.acted
    }

    fn mention_sent(&mut self) {
        let sent = self.sent.take();
        self.said.extend(sent.map(|what| format!("{what} was sent.")));
    }

    fn has_closed_itself(&self, error: &Error) -> bool {
        error.code == Code::NoSuchTab && self.page.is_popup && self.acted
    }

    /// A press that closes its own pop-up has not failed, though nothing can be seen after it.
    pub fn allow_closing(&mut self, outcome: Result<()>) -> Result<()> {
        if !outcome.as_ref().is_err_and(|error| self.has_closed_itself(error)) {
            return outcome;
        }
        self.mention_sent();
        Ok(())
    }

    pub fn note_dialog(&mut self, dialog: Error) {
        self.mention_sent();
        self.say(dialog.for_agent());
    }

    /// Adds to an error what had been done before it.
    pub fn own_up(&mut self, mut error: Error) -> Error {
        if self.page.shown.is_empty() {
            for line in error.listing.iter() {
                self.call.policy.saw(&self.page.epoch.url, line);
            }
        }
        if !self.output.is_empty() {
            self.say("What those steps gave comes first below.");
            let (listing, said) = (std::mem::take(&mut error.listing), std::mem::take(&mut self.said));
            let Report { content, more, .. } = self.page_of(Location::default(), []);
            (error.listing, self.said) = ([content, listing].concat(), said.into_iter().chain(more).collect());
        }
        if !self.said.is_empty() {
            error = error.and(format!("Done before that: {}", self.take_said().join(" ")));
        }
        error = self.take_receipts().into_iter().fold(error, Error::and);
        match self.sent.take() {
            Some(what) => error.and(format!("{what} had been sent and may have taken effect.")),
            None => error,
        }
    }

    /// Fails if the origin rules have stopped a navigation or a pop-up since the action began.
    pub(crate) fn check_unblocked(&mut self) -> Result<()> {
        let mut stopped = None;
        if self.monitor().read(|activity| !activity.blocks.is_empty()) {
            let is_page = |block: &mut Block| block.place != BlockedIn::Frame;
            self.monitor().update(|activity| stopped = activity.blocks.extract_if(.., is_page).last());
        }
        stopped.map_or(Ok(()), |block| Err(self.call.policy.refuse(&block)))
    }

    /// Tells of the blocks that failed no action.
    pub(crate) fn mention_blocks(&mut self) {
        let mut blocks = Vec::new();
        if self.monitor().read(|activity| !activity.blocks.is_empty()) {
            self.monitor().update(|activity| blocks = std::mem::take(&mut activity.blocks));
        }
        for sentence in blocks.iter().map(|block| self.call.policy.refuse(block).for_agent()) {
            self.say_once(sentence);
        }
    }

    pub(crate) fn mention_copy(&mut self) {
        if self.monitor().read(|activity| activity.copied) {
            self.monitor().update(|activity| activity.copied = false);
            self.say("The page copied something. It was discarded, so the user's clipboard is as it was.");
        }
    }

    /// A report without the page, which need not be readable just now.
    pub async fn blind_report(&mut self) -> Result<Report> {
        let location = self.in_browser(self.page.engine.location()).await.map_err(|error| self.own_up(error))?;
        Ok(self.page_of(location, []))
    }

    /// The viewport after an action. A quick look will do, unless it left something out and would tell of no change.
    async fn look_after_action(&mut self) -> Result<(Location, Snapshot)> {
        let (location, snapshot) = self.look(ReadScope::VIEWPORT).await?;
        let is_unchanged = self.has_asked_for_notices && !self.may_have_changed;
        let is_partial = snapshot.search_is_cut && !is_unchanged || snapshot.more_hosts;
        let is_same = |old: &Arc<[Line]>| changes(&nodes_of(old), &nodes_of(&snapshot.lines)).is_empty();
        if is_partial && self.page.view.as_ref().is_some_and(is_same) {
            return self.look(ReadScope::THOROUGH_VIEWPORT).await;
        }
        Ok((location, snapshot))
    }

    async fn changes(&mut self) -> Result<Report> {
        if self.monitor().read(|activity| activity.dialog.is_none() && activity.is_navigating(&FrameId::Top)) {
            self.say("The next page is still loading. Call browser_wait with load_state.");
            return self.blind_report().await;
        }
        let (location, snapshot) = self.look_after_action().await?;
        let Some(old) = self.page.view.take() else { return Ok(self.whole_view(location, snapshot)) };
        let new = &snapshot.lines;
        let changes = changes(&nodes_of(&old), &nodes_of(new));
        let added = changes.iter().filter(|change| matches!(change, Change::Added(_))).count();
        if added > 8 && added * 2 > new.len() {
            return Ok(self.whole_view(location, snapshot));
        }

        let mut content = Vec::new();
        let mut removed = 0;
        // Lines keep their indent below the added line that holds them.
        let mut base: Option<(usize, usize)> = None;
        for change in changes {
            match change {
                Change::Added(at) => {
                    let depth = new[at].node.depth;
                    let top = base.filter(|&(next, top)| next == at && top < depth).map_or(depth, |(_, top)| top);
                    base = Some((at + 1, top));
                    content.push(format!("+ {}{}", "  ".repeat((depth - top).min(12)), self.page.print(&new[at])));
                }
                Change::Removed(at) => {
                    removed += 1;
                    if removed <= MAX_REMOVED {
                        content.push(format!("- {}", old[at].node.label()));
                    }
                }
            }
        }
        let tools = self.page_tool_lines(None);
        content
            .extend(tools.iter().filter(|tool| !self.page.listed_tools.contains(tool)).map(|tool| format!("+ {tool}")));
        self.page.listed_tools = tools;
        if content.iter().map(|line| line.len() + 1).sum::<usize>() > self.room(&location) {
            return Ok(self.whole_view(location, snapshot));
        }
        if snapshot.loading {
            self.say(LOADING);
        } else if content.is_empty() && self.output.is_empty() {
            self.say("Nothing changed in view.");
        }
        if snapshot.more_hosts {
            self.say(UNPROBED);
        }
        self.page.set_view(snapshot.lines.into());
        let earlier = std::mem::replace(&mut self.page.extent, snapshot.extent);
        let has_grown = snapshot.extent.above == earlier.above && snapshot.extent.below > earlier.below + LEAST_GROWTH;
        let more = (removed > MAX_REMOVED).then(|| format!("{} more lines have left the view.", removed - MAX_REMOVED));
        let more = more.or(snapshot.extent.sentence().filter(|_| has_grown));
        let report = self.page_of(location, content.into_iter().map(Piece::Text));
        Ok(Report { more: report.more.or(more), ..report })
    }
}
