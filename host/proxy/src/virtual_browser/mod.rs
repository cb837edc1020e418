//! A virtual browser for a CDP client of the proxy, made of one broker client's tabs.
//!
//! It does no I/O. Feed it what the program's sockets and the broker say, and carry out its [`Output`]s.

mod browser;
mod commands;
mod downloads;
mod error;
mod events;
mod mirror;
mod sessions;
mod targets;

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use pillion_cdp::TabEvent;
use pillion_model::Mask;
use pillion_page::Location;
use pillion_wire::{CallId, Lease, Notice, Op, Refusal, Request, Rules, TabId, TabSource, json};
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

pub use self::browser::{LEAVE_QUEUE, OWN_SOCKETS, SHOW};
use self::commands::OnReply;
use self::downloads::VirtualDownloads;
use self::error::{CLOSED, CallError, NO_TARGET};
use self::mirror::VirtualPage;
use self::sessions::{SessionKey, VirtualSession, VirtualTarget};

/// So many commands, and so many bytes of them, may be unanswered at once.
const MAX_OPEN_CALLS: usize = 2_000;
const MAX_OPEN_BYTES: usize = 64 << 20;
const MAX_SESSIONS: usize = 1_000;

pub type SocketId = u32;

pub enum Output {
    Text(SocketId, String),
    /// The answer to a command on one of [`OWN_SOCKETS`].
    Answer(SocketId, pillion_model::Result<Value>),
    /// With the reason.
    Close(SocketId, &'static str),
    Request(Request),
    /// The program is about to press a mouse button.
    Pressing,
    Happened(TabEvent),
}

/// The files of this machine, as the user's settings let a program at them.
pub trait FileAccess: Send {
    /// The real file to upload, or why not.
    fn upload(&self, path: &str) -> pillion_model::Result<PathBuf>;
    /// Moves a download that the browser has saved to where the program wants it, if it may go there.
    fn keep(&self, saved: &str, folder: Option<&str>, name: &str) -> Option<PathBuf>;
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ClientCommand {
    id: i64,
    method: String,
    params: Option<Box<RawValue>>,
    session_id: Option<String>,
}

/// Whom a command's answer is for.
#[derive(Debug, Clone)]
struct ReplyTo {
    session: SessionKey,
    id: i64,
}

struct OpenCall {
    then: OnReply,
    bytes: usize,
    /// What to ask again, if the person was driving.
    op: Option<Op>,
}

pub struct VirtualBrowser {
    rules: Rules,
    files: Box<dyn FileAccess>,
    mask: Mask,
    user_agent: String,
    standing: Lease,
    pages: BTreeMap<TabId, VirtualPage>,
    sessions: BTreeMap<SessionKey, VirtualSession>,
    calls: HashMap<CallId, OpenCall>,
    open_bytes: usize,
    last_number: u64,
    /// Calls that were refused while the person drove.
    deferred: Vec<CallId>,
    /// Whether the first command that lists targets opens a page, if there is none.
    opens_first_page: bool,
    /// The commands that wait for that page.
    held: Option<Vec<(ReplyTo, ClientCommand)>>,
    downloads: VirtualDownloads,
    output: Vec<Output>,
}

impl VirtualBrowser {
    pub fn new(rules: Rules, files: Box<dyn FileAccess>, opens_first_page: bool) -> Self {
        Self {
            rules,
            files,
            mask: Mask::default(),
            user_agent: String::new(),
            standing: Lease::Agent,
            pages: BTreeMap::new(),
            sessions: BTreeMap::new(),
            calls: HashMap::new(),
            open_bytes: 0,
            last_number: 0,
            deferred: Vec::new(),
            opens_first_page,
            held: None,
            downloads: VirtualDownloads::default(),
            output: Vec::new(),
        }
    }

    pub fn take_output(&mut self) -> Vec<Output> {
        std::mem::take(&mut self.output)
    }

    /// The client's own lease, or else that of a tab which the person holds.
    pub fn lease(&self) -> Lease {
        let mut all = std::iter::once(self.standing).chain(self.pages.values().map(|page| page.lease));
        all.find(|lease| !lease.is_agent()).unwrap_or_default()
    }

    pub fn tab_count(&self) -> usize {
        self.pages.len()
    }

    /// Each tab with its lease, and where it was when the client last saw it.
    pub fn tabs(&self) -> Vec<(TabId, Lease, Location)> {
        let location =
            |page: &VirtualPage| Location { title: self.mask.apply(&page.title), url: self.mask.apply(&page.url) };
        self.pages.iter().map(|(&tab, page)| (tab, page.lease, location(page))).collect()
    }

    pub fn tab_of(&self, target: &str) -> Option<TabId> {
        self.pages.iter().find(|(_, page)| page.is_announced && page.target == target).map(|(&tab, _)| tab)
    }

