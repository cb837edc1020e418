//! The broker's side of the conversation with its driver.

use pillion_wire::{Cdp, ConnId, Control, DownloadState, Notice, Origin, Request, TabId};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::Download;
use crate::person::questions::PersonsReply;

/// A time or a duration, on any clock that the driver likes.
pub type Millis = u64;

/// Pairs an effect with the input that reports its outcome.
pub type Ticket = u32;

/// What a [`Control`] applies to. Stop and Allow on a tab apply to its owner.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Tab(TabId),
    Agent(u32),
    Everyone,
}

/// Something pressed a button of the pill: a pointer with this `twist`, or else a key.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct PillPress {
    pub button: Pressed,
    pub twist: Option<u16>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Pressed {
    Control(Control),
    Reply(PersonsReply),
    Point(PointButton),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PointButton {
    Point,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CommandError {
    /// The debugger was not attached, so the command never reached the page.
    NotSent,
    /// The debugger was detached while the command ran.
    Interrupted,
    Browser(String),
}

#[derive(Debug)]
pub enum Input {
    Request {
        conn: ConnId,
        request: Request,
    },
    /// A client hung up.
    Gone(ConnId),
    /// Clients can reach the broker again. Those that do not come back soon count as gone.
    LinkUp,
    /// All connections are lost, through no act of the clients.
    LinkDown,
    /// The tabs that the browser has when a driver with declarative rules starts. It comes before `Restored`.
    OpenTabs(Vec<TabId>),
    Restored,
    /// Answers [`Effect::SetRules`]. With `retry_coarsely`, the browser has refused the exact rules as too large.
    RulesAnswered {
        retry_coarsely: bool,
    },
    Created {
        ticket: Ticket,
        result: Result<TabId, String>,
    },
    Attached {
        tab: TabId,
        result: Result<(), String>,
    },
    /// `by_person` is Cancel on the browser's debugging bar.
    Detached {
        tab: TabId,
        by_person: bool,
    },
    Result {
        ticket: Ticket,
        result: Result<Box<RawValue>, CommandError>,
    },
    Event {
        tab: TabId,
        message: Cdp,
    },
    /// The debugger is attached to a shared worker, for this tab. Its commands and events go by this session.
    SharedWorker {
        tab: TabId,
        session: String,
    },
    /// A page opened a tab. Report every one: the broker ignores those that are the person's.
    Popup {
        opener: TabId,
        tab: TabId,
        url: String,
    },
    /// The browser has started a download. Report every one: the broker ignores those that are the person's.
    Download(Download),
    DownloadEnded {
        id: String,
        end: DownloadState,
    },
    Removed(TabId),
    /// The tab has a new top document. `by_person` says that the browser puts it down to its own controls.
    Committed {
        tab: TabId,
        by_person: bool,
    },
    /// Whatever kept the debugger out of the tab may be gone.
    Retry(TabId),
    /// Whether the tab is the active one of its window. Until told, the broker assumes that it may be.
    Front {
        tab: TabId,
        front: bool,
    },
    /// The person used the popup or the keyboard shortcut, which no page or agent can reach.
    Control {
        scope: Scope,
        control: Control,
    },
    Press {
        tab: TabId,
        press: PillPress,
    },
    /// A report of the top document's guard that has come by the pill's frame, and not by the debugger.
    Relayed {
        tab: TabId,
        report: String,
    },
    /// The person answered a question in the popup.
    Reply {
        tab: TabId,
        reply: PersonsReply,
        /// The person's words for the agent.
        note: String,
    },
    /// The driver's [`NetworkRules`](crate::network::NetworkRules) have stopped the top frame from loading this URL.
    Blocked {
        tab: TabId,
        url: String,
    },
    Give {
        tab: TabId,
        agent: u32,
    },
    Wake,
}

#[derive(Debug)]
pub enum Effect {
    Notify {
        conn: ConnId,
        notice: Notice,
    },
    /// Hang up on a client.
    Drop(ConnId),
    /// Send a command, in order. With a ticket, answer with [`Input::Result`].
    Command {
        tab: TabId,
        message: Cdp,
        ticket: Option<Ticket>,
    },
    /// Replace all `declarativeNetRequest` rules, in order, and answer with [`Input::RulesAnswered`].
    SetRules {
        rules: Vec<serde_json::Value>,
        coarse: bool,
    },
    Reload(TabId),
    /// Open `about:blank` in the background, and answer with [`Input::Created`].
    Create(Ticket),
    /// Attach the debugger, and answer with [`Input::Attached`]. With `evict`, the agent holds the tab, and frames
    /// of other extensions that block the debugger may be removed.
    Attach {
        tab: TabId,
        evict: bool,
    },
    /// Attach the debugger to each shared worker of this origin that the tab has not joined, and answer with
    /// [`Input::SharedWorker`] for each. No tab's debugger sees such a worker by itself.
    JoinWorkers {
        tab: TabId,
        origin: Origin,
    },
    /// Detach from all of the tab's shared workers.
    LeaveWorkers(TabId),
    /// Show the tab as this agent's.
    Group {
        tab: TabId,
        agent: u32,
        name: String,
    },
    /// The browser has brought this tab to the front by itself, or is about to. Undo that.
    KeepBehind(TabId),
    /// The tab's pill needs the person. If they cannot see it, tell them.
    ShowNotification(TabId),
    /// The pill needs the person no longer.
    ClearNotification(TabId),
    /// The tab has got the stage. Bring it to the front.
    Show(TabId),
    /// Detach, and leave the tab to the person.
    Release(TabId),
    /// Close the tab without asking its page, and answer with [`Input::Removed`].
    Close(TabId),
    /// Send [`Input::Wake`] after this long.
    Wake {
        after: Millis,
    },
    /// [`Broker::pill`](crate::Broker::pill) has changed for this tab.
    Redraw(TabId),
    /// What the broker [saves](crate::Broker::save), its [agents](crate::Broker::agents) or its
    /// [network rules](crate::Broker::network_rules) have changed.
    Changed,
}
