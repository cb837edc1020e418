//! A real round trip: an MCP client has a server of ours open a blank tab and read it.

use std::time::Instant;

use pillion_browser::routes::extension::running_hosts;
use pillion_config::{Home, Via};
use pillion_model::Code;
use serde_json::{Value, json};

use super::{Finding, Health};
use crate::mcp::client::OwnClient;

/// It shows no window, copies no logins and leaves no slot persistent. Those have links of their own.
const HARMLESS: [(&str, &str); 3] =
    [("PILLION_DISPLAY", "headless"), ("PILLION_SLOT_PROFILE", "fresh"), ("PILLION_TOOLS", "full")];

async fn open_and_read(client: &OwnClient, connection: &Value, otherwise: &str) -> anyhow::Result<Finding> {
    let start = Instant::now();
    for (tool, args) in [("browser_connect", connection), ("browser_read_page", &json!({}))] {
        match client.call(tool, args).await?.error {
            Some(error) if error.code == Code::NoFreeSlot => {
                return Ok(Finding::new(Health::Skipped, "No slot is free for it."));
            }
            Some(error) => return Ok(Finding::of_message(error.message, otherwise)),
            None => {}
        }
    }
    Ok(Finding::ok(format!("Opened a blank tab and read it in {} ms.", start.elapsed().as_millis())))
}

async fn once(connection: &Value, otherwise: &str) -> Finding {
    let trip = async {
        let client = OwnClient::start("pillion doctor", |server| _ = server.envs(HARMLESS)).await?;
        let finding = open_and_read(&client, connection, otherwise).await;
        client.end().await;
        finding
    };
    trip.await.unwrap_or_else(|why| {
        Finding::broken(format!("The MCP server failed: {why:#}."), "PILLION_LOG=debug pillion doctor")
    })
}

/// On the extension, through each profile that is connected.
pub async fn by_route(home: &Home, via: Via) -> Finding {
    let otherwise = match via {
        Via::Extension => "reload pillion on the browser's extensions page",
        Via::Attach => "switch remote debugging on at chrome://inspect/#remote-debugging, and press Allow",
        Via::Remote => "pillion config set remote_url URL",
        Via::Managed | Via::Auto => "pillion config set browser PATH",
    };
    if via == Via::Attach {
        eprintln!("Press Allow when the browser asks.");
    }
    let hosts = if via == Via::Extension { running_hosts(home).await } else { Vec::new() };
    let mut connections = hosts.into_iter().map(|host| json!({ "profile": host.greeting.profile.id }));
    let mut finding = once(&connections.next().unwrap_or(json!({ "via": via.name() })), otherwise).await;
    for connection in connections {
        if finding.status == Health::Ok {
            finding = once(&connection, otherwise).await;
        }
    }
    finding
}
