//! One client of the proxy: its link to the broker, its virtual browser, and its sockets.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;
use pillion_browser::Place;
use pillion_cdp::{Link, Listener};
use pillion_config::{Home, Settings, uploads};
use pillion_model::{Class, Code, Result, brief, classify, for_the_record, site_of, writes};
use pillion_page::Location;
use pillion_session::{LoggedEvent, RecentActivity, audit};
use pillion_wire::{BlockReason, HeldWrite, Lease, Notice, Request, TabId, Verdict};
use serde_json::{Value, json};
use tokio::sync::{Notify, oneshot};

use super::socket::{Inbox, Outbox, mailbox};
use crate::virtual_browser::{FileAccess, OWN_SOCKETS, Output, SocketId, VirtualBrowser};

struct Folders(Arc<Settings>);

impl FileAccess for Folders {
    fn upload(&self, path: &str) -> Result<PathBuf> {
        uploads::permit(Path::new(path), &brief(path), &self.0.upload_dirs)
    }

    fn keep(&self, saved: &str, folder: Option<&str>, name: &str) -> Option<PathBuf> {
        let inside = |folder: &PathBuf| {
            [&self.0.download_dir, &std::env::temp_dir()]
                .iter()
                .any(|root| root.canonicalize().is_ok_and(|root| folder.starts_with(root)))
        };
        let wanted = folder.and_then(|folder| Path::new(folder).canonicalize().ok()).filter(inside);
        pillion_config::download_dir::take(wanted.as_ref().unwrap_or(&self.0.download_dir), name, Path::new(saved)).ok()
    }
}

struct ClientState {
    browser: VirtualBrowser,
    sockets: HashMap<SocketId, Outbox>,
    /// Who waits for the answer on each of the proxy's own sockets.
    askers: HashMap<SocketId, oneshot::Sender<Result<Value>>>,
    opened: u32,
}

impl ClientState {
    fn close_sockets(&mut self, why: &'static str) {
        for (_, outbox) in self.sockets.drain() {
            outbox.close(why);
        }
        for (_, asker) in self.askers.drain() {
            _ = asker.send(Err(Code::BrowserUnavailable.because(why)));
        }
    }
}

/// A client's way to its browser.
#[derive(Clone)]
pub struct ClientRoute {
    pub link: Arc<Link>,
    pub place: Place,
    pub recent: Arc<RecentActivity>,
    /// The process id of a browser on the person's screen.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only X11 gives the focus back"))]
    pub on_screen: Option<u32>,
}

pub struct ProxyClient {
    pub name: String,
    pub mode: &'static str,
    home: Home,
    state: Mutex<ClientState>,
    pub way: OnceLock<ClientRoute>,
    changed: Notify,
}

pub struct ClientListener(pub Weak<ProxyClient>);

impl Listener for ClientListener {
    fn intercept(&self, notice: Notice) -> Option<Notice> {
        let for_link = match &notice {
            Notice::Welcome { standing, .. } => {
                Some(Notice::Welcome { tabs: Vec::new(), standing: *standing, user_agent: String::new() })
            }
            Notice::Standing { .. } => Some(notice.clone()),
            _ => None,
        };
        if let Some(client) = self.0.upgrade() {
            if let Notice::Held { tab, write } = &notice {
                client.judge(*tab, write);
            }
            client.work(|state| state.browser.on_notice(notice));
            client.changed.notify_waiters();
        }
        for_link
    }
}

impl ProxyClient {
    pub fn new(name: String, home: &Home, settings: &Arc<Settings>, owes_page: bool) -> Arc<Self> {
        let browser = VirtualBrowser::new(settings.rules.clone(), Box::new(Folders(settings.clone())), owes_page);
        let state = Mutex::new(ClientState { browser, sockets: HashMap::new(), askers: HashMap::new(), opened: 0 });
        let mode = super::hub::mode_of(settings);
        Arc::new(Self { name, mode, home: home.clone(), state, way: OnceLock::new(), changed: Notify::new() })
    }

    /// Returns once the broker has welcomed it. From then on, the link's end is that of its sockets.
    pub async fn join(self: &Arc<Self>, way: ClientRoute) -> Result<()> {
        let link = self.way.get_or_init(|| way).link.clone();
        let (client, watched) = (Arc::downgrade(self), link.clone());
        tokio::spawn(async move {
            watched.ended().await;
            if let Some(client) = client.upgrade() {
                client.state.lock().close_sockets("The browser has gone, or the lease has ended.");
                client.changed.notify_waiters();
            }
        });
        link.ready().await
    }

    fn work<T>(&self, work: impl FnOnce(&mut ClientState) -> T) -> T {
        let mut state = self.state.lock();
        let result = work(&mut state);
        for output in state.browser.take_output() {
            match output {
                Output::Text(socket, text) => _ = state.sockets.get(&socket).map(|outbox| outbox.put(text)),
                Output::Answer(socket, answer) => _ = state.askers.remove(&socket).map(|asker| asker.send(answer)),
                Output::Close(socket, why) => _ = state.sockets.remove(&socket).map(|outbox| outbox.close(why)),
                Output::Request(request) => _ = self.way.get().map(|way| way.link.send(request)),
                #[cfg(target_os = "linux")]
                Output::Pressing => {
                    _ = self.way.get().and_then(|way| way.on_screen).map(pillion_browser::focus::keep_from)
                }
                #[cfg(not(target_os = "linux"))]
                Output::Pressing => {}
                Output::Happened(tab_event) => {
                    let event = LoggedEvent::of(tab_event, for_the_record);
                    if matches!(event, LoggedEvent::Lease { .. }) {
                        pillion_browser::stage::leave_in_front();
                    }
                    self.record(event);
                }
            }
        }
        result
    }

