//! The socket on which a process answers the console.

use std::sync::{Arc, LazyLock, Weak};
use std::time::{Duration, Instant};

use futures_util::future::join_all;
use interprocess::local_socket::tokio::prelude::*;
use parking_lot::Mutex;
use pillion_config::socket::{self, framing};
use pillion_config::{Home, Stream};
use serde_json::{Value, json};
use tokio::time::timeout;

use super::controls::{for_the_operator, gone, perform};
use super::messages::{AgentStatus, Ask, BatchProgress};
use super::{AgentConnection, AgentSource, consoles};
use crate::Failure;

/// A title that comes later is in the next status.
const LOCATION_PATIENCE: Duration = Duration::from_millis(10);
/// A console asks several times within this.
const WATCH_MEMORY: Duration = Duration::from_secs(3);

#[derive(Default)]
struct ControlSocket {
    is_open: bool,
    members: Vec<Weak<dyn AgentSource>>,
    consoles: Vec<u16>,
    watched_at: Option<Instant>,
    progress: Option<BatchProgress>,
}

static SOCKET: LazyLock<Mutex<ControlSocket>> = LazyLock::new(Mutex::default);

/// Has the console show this source's agent connections, for as long as it lives. The first call opens the socket.
pub fn enrol(home: &Home, member: Weak<dyn AgentSource>) {
    let mut state = SOCKET.lock();
    state.members.retain(|other| other.strong_count() > 0 && !other.ptr_eq(&member));
    state.members.push(member);
    if !std::mem::replace(&mut state.is_open, true) {
        tokio::spawn(listen(home.clone()));
    }
}

/// Whether someone has a console's page open.
pub fn is_watched() -> bool {
    SOCKET.lock().watched_at.is_some_and(|at| at.elapsed() < WATCH_MEMORY)
}

pub fn note_progress(progress: BatchProgress) {
    SOCKET.lock().progress = Some(progress);
}

fn members() -> Vec<Arc<dyn AgentSource>> {
    SOCKET.lock().members.iter().filter_map(Weak::upgrade).collect()
}

async fn listen(home: Home) {
    home.clear_way_for_run();
    let (listener, _announced) = match socket::listen(&home.servers()) {
        Ok(opened) => opened,
        Err(why) => return tracing::warn!("The console will not see this server: {why:#}"),
    };
    // This clears away the sockets of killed servers, which would pile up where no console ever runs.
    let folder = home.servers();
    tokio::spawn(async move { drop(socket::connect_to_all(&folder).await) });
    loop {
        match listener.accept().await {
            Ok(stream) => _ = tokio::spawn(serve(home.clone(), stream)),
            Err(_) => tokio::time::sleep(Duration::from_secs(1)).await,
        }
    }
}

async fn serve(home: Home, mut stream: Stream) {
    let Ok(Some(ask)) = framing::read(&mut stream).await else { return };
    let answer = answer(&home, ask).await;
    _ = framing::write(&mut stream, &pillion_wire::json::text(&answer.map_err(Failure::from))).await;
}

async fn answer(home: &Home, ask: Ask) -> pillion_model::Result<Value> {
    let (id, control, args) = match ask {
        Ask::Status { watched } => return Ok(json!(status(home, watched).await)),
        Ask::AgentConnection { id, control, args } => (id, control, args),
    };
    let has_it = |member: &Arc<dyn AgentSource>| member.agents().iter().any(|agent| agent.recent.id == id);
    let member = members().into_iter().find(has_it).ok_or_else(gone)?;
    perform(&*member, &id, control, args).await.map_err(for_the_operator)
}

async fn status(home: &Home, watched: bool) -> Vec<AgentStatus> {
    let (members, ports) = (members(), consoles::ports(home));
    if std::mem::replace(&mut SOCKET.lock().consoles, ports.clone()) != ports {
        for member in members.iter() {
            member.bar_consoles(&ports);
        }
    }
    let agents: Vec<AgentConnection> = members.iter().flat_map(|member| member.agents()).collect();
    if watched {
        SOCKET.lock().watched_at = Some(Instant::now());
        let locating = agents.iter().flat_map(|it| it.tabs.iter().map(|tab| tokio::spawn(tab.locate(&it.place))));
        _ = timeout(LOCATION_PATIENCE, join_all(locating)).await;
    }
    let progress = SOCKET.lock().progress;
    agents.iter().map(|agent| agent.view(progress)).collect()
}
