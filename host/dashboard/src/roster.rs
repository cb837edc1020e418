//! Finding the servers, and what they last said. Each is asked apart, so one that hangs holds up nothing.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use pillion_browser::{Folder, slots};
use pillion_config::Home;
use pillion_config::socket::{self, framing};
use pillion_model::{Code, Error, brief, legible};
use pillion_session::{AgentProcess, AgentStatus, Ask, Failure, State};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::Notify;
use tokio::time::{Instant, sleep, timeout};

/// How long the fleet waits for news. After that it has what each server said last.
pub const QUICK: Duration = Duration::from_millis(30);
pub const THOROUGH: Duration = Duration::from_secs(1);
const POLL: Duration = Duration::from_secs(1);
/// A server that takes longer to give its status counts as silent.
const SILENCE: Duration = Duration::from_secs(2);
/// A page in a hidden tab asks once a second.
const VIEWER_MEMORY: Duration = Duration::from_secs(3);

/// What was last learnt from a server or from the slots' locks.
#[derive(Default)]
struct Polled<T> {
    known: T,
    /// Since when it has been asked, while it has not answered.
    asked: Option<Instant>,
}

#[derive(Default)]
struct Known {
    /// By the file that announces each.
    servers: HashMap<PathBuf, Polled<Vec<AgentStatus>>>,
    locks: Polled<Vec<Option<slots::Holder>>>,
    watched_at: Option<Instant>,
}

pub struct Servers {
    pub home: Home,
    /// Is part of the address of each batch's report.
    pub report_key: String,
    slots: u32,
    known: Mutex<Known>,
    heard: Notify,
}

#[derive(Serialize)]
pub struct Fleet {
    version: u32,
    pub slots: Vec<AgentStatus>,
    /// Those in the person's own browser, or in a remote one.
    pub agents: Vec<AgentStatus>,
}

fn unreachable() -> Error {
    Code::BrowserUnavailable.because("The agent's server has ended, or its answer cannot be read.")
}

pub async fn ask<T: DeserializeOwned>(server: &Path, ask: &Ask) -> Result<T, Failure> {
    let mut stream = socket::connect(server).await.ok_or_else(unreachable)?;
    framing::write(&mut stream, &pillion_wire::json::text(ask)).await.map_err(|_| unreachable())?;
    framing::read::<Result<T, Failure>>(&mut stream).await.ok().flatten().ok_or_else(unreachable)?
}

impl<T> Polled<T> {
    /// Notes that it is asked now. Returns false if the last question has no answer yet.
    fn begin(&mut self, now: Instant) -> bool {
        self.asked.is_none() && self.asked.replace(now).is_none()
    }

    fn is_asked_within(&self, time: Duration) -> bool {
        self.asked.is_some_and(|since| since.elapsed() < time)
    }
}

impl Known {
    fn is_watched(&self) -> bool {
        self.watched_at.is_some_and(|at| at.elapsed() < VIEWER_MEMORY)
    }
}

impl Servers {
    /// By the time this returns, the running servers have barred the console's port.
    pub async fn start(home: Home, slots: u32, report_key: String) -> Arc<Self> {
        let roster = Arc::new(Self { home, report_key, slots, known: Mutex::default(), heard: Notify::new() });
        roster.refresh(THOROUGH).await;
        roster
    }

    pub fn note_watching(&self) {
        self.known.lock().watched_at = Some(Instant::now());
    }

    async fn poll(self: Arc<Self>, server: PathBuf, watched: bool) {
        let known = ask(&server, &Ask::Status { watched }).await.unwrap_or_default();
        self.known.lock().servers.insert(server, Polled { known, asked: None });
        self.heard.notify_waiters();
    }

    /// A process that hangs while it takes a slot makes this wait, so it has a thread of its own.
    fn try_locks(&self) {
        let known =
            (0..slots::count(&self.home, self.slots)).map(|slot| Folder::of(&self.home, slot).holder()).collect();
        self.known.lock().locks = Polled { known, asked: None };
        self.heard.notify_waiters();
    }

