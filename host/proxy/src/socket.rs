//! One WebSocket. Whatever it does, it can hold up no other, and keeps only so much memory.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use axum::extract::ws::{CloseFrame, Message, WebSocket, WebSocketUpgrade, close_code};
use futures_util::{SinkExt, StreamExt};
use tokio::sync::mpsc;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::client::ClientSocket;

const MAX_MESSAGE: usize = 32 << 20;
/// A socket that has left this much unread is dropped at the next message.
const MAX_BACKLOG: usize = 32 << 20;
/// What a message costs beside its text.
const OVERHEAD: usize = 64;
const WRITE_PATIENCE: Duration = Duration::from_secs(60);
const FAREWELL: Duration = Duration::from_secs(1);
const NOT_READING: &str = "This client has stopped reading.";

#[derive(Default)]
struct MailboxState {
    backlog: AtomicUsize,
    overflow: CancellationToken,
    why_closed: OnceLock<&'static str>,
}

pub struct Outbox(mpsc::UnboundedSender<String>, Arc<MailboxState>);
pub struct Inbox(mpsc::UnboundedReceiver<String>, Arc<MailboxState>);

pub fn mailbox() -> (Outbox, Inbox) {
    let ((sender, receiver), shared) = (mpsc::unbounded_channel(), Arc::<MailboxState>::default());
    (Outbox(sender, shared.clone()), Inbox(receiver, shared))
}

impl Outbox {
    pub fn put(&self, text: String) {
        match self.1.backlog.fetch_add(text.len() + OVERHEAD, Ordering::Relaxed) > MAX_BACKLOG {
            true => self.1.overflow.cancel(),
            false => _ = self.0.send(text),
        }
    }

    /// What has been put is still delivered.
    pub fn close(self, why: &'static str) {
        _ = self.1.why_closed.set(why);
    }
}

impl Inbox {
    /// The error says why there is no more.
    pub async fn next(&mut self) -> Result<String, &'static str> {
        let text = self.0.recv().await.ok_or_else(|| self.1.why_closed.get().copied().unwrap_or_default())?;
        self.1.backlog.fetch_sub(text.len() + OVERHEAD, Ordering::Relaxed);
        Ok(text)
    }
}

pub fn limited(upgrade: WebSocketUpgrade) -> WebSocketUpgrade {
    upgrade.max_message_size(MAX_MESSAGE).max_frame_size(MAX_MESSAGE).read_buffer_size(16 << 10)
}

pub async fn serve(web: WebSocket, (socket, mut inbox): (ClientSocket, Inbox)) {
    let ((mut writer, mut reader), overflow) = (web.split(), inbox.1.overflow.clone());
    let read = async {
        loop {
            match reader.next().await {
                Some(Ok(Message::Text(text))) => socket.say(&text)?,
                Some(Ok(Message::Ping(_) | Message::Pong(_))) => {}
                Some(Ok(Message::Close(_))) | None => return Ok(()),
                Some(_) => return Err("A message must be text of up to 32 MB."),
            }
            // A flood that lies in the buffer would otherwise keep every other socket waiting.
            tokio::task::consume_budget().await;
        }
    };
    let write = async {
        loop {
            let text = inbox.next().await?;
            timeout(WRITE_PATIENCE, writer.send(text.into())).await.map_err(|_| NOT_READING)?.map_err(|_| "")?;
        }
    };
    let ended: Result<(), &str> = tokio::select! {
        ended = read => ended,
        ended = write => ended,
        () = overflow.cancelled() => Err(NOT_READING),
    };
    drop((socket, inbox));
    let frame = CloseFrame { code: close_code::NORMAL, reason: ended.err().unwrap_or_default().into() };
    let farewell = async {
        _ = (writer.send(Message::Close(Some(frame))).await, writer.close().await);
        // A socket that is closed with data unread is reset, and the client then never learns the reason.
        while let Some(Ok(_)) = reader.next().await {
            tokio::task::consume_budget().await;
        }
    };
    _ = timeout(FAREWELL, farewell).await;
}
