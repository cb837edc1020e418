//! Drives a Firefox-family browser over WebDriver BiDi. It knows nothing of policy or MCP.
//!
//! [`drive`] takes a BiDi socket and returns a [`Pipe`] that speaks CDP, so the broker and the engine are the same code
//! for both families of browser. The browser must have been started with [`preferences`].
//!
//! Behind that pipe is a `Firefox`. `commands.rs` carries out or refuses each [`pillion_protocol::Command`], and
//! `events.rs` reports BiDi's events as [`Event`]s. `FirefoxState` keeps what CDP has and BiDi lacks, such as history.

mod announced;
mod capture;
mod commands;
mod console;
mod events;
mod history;
mod input;
mod navigate;
mod network;
mod scripts;
mod socket;
mod state;
mod targets;

use std::sync::Arc;

use futures_util::{sink, stream};
use parking_lot::{Mutex, MutexGuard};
use pillion_cdp::{Pipe, Transport};
use pillion_protocol::Event;
use pillion_wire::json;
use serde_json::{Value, json};
use tokio::sync::{Notify, mpsc};

use crate::socket::{BidiSocket, Fault};
use crate::state::FirefoxState;

/// Whose session it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SessionOwner {
    /// We have launched the browser. It gets a session, and exits with the pipe.
    Launched,
    /// A WebDriver server has made the session, with [`capabilities`], and will end it.
    Given,
}

/// What a session must be made with.
pub fn capabilities() -> Value {
    json!({ "unhandledPromptBehavior": { "default": "ignore", "beforeUnload": "ignore" } })
}

/// The preferences that the browser must be started with.
pub fn preferences() -> Vec<(&'static str, Value)> {
    vec![
        // BiDi does not see a service worker's requests, so the origin rules would not hold for them.
        ("dom.serviceWorkers.enabled", false.into()),
        // Otherwise no click reaches a frame of another site.
        ("remote.events.async.mouse.enabled", true.into()),
        ("remote.bidi.dismiss_file_pickers.enabled", true.into()),
        ("dom.file.createInChild", true.into()),
        // Otherwise no script can take the focus from the address bar.
        ("dom.disable_window_flip", false.into()),
        // A tab behind another draws nothing and takes no input, so each has a window.
        ("browser.link.open_newwindow", 2.into()),
        ("browser.tabs.opentabfor.middleclick", false.into()),
        ("browser.tabs.closeWindowWithLastTab", true.into()),
        // Which window has the focus is then Firefox's own affair, and none is raised for it.
        ("focusmanager.testmode", true.into()),
        // A page that comes back from this cache has no events.
        ("browser.sessionhistory.max_total_viewers", 0.into()),
        ("browser.http.blank_page_with_error_response.enabled", true.into()),
        ("dom.input_events.security.minNumTicks", 0.into()),
        ("dom.input_events.security.minTimeElapsedInMS", 0.into()),
        ("dom.ipc.processPriorityManager.enabled", false.into()),
        ("dom.ipc.reportProcessHangs", false.into()),
        ("dom.successive_dialog_time_limit", 0.into()),
        ("general.smoothScroll", false.into()),
        ("middlemouse.paste", false.into()),
        // BiDi does not report these prompts, so the tab would hang on them. The policy asks before a form is sent again.
        ("dom.confirm_repost.testing.always_accept", true.into()),
        ("security.warn_submit_secure_to_insecure", false.into()),
        ("network.auth.confirmAuth.enabled", false.into()),
        ("network.http.prompt-temp-redirect", false.into()),
        // A headless browser claims to have no mouse, and sites then show nothing on hover.
        ("ui.primaryPointerCapabilities", 6.into()),
        ("ui.allPointerCapabilities", 6.into()),
    ]
}

/// Further preferences, for when some origin is blocked. BiDi does not see a request that outlives its frame, so there are
/// to be none. `page/main-world.js` does the rest.
pub fn preferences_for_blocking() -> [(&'static str, Value); 2] {
    [("beacon.enabled", false.into()), ("dom.fetchKeepalive.enabled", false.into())]
}

struct Firefox {
    socket: BidiSocket,
    to_broker: mpsc::UnboundedSender<String>,
    state: Mutex<FirefoxState>,
    /// Tabs are opened and closed in turn, since the browser will not close its last.
    opening: tokio::sync::Mutex<()>,
    /// Wakes the answers that wait for [`announced`] requests.
    fewer_announced: Notify,
}

impl Firefox {
    fn state(&self) -> MutexGuard<'_, FirefoxState> {
        self.state.lock()
    }

    /// An event of a tab, or with none, of the browser.
    fn emit(&self, tab: Option<&str>, event: Event, params: Value) {
        _ = self.to_broker.send(json::text(&json!({ "sessionId": tab, "method": event.name(), "params": params })));
    }

    async fn begin(self: &Arc<Self>, session: SessionOwner) -> Result<(), Fault> {
        if session == SessionOwner::Launched {
            self.socket.order("session.new", json!({ "capabilities": { "alwaysMatch": capabilities() } })).await?;
        }
        self.socket.order("session.subscribe", json!({ "events": events::WANTED })).await?;
        // All requests are held from the start, so a pop-up's first one is too.
        let phases = ["beforeRequestSent", "responseStarted", "authRequired"];
        self.socket.order("network.addIntercept", json!({ "phases": phases })).await?;
        // Without it, the bodies of requests stay unknown.
        let bodies = json!({ "dataTypes": ["request"], "maxEncodedDataSize": network::MAX_BODY_BYTES });
        self.socket.tell("network.addDataCollector", bodies);
        let answers = json!({ "dataTypes": ["response"], "maxEncodedDataSize": network::MAX_ANSWER_BYTES });
        self.socket.tell("network.addDataCollector", answers);
        self.preload().await?;
        self.learn_tabs().await
    }
}

/// Takes up a BiDi socket. It fails unless the browser can hold back requests, on which the origin rules rest.
pub async fn drive(wire: Transport, session: SessionOwner) -> Result<Pipe, String> {
    let (socket, mut incoming) = BidiSocket::open(wire);
    let ((to_broker, mut said), (order, mut orders)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel::<String>());
    let browser = Arc::new(Firefox {
        socket,
        to_broker,
        state: Mutex::default(),
        opening: Default::default(),
        fewer_announced: Notify::new(),
    });
    let reader = browser.clone();
    let mut reading = tokio::spawn(async move {
        while let Some((method, params)) = reader.socket.next_event(&mut incoming).await {
            reader.on_event(&method, &params);
        }
    });
    if let Err(fault) = browser.begin(session).await {
        reading.abort();
        return Err(fault.message);
    }
    tokio::spawn(async move {
        loop {
            tokio::select! {
                command = orders.recv() => match command {
                    Some(command) => browser.take(&command),
                    None => break,
                },
                _ = &mut reading => return,
            }
        }
        if session == SessionOwner::Launched {
            _ = browser.socket.order("browser.close", json!({})).await;
        }
        reading.abort();
    });
    let outgoing = sink::unfold(order, async |order, command| order.send(command).map(|()| order));
    Ok(Pipe::over(Transport::new(stream::poll_fn(move |context| said.poll_recv(context)), outgoing)))
}
