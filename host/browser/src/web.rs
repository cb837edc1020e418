//! HTTP and WebSockets to an [`Endpoint`]. No proxy is used, and no redirect is followed.

use std::future::ready;
use std::io;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{self, Poll};

use anyhow::{Context, anyhow};
use futures_util::{SinkExt, StreamExt};
use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HOST};
use hyper::{Method, Request, Response, StatusCode};
use pillion_cdp::pipe::{MAX_MESSAGE, Transport};
use pillion_config::endpoint::Endpoint;
use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::TcpStream;
use tokio::net::tcp::OwnedReadHalf;
use tokio_rustls::TlsConnector;
use tokio_rustls::rustls::crypto::ring;
use tokio_rustls::rustls::{ClientConfig, RootCertStore};
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};

const MAX_ANSWER_BYTES: usize = 1024 * 1024;
/// A browser's own debugging port takes no other name as `Host`.
const LOCAL_NAME: &str = "localhost";

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

#[derive(Debug, thiserror::Error)]
#[error("it answered HTTP {0}")]
pub struct Refused(pub StatusCode);

pub struct HttpAnswer {
    pub status: StatusCode,
    pub body: Bytes,
}

/// Firefox holds a message back until its last is acknowledged, which the system would put off for 40 ms.
struct Acknowledging(OwnedReadHalf);

impl AsyncRead for Acknowledging {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut task::Context<'_>,
        bytes: &mut ReadBuf<'_>,
    ) -> Poll<io::Result<()>> {
        let read = Pin::new(&mut self.0).poll_read(context, bytes);
        #[cfg(target_os = "linux")]
        if read.is_ready() {
            _ = self.0.as_ref().set_quickack(true);
        }
        read
    }
}

async fn dial(to: &Endpoint) -> anyhow::Result<Box<dyn Stream>> {
    let stream = TcpStream::connect((to.host(), to.port())).await?;
    stream.set_nodelay(true)?;
    let (reading, writing) = stream.into_split();
    let stream = tokio::io::join(Acknowledging(reading), writing);
    if !to.is_secure() {
        return Ok(Box::new(stream));
    }
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
    // The other provider, which has post-quantum key exchange, takes minutes to compile.
    #[allow(deprecated)]
    let config = ClientConfig::builder_with_provider(Arc::new(ring::default_provider()))
        .with_safe_default_protocol_versions()?;
    let config = config.with_root_certificates(roots).with_no_client_auth();
    Ok(Box::new(TlsConnector::from(Arc::new(config)).connect(to.host().to_owned().try_into()?, stream).await?))
}

async fn send(host: &str, method: Method, to: &Endpoint, json: &str) -> anyhow::Result<Response<Incoming>> {
    let (mut sender, connection) =
        hyper::client::conn::http1::handshake(hyper_util::rt::TokioIo::new(dial(to).await?)).await?;
    tokio::spawn(connection);
    let mut request = Request::builder().method(method).uri(to.path_and_query()).header(HOST, host);
    if !json.is_empty() {
        request = request.header(CONTENT_TYPE, "application/json; charset=utf-8");
    }
    if let Some(credentials) = to.authorization() {
        request = request.header(AUTHORIZATION, credentials);
    }
    Ok(sender.send_request(request.body(Full::new(Bytes::from(json.to_owned())))?).await?)
}

/// The body is still to be read.
pub async fn get(from: &Endpoint) -> anyhow::Result<Response<Incoming>> {
    send(from.authority(), Method::GET, from, "").await
}

async fn request_as(host: &str, method: Method, to: &Endpoint, json: &str) -> anyhow::Result<HttpAnswer> {
    let (head, body) = send(host, method, to, json).await?.into_parts();
    let body = Limited::new(body, MAX_ANSWER_BYTES).collect().await.map_err(|why| anyhow!(why))?;
    Ok(HttpAnswer { status: head.status, body: body.to_bytes() })
}

pub async fn request(method: Method, to: &Endpoint, json: &str) -> anyhow::Result<HttpAnswer> {
    let answer = request_as(to.authority(), method.clone(), to, json).await?;
    if method == Method::GET && answer.body.starts_with(b"Host header is specified") {
        return request_as(LOCAL_NAME, method, to, json).await;
    }
    Ok(answer)
}

async fn socket_as(host: &str, to: &Endpoint) -> anyhow::Result<Transport> {
    let mut request = format!("ws://{host}{}", to.path_and_query()).into_client_request()?;
    if let Some(credentials) = to.authorization() {
        request.headers_mut().insert(AUTHORIZATION, credentials.parse().context("its credentials are malformed")?);
    }
    let limit = usize::try_from(MAX_MESSAGE).ok();
    let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    let (socket, _) = match tokio_tungstenite::client_async_with_config(request, dial(to).await?, Some(config)).await {
        Err(tungstenite::Error::Http(answer)) => return Err(Refused(answer.status()).into()),
        opened => opened?,
    };
    let (sink, stream) = socket.split();
    let texts = stream.take_while(|message| ready(message.is_ok())).filter_map(|message| {
        ready(if let Ok(Message::Text(text)) = message { Some(text.as_str().to_owned()) } else { None })
    });
    Ok(Transport::new(texts, sink.with(|text: String| ready(Ok::<_, tungstenite::Error>(Message::text(text))))))
}

/// Sends no `Origin`, since a browser would refuse that.
pub async fn socket(to: &Endpoint) -> anyhow::Result<Transport> {
    match socket_as(to.authority(), to).await {
        Err(why) if matches!(why.downcast_ref(), Some(Refused(StatusCode::INTERNAL_SERVER_ERROR))) => {
            socket_as(LOCAL_NAME, to).await
        }
        opened => opened,
    }
}
