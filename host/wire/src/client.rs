//! Messages between a client and the broker of a browser's tabs.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{
    Answer, AnswerNote, BlockReason, HeldWrite, Lease, Overrides, Question, Rules, TabId, Verdict, WriteId, WriteView,
};

/// Pairs a [`Request::Call`] with its [`Notice::Reply`].
pub type CallId = u64;

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Opens every connection. `key` is the client's secret identity: the same key finds the same tabs again.
    /// `stopped` and `paused` carry a Stop and a pause over a restart of the browser or the extension. They cannot lift one.
    Hello {
        key: String,
        name: String,
        stopped: bool,
        paused: bool,
    },
    Call {
        id: CallId,
        op: Op,
    },
    /// What the pill should say that the agent is doing.
    Activity {
        tab: TabId,
        text: String,
    },
    /// Follows [`Request::Hello`], and comes again whenever the terms change.
    Terms(ClientSettings),
    /// Puts a question to the person, in the place of any other on this tab. A [`Notice::Answer`] may follow.
    Ask {
        tab: TabId,
        question: Question,
    },
    Withdraw {
        tab: TabId,
        question: u32,
    },
    /// Takes the tab out of the queue for the stage, if it is still waiting.
    LeaveQueue {
        tab: TabId,
    },
    /// Answers a [`Notice::Held`].
    Verdict {
        tab: TabId,
        write: WriteId,
        verdict: Verdict,
    },
    /// Adds a write to the popup's list of recent ones.
    Wrote(WriteView),
}

/// The user's settings, as far as the broker enforces or shows them.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClientSettings {
    pub rules: Rules,
    /// The name of the mode, for the pill.
    pub mode: String,
    /// Nobody is expected at the browser, so stray input in a slot does not pause.
    pub unattended: bool,
    /// The client speaks the browser's protocol for another program. It may use more of it, and its commands wait while
    /// the person drives.
    pub raw: bool,
    /// No connection of this client's tabs may carry a second request. See `docs/architecture.md`.
    pub closes_connections: bool,
    /// Whatever could write waits for this client's verdict.
    pub holds_writes: bool,
}

/// A document that the rules kept from loading.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    pub url: String,
    pub bar: BlockReason,
    pub place: BlockedIn,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockedIn {
    Tab,
    Frame,
    Popup,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    /// Opens `about:blank` in the background. The result is the tab's id, and comes once the tab is set up.
    OpenTab,
    /// Opens a link of this tab's page in the background, as its pop-up. The result is as for [`Op::OpenTab`].
    Follow {
        tab: TabId,
        link: HeldLink,
    },
    /// The result is a [`Closing`].
    CloseTab {
        tab: TabId,
    },
    /// Moves the pill off a point. The reply comes once a click there would reach the page.
    StepAside {
        tab: TabId,
        x: f64,
        y: f64,
    },
    /// Gives the tab to the person, with a request. The reply comes at once.
    Handoff {
        tab: TabId,
        reason: String,
    },
    /// Queues the tab for the stage. The reply comes once it has been brought to the front, and no other tab then is for
    /// `hold_ms`. With `keep`, it is left to the person when the client goes.
    Stage {
        tab: TabId,
        hold_ms: u64,
        keep: bool,
    },
    Cdp {
        tab: TabId,
        message: Cdp,
    },
    /// Replaces the tab's overrides. If the browser refuses a part, the others still hold.
    Override {
        tab: TabId,
        overrides: Overrides,
    },
    /// Something that the person does at the console. No tool leads here.
    Operate {
        tab: TabId,
        order: Order,
    },
}

/// In the person's own browser only `Show` and `Pause` are obeyed, so that nothing but the pill can hand a tab back there.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Order {
    /// Brings the tab to the front.
    Show,
    /// Pause and Hand back apply to all of the client's tabs.
    Pause,
    HandBack,
    /// The result is the parameters of `Page.javascriptDialogOpening`, or null.
    Dialog,
    /// The result is a number that changes with the top document.
    Document,
    /// A command that only looks passes at any time, and any other while the agent does not hold the tab.
    Cdp(Cdp),
}

/// A link that was kept from opening its own tab.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct HeldLink {
    /// The `blob:` URL of a document that has the page's origin and goes on to the link.
    pub springboard: String,
    pub referrer: Option<String>,
}

impl HeldLink {
    const MARK: &str = "#pillion-link";

    pub fn address(&self) -> String {
        format!("{}{}", self.springboard, Self::MARK)
    }

    pub fn is_springboard(url: &str) -> bool {
        url.starts_with("blob:") && url.ends_with(Self::MARK)
    }
}

