//! The port to the native host.

use pillion_broker::{Input, Millis};
use pillion_wire::{
    Assembler, ConnId, GrantView, HOST_NAME, MAX_MESSAGE, Notice, Refusal, ToExtension, ToHost, Version, json,
};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{after, feed, groups, pages, recording, upgrade_if_due, with};
use crate::chrome::{self, Port, attempt, call, from_js, global};

const FIRST_RETRY: Millis = 100;
/// Past this, the alarm takes over, so that a missing host does not keep the worker awake.
const LAST_RETRY: Millis = 10_000;

#[derive(Default)]
pub struct Native {
    port: Option<Port>,
    assembler: Assembler,
    profile: String,
    failures: u32,
    /// Why no agent can reach this browser, and what to do about it.
    pub trouble: Option<String>,
    pub grants: Option<Result<Vec<GrantView>, String>>,
}

/// What the extension keeps on disk. The host finds the profile's folder by looking for this id.
#[derive(Serialize, Deserialize)]
struct LocalStorage {
    version: u32,
    profile: String,
}

#[derive(Deserialize)]
struct Brand {
    brand: String,
}

fn brand() -> String {
    let brands: Vec<Brand> = from_js(&global("navigator.userAgentData.brands")).unwrap_or_default();
    let has = |name: &str| brands.iter().any(|brand| brand.brand.to_lowercase().contains(name));
    ["brave", "edge", "vivaldi", "chrome"].into_iter().find(|name| has(name)).unwrap_or("chromium").into()
}

/// Set by `demo.js`.
fn demo_host() -> Option<String> {
    global("demoHost").as_string()
}

/// At its first start in a profile, the extension also opens its welcome page.
pub async fn start() {
    let stored = match call::<LocalStorage, _>("storage.local.get", [()]).await {
        Ok(stored) => stored,
        Err(_) => {
            let stored = LocalStorage { version: 1, profile: uuid::Uuid::new_v4().simple().to_string() };
            attempt("storage.local.set", [json!(stored)]).await;
            if demo_host().is_none() {
                attempt("tabs.create", [json!({ "url": chrome::url_of("welcome.html") })]).await;
            }
            stored
        }
    };
    with(|worker| (worker.native.profile, worker.native.trouble) = (stored.profile, Some("Connecting…".into())));
    connect();
}

pub fn connect() {
    with(|worker| {
        let native = &mut worker.native;
        if native.port.is_none() {
            let port = chrome::connect_native(demo_host().as_deref().unwrap_or(HOST_NAME));
            port.listen(on_frame, on_closed);
            port.post(&ToHost::Hello { version: Version::current(), profile: native.profile.clone(), brand: brand() });
            (native.port, native.assembler) = (Some(port), Assembler::default());
        }
    });
}

fn explain(reason: &str) -> String {
    if reason.contains("not found") || reason.contains("forbidden") {
        "The pillion program is not registered with this browser. Run “pillion install” in a terminal.".into()
    } else {
        format!(
            "The pillion program stopped ({}). If this stays, run “pillion install” again.",
            reason.trim_end_matches('.')
        )
    }
}

fn on_closed(reason: Option<String>) {
    let failures = with(|worker| {
        let native = &mut worker.native;
        (native.port, native.trouble) = (None, Some(explain(&reason.unwrap_or_default())));
        native.failures += 1;
        native.failures
    });
    feed(Input::LinkDown);
    recording::on_link_down();
    pages::draw_overview();
    let delay = FIRST_RETRY << (failures - 1).min(16);
    if delay <= LAST_RETRY {
        after(delay, connect);
    }
}

fn on_frame(frame: String) {
    match with(|worker| worker.native.assembler.push(&frame)) {
        Ok(Some(ToExtension::Hello(host))) => {
            let trouble = Version::current().mismatch("extension", &host, "pillion program");
            with(|worker| (worker.native.trouble, worker.native.failures) = (trouble, 0));
            feed(Input::LinkUp);
            pages::draw_overview();
        }
        Ok(Some(ToExtension::From { conn, request })) => match json::parse(request.get()) {
            Ok(request) => {
                groups::on_request();
                feed(Input::Request { conn, request })
            }
            Err(_) => hang_up(conn),
        },
        Ok(Some(ToExtension::Gone { conn })) => {
            feed(Input::Gone(conn));
            // A server that cannot work with this build hangs up at once, and then waits for the next.
            wasm_bindgen_futures::spawn_local(upgrade_if_due());
        }
        Ok(Some(ToExtension::Grants(grants))) => {
            if with(|worker| worker.native.grants.replace(grants.clone())) != Some(grants) {
                pages::draw_overview();
            }
        }
        Ok(Some(ToExtension::Recorded(saved))) => recording::on_saved(saved),
        Ok(Some(ToExtension::Chunk { .. }) | None) => {}
        // Some client waits for an answer to that message. A fresh link fails its call instead.
        Err(why) => {
            with(|worker| worker.native.port.as_ref().map(Port::disconnect));
            on_closed(Some(why.to_string()));
        }
    }
}

fn post(message: &ToHost) {
    with(|worker| worker.native.port.as_ref().map(|port| port.post(message)));
}

pub fn notify(conn: ConnId, notice: &Notice) {
    let text = json::raw(notice);
    if text.get().len() < MAX_MESSAGE - 1024 {
        post(&ToHost::To { conn, notice: text });
    } else if let Notice::Reply { id, .. } = *notice {
        let why = format!("The browser's answer is larger than {} MB. Ask for a part of the page.", MAX_MESSAGE >> 20);
        notify(conn, &Notice::Reply { id, result: Err(Refusal::TooLarge(why)) });
    }
}

/// Returns whether it was sent. A host of another version would not know the message, and stop.
pub fn tell_host(message: &ToHost) -> bool {
    let is_connected = with(|worker| worker.native.trouble.is_none());
    if is_connected {
        post(message);
    }
    is_connected
}

pub fn ask_for_grants(revoke: Option<String>) {
    tell_host(&ToHost::Grants { revoke });
}

pub fn hang_up(conn: ConnId) {
    post(&ToHost::Drop { conn });
}
