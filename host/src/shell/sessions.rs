//! The process that keeps the sessions of `pillion do`, until all have been idle for long.
//!
//! An agent can name a new session at will. So all are in this one process, where a Stop in any holds for all, and where they
//! share what has been read and which secrets are masked.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use futures_util::future::join_all;
use interprocess::local_socket::tokio::prelude::*;
use parking_lot::Mutex;
use pillion_config::socket::{self, framing};
use pillion_config::{Home, Settings, Stream, Surface, termination_or_hang_up};
use pillion_model::{Code, Error, Result};
use pillion_page::Picture;
use pillion_session::Session;
use pillion_tools::calls;
use tokio::io::AsyncReadExt;
use tokio::time::{Instant, interval};
use tokio_util::sync::CancellationToken;

use super::arguments::USUAL_SESSION;
use super::{ShellCall, ShellReply, folder_for_process};
use crate::mcp::Server;

pub const COMMAND: &str = "keep-shell-sessions";
const MAX_SESSIONS: usize = 20;

struct ShellSession {
    /// Each running command has a share in it.
    server: Arc<Server>,
    last_used: Instant,
}

struct Sessions {
    /// It has no tabs, and holds what the others share.
    parent: Arc<Session>,
    by_name: Mutex<HashMap<String, ShellSession>>,
}

impl ShellSession {
    /// A pause or a Stop must not run out by itself.
    fn is_in_use(&self) -> bool {
        let session = &self.server.session;
        let has_browser = session.connections().iter().any(|connection| connection.link.why_ended().is_none());
        Arc::strong_count(&self.server) > 1 || has_browser && session.check_not_paused().is_err()
    }
}

impl Sessions {
    fn server_for(&self, name: &str) -> Result<Arc<Server>> {
        let mut all = self.by_name.lock();
        let is_connected = all.get(name).is_some_and(|own| !own.server.session.connections().is_empty());
        for (other, ShellSession { server, .. }) in all.iter().filter(|(other, _)| *other != name) {
            server.session.check_not_stopped()?;
            if !is_connected && server.session.check_not_paused().is_err() {
                return Err(
                    Error::paused().and(format!("They are driving in the session {other}, so wait in that one."))
                );
            }
        }
        if !all.contains_key(name) {
            if all.len() >= MAX_SESSIONS {
                all.retain(|_, other| other.is_in_use() || !other.server.session.connections().is_empty());
            }
            if all.len() >= MAX_SESSIONS {
                return Err(Code::TooLarge
                    .because(format!("There may be {MAX_SESSIONS} sessions."))
                    .hint("Use one that you have, or end one with disconnect."));
            }
            let session = self.parent.sibling(Settings::load(self.parent.home())?);
            session
                .introduce(|| if name == USUAL_SESSION { "Shell agent".into() } else { format!("Shell agent {name}") });
            let server = Arc::new(Server { session, surface: Some(Surface::default()), transport: "shell" });
            all.insert(name.into(), ShellSession { server, last_used: Instant::now() });
        }
        let own = all.get_mut(name).expect("it is there now");
        own.last_used = Instant::now();
        Ok(own.server.clone())
    }

    fn take_idle(&self) -> Vec<ShellSession> {
        let mut all = self.by_name.lock();
        for session in all.values_mut().filter(|session| session.is_in_use()) {
            session.last_used = Instant::now();
        }
        let is_idle = |it: &ShellSession| it.last_used.elapsed() > it.server.session.settings().shell_idle;
        all.extract_if(|_, session| is_idle(session)).map(|(_, session)| session).collect()
    }

    async fn answer(&self, ShellCall { session, tool, args }: ShellCall, cancel: CancellationToken) -> ShellReply {
        let server = match self.server_for(&session) {
            Ok(server) => server,
            Err(error) => {
                return ShellReply { status: status_of(&error), text: calls::render_error(error).lines.join("\n") };
            }
        };
        let mut outcome = server.perform(tool, args, cancel, None).await;
        if let Ok(reply) = &mut outcome
            && let Some(picture) = reply.picture.take()
        {
            match save(&server.session, &picture) {
                Ok(sentence) => reply.lines.push(sentence),
                Err(error) => outcome = Err(error),
            }
        }
        ShellReply { status: outcome.as_ref().map_or_else(status_of, |_| 0), text: server.render(outcome).0 }
    }
}

fn status_of(error: &Error) -> u8 {
    if error.code == Code::InvalidArgument { 2 } else { 1 }
}

/// A shell shows no picture.
fn save(session: &Session, Picture { base64, mime }: &Picture) -> Result<String> {
    let (bytes, folder) = (BASE64_STANDARD.decode(base64).unwrap_or_default(), &session.settings().download_dir);
    calls::save_as::write(folder, &mime.replace("image/", "screenshot."), &bytes)
}

async fn serve(sessions: Arc<Sessions>, stream: Stream) {
    let (mut reader, mut writer) = (&stream, &stream);
    let Ok(Some(call)) = framing::read(&mut reader).await else { return };
    let cancel = CancellationToken::new();
    let on_hang_up = async {
        _ = reader.read(&mut [0]).await;
        cancel.cancel();
        std::future::pending().await
    };
    let reply = tokio::select! { reply = sessions.answer(call, cancel.clone()) => reply, never = on_hang_up => never };
    _ = framing::write(&mut writer, &pillion_wire::json::text(&reply)).await;
}

pub async fn keep(home: Home) -> anyhow::Result<()> {
    std::sync::LazyLock::force(&calls::status::STARTED);
    let (folder, settings) = (folder_for_process(&home), Settings::load(&home)?);
    let (listener, announced) = socket::listen(&folder)?;
    let (started, idle) = (Instant::now(), settings.shell_idle);
    let sessions = Arc::new(Sessions { parent: Session::new(home, settings), by_name: Mutex::default() });
    let accepting = async {
        while let Ok(stream) = listener.accept().await {
            tokio::spawn(serve(sessions.clone(), stream));
        }
    };
    let ending_idle_ones = async {
        let mut ticks = interval(Duration::from_secs(1));
        // With no announcement, as after `pillion uninstall`, no command can reach this process.
        while socket::announcements(&folder).next().is_some() {
            ticks.tick().await;
            for ShellSession { server, .. } in sessions.take_idle() {
                server.session.close().await;
            }
            if sessions.by_name.lock().is_empty() && started.elapsed() > idle {
                return;
            }
        }
    };
    tokio::select! { () = accepting => {}, () = ending_idle_ones => {}, () = termination_or_hang_up() => {} }
    drop((announced, listener));
    let left: Vec<_> = sessions.by_name.lock().drain().map(|(_, session)| session.server).collect();
    join_all(left.iter().map(|server| server.session.close())).await;
    Ok(())
}
