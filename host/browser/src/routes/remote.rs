//! The route to a browser elsewhere: a debugging port, its socket, or a WebDriver server that starts one for us.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
use pillion_cdp::{BrowserKind, Identity, Link, Listener, Pipe, direct};
use pillion_config::{BrowserChoice, Endpoint, Settings};
use pillion_model::Result;
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use tokio::time::timeout;

use super::{Place, Route, webdriver};
use crate::unavailable;
use crate::web::{self, HttpRefusal};

const PATIENCE: Duration = Duration::from_secs(15);
/// A Grid keeps a request in its queue this long.
const QUEUE_PATIENCE: Duration = Duration::from_secs(300);
/// After a disconnect, for a session that is being made and must then be deleted.
const LAST_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct VersionReply {
    web_socket_debugger_url: String,
}

/// The browser's socket, unless this is no debugging port.
async fn open(endpoint: &Endpoint) -> anyhow::Result<Option<Pipe>> {
    let work = async {
        if endpoint.is_socket() {
            return web::socket(endpoint).await.map(Pipe::over).map(Some);
        }
        let answer = web::request(Method::GET, &endpoint.below("json/version"), "").await?;
        if matches!(answer.status, StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN) {
            return Err(HttpRefusal(answer.status).into());
        }
        let version = serde_json::from_slice::<VersionReply>(&answer.body).ok();
        match version.and_then(|version| endpoint.socket_named(&version.web_socket_debugger_url)) {
            Some(socket) => web::socket(&socket).await.map(Pipe::over).map(Some),
            None => Ok(None),
        }
    };
    timeout(PATIENCE, work).await.context("it did not answer")?
}

async fn join(session: &webdriver::DriverSession, server: &Endpoint) -> anyhow::Result<Pipe> {
    let Some(socket) = session.bidi(server) else {
        let pipe = open(&session.debugger(server)?).await.context("its browser's debugging port is out of reach")?;
        return pipe.context("its browser has no debugging port");
    };
    let work = async {
        let wire = web::socket(&socket).await.context("its BiDi socket is out of reach")?;
        let driven = pillion_bidi::drive(wire, pillion_bidi::SessionOwner::Given).await;
        driven.map_err(|why| anyhow::anyhow!("its BiDi lacks what the origin rules need ({why})"))
    };
    timeout(PATIENCE, work).await.context("its BiDi socket did not answer")?
}

async fn serve(server: &Endpoint, orders: &[webdriver::Order], link: &Arc<Link>) -> anyhow::Result<()> {
    if let Some(pipe) = open(server).await? {
        direct::run(pipe, link.clone(), BrowserKind::Remote).await;
        return Ok(());
    }
    let abandoned = async {
        link.ended().await;
        tokio::time::sleep(LAST_PATIENCE).await;
    };
    let session = tokio::select! {
        session = timeout(QUEUE_PATIENCE, webdriver::DriverSession::create(server, orders)) => session.context("it had no browser free")??,
        () = abandoned => return Ok(()),
    };
    link.set_file_transfer(Arc::new(session.files()));
    let work = async {
        direct::run(join(&session, server).await?, link.clone(), BrowserKind::Remote).await;
        Ok(())
    };
    let outcome = tokio::select! { outcome = work => outcome, () = session.keep_alive() => Ok(()) };
    if outcome.is_ok() {
        end(link, server, None);
    }
    session.delete().await;
    outcome
}

fn end(link: &Link, server: &Endpoint, failure: Option<anyhow::Error>) {
    link.end(&match failure {
        Some(why) => unavailable(format!(
            "The remote browser at {server} cannot be used: {}.",
            server.hide_in(&format!("{why:#}"))
        ))
        .user_should("check the setting remote_url and that server."),
        None => unavailable(format!("The remote browser at {server} has gone, and your tabs with it."))
            .hint("browser_connect with via \"remote\" gets another."),
    });
}

pub fn connect(
    settings: &Settings,
    browser: Option<BrowserChoice>,
    identity: Identity,
    listener: Arc<dyn Listener>,
) -> Result<Route> {
    let server = Endpoint::parse(&settings.remote_url)?;
    let orders = webdriver::orders(settings, browser.as_ref().unwrap_or(&settings.browser), &server);
    let (place, link) = (Place::Remote(server.to_string()), Link::new(identity, None, listener));
    let served = link.clone();
    let task = tokio::spawn(async move {
        let outcome = serve(&server, &orders, &served).await;
        end(&served, &server, outcome.err());
    });
    Ok(Route { place, link, task, slot_hold: None, on_screen: None })
}