    /// In mode read-only. A program's script may write at any time, so nothing counts as the page's own doing.
    fn judge(&self, tab: TabId, write: &HeldWrite) {
        let mut request = writes::SiteRequest::from(write);
        request.is_to_other_site =
            self.tabs().iter().any(|(id, _, at)| *id == tab && site_of(&at.url) != site_of(&write.url));
        let is_write = classify(&request).class == Class::Write;
        if is_write {
            self.record(LoggedEvent::Blocked { url: for_the_record(&write.url), rule: BlockReason::Writes });
        }
        let verdict = if is_write { Verdict::Drop } else { Verdict::Go };
        if let Some(way) = self.way.get() {
            way.link.send(Request::Verdict { tab, write: write.id, verdict });
        }
    }

    pub fn record(&self, entry: impl audit::LogEntry) {
        audit::write(&self.home, &self.name, self.way.get().map(|way| &*way.recent), None, entry);
    }

    pub fn tabs(&self) -> Vec<(TabId, Lease, Location)> {
        self.state.lock().browser.tabs()
    }

    pub fn lease(&self) -> Lease {
        self.state.lock().browser.lease()
    }

    pub fn tab_count(&self) -> usize {
        self.state.lock().browser.tab_count()
    }

    pub fn has_page(&self, target: &str) -> bool {
        self.state.lock().browser.tab_of(target).is_some()
    }

    pub fn is_live(&self) -> bool {
        self.way.get().is_some_and(|way| way.link.why_ended().is_none())
    }

    /// `register` says where the new socket's output goes.
    fn open_as(
        self: &Arc<Self>,
        page: Option<&str>,
        offset: u32,
        register: impl FnOnce(&mut ClientState, SocketId),
    ) -> Result<ClientSocket> {
        let id = self.work(|state| {
            state.opened = (state.opened + 1) % OWN_SOCKETS.start;
            let id = offset + state.opened;
            if !self.is_live() || !state.browser.open(id, page) {
                return Err(Code::NoSuchTab.because("No such target id. It is closed, or not this client's."));
            }
            register(state, id);
            Ok(id)
        })?;
        Ok(ClientSocket { client: self.clone(), id })
    }

    /// A socket to the browser, or to one page.
    pub fn open(self: &Arc<Self>, page: Option<&str>) -> Result<(ClientSocket, Inbox)> {
        let (outbox, inbox) = mailbox();
        Ok((self.open_as(page, 0, |state, id| _ = state.sockets.insert(id, outbox))?, inbox))
    }

    /// Sends a command of the proxy's own to the virtual browser.
    pub async fn run(self: &Arc<Self>, method: impl AsRef<str>, params: Value) -> Result<Value> {
        let (asker, answer) = oneshot::channel();
        let socket = self.open_as(None, OWN_SOCKETS.start, |state, id| _ = state.askers.insert(id, asker))?;
        let command = json!({ "id": 1, "method": method.as_ref(), "params": params });
        socket.say(&command.to_string()).map_err(|why| Code::TooLarge.because(why))?;
        answer.await.map_err(|_| Code::BrowserUnavailable.because("This client has ended."))?
    }

    /// As [`Self::run`], for a command that takes only a target id.
    pub async fn run_on(self: &Arc<Self>, method: impl AsRef<str>, target: &str) -> Result<Value> {
        self.run(method, json!({ "targetId": target })).await
    }

    /// Ends the client. A stopped one stays until it is allowed again, or a new connection would be a way around Stop.
    pub async fn end(self: Arc<Self>) {
        self.state.lock().close_sockets("This client has ended.");
        loop {
            let changed = self.changed.notified();
            if !self.lease().is_stopped() || !self.is_live() {
                return self.end_now();
            }
            changed.await;
        }
    }

    pub fn end_now(&self) {
        if let Some(way) = self.way.get() {
            way.link.end(&Code::NoSuchTab.because("This client has ended."));
        }
    }
}

impl Drop for ProxyClient {
    fn drop(&mut self) {
        self.end_now();
    }
}

pub struct ClientSocket {
    client: Arc<ProxyClient>,
    id: SocketId,
}

impl ClientSocket {
    /// The error says why the socket must be dropped.
    pub fn say(&self, text: &str) -> Result<(), &'static str> {
        self.client.work(|state| state.browser.on_text(self.id, text))
    }
}

impl Drop for ClientSocket {
    fn drop(&mut self) {
        self.client.work(|state| {
            state.sockets.remove(&self.id);
            state.askers.remove(&self.id);
            state.browser.close(self.id);
        });
    }
}
