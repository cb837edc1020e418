//! `pillion mcp`: the MCP server, on stdin and stdout or over HTTP.

pub mod client;
mod http;
mod progress;
mod server;
pub mod tokens;

use std::io::IsTerminal;

use pillion_config::{Home, Settings, Surface, termination_or_hang_up};
use pillion_session::Session;
use pillion_tools::calls::{self, Offer};
use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

pub use self::server::{INSTRUCTIONS, Server};

#[derive(clap::Args)]
pub struct McpOptions {
    /// Offer all tools (full), two that reach them all (compact), or only those named
    #[arg(long, value_name = "full|compact|a,b,c")]
    tools: Option<Surface>,
    /// Serve streamable HTTP on this port of 127.0.0.1, in place of stdio. 0 picks a free one
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
}

pub async fn serve(home: Home, McpOptions { tools: surface, http }: McpOptions) -> anyhow::Result<()> {
    std::sync::LazyLock::force(&calls::status::STARTED);
    let settings = Settings::load(&home)?;
    let offer = Offer { settings: &settings, flag: surface.as_ref() };
    let lists_schemas = !offer.is_compact();
    if let Some(warning) = offer.warning() {
        eprintln!("Note: {warning}");
    }
    if let Some(port) = http {
        return http::serve(home, surface, port).await;
    }
    if std::io::stdin().is_terminal() {
        eprintln!(
            "pillion is an MCP server and now waits for a client on stdin. To begin, run `pillion install` or `pillion demo`."
        );
    }
    let session = Session::new(home, settings);
    let server = Server { session: session.clone(), surface, transport: "stdio" };
    let serving = async {
        match server.serve(rmcp::transport::io::stdio_pipes()).await {
            Ok(service) => {
                // The client asks for these next, and is busy with the greeting meanwhile.
                if lists_schemas {
                    std::sync::LazyLock::force(&calls::schema::DESCRIBED);
                }
                service.waiting().await.map(drop).map_err(anyhow::Error::from)
            }
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(why) => Err(why.into()),
        }
    };
    let ended = tokio::select! { ended = serving => ended, () = termination_or_hang_up() => Ok(()) };
    session.close().await;
    ended
}
