//! Reading a page: snapshots across frames, filters, search and paging.

pub(crate) mod capture;
pub(crate) mod extract;
pub(crate) mod frames;
pub(crate) mod markdown;
pub mod observer;
pub(crate) mod paging;
pub(crate) mod pdf;
pub(crate) mod pointing;
pub(crate) mod report;
pub(crate) mod resolve;

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::BoxFuture;
use pillion_model::node::{around_matches, search};
use pillion_model::{Code, Node, Result, Target, brief};
use serde::{Deserialize, Serialize};

use crate::page::Epoch;
use crate::read::frames::{few_at_once, patiently};
use crate::read::paging::Piece;
use crate::{Frame, Line, Location, Report, Turn, collector, watch};

/// Closed shadow roots may hold further ones, and each level takes one more look. So do each 300 possible hosts.
pub(crate) const MAX_DISCOVERIES: usize = 8;
const NOT_PRINTED: &str = "The page asked to print, and nothing was printed. The user can take over to do that.";
pub(crate) const UNPROBED: &str = "Not all of the page's elements have been checked for closed shadow roots, so content may be missing. The next call checks more.";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Filter {
    Viewport,
    All,
    Interactive,
    Text,
}

#[derive(Debug, Clone, Default)]
pub struct Read {
    pub filter: Option<Filter>,
    pub target: Option<Target>,
    pub query: Option<String>,
    pub cursor: Option<String>,
    /// Of a PDF.
    pub page: Option<u32>,
}

#[derive(Debug, Clone, Copy, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct ReadScope {
    viewport_only: bool,
    prose: bool,
    root: Option<u64>,
    /// Whether to look for listeners even if no element is new, and everywhere for fixed elements and closed roots.
    thorough: bool,
}

impl ReadScope {
    pub const VIEWPORT: Self = Self { viewport_only: true, prose: false, root: None, thorough: false };
    pub const THOROUGH_VIEWPORT: Self = Self { thorough: true, ..Self::VIEWPORT };
    pub const PAGE: Self = Self { viewport_only: false, ..Self::VIEWPORT };
}

/// Pixels out of view on each side.
#[derive(Debug, Default, Clone, Copy, PartialEq, Deserialize)]
pub(crate) struct Extent {
    pub above: u64,
    pub below: u64,
    pub left: u64,
    pub right: u64,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Snapshot {
    document: u64,
    url: String,
    /// The same, or for a blank frame the origin that made it.
    pub maker: String,
    title: String,
    pub extent: Extent,
    pub loading: bool,
    captcha: bool,
    /// Whether the page has asked to print since the last snapshot.
    printed: bool,
    pub pdf: bool,
    nodes: Vec<Node>,
    hosts: Vec<u64>,
    /// Whether elements are left that may hide a closed shadow root.
    pub more_hosts: bool,
    /// Whether parts out of view are left that may hold a fixed element.
    pub search_is_cut: bool,
    unexamined: bool,
    #[serde(skip)]
    unread_frames: usize,
    #[serde(skip)]
    pub lines: Vec<Line>,
}

impl Turn<'_> {
    async fn snapshot(&self, frame: &Frame, scope: ReadScope) -> Result<Option<Snapshot>> {
        if scope.viewport_only {
            return patiently(frame, self.ask(frame, collector::snapshot(scope))).await;
        }
        // All of a huge page takes longer than a hang is given, so the page first shows that it is well.
        if frame.parent.is_none() {
            self.tell(frame, collector::ready_state()).await?;
        }
        self.at_length(frame, self.waiting(self.run(frame, &collector::snapshot(scope)))).await
    }

