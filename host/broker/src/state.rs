//! What the broker knows of each client and tab.

use std::collections::{BTreeMap, BTreeSet};

use pillion_protocol::{Command, domain_of};
use pillion_wire::{
    CallId, Cdp, ClientSettings, ConnId, HeldLink, Lease, Notice, Overrides, Refusal, TabId, WriteView,
};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::filter::CommandKind;
use crate::holds::Holds;
use crate::network::{LocalAnswers, PausedRequest, PdfInTransit, Pdfs};
use crate::overrides::{DelayedRequest, OverrideCall};
use crate::person::pointing::Pointing;
use crate::person::questions::OpenQuestion;
use crate::person::secrets::TypedSecrets;
use crate::tabs::workers::Workers;
use crate::{Broker, CommandError, Millis};

pub(crate) type ClientId = u32;
pub(crate) type BrowserResult = Result<Box<RawValue>, CommandError>;

#[derive(Serialize, Deserialize)]
pub(crate) struct Client {
    pub key: String,
    pub name: String,
    pub standing: Lease,
    pub terms: ClientSettings,
    /// Its latest writes, the newest first.
    pub writes: Vec<WriteView>,
    #[serde(skip)]
    pub conn: Option<ConnId>,
    /// When a client that lost its connection counts as gone.
    #[serde(skip)]
    pub expires: Option<Millis>,
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Tab {
    pub owner: ClientId,
    pub lease: Lease,
    /// The person has clicked, typed or navigated here, so the tab outlives its client.
    pub driven: bool,
    /// The tab was the person's, so it is never closed.
    pub given: bool,
    /// The person cancelled debugging, so the debugger stays off until they allow the agent again.
    pub cancelled: bool,
    pub typed: TypedSecrets,
    /// The name of the frame by which the tab's guards tell each other of a takeover.
    pub signal_name: String,
    pub asked: Option<OpenQuestion>,
    /// What the agent has handed the tab over for.
    pub request: Option<String>,
    /// The hosts of the top document and its frames.
    pub hosts: BTreeSet<String>,
    /// The names that have led this tab to an address which is out of bounds.
    pub hosts_out_of_bounds: BTreeSet<String>,
    #[serde(default)]
    pub overrides: Overrides,
    #[serde(skip)]
    pub live: Live,
}

/// The part of a tab's state that is rebuilt after a restart.
#[derive(Default)]
pub(crate) struct Live {
    pub debugger: Debugger,
    /// Whether the set-up has been answered, so that the broker sees the tab's requests.
    pub is_set_up: bool,
    pub top_frame: String,
    pub url: String,
    /// Whether the top document that is on its way is on a development origin.
    pub loads_development: bool,
    /// How many top documents there have been.
    pub documents: u32,
    /// The hosts of the documents that have loaded here since the top one did.
    pub shown_hosts: BTreeSet<String>,
    /// Whether the origin rules bar the top document.
    pub outside: bool,
    /// Whether a document here has no origin of its own. The frames that show an error page do not count.
    pub sandboxed: bool,
    pub failed_frames: BTreeSet<String>,
    /// The tab whose page opened this one, until this one has a page.
    pub opener: Option<TabId>,
    /// The link that this tab was opened for, until it has a page.
    pub link: Option<HeldLink>,
    /// Since when the pill has stood where it is with nothing over it.
    pub uncovered: Option<Millis>,
    /// The frame of each session that the client may use.
    pub sessions: BTreeMap<String, String>,
    pub workers: Workers,
    pub holds: Holds,
    pub delayed: Vec<DelayedRequest>,
    pub override_call: Option<OverrideCall>,
    pub pointing: Option<Pointing>,
    /// Frames that hold, or are about to hold, an extension's page. No client hears of them.
    pub hidden_frames: BTreeSet<String>,
    /// The guard's context in each document, and the frame that it is in.
    pub guards: BTreeMap<Context, String>,
    /// The contexts of the page's own scripts. What other worlds log, such as another extension's, is not the page's.
    pub page_worlds: BTreeSet<Context>,
    /// How many console messages there have been since the browser was last told to forget them.
    pub logged: u32,
    pub dialog: Option<Box<RawValue>>,
    /// Whether the agent has sent its answer to the open dialog.
    pub answered: bool,
    pub activity: String,
    pub nonce: Option<String>,
    /// Whether another tab of its window is the active one.
    pub behind: bool,
    /// Whether a page opened the tab, and so can raise it.
    pub is_popup: bool,
    pub pdfs: Pdfs,
    pub local_answers: LocalAnswers,
    pub has_screencast: bool,
    /// Whether the person works in the tab from the console now, and whether they ever have.
    pub operated: bool,
    pub ever_operated: bool,
    /// Where the agent's pointer last was.
    pub pointer: Option<(f64, f64)>,
    pub shows_error: bool,
    /// Whether the guard has yet to hear that the agent has the tab back.
    pub is_handing_back: bool,
    pub last_press: Option<Millis>,
    pub last_input: Option<Millis>,
    /// Commands that wait for the debugger, or for a navigation to be claimed.
    pub queue: Vec<ClientCall>,
    /// When the agent or the page last announced a navigation that has not started yet.
    pub claim: Option<Millis>,
    pub unclaimed: Option<UnclaimedNavigation>,
    pub input_check: Option<UnsavedInputCheck>,
    /// The call that asked for this tab, until it is set up.
    pub opening: Option<CallId>,
    /// The call that asked to close this tab.
    pub closing: Option<CallId>,
    /// When the tab is closed even if its documents have not acknowledged the warning.
    pub closes_by: Option<Millis>,
    pub cdp_client: crate::cdp_client::CdpClientState,
}

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Debugger {
    #[default]
    Off,
    Attaching,
    On,
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Context {
    pub session: Option<String>,
    pub id: i64,
}

/// A client's command.
#[derive(Clone)]
pub(crate) struct ClientCall {
    pub id: CallId,
    pub message: Cdp,
    pub kind: CommandKind,
    pub retried: bool,
}

/// A navigation has started that neither the agent nor the page has claimed. Until one does, it may be the
/// person's, so nothing passes.
#[derive(Default)]
pub(crate) struct UnclaimedNavigation {
    pub until: Millis,
    pub held: Vec<Notice>,
    /// Requests that the rules bar, unless they are the person's.
    pub requests: Vec<PausedRequest>,
    /// A page's `history.back()` to another origin is announced by nothing but the agent's click just before it.
    pub follows_agent_input: bool,
}

/// The tab is about to go, and its documents are being asked whether they hold unsent input.
pub(crate) struct UnsavedInputCheck {
    pub until: Millis,
    pub unanswered: usize,
}

/// What to do with the outcome of an effect.
pub(crate) enum Then {
    /// Give the new tab to this client.
    Adopt {
        owner: ClientId,
        id: CallId,
        /// What the tab is for, and the tab that it comes from.
        link: Option<(TabId, HeldLink)>,
    },
    /// Pass the result on to the client.
    Reply(ClientCall),
    /// The overlay is hidden: take the screenshot.
    Capture(ClientCall),
    /// The pill has moved: tell the client.
    Moved(CallId),
    /// Pass the result on to the console, whoever holds the tab.
    Operated { owner: ClientId, call: CallId },
    /// Go on copying a PDF.
    CopyPdf(Box<PdfInTransit>),
    /// Go on with this step of the broker's own, whatever the result.
    Continue(fn(&mut Broker, TabId)),
    /// Go on with a step that reads the result.
    Read(fn(&mut Broker, TabId, BrowserResult)),
}

pub(crate) fn refusal_for(lease: Lease) -> Result<(), Refusal> {
    match lease {
        Lease::Agent => Ok(()),
        Lease::Paused => Err(Refusal::Paused),
        Lease::Stopped { .. } => Err(Refusal::Stopped),
    }
}

impl ClientCall {
    pub fn is_input(&self) -> bool {
        domain_of(&self.message.method) == "Input"
    }

    pub fn is_typing(&self) -> bool {
        matches!(self.kind, CommandKind::KeyDown { .. }) || self.message.method == Command::InputInsertText
    }
}

impl Tab {
    pub fn new(owner: ClientId, lease: Lease, given: bool) -> Self {
        Self { owner, lease, given, signal_name: uuid::Uuid::new_v4().to_string(), ..Self::default() }
    }

    /// Whether the agent or the operator works in the tab. Both do so through the debugger.
    pub fn is_remote_controlled(&self) -> bool {
        self.lease.is_agent() || self.live.operated
    }
}

impl Live {
    /// Whether what happens now may be the effect of the agent's input.
    pub fn agent_just_acted(&self, now: Millis) -> bool {
        self.last_input.is_some_and(|at| now < at + 1_000)
    }

    /// The tab's own session, which has no name, and those of its frames.
    pub fn all_sessions(&self) -> Vec<Option<String>> {
        std::iter::once(None).chain(self.sessions.keys().cloned().map(Some)).collect()
    }

    pub fn top_guard(&self) -> Option<Context> {
        self.guards.iter().find(|(_, frame)| **frame == self.top_frame).map(|(context, _)| context.clone())
    }
}
