//! What is going on in a tab, as its engine reports it.

use std::collections::{HashMap, VecDeque};
use std::time::Duration;

use pillion_model::{Code, Error, quote, shorten};
use pillion_wire::{Block, Lease, Overrides};
use tokio::sync::watch;
use tokio::time::Instant;

use crate::logs::PageLogs;
use crate::page_tools::PageTools;
use crate::record::Record;
use crate::{FrameId, Traffic};

/// A page may ask for a navigation that never starts.
const REQUEST_LIFE: Duration = Duration::from_millis(500);

/// Browsers keep 50 entries of history.
const MAX_VISITED: usize = 200;
const MAX_BLOCKS: usize = 5;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub enum Hold {
    #[default]
    Agent,
    Paused,
    Stopped,
    /// The tab is closed, or its browser is gone.
    Ended(Error),
}

impl From<Lease> for Hold {
    fn from(lease: Lease) -> Self {
        match lease {
            Lease::Agent => Self::Agent,
            Lease::Paused => Self::Paused,
            Lease::Stopped { .. } => Self::Stopped,
        }
    }
}

impl Hold {
    pub fn check(&self) -> Result<(), Error> {
        match self {
            Self::Agent => Ok(()),
            Self::Paused => Err(Error::paused()),
            Self::Stopped => Err(Error::stopped()),
            Self::Ended(why) => Err(why.clone()),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OpenDialog {
    /// `alert`, `confirm`, `prompt` or `beforeunload`.
    pub kind: String,
    pub message: String,
    pub default_text: String,
    /// Of the frame that opened it.
    pub url: String,
}

impl OpenDialog {
    pub fn sentence(&self) -> String {
        match self.kind.as_str() {
            "beforeunload" => "The page asks whether to leave it, since it may hold unsaved edits. Answer with \
                               browser_dialog: accept leaves, and dismissing stays."
                .into(),
            kind => {
                let message = quote(&shorten(&self.message, 2_000));
                format!("A dialog ({kind}) is open and says {message}. Answer it with browser_dialog.")
            }
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Navigation {
    Requested(Instant),
    Started { same_document: bool },
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Load {
    Committed,
    ContentLoaded,
    #[default]
    Complete,
}

#[derive(Debug, Default)]
pub struct Activity {
    pub hold: Hold,
    /// How often the person has taken the tab.
    pub drives: u32,
    pub dialog: Option<OpenDialog>,
    pub dialogs_closed: u32,
    pub crashed: bool,
    /// The tab shows a page that the origin rules bar.
    pub outside: bool,
    /// What those rules have kept from loading, and the agent has not heard of.
    pub blocks: Vec<Block>,
    /// Whether the page has copied something that was kept off the person's clipboard, and the agent has not heard of it.
    pub copied: bool,
    /// Whether the top frame's latest navigation sent a form, which a reload would send again.
    pub posted: bool,
    pub navigations: HashMap<FrameId, Navigation>,
    /// How many documents the top frame has had.
    pub documents: u32,
    pub load: Load,
    /// The HTTP status of the top document.
    pub status: Option<u16>,
    /// The network's error for the last navigation of the top frame.
    pub failure: Option<String>,
    /// The address that the browser's error page stands for, while it shows one.
    pub unreachable: Option<String>,
    pub popups_asked: u32,
    pub popups_opened: u32,
    /// How many of those have no page yet, and so may still be stopped by the origin rules.
    pub popups_loading: u32,
    /// How often the page has asked for a file chooser, which the browser then does not show.
    pub choosers: u32,
    pub chooser_takes_many: bool,
    /// How often a navigation has ended in a way that only a download does.
    pub downloads_asked: u32,
    pub downloads_begun: u32,
    pub overrides: Overrides,
    /// Whether a takeover has ended them, and the agent has not heard of it.
    pub have_overrides_ended: bool,
    /// The person's note on an element that they have pointed at, until the agent hears of it.
    pub pointing_note: Option<String>,
    pub page_tools: PageTools,
    pub logs: PageLogs,
    pub traffic: Traffic,
    pub record: Record,
    /// The latest URLs that the tab had while the agent held it. The rest of its history is the person's.
    visited: VecDeque<String>,
}

impl Activity {
    pub fn set_hold(&mut self, hold: Hold) {
        if self.hold == Hold::Agent && hold != Hold::Agent {
            self.drives += 1;
            self.dialog = None;
            self.record.lose_sight();
            self.logs.lose_sight();
            self.page_tools.clear();
        }
        self.hold = hold;
    }

    pub fn note_block(&mut self, block: Block) {
        let like = self.blocks.iter().filter(|other| other.place == block.place).count();
        self.blocks.extend((like < MAX_BLOCKS).then_some(block));
    }

    pub fn visit(&mut self, url: String) {
        self.visited.retain(|other| *other != url);
        self.visited.truncate(MAX_VISITED);
        self.visited.push_front(url);
    }

    pub fn has_visited(&self, url: &str) -> bool {
        self.visited.iter().any(|visited| visited == url)
    }

    pub fn is_navigating(&self, frame: &FrameId) -> bool {
        self.navigations.get(frame).is_some_and(|navigation| match navigation {
            Navigation::Requested(at) => at.elapsed() < REQUEST_LIFE,
            Navigation::Started { .. } => true,
        })
    }

    /// Why no script can run or no input be sent in the tab now.
    pub fn obstruction(&self) -> Option<Error> {
        let dialog = || self.dialog.as_ref().map(|dialog| Code::DialogOpen.because(dialog.sentence()));
        let crash = || {
            self.crashed.then(|| {
                Code::PageUnresponsive.because("The page has crashed.").hint(WAYS_ON).caused_by("the page had crashed")
            })
        };
        self.hold.check().err().or_else(|| self.outside.then(Error::outside)).or_else(dialog).or_else(crash)
    }
}

pub(crate) const WAYS_ON: &str = "Use browser_navigate to reload it or go elsewhere, or close the tab.";

#[derive(Debug, Default)]
pub struct Monitor(watch::Sender<Activity>);

impl Monitor {
    pub fn update(&self, change: impl FnOnce(&mut Activity)) {
        self.0.send_modify(change);
    }

    pub fn read<T>(&self, look: impl FnOnce(&Activity) -> T) -> T {
        look(&self.0.borrow())
    }

    /// Waits until `look` gives a value.
    pub async fn until<T>(&self, mut look: impl FnMut(&Activity) -> Option<T>) -> T {
        let mut changes = self.0.subscribe();
        loop {
            if let Some(value) = look(&changes.borrow_and_update()) {
                return value;
            }
            // Some answers change with time alone, as when a request outlasts its patience.
            _ = tokio::time::timeout(Duration::from_millis(50), changes.changed()).await;
        }
    }
}