    /// A frame's snapshot, taken again for as long as the engine finds more for the collector.
    async fn full_snapshot(&self, frame: &Frame, scope: ReadScope) -> Result<Option<Snapshot>> {
        let (mut round, mut printed) = (0, false);
        loop {
            let Some(mut snapshot) = self.snapshot(frame, scope).await? else { return Ok(None) };
            printed |= snapshot.printed;
            snapshot.printed = printed;
            if snapshot.hosts.is_empty() && !(round == 0 && (snapshot.unexamined || scope.thorough)) {
                return Ok(Some(snapshot));
            }
            let discovery = async { self.discover(frame, &snapshot.hosts).await.map(Some) };
            let Some(is_news) = self.at_length(frame, discovery).await? else { return Ok(None) };
            let wants_more = is_news || snapshot.more_hosts && (scope.thorough || !scope.viewport_only);
            if !wants_more || round == MAX_DISCOVERIES {
                snapshot.more_hosts |= wants_more;
                return Ok(Some(snapshot));
            }
            round += 1;
        }
    }

    /// A frame's lines, with those of the frames inside it.
    fn collect<'b>(&'b self, frame: &'b Arc<Frame>, scope: ReadScope) -> BoxFuture<'b, Result<Option<Snapshot>>> {
        Box::pin(async move {
            let Some(mut snapshot) = self.full_snapshot(frame, scope).await? else { return Ok(None) };
            if frame.parent.is_some() {
                _ = frame.url.set(snapshot.maker.clone());
            }
            let nodes = std::mem::take(&mut snapshot.nodes);
            let iframes = nodes.iter().filter(|node| node.role == "iframe").filter_map(|node| Some(node.handle?.id));
            let children = self.frames_in(frame, &iframes.collect::<Vec<_>>()).await?;
            let inner = children.iter().map(|child| async move {
                let element = child.parent.as_ref().map(|(_, element)| *element);
                self.collect(child, ReadScope { root: None, ..scope }).await.map(|inner| (element, inner))
            });
            let mut inner: HashMap<_, _> = few_at_once(inner.collect()).await?.into_iter().collect();
            for node in nodes {
                let (depth, is_frame) = (node.depth, node.role == "iframe");
                let mut line = self.line(node, frame);
                let content = if is_frame { inner.remove(&Some(line.id())).flatten() } else { None };
                let mut child =
                    children.iter().filter(|child| child.parent.as_ref().is_some_and(|at| at.1 == line.id()));
                match &content {
                    _ if child.any(|child| self.monitor().read(|activity| activity.is_navigating(&child.id))) => {
                        line.node.states.push("loading".into());
                    }
                    Some(content) if content.pdf => line.node.states.push(pdf::STATE.into()),
                    None if is_frame => line.node.states.push("unreadable".into()),
                    Some(content) if content.extent.below > 0 => line.node.states.push("more-below".into()),
                    _ => {}
                }
                snapshot.loading |= content.as_ref().is_some_and(|content| content.loading);
                snapshot.printed |= content.as_ref().is_some_and(|content| content.printed);
                snapshot.captcha |= content.as_ref().is_some_and(|content| content.captcha);
                snapshot.more_hosts |= content.as_ref().is_some_and(|content| content.more_hosts);
                snapshot.search_is_cut |= content.as_ref().is_some_and(|content| content.search_is_cut);
                snapshot.unread_frames +=
                    content.as_ref().map_or(usize::from(is_frame), |content| content.unread_frames);
                snapshot.lines.push(line);
                for mut line in content.into_iter().flat_map(|content| content.lines) {
                    line.node.depth += depth + 1;
                    snapshot.lines.push(line);
                }
            }
            Ok(Some(snapshot))
        })
    }

    /// Tells the collector what it cannot see for itself. Returns whether any of it was new.
    pub(crate) async fn discover(&self, frame: &Frame, hosts: &[u64]) -> Result<bool> {
        let delegated = async {
            // The page can break its own world, and that must not fail a read.
            match self.run(frame, &watch::delegates()).await.ok().flatten() {
                Some(selectors) if !selectors.is_empty() => {
                    self.ask(frame, collector::learn_delegates(&selectors)).await
                }
                _ => Ok(None),
            }
        };
        let both = async { tokio::try_join!(self.page.engine.discover(&frame.id, hosts), delegated) };
        let (nodes, selectors) = self.in_page(both).await?;
        Ok(nodes || selectors == Some(true))
    }

