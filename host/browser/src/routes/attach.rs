//! The route into the person's own browser with no extension. The browser itself asks them, for each connection.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use pillion_cdp::{BrowserKind, Identity, Link, Listener, Pipe, direct};
use pillion_config::system::closed_folder;
use pillion_config::{Browser, BrowserFolder, Endpoint, Home, InstallRecord, Os, Settings};
use pillion_model::{Code, Message, Modifier, Result};
use reqwest::StatusCode;

use super::{Place, Route};
use crate::slots::singleton;
use crate::unavailable;
use crate::web::{self, HttpRefusal};

/// A running browser that takes connections.
pub struct DebuggingPort {
    pub user_data: PathBuf,
    name: String,
    socket: Endpoint,
}

impl DebuggingPort {
    fn of(BrowserFolder { browser, user_data }: BrowserFolder) -> Option<Self> {
        // The file outlives its browser, and another program may have the port by now.
        let text = std::fs::read_to_string(user_data.join("DevToolsActivePort")).ok()?;
        if Os::HERE != Os::Windows && singleton::owner(&user_data).is_none() {
            return None;
        }
        let mut lines = text.lines();
        let port: u16 = lines.next()?.parse().ok()?;
        let path = lines.next().filter(|path| path.starts_with("/devtools/browser")).unwrap_or("/devtools/browser");
        let socket = Endpoint::parse(&format!("ws://127.0.0.1:{port}{path}")).ok()?;
        Some(Self { user_data, name: browser.map_or("browser".into(), |browser| browser.to_string()), socket })
    }
}

/// Looks in each browser's usual folder, and in those that `install` and `source_profile` name.
pub fn find(home: &Home, settings: &Settings, wanted: Option<Browser>) -> Result<DebuggingPort> {
    let source = settings.source_profile.iter().flat_map(|path| path.ancestors().take(2));
    let source = source.map(|folder| BrowserFolder { browser: None, user_data: folder.into() });
    let targets =
        BrowserFolder::usual().into_iter().chain(InstallRecord::load(home).unwrap_or_default().targets).chain(source);
    let (mut ports, mut closed) = (Vec::<DebuggingPort>::new(), None);
    for target in targets.filter(|target| wanted.zip(target.browser).is_none_or(|(wanted, its)| wanted == its)) {
        closed = closed.or_else(|| closed_folder(&target.user_data));
        if ports.iter().all(|port| port.user_data != target.user_data) {
            ports.extend(DebuggingPort::of(target));
        }
    }
    if ports.len() > 1 {
        let names: Vec<_> = ports.iter().map(|port| format!("{} in {}", port.name, port.user_data.display())).collect();
        return Err(Code::InvalidArgument
            .because(format!("Several browsers have remote debugging on: {}.", names.join("; ")))
            .hint("Ask the user which to use, and give it as browser."));
    }
    ports.pop().ok_or_else(|| {
        if let Some(closed) = closed {
            return unavailable(Message::from("A browser's debugging port cannot be found.").and(closed));
        }
        unavailable(
            "No running browser has remote debugging on. Ask the user to switch it on at chrome://inspect/#remote-debugging, \
             in Chrome, Brave or Edge 144 or later. If theirs has its own --user-data-dir, `pillion install --user-data-dir \
             DIR` makes that known.",
        )
    })
}

pub fn connect(port: DebuggingPort, patience: Duration, identity: Identity, listener: Arc<dyn Listener>) -> Route {
    let DebuggingPort { user_data, name, socket } = port;
    let on_screen = singleton::owner(&user_data);
    let link = Link::new(identity, Some(Modifier::PRIMARY), listener);
    let (place, served) = (Place::Attached { name: name.clone(), user_data }, link.clone());
    let task = tokio::spawn(async move {
        // The handshake lasts until the person has answered.
        let opened = tokio::select! {
            opened = tokio::time::timeout(patience, web::socket(&socket)) => opened,
            () = served.ended() => return,
        };
        served.end(&match opened {
            Ok(Ok(wire)) => {
                direct::run(Pipe::over(wire), served.clone(), BrowserKind::Personal).await;
                let why = "has quit or has switched remote debugging off, and your tabs went with it";
                unavailable(format!("The user's {name} {why}.")).hint("Tell them.")
            }
            Ok(Err(why)) if matches!(why.downcast_ref(), Some(HttpRefusal(StatusCode::FORBIDDEN))) => {
                Code::ApprovalDenied
                    .because(format!("The user did not allow the connection to their {name}."))
                    .hint("Do not try again unless they ask.")
            }
            Ok(Err(why)) => unavailable(format!("The user's {name} takes no connection ({why})."))
                .hint("Ask them to switch remote debugging on at chrome://inspect/#remote-debugging."),
            Err(_) => Code::ApprovalDenied
                .because(format!("The user did not answer their {name}'s prompt within {} s.", patience.as_secs()))
                .hint("Tell them, and try again when they are there."),
        });
    });
    Route { place, link, task, slot_hold: None, on_screen }
}
