//! A client's end of the conversation with a broker. It outlives any one connection.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use pillion_model::{Code, Error, Modifier, Result};
use pillion_page::{Activity, Engine, Hold, Location, OpenDialog};
use pillion_wire::{
    Answer, AnswerNote, Block, CallId, ClientSettings, Control, DownloadState, HeldWrite, Lease, Notice, Op, Overrides,
    Refusal, Request, Rules, TabId, TabSource, json,
};
use serde_json::value::RawValue;
use tokio::sync::{mpsc, oneshot, watch};

use crate::UNSUPPORTED;
use crate::engine::tab::CdpTab;

#[derive(Debug, Clone)]
pub struct Identity {
    /// A secret by which the broker knows this client again.
    pub key: String,
    /// What the person sees it called.
    pub name: String,
}

/// Hears what concerns the client as a whole.
pub trait Listener: Send + Sync {
    /// Gets each notice first. What it does not give back, the link never hears.
    fn intercept(&self, notice: Notice) -> Option<Notice> {
        Some(notice)
    }
    /// The client has a new tab, which it did not open itself. `opener` is the tab whose page did.
    fn opened(&self, _tab: Arc<dyn Engine>, _opener: Option<Arc<dyn Engine>>) {}
    /// The person typed these secrets while they drove.
    fn typed(&self, _secrets: Vec<String>) {}
    fn download(&self, _id: u32, _progress: DownloadState) {}
    /// The person has stopped the client, or allowed it again.
    fn standing_changed(&self) {}
    /// The person has answered the question with this number, or it has lapsed.
    fn answered(&self, _question: u32, _answer: Answer, _remark: AnswerNote) {}
    /// The browser holds something that could write, until the tab is told what to [do](Engine::decide) with it.
    fn held(&self, _tab: Arc<dyn Engine>, _write: HeldWrite) {}
    /// A pill needs the person, and the browser has no way to tell them.
    fn needs_notification(&self) {}
    /// The agent is about to press a mouse button.
    fn pressing(&self) {}
    fn on_tab_event(&self, _tab: Arc<dyn Engine>, _tab_event: TabEvent) {}
}

/// Takes this machine's files to that of a remote browser.
#[async_trait]
pub trait FileTransfer: Send + Sync {
    /// Returns the path of the copy, which has the file's name.
    async fn copy(&self, file: &Path) -> Result<PathBuf>;
}

/// Something in a tab that is worth a record.
#[derive(Debug, Clone)]
pub enum TabEvent {
    Navigation(String),
    Dialog(OpenDialog),
    Lease(Lease),
    Blocked(Block),
    /// The page's process has died.
    Crash,
}

#[derive(Debug, Clone, PartialEq)]
enum LinkStatus {
    Connecting,
    Up,
    Lost(Error),
}

/// A listener that [intercepts](Listener::intercept) numbers its own calls, and those stay below this.
const FIRST_OPERATOR_CALL: CallId = 1 << 48;

type CallResult = Result<Box<RawValue>, Refusal>;

/// Gets a request's method and address, and returns whether it may go.
type WriteHook = Box<dyn Fn(&str, &str) -> bool + Send + Sync>;

#[derive(Default)]
struct LinkState {
    holds_requests: bool,
    write_hook: Option<WriteHook>,
    file_transfer: Option<Arc<dyn FileTransfer>>,
    requests: Option<mpsc::UnboundedSender<Request>>,
    pending: HashMap<CallId, oneshot::Sender<CallResult>>,
    last_call: CallId,
    tabs: HashMap<TabId, Arc<CdpTab>>,
    standing: Lease,
    /// The tabs that the person has taken over.
    paused_tabs: HashSet<TabId>,
    welcomed: bool,
    terms: ClientSettings,
    /// Those of the terms, for each event to look at.
    rules: Arc<Rules>,
    guests: Option<mpsc::UnboundedSender<Arc<Link>>>,
}

impl LinkState {
    /// The client's standing once its tabs are lost. The person has not handed them back, so their pause passes to it.
    fn standing_without_tabs(&self) -> Lease {
        if self.paused_tabs.is_empty() { self.standing } else { self.standing.after(Control::Pause) }
    }

    fn track_paused_tabs(&mut self, notice: &Notice) {
        match notice {
            Notice::Lease { tab, lease, .. } if lease.is_paused() => _ = self.paused_tabs.insert(*tab),
            Notice::Lease { tab, .. } | Notice::TabClosed { tab } => _ = self.paused_tabs.remove(tab),
            Notice::Welcome { tabs, .. } => self.paused_tabs.retain(|tab| tabs.contains(tab)),
            _ => {}
        }
    }
}

pub struct Link {
    identity: Identity,
    pub(crate) background_modifier: Option<Modifier>,
    pub(crate) listener: Arc<dyn Listener>,
    status: watch::Sender<LinkStatus>,
    state: Mutex<LinkState>,
}

