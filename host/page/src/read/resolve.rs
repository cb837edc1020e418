//! From a target to the one element that it names.

use std::collections::HashMap;
use std::iter::repeat;
use std::time::Duration;

use futures_util::future::try_join_all;
use pillion_model::{Code, Error, Node, Query, Result, Target, brief, nearest};
use serde::Deserialize;
use tokio::time::Instant;

use crate::read::Snapshot;
use crate::read::frames::{FrameAnswers, Gap, Unread, in_time};
use crate::{Frame, Line, Turn, collector};

/// How long to wait before looking again for something that is not there yet.
pub(crate) const RETRY: Duration = Duration::from_millis(40);
const MAX_CANDIDATES: usize = 10;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Matches {
    invalid: Option<String>,
    /// Whether the selector was not run, since it could spell out a secret.
    probes: bool,
    rank: u32,
    count: usize,
    visible: bool,
    described: Vec<Node>,
    summary: Option<Snapshot>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Recalled {
    Same { node: Node, visible: bool },
    Changed { now: Option<Node>, visible: bool, twins: Vec<Node> },
}

/// The best matches of a target at one moment.
#[derive(Default)]
pub(crate) struct Found {
    pub count: usize,
    pub visible: bool,
    /// The first few of them.
    pub lines: Vec<Line>,
    /// The frames that were not searched.
    pub unread: Unread,
}

pub(crate) fn went_away(line: &Line) -> Error {
    Code::StaleRef
        .because(format!("{} went away or changed just now.", line.label()))
        .retry_hint("Read the page again.")
}

impl Turn<'_> {
    /// Waits for the element that a target names.
    pub(crate) async fn resolve(&mut self, target: &Target) -> Result<Line> {
        self.resolve_by(target, self.action_limit()).await
    }

    pub(crate) async fn resolve_by(&mut self, target: &Target, limit: Instant) -> Result<Line> {
        loop {
            let mut found = self.find(target).await?;
            let late = Instant::now() >= limit;
            match (found.count, target) {
                (0, Target::Query(query)) if late => return Err(self.not_found(target, query, &found.unread).await?),
                (1, _) => {
                    if found.unread.has_missed() {
                        self.say_once(format!("{}, and may hold another match of {target}.", found.unread));
                    }
                    let line = found.lines.pop().ok_or_else(|| Code::TargetNotFound.because("Read the page again."))?;
                    self.note_resolved(target, &line);
                    return Ok(line);
                }
                (2.., _) if found.visible || late => {
                    let listing = found.lines.iter().take(MAX_CANDIDATES).map(|line| self.page.print(line)).collect();
                    return Err(Code::TargetNotUnique
                        .because(format!("{} elements match {target}.", found.count))
                        .nothing_done()
                        .retry_hint("Use one of these refs, or add ` >> nth=0`.")
                        .listing(listing));
                }
                _ => self.pause(RETRY).await?,
            }
        }
    }

    /// A target for exactly this element.
    pub(crate) fn pin(&mut self, line: &Line) -> Result<Target> {
        self.page.name(line).map(Target::Ref).ok_or_else(|| went_away(line))
    }

    pub(crate) async fn find(&mut self, target: &Target) -> Result<Found> {
        let query = match target {
            Target::Ref(number) => return self.recall(*number).await,
            Target::Query(query) => query,
        };
        // Refs given from here on belong to the present document, which the agent may not have read yet.
        let FrameAnswers { answers, unread } =
            self.ask_all(collector::find_matches(query, &self.call.mask.secrets())).await?;
        if let Some(summary) = answers.first().and_then(|(_, top)| top.summary.as_ref()) {
            self.arrive(summary);
        }
        if let Some(why) = answers.iter().find_map(|(_, matches)| matches.invalid.as_deref()) {
            let why = brief(why.rsplit("': ").next().unwrap_or(why));
            return Err(Code::InvalidArgument
                .because(format!("The browser rejects {target}: {why}."))
                .hint("Correct it, or use a ref."));
        }
        if answers.iter().any(|(_, matches)| matches.probes) {
            return Err(Code::Disabled
                .because(
                    "This page holds a secret of the user's, which a selector that tests parts of texts could spell \
                     out.",
                )
                .hint("Use a ref, a role and name, or a selector with whole values."));
        }
        let best = answers.iter().map(|(_, matches)| matches.rank).min();
        let mut found = Found { unread, ..Found::default() };
        for (frame, matches) in answers.into_iter().filter(|(_, matches)| Some(matches.rank) == best) {
            if let (Some(summary), Some(_)) = (matches.summary, &frame.parent) {
                _ = frame.url.set(summary.maker);
            }
            found.count += matches.count;
            found.visible = matches.visible && matches.count > 0;
            found.lines.extend(matches.described.into_iter().map(|node| self.line(node, &frame)));
        }
        if found.count > 1 {
            self.page.shared_prints.extend(shared(&found.lines));
        }
        Ok(match query.index {
            Some(index) if index < found.lines.len() => {
                Found { count: 1, lines: vec![found.lines.swap_remove(index)], ..found }
            }
            Some(_) => Found { unread: found.unread, ..Found::default() },
            None => found,
        })
    }

    async fn recall(&mut self, number: u32) -> Result<Found> {
        let Some((line, observation)) = self.page.refs.get(number).cloned() else {
            return Err(if self.page.refs.was_issued(number) {
                Code::StaleRef
                    .because(format!(
                        "e{number} belongs to an earlier page, another tab, or an element that is long gone."
                    ))
                    .retry_hint("Read the page again.")
            } else {
                Code::TargetNotFound
                    .because(format!("No reply has given the ref e{number}."))
                    .retry_hint("Read the page for its refs.")
            });
        };
        let stale = |what: &str| Code::StaleRef.because(format!("e{number} was {}, {what}", line.label()));
        let one = |node, visible| {
            Ok(Found { count: 1, visible, lines: vec![self.line(node, &line.frame)], ..Found::default() })
        };
        let (now, mut twins) =
            match self.ask(&line.frame, collector::check_handle(line.handle(), &line.node.role)).await? {
                Some(Recalled::Same { node, visible }) => return one(node, visible),
                Some(Recalled::Changed { now, twins, .. }) => (now, twins),
                None => (None, Vec::new()),
            };
        let may_follow =
            observation == self.page.observation && !self.page.shared_prints.contains(&line.handle().print);
        if let (1, true, Some(twin)) = (twins.len(), may_follow, twins.pop()) {
            let found = one(twin, true);
            self.page.refs.note(number, true);
            return found;
        }
        Err(match now.map(|node| self.line(node, &line.frame)) {
            Some(now) => stale("but its name or its row has changed.")
                .nothing_done()
                .listing_under("This stands there now:", vec![self.page.print(&now)]),
            None => stale("and it is no longer in the page.").nothing_done().retry_hint("Read the page again."),
        })
    }

    /// Looks for the elements of some old refs, so that a page which keeps changing does not fill the memory.
    pub(crate) async fn check_refs(&mut self) -> Result<()> {
        let mut due = HashMap::<_, (_, Vec<_>, Vec<_>)>::new();
        for (number, (line, _)) in self.page.refs.due() {
            let (_, numbers, handles) =
                due.entry(line.frame.id.clone()).or_insert_with(|| (line.frame.clone(), Vec::new(), Vec::new()));
            numbers.push(number);
            handles.push(line.handle());
        }
        let asks =
            due.values().map(|(frame, _, handles)| in_time(frame, self.ask(frame, collector::are_there(handles))));
        let answers: Vec<Result<Vec<bool>, Gap>> = try_join_all(asks).await?;
        for ((_, numbers, _), there) in due.values().zip(answers) {
            if there == Err(Gap::Missed) {
                continue;
            }
            for (&number, is_there) in numbers.iter().zip(there.into_iter().flatten().chain(repeat(false))) {
                self.page.refs.note(number, is_there);
            }
        }
        Ok(())
    }

    /// Whether the element of a stale ref is still there under another name, as "Saving, 40%" is, and if so whether it
    /// shows. One that has kept its name in another row is not the same.
    pub(crate) async fn lingers(&self, target: &Target) -> Result<Option<bool>> {
        let Target::Ref(number) = target else { return Ok(None) };
        let Some((line, _)) = self.page.refs.get(*number) else { return Ok(None) };
        Ok(match self.ask(&line.frame, collector::check_handle(line.handle(), &line.node.role)).await? {
            Some(Recalled::Changed { now: Some(now), visible, .. }) if now.name != line.node.name => Some(visible),
            _ => None,
        })
    }

    async fn not_found(&mut self, target: &Target, query: &Query, unread: &Unread) -> Result<Error> {
        let top = Frame::top();
        let others = self.ask(&top, collector::alternatives(query)).await?.unwrap_or_default();
        let others = others.into_iter().map(|node| self.line(node, &top)).collect();
        let others = nearest(query.name.as_deref().unwrap_or(&query.value), others, |line| &line.node.name, 5);
        let error = Code::TargetNotFound.because(if unread.is_empty() {
            format!("Nothing matches {target}.")
        } else {
            format!("{unread}. In the rest, nothing matches {target}.")
        });
        if others.is_empty() {
            return Ok(error.retry_hint("Read the page."));
        }
        let listing = others.iter().map(|line| self.page.print(line)).collect();
        Ok(error.listing_under("Read the page, or use one of the nearest:", listing))
    }
}

fn shared(lines: &[Line]) -> impl Iterator<Item = u64> {
    let prints = || lines.iter().take(MAX_CANDIDATES).map(|line| line.handle().print);
    prints().filter(move |print| prints().filter(|other| other == print).count() > 1)
}
