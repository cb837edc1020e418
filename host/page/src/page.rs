//! A tab, and what is remembered of it between calls.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use pillion_model::{Counter, Handle, Mask, Node, Refs};
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::logs::SourceMaps;
use crate::read::Extent;
use crate::read::capture::LastShot;
use crate::read::paging::Reading;
use crate::read::pdf::LastPdf;
use crate::writes::evidence::ActionEvidence;
use crate::{Engine, FrameId, Outline, Policy};

#[derive(Debug, Clone, Copy)]
pub struct Limits {
    /// How long to wait for an element, and for the effects of an action.
    pub action: Duration,
    pub navigation: Duration,
    /// In UTF-8, since a model's tokens follow the bytes of a text more closely than its characters.
    pub reply_bytes: usize,
}

/// One tool call: its deadline, its cancellation, its policy, and the secrets to keep out of it.
#[derive(Clone)]
pub struct Call {
    pub deadline: Instant,
    pub cancel: CancellationToken,
    pub limits: Limits,
    pub mask: Mask,
    pub policy: Arc<dyn Policy>,
}

/// A frame, with the way to it from the top.
#[derive(Debug, Default)]
pub(crate) struct Frame {
    pub id: FrameId,
    /// The frame around it, and the id of its `iframe` element there.
    pub parent: Option<(Arc<Frame>, u64)>,
    /// Of a child frame, once it has been read. Its text is of that site, and not of the page around it.
    pub url: OnceLock<String>,
}

impl Frame {
    pub fn top() -> Arc<Self> {
        Arc::default()
    }

    /// Each enclosing frame with the `iframe` element in it, from the inside out.
    pub fn enclosing(&self) -> impl Iterator<Item = &(Arc<Frame>, u64)> {
        std::iter::successors(self.parent.as_ref(), |(parent, _)| parent.parent.as_ref())
    }
}

/// A node, and the frame that it is in.
#[derive(Debug, Clone)]
pub(crate) struct Line {
    pub node: Node,
    pub frame: Arc<Frame>,
}

impl Line {
    /// The collector gives a handle to every element that it describes. No element has the id 0.
    pub fn handle(&self) -> Handle {
        self.node.handle.unwrap_or(Handle { id: 0, print: 0 })
    }

    pub fn id(&self) -> u64 {
        self.handle().id
    }

    pub fn label(&self) -> String {
        self.node.label()
    }
}

/// What an observation id stands for.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(crate) struct Epoch {
    pub document: u64,
    pub url: String,
    pub drives: u32,
}

pub struct Page {
    pub(crate) engine: Arc<dyn Engine>,
    observations: Counter,
    pub(crate) observation: u32,
    pub(crate) epoch: Epoch,
    /// Each ref's line, and the observation in which it was given.
    pub(crate) refs: Refs<(Line, u32)>,
    /// Prints that several elements have shared. A ref with one of these never follows a re-created element.
    pub(crate) shared_prints: HashSet<u64>,
    /// The viewport as the agent last saw it.
    pub(crate) view: Option<Arc<[Line]>>,
    /// What lay outside it then.
    pub(crate) extent: Extent,
    outline: Outline,
    pub(crate) reading: Option<Reading>,
    pub(crate) pdf: Option<LastPdf>,
    pub(crate) shot: Option<LastShot>,
    /// Whether the page failed to answer the last call.
    pub(crate) hung: bool,
    /// Whether another page has opened this one, which may then close itself.
    pub is_popup: bool,
    /// The lines that the present turn shows the agent.
    pub(crate) shown: Vec<Line>,
    pub(crate) evidence: Option<ActionEvidence>,
    /// The latest notices with which pages have answered an action.
    pub(crate) earlier_notices: Vec<String>,
    /// Receipts and notices that no reply has had yet.
    pub(crate) receipts: Vec<String>,
    pub(crate) notices: Vec<String>,
    /// Whether a call has ended while a write waited for the person.
    pub(crate) has_left_write_waiting: bool,
    pub(crate) source_maps: SourceMaps,
    /// The lines of the page's tools as the agent last saw them, and the call of one that has not answered yet.
    pub(crate) listed_tools: Vec<String>,
    pub(crate) awaited_tool_call: Option<String>,
}

impl Page {
    pub fn new(engine: Arc<dyn Engine>, refs: Counter, observations: Counter) -> Self {
        Self {
            engine,
            observation: observations.next(),
            observations,
            epoch: Epoch::default(),
            refs: Refs::new(refs),
            shared_prints: HashSet::new(),
            view: None,
            extent: Extent::default(),
            outline: Outline::default(),
            reading: None,
            pdf: None,
            shot: None,
            hung: false,
            is_popup: false,
            shown: Vec::new(),
            evidence: None,
            earlier_notices: Vec::new(),
            receipts: Vec::new(),
            notices: Vec::new(),
            has_left_write_waiting: false,
            source_maps: SourceMaps::default(),
            listed_tools: Vec::new(),
            awaited_tool_call: None,
        }
    }

    /// A handle that others can read while a call has the page.
    pub fn outline(&self) -> Outline {
        self.outline.clone()
    }

    pub(crate) fn set_view(&mut self, lines: Arc<[Line]>) {
        self.outline.set(self.view.insert(lines).clone());
    }

    /// Takes note of where the tab now is.
    pub(crate) fn enter(&mut self, epoch: Epoch) {
        if epoch == self.epoch {
            return;
        }
        if epoch.document != self.epoch.document {
            self.pdf = None;
            self.refs.clear();
            self.shared_prints.clear();
        }
        if epoch.document != self.epoch.document || epoch.drives != self.epoch.drives {
            self.view = None;
        }
        (self.reading, self.epoch, self.observation) = (None, epoch, self.observations.next());
    }

    /// Cursors share their numbers with observations, so that neither is ever used twice.
    pub(crate) fn next_cursor(&self) -> u32 {
        self.observations.next()
    }

    pub(crate) fn line_of(&self, reference: u32) -> Option<Line> {
        self.refs.get(reference).map(|(line, _)| line.clone())
    }

    /// The ref of a line, if it can have one.
    pub(crate) fn name(&mut self, line: &Line) -> Option<u32> {
        let observation = self.observation;
        line.node.handle.map(|handle| self.refs.name(handle, || (line.clone(), observation)))
    }

    /// A line as the agent reads it, without its indent.
    pub(crate) fn print(&mut self, line: &Line) -> String {
        self.shown.push(line.clone());
        line.node.line(self.name(line))
    }
}
