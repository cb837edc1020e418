//! HTTP and WebSockets. No proxy is used, and a request to an [`Endpoint`] follows no redirect.

use std::future::ready;
use std::io;
use std::pin::Pin;
use std::task::{self, Poll};

use anyhow::{anyhow, ensure};
use futures_util::{SinkExt, StreamExt};
use pillion_cdp::{MAX_MESSAGE, Transport};
use pillion_config::Endpoint;
use reqwest::header::{AUTHORIZATION, CONTENT_TYPE, HOST, HeaderMap};
use reqwest::redirect::Policy;
use reqwest::{Client, ClientBuilder, Method, StatusCode};
use tokio::io::{AsyncRead, ReadBuf};
use tokio::net::TcpStream;
use tokio::net::tcp::OwnedReadHalf;
use tokio_tungstenite::client_async_tls_with_config;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};

const MAX_ANSWER_BYTES: usize = 1024 * 1024;
/// A browser's own debugging port takes no other name as `Host`.
const LOCAL_NAME: &str = "localhost";

#[derive(Debug, thiserror::Error)]
#[error("it answered HTTP {0}")]
pub struct HttpRefusal(pub StatusCode);

pub struct HttpAnswer {
    pub status: StatusCode,
    pub body: Vec<u8>,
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

pub fn client(redirects: Policy) -> ClientBuilder {
    Client::builder().no_proxy().referer(false).redirect(redirects)
}

/// The innermost reason alone. The library's own words quote the URL, which may be a credential.
pub fn cause(error: reqwest::Error) -> anyhow::Error {
    anyhow!("{}", anyhow!(error.without_url()).root_cause())
}

fn headers(host: &str, to: &Endpoint) -> anyhow::Result<HeaderMap> {
    let mut headers = HeaderMap::from_iter([(HOST, host.parse()?)]);
    if let Some(credentials) = to.authorization() {
        headers.insert(AUTHORIZATION, credentials.parse()?);
    }
    Ok(headers)
}

async fn request_as(host: &str, method: Method, to: &Endpoint, json: &str) -> anyhow::Result<HttpAnswer> {
    // Reading the system's certificates takes longer than a request on this machine.
    let client = client(Policy::none()).tls_built_in_root_certs(to.request_url().starts_with("https")).build()?;
    let mut request = client.request(method, to.request_url()).headers(headers(host, to)?);
    if !json.is_empty() {
        request = request.header(CONTENT_TYPE, "application/json; charset=utf-8").body(json.to_owned());
    }
    let (mut response, mut body) = (request.send().await.map_err(cause)?, Vec::new());
    while let Some(bytes) = response.chunk().await.map_err(cause)? {
        body.extend(bytes);
        ensure!(body.len() <= MAX_ANSWER_BYTES, "length limit exceeded");
    }
    Ok(HttpAnswer { status: response.status(), body })
}

pub async fn request(method: Method, to: &Endpoint, json: &str) -> anyhow::Result<HttpAnswer> {
    let answer = request_as(to.authority(), method.clone(), to, json).await?;
    if method == Method::GET && answer.body.starts_with(b"Host header is specified") {
        return request_as(LOCAL_NAME, method, to, json).await;
    }
    Ok(answer)
}

async fn socket_as(host: &str, to: &Endpoint) -> anyhow::Result<Transport> {
    let mut request = to.request_url().into_client_request()?;
    request.headers_mut().extend(headers(host, to)?);
    let stream = TcpStream::connect((to.host(), to.port())).await?;
    stream.set_nodelay(true)?;
    let (reading, writing) = stream.into_split();
    let stream = tokio::io::join(Acknowledging(reading), writing);
    let limit = usize::try_from(MAX_MESSAGE).ok();
    let config = WebSocketConfig::default().max_message_size(limit).max_frame_size(limit);
    let (socket, _) = match client_async_tls_with_config(request, stream, Some(config), None).await {
        Err(tungstenite::Error::Http(answer)) => return Err(HttpRefusal(answer.status()).into()),
        Err(tungstenite::Error::Io(why)) => return Err(why.into()),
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
        Err(why) if matches!(why.downcast_ref(), Some(HttpRefusal(StatusCode::INTERNAL_SERVER_ERROR))) => {
            socket_as(LOCAL_NAME, to).await
        }
        opened => opened,
    }
}