    /// Asks everyone, and waits up to `patience`, but not for those who are late already.
    pub async fn refresh(self: &Arc<Self>, patience: Duration) {
        let (now, files) = (Instant::now(), socket::announcements(&self.home.servers()).collect::<HashSet<_>>());
        {
            let mut known = self.known.lock();
            let watched = known.is_watched();
            known.servers.retain(|file, _| files.contains(file));
            for file in files.into_iter().filter(|file| known.servers.entry(file.clone()).or_default().begin(now)) {
                tokio::spawn(self.clone().poll(file, watched));
            }
            if known.locks.begin(now) {
                let roster = self.clone();
                tokio::task::spawn_blocking(move || roster.try_locks());
            }
        }
        let is_awaited = || {
            let known = self.known.lock();
            known.locks.is_asked_within(patience)
                || known.servers.values().any(|server| server.is_asked_within(patience))
        };
        let all_heard = async {
            while let (heard, true) = (self.heard.notified(), is_awaited()) {
                heard.await;
            }
        };
        _ = timeout(patience, all_heard).await;
    }

    /// Each agent connection, with the server that speaks for it.
    pub fn agents(&self) -> Vec<(PathBuf, AgentStatus)> {
        let mut agents = Vec::new();
        for (file, server) in &self.known.lock().servers {
            let silent = server.asked.is_some() && !server.is_asked_within(SILENCE);
            agents.extend(server.known.iter().map(|agent| (file.clone(), AgentStatus { silent, ..agent.clone() })));
        }
        agents
    }

    pub fn slot_count(&self) -> u32 {
        self.slots.max(self.known.lock().locks.known.len() as u32)
    }

    pub fn fleet(&self) -> Fleet {
        let (spoken_for, mut agents): (Vec<_>, Vec<_>) =
            self.agents().into_iter().map(|(_, agent)| agent).partition(|agent| agent.slot.is_some());
        let mut spoken_for: BTreeMap<_, _> = spoken_for.into_iter().map(|agent| (agent.slot, agent)).collect();
        let by_its_lock = |slot: u32| match self.known.lock().locks.known.get(slot as usize) {
            Some(Some(slots::Holder { client, pid, page, .. })) => AgentStatus {
                slot: Some(slot),
                state: State::Working,
                holder: Some(AgentProcess { client: legible(client), pid: *pid }),
                url: page.clone(),
                ..AgentStatus::default()
            },
            _ => AgentStatus { slot: Some(slot), ..AgentStatus::default() },
        };
        let mut slots: Vec<_> = (0..self.slot_count())
            .map(|slot| spoken_for.remove(&Some(slot)).unwrap_or_else(|| by_its_lock(slot)))
            .collect();
        slots.extend(spoken_for.into_values());
        for agents in [&mut slots, &mut agents] {
            agents.sort_by_key(|agent| (agent.state.min(State::Working), agent.slot, agent.id.clone()));
        }
        Fleet { version: 1, slots, agents }
    }

    /// Says on the terminal who needs a person, while nobody has the page open.
    pub async fn follow(self: &Arc<Self>) -> anyhow::Result<()> {
        let mut told = HashSet::new();
        loop {
            sleep(POLL).await;
            self.refresh(THOROUGH).await;
            let agents = self.agents().into_iter().map(|(_, agent)| agent);
            let waiting: Vec<_> = agents.filter(|agent| agent.state <= State::Handoff && !agent.has_window).collect();
            told.retain(|id| waiting.iter().any(|agent| agent.id == *id));
            for agent in waiting.iter().filter(|agent| !self.known.lock().is_watched() && told.insert(agent.id.clone()))
            {
                let name = agent.holder.as_ref().map(|holder| brief(&holder.client)).unwrap_or_default();
                eprintln!("The agent {name} needs you. Open the address above.");
            }
        }
    }
}