/// A DevTools command or event. `session` names a cross-process frame of the tab.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cdp {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session: Option<String>,
    pub method: String,
    pub params: Box<RawValue>,
}

impl Cdp {
    pub fn new(session: Option<&str>, method: impl AsRef<str>, params: &impl Serialize) -> Self {
        Self { session: session.map(Into::into), method: method.as_ref().into(), params: crate::json::raw(params) }
    }
}

/// What became of a tab that its client asked to close.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Closing {
    Closed,
    /// The person gave this tab, or has driven it and it holds unsent input. It stays open and is theirs.
    Returned,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    /// Answers [`Request::Hello`] with the tabs that the client still has. A [`Notice::Lease`] follows for each.
    Welcome {
        tabs: Vec<TabId>,
        standing: Lease,
        user_agent: String,
    },
    Reply {
        id: CallId,
        result: Result<Box<RawValue>, Refusal>,
    },
    Cdp {
        tab: TabId,
        message: Cdp,
    },
    TabOpened {
        tab: TabId,
        source: TabSource,
    },
    TabClosed {
        tab: TabId,
    },
    /// `typed` is filled when the agent gets the tab back: the secrets to keep out of its replies.
    Lease {
        tab: TabId,
        lease: Lease,
        typed: Vec<String>,
    },
    /// The lease of the client as a whole, which holds even when it has no tab.
    Standing {
        lease: Lease,
    },
    /// A download that one of the client's tabs started while the agent held it. No other is ever reported.
    Download {
        id: u32,
        progress: DownloadState,
    },
    Answer {
        tab: TabId,
        question: u32,
        answer: Answer,
        remark: AnswerNote,
    },
    /// It also comes after the agent has lost the tab, for as long as the person has done nothing in it.
    Held {
        tab: TabId,
        write: HeldWrite,
    },
    Blocked {
        tab: TabId,
        block: Block,
    },
    /// The page has copied something while the agent held the tab. It was kept off the person's clipboard.
    Copied {
        tab: TabId,
    },
    /// A mock is about to answer or fail the request with this id, so no server gets it.
    Mocked {
        tab: TabId,
        request: String,
    },
    /// The person has taken the tab over, which has ended its overrides.
    OverridesEnded {
        tab: TabId,
    },
    /// The person has picked an element for the agent. Its document's guard knows which.
    Pointed {
        tab: TabId,
        note: String,
    },
    /// A frame of the tab is about to show a PDF. `loader` is the browser's id of that document.
    Pdf {
        tab: TabId,
        loader: String,
        copy: PdfCopy,
    },
    /// The tab shows a page that the rules bar, as after the person has driven there. The client can only leave it.
    /// A [`Notice::Sync`] says that it is back inside.
    Outside {
        tab: TabId,
    },
    /// The tab's present state, sent whenever the client may have missed events. It voids all earlier state.
    Sync {
        tab: TabId,
        state: TabState,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TabSource {
    Client,
    Page { opener: TabId },
    Person,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DownloadState {
    /// `name` is the one that the site suggests, if it is known yet.
    Started {
        name: Option<String>,
        /// Whether its host's name may have led to an address that is out of bounds. The agent must not read such a file.
        #[serde(default)]
        has_doubtful_source: bool,
    },
    /// Where the browser has put the file.
    Saved {
        path: String,
    },
    Failed {
        why: String,
    },
}

/// The largest PDF that is read. In base64 it still fits into one message.
pub const MAX_PDF_BYTES: usize = 32 * 1024 * 1024;

/// The file behind a PDF that a frame shows.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PdfCopy {
    Base64(String),
    TooLarge,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct TabState {
    pub top_frame: String,
    pub url: String,
    /// Frame and session of each cross-process frame.
    pub frames: Vec<(String, String)>,
    /// The parameters of `Page.javascriptDialogOpening`, while a dialog is open.
    pub dialog: Option<Box<RawValue>>,
    /// For a [CDP client](ClientSettings::raw), the events that announced the present sessions and contexts, in their order.
    pub announcements: Vec<Cdp>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    Paused,
    Stopped,
    /// See [`Notice::Outside`].
    Outside,
    /// Also the answer for a tab of someone else's, so that ids cannot be probed.
    NoSuchTab,
    /// The command or its parameters are not on the list of the allowed.
    Forbidden(String),
    TooLarge(String),
    /// The browser will not let the debugger into this tab.
    Unreachable(String),
    /// The debugger was detached while the command ran, so its outcome is unknown.
    Interrupted,
    /// The browser's own error.
    Browser(String),
}
