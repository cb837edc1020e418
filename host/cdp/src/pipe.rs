//! A direct connection to a browser: JSON messages, on a WebSocket or, each ended by a zero byte, on its
//! `--remote-debugging-pipe`.

use std::pin::{Pin, pin};

use futures_util::{Sink, SinkExt, Stream, StreamExt, sink, stream};
pub use pillion_protocol::Command;
use pillion_protocol::ProtocolError;
use pillion_wire::json;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;

/// A message past this size is skipped, so that one page cannot use up our memory.
pub const MAX_MESSAGE: u64 = 256 * 1024 * 1024;

/// An error that starts so goes on with a sentence for the agent, about what this browser cannot do.
pub const UNSUPPORTED: &str = "Unsupported: ";

pub type Incoming = Pin<Box<dyn Stream<Item = String> + Send>>;

/// Whole messages, both ways. Dropping `outgoing` closes the connection.
pub struct Transport {
    pub incoming: Incoming,
    pub outgoing: mpsc::UnboundedSender<String>,
}

impl Transport {
    pub fn new(
        from_browser: impl Stream<Item = String> + Send + 'static,
        to_browser: impl Sink<String> + Send + 'static,
    ) -> Self {
        let (outgoing, mut to_write) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            let mut to_browser = pin!(to_browser);
            while let Some(text) = to_write.recv().await {
                if to_browser.send(text).await.is_err() {
                    return;
                }
            }
            _ = to_browser.close().await;
        });
        Self { incoming: Box::pin(from_browser), outgoing }
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct OutgoingCommand<'a, P> {
    id: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    session_id: Option<&'a str>,
    method: &'a str,
    params: P,
}

/// The result of a command, or an event.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CdpMessage {
    pub id: Option<u32>,
    pub session_id: Option<String>,
    #[serde(default)]
    pub method: String,
    #[serde(alias = "result")]
    pub params: Option<Box<RawValue>>,
    pub error: Option<ProtocolError>,
}

/// Dropping it closes the connection. A browser on a pipe then exits.
pub struct Pipe {
    outgoing: mpsc::UnboundedSender<String>,
    incoming: mpsc::Receiver<CdpMessage>,
    last_id: u32,
}

impl Pipe {
    pub fn new(
        from_browser: impl AsyncRead + Send + Unpin + 'static,
        to_browser: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Self {
        let incoming = stream::unfold(BufReader::with_capacity(64 * 1024, from_browser), async |mut reader| {
            let mut bytes = Vec::new();
            (&mut reader).take(MAX_MESSAGE).read_until(0, &mut bytes).await.ok()?;
            bytes.pop()?;
            Some((String::from_utf8_lossy(&bytes).into_owned(), reader))
        });
        let outgoing = sink::unfold(to_browser, async |mut writer, text: String| {
            writer.write_all((text + "\0").as_bytes()).await?;
            writer.flush().await.map(|()| writer)
        });
        Self::over(Transport::new(incoming, outgoing))
    }

    pub fn over(Transport { incoming: mut from_browser, outgoing }: Transport) -> Self {
        let (read, incoming) = mpsc::channel(256);
        tokio::spawn(async move {
            while let Some(text) = from_browser.next().await {
                match json::parse(&text) {
                    Ok(message) => _ = read.send(message).await,
                    Err(why) => tracing::warn!("skipped a message from the browser: {why}"),
                }
            }
        });
        Self { outgoing, incoming, last_id: 0 }
    }

    /// Returns the id that the result will carry.
    pub fn send(&mut self, session_id: Option<&str>, command: Command, params: impl Serialize) -> u32 {
        self.send_by_name(session_id, command.name(), params)
    }

    /// For a command that may not be a [`Command`], such as a CDP client's.
    pub fn send_by_name(&mut self, session_id: Option<&str>, method: &str, params: impl Serialize) -> u32 {
        self.last_id = self.last_id % i32::MAX.unsigned_abs() + 1;
        _ = self.outgoing.send(json::text(&OutgoingCommand { id: self.last_id, session_id, method, params }));
        self.last_id
    }

    /// `None` once the browser has gone.
    pub async fn receive(&mut self) -> Option<CdpMessage> {
        self.incoming.recv().await
    }

    /// Sends a command and waits for its result. Events that come meanwhile are dropped.
    pub async fn call<T: serde::de::DeserializeOwned>(
        &mut self,
        session_id: Option<&str>,
        command: Command,
        params: impl Serialize,
    ) -> Result<T, String> {
        let id = self.send(session_id, command, params);
        loop {
            match self.receive().await.ok_or("the browser has exited")? {
                message if message.id != Some(id) => {}
                CdpMessage { error: Some(error), .. } => return Err(error.message),
                CdpMessage { params, .. } => {
                    return json::parse(params.as_deref().map_or("{}", RawValue::get)).map_err(|why| why.to_string());
                }
            }
        }
    }
}
