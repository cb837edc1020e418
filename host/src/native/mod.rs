//! The native host. The browser starts one for each profile, and it only multiplexes clients onto the extension's port.

mod profile;

use std::collections::HashMap;

use anyhow::{Context, bail};
use interprocess::local_socket::tokio::prelude::*;
use pillion_config::socket::{self, framing};
use pillion_config::{Home, Stream};
use pillion_wire::native::frames;
use pillion_wire::{ConnId, Greeting, SavedRecording, ToExtension, ToHost, Version, json};
use serde_json::value::RawValue;
use tokio::io::BufReader;
use tokio::sync::mpsc;

/// A client that falls this many messages behind is dropped, so that it cannot hold up the others.
const BACKLOG: usize = 50_000;
const MAX_CLIENTS: usize = 500;

pub async fn run() -> anyhow::Result<()> {
    serve(&Home::of_host()?)
        .await
        .context("The native host stops. The extension will start another; if this repeats, run `pillion install`")
}

async fn serve(home: &Home) -> anyhow::Result<()> {
    // Where it can, this reads and writes the pipes without a thread in between.
    let (from_browser, mut to_browser) = rmcp::transport::io::stdio_pipes();
    let mut from_browser = BufReader::new(from_browser);
    let (extension, id, brand) = match framing::read(&mut from_browser).await? {
        Some(ToHost::Hello { version, profile, brand }) => (version, profile, brand),
        Some(_) => bail!("INVALID_ARGUMENT: the first message is not the extension's hello"),
        None => return Ok(()),
    };
    #[cfg(unix)]
    let browser_pid = Some(std::os::unix::process::parent_id());
    // There the parent may be a command interpreter.
    #[cfg(windows)]
    let browser_pid = None;
    // On a mismatch of versions the host still listens, so that each client can explain it.
    let greeting =
        Greeting { host: Version::current(), extension, profile: profile::identify(home, id, brand), browser_pid };
    home.clear_way_for_run();
    let (listener, _announced) = socket::listen(&home.run())?;

    let (to_extension, mut outgoing) = mpsc::channel(256);
    to_extension.send(ToExtension::Hello(Version::current())).await?;
    let write = async {
        while let Some(message) = outgoing.recv().await {
            for frame in frames(json::text(&message)) {
                framing::write(&mut to_browser, &frame).await?;
            }
        }
        anyhow::Ok(())
    };

    let clients = std::cell::RefCell::new(HashMap::<ConnId, mpsc::Sender<Box<RawValue>>>::new());
    let accept = async {
        for conn in 1.. {
            let stream = listener.accept().await?;
            let mut clients = clients.borrow_mut();
            clients.retain(|_, client| !client.is_closed());
            if clients.len() < MAX_CLIENTS {
                let (notices, inbox) = mpsc::channel(BACKLOG);
                _ = notices.try_send(json::raw(&greeting));
                clients.insert(conn, notices);
                tokio::spawn(relay(conn, stream, inbox, to_extension.clone()));
            }
        }
        anyhow::Ok(())
    };
    let read = async {
        while let Some(message) = framing::read(&mut from_browser).await? {
            match message {
                ToHost::Grants { revoke } => {
                    let grants = pillion_session::grants::views(home, revoke.as_deref());
                    to_extension.send(ToExtension::Grants(grants)).await?
                }
                ToHost::Recording { name, events } => {
                    // A keyring may ask the person first, and the clients must not wait for that.
                    let (home, to_extension) = (home.clone(), to_extension.clone());
                    tokio::spawn(async move {
                        let lines = pillion_tools::taught::save(&home, &name, &events).await;
                        _ = to_extension.send(ToExtension::Recorded(SavedRecording { lines })).await;
                    });
                }
                ToHost::To { conn, notice } => {
                    let mut clients = clients.borrow_mut();
                    if clients.get(&conn).is_some_and(|client| client.try_send(notice).is_err()) {
                        clients.remove(&conn);
                    }
                }
                ToHost::Drop { conn } => _ = clients.borrow_mut().remove(&conn),
                ToHost::Hello { .. } => {}
            }
        }
        anyhow::Ok(())
    };
    tokio::select! {
        ended = read => ended,
        ended = write => ended,
        ended = accept => ended,
    }
}

/// Serves one client until either side hangs up.
async fn relay(
    conn: ConnId,
    stream: Stream,
    mut inbox: mpsc::Receiver<Box<RawValue>>,
    to_extension: mpsc::Sender<ToExtension>,
) {
    let (mut reader, mut writer) = (BufReader::new(&stream), &stream);
    let read = async {
        while let Some(request) = framing::read(&mut reader).await? {
            _ = to_extension.send(ToExtension::From { conn, request }).await;
        }
        std::io::Result::Ok(())
    };
    let write = async {
        while let Some(notice) = inbox.recv().await {
            framing::write(&mut writer, notice.get()).await?;
        }
        Ok(())
    };
    if let Err(why) = tokio::select! { ended = read => ended, ended = write => ended } {
        tracing::debug!("dropped a client: {why}");
    }
    _ = to_extension.send(ToExtension::Gone { conn }).await;
}