/// Why a call to the broker failed.
#[derive(Debug)]
pub(crate) enum LinkFailure {
    Refused(Refusal),
    Lost(Error),
}

fn closed() -> Error {
    Code::NoSuchTab
        .because("The tab has been closed.")
        .hint("Use browser_tabs to select another or to open a new one.")
        .caused_by("the tab has been closed")
}

impl From<LinkFailure> for Error {
    fn from(failure: LinkFailure) -> Self {
        match failure {
            LinkFailure::Lost(error) => error,
            LinkFailure::Refused(Refusal::Paused) => Self::paused(),
            LinkFailure::Refused(Refusal::Stopped) => Self::stopped(),
            LinkFailure::Refused(Refusal::Outside) => Self::outside(),
            LinkFailure::Refused(Refusal::NoSuchTab) => closed(),
            LinkFailure::Refused(Refusal::Forbidden(why)) => {
                Code::Disabled.because(format!("pillion refuses this: {why}."))
            }
            LinkFailure::Refused(Refusal::TooLarge(why)) => Code::TooLarge.because(why),
            // The browser gives no code for this.
            LinkFailure::Refused(Refusal::Unreachable(why)) if why.contains("by policy") => Code::BrowserUnavailable
                .because(format!(
                    "The administrator of this browser keeps extensions such as pillion out of all its tabs ({}).",
                    why.trim_end_matches('.')
                ))
                .user_should(
                    "ask the administrator about the policies DisableScreenshots and runtime_blocked_hosts, which \
                     chrome://policy shows.",
                )
                .caused_by("the browser's policy keeps pillion out"),
            LinkFailure::Refused(Refusal::Unreachable(why)) => Code::Unsupported
                .because(format!(
                    "The browser keeps pillion out of this tab ({why}). It may show one of the browser's own pages, \
                     or a frame of another extension."
                ))
                .hint("Open a new tab with browser_tabs.")
                .caused_by("the browser keeps pillion out of this tab"),
            LinkFailure::Refused(Refusal::Interrupted) => Code::BrowserUnavailable
                .because("The link to the tab broke off for a moment.")
                .retry_hint("Read the page to see how it stands."),
            LinkFailure::Refused(Refusal::Browser(why)) if why.starts_with(UNSUPPORTED) => {
                Code::Unsupported.because(&why[UNSUPPORTED.len()..])
            }
            LinkFailure::Refused(Refusal::Browser(why)) => Code::BrowserUnavailable
                .because(format!("The browser refused a command ({why})."))
                .retry_hint("Read the page, and try again."),
        }
    }
}

