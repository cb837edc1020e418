//! A session on a WebDriver server, such as Selenium Grid. It only gets us a browser, and takes files to it: all else goes over CDP or BiDi.

use std::time::Duration;

use anyhow::{Context, bail};
use pillion_config::{Browser, BrowserChoice, Display, Endpoint, Settings};
use pillion_model::brief;
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};

use super::file_transfer::SessionFiles;
use crate::launch;
use crate::web::{self, HttpAnswer, HttpRefusal};

/// A Grid ends a session after 300 s without a WebDriver request, whatever its socket carries.
const KEEP_ALIVE: Duration = Duration::from_secs(20);
const PATIENCE: Duration = Duration::from_secs(10);
/// A hub answers HTTP 500 while it cannot reach the session's node. After this many in a row, the node counts as gone.
const MAX_SERVER_ERRORS: u32 = 3;
const AFTER_SERVER_ERROR: Duration = Duration::from_secs(2);

pub struct DriverSession {
    address: Endpoint,
    capabilities: Capabilities,
}

#[derive(Deserialize)]
struct NewSessionReply {
    value: Created,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Created {
    session_id: String,
    capabilities: Capabilities,
    message: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Capabilities {
    #[serde(rename = "se:cdp")]
    cdp: Option<String>,
    #[serde(rename = "goog:chromeOptions", alias = "ms:edgeOptions")]
    options: ChromiumOptions,
    /// A server that has no BiDi may send back the `true` that it was asked for.
    #[serde(rename = "webSocketUrl")]
    bidi: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ChromiumOptions {
    debugger_address: String,
}

/// An error, as WebDriver words it.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Complaint {
    error: String,
    pub message: String,
}

impl Complaint {
    /// Empty if the answer holds none.
    pub fn of(answer: &HttpAnswer) -> Self {
        #[derive(Deserialize)]
        struct Reply {
            value: Complaint,
        }
        serde_json::from_slice(&answer.body).map(|reply: Reply| reply.value).unwrap_or_default()
    }

    pub fn is_of_lost_session(&self) -> bool {
        self.error == "invalid session id"
    }
}

/// A request for a session.
pub struct Order {
    browser: String,
    body: String,
}

/// What to ask the server for, in turn.
pub fn orders(settings: &Settings, choice: &BrowserChoice, server: &Endpoint) -> Vec<Order> {
    let wishes = match choice {
        _ if choice.firefox().is_some() => vec![firefox(settings)],
        BrowserChoice::Any => vec![chromium(settings, false, server), firefox(settings)],
        _ => vec![chromium(settings, choice.chromium() == Some(Browser::Edge), server)],
    };
    let order = |wanted: &Value| Order {
        browser: wanted["browserName"].as_str().unwrap_or_default().into(),
        body: json!({ "capabilities": { "alwaysMatch": wanted } }).to_string(),
    };
    wishes.iter().map(order).collect()
}

/// The names of the browsers that a Grid's nodes have. Any other server names none.
async fn browsers_of(server: &Endpoint) -> Vec<String> {
    let Ok(Ok(answer)) = tokio::time::timeout(PATIENCE, web::request(Method::GET, &server.below("status"), "")).await
    else {
        return Vec::new();
    };
    let status: Value = serde_json::from_slice(&answer.body).unwrap_or_default();
    let nodes = status["value"]["nodes"].as_array().into_iter().flatten();
    let slots = nodes.flat_map(|node| node["slots"].as_array().into_iter().flatten());
    slots.filter_map(|slot| Some(slot["stereotype"]["browserName"].as_str()?.into())).collect()
}

fn firefox(settings: &Settings) -> Value {
    let headless = matches!(settings.display, Display::Auto | Display::Headless).then_some("--headless");
    let args: Vec<_> = ["--width", "1280", "--height", "900"].into_iter().chain(headless).collect();
    let prefs: serde_json::Map<_, _> = launch::firefox::profile::preferences(settings, true).into_iter().collect();
    let mut wanted = pillion_bidi::capabilities();
    (wanted["browserName"], wanted["webSocketUrl"]) = ("firefox".into(), true.into());
    wanted["moz:firefoxOptions"] = json!({ "args": args, "prefs": prefs });
    wanted
}

fn chromium(settings: &Settings, is_edge: bool, server: &Endpoint) -> Value {
    let (name, options) = if is_edge { ("MicrosoftEdge", "ms:edgeOptions") } else { ("chrome", "goog:chromeOptions") };
    let headless = if matches!(settings.display, Display::Auto | Display::Headless) { launch::HEADLESS } else { &[] };
    let root = (launch::is_root() && server.is_this_machine()).then_some("--no-sandbox");
    let flags = ["--window-size=1280,900"].iter().chain(headless).chain(launch::protocol_flags(settings));
    let flags = flags.copied().chain(root);
    let flags: Vec<_> = flags.chain(settings.browser_args.iter().map(String::as_str)).collect();
    json!({ "browserName": name, "unhandledPromptBehavior": "ignore", options: { "args": flags } })
}

impl DriverSession {
    /// Tries each order in turn. The error is that of the first.
    pub async fn create(server: &Endpoint, orders: &[Order]) -> anyhow::Result<Self> {
        // A Grid does not refuse a browser that it lacks, but waits for a node that has it.
        let present = if orders.len() > 1 { browsers_of(server).await } else { Vec::new() };
        let mut orders: Vec<_> = orders.iter().collect();
        orders.sort_by_key(|order| !present.contains(&order.browser));
        let mut first_refusal = None;
        for order in orders {
            match Self::ask_for(server, &order.body).await {
                Ok(session) => return Ok(session),
                Err(why) => _ = first_refusal.get_or_insert(why),
            }
        }
        Err(first_refusal.context("nothing was asked of it")?)
    }

    async fn ask_for(server: &Endpoint, order: &str) -> anyhow::Result<Self> {
        let answer = web::request(Method::POST, &server.below("session"), order).await?;
        let Ok(NewSessionReply { value }) = serde_json::from_slice(&answer.body) else {
            bail!("it is neither a debugging port nor a WebDriver server: {}", HttpRefusal(answer.status));
        };
        if value.session_id.is_empty() {
            bail!("it made no session, and said {}", brief(&server.hide_in(&value.message)));
        }
        Ok(Self { address: server.below(&format!("session/{}", value.session_id)), capabilities: value.capabilities })
    }

    /// A Grid relays the browser's socket. A lone driver names the browser's own port.
    pub fn debugger(&self, server: &Endpoint) -> anyhow::Result<Endpoint> {
        let Capabilities { cdp, options, .. } = &self.capabilities;
        let port = || server.at_port(options.debugger_address.rsplit(':').next()?.parse().ok()?);
        let found = cdp.as_ref().map_or_else(port, |named| server.socket_named(named));
        found.context("its session offers no CDP and no BiDi, so its operator must enable one")
    }

    /// A Grid relays this socket too. A lone geckodriver names Firefox's own port.
    pub fn bidi(&self, server: &Endpoint) -> Option<Endpoint> {
        let named = self.capabilities.bidi.as_str()?;
        let url = url::Url::parse(named).ok()?;
        let is_own_port = Endpoint::parse(named).is_ok_and(|it| it.is_this_machine()) && !url.path().contains("/se/");
        if is_own_port { server.at_port(url.port()?)?.socket_named(named) } else { server.socket_named(named) }
    }

    pub fn files(&self) -> SessionFiles {
        SessionFiles { session: self.address.clone() }
    }

    /// Returns once the server has lost the session. A hub may leave our socket open after its node has died.
    pub async fn keep_alive(&self) {
        let (address, mut server_errors) = (self.address.below("timeouts"), 0);
        while server_errors < MAX_SERVER_ERRORS {
            match tokio::time::timeout(PATIENCE, web::request(Method::GET, &address, "")).await {
                Ok(Ok(answer)) if Complaint::of(&answer).is_of_lost_session() => return,
                Ok(Ok(answer)) if answer.status == StatusCode::INTERNAL_SERVER_ERROR => server_errors += 1,
                _ => server_errors = 0,
            }
            tokio::time::sleep(if server_errors > 0 { AFTER_SERVER_ERROR } else { KEEP_ALIVE }).await;
        }
    }

    pub async fn delete(self) {
        if !matches!(tokio::time::timeout(PATIENCE, web::request(Method::DELETE, &self.address, "")).await, Ok(Ok(_))) {
            tracing::warn!("a session at {} could not be deleted", self.address);
        }
    }
}
