//! A real round trip: an MCP client has a server of ours open a blank tab and read it.

use std::time::Instant;

use pillion_browser::routes::extension::running_hosts;
use pillion_config::home::Home;
use pillion_config::settings::Via;
use serde_json::{Value, json};

use super::{Finding, Status};
use crate::mcp::client::OwnClient;

/// It shows no window, copies no logins and leaves no slot persistent. Those have links of their own.
const HARMLESS: [(&str, &str); 3] =
    [("PILLION_DISPLAY", "headless"), ("PILLION_SLOT_PROFILE", "fresh"), ("PILLION_TOOLS", "full")];

async fn travel(client: &OwnClient, wish: &Value, otherwise: &str) -> anyhow::Result<Finding> {
    let start = Instant::now();
    for (tool, args) in [("browser_connect", wish), ("browser_read_page", &json!({}))] {
        match client.call(tool, args).await?.error() {
            Some(("NO_FREE_SLOT", _)) => return Ok(Finding::new(Status::Skipped, "No slot is free for it.")),
            Some((_, message)) => {
                // Over MCP an error comes as text, in the words for an agent.
                let message = message.replace("The user should", "You should").replace("The user can", "You can");
                return Ok(Finding::of_message(message.into(), otherwise));
            }
            None => {}
        }
    }
    Ok(Finding::ok(format!("Opened a blank tab and read it in {} ms.", start.elapsed().as_millis())))
}

async fn once(wish: &Value, otherwise: &str) -> Finding {
    let trip = async {
        let client = OwnClient::start("pillion doctor", |server| _ = server.envs(HARMLESS)).await?;
        let finding = travel(&client, wish, otherwise).await;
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
    let mut wishes = hosts.into_iter().map(|host| json!({ "profile": host.greeting.profile.id }));
    let mut finding = once(&wishes.next().unwrap_or(json!({ "via": via.name() })), otherwise).await;
    for wish in wishes {
        if finding.status == Status::Ok {
            finding = once(&wish, otherwise).await;
        }
    }
    finding
}