/// Counts a pop-up as loading until it has a page, is closed, or has stayed blank for a while.
async fn await_page(popup: Arc<CdpTab>, opener: Arc<CdpTab>) {
    let arrived = async {
        // Until it has a page, its title is its address.
        let is_loading = |at: Location| !at.url.starts_with("http") || at.url.contains(&at.title);
        while popup.location().await.is_ok_and(is_loading) {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    _ = tokio::time::timeout(Duration::from_secs(1), arrived).await;
    opener.monitor().update(|activity| activity.popups_loading -= 1);
}

impl Link {
    pub fn new(identity: Identity, background_modifier: Option<Modifier>, listener: Arc<dyn Listener>) -> Arc<Self> {
        let status = watch::Sender::new(LinkStatus::Connecting);
        Arc::new(Self { identity, background_modifier, listener, status, state: Mutex::default() })
    }

    /// Starts a connection. The transport sends on what the receiver gives, and hands back notices to
    /// [`Self::receive`].
    pub fn connect(&self) -> mpsc::UnboundedReceiver<Request> {
        let (sender, receiver) = mpsc::unbounded_channel();
        let Identity { key, name } = self.identity.clone();
        let mut state = self.state.lock();
        let standing = state.standing_without_tabs();
        _ = sender.send(Request::Hello { key, name, stopped: standing.is_stopped(), paused: standing.is_paused() });
        _ = sender.send(Request::Terms(state.terms.clone()));
        state.requests = Some(sender);
        receiver
    }

    /// For a transport that can serve further clients: those that are [admitted](Self::admit).
    pub(crate) fn guests(&self) -> mpsc::UnboundedReceiver<Arc<Self>> {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.state.lock().guests = Some(sender);
        receiver
    }

    /// Has this link's browser serve another client too. Returns false if it cannot.
    pub fn admit(&self, guest: Arc<Self>) -> bool {
        self.state.lock().guests.as_ref().is_some_and(|guests| guests.send(guest).is_ok())
    }

    /// Whether the driver holds each request of the browser, so that none leaves before it has been seen.
    pub fn holds_requests(&self) -> bool {
        self.state.lock().holds_requests
    }

    pub(crate) fn note_holds_requests(&self, holds: bool) {
        self.state.lock().holds_requests = holds;
    }

    /// Sets the hook that a driver which holds requests calls before it lets a request go that could write.
    pub fn before_write(&self, hook: Option<WriteHook>) {
        self.state.lock().write_hook = hook;
    }

    pub(crate) fn may_write(&self, method: &str, url: &str) -> bool {
        self.state.lock().write_hook.as_ref().is_none_or(|hook| hook(method, url))
    }

    pub fn set_file_transfer(&self, transfer: Arc<dyn FileTransfer>) {
        self.state.lock().file_transfer = Some(transfer);
    }

    /// None for a browser on this machine, and for a remote one that can be sent no files.
    pub fn file_transfer(&self) -> Option<Arc<dyn FileTransfer>> {
        self.state.lock().file_transfer.clone()
    }

    /// The terms hold for every call that is made after this one.
    pub fn set_terms(&self, terms: ClientSettings) {
        let mut state = self.state.lock();
        (state.rules, state.terms) = (Arc::new(terms.rules.clone()), terms.clone());
        drop(state);
        self.send(Request::Terms(terms));
    }

    pub(crate) fn rules(&self) -> Arc<Rules> {
        self.state.lock().rules.clone()
    }

    /// Changes the ports of the consoles in its terms.
    pub fn bar_consoles(&self, ports: &[u16]) {
        let mut terms = self.state.lock().terms.clone();
        terms.rules.consoles = ports.into();
        self.set_terms(terms);
    }

    /// The connection has broken, and another may follow. New calls wait for it.
    pub fn disconnect(&self) {
        self.status.send_if_modified(|status| {
            *status == LinkStatus::Up && std::mem::replace(status, LinkStatus::Connecting) == LinkStatus::Up
        });
        let mut state = self.state.lock();
        state.requests = None;
        state.pending.clear();
    }

    /// There will be no further connection.
    pub fn end(&self, why: &Error) {
        if self.why_ended().is_none() {
            self.status.send_replace(LinkStatus::Lost(why.clone()));
        }
        self.disconnect();
        self.lose_tabs(why);
    }

    /// The browser has gone, and the client's tabs with it.
    pub fn lose_tabs(&self, why: &Error) {
        let tabs = {
            let mut state = self.state.lock();
            state.standing = state.standing_without_tabs();
            std::mem::take(&mut state.tabs)
        };
        for tab in tabs.into_values() {
            tab.monitor().update(|activity| activity.set_hold(Hold::Ended(why.clone())));
        }
    }

    pub fn why_ended(&self) -> Option<Error> {
        match &*self.status.borrow() {
            LinkStatus::Lost(why) => Some(why.clone()),
            _ => None,
        }
    }

    /// Resolves once there will be no further connection.
    pub async fn ended(&self) {
        _ = self.status.subscribe().wait_for(|status| matches!(status, LinkStatus::Lost(_))).await;
    }

    pub fn was_welcomed(&self) -> bool {
        self.state.lock().welcomed
    }

    /// Waits until the broker has welcomed this client.
    pub async fn ready(&self) -> Result<()> {
        if *self.status.borrow() == LinkStatus::Connecting {
            _ = self.status.subscribe().wait_for(|status| *status != LinkStatus::Connecting).await;
        }
        self.why_ended().map_or(Ok(()), Err)
    }

    /// Whether the person holds the client as a whole, whatever its tabs.
    pub fn standing(&self) -> Hold {
        self.state.lock().standing.into()
    }

    pub async fn open_tab(&self) -> Result<Arc<dyn Engine>> {
        let id = json::parse::<TabId>(self.call(Op::OpenTab).await?.get()).ok();
        Ok(id.and_then(|id| self.tab(id)).ok_or_else(closed)?)
    }

    pub fn send(&self, request: Request) {
        if let Some(requests) = &self.state.lock().requests {
            _ = requests.send(request);
        }
    }

    pub(crate) async fn call(&self, op: Op) -> Result<Box<RawValue>, LinkFailure> {
        self.ready().await.map_err(LinkFailure::Lost)?;
        let (sender, receiver) = oneshot::channel();
        {
            let mut state = self.state.lock();
            state.last_call += 1;
            let id = state.last_call + if matches!(op, Op::Operate { .. }) { FIRST_OPERATOR_CALL } else { 0 };
            if state.requests.as_ref().is_some_and(|requests| requests.send(Request::Call { id, op }).is_ok()) {
                state.pending.insert(id, sender);
            } else {
                drop(sender);
            }
        }
        match receiver.await {
            Ok(outcome) => outcome.map_err(LinkFailure::Refused),
            // Whether the browser is gone for good decides what to say.
            Err(_) => {
                Err(self.ready().await.map_or_else(LinkFailure::Lost, |()| LinkFailure::Refused(Refusal::Interrupted)))
            }
        }
    }

    fn tab(&self, id: TabId) -> Option<Arc<CdpTab>> {
        self.state.lock().tabs.get(&id).cloned()
    }

    fn adopt(self: &Arc<Self>, id: TabId, source: TabSource) {
        let tab = Arc::new(CdpTab::new(id, Arc::downgrade(self)));
        self.state.lock().tabs.insert(id, tab.clone());
        match source {
            TabSource::Client => {}
            TabSource::Person => self.listener.opened(tab, None),
            TabSource::Page { opener } => {
                let opener = self.tab(opener);
                self.listener.opened(tab.clone(), opener.clone().map(|opener| opener as _));
                if let Some(opener) = opener {
                    opener.monitor().update(|activity| {
                        activity.popups_opened += 1;
                        activity.popups_loading += 1;
                    });
                    tokio::spawn(await_page(tab, opener));
                }
            }
        }
    }

    fn forget(&self, id: TabId) {
        if let Some(tab) = self.state.lock().tabs.remove(&id) {
            tab.monitor().update(|activity| activity.set_hold(Hold::Ended(closed())));
        }
    }

    fn set_standing(&self, lease: Lease) {
        self.state.lock().standing = lease;
        self.listener.standing_changed();
    }

    fn update(&self, id: TabId, change: impl FnOnce(&Arc<CdpTab>) -> Option<TabEvent>) {
        if let Some((tab_event, tab)) = self.tab(id).and_then(|tab| Some((change(&tab)?, tab))) {
            self.listener.on_tab_event(tab, tab_event);
        }
    }

    fn note(&self, id: TabId, change: impl FnOnce(&mut Activity)) {
        if let Some(tab) = self.tab(id) {
            tab.monitor().update(change);
        }
    }

    pub fn receive(self: &Arc<Self>, notice: Notice) {
        self.state.lock().track_paused_tabs(&notice);
        let is_operators = matches!(notice, Notice::Reply { id: FIRST_OPERATOR_CALL.., .. });
        let Some(notice) = (if is_operators { Some(notice) } else { self.listener.intercept(notice) }) else { return };
        match notice {
            Notice::Welcome { tabs, standing, .. } => {
                let known: Vec<_> = self.state.lock().tabs.keys().copied().collect();
                for &id in known.iter().filter(|id| !tabs.contains(id)) {
                    self.forget(id);
                }
                for &id in tabs.iter().filter(|id| !known.contains(id)) {
                    self.adopt(id, TabSource::Person);
                }
                self.state.lock().welcomed = true;
                self.set_standing(standing);
                if self.why_ended().is_none() {
                    self.status.send_replace(LinkStatus::Up);
                }
            }
            Notice::Reply { id, result } => _ = self.state.lock().pending.remove(&id).map(|caller| caller.send(result)),
            Notice::Cdp { tab, message } => self.update(tab, |tab| tab.on_event(&message)),
            Notice::Answer { question, answer, remark, .. } => self.listener.answered(question, answer, remark),
            Notice::Held { tab, write } => _ = self.tab(tab).map(|tab| self.listener.held(tab, write)),
            Notice::Copied { tab } => self.note(tab, |now| now.copied = true),
            Notice::Mocked { tab, request } => _ = self.tab(tab).map(|tab| tab.frames().mocked.insert(request)),
            Notice::OverridesEnded { tab } => {
                self.note(tab, |now| (now.overrides, now.have_overrides_ended) = (Overrides::default(), true))
            }
            Notice::Pointed { tab, note } => self.note(tab, |now| now.pointing_note = Some(note)),
            Notice::Pdf { tab, loader, copy } => _ = self.tab(tab).map(|tab| tab.keep_pdf(loader, copy)),
            Notice::Outside { tab } => self.note(tab, |now| now.outside = true),
            Notice::Blocked { tab, block } => self.update(tab, |tab| {
                tab.monitor().update(|activity| activity.note_block(block.clone()));
                Some(TabEvent::Blocked(block))
            }),
            Notice::Sync { tab, state } => _ = self.tab(tab).map(|tab| tab.on_sync(state)),
            Notice::TabOpened { tab, source } => self.adopt(tab, source),
            Notice::TabClosed { tab } => self.forget(tab),
            Notice::Download { id, progress } => self.listener.download(id, progress),
            Notice::Standing { lease } => self.set_standing(lease),
            Notice::Lease { tab, lease, typed } => {
                // The secrets must be known before anything can read the page.
                self.listener.typed(typed);
                self.update(tab, |tab| {
                    let changed = tab.monitor().read(|activity| activity.hold != lease.into());
                    tab.monitor().update(|activity| activity.set_hold(lease.into()));
                    changed.then_some(TabEvent::Lease(lease))
                });
            }
        }
    }
}