    /// Opens a socket to the browser, or to the page with this target id. Returns false if there is no such page.
    pub fn open(&mut self, socket: SocketId, page: Option<&str>) -> bool {
        let target = page
            .map_or(Some(VirtualTarget::Browser), |page| self.tab_of(page).map(|tab| VirtualTarget::Page(tab, None)));
        target.map(|target| self.sessions.insert(SessionKey::root(socket), VirtualSession::new(target, None))).is_some()
    }

    pub fn close(&mut self, socket: SocketId) {
        self.end_session(&SessionKey::root(socket), false);
    }

    /// The error says why the socket must be dropped.
    pub fn on_text(&mut self, socket: SocketId, text: &str) -> Result<(), &'static str> {
        let mut command: ClientCommand =
            json::parse(text).map_err(|_| "A message must be a JSON object with an id and a method.")?;
        let held = self.held.as_ref().map_or(0, Vec::len);
        if self.calls.len() + held >= MAX_OPEN_CALLS
            || self.open_bytes > MAX_OPEN_BYTES
            || self.sessions.len() > MAX_SESSIONS
        {
            return Err("Too many commands are unanswered, or too many sessions open.");
        }
        let session = SessionKey { socket, id: command.session_id.take().filter(|id| !id.is_empty()) };
        self.on_command(ReplyTo { session, id: command.id }, command);
        Ok(())
    }

    pub fn on_notice(&mut self, notice: Notice) {
        match notice {
            Notice::Welcome { tabs, standing, user_agent } => {
                (self.standing, self.user_agent) = (standing, user_agent);
                for tab in self.pages.keys().copied().filter(|tab| !tabs.contains(tab)).collect::<Vec<_>>() {
                    self.on_closed(tab);
                }
                for id in self.calls.keys().copied().collect::<Vec<_>>() {
                    self.on_reply(id, Err(Refusal::Interrupted));
                }
            }
            Notice::Reply { id, result } => self.on_reply(id, result),
            Notice::Cdp { tab, message } => self.on_event(tab, &message),
            Notice::TabOpened { tab, source } => {
                let opener = if let TabSource::Page { opener } = source { self.pages.get(&opener) } else { None };
                self.pages.insert(tab, VirtualPage::new(opener.map(|opener| opener.target.clone())));
            }
            Notice::TabClosed { tab } => self.on_closed(tab),
            Notice::Sync { tab, state } => self.on_sync(tab, state),
            Notice::Lease { tab, lease, typed } => {
                for secret in &typed {
                    self.mask.add(secret);
                }
                if self.pages.get_mut(&tab).is_some_and(|page| std::mem::replace(&mut page.lease, lease) != lease) {
                    self.output.push(Output::Happened(TabEvent::Lease(lease)));
                    self.ask_again();
                }
            }
            Notice::Standing { lease } => {
                self.standing = lease;
                self.ask_again();
            }
            Notice::Download { id, progress } => self.on_download(id, progress),
            Notice::Blocked { block, .. } => self.output.push(Output::Happened(TabEvent::Blocked(block))),
            Notice::Answer { .. } | Notice::Held { .. } | Notice::Copied { .. } | Notice::Outside { .. } => {}
            Notice::Pdf { .. } | Notice::Mocked { .. } | Notice::OverridesEnded { .. } | Notice::Pointed { .. } => {}
        }
    }

    fn next_number(&mut self) -> u64 {
        self.last_number += 1;
        self.last_number
    }

    fn call(&mut self, op: Op, then: OnReply) {
        let id = self.next_number();
        let (bytes, again) = match &op {
            Op::Cdp { message, .. } => (message.params.get().len(), None),
            op => (0, Some(op.clone())),
        };
        self.open_bytes += bytes;
        self.calls.insert(id, OpenCall { then, bytes, op: again });
        self.output.push(Output::Request(Request::Call { id, op }));
    }

    fn ask_again(&mut self) {
        for id in std::mem::take(&mut self.deferred) {
            let op = self.calls.get(&id).and_then(|call| call.op.clone());
            self.output.extend(op.map(|op| Output::Request(Request::Call { id, op })));
        }
    }

    fn on_reply(&mut self, id: CallId, result: Result<Box<RawValue>, Refusal>) {
        let waits = |call: &OpenCall| matches!(call.op, Some(Op::OpenTab | Op::CloseTab { .. }));
        if matches!(result, Err(Refusal::Paused)) && self.calls.get(&id).is_some_and(waits) {
            return self.deferred.push(id);
        }
        if let Some(call) = self.calls.remove(&id) {
            self.open_bytes -= call.bytes;
            self.resume(call.then, result.map_err(Into::into));
        }
    }
}