    /// Looks at the whole tab. If the document changes meanwhile, it looks at the next.
    pub(crate) async fn look(&mut self, scope: ReadScope) -> Result<(Location, Snapshot)> {
        let top = Frame::top();
        self.check_refs().await?;
        loop {
            if let Some(snapshot) = self.collect(&top, scope).await? {
                let location = self.arrive(&snapshot);
                self.note_shared_prints(&snapshot.lines);
                self.captcha = snapshot.captcha;
                if snapshot.printed {
                    self.say_once(NOT_PRINTED.into());
                }
                return Ok((location, snapshot));
            }
            self.pause(Duration::from_millis(10)).await?;
        }
    }

    /// Finds out where the tab is, without reading it.
    pub(crate) async fn locate(&mut self) -> Result<Location> {
        loop {
            if let Some(summary) = self.ask(&Frame::top(), collector::summary()).await? {
                return Ok(self.arrive(&summary));
            }
            self.pause(Duration::from_millis(10)).await?;
        }
    }

    pub(crate) fn arrive(&mut self, top: &Snapshot) -> Location {
        let (drives, unreachable) = self.monitor().read(|activity| (activity.drives, activity.unreachable.clone()));
        let url = unreachable.filter(|_| !top.url.starts_with("http")).unwrap_or_else(|| top.url.clone());
        if url != self.page.epoch.url {
            self.monitor().update(|activity| activity.visit(url.clone()));
            self.call.policy.saw(&url, &url);
        }
        self.page.enter(Epoch { document: top.document, url: url.clone(), drives });
        Location { title: top.title.clone(), url }
    }

    fn note_shared_prints(&mut self, lines: &[Line]) {
        let mut owners = HashMap::new();
        for handle in lines.iter().filter_map(|line| line.node.handle) {
            if *owners.entry(handle.print).or_insert(handle.id) != handle.id {
                self.page.shared_prints.insert(handle.print);
            }
        }
    }

    /// Refuses if the page has navigated, or the person has driven, since the reply with this observation.
    pub async fn expect_observation(&mut self, observation: &str) -> Result<()> {
        self.locate().await?;
        if observation.trim() == format!("o{}", self.page.observation) {
            return Ok(());
        }
        Err(Code::StaleObservation
            .because(format!("The page has navigated or the user has driven since observation {}.", brief(observation)))
            .nothing_done()
            .retry_hint("Read the page again."))
    }

    /// Reads as one step of several. What it has read comes with the turn's own report.
    pub async fn read_as_step(&mut self, read: Read) -> Result<()> {
        let Report { said, content, more, .. } = self.read(read).await?;
        (self.said, self.output) = (said.into_iter().chain(more).collect(), content);
        Ok(())
    }

