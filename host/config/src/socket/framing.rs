//! Native messaging's frames: a 32-bit length in the machine's byte order, then that much JSON. The socket uses them too.

use std::io::{self, ErrorKind};

use pillion_wire::MAX_MESSAGE;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

fn broken(why: String) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, why)
}

/// Reads one message. `None` is a clean end between two of them.
pub async fn read<T: DeserializeOwned>(reader: &mut (impl AsyncRead + Unpin)) -> io::Result<Option<T>> {
    let mut header = [0; 4];
    if reader.read(&mut header[..1]).await? == 0 {
        return Ok(None);
    }
    reader.read_exact(&mut header[1..]).await?;
    let length = u32::from_ne_bytes(header);
    if length as usize > MAX_MESSAGE {
        return Err(broken(format!("TOO_LARGE: a message claims {length} bytes, and the limit is {MAX_MESSAGE}")));
    }
    let mut body = Vec::new();
    if reader.take(length.into()).read_to_end(&mut body).await? < length as usize {
        return Err(broken(format!("INVALID_ARGUMENT: a message ends after {} of its {length} bytes", body.len())));
    }
    // The parser's own words may quote the message, which may hold a secret.
    let unknown = |why: serde_json::Error| {
        broken(format!("INVALID_ARGUMENT: a message is not pillion's JSON (at byte {})", why.column()))
    };
    pillion_wire::json::parse(&String::from_utf8_lossy(&body)).map(Some).map_err(unknown)
}

pub async fn write(writer: &mut (impl AsyncWrite + Unpin), json: &str) -> io::Result<()> {
    let header = u32::try_from(json.len()).map_err(io::Error::other)?.to_ne_bytes();
    writer.write_all(&[&header, json.as_bytes()].concat()).await?;
    writer.flush().await
}
