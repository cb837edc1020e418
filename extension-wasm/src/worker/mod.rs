//! The service worker: feeds the broker, and carries out what it asks for.

mod debugger;
mod downloads;
mod events;
mod groups;
mod native;
mod network_rules;
mod notifications;
mod pages;
mod recording;
mod screen;
mod shared_workers;
mod tabs;

use std::cell::RefCell;
use std::collections::HashMap;

use gloo::timers::callback::Timeout;
use pillion_broker::{Broker, Config, Effect, Input, Millis};
use pillion_wire::TabId;
use serde::Deserialize;
use serde_json::json;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};

use crate::chrome::{self, Port, call, fire};

#[derive(Default)]
struct ServiceWorker {
    /// The loader's check for a newer build on disk.
    is_outdated: Option<js_sys::Function>,
    broker: Broker,
    native: native::Native,
    strip: tabs::TabStrip,
    groups: groups::Groups,
    /// The highest id that a `declarativeNetRequest` rule may have had.
    last_rule_id: usize,
    pills: HashMap<TabId, Port>,
    popups: Vec<Port>,
    shared_workers: shared_workers::Joined,
    recording: Option<recording::Recording>,
}

/// What outlives a stop of the worker, in `storage.session`: in memory, and out of reach of content scripts.
#[derive(Default, Deserialize)]
#[serde(default)]
struct SessionStorage {
    broker: String,
    groups: Vec<groups::TabGroup>,
}

fn config() -> Config {
    let user_agent = chrome::global("navigator.userAgent").as_string().unwrap_or_default();
    let pill_url = Some(chrome::url_of("pill.html"));
    Config { watched: true, personal: true, pill_url, declarative_rules: true, user_agent }
}

thread_local! {
    static WORKER: RefCell<ServiceWorker> =
        RefCell::new(ServiceWorker { broker: Broker::new(config()), ..ServiceWorker::default() });
}

fn with<T>(work: impl FnOnce(&mut ServiceWorker) -> T) -> T {
    WORKER.with_borrow_mut(work)
}

fn now() -> Millis {
    js_sys::Date::now() as Millis
}

fn after(delay: Millis, work: impl FnOnce() + 'static) {
    Timeout::new(u32::try_from(delay).unwrap_or(u32::MAX), work).forget();
}

fn feed(input: Input) {
    let effects = with(|worker| worker.broker.handle(now(), input));
    let changed = effects.iter().any(|effect| matches!(effect, Effect::Changed));

    for effect in effects {
        match effect {
            Effect::Notify { conn, notice } => native::notify(conn, &notice),
            Effect::Drop(conn) => native::hang_up(conn),
            Effect::Command { tab, message, ticket } => debugger::send(tab, message, ticket),
            Effect::SetRules { rules, coarse } => network_rules::set(&rules, coarse),
            Effect::Reload(tab) => fire("tabs.reload", [tab]),
            Effect::Create(ticket) => {
                spawn_local(async move { feed(Input::Created { ticket, result: tabs::create().await }) })
            }
            Effect::Attach { tab, evict } => spawn_local(debugger::attach(tab, evict)),
            Effect::JoinWorkers { tab, origin } => spawn_local(shared_workers::join(tab, origin)),
            Effect::LeaveWorkers(tab) => shared_workers::leave(tab),
            Effect::Group { tab, agent, name } => groups::group(tab, agent, name),
            Effect::KeepBehind(tab) => spawn_local(tabs::keep_behind(tab)),
            Effect::ShowNotification(tab) => spawn_local(notifications::show(tab)),
            Effect::Show(tab) => spawn_local(tabs::show(tab)),
            Effect::ClearNotification(tab) => notifications::clear(tab),
            Effect::Release(tab) => spawn_local(debugger::release(tab)),
            Effect::Close(tab) => spawn_local(debugger::close(tab)),
            // A timer may fire a little early by the wall clock.
            Effect::Wake { after: delay } => after(delay + 5, || feed(Input::Wake)),
            Effect::Redraw(tab) => pages::draw_pill(tab),
            Effect::Changed => {}
        }
    }
    if changed {
        store();
        pages::draw_overview();
    }
}

fn store() {
    let stored = with(|worker| json!({ "broker": worker.broker.save(), "groups": worker.groups.live }));
    fire("storage.session.set", [stored]);
}

/// A reload forgets whose each tab is, who is paused or stopped, and any recording.
fn is_idle() -> bool {
    !recording::is_running()
        && with(|worker| worker.broker.agents().iter().all(|agent| agent.tabs.is_empty() && agent.lease.is_agent()))
}

async fn is_outdated() -> Option<bool> {
    let answer = with(|worker| worker.is_outdated.clone())?.call0(&JsValue::NULL).ok()?;
    JsFuture::from(js_sys::Promise::from(answer)).await.ok()?.as_bool()
}

/// Takes up the files of a newer pillion, once that would cost nobody anything.
async fn upgrade_if_due() {
    if is_idle() && is_outdated().await == Some(true) && is_idle() {
        chrome::reload_extension();
    }
}

/// Restores the state. The loader holds back the browser's events until this is done.
#[wasm_bindgen]
pub async fn start_worker(is_outdated: js_sys::Function) {
    with(|worker| worker.is_outdated = Some(is_outdated));
    std::panic::set_hook(Box::new(|panic| {
        // Our state cannot be trusted now. A reload detaches the debugger, and clients are told that their tabs are gone.
        gloo::console::error!(panic.to_string());
        chrome::reload_extension();
    }));
    let stored: SessionStorage = call("storage.session.get", [()]).await.unwrap_or_default();
    let open_tabs = tabs::survey().await;
    network_rules::survey().await;
    shared_workers::leave_all().await;
    with(|worker| {
        worker.groups.live = stored.groups;
        if let Some(broker) = Broker::restore(config(), &stored.broker) {
            worker.broker = broker;
        }
    });
    feed(Input::OpenTabs(open_tabs));
    feed(Input::Restored);
    // If the worker is stopped while nothing else would wake it, this does.
    fire("alarms.create", ("reconnect", json!({ "periodInMinutes": 0.5 })));
    upgrade_if_due().await;
    native::start().await;
}