    pub async fn read(&mut self, read: Read) -> Result<Report> {
        self.page.engine.announce("Reading the page");
        if let Some(cursor) = &read.cursor {
            return self.read_on(cursor).await;
        }
        if read.page.is_some() {
            return self.read_pdf(&read).await;
        }
        let narrowed = read.target.is_some() || read.query.is_some();
        let filter = read.filter.unwrap_or(if narrowed { Filter::All } else { Filter::Viewport });
        if filter == Filter::Viewport && !narrowed {
            let (location, snapshot) = self.look(ReadScope::THOROUGH_VIEWPORT).await?;
            if snapshot.pdf {
                return self.read_pdf(&read).await;
            }
            return Ok(self.whole_view(location, snapshot));
        }
        let prose = filter == Filter::Text;
        let scope = ReadScope { viewport_only: filter == Filter::Viewport, prose, root: None, thorough: !prose };
        let mut is_frame = false;
        let (location, snapshot) = match &read.target {
            None => self.look(scope).await?,
            Some(target) => {
                let root = self.resolve(target).await?;
                is_frame = root.node.role == "iframe";
                let snapshot = self.collect(&root.frame, ReadScope { root: Some(root.id()), ..scope }).await?;
                (self.locate().await?, snapshot.ok_or_else(|| crate::read::resolve::went_away(&root))?)
            }
        };
        if snapshot.pdf || is_frame && snapshot.lines.first().is_some_and(pdf::holds_pdf) {
            return self.read_pdf(&read).await;
        }
        self.mention_pdf_among(&snapshot.lines);
        let mut lines = snapshot.lines;
        let shortened = lines.iter().filter(|line| line.node.is_shortened()).count();
        let has_scroller = lines.iter().any(|line| line.node.states.iter().any(|state| state == "more-below"));
        if let Some(query) = &read.query {
            let nodes: Vec<_> = lines.iter().map(|line| line.node.clone()).collect();
            let mut keep = search(&nodes, query).into_iter();
            lines.retain(|_| keep.next().unwrap_or(false));
            for line in lines.iter_mut().filter(|line| line.node.role == "text") {
                line.node.name = around_matches(&line.node.name, query);
            }
        }
        match filter {
            Filter::Interactive => keep_controls(&mut lines),
            Filter::Text => keep_text(&mut lines),
            Filter::Viewport | Filter::All => {}
        }
        let tools =
            if read.target.is_none() && !prose { self.page_tool_lines(read.query.as_deref()) } else { Vec::new() };
        match &read.query {
            _ if !lines.is_empty() || !tools.is_empty() => {}
            None => self.say("Nothing of this kind shows."),
            Some(query) if shortened == 0 => self.say(format!("Nothing matches {}.", brief(query))),
            Some(query) => self.say(format!(
                "Nothing matches {}. Of {shortened} long names, values or lists of options, only the start was searched.",
                brief(query)
            )),
        }
        if lines.is_empty() && read.query.is_some() && has_scroller {
            self.say("A list that scrolls may hold only the rows near its view. browser_extract goes through all.");
        }
        if snapshot.unread_frames > 0 {
            self.say(format!("{} of the page's frames could not be read, and are left out.", snapshot.unread_frames));
        }
        if snapshot.more_hosts {
            self.say(UNPROBED);
        }
        if snapshot.loading {
            self.say(crate::read::report::LOADING);
        }
        let lines = lines.into_iter().map(if prose { Piece::Prose } else { Piece::Element });
        Ok(self.page_of(location, lines.chain(tools.into_iter().map(Piece::Text))))
    }
}

/// Keeps the controls, and the named rows and dialogs that tell them apart.
fn keep_controls(lines: &mut Vec<Line>) {
    let mut wanted_above = 0;
    let mut keep = vec![false; lines.len()];
    for (at, Line { node, .. }) in lines.iter().enumerate().rev() {
        let holds_control = node.depth < wanted_above;
        keep[at] = node.control || holds_control && node.handle.is_some() && !node.name.is_empty();
        if node.control || holds_control {
            wanted_above = node.depth;
        }
    }
    let mut keep = keep.into_iter();
    let mut kept_depths = Vec::new();
    lines.retain_mut(|line| {
        kept_depths.truncate(kept_depths.partition_point(|&depth| depth < line.node.depth));
        let kept = keep.next().unwrap_or(false);
        if kept {
            kept_depths.push(line.node.depth);
            line.node.depth = kept_depths.len() - 1;
        }
        kept
    });
}

fn keep_text(lines: &mut Vec<Line>) {
    lines.retain(|line| !line.node.control && !line.node.name.is_empty() || line.node.fact("value").is_some());
    for line in lines.iter_mut() {
        line.node.depth = 0;
    }
}
